"""A report as text, written for the person who must mend the code."""

import math
import textwrap

from qoracle.oracle.report import Finding, Report, Witness
from qoracle.text import printable_lines

_WIDTH = 100
_TARGETS = {
    **dict.fromkeys(("q-learning", "q-lambda", "naive-q-lambda"), "r + γ·max Q[s′]"),
    **dict.fromkeys(("sarsa", "sarsa-lambda"), "r + γ·Q[s′, a′]"),
    **dict.fromkeys(("double-q", "double-dqn"), "r + γ·Q′[s′, argmax Q[s′]]"),
    "expected-sarsa": "r + γ·Σ π(b | s′)·Q[s′, b]",
    "dqn": "r + γ·max Q′[s′]",
    "n-step-q": "r₀ + γ·r₁ + … + γⁿ·max Q[sₙ]",
    "n-step-sarsa": "r₀ + γ·r₁ + … + γⁿ·Q[sₙ, aₙ]",
    "monte-carlo": "r₀ + γ·r₁ + γ²·r₂ + …",
}


def report_text(report: Report) -> str:
    """Each finding, then the rule and parameters that were seen, then the notes."""
    blocks = [finding_text(finding) for finding in report.findings]
    summary = report.summary if blocks else f"{report.verdict}: {report.summary}"
    overview = textwrap.fill(summary, _WIDTH, subsequent_indent="  ")
    if parameters := parameters_text(report):
        overview += f"\n  {parameters}"
    overview += "".join(f"\n  {line}" for line in formula_lines(report))
    blocks.append(overview)
    if report.traceback:
        blocks.append(textwrap.indent(report.traceback.rstrip(), "  "))
    for title, notes in note_sections(report).items():
        blocks.append("\n".join([f"{title}:", *(_wrapped(note, "  - ") for note in notes)]))
    return printable_lines("\n\n".join(blocks))


def formula_lines(report: Report) -> list[str]:
    """The update as the code computes it, above the one that its rule requires."""
    if report.formula is None or report.formula_place is None:
        return []
    rows = {f"{report.formula_place} computes": report.formula}
    if report.rule in _TARGETS:
        step = "α·e·δ in every cell, where δ = " if report.rule.endswith("lambda") else "α·"
        error = f"({_TARGETS[report.rule]} − Q[s, a])"
        rows[f"{report.rule} requires"] = f"{'Q' if 'δ' in step else 'Q[s, a]'} + {step}{error}"
    return [f"{name:>{max(map(len, rows))}} {text}" for name, text in rows.items()]


def note_sections(report: Report) -> dict[str, tuple[str, ...]]:
    """The report's notes that are not empty, under their titles."""
    sections = {
        "Conditions": report.conditions,
        "What would decide it": report.needed,
        "Settings": report.advice,
        "Not exercised": report.not_exercised,
    }
    return {title: notes for title, notes in sections.items() if notes}


def parameters_text(report: Report) -> str:
    """The inferred or confirmed numbers, in a line."""
    parts = []
    if report.alpha is not None:
        parts.append(f"α = {report.schedule or f'{report.alpha:g}'}")
    if report.gamma is not None:
        parts.append(f"γ = {report.gamma:g}")
    numbers = {k: v for k, v in report.parameters.items() if isinstance(v, int | float)}
    parts += [f"{name.replace('_', ' ')} = {value:g}" for name, value in numbers.items()]
    return ", ".join(parts)


def finding_text(finding: Finding) -> str:
    """The headline, the witness with the arithmetic of both values, the mend and the clause."""
    fault, witness = finding.fault, finding.witness
    width = max(len(witness.place), len("required")) + 2
    return printable_lines(
        "\n".join(
            [
                f"wrong: {fault.message}   [{fault.id}]",
                "",
                *(f"  {name:<{width}}{text}" for name, text in witness_rows(witness).items()),
                "",
                _wrapped(fault.mend, "  "),
                f"  clause {fault.clause}",
            ]
        )
    )


def witness_rows(witness: Witness) -> dict[str, str]:
    """The place with its inputs, both values with their arithmetic, and the source if known."""
    required, observed = _told_apart(witness.required, witness.observed)
    # A witness that is about a missing table or draw has no required number.
    required = "" if math.isnan(witness.required) else required
    rows = {
        witness.place: witness.summary,
        "required": " = ".join(filter(None, (witness.required_arithmetic, required))),
        "observed": " = ".join(filter(None, (witness.observed_arithmetic, observed))),
        "source": witness.source,
    }
    return {name: text for name, text in rows.items() if text}


def _told_apart(required: float, observed: float) -> tuple[str, str]:
    digits = next((d for d in range(6, 17) if f"{required:.{d}g}" != f"{observed:.{d}g}"), 17)
    return f"{required:.{digits}g}", f"{observed:.{digits}g}"


def _wrapped(text: str, bullet: str) -> str:
    """Wrap a note's prose. Lines after its first are code, and stay as they are."""
    prose, *code = text.split("\n")
    indent = " " * len(bullet)
    filled = textwrap.fill(
        prose, _WIDTH, initial_indent=bullet, subsequent_indent=indent, break_on_hyphens=False
    )
    return "\n".join([filled, *(indent + line for line in code)])

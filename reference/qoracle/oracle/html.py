"""A report as HTML, for notebooks. Everything that is not markup here is escaped."""

from html import escape

from qoracle.oracle.rendering import formula_lines, note_sections, parameters_text, witness_rows
from qoracle.oracle.report import Finding, Report
from qoracle.text import printable_lines

# Mid-tones, which can be read on a light page and on a dark one.
_COLOURS = {0: "#2e8b57", 1: "#d1453b", 3: "#b8860b"}
_LEFT = "text-align:left;vertical-align:top;padding:0.1em 0.8em 0.1em 0"


def report_html(report: Report) -> str:
    """The same content as the text, in one element that needs no script or style sheet."""
    colour = _COLOURS[report.exit_status]
    verdict = f'<strong style="color:{colour}">{_text(report.verdict)}</strong>'
    parts = [_finding(finding, verdict) for finding in report.findings]
    parts.append(f"<p>{'' if parts else verdict + ': '}{_text(report.summary)}</p>")
    if parameters := parameters_text(report):
        parts.append(f"<p>{_text(parameters)}</p>")
    if formulas := "\n".join(formula_lines(report)):
        parts.append(f"<pre>{_text(formulas)}</pre>")
    if report.traceback:
        parts.append(f"<pre>{_text(report.traceback.rstrip())}</pre>")
    for title, notes in note_sections(report).items():
        parts.append(f"<p><strong>{title}</strong></p><ul>{''.join(map(_note, notes))}</ul>")
    # These classes keep Jupyter from typesetting the text between two dollar signs.
    classes = "qoracle-report tex2jax_ignore mathjax_ignore"
    style = f"border-left:4px solid {colour};padding-left:1em"
    return f'<div class="{classes}" style="{style}">{"".join(parts)}</div>'


def _finding(finding: Finding, verdict: str) -> str:
    fault = finding.fault
    rows = "".join(
        f'<tr><th style="{_LEFT}">{_text(name)}</th>'
        f'<td style="{_LEFT}"><code style="white-space:pre-wrap">{_text(text)}</code></td></tr>'
        for name, text in witness_rows(finding.witness).items()
    )
    return (
        f"<p>{verdict}: {_text(fault.message)} <code>{_text(fault.id)}</code></p>"
        f"<table>{rows}</table>"
        f"<p>{_text(fault.mend)} <small>clause <code>{_text(fault.clause)}</code></small></p>"
    )


def _note(note: str) -> str:
    prose, _, code = note.partition("\n")
    return f"<li>{_text(prose)}{f'<pre>{_text(code)}</pre>' if code else ''}</li>"


def _text(text: str) -> str:
    return escape(printable_lines(text))

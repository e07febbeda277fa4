"""What a check answers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from qoracle.oracle.faults import Fault

Verdict = Literal["right", "right-if", "different-rule", "wrong", "inconclusive", "crashed"]

_EXIT_STATUS = {
    "right": 0,
    "right-if": 0,
    "different-rule": 1,
    "wrong": 1,
    "inconclusive": 3,
    "crashed": 3,
}
NO_MASK = (
    "There is no terminal mask. That is right only while the rows of terminal states stay 0: they "
    "must start at 0, and no episode may terminate in a state that is also acted in."
)
EXERCISES = {
    "bootstrap": "No update bootstrapped from a value other than 0.",
    "termination": "No update was made at a termination, so its handling was not seen.",
    "mask": "No episode terminated in a state whose row is not 0, so a terminal mask was not seen.",
    "truncation": "No time limit fell on a state whose value is not 0, so its handling is unseen.",
    "negative": "No next row had a negative maximum, so a maximum that starts at 0 would not show.",
    "off-policy": "Every next action was greedy, so Q-learning and SARSA would look the same.",
    "legal": "No action mask was used, so the maximum over legal actions was not seen.",
}
"""What a report says of each thing that the evidence could not have shown."""


@dataclass(frozen=True)
class Witness:
    """One observation that breaks a clause.

    Attributes:
        place: Where it happened, such as `step 14` or `line 15`.
        summary: The inputs in a line, for people.
        inputs: The same for programs, as JSON values.
        source: The subject's own line or cell that wrote the value, where that is known.
    """

    place: str
    summary: str
    inputs: Mapping[str, Any]
    required: float
    observed: float
    required_arithmetic: str = ""
    observed_arithmetic: str = ""
    source: str = ""


@dataclass(frozen=True)
class Finding:
    """A fault, and the witness that shows it."""

    fault: Fault
    witness: Witness

    @property
    def id(self) -> str:
        """The fault's class."""
        return self.fault.id

    def to_json(self) -> dict[str, Any]:
        """The finding as `--json` prints it."""
        shown = {key: value for key, value in vars(self.witness).items() if value != ""}
        inputs = shown.pop("inputs")
        return {**vars(self.fault), "witness": _finite({**inputs, **shown})}


@dataclass(frozen=True)
class Report:
    """The verdict on a subject, with its grounds.

    Attributes:
        rule: The rule that the code was found to follow; the claimed one where none was found.
        summary: What was observed, in a sentence.
        alpha: The step size, or the first one of a schedule.
        schedule: How the step size changes, in words.
        parameters: Further inferred numbers, such as `n` or `epsilon`.
        findings: Faults, and nothing else.
        conditions: What must stay true for a `right-if` to hold.
        advice: Why a right rule may still not reach Q* with these settings.
        not_exercised: What the evidence could not have shown.
        needed: What would decide an `inconclusive`.
        traceback: The subject's own traceback, where it crashed.
        formula: The update as the code computes it, in its own names, where that was recorded.
        formula_place: The file and the line that compute it.
    """

    verdict: Verdict
    rule: str
    summary: str
    alpha: float | None = None
    gamma: float | None = None
    schedule: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    conditions: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    not_exercised: tuple[str, ...] = ()
    needed: tuple[str, ...] = ()
    traceback: str | None = None
    formula: str | None = None
    formula_place: str | None = None

    @property
    def exit_status(self) -> int:
        """0 for right, 1 for not right, 3 for no verdict."""
        return _EXIT_STATUS[self.verdict]

    @property
    def passed(self) -> bool:
        """Whether the verdict is `right` or `right-if`."""
        return self.exit_status == 0

    def to_json(self) -> dict[str, Any]:
        """The report as `--json` prints it."""
        findings = [finding.to_json() for finding in self.findings]
        return {key: _finite(value) for key, value in vars(self).items()} | {"findings": findings}

    def __str__(self) -> str:
        from qoracle.oracle.rendering import report_text

        return report_text(self)

    def _repr_html_(self) -> str:
        from qoracle.oracle.html import report_html

        return report_html(self)


def _finite(value: Any) -> Any:
    """JSON has no infinity or NaN, so they travel as text."""
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value

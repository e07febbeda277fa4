"""The one gate. Nothing is reported as a fault unless its witness holds when worked out again."""

import math
from dataclasses import replace
from typing import Any

from qoracle.oracle.evidence import Backup
from qoracle.oracle.faults import Fault
from qoracle.oracle.report import Finding, Witness

# A longer row or window would bury the line that shows it.
_MOST_SHOWN = 8


def verified(fault: Fault, backup: Backup, observed_arithmetic: str = "") -> Finding | None:
    """The finding, if the specification's value from these operands is not the observed one.

    Args:
        backup: With the operands that the rule calls for, and the `after` that the code wrote.
        observed_arithmetic: How the code came by its value, where that is known.
    """
    if backup.basis == "inferred" and fault.id == "unexplained":
        return None
    if not math.isfinite(backup.required()) or not backup.departs():
        return None
    return Finding(fault, replace(witness_of(backup), observed_arithmetic=observed_arithmetic))


def verified_value(fault: Fault, witness: Witness, allowance: float = 0.0) -> Finding | None:
    """The same for what is no backup: a planner's value, a batch of targets, a choice of action.

    Args:
        witness: With a `required` that the caller has from the specification. NaN stands for a
            requirement that is no number, such as that every action is drawn.
        allowance: The distance between the two values that is no fault.
    """
    agree = witness.observed == witness.required
    if agree or abs(witness.observed - witness.required) <= allowance:
        return None
    return Finding(fault, witness)


def number(value: float) -> str:
    """A number as a witness shows it."""
    return f"{value + 0.0:.6g}"


def witness_of(backup: Backup) -> Witness:
    """The backup's place and operands, with the arithmetic of the required value."""
    inputs: dict[str, Any] = {"state": str(backup.state), "action": str(backup.action)}
    place, flags, setting = "update", {}, ""
    if (step := backup.transition) is not None:
        inputs = {"state": str(step.state), "action": str(step.action), "reward": step.reward}
        inputs["next_state"] = "unknown" if step.next_state is None else str(step.next_state)
        place, setting = f"{step.unit} {step.number}", step.setting and f" ({step.setting})"
        flags = {"terminated": step.terminated, "truncated": step.truncated}
    words = [
        f"{name.replace('_', ' ')} {number(value) if name == 'reward' else value}"
        for name, value in inputs.items()
    ]
    summary = ", ".join(words + [name for name, is_set in flags.items() if is_set]) + setting
    if 1 < len(backup.next_values) <= _MOST_SHOWN and not backup.terminated:
        summary += f"; the next row is [{', '.join(map(number, backup.next_values))}]"
    if step is not None:
        inputs = {"step": step.number, step.unit: step.number, **inputs, **flags}
    inputs |= {"old_value": backup.before, "next_values": list(backup.next_values)}
    required = backup.required()
    return Witness(place, summary, inputs, required, backup.after, _sum(backup), "", backup.source)


def _sum(backup: Backup) -> str:
    if backup.step_size == 0 or (backup.trace is not None and backup.trace[0] == 0):
        return f"Q({backup.state}, {backup.action}), unchanged"
    terms = list(backup.rewards)
    if backup.next_values and not backup.terminated:
        terms.append(backup.next_value())
    gamma = number(backup.discount)
    powers = ["", f"{gamma} × ", *(f"{gamma}^{k} × " for k in range(2, len(terms)))]
    shown = [power + number(term) for power, term in zip(powers, terms, strict=False)]
    if len(shown) > _MOST_SHOWN:
        shown[2:-1] = ["…"]
    step, estimate = number(backup.step_size), backup.before
    if backup.trace is not None:
        step, estimate = f"{step} × {number(backup.trace[0])}", backup.trace[1]
    text = f"{number(backup.before)} + {step} × ({' + '.join(shown)} - {number(estimate)})"
    return text.replace("- -", "+ ")

"""A grade for the terminal, and as JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from fractions import Fraction
from heapq import nlargest
from math import isfinite
from typing import Any

from qoracle.grading.gaps import by_size
from qoracle.grading.result import Grade, Mistake
from qoracle.model.tables import Number
from qoracle.planning.solution import unreduced
from qoracle.text import counted, exact_text, printable, readable
from qoracle.text_tables import aligned
from qoracle_spec.mdp import Action

MISTAKES_SHOWN = 20
_KIND_NAMES = {"q": "Q table", "v": "V table", "policy": "policy"}
_DIGITS = 6


def grade_json(grade: Grade) -> dict[str, Any]:
    """Exact numbers and infinity are strings."""
    cell = grade.worst_cell
    return {
        "value_error": _json_number(grade.value_error),
        "policy_optimal": grade.policy_optimal,
        "policy_loss": _json_number(grade.policy_loss),
        "wrong_states": list(map(str, grade.wrong_states)),
        "passed": grade.passed,
        "kind": grade.kind,
        "masked": grade.masked,
        "gamma": exact_text(grade.gamma),
        "exact": not grade.error_bound,
        "error_bound": grade.error_bound,
        "states_counted": len(grade.losses),
        "start_loss": _json_number(grade.start_loss),
        "worst_cell": cell
        and {
            "state": str(cell.state),
            "action": None if cell.action is None else str(cell.action),
            "found": _json_number(cell.found),
            "optimal": _json_number(cell.optimal),
        },
        "mistakes": list(map(_json_mistake, grade.mistakes)),
        "hints": list(map(asdict, grade.hints)),
        "notes": list(grade.notes),
    }


def headline(grade: Grade) -> str:
    """The verdict, in one line."""
    wrong, counted = len(grade.mistakes), len(grade.losses)
    policy = "policy" if grade.kind == "policy" else "greedy policy"
    policy = f"masked {policy}" if grade.masked else policy
    if not grade.policy_optimal:
        return f"not optimal: the {policy} has a wrong action in {wrong:,} of {counted:,} states"
    if not grade.within_tolerance:
        return f"too far off: the {policy} is optimal, but the value error is above the tolerance"
    return f"optimal: the {policy} loses nothing"


def terminal_lines(grade: Grade, every_state: bool = False) -> Iterator[str]:
    """The verdict, both measures, the costliest wrong states, and any hints and notes."""
    yield from (headline(grade), "")
    yield from (f"  {line}" for line in aligned(list(_measures(grade))))
    count = len(grade.mistakes) if every_state else MISTAKES_SHOWN
    if shown := nlargest(count, grade.mistakes, key=lambda mistake: by_size(mistake.cost)):
        header = ["state", "takes", "optimal", "costs once", "loses in all"]
        yield ""
        yield from (f"  {line}" for line in aligned([header, *(_row(grade, m) for m in shown)]))
    if hidden := len(grade.mistakes) - len(shown):
        yield f"  {hidden:,} more cost no more than these; --all or --json gives every one."
    remarks = [f"hint: {hint.message}" for hint in grade.hints]
    remarks += [f"note: {note}" for note in grade.notes]
    if remarks:
        yield from ("", *map(printable, remarks))


def _measures(grade: Grade) -> Iterator[list[str]]:
    accuracy = f"figures within {grade.error_bound:.1e}" if grade.error_bound else "exact"
    states = counted(len(grade.losses), "state")
    yield ["read as", _KIND_NAMES[grade.kind], f"{states}, γ = {readable(grade.gamma)}, {accuracy}"]
    if (cell := grade.worst_cell) and grade.value_error is not None:
        action = "" if cell.action is None else f", action {_actions(grade, [cell.action])}"
        where = f"state {printable(cell.state)}{action} holds {_shown(cell.found)}, "
        where += f"and should hold {_shown(cell.optimal)}"
        yield ["value error", _shown(grade.value_error), where if grade.value_error else ""]
    if grade.tolerance is not None:
        yield ["tolerance", _shown(grade.tolerance), "met" if grade.within_tolerance else "not met"]
    losses = unreduced(grade.losses)
    costliest = max(losses, key=lambda state: by_size(losses[state]))
    where = f"from state {printable(costliest)}"
    if grade.start_loss is not None:
        where += f"; {_shown(grade.start_loss)} from the start"
    yield ["policy loss", _shown(grade.policy_loss), where if grade.policy_loss else ""]


def _row(grade: Grade, mistake: Mistake) -> list[str]:
    remark = " at times" if grade.kind == "policy" else " on a tie"
    return [
        printable(mistake.state),
        _actions(grade, [mistake.action]) + remark * mistake.tied,
        _actions(grade, mistake.optimal_actions),
        _shown(mistake.cost),
        _shown(mistake.loss),
    ]


def _actions(grade: Grade, actions: Sequence[Action]) -> str:
    names = grade.action_names
    listed = ", ".join(f"{a} ({names[a]})" if a in names else printable(a) for a in actions[:4])
    return listed + ", …" * (len(actions) > 4)


def _shown(number: Number) -> str:
    """Tables hold decimals, so a fraction is shown as one wherever a float can hold it."""
    if isinstance(number, Fraction) and 1e-300 < abs(number) < 1e300:
        text = readable(float(number), _DIGITS)
        return text if Fraction(text) == number else f"≈{text}"
    return readable(number, _DIGITS)


def _json_number(number: Number | None) -> str | float | None:
    if isinstance(number, Fraction):
        return exact_text(number)
    return number if number is None or isfinite(number) else str(number)


def _json_mistake(mistake: Mistake) -> dict[str, Any]:
    return {
        "state": str(mistake.state),
        "action": str(mistake.action),
        "tied": mistake.tied,
        "optimal_actions": list(map(str, mistake.optimal_actions)),
        "cost": _json_number(mistake.cost),
        "loss": _json_number(mistake.loss),
    }

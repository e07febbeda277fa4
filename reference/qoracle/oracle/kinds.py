"""The kinds of function that can be checked: how each is called, and which runner does it."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import Signature
from pkgutil import resolve_name
from typing import Any

from qoracle.oracle.claim import Claim
from qoracle.oracle.guard import Guard
from qoracle.oracle.report import Report
from qoracle_spec.errors import InputError


@dataclass(frozen=True)
class Kind:
    """A signature, and the runner for it, named as text so that only one is ever imported.

    Attributes:
        needs_names: Whether the number of parameters is too common to tell the kind by. Such a
            kind is inferred only from the names of the parameters, all of them.
    """

    parameters: tuple[str, ...]
    runner: str
    needs_names: bool = False

    def usage(self, name: str) -> str:
        """The call, as a message shows it."""
        return f"{name}({', '.join(self.parameters)})"

    def check(self, function: Callable[..., Any], claim: Claim, guard: Guard) -> Report:
        """Run the runner. It may raise `Crash`, unless it has witnessed a fault."""
        report: Report = resolve_name(f"qoracle.oracle.{self.runner}")(function, claim, guard)
        return report


KINDS = {
    "train": Kind(("env",), "runners.train:check_train"),
    "update": Kind(
        ("q", "state", "action", "reward", "next_state", "terminated", "alpha", "gamma"),
        "runners.update:check_update",
    ),
    "planner": Kind(("P", "gamma"), "planners.check:check_planner"),
    "targets": Kind(
        ("reward", "terminated", "truncated", "q_next_online", "q_next_target", "gamma"),
        "batches.targets:check_targets",
    ),
    "n-step": Kind(
        ("rewards", "terminated", "truncated", "next_values", "gamma"),
        "batches.n_step:check_n_step",
        needs_names=True,
    ),
    "huber": Kind(
        ("prediction", "target", "threshold"), "batches.huber:check_huber", needs_names=True
    ),
    "dueling": Kind(("value", "advantages"), "batches.dueling:check_dueling", needs_names=True),
    "priority": Kind(
        ("errors", "exponent", "floor"), "batches.priorities:check_priority", needs_names=True
    ),
    "weights": Kind(
        ("probabilities", "size", "exponent"), "batches.weights:check_weights", needs_names=True
    ),
    "projection": Kind(
        ("reward", "terminated", "masses", "atoms", "gamma"),
        "batches.projection:check_projection",
        needs_names=True,
    ),
}


def kind_of(function_name: str, signature: Signature, stated: str | None) -> str:
    """The stated kind if the function can be called that way, or else the one that fits best."""
    takes = f"{function_name}{signature}"
    fitting = [name for name, kind in KINDS.items() if _accepts(signature, len(kind.parameters))]
    if stated is not None:
        if stated not in fitting:
            raise InputError(f"{takes} cannot be called as {KINDS[stated].usage(stated)}")
        return stated
    if not fitting:
        usages = "; ".join(kind.usage(name) for name, kind in KINDS.items())
        raise InputError(f"{takes} has none of the signatures that can be checked: {usages}")
    names = [name.lower() for name in signature.parameters]

    def likeness(name: str) -> int:
        expected = (parameter.lower() for parameter in KINDS[name].parameters)
        return sum(given == wanted for given, wanted in zip(names, expected, strict=False))

    likely = [
        name
        for name in fitting
        if not KINDS[name].needs_names or likeness(name) == len(KINDS[name].parameters)
    ]
    if not likely:
        usages = " or ".join(KINDS[name].usage(name) for name in fitting)
        raise InputError(f"{takes} could be called as {usages}; say which with --as")
    # Ties go to the first in KINDS, where the common kinds stand.
    return max(likely, key=likeness)


def _accepts(signature: Signature, count: int) -> bool:
    try:
        signature.bind(*range(count))
    except TypeError:
        return False
    return True

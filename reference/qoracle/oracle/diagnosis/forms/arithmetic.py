"""How the old value and the target are combined: the new value is base + α × drive."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from qoracle.oracle.diagnosis.forms.form import Form
from qoracle.oracle.diagnosis.forms.successors import at, is_double
from qoracle.oracle.diagnosis.structure.updates import Updates
from qoracle.oracle.inference.evidence.trace import Floats
from qoracle.oracle.faults import Fault
from qoracle.oracle.faults.targets import NEGATED_FUTURE, clipped_to
from qoracle_spec.equations import td_error


class Terms(NamedTuple):
    """The numbers in an update, as columns. `future` is the discounted value of the next state."""

    old: Floats
    reward: Floats
    future: Floats
    gamma: float
    other: Floats

    @property
    def target(self) -> Floats:
        """y."""
        return self.reward + self.future

    @property
    def error(self) -> Floats:
        """δ."""
        error: Callable[..., Floats] = td_error
        return error(self.old, self.target)


@dataclass(frozen=True, eq=False)
class Arithmetic(Form):
    """A formula for the new value.

    Attributes:
        text: The formula for a witness, with the old value `q`, the step size `a`, the reward
            `r`, γ as `g`, the next value `v`, the bootstrap term `f` and the other value `o`.
        other: A value that is mistaken for the old one.
        bounds: What the new value is then clipped to.
    """

    text: str
    drive: Callable[[Terms], Floats]
    base: Callable[[Terms], Floats] = lambda t: t.old
    other: Callable[[Updates], Floats] | None = None
    bounds: tuple[float, float] | None = None


def miscombined(message: str) -> Fault:
    """A fault in the arithmetic."""
    mend = "Write the update as `q[s, a] += alpha * (reward + gamma * next_value - q[s, a])`."
    return Fault("update-arithmetic", message, "update.blend", mend)


def clipped_value(low: float, high: float) -> Arithmetic:
    """The right update, whose result is then clipped."""
    text = "clip({q} + {a} × ({r}{f} - {q}))"
    return Arithmetic(text, BLEND.drive, bounds=(low, high), fault=clipped_to("value", low, high))


def clipped_target(low: float, high: float) -> Arithmetic:
    """A step towards a clipped target."""
    return Arithmetic(
        "{q} + {a} × (clip({r}{f}) - {q})",
        lambda t: t.target.clip(low, high) - t.old,
        fault=clipped_to("target", low, high),
    )


def clipped_error(low: float, high: float) -> Arithmetic:
    """A step along a clipped error, which is the gradient of the Huber loss."""
    return Arithmetic(
        "{q} + {a} × clip({r}{f} - {q})",
        lambda t: t.error.clip(low, high),
        condition=f"The TD error is clipped to [{low:g}, {high:g}], as under a Huber loss. With "
        "random rewards or transitions the values then settle near Q*, not on it.",
    )


def _nothing(terms: Terms) -> Floats:
    return np.zeros_like(terms.old)


_WRONG_TABLE = Fault(
    "double-not-double",
    "the old value is read from the table that is not updated",
    "double.target",
    "Read the old value from the same table that the new one is written to.",
)

BLEND = Arithmetic("{q} + {a} × ({r}{f} - {q})", lambda t: t.error)
ARITHMETICS = (
    Arithmetic(
        "{q} + (1 - {a}) × {q} + {a} × ({r}{f})",
        lambda t: t.error,
        lambda t: 2 * t.old,
        fault=miscombined("the old value is counted twice"),
    ),
    Arithmetic(
        "{q} + {a} × ({r}{f})",
        lambda t: t.target,
        fault=miscombined("the old value is not subtracted from the target"),
    ),
    Arithmetic(
        "{a} × ({r}{f} - {q})",
        lambda t: t.error,
        _nothing,
        fault=miscombined("the step replaces the old value instead of being added to it"),
    ),
    Arithmetic(
        "{a} × ({r}{f})",
        lambda t: t.target,
        _nothing,
        fault=miscombined("the old value is dropped"),
    ),
    Arithmetic(
        "(1 - {a}) × {q} + {a} × ({r}{f} - {q})",
        lambda t: t.error - t.old,
        fault=miscombined("the old value is subtracted twice"),
    ),
    Arithmetic(
        "{q} - {a} × ({r}{f} - {q})",
        lambda t: -t.error,
        fault=miscombined("the value moves away from the target"),
    ),
    Arithmetic(
        "{q} + {a} × ({r}{f} + {q})",
        lambda t: t.target + t.old,
        fault=miscombined("the old value is added to the target, not subtracted"),
    ),
    Arithmetic(
        "(1 - {a}) × {q} - {a} × ({r}{f})",
        lambda t: -t.target - t.old,
        fault=miscombined("the target is subtracted, not added"),
    ),
    Arithmetic(
        "{q} + {a} × ({r} - {g} × {v} - {q})",
        lambda t: t.reward - t.future - t.old,
        fault=NEGATED_FUTURE,
    ),
    Arithmetic(
        "{q} + {a} × ({r} + {g} × ({v} - {q}))",
        lambda t: t.target - t.gamma * t.old,
        fault=miscombined("a misplaced bracket discounts the old value too"),
        alibi="the step size is αγ, the discount is 1, and the rewards are scaled by 1/γ",
    ),
    Arithmetic(
        "{q} + {a} × ({r}{f} - {o})",
        lambda t: t.target - t.other,
        fault=_WRONG_TABLE,
        other=lambda u: u.partner_old,
        possible=is_double,
    ),
    Arithmetic(
        "{o} + {a} × ({r}{f} - {o})",
        lambda t: t.target - t.other,
        lambda t: t.other,
        fault=_WRONG_TABLE,
        other=lambda u: u.partner_old,
        possible=is_double,
    ),
    Arithmetic(
        "{q} + {a} × ({r}{f} - {o})",
        lambda t: t.target - t.other,
        other=lambda u: at(u.next_row, u.action),
        fault=replace(
            miscombined("the old value is read from the next state's row"), id="wrong-state"
        ),
    ),
    Arithmetic(
        "{q} + {a} × ({r}{f} - {o})",
        lambda t: t.target - t.other,
        other=lambda u: u.rows(u.steps.state[u.index]).max(axis=1),
        fault=miscombined("the row's maximum is subtracted in place of the old value"),
    ),
    clipped_target(-1, 1),
    clipped_error(-1, 1),
)

ALPHA_SKIPPED = miscombined("α is skipped on the last step")
OVERWRITES = Arithmetic("{r}{f}", _nothing, lambda t: t.target, fault=ALPHA_SKIPPED)
ADDS = Arithmetic(
    "{q} + {r}{f}",
    _nothing,
    lambda t: t.old + t.target,
    fault=miscombined("the last step's target is added to the value, without α"),
)
UNCHANGED = Arithmetic("the old value, unchanged", _nothing)

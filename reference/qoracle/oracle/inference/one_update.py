"""The arguments of one update, and the table that each fault would leave."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from qoracle.oracle.faults import Fault, arithmetic, loops, tables, targets
from qoracle.oracle.faults.behaviour.choices import Variation
from qoracle.oracle.inference import variations
from qoracle.oracle.inference.fit import Fit
from qoracle.oracle.inference.observations import Numbering, Observation, Step, observed
from qoracle.oracle.inference.updates import Floats, Source


class Update(NamedTuple):
    """The arguments of one update.

    Attributes:
        next_legal: The next state's legal actions, where not all are.
    """

    q: Floats
    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool
    alpha: float
    gamma: float
    truncated: bool = False
    next_legal: Sequence[bool] | None = None

    @property
    def source(self) -> Source:
        """Every operand is given, and a function cannot know which rows are terminal."""
        states, actions = map(range, self.q.shape)
        return Source(states, actions, "observed", designed=True, live_endings=True, unit="call")

    def observation(self, number: int, after: Floats) -> Observation:
        """The update that turned `q` into this table, as an episode of its own."""
        legal = [True] * self.q.shape[1]
        step = Step(number, 0, self.state, *self[1:6], self.truncated)
        step = step._replace(mask=legal, next_mask=self.next_legal or legal)
        before, now = (
            {state: dict(enumerate(row)) for state, row in enumerate(table.tolist())}
            for table in (self.q, after)
        )
        return observed(step, before, now, is_whole=True)


def faulty_updates() -> Iterator[tuple[Fault, Callable[[Update], Floats]]]:
    """The faults that vectors are made to catch, each with the table that it would leave."""
    for each in (
        *variations.ENDINGS,
        *variations.NEXT_VALUES,
        variations.WHOLE_TABLE,
        *variations.MASKS,
        *(each for each in variations.TARGETS if each.choice != "earned"),
        *variations.ARITHMETICS,
        variations.CLIPPED_TARGET,
        variations.INTEGERS,
        variations.FROM_OLD_VALUE,
    ):
        if each.fault:
            yield each.fault, partial(_updated, (each,))
    yield targets.GAMMA_MISSING, lambda case: _updated((), case._replace(gamma=1.0))
    yield arithmetic.ALPHA_MISSING, lambda case: _updated((), case._replace(alpha=1.0))
    yield loops.NEXT_ROW, lambda case: _updated((), case._replace(state=case.next_state))
    yield tables.SHARED_ROWS, partial(_updated, (), rows=slice(None))


def _updated(chosen: tuple[Variation, ...], case: Update, rows: slice | None = None) -> Floats:
    updates = Numbering(case.source).updates([case.observation(1, case.q)], heeds_masks=True)
    learner = Fit(updates, chosen, {"gamma": case.gamma}, case.alpha).hypothesis
    value = learner.next_value(updates, case.alpha)
    new = learner.new_value(updates, updates.before, case.alpha, value)
    after = case.q.astype(float)
    after[rows or case.state, case.action] = (learner.stored(new) if learner.stored else new)[0]
    return after

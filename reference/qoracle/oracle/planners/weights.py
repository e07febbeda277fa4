"""The expectation over an action's outcomes, and the faults that change it."""

from collections.abc import Sequence
from typing import NamedTuple

from qoracle.oracle.faults.behaviour.choices import Variation
from qoracle.oracle.faults.behaviour.worked import largest, mean, total
from qoracle.oracle.faults.planners import (
    ONE_OUTCOME,
    OVERWRITTEN_OUTCOME,
    OVERWRITTEN_REWARD,
    UNWEIGHTED,
    UNWEIGHTED_FUTURE,
    UNWEIGHTED_REWARD,
)
from qoracle_spec.operators import expectation


class Term(NamedTuple):
    """One outcome, with the discounted value of what follows it."""

    chance: float
    next_state: int
    reward: float
    future: float

    @property
    def target(self) -> float:
        """r + γ v(s′)."""
        return self.reward + self.future


Terms = Sequence[Term]


def expected(terms: Terms) -> float:
    """Σ p (r + γ v(s′))."""
    return expectation((term.chance, term.target) for term in terms)


def _last_of_each(terms: Terms) -> dict[int, Term]:
    return {term.next_state: term for term in terms}


def _rewards(terms: Terms) -> float:
    return expectation((term.chance, term.reward) for term in terms)


def _futures(terms: Terms) -> float:
    return expectation((term.chance, term.future) for term in terms)


def _chances_overwritten(terms: Terms) -> float:
    return _rewards(terms) + _futures([*_last_of_each(terms).values()])


def _rewards_overwritten(terms: Terms) -> float:
    last = _last_of_each(terms)
    return expected([term._replace(reward=last[term.next_state].reward) for term in terms])


def _rewards_and_flags_overwritten(terms: Terms) -> float:
    last = _last_of_each(terms)
    return expectation((term.chance, last[term.next_state].target) for term in terms)


WEIGHTS = tuple(
    Variation("weigh", behaviour, fault)
    for fault, behaviour in (
        (OVERWRITTEN_OUTCOME, lambda terms: expected([*_last_of_each(terms).values()])),
        (OVERWRITTEN_OUTCOME, _chances_overwritten),
        (OVERWRITTEN_REWARD, _rewards_overwritten),
        (OVERWRITTEN_REWARD, _rewards_and_flags_overwritten),
        (UNWEIGHTED_REWARD, lambda terms: total(t.reward + t.chance * t.future for t in terms)),
        (UNWEIGHTED_REWARD, lambda terms: terms[-1].reward + _futures(terms)),
        (UNWEIGHTED_REWARD, lambda terms: mean([t.reward for t in terms]) + _futures(terms)),
        (UNWEIGHTED_FUTURE, lambda terms: total(t.chance * t.reward + t.future for t in terms)),
        (UNWEIGHTED, lambda terms: total(term.target for term in terms)),
        (UNWEIGHTED, lambda terms: mean([term.target for term in terms])),
        (ONE_OUTCOME, lambda terms: expected(terms[-1:])),
        (ONE_OUTCOME, lambda terms: terms[0].target),
        (ONE_OUTCOME, lambda terms: largest([term.target for term in terms])),
    )
)

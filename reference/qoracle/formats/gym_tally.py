"""Whether the steps that an environment took agree with a model's outcomes."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from math import isclose, log
from typing import Any, NamedTuple

from qoracle_spec.errors import InputError
from qoracle_spec.exact import nearest_float
from qoracle_spec.mdp import Action, State

# An environment may hand out in single precision the reward that P holds in double.
_REWARD_PRECISION = 1e-6
# By Chernoff's bound, a true probability gives so odd a count less than once in 10¹⁰ tallies.
_MOST_SURPRISE = 24


class Result(NamedTuple):
    """What one step gave."""

    next_state: State
    reward: Any
    terminated: bool

    def matches(self, other: "Result") -> bool:
        """Whether the two are the same outcome."""
        return (self.next_state, self.terminated) == (other.next_state, other.terminated) and (
            self.reward == other.reward
            or isclose(*map(nearest_float, (self.reward, other.reward)), rel_tol=_REWARD_PRECISION)
        )

    def __str__(self) -> str:
        ending = ", terminated" * self.terminated
        return f"next state {self.next_state}, reward {self.reward}{ending}"


Outcomes = Sequence[tuple[Any, Result]]
"""One action's results, each after its probability."""


class Tally:
    """How often each outcome of each pair came."""

    def __init__(self) -> None:
        self.steps = 0
        self._counts: dict[tuple[State, Action], tuple[Outcomes, Counter[int]]] = {}

    def add(self, state: State, action: Action, outcomes: Outcomes, result: Result) -> None:
        """Count a step. One that the outcomes do not allow is refused."""
        if (index := _first_match(outcomes, result)) is None:
            raise InputError(
                f"in state {state}, action {action}, step() gave {result}, where it had seemed to "
                f"give {' or '.join(dict.fromkeys(str(known) for _, known in outcomes[:4]))}"
            )
        self.steps += 1
        self._counts.setdefault((state, action), (outcomes, Counter()))[1][index] += 1

    def require_likely(self) -> None:
        """Refuse frequencies that chance cannot explain."""
        for (chance, what), (hits, tries) in self._frequencies():
            if is_unlikely(hits, tries, chance):
                raise InputError(
                    f"{what} came in {hits:,} of {tries:,} steps; P's probability is {chance:.3g}"
                )

    def _frequencies(self) -> Iterator[tuple[tuple[float, str], tuple[int, int]]]:
        pooled: dict[float, tuple[int, int]] = defaultdict(lambda: (0, 0))
        for (state, action), (outcomes, counts) in self._counts.items():
            chances: dict[Any, float] = defaultdict(float)
            for chance, result in outcomes:
                chances[_first_match(outcomes, result)] += nearest_float(chance)
            alike: dict[Hashable, list[int]] = defaultdict(list)
            for index, chance in chances.items():
                what = f"in state {state}, action {action}, the outcome ({outcomes[index][1]})"
                yield (chance, what), (counts[index], counts.total())
                alike[chance].append(index)
            # A wrong slip probability is wrong everywhere, and shows sooner over all the pairs.
            for indices in alike.values():
                chance = round(sum(chances[index] for index in indices), 9)
                hits, tries = pooled[chance]
                pooled[chance] = hits + sum(counts[i] for i in indices), tries + counts.total()
        for chance, counted in pooled.items():
            yield (chance, "outcomes of one kind"), counted


def is_unlikely(hits: int, tries: int, chance: float) -> bool:
    """Whether an event of this probability would practically never come so often, or so seldom."""
    if not 0 < chance < 1:
        return chance == 0 and hits > 0
    sides = ((hits, chance), (tries - hits, 1 - chance))
    return sum(n * log(n / (tries * p)) for n, p in sides if n) > _MOST_SURPRISE


def _first_match(outcomes: Outcomes, result: Result) -> int | None:
    matching = (k for k, (chance, known) in enumerate(outcomes) if chance and known.matches(result))
    return next(matching, None)

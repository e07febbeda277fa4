"""Targets of several rewards: the window of an n-step method, and Monte Carlo's whole return."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from qoracle.oracle.evidence import Backup
from qoracle.oracle.faults import Fault, endings, windows
from qoracle.oracle.judging.check import Check
from qoracle.oracle.judging.experience import Step
from qoracle.oracle.judging.matching import LONGEST_WINDOW
from qoracle.oracle.judging.updates import Update

if TYPE_CHECKING:
    from qoracle.oracle.judging.learner import Learner

# Enough departing windows to tell the faults apart.
_MOST_KEPT = 100
UNKNOWN_RETURN = (
    "Line {} learns from several steps at once, and its target is not their discounted return. "
    "If the rewards are shaped, shape them in a wrapper."
)
REPEATS_ACTIONS = "One update spans several steps and adds up their rewards, as one longer step."


def discounted(rewards: Sequence[float], gamma: float) -> float:
    """r₀ + γ r₁ + γ² r₂ + …, by the specification."""
    return Backup(None, None, 0.0, 0.0, 1.0, gamma, rewards, ()).required()


def _agrees(value: float, rewards: Sequence[float], gamma: float) -> bool:
    return abs(value - discounted(rewards, gamma)) <= 1e-5 * sum(map(abs, rewards))


def discounts_that_give(value: float, rewards: Sequence[float]) -> Iterable[float]:
    """Each γ in [0, 1] under which the rewards add up to the value."""
    grid = [at / 50 for at in range(52)]
    for low, high in itertools.pairwise(grid):
        if (discounted(rewards, low) > value) != (discounted(rewards, high) > value):
            for _ in range(40):
                middle = (low + high) / 2
                is_left = (discounted(rewards, low) > value) != (
                    discounted(rewards, middle) > value
                )
                low, high = (low, middle) if is_left else (middle, high)
            yield round(low, 6)


class Windows(Check):
    """Attributes:
    longest: The n of an n-step method.
    """

    def __init__(self, learner: "Learner") -> None:
        super().__init__(learner)
        self.longest = 1
        self._gamma: float | None = None
        self._departing: list[tuple[Update, list[float], float]] = []
        self._overlaps = False
        self.spans_steps = self.has_leaked = False

    def find_last(self, update: Update, step: Step) -> Step:
        """The step after which an update bootstraps."""
        ends = [
            each
            for each in (update.paid[1], update.latest)
            if each and each.episode is step.episode and 0 < each.age - step.age < LONGEST_WINDOW
        ]
        paid = update.paid[1]
        if (
            paid is not None
            and paid.lane is step.lane
            and update.paid[0] is step
            and paid.episode is not step.episode
        ):
            self._spans_reset(update, step)
        if not self.matching.keys_are_observations or update.next_state is None:
            return paid if paid in ends and paid else step
        if paid not in ends and update.next_state == step.next_state:
            return step
        return next(
            (each for each in ends if each.next_state == update.next_state),
            paid if paid in ends and paid else step,
        )

    def _spans_reset(self, update: Update, step: Step) -> None:
        rest = _onwards(step, LONGEST_WINDOW)
        if (
            rest[-1].is_last
            and self.learner.reads_ahead
            and update.paid[1]
            and update.paid[1].number - step.number < LONGEST_WINDOW
        ):
            update.after_is_explained = self.has_leaked = True
            if rest[-1].terminated and self._gamma is not None:
                update.step, update.last = step, rest[-1]
                required = update.with_operands(
                    rewards=[s.reward for s in rest], discount=self._gamma, terminated=True
                )
                self.suspicions.accuse(endings.SPANS_RESET, update, required)

    def see(self, update: Update) -> None:
        step, last = update.step, update.last
        if step is last or step is None or last is None or update.after_is_explained:
            return
        rewards = [each.reward for each in _onwards(step, last.age - step.age + 1)]
        if len(rewards) != last.age - step.age + 1 or not self.learner.reads_ahead:
            return
        self.longest, weight = max(self.longest, len(rewards)), update.discount
        self._overlaps = self._overlaps or bool(
            step.previous and self.learner in step.previous.updates
        )
        gamma = abs(weight) ** (1 / len(rewards)) if weight else self._gamma
        if gamma is None:
            return
        if _agrees(update.reward, rewards, gamma):
            self._gamma = gamma if any(rewards[1:]) or self._gamma is None else self._gamma
            update.rewards = rewards
        elif len(self._departing) < _MOST_KEPT:
            self._departing.append((update, rewards, weight))
        update.discount = gamma if weight else 0.0

    def conclude(self) -> None:
        if self.longest > 1 and not self._overlaps:
            self.suspicions.conditions[REPEATS_ACTIONS] = None
            self.suspicions.conditions = {
                c: None for c in self.suspicions.conditions if not c.startswith("γ varies")
            }
            self.longest, self.spans_steps = 1, True
            if all(_agrees(update.reward, rewards, 1.0) for update, rewards, _ in self._departing):
                return
        if self.longest > 1:
            self.suspicions.parameters["n"] = self.longest
        if not self._departing or self.suspicions.has("episode-leak", "update-arithmetic"):
            return
        update, rewards, _ = self._departing[0]
        guesses = [
            *discounts_that_give(update.reward, rewards),
            *(abs(weight) ** (1 / len(each)) for _, each, weight in self._departing if weight),
        ]
        for gamma in guesses[:8]:
            if (fault := self._named(gamma)) is not None:
                for update, rewards, weight in self._departing:
                    is_bare = not weight
                    self.suspicions.accuse(
                        fault,
                        update,
                        update.with_operands(rewards=rewards, discount=gamma, terminated=is_bare),
                    )
                if fault in self.suspicions.findings:
                    return
        self.suspicions.doubts[UNKNOWN_RETURN.format(update.form.site.line)] = None

    def _named(self, gamma: float) -> Fault | None:
        """The fault that explains every departing window, if this is the learner's γ."""
        if all(_agrees(update.reward, rewards, gamma) for update, rewards, _ in self._departing):
            powers: dict[Fault, Callable[[int], int]] = {
                windows.BOOTSTRAP_ONCE: lambda n: 1,
                windows.BOOTSTRAP_LOW: lambda n: n - 1,
                windows.BOOTSTRAP_HIGH: lambda n: n + 1,
                windows.BOOTSTRAP_UNDISCOUNTED: lambda n: 0,
                windows.BOOTSTRAP_FULL: lambda n: self.longest,
            }
            looking = [(len(rewards), weight) for _, rewards, weight in self._departing if weight]
            named = (
                f
                for f, power in powers.items()
                if all(abs(w - gamma ** power(n)) < 1e-4 for n, w in looking)
            )
            return next(named, windows.WEIGHTS_OTHERWISE)
        sums: dict[Fault, Callable[[Sequence[float]], float]] = {
            windows.REWARDS_UNDISCOUNTED: lambda rewards: sum(rewards),
            windows.REWARDS_HIGH: lambda rewards: gamma * discounted(rewards, gamma),
            windows.REWARDS_LOW: lambda rewards: discounted(rewards, gamma) / (gamma or 1),
            windows.REWARDS_ONCE: lambda rewards: rewards[0] + gamma * sum(rewards[1:]),
            windows.REWARDS_REVERSED: lambda rewards: discounted(rewards[::-1], gamma),
            windows.misdiscounted(
                "a reward at the end of the window is left out"
            ): lambda rewards: discounted(rewards[:-1], gamma),
        }
        named = (
            f
            for f, total in sums.items()
            if all(
                abs(u.reward - total(r)) <= 1e-5 * sum(map(abs, r)) for u, r, _ in self._departing
            )
        )
        return next(named, None)


class WholeReturns(Check):
    """A learner that never looks ahead is Monte Carlo control, if its targets are the returns.

    Attributes:
        gamma: The discount under which they are.
    """

    def __init__(self, learner: "Learner") -> None:
        super().__init__(learner)
        self.gamma: float | None = None
        self.is_late = False
        self._kept: list[tuple[tuple[float, float], list[list[float]]]] = []

    def see(self, update: Update) -> None:
        end = update.latest
        if end is None or (not end.is_last and end.following is not None):
            return
        self.is_late = self.is_late or (update.step is not end and update.step is not None)
        if len(self._kept) >= 10 * _MOST_KEPT:
            return
        episode: list[Step] = []
        each: Step | None = end
        while each is not None:
            episode.append(each)
            each = each.previous
        episode.reverse()
        rewards, matching = [step.reward for step in episode], self.matching
        visits = [
            at
            for at, step in enumerate(episode)
            if step is update.step
            or (matching.key_of(step.state), matching.action_key(step))
            == (update.state, update.action)
        ]
        cell = self.memory.cells(update.side, update.state).get(update.action)
        count = 1 + (cell.visits if cell else 0)
        # A mean of all the returns so far is a step of 1/n.
        as_mean = update.before + count * (update.after - update.before)
        if visits:
            self._kept.append(((update.reward, as_mean), [rewards[at:] for at in visits]))

    def conclude(self) -> None:
        telling = [
            (t, tail)
            for targets, tails in self._kept
            for t in targets
            for tail in tails[:1]
            if any(tail[1:]) and t
        ]
        guesses = {
            gamma for target, tail in telling[:4] for gamma in discounts_that_give(target, tail)
        }
        for gamma in sorted(guesses):
            if gamma <= 1 and all(
                any(
                    abs(t - discounted(tail, gamma)) <= 1e-3 * max(map(abs, tail)) + 1e-9
                    for t in targets
                    for tail in tails
                )
                for targets, tails in self._kept
            ):
                self.gamma = gamma


def _onwards(step: Step, most: int) -> list[Step]:
    steps = [step]
    while len(steps) < most and steps[-1].following is not None:
        steps.append(steps[-1].following)
    return steps

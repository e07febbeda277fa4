"""Is the reward in each target that step's own?"""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from qoracle.oracle.faults import Fault, arithmetic, targets
from qoracle.oracle.judging.check import SEVERAL, Check
from qoracle.oracle.judging.experience import Step
from qoracle.oracle.judging.forms import is_close
from qoracle.oracle.judging.updates import Update

if TYPE_CHECKING:
    from qoracle.oracle.judging.learner import Learner

CHANGED = "The rewards are {}, so the table learns the values of the changed rewards."
Misuse = Callable[[Step, Update], tuple[float, ...]]


def _before(step: Step, update: Update) -> tuple[float, ...]:
    earlier = (step.before.reward,) if step.before else ()
    return earlier if step.age and earlier else (0.0, step.reward, *earlier)


def _after(step: Step, update: Update) -> tuple[float, ...]:
    return (step.following.reward,) if step.following else (0.0, step.reward)


def _dropped_at_the_end(step: Step, update: Update) -> tuple[float, ...]:
    """At a time limit, the reward and the next value may each have a mask of their own."""
    if update.discount:
        return (step.reward,)
    return (0.0,) if step.terminated else (0.0, step.reward)


def _by_time(step: Step, update: Update) -> tuple[float, ...]:
    gamma = update.discount
    return (
        tuple(step.reward * gamma**k for k in (step.age, step.age + 1))
        if gamma
        else (update.reward,)
    )


_MISUSES: dict[Fault, Misuse] = {
    targets.NO_REWARD: lambda step, update: (0.0,),
    targets.REWARD_DROPPED: _dropped_at_the_end,
    targets.NEGATED_REWARD: lambda step, update: (-step.reward,),
    targets.DISCOUNTED_REWARD: lambda step, u: (
        u.discount * step.reward if u.discount else u.reward,
    ),
    arithmetic.OUTSIDE_BRACKET: lambda step, update: (step.reward / update.step_size,),
    targets.REWARD_BEFORE: _before,
    targets.REWARD_AFTER: _after,
    targets.RUNNING_SUM: lambda step, update: (step.earned, step.earned - step.reward),
    targets.LAST_REWARD: lambda step, update: (step.episode.last_reward,),
    targets.EPISODE_TOTAL: lambda step, update: (step.episode.total,),
    targets.DISCOUNTED_BY_TIME: _by_time,
}


def _departs_from_its_step(update: Update) -> bool:
    """Whether the reward that its step gave would have led to another value."""
    assert update.step is not None
    return update.with_operands(rewards=(update.step.reward,)).departs()


class Rewards(Check):
    """Where steps are seen. A reward that no misuse explains at every step is changed by design."""

    def __init__(self, learner: "Learner") -> None:
        super().__init__(learner)
        self._possible = dict(_MISUSES)
        self._shown: Update | None = None
        self._differing = 0
        self._scales: set[float] = set()
        self._ends_differently = self.are_changed_on_the_way = False

    @property
    def are_changed(self) -> bool:
        """Whether some update's reward was not its step's."""
        return self._differing > 0

    @property
    def are_negated(self) -> bool:
        """Whether the rewards are turned into costs."""
        return self.are_changed and all(scale < 0 for scale in self._scales)

    def see(self, update: Update) -> None:
        step, reward = update.step, update.reward
        if (
            step is None
            or step is not update.last
            or not update.step_size
            or update.after_is_explained
        ):
            return
        if reward == step.reward or is_close(reward, step.reward):
            if update.paid[0] not in (None, step) and update.is_first:
                self.suspicions.questions.add("reward-misplaced")
            if not self._possible or (not self._differing and update.count > 1000):
                return
        elif (
            not self.learner.reads_ahead
            or reward != reward
            or not (update.is_first or update.paid[0])
        ):
            return
        else:
            self._differing += 1
            self.are_changed_on_the_way = self.are_changed_on_the_way or bool(update.discount)
            if self._shown is None or not _departs_from_its_step(self._shown):
                self._shown = update
            if step.reward and len(self._scales) < SEVERAL:
                self._scales.add(float(f"{reward / step.reward:.5g}"))
            if step.before is not None and step.before.reward != step.reward:
                self._ends_differently = True
        self._possible = {
            fault: misuse
            for fault, misuse in self._possible.items()
            if any(
                is_close(reward, value) or abs(reward - value) < 1e-9 * abs(step.earned)
                for value in misuse(step, update)
            )
        }

    def conclude(self) -> None:
        update, possible = self._shown, dict(self._possible)
        if self.experience.rewards_are_wrapped:
            self.suspicions.conditions[CHANGED.format("changed by a wrapper")] = None
        if update is None or update.step is None:
            return
        # Where every step pays the same, paying nothing for the last is a penalty.
        if not self._ends_differently:
            possible.pop(targets.REWARD_DROPPED, None)
        if self.learner.operators.minimum is not None or self.learner.games.may_be_a_game():
            possible.pop(targets.NEGATED_REWARD, None)
        if (
            update.form.shared
            and not {f.name for f in update.form.inner} & update.form.reward_names
        ):
            possible.pop(targets.DISCOUNTED_REWARD, None)
        if not self.are_changed_on_the_way:
            possible.pop(targets.DISCOUNTED_REWARD, None)
            possible.pop(targets.DISCOUNTED_BY_TIME, None)
        if update.form.shared:
            possible.pop(arithmetic.OUTSIDE_BRACKET, None)
        if possible and self._differing > 1:
            required = update.with_operands(rewards=(update.step.reward,))
            self.suspicions.accuse(next(iter(possible)), update, required)
        elif not (self.are_negated and self._scales == {-1}):
            how = (
                f"scaled by {min(self._scales):g}"
                if len(self._scales) == 1 and self._differing > self.learner.count / 2
                else "shaped, clipped or given a bonus"
            )
            self.suspicions.conditions[CHANGED.format(how)] = None


class UnseenRewards(Check):
    """With no steps to see, a reward is suspect if the same transition is paid differently, and
    some other transition decides it every time."""

    def __init__(self, learner: "Learner") -> None:
        super().__init__(learner)
        self._own: dict[Hashable, float] = {}
        self._paid: dict[Fault, dict[Hashable, float]] = {
            targets.REWARD_BEFORE: {},
            targets.RUNNING_SUM: {},
        }
        self._counts: Counter[object] = Counter()
        self._latest: list[tuple[Update, Hashable]] = []
        self._values: set[float] = set()

    def see(self, update: Update) -> None:
        form = update.form
        if (
            update.count < 100
            and update.discount
            and not form.shared
            and form.inner
            and {factor.name for factor in form.inner} <= form.reward_names
            and len(form.reward_names) > len(form.inner)
        ):
            required = update.with_operands(rewards=(update.reward / update.discount,))
            self.suspicions.accuse(targets.DISCOUNTED_REWARD, update, required)

    def link(self, earlier: Update, later: Update) -> None:
        if later.step is not None or self.matching.chain < 0.5:
            return
        counts, reward = self._counts, later.reward
        own, before = (
            (later.state, later.action, later.next_state),
            (earlier.state, earlier.action, earlier.next_state),
        )
        counts["links"] += 1
        counts["changes"] += not is_close(earlier.reward, reward)
        if len(self._values) < 4 * SEVERAL:
            self._values.add(round(reward, 9))
        for fault, key, value in (
            (targets.REWARD_BEFORE, before, reward),
            (targets.RUNNING_SUM, own, reward - earlier.reward),
        ):
            counts[fault] += (
                not is_close(self._paid[fault].setdefault(key, value), value)
                and abs(self._paid[fault][key] - value) > 1e-9
            )
        usual, self._own[own] = self._own.get(own, reward), reward
        if not is_close(usual, reward):
            counts["conflicts"] += 1
            if len(self._latest) < 20 * SEVERAL:
                self._latest.append((later, usual))

    def has_seen_enough(self) -> bool:
        return True

    def conclude(self) -> None:
        counts = self._counts
        if counts["conflicts"] < max(10 * SEVERAL, counts["links"] / 100):
            return
        # An episode that begins where the last one ended breaks any pattern, now and then.
        rare = counts["conflicts"] / 20
        for update, usual in self._latest:
            own = update.state, update.action, update.next_state
            if counts["changes"] <= rare:
                fault, reward = (
                    targets.LAST_REWARD,
                    usual if len(self._values) < 4 * SEVERAL else None,
                )
            else:
                fault = next(
                    (each for each in self._paid if counts[each] <= rare), targets.NO_REWARD
                )
                reward = self._paid.get(fault, {}).get(own)
            if isinstance(reward, float):
                self.suspicions.accuse(fault, update, update.with_operands(rewards=(reward,)))

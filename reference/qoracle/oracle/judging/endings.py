"""Is the next state's value left out at termination, and there alone?"""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING

from qoracle.oracle import records
from qoracle.oracle.evidence import Backup
from qoracle.oracle.faults import arithmetic, endings, successors
from qoracle.oracle.judging.check import SEVERAL, Check
from qoracle.oracle.judging.experience import Step
from qoracle.oracle.judging.forms import is_close
from qoracle.oracle.judging.memory import FIRST_WRITES_UNSURE
from qoracle.oracle.judging.updates import Update
from qoracle.oracle.report import NO_MASK

if TYPE_CHECKING:
    from qoracle.oracle.judging.learner import Learner

OWN_ENDINGS = "The code ends some episodes by a rule of its own, and takes those ends for terminal."
FINITE_HORIZON = "The time is part of the state, so the time limit is rightly taken for the end."
UNSEEN_VALUE = (
    "Some updates that did not end an episode read no next value that could be followed. Take the "
    "maximum with `max` or NumPy, or check a log of the updates."
)
# Witnesses that are set aside until the whole run shows which of them count.
_MOST_KEPT = 200


class Endings(Check):
    """Attributes:
    is_timed: No key was met at two different times of an episode, so time is part of the state.
    """

    def __init__(self, learner: "Learner") -> None:
        super().__init__(learner)
        self.is_timed = True
        self._ages: dict[Hashable, int] = {}
        self._counts: Counter[str] = Counter()
        self._past: Update | None = None
        self._at_limit: list[tuple[Update, Backup | None]] = []
        self._unflagged: list[tuple[Update, Backup | None]] = []
        self._unacted: dict[Hashable, tuple[int, Update]] = {}

    def see(self, update: Update) -> None:
        step, last = update.step, update.last
        if step is None or last is None:
            self._without_a_step(update)
            return
        if self.is_timed and self._ages.setdefault(update.state, step.age) != step.age:
            self.is_timed = False
        if last.terminated:
            self._terminated(update, last)
        elif update.discount:
            self._counts["goes on"] += 1
            if last.truncated:
                self._counts["outlives the limit"] += 1
                self.suspicions.exercised.add("truncation")
        elif update.step_size and self.learner.reads_ahead and update.count > FIRST_WRITES_UNSURE:
            self._left_out(update, last)

    def _without_a_step(self, update: Update) -> None:
        if not update.discount:
            self.suspicions.exercised |= {"termination", "mask"}
        elif (after := update.next_state) is not None and after not in self.memory.rows[0]:
            self._unacted[after] = self._unacted.get(after, (0,))[0] + 1, update

    def _terminated(self, update: Update, last: Step) -> None:
        self.suspicions.exercised.add("termination")
        if not update.discount:
            self._counts["masked"] += 1
            self.suspicions.exercised.add("mask")
            if self._counts["masked"] <= _MOST_KEPT / 10 and not update.departs():
                self._hold_to_specification(update, last)
            if (
                not (last.lane.is_gym or last.lane.has_both_flags)
                and last.age + 1 == self.experience.longest
            ):
                self._at_limit = [
                    *self._at_limit[-_MOST_KEPT:],
                    (update, self._bootstrapping(update, last)),
                ]
            return
        first = last.updates.get(self.learner)
        if (
            first is not None
            and not first.discount
            and update.step is last
            and update.paid[0] is last
            and update.next_state != self.matching.key_of(last.next_state)
            and self.matching.is_prompt | (update.latest is last)
            and (self.matching.keys_are_observations or update.latest is last)
        ):
            self.suspicions.accuse(endings.UPDATED_AGAIN, update, update.unchanged())
            return
        self._counts["unmasked"] += 1
        is_possible = (
            not last.remark & records.STEERED_END or self.learner.terminal_rows_are_not_zero()
        )
        if (
            update.next_value()
            and is_possible
            and not self.learner.has_live_endings
            and (self._past is None or self._past.last is None or last.age < self._past.last.age)
            and update.with_operands(terminated=True).departs()
        ):
            self._past = update

    def _hold_to_specification(self, update: Update, last: Step) -> None:
        """The specification is given the next row, and must leave it out as the code did."""
        key, gamma = self.matching.key_of(last.next_state), self.learner.first_gamma
        required = self.learner.with_next_row(update, key, terminated=True, discount=gamma)
        if required is not None and len(required.rewards) == 1 and required.departs():
            self.suspicions.accuse(arithmetic.UNEXPLAINED, update, required)

    def _left_out(self, update: Update, last: Step) -> None:
        if (
            update.read is None
            and update.step is last
            and not is_close(update.reward, last.reward)
            and not self.learner.rewards.are_changed_on_the_way
            and not last.is_last
        ):
            self._counts["unfollowed"] += 1
            return
        self._counts["left out"] += 1
        if (
            last.following is not None
            and self._counts["left out"] > _MOST_KEPT
            and self.suspicions.has("bootstrap-dropped")
        ):
            return
        required = self._bootstrapping(update, last)
        if (
            required
            and not is_close(update.reward, last.reward)
            and not replace(required, rewards=(last.reward,)).departs()
        ):
            return
        if last.truncated:
            self.suspicions.exercised.add("truncation")
            is_shown = any(backup and backup.departs() for _, backup in self._at_limit[-1:])
            if not is_shown:
                self._at_limit = [(update, required)]
        elif last.following is not None and (required is not None or not update.is_first):
            self._dropped(
                update,
                required,
                last.next_state not in self.memory.rows[0] and self.matching.keys_are_observations,
            )
        else:
            update.bootstrapping = required
            self._unflagged = [
                *(
                    each
                    for each in self._unflagged[-_MOST_KEPT:]
                    if each[0].last and each[0].last.following is None
                ),
                (update, required),
            ]

    def _bootstrapping(self, update: Update, last: Step) -> Backup | None:
        gamma = self.learner.parameters.gamma or self.learner.first_gamma
        if update.read is not None:
            return update.with_operands(discount=gamma, weights=None)
        is_same = (
            last.next_state is not None and last.next_state == last.state and last is update.step
        )
        key = update.state if is_same else self.matching.key_of(last.next_state)
        return self.learner.with_next_row(update, key, last, discount=gamma)

    def link(self, earlier: Update, later: Update) -> None:
        last = earlier.last
        if (
            last is None
            or earlier.discount
            or not earlier.step_size
            or earlier.count <= FIRST_WRITES_UNSURE
        ):
            return
        if (
            last.terminated
            or last.truncated
            or last is not earlier.step
            or later.count < earlier.count
        ):
            return
        required = earlier.bootstrapping
        if required is None and later.state != earlier.state:
            required = self.learner.with_next_row(
                earlier,
                later.state,
                last,
                discount=self.learner.parameters.gamma or self.learner.first_gamma,
            )
        visits = sum(cell.visits for cell in self.memory.cells(later.side, later.state).values())
        self._dropped(earlier, required, is_unseen=visits <= (later.state == earlier.state))

    def _dropped(self, update: Update, required: Backup | None, is_unseen: bool) -> None:
        last = update.last
        assert last is not None
        if not (self.learner.parameters.gamma or self.learner.first_gamma):
            return
        if (
            update.read is None
            and update.step is last
            and not is_close(update.reward, last.reward)
            and not self.learner.rewards.are_changed_on_the_way
        ):
            return
        if (
            not last.lane.is_gym
            and not self.matching.keys_are_observations
            and self.matching.chain < 0.5
        ):
            return
        if is_unseen and update.read is None:
            self._counts["unseen"] += 1
            if required is not None and required.departs():
                self._counts["unseen matters"] += 1
                self.suspicions.accuse(successors.TRIED_ONLY, update, required)
        else:
            self._counts["seen"] += 1
            self.suspicions.accuse(endings.BOOTSTRAP_DROPPED, update, required)

    def conclude(self) -> None:
        counts, suspicions = self._counts, self.suspicions
        if (
            counts["unseen matters"]
            and suspicions.has("bootstrap-dropped")
            and counts["seen"] > counts["unseen"]
        ):
            suspicions.findings.pop(successors.TRIED_ONLY, None)
        is_inverted = (
            counts["unmasked"]
            and counts["left out"]
            and not counts["goes on"]
            and not counts["masked"]
        )
        if is_inverted:
            shown = suspicions.findings.get(endings.BOOTSTRAP_DROPPED)
            suspicions.withdraw("bootstrap-dropped")
            suspicions.unwitnessed.add(endings.INVERTED_MASK)
            suspicions.findings.pop(successors.TRIED_ONLY, None)
            if shown is not None:
                suspicions.rename(shown, endings.INVERTED_MASK)
                return
        if counts["unfollowed"] > max(SEVERAL, counts["goes on"] / 20):
            suspicions.doubts[UNSEEN_VALUE] = None
        if counts["unmasked"]:
            suspicions.conditions[NO_MASK] = None
        past = self._past
        if (
            past
            and past.last
            and (
                past.last.lane.is_gym
                or past.last.lane.has_both_flags
                or past.last.age + 1 < self.experience.longest
            )
        ):
            fault = (
                endings.TRUNCATION_OVERRIDES
                if past.last.truncated and counts["masked"]
                else endings.PAST_TERMINAL
            )
            suspicions.accuse(
                endings.INVERTED_MASK if is_inverted else fault,
                past,
                past.with_operands(terminated=True),
            )
        # Where other steps lose their bootstrap too, a time limit may be one of those.
        if counts["goes on"] and not (
            counts["outlives the limit"] and counts["seen"] + counts["unseen"]
        ):
            self._time_limits()
        self._never_acted_in()

    def _time_limits(self) -> None:
        """A time limit is a flag, or an ending that comes at one length and is never outlived."""
        longest, lengths = self.experience.longest, self.experience.endings
        own = [
            each for each in self._unflagged if each[0].last and each[0].last.restart is not None
        ]
        ages = {update.last.age + 1 for update, _ in own if update.last}
        is_capped = (
            len(own) >= SEVERAL
            and len(ages) == 1
            and not any(length > max(ages) for _, length in lengths)
        ) or (len(own) >= SEVERAL and ages == {longest})
        if own and not is_capped:
            self.suspicions.conditions[OWN_ENDINGS] = None
        crowded = lengths["terminated", longest] >= SEVERAL * (
            1 + lengths["terminated", longest - 1]
        )
        limits = [
            (update, required)
            for update, required in self._at_limit
            if update.last
            and (
                update.last.truncated
                or (
                    crowded
                    and update.last.age + 1 == longest
                    and required
                    and self.matching.key_of(update.last.next_state) in self.memory.rows[0]
                )
            )
        ]
        for update, required in limits + own * is_capped:
            if self.is_timed and len(self._ages) < self.learner.count:
                self.suspicions.conditions[FINITE_HORIZON] = None
            else:
                self.suspicions.accuse(endings.AS_TERMINAL, update, required)

    def dead_ends(self, fewest: int) -> list[Update]:
        """An update into each state that was reached so often, and never acted in."""
        return [
            update
            for state, (times, update) in self._unacted.items()
            if times >= fewest and not any(state in side for side in self.memory.rows)
        ]

    def _never_acted_in(self) -> None:
        """With no flag to see, a state that is often reached and never acted in is terminal."""
        dead_ends = self.dead_ends(SEVERAL)
        if self.matching.has_steps or not dead_ends:
            return
        self.suspicions.exercised.add("termination")
        self.suspicions.conditions[NO_MASK] = None
        for update in dead_ends if self.memory.starts_off_zero else ():
            self.suspicions.accuse(
                endings.PAST_TERMINAL, update, update.with_operands(terminated=True)
            )

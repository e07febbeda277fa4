"""Does each update go to the cell of a real step, and read the row that the step led to?"""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from qoracle.oracle.evidence import Backup
from qoracle.oracle.faults import Fault, endings, loops, successors, tables
from qoracle.oracle.judging.check import Check
from qoracle.oracle.judging.experience import Step
from qoracle.oracle.judging.updates import Update

if TYPE_CHECKING:
    from qoracle.oracle.judging.learner import Learner

_MANY = 50


class Placement(Check):
    """For a table that is keyed by the observations, and for actions in any table."""

    def __init__(self, learner: "Learner") -> None:
        super().__init__(learner)
        self._strange_keys: dict[Hashable, set[Hashable]] = {}
        self._misplacements = 0
        self._first_strange: Update | None = None

    def anchor(self, update: Update) -> Step | None:
        """The step that an update stands for, though it does not fit it."""
        latest, paid = update.latest, update.paid[0]
        if (
            paid
            and paid is update.paid[1]
            and self.matching.has_cell_of(update, paid)
            and paid.lane.is_gym
        ):
            step = paid
        elif latest and self.matching.is_prompt and self.learner not in latest.updates:
            step = latest
        elif paid and self.learner not in paid.updates:
            step = paid
        else:
            return None
        is_sure = step.lane.is_gym or (step is latest and step is paid)
        return step if is_sure and (update.read is not None or update.form.olds) else None

    def spans_reset(self, update: Update) -> bool:
        """Whether it bootstraps from the first state of the episode after its own."""
        key_of, after = self.matching.key_of, update.next_state
        if update.is_of_a_reset:
            update.step = update.last = update.paid[0]
            if update.step_size:
                self.suspicions.accuse(endings.AUTORESET, update, update.unchanged())
            return True
        for lane in self.experience.lanes.values() if len(self.experience.lanes) < 64 else ():
            for step in (
                update.paid[:1]
                if update.paid[0]
                else (
                    update.latest,
                    update.latest and update.latest.before,
                    _ended(lane.last, update),
                )
            ):
                if (
                    step is None
                    or step.restart is None
                    or step.restart[1] >= update.clock
                    or after is None
                    or after != key_of(step.restart[0])
                ):
                    continue
                if (update.state, update.action) == (
                    self.matching.state_key(step),
                    self.matching.action_key(step),
                ):
                    if after == key_of(step.next_state):
                        continue
                    step.updates.setdefault(None, update)
                    update.step = update.last = step
                    self.suspicions.accuse(endings.SPANS_RESET, update, self._rightly(update, step))
                    return True
                if (
                    update.state == key_of(step.next_state)
                    and not update.reward
                    and update.paid[0] is None
                    and step.lane.last is not None
                ):
                    update.step = update.last = step
                    self.suspicions.accuse(endings.AUTORESET, update, update.unchanged())
                    return True
        return False

    def see(self, update: Update) -> None:
        step, last = update.step, update.last
        if step is None or last is None:
            return
        if update.is_misplaced:
            self._misplacements += 1
            # A hand-made environment may be restarted unseen, so only a habit counts against it.
            is_habit = self._misplacements > max(_MANY, self.learner.count / 4)
            if step.lane.is_gym or is_habit:
                self._misplaced(update, step, last)
        elif self._strange_keys and update.state in self._strange_keys:
            self._strange_keys[update.state].add(update.state)
        if step.age and step.before and step.before.terminated and step.lane.is_gym:
            self.suspicions.accuse(endings.TERMINAL_ROW, update, update.unchanged())

    def _misplaced(self, update: Update, step: Step, last: Step) -> None:
        matching = self.matching
        if matching.is_transposed:
            self.suspicions.accuse_of_value(
                successors.OVER_STATES,
                update,
                "the best of the next state's row",
                "the best of a column",
                update.next_value(),
            )
            return
        if matching.action_key(step) not in (None, update.action):
            self.suspicions.accuse(loops.OTHER_ACTION, update, update.unchanged())
        if not matching.keys_are_observations:
            return
        for observation, key in ((step.state, update.state), (last.next_state, update.next_state)):
            if key is not None and observation is not None and observation != key:
                self._strange_keys.setdefault(observation, set()).add(key)
        if step.state is not None and update.state != step.state:
            self._first_strange = self._first_strange or (
                update if update.after != update.before else None
            )
            self.suspicions.accuse(_other_row(update, step), update, update.unchanged())
        elif (
            update.discount
            and update.next_state not in (None, last.next_state)
            and not (last.terminated and not update.next_value())
        ):
            fault = (
                successors.STATE_JUST_LEFT
                if update.next_state == step.state
                else successors.ANOTHER_ROW
            )
            self.suspicions.accuse(fault, update, self._rightly(update, last))

    def _rightly(self, update: Update, last: Step) -> Backup | None:
        if last.terminated:
            return update.with_operands(terminated=True)
        return self.learner.with_next_row(update, self.matching.key_of(last.next_state))

    def conclude(self) -> None:
        """Keys that differ from the observations, but steadily, are the learner's own."""
        keys = self._strange_keys
        if not keys or any(len(each) > 1 for each in keys.values()) or self._first_strange is None:
            return
        if any(state in self.memory.rows[0] and {state} not in keys.values() for state in keys):
            return
        if any(
            fault
            not in (
                loops.OTHER_ROW,
                loops.NEXT_ROW,
                loops.ROW_BEFORE,
                loops.NEVER_ADVANCED,
                successors.ANOTHER_ROW,
                successors.STATE_JUST_LEFT,
            )
            for fault in self.suspicions.findings
            if fault.id == "wrong-state"
        ):
            return
        self.suspicions.withdraw("wrong-state")
        used = [key for each in keys.values() for key in each]
        seen = {state for state, _ in self.experience.by_content}
        if len(set(used)) < len(used) or any(key in seen and key not in keys for key in used):
            self.suspicions.accuse(
                tables.SHARED_KEY, self._first_strange, self._first_strange.unchanged()
            )


def _ended(step: Step | None, update: Update) -> Step | None:
    """The last step before an update, or the one before that if it began an episode."""
    now = update.latest.number if update.latest else 0
    while step is not None and step.number > now:
        step = step.before
    return step.before if step is not None and not step.age and step.restart is None else step


def _other_row(update: Update, step: Step) -> Fault:
    before = step.before
    if not step.age:
        is_stale = before is not None and update.state in (before.next_state, before.state)
        if is_stale and update.state != step.next_state and update.next_state != update.state:
            return endings.STALE_FIRST_STATE
    if update.state == step.next_state and step.age:
        return loops.NEXT_ROW
    if not step.age:
        return loops.RESET_IGNORED
    first = step
    while first.previous is not None:
        first = first.previous
    if step.age > 1 and update.state == first.state and before and update.state != before.state:
        return loops.NEVER_ADVANCED
    return loops.ROW_BEFORE if before and update.state == before.state else loops.OTHER_ROW

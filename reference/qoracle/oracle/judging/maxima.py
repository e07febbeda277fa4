"""Does a maximum run over exactly the next state's legal actions?"""

import math
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from qoracle.oracle.evidence import Backup
from qoracle.oracle.faults import Fault, successors
from qoracle.oracle.judging.check import FALSE_ALARM, SEVERAL, Check
from qoracle.oracle.judging.updates import Read, Update

if TYPE_CHECKING:
    from qoracle.oracle.judging.learner import Learner

# A learner that ignored masks would have played a masked action by then.
_STEPS_WITHIN_MASK = 60
UNOFFERED = (
    "The maximum includes actions that the learner does not choose among. That is right while none "
    "of those is the best in its row."
)
FLOOR = "The maximum starts from {:g}, which is right while no row's best value lies beyond that."


class Maxima(Check):
    """The legal actions are an environment's mask, or else those that are played in the state."""

    def __init__(self, learner: "Learner") -> None:
        super().__init__(learner)
        self.floor: float | None = None
        self._awaiting: dict[Hashable, Update] = {}
        self._floored: dict[Hashable, Update] = {}
        self._passed_over: dict[Hashable, tuple[float, Update]] = {}
        self._against_mask: dict[Fault, tuple[Update, list[float]]] = {}
        self._left_out: tuple[Fault, Update, float] | None = None
        self._unoffered: dict[Hashable, tuple[Update, Backup]] = {}
        self._within_mask, self._breaks_mask = 0, False
        self._moves_vary = False

    @property
    def keeps_to_mask(self) -> bool:
        """Whether no masked action has been played."""
        return not self._breaks_mask

    @property
    def is_masked(self) -> bool:
        """Whether the learner has kept to masks for longer than chance would."""
        return self._within_mask >= _STEPS_WITHIN_MASK and not self._breaks_mask

    def see(self, update: Update) -> None:
        step, read = update.step, update.read
        if (
            step is not None
            and step.legal is not None
            and not self._breaks_mask
            and update.is_first
            and not all(step.legal)
        ):
            is_legal = (
                type(step.action) is int
                and step.action < len(step.legal)
                and step.legal[step.action]
            )
            self._within_mask += 1
            self._breaks_mask = self._breaks_mask or not is_legal
        if (earlier := self._awaiting.pop(update.state, None)) is not None:
            self._played_next(earlier, update)
        if read is None or not read.values or not update.discount or update.weights is not None:
            return
        if read.operator != "max" and read.operator != "min":
            return
        if read.value < 0:
            self.suspicions.exercised.add("negative")
        last = update.last
        if last is not None and last.terminated:
            return
        if read.floor is not None:
            self._see_floor(update, read, read.floor)
        if last is not None and last.next_legal is not None and not self._breaks_mask:
            self._see_mask(update, read, last.next_legal)
        if read.actions is not None:
            self._see_moves(read)
        if read.state != update.state:
            self._awaiting[read.state] = update

    def offer(self, choice: Read) -> None:
        """The learner chooses among these actions, in a state whose row an update has just read."""
        earlier, offered = self._awaiting.get(choice.state), choice.row()
        read = earlier.read if earlier else None
        if earlier is None or read is None or not offered or not offered.keys() < read.row().keys():
            return
        self.suspicions.conditions[UNOFFERED] = None
        required = earlier.with_operands(next_values=[read.row()[action] for action in offered])
        if choice.operator == read.operator and required.departs() and len(self._unoffered) < 1000:
            self._unoffered[choice.state] = earlier, required
        self.suspicions.unwitnessed.add(successors.NEVER_PLAYABLE)

    def _see_floor(self, update: Update, read: Read, floor: float) -> None:
        better = min if read.operator == "min" else max
        # A floor that no value could reach is a spelling of infinity.
        if abs(floor) < 99:
            self.floor = floor
        if (
            read.value == floor != better(read.row().values(), default=floor)
            and len(self._floored) < 1000
        ):
            self._floored[read.state] = update

    def _see_moves(self, read: Read) -> None:
        before = self.memory.reads.get((read.side, read.state))
        if before is not None and before.actions and before.actions != read.actions:
            self._moves_vary = self._moves_vary or not set(before.actions) <= set(
                read.actions or ()
            )
        if not self.memory.has_own_moves and read.actions is not None and before is not None:
            learned = self.memory.cells(read.side, read.state)
            self.memory.has_own_moves = len(learned) < len(read.actions) < len(self.memory.actions)

    def _see_mask(self, update: Update, read: Read, mask: Sequence[int]) -> None:
        if all(mask) and read.actions is None:
            return
        row, legal = read.row(), {action for action, is_legal in enumerate(mask) if is_legal}
        if row.keys() == legal and read.floor != read.value:
            self.suspicions.exercised.add("legal")
            return
        known = dict(self.memory.row(read.side, read.state) or {})
        known.update(row.items())
        if not legal or not legal <= known.keys() or self.matching.action_keys != {}:
            return
        values, step = [known[action] for action in sorted(legal)], update.step
        fault = successors.MASK_IGNORED
        if (
            step
            and step.legal
            and row.keys() == {a for a, is_legal in enumerate(step.legal) if is_legal}
        ):
            fault = successors.STALE_MASK
        elif read.floor == read.value:
            fault = successors.MASKED_AS_ZERO
        elif row.keys() < legal:
            return
        if fault not in self._against_mask and update.with_operands(next_values=values).departs():
            self._against_mask[fault] = update, values

    def _played_next(self, earlier: Update, update: Update) -> None:
        """The first update in a state after a maximum over its row shows one legal action."""
        read = earlier.read
        assert read is not None
        assert read.values is not None
        action, sign = update.action, -1 if read.operator == "min" else 1
        if read.side != update.side:
            return
        if action not in (read.actions or range(len(read.values))):
            step = update.step
            is_masked = (
                step and step.legal and type(step.action) is int and not step.legal[step.action]
            )
            if sign * update.before > sign * read.value and not is_masked:
                self._leaves_out(earlier, update, read)
        elif update.is_linked and (read.actions is None or not self.memory.has_own_moves):
            learned = self.memory.cells(update.side, update.state)
            if len(learned) < len(read.values) and action in learned:
                best = max([sign * cell.value for cell in learned.values()])
                if sign * read.value > best and read.floor != read.value:
                    chance = self._passed_over.get(update.state, (0.0,))[0]
                    greedy = max(1 / len(read.values), self.learner.acting.greedy_share / 2)
                    self._passed_over[update.state] = chance + math.log1p(-greedy), earlier
                    return
            self._passed_over.pop(update.state, None)

    def _leaves_out(self, earlier: Update, update: Update, read: Read) -> None:
        before = self.memory.reads.get((earlier.side, earlier.state))
        fault = successors.SKIPS_SOME
        if (
            update.action not in self.memory.cells(update.side, update.state)
            and read.actions
            and set(read.actions) <= self.memory.cells(update.side, update.state).keys()
        ):
            fault = successors.TRIED_ONLY
        if self._moves_vary and before is not None:
            fault = successors.STALE_MASK
        is_sure = update.is_linked and (update.step is not None or self.matching.chain > 0.8)
        if is_sure and update.count - earlier.count <= max(1, self.matching.lag):
            self.suspicions.accuse(
                fault,
                earlier,
                earlier.with_operands(next_values=[*read.row().values(), update.before]),
            )
        elif self._left_out is None:
            self._left_out = fault, earlier, update.before

    def conclude(self) -> None:
        suspicions = self.suspicions
        if self.is_masked:
            for fault, (update, values) in self._against_mask.items():
                suspicions.accuse(fault, update, update.with_operands(next_values=values))
        if self._left_out is not None and not self._moves_vary:
            fault, update, value = self._left_out
            suspicions.accuse(
                fault, update, update.with_operands(next_values=[*update.next_values, value])
            )
        for state, (update, required) in self._unoffered.items():
            row, played = (
                update.read.row() if update.read else {},
                self.memory.cells(update.side, state),
            )
            if all(action not in played for action in row if row[action] == update.next_value()):
                suspicions.accuse(successors.NEVER_PLAYABLE, update, required)
        for state, (chance, update) in self._passed_over.items():
            if (
                chance < math.log(FALSE_ALARM)
                and update.read is not None
                and not suspicions.has("action-selection")
            ):
                played = self.memory.cells(update.side, state)
                values = [value for action, value in update.read.row().items() if action in played]
                suspicions.accuse(
                    successors.NEVER_PLAYABLE, update, update.with_operands(next_values=values)
                )
        if suspicions.has("illegal-action"):
            suspicions.withdraw("incomplete-max")
        else:
            self._conclude_floor()

    def _conclude_floor(self) -> None:
        """A floor is harmless where it stands for the first value of actions that are untried."""
        for state, update in self._floored.items():
            read, cells = update.read, self.memory.cells(update.side, state)
            assert read is not None
            row, visits = read.row(), sum(cell.visits for cell in cells.values())
            is_whole = read.actions is None or row.keys() >= self.memory.actions
            if is_whole or (row.keys() >= cells.keys() and visits > SEVERAL * (len(row) + 2)):
                is_old = read.floor == update.before != 0
                better = min if read.operator == "min" else max
                required = update.with_operands(next_values=list(row.values()), better=better)
                self.suspicions.accuse(
                    successors.FROM_OLD_VALUE if is_old else successors.FLOORED_MAX,
                    update,
                    required,
                )
        if self.floor is not None:
            self.suspicions.questions.add("incomplete-max")
            self.suspicions.conditions[FLOOR.format(self.floor)] = None

"""Changes to the table that are no step's own update."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from qoracle.oracle.diagnosis.endings import NO_MASK
from qoracle.oracle.diagnosis.forms.treatments import SPANS_RESET
from qoracle.oracle.diagnosis.grouping import running_count
from qoracle.oracle.diagnosis.notes import Notes
from qoracle.oracle.diagnosis.structure.episodes import Ending
from qoracle.oracle.diagnosis.structure.ledger import Ledger
from qoracle.oracle.diagnosis.structure.placement import OTHER_ACTION
from qoracle.oracle.diagnosis.structure.timing import PROMPT
from qoracle.oracle.diagnosis.witnesses import cell_witness, number, pair_name, step_witness
from qoracle.oracle.inference.evidence.trace import Flags, Floats, Indices
from qoracle.oracle.faults import Fault
from qoracle.oracle.faults.endings import PAST_TERMINAL
from qoracle.oracle.faults.tables import SHARED_ROWS
from qoracle.oracle.report import Witness

_WHOLE_ROW = replace(OTHER_ACTION, message="the update changes every action of the state")
_SPILLS = Fault(
    "unexplained",
    "an update also changes other cells of its row",
    "update.one-cell",
    "Write to the one cell of the state and the action, and leave the others alone.",
)
_TERMINAL_ROW = replace(
    PAST_TERMINAL,
    message="a terminal state's own row is updated",
    mend="Stop at `terminated`: take no step from a terminal state, and leave its row alone.",
)
_AUTORESET = replace(
    SPANS_RESET,
    message="the reset is learned from as if it were a step",
    mend="A vector environment resets on the step after an ending. Skip the update for that step.",
)
_UPDATED_AGAIN = replace(
    SPANS_RESET, message="an episode's last steps are updated again in the next"
)
_TRACES_KEPT = replace(SPANS_RESET, message="eligibility traces are kept into the next episode")

_NEARLY_ALL = 0.9
_FEWEST = 3
_TRACE_TOLERANCE = 0.05


class Strays:
    """Explains what it can of the stray changes, noting faults as it goes.

    Attributes:
        left: The changes that nothing has explained.
        trace_decay: γλ, where the changes are those of eligibility traces.
        unjudged: Steps whose own update an accumulated trace may have scaled.
    """

    def __init__(self, ledger: Ledger, notes: Notes) -> None:
        self.ledger, self.notes, self.steps = ledger, notes, ledger.steps
        changes = ledger.changes
        self.which = ledger.strays.nonzero()[0]
        self.step, self.cell = changes.after[self.which], changes.cell[self.which]
        self.before, self.value = changes.before[self.which], changes.value[self.which]
        self.after_reset = changes.after_reset[self.which]
        self.row, self.column = np.divmod(self.cell % ledger.size, ledger.width)
        self.left: Flags = np.ones(len(self.which), bool)
        self.trace_decay: float | None = None
        self.cuts_traces = False
        self.unjudged: Flags = np.zeros(len(self.steps), bool)
        self._steps_past_the_end()
        # A log shows that a cell was written to, but not when.
        if len(self.which) and not ledger.trace.is_log:
            self._masking()
            self._spills()
            self._terminal_rows()
            self._traces()
            self._leaks()

    def witness(self, among: Flags) -> Witness:
        """The first of these changes."""
        first = int(among.argmax())
        name = pair_name(self.ledger, int(self.cell[first]))
        return step_witness(
            self.ledger.trace,
            int(self.step[first]),
            float(self.before[first]),
            float(self.value[first]),
            required_arithmetic=f"{name}, unchanged",
            observed_arithmetic=name
            + ", after the reset" * bool(self.after_reset[first] and not self.ledger.trace.is_log),
        )

    def _convict(self, fault: Fault, among: Flags) -> bool:
        among = among & self.left
        if among.sum() < max(_FEWEST, _NEARLY_ALL * self.left.sum()):
            return False
        self.notes.accuse(fault, self.witness(among))
        self.left[:] = False
        return True

    def _steps_past_the_end(self) -> None:
        ledger, steps = self.ledger, self.steps
        learned = (ledger.episodes.past_the_end & ledger.moved).nonzero()[0]
        if len(learned) and not ledger.layout.placement.fault:
            step = int(learned[0])
            witness = cell_witness(ledger, step, "as the episode had terminated")
            restarts = ledger.trace.is_log and not steps.terminated[step]
            self.notes.accuse(_AUTORESET if restarts else _TERMINAL_ROW, witness)
            self.notes.fills_terminal_rows = True

    def _masking(self) -> None:
        """A learner may do as it likes with the cells of illegal actions."""
        illegal = np.zeros((self.ledger.size // self.ledger.width + 1, self.ledger.width), bool)
        illegal[self.steps.next_state] = ~self.steps.next_legal
        illegal[self.steps.state] = ~self.steps.legal
        self.left &= ~illegal[self.row, self.column]

    @cached_property
    def _ratio(self) -> Floats:
        """Each change as a share of its step's own."""
        own = (self.ledger.new - self.ledger.old)[self.step]
        return np.where(own == 0, np.nan, (self.value - self.before) / own)

    def _spills(self) -> None:
        ledger = self.ledger
        own_row, own_column = np.divmod(ledger.pair[self.step], ledger.width)
        same_value = self.value == ledger.new[self.step]
        alike = same_value | np.isclose(self._ratio, 1, atol=1e-4)
        if self._convict(SHARED_ROWS, alike & (self.column == own_column)):
            self.notes.fills_terminal_rows = True
        self._convict(_WHOLE_ROW, alike & (self.row == own_row))
        # Replay and planning range over the table; they do not keep to the step's own row.
        if len(np.unique(self.row[self.left])) >= _FEWEST and ledger.layout.timing == PROMPT:
            self._convict(_SPILLS, (self.row == own_row) & (self.column != own_column))

    def _terminal_rows(self) -> None:
        steps, step = self.steps, self.step
        in_last_row = self.row == steps.next_state[step]
        zeroed = (
            in_last_row & (self.value == 0) & (self.ledger.episodes.ending[step] != Ending.NONE)
        )
        if np.sum(zeroed & self.left) > self.left.sum() / 2:
            self.notes.conditions.append(NO_MASK)
            self.left &= ~zeroed
        flagged = steps.terminated | steps.truncated
        # Several environments that step together are also reset together.
        ended_in = self._latest(np.where(flagged, steps.next_state, -1), self.row)
        due = self.ledger.due
        at_reset = (due[ended_in] >= step) & self.after_reset
        if self.ledger.layout.timing.batched:
            next_batch = due[np.minimum(due[ended_in] + 1, len(due) - 1)]
            at_reset = next_batch >= step
        if self._convict(_AUTORESET, (ended_in >= 0) & at_reset) or self._convict(
            _TERMINAL_ROW, in_last_row & flagged[step]
        ):
            self.notes.fills_terminal_rows = True

    def _latest(self, keys: Indices, wanted: Indices) -> Indices:
        """For each change, the latest step so far whose key is the wanted one, or -1."""
        count = len(self.steps)
        ordered = np.concatenate([[-count], np.sort(keys * count + np.arange(count))])
        last = ordered[np.searchsorted(ordered, wanted * count + self.step, "right") - 1]
        return np.where(last >= wanted * count, last - wanted * count, -1)

    @cached_property
    def _last_visit(self) -> Indices:
        return self._latest(self.ledger.pair, self.cell % self.ledger.size)

    @cached_property
    def _from_earlier_episode(self) -> Flags:
        number = self.ledger.episodes.number
        earlier: Flags = number[self._last_visit] < number[self.step] + self.after_reset
        return earlier & (self._last_visit >= 0)

    def _leaks(self) -> None:
        if self.left.any():
            number = self.ledger.episodes.number
            recent = self.step - self._last_visit <= self.ledger.layout.timing.lag + 2
            recent &= number[self._last_visit] >= number[self.step] - 1
            self._convict(_UPDATED_AGAIN, self._from_earlier_episode & recent)

    def _traces(self) -> None:
        """Traces pass a step's own change back to earlier cells, fading by one factor a step."""
        ledger, episodes = self.ledger, self.ledger.episodes
        if not self.left.any() or ledger.layout.timing != PROMPT:
            return
        age, earlier = self.step - self._last_visit, self._from_earlier_episode
        everywhere = np.ones(len(self.steps), bool)
        repeats = running_count(episodes.number * ledger.size + ledger.pair, everywhere) > 0
        if ledger.trace.continues:
            repeats |= episodes.number == episodes.number[0]
        own = abs(ledger.new - ledger.old)[self.step]
        plain = (
            self.left & (self._last_visit >= 0) & ~repeats[self.step] & ~repeats[self._last_visit]
        )
        plain &= own > 1e4 * ledger.precision.relative * abs(self.value) + ledger.precision.absolute
        nearest = plain & ~earlier & (age == 1)
        if nearest.sum() < _FEWEST:
            return
        decay = float(np.median(self._ratio[nearest]))
        fades = abs(self._ratio / decay**age - 1) < _TRACE_TOLERANCE
        close = plain & (age <= _FEWEST)
        if not 0 < decay < 1.001 or np.mean(fades[close & ~earlier]) < 0.7:
            return
        self.trace_decay, self.unjudged = decay, repeats
        kept = close & earlier & fades
        if kept.sum() >= _FEWEST:
            self.notes.accuse(_TRACES_KEPT, self.witness(kept))
            self.left[:] = False
            return
        self.left &= (earlier | (plain & ~fades & (decay**age > 0.01))) & ~repeats[self.step]
        self.cuts_traces = not self._pass_exploring_steps(np.unique(self.step[nearest]))

    def _pass_exploring_steps(self, steps: Indices) -> bool:
        """Whether traces lived on through actions that were not greedy, before or after drawing."""
        explored = np.ones(len(steps), bool)
        for earlier in (0, 1):
            rows = self.ledger.rows(self.steps.state[steps], (steps - earlier) * self.ledger.stride)
            best = np.where(self.steps.legal[steps], rows, -np.inf).max(axis=1)
            explored &= rows[np.arange(len(steps)), self.steps.action[steps]] < best
        return int(explored.sum()) >= _FEWEST

    def doubt(self) -> str:
        """What the unexplained changes leave open."""
        witness = self.witness(self.left)
        return (
            f"The table also changes outside each step's own update ({self.left.sum():,} times; "
            f"first at {witness.place}, where {witness.observed_arithmetic} goes from "
            f"{number(witness.required)} to {number(witness.observed)}), as under replay or "
            "planning. Check the one-step update as a function, with `--as update`, or check a run "
            "that has those extra updates turned off."
        )

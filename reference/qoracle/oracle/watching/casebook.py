"""Sorting the evidence of each stretch by the table that it is about."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from qoracle.oracle.claim import Claim
from qoracle.oracle.diagnosis.examination import Examination
from qoracle.oracle.inference.evidence.trace import Trace
from qoracle.oracle.watching.candidates import NO_TABLE
from qoracle.oracle.watching.habits import Habits
from qoracle.oracle.watching.moves import Episode, Move, is_continuous
from qoracle.oracle.watching.records import Record
from qoracle.oracle.watching.roles import (
    companions,
    learners,
    likeliest_unchanged,
    named_as_values,
    take_turns,
)
from qoracle.oracle.watching.runs import CERTAINLY_VALUES, Run, Visits
from qoracle.oracle.watching.schedule import ENOUGH_UPDATES
from qoracle.oracle.watching.sources import Sources
from qoracle.oracle.watching.stretch import Stretch

_RUNS_ALWAYS_EXAMINED = 4
_ENOUGH_TRUNCATIONS = 4
_MAX_IDLE_STRETCHES = 3
_FEW_UPDATES = 12


class Casebook:
    """The runs of one script.

    Attributes:
        wanted: The name given with `--watch`.
        names: The names of all the possible tables that were found.
        prompt: Each update comes right after its own step, so a stretch may begin at any step.
        rewards_wrapped: A wrapper changed a reward.
    """

    def __init__(self, claim: Claim, wanted: str | None) -> None:
        self.claim = claim
        self.wanted = wanted
        self.habits = Habits()
        self.runs: list[Run] = []
        self.names: dict[str, None] = {}
        self.wanted_found = self.prompt = self.rewards_wrapped = self.settled = False
        self._visits: Counter[tuple[int, Any, Any]] | None = Counter()
        self._sources: dict[str, Sources] = defaultdict(Sources)
        self._latest: Record | None = None
        self._landmark: tuple[Any, Any, float] | None = None
        self._unchanged: list[tuple[Record, Stretch]] = []
        self._partners: list[Record] = []
        self._truncations = self._updates = 0
        self._last_new_run = 0

    @property
    def visits(self) -> Visits | None:
        """The counts since the latest run began; None if its beginning was missed."""
        return self._visits

    @property
    def saw_truncations(self) -> bool:
        """Whether enough truncations were seen at which the next row was not 0."""
        return self._truncations >= _ENOUGH_TRUNCATIONS

    @property
    def is_hungry(self) -> bool:
        """Whether few updates have been examined so far."""
        return self._updates < ENOUGH_UPDATES

    def count(self, moves: Sequence[Move]) -> None:
        """Count moves as visits."""
        if moves and self._visits is not None and not is_continuous(moves[-1][1]):
            self._visits.update([(move[0].site, move[1], move[2]) for move in moves])

    def is_untouched(self) -> bool:
        """Whether the likely table has not changed since it was found."""
        record = self._latest
        try:
            return (
                record is not None
                and not record.updates
                and not any(value for *_, value in record.look())
            )
        except NO_TABLE:
            return False

    def notices_new_run(self) -> bool:
        """Whether the latest table has been replaced or wiped, while nothing looked at it."""
        record = self._latest
        if record is None or record.rebound or self.settled:
            return False
        try:
            table = record.candidate.follow()
            if (table is not record.table and table is not None) or record.has_shrunk():
                return True
            return bool(self._landmark and record.value(*self._landmark[:2]) == self._landmark[2])
        except NO_TABLE:
            return True

    def begin_run(self, watched: bool) -> None:
        """Close the runs that the latest table took part in, and count afresh."""
        for run in self.runs:
            if run.record is self._latest or any(r.record is self._latest for r in run.rivals):
                run.visits = self._visits or {}
        self._visits = Counter() if watched else None
        self._latest = self._landmark = None
        self._truncations = 0

    def examine(self, stretch: Stretch) -> None:
        """Hand the stretch to the run of each table that learned in it, and count its moves."""
        moves, records = stretch.moves, stretch.records
        self.names |= dict.fromkeys(record.name for record in records if len(record.now.states()))
        if self.wanted:
            chosen = [r for r in records if any(n.is_called(self.wanted) for n in r.names)]
            self.wanted_found |= bool(chosen)
            learning = [record for record in chosen if record.updates]
        else:
            chosen, learning = records, learners(records, moves)
        counted = 0
        taught: list[tuple[Run, set[Episode]]] = []
        learning.sort(key=lambda record: (record.start, not named_as_values(record.name)))
        for record in learning:
            if record.start > counted:
                self.count(moves[counted : record.start])
                self.begin_run(watched=True)
                counted = record.start
            if self._is_too_sparse(record, stretch):
                continue
            episodes = {moves[update.move].episode for update in record.updates}
            rivals = [run for run, own in taught if own & episodes]
            if self._is_partner(record, learning, moves) or (
                not named_as_values(record.name)
                and any(rival.likeness() == CERTAINLY_VALUES for rival in rivals)
            ):
                continue
            if run := self._run_of(record, stretch):
                self._add(run, record, stretch)
                taught.append((run, episodes))
                for rival in rivals:
                    rival.rivals.add(run)
                    run.rivals.add(rival)
        if not learning:
            self._keep_unchanged(likeliest_unchanged(chosen, moves), stretch)
        self.count(moves[counted:])
        self.settled = any(
            run.examination.settled and all(r.likeness() < run.likeness() for r in run.rivals)
            for run in self.runs
        )

    def close(self) -> None:
        """If no table ever changed, that is itself evidence."""
        for record, stretch in self._unchanged if not self.runs else ():
            if run := self._run_of(record, stretch):
                self._add(run, record, stretch)
        self._unchanged = []

    def _is_too_sparse(self, record: Record, stretch: Stretch) -> bool:
        """A few updates cannot show whether a second table takes part."""
        others = companions(record, stretch.records, stretch.moves)
        turns = [other for other in others if take_turns(record, other, stretch.moves)]
        may_be_double = turns or self._partners or (others and self.is_hungry)
        return bool(may_be_double) and min(len(r.updates) for r in (record, *turns)) < _FEW_UPDATES

    def _is_partner(self, record: Record, learning: Sequence[Record], moves: list[Move]) -> bool:
        """The second table of a double method is examined with the first, not on its own."""
        if any(run.continues_in(record) for run in self.runs):
            return False
        if any(take_turns(first, record, moves) for first in learning[: learning.index(record)]):
            self._partners.append(record)
        return any(record.first_table is known.first_table for known in self._partners)

    def _keep_unchanged(self, record: Record | None, stretch: Stretch) -> None:
        if record is None:
            return
        if self._latest is None or not self._latest.updates:
            self._latest = record
        rewarded = any(move.reward for move in stretch.moves)
        if rewarded and not self.runs:
            self._unchanged = [*self._unchanged, (record, stretch)][-_MAX_IDLE_STRETCHES:]

    def _run_of(self, record: Record, stretch: Stretch) -> Run | None:
        """The record's run; None for most of a long series of runs in one variable."""
        for run in self.runs:
            if run.continues_in(record):
                return run
        began = stretch.first_number + record.start
        namesakes = sum(run.name == record.name for run in self.runs)
        if namesakes >= _RUNS_ALWAYS_EXAMINED and began < 1.5 * self._last_new_run:
            self._latest, self._landmark = record, None
            return None
        self._last_new_run = began
        env = stretch.moves[record.updates[0].move if record.updates else 0].episode.env
        self.runs.append(Run(record, env, Examination(self.claim), self._sources[record.name]))
        return self.runs[-1]

    def _add(self, run: Run, record: Record, stretch: Stretch) -> None:
        for trace in run.examine(record, stretch, self._visits):
            self._learn_habits(trace)
        if record.updates and run.keys:
            self.habits.keys_known, self.habits.own_keys = run.keys.direct, not run.keys.direct
        self.habits.sourced |= run.sources.of_kind.keys()
        self._updates += len(record.updates)
        self._set_landmark(record)

    def _learn_habits(self, trace: Trace) -> None:
        steps, table = trace.steps, trace.table
        assert table is not None
        step = table.moment // 2
        in_place = (steps.state[step] == table.state) & (steps.action[step] == table.action)
        real = table.value != 0
        if real.sum() >= 10:
            changed = np.unique(step[real])
            self.prompt = len(np.unique(step[real & in_place])) > 0.9 * len(changed)
        cut = np.flatnonzero(steps.truncated & ~steps.terminated & (steps.next_state >= 0))
        learned: Any = np.nan_to_num(table.initial).any(axis=1)
        for index in cut.tolist()[-4 * _ENOUGH_TRUNCATIONS :]:
            state = steps.next_state[index]
            earlier = real & (step < index) & (table.state == state)
            self._truncations += bool(learned[state] or earlier.any())

    def _set_landmark(self, record: Record) -> None:
        """Choose a learned cell, which returns to its first value only if the table is wiped."""
        same = self._latest is not None and self._latest.table is record.first_table
        self._latest = record
        if not (same and self._landmark):
            cells = Counter((u.row, u.column) for u in record.updates).most_common(1)
            for (row, column), _ in cells:
                self._landmark = row, column, record.initial.cells(row).get(column, 0.0)

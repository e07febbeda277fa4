"""One table, from when it was made until it was replaced, and the examination of its evidence."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from qoracle.oracle.diagnosis.examination import Examination
from qoracle.oracle.inference.evidence.trace import Indices, Trace
from qoracle.oracle.report import Report
from qoracle.oracle.watching.keys import Keys, find_columns, find_keys
from qoracle.oracle.watching.records import Record
from qoracle.oracle.watching.roles import companions, named_as_values, visit_counts
from qoracle.oracle.watching.sources import Sources
from qoracle.oracle.watching.spans import moves_learned_from, pieces
from qoracle.oracle.watching.stretch import Stretch
from qoracle.oracle.watching.traces import Numbering, build_trace

Visits = Mapping[tuple[int, Any, Any], int]
"""How often each action was tried, by site, observation and action."""


CERTAINLY_VALUES = 2


def is_unexplained(report: Report) -> bool:
    """Whether it finds a departure and no more, as it would in a table of something else."""
    return {finding.id for finding in report.findings} == {"unexplained"}


@dataclass(eq=False)
class Run:
    """What is known of one table.

    Attributes:
        record: Its latest record.
        env: An environment that it learned from.
        sites: The places in the script whose episodes it learned from.
        rivals: Other tables that learned from the same episodes.
        visits: The counts at its end, once another run has taken its place.
        watched: How many steps were examined.
    """

    record: Record
    env: Any
    examination: Examination
    sources: Sources
    keys: Keys | None = None
    columns: dict[Hashable, Hashable] = field(default_factory=dict)
    numbering: Numbering = field(default_factory=Numbering)
    learned_rows: dict[Any, Any] = field(default_factory=dict)
    learned_columns: dict[Hashable, Hashable] = field(default_factory=dict)
    sites: set[int] = field(default_factory=set)
    rivals: set["Run"] = field(default_factory=set)
    visits: Visits | None = None
    watched: int = 0

    @property
    def name(self) -> str:
        """What the script calls the table."""
        return self.record.name

    def continues_in(self, record: Record) -> bool:
        """Whether a record of a later stretch is of this table."""
        if self.visits is not None or record.afresh:
            return False
        same = record.first_table is self.record.table or (
            (self.record.rebound or record.rebound) and record.name == self.name
        )
        return same and record.candidate.layer == self.record.candidate.layer

    def examine(self, record: Record, stretch: Stretch, visits: Visits | None) -> list[Trace]:
        """Examine its record of one stretch. Returns the traces that were made of it."""
        moves, kept, self.record = stretch.moves, moves_learned_from(record, stretch), record
        settled = self.examination.settled
        hopeless = settled and (self.is_outranked() or is_unexplained(self.examination.report()))
        if hopeless or not len(kept):
            return []
        self.sites |= {moves[update.move].episode.site for update in record.updates}
        self.keys = keys = find_keys(record, moves, stretch.seen, self.learned_rows)
        self.columns = find_columns(record, moves, self.learned_columns)
        others = companions(record, stretch.records, moves)
        counts = visit_counts(record, stretch.records)
        beside = [*others, counts] if counts else others
        whole = build_trace(record, beside, moves, kept, keys, self.columns, self.numbering)
        counted = None if visits is None else self.counted(visits)
        began_here = not keys.discrete if counted is None else not counted.any()
        traces = []
        for piece in pieces(whole):
            at_start = piece.steps.number[0] == kept[0]
            before = counted if at_start else None
            if counts:
                # The script's own counts leave out evaluation, and know of no gaps.
                own = np.nan_to_num(piece.others[-1].initial)
                before = (own - (own.min() == 1)).astype(np.intp)
            trace = replace(
                piece,
                steps=replace(piece.steps, number=piece.steps.number + stretch.first_number),
                others=piece.others[: len(others)],
                continues=bool(self.watched) or not (at_start and began_here),
                visits_before=before,
            )
            self.examination.add(trace)
            self.watched += len(trace.steps)
            traces.append(trace)
        self.sources.add(record, moves, stretch.first_number)
        return traces

    def likeness(self) -> int:
        """Of tables that learn from the same steps, the one that scores most holds the values."""
        if not self.watched:
            return -1
        report = self.examination.report()
        explained = report.verdict != "inconclusive" and not is_unexplained(report)
        return explained + named_as_values(self.name)

    def is_outranked(self) -> bool:
        """Whether a rival is more likely to be the table of values."""
        return any(rival.likeness() > self.likeness() for rival in self.rivals)

    def counted(self, visits: Visits) -> Indices | None:
        """The visits, states by actions; None where observations do not come again."""
        if self.keys is None or not self.keys.discrete:
            return None
        actions = {action: number for number, action in enumerate(self.columns)}
        counts = np.zeros((len(self.numbering.labels), len(actions)), np.intp)
        for (site, observation, action), count in visits.items():
            if site in self.sites and action in actions:
                state = self.numbering.of_row.get(self.keys.row(observation))
                if state is not None:
                    counts[state, actions[action]] += count
        return counts

    def report(self, visits: Visits | None) -> Report:
        """The examination's report, with source lines."""
        visits = self.visits or visits
        if visits and (counts := self.counted(visits)) is not None:
            self.examination.count_visits(counts)
        report = self.examination.report()
        return replace(report, findings=tuple(map(self.sources.located, report.findings)))

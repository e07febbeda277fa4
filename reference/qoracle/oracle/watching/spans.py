"""Which parts of a stretch are sound evidence about a table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from qoracle.oracle.inference.evidence.trace import UNKNOWN_STATE, History, Indices, Steps, Trace
from qoracle.oracle.watching.moves import Move
from qoracle.oracle.watching.records import Record
from qoracle.oracle.watching.stretch import Stretch

_MAX_PIECES = 8
_MIN_PIECE = 20
_SHORT_EPISODE = 250


def moves_learned_from(record: Record, stretch: Stretch) -> Indices:
    """The record's moves, less those of environments that serve another table or evaluation."""
    moves = stretch.moves
    end = min(stretch.sound - stretch.interrupted, len(moves) if record.end is None else record.end)
    # When training is over, a script may scale or round its table.
    *earlier, (last, cells) = Counter(update.move for update in record.updates).items() or [(0, 0)]
    if earlier and cells > 2 * max(count for _, count in earlier):
        end = min(end, last)
    fed = {id(moves[update.move].episode.env) for update in record.updates}
    # Where several steps are learned from at once, they may be of any environment.
    alone = bool(fed) and len(record.lone_updates) > 0.9 * len(record.updates)
    if end > record.start and not (end == len(moves) and stretch.moment & 1):
        end = _whole_episodes(moves, record.start, end)
    span = range(record.start, end)
    return np.array([n for n in span if not alone or id(moves[n].episode.env) in fed], np.intp)


def _whole_episodes(moves: Sequence[Move], start: int, end: int) -> int:
    """Leave out a short unfinished episode, whose updates may still have been pending."""
    last = moves[end - 1]
    if last.terminated or last.truncated or last.unsure:
        return end
    earliest = max(start, end - _SHORT_EPISODE)
    return next(
        (n for n in range(end, earliest, -1) if moves[n - 1].episode is not last.episode), end
    )


def pieces(trace: Trace) -> Iterator[Trace]:
    """The longest unbroken parts in which every state is known."""
    known = np.concatenate([[False], trace.steps.state != UNKNOWN_STATE, [False]])
    spans = np.flatnonzero(np.diff(known)).reshape(-1, 2).tolist()
    least = min(_MIN_PIECE, len(trace.steps))
    longest = sorted(spans, key=lambda span: span[0] - span[1])[:_MAX_PIECES]
    assert trace.table is not None
    for start, end in sorted(span for span in longest if span[1] - span[0] >= least):
        yield replace(
            trace,
            steps=Steps(**{name: column[start:end] for name, column in vars(trace.steps).items()}),
            table=between(trace.table, start, end),
            others=tuple(between(other, start, end) for other in trace.others),
        )


def between(history: History, start: int, end: int) -> History:
    """The history of the steps from `start` up to `end`."""
    earlier = history.moment < 2 * start
    initial = history.initial.copy()
    initial[history.state[earlier], history.action[earlier]] = history.value[earlier]
    within = ~earlier & (history.moment < 2 * end)
    return History(
        history.name,
        initial,
        history.moment[within] - 2 * start,
        history.state[within],
        history.action[within],
        history.value[within],
    )

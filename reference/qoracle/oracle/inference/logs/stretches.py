"""A log's rows as columns of steps, a stretch at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qoracle.formats.logs import LogChunk, read_log
from qoracle.model.limits import MAX_CELLS, require_at_most
from qoracle.oracle.inference.logs.endings import EndReader
from qoracle.oracle.inference.logs.labels import Labels
from qoracle.oracle.inference.updates import Floats, Source, Steps, steps_from

# Enough for NumPy to run at full speed, and few enough to keep memory flat.
_ROWS = 30_000
# Each row of a stretch holds a value for every action, so many actions make it shorter.
_VALUES = 2_000_000


@dataclass(frozen=True)
class Stretch:
    """Consecutive steps, with each update's values where the log has them."""

    steps: Steps
    before: Floats | None
    after: Floats | None


class LogReader:
    """Reads one log. Its labels grow as it goes."""

    def __init__(self, path: Path, *, merges_labels: bool = False) -> None:
        self.path = path
        self.states, self.actions = Labels(merges_labels), Labels(merges_labels)
        self.ends = EndReader()
        self._hides_endings = False

    @property
    def source(self) -> Source:
        """The log, with the labels that have appeared so far."""
        return Source(
            self.states.names,
            self.actions.names,
            "reported",
            hides_endings=self._hides_endings,
            unit="line",
        )

    def stretches(self) -> Iterator[Stretch]:
        """The whole log, in bounded memory."""
        parts: list[dict[str, NDArray[Any]]] = []
        last_episode = ""
        for chunk in read_log(self.path):
            parts.append(self._columns(chunk))
            self._hides_endings = not any(map(chunk.has, ("episode", "terminated", "done")))
            if chunk.has("episode"):
                episodes = chunk.coded("episode")
                changes = episodes.codes[1:] != episodes.codes[:-1]
                parts[-1]["renumbered"] = np.append(episodes.values[0] != last_episode, changes)
                last_episode = episodes.values[episodes.codes[-1]]
            if sum(len(part["line"]) for part in parts) >= min(_ROWS, _VALUES / len(self.actions)):
                yield self._stretch(parts)
                parts = []
        if parts:
            yield self._stretch(parts)

    def _columns(self, chunk: LogChunk) -> dict[str, NDArray[Any]]:
        lines = chunk.lines
        columns = {
            "line": np.arange(lines.start, lines.stop)
            if isinstance(lines, range)
            else np.array(lines),
            "state": self.states.column(chunk.coded("state"), lines),
            "next_state": self.states.column(chunk.coded("next_state"), lines),
            "action": self.actions.column(chunk.coded("action"), lines),
        }
        require_at_most(len(self.states) * len(self.actions), MAX_CELLS, f"pairs in {self.path}")
        numbers = {n: chunk.floats(n) for n in ("reward", "q_before", "q_after") if chunk.has(n)}
        flags = {n: chunk.flags(n) for n in ("terminated", "truncated", "done") if chunk.has(n)}
        return columns | numbers | flags

    def _stretch(self, parts: list[dict[str, NDArray[Any]]]) -> Stretch:
        columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        steps = steps_from(
            number=columns["line"],
            state=columns["state"],
            action=columns["action"],
            reward=columns["reward"],
            next_state=columns["next_state"],
            **self.ends.read(columns),
        )
        return Stretch(steps, columns.get("q_before"), columns.get("q_after"))

"""A log's rows as columns of steps, a stretch at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qoracle.formats.logs import LogChunk, read_log
from qoracle.model.coding import Coded
from qoracle.model.labels import label_number, loose_label
from qoracle.model.limits import MAX_CELLS, require_at_most
from qoracle.oracle.inference.evidence.trace import UNKNOWN_STATE, Floats, Indices, Steps
from qoracle.oracle.logs.endings import EndReader

_ROWS = 30_000


class Labels:
    """Numbers labels as they first appear, so that a number never changes."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self._numbers = {"": UNKNOWN_STATE}
        self._by_meaning: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self.names)

    def numbers(self, cells: Sequence[str]) -> Indices:
        """Each cell's number."""
        try:
            return np.fromiter(map(self._numbers.__getitem__, cells), np.intp, len(cells))
        except KeyError:
            # In numeric order, since a fault may use an action's index as a value.
            new = [cell for cell in dict.fromkeys(cells) if cell not in self._numbers]
            for cell in sorted(new, key=lambda cell: label_number(cell) or 0):
                self._numbers[cell] = len(self.names)
                self._by_meaning.setdefault(loose_label(cell), len(self.names))
                self.names.append(cell)
            return self.numbers(cells)

    def column(self, cells: Coded) -> Indices:
        """Each row's number."""
        return self.numbers(cells.values)[cells.codes]

    def find(self, label: object) -> int | None:
        """The number of a label as a table spells it."""
        return self._numbers.get(str(label), self._by_meaning.get(loose_label(label)))


@dataclass(frozen=True)
class Stretch:
    """Consecutive steps, with each update's values where the log has them."""

    steps: Steps
    before: Floats | None
    after: Floats | None


class LogReader:
    """Reads one log. Its labels grow as it goes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.states, self.actions = Labels(), Labels()
        self.ends = EndReader()

    def stretches(self) -> Iterator[Stretch]:
        """The whole log, in bounded memory."""
        parts: list[dict[str, NDArray[Any]]] = []
        last_episode = ""
        for chunk in read_log(self.path):
            parts.append(self._columns(chunk))
            if chunk.has("episode"):
                episodes = chunk.coded("episode")
                changes = episodes.codes[1:] != episodes.codes[:-1]
                parts[-1]["renumbered"] = np.append(episodes.values[0] != last_episode, changes)
                last_episode = episodes.values[episodes.codes[-1]]
            if sum(len(part["line"]) for part in parts) >= _ROWS:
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
            "state": self.states.column(chunk.coded("state")),
            "next_state": self.states.column(chunk.coded("next_state")),
            "action": self.actions.column(chunk.coded("action")),
        }
        require_at_most(len(self.states) * len(self.actions), MAX_CELLS, f"pairs in {self.path}")
        numbers = {n: chunk.floats(n) for n in ("reward", "q_before", "q_after") if chunk.has(n)}
        flags = {n: chunk.flags(n) for n in ("terminated", "truncated", "done") if chunk.has(n)}
        return columns | numbers | flags

    def _stretch(self, parts: list[dict[str, NDArray[Any]]]) -> Stretch:
        columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        legal = np.ones((len(columns["line"]), len(self.actions)), bool)
        steps = Steps(
            number=columns["line"],
            state=columns["state"],
            action=columns["action"],
            reward=columns["reward"],
            next_state=columns["next_state"],
            legal=legal,
            next_legal=legal,
            **self.ends.read(columns),
        )
        return Stretch(steps, columns.get("q_before"), columns.get("q_after"))

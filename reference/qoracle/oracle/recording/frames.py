"""Reading and writing a DataFrame, with each cell addressed by its row's and its column's label."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from .notes import CELL, FRAME, LISTED, READ_WEIGHT, note_of, noted, types
from .stream import stream
from .vectors import EVERY, LONGEST_ROW, parts


class Indexer:
    """Stands for `frame.loc` and its like, and remembers the frame."""

    __slots__ = ("frame", "how")

    def __init__(self, frame: Any, how: str) -> None:
        self.frame, self.how = frame, how

    def __getitem__(self, key: Any) -> Any:
        value = getattr(self.frame, self.how)[key]
        try:
            return read(self.frame, key, value, self.how)
        except Exception:
            stream.fail()
            return value

    def __setitem__(self, key: Any, value: Any) -> None:
        getattr(self.frame, self.how)[key] = value


def indexer(frame: Any, how: str) -> Any:
    """`frame.loc`, `frame.iloc`, `frame.at` or `frame.iat`."""
    return Indexer(frame, how) if types[type(frame)] == FRAME else getattr(frame, how)


def read(frame: Any, key: Any, value: Any, how: str = "") -> Any:
    """Note what a subscript of a frame or a series gave."""
    found = address(frame, key, how)
    if found is not None and getattr(value, "ndim", 0) < 2:
        return noted(value, READ_WEIGHT, CELL, *found)
    if frame.ndim == 1 and types[type(value)] == FRAME:
        return selected(frame, value)
    return value


def selected(series: Any, part: Any) -> Any:
    """Note a series that holds some of another's values, in any order."""
    note = note_of(series)
    return noted(part, *note[1:]) if note[2] == CELL else part


def values(owner: Any) -> Any:
    """`owner.values`, which for a series is an array of its cells."""
    found = owner.values
    if (
        types[type(owner)] == FRAME
        and owner.ndim == 1
        and note_of(owner)[1]
        and len(owner) <= LONGEST_ROW
    ):
        return noted(found, READ_WEIGHT, LISTED, parts(owner))
    return found


def address(frame: Any, key: Any, how: str) -> tuple[Any, tuple[Any, ...]] | None:
    """The DataFrame, with the row and the column. `EVERY` stands for several of either."""
    by_position = how.startswith("i")
    if frame.ndim == 1:
        note = note_of(frame)
        label = _label(frame.index, key, by_position)
        if note[2] != CELL or label is EVERY:
            return None
        return note[3], tuple(label if part is EVERY else part for part in note[4])
    if not how:
        key = EVERY, key
    elif (
        type(key) is not tuple or len(key) != 2 or (frame.index.nlevels > 1 and key in frame.index)
    ):
        key = key, EVERY
    row, column = (
        _label(frame.index, key[0], by_position),
        _label(frame.columns, key[1], by_position),
    )
    return None if row is column is EVERY else (frame, (row, column))


def _label(labels: Any, key: Any, by_position: bool) -> Any:
    if type(key) is slice or not isinstance(key, Hashable) or bool(getattr(key, "ndim", 0)):
        return EVERY
    if by_position or (type(key) is int and labels.dtype.kind not in "iuf" and key not in labels):
        return labels[key]
    return key

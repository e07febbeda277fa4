"""Which table a cell belongs to, and which part of its address is the state or the action."""

from __future__ import annotations

import os
from itertools import count
from typing import Any

from .. import records
from .notes import ARRAY, CELL, FRAME, READ_WEIGHT, ROOT, ROW, Note, notes, types
from .stream import plain_parts, stream
from .vectors import as_array

# Containers that hold each other would give an endless address.
_DEEPEST = 8
_numbers = count(1)
# Each view keeps its array alive, and so keeps its address from being used again.
_MOST_VIEWS = 16
_views: dict[Any, Any] = {}

Path = tuple[Any, ...]


class Table:
    """A container into which numbers are written. It is recorded once it learns from its cells.

    Attributes:
        number: 0 until it is seen to learn. Two tables that learn together share one.
        side: 0, or another number for a second table of the same learner.
        action_axes: The part of an address that a row's maximum runs over, once that was seen.
        original: The learning table of which this one is a copy.
        bootstraps: Whether some write has read another of its cells.
    """

    def __init__(self, root: Any, original: Table | None = None) -> None:
        self.shape = tuple(root.shape) if types[type(root)] == ARRAY else None
        self.number = self.side = self.sides = 0
        self.first = self
        self.action_axes: slice | None = None if original is None else original.action_axes
        self.packing: int | str | None = None if original is None else original.packing
        self.original = original
        self.bootstraps = self.is_maximised = False
        self.cells: dict[Path, tuple[int, int]] = {}
        self.rows: dict[Path, int] = {}
        self.held: dict[int, Note] = {}
        self.written_rows: dict[int, tuple[int, Note]] = {}

    def start_learning(self, root: Any, name: str) -> None:
        """Announce it. A copy that is written in place of its original carries on for it."""
        if self.original is not None and self.original.number:
            heir, self.original = self.original, None
            self.number, self.side, self.first = heir.number, heir.side, heir.first
            self.bootstraps = heir.bootstraps
            return
        self.number = next(_numbers)
        rounding, integers, zero_row = 0.0, False, None
        if types[type(root)] in (ARRAY, FRAME):
            values = as_array(root)
            rounding = 2.0**-10 if values.dtype.name == "float16" else 0.0
            integers = values.dtype.kind in "iu"
            zero_row = bool((values == 0).all(axis=-1).any())
        stream.add((records.TABLE, self.number, name, rounding, integers, zero_row))

    def adopt(self, other: Table) -> None:
        """Make another table a side of this learner, as a double method or a target table is."""
        if other.number and other.number != self.number:
            stream.add((records.REMARK, "forget", other.number))
        self.first.sides += 1
        other.number, other.side, other.first = self.number, self.first.sides, self.first
        other.original, other.action_axes = None, self.action_axes
        other.cells.clear()
        other.rows.clear()

    def cell(self, path: Path) -> tuple[int, int]:
        """The labels of an address's state and action."""
        try:
            return self.cells[path]
        except KeyError:
            # A tensor hashes by identity, so it would never be found again.
            keeps = not any(types[type(part)] == ARRAY for part in path)
        except TypeError:
            keeps = False
        state, action = self.split(path)
        found = stream.label(state), stream.label(action)
        if keeps:
            self.cells[path] = found
        return found

    def row(self, path: Path) -> int:
        """The label of the state whose row has this address."""
        try:
            return self.rows[path]
        except KeyError:
            self.rows[path] = stream.label(self._from_the_front(path))
            return self.rows[path]

    def split(self, path: Path) -> tuple[Any, Any]:
        """An address as its state and its action."""
        path = self._from_the_front(path)
        if len(path) == 1 and isinstance(self.packing, int):
            packed: int = path[0]
            return divmod(packed, self.packing)
        if len(path) == 1 and isinstance(self.packing, str):
            key = str(path[0])
            return key.rpartition(self.packing)[::2] if self.packing else (key[:-1], key[-1:])
        axes = range(len(path))[self.action_axes or slice(-1, None)]
        return path[: axes.start] + path[axes.stop :], path[axes.start : axes.stop]

    def _from_the_front(self, path: Path) -> Path:
        """An array's negative indices, as the others that they stand for."""
        if self.shape is None:
            return path
        return tuple(int(index) % size for index, size in zip(plain_parts(path), self.shape))

    def learn_layout(self, paths: list[Path], own_axes: int = 0) -> None:
        """The first maximum over several cells shows which part of an address is the action.

        Args:
            own_axes: How many last parts are known to be the action, as they key a row.
        """
        first, size = paths[0], len(paths[0])
        if any(len(path) != size for path in paths):
            return
        varying = [at for at in range(size) if any(path[at] != first[at] for path in paths)]
        if not varying or (len(varying) == size > 1 and not own_axes):
            return
        start, stop = varying[0], varying[-1] + 1
        if own_axes:
            start, stop = size - own_axes, size
        self.action_axes = slice(start - size, None) if stop == size else slice(start, stop)
        if size == 1:
            self.packing = _packing([path[0] for path in paths])
        if size == 1 or (start, stop) != (size - 1, size):
            self.cells.clear()
            if self.number:
                stream.add((records.REMARK, "relabelled", self.number))


def _packing(keys: list[Any]) -> int | str | None:
    """How one key holds both a state and an action: by a row's width, or by a separator."""
    if all(isinstance(key, str) for key in keys):
        shared = os.path.commonprefix(keys)  # noqa: RUF071 (these are keys, not paths)
        return next((letter for letter in reversed(shared[-2:]) if not letter.isalnum()), "")
    is_run = all(hasattr(key, "__index__") for key in keys) and max(keys) - min(keys) < len(keys)
    return len(keys) if is_run and min(keys) % len(keys) == 0 else None


def locate(container: Any, key: Any) -> tuple[Any, Table | None, Path]:
    """The outermost container, its `Table` if it has one, and the address from there."""
    path = key if type(key) is tuple else (key,)
    for _ in range(_DEEPEST):
        note = notes.get(id(container))
        if note is None:
            if types[type(container)] == ARRAY and getattr(container, "base", None) is not None:
                first = _first_such_view(container)
                if first is not container:
                    container = first
                    continue
            break
        if note[2] == ROOT:
            return container, note[3], path
        if note[2] != ROW and note[2] != CELL:
            break
        container, key = note[3], note[4]
        path = (key if type(key) is tuple else (key,)) + path
    return container, None, path


def _first_such_view(view: Any) -> Any:
    """`q.T` is a new object each time, and must be one table all the same."""
    if len(_views) > _MOST_VIEWS:
        _views.clear()
    return _views.setdefault((view.__array_interface__["data"], view.shape, view.strides), view)


def table_for(root: Any, original: Table | None = None) -> Table:
    """Take a container for a table."""
    table = Table(root, original)
    notes[id(root)] = root, READ_WEIGHT, ROOT, table
    return table

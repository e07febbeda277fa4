"""Turning a value's notes into a shape, its numbers and its reads, as `records` describes them."""

from __future__ import annotations

import math
import sys
from typing import Any

from .. import records
from ..records import NUMBER, OWN, READ
from .notes import (
    ALONG,
    ARRAY,
    CALC,
    CELL,
    CHANGED,
    CONTAINER,
    FRAME,
    PICKED,
    READ_WEIGHT,
    REDUCED,
    REWARD,
    ROW,
    Note,
    note_of,
    notes,
    types,
)
from .stream import stream
from .tables import Path, Table, locate, table_for
from .vectors import LONGEST_ROW, element, parts, place, within

Cell = tuple[int, int, int]
"""A side, a state and an action."""

# A masked value is 0, or else far from any value that a table holds.
_FAR = 1e3
_LAST = slice(-1, None)


def resolved(note: Note) -> Note:
    """The note of a cell of a computed array, as the computation of that one value."""
    if note[2] == CELL and types[type(note[3])] == ARRAY and note_of(note[3])[2] >= CALC:
        return within(note[0], note[3], place(note[3], note[4]))
    return note


class Expression:
    """How one value came about, as seen from one table.

    Attributes:
        first, last: The steps whose rewards went into it; `last` is 0 where there are none.
    """

    __slots__ = (
        "container",
        "first",
        "key",
        "last",
        "numbers",
        "path",
        "reads",
        "root",
        "strangers",
        "table",
        "tokens",
        "twins",
    )

    def __init__(self, root: Any, table: Table, path: Path) -> None:
        self.root, self.table, self.path = root, table, path
        self.container: Any = None
        self.key: Any = None
        self.tokens: list[int] = []
        self.numbers: list[Any] = []
        self.reads: list[tuple[Any, ...]] = []
        self.strangers: list[tuple[Any, Table | None, Path]] = []
        self.first = self.last = 0
        self.twins: list[Any] = []

    def add(self, value: Any, note: Note) -> bool:
        """Append a value. Returns whether it depends on the table."""
        kind, tokens, numbers = note[2], self.tokens, self.numbers
        if kind == CALC:
            start, count, depends = len(tokens), len(numbers), False
            tokens.append(note[3])
            for operand, origin in zip(note[4], note[5]):
                if not origin[1]:
                    tokens.append(NUMBER)
                    numbers.append(operand)
                elif (
                    origin[2] == CELL
                    and origin[3] is self.container
                    and (origin[4] is self.key or _same(origin[4], self.key))
                ):
                    tokens.append(OWN)
                    numbers.append(operand)
                    depends = True
                elif origin[2] == REWARD and not self.last:
                    self.first, self.last = origin[3], origin[4]
                    tokens.append(NUMBER)
                    numbers.append(operand)
                elif self.add(operand, origin):
                    depends = True
            if depends:
                return True
            del tokens[start:], numbers[count:]
        elif kind == CELL:
            root, table, path = locate(note[3], note[4])
            if root is self.root and (path == self.path or self._is_own(path)):
                tokens.append(OWN)
                numbers.append(value)
                return True
            if (cell := self._cell(root, table, path)) is not None:
                return self._read(*cell, "cell", float(value))
            if (inner := resolved(note)) is not note:
                return self.add(value, inner)
            if table is not None and table.held and len(path) == 1:
                parked = table.held.get(int(path[0]) % len(root))
                if parked is not None and parked[0] == value:
                    return self.add(value, parked)
        elif kind == REWARD:
            self.first = min(self.first, note[3]) if self.last else note[3]
            self.last = max(self.last, note[4])
        elif kind == REDUCED:
            if (read := self.row_read(note)) is not None:
                tokens.append(READ)
                self.reads.append(read)
                return True
        elif kind != 0 and self._add_other(value, note):
            return True
        tokens.append(NUMBER)
        numbers.append(value)
        return False

    def _is_own(self, path: Path) -> bool:
        if len(path) != len(self.path):
            return False
        return self.table.cell(path) == self.table.cell(self.path)

    def _read(
        self, side: int, state: int, action: Any, operator: str, value: float, *row: Any
    ) -> bool:
        self.tokens.append(READ)
        self.reads.append((side, state, action, operator, value, *(row or (None, None, None))))
        return True

    def _side(self, root: Any, table: Table | None, path: Path) -> Table | None:
        """The table, if it is this one or learns with it. One that might is kept in mind."""
        if root is self.root or (table is not None and table.first is self.table.first):
            return table
        if table is not None and self.table.original is table:
            return self.table
        if _are_alike(root, self.root):
            self.strangers.append((root, table, path))
        return None

    def _cell(self, root: Any, table: Table | None, path: Path) -> Cell | None:
        if root is not self.root:
            is_known = table is not None and table.first is self.table.first
            if len(path) != len(self.path):
                return None
            if (
                not is_known
                and _same(path, self.path)
                and not (table and table is self.table.original)
            ):
                self.twins.append(root)
                return None
            table = self._side(root, table, path)
        return None if table is None else (table.side, *self.table.cell(path))

    def row_read(self, note: Note) -> tuple[Any, ...] | None:
        """The read that sums up a whole row, if that is a row of this table."""
        value, _, _, operator, row, keys, values = note
        own = self.table
        if type(values[0]) is not float or type(sum(values)) is not float:
            values = list(map(float, values))
        outer = notes.get(id(row))
        if (
            outer
            and outer[2] == ROW
            and outer[3] is self.root
            and own.action_axes == _LAST
            and keys is None
        ):
            key = outer[4]
            return (
                own.side,
                own.row(key if type(key) is tuple else (key,)),
                None,
                operator,
                float(value),
                None,
                values,
                None,
            )
        root, table, path = locate(row, ())
        if root is not self.root and (
            len(path) >= max(len(self.path), 2) or (table := self._side(root, table, path)) is None
        ):
            return None
        assert table is not None
        if own.action_axes is None and len(values) > 1:
            addresses = [path + (key if type(key) is tuple else (key,)) for key in keys or (0, 1)]
            own.learn_layout(addresses, len(addresses[0]) - len(path) if path else 0)
        if not path:
            return table.side, 0, None, "table", float(value), None, None, None
        if own.action_axes is not None and own.action_axes.stop is not None:
            return table.side, own.row(path), None, "across", float(value), None, None, None
        actions = keys and tuple([stream.label(key) for key in keys])
        return table.side, own.row(path), None, operator, float(value), actions, values, None

    def _add_other(self, value: Any, note: Note) -> bool:
        kind = note[2]
        if kind == CHANGED:
            return self._wrapped(note[3], note[4])
        if kind == ALONG and note[6] is None:
            whole = note[4]
            if whole is self.root or math.prod(whole.shape) > LONGEST_ROW:
                return locate(whole, ())[0] is self.root and self._read(
                    0, 0, None, "table", float(value)
                )
            is_batch = note[5][2] not in (CELL, ROW)
            note = value, note[1], PICKED, note[3], parts(whole, note[5]), None
            read = (
                self.best_read(float(value), *note[3:5])
                if whole.ndim > 1 and not is_batch
                else None
            )
            if read is not None and read[3] == "rows":
                return self._read(*read[:3], "table", read[4])
        elif kind != PICKED:
            single = element(note[0], note, ()) if types[type(note[0])] in (ARRAY, FRAME) else note
            return single[2] != kind and self._wrapped(None, single)
        operator, terms, weights = note[3:]
        if operator == "index":
            best = None if self.table.bootstraps else self._alone(terms[0])
            if best is None or best.tokens != [READ]:
                return False
            return self._read(*best.reads[0][:3], operator, float(value), *best.reads[0][5:])
        if operator in ("max", "min"):
            return self._add_best(float(value), operator, terms)
        if operator in ("sum", "mean"):
            even = [1 / len(terms) if operator == "mean" else 1.0] * len(terms)
            return self._add_total(terms, weights or even)
        read = self.best_read(float(value), operator, terms)
        if read is not None:
            return self._read(*read)
        return any(self._wrapped(records.UNKNOWN, term) for term in terms)

    def _wrapped(self, token: int | None, inner: Note) -> bool:
        start, count = len(self.tokens), len(self.numbers)
        self.tokens += [] if token is None else [token]
        if self.add(inner[0], inner):
            return True
        del self.tokens[start:], self.numbers[count:]
        return False

    def _add_total(self, terms: list[Note], weights: list[float]) -> bool:
        start, count, depends = len(self.tokens), len(self.numbers), False
        self.tokens += records.TOTAL, len(terms)
        for term, weight in zip(terms, weights):
            self.numbers.append(weight)
            depends |= self.add(term[0], term)
        if not depends:
            del self.tokens[start:], self.numbers[count:]
        return depends

    def _add_best(self, value: float, operator: str, terms: list[Note]) -> bool:
        if (read := self.best_read(value, operator, terms)) is not None:
            return self._read(*read)
        varying = [(term, alone) for term in terms if (alone := self._alone(term)) is not None]
        winner = next((term for term, _ in varying if term[0] == value), None)
        if len(varying) == 1:
            return self._wrapped(None if winner else records.CLIPPED, varying[0][0])
        computed = [term for term, alone in varying if alone.tokens != [OWN]]
        if len(varying) == 2 and len(computed) == 1:
            return self._wrapped(
                None if computed[0][0] == value else records.KEPT_IF_BETTER, computed[0]
            )
        if not varying:
            for term in terms:
                self._wrapped(None, term)
            return False
        # A maximum of whole targets is the target of the best cell, if the same cell wins both.
        cells = [alone.reads[0][4] for _, alone in varying if len(alone.reads) == 1]
        won = [alone.reads[0] for term, alone in varying if term[0] == value and alone.reads]
        best = (max if operator == "max" else min)(cells, default=None)
        fits = winner is not None and (
            not won or (won[0][3] == "cell" and won[0][4] == best) or OWN in self._tokens(varying)
        )
        return self._wrapped(None if fits else records.UNKNOWN, winner or varying[0][0])

    @staticmethod
    def _tokens(varying: list[tuple[Note, Expression]]) -> list[int]:
        return [token for _, alone in varying for token in alone.tokens]

    def _alone(self, term: Note) -> Expression | None:
        alone = Expression(self.root, self.table, self.path)
        depends = term[1] >= READ_WEIGHT and alone.add(term[0], term)
        self.strangers += alone.strangers
        return alone if depends else None

    def best_read(self, value: float, operator: str, terms: list[Note]) -> tuple[Any, ...] | None:
        """One read for a summary of cells and constants, if the terms are nothing else."""
        found: list[tuple[Table, Path, float]] = []
        constants, rows, holder = [], [], None
        for term in terms:
            if term[2] == CALC and (inner := _masked_cell(term)) is not None:
                is_masked = term[0] != inner[0] and (
                    term[0] == 0 or abs(term[0] - inner[0]) >= _FAR
                )
                term = (term[0], 0, 0) if is_masked else inner if term[0] == inner[0] else term
            if term[2] == CELL:
                root, table, path = locate(term[3], term[4])
                table = table if root is self.root else self._side(root, table, path)
                if table is not None:
                    found.append((table, path, float(term[0])))
                    holder = term[3] if term[3] is not root else None
                    key = term[4]
                    continue
                if resolved(term) is not term:
                    return self.best_read(value, operator, list(map(resolved, terms)))
            elif term[2] == REDUCED and term[3] == operator and (row := self.row_read(term)):
                rows.append(row)
                continue
            elif term[1] >= READ_WEIGHT and self._alone(term) is not None:
                return None
            constants.append(float(term[0]))
        better = min if operator == "min" else max
        if len(rows) == 1 and all(_same(path, self.path) for _, path, _ in found):
            floor = better(constants + [each[2] for each in found], default=None)
            return (*rows[0][:4], value, *rows[0][5:7], floor)
        if rows or not found:
            return None
        own = self.table
        if own.action_axes is None and len(found) > 1:
            is_row = isinstance(holder, dict) and type(key) is tuple and _are_scalars(key)
            own.learn_layout(
                [path for _, path, _ in found], len(key) if is_row and _is_move(holder) else 0
            )
        cells = [own.cell(path) for _, path, _ in found]
        values = [each[2] for each in found]
        side, state = found[-1][0].side, cells[-1][0]
        if len(cells) > 2 and cells[0][0] != state and _same(found[0][1], self.path):
            constants.append(values.pop(0))
            del cells[0]
        if any([table.side != side for table, _, _ in found]):  # noqa: C419 (a list is faster)
            return None
        if any([cell[0] != state for cell in cells]):  # noqa: C419 (a list is faster)
            across = len({cell[1] for cell in cells}) == 1
            are_rows = not across and {cell[1] for cell in cells if cell[0] == state} == {
                cell[1] for cell in cells
            }
            return (
                side,
                state,
                None,
                "across" if across else "rows" if are_rows else "cells",
                value,
                None,
                None,
                None,
            )
        if len(cells) == 1 and not constants and side != own.side:
            return side, *cells[0], "cell", value, None, None, None
        if operator in ("max", "min") and better(values + constants) != value == value:
            # The row was changed between the maximum and the write, so its values are not known.
            return side, state, None, operator, value, None, None, None
        actions = tuple([cell[1] for cell in cells])
        return side, state, None, operator, value, actions, values, better(constants, default=None)

    def adopt_stranger(self) -> bool:
        """With no bootstrap in its own table, a write's read of a like table is the bootstrap."""
        if self.reads or not self.strangers or len(self.path) < 2:
            return False
        root, table, path = self.strangers[-1]
        is_of_this_state = any(root is twin for twin in self.twins) or _same(
            path[: len(self.path) - 1], self.path[:-1]
        )
        if (table is not None and table.bootstraps) or (
            is_of_this_state and OWN not in self.tokens
        ):
            return False
        if (
            getattr(root, "base", None) is not None or getattr(self.root, "base", None) is not None
        ) and sys.modules["numpy"].may_share_memory(root, self.root):
            return False
        if self.table.number == 0:
            self.table.start_learning(self.root, "")
        self.table.adopt(table or table_for(root))
        return True


def reads_from(note: Note, array: Any) -> bool:
    if note[2] == CALC:
        return any(reads_from(part, array) for part in note[5])
    return note[2] == CELL and note[3] is array


def _same(path: Path, other: Path) -> bool:
    try:
        return bool(path == other)
    except ValueError:
        return False


def _are_scalars(key: Path) -> bool:
    return len({type(part) for part in key}) == 1 and type(key[0]) is not tuple


def _is_move(row: Any) -> bool:
    """Whether a dict's tuple keys are moves. A whole table keyed by pairs is held by a list."""
    return not isinstance(note_of(row)[3], list)


def _are_alike(root: Any, other: Any) -> bool:
    """Whether two containers could be tables over the same states and actions."""
    if isinstance(root, dict) and isinstance(other, dict):
        return type(next(iter(root), None)) is type(next(iter(other), None)) or not (root and other)
    if type(root) is not type(other):
        return False
    if types[type(root)] == CONTAINER:
        rows = root[:1] + other[:1]
        return (
            len(root) == len(other)
            and len({len(row) if hasattr(row, "__len__") else 0 for row in rows}) == 1
        )
    return bool(root.shape[1:] == other.shape[1:]) and (
        types[type(root)] == FRAME or len(root) == len(other)
    )


def _masked_cell(term: Note) -> Note | None:
    """The one cell in `cell * mask` or `cell + penalty`."""
    noted = [origin for origin in term[5] if origin[1] >= READ_WEIGHT]
    if len(noted) != 1:
        return None
    return (
        _masked_cell(noted[0]) if noted[0][2] == CALC else noted[0] if noted[0][2] == CELL else None
    )

"""Reading a state's row from a table of any usual form, without running the subject's code."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from typing import Any

Row = dict[Any, float]
Reader = Callable[[Any, Hashable, Collection[Hashable]], Row]
"""From a table, a state and the actions known so far. A cell that the table lacks is left out."""

NOT_A_TABLE = (LookupError, TypeError, ValueError, AttributeError, RuntimeError)
"""What reading raises on something that is no table, or not in this layout."""


def readers(table: Any, state: Hashable, actions: Collection[Hashable]) -> Iterator[Reader]:
    """Each layout in which this may be a table. A dict may be one that has no rows yet."""
    layouts: list[Reader] = [_by_key] if isinstance(table, Mapping | list) else []
    if hasattr(type(table), "shape"):
        layouts = {1: [_flat], 2: [_by_key, _transposed]}.get(len(table.shape), [_by_key])
    for read in layouts:
        try:
            row = read(table, state, actions)
        except NOT_A_TABLE:
            continue
        if isinstance(table, Mapping) and not row:
            # A dict of variables or settings has names for keys.
            if all(isinstance(key, tuple | type(state)) for key in table):
                yield read
        elif row and all(action in row or isinstance(table, Mapping) for action in actions):
            yield read


def _by_key(table: Any, state: Hashable, actions: Collection[Hashable]) -> Row:
    parts = state if isinstance(state, tuple) else (state,)
    if not isinstance(table, Mapping):
        if hasattr(type(table), "loc"):
            return _row(table.loc[state]) if state in table.index else {}
        return _row(_descend(table, parts))
    for key in (state, str(state)):
        if key in table:
            return _row(table[key])
    if len(parts) > 1 and parts[0] in table:
        return _by_key(table[parts[0]], parts[1:] if len(parts) > 2 else parts[1], actions)
    keys = ((a, key) for a in actions for key in ((state, a), (*parts, a)))
    return {action: float(table[key]) for action, key in keys if key in table}


def _transposed(table: Any, state: Hashable, actions: Collection[Hashable]) -> Row:
    return _by_key(table.T, state, actions)


def _flat(table: Any, state: Hashable, actions: Collection[Hashable]) -> Row:
    return _by_key(table.reshape(-1, len(actions)), state, actions)


def _descend(table: Any, parts: tuple[Any, ...]) -> Any:
    for part in parts:
        # JAX clamps an index that is out of range, and NumPy takes a bool for a mask.
        if not 0 <= part < len(table) or part != int(part):
            raise IndexError(part)
        table = table[int(part)]
    return table


def _row(row: Any) -> Row:
    if isinstance(row, str):
        raise TypeError("text is no row")
    if hasattr(type(row), "items"):
        return {action: float(value) for action, value in row.items()}
    return dict(enumerate(map(float, row.tolist() if hasattr(row, "tolist") else row)))

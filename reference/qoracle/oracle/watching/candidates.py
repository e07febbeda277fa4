"""The objects that may be a script's table, each with the way to read it as states by actions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from numbers import Real
from operator import itemgetter
from typing import Any

import numpy as np

from qoracle.oracle.inference.evidence.finder import Route, Scopes, find_tables
from qoracle.oracle.inference.evidence.snapshots import as_array, is_array
from qoracle.oracle.watching.frames import local_variables
from qoracle.oracle.watching.moves import layers, space_size

_MAX_CANDIDATES = 24
_MAX_STACKED = 8
_LIBRARIES = ("gymnasium.", "gym.")
_MAX_ACTIONS = 4096

NO_TABLE = (TypeError, ValueError, LookupError, AttributeError, RuntimeError, OverflowError)
"""What reading an object raises when it turns out to be no table."""

View = Callable[[Any], Any]


@dataclass(frozen=True)
class Candidate:
    """A way to a possible table.

    Attributes:
        view: Turns what the route leads to into a layout that `Snapshot` reads.
        layer: Its place in an array that stacks several tables.
        namespace: The globals that the route starts from, if it does.
    """

    route: Route
    view: View | None = None
    layer: int | None = None
    namespace: Any = field(default=None, compare=False, repr=False)

    def follow(self) -> Any:
        """What the route leads to now, or None."""
        return self.route.follow_from(self.namespace or local_variables(self.route.scope))

    @cached_property
    def name(self) -> str:
        """What the script calls it."""
        return self.route.name if self.layer is None else f"{self.route.name}[{self.layer}]"

    def is_called(self, name: str) -> bool:
        """Whether `--watch NAME` means this: its whole name, or the end of it."""
        wanted = name.replace('"', "'").removeprefix("self.")
        return any(n == wanted or n.endswith(f".{wanted}") for n in (self.name, self.route.name))


@dataclass(frozen=True)
class _Sizes:
    states: int | None
    actions: int | None


def find_candidates(
    scopes: Scopes, env: Any, wanted: str | None
) -> list[tuple[Candidate, Any, list[Candidate]]]:
    """Each possible table within reach: its best route, the object, and all its routes."""
    sizes = _Sizes(space_size(env, "observation"), space_size(env, "action"))
    closed = [part for part in layers(env) if type(part).__module__.startswith(_LIBRARIES)]
    found: dict[tuple[int, int | None], tuple[Any, list[Candidate]]] = {}
    wholes: list[Route] = []
    for route in find_tables(scopes, partial(_could_be_table, sizes), closed):
        if any(_lies_within(route, whole) for whole in wholes):
            continue
        table = route.follow(scopes)
        namespace = scopes.variables(route.scope) if isinstance(route.scope, str) else None
        for view, layer in _readings(table, sizes):
            routes = found.setdefault((id(table), layer), (table, []))[1]
            routes.append(Candidate(route, view, layer, namespace))
            if view in (_flattened, np.array):
                wholes.append(route)
    named = [
        (min(routes, key=partial(_obscurity, wanted)), table, routes)
        for table, routes in found.values()
    ]
    return sorted(named, key=lambda entry: _obscurity(wanted, entry[0]))[:_MAX_CANDIDATES]


def _obscurity(wanted: str | None, candidate: Candidate) -> tuple[bool, bool]:
    """IPython keeps earlier results under names that start with an underscore."""
    return not (wanted and candidate.is_called(wanted)), candidate.name.startswith(("_", "Out["))


def _lies_within(route: Route, whole: Route) -> bool:
    return route.scope == whole.scope and route.keys[: len(whole.keys)] == whole.keys


def _could_be_table(sizes: _Sizes, node: Any) -> bool:
    try:
        return any(_readings(node, sizes))
    except NO_TABLE:
        return False


def _readings(node: Any, sizes: _Sizes) -> Iterator[tuple[View | None, int | None]]:
    if isinstance(node, dict):
        first = next(iter(dict.items(node)), None)
        if first is None or _is_row(first[1], sizes) or _is_pair(*first):
            yield None, None
        elif _is_nested(node, sizes):
            yield _flattened, None
    elif isinstance(node, list):
        if not node or _is_row(node[0], sizes):
            yield None, None
        elif _is_grid(node, sizes):
            yield np.array, None
    elif hasattr(type(node), "iterrows"):
        if node.shape[1] <= (sizes.actions or _MAX_ACTIONS):
            yield None, None
        elif sizes.actions == node.shape[0]:
            yield (lambda frame: frame.T), None
    elif is_array(node):
        yield from _array_readings(as_array(node), sizes)


def _array_readings(array: Any, sizes: _Sizes) -> Iterator[tuple[View | None, int | None]]:
    states, actions, shape = sizes.states, sizes.actions, array.shape
    if array.dtype.kind not in "fiu" or not array.size or not shape:
        return
    if len(shape) == 1:
        if states and actions and shape[0] == states * actions:
            yield (lambda table: as_array(table).reshape(states, actions)), None
    elif shape[1:] == (states, actions):
        for layer in range(min(shape[0], _MAX_STACKED)):
            yield itemgetter(layer), layer
    elif shape[-1] == actions or (actions is None and shape[-1] <= _MAX_ACTIONS):
        yield None, None
    elif shape[0] == actions:
        yield (lambda table: np.moveaxis(as_array(table), 0, -1)), None
    elif actions and 1 < shape[-1] < actions:
        yield None, None


def _is_pair(key: Any, value: Any) -> bool:
    return isinstance(key, tuple) and len(key) > 1 and isinstance(value, Real)


def _is_row(row: Any, sizes: _Sizes) -> bool:
    if isinstance(row, dict):
        numbers = all(isinstance(value, Real) for value in dict.values(row))
        return numbers and len(row) <= (sizes.actions or _MAX_ACTIONS)
    if is_array(row):
        numbers = row.ndim == 1
    else:
        numbers = isinstance(row, list) and bool(row) and isinstance(row[0], Real)
    return numbers and 0 < len(row) <= (sizes.actions or _MAX_ACTIONS)


def _is_nested(node: Any, sizes: _Sizes, depth: int = 0) -> bool:
    """A dict for each part of the state, with rows at the bottom."""
    if depth and _is_row(node, sizes):
        return depth > 1
    first = next(iter(dict.items(node)), None) if isinstance(node, dict) else None
    if first is None or depth > _MAX_STACKED or not isinstance(first[0], Real | np.bool_):
        return False
    return _is_nested(first[1], sizes, depth + 1)


def _is_grid(node: Any, sizes: _Sizes) -> bool:
    """A list for each part of the state. A list of whole tables is none."""
    lengths: list[int] = []
    while isinstance(node, list) and node and len(lengths) <= _MAX_STACKED:
        lengths.append(len(node))
        node = node[0]
    fits = isinstance(node, Real) and len(lengths) > 2 and sizes.actions in (None, lengths[-1])
    return fits and lengths[1:] != [sizes.states, sizes.actions]


def _flattened(node: dict[Any, Any], key: tuple[Any, ...] = ()) -> dict[Any, Any]:
    rows: dict[Any, Any] = {}
    for part, held in dict.items(node):
        if isinstance(held, dict) and not isinstance(next(iter(held.values()), {}), Real):
            rows |= _flattened(held, (*key, part))
        else:
            rows[*key, part] = held
    return rows

"""Finding the tables that running code holds, wherever it keeps them."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from types import CodeType, FrameType, FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any

from qoracle.oracle.inference.evidence.authors import author

_MAX_DEPTH = 5
_MAX_OBJECTS = 5_000
_MAX_ITEMS = 24
_NEVER_HOLD_TABLES = (str, bytes, int, float, complex, type(None), range)
_FOREIGN_PACKAGES = ("numpy", "pandas", "matplotlib", "tqdm", "qoracle", "logging", "builtins")

Scope = CodeType | str
"""A function's code for its local variables, or a module's name for its globals."""


@dataclass(frozen=True)
class Route:
    """The way from a variable to a table. It is followed afresh, since code may rebind names."""

    scope: Scope
    keys: tuple[Any, ...]
    name: str

    def follow(self, scopes: "Scopes") -> Any:
        """What the route leads to now, or None."""
        return self.follow_from(scopes.variables(self.scope))

    def follow_from(self, variables: Any) -> Any:
        """The same, given the variables of its scope."""
        node = variables.get(self.keys[0])
        for key in self.keys[1:]:
            try:
                node = _members(node)[key]
            except (LookupError, TypeError):
                return None
        return node


class Scopes:
    """The variables of the subject's code that is running, up to the frame that called it."""

    def __init__(
        self, caller: FrameType | None = None, frames: Iterable[FrameType] | None = None
    ) -> None:
        """Given `frames`, innermost first, they are the subject's code."""
        self._frames: dict[Scope, FrameType] = {}
        for frame in _subject_frames(sys._getframe(1), caller) if frames is None else frames:
            code = frame.f_code
            self._frames[code] = self._frames[code.co_filename] = frame

    def __iter__(self) -> Iterator[Scope]:
        """Outermost first. Code at the top of a module has globals only."""
        for scope, frame in reversed(self._frames.items()):
            if isinstance(scope, str) or frame.f_locals is not frame.f_globals:
                yield scope

    def variables(self, scope: Scope) -> Any:
        """The scope's variables by name; none if it is not running."""
        frame = self._frames.get(scope)
        if frame is None:
            return {}
        return frame.f_globals if isinstance(scope, str) else frame.f_locals


def find_tables(
    scopes: Scopes, could_be_table: Callable[[Any], bool], closed: Iterable[Any] = ()
) -> Iterator[Route]:
    """The routes to everything within reach that passes the test, shortest first.

    The `closed` objects are not looked into.
    """
    queue = deque(
        (Route(scope, (name,), name), value)
        for scope in scopes
        for name, value in list(scopes.variables(scope).items())
        if not name.startswith("__")
    )
    opened = set(map(id, closed))
    while queue and len(opened) < _MAX_OBJECTS:
        route, node = queue.popleft()
        if isinstance(node, _NEVER_HOLD_TABLES):
            continue
        if could_be_table(node):
            yield route
        if id(node) in opened or len(route.keys) >= _MAX_DEPTH:
            continue
        opened.add(id(node))
        members = _members(node)
        indexed = isinstance(node, list | tuple | dict)
        if indexed and len(members) > _MAX_ITEMS:
            continue
        for key, value in list(members.items()):
            name = f"{route.name}[{key!r}]" if indexed else f"{route.name}.{key}"
            queue.append((Route(route.scope, (*route.keys, key), name), value))


def _subject_frames(frame: FrameType | None, caller: FrameType | None) -> Iterator[FrameType]:
    while frame is not None and frame is not caller:
        if author(frame.f_code.co_filename) != "system":
            yield frame
        frame = frame.f_back


def _members(node: Any) -> Any:
    """What an object holds, by key. No property or `__missing__` of the subject's is run."""
    if isinstance(node, dict):
        return node if type(node) is dict else dict(dict.items(node))
    if isinstance(node, list | tuple):
        return dict(enumerate(node[: _MAX_ITEMS + 1]))
    if isinstance(node, MethodType):
        return {"__self__": node.__self__}
    if isinstance(node, partial):
        return {"func": node.func, "args": node.args, "keywords": node.keywords}
    if isinstance(node, FunctionType):
        return _closure(node)
    if isinstance(node, GeneratorType):
        return node.gi_frame.f_locals if node.gi_frame else {}
    if isinstance(node, ModuleType):
        return {}
    kind = node if isinstance(node, type) else type(node)
    if str(kind.__module__).partition(".")[0] in _FOREIGN_PACKAGES:
        return {}
    if isinstance(node, type):
        return {name: value for name, value in vars(node).items() if not name.startswith("__")}
    if hasattr(kind, "__slots__") and not kind.__dictoffset__:
        return {name: getattr(node, name, None) for name in kind.__slots__}
    # From Python 3.12, a TypeVar has an offset and yet no `__dict__`.
    return getattr(node, "__dict__", {}) if kind.__dictoffset__ else {}


def _closure(function: FunctionType) -> dict[str, Any]:
    held = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            held[name] = cell.cell_contents
        except ValueError:
            continue
    return held

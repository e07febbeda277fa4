"""Finding what running code holds, wherever it keeps it."""

import sys
import sysconfig
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from types import CodeType, FrameType, FunctionType, MethodType, ModuleType
from typing import Any

from qoracle.oracle.guard import OWN_CODE

# `trainer.agents[0].tables["q"]` is five deep.
_MAX_DEPTH = 5
# A search then takes some milliseconds, however much a notebook holds.
_MAX_OBJECTS = 5_000
# A longer list or dict is data, and holds no tables.
_MAX_ITEMS = 24
_NEVER_HOLD_TABLES = (str, bytes, int, float, complex, type(None), range, ModuleType, type)
_CLOSED_PACKAGES = ("numpy", "pandas", "matplotlib", "qoracle", "logging", "builtins", "IPython")

Scopes = dict[CodeType | str, Mapping[str, Any]]
"""Local variables under their function's code, and globals under their file's name."""


@dataclass(frozen=True)
class Route:
    """The way from a variable to a table. It is followed afresh, since code may rebind names."""

    scope: CodeType | str
    keys: tuple[Any, ...]
    name: str

    def follow(self, scopes: Scopes) -> Any:
        """What the route leads to now, or None."""
        node = scopes.get(self.scope, {}).get(self.keys[0])
        for key in self.keys[1:]:
            node = _members(node).get(key)
        return node


def running_scopes(caller: FrameType | None = None) -> Scopes:
    """The variables of the user's code that is running, and of the libraries that it has called.

    Whatever called the user's code, such as a test runner or `caller`, is left out.
    """
    frames, is_in_users = [], False
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and frame is not caller:
        author = _author(frame.f_code.co_filename)
        if author == "library" and is_in_users:
            break
        is_in_users |= author == "user"
        frames += [frame] if author != "system" else []
        frame = frame.f_back
    scopes: Scopes = {}
    for frame in reversed(frames):
        scopes[frame.f_globals.get("__name__", frame.f_code.co_filename)] = frame.f_globals
        if (variables := frame.f_locals) is not frame.f_globals:
            scopes[frame.f_code] = variables
    return scopes


def reachable(scopes: Scopes) -> Iterator[tuple[Route, Any]]:
    """Everything within reach that may be or hold a table, by the shortest route first."""
    queue = deque(
        (Route(scope, (name,), name), value)
        for scope, variables in scopes.items()
        for name, value in list(variables.items())
        if not name.startswith("__")
    )
    opened: set[int] = set()
    while queue and len(opened) < _MAX_OBJECTS:
        route, node = queue.popleft()
        if isinstance(node, _NEVER_HOLD_TABLES):
            continue
        yield route, node
        if id(node) in opened or len(route.keys) >= _MAX_DEPTH:
            continue
        opened.add(id(node))
        indexed = isinstance(node, list | tuple | dict)
        for key, value in (
            [] if indexed and len(node) > _MAX_ITEMS else list(_members(node).items())
        ):
            name = f"{route.name}[{key!r}]" if indexed else f"{route.name}.{key}"
            queue.append((Route(route.scope, (*route.keys, key), name), value))


@cache
def _author(filename: str) -> str:
    if filename.startswith((OWN_CODE, "<frozen")):
        return "system"
    if "site-packages" in filename or "dist-packages" in filename:
        return "library"
    return "system" if filename.startswith(sysconfig.get_path("stdlib")) else "user"


def _members(node: Any) -> Mapping[Any, Any]:
    """What an object holds, by key. No property or `__missing__` of the subject's is run."""
    kind = type(node)
    if issubclass(kind, dict):
        return node if kind is dict else dict(dict.items(node))
    if issubclass(kind, list | tuple):
        return dict(enumerate(node[:_MAX_ITEMS]))
    if kind is MethodType:
        return {"__self__": node.__self__}
    if kind is FunctionType:
        cells = zip(node.__code__.co_freevars, node.__closure__ or (), strict=True)
        return {name: cell.cell_contents for name, cell in cells if cell != type(cell)()}
    if str(kind.__module__).partition(".")[0] in _CLOSED_PACKAGES:
        return {}
    if kind.__dictoffset__:
        return getattr(node, "__dict__", {})
    return {name: getattr(node, name, None) for name in getattr(kind, "__slots__", ())}

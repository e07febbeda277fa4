"""Which code is rewritten: modules as they are imported, or functions that already exist."""

from __future__ import annotations

import builtins
import gc
import linecache
import operator
import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType
from typing import Any

from . import arithmetic, calls, choices, frames, reads, sites, vectors, writes
from .environments import environments
from .maxima import SHORT_WAYS
from .rewriting import PREFIX, rewritten
from .setters import SETTERS

_OWN_CODE = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
_STANDARD_LIBRARY = sysconfig.get_paths()["stdlib"]
_INSTALLED = re.compile(r"[\\/](?:site|dist)-packages[\\/]([^\\/.]+)")
# An installed module is rewritten only if it may hold an update, since rewriting slows its import.
_DISCOUNTS = re.compile(r"\b_?(gamma|discount\w*)\b")
_WRITES_A_CELL = re.compile(r"\] *[-+]?=[^=]")
_HOLD_NO_LEARNER = frozenset(
    [
        "IPython",
        "PIL",
        "cv2",
        "gym",
        "gymnasium",
        "hypothesis",
        "jax",
        "jaxlib",
        "keras",
        "llvmlite",
        "matplotlib",
        "mpmath",
        "networkx",
        "numba",
        "numpy",
        "pandas",
        "plotly",
        "pygame",
        "pygments",
        "scipy",
        "seaborn",
        "skimage",
        "sklearn",
        "statsmodels",
        "sympy",
        "tensorflow",
        "torch",
        "torchvision",
    ]
)


def provide_helpers() -> None:
    """Rewritten code finds these among the built-in names, whatever its own globals are."""
    helpers: dict[str, Any] = {
        f"{name}_call": call for name, call in {**calls.FOLLOWED, **SETTERS}.items()
    }
    for module, names in (
        (arithmetic, "calculations"),
        (calls, "resolved"),
        (choices, "first_rival second_rival was_compared winner turned"),
        (environments, "returned restarted"),
        (frames, "indexer values"),
        (reads, "item field"),
        (sites, "taken take passes"),
        (vectors, "each"),
        (writes, "store begin finish augmented rebound"),
    ):
        helpers.update({name: getattr(module, name) for name in names.split()})
    helpers.update(SHORT_WAYS)
    for name in ("add", "sub", "mul", "truediv", "matmul"):
        helpers[name] = getattr(operator, f"i{name}")
    helpers.update(slice=slice, target=writes.Target)
    vars(builtins).update({PREFIX + name: helper for name, helper in helpers.items()})


@cache
def _is_followed(path: str) -> bool:
    if installed := _INSTALLED.search(path):
        if installed[1] in _HOLD_NO_LEARNER or path.startswith(_OWN_CODE):
            return False
        with open(path, encoding="utf-8", errors="replace") as file:
            source = file.read()
        return bool(_DISCOUNTS.search(source) and _WRITES_A_CELL.search(source))
    return not path.startswith((_STANDARD_LIBRARY, _OWN_CODE, "<frozen"))


def follow_imports() -> None:
    """Rewrite the user's modules, and installed learners, as they are imported from now on."""
    plain = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        if not _is_followed(loader.path):
            return plain(loader, name)
        return rewritten(loader.get_data(loader.path), loader.path)

    SourceFileLoader.get_code = get_code  # type: ignore[assignment,method-assign]


@contextmanager
def following(function: Any) -> Iterator[None]:
    """Give the functions that a callable can reach their rewritten code, for a while."""
    replaced = [(each, each.__code__) for each in _reachable(function)]
    try:
        for each, code in replaced:
            each.__code__ = _twin(code) or code
        yield
    finally:
        for each, code in replaced:
            each.__code__ = code


def _reachable(start: Any) -> list[FunctionType]:
    """Through globals that are named, closures, classes and objects, but not into libraries."""
    found, seen, unvisited = [], set(), [start]
    while unvisited:
        each = unvisited.pop()
        if id(each) in seen:
            continue
        seen.add(id(each))
        if isinstance(each, FunctionType):
            unvisited += [vars(each), each.__closure__, each.__defaults__, each.__kwdefaults__]
            if _is_followed_file(each.__code__.co_filename):
                found.append(each)
                unvisited += _named_by(each)
        elif isinstance(each, type):
            unvisited += [*each.__bases__, *vars(each).values()] if _is_own_class(each) else []
        elif not isinstance(each, type(sys)):
            unvisited += (
                gc.get_referents(each)[: vectors.LONGEST_ROW] if _may_hold_code(each) else []
            )
    return found


def _is_followed_file(path: str) -> bool:
    return bool(linecache.getlines(path)) if not os.path.isfile(path) else _is_followed(path)


def _is_own_class(kind: type) -> bool:
    functions = [each for base in kind.__mro__ for each in vars(base).values()]
    codes = [each.__code__ for each in functions if isinstance(each, FunctionType)]
    return any(_is_followed_file(code.co_filename) for code in codes)


def _may_hold_code(value: Any) -> bool:
    library = type(value).__module__
    return library in ("builtins", "functools") or _is_own_class(type(value))


def _named_by(function: FunctionType) -> list[Any]:
    names = {name for code in _within(function.__code__) for name in code.co_names}
    named = [function.__globals__[name] for name in names & function.__globals__.keys()]
    named += [sys.modules[name] for name in names & sys.modules.keys()]
    modules = [each for each in named if isinstance(each, type(sys))]
    for module in modules:
        members = [vars(module)[name] for name in names & vars(module).keys()]
        modules += [each for each in members if isinstance(each, type(sys)) and each not in modules]
        named += members
    return named


def _within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _within(constant)


def _twin(code: CodeType) -> CodeType | None:
    """The rewritten code of a function, if its source is at hand and is still what was compiled."""
    source = "".join(linecache.getlines(code.co_filename))
    for plain, twin in _compiled_both_ways(source, code.co_filename):
        same = (plain.co_name, plain.co_firstlineno) == (code.co_name, code.co_firstlineno)
        if same and plain.co_code == code.co_code and plain.co_names == code.co_names:
            constants = [
                [c for c in each.co_consts if not isinstance(c, CodeType)] for each in (plain, code)
            ]
            if constants[0] == constants[1] and twin.co_freevars == code.co_freevars:
                return twin
    return None


@cache
def _compiled_both_ways(source: str, path: str) -> list[tuple[CodeType, CodeType]]:
    try:
        codes = compile(source, path, "exec", dont_inherit=True), rewritten(source, path)
    except (SyntaxError, ValueError):
        return []
    plain, twins = (
        sorted(_within(code), key=lambda c: (c.co_firstlineno, c.co_name)) for code in codes
    )
    return list(zip(plain, twins)) if len(plain) == len(twins) else []

"""Every form of fault: those in the registry, and those that are worded where they are found."""

import ast
import pkgutil
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib import import_module
from inspect import isfunction
from pathlib import Path
from typing import Any

from qoracle.oracle import faults
from qoracle.oracle.faults import Fault
from qoracle.oracle.faults.arithmetic import mismatch
from qoracle.oracle.faults.loops import never_drawn, skipped
from qoracle.oracle.faults.targets import CLIPPED_VALUE

BLANK = "…"
"""Stands for the part of a message that depends on the code being checked."""

_MADE_DURING_A_CHECK = (
    skipped(BLANK),
    never_drawn(BLANK),
    replace(CLIPPED_VALUE, message=f"the {BLANK} is clipped to [{BLANK}, {BLANK}]"),
    *(
        replace(
            mismatch(name, 0, 0), message=f"the code uses {name} = {BLANK}, not the claimed {BLANK}"
        )
        for name in "αγ"
    ),
)


@cache
def all_faults() -> tuple[Fault, ...]:
    """The forms, in the order of the modules that define them."""
    named = (value for value in _registered() if isinstance(value, Fault))
    return tuple(dict.fromkeys([*named, *_worded_in_place(), *_MADE_DURING_A_CHECK]))


def _registered() -> Iterator[Any]:
    for module in pkgutil.iter_modules(faults.__path__, f"{faults.__name__}."):
        yield from vars(import_module(module.name)).values()


def _worded_in_place() -> Iterator[Fault]:
    """What each call such as `wrong_row("…")` makes, wherever in the oracle it stands."""
    makers = {
        value.__name__: value
        for value in _registered()
        if isfunction(value) and value.__annotations__ == {"message": str, "return": Fault}
    }
    for file in sorted(Path(faults.__file__).parents[1].rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            match node:
                case ast.Call(ast.Name(name) | ast.Attribute(_, name), [ast.Constant(message)]):
                    if name in makers:
                        yield makers[name](message)

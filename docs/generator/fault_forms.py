"""Every form of fault in the registry."""

import pkgutil
from dataclasses import replace
from functools import cache
from importlib import import_module

from qoracle.oracle import faults
from qoracle.oracle.faults import Fault
from qoracle.oracle.faults.arithmetic import mismatch
from qoracle.oracle.faults.loops import never_drawn, skipped

BLANK = "…"
"""Stands for the part of a message that depends on the code being checked."""

_MADE_DURING_A_CHECK = (
    skipped(BLANK),
    never_drawn(BLANK),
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
    found = pkgutil.iter_modules(faults.__path__, f"{faults.__name__}.")
    values = (value for module in found for value in vars(import_module(module.name)).values())
    named = (value for value in values if isinstance(value, Fault))
    return tuple(dict.fromkeys([*named, *_MADE_DURING_A_CHECK]))

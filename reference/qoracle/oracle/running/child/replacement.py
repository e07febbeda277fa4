"""Putting a function of ours in the place of a built-in one."""

from __future__ import annotations

import sys
from functools import update_wrapper
from typing import Any, Callable

# These define the built-in functions, or load modules with them.
_LEFT_ALONE = ("posix", "nt", "_io", "_frozen_importlib", "importlib._", "zipimport", "_qoracle")


class Replacement:
    """Like a built-in function, and unlike one of Python, it is not bound when a class holds it."""

    def __init__(self, original: Any, function: Callable[..., Any]) -> None:
        update_wrapper(self, original, updated=())
        self.original, self._function = original, function

    def __call__(self, /, *args: Any, **named: Any) -> Any:
        return self._function(*args, **named)

    def __reduce__(self) -> str:
        return str(self.original.__name__)


def replace_everywhere(replacements: list[Replacement]) -> None:
    """Also where a module or a class took its own reference, as `pathlib` does up to 3.10."""
    by_identity = {id(each.original): each for each in replacements}
    for name, module in list(sys.modules.items()):
        if name in _LEFT_ALONE[:3] or name.startswith(_LEFT_ALONE[3:]):
            continue
        members = list(getattr(module, "__dict__", {}).values())
        classes = [each for each in members if issubclass(type(each), type)]
        for holder in (module, *classes):
            for key, value in list(getattr(holder, "__dict__", {}).items()):
                if id(value) in by_identity:
                    setattr(holder, key, by_identity[id(value)])

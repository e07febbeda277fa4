"""Telling an error after training, or in showing its result, from one that cut training short."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Iterable

from .sites import loops

Stack = dict[tuple[str, str, int], int]
"""The line that each function of a call stack had reached."""

_DISPLAYS = ("tkinter", "turtle", "pygame", "pyglet", "matplotlib", "cv2", "imageio", "moviepy")
_OF_THE_MACHINE = ("ImportError", "EOFError", "DependencyNotInstalled", "TclError")


def current_stack() -> Stack:
    """Where the program is now."""
    return _stack(traceback.walk_stack(sys._getframe()))


def loops_around(stack: Stack) -> list[int]:
    """The places in `passes` of the loops that are under way."""
    return [
        place
        for (file, _, _), line in stack.items()
        for first, last, place in loops.get(file, ())
        if first <= line <= last
    ]


def _stack(frames: Iterable[tuple[object, int]]) -> Stack:
    codes = ((frame.f_code, line) for frame, line in frames)  # type: ignore[attr-defined]
    return {(code.co_filename, code.co_name, code.co_firstlineno): line for code, line in codes}


def is_after_training(error: BaseException, updates: list[Stack]) -> bool:
    """Whether it came from outside every loop that holds an update, or for want of a screen."""
    failed = _stack(traceback.walk_tb(error.__traceback__))
    if any(kind.__name__ in _OF_THE_MACHINE for kind in type(error).__mro__):
        return True
    if any(
        name in file or function == "render" for file, function, _ in failed for name in _DISPLAYS
    ):
        return True
    return not any(
        first <= min(line, failed[function]) and max(line, failed[function]) <= last
        for stack in updates
        for function, line in stack.items()
        if function in failed
        for first, last, _ in loops.get(function[0], ())
    )

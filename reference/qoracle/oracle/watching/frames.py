"""Finding the user's running code, and naming its lines."""

import linecache
import re
import sys
from pathlib import Path
from types import FrameType
from typing import Any

from qoracle.oracle.inference.evidence.authors import author
from qoracle.oracle.inference.evidence.finder import Scopes

_LIVE_CELL = re.compile(r"ipykernel_\d+|<ipython-input-")
_MAX_STATEMENT_LINES = 8


def running_frames() -> list[FrameType]:
    """The user's frames, innermost first, after those of any library that the user called."""
    frames: list[FrameType] = []
    reached = False
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        wrote = author(frame.f_code.co_filename)
        reached = reached or wrote == "user"
        if wrote == "user" or (wrote == "library" and not reached):
            frames.append(frame)
        frame = frame.f_back
    return frames


def running_scopes() -> Scopes:
    """The variables of those frames."""
    return Scopes(frames=running_frames())


def calling_place() -> tuple[object, ...]:
    """The line that called an environment's `step`, and the two calls that led to it."""
    # Between it and here lie the hook and three of the watcher's methods, or more.
    frame: Any = sys._getframe(5)
    while author(filename := frame.f_code.co_filename) == "system" and frame.f_back:
        frame = frame.f_back
    caller = frame.f_back or frame
    return filename, frame.f_lineno, caller.f_lineno, (caller.f_back or caller).f_lineno


def local_variables(code: object) -> Any:
    """The variables of a function that is running; none if it is not."""
    frame: FrameType | None = sys._getframe(2)
    while frame is not None and frame.f_code is not code:
        frame = frame.f_back
    return {} if frame is None else frame.f_locals


def line_text(filename: str, number: int) -> str:
    """`train.py, line 12: q[s, a] += …`, with the whole of a statement that spans lines."""
    statement = ""
    for line in linecache.getlines(filename)[number - 1 :][:_MAX_STATEMENT_LINES]:
        statement += ("" if statement.endswith(("(", "[")) else " ") + line.strip().rstrip("\\")
        opened = sum(map(statement.count, "([{")) - sum(map(statement.count, ")]}"))
        if opened <= 0 and not line.rstrip().endswith("\\"):
            break
    place = "the cell" if _LIVE_CELL.search(filename) else Path(filename).name
    return f"{place}, line {number}: {statement.strip()}".removesuffix(": ")

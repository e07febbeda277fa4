"""Following the user's code between two calls of the environment, for a sample of steps."""

import sys
from collections.abc import Callable, Hashable
from contextlib import suppress
from types import FrameType
from typing import Any

import numpy as np

from qoracle.oracle.inference.evidence.authors import author
from qoracle.oracle.watching.frames import running_frames
from qoracle.oracle.watching.moves import frozen

# After the last step comes the rest of the script, which must not run under a trace.
_MAX_EVENTS = 300
_MAX_KEY_PARTS = 16
_MAX_KEY_LETTERS = 400
_SCALARS = (int, float, np.number, np.bool_)
_KEY_TYPES = (*_SCALARS, tuple, list, np.ndarray, str, bytes)

Sightings = dict[Hashable, Any]
"""Values that could be a state's key, by the variable or the call that held them."""


class Tracer:
    """Reports the lines that run, and collects what could be keys. It yields to a debugger."""

    def __init__(self) -> None:
        self._frames: list[FrameType] = []
        self._after_line: Callable[[tuple[str, int]], None] | None = None
        self._sightings: Sightings | None = None
        self._line = ("", 0)
        self._events_left = 0

    def start(
        self, after_line: Callable[[tuple[str, int]], None] | None, sightings: Sightings | None
    ) -> None:
        """Follow the code that is running, until `stop`."""
        self._after_line, self._sightings = after_line, sightings
        if sys.gettrace() is not None:
            return
        self._frames = [f for f in running_frames() if author(f.f_code.co_filename) == "user"]
        for frame in self._frames:
            frame.f_trace, frame.f_trace_lines = self._event, after_line is not None
        if self._frames:
            self._line = self._frames[0].f_code.co_filename, self._frames[0].f_lineno
            self._events_left = _MAX_EVENTS
            sys.settrace(self._call)

    def stop(self) -> None:
        """Report the line that is running and the variables as they stand, and leave."""
        if self._events_left:
            frames, after_line, sightings = self._frames, self._after_line, self._sightings
            self.leave()
            if after_line:
                after_line(self._line)
            if sightings is not None:
                for frame in frames[:2]:
                    _collect(frame, id(frame.f_code), sightings)

    def leave(self) -> None:
        """Leave the code as it was."""
        if sys.gettrace() == self._call:
            sys.settrace(None)
        for frame in self._frames:
            frame.f_trace, frame.f_trace_lines = None, True
        self._frames, self._after_line, self._sightings, self._events_left = [], None, None, 0

    def _call(self, frame: FrameType, _event: str, _value: Any) -> Any:
        code = frame.f_code
        if author(code.co_filename) != "user" or code.co_name.endswith(("comp>", "<genexpr>")):
            return None
        frame.f_trace_lines = self._after_line is not None
        return self._event

    def _event(self, frame: FrameType, event: str, value: Any) -> Any:
        # Whatever a trace function raises is raised in the user's code.
        with suppress(Exception):
            self._observe(frame, event, value)
        if self._events_left <= 1:
            self.leave()
            return None
        self._events_left -= 1
        return self._event

    def _observe(self, frame: FrameType, event: str, value: Any) -> None:
        if self._after_line:
            self._after_line(self._line)
            # After a return, the rest of the caller's line runs.
            running = frame.f_back if event == "return" and frame.f_back else frame
            if author(running.f_code.co_filename) == "user":
                self._line = running.f_code.co_filename, running.f_lineno
        if event != "return":
            return
        place: Hashable = id(frame.f_code)
        if frame in self._frames:
            # A frame that is held keeps its variables alive, and its files open.
            self._frames.remove(frame)
        elif caller := frame.f_back:
            # A function may be called for this state and for the next, so calls are told apart.
            place = place, caller.f_lasti, caller.f_back and caller.f_back.f_lasti
        if self._sightings is not None:
            _collect(frame, place, self._sightings, value)


def _collect(frame: FrameType, place: Hashable, sightings: Sightings, returned: Any = None) -> None:
    for name, value in (*frame.f_locals.items(), ("return", returned)):
        if (
            issubclass(type(value), _KEY_TYPES)
            and _could_be_key(value)
            and not name.startswith("__")
        ):
            sightings[place, name] = frozen(value)


def _could_be_key(value: Any) -> bool:
    if isinstance(value, _SCALARS):
        return True
    if isinstance(value, tuple | list):
        return 0 < len(value) <= _MAX_KEY_PARTS and isinstance(value[0], (*_SCALARS, str, tuple))
    if isinstance(value, np.ndarray):
        return value.size <= _MAX_KEY_PARTS and value.dtype.kind in "biuf"
    return isinstance(value, str | bytes) and len(value) <= _MAX_KEY_LETTERS

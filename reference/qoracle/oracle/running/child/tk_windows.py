"""Tk without waiting: a game that trains in `after` callbacks runs, and `mainloop` then returns."""

from __future__ import annotations

import heapq
from itertools import count
from typing import Any


def hide_windows(tkinter: Any) -> None:
    """Windows stay hidden, and timers fire in their order without delay."""
    timers: list[tuple[float, int, Any, tuple[Any, ...]]] = []
    numbers, now = count(), 0.0
    is_looping = False
    create, destroy = tkinter.Tk.__init__, tkinter.Tk.destroy

    def hidden(window: Any, *args: Any, **named: Any) -> None:
        create(window, *args, **named)
        if window.tk.call("info", "commands", "wm"):
            window.withdraw()

    def after(_widget: Any, ms: Any, func: Any = None, *args: Any) -> str | None:
        if func is None:
            return None
        number = next(numbers)
        heapq.heappush(timers, (now + (0 if ms == "idle" else float(ms)), number, func, args))
        return f"after#{number}"

    def after_cancel(_widget: Any, id: str) -> None:
        timers[:] = sorted(timer for timer in timers if f"after#{timer[1]}" != id)

    def mainloop(*_args: Any, **_named: Any) -> None:
        nonlocal now, is_looping
        is_looping = True
        while timers and is_looping:
            now, _, function, args = heapq.heappop(timers)
            function(*args)

    def leave(_widget: Any) -> None:
        nonlocal is_looping
        is_looping = False

    def closed(window: Any) -> None:
        timers.clear()
        destroy(window)

    tkinter.Tk.__init__, tkinter.Tk.destroy = hidden, closed
    tkinter.Misc.after, tkinter.Misc.after_cancel, tkinter.Misc.quit = after, after_cancel, leave
    tkinter.mainloop = tkinter.Misc.mainloop = mainloop

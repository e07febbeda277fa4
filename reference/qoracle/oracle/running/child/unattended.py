"""Running a subject with nobody at the screen: no window opens, and nothing waits."""

from __future__ import annotations

import builtins
import os
import sys
import threading
import time
from functools import wraps
from itertools import count
from typing import Any, Callable

from .callers import calling_frame
from .imports import after_import
from .replacement import Replacement

# A script may pause once for each episode that it shows. One that asks more often wants an answer.
_MAX_PROMPTS = 1_000
_ESCAPE_KEY = 27


def run_unattended(is_users: Callable[[str], bool]) -> None:
    """From now on, in this process. `is_users` tells the user's files from a library's."""
    os.environ.update(MPLBACKEND="Agg", SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
    after_import("matplotlib", lambda library: setattr(library, "use", _nothing))
    after_import("matplotlib.pyplot", _quiet_pyplot)
    after_import("pygame", _quiet_pygame)
    after_import("cv2", _quiet_opencv)
    after_import("tkinter", _quiet_tk)
    after_import("gym", _quiet_environments)
    after_import("gymnasium", _quiet_environments)
    prompts, sleep = count(), time.sleep

    def press_enter(prompt: object = "") -> str:
        print(prompt)
        if next(prompts) >= _MAX_PROMPTS:
            raise EOFError("the script waits for an answer, and nobody is there to type one")
        return ""

    def skip_pause(seconds: float) -> None:
        # A pause in a library, or while a thread works, may be waiting for something.
        main = threading.main_thread()
        working = any(not each.daemon for each in threading.enumerate() if each is not main)
        is_idle = threading.current_thread() is main and not working
        sleep(0 if is_idle and is_users(calling_frame().f_code.co_filename) else seconds)

    builtins.input = Replacement(input, press_enter)
    time.sleep = Replacement(sleep, skip_pause)


def _nothing(*_args: Any, **_named: Any) -> None:
    return None


def _quiet_pyplot(pyplot: Any) -> None:
    def show(*_args: Any, block: bool | None = None) -> None:
        # A blocking `show` returns when its windows have been closed.
        if block or (block is None and not pyplot.isinteractive()):
            pyplot.close("all")

    switch = pyplot.switch_backend
    pyplot.switch_backend = wraps(switch)(lambda _backend: switch("agg"))
    pyplot.show, pyplot.pause, pyplot.waitforbuttonpress = show, _nothing, _nothing
    pyplot.ginput = lambda *_args, **_named: []


def _quiet_pygame(pygame: Any) -> None:
    if not hasattr(pygame, "time"):
        return

    class Clock:
        """Says that each frame took as long as was asked for."""

        _milliseconds = 1

        def tick(self, framerate: float = 0) -> int:
            self._milliseconds = max(1, round(1000 / framerate)) if framerate else 1
            return self._milliseconds

        def get_time(self) -> int:
            return self._milliseconds

        def get_fps(self) -> float:
            return 1000 / self._milliseconds

        tick_busy_loop, get_rawtime = tick, get_time

    pygame.Clock = pygame.time.Clock = Clock
    pygame.time.wait = pygame.time.delay = lambda milliseconds: milliseconds


def _quiet_opencv(cv2: Any) -> None:
    windows = ("namedWindow", "moveWindow", "resizeWindow", "destroyWindow", "destroyAllWindows")
    vars(cv2).update(dict.fromkeys(("imshow", *windows), _nothing))
    # Waiting without end is waiting for a key, so one is pressed.
    cv2.waitKey = cv2.waitKeyEx = lambda delay=0: -1 if delay > 0 else _ESCAPE_KEY


def _quiet_tk(tkinter: Any) -> None:
    from .tk_windows import hide_windows

    hide_windows(tkinter)


def _quiet_environments(library: Any) -> None:
    """Patch `render` in each of the library's own environments, now and as they are defined."""
    base = getattr(library, "Env", None)
    if not isinstance(base, type):
        return

    def patch(kind: Any) -> None:
        if kind.__module__.partition(".")[0] == library.__name__ and "render" in vars(kind):
            kind.render = _without_window(kind.render, hasattr(base, "render_mode"))

    def patch_module(module: Any) -> None:
        for value in list(vars(module).values()):
            is_defined_here = isinstance(value, type) and value.__module__ == module.__name__
            if is_defined_here and base in value.__mro__:
                patch(value)

    for name, module in list(sys.modules.items()):
        if name.startswith(f"{library.__name__}.envs."):
            patch_module(module)
    after_import(f"{library.__name__}.envs.*", patch_module)


def _without_window(render: Callable[..., Any], has_modes: bool) -> Callable[..., Any]:
    """A window returns nothing, needs a screen and holds each step for a part of a second."""

    @wraps(render)
    def rendered(env: Any, *args: Any, **named: Any) -> Any:
        asked = named.get("mode", args[0] if args else None)
        # Up to Gym 0.25, a call without a mode meant a window.
        is_older = not has_modes or "mode" in render.__code__.co_varnames
        mode = asked or getattr(env, "render_mode", None) or ("human" if is_older else None)
        return None if mode == "human" else render(env, *args, **named)

    return rendered

"""Running a script with nobody at the screen: no window opens, and nothing waits."""

import builtins
import os
import sys
import threading
import time
from itertools import count
from typing import Any

from qoracle.oracle.inference.evidence.authors import author
from qoracle.oracle.watching.imports import after_import

_MAX_PROMPTS = 10_000


def run_unattended() -> None:
    """From now on, in this process."""
    os.environ |= {"MPLBACKEND": "Agg", "SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
    after_import("matplotlib", lambda library: setattr(library, "use", _nothing))
    after_import("matplotlib.pyplot", _show_nothing)
    prompts, sleep = count(), time.sleep

    def press_enter(prompt: object = "") -> str:
        print(prompt)
        if next(prompts) > _MAX_PROMPTS:
            raise EOFError("the script waits for an answer, and nobody is there to type one")
        return ""

    def skip_pause(seconds: float) -> None:
        # A pause in a library, or while a thread works, may be waiting for something.
        own = author(sys._getframe(1).f_code.co_filename) == "user"
        working = any(
            not t.daemon for t in threading.enumerate() if t is not threading.main_thread()
        )
        sleep(0 if own and not working else seconds)

    builtins.input = press_enter
    time.sleep = skip_pause  # type: ignore[assignment]


def _nothing(*_args: Any, **_named: Any) -> None:
    return None


def _show_nothing(pyplot: Any) -> None:
    def show(*_args: Any, block: bool | None = None) -> None:
        # A blocking `show` returns when its windows have been closed.
        if block or (block is None and not pyplot.isinteractive()):
            pyplot.close("all")

    pyplot.show, pyplot.pause, pyplot.waitforbuttonpress = show, _nothing, _nothing

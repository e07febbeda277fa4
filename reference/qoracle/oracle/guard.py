"""Calling a subject so that its exceptions, exits, prints and hangs cannot spoil the report."""

import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from pathlib import Path

from qoracle.oracle.claim import Claim
from qoracle.oracle.report import Report

DEFAULT_TIMEOUT = 30.0
OWN_CODE = str(Path(__file__).parents[1])
# A subject with a bare `except` swallows the interruption, so it is repeated.
_SECONDS_BETWEEN_INTERRUPTIONS = 0.05
_ENTRANCES = (__file__, contextmanager.__code__.co_filename)


class Crash(Exception):
    """The subject raised, exited, hung or returned nonsense."""

    def __init__(
        self, summary: str, traceback: str | None = None, needed: tuple[str, ...] = ()
    ) -> None:
        super().__init__(summary)
        self.summary, self.traceback, self.needed = summary, traceback, needed

    def report(self, claim: Claim) -> Report:
        """The `crashed` verdict."""
        return Report(
            "crashed", claim.rule, self.summary, needed=self.needed, traceback=self.traceback
        )


class InternalError(Exception):
    """qoracle's own code failed in the subject's process. A guard never takes it for a `Crash`."""

    def __init__(self, summary: str, traceback: str | None = None) -> None:
        super().__init__(summary)
        self.summary = summary
        self.traceback = traceback


class _TimeIsUp(BaseException):
    """Not an `Exception`, so that the subject's own handlers let it pass."""


class Guard:
    """A time limit shared by every call of one subject. Only the subject's own time counts.

    Attributes:
        interrupts: Whether a call is interrupted when the time is up. Whoever runs the subject in
            another process turns this off, and watches `left`.
    """

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.interrupts = True
        self._unspent = seconds
        self._since: float | None = None

    @property
    def left(self) -> float:
        """The seconds that the subject may still take."""
        return self._unspent - (0 if self._since is None else time.monotonic() - self._since)

    @property
    def is_spent(self) -> bool:
        """Whether the subject has had all its time."""
        return self.left <= 0

    @contextmanager
    def running(self) -> Iterator[None]:
        """Run the subject's code inside this. Whatever goes wrong comes out as a `Crash`."""
        limit = _interrupted_after(self.left) if self.interrupts else nullcontext()
        try:
            with self.timed(), redirect_stdout(sys.stderr), limit:
                yield
        except (KeyboardInterrupt, Crash, InternalError):
            raise
        except _TimeIsUp as error:
            raise Crash(too_late(self.seconds), subject_traceback(error)) from None
        except SystemExit as error:
            raise Crash(f"it called exit({error.code!r})", subject_traceback(error)) from None
        except BaseException as error:
            raise Crash(f"it raised {type(error).__name__}", subject_traceback(error)) from None

    @contextmanager
    def timed(self) -> Iterator[None]:
        """Count the time inside this as the subject's. It may be nested."""
        if self._since is not None:
            yield
            return
        self._since = time.monotonic()
        try:
            yield
        finally:
            self._unspent, self._since = self.left, None

    @contextmanager
    def paused(self) -> Iterator[None]:
        """The time inside this is qoracle's own, even within `timed`."""
        began = time.monotonic()
        try:
            yield
        finally:
            if self._since is not None:
                self._since += time.monotonic() - began


def too_late(seconds: float) -> str:
    """The summary for a subject that ran out of time."""
    return f"it did not finish in {seconds:g} s (--timeout allows more)"


def subject_traceback(error: BaseException) -> str:
    """The traceback with the oracle's own frames left out."""
    shown = traceback.TracebackException.from_exception(error)
    hidden = (OWN_CODE, "<frozen", "<qoracle", contextmanager.__code__.co_filename)
    shown.stack[:] = [frame for frame in shown.stack if not frame.filename.startswith(hidden)]
    if isinstance(error, _TimeIsUp):
        return "".join(["Still running (most recent call last):\n", *shown.stack.format()])
    return "".join(shown.format())


@contextmanager
def _interrupted_after(seconds: float) -> Iterator[None]:
    """Raise in this thread, at its next line of Python. A call of compiled code ends first."""
    import ctypes

    raise_in, thread = ctypes.pythonapi.PyThreadState_SetAsyncExc, threading.get_ident()
    # Releasing a bare lock is one step, which the interruption cannot cut in half.
    running = threading.Lock()
    running.acquire()

    def watch() -> None:
        wait = max(seconds, 1e-3)
        while not running.acquire(timeout=wait) and running.locked():
            # On the way in or out of the guard, nothing would catch it.
            frame = sys._current_frames().get(thread)
            if frame and frame.f_code.co_filename not in _ENTRANCES:
                raise_in(ctypes.c_ulong(thread), ctypes.py_object(_TimeIsUp))
            wait = _SECONDS_BETWEEN_INTERRUPTIONS

    watcher = threading.Thread(target=watch, daemon=True)
    try:
        watcher.start()
        yield
    finally:
        running.release()
        # An interruption that is already on its way arrives here, and not in the caller.
        watcher.join()

"""Stopping by an exception, so that child processes are ended and drafts are removed."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_STOPPING = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]
# Long enough for the finaliser that swallowed an interrupt to have returned.
_RESEND_SECONDS = 0.01


@contextmanager
def stopping_on_signals(received: list[int]) -> Iterator[None]:
    """Raise `KeyboardInterrupt` at Ctrl-C, SIGTERM or SIGHUP, and add its number to `received`."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def stop(number: int, _frame: object) -> None:
        received.append(number)
        # A closing terminal signals twice, and the second must not cut the cleaning up short.
        if number == signal.SIGINT or not isinstance(sys.exception(), KeyboardInterrupt):
            raise KeyboardInterrupt

    def resend(lost: "sys.UnraisableHookArgs") -> None:
        # Python drops what a `__del__` raises, and Z3's terms spend much of their time in one.
        if received and lost.exc_type is KeyboardInterrupt:
            threading.Timer(_RESEND_SECONDS, signal.raise_signal, received[:1]).start()
        else:
            report_unraisable(lost)

    # Under nohup, or in a script's background job, a signal is ignored on purpose.
    heeded = [number for number in _STOPPING if signal.getsignal(number) != signal.SIG_IGN]
    handlers = {number: signal.signal(number, stop) for number in heeded}
    report_unraisable, sys.unraisablehook = sys.unraisablehook, resend
    try:
        yield
    finally:
        sys.unraisablehook = report_unraisable
        for number, handler in handlers.items():
            signal.signal(number, handler)

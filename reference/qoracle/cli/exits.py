"""How a command ends when it does not reach its answer. Status 1 is kept for a verdict."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import click

from qoracle.cli.signals import stopping_on_signals
from qoracle.text import printable_lines
from qoracle_spec.errors import InputError

# Shells report a death by signal n as 128 + n. Windows has no name for SIGPIPE, which is 13.
_BY_SIGNAL = 128
_INTERRUPTED, _CLOSED_PIPE = _BY_SIGNAL + 2, _BY_SIGNAL + 13


class _BadInput(click.ClickException):
    exit_code = 2


class _NoAnswer(click.ClickException):
    exit_code = 3


@contextmanager
def exit_statuses() -> Iterator[None]:
    """Give bad input, signals, a closed pipe and qoracle's own errors each their status."""
    received: list[int] = []
    try:
        with stopping_on_signals(received):
            yield
            # Otherwise a closed pipe would show only as Python shuts down.
            print(end="", flush=True)
    except BaseException as error:
        # Compiled libraries turn an interrupt into errors of their own, such as ImportError.
        raise (SystemExit(_BY_SIGNAL + received[0]) if received else _ending(error)) from None


def _ending(error: BaseException) -> BaseException:
    if isinstance(error, click.ClickException | click.exceptions.Exit | SystemExit):
        return error
    if isinstance(error, InputError):
        return _BadInput(printable_lines(str(error)))
    if isinstance(error, KeyboardInterrupt):
        return SystemExit(_INTERRUPTED)
    if isinstance(error, BrokenPipeError):
        # Python flushes both streams on its way out, and would complain again.
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return SystemExit(_CLOSED_PIPE)
    details = printable_lines("".join(traceback.format_exception(error)).rstrip())
    return _NoAnswer(f"qoracle itself failed, which says nothing about your work.\n{details}")

"""The life of the child: shut the subject in, do the task, and say how it ended."""

from __future__ import annotations

import faulthandler
import importlib
import marshal
import os
import signal
import sys
import traceback
from contextlib import suppress
from typing import Any

from .bootstrap import PACKAGE
from .channel import ENDING, Channel
from .containment import contain
from .program import Program
from .unattended import run_unattended

JOB, STACK = "job", "stack"
"""Files in the private folder: what to do, and where the subject was when it hung or died."""
STACK_SIGNAL = getattr(signal, "SIGUSR2", None)
"""Where there are signals, this gets a stack even from compiled code that holds the GIL."""


def serve(folder: str) -> None:
    """Do the job that the parent left in the private folder."""
    with open(os.path.join(folder, JOB), "rb") as file:
        job = marshal.load(file)
    stack = os.open(os.path.join(folder, STACK), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    faulthandler.enable(stack)
    if STACK_SIGNAL is not None:
        faulthandler.register(STACK_SIGNAL, stack)
    channel = Channel(lambda: faulthandler.dump_traceback(stack))
    streams: list[Any] = [sys.stdout, sys.stderr]
    for stream in streams:
        stream.reconfigure(line_buffering=True, errors="backslashreplace")
    ending = _ending(folder, job, channel)
    for stream in streams:
        with suppress(OSError, ValueError):
            stream.flush()
    channel.send(ending, ENDING)


def _ending(folder: str, job: dict[str, Any], channel: Channel) -> tuple[str, str, str | None]:
    program = None
    try:
        module, _, name = job["task"].partition(":")
        task = getattr(importlib.import_module(f"{PACKAGE}.{module}"), name)
        program = Program(job["subject"], contain(folder), channel)
        run_unattended(program.is_users)
        task(program, channel, job["options"])
    except BaseException as error:
        if channel.is_forked:
            raise
        if program is not None and program.has_raised(error):
            kind = "exited" if isinstance(error, SystemExit) else "raised"
            return (kind, *program.described(error))
        # A task that imports qoracle itself has that package's classes, which are not ours.
        if any(kind.__name__ in ("InputError", "BadInput") for kind in type(error).__mro__):
            return "bad-input", str(error), None
        summary = f"qoracle itself raised {type(error).__name__}: {error}"
        return "internal", summary, traceback.format_exc()
    return "finished", "it ran to its end", None

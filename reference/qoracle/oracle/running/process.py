"""Starting a task in the subject's interpreter, and hearing from it until the deadline."""

import marshal
import os
import queue
import signal
import subprocess
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from qoracle.oracle.guard import too_late
from qoracle.oracle.running.child import bootstrap
from qoracle.oracle.running.child.channel import CELL, DATA, ENDING, HEADER, WAITING, WHERE, frame
from qoracle.oracle.running.child.serving import JOB, STACK, STACK_SIGNAL
from qoracle.oracle.running.child.subprocesses import contained_environment
from qoracle.oracle.running.child.tracebacks import STILL_RUNNING
from qoracle.oracle.running.copying import FOR_PYTHON
from qoracle.oracle.running.interpreter import find_interpreter
from qoracle.oracle.running.magics import plain_python
from qoracle.oracle.running.pipes import CHUNK_BYTES
from qoracle.oracle.running.private_copy import PrivateCopy, private_copy
from qoracle.oracle.running.stacks import main_stack
from qoracle.oracle.running.subject import Setup, Subject
from qoracle_spec.errors import InputError

_STANDARD_ERROR = 2
# At most 4 MB wait to be judged, which is enough to keep both processes busy.
_CHUNKS_HELD = 64
# How soon it is noticed that the child has died while another process holds its pipe open.
_POLL_SECONDS = 0.1
# Even from a cold network disk, an interpreter starts within this.
_SECONDS_TO_START = 30.0
# Python lets another thread run every 5 ms, so this leaves room for a busy machine.
_SECONDS_FOR_A_STACK = 0.25
# Exit handlers may still save files, which matters only if those are kept.
_SECONDS_TO_EXIT = 5.0


@dataclass(frozen=True)
class Ending:
    """How a run ended. `internal` is a fault in qoracle, and never the subject's."""

    kind: Literal["finished", "raised", "exited", "timed-out", "died", "internal"]
    summary: str
    traceback: str | None = None


class Child:
    """A running task. Iterating gives what it sends; a loop may be left and begun again.

    Attributes:
        ending: None until the iteration has come to the end.
    """

    def __init__(
        self, copy: PrivateCopy, process: subprocess.Popen[bytes], subject: Subject, seconds: float
    ) -> None:
        self.ending: Ending | None = None
        self._copy, self._process, self._subject = copy, process, subject
        self._chunks: queue.Queue[tuple[bytes, float]] = queue.Queue(_CHUNKS_HELD)
        self._unread, self._offset, self._arrival = bytearray(), 0, 0.0
        self._sent_at: deque[float] = deque()
        self._waiting_since: float | None = None
        self._held_up, self._held_since = 0.0, 0.0
        self._is_closed = False
        self._forced_ending: Ending | None = None
        self._cpu_seconds = 0.0
        self.allow(seconds)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __iter__(self) -> Iterator[Any]:
        while self.ending is None:
            start = self._offset + HEADER.size
            if start <= len(self._unread):
                kind, size = HEADER.unpack_from(self._unread, self._offset)
                if start + size <= len(self._unread):
                    self._offset = start + size
                    data = marshal.loads(self._unread[start : self._offset])
                    if kind == DATA:
                        yield data
                    else:
                        self._handle(kind, data)
                    continue
            if not self._read_more():
                self.ending = self._forced_ending or self._death()

    def send(self, data: Any) -> None:
        """Send built-in values, which the task gets from `channel.receive()`."""
        if self._waiting_since is None:
            self._sent_at.append(time.monotonic())
        else:
            self._excuse(self._waiting_since, time.monotonic())
            self._waiting_since = None
        self._write(frame(DATA, data))

    def allow(self, seconds: float) -> None:
        """Move the deadline to so many seconds from now."""
        self._seconds, self._began = seconds, time.monotonic()
        self._deadline = self._began + seconds - self._held_up

    def cpu_seconds(self) -> float:
        """The processor time that the child has used so far."""
        import psutil

        if self._process.returncode is None:
            with suppress(psutil.Error):
                self._cpu_seconds = sum(psutil.Process(self._process.pid).cpu_times()[:4])
        return self._cpu_seconds

    def user_path(self, text: str) -> str:
        """Any text, with the user's own paths for those of the private copy."""
        return self._copy.overlay.user_text(text)

    def await_greeting(self, python: str) -> None:
        """Raise `InputError` unless it is a Python that is new enough."""
        greeting, until = bootstrap.GREETING.encode(), time.monotonic() + _SECONDS_TO_START
        # A start-up file of the environment may print before we do.
        while b"\n" not in (rest := self._unread.partition(greeting)[2]):
            chunk = b""
            with suppress(queue.Empty):
                chunk, _ = self._chunks.get(timeout=max(0, until - time.monotonic()))
            if not chunk or len(self._unread) > CHUNK_BYTES:
                raise InputError(f"--python {python}: it did not start as a Python interpreter")
            self._unread += chunk
        version, _, self._unread = rest.partition(b"\n")
        if tuple(map(int, version.split(b"."))) < bootstrap.OLDEST:
            oldest = ".".join(map(str, bootstrap.OLDEST))
            raise InputError(
                f"--python {python}: it is Python {version.decode().strip()}, "
                f"and a subject needs {oldest} or later"
            )
        self.allow(self._seconds)

    def close(self, may_exit: bool) -> None:
        """End it. With `may_exit`, one that has ended its task may first run its exit handlers."""
        if may_exit and self.ending is not None:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_SECONDS_TO_EXIT)
        self._is_closed = True
        self._copy.end_processes()
        with suppress(queue.Empty):
            while True:
                self._chunks.get_nowait()
        self._reader.join(_POLL_SECONDS)
        assert self._process.stdin
        self._process.stdin.close()

    def _read(self) -> None:
        """In a thread, since only some platforms can wait on a pipe with a time limit."""
        assert self._process.stdout
        with self._process.stdout as pipe:
            chunk = b"first"
            while chunk and not self._is_closed:
                chunk = pipe.read(CHUNK_BYTES)
                now = time.monotonic()
                self._held_since = now if self._chunks.full() else 0.0
                self._chunks.put((chunk, now))
                if self._held_since:
                    self._held_up += time.monotonic() - now
                    self._held_since = 0.0

    def _read_more(self) -> bool:
        """Wait for the next chunk. At the deadline the child is ended, and what it sent is read."""
        del self._unread[: self._offset]
        self._offset = 0
        while not self._is_closed:
            now = self._held_since or time.monotonic()
            left = self._deadline + self._held_up - now
            if left <= 0 and self._forced_ending is None:
                self._forced_ending = self._stop()
            try:
                wait = min(left, _POLL_SECONDS) if left > 0 else _POLL_SECONDS
                chunk, self._arrival = self._chunks.get(timeout=wait)
            except queue.Empty:
                if self._process.poll() is not None:
                    self._copy.end_processes()
                    self._reader.join(_POLL_SECONDS)
                    if self._chunks.empty():
                        break
            else:
                self._unread += chunk
                return bool(chunk)
        return False

    def _handle(self, kind: int, data: Any) -> None:
        if kind == WAITING and self._sent_at:
            self._excuse(self._arrival, self._sent_at.popleft())
        elif kind == WAITING:
            self._waiting_since = self._arrival
        elif kind == CELL:
            self._write(frame(CELL, plain_python(data)))
            self._excuse(self._arrival, time.monotonic())
        elif kind == ENDING:
            self.cpu_seconds()
            if data[0] == "bad-input":
                self.ending = Ending("finished", data[1])
                raise InputError(self.user_path(data[1]))
            self.ending = Ending(*data)

    def _excuse(self, since: float, until: float) -> None:
        """The child waited for us, which is not its own time."""
        self._deadline += max(0, until - max(since, self._began))

    def _write(self, unsent: bytes) -> None:
        assert self._process.stdin
        # If it has ended, the iteration will say how.
        with suppress(OSError, ValueError):
            while unsent:
                unsent = unsent[self._process.stdin.write(unsent) :]

    def _stop(self) -> Ending:
        if self._process.poll() is not None:
            return self._death()
        self.cpu_seconds()
        self._write(frame(WHERE))
        if not (stack := self._awaited_stack()) and STACK_SIGNAL is not None:
            self._process.send_signal(STACK_SIGNAL)
            stack = self._awaited_stack()
        self._copy.end_processes()
        shown = STILL_RUNNING + stack if stack else None
        return Ending("timed-out", too_late(self._seconds), shown)

    def _awaited_stack(self) -> str:
        until = time.monotonic() + _SECONDS_FOR_A_STACK
        while time.monotonic() < until:
            # The outermost frame of the main thread is written last.
            if os.path.basename(bootstrap.__file__) in self._dump():
                return self._stack()
            time.sleep(_SECONDS_FOR_A_STACK / 50)
        return self._stack()

    def _dump(self) -> str:
        path = Path(self._copy.overlay.folder, STACK)
        return path.read_text(errors="replace") if path.exists() else ""

    def _stack(self) -> str:
        return self.user_path(main_stack(self._dump(), self._subject))

    def _death(self) -> Ending:
        self.cpu_seconds()
        try:
            status = self._process.wait(_SECONDS_TO_EXIT)
        except subprocess.TimeoutExpired:
            self._copy.end_processes()
            return Ending("died", "it closed the pipe on which it reports to qoracle")
        how = f"status {status}"
        with suppress(ValueError):
            how = f"signal {signal.Signals(-status).name}"
        stack = self._stack()
        shown = f"Traceback (most recent call last):\n{stack}" if stack else None
        return Ending("died", f"its process ended with {how}", shown)


@contextmanager
def started(
    subject: Subject, task: str, options: Any, setup: Setup, seconds: float
) -> Iterator[Child]:
    """Run `task(program, channel, options)` in a private copy, which is gone afterwards.

    Args:
        task: `module:function`, relative to `qoracle.oracle`.
        options: Built-in values.
        seconds: How long the child may take, not counting the time that it waits for us.
    """
    python = find_interpreter(setup.python)
    with private_copy(subject.folder, subject.path, setup.keep, FOR_PYTHON) as copy:
        folder = copy.overlay.folder
        job = {"task": task, "options": options, "subject": _plain(subject)}
        Path(folder, JOB).write_bytes(frame(DATA, job)[HEADER.size :])
        errors = subprocess.DEVNULL if setup.quiet else _STANDARD_ERROR
        try:
            process = copy.start([python, bootstrap.__file__, folder], _variables(folder), errors)
        except OSError as error:
            raise InputError(f"--python {setup.python}: {error.strerror}") from None
        child = Child(copy, process, subject, seconds)
        try:
            child.await_greeting(setup.python or python)
            yield child
        finally:
            child.close(may_exit=setup.keep is not None)


def _variables(folder: str) -> dict[str, str]:
    """The child shuts itself in, once it has loaded its task."""
    variables = contained_environment(folder, os.environ)
    for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
        del variables[name]
    if entries := os.environ.get("PYTHONPATH"):
        variables["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, entries.split(os.pathsep)))
    return variables


def _plain(subject: Subject) -> dict[str, Any]:
    cells = None
    if subject.cells is not None:
        cells = [(c.number, c.source, plain_python(c.source), c.may_raise) for c in subject.cells]
    return {
        "label": subject.label,
        "path": subject.path and str(subject.path),
        "args": list(subject.args),
        "module": subject.module,
        "cells": cells,
        "first_imports": list(map(str, subject.first_imports)),
        "last_imports": list(map(str, subject.last_imports)),
    }

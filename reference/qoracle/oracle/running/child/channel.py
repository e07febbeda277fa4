"""The frames that the two processes exchange, and the child's end of the pipes."""

from __future__ import annotations

import _thread
import marshal
import os
import struct
from queue import SimpleQueue
from typing import Any, Callable

HEADER = struct.Struct("<BI")
"""A frame's kind, and the length of what follows."""
DATA, WAITING, ENDING, CELL, WHERE = range(5)
# The newest format that does not look for repeated objects, which is slow. Every Python reads it.
_MARSHAL_VERSION = 2


def frame(kind: int, data: Any = None) -> bytes:
    """Built-in values as bytes."""
    body = marshal.dumps(data, _MARSHAL_VERSION)
    return HEADER.pack(kind, len(body)) + body


class Channel:
    """Takes over standard input and output. The subject's prints then go to standard error."""

    def __init__(self, show_stack: Callable[[], None]) -> None:
        self._input, self._output = os.dup(0), os.dup(1)
        nothing = os.open(os.devnull, os.O_RDONLY)
        os.dup2(nothing, 0)
        os.close(nothing)
        os.dup2(2, 1)
        self.is_forked = False
        self._lock = _thread.allocate_lock()
        self._arrived: dict[int, SimpleQueue[Any]] = {DATA: SimpleQueue(), CELL: SimpleQueue()}
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._withdraw)
        # Unlike one of `threading`, this thread is not among those that a script may wait for.
        _thread.start_new_thread(self._listen, (show_stack,))

    def send(self, data: Any, kind: int = DATA) -> None:
        """Write built-in values at once, so that they survive if this process is killed."""
        if self.is_forked:
            return
        unsent = frame(kind, data)
        with self._lock:
            while unsent:
                unsent = unsent[os.write(self._output, unsent) :]

    def receive(self) -> Any:
        """Wait for what the parent sends next."""
        if self.is_forked:
            raise EOFError("only the subject's first process hears from qoracle")
        self.send(None, WAITING)
        return self._arrived[DATA].get()

    def translated(self, cell: str) -> str:
        """IPython's syntax as Python. The parent does it, since IPython may be missing here."""
        if self.is_forked:
            return cell
        self.send(cell, CELL)
        return str(self._arrived[CELL].get())

    def _listen(self, show_stack: Callable[[], None]) -> None:
        while header := self._read(HEADER.size):
            kind, size = HEADER.unpack(header)
            if not (body := self._read(size)):
                return
            if kind == WHERE:
                show_stack()
            else:
                self._arrived[kind].put(marshal.loads(body))

    def _read(self, size: int) -> bytes:
        """Exactly so many bytes, or none once the parent has gone."""
        parts = []
        while size:
            parts.append(os.read(self._input, size))
            if not parts[-1]:
                return b""
            size -= len(parts[-1])
        return b"".join(parts)

    def _withdraw(self) -> None:
        if not self.is_forked:
            self.is_forked = True
            os.close(self._input)
            os.close(self._output)

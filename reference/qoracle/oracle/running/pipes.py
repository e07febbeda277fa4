"""A process's three pipes, none of which can block us.

Each has a thread, since only some platforms can wait on a pipe with a time limit.
"""

import subprocess
import threading
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO

CHUNK_BYTES = 1 << 16  # what a pipe holds
# A program that writes faster than we read is made to wait after 1 MB.
_CHUNKS_HELD = 16


class Pipes:
    """Standard input, output and error."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._arrived: SimpleQueue[tuple[bool, bytes]] = SimpleQueue()
        self._outgoing: SimpleQueue[bytes] = SimpleQueue()
        self._room = threading.Semaphore(_CHUNKS_HELD)
        self._queued = self._written = 0
        self._open = 2
        self._is_closed = False
        threading.Thread(target=self._write, args=[process.stdin], daemon=True).start()
        for pipe, is_output in ((process.stdout, True), (process.stderr, False)):
            threading.Thread(target=self._read, args=[pipe, is_output], daemon=True).start()

    @property
    def are_open(self) -> bool:
        """Whether more may be read."""
        return self._open > 0

    @property
    def unsent(self) -> int:
        """The bytes that wait for room in the pipe."""
        return self._queued - self._written

    def write(self, data: bytes) -> None:
        """Send it when there is room. It is dropped if the process has stopped reading."""
        self._queued += len(data)
        self._outgoing.put(data)

    def end_input(self) -> None:
        """Close its input, after what has been written."""
        self._outgoing.put(b"")

    def read(self, seconds: float) -> tuple[bool, bytes] | None:
        """Whether the next chunk is of standard output, and the chunk. An empty one is the last."""
        try:
            is_output, chunk = self._arrived.get(timeout=max(0, seconds))
        except Empty:
            return None
        self._room.release()
        self._open -= not chunk
        return is_output, chunk

    def close(self) -> None:
        """Let the threads end, once the process has."""
        self._is_closed = True
        self._room.release(2)
        self.end_input()

    def _read(self, pipe: IO[bytes], is_output: bool) -> None:
        with pipe:
            chunk = b"first"
            while chunk and self._room.acquire() and not self._is_closed:
                chunk = pipe.read(CHUNK_BYTES)
                self._arrived.put((is_output, chunk))

    def _write(self, pipe: IO[bytes]) -> None:
        with pipe:
            while data := self._outgoing.get():
                size = len(data)
                # What it wrote before it stopped reading says more than a broken pipe does.
                with suppress(OSError):
                    while data:
                        data = data[pipe.write(data) :]
                self._written += size

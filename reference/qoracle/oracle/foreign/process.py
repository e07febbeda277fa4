"""Trading lines with a child process that may stall, babble or die at any moment."""

import codecs
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress

from qoracle.oracle.foreign.clock import Clock
from qoracle.oracle.guard import Crash, too_late
from qoracle.oracle.running.command import started_command
from qoracle.oracle.running.pipes import Pipes
from qoracle.oracle.running.subject import Setup
from qoracle.text import printable_lines

_LONGEST_LINE = 1_000_000
_SHOWN_CHARACTERS = 200
_TAIL_CHARACTERS, _TAIL_LINES = 2_000, 20
_SECONDS_BEFORE_A_HINT = 3.0
_SECONDS_TO_END = 1.0
_FLUSH = "End each message with a newline and flush standard output, as `fflush(stdout)` does."


class Process:
    """One run of a program. Its standard error is passed on, and the tail is kept for a crash."""

    def __init__(self, words: Sequence[str], clock: Clock, setup: Setup) -> None:
        self._clock, self._is_quiet = clock, setup.quiet
        self._stack = ExitStack()
        with clock.paused():
            self._copy, self._child = self._stack.enter_context(started_command(words, setup))
        self._pipes = Pipes(self._child)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._unread = self._sent = self._line = b""
        self._lines = 0
        self._tail = ""
        self._output_has_ended = False

    def send(self, line: bytes) -> None:
        """Write a line. What does not fit in the pipe goes while we wait for the answer."""
        self._sent, self._line = line, b""
        if self._pipes.unsent > _LONGEST_LINE:
            raise self.crash("it keeps writing without reading the answers")
        self._pipes.write(line + b"\n")

    def receive(self) -> bytes:
        """The next line that is not blank."""
        began, hinted = time.monotonic(), False
        while not self._clock.is_spent:
            line, newline, rest = self._unread.partition(b"\n")
            if len(line) > _LONGEST_LINE:
                raise self._unfinished(f"it wrote a line of more than {_LONGEST_LINE:,} bytes")
            if newline or (line and self._output_has_ended):
                self._unread, self._lines = rest, self._lines + 1
                if line.strip():
                    self._line = line
                    return line
            elif self._output_has_ended:
                raise self.crash(f"{self._ending()} when a line was due")
            else:
                self._pump(min(self._clock.left, _SECONDS_BEFORE_A_HINT))
                if not hinted and time.monotonic() - began >= _SECONDS_BEFORE_A_HINT:
                    print(f"qoracle: still waiting for the program. {_FLUSH}", file=sys.stderr)
                    hinted = True
        raise self._too_late(time.monotonic() - began)

    def crash(self, summary: str) -> Crash:
        """End the program, and show the last exchange and the tail of its standard error."""
        if self._line and self._output_has_ended:
            summary += f", and then {self._ending()}"
        self._copy.end_processes()
        self._wait_for_the_end(_SECONDS_TO_END / 10)
        shown = {"last sent": self._sent, f"its line {self._lines}": self._line}
        rows = [f"{name}: {_excerpt(line)}" for name, line in shown.items() if line]
        if tail := self._tail.rstrip().splitlines()[-_TAIL_LINES:]:
            rows += ["its standard error:", *(f"  {line}" for line in tail)]
        return Crash(summary, self._copy.overlay.user_text("\n".join(rows)) or None)

    def close(self) -> None:
        """Kill before closing its input, so that it cannot go on to save a half-trained table."""
        with self._clock.paused(), self._stack, closing(self._pipes):
            self._copy.end_processes()
            self._wait_for_the_end(_SECONDS_TO_END / 10)

    def _pump(self, seconds: float) -> None:
        """Wait until something can be read, and read it."""
        if (arrived := self._pipes.read(seconds)) is None:
            return
        is_output, chunk = arrived
        if is_output:
            self._unread += chunk
            self._output_has_ended = not chunk
        else:
            text = self._decoder.decode(chunk).replace("\r\n", "\n")
            self._tail = (self._tail + text)[-_TAIL_CHARACTERS:]
            if not self._is_quiet:
                sys.stderr.write(printable_lines(text.expandtabs()))

    def _wait_for_the_end(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while self._pipes.are_open and (left := until - time.monotonic()) > 0:
            if len(self._unread) > _LONGEST_LINE:
                return
            self._pump(left)

    def _ending(self) -> str:
        self._wait_for_the_end(_SECONDS_TO_END)
        try:
            status = self._child.wait(_SECONDS_TO_END)
        except subprocess.TimeoutExpired:
            return "it closed its standard output"
        with suppress(ValueError):
            return f"it was ended by {signal.Signals(-status).name}"
        return f"it ended with status {status}"

    def _too_late(self, silence: float) -> Crash:
        """A program that holds its output back lets go of it when its input ends."""
        seconds = self._clock.seconds
        if silence < min(_SECONDS_TO_END, seconds / 2):
            return self.crash(too_late(seconds))
        if self._unread.strip():
            return self._unfinished(f"it began a line and did not end it. {_FLUSH}")
        self._pipes.end_input()
        self._wait_for_the_end(_SECONDS_TO_END)
        if self._unread.strip():
            return self._unfinished(
                f"its line came only when its input was closed, so it does not flush, or it waits "
                f"for more input than one line. {_FLUSH}"
            )
        return self.crash(
            f"it was silent when a line was due, until its {seconds:g} s were up (--timeout allows "
            f"more). {_FLUSH}"
        )

    def _unfinished(self, summary: str) -> Crash:
        self._line, self._lines = self._unread.strip().partition(b"\n")[0], self._lines + 1
        self._output_has_ended = False
        return self.crash(summary)


def _excerpt(line: bytes) -> str:
    text = line.decode(errors="replace").rstrip()
    if len(text) <= _SHOWN_CHARACTERS:
        return text
    return f"{text[: _SHOWN_CHARACTERS - 40]} … {text[-40:]}"

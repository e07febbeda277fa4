"""A program that speaks the protocol: started when it is needed, and greeted each time."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from qoracle.oracle.foreign.clock import Clock
from qoracle.oracle.foreign.digits import Digits
from qoracle.oracle.foreign.messages import VERSION, Message, Nonsense, read_message
from qoracle.oracle.foreign.process import Process
from qoracle.oracle.guard import Crash
from qoracle.oracle.running.subject import Setup

_compact = json.JSONEncoder(separators=(",", ":")).encode


class Program:
    """At most one process at a time, each in a new private copy of the working folder.

    Attributes:
        greeting: The first line of its latest run.
        digits: The precision of the values that it has sent.
    """

    def __init__(self, words: Sequence[str], clock: Clock, setup: Setup | None = None) -> None:
        self._words, self._clock, self._setup = words, clock, setup or Setup()
        self._process: Process | None = None
        self._last_crash: Crash | None = None
        self.greeting: Message = {}
        self.digits = Digits()

    @contextmanager
    def talking(self) -> Iterator[None]:
        """Send and receive inside this. `Nonsense` comes out as a `Crash`, which ends the run."""
        if self._clock.is_spent and self._last_crash:
            raise self._last_crash
        is_new = self._process is None
        process = self._process = self._process or Process(self._words, self._clock, self._setup)
        try:
            try:
                if is_new:
                    self._read_greeting()
                yield
            except Nonsense as nonsense:
                raise process.crash(str(nonsense)) from None
        except Crash as crash:
            self._last_crash = crash
            self.end()
            raise

    def send(self, message: Message) -> None:
        """Write with no spaces and with the keys in order, so that `scanf` can read it."""
        assert self._process
        # JSON has no infinity or NaN, which a diverged table may hold. No key has these letters.
        line = _compact(message).replace("NaN", "null")
        line = line.replace("-Infinity", "-1e999").replace("Infinity", "1e999")
        self._process.send(line.encode())

    def receive(self) -> Message:
        """The program's next message."""
        assert self._process
        return read_message(self._process.receive())

    def end(self) -> None:
        """End the process, if there is one, with all that it started."""
        if self._process:
            self._process.close()
        self._process = None

    def _read_greeting(self) -> None:
        self.greeting = self.receive()
        if "protocol" not in self.greeting:
            raise Nonsense(
                f'its first line must be a greeting, like {{"protocol":{VERSION},"kind":"train"}}'
            )
        if str(self.greeting["protocol"]) not in (f"{VERSION}", f"{VERSION}.0"):
            raise Nonsense(f"it asks for another protocol than {VERSION}, the one spoken here")

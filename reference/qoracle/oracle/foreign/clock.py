"""The time limit of a program that runs in a process of its own."""

from collections.abc import Iterator
from contextlib import contextmanager

from qoracle.oracle.guard import Guard


class Clock(Guard):
    """A guard that interrupts nothing: whoever waits for the program watches `left`."""

    @contextmanager
    def running(self) -> Iterator[None]:
        """Talk to the program inside this."""
        with self.timed():
            yield

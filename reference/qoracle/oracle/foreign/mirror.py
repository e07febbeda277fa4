"""Following a program's table through the messages that show it."""

import numpy as np

from qoracle.oracle.foreign.messages import Message, Nonsense, apply_changes, read_table
from qoracle.oracle.inference.updates import Floats


class Mirror:
    """Our copy of the program's table, or of its two.

    Attributes:
        has_learned: It was seen to change while the program ran.
    """

    def __init__(self, states: int, actions: int) -> None:
        self._shapes = (states, actions), (2, states, actions)
        self.table: Floats | None = None
        self.has_learned = False
        self._is_current = self._gets_changes = self._has_gap = self._began_late = False

    def take(self, message: Message) -> None:
        """Bring the copy up to date. Once a program sends `changes`, none means no change."""
        if "q" in message:
            shapes = self._shapes if self.table is None else (self.table.shape,)
            table = read_table(message["q"], *shapes)
            if self.table is not None and not self.has_learned:
                self.has_learned = not np.array_equal(table, self.table, equal_nan=True)
            self.table, self._is_current = table, True
        elif "changes" in message:
            if self.table is None:
                raise Nonsense('it sent "changes" before it sent a whole table as "q"')
            apply_changes(message["changes"], self.table)
            self.has_learned |= bool(message["changes"])
            self._gets_changes = True

    def step(self) -> None:
        """Note that a step is taken."""
        self._has_gap |= not self._is_current
        self._began_late |= self.table is None
        self._is_current = False

    @property
    def misleads(self) -> bool:
        """Whether watching the copy would put updates at the wrong steps."""
        return self.has_learned and (self._began_late or (self._has_gap and not self._gets_changes))

    def last(self, message: Message) -> Floats:
        """The table that comes with `done`. Two tables may have become their sum or their mean."""
        if "q" in message:
            return read_table(message["q"], *self._shapes)
        self.take(message)
        if self.table is None or not self.has_learned:
            raise Nonsense('"done" must bring the table, as "q"')
        return self.table

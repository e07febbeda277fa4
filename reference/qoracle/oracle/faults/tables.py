"""Faults in how a table is made."""

from qoracle.oracle.faults import Fault

INTEGERS = Fault(
    "storage",
    "the table holds integers, so every update loses its fraction",
    "update.blend",
    "Give the table a floating-point type, as in `np.zeros(shape)` or `np.full(shape, 0.0)`.",
)
SHARED_ROWS = Fault(
    "storage",
    "several rows of the table are one shared list",
    "update.one-cell",
    "Build each row on its own, as in `[[0.0] * actions for _ in range(states)]`.",
)
SHARED_KEY = Fault(
    "storage",
    "two states share one row of the table",
    "update.one-cell",
    "Give every state its own key or row; check how the index is computed from the state.",
)
CAST_TO_INTEGER = Fault(
    "storage",
    "a value passes through an integer, and loses its fraction",
    "update.blend",
    "Keep values and targets in floating point.",
)
WRITE_LOST = Fault(
    "storage",
    "the update is written to a copy, so the table does not keep it",
    "update.blend",
    "Write with one subscript, as in `q[state, action]`; a list of indices makes a copy.",
)
NOT_FINITE = Fault(
    "not-finite",
    "an update writes a value that is not finite",
    "update.bounded",
    "Look for a division by 0, a count that wraps, or a type that is too small for the values.",
)


def stray(message: str) -> Fault:
    """A write that is no update."""
    mend = "Make the table once, before training, and let only the update write to it."
    return Fault("stray-write", message, "update.one-cell", mend)


TABLE_RESET = stray("the table is made anew during the run, and forgets what it learned")
TABLE_REWRITTEN = stray("learned values are overwritten or rescaled by what is no update")

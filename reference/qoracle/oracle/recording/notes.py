"""Where each value came from, keyed by its identity, so that it follows the value anywhere.

A note is a tuple: the value, a weight, a kind, and what that kind needs. Holding the value keeps
its id unique. The weight counts the reads and the arithmetic beneath it, so one sum tells whether
arithmetic matters.
"""

from __future__ import annotations

import itertools
import marshal
import sys
from contextlib import suppress
from typing import Any

Note = tuple[Any, ...]

NOTHING = 0
REWARD = 1
"""Made of rewards alone: the first and the last of their steps."""
CELL = 2
"""Read by a subscript: the container and the key."""
ROW = 3
"""The same, for a container within a table."""
ROOT = 4
"""A whole table: its `Table`."""
CALC = 5
"""Arithmetic: the site, the operands and their notes."""
REDUCED = 6
"""A summary of one whole row: the operator, the row, its keys (None for positions) and values."""
PICKED = 7
"""A summary of any values: the operator, their notes and, for a sum, their weights."""
CHANGED = 8
"""Clipped, rounded or the like: the shape's token, and the note of what it was."""
LISTED = 9
"""A vector made of single values: their notes."""
ALONG = 10
"""An array summed up along an axis: the operator, the array, its note and the axis or None."""
WHERE = 11
"""`where`: the condition, both arrays and their notes."""
VIEW = 12
"""A dict's `values()` or `items()`: the dict, and whether the keys come too."""
GATHERED = 13
"""Part of an array, read by slices or lists of indices: the array and the key."""

PLAIN: Note = (None, 0, NOTHING)
# No expression has this many operands, so a weight below it means rewards alone.
READ_WEIGHT = 1 << 12
CALC_WEIGHT = READ_WEIGHT // 2
# A running total over a whole run would otherwise hold every step of it. Updates read far fewer.
HEAVIEST = 100 * READ_WEIGHT

# Few enough new notes to stay in the processor's cache, and below the garbage collector's notice.
_NEW_NOTES = 256
# Long-lived notes are swept when they have doubled, and are at least this many.
_FEWEST_OLD = 2048
# A replay buffer may hold more rewards than this. The older ones are then matched by content.
_MOST_REWARDS = 10_000

notes: dict[int, Note] = {}
limit = [_NEW_NOTES]
"""The number of notes at which the next sweep is due."""
_old = [0, _FEWEST_OLD]
"""How many notes have outlived a sweep, and how many may before they are swept again."""
_results_at_last_sweep: dict[int, Note] = {}


def sweep() -> None:
    """Forget the values that the program has let go of."""
    is_full = _old[0] > _old[1]
    count, pop, kept = sys.getrefcount, notes.popitem, []
    # Newest first, so that forgetting a result lets go of its operands in the same sweep.
    with suppress(KeyError):
        for _ in range(len(notes) - (0 if is_full else _old[0])):
            entry = pop()
            # One reference is the note's, and one is the argument's.
            if count(entry[1][0]) > 2:
                kept.append(entry)
    notes.update(reversed(_without_keepsakes(kept) if is_full else kept))
    _old[0] = len(notes)
    if is_full:
        _old[1] = 2 * len(notes) + _FEWEST_OLD
    limit[0] = len(notes) + _NEW_NOTES


def _without_keepsakes(entries: list[tuple[int, Note]]) -> list[tuple[int, Note]]:
    """Results that the program merely keeps, as in a list of errors, would grow with the run."""
    earlier, rewards = _results_at_last_sweep, itertools.count()
    kept = [
        (key, note)
        for key, note in entries
        if earlier.get(key) is not note and (note[2] != REWARD or next(rewards) < _MOST_REWARDS)
    ]
    earlier.clear()
    earlier.update({key: note for key, note in kept if note[2] >= CALC})
    return kept


def weigh(array: Any) -> None:
    """Bring the next sweep forward by the memory that a noted array keeps alive."""
    limit[0] -= getattr(array, "nbytes", 0) >> 14


def forget_all() -> None:
    """Let go of everything."""
    notes.clear()
    _results_at_last_sweep.clear()
    _old[:], limit[0] = (0, _FEWEST_OLD), _NEW_NOTES


class _Whole(int):
    """An integer with an identity, where Python makes every small one the same object."""

    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return int, (int(self),)


def _as_long(number: int) -> bytes:
    """The marshal format of an integer of one digit, which Python before 3.14 loads afresh."""
    digits = (number > 0) - (number < 0)
    return (
        b"l"
        + digits.to_bytes(4, "little", signed=True)
        + abs(number).to_bytes(2 * abs(digits), "little")
    )


_SHARED = {number: _as_long(number) for number in range(-5, 1025)}
_LOADS_AFRESH = marshal.loads(_SHARED[0]) is not marshal.loads(_SHARED[0])


def fresh_integer(number: int) -> int:
    """An equal integer that is no other object."""
    if number not in _SHARED:
        return number + 1 - 1
    return marshal.loads(_SHARED[number]) if _LOADS_AFRESH else _Whole(number)


OTHER, FLOAT, INTEGER, SCALAR, ARRAY, CONTAINER, FRAME = range(7)


class _Types(dict[type, int]):
    """What each type is to the recorder, worked out once."""

    def __missing__(self, kind: type) -> int:
        names = {f"{each.__module__.partition('.')[0]}.{each.__name__}" for each in kind.__mro__}
        found = OTHER
        if names & {"numpy.floating", "numpy.integer", "fractions.Fraction"}:
            found = SCALAR
        elif names & {"numpy.ndarray", "torch.Tensor"}:
            found = ARRAY
        elif names & {"pandas.DataFrame", "pandas.Series"}:
            found = FRAME
        elif names & {"builtins.list", "builtins.dict", "array.array"}:
            found = CONTAINER
        self[kind] = found
        return found


types = _Types({float: FLOAT, int: INTEGER, _Whole: INTEGER})
NUMBERS = (FLOAT, INTEGER, SCALAR)


def noted(value: Any, *origin: Any) -> Any:
    """An equal value of the same type, with a note of its own."""
    sort = types[type(value)]
    if sort == FLOAT or sort == SCALAR:  # noqa: SIM109 (faster than building a tuple)
        if value != value:
            return value
        value = value * 1
    elif sort == INTEGER:
        value = fresh_integer(value)
    elif sort == ARRAY:
        weigh(value)
    elif sort != FRAME:
        return value
    notes[id(value)] = (value, *origin)
    if len(notes) > limit[0]:
        sweep()
    return value


def note_of(value: Any) -> Note:
    """The value's note, or one that says nothing of it."""
    return notes.get(id(value)) or (value, 0, NOTHING)


def of_rewards(value: Any, parts: Any) -> Any:
    """Note the steps whose rewards went into a value."""
    spans = [part for part in parts if part[2] == REWARD]
    if not spans:
        return value
    if len(spans) == 1:
        return noted(value, *spans[0][1:])
    return noted(value, 1, REWARD, min([n[3] for n in spans]), max([n[4] for n in spans]))

"""What α may be at each update, going by the others."""

from collections.abc import Callable

import numpy as np

from qoracle.oracle.inference.updates import Floats, Indices, Updates

CLOCKS: dict[str, Callable[[Updates], Indices]] = {
    "episode": lambda updates: updates.episode,
    "visit to the pair": lambda updates: np.asarray(updates.visits),
    "step": lambda updates: updates.number,
}
"""What a schedule may follow."""

# The median of three neighbours is the fewest that one wrong update cannot move.
_NEIGHBOURS = 3


def scheduled_range(
    clock: Indices, implied: Floats, uncertainty: Floats, trusted: Indices
) -> tuple[Floats, Floats]:
    """The least and the most α of each update, under a schedule that only falls or only rises.

    No formula is fitted: α must lie between its values just earlier and just later on the clock.

    Args:
        implied: The α that each update would need, give or take its `uncertainty`.
        trusted: The updates that may speak for their neighbours.
    """
    if len(trusted) <= 2 * _NEIGHBOURS:
        # Nothing is known, and a range from 0 to 1 would explain anything.
        return np.full(len(clock), np.nan), np.full(len(clock), np.nan)
    time = clock * len(clock) + np.arange(len(clock))
    trusted = trusted[np.argsort(time[trusted])]
    early, late = np.array_split(implied[trusted], 2)
    # Before the first update and after the last, a schedule may be anywhere further out.
    ends = (0.0, 1.0) if np.median(late) > 1.01 * np.median(early) else (1.0, 0.0)
    earlier = np.searchsorted(time[trusted], time, "left")
    later = np.searchsorted(time[trusted], time, "right") + _NEIGHBOURS

    def around(values: Floats) -> Floats:
        padded = np.pad(values[trusted], _NEIGHBOURS, constant_values=ends)
        medians = np.median([padded[:-2], padded[1:-1], padded[2:]], axis=0)
        return np.stack([medians[earlier], medians[later]])

    low, high = around(implied - uncertainty).min(axis=0), around(implied + uncertainty).max(axis=0)
    return low.clip(0, 1), high.clip(0, 1)

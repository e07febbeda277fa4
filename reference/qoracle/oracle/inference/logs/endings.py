"""Where a log's episodes end, and how, as far as its columns tell."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qoracle.oracle.inference.updates import Flags, Indices

# One or two episodes can share a length or a last state by chance.
_FEWEST = 3
# With more breaks than this, the rows are samples and not a trajectory.
_MOST_BREAKS = 0.3


class EndReader:
    """Reads the ends of consecutive stretches."""

    def __init__(self) -> None:
        self._episodes = 0

    def read(self, columns: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        """The `episode`, `terminated`, `truncated` and `unsure` of each row."""
        state, next_state = columns["state"], columns["next_state"]
        never = np.zeros(len(state), bool)
        terminated, truncated, done = (
            columns.get(n, never) for n in ("terminated", "truncated", "done")
        )
        breaks = np.append(next_state[:-1] != state[1:], False)
        flagged = terminated | truncated | done
        if "renumbered" in columns:
            ends = np.append(columns["renumbered"][1:], False) | (flagged & breaks)
        else:
            has_flags = bool(columns.keys() & {"terminated", "done"})
            sampled = has_flags and np.mean(breaks & ~flagged) > _MOST_BREAKS
            ends = flagged | (breaks & (not sampled))
        episode = self._episodes + np.cumsum(ends) - ends
        self._episodes = int(episode[-1] + ends[-1])
        unsure = done & ~terminated & ~truncated
        if "terminated" in columns:
            truncated, unsure = truncated | unsure, never
        elif "truncated" in columns and "done" in columns:
            terminated = unsure | (truncated & np.isin(next_state, next_state[unsure]))
            unsure = never
        else:
            if "done" not in columns:
                unsure = np.append(ends[:-1], True) & ~truncated
            surely_over, surely_cut = _told_apart(columns, unsure, episode)
            terminated, truncated = surely_over, truncated | surely_cut
            unsure = unsure & ~surely_over
        return {
            "episode": episode,
            "terminated": terminated,
            "truncated": truncated | (ends & ~terminated & ~unsure),
            "unsure": unsure,
        }


def _told_apart(
    columns: Mapping[str, NDArray[Any]], unsure: Flags, episode: Indices
) -> tuple[Flags, Flags]:
    """Which last steps terminated, and which met a time limit. One of these may have done both."""
    state, next_state = columns["state"], columns["next_state"]
    length = np.arange(1, len(state) + 1) - np.searchsorted(episode, episode)
    at_limit = unsure & (length == length.max())
    at_limit[-1] = False
    # A state that ends episodes of any length, and is never acted in, is terminal.
    dead_end = unsure & ~np.isin(next_state, state)
    states, times = np.unique(next_state[dead_end & ~at_limit], return_counts=True)
    over = dead_end & np.isin(next_state, states[times >= _FEWEST])
    if at_limit.sum() < _FEWEST or not np.isin(next_state[at_limit], state).any():
        return over, np.zeros_like(over)
    # The longest episodes all have one length, and elsewhere the same transition ends nothing.
    transition = np.unique([state, columns["action"], next_state], axis=1, return_inverse=True)[
        1
    ].ravel()
    goes_on = np.isin(transition, transition[~unsure])
    also_ends_early = np.isin(transition, transition[unsure & ~at_limit][1:-1])
    return over, at_limit & goes_on & ~also_ends_early

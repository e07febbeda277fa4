"""When a step's update reaches the table. Every timing here is legitimate."""

from dataclasses import dataclass, replace

import numpy as np

from qoracle.oracle.diagnosis.structure.episodes import Episodes
from qoracle.oracle.inference.evidence.trace import Indices

WHOLE_EPISODE = 10**6
"""As a lag or a horizon: however many steps the episode has left."""

_LONGEST_LAG = 32
_USUAL_HORIZONS = range(2, 11)


@dataclass(frozen=True)
class Timing:
    """A rule for when updates are applied.

    Attributes:
        lag: How many steps later. What is pending when the episode ends is applied then.
        carried: What is pending is carried over the reset.
        batched: Updates wait until the table next changes.
        backward: Updates that are applied together go from the last step to the first.
        reads_early: The target was worked out at once, and only the write waited.
    """

    lag: int = 0
    carried: bool = False
    batched: bool = False
    backward: bool = False
    reads_early: bool = False

    def due(self, episodes: Episodes, busy: Indices) -> Indices:
        """The step after which each step's update is seen. `busy` are those with any change."""
        steps = np.arange(len(episodes.first))
        if self.batched:
            return np.append(busy, len(steps))[np.searchsorted(busy, steps)]
        if self.carried or not self.lag:
            return np.minimum(steps + self.lag, len(steps))
        return episodes.shifted(steps, np.minimum(self.lag, episodes.remaining))

    def readings(self) -> list["Timing"]:
        """The timings that change the same cells at the same moments."""
        if self == PROMPT:
            return [self]
        return [self, replace(self, backward=True), replace(self, reads_early=True)]

    def horizons(self) -> list[int]:
        """How many rewards a target can hold with this timing, the likeliest first."""
        if self.lag == WHOLE_EPISODE or self.batched:
            return [1, WHOLE_EPISODE, *_USUAL_HORIZONS]
        return list(dict.fromkeys([self.lag + 1, 1, max(self.lag, 1)]))

    def words(self) -> str:
        """The timing, for a report."""
        if self.batched:
            return "in batches"
        if self.lag == WHOLE_EPISODE:
            return "at the end of the episode"
        return f"{self.lag} step{'s' * (self.lag != 1)} late"


PROMPT = Timing()
TIMINGS = (
    PROMPT,
    Timing(WHOLE_EPISODE),
    *(Timing(lag, carried) for lag in range(1, _LONGEST_LAG) for carried in (False, True)),
    Timing(batched=True),
)

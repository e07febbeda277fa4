"""Each step's neighbours in its episode, and how the episode ends."""

from enum import IntEnum
from functools import cached_property

import numpy as np

from qoracle.oracle.inference.evidence.trace import Flags, Floats, Indices, Steps

NO_STEP = -1
_FEWEST_AUTORESETS = 3


class Ending(IntEnum):
    """What a step says about its episode."""

    NONE = 0
    TERMINATED = 1
    BOTH = 2
    TRUNCATED = 3
    CUT = 4
    """No flag is set, but the episode goes no further: the learner has a step cap of its own."""
    UNSURE = 5


class Episodes:
    """Columns that hold, for each step, the index of a related step or `NO_STEP`."""

    def __init__(self, steps: Steps) -> None:
        self.steps = steps
        self._order = order = np.argsort(steps.episode, kind="stable")
        ordered = steps.episode[order]
        self._place = np.empty(len(steps), np.intp)
        self._place[order] = np.arange(len(steps))
        begins = np.diff(ordered, prepend=ordered[0] - 1) != 0
        starts = begins.nonzero()[0]
        self.number: Indices = (np.cumsum(begins) - 1)[self._place]
        self._start = starts[self.number]
        self._stop = np.append(starts[1:], len(steps))[self.number] - 1
        self.first: Indices = order[self._start]
        self.last: Indices = order[self._stop]
        self.position: Indices = self._place - self._start
        self.remaining: Indices = self._stop - self._place
        everyone = np.arange(len(steps))
        self.previous = self.shifted(everyone, -1)
        self.following = self.shifted(everyone, 1)
        self.ending: Indices = np.select(
            [
                steps.terminated & steps.truncated,
                steps.terminated,
                steps.truncated,
                steps.unsure,
                self.remaining == 0,
            ],
            [Ending.BOTH, Ending.TERMINATED, Ending.TRUNCATED, Ending.UNSURE, Ending.CUT],
        )

    def shifted(self, index: Indices, by: Indices | int) -> Indices:
        """The step so many places later in the same episode."""
        place = self._place[index] + by
        inside = (self._start[index] <= place) & (place <= self._stop[index])
        return np.where(inside, self._order[np.where(inside, place, 0)], NO_STEP)

    @cached_property
    def running_reward(self) -> Floats:
        """The sum of the episode's rewards, up to and with each step."""
        total = np.concatenate([[0], np.cumsum(self.steps.reward[self._order])])
        running: Floats = total[self._place + 1] - total[self._start]
        return running

    @cached_property
    def past_the_end(self) -> Flags:
        """Steps taken from the state in which the episode had already terminated."""
        steps = self.steps
        past: Flags = (self.previous != NO_STEP) & steps.terminated[self.previous]
        # A log may number such a step with the next episode. Chance would not do it every time.
        ended = steps.terminated[:-1].nonzero()[0]
        carried_on = ended[steps.state[ended + 1] == steps.next_state[ended]] + 1
        pays_nothing = not steps.reward[carried_on].any() and steps.reward.any()
        lives_on = np.isin(steps.state[carried_on], steps.next_state[self.ending == Ending.NONE])
        if len(carried_on) == len(ended) >= _FEWEST_AUTORESETS and pays_nothing:
            past[carried_on[~lives_on]] = True
        return past

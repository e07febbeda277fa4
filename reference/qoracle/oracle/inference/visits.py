"""Counting how often each pair has been tried, over the stretches of one run."""

from dataclasses import replace

import numpy as np

from qoracle.oracle.inference.updates import Indices, Steps, Updates

_NEVER = np.iinfo(np.intp).max


class Visits:
    """For each state and action, `counts` holds the tries so far."""

    def __init__(self) -> None:
        self.counts: Indices = np.zeros((0, 0), np.intp)
        self._first: Indices = np.zeros((0, 0), np.intp)

    def count(self, steps: Steps, shape: tuple[int, int]) -> Indices:
        """Add the steps, and say which try of its pair each is."""
        grown = [(0, new - old) for new, old in zip(shape, self.counts.shape, strict=True)]
        self.counts = np.pad(self.counts, grown)
        self._first = np.pad(self._first, grown, constant_values=_NEVER)
        pair = steps.state * shape[1] + steps.action
        order = stable_order(pair)
        place = np.arange(len(pair))
        starts = np.append(True, pair[order[1:]] != pair[order[:-1]])
        tries: Indices = self.counts.ravel()[pair]
        tries[order] += 1 + place - np.maximum.accumulate(place * starts)
        self.counts.ravel()[pair] = tries
        self._first.ravel()[pair[tries == 1]] = steps.number[tries == 1]
        return tries

    def counted(self, updates: Updates) -> Updates:
        """The updates, with their columns of visits filled in."""
        source = updates.source
        visits = self.count(updates, (len(source.states), len(source.actions)))
        first = self._first.take(updates.next_state, axis=0)
        tried = first < updates.number[:, None]
        return replace(updates, visits=visits, next_tried=tried, next_played=first < _NEVER)


def stable_order(keys: Indices) -> Indices:
    """The order that sorts numbers from 0 up. NumPy sorts narrow types in linear time."""
    return np.argsort(keys.astype(np.min_scalar_type(keys.max(initial=0))), kind="stable")

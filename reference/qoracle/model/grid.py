"""Recognising a grid world by its labels and its moves."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qoracle.model.labels import label_number
from qoracle.model.packed import Indices, PackedMdp
from qoracle.model.runs import run_numbers
from qoracle_spec.mdp import Action, State

DIRECTIONS = {"left": (0, -1), "down": (1, 0), "right": (0, 1), "up": (-1, 0)}
# Cliffs and teleports jump, so not every move of a grid world goes to a neighbour.
_LEAST_SHARE_OF_STEPS = 0.6
_MOST_CELLS_PER_STATE = 10
# A teleport may happen to join the end of one row to the start of the next.
_MOST_ROW_ENDS_CROSSED = 0.5


@dataclass(frozen=True)
class Grid:
    """Where each state lies, and which way each action that moves is headed.

    Attributes:
        numbered: Whether the labels count the cells row by row, and are not coordinates.
    """

    shape: tuple[int, int]
    cells: Mapping[State, tuple[int, int]]
    directions: Mapping[Action, str]
    numbered: bool

    @property
    def is_steered(self) -> bool:
        """Whether actions head along both axes, as they do not in, say, stock by season."""
        return len({DIRECTIONS[name][0] == 0 for name in self.directions.values()}) == 2


def find_grid(mdp: PackedMdp) -> Grid | None:
    """The grid, if the states are numbered along rows or labelled `(row, column)`."""
    pair = run_numbers(mdp.first_outcome)
    source = run_numbers(mdp.first_pair)[pair]
    numbered = _numbered_places(mdp, source)
    places = _coordinates(mdp) if numbered is None else numbered
    if places is None:
        return None
    placed = places[:, 0] >= 0
    rows, columns = (int(size) + 1 for size in places.max(axis=0))
    step = places[mdp.next_state] - places[source]
    distance = np.abs(step).sum(axis=1) * placed[mdp.next_state]
    near = distance == 1
    if (
        rows * columns > _MOST_CELLS_PER_STATE * len(places)
        or near.sum() < _LEAST_SHARE_OF_STEPS * np.count_nonzero(distance)
        or not np.abs(step[near]).any(axis=0).all()
    ):
        return None
    chance = np.array(mdp.probabilities, float)[mdp.probability]
    drift = np.zeros((len(mdp.action_labels), 2))
    np.add.at(drift, mdp.pair_action[pair][near], (step * chance[:, None])[near])
    progress = drift @ np.array(list(DIRECTIONS.values())).T
    directions = {
        action: list(DIRECTIONS)[int(np.argmax(along))]
        for action, along in zip(mdp.action_labels, progress, strict=True)
        if along.any()
    }
    located = zip(mdp.state_labels, places.tolist(), strict=True)
    cells = {state: (row, column) for state, (row, column) in located if row >= 0}
    return Grid((rows, columns), cells, directions, numbered is not None)


def _numbered_places(mdp: PackedMdp, source: Indices) -> NDArray[np.intp] | None:
    """The width is the commonest jump in number other than 1. A state with no place is at −1."""
    numbers = np.array([-1 if n is None else n for n in map(label_number, mdp.state_labels)])
    jumps = np.abs(numbers[mdp.next_state] - numbers[source])
    sizes, counts = np.unique(
        jumps[(jumps > 1) & (numbers[mdp.next_state] >= 0)], return_counts=True
    )
    if numbers[: len(mdp.states)].min() < 0 or not len(sizes):
        return None
    width = sizes[np.argmax(counts)]
    # A count, such as a stock level, also moves by 1 and by more, but has no row ends to stop at.
    higher = np.maximum(numbers[mdp.next_state], numbers[source])[jumps == 1]
    crossed = np.unique(higher[(higher > 0) & (higher % width == 0)])
    if len(crossed) > _MOST_ROW_ENDS_CROSSED * (numbers.max() // width):
        return None
    return np.stack(np.divmod(numbers, width), axis=1)


def _coordinates(mdp: PackedMdp) -> NDArray[np.intp] | None:
    found = [re.findall(r"\d{1,9}", str(label)) for label in mdp.state_labels]
    places = np.array([list(map(int, both)) if len(both) == 2 else [-1, -1] for both in found])
    live = places[: len(mdp.states)]
    if live.min() < 0 or len(np.unique(live, axis=0)) < len(live):
        return None
    return np.where(places < 0, -1, places - places[places[:, 0] >= 0].min(axis=0))

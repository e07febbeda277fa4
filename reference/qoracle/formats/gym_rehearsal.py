"""Stepping a user's environment, and leaving it and the random generators as they were."""

import os
import pickle
import random
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from copy import deepcopy
from itertools import pairwise
from typing import Any

import gymnasium
import numpy as np

Snapshot = list[dict[str, Any]]
"""The attributes of each wrapper, and last of the environment itself."""

_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_IMMUTABLE = (int, float, str, type(None), np.generic)
# Steps only read these, and copying them for each step would take most of the time.
_READ_ONLY = ("P", "initial_state_distrib", "isd", "spec", "metadata")


class Rehearsal:
    """An environment whose attributes are copies, and which can be put back to an earlier moment.

    The objects themselves are kept, since a lambda given to a wrapper may refer to them.
    """

    def __init__(self, layers: Sequence[Any]) -> None:
        self.outer, self.inner, self._layers = layers[0], layers[-1], layers
        self._shared = {id(layer): layer for layer in layers}
        copies = dict(self._shared)
        self.restore([{k: _copy(v, copies) for k, v in vars(x).items()} for x in layers], False)
        for layer, below in pairwise(layers):
            vars(layer)["env"] = below
        vars(self.inner)["render_mode"] = None
        if isinstance(self.inner, gymnasium.Env):
            self.inner.np_random = np.random.default_rng(0)
        # A generator that went back with the rest would give the same draw each time.
        kept = [x for x in copies.values() if isinstance(x, (*_GENERATORS, gymnasium.Space))]
        kept += [vars(layer).get(name) for layer in layers for name in _READ_ONLY]
        self._shared |= {id(value): value for value in kept}
        self._generators = [x for x in kept if isinstance(x, _GENERATORS)]
        self._generators += _outside_generators(layers)

    def snapshot(self) -> Snapshot:
        """This moment, for `restore`."""
        return self._copied([vars(layer) for layer in self._layers])

    def restore(self, snapshot: Snapshot, reusable: bool = True) -> None:
        """Go back to a moment. The random generators go on."""
        _set_attributes(self._layers, self._copied(snapshot) if reusable else snapshot)

    def randomness(self) -> bytes:
        """Something that changes whenever a random number is drawn."""
        own = [x for layer in self._layers for x in vars(layer).values()]
        generators = [*self._generators, *(x for x in own if isinstance(x, _GENERATORS))]
        return pickle.dumps(list(map(_state_of, generators)))

    def _copied(self, snapshot: Snapshot) -> Snapshot:
        copies, kept = dict(self._shared), (*_IMMUTABLE, *_GENERATORS)
        return [
            {k: v if isinstance(v, kept) else _copy(v, copies) for k, v in attributes.items()}
            for attributes in snapshot
        ]


@contextmanager
def rehearsing(layers: Sequence[Any]) -> Iterator[Rehearsal]:
    """Borrow an environment, given with the wrappers to keep, outermost first."""
    originals = [dict(vars(layer)) for layer in layers]
    states = [(generator, _state_of(generator)) for generator in _outside_generators(layers)]
    try:
        with (
            open(os.devnull, "w", encoding="utf-8") as nowhere,
            redirect_stdout(nowhere),
            warnings.catch_warnings(action="ignore"),
        ):
            yield Rehearsal(layers)
    finally:
        _set_attributes(layers, originals)
        for generator, state in states:
            _set_state(generator, state)


def _set_attributes(layers: Sequence[Any], snapshot: Snapshot) -> None:
    for layer, attributes in zip(layers, snapshot, strict=True):
        vars(layer).clear()
        vars(layer).update(attributes)


def _copy(value: Any, copies: dict[int, Any]) -> Any:
    """A deep copy. A window or an open file has none, and must not be used, so it gives None."""
    try:
        return deepcopy(value, copies)
    except (TypeError, NotImplementedError, pickle.PicklingError):
        copies.pop(id(value), None)
        return None


def _outside_generators(layers: Sequence[Any]) -> list[Any]:
    """The global generators, and those in the classes, closures and modules of the layers' code."""
    members = [v for x in layers for owner in (x, *type(x).__mro__) for v in vars(owner).values()]
    modules = {id(v.__globals__): v.__globals__ for v in members if hasattr(v, "__globals__")}
    for cell in [cell for v in members for cell in getattr(v, "__closure__", None) or ()]:
        with suppress(ValueError):  # The variable is not yet assigned.
            members.append(cell.cell_contents)
    members += [value for names in modules.values() for value in names.values()]
    # A SystemRandom has no state.
    found = [x for x in members if isinstance(x, _GENERATORS)]
    return [random, np.random, *(x for x in found if not isinstance(x, random.SystemRandom))]


def _state_of(generator: Any) -> Any:
    if isinstance(generator, np.random.Generator):
        return generator.bit_generator.state
    return generator.get_state() if hasattr(generator, "get_state") else generator.getstate()


def _set_state(generator: Any, state: Any) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = state
    elif hasattr(generator, "set_state"):
        generator.set_state(state)
    else:
        generator.setstate(state)

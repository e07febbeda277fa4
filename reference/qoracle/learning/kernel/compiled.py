"""The loops compiled by Numba, from the source that also runs on fractions."""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from inspect import getmembers, getsource, isfunction
from typing import Any

from numba import njit
from numba.extending import register_jitable

from qoracle.learning.kernel import behaviour, learner, loops, rules, sampling, updates
from qoracle_spec import equations, traces

_MODULES = (equations, traces, learner, rules, behaviour, updates, sampling, loops)
# Nothing here allocates, so reference counts on the learner's arrays would be pure cost: they
# make a step eight times slower. `_nrt` is the switch that `register_jitable` documents for that.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}

for _module in _MODULES:
    for _, _function in getmembers(_module, isfunction):
        if _function.__module__ == _module.__name__:
            register_jitable(forceinline=True, **_OPTIONS)(_function)


@cache
def compiled(name: str) -> Callable[..., Any]:
    """`simulate` or `follow`, compiled on first use and then kept on disk."""
    source = sha256("".join(map(getsource, _MODULES)).encode()).hexdigest()

    # Numba watches only this file for changes, but it keys its cache by what a function closes
    # over. Returning the digest makes an edit to any equation compile again.
    def simulate(state: Any, model: Any, draws: Any, journal: None) -> int:
        loops.simulate(state, model, draws, journal)
        return digest

    def follow(state: Any, steps: Any, draws: Any, journal: None) -> int:
        loops.follow(state, steps, draws, journal)
        return digest

    digest = int(source[:15], 16)
    loop = {"simulate": simulate, "follow": follow}[name]
    try:
        return njit(cache=True, **_OPTIONS)(loop)  # type: ignore[no-any-return]
    except RuntimeError:  # There is no writable folder for the cache.
        return njit(**_OPTIONS)(loop)  # type: ignore[no-any-return]

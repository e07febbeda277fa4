"""Searching with Hypothesis for a case on which a subject departs from the specification."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis.errors import Flaky
from hypothesis.strategies import SearchStrategy

from qoracle.hypothesis_home import scratch_home
from qoracle.oracle.guard import Crash

Case = TypeVar("Case")
Departure = TypeVar("Departure")


class _Departs(Exception):
    """Tells Hypothesis that a case fails."""


class _Stop(BaseException):
    """Not an `Exception`, so that Hypothesis lets it pass."""


def smallest_departure(
    cases: SearchStrategy[Case],
    departure_on: Callable[[Case], Departure | None],
    *,
    examples: int = 100,
    seconds: float = 1.0,
) -> Departure | None:
    """What `departure_on` said of the most shrunk case on which it found something.

    The cases are the same on every run. Looking ends after `examples` cases, or once they have
    taken `seconds` of processor time, so that a busy machine searches as far as an idle one.
    Shrinking has `seconds` of its own.

    Hypothesis mixes the literals of whatever code is loaded into its floats, its text and its
    integers from 100 up. So that the cases do not depend on that, `cases` must be built of smaller
    integers, booleans and choices among at most 100 values.

    Raises:
        Crash: The first one that `departure_on` raised, if no case showed a departure.
    """
    found: list[Departure] = []
    crashes: list[Crash] = []
    spent = 0.0

    def attempt(case: Case) -> None:
        nonlocal spent
        if spent > seconds:
            raise _Stop
        started = time.process_time()
        try:
            departure = departure_on(case)
        except Crash as crash:
            crashes.append(crash)
            return
        finally:
            spent += time.process_time() - started
        if departure is not None:
            spent *= bool(found)
            found.append(departure)
            raise _Departs

    quietly = settings(
        settings.get_profile("default"),
        max_examples=examples,
        database=None,
        deadline=None,
        phases=(Phase.generate, Phase.shrink),
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    # Flaky: a subject with randomness or state of its own may not depart twice on one case.
    with scratch_home(), suppress(_Stop, _Departs, Flaky):
        seed(0)(quietly(given(cases)(attempt)))()
    if crashes and not found:
        raise crashes[0]
    return found[-1] if found else None

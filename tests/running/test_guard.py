"""A function object's time limit, in the caller's own process."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from qoracle.oracle.guard import Crash, Guard, InternalError


def spin():
    while True:
        pass


def crash_of(function):
    with pytest.raises(Crash) as caught, Guard(0.05).running():
        function()
    return caught.value


def test_a_hang_is_interrupted_in_any_thread():
    with ThreadPoolExecutor() as pool:
        crashes = [crash_of(spin), pool.submit(crash_of, spin).result()]
    for crash in crashes:
        assert crash.summary.startswith("it did not finish in 0.05 s")
        assert "in spin" in crash.traceback


def test_swallowing_the_interruption_does_not_help():
    def stubborn():
        with suppress(BaseException):
            spin()
        spin()

    assert "did not finish" in crash_of(stubborn).summary


def test_a_call_that_ends_at_the_deadline_leaves_no_interruption_behind():
    summaries = set()
    for work in range(0, 200_000, 2_000):
        try:
            with Guard(0).running():
                sum(range(work))
        except Crash as crash:
            summaries.add(crash.summary)
    assert summaries <= {"it did not finish in 0 s (--timeout allows more)"}


def test_our_own_error_is_no_crash():
    with pytest.raises(InternalError), Guard(1).running():
        raise InternalError("qoracle itself raised KeyError")

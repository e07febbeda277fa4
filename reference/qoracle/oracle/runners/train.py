"""Running a training function on the probes."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from qoracle.oracle.claim import Claim
from qoracle.oracle.diagnosis.examination import Examination
from qoracle.oracle.inference.evidence.trace import Trace
from qoracle.oracle.guard import Crash, Guard
from qoracle.oracle.probes.designs import LARGE, LIVE, LONG, SHORT, Probe
from qoracle.oracle.probes.environment import ProbeEnv
from qoracle.oracle.probes.recording import Enough, Recording
from qoracle.oracle.probes.traces import Run
from qoracle.oracle.report import Report

_MOST_REPEATS = 4
_ENOUGH_STEPS = 600
_OVERFLOWED = "Large rewards made the code fail ({}), so clipping far from 0 would not show."


class Trainer:
    """Calls one training function, on one probe after another."""

    def __init__(self, function: Callable[..., Any], guard: Guard) -> None:
        self._function, self._guard = function, guard
        self._table_name: str | None = None

    def trace(self, probe: Probe, seed: int = 0) -> Trace:
        """Once it is known which table is returned, a run ends when the probe has had its steps."""
        recording = Recording(probe, sys._getframe(), stops_early=self._table_name is not None)
        returned: list[Any] = []
        with self._guard.running(), suppress(Enough):
            returned.append(self._function(ProbeEnv(probe, recording, seed)))
        run = Run(recording)
        for result in returned:
            run.take_result(result)
        if len(recording.steps) < 2:
            raise _TooFewSteps
        if (learned := run.learned(self._table_name)) is None:
            return run.unwatched()
        self._table_name = learned.log.name
        return run.watched(learned)


class _TooFewSteps(Exception):
    """The function returned a table without using the environment."""


def check_train(function: Callable[..., Any], claim: Claim, guard: Guard) -> Report:
    """The verdict on `train(env)`."""
    trainer, examination = Trainer(function, guard), Examination(claim)
    crashes: dict[Probe, Crash] = {}
    for probe in (SHORT, LIVE, LONG, LARGE):
        try:
            _examine(trainer, probe, examination)
        except Crash as crash:
            crashes[probe] = crash
        except _TooFewSteps:
            needed = "Take steps in the environment that is passed in, not in one of its own."
            return Report("inconclusive", claim.rule, "it took no steps.", needed=(needed,))
        if guard.is_spent:
            break
    report = examination.report()
    if report.findings or not crashes:
        return report
    probe, first = next(iter(crashes.items()))
    if probe is not LARGE or guard.is_spent:
        raise first
    return replace(report, not_exercised=(*report.not_exercised, _OVERFLOWED.format(first.summary)))


def _examine(trainer: Trainer, probe: Probe, examination: Examination) -> None:
    """A learner that takes few steps gets the first probe again, with other episodes."""
    steps = 0
    for seed in range(_MOST_REPEATS if probe is SHORT else 1):
        trace = trainer.trace(probe, seed)
        examination.add(trace)
        if (steps := steps + len(trace.steps)) >= _ENOUGH_STEPS:
            return

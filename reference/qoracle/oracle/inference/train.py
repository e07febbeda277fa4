"""Judging a training function as a black box, from its table's values on the probes."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from qoracle.oracle.claim import Claim
from qoracle.oracle.guard import Crash, Guard, InternalError
from qoracle.oracle.inference.comparison import Comparison
from qoracle.oracle.inference.following import Follower
from qoracle.oracle.inference.last_table.judge import judge_last_table
from qoracle.oracle.inference.observations import Numbering, Step
from qoracle.oracle.inference.tables import NOT_A_TABLE, readers
from qoracle.oracle.inference.updates import Source
from qoracle.oracle.probes.designs import LARGE, LIVE, LONG, SHORT, Probe
from qoracle.oracle.probes.environment import ProbeEnv
from qoracle.oracle.report import Report
from qoracle.oracle.results import described

_OVERFLOWED = "Large rewards made the code fail ({}), so clipping far from 0 would not show."
_OWN_ENVIRONMENT = "Take steps in the environment that is passed in, not in one of its own."


class _Enough(BaseException):
    """Not an `Exception`, so that the learner's own handlers let it pass."""


@dataclass
class _Run:
    """What a probe and its copies have seen."""

    follower: Follower
    steps: list[Step] = field(default_factory=list)
    episodes: int = 0


class WatchedProbe(ProbeEnv):
    """A probe that reads the learner's table at each step, and stops it once that is enough."""

    def __init__(self, probe: Probe, run: _Run) -> None:
        super().__init__(probe)
        self._run, self._episode, self._first_state = run, 0, 0

    def show_table(self, table: Any) -> None:
        """Hand over the table, or a stack of two, for a learner that is no Python code."""
        self._run.follower.shown = list(table) if np.ndim(table) == 3 else [table]

    def reset(self, **options: Any) -> tuple[int, dict[str, Any]]:
        """Begin an episode."""
        state, info = super().reset(**options)
        self._run.episodes += 1
        self._episode, self._first_state = self._run.episodes, state
        return state, info

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        """Take one step."""
        run, state = self._run, self._state
        answer = next_state, reward, terminated, truncated, _ = super().step(action)
        place = len(run.steps) + 1, self._episode, self._first_state
        step = Step(*place, state, int(action), reward, next_state, terminated, truncated)
        step = step._replace(mask=self._masks[state], next_mask=self._masks[next_state])
        if len(run.steps) <= self._probe.steps:
            try:
                run.follower.settle()
                run.follower.begin(step)
            except Exception as error:
                raise InternalError(f"reading the table failed: {error!r}") from error
        if len(run.steps) == self._probe.steps:
            if run.follower.has_seen_learning:
                raise _Enough
            self.hurry()
        run.steps.append(step)
        return answer


def infer_train(function: Callable[..., Any], claim: Claim, guard: Guard) -> Report:
    """The verdict on `train(env)`: step by step if its table is seen, else by its last table.

    Raises:
        Crash: It crashed on some probe, and showed no fault on another.
    """
    comparison, by_last_table, crashes = Comparison(claim), list[Report](), dict[Probe, Crash]()
    for probe in (SHORT, LIVE, LONG, LARGE):
        try:
            if report := _examine(function, probe, comparison, guard):
                by_last_table.append(report)
        except Crash as crash:
            crashes[probe] = crash
        # Learning a run again is slow, and the later probes have nothing that it could name.
        if (
            guard.is_spent
            or any(not each.passed for each in by_last_table)
            or len(by_last_table) > 1
        ):
            break
    reports = [*filter(None, [comparison.report()]), *by_last_table]
    worst = min(reports, key=lambda r: (not r.findings, r.passed, not r.conditions), default=None)
    if worst and (worst.findings or not crashes):
        return worst
    probe, first = next(iter(crashes.items()))
    if worst is None or probe is not LARGE or guard.is_spent:
        raise first
    return replace(worst, not_exercised=(*worst.not_exercised, _OVERFLOWED.format(first.summary)))


def _examine(
    function: Callable[..., Any], probe: Probe, comparison: Comparison, guard: Guard
) -> Report | None:
    """Add the run to the comparison, or else judge it by the table that is returned."""
    states, actions = range(probe.states), range(probe.actions)
    run = _Run(Follower(None, states, sys._getframe()))
    run.follower.actions |= dict.fromkeys(actions)
    env, returned = WatchedProbe(probe, run), None
    with guard.running(), suppress(_Enough):
        returned = function(env)
    if not run.steps:
        return Report(
            "inconclusive", comparison.claim.rule, "it took no steps.", needed=(_OWN_ENVIRONMENT,)
        )
    source = Source(
        states, actions, designed=True, live_endings=probe.live_endings, setting=probe.name
    )
    heeds_masks = env.mask_reads > 0
    if learners := run.follower.learners():
        comparison.add(learners, source, heeds_masks=heeds_masks)
        return None
    steps = Numbering(source).steps(run.steps)
    legal = probe.masks().astype(bool) if heeds_masks else None
    return judge_last_table([steps], _last_table(returned, probe), source, comparison.claim, legal)


def _last_table(returned: Any, probe: Probe) -> Any:
    """Of several values, the first that is a table."""
    actions, parts = range(probe.actions), [returned]
    with suppress(*NOT_A_TABLE):
        parts = list(returned) if isinstance(returned, tuple) or np.ndim(returned) == 3 else parts
    tables = []
    for part in parts:
        for read in list(readers(part, 0, actions))[:1]:
            with suppress(*NOT_A_TABLE):
                rows = [read(part, state, actions) for state in range(probe.states)]
                tables.append([[row.get(action, np.nan) for action in actions] for row in rows])
    if not tables:
        raise Crash(f"it returned {described(returned)}, not a table of states by actions")
    return np.array(tables[0])

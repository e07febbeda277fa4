"""One run of a tabular rule: in fractions while that is practical, and otherwise in floats."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from fractions import Fraction
from math import inf
from pathlib import Path
from typing import Any

import numpy as np

from qoracle.extras import has_extra
from qoracle.formats.logs import LogChunk
from qoracle.learning.acting import Experience, live, simulated
from qoracle.learning.arithmetic import Arithmetic
from qoracle.learning.history import History
from qoracle.learning.kernel.learner import EPISODES, LAST_WRONG, STEPS, WRONG
from qoracle.learning.log_writer import log_writer
from qoracle.learning.memory import new_learner
from qoracle.learning.options import OFF_POLICY
from qoracle.learning.recorded import Log, Recording
from qoracle.learning.result import Run, Score
from qoracle.learning.settings import UNLIMITED, Settings
from qoracle.learning.task import Task
from qoracle.learning.training import EXACT_UPDATES, Impractical, train
from qoracle.learning.yardstick import Yardstick
from qoracle_spec.errors import InputError

# Below this many updates, Python finishes before Numba has been imported.
COMPILE_FROM = 50_000
_BYTES_IN_A_ROW = 100
_FLOAT_REWARDS = (Fraction(1, 10**250), 10**250)
# Noisy values keep swapping nearly equal actions, so a run may end on an optimal policy by luck.
# Such spells are short beside the run, and a policy that has settled holds for a good part of it.
_SETTLED_SHARE = 0.2


@dataclass(frozen=True)
class Job:
    """What to learn, from what, and what to keep of the run.

    Attributes:
        chances: A fixed behaviour's probability for each pair.
    """

    task: Task
    settings: Settings
    yardstick: Yardstick
    chances: Sequence[Fraction] | None
    log: Log | None
    write_log: Path | None
    trace: bool
    tables: bool
    curve: bool


def run_tabular(job: Job, exact: bool | None) -> Run:
    """A run is exact or in floats throughout: one that outgrows fractions starts again."""
    settings, least, most = job.settings, *_FLOAT_REWARDS
    rewards = job.task.model.rewards if job.task.model else ()
    fits_floats = least <= (max(map(abs, rewards), default=0) or 1) <= most
    if exact is None and not fits_floats:
        exact = True
    if exact is False and not fits_floats:
        raise InputError("floats need the largest reward to lie in [1e-250, 1e250]; use --exact")
    if exact and not settings.is_rational:
        raise InputError("softmax and a fractional power of N are irrational, so cannot be exact")
    is_pipe = isinstance(job.log, Path) and (job.log.is_fifo() or job.log.is_char_device())
    if is_pipe and settings.passes > 1:
        raise InputError(f"{job.log}: a pipe can be read only once, so --passes needs a file")
    if exact is False:
        reason = "as asked"
    elif not settings.is_rational:
        reason = "since softmax or a fractional power of N is irrational"
    elif exact is None and is_pipe:
        reason = "since a pipe cannot be read again should fractions prove too long"
    elif exact is None and _is_long(job):
        reason = f"since the run makes more than {EXACT_UPDATES:,} updates"
    else:
        try:
            return _run(job, Arithmetic(exact=True), "exact fractions", may_give_up=not exact)
        except Impractical as cause:
            reason = f"since {cause}"
    compiled = _is_worth_compiling(job)
    words = f"floats, {reason}" + "; compiled by Numba" * compiled
    return _run(job, Arithmetic(exact=False, compiled=compiled), words, may_give_up=False)


def _is_long(job: Job) -> bool:
    """Whether the budget alone shows it. Where it does not, the run itself finds out."""
    budgets = (job.settings.steps or inf, job.settings.episodes or inf)
    return job.log is None and min(budgets) * (1 + job.settings.replay) > EXACT_UPDATES


def _is_worth_compiling(job: Job) -> bool:
    if job.trace or job.tables or job.write_log or job.task.env is not None:
        return False
    # Reading is most of a log's cost, and a file's bytes far outnumber its rows.
    share = _BYTES_IN_A_ROW if isinstance(job.log, Path) else 1
    return _most_steps(job) * (1 + job.settings.replay) >= COMPILE_FROM * share and has_extra(
        "fast"
    )


def _most_steps(job: Job) -> int:
    """A number of steps that the run cannot pass."""
    settings, rows = job.settings, UNLIMITED
    if isinstance(job.log, LogChunk):
        rows = len(job.log)
    elif job.log is not None and job.log.is_file():
        rows = max(1, job.log.stat().st_size)
    by_episodes = (settings.episodes or UNLIMITED) * settings.time_limit
    return min(settings.steps or UNLIMITED, by_episodes, rows * settings.passes)


def _experience(job: Job, arithmetic: Arithmetic) -> Experience:
    if job.log is not None:
        return Recording(job.log, job.task, arithmetic, job.settings.passes)
    if job.task.env is None and job.task.model is not None:
        return simulated(job.task.model, arithmetic)
    return live(job.task, arithmetic, job.settings.seed)


def _run(job: Job, arithmetic: Arithmetic, words: str, *, may_give_up: bool) -> Run:
    task, settings, yardstick = job.task, job.settings, job.yardstick
    learner = new_learner(
        task, settings, arithmetic, job.chances, yardstick.optimal_pairs, _most_steps(job)
    )
    history = History(task, settings, arithmetic, job.trace, job.tables)
    experience, counters = _experience(job, arithmetic), learner.counters
    curve: list[Score] = []

    def table() -> Mapping[Any, Any]:
        if not arithmetic.exact and not np.isfinite(learner.q).all():
            raise InputError(
                f"the values overflowed within {counters[STEPS]:,} steps; use a smaller --alpha"
            )
        return history.labelled(learner.q)

    def checkpoint() -> None:
        curve.extend(yardstick.scores(int(counters[STEPS]), table(), arithmetic.exact))

    with log_writer(job.write_log, task, settings) if job.write_log else nullcontext() as log:
        seconds = train(
            learner,
            experience,
            arithmetic,
            settings.seed,
            history,
            log=log,
            on_checkpoint=checkpoint if job.curve else None,
            may_give_up=may_give_up,
        )
        final = table()
    steps, last_wrong = int(counters[STEPS]), int(counters[LAST_WRONG])
    is_optimal = yardstick.optimal_pairs is not None and not counters[WRONG]
    optimal_for = min(steps, steps - last_wrong) if is_optimal else None
    settled = optimal_for is not None and optimal_for >= _SETTLED_SHARE * steps
    return yardstick.judged(
        Run(
            settings=settings,
            exact=arithmetic.exact,
            arithmetic=words,
            q=None if settings.predicts else final,
            v=final if settings.predicts else None,
            steps=steps,
            episodes=int(counters[EPISODES]),
            visits=task.table(map(int, learner.visits)),
            learn_seconds=seconds,
            optimal_since=last_wrong + 1 if settled else None,
            optimal_for=optimal_for,
            trace=history.trace,
            tables=history.tables,
            curve=curve,
            notes=[*history.notes, *_log_notes(experience, settings)],
        )
    )


def _log_notes(experience: Experience, settings: Settings) -> list[str]:
    notes = []
    if isinstance(experience, Recording):
        if experience.impossible:
            notes.append(
                f"The model cannot produce {experience.impossible:,} of the steps read from the "
                "log, so the log may come from another model."
            )
        if experience.breaks and settings.rule not in OFF_POLICY:
            notes.append(
                f"{experience.breaks:,} steps read from the log do not lead to the row below, and "
                f"count as truncated. {settings.rule} needs episodes in their order."
            )
    return notes

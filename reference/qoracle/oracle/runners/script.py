"""Running a script or a notebook under the recorder, for as long as more steps could matter."""

import pickle
import threading
import time
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace

from qoracle.oracle.claim import Claim
from qoracle.oracle.guard import InternalError
from qoracle.oracle.judging.judge import Judge
from qoracle.oracle.judging.learner import Learner
from qoracle.oracle.judging.steered import Steering, steering_for, take_from_steered_run
from qoracle.oracle.judging.verdict import FEWEST_UPDATES, chosen, report_on
from qoracle.oracle.report import Report
from qoracle.oracle.runners.distance import prepare_grading, with_distance
from qoracle.oracle.running.mismatches import explained
from qoracle.oracle.running.process import Child, Ending, started
from qoracle.oracle.running.subject import Setup, Subject

TIME_LIMIT = 120.0
# The rest are seconds of processor time, so that a busy machine sees as much as an idle one.
# A script that takes less alone is judged to its end. It is 2 s, with room for noise.
_SHORT = 2.3
# Most scripts that are short have ended by now, and need not be timed alone.
_TIMED_AFTER = 1.0
# How long an untaken branch, another learner or a first update is waited for.
_PATIENCE = 15.0
# A learner that has said nothing for this many seconds of the clock is showing its result.
_SILENCE = 5.0
# By then each kind of step that comes once in a few episodes has come.
_SETTLED_UPDATES = 2_000
# A steered run meets an ending every few steps.
_STEERED_UPDATES, _STEERED_STEPS = 3_000, 50_000
_SECONDS_BETWEEN_LOOKS = 0.05
_TASK = "recording.tasks:record_program"
_NO_LEARNER = (
    "A table is found by its writes: a cell of an array, a list, a dict or a DataFrame that is "
    "computed from the table's other cells. For code that learns in another process or in compiled "
    "code, write a log of its updates. For a network, check its targets with `--as targets`."
)


@dataclass
class _Run:
    """A recorded run. It has no ending if it was stopped because it had shown enough."""

    judge: Judge
    learners: list[Learner]
    ending: Ending | None


def check_script(
    subject: Subject, watch: str | None, claim: Claim, timeout: float | None, setup: Setup
) -> Report:
    """Run it unchanged. With a timeout, it runs for that long even if its verdict is known."""
    run = _own_run(subject, Judge(claim, watch), timeout, setup)
    judge, learners, quiet = run.judge, run.learners, replace(setup, keep=None, quiet=True)
    has_failed = run.ending is not None and run.ending.kind in ("raised", "exited", "died")
    if learners and (steering := steering_for(learners, judge.experience)):
        steered = _steered_run(subject, judge, steering, timeout, quiet)
        take_from_steered_run(learners, steered.learners, steered.judge.untaken, judge.experience)
        judge.untaken = [each for each in judge.untaken if each in steered.judge.untaken]
    if learners:
        report = report_on(learners, judge.claim, judge.untaken)
    else:
        summary = "no table was seen to learn."
        report = Report("inconclusive", judge.claim.rule, summary, needed=(_NO_LEARNER,))
    has_steps = any(lane.is_gym and lane.last for lane in judge.experience.lanes.values())
    if not learners and has_steps and not has_failed and setup.python is None:
        report = _inferred(subject, judge, timeout, quiet) or report
    if report.verdict != "wrong" and learners:
        report = with_distance(report, learners, was_stopped=run.ending is None)
    return _with_ending(report, run, subject)


def _own_run(subject: Subject, judge: Judge, timeout: float | None, setup: Setup) -> _Run:
    with ExitStack() as stack:
        child = stack.enter_context(started(subject, _TASK, {}, setup, timeout or TIME_LIMIT))
        alone, began, looked = None, time.process_time(), 0.0
        for batch in child:
            judge.take(batch)
            if time.monotonic() - looked < _SECONDS_BETWEEN_LOOKS:
                continue
            looked, spent = time.monotonic(), child.cpu_seconds()
            if any(lane.model for lane in judge.experience.lanes.values()):
                prepare_grading()
            if timeout is not None or setup.keep is not None:
                continue
            spent = max(spent, time.process_time() - began)
            if is_settled := _is_settled(judge, spent):
                child.allow(_SILENCE)
            if alone is None and spent >= _TIMED_AFTER:
                alone = _Alone(stack, subject, setup)
            if alone is not None and alone.is_long() and (is_settled or spent >= _PATIENCE):
                break
        return _concluded(judge, child)


def _is_settled(judge: Judge, spent: float) -> bool:
    """Whether more steps of the same run could change the verdict."""
    fewest = _SETTLED_UPDATES if spent < _SHORT else 5 * FEWEST_UPDATES
    learners = chosen(judge.open_learners(fewest), None)
    if any(each.suspicions.findings for each in learners):
        return True
    if judge.untaken or sum(each.count for each in learners) < fewest:
        return False
    if any(each.suspicions.unwitnessed and not each.is_stock() for each in learners):
        return False
    return any(each.moved or each.is_stock() for each in learners)


class _Alone:
    """The script once more, unrecorded and beside the recorded run, to see whether it is short."""

    def __init__(self, stack: ExitStack, subject: Subject, setup: Setup) -> None:
        self._stack = stack.enter_context(ExitStack())
        run = started(
            subject, "running.child.tasks:run_plainly", None, replace(setup, quiet=True), _PATIENCE
        )
        self._child = self._stack.enter_context(run)
        self._is_long = False
        threading.Thread(target=list, args=(self._child,), daemon=True).start()

    def is_long(self) -> bool:
        ending = self._child.ending
        if not self._is_long and (ending is None or ending.kind == "timed-out"):
            self._is_long = ending is not None or self._child.cpu_seconds() > _SHORT
            if self._is_long:
                self._stack.close()
        return self._is_long


def _steered_run(
    subject: Subject, own: Judge, steering: Steering, timeout: float | None, setup: Setup
) -> _Run:
    judge, options = Judge(own.claim, own.wanted), {"steering": tuple(steering)}
    with started(subject, _TASK, options, setup, timeout or _PATIENCE) as child:
        for batch in child:
            judge.take(batch)
            latest = judge.experience.latest
            if judge.writes >= _STEERED_UPDATES or (latest and latest.number >= _STEERED_STEPS):
                break
        return _concluded(judge, child)


def _concluded(judge: Judge, child: Child) -> _Run:
    ending = child.ending
    if ending is not None and ending.kind == "internal":
        raise InternalError(ending.summary, ending.traceback)
    if judge.failure is not None:
        raise InternalError("recording a write failed", judge.failure)
    learners = judge.conclude(ran_to_the_end=ending is not None and ending.kind == "finished")
    return _Run(judge, chosen(learners, judge.wanted), ending)


def _inferred(subject: Subject, judge: Judge, timeout: float | None, setup: Setup) -> Report | None:
    """The verdict from the table's values alone, for an update that is compiled."""
    options = {"claim": asdict(judge.claim), "table": judge.wanted}
    with started(
        subject, "inference.tasks:infer_program", options, setup, timeout or _PATIENCE
    ) as child:
        report: Report | None = next((pickle.loads(message) for message in child), None)
    return report if report is not None and report.verdict != "inconclusive" else None


def _with_ending(report: Report, run: _Run, subject: Subject) -> Report:
    """A witnessed fault stands, and so does any verdict that was reached before training ended."""
    ending = run.ending
    if ending is None or (ending.kind == "timed-out" and report.verdict != "inconclusive"):
        return replace(report, summary=f"{report.summary} The run was stopped there.")
    if ending.kind == "finished":
        return report
    summary, needed = explained(ending, subject)
    has_trained = run.judge.has_trained or (
        ending.kind == "died" and ending.traceback is None and report.passed
    )
    if report.verdict == "wrong" or (has_trained and run.learners):
        return replace(
            report, summary=f"{report.summary} Later, {summary}.", traceback=ending.traceback
        )
    if report.verdict != "inconclusive":
        summary += f". Until then it was {report.verdict}: {report.summary}"
    return Report("crashed", report.rule, summary, needed=needed, traceback=ending.traceback)

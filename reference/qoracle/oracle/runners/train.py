"""Running a training function on the probes, in this process or in the subject's own."""

import pickle
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

from qoracle.oracle.claim import Claim
from qoracle.oracle.faults.successors import NEVER_REFRESHED
from qoracle.oracle.guard import Crash, Guard, InternalError
from qoracle.oracle.judging.judge import Judge
from qoracle.oracle.judging.learner import Learner
from qoracle.oracle.judging.verdict import chosen, report_on
from qoracle.oracle.records import REMARK
from qoracle.oracle.report import Report
from qoracle.oracle.running.mismatches import explained
from qoracle.oracle.running.process import Child, started
from qoracle.oracle.running.subject import Setup, Subject

_OVERFLOWED = "Large rewards made the code fail ({}), so clipping far from 0 would not show."
_OWN_ENVIRONMENT = "Take steps in the environment that is passed in, not in one of its own."
_NOT_FOLLOWED = (
    "Write the update as an assignment to a cell of an array, a list, a dict or a DataFrame, or "
    "check it with an interpreter that has qoracle, which can also judge a table by its values."
)
# The recorder's notes belong to the whole process.
_recorder = threading.RLock()


class Training:
    """The runs of one function, each with a judge of its own."""

    def __init__(self, claim: Claim) -> None:
        self._claim, self._judge = claim, Judge(claim)
        self._learners: list[Learner] = []
        self._crashes: list[tuple[str, Crash]] = []
        self._untaken: list[tuple[str, int]] = []
        self._steps = 0

    def take(self, batches: Iterable[list[Any]]) -> None:
        """Judge the records of any number of runs."""
        for batch in batches:
            first = batch[0]
            if first[0] != REMARK or first[1] not in ("returned", "crashed"):
                self._judge.take(batch)
                continue
            if first[1] == "crashed":
                self.crash(Crash(*first[2]))
            elif first[2] is not None:
                self.crash(
                    Crash(f"it returned {first[2]}, not a table of states by actions"),
                    ends_all=True,
                )
            else:
                self._end_run()

    def crash(self, crash: Crash, ends_all: bool = False) -> None:
        """The run that is under way has failed."""
        self._crashes.append((self._judge.experience.setting, crash))
        self._end_run()
        if ends_all:
            raise crash

    def _end_run(self) -> None:
        judge, self._judge = self._judge, Judge(self._claim)
        if judge.failure is not None:
            raise InternalError("recording a write failed", judge.failure)
        self._steps += bool(judge.experience.latest)
        self._learners += [
            each
            for each in chosen(judge.conclude(not judge.was_cut), None)
            if each.matching.has_steps
        ]
        self._untaken = judge.untaken if judge.writes else self._untaken

    def report(self, infer: Callable[[], Report | None]) -> Report:
        """The verdict. Where no update could be recorded, `infer` judges by the table's values.

        Raises:
            Crash: It crashed on some probe, and showed no fault on another.
        """
        claim, crashes = self._claim, self._crashes
        # One probe may be over before the first refresh of a target table, and another not.
        if any(each.copies.is_refreshed for each in self._learners):
            for each in self._learners:
                each.suspicions.findings.pop(NEVER_REFRESHED, None)
        report = report_on(self._learners, claim, self._untaken) if self._learners else None
        if report is not None and report.findings:
            return report
        if crashes and (report is None or "large" not in crashes[0][0]):
            raise crashes[0][1]
        if not self._steps:
            return Report(
                "inconclusive", claim.rule, "it took no steps.", needed=(_OWN_ENVIRONMENT,)
            )
        if report is None:
            summary = "no update could be followed."
            return infer() or Report("inconclusive", claim.rule, summary, needed=(_NOT_FOLLOWED,))
        notes = [_OVERFLOWED.format(crash.summary) for _, crash in crashes]
        return replace(report, not_exercised=(*report.not_exercised, *notes))


def check_train(function: Callable[..., Any], claim: Claim, guard: Guard) -> Report:
    """The verdict on `train(env)`, which runs in this process with its code rewritten."""
    from qoracle.oracle.inference.train import infer_train
    from qoracle.oracle.recording.tasks import record_here

    @contextmanager
    def guarded() -> Iterator[None]:
        if guard.is_spent:
            raise crashes[-1] if crashes else Crash("it ran out of time")
        try:
            with guard.running():
                yield
        except Crash as crash:
            crashes.append(crash)
            raise

    def described(error: BaseException) -> tuple[str, str | None]:
        if not isinstance(error, Crash):
            raise error
        return error.summary, error.traceback

    training, crashes, batches = Training(claim), list[Crash](), list[Any]()
    with _recorder:
        record_here(function, batches.append, guarded, described)
    training.take(batches)
    return training.report(lambda: infer_train(function, claim, guard))


def check_train_in(
    child: Child, subject: Subject, claim: Claim, seconds: float, setup: Setup
) -> Report:
    """The same, for a function that a child has imported and is waiting to run."""

    def infer() -> Report | None:
        if setup.python is not None:
            return None
        options = {"claim": asdict(claim), "seconds": seconds}
        again = replace(setup, keep=None, quiet=True)
        with started(
            subject, "inference.tasks:infer_function", options, again, 2 * seconds
        ) as other:
            return next((pickle.loads(message) for message in other), None)

    training = Training(claim)
    child.send(True)
    training.take(child)
    if (crash := failure_of(child, subject)) is not None:
        training.crash(crash)
    return training.report(infer)


def failure_of(child: Child, subject: Subject) -> Crash | None:
    """Why a child's task did not finish."""
    ending = child.ending
    if ending is None or ending.kind == "finished":
        return None
    if ending.kind == "internal":
        raise InternalError(ending.summary, ending.traceback)
    summary, needed = explained(ending, subject)
    return Crash(summary, ending.traceback, needed)

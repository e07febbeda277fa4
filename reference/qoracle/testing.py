"""The oracle as a test: one assertion for any test runner, or one pytest test for each check."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from inspect import signature
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qoracle.oracle.check import check
from qoracle.oracle.faults import FAULT_CLASSES
from qoracle.oracle.kinds import kind_of
from qoracle.oracle.rendering import finding_text
from qoracle.oracle.report import EXERCISES, Report
from qoracle_spec.errors import InputError

if TYPE_CHECKING:
    import pytest

__all__ = ["Check", "assert_conforms", "parametrize_with_checks"]

# pytest and unittest each leave this module's frames out of a failure.
__tracebackhide__ = __unittest = True

Subject = Callable[..., Any] | str | PathLike[str]

_OF_A_TARGET = {"bootstraps-past-terminal", "reward-misplaced", "update-arithmetic"}
_OF_A_MAXIMUM = {"wrong-successor-operator", "incomplete-max"}
_OF_A_SAMPLE = _OF_A_TARGET | {"batch-axis", "truncation-as-terminal", "error-clipping", "storage"}
_FAULTS_BY_KIND = {
    "train": set(FAULT_CLASSES) - {"batch-axis", "stopping-rule", "parameter-mismatch"},
    "update": _OF_A_TARGET
    | _OF_A_MAXIMUM
    | {"wrong-state", "action-timing", "last-step-dropped", "error-clipping", "storage"}
    | {"bootstrap-dropped", "skipped-update", "stray-write", "not-finite"}
    | {"parameter-mismatch"},
    "planner": _OF_A_TARGET
    | _OF_A_MAXIMUM
    | {"wrong-state", "expectation-weights", "stopping-rule", "storage", "error-clipping"}
    | {"parameter-mismatch"},
    "targets": _OF_A_SAMPLE
    | _OF_A_MAXIMUM
    | {"target-network", "double-not-double", "parameter-mismatch"},
    "n-step": _OF_A_SAMPLE
    | {"n-step-discount", "episode-leak", "wrong-state", "parameter-mismatch"},
    "huber": {"batch-axis", "error-clipping", "update-arithmetic", "parameter-mismatch"},
    "dueling": {"batch-axis", "update-arithmetic"},
    "priority": {"batch-axis", "update-arithmetic", "error-clipping", "expectation-weights"},
    "weights": {"batch-axis", "update-arithmetic", "expectation-weights"},
    "projection": _OF_A_TARGET | {"batch-axis", "expectation-weights", "parameter-mismatch"},
}
# What a run must have exercised for a class of fault to show, by its key in `EXERCISES`.
_SHOWN_BY = {
    "last-step-dropped": "termination",
    "bootstraps-past-terminal": "mask",
    "truncation-as-terminal": "truncation",
    "incomplete-max": "negative",
    "illegal-action": "legal",
}


def assert_conforms(subject: Subject | None = None, **options: Any) -> Report:
    """Pass if the verdict is `right` or `right-if`. The arguments are those of `qoracle.check`.

    Raises:
        AssertionError: Any other verdict. Its text is the report.
        InputError: The subject cannot be found, or an option does not fit it.
    """
    report = check(subject, **options)
    if not report.passed:
        raise AssertionError(str(report))
    return report


@dataclass(frozen=True, repr=False)
class Check:
    """One question about a subject. Calling it passes, fails or skips the pytest test.

    Attributes:
        name: `verdict`, `rule` or the id of a class of fault.
        report: Runs the oracle the first time. All the checks of a subject share it.
    """

    name: str
    report: Callable[[], Report]

    def __call__(self) -> None:
        """`verdict` fails whenever the subject does not pass, so skips never hide a failure."""
        import pytest

        report = self.report()
        if failure := self._failure(report):
            pytest.fail(failure, pytrace=False)
        if doubt := self._doubt(report):
            pytest.skip(doubt)

    def __repr__(self) -> str:
        return f"Check({self.name!r})"

    def _failure(self, report: Report) -> str:
        if self.name == "verdict":
            return "" if report.passed else str(report)
        if self.name == "rule":
            return str(report) if report.verdict == "different-rule" else ""
        return "\n\n".join(finding_text(each) for each in report.findings if each.id == self.name)

    def _doubt(self, report: Report) -> str:
        if not report.passed and (report.verdict != "wrong" or self.name == "rule"):
            return f"not judged, since the verdict is {report.verdict}"
        unseen = EXERCISES.get(_SHOWN_BY.get(self.name, ""), "")
        return unseen if unseen in report.not_exercised else ""


def parametrize_with_checks(
    *subjects: Subject | Sequence[Subject], **options: Any
) -> "pytest.MarkDecorator":
    """Give a test's `check` argument each `Check` of each subject. The test calls `check()`.

    No subject is run until a test needs it. The options are those of `qoracle.check`.

    Raises:
        InputError: There is nothing to check, or a function's kind cannot be told.
    """
    import pytest

    every: list[Any] = [
        each for one in subjects for each in (one if isinstance(one, list | tuple) else [one])
    ]
    if not every and options.get("command") is None:
        raise InputError("give at least one subject to check, or a command")
    cases = []
    for subject in every or [None]:
        report, label = cache(partial(check, subject, **options)), _label(subject, options)
        for name in _check_names(subject, options):
            cases.append(pytest.param(Check(name, report), id=f"{label}-{name}"))
    return pytest.mark.parametrize("check", cases)


def _check_names(subject: Subject | None, options: dict[str, Any]) -> Iterator[str]:
    kind = options.get("kind")
    if callable(subject):
        kind = kind_of(_label(subject, options), signature(subject), kind)
    elif kind is None and (subject is None or ":" not in Path(subject).name):
        kind = "train"
    # A function that is named by its address is not imported here, so it may be of any kind.
    faults = _FAULTS_BY_KIND.get(kind or "", set(FAULT_CLASSES)) | {"unexplained"}
    if kind == "train" and any(options.get(name) is not None for name in ("alpha", "gamma")):
        faults |= {"parameter-mismatch"}
    yield from ("verdict", "rule")
    yield from (name for name in FAULT_CLASSES if name in faults)


def _label(subject: Subject | None, options: dict[str, Any]) -> str:
    """Short, and the same in every process, as pytest-xdist needs."""
    if subject is None:
        command = options["command"]
        words = shlex.split(command) if isinstance(command, str) else command
        return " ".join(Path(word).name for word in words)
    if isinstance(subject, partial):
        return _label(subject.func, options)
    if callable(subject):
        return str(getattr(subject, "__name__", type(subject).__name__))
    return Path(fspath(subject)).name

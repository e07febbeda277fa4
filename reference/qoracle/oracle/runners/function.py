"""Sending a function to the runner for its kind, wherever it lives."""

from collections.abc import Callable
from inspect import signature
from typing import Any

from qoracle.oracle.claim import Claim
from qoracle.oracle.guard import Crash, Guard
from qoracle.oracle.kinds import KINDS, kind_of
from qoracle.oracle.report import Report
from qoracle.oracle.runners.train import check_train_in, failure_of
from qoracle.oracle.running.process import started
from qoracle.oracle.running.remote import remote_function, signature_of
from qoracle.oracle.running.subject import Setup, Subject


def check_object(
    function: Callable[..., Any], kind: str | None, claim: Claim, seconds: float
) -> Report:
    """A function object runs in this process."""
    name = getattr(function, "__name__", "the function")
    return KINDS[kind_of(name, signature(function), kind)].check(function, claim, Guard(seconds))


def check_address(
    subject: Subject, kind: str | None, claim: Claim, seconds: float, setup: Setup
) -> Report:
    """A training function is recorded where it runs. Any other is called there from here."""
    if kind in (None, "train"):
        with started(subject, "recording.tasks:record_function", None, setup, seconds) as child:
            outline = next(iter(child), None)
            if outline is None:
                raise failure_of(child, subject) or Crash("it ended before it was called")
            kind = kind_of(outline[0], signature_of(*outline[1:]), kind)
            if kind == "train":
                return check_train_in(child, subject, claim, seconds, setup)
            child.send(False)
    guard = Guard(seconds)
    with remote_function(subject, setup, guard) as function:
        kind = kind_of(function.__name__, signature(function), kind)
        return KINDS[kind].check(function, claim, guard)

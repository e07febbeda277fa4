"""`qoracle check --exec`: a program stands in for a function, and is judged as one."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from qoracle.oracle.claim import Claim
from qoracle.oracle.foreign.clock import Clock
from qoracle.oracle.foreign.messages import VERSION, Nonsense
from qoracle.oracle.foreign.program import Program
from qoracle.oracle.foreign.train import ShownTooSeldom, Training
from qoracle.oracle.foreign.update import update_by
from qoracle.oracle.guard import Crash
from qoracle.oracle.inference.train import infer_train
from qoracle.oracle.report import Report
from qoracle.oracle.runners.update import check_update
from qoracle.oracle.running.subject import Setup
from qoracle_spec.errors import InputError

_SPOKEN = ("train", "update")
_SHELL_OPERATORS = ("|", "||", "&", "&&", ";", "<", ">", ">>", "2>", "2>&1")
_SHOW_THE_TABLE = (
    'A program shows each update by sending "q" with every message, from the first; or "q" with '
    'the first and "changes" after that.'
)
_PRINT_IN_FULL = (
    'Print values in full: "%.17g" in C, `std::setprecision(17)` in C++. Rounding cannot be told '
    "from wrong arithmetic."
)


def check_command(
    command: str | Sequence[str],
    kind: str | None,
    claim: Claim,
    seconds: float,
    setup: Setup | None = None,
) -> Report:
    """The verdict on a program that speaks the protocol of `docs/other-languages.md`."""
    if kind not in (None, *_SPOKEN):
        raise InputError(f"--exec checks a program as train or as update, not as {kind}")
    clock = Clock(seconds)
    program = Program(_words(command), clock, setup)
    try:
        with clock.running(), program.talking():
            kind = _agreed_kind(program.greeting.get("kind"), kind)
        if kind == "update":
            report = check_update(partial(update_by, program), claim, clock)
        else:
            report = _check_training(program, claim, clock)
    except Crash as crash:
        return crash.report(claim)
    finally:
        program.end()
    # A loop is allowed a fixed number of decimals, so a pass under those stands.
    rounding = program.digits.rounding(decimals_too=not report.passed)
    if rounding and report.verdict != "right":
        summary = f"its values are rounded to {rounding}, which is too coarse to judge them."
        return Report("inconclusive", claim.rule, summary, needed=(_PRINT_IN_FULL,))
    return report


def _check_training(program: Program, claim: Claim, clock: Clock) -> Report:
    training = Training(program, watches=True)
    try:
        report = infer_train(training, claim, clock)
    except ShownTooSeldom:
        training = Training(program, watches=False)
        report = infer_train(training, claim, clock)
    if report.verdict == "inconclusive" and not training.saw_updates:
        return replace(report, needed=(*report.needed, _SHOW_THE_TABLE))
    return report


def _words(command: str | Sequence[str]) -> list[str]:
    try:
        words = shlex.split(command) if isinstance(command, str) else list(map(os.fspath, command))
    except ValueError as error:
        raise InputError(f"--exec: the command cannot be split into words: {error}") from None
    if not words:
        raise InputError("--exec: the command is empty")
    for word in words if isinstance(command, str) else ():
        if word in _SHELL_OPERATORS:
            raise InputError(f"--exec uses no shell, so {word} means nothing; use sh -c '...'")
    return words


def _agreed_kind(said: object, given: str | None) -> str:
    if said is None and given is None:
        raise InputError(
            "the program does not say its kind: give --as train or --as update, or greet with "
            f'{{"protocol":{VERSION},"kind":"train"}}'
        )
    if said not in (None, *_SPOKEN):
        raise Nonsense('"kind" must be "train" or "update"')
    if said and given and said != given:
        raise InputError(f"the program says that its kind is {said}, but --as says {given}")
    return str(said or given)

"""`qoracle.check`: sends a subject to the runner for its kind."""

import traceback
from collections.abc import Callable, Sequence
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from qoracle.oracle.claim import Claim, read_claim
from qoracle.oracle.guard import DEFAULT_TIMEOUT, Crash, InternalError
from qoracle.oracle.kinds import KINDS
from qoracle.oracle.report import Report
from qoracle.oracle.running.subject import Setup, function_subject, script_subject
from qoracle_spec.errors import InputError
from qoracle_spec.exact import Numeric

_SCRIPT_SUFFIXES = (".py", ".ipynb")
_MAX_TIMEOUT = 1e6
_OUR_FAULT = (
    "This is a fault in qoracle, and says nothing of your code. "
    "Please report it with the traceback."
)


def check(
    subject: Callable[..., Any] | str | PathLike[str] | None = None,
    *,
    kind: str | None = None,
    rule: str = "q-learning",
    alpha: Numeric | None = None,
    gamma: Numeric | None = None,
    tolerance: Numeric | None = None,
    timeout: float | None = None,
    table: Any = None,
    watch: str | None = None,
    args: Sequence[str] = (),
    command: str | Sequence[str] | None = None,
    python: str | PathLike[str] | None = None,
    keep: str | PathLike[str] | None = None,
) -> Report:
    """Judge Q-learning code against the specification.

    A function object runs in this process, and what it writes is not contained. Code that is named
    by an address, a path or a command runs in a private copy of its project.

    Args:
        subject: A function, `file.py:name`, `package.module:name`, a script, a notebook or a log.
        kind: How a function or a command is called, such as `train`. By default it follows from
            the signature.
        rule: What the code claims to be.
        alpha: The step size that the code claims to use. By default it is inferred.
        gamma: The discount that the code claims to use. By default it is inferred.
        tolerance: How close to the optimal values a planner promises to come.
        timeout: The seconds that the subject may take.
        table: The table at the end of a log, or the path of a file that holds it.
        watch: The name of a script's table, where it has several.
        args: A script's own arguments.
        command: A program that speaks the JSON-lines protocol, in place of a subject.
        python: The interpreter that runs the subject. It need not have qoracle.
        keep: A folder that receives the files which the subject saved.

    Raises:
        InputError: The subject cannot be found, or an option does not fit it.
    """
    claim = read_claim(rule, alpha, gamma, tolerance)
    if kind is not None and kind not in KINDS:
        raise InputError(f"there is no kind {kind!r}; choose from {', '.join(KINDS)}")
    if timeout is not None and not 0 < timeout <= _MAX_TIMEOUT:
        raise InputError(f"timeout must be above 0 and at most {_MAX_TIMEOUT:,.0f} seconds")
    if (subject is None) == (command is None):
        raise InputError("give one thing to check: a subject, or a command with --exec")
    given = {"--as": kind, "--table": table, "--watch": watch, "script arguments": args or None}
    given |= {"--python": python, "--keep": keep}
    setup = Setup(None if python is None else fspath(python), None if keep is None else Path(keep))
    seconds = timeout or DEFAULT_TIMEOUT

    def allow_only(what: str, *allowed: str) -> None:
        for option, value in given.items():
            if value is not None and option not in allowed:
                raise InputError(f"{option} cannot be used with {what}")

    if subject is None:
        from qoracle.oracle.foreign.check import check_command

        assert command is not None
        allow_only("--exec", "--as", "--keep")
        return _answered(partial(check_command, command, kind, claim, seconds, setup), claim)
    if callable(subject):
        from qoracle.oracle.runners.function import check_object

        allow_only("a function object, which runs in this process", "--as")
        return _answered(partial(check_object, subject, kind, claim, seconds), claim)
    address = fspath(subject)
    path = Path(address)
    if ":" in path.name and not path.exists():
        from qoracle.oracle.runners.function import check_address

        allow_only("a function", "--as", "--python", "--keep")
        named = function_subject(address)
        return _answered(partial(check_address, named, kind, claim, seconds, setup), claim)
    if not path.exists():
        raise InputError(f"{address}: there is no such file")
    if path.suffix.lower() in _SCRIPT_SUFFIXES:
        from qoracle.oracle.runners.script import check_script

        what = "a script (name a function as file.py:name)"
        allow_only(what, "--watch", "script arguments", "--python", "--keep")
        script = script_subject(address, args)
        return _answered(partial(check_script, script, watch, claim, timeout, setup), claim)
    from qoracle.oracle.inference.logs.check import check_log

    allow_only("a log", "--table")
    return _answered(partial(check_log, path, table, claim), claim)


def _answered(run: Callable[[], Report], claim: Claim) -> Report:
    """Only the subject's own failure is `crashed`. Any other error is ours."""
    try:
        return run()
    except Crash as crash:
        return crash.report(claim)
    except InputError:
        raise
    except InternalError as error:
        summary, shown = error.summary, error.traceback or traceback.format_exc()
    except Exception as error:
        summary, shown = f"{type(error).__name__}: {error}", traceback.format_exc()
    summary = f"qoracle itself failed ({summary})."
    return Report("inconclusive", claim.rule, summary, needed=(_OUR_FAULT,), traceback=shown)

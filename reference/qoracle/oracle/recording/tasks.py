"""What the recorder is asked to do: run a script, or run a training function on the probes."""

from __future__ import annotations

import builtins
import importlib.util
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, Callable

from .. import records
from ..running.child.imports import after_import
from ..running.child.program import BadInput
from ..running.child.tasks import outline
from . import sites
from .aftermath import is_after_training
from .environments import environments
from .modules import follow_imports, following, provide_helpers
from .notes import forget_all
from .rewriting import rewritten
from .steering import Steering
from .stream import stream
from .updates import run
from .watched import Watching

Send = Callable[[list[Any]], None]

# A learner that takes few steps gets the first probe again, with other episodes.
_MOST_REPEATS = 4
_ENOUGH_STEPS = 600
# Replay makes many backups of each step, and shows as much with fewer steps.
_WRITES_PER_STEP = 4
# While a branch that feeds the update is untaken, the first probe lasts this many times longer.
_PATIENCE = 25


class _Enough(BaseException):
    """Ends a run that has shown what it can. Not an `Exception`, so that handlers let it pass."""


def untaken() -> list[tuple[str, int]]:
    """The file and line of each branch that feeds an update and has not run."""
    return sorted(sites.branches[branch] for branch in run.feeding if not sites.taken[branch])


@contextmanager
def _recording(send: Send, steering: Steering | None = None) -> Iterator[None]:
    reported: list[Any] = [[]]

    def report_branches() -> None:
        if (now := untaken()) != reported[0]:
            reported[0] = now
            stream.batch.insert(0, (records.REMARK, "untaken", now))

    stream.open(send)
    stream.before_sending = report_branches
    run.begin()
    environments.begin(steering)
    for site in sites.sites:
        site.choices, site.may_bootstrap = 0, False
    try:
        yield
    finally:
        stream.close()
        forget_all()


def _prepare(program: Any) -> None:
    provide_helpers()
    follow_imports()
    program.compile = rewritten
    for library in ("gymnasium", "gym"):
        after_import(f"{library}.core", lambda core: environments.hook(core.Env))
        after_import(
            f"{library}.vector.sync_vector_env", lambda m: environments.hook_vector(m.SyncVectorEnv)
        )
    vars(builtins)["__qoracle__"] = Watching()


def record_program(program: Any, channel: Any, options: dict[str, Any]) -> None:
    """Run a script or a notebook. With `steering` among the options, its environment is steered."""
    _prepare(program)
    steering = options.get("steering")
    with _recording(channel.send, steering and Steering(*steering)):
        try:
            program.run()
        except BaseException as error:
            stream.add((records.REMARK, "has trained", is_after_training(error, run.stacks)))
            raise


def record_function(program: Any, channel: Any, options: dict[str, Any]) -> None:
    """Import a function and describe it. If the answer is yes, run it on the probes."""
    _prepare(program)
    function = program.function()
    channel.send(outline(function))
    if channel.receive():
        if importlib.util.find_spec("gymnasium") is None:
            raise BadInput(
                "a training function is handed a Gymnasium environment, "
                "and its Python lacks Gymnasium"
            )
        _record_training(function, channel.send, program.guarded, program.described)


def record_here(function: Callable[..., Any], *others: Any) -> None:
    """The same in this process, whose code and environments are afterwards as they were."""
    import gymnasium

    from ..probes import environment  # noqa: F401 (its class is hooked like any other)

    provide_helpers()
    with following(function), environments.hooked(gymnasium.Env, gymnasium.vector.SyncVectorEnv):
        _record_training(function, *others)


def _record_training(
    function: Callable[..., Any],
    send: Send,
    guarded: Callable[[], AbstractContextManager[None]],
    described: Callable[[BaseException], tuple[str, str | None]],
) -> None:
    """Run it on one probe after another. A crash on one is reported, and the next is tried."""
    from ..probes.designs import LARGE, LIVE, LONG, SHORT

    ending: tuple[str, object]
    is_first = True
    for probe in (SHORT, LIVE, LONG, LARGE):
        steps = 0
        for seed in range(_MOST_REPEATS if probe is SHORT else 1):
            with _recording(send):
                stream.add((records.REMARK, "probe", (probe.name, probe.live_endings)))
                try:
                    result = _train(function, probe, seed, guarded, to_the_end=is_first)
                    ending = "returned", _what(result) if is_first else None
                except KeyboardInterrupt:
                    raise
                except BaseException as error:
                    ending = "crashed", described(error)
            send([(records.REMARK, *ending)])
            is_first, steps = False, steps + stream.steps
            if steps >= _ENOUGH_STEPS or ending[0] == "crashed":
                break


def _train(function: Any, probe: Any, seed: int, guarded: Any, to_the_end: bool) -> Any:
    from ..probes.environment import ProbeEnv

    env, thread = ProbeEnv(probe, seed), threading.current_thread()

    def end_if_enough() -> None:
        if stream.is_open:
            done = max(stream.steps, stream.writes // _WRITES_PER_STEP)
            if done < probe.steps or (
                done < _PATIENCE * probe.steps and (not stream.writes or (to_the_end and untaken()))
            ):
                return
            stream.add((records.REMARK, "cut", None))
            stream.close()
            env.hurry()
        if not to_the_end and threading.current_thread() is thread:
            raise _Enough

    environments.after_step = end_if_enough
    with guarded(), suppress(_Enough):
        return function(env)


def _what(result: Any) -> str | None:
    """What a result is, if it is plainly no table."""
    if result is None:
        return "None"
    is_single = isinstance(result, (str, bytes, int, float)) or getattr(result, "ndim", 1) == 0
    return f"a value of type {type(result).__name__}" if is_single else None

"""The child's task for a script whose update is compiled: run it under the table watcher."""

import builtins
import pickle
import threading
from collections.abc import Callable, Mapping
from functools import wraps
from types import SimpleNamespace
from typing import Any

import gymnasium

from qoracle.oracle.claim import Claim
from qoracle.oracle.guard import Crash, Guard
from qoracle.oracle.inference.train import infer_train
from qoracle.oracle.inference.watcher import TableWatcher
from qoracle.oracle.running.child.channel import Channel
from qoracle.oracle.running.child.program import Program
from qoracle.oracle.watch import Watched

# Some seconds of a Gym loop, and over a hundred episodes even at Taxi's time limit.
_MOST_STEPS = 30_000


class _Enough(BaseException):
    """Not an `Exception`, so that the script's own handlers let it pass."""


def infer_program(program: Program, channel: Channel, options: Mapping[str, Any]) -> None:
    """Send the pickled report as bytes: once, when the script ends, fails or has shown enough."""
    watcher = _BoundedWatcher(Claim(**options["claim"]), options["table"], channel)
    _watch_environments(watcher)
    hook = SimpleNamespace(watch=lambda env, *_: Watched(env, watcher, show=False))
    vars(builtins)["__qoracle__"] = hook
    try:
        program.run()
    except _Enough:
        pass
    finally:
        watcher.send()


class _BoundedWatcher(TableWatcher):
    """Sees only the outermost wrapper of an environment, and stops the script in time."""

    def __init__(self, claim: Claim, table_name: str | None, channel: Channel) -> None:
        super().__init__(claim, table_name)
        self._channel, self._is_sent = channel, False
        self._outermost = threading.Lock()

    def reset(self, env: Any, call: Callable[[], Any]) -> Any:
        return self._once(super().reset, env, call)

    def step(self, env: Any, call: Callable[[], Any], action: Any) -> Any:
        if self.steps >= _MOST_STEPS and not self._outermost.locked():
            self.send()
            raise _Enough
        return self._once(super().step, env, call, action)

    def send(self) -> None:
        """Give the parent the report, unless it has it."""
        if not self._is_sent:
            self._is_sent = True
            with self._outermost:
                self._channel.send(pickle.dumps(self.report()))

    def _once(
        self, watch: Callable[..., Any], env: Any, call: Callable[[], Any], *rest: Any
    ) -> Any:
        if not self._outermost.acquire(blocking=False):
            return call()
        try:
            return watch(env, call, *rest)
        finally:
            self._outermost.release()


def _watch_environments(watcher: TableWatcher) -> None:
    """Every subclass of `gymnasium.Env`, those that are defined later too."""

    def patch(kind: Any) -> None:
        if callable(step := vars(kind).get("step")):

            @wraps(step)
            def watched_step(env: Any, action: Any, *args: Any, **named: Any) -> Any:
                return watcher.step(env, lambda: step(env, action, *args, **named), action)

            kind.step = watched_step
        if callable(reset := vars(kind).get("reset")):

            @wraps(reset)
            def watched_reset(env: Any, *args: Any, **named: Any) -> Any:
                return watcher.reset(env, lambda: reset(env, *args, **named))

            kind.reset = watched_reset

    def patch_new(kind: Any, /, **named: Any) -> None:
        super(base, kind).__init_subclass__(**named)
        patch(kind)

    base: Any = gymnasium.Env
    found = [base]
    for kind in found:
        found += [each for each in kind.__subclasses__() if each not in found]
    for kind in found[1:]:
        patch(kind)
    base.__init_subclass__ = classmethod(patch_new)


def infer_function(program: Program, channel: Channel, options: Mapping[str, Any]) -> None:
    """Send the pickled report on a training function, judged by its table's values."""
    claim = Claim(**options["claim"])
    try:
        report = infer_train(program.function(), claim, Guard(options["seconds"]))
    except Crash as crash:
        report = crash.report(claim)
    channel.send(pickle.dumps(report))

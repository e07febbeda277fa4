"""`qoracle.watch`: watching one environment from within the program that uses it."""

import builtins
import sys
from typing import TYPE_CHECKING, Any, Self, cast

from qoracle.oracle.claim import read_claim
from qoracle.oracle.inference.watcher import TableWatcher
from qoracle.oracle.report import Report
from qoracle_spec.errors import InputError
from qoracle_spec.exact import Numeric

_own = object.__getattribute__


def watch(
    env: Any,
    *,
    table: str | None = None,
    rule: str = "q-learning",
    alpha: Numeric | None = None,
    gamma: Numeric | None = None,
    show: bool = True,
) -> "Watched":
    """Stand in for an environment, and judge the table that is learned from it.

    Args:
        env: Anything with a `step(action)` that returns the observation, the reward and then
            `done`, or `terminated` and `truncated`, with or without an info.
        table: The name of the table's variable, where there are several.
        rule: What the code claims to be, with its claimed `alpha` and `gamma`.
        show: Whether the end of a `with` block shows the report; in a notebook, as HTML.

    Raises:
        InputError: The environment has no `step`, or the claim is not valid.
    """
    claim = read_claim(rule, alpha, gamma, None)
    if isinstance(env, Watched):
        env = _own(env, "_env")
    if not callable(getattr(env, "step", None)):
        raise InputError(f"watch needs an environment with a step method, not {type(env).__name__}")
    if (command := getattr(builtins, "__qoracle__", None)) is not None:
        # The program runs under `qoracle check`, whose own report these steps feed.
        return cast(Watched, command.watch(env, table, rule, alpha, gamma))
    return Watched(env, TableWatcher(claim, table), show)


class Watched:
    """An environment under watch. In all but `report`, it is the environment itself."""

    def __init__(self, env: Any, watcher: TableWatcher, show: bool) -> None:
        vars(self).update(_env=env, _watcher=watcher, _show=show, _report=None)

    def step(self, *args: Any, **named: Any) -> Any:
        """The environment's own `step`."""
        env, arguments = self._env, (*args, *named.values())
        if self._report or not arguments:
            return env.step(*args, **named)
        return self._watcher.step(env, lambda: env.step(*args, **named), arguments[0])

    def reset(self, *args: Any, **named: Any) -> Any:
        """The environment's own `reset`."""
        env = self._env
        if self._report:
            return env.reset(*args, **named)
        return self._watcher.reset(env, lambda: env.reset(*args, **named))

    def report(self) -> Report:
        """The verdict on all that has been seen so far."""
        report: Report = self._report or self._watcher.report()
        return report

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        """An interrupted or failed loop is judged too, as far as it got."""
        vars(self).update(_report=self.report())
        if self._show and (kind is None or self._watcher.steps):
            ipython = sys.modules.get("IPython")
            if ipython and ipython.get_ipython():
                sys.modules["IPython.display"].display(self.report())
            else:
                print(self.report())

    if not TYPE_CHECKING:
        # So that wrappers and `isinstance` take it for the environment.
        __class__ = property(lambda self: type(self._env))

    def __getattr__(self, name: str) -> Any:
        return getattr(_own(self, "_env"), name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._env, name, value)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self._env.__reduce_ex__(protocol)

    def __repr__(self) -> str:
        return repr(self._env)

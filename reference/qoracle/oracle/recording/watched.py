"""`qoracle.watch` in a program that is being recorded, where it only passes its options on."""

from __future__ import annotations

from typing import Any

from .. import records
from .stream import stream


class Watching:
    """What `qoracle.watch` finds as `builtins.__qoracle__`."""

    def watch(self, env: Any, table: str | None, rule: str, alpha: Any, gamma: Any) -> _Watched:
        """The environment itself, but for `with` and `report`."""
        claim = [None if each is None else str(each) for each in (alpha, gamma)]
        stream.add((records.REMARK, "watch", (table, rule, *claim)))
        return _Watched(env)


class _Watched:
    def __init__(self, env: Any) -> None:
        vars(self)["_env"] = env

    def report(self) -> str:
        return "The report follows when the program ends."

    def __enter__(self) -> _Watched:
        return self

    def __exit__(self, *_: object) -> None:
        return None

    __class__ = property(lambda self: type(self._env))

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self)["_env"], name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._env, name, value)

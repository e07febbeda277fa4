"""Adjusting a library just after the subject imports it, so that none is imported for nothing."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Callable

Adjustment = Callable[[ModuleType], None]


class _Loader:
    """Stands in front of one module's loader, which other modules may share."""

    def __init__(self, loader: Any, adjustments: list[Adjustment]) -> None:
        self._loader, self._adjustments = loader, adjustments

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        name = module.__spec__.name
        self._loader.exec_module(module)
        # A module may put another in its place, as OpenCV does.
        for adjust in self._adjustments:
            adjust(sys.modules.get(name, module))


class _Finder:
    def __init__(self) -> None:
        self.adjustments: dict[str, list[Adjustment]] = {}
        self._finding: set[str] = set()

    def find_spec(
        self, name: str, _path: Sequence[str] | None, _target: ModuleType | None = None
    ) -> ModuleSpec | None:
        parts = name.split(".")
        patterns = [name, *(".".join([*parts[:n], "*"]) for n in range(1, len(parts)))]
        adjustments = [each for key in patterns for each in self.adjustments.get(key, ())]
        if not adjustments or name in self._finding:
            return None
        self._finding.add(name)
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._finding.remove(name)
        if spec is not None and spec.loader is not None:
            spec.loader = _Loader(spec.loader, adjustments)
        return spec  # type: ignore[no-any-return]


_finder = _Finder()


def after_import(name: str, adjust: Adjustment) -> None:
    """Call `adjust` on the module now if it has been imported, or else as soon as it is.

    `package.*` stands for each module of the package that is imported from now on.
    """
    if name in sys.modules:
        adjust(sys.modules[name])
        return
    _finder.adjustments.setdefault(name, []).append(adjust)
    sys.meta_path[:] = [_finder, *(each for each in sys.meta_path if each is not _finder)]

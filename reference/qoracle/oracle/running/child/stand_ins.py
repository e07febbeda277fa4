"""What a notebook takes for granted from Jupyter or Colab, showing nothing."""

from __future__ import annotations

import builtins
import importlib.util
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Callable

from .callers import calling_frame
from .imports import after_import

# What `from IPython.display import *` gives.
_DISPLAY = (
    *("Audio", "Code", "FileLink", "HTML", "IFrame", "Image", "JSON", "Javascript", "Latex"),
    *("Markdown", "Math", "Pretty", "SVG", "Video", "YouTubeVideo", "clear_output", "display"),
    *("display_html", "display_markdown", "set_matplotlib_formats", "update_display"),
)


class Anything:
    """Takes any call, and has any attribute."""

    def __call__(self, *_args: Any, **_named: Any) -> Anything:
        return self

    def __getattr__(self, name: str) -> Anything:
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __enter__(self) -> Anything:
        return self

    def __exit__(self, *_error: object) -> None:
        return None

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __mro_entries__(self, _bases: Any) -> tuple[type, ...]:
        return ()


class _MissingPackages:
    """The last of the finders, so that it is asked only for what is not installed."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self._names = names

    def find_spec(self, name: str, _path: Any, _target: Any = None) -> ModuleSpec | None:
        if name == "google" or any(f"{name}.".startswith(f"{each}.") for each in self._names):
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ != "google":
            vars(module).update(__getattr__=Anything().__getattr__, __all__=_DISPLAY)
        if module.__name__ == "IPython":
            vars(module).update(version_info=(9, 0, 0, ""), __version__="9.0.0")


def stand_in_for_jupyter(shell: Any, is_users: Callable[[str], bool]) -> None:
    """From now on, in this process."""

    def get_ipython() -> Any:
        """A library that finds a shell would draw in it, so only the user's code finds one."""
        return shell if is_users(calling_frame().f_code.co_filename) else None

    def show_nothing(module: ModuleType) -> None:
        # Newer versions have dropped some of these names, which older notebooks import.
        vars(module).update({name: Anything() for name in _DISPLAY if name not in vars(module)})

    vars(builtins).update(get_ipython=lambda: shell, display=Anything(), __IPYTHON__=True)
    shell.user_ns.update(In=[""], Out={})
    missing = ("google.colab", *["IPython"] * (importlib.util.find_spec("IPython") is None))
    sys.meta_path.append(_MissingPackages(missing))
    for name in ("IPython", "IPython.core.getipython"):
        after_import(name, lambda module: setattr(module, "get_ipython", get_ipython))
    for name in ("IPython.display", "IPython.core.display"):
        after_import(name, show_nothing)
    after_import("tqdm.notebook", _bars_as_text)


def _bars_as_text(widgets: ModuleType) -> None:
    plain = sys.modules["tqdm.std"]
    vars(widgets).update(tqdm=plain.tqdm, tqdm_notebook=plain.tqdm)
    vars(widgets).update(trange=plain.trange, tnrange=plain.trange)

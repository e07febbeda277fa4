"""The subject, as a task sees it: a script or a notebook to run, or a function to import."""

from __future__ import annotations

import builtins
import importlib
import importlib.machinery
import importlib.util
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from types import CodeType, FunctionType, ModuleType
from typing import Any, Callable

from .channel import Channel
from .overlay import Overlay
from .tracebacks import described


class BadInput(Exception):
    """The address names nothing that can be checked. The parent raises it as `InputError`."""


def _compile(source: str, filename: str, flags: int = 0) -> CodeType:
    code: CodeType = compile(source, filename, "exec", flags, dont_inherit=True)
    return code


class Program:
    """A subject in its private copy.

    Attributes:
        compile: Turns the subject's source into code. A task may replace it.
        root: The folder under which the copy of each of the user's files lies.
    """

    def __init__(self, subject: dict[str, Any], overlay: Overlay, channel: Channel) -> None:
        self.compile: Callable[..., CodeType] = _compile
        self.root = overlay.root
        self._subject, self._overlay, self._channel = subject, overlay, channel
        self._path = subject["path"] and overlay.private(subject["path"])
        self._raised: BaseException | None = None
        sys.path[:0] = map(overlay.private, subject["first_imports"])
        sys.path += map(overlay.private, subject["last_imports"])
        sys.argv[:] = [self._path or subject["label"], *subject["args"]]

    def run(self) -> None:
        """Run the script or the notebook as `__main__`. `exit(0)` is an ordinary end."""
        main = sys.modules["__main__"] = ModuleType("__main__")
        vars(main).update(__builtins__=builtins, __annotations__={})
        with self.guarded():
            try:
                if self._subject["cells"] is None:
                    self._run_script(main)
                else:
                    from .shell import Shell

                    Shell(self, vars(main), self._channel).run_notebook(
                        os.path.basename(self._subject["label"]), self._subject["cells"]
                    )
            except SystemExit as error:
                if error.code not in (None, 0):
                    raise
            _wait_for_threads()

    def function(self) -> Callable[..., Any]:
        """Import the function. Its module's errors are the subject's; a wrong name is bad input."""
        place, name = self._subject["label"].rpartition(":")[::2]
        module = self._from_file() if self._path else self._imported(place)
        try:
            with self.guarded():
                function: object = reduce(getattr, name.split("."), module)
        except AttributeError:
            own = [
                key
                for key, value in vars(module).items()
                if isinstance(value, FunctionType) and value.__module__ == module.__name__
            ]
            listed = f"its functions are {', '.join(own)}" if own else "it defines no function"
            raise BadInput(f"{place} has nothing named {name!r}; {listed}") from None
        if not callable(function):
            raise BadInput(f"{place}:{name} is of type {type(function).__name__}, not a function")
        return function

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Run the subject's code inside this, so that what it raises is known to be its own."""
        try:
            yield
        except BaseException as error:
            self._raised = error
            raise

    def has_raised(self, error: BaseException) -> bool:
        """Whether the error came out of the subject's code."""
        return error is self._raised

    def described(self, error: BaseException) -> tuple[str, str]:
        """A summary, and the traceback with the user's own paths and without qoracle's frames."""
        summary, shown = described(error)
        return self._overlay.user_text(summary), self._overlay.user_text(shown)

    def is_users(self, filename: str) -> bool:
        """Whether code is the user's own, by the name of its file."""
        return filename.startswith(self.root) or ", cell " in filename

    def execute(self, path: str, namespace: dict[str, Any]) -> None:
        """Run a file of Python."""
        with open(path, "rb") as file:
            source = importlib.util.decode_source(file.read())
        exec(self.compile(source, path), namespace)

    def _run_script(self, main: ModuleType) -> None:
        name = self._subject["module"]
        spec = self._spec(name or "__main__")
        main.__file__, main.__loader__ = self._path, spec.loader
        if name:
            main.__spec__, main.__package__ = spec, spec.parent
            importlib.import_module(spec.parent)
        self.execute(self._path, vars(main))

    def _from_file(self) -> ModuleType:
        name = self._subject["module"] or os.path.splitext(os.path.basename(self._path))[0]
        package, _, last = name.rpartition(".") if self._subject["module"] else ("", "", name)
        with self.guarded():
            parent = importlib.import_module(package) if package else None
            if getattr(sys.modules.get(name), "__file__", None) == self._path:
                return sys.modules[name]
            if last == "__init__" and parent is not None:
                return parent
            if name in sys.modules:
                name += "_subject"
            module = sys.modules[name] = importlib.util.module_from_spec(self._spec(name))
            self.execute(self._path, vars(module))
        if parent is not None:
            vars(parent).setdefault(last, module)
        return module

    def _imported(self, name: str) -> ModuleType:
        try:
            with self.guarded():
                return importlib.import_module(name)
        except ModuleNotFoundError as error:
            if not f"{name}.".startswith(f"{error.name}."):
                raise
        raise BadInput(f"there is no module {name!r}; the name of a file ends in .py")

    def _spec(self, name: str) -> Any:
        loader = importlib.machinery.SourceFileLoader(name, self._path)
        return importlib.util.spec_from_file_location(
            name, self._path, loader=loader, submodule_search_locations=None
        )


def _wait_for_threads() -> None:
    for thread in threading.enumerate():
        # A pool's idle workers end only when Python does.
        idle = thread.name.startswith("ThreadPool") or "concurrent" in type(thread).__module__
        if not (thread.daemon or idle or thread is threading.current_thread()):
            thread.join()

"""Running a notebook's cells, with the magics that decide what they compute.

No shell command is ever run.
"""

from __future__ import annotations
import __future__

import ast
import inspect
import linecache
import os
import re
import shlex
import sys
import time
from contextlib import suppress
from types import FrameType, SimpleNamespace
from typing import TYPE_CHECKING, Any

from .callers import calling_frame
from .channel import Channel
from .stand_ins import Anything, stand_in_for_jupyter

if TYPE_CHECKING:
    from .program import Program

_RUN_ONCE = {"time", "timeit", "capture", "prun", "px", "memit", "lprun", "mprun"}
_OPTIONS = re.compile(r"\s*(?:(?:-[nrpvlsTDf]\s*[\w.]+|-[oqtcr]+|--[\w-]+)\s+)*")
# IPython takes a cell of one line for a magic if it starts with a magic's name that is not in use.
_AUTOMAGICS = (
    "cat|cd|clear|conda|cp|env|ll|load_ext|ls|man|matplotlib|mkdir|mv|pip|pwd|pylab|reset|rm|rmdir"
    "|run|set_env|time|timeit|uv|who|whos"
)
_AUTOMAGIC = re.compile(rf"\s*(?:#.*\n\s*)*({_AUTOMAGICS})(?:[ \t]+(?![ \t=,(])(.*))?\s*")
_FUTURES = __future__.annotations.compiler_flag
_RESULT = "_magic_result"


class _Output(list):  # type: ignore[type-arg]
    """What a skipped command printed. Any line of it that is asked for is empty."""

    s = n = stdout = stderr = ""

    def __getitem__(self, index: Any) -> Any:
        return self if isinstance(index, slice) else ""

    def __getattr__(self, name: str) -> Any:
        return getattr(Anything(), name)


class Shell:
    """What `get_ipython()` returns."""

    def __init__(self, program: Program, namespace: dict[str, Any], channel: Channel) -> None:
        self.user_ns = self.user_global_ns = namespace
        self._program, self._channel = program, channel
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._name, self._source = "", ""
        self._loop: Any = None
        stand_in_for_jupyter(self, program.is_users)

    def __getattr__(self, name: str) -> Any:
        return getattr(Anything(), name)

    def run_notebook(self, name: str, cells: list[tuple[int, str, str, bool]]) -> None:
        """Each cell is its number, its source, that as Python, and whether it may raise."""
        for number, source, python, may_raise in cells:
            with suppress(*[Exception] * may_raise):
                self._run_cell(f"{name}, cell {number}", source, python)

    def run_line_magic(self, name: str, line: str = "", *_more: Any) -> Any:
        """`%name line`. An unknown magic does nothing."""
        caller = calling_frame()
        if name in _RUN_ONCE:
            return self._run_once(name, _OPTIONS.sub("", line, count=1), caller)
        line = self._expanded(line, caller)
        if name == "cd":
            self._change_folder(line)
        elif name in ("env", "set_env"):
            if setting := re.fullmatch(r"(\w+)[= ]\s*(.*)", line):
                os.environ[setting[1]] = setting[2]
            return os.environ.get(line) if line else dict(os.environ)
        elif name == "run":
            self._run_file(shlex.split(line))
        elif name == "pylab":
            exec("from pylab import *; import numpy as np, matplotlib.pyplot as plt", self.user_ns)
        elif name == "mkdir":
            self.system(f"mkdir {line}")
        elif name in ("sx", "system"):
            return _Output()
        return os.getcwd() if name == "pwd" else None

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        """`%%name line`, and the rest of the cell."""
        words = [word for word in line.split() if not word.startswith("-")]
        if name in ("writefile", "file"):
            *options, path = shlex.split(self._expanded(line, calling_frame()))
            with open(os.path.expanduser(path), "a" if options else "w", encoding="utf-8") as file:
                file.write(body)
        elif name in _RUN_ONCE:
            if name == "timeit" and (setup := _OPTIONS.sub("", f"{line} ", count=1).strip()):
                self._execute(setup, self._name)
            if name == "capture" and words:
                self.user_ns[words[0]] = _Output()
            above = self._source.rstrip().count("\n") - body.rstrip().count("\n")
            self._execute("\n" * above + self._channel.translated(body), self._name)

    def magic(self, line: str) -> Any:
        """The older form of `run_line_magic`."""
        return self.run_line_magic(*line.lstrip("%").partition(" ")[::2])

    def system(self, command: str) -> None:
        """`!command` is skipped. Only the folders of a plain `mkdir` are made, for later cells."""
        if folders := re.fullmatch(r"\s*mkdir\s+(?:-p\s+)?([\w./ -]+)", command):
            for folder in folders[1].split():
                with suppress(OSError):
                    os.makedirs(folder)

    def getoutput(self, _command: str, *_more: Any, **_named: Any) -> list[str]:
        """`lines = !command`."""
        return _Output()

    def _run_cell(self, name: str, source: str, python: str) -> None:
        if (magic := _AUTOMAGIC.fullmatch(source)) and magic[1] not in self.user_ns:
            python = f"get_ipython().run_line_magic({magic[1]!r}, {magic[2] or ''!r})"
        # IPython joins the continued lines of a magic, which moves those below it.
        has_moved = re.search(r"^\s*[!%](?!%).*\\$", source, re.MULTILINE)
        shown = python if has_moved and "run_cell_magic" not in python else source
        linecache.cache[name] = len(shown), None, shown.splitlines(keepends=True), name
        self._name, self._source = name, source
        self._execute(python, name)

    def _execute(self, python: str, name: str, local: Any = None) -> None:
        code = self._program.compile(python, name, self._flags)
        self._flags |= code.co_flags & _FUTURES
        awaited = eval(code, self.user_ns, local)
        if code.co_flags & inspect.CO_COROUTINE:
            import asyncio

            self._loop = self._loop or asyncio.new_event_loop()
            self._loop.run_until_complete(awaited)

    def _run_once(self, magic: str, statement: str, caller: FrameType) -> Any:
        python = self._channel.translated(statement).strip()
        with suppress(SyntaxError):
            ast.parse(python, mode="eval")
            python = f"{_RESULT} = {python}"
        is_at_top = caller.f_locals is caller.f_globals
        names = self.user_ns if is_at_top else dict(caller.f_locals)
        began = time.perf_counter()
        self._execute("\n" * (caller.f_lineno - 1) + python, caller.f_code.co_filename, names)
        took, result = time.perf_counter() - began, names.pop(_RESULT, None)
        if magic == "timeit":
            times = dict.fromkeys(("average", "best", "worst"), took)
            runs = {"timings": [took], "all_runs": [took], "loops": 1, "repeat": 1}
            return SimpleNamespace(**times, **runs, stdev=0.0, compile_time=0.0)
        return result if magic == "time" else Anything()

    def _expanded(self, line: str, caller: FrameType) -> str:
        """`$name` and `{expression}` stand for their values, if they have any."""

        def value(match: re.Match[str]) -> str:
            try:
                return str(eval(match[1] or match[2], self.user_ns, caller.f_locals))
            except Exception:
                return match[0]

        return re.sub(r"\$(\w+)|\{([^{}]+)\}", value, line)

    def _change_folder(self, line: str) -> None:
        folder = line.removeprefix("-q ").strip(" '\"").replace("\\ ", " ")
        try:
            os.chdir(os.path.expanduser(folder or "~"))
        except OSError as error:
            print(error)  # as IPython does, which then goes on
        else:
            sys.path.insert(0, os.getcwd())

    def _run_file(self, words: list[str]) -> None:
        options = []
        while words and words[0].startswith("-"):
            options.append(words.pop(0))
        if not words or "-m" in options:
            return
        path = os.path.expanduser(words[0])
        path = os.path.abspath(path if os.path.splitext(path)[1] else f"{path}.py")
        if path.endswith(".ipynb"):
            self._run_other_notebook(path)
            return
        names = self.user_ns if "-i" in options else {}
        name = os.path.splitext(os.path.basename(path))[0] if "-n" in options else "__main__"
        names.update(__name__=name, __file__=path)
        arguments, sys.argv = sys.argv, words
        sys.path.insert(0, os.path.dirname(path))
        try:
            # An exit ends the file, and not the notebook.
            with suppress(SystemExit):
                self._program.execute(path, names)
        finally:
            sys.argv = arguments
        self.user_ns.update(names, __name__="__main__")
        self.user_ns.pop("__file__")

    def _run_other_notebook(self, path: str) -> None:
        import json

        with open(path, encoding="utf-8-sig") as file:
            cells = json.load(file)["cells"]
        running = self._name, self._source
        for number, cell in enumerate(cells, 1):
            if cell["cell_type"] == "code":
                source = "".join(cell["source"])
                name = f"{os.path.basename(path)}, cell {number}"
                self._run_cell(name, source, self._channel.translated(source))
        self._name, self._source = running

"""Filling the private copy at the start, nearest files first, within a budget.

Python code finds whatever is left out, through the overlay. Copying ahead is for compiled code and
other programs, which see only what is really there.
"""

import os
import shutil
import stat
import tempfile
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from qoracle.oracle.running.child.overlay import Overlay

PRIVATE_PREFIX = "qoracle-run-"
_PROJECT_MARKS = (".git", ".hg", "pyproject.toml", "setup.py", "requirements.txt")
_NOT_THE_USERS = ("__pycache__", "node_modules", "site-packages")
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


@dataclass(frozen=True)
class Budget:
    """How much is copied ahead."""

    entries: int
    total_bytes: int
    file_bytes: int


# About a tenth of a second, and more than the code and the assets of a usual project.
FOR_PYTHON = Budget(entries=500, total_bytes=32 << 20, file_bytes=8 << 20)
# About half a second. A program in another language has no overlay to fall back on.
FOR_A_COMMAND = Budget(entries=3_000, total_bytes=256 << 20, file_bytes=128 << 20)


def project_of(folder: Path) -> Path:
    """The nearest folder, from this one up, that looks like a project's top; or else this one."""
    shared = (Path.home(), Path(tempfile.gettempdir()).resolve(), Path(folder.anchor))
    for each in (folder, *folder.parents):
        if each in shared:
            break
        if any(os.path.exists(each / mark) for mark in _PROJECT_MARKS):
            return each
    return folder


def copy_ahead(overlay: Overlay, folders: Iterable[Path], budget: Budget) -> None:
    """Copy from each folder in turn, breadth first."""
    copier = _Copier(overlay, budget)
    for folder in folders:
        os.makedirs(overlay.private(str(folder)), exist_ok=True)
        copier.copy_tree(str(folder))


class _Copier:
    def __init__(self, overlay: Overlay, budget: Budget) -> None:
        self._overlay, self._budget = overlay, budget
        self._entries, self._bytes = budget.entries, budget.total_bytes
        self._seen: set[str] = set()
        self._waiting: deque[str] = deque()

    def copy_tree(self, top: str) -> None:
        self._waiting.append(top)
        while self._waiting and self._entries > 0:
            folder = self._waiting.popleft()
            if folder not in self._seen:
                self._seen.add(folder)
                # What cannot be read now could not be read by the subject either.
                with suppress(OSError), os.scandir(folder) as entries:
                    for entry in list(islice(entries, self._entries)):
                        self._entries -= 1
                        with suppress(OSError):
                            self._copy(entry.path)

    def _copy(self, path: str) -> None:
        if path in self._overlay.copied:
            return
        status, copy = os.lstat(path), self._overlay.private(path)
        fits = status.st_size <= min(self._budget.file_bytes, self._bytes)
        if stat.S_ISLNK(status.st_mode):
            self._overlay.link(os.readlink(path), path)
            self._overlay.copied.add(path)
            target = os.path.realpath(path, strict=True)
            os.makedirs(os.path.dirname(self._overlay.private(target)), exist_ok=True)
            self._copy(target)
        elif stat.S_ISDIR(status.st_mode) and _is_users(path):
            os.makedirs(copy, exist_ok=True)
            self._overlay.copied.add(path)
            self._waiting.append(path)
        elif stat.S_ISREG(status.st_mode) and fits:
            self._bytes -= status.st_size
            shutil.copy2(path, copy)
            self._overlay.copied.add(path)


def _is_users(folder: str) -> bool:
    name = os.path.basename(folder)
    if name.startswith((".", PRIVATE_PREFIX)) or name in _NOT_THE_USERS:
        return False
    return not any(os.path.exists(os.path.join(folder, mark)) for mark in _ENVIRONMENT_MARKS)

"""What every redirected call needs: reading its path, and keeping our own calls out of it."""

from __future__ import annotations

import os
import sys
import threading
from typing import Any, Callable

from .replacement import Replacement

_LONGEST_PATH = 1024  # MAXPATHLEN of macOS


class _Thread(threading.local):
    is_redirecting = False


this_thread = _Thread()


def directly(function: Callable[..., Any], /, *args: Any, **named: Any) -> Any:
    """Call a function, during which paths mean what they do on disk."""
    before, this_thread.is_redirecting = this_thread.is_redirecting, True
    try:
        return function(*args, **named)
    finally:
        this_thread.is_redirecting = before


def redirected(original: Any, function: Callable[..., Any]) -> Replacement:
    """`function(original, ...)` in place of the original. An error names the path as given."""

    def call(*args: Any, **named: Any) -> Any:
        if this_thread.is_redirecting:
            return original(*args, **named)
        try:
            return directly(function, original, *args, **named)
        except OSError as error:
            for key, given in zip(("filename", "filename2"), args):
                if getattr(error, key) is not None and is_path(given):
                    setattr(error, key, os.fspath(given))
            raise

    return Replacement(original, call)


def is_path(value: Any) -> bool:
    """Whether a value names a file. The empty path names none."""
    return isinstance(value, (str, bytes, os.PathLike)) and bool(os.fspath(value))


def full_path(path: Any, dir_fd: int | None = None) -> str:
    """A path or a descriptor as text that needs no descriptor."""
    if isinstance(path, int):
        return _path_of(path)
    text = os.fsdecode(path)
    if not text:
        raise FileNotFoundError(2, os.strerror(2), text)
    return text if dir_fd is None or dir_fd < 0 else os.path.join(_path_of(dir_fd), text)


def _path_of(descriptor: int) -> str:
    if sys.platform == "darwin":
        import fcntl

        found = fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(_LONGEST_PATH))
        return os.fsdecode(found.rstrip(b"\0"))
    else:  # noqa: RET505 (mypy follows the platform only through `else`)
        return os.readlink(f"/proc/self/fd/{descriptor}")

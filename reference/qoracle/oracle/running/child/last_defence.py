"""An audit hook for calls that went round the redirection. It can only refuse them."""

from __future__ import annotations

import errno
import os
import stat
import sys
from typing import Any, Callable

from .overlay import Overlay, is_within
from .redirection import directly, full_path, is_path, this_thread

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# For each event, where its arguments have a path that is changed, and that path's `dir_fd`.
_CHANGES: dict[str, tuple[tuple[int, int | None], ...]] = {
    "os.remove": ((0, 1),),
    "os.rmdir": ((0, 1),),
    "os.mkdir": ((0, 2),),
    "os.rename": ((0, 2), (1, 3)),
    "os.link": ((0, 2), (1, 3)),
    "os.symlink": ((1, 2),),
    "os.truncate": ((0, None),),
    "os.chmod": ((0, 2),),
    "os.chown": ((0, 3),),
    "os.utime": ((0, 3),),
}


def opening(call: Callable[..., Any], /, *args: Any, **named: Any) -> Any:
    """Open a file with an opener. Its event names the path as given, before it is redirected."""
    this_thread.has_opener = True
    try:
        return call(*args, **named)
    finally:
        this_thread.has_opener = False


def refuse_other_writes(overlay: Overlay) -> None:
    """From now on, in this process."""

    def refuse_outside(path: Any, dir_fd: int | None = None) -> None:
        if not is_path(path):
            return
        actual = os.path.realpath(full_path(path, dir_fd))
        if not (is_within(actual, overlay.folder) or actual.startswith(("/dev/", "/proc/"))):
            raise PermissionError(errno.EACCES, "qoracle lets no check change your files", actual)

    def before_opening(path: Any, _mode: Any, flags: int) -> None:
        if not is_path(path):
            return
        # Code that opens a file of the copy by itself must find it there.
        if is_within(os.path.abspath(os.fsdecode(path)), overlay.root):
            place = overlay.find(os.fsdecode(path))
            if stat.S_ISREG(place.mode) or flags & os.O_CREAT:
                overlay.writable(place, not flags & os.O_TRUNC)
        if flags & WRITING:
            refuse_outside(path)

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event == "open":
            if this_thread.has_opener:
                this_thread.has_opener = False
            elif not this_thread.is_redirecting:
                directly(before_opening, *args)
        elif event in _CHANGES and not this_thread.is_redirecting:
            for path, folder in _CHANGES[event]:
                directly(refuse_outside, args[path], None if folder is None else args[folder])

    sys.addaudithook(hook)

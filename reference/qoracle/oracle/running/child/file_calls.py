"""Python's functions on files, sent through the overlay.

`pathlib`, `shutil`, NumPy and most other libraries are built on these.
"""

from __future__ import annotations

import builtins
import errno
import io
import os
import stat
import sys
from functools import partial
from typing import Any

from .listings import Listing
from .overlay import Overlay, Place
from .redirection import full_path, is_path, redirected
from .replacement import Replacement, replace_everywhere

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_READERS = ("stat", "access", "statvfs", "getxattr", "listxattr", "pathconf")
_CHANGERS = ("chmod", "chown", "chflags", "utime", "truncate", "setxattr", "removexattr")
_LINK_CHANGERS = ("lchmod", "lchown", "lchflags")
_MAKERS = ("mkdir", "mkfifo", "mknod")
_IMPORTER_USES = ("stat", "listdir", "scandir")
_ABILITIES = ("dir_fd", "fd", "follow_symlinks", "effective_ids")
# On Windows, recent Pythons answer these without `os.stat`.
_QUESTIONS = ("exists", "lexists", "isdir", "isfile", "islink")


def redirect_files(overlay: Overlay) -> None:
    """From now on, in this process."""
    calls = _Calls(overlay)
    by_name: dict[str, Any] = {
        **dict.fromkeys(_READERS, calls.read),
        **dict.fromkeys(_CHANGERS, calls.change),
        **dict.fromkeys(_LINK_CHANGERS, partial(calls.change, follow=False)),
        **dict.fromkeys(_MAKERS, calls.make),
        **dict.fromkeys(("remove", "unlink"), calls.remove),
        **dict.fromkeys(("rename", "replace"), calls.rename),
        **dict.fromkeys(("chdir", "fchdir"), calls.chdir),
        **dict.fromkeys(("fchmod", "fchown"), calls.change_open_file),
        "lstat": partial(calls.read, follow=False),
        "open": calls.open,
    }
    for name in ("rmdir", "link", "symlink", "readlink", "listdir", "scandir"):
        by_name[name] = getattr(calls, name)
    new = [redirected(getattr(os, key), call) for key, call in by_name.items() if hasattr(os, key)]
    for ability in _ABILITIES:
        able = getattr(os, f"supports_{ability}")
        able.update([each for each in new if each.original in able])
    for name in _QUESTIONS:
        if isinstance(question := getattr(os.path, name), type(len)):
            new.append(redirected(question, partial(calls.read, follow="l" not in name[:3])))
    new.append(Replacement(builtins.open, partial(_open, builtins.open)))
    new.append(redirected(io.open_code, calls.read))
    replace_everywhere(new)
    vars(io)["FileIO"] = _FileIO
    # The importer reads through the system's own module, and would only be slowed.
    system = sys.modules[os.name]
    for each in new:
        name = each.original.__name__
        if name not in _IMPORTER_USES and getattr(system, name, None) is each.original:
            setattr(system, name, each)


def _opener(path: Any, flags: int) -> int:
    return os.open(path, flags, 0o666)


def _open(original: Any, file: Any, *args: Any, **named: Any) -> Any:
    """An opener leaves the file's `name` as it was given."""
    options = dict(zip(("mode", "buffering", "encoding", "errors", "newline", "closefd"), args))
    options.update(named, opener=(args[6:] or [named.get("opener")])[0] or _opener)
    return original(file, **options)


_BuiltInFileIO = io.FileIO


class _AnyFileIO(type):
    def __instancecheck__(cls, instance: Any) -> bool:
        is_ours = cls is _FileIO
        return isinstance(instance, _BuiltInFileIO) if is_ours else cls in type(instance).__mro__


class _FileIO(_BuiltInFileIO, metaclass=_AnyFileIO):  # type: ignore[metaclass]
    def __init__(self, file: Any, mode: str = "r", closefd: bool = True, opener: Any = None):
        super().__init__(file, mode, closefd, opener or _opener)


def _error(number: int, place: Place) -> OSError:
    return OSError(number, os.strerror(number), place.user)


class _Calls:
    """Each method takes the original function, and then the arguments that were meant for it."""

    def __init__(self, overlay: Overlay) -> None:
        self._overlay = overlay

    def _find(self, path: Any, dir_fd: int | None = None, follow: bool = True) -> Place:
        return self._overlay.find(full_path(path, dir_fd), follow)

    def read(self, call: Any, path: Any, *args: Any, follow: bool = True, **named: Any) -> Any:
        if not is_path(path) or self._overlay.is_unchanged_library(path):
            return call(path, *args, **named)
        follow = named.get("follow_symlinks", follow)
        return call(self._find(path, named.pop("dir_fd", None), follow).actual, *args, **named)

    def change(self, call: Any, path: Any, *args: Any, follow: bool = True, **named: Any) -> Any:
        if isinstance(path, int):
            return self.change_open_file(call, path, *args, **named)
        place = self._find(path, named.pop("dir_fd", None), named.get("follow_symlinks", follow))
        return call(self._overlay.writable(place), *args, **named)

    def change_open_file(self, call: Any, fd: int, *args: Any, **named: Any) -> Any:
        """A file that was opened for reading may be the user's own."""
        path = full_path(fd) if os.name == "posix" else ""
        if not os.path.exists(path) or path.startswith((self._overlay.folder, "/dev/")):
            return call(fd, *args, **named)
        copy = os.open(self._overlay.writable(self._find(path)), os.O_RDONLY)
        try:
            return call(copy, *args, **named)
        finally:
            os.close(copy)

    def open(
        self, call: Any, path: Any, flags: int, mode: int = 0o777, *, dir_fd: int | None = None
    ) -> Any:
        is_new = flags & os.O_CREAT and flags & os.O_EXCL
        place = self._find(path, dir_fd, not (is_new or flags & getattr(os, "O_NOFOLLOW", 0)))
        if is_new and place.mode:
            raise _error(errno.EEXIST, place)
        is_stored = stat.S_ISREG(place.mode) or stat.S_ISDIR(place.mode) or not place.mode
        if flags & _WRITING and is_stored:
            return call(self._overlay.writable(place, not flags & os.O_TRUNC), flags, mode)
        return call(place.actual, flags, mode)

    def make(self, call: Any, path: Any, *args: Any, **named: Any) -> None:
        place = self._vacant(path, named.pop("dir_fd", None))
        call(self._overlay.writable(place), *args, **named)
        self._overlay.cover(place)

    def remove(self, call: Any, path: Any, *, dir_fd: int | None = None) -> None:
        place = self._find(path, dir_fd, follow=False)
        if place.is_private:
            call(place.actual)
        elif not place.mode or stat.S_ISDIR(place.mode):
            raise _error(errno.EISDIR if place.mode else errno.ENOENT, place)
        self._overlay.cover(place)

    def rmdir(self, call: Any, path: Any, *, dir_fd: int | None = None) -> None:
        place = self._find(path, dir_fd, follow=False)
        if stat.S_ISLNK(place.mode):
            raise _error(errno.ENOTDIR, place)
        if self._overlay.names(place):
            raise _error(errno.ENOTEMPTY, place)
        call(self._overlay.writable(place))
        self._overlay.cover(place)

    def rename(self, call: Any, src: Any, dst: Any, **folders: int | None) -> None:
        source = self._find(src, folders.get("src_dir_fd"), follow=False)
        target = self._find(dst, folders.get("dst_dir_fd"), follow=False)
        if not source.mode:
            raise _error(errno.ENOENT, source)
        if source.user == target.user:
            return
        if stat.S_ISDIR(target.mode) and stat.S_ISDIR(source.mode) and self._overlay.names(target):
            raise _error(errno.ENOTEMPTY, target)
        is_replaced = not (stat.S_ISDIR(source.mode) or os.name == "nt")
        call(self._overlay.writable_tree(source), self._overlay.writable(target, not is_replaced))
        self._overlay.cover(source)
        self._overlay.cover(target)

    def link(self, call: Any, src: Any, dst: Any, **named: Any) -> None:
        source = self._find(src, named.get("src_dir_fd"), named.get("follow_symlinks", True))
        target = self._vacant(dst, named.get("dst_dir_fd"))
        call(self._overlay.writable(source), self._overlay.writable(target))

    def symlink(self, _call: Any, src: Any, dst: Any, *_args: Any, **named: Any) -> None:
        place = self._vacant(dst, named.get("dir_fd"))
        self._overlay.writable(place)
        self._overlay.link(os.fsdecode(src), place.user)

    def readlink(self, call: Any, path: Any, *, dir_fd: int | None = None) -> str | bytes:
        target = self._overlay.user_text(call(self._find(path, dir_fd, follow=False).actual))
        return os.fsencode(target) if isinstance(os.fspath(path), bytes) else target

    def chdir(self, _call: Any, path: Any) -> None:
        place = self._find(path)
        os.chdir(self._overlay.writable(place) if stat.S_ISDIR(place.mode) else place.actual)

    def listdir(self, _call: Any, path: Any = None) -> list[Any]:
        names = self._overlay.names(self._find("." if path is None else path))
        is_bytes = is_path(path) and isinstance(os.fspath(path), bytes)
        return list(map(os.fsencode, names)) if is_bytes else names

    def scandir(self, call: Any, path: Any = None) -> Any:
        path = "." if path is None else path
        place = self._find(path)
        return Listing(path, place.user, self.listdir(call, path))

    def _vacant(self, path: Any, dir_fd: int | None) -> Place:
        place = self._find(full_path(path, dir_fd).rstrip(os.sep) or os.sep, follow=False)
        if place.mode:
            raise _error(errno.EEXIST, place)
        return place

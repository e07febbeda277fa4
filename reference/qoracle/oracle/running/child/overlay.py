"""The file system as the subject sees it: the private copy, laid over the user's files.

The copy of `/a/b` is `root/a/b`. A path leads to the copy if there is one, to nothing if the
subject has removed it, and otherwise to the user's file, which is copied before it is changed.
Nothing in the copy links to a file of the user's, so even compiled code cannot write through it.
All of this state is on disk, where each of the subject's processes sees it.
"""

from __future__ import annotations

import errno
import marshal
import os
import re
import stat
from contextlib import suppress
from functools import lru_cache
from hashlib import blake2b
from os import getcwd, lstat, readlink
from typing import NamedTuple

FILES, REMOVED, SETTINGS = "files", "removed", "settings"
"""In the private folder: the copy, a mark for each removed path, and what the parent knows."""
_DEVICES = ("/dev", "/proc", "/sys")
_MAX_LINKS = 40  # as in Linux


class Place(NamedTuple):
    """Where a path leads.

    Attributes:
        user: The user's name for it: absolute, and through no link.
        actual: Where it is on disk.
        mode: As in `stat`, or 0 if there is nothing.
        is_covered: Nothing of the user's shows at or below it.
    """

    user: str
    actual: str
    mode: int
    is_private: bool
    is_covered: bool


def is_within(path: str, folder: str) -> bool:
    """Whether an absolute path is the folder or lies below it."""
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


class Overlay:
    """One private folder.

    Attributes:
        copied: The paths that were copied at the start. One that is missing has been removed,
            perhaps by a shell command, which leaves no mark.
        project: The folder of the user's project.
        own_code: The folders from which qoracle is imported.
    """

    def __init__(self, folder: str) -> None:
        self.folder, self.root = folder, os.path.join(folder, FILES)
        self.copied: set[str] = set()
        self.project = ""
        self.own_code: list[str] = []

    def save(self) -> None:
        """Leave the attributes for the subject's processes."""
        with open(os.path.join(self.folder, SETTINGS), "wb") as file:
            marshal.dump((self.copied, self.project, self.own_code), file, 2)

    def load(self) -> None:
        """Read what `save` left."""
        with open(os.path.join(self.folder, SETTINGS), "rb") as file:
            self.copied, self.project, self.own_code = marshal.loads(file.read())

    def private(self, path: str) -> str:
        """Where the copy of an absolute path belongs."""
        if is_within(path, self.folder):
            return path
        drive, rest = os.path.splitdrive(path)
        top = drive.replace(":", "").replace("\\\\", "UNC\\")
        return os.path.join(self.root, top, rest.lstrip(os.sep)).rstrip(os.sep)

    def user_text(self, text: str) -> str:
        """Any text, with the user's own paths for those of the copy."""
        if os.sep == "/":
            return text.replace(self.root + "/", "/").replace(self.root, "/")
        # In the `repr` of a path, each backslash is doubled.
        root = re.escape(self.root).replace("\\\\", "\\\\{1,2}")
        text = re.sub(root + r"(\\{1,2})UNC", r"\1", text)
        return re.sub(root + r"\\{1,2}(\w)", r"\1:", text)

    def find(self, path: str, follow: bool = True) -> Place:
        """Walk a path name by name, as the system would. `follow` is about its last link."""
        trail, names = self._start(path if os.path.isabs(path) else os.path.join(getcwd(), path))
        links = 0
        while names:
            name = names.pop()
            if name == ".." and len(trail) > 1:
                trail.pop()
            if name in ("", ".", ".."):
                continue
            place = self.entry(trail[-1], name)
            if place.user in _DEVICES and names[-1:] != ["shm"]:
                device = os.path.join(place.user, *reversed(names))
                return Place(device, device, _mode(device), True, True)
            if place.user == self.root:
                trail, names = self._start(os.path.join(self.root, *reversed(names)))
            elif stat.S_ISLNK(place.mode) and (names or follow):
                if (links := links + 1) > _MAX_LINKS:
                    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), path)
                target = self.user_text(readlink(place.actual))
                trail, first = self._start(os.path.join(trail[-1].user, target))
                names += first
            else:
                trail.append(place)
        return trail[-1]

    def is_unchanged_library(self, path: object) -> bool:
        """A short cut, since a large library asks about its own files many thousand times."""
        if not (isinstance(path, str) and os.path.isabs(path)) or ".." in path:
            return False
        above, found, _ = path.partition("site-packages")
        if not found or is_within(path, self.folder):
            return False
        return not _mode(self.private(_resolved(above + found)))

    def entry(self, folder: Place, name: str) -> Place:
        """What a name in a folder leads to. A link is not followed."""
        user = os.path.join(folder.user, name)
        if is_within(user, self.folder):
            return Place(user, user, _mode(user), True, True)
        if folder.is_private:
            copy = os.path.join(folder.actual, name)
            mode = _mode(copy)
            is_covered = (
                folder.is_covered
                or (not stat.S_ISDIR(mode) if mode else user in self.copied)
                or os.access(_mark(self.folder, user), os.F_OK)
            )
            if mode or is_covered:
                return Place(user, copy, mode, True, is_covered)
        return Place(user, user, _mode(user), False, False)

    def names(self, folder: Place) -> list[str]:
        """What a folder holds."""
        names = os.listdir(folder.actual)
        if folder.is_private and not folder.is_covered:
            with suppress(OSError):
                others = set(os.listdir(folder.user)).difference(names)
                names += [name for name in sorted(others) if self.entry(folder, name).mode]
        return names

    def writable(self, place: Place, with_contents: bool = True) -> str:
        """The path at which it may be changed or made. A folder's entries are not copied."""
        if place.is_private:
            return place.actual
        copy = self.private(place.user)
        if stat.S_ISDIR(place.mode):
            os.makedirs(copy, exist_ok=True)
        elif os.path.isdir(os.path.dirname(place.user)):
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            if stat.S_ISLNK(place.mode):
                self.link(readlink(place.user), place.user)
            elif place.mode:
                # A file that may not be written keeps its contents, as the write will fail.
                is_whole = with_contents or not os.access(place.user, os.W_OK)
                self._copy_file(place, copy, is_whole and stat.S_ISREG(place.mode))
        return copy

    def writable_tree(self, place: Place) -> str:
        """`writable`, with all that a folder holds."""
        if stat.S_ISDIR(place.mode) and not place.is_covered:
            for name in self.names(place):
                self.writable_tree(self.entry(place, name))
        return self.writable(place)

    def cover(self, place: Place) -> None:
        """Hide what the user has at this path, and below it."""
        if not is_within(place.user, self.folder) and _mode(place.user):
            os.makedirs(os.path.dirname(self.private(place.user)), exist_ok=True)
            os.close(os.open(_mark(self.folder, place.user), os.O_WRONLY | os.O_CREAT))

    def link(self, target: str, user: str) -> None:
        """Make a symbolic link in the copy, which leads to the copy of its target."""
        full = os.path.join(os.path.dirname(user), target)
        inside = self.private(os.path.normpath(full))
        # A relative target could climb out of the copy.
        stays = os.path.normpath(os.path.join(os.path.dirname(self.private(user)), target))
        os.symlink(target if stays == inside else inside, self.private(user))

    def _start(self, path: str) -> tuple[list[Place], list[str]]:
        if is_within(path, self.root):
            path = self.user_text(path)
        drive, rest = os.path.splitdrive(os.path.abspath(path) if os.altsep else path)
        top = drive + os.sep
        return [Place(top, self.private(top), stat.S_IFDIR, True, False)], rest.split(os.sep)[::-1]

    def _copy_file(self, place: Place, copy: str, with_contents: bool) -> None:
        if not with_contents:
            os.close(os.open(copy, os.O_WRONLY | os.O_CREAT, stat.S_IMODE(place.mode)))
            return
        import shutil
        import threading

        # Another process must not see half a copy.
        partial = os.path.join(self.folder, f"copying-{os.getpid()}-{threading.get_ident()}")
        shutil.copy2(place.user, partial)
        if _mode(copy):
            os.remove(partial)
        else:
            os.replace(partial, copy)


@lru_cache(maxsize=4096)  # many more than the folders that a script keeps coming back to
def _mark(folder: str, user: str) -> str:
    digest = blake2b(os.fsencode(os.path.normcase(user)), digest_size=16).hexdigest()
    return os.path.join(folder, REMOVED, digest)


_resolved = lru_cache(maxsize=None)(os.path.realpath)


def _mode(path: str) -> int:
    try:
        return lstat(path).st_mode
    except OSError:
        return 0

"""What `os.scandir` gives for a folder whose entries lie partly in the copy."""

from __future__ import annotations

import os
from typing import Any


class Entry:
    """Like `os.DirEntry`, which cannot be made in Python."""

    def __init__(self, given: Any, folder: str, name: Any) -> None:
        self.name = name
        self.path = name if isinstance(given, int) else os.path.join(given, name)
        self._full = os.path.join(folder, os.fsdecode(name))

    def __fspath__(self) -> Any:
        return self.path

    def __repr__(self) -> str:
        return f"<DirEntry {self.name!r}>"

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self._full, follow_symlinks=follow_symlinks)

    def inode(self) -> int:
        return os.lstat(self._full).st_ino

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isdir(self._full) and (follow_symlinks or not self.is_symlink())

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isfile(self._full) and (follow_symlinks or not self.is_symlink())

    def is_symlink(self) -> bool:
        return os.path.islink(self._full)

    def is_junction(self) -> bool:
        return False


class Listing:
    """An iterator of entries, which is also a context manager."""

    def __init__(self, given: Any, folder: str, names: list[Any]) -> None:
        self._entries = (Entry(given, folder, name) for name in names)

    def __iter__(self) -> Listing:
        return self

    def __next__(self) -> Entry:
        return next(self._entries)

    def __enter__(self) -> Listing:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        self._entries.close()

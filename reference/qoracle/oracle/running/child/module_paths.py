"""Importing the user's modules from the copy, however the import path names their folder."""

from __future__ import annotations

import importlib.util
import os
import stat
import sys
from importlib import machinery
from types import ModuleType
from typing import Any

from .overlay import Overlay, is_within
from .redirection import directly

_LOADERS = (
    (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
    (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
    (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
)
_INSTALLED = {"site-packages", "dist-packages"}


def redirect_imports(overlay: Overlay) -> None:
    """From now on, in this process. Installed libraries are imported from where they are."""
    installed = [os.path.realpath(entry) for entry in sys.path if entry]
    libraries = [each for each in installed if not is_within(each, overlay.project)]
    libraries = [each for each in libraries if not is_within(overlay.project, each)]
    libraries = [each for each in libraries if not is_within(each, overlay.folder)]
    libraries += [os.path.realpath(os.path.dirname(os.__file__)), *overlay.own_code]

    def is_users(path: str) -> bool:
        if not _INSTALLED.isdisjoint(path.split(os.sep)):
            return False
        return not any(is_within(path, library) for library in libraries)

    def finder_for(entry: str) -> Any:
        place = overlay.find(entry or ".")
        is_in_copy = is_within(os.path.abspath(entry), overlay.root)
        if not stat.S_ISDIR(place.mode) or not (is_in_copy or is_users(place.user)):
            raise ImportError("not a folder of the user's")
        return _FolderFinder(
            overlay, overlay.writable(place) if is_users(place.user) else place.user
        )

    def read(loader: Any, path: str) -> bytes:
        """A module may also be loaded by the path of a file that has not been copied."""
        is_direct = not is_users(path)
        return read_directly(loader, path if is_direct else directly(overlay.find, path).actual)

    read_directly = machinery.SourceFileLoader.get_data
    machinery.SourceFileLoader.get_data = read  # type: ignore[assignment, method-assign]
    sys.path_hooks.insert(0, lambda entry: directly(finder_for, entry))
    sys.path_importer_cache.clear()
    after = sys.meta_path.index(machinery.PathFinder) + 1
    sys.meta_path.insert(after, _EditableFinder(overlay, sys.meta_path[after:], is_users))


class _FolderFinder(machinery.FileFinder):
    """Copies a module just before it is looked for, if it was not copied at the start."""

    def __init__(self, overlay: Overlay, folder: str) -> None:
        super().__init__(folder, *_LOADERS)
        self._overlay = overlay

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> Any:
        name, folder = fullname.rpartition(".")[2], self._overlay.user_text(self.path)
        if os.path.join(folder, name) in self._overlay.own_code:
            return machinery.FileFinder(folder, *_LOADERS).find_spec(fullname, target)
        if is_within(self.path, self._overlay.root):
            directly(self._copy, name)
        return super().find_spec(fullname, target)

    def _copy(self, name: str) -> None:
        overlay = self._overlay
        folder = overlay.find(self.path)
        places = [
            overlay.entry(folder, name + suffix) for suffix in ("", *machinery.all_suffixes())
        ]
        if places[0].mode and stat.S_ISDIR((package := overlay.find(places[0].user)).mode):
            places += [package, overlay.entry(package, "__init__.py")]
        elif stat.S_ISREG(places[0].mode):
            del places[0]
        for place in places:
            if stat.S_ISLNK(place.mode):
                places.append(overlay.find(place.user))
            if place.mode:
                overlay.writable(place)
                self.invalidate_caches()


class _EditableFinder:
    """An editable install may bring a finder of its own, which leads to the user's files."""

    def __init__(self, overlay: Overlay, finders: list[Any], is_users: Any) -> None:
        self._overlay, self._finders, self._is_users = overlay, finders, is_users

    def find_spec(self, name: str, path: Any = None, target: ModuleType | None = None) -> Any:
        for finder in self._finders:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None and spec.has_location:
                place = directly(self._overlay.find, spec.origin)
                if is_within(place.user, self._overlay.project) and self._is_users(place.user):
                    copy = directly(self._overlay.writable, place)
                    return importlib.util.spec_from_file_location(name, copy)
            if spec is not None:
                return spec
        return None

"""Libraries that open files in compiled code, and so must be handed the redirected path."""

from __future__ import annotations

import os
import stat
from functools import partial, reduce, wraps
from types import FunctionType
from typing import Any, Callable

from .imports import after_import
from .overlay import Overlay
from .redirection import directly, is_path
from .replacement import Replacement

READ, REPLACE, UPDATE, BY_MODE = "read", "replace", "update", "by mode"
# For each module: a function, the position and the name of its path, and what it does there.
_CALLS = {
    "torch": (
        ("save", 1, "f", REPLACE),
        ("jit.save", 1, "f", REPLACE),
        ("jit.RecursiveScriptModule.save", 1, "f", REPLACE),
        ("jit.load", 0, "f", READ),
    ),
    "safetensors": (("serialize_file", 1, "filename", REPLACE), ("safe_open", 0, "filename", READ)),
    "h5py": (("File.__init__", 1, "name", BY_MODE),),
    "cv2": (
        ("imread", 0, "filename", READ),
        ("imwrite", 0, "filename", REPLACE),
        ("VideoCapture", 0, "filename", READ),
        ("VideoWriter", 0, "filename", REPLACE),
    ),
    "pygame": (
        ("image.load", 0, "file", READ),
        ("image.save", 1, "file", REPLACE),
        ("mixer.music.load", 0, "filename", READ),
    ),
    "pyarrow.parquet": (
        ("read_table", 0, "source", READ),
        ("write_table", 1, "where", REPLACE),
    ),
    "dbm.gnu": (("open", 0, "filename", UPDATE),),
    "dbm.ndbm": (("open", 0, "filename", UPDATE),),
}
# What SQLite keeps beside a database is part of it.
_SQLITE_SUFFIXES = ("-wal", "-journal")


def redirect_libraries(overlay: Overlay) -> None:
    """From now on, in this process."""
    for name, calls in _CALLS.items():
        after_import(name, partial(_patch, overlay, calls))
    after_import("sqlite3", partial(_patch_sqlite, overlay))


def _path_for(overlay: Overlay, path: Any, use: str) -> str:
    place = overlay.find(os.fsdecode(path))
    if use == READ:
        # What is no file may be an address on the network.
        return place.actual if place.mode or place.is_covered else os.fsdecode(path)
    if place.mode and not stat.S_ISREG(place.mode):
        return place.actual
    return overlay.writable(place, with_contents=use != REPLACE)


def _patch(overlay: Overlay, calls: tuple[tuple[str, int, str, str], ...], module: Any) -> None:
    for address, position, keyword, use in calls:
        *owners, name = address.split(".")
        try:
            owner = reduce(getattr, owners, module)
            original = getattr(owner, name)
        except (AttributeError, NotImplementedError):
            continue  # This version or this build lacks it.
        call = _redirecting(overlay, original, position, keyword, use)
        if isinstance(original, FunctionType):
            setattr(owner, name, wraps(original)(call))
        else:
            replacement = Replacement(original, call)
            for key in dir(original):
                if not key.startswith("_"):
                    setattr(replacement, key, getattr(original, key))
            setattr(owner, name, replacement)


def _redirecting(
    overlay: Overlay, original: Any, position: int, keyword: str, use: str
) -> Callable[..., Any]:
    def call(*given: Any, **named: Any) -> Any:
        args, now = list(given), use
        if use == BY_MODE:
            mode = (args[position + 1 :] or [named.get("mode", "r")])[0]
            now = {"r": READ, "w": REPLACE}.get(mode, UPDATE)
        if len(args) > position and is_path(args[position]):
            args[position] = directly(_path_for, overlay, args[position], now)
        elif is_path(named.get(keyword)):
            named[keyword] = directly(_path_for, overlay, named[keyword], now)
        return original(*args, **named)

    return call


def _patch_sqlite(overlay: Overlay, sqlite3: Any) -> None:
    from urllib.parse import quote, unquote, urlsplit

    original = sqlite3.connect

    def copied(path: str) -> str:
        for suffix in _SQLITE_SUFFIXES:
            _path_for(overlay, overlay.find(path).user + suffix, UPDATE)
        return _path_for(overlay, path, UPDATE)

    def connect(database: Any, *args: Any, **named: Any) -> Any:
        name = os.fsdecode(database)
        if name.startswith("file:"):
            uri = urlsplit(name)
            if uri.path not in ("", ":memory:") and "mode=memory" not in uri.query:
                name = f"file:{quote(directly(copied, unquote(uri.path)))}?{uri.query}"
        elif name not in ("", ":memory:"):
            name = directly(copied, name)
        return original(name, *args, **named)

    sqlite3.connect = sqlite3.dbapi2.connect = Replacement(original, connect)

"""The processes that the subject starts: they work in the copy, and Python ones are contained."""

from __future__ import annotations

import os
import stat
from collections.abc import Mapping
from functools import partial, wraps
from typing import Any

from .imports import after_import
from .overlay import Overlay
from .redirection import directly, is_path

STARTUP, TEMPORARY = "startup", "tmp"
"""In the private folder: where `sitecustomize.py` lies, and the subject's temporary files."""
MARK = "QORACLE_PRIVATE_FOLDER"
"""By this variable a process is known as the subject's, even after its parent has ended."""


def contained_environment(folder: str, variables: Mapping[Any, Any]) -> dict[str, str]:
    """The variables, with those that make any Python that is started shut itself in."""
    result = {os.fsdecode(key): os.fsdecode(value) for key, value in variables.items()}
    startup = os.path.join(folder, STARTUP)
    others = [each for each in result.get("PYTHONPATH", "").split(os.pathsep) if each != startup]
    result["PYTHONPATH"] = os.pathsep.join([startup, *filter(None, others)])
    result.update(dict.fromkeys(("TMPDIR", "TEMP", "TMP"), os.path.join(folder, TEMPORARY)))
    return {**result, MARK: folder, "PYTHONDONTWRITEBYTECODE": "1"}


def command_words(overlay: Overlay, words: list[Any], folder: str) -> list[Any]:
    """A command to run in a folder of the copy, with the files that it names there to be found."""
    result = list(words)
    for index, word in enumerate(words):
        if not is_path(word) or "\0" in (text := os.fsdecode(word)):
            continue
        if index == 0 and not os.path.dirname(text):
            continue
        path = os.path.join(folder, text)
        place = overlay.find(path)
        if index == 0 and not overlay.find(path, follow=False).is_private:
            # A program such as an environment's Python finds its libraries by its own path.
            result[0] = overlay.user_text(path) if place.mode else word
        elif stat.S_ISREG(place.mode) and (place.is_private or not os.path.isabs(text)):
            copy = overlay.writable(place)
            if os.path.isabs(text):
                result[index] = copy
    return result


def redirect_subprocesses(overlay: Overlay) -> None:
    """From now on, in this process."""
    os.environ.update(contained_environment(overlay.folder, os.environ))
    after_import("subprocess", partial(_patch, overlay))


def _patch(overlay: Overlay, subprocess: Any) -> None:
    start = subprocess.Popen.__init__

    def redirect(args: Any, named: dict[str, Any]) -> Any:
        given = named.get("env")
        named["env"] = contained_environment(overlay.folder, os.environ if given is None else given)
        place = overlay.find(os.fsdecode(named.get("cwd") or "."))
        if not stat.S_ISDIR(place.mode):
            return args
        named["cwd"] = overlay.writable(place)
        is_listed = isinstance(args, (list, tuple))
        return command_words(overlay, list(args), named["cwd"]) if is_listed else args

    @wraps(start)
    def started(self: Any, args: Any, *more: Any, **named: Any) -> None:
        start(self, directly(redirect, args, named), *more, **named)

    subprocess.Popen.__init__ = started

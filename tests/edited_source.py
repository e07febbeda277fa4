"""Subjects made by editing the source of correct ones, and a reader for a witness's arithmetic."""

import linecache
import re
import zlib

import numpy as np


def defined(source, **given):
    """The names that the source defines. Its lines can be looked up, as recording needs them."""
    path = f"subject_{zlib.crc32(source.encode()):08x}.py"
    linecache.cache[path] = (len(source), None, source.splitlines(keepends=True), path)
    namespace = dict(given)
    exec(compile(source, path, "exec"), namespace)
    return namespace


def replaced(source, *edits):
    """The source after each `(old, new)` replacement."""
    for old, new in edits:
        assert old in source, old
        source = source.replace(old, new)
    return source


def edited(source, name, *edits):
    """The named function of the edited source."""
    return defined(replaced(source, *edits), np=np)[name]


def evaluated(arithmetic):
    python = re.sub(r"\|([^|]*)\|", r"abs(\1)", arithmetic.replace("×", "*").replace("^", "**"))
    return eval(python, {"clip": np.clip, "sign": np.sign, "argmax": lambda *row: np.argmax(row)})

"""A subject's error, as its author would see it without qoracle."""

from __future__ import annotations

import contextlib
import importlib
import os
import traceback

_ORACLE = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
_HIDDEN = (_ORACLE + os.sep, "<qoracle", "<frozen", contextlib.__file__, importlib.__file__)
STILL_RUNNING = "Still running (most recent call last):\n"


def is_shown(filename: str) -> bool:
    """Whether a frame is the subject's or a library's, rather than part of what runs them."""
    return not filename.startswith(_HIDDEN)


def described(error: BaseException) -> tuple[str, str]:
    """A summary, and the traceback."""
    shown = traceback.TracebackException.from_exception(error)
    linked = [shown]
    for each in linked:
        each.stack[:] = [frame for frame in each.stack if is_shown(frame.filename)]
        others = [each.__cause__, each.__context__, *(getattr(each, "exceptions", None) or ())]
        linked += [other for other in others if other is not None]
    if isinstance(error, SystemExit):
        return f"it called exit({error.code!r})", "".join(shown.format())
    return f"it raised {type(error).__name__}", "".join(shown.format())

"""Finding the code that made a call, when qoracle's own frames may lie between."""

from __future__ import annotations

import inspect
from types import FrameType

from .bootstrap import PACKAGE


def calling_frame() -> FrameType:
    """The innermost frame that is not qoracle's. The recorder makes some calls for the subject."""
    frame = inspect.currentframe()
    assert frame is not None
    while frame.f_back and (
        str(frame.f_globals.get("__name__")).startswith(f"{PACKAGE}.")
        or frame.f_code.co_filename.startswith("<qoracle")
    ):
        frame = frame.f_back
    return frame

"""Keeping what Python code does to files inside the private copy. It guards against accidents.

There is no audit hook behind the redirection. One makes each `id()` ten times slower, and the
recorder calls that for every number.
"""

from __future__ import annotations

import sys

from .compiled_libraries import redirect_libraries
from .file_calls import redirect_files
from .module_paths import redirect_imports
from .overlay import Overlay
from .subprocesses import redirect_subprocesses


def contain(folder: str) -> Overlay:
    """From now on, in this process and in the Python processes that it starts."""
    sys.dont_write_bytecode = True
    overlay = Overlay(folder)
    overlay.load()
    redirect_imports(overlay)
    redirect_subprocesses(overlay)
    redirect_libraries(overlay)
    redirect_files(overlay)
    return overlay

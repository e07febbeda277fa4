"""Telling the user's code from libraries, by the name of its file."""

import sysconfig
from functools import cache

from qoracle.oracle.guard import OWN_CODE

_NOT_CODE_OF_OTHERS = (OWN_CODE, "<frozen")
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


@cache
def author(filename: str) -> str:
    """`user`, `library`, or `system` for Python's own code and the oracle's."""
    if filename.startswith(_NOT_CODE_OF_OTHERS):
        return "system"
    if "site-packages" in filename or "dist-packages" in filename:
        return "library"
    return "system" if filename.startswith(_STANDARD_LIBRARY) else "user"

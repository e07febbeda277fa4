"""Finding the interpreter that `--python` names."""

import os
import shutil
import sys

from qoracle_spec.errors import InputError

# Where a virtual environment or a conda environment has it, on each platform.
_IN_A_FOLDER = ("bin/python", "Scripts/python.exe", "python.exe")


def find_interpreter(given: str | None) -> str:
    """Its absolute path. Links are not followed: an environment's Python is a link out of it."""
    if given is None:
        return sys.executable
    path = os.path.expanduser(given)
    if os.path.isdir(path):
        for name in _IN_A_FOLDER:
            if found := shutil.which(os.path.join(path, name)):
                return os.path.abspath(found)
        raise InputError(f"--python {given}: this folder holds no Python environment")
    if found := shutil.which(path):
        return os.path.abspath(found)
    cause = "it is not a program" if os.path.exists(path) else "there is no such program"
    raise InputError(f"--python {given}: {cause}")

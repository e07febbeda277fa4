"""The file that the subject's interpreter starts on. Any Python can read it and say its version."""

import os
import sys
import types

GREETING = "qoracle runs on Python "
OLDEST = (3, 9)
PACKAGE = "_qoracle"


def register_package():  # type: () -> None
    """Make the oracle's folder importable without importing qoracle."""
    package = types.ModuleType(PACKAGE)
    child = os.path.dirname(os.path.abspath(__file__))
    package.__path__ = [os.path.dirname(os.path.dirname(child))]
    sys.modules[PACKAGE] = package


if __name__ == "__main__":
    os.write(1, (GREETING + ".".join(map(str, sys.version_info[:2])) + "\n").encode())
    if sys.version_info[:2] >= OLDEST:
        import importlib

        if os.path.realpath(sys.path[0]) == os.path.dirname(os.path.realpath(__file__)):
            del sys.path[0]
        register_package()
        importlib.import_module(PACKAGE + ".running.child.serving").serve(sys.argv[1])

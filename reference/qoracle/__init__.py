"""An executable specification of Q-learning, and a correctness oracle built on it."""

from importlib import import_module
from typing import TYPE_CHECKING

from qoracle_spec.errors import InputError
from qoracle_spec.mdp import Mdp

if TYPE_CHECKING:
    from qoracle import strategies, testing
    from qoracle.formats.load import load
    from qoracle.grading.grade import grade
    from qoracle.learning.learn import learn
    from qoracle.oracle.check import check
    from qoracle.oracle.watch import watch
    from qoracle.planning.solve import solve

__all__ = [
    "InputError",
    "Mdp",
    "check",
    "grade",
    "learn",
    "load",
    "solve",
    "strategies",
    "testing",
    "watch",
]

# Each entry point is imported on first use, so that no command pays for another's libraries.
_HOMES = {
    "check": "qoracle.oracle.check",
    "grade": "qoracle.grading.grade",
    "learn": "qoracle.learning.learn",
    "load": "qoracle.formats.load",
    "solve": "qoracle.planning.solve",
    "watch": "qoracle.oracle.watch",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in ("strategies", "testing"):
            return import_module(f"qoracle.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'qoracle' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

"""Printing where the encoding lacks Greek letters, as it does for a redirection on Windows."""

import codecs
import io
import sys

_HANDLER = "qoracle.spell"
# An escape would do for these too, but `\u22482.38` is a poor way to write ≈2.38.
_SPELLINGS = {
    "α": "alpha",
    "β": "beta",
    "γ": "gamma",
    "δ": "delta",
    "ε": "epsilon",
    "θ": "theta",
    "λ": "lambda",
    "π": "pi",
    "τ": "tau",
    "ω": "omega",
    "Σ": "sum",
    "∞": "inf",
    "≈": "~",
    "−": "-",
    "×": "x",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "±": "+/-",
    "→": "->",
    "←": "<-",
    "′": "'",
    "…": "...",
}


def spell_out_unencodable() -> None:
    """Make standard output and error write `gamma` for γ, or an escape, instead of raising."""
    codecs.register_error(_HANDLER, _spelled)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_HANDLER)


def _spelled(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    letter = error.object[error.start]
    return _SPELLINGS.get(letter, ascii(letter)[1:-1]), error.start + 1

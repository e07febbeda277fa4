"""Users' labels as cells of a written CSV, which a terminal or a spreadsheet must take for text."""

import re
from collections.abc import Sequence

from qoracle.text import printable

_FORMULA_SIGNS = ("=", "+", "-", "@")
_SIGNED_NUMBER = re.compile(r"[-+]\d*\.?\d+")


def cell_text(text: object) -> str:
    """Control characters spelled out, and an apostrophe before what would be a formula."""
    # Readers strip a cell, so a space at either end is spelled out too.
    shown = re.sub(r"^ | $", r"\\x20", printable(text))
    is_formula = shown.startswith(_FORMULA_SIGNS) and not _SIGNED_NUMBER.fullmatch(shown)
    return "'" + shown if is_formula or not shown else shown


def label_cells(labels: Sequence[object]) -> list[str]:
    """`cell_text` for each label, with more apostrophes where it would pass for another label."""
    texts = list(map(str, labels))
    taken, cells = set(texts), []
    for text in texts:
        cell = cell_text(text)
        while cell != text and cell in taken:
            cell = "'" + cell
        taken.add(cell)
        cells.append(cell)
    return cells

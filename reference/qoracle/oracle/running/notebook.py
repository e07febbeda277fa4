"""Reading the code cells of a Jupyter notebook."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qoracle.formats.files import open_data
from qoracle_spec.errors import InputError


@dataclass(frozen=True)
class Cell:
    """A code cell.

    Attributes:
        number: Its place among all the cells, text cells too, from 1.
        may_raise: It is tagged `raises-exception`, so the notebook goes on after an error in it.
    """

    number: int
    source: str
    may_raise: bool


def read_notebook(path: Path) -> list[Cell]:
    """The cells that "Run All" would run."""
    with open_data(path) as file:
        try:
            notebook = json.load(file.text)
        except json.JSONDecodeError as error:
            raise InputError(f"line {error.lineno}: it is not a notebook: {error.msg}") from None
        try:
            return _cells(notebook)
        except (AttributeError, KeyError, TypeError):
            raise InputError(
                "it has no list of cells in notebook format 4; save it again"
            ) from None


def _cells(notebook: Any) -> list[Cell]:
    metadata = notebook.get("metadata", {})
    kernel = metadata.get("kernelspec", {})
    language = (
        kernel.get("language")
        or metadata.get("language_info", {}).get("name")
        or ("R" if kernel.get("name") == "ir" else "python")
    )
    if "python" not in language.lower():
        raise InputError(f"its language is {language}; for other languages there is --exec")
    cells = []
    for number, cell in enumerate(notebook["cells"], 1):
        tags = cell.get("metadata", {}).get("tags", ())
        if cell["cell_type"] == "code" and "skip-execution" not in tags:
            source = "".join(cell["source"]).replace("\r\n", "\n")
            cells.append(Cell(number, source, "raises-exception" in tags))
    return cells

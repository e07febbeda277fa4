"""IPython's additions to Python, turned into calls of `get_ipython()` by IPython itself."""

import ast
import warnings


def plain_python(cell: str) -> str:
    """The cell as Python, whose first line of code stays on its line."""
    if _is_python(cell):
        # Importing IPython takes longer than all the rest of a start.
        return cell
    from IPython.core.inputtransformer2 import TransformerManager

    lines = cell.splitlines(keepends=True)
    first = next((n for n, line in enumerate(lines) if line.strip()[:1] not in ("", "#")), 0)
    try:
        # Leaving out the comments lets one stand above a cell magic, as Colab does.
        python = TransformerManager().transform_cell("".join(lines[first:]))  # type: ignore[no-untyped-call]
    except (SyntaxError, RuntimeError):
        return cell  # Compiling it will show the error in its place.
    return "\n" * first + str(python)


def _is_python(cell: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(cell)
    except (SyntaxError, ValueError, RecursionError):
        return False
    return True

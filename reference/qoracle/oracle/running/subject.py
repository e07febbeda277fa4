"""What is to be run, and how."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from qoracle.formats.files import reading
from qoracle.oracle.running.notebook import Cell, read_notebook
from qoracle_spec.errors import InputError

# The source is not parsed, since it may be written for a newer Python than ours.
_RELATIVE_IMPORT = re.compile(r"^[ \t]*from[ \t]+(\.+)[\w.]*[ \t]+import\b", re.MULTILINE)
_ABSOLUTE_IMPORT = re.compile(r"^[ \t]*(?:from|import)[ \t]+(\w+)", re.MULTILINE)


@dataclass(frozen=True)
class Setup:
    """How a subject is run.

    Attributes:
        python: The interpreter, or an environment's folder. By default it is our own.
        keep: The folder that receives the files which the subject saved.
        quiet: What the subject prints is thrown away.
    """

    python: str | None = None
    keep: Path | None = None
    quiet: bool = False


@dataclass(frozen=True)
class Subject:
    """A script, a notebook or a function. All paths are the user's own, and absolute.

    Attributes:
        label: The path or the address as it was given.
        path: Its file. A function that is named by its module has none.
        folder: Its working folder.
        module: The dotted name of a file that is a module of a package.
        name: The name of a function.
        first_imports: The folders that go before the interpreter's own import path.
        last_imports: Those that go after it.
    """

    label: str
    path: Path | None
    folder: Path
    args: tuple[str, ...] = ()
    cells: tuple[Cell, ...] | None = None
    module: str | None = None
    name: str | None = None
    first_imports: tuple[Path, ...] = ()
    last_imports: tuple[Path, ...] = ()


def script_subject(path: str | os.PathLike[str], args: Sequence[str] = ()) -> Subject:
    """A script, which runs in the current folder, or a notebook, which runs in its own."""
    given = Path(path)
    if given.suffix.lower() != ".ipynb":
        return _file_subject(os.fspath(path), given, tuple(args), None)
    cells, folder = tuple(read_notebook(given)), given.absolute().parent.resolve()
    return Subject(
        os.fspath(path), given.resolve(), folder, tuple(args), cells, first_imports=(folder,)
    )


def function_subject(address: str) -> Subject:
    """`file.py:name` or `package.module:name`. Whether the name exists shows when it is run."""
    place, _, name = address.rpartition(":")
    if place.endswith(".py"):
        return _file_subject(address, Path(place), (), name)
    if not all(part.isidentifier() for part in place.split(".")):
        raise InputError(f"there is no module {place!r}; the name of a file ends in .py")
    return Subject(address, None, Path.cwd(), name=name, first_imports=(Path.cwd(),))


def _file_subject(label: str, given: Path, args: tuple[str, ...], name: str | None) -> Subject:
    with reading(given):
        source = given.read_text(encoding="utf-8-sig", errors="replace")
    path, here = given.resolve(), Path.cwd()
    dots = max(map(len, _RELATIVE_IMPORT.findall(source)), default=0)
    top = path.parents[min(dots, len(path.parents) - 1)]
    while (top / "__init__.py").is_file() and top != top.parent:
        top = top.parent
    parts = path.relative_to(top).with_suffix("").parts
    is_importable = len(parts) > 1 and not any("." in part for part in parts)
    if is_importable and (dots or not _imports_a_neighbour(source, path)):
        module, first, last = ".".join(parts), top, path.parent
    else:
        module, first, last = None, path.parent, top
    others = tuple(dict.fromkeys(folder for folder in (last, here) if folder != first))
    return Subject(label, path, here, args, None, module, name, (first,), others)


def _imports_a_neighbour(source: str, path: Path) -> bool:
    """Such a file is meant to be run by its path, even if its folder is a package."""
    names = set(_ABSOLUTE_IMPORT.findall(source)) - {path.stem}
    return any((path.parent / f"{name}.py").is_file() for name in names)

"""`--keep`: handing over the files that the subject saved, without replacing any."""

import filecmp
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from qoracle.oracle.running.child.overlay import Overlay
from qoracle.text import counted, printable
from qoracle_spec.errors import InputError

ELSEWHERE = "elsewhere"
"""The subfolder for what was saved outside the working folder."""


def require_keepable(keep: Path) -> None:
    """Fail before the run rather than after it."""
    nearest = next(each for each in (keep, *keep.parents) if os.path.lexists(each))
    if not nearest.is_dir():
        raise InputError(f"--keep {keep}: {nearest} is not a folder")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"--keep {keep}: {nearest} cannot be written to")


def hand_over(overlay: Overlay, working: Path, keep: Path) -> list[Path]:
    """Copy each new or changed file, and say so on standard error. Returns their new paths."""
    kept = []
    try:
        for copy, original in sorted(_saved(overlay)):
            if original.is_relative_to(working):
                wanted = keep / original.relative_to(working)
            elif _is_a_cache(original, working):
                continue
            else:
                wanted = keep / ELSEWHERE / copy.relative_to(overlay.root)
            kept.append(_place(copy, wanted, keep))
            if kept[-1] != wanted:
                _say(f"{wanted} is taken, so the new file is {kept[-1]}")
    except OSError as error:
        raise InputError(f"--keep {keep}: {error.strerror or error}") from None
    _say(f"kept {counted(len(kept), 'file')} in {keep}")
    return kept


def _saved(overlay: Overlay) -> Iterator[tuple[Path, Path]]:
    for folder, _, names in os.walk(overlay.root):
        for name in names:
            copy = Path(folder, name)
            original, status = Path(overlay.user_text(str(copy))), copy.lstat()
            if stat.S_ISREG(status.st_mode) and not _is_untouched(copy, original):
                yield copy, original


def _is_untouched(copy: Path, original: Path) -> bool:
    """A copy has its original's time. Writing to a mapped file may leave the time as it was."""
    return (
        original.is_file()
        and copy.stat().st_mtime_ns == original.stat().st_mtime_ns
        and filecmp.cmp(copy, original, shallow=False)
    )


def _is_a_cache(original: Path, working: Path) -> bool:
    """Libraries keep theirs in hidden folders, such as `~/.cache`."""
    folders = [each for each in original.parents if not working.is_relative_to(each)]
    return any(each.name.startswith(".") or each.name == "__pycache__" for each in folders)


def _place(copy: Path, wanted: Path, keep: Path) -> Path:
    folder = keep
    keep.mkdir(parents=True, exist_ok=True)
    for name in wanted.relative_to(keep).parts[:-1]:
        folder = next(p for p in _names(folder / name) if p.is_dir() or not os.path.lexists(p))
        folder.mkdir(exist_ok=True)
    names = _names(folder / wanted.name)
    while True:
        target = next(names)
        try:
            with copy.open("rb") as source, target.open("xb") as file:
                shutil.copyfileobj(source, file)
        except FileExistsError:
            if not (target.is_file() and filecmp.cmp(copy, target, shallow=False)):
                continue
        return target


def _names(path: Path) -> Iterator[Path]:
    yield path
    for number in count(2):
        yield path.with_name(f"{path.stem}-{number}{path.suffix}")


def _say(text: str) -> None:
    print(f"qoracle: {printable(text)}", file=sys.stderr)

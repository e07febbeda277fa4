"""Starting an `--exec` command in a private copy of the working folder."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from qoracle.oracle.running.child.subprocesses import command_words, contained_environment
from qoracle.oracle.running.copying import FOR_A_COMMAND, project_of
from qoracle.oracle.running.private_copy import PrivateCopy, private_copy
from qoracle.oracle.running.subject import Setup
from qoracle_spec.errors import InputError


@contextmanager
def started_command(
    words: Sequence[str], setup: Setup
) -> Iterator[tuple[PrivateCopy, subprocess.Popen[bytes]]]:
    """The copy, and the process with its three pipes. Both are gone afterwards."""
    here = Path.cwd()
    with private_copy(here, None, setup.keep, FOR_A_COMMAND) as copy:
        _link_node_modules(here, copy.overlay.folder)
        variables = contained_environment(copy.overlay.folder, os.environ)
        try:
            inside = command_words(copy.overlay, list(words), copy.working)
            process = copy.start(inside, variables, subprocess.PIPE)
        except (OSError, ValueError) as error:
            raise InputError(_cannot_start(words[0], error)) from None
        yield copy, process


def _link_node_modules(here: Path, folder: str) -> None:
    """They are too many to copy, and Node looks for them in every folder above its script."""
    for each in (here, project_of(here)):
        if (modules := each / "node_modules").is_dir():
            with suppress(OSError):
                Path(folder, modules.name).symlink_to(modules)


def _cannot_start(program: str, error: Exception) -> str:
    cause = getattr(error, "strerror", None) or str(error)
    if isinstance(error, FileNotFoundError):
        if not Path(program).is_file():
            cause = "there is no such program"
        elif os.sep not in program:
            cause = f"it is not on the PATH; write ./{program}, or name its interpreter first"
        else:
            cause = "the interpreter that it names is missing"
    elif Path(program).is_file():
        cause += "; compile it, or name its interpreter first"
    return f"--exec: cannot start {program}: {cause}"

"""A private folder, and the processes that work in it. Neither outlasts qoracle."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import qoracle_spec
from qoracle.oracle.running import cleanup
from qoracle.oracle.running.child import bootstrap
from qoracle.oracle.running.child.overlay import FILES, REMOVED, Overlay
from qoracle.oracle.running.child.subprocesses import MARK, STARTUP, TEMPORARY
from qoracle.oracle.running.copying import PRIVATE_PREFIX, Budget, copy_ahead, project_of
from qoracle.oracle.running.keeping import hand_over, require_keepable
from qoracle_spec.errors import InputError

_OWN_CODE = [str(Path(__file__).resolve().parents[2]), os.path.realpath(qoracle_spec.__path__[0])]
# Each Python that the subject starts finds this as `sitecustomize`, in front of any real one.
_STARTUP = """\
import os, sys
sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
if sys.version_info >= {oldest!a}:
    bootstrap = dict(__file__={bootstrap!a}, __name__="bootstrap")
    with open(bootstrap["__file__"]) as file:
        exec(file.read(), bootstrap)
    bootstrap["register_package"]()
    from _qoracle.running.child.containment import contain
    contain({folder!a})
this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = this
"""


class PrivateCopy:
    """Made by `private_copy`.

    Attributes:
        working: The copy of the working folder.
    """

    def __init__(self, folder: str, working: Path) -> None:
        self.overlay = Overlay(folder)
        self.working = self.overlay.private(str(working))
        self._since = time.time()
        self._processes: list[subprocess.Popen[bytes]] = []
        self._cleaner = subprocess.Popen(
            [sys.executable, "-P", cleanup.__file__, MARK, folder, str(self._since)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            **_apart(),
        )

    def start(
        self, words: Sequence[str], variables: dict[str, str], errors: int
    ) -> subprocess.Popen[bytes]:
        """Start a process in the working folder, with pipes for its input and output."""
        process = subprocess.Popen(
            words,
            bufsize=0,
            cwd=self.working,
            env={**variables, MARK: self.overlay.folder, "PWD": self.working},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            **_apart(),
        )
        self._processes.append(process)
        assert self._cleaner.stdin
        with suppress(OSError):
            self._cleaner.stdin.write(b"%d\n" % process.pid)
        return process

    def end_processes(self) -> None:
        """End those that were started here, with all that they started."""
        if self._processes:
            leaders = [process.pid for process in self._processes]
            cleanup.end_processes(leaders, MARK, self.overlay.folder, self._since)
        while self._processes:
            self._processes[-1].kill()
            self._processes.pop().wait()

    def remove(self) -> None:
        """If this is interrupted, the cleaning process finishes it."""
        assert self._cleaner.stdin
        with self._cleaner.stdin:
            self.end_processes()
            cleanup.remove_folder(self.overlay.folder)
            self._cleaner.kill()
        self._cleaner.wait()


@contextmanager
def private_copy(
    working: Path, file: Path | None, keep: Path | None, budget: Budget
) -> Iterator[PrivateCopy]:
    """A copy of the project of a file, or of the working folder."""
    if keep is not None:
        require_keepable(keep := Path(keep).absolute())
    with ExitStack() as stack:
        try:
            copy = PrivateCopy(os.path.realpath(tempfile.mkdtemp(prefix=PRIVATE_PREFIX)), working)
            stack.callback(copy.remove)
            _fill(copy.overlay, working, file, budget)
        except OSError as error:
            raise InputError(f"the private copy cannot be made: {error}") from None
        if keep is not None:
            stack.callback(hand_over, copy.overlay, working, keep)
        stack.callback(copy.end_processes)
        yield copy


def _fill(overlay: Overlay, working: Path, file: Path | None, budget: Budget) -> None:
    for name in (FILES, REMOVED, STARTUP, TEMPORARY):
        os.mkdir(os.path.join(overlay.folder, name))
    startup = _STARTUP.format(
        oldest=bootstrap.OLDEST, bootstrap=bootstrap.__file__, folder=overlay.folder
    )
    Path(overlay.folder, STARTUP, "sitecustomize.py").write_text(startup)
    home = file.parent if file else working
    project = project_of(home)
    overlay.project, overlay.own_code = str(project), _OWN_CODE
    if file:
        overlay.writable(overlay.find(str(file)))
        overlay.copied.add(str(file))
    copy_ahead(overlay, (home, working, project), budget)
    overlay.save()


def _apart() -> dict[str, Any]:
    """Ctrl-C and a closed terminal reach qoracle alone, which then ends the others in order."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}

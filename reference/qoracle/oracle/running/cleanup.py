"""Ending all of a subject's processes and removing its private folder.

Run as a program, this file outlives qoracle and does so if qoracle could not, as after SIGKILL. It
then reads process ids until its input ends, which the system sees to however qoracle ends.
"""

import os
import signal
import stat
import sys
import time
from contextlib import suppress

# A process that is ended may just have started another. Each round finds those.
_ROUNDS = 100
_SECONDS_BETWEEN_ROUNDS = 0.005
# A process's time of birth is known only to a clock tick, counted from a rounded time of boot.
_CLOCK_ERROR = 2.0


def end_processes(leaders: list[int], mark: str, folder: str, since: float) -> None:
    """End the leaders, their sessions and descendants, and all whose `mark` names the folder."""
    if hasattr(os, "killpg"):
        # Stopped, they can start no more, and are still there to show who their children are.
        for leader in leaders:
            with suppress(OSError):
                os.killpg(leader, signal.SIGSTOP)
    import psutil

    def is_ours(process: psutil.Process) -> bool:
        if (os.getsid(process.pid) if hasattr(os, "getsid") else process.pid) in leaders:
            return True
        is_new = process.create_time() > since - _CLOCK_ERROR
        return is_new and process.environ().get(mark) == folder

    for _ in range(_ROUNDS):
        found = set()
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                if is_ours(process) and process.status() != psutil.STATUS_ZOMBIE:
                    found |= {process, *process.children(recursive=True)}
        if not found:
            return
        for process in found:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(_SECONDS_BETWEEN_ROUNDS)


def remove_folder(folder: str) -> None:
    """Also what the subject made read-only."""
    import shutil

    shutil.rmtree(folder, ignore_errors=True)
    for parent, folders, files in os.walk(folder):
        # Only Windows refuses to remove a read-only file.
        for name in folders + files * (os.name == "nt"):
            if not os.path.islink(path := os.path.join(parent, name)):
                with suppress(OSError):
                    os.chmod(path, stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _, mark, folder, since = sys.argv
    end_processes(list(map(int, sys.stdin.read().split())), mark, folder, float(since))
    remove_folder(folder)

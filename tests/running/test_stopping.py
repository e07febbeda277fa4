"""However a run or qoracle ends, the user's files are as they were and no process is left."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="they send POSIX signals")

# Runs all its subjects at once, which shares the time that each takes to start.
PARENT = """
import signal, sys
from contextlib import ExitStack
from qoracle.oracle.running.process import started
from qoracle.oracle.running.subject import Setup, script_subject
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
with ExitStack() as stack:
    task, setup = "running.child.tasks:run_plainly", Setup(quiet=True)
    runs = [started(script_subject(name), task, None, setup, 60) for name in sys.argv[1:]]
    children = [stack.enter_context(run) for run in runs]
    print(flush=True)
    signal.pause()
"""
STUBBORN = """
    import os, signal, subprocess, tempfile
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    subprocess.Popen(["sleep", "60"])
    subprocess.run(["sh", "-c", "sleep 60 &"], start_new_session=True)
    tempfile.mkdtemp()
    open("q.npy", "w").write("half-trained")
    open("begun", "w").close()
    sum(range(10**15))
"""
# Each endless script, with a file that shows that it has begun to do its harm.
ENDLESS = {
    "checkpoint.py": "q.npy",
    "checkpoint_folder.py": "ckpt/q.npy",
    "fresh_results.py": "log.csv",
    "lock_file.py": "train.lock",
    "memmap_table.py": "q.npy",
}
SHORT = {"memmap_counts.py": "visits.dat", "short.py": "q.npy", "sqlite_wal.py": "runs.db"}


def soon(condition):
    return any(condition() or time.sleep(0.02) for _ in range(1000))


def has_written(project, name):
    def is_new(copy):
        try:
            return copy.read_bytes() != (project.folder / name).read_bytes()
        except FileNotFoundError:
            return copy.exists()

    return sum(is_new(run / f"files{project.folder}" / name) for run in project.temp.iterdir())


def stop_qoracle(project, scripts, number):
    before, files = project.contents(), list(scripts.values())
    words = [sys.executable, "-c", PARENT, *scripts]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        try:
            parent.stdout.readline()
            assert soon(lambda: all(has_written(project, f) >= files.count(f) for f in files))
        finally:
            parent.send_signal(number)
    assert soon(lambda: not project.leftovers()), project.leftovers()
    assert project.contents() == before


@pytest.fixture
def safety(project, shared):
    shutil.copytree(shared / "subjects/safety", project.folder, dirs_exist_ok=True)
    project.folder.chmod(0o755)
    saved = ("q.npy", "old.npy", "log.csv", "visits.dat", "ckpt/q.npy", "results/q.npy")
    project.write(dict.fromkeys(saved, "the user's own"))
    with closing(sqlite3.connect(project.folder / "runs.db")) as db, db:
        db.execute("create table notes as select 1")
    return project


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_nothing_outlives_qoracle(project, name):
    project.write({"train.py": STUBBORN, "q.npy": "trained"})
    stop_qoracle(project, {"train.py": "begun"}, getattr(signal, name))


@pytest.mark.parametrize(
    ("last_line", "kind"), [("", "finished"), ("os._exit(1)", "died"), ("while 1: 0", "timed-out")]
)
def test_nothing_outlives_its_run(project, last_line, kind):
    source = STUBBORN.replace("sum(range(10**15))", last_line)
    assert project.run(source, seconds=0.5 if kind == "timed-out" else 20).kind == kind


@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_shared_scripts_interrupted_and_killed(safety, name):
    stop_qoracle(safety, ENDLESS | SHORT, getattr(signal, name))


@pytest.mark.parametrize("name", ENDLESS)
def test_shared_scripts_timed_out(safety, name):
    before = safety.contents()
    with safety.started(None, name=name) as child:
        assert soon(lambda: has_written(safety, ENDLESS[name]))
        child.allow(0)
        list(child)
    assert child.ending.kind == "timed-out"
    assert (safety.contents(), safety.leftovers()) == (before, [])


@pytest.mark.parametrize("name", [*ENDLESS, *SHORT, "saving_function.py"])
def test_shared_scripts_to_their_end(safety, name):
    source = (safety.folder / name).read_text().replace("5_000_000", "3").replace("600", "30")
    call = "\ntrain(gym.make('FrozenLake-v1'))" * ("def train" in source)
    safety.passes(source + call, quiet=True)

"""What a subject does to files stays in its private copy, and it reads back what it wrote."""

import os
import sqlite3
import sys
import time
from contextlib import closing

import pytest

from qoracle import InputError

LARGE = 4 << 30


@pytest.mark.parametrize("python", [None, "3.9", "3.13"], indirect=True)
def test_every_way_to_change_a_file_works_and_harms_nothing(project, python):
    names = ("a", "b", "c", "d", "e", "tree/deep/f", "moved/deep/g", "full/h")
    places = ("here", "../beside", "../absolute", "../tilde", "../linked")
    project.write({f"{place}/{name}": name for place in places for name in names})
    (project.folder / "link").symlink_to(project.home / "linked")
    project.passes(
        f"""
        import errno, glob, io, os, shutil, tempfile, zipfile
        from pathlib import Path

        def fails(number, call, *args):
            try:
                call(*args)
            except OSError as error:
                assert (error.errno, error.filename) == (number, str(args[0])), error
            else:
                raise AssertionError(call)

        absolute = Path({str(project.home / "absolute")!r})
        for top in map(Path, ["here", "../beside", absolute, Path.home() / "tilde", "link"]):
            (top / "a").write_text("new")
            with open(top / "b", "a") as file:
                file.write("+")
                assert str(file.name) == str(top / "b")
            with io.FileIO(os.fsencode(top / "c"), "r+") as file:
                file.write(b"C")
            assert [(top / name).read_text() for name in "abc"] == ["new", "b+", "C"]
            fails(errno.EEXIST, open, str(top / "d"), "x")
            os.chmod(top / "d", 0o600)
            os.utime(top / "d", (1, 1))
            assert os.path.getmtime(top / "d") == 1
            (top / "d").unlink()
            fails(errno.ENOENT, open, str(top / "d"))
            fails(errno.ENOENT, open, str(top / "missing/x"), "w")
            fails(errno.ENOTEMPTY, os.rmdir, top / "full")
            os.link(top / "e", top / "hard")
            os.truncate(top / "hard", 0)
            assert (top / "e").read_text() == ""
            shutil.rmtree(top / "tree")
            (top / "tree").mkdir()
            assert os.listdir(top / "tree") == []
            shutil.move(top / "moved", top / "tree/there")
            assert (top / "tree/there/deep/g").read_text() == "moved/deep/g"
            shutil.copytree(top / "full", top / "twin")
            folder = os.open(top / "full", os.O_RDONLY)
            os.close(os.open("made", os.O_WRONLY | os.O_CREAT, dir_fd=folder))
            os.replace("made", "h", src_dir_fd=folder, dst_dir_fd=folder)
            assert [path.stat().st_size for path in (top / "full").iterdir()] == [0]
            with tempfile.NamedTemporaryFile("w", dir=top, delete=False) as file:
                file.write("atomic")
            os.replace(file.name, top / "a")
            (top / "soft").symlink_to(top.absolute() / "a")
            assert (top / "soft").read_text() == "atomic"
            with zipfile.ZipFile(top / "z.zip", "w") as archive:
                archive.write(top / "a", "a")
            expected = "a b c e full hard soft tree twin z.zip".split()
            assert sorted(os.listdir(top)) == expected
            assert sorted(map(os.path.basename, glob.glob(f"{{top}}/*"))) == expected
            assert sorted(path.name for path in top.rglob("[fgh]")) == ["g", "h", "h"]
            assert sum(len(files) for _, _, files in os.walk(top)) == 10
        tempfile.mkdtemp()
        os.chdir(absolute)
        assert open("a").read() == "atomic"
        shutil.rmtree(Path.home())
        assert not absolute.exists()
        """,
        python=python,
    )


def test_numpy_and_sqlite_outside_the_project(project):
    with closing(sqlite3.connect(project.home / "runs.db")) as db, db:
        db.execute("create table steps as select 1 as n")
    project.write({"../q.npy": "trained", "../visits.dat": "12345678"})
    project.passes("""
        import os, sqlite3, numpy as np
        os.chdir("/")
        home = os.path.expanduser("~/")
        np.save(home + "q.npy", np.ones(3))
        np.arange(2).tofile(home + "raw")
        visits = np.memmap(home + "visits.dat", np.uint8, "r+")
        visits[0] = ord("x")
        visits.flush()
        assert np.load(home + "q.npy").sum() == 3 and np.fromfile(home + "raw", int)[1] == 1
        assert open(home + "visits.dat").read() == "x2345678"
        for rows, name in enumerate([home + "runs.db", f"file:{home}runs.db?mode=rw"], 2):
            db = sqlite3.connect(name, uri=True)
            db.execute("pragma journal_mode=wal")
            db.execute("insert into steps values (2)")
            db.commit()
            assert db.execute("select count(*) from steps").fetchone() == (rows,)
    """)


def test_a_library_that_saves_in_compiled_code_is_handed_the_copy(project):
    """The stand-in saves by a route that Python's own functions do not see, as PyTorch does."""
    project.write({"../model.pt": "trained"})
    project.write({"torch.py": "import os\ndef save(obj, f): os.system(f'echo {obj} > {f}')"})
    project.passes("""
        import os, torch
        torch.save("new", path := os.path.expanduser("~/model.pt"))
        assert open(path).read() == "new\\n"
    """)


def test_the_systems_own_module_is_redirected_too(project):
    project.write({"../q.npy": "trained"})
    path = str(project.home / "q.npy")
    project.passes(
        f"import os, {os.name}\n{os.name}.remove({path!r})\nassert os.listdir('..')[1:] == []"
    )


@pytest.mark.parametrize("python", [None, "3.9"], indirect=True)
def test_the_processes_that_it_starts_are_contained_too(project, python):
    project.write({"../q.npy": "q", "results/old": "old", "../tools/add.py": "print('added')"})
    project.passes(
        f"""
        import multiprocessing, os, subprocess, sys
        PATH = {str(project.home / "q.npy")!r}
        def add():
            with open(PATH, "a") as file:
                file.write("+")
        if __name__ == "__main__":
            for method in {{"spawn", *multiprocessing.get_all_start_methods()}} - {{"forkserver"}}:
                worker = multiprocessing.get_context(method).Process(target=add)
                worker.start()
                worker.join()
                assert worker.exitcode == 0
            code = f"open({{PATH!r}}, 'a').write('-')"
            subprocess.run([sys.executable, "-c", code], env={{}}, check=True)
            assert open(PATH).read() in ("q+-", "q++-")
            assert b"added" in subprocess.check_output([sys.executable, "../tools/add.py"])
            os.system("rm -r results")
            os.mkdir("results")
        """,
        python=python,
    )


def test_large_files_and_folders_are_not_copied_and_not_written_through(project):
    for name in ("data.bin", "other.bin"):
        with open(project.folder / name, "wb") as file:
            file.truncate(LARGE)
    project.write({f".git/{n}": "" for n in range(50)} | {f"many/{n}": "x" for n in range(1000)})
    source = f"""
        import os
        assert os.path.getsize("data.bin") == {LARGE} and open("data.bin", "rb").read(1) == b"\\0"
        assert all(open(f"many/{{name}}").read() == "x" for name in os.listdir("many"))
        assert len(os.listdir("many")) == 1000
        open("data.bin", "w").write("small")
        os.system("echo small > other.bin")
        assert os.path.getsize("data.bin") == 5
    """
    with project.started(source) as child:
        copied = sum(len(files) for _, _, files in os.walk(project.temp))
        list(child)
    assert child.ending.kind == "finished", child.ending.traceback
    assert copied < 600
    assert {path.stat().st_size for path in project.folder.glob("*.bin")} == {LARGE}


@pytest.mark.parametrize("python", [None, "3.9"], indirect=True)
def test_imports_come_from_the_copy_and_leave_no_bytecode(project, python, monkeypatch):
    project.write(
        {
            "pyproject.toml": "",
            "src/installed/__init__.py": "from . import part",
            "src/installed/part.py": "",
            "lesson/neighbour.py": "",
            "above.py": "",
            "../far/distant/deep.py": "",
            "../far/by_path.py": "VALUE = 1",
            "../data/x.csv": "1,2",
        }
    )
    monkeypatch.chdir(project.folder / "lesson")
    monkeypatch.setenv("PYTHONPATH", "../src")
    source = """
        import importlib.util, os, sys
        sys.path += ["..", os.path.expanduser("~/far")]
        import above, distant.deep, installed, neighbour
        for module in (above, distant.deep, installed.part, neighbour, sys.modules[__name__]):
            assert module.__file__.startswith(os.path.abspath("../..")), module
        spec = importlib.util.spec_from_file_location("by_path", "../../far/by_path.py")
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        assert module.VALUE == 1 and open("../../data/x.csv").read() == "1,2"
        assert sys.argv[1:] == ["--episodes", "3"]
    """
    project.write({"lesson/train.py": source})
    project.passes(None, python=python, args=["--episodes", "3"])


def test_an_editable_install_with_its_own_finder_is_imported_from_the_copy(project, monkeypatch):
    finder = f"""
        import importlib.util, sys
        class Finder:
            def find_spec(name, path=None, target=None):
                if name == "agents":
                    file = {str(project.folder / "source/agents/__init__.py")!r}
                    return importlib.util.spec_from_file_location(name, file)
        sys.meta_path.append(Finder)
    """
    project.write({"source/agents/__init__.py": "", "../../site/sitecustomize.py": finder})
    monkeypatch.setenv("PYTHONPATH", str(project.top / "site"))
    project.passes("import agents, os\nassert agents.__file__.startswith(os.getcwd())")


def test_keep_hands_over_what_was_saved_and_replaces_nothing(project, capsys):
    kept = project.top / "kept"
    project.write({"read.txt": "", "log.csv": "1", "../../kept/q.npy": "trained"})
    source = """
        import atexit, os
        open("read.txt").read()
        open("q.npy", "w").write("new")
        left_open = open("log.csv", "a")
        left_open.write("2")
        os.mkdir("plots")
        atexit.register(lambda: open("plots/last.png", "w").close())
        open("../far.txt", "w").close()
    """
    for _ in range(2):
        project.passes(source, keep=kept)
    far = f"elsewhere{project.home}/far.txt"
    files = {str(p.relative_to(kept)): p.read_text() for p in kept.rglob("*") if p.is_file()}
    expected = {"q.npy": "trained", "q-2.npy": "new", "log.csv": "12", "plots/last.png": ""}
    assert files == expected | {far: ""}
    assert "q.npy is taken, so the new file is" in capsys.readouterr().err


def test_keep_needs_a_folder(project):
    project.write({"file": ""})
    with pytest.raises(InputError, match=r"--keep .*file is not a folder"):
        project.run("", keep=project.folder / "file/below")


def test_runs_that_are_open_together_do_not_share_files(project):
    source = "import threading\nopen('train.lock', 'x')\nthreading.Event().wait(0.1)"
    with project.started(source) as first, project.started(None) as second:
        assert list(first) == list(second) == []
    assert first.ending.kind == second.ending.kind == "finished"


@pytest.mark.skipif(sys.platform == "win32", reason="starting a process is slow there")
def test_a_run_starts_well_within_a_second(project):
    def seconds():
        began = time.monotonic()
        project.passes("")
        return time.monotonic() - began

    assert any(seconds() < 0.5 for _ in range(5))

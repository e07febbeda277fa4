import shutil
from pathlib import Path
from textwrap import dedent

import pytest

import qoracle


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A working folder from which scripts can import `grid_world`."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(Path(__file__).with_name("grid_world.py"), tmp_path)
    return tmp_path


@pytest.fixture
def check(folder):
    """The report on a script that is made of the given parts."""

    def run(*parts, **options):
        (folder / "train.py").write_text("".join(map(dedent, parts)), encoding="utf-8")
        return qoracle.check("train.py", **options)

    return run

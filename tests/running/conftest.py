import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest

from tests.running.projects import Project


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A project that is the working folder, in a home of its own, with its own temporary folder."""
    made = Project(tmp_path.resolve())
    monkeypatch.chdir(made.folder)
    for name, value in {"HOME": made.home, "USERPROFILE": made.home, "TMPDIR": made.temp}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(tempfile, "tempdir", str(made.temp))
    return made


@cache
def _installed(version):
    candidates = [
        *_PYENV.glob(f"versions/{version}.*/bin/python"),
        shutil.which(f"python{version}"),
    ]
    for path in filter(None, candidates):
        if subprocess.run([path, "-c", ""], capture_output=True).returncode == 0:
            return str(path)
    return None


_PYENV = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")


@pytest.fixture
def python(request):
    """The path of the version that the test is given, or None for our own."""
    if request.param is None:
        return None
    return _installed(request.param) or pytest.skip(f"no Python {request.param}")

"""A user's folders, and running a script in them."""

import json
import os
from contextlib import suppress
from pathlib import Path
from textwrap import dedent

import psutil

from qoracle.oracle.running.process import started
from qoracle.oracle.running.subject import Setup, script_subject

PLAINLY = "running.child.tasks:run_plainly"


class Project:
    def __init__(self, top):
        self.top, self.home, self.temp = top, top / "home", top / "temp"
        self.folder = self.home / "project"
        self.folder.mkdir(parents=True)
        self.temp.mkdir()

    def write(self, files):
        """Files by their paths from the project's folder."""
        for name, text in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(dedent(text), encoding="utf-8")

    def notebook(self, *sources, name="lesson.ipynb"):
        cells = [{"cell_type": "code", "source": dedent(source)} for source in sources]
        self.write({name: json.dumps({"cells": cells})})
        return name

    def started(self, source, seconds=20, name="train.py", args=(), task=PLAINLY, **setup):
        if source is not None:
            self.write({name: source})
        return started(script_subject(name, args), task, None, Setup(**setup), seconds)

    def run(self, source, name="train.py", **options):
        """The ending, having seen that nothing of the user's has changed and nothing is left."""
        if source is not None:
            self.write({name: source})
        before = self.contents()
        with self.started(None, name=name, **options) as child:
            list(child)
        assert self.contents() == before
        assert not self.leftovers()
        return child.ending

    def passes(self, source, **options):
        """Run a script that makes its own assertions."""
        ending = self.run(source, **options)
        assert ending.kind == "finished", ending.traceback or ending.summary

    def contents(self):
        found = {}
        for folder, folders, files in os.walk(self.home):
            for path in (Path(folder, name) for name in folders + files):
                status = path.lstat()
                is_small = path.is_file() and status.st_size < 1 << 24
                found[path] = status.st_mode, status.st_mtime_ns, is_small and path.read_bytes()
        return found

    def leftovers(self):
        """Temporary files, and the processes that work among them or were told of them."""
        found = list(self.temp.iterdir())
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if str(self.temp) in " ".join([process.cwd(), *process.cmdline()]):
                    found.append(process)
        return found

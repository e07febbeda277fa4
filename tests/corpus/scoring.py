"""Running the oracle on labelled subjects, and telling whether it answered as labelled."""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from os import environ
from pathlib import Path

from click.testing import CliRunner

import qoracle
from qoracle.cli.check import command
from qoracle.cli.main import main

HERE = Path(__file__).parent
PASSING = {"right", "right-if"}


@dataclass(frozen=True)
class Entry:
    """One line of an expected.json."""

    folder: Path
    label: dict

    def __str__(self):
        return " ".join([f"{self.folder.name}/{self.label['subject']}", *self.label["args"]])

    @property
    def is_faulty(self):
        return self.label["verdicts"] == ["wrong"]

    @property
    def is_correct(self):
        return not {"wrong", "crashed"} & set(self.label["verdicts"])

    def report(self, scratch):
        """The report as JSON. Functions run in this process, which saves its start-up."""
        subject, args = self.label["subject"], self.label["args"]
        if "writer" in self.label:
            getattr(import_module("tests.corpus.logs.writers"), self.label["writer"])(scratch)
            words = [str(scratch / word) if (scratch / word).exists() else word for word in args]
            result = CliRunner().invoke(main, ["check", str(scratch / subject), "--json", *words])
            return json.loads(result.stdout)
        if ":" not in subject:
            shutil.copy(self.folder / subject, scratch)
            words = [sys.executable, "-m", "qoracle", "check", subject, "--json", *args]
            plain = {**environ, "MPLBACKEND": "Agg"}
            return json.loads(
                subprocess.run(words, cwd=scratch, env=plain, capture_output=True).stdout
            )
        options = command.make_context("check", list(args)).params
        del options["subjects"], options["as_json"]
        return qoracle.check(_loaded(f"{self.folder}/{subject}"), **options).to_json()

    def is_named(self, report):
        """Whether the report has the labelled ids and no others, at the labelled line."""
        ids, faults = {finding["id"] for finding in report["findings"]}, set(self.label["faults"])
        lines = {finding["witness"].get("line") for finding in report["findings"]}
        at_line = "line" not in self.label or lines == {self.label["line"]}
        return faults <= ids <= faults | set(self.label["also"]) and at_line

    def agrees(self, report):
        verdict = report["verdict"]
        if verdict not in self.label["verdicts"]:
            return False
        if verdict == "different-rule":
            return self.label.get("rule", report["rule"]) == report["rule"]
        return verdict != "wrong" or self.is_named(report)


def _loaded(address):
    """The function itself, or its address if it cannot be imported, for the oracle to report."""
    path, _, name = address.rpartition(":")
    spec = spec_from_file_location(f"subject_{Path(path).stem}", path)
    module = sys.modules[spec.name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception:
        return address
    return reduce(getattr, name.split("."), module)


def entries(folder):
    folder = HERE / folder
    return [Entry(folder, label) for label in json.loads((folder / "expected.json").read_text())]

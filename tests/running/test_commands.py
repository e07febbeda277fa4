"""An `--exec` command works in a private copy too."""

import os
import sys

import pytest

from qoracle.oracle.foreign.clock import Clock
from qoracle.oracle.foreign.program import Program
from qoracle.oracle.running.subject import Setup


def greeting_of(words, **setup):
    program = Program(words, Clock(20), setup=Setup(**setup))
    try:
        with program.talking():
            return program.greeting
    finally:
        program.end()


@pytest.mark.skipif(os.name != "posix", reason="the program is a shell script")
def test_a_program_reads_its_files_and_changes_none(project):
    script = """\
        #!/bin/sh
        rm -r results; echo new > q.txt; echo new > ../far.txt; echo new > large.bin; sleep 60 &
        echo "{\\"protocol\\": $(cat data/version), \\"given\\": $(cat $1)}"
    """
    project.write({"learner": script, "data/version": "1", "results/old": "", "../far.txt": "2"})
    project.write({"../given.txt": "3", "q.txt": "trained"})
    (project.folder / "learner").chmod(0o755)
    with open(project.folder / "large.bin", "wb") as file:
        file.truncate(1 << 30)
    before, kept = project.contents(), project.top / "kept"
    assert greeting_of(["./learner", "../given.txt"], keep=kept) == {"protocol": 1, "given": 3}
    assert (project.contents(), project.leftovers()) == (before, [])
    assert (kept / "q.txt").read_text() == "new\n"


def test_a_python_program_is_contained_as_a_script_is(project):
    source = "import os\nopen(os.path.expanduser('~/q'), 'w')\nprint('{\"protocol\": 1}')"
    project.write({"learner.py": source, "../q": "trained"})
    assert greeting_of([sys.executable, "learner.py"]) == {"protocol": 1}
    assert (project.home / "q").read_text() == "trained"

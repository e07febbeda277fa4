"""Reading notebooks, and running them as IPython would."""

import json

import pytest

from qoracle import InputError
from qoracle.oracle.running.magics import plain_python
from qoracle.oracle.running.notebook import read_notebook
from qoracle.oracle.running.subject import script_subject


@pytest.mark.parametrize(
    ("cell", "python"),
    [
        ("files = !ls", "files = get_ipython().getoutput('ls')\n"),
        ("\n\nif x:\n    !rm -r data", "\n\nif x:\n    get_ipython().system('rm -r data')\n"),
        ("# speed\n%%time\nf()", "\nget_ipython().run_cell_magic('time', '', 'f()\\n')\n"),
        ("x = (5\n  % 2)\ny = '''\n!text'''", "x = (5\n  % 2)\ny = '''\n!text'''"),
    ],
)
def test_magics_become_python_on_their_own_lines(cell, python):
    assert plain_python(cell) == python


def test_cells_keep_their_places_whatever_saved_the_file(tmp_path):
    cells = [
        {"cell_type": "markdown", "source": "# Title"},
        {"cell_type": "code", "source": ["a = 1\r\n", "b = 2"]},
        {"cell_type": "code", "source": "slow()", "metadata": {"tags": ["skip-execution"]}},
        {"cell_type": "code", "source": "1 / 0", "metadata": {"tags": ["raises-exception"]}},
    ]
    path = tmp_path / "lesson.ipynb"
    path.write_text(json.dumps({"cells": cells}), encoding="utf-8-sig")
    found = [(cell.number, cell.source, cell.may_raise) for cell in read_notebook(path)]
    assert found == [(2, "a = 1\nb = 2", False), (4, "1 / 0", True)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("<html>", "line 1: it is not a notebook"),
        ("[]", "no list of cells"),
        ('{"cells": [{"cell_type": "code", "source": 3}]}', "no list of cells"),
        ('{"metadata": {"kernelspec": {"language": "R"}}, "cells": []}', "its language is R"),
        ('{"metadata": {"language_info": {"name": "julia"}}, "cells": []}', "language is julia"),
    ],
)
def test_what_is_no_python_notebook_is_bad_input(tmp_path, text, message):
    path = tmp_path / "lesson.ipynb"
    path.write_text(text)
    with pytest.raises(InputError, match=f"lesson.ipynb: .*{message}"):
        script_subject(path, [])


@pytest.mark.parametrize("python", [None, "3.9"], indirect=True)
def test_magics_work_with_or_without_ipython(project, python):
    project.write({"course/tools.py": "import sys\nGIVEN = sys.argv[1:]\nsys.exit(0)"})
    project.notebook("%time shared = 7", name="course/other.ipynb")
    name = project.notebook(
        "from __future__ import annotations\nimport asyncio, os",
        "class Agent:\n    def copy(self) -> Agent: ...",
        "!touch ran\n%matplotlib inline\nversion = !python -V\nversion[0].split()\nos.getcwd?",
        "%%bash\ntouch ran",
        "pip install gym",
        "ls -la",
        "!mkdir -p out/plots",
        "%%writefile settings.py\nepisodes = 40",
        "from settings import episodes\n%run tools.py --n $episodes\n%run other.ipynb",
        "%%capture printed\n%env SEED=3\n%time total = episodes + 1",
        "def timed(n):\n    doubled = %time n * 2\n    return doubled",
        "timing = %timeit -o -n1 -r 1 timed(1)\nawait asyncio.sleep(0)",
        "from google.colab import drive\ndrive.mount('/content/drive')\n%cd /content/drive/none",
        "from IPython import get_ipython\nget_ipython().run_line_magic('load_ext', 'autoreload')",
        "from IPython.display import *\nfrom IPython.core.display import HTML, display",
        "clear_output(wait=True)\ndisplay(HTML('<b>'))",
        "cd out",
        "assert (GIVEN, shared, total, timed(2)) == (['--n', '40'], 7, 41, 4)",
        "assert os.environ['SEED'] == '3' and timing.average >= 0",
        "assert os.listdir() == ['plots'] and not os.path.exists('../ran')",
        name="course/lesson.ipynb",
    )
    project.passes(None, name=name, python=python, quiet=True)


def test_an_error_names_its_cell_and_line(project):
    name = project.notebook("x = 0", "# speed\n%%time\n\n!ls\n1 / x\n\n")
    shown = project.run(None, name=name).traceback
    assert 'File "lesson.ipynb, cell 2", line 5, in <module>\n    1 / x' in shown


def test_a_hang_names_its_cell(project):
    shown = project.run(None, name=project.notebook("while True: 0"), seconds=0.5).traceback
    assert shown.endswith('"lesson.ipynb, cell 1", line 1, in <module>\n    while True: 0\n')


def test_shared_notebooks_reach_their_loop(project, shared):
    """A stand-in for Gymnasium, which takes long to import, says when a step is taken."""
    paths = sorted((shared / "subjects/notebooks").iterdir())
    project.write({path.name: path.read_text() for path in paths})
    taxi = """
        from types import SimpleNamespace as Has
        def make(name):
            return Has(observation_space=Has(n=2), action_space=Has(n=2),
                       reset=lambda seed: (0, {}), step=lambda action: exit(name))
    """
    project.write({"gymnasium.py": taxi})
    names = [path.name for path in paths if path.suffix == ".ipynb" and path.stem != "nb_R"]
    endings = {name: project.run(None, name=name, quiet=True).summary for name in names}
    assert endings == dict.fromkeys(names, "it called exit('Taxi-v4')")
    with pytest.raises(InputError, match="its language is R"):
        script_subject("nb_R.ipynb", [])

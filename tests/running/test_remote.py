"""A function that runs in the child is judged as it would be in this process."""

import inspect
import json
import runpy
from collections import defaultdict, namedtuple
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from qoracle import InputError
from qoracle.oracle.claim import read_claim
from qoracle.oracle.guard import Crash, Guard
from qoracle.oracle.kinds import KINDS
from qoracle.oracle.results import as_floats, described
from qoracle.oracle.running.child.values import packed, unpacked
from qoracle.oracle.running.remote import remote_function
from qoracle.oracle.running.subject import Setup, function_subject

CORPUS = Path(__file__).parents[1] / "corpus"


def remote(address, guard=None, **setup):
    return remote_function(function_subject(address), Setup(**setup), guard or Guard(20))


def labelled(folder, kind, verdict):
    labels = json.loads((CORPUS / folder / "expected.json").read_text())
    label = next(x for x in labels if x["kind"] == kind and x["verdicts"] == [verdict])
    return pytest.param(CORPUS / folder, label, id=label["subject"])


@pytest.mark.parametrize(
    ("folder", "label"),
    [
        labelled(folder, kind, verdict)
        for folder, kind in (("functions", "planner"), ("targets", "targets"))
        for verdict in ("right", "wrong")
    ],
)
def test_the_report_is_the_same(folder, label):
    options = dict(zip(label["args"][::2], label["args"][1::2], strict=True))
    claim = read_claim(options.get("--rule", "q-learning"), None, None, options.get("--tolerance"))
    file, name = label["subject"].split(":")
    check, guard = KINDS[label["kind"]].check, Guard(30)
    with remote(f"{folder}/{label['subject']}", guard) as function:
        report = check(function, claim, guard)
    assert report.verdict in label["verdicts"]
    assert report == check(runpy.run_path(str(folder / file))[name], claim, Guard(30))


class Tensor:
    dtype = "torch.float16"

    def tolist(self):
        return [[1.0, 2.0]]


@pytest.mark.parametrize(
    "result",
    [
        np.arange(6, dtype=np.float32).reshape(2, 3).T,
        np.float32(0.1),
        np.array([Fraction(1, 3), 1]),
        np.array(["a"]),
        np.ma.masked_less([0.0, 1.0], 1),
        [np.float64(1), Fraction(1, 2), True],
        [[1], [2, 3]],
        Tensor(),
        pd.DataFrame([[1.0, 2.0]]),
        pd.Series([1.0, 2.0], dtype="float32"),
        defaultdict(float, {(np.int64(0), 1): 2.0}),
        namedtuple("Plan", "policy values")([0], [0.5]),
        range(3),
        (n for n in ()),
        None,
    ],
    ids=lambda result: type(result).__name__,
)
def test_a_result_reads_the_same_after_the_crossing(result):
    back = unpacked(packed(result))
    assert type(back).__name__ == type(result).__name__
    assert described(back) == described(result)
    assert np.array_equal(as_floats(back), as_floats(result))
    assert str(getattr(back, "dtype", "")) == str(getattr(result, "dtype", ""))


def test_an_object_keeps_its_attributes_even_if_it_holds_itself():
    plan = SimpleNamespace(values=np.ones(2))
    plan.parts = [plan]
    assert vars(unpacked(packed(plan)))["values"].tolist() == [1, 1]


def test_it_has_the_signature_and_changes_arrays_in_place(project):
    source = """
        import numpy as np
        def update(q: np.ndarray, /, rate=0.5, *, table=None) -> None:
            q += rate
            table["rows"][0][:] = 7
            np.save("q.npy", q)
    """
    project.write({"agents/__init__.py": "", "agents/learner.py": source})
    q, row, before = np.zeros(2), np.zeros(1, int), project.contents()
    with remote("agents.learner:update") as function:
        assert function(q, table={"rows": [row]}) is None
    real = runpy.run_path("agents/learner.py")["update"]
    assert (function.__name__, str(inspect.signature(function))) == (
        "update",
        str(inspect.signature(real)),
    )
    assert (q.tolist(), row.tolist(), project.contents()) == ([0.5, 0.5], [7], before)


def test_a_call_may_raise_die_or_hang(project):
    project.write({"f.py": "import os\ndef f(code):\n    return eval(code)"})
    guard = Guard(1)

    def crash(code):
        with pytest.raises(Crash) as caught, guard.running():
            function(code)
        return caught.value

    with remote("f.py:f", guard) as function:
        assert f'{project.folder}/f.py", line 3, in f' in crash("1 / 0").traceback
        assert crash("exit(0)").summary == "it called exit(0)"
        assert crash("os._exit(4)").summary == "its process ended with status 4"
        assert function("1 + 1") == 2
        hang = crash("sum(range(10**15))")
        assert hang.summary.startswith("it did not finish in 1 s")
        assert "line 3, in f" in hang.traceback
        assert crash("1").summary == hang.summary
    assert not project.leftovers()


@pytest.mark.parametrize(
    ("address", "error", "message"),
    [
        ("f.py:g", InputError, "f.py has nothing named 'g'; its functions are f"),
        ("f.py:N", InputError, "f.py:N is of type int, not a function"),
        ("missing.f:f", InputError, "there is no module 'missing.f'"),
        ("broken:f", Crash, "it raised ModuleNotFoundError"),
    ],
)
def test_a_wrong_address_is_bad_input_and_a_broken_module_a_crash(project, address, error, message):
    project.write({"f.py": "N = 1\ndef f(): pass", "broken.py": "import missing"})
    with pytest.raises(error, match=message), remote(address):
        pass
    assert not project.leftovers()


def test_keep_gets_a_file_that_was_left_open(project):
    project.write({"f.py": "log = open('log', 'w')\ndef f(): log.write('called')"})
    with remote("f.py:f", keep=project.top / "kept") as function:
        function()
    assert (project.top / "kept/log").read_text() == "called"

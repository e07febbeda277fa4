"""The options of `qoracle check` that say what is run, and whose fault an error is."""

import json
import sys
import venv
from importlib import import_module
from inspect import getsource

import pytest

import qoracle
from qoracle_spec import equations
from tests.edited_source import defined, replaced
from tests.oracle.loops import learn, trainer
from tests.scripts.sources import BARE, CUT_IS_TERMINAL

SCRIPTS = {"right": BARE, "wrong": replaced(BARE, CUT_IS_TERMINAL), "crashed": "1 / 0"}
FUNCTION = """
import random

def train(env):
    q = [[0.0] * env.action_space.n for _ in range(env.observation_space.n)]
    chance = random.Random(0)
    for _ in range(14):
        (s, _), over = env.reset(), False
        while not over:
            a = chance.randrange(env.action_space.n)
            n, r, terminated, truncated, _ = env.step(a)
            q[s][a] += 0.25 * (r + (0 if terminated else 0.9 * max(q[n])) - q[s][a])
            s, over = n, terminated or truncated
    open("table", "w").write("from a probe")
    return q
"""


@pytest.fixture(autouse=True)
def subjects(folder):
    for name, source in {**SCRIPTS, "function": FUNCTION}.items():
        (folder / f"{name}.py").write_text(source)


@pytest.mark.parametrize(
    ("verdicts", "status"),
    [("right right", 0), ("right crashed", 3), ("crashed wrong right", 1)],
)
def test_several_subjects_get_a_report_each(cli, verdicts, status):
    result = cli("check", *(f"{name}.py" for name in verdicts.split()), "--json")
    reports = json.loads(result.stdout)["reports"]
    assert [(each["subject"], each["verdict"]) for each in reports] == [
        (f"{name}.py", name) for name in verdicts.split()
    ]
    assert result.exit_code == status


def test_only_words_after_two_dashes_are_arguments(cli, folder):
    asserting = "import sys\nassert sys.argv[1:] == ['wrong.py', '--json', '--']\n"
    (folder / "train.py").write_text(asserting + BARE)
    result = cli("check", "train.py", "--", "wrong.py", "--json", "--")
    assert (result.exit_code, result.stdout.split(":")[0]) == (0, "right")
    result = cli("check", "right.py", "40")
    assert result.exit_code == 2
    assert "after --" in result.stderr


@pytest.mark.parametrize("subject", ["saving.py", "function.py:train"])
def test_what_is_saved_is_handed_over_only_with_keep(cli, folder, subject):
    (folder / "saving.py").write_text(f"{BARE}open('table', 'w').write('from a probe')")
    (folder / "table").write_text("trained")
    before = set(folder.iterdir())
    assert cli("check", subject).exit_code == 0
    assert set(folder.iterdir()) == before
    assert cli("check", subject, "--keep", "out").exit_code == 0
    assert {path.name: path.read_text() for path in (folder / "out").iterdir()} == {
        "table": "from a probe"
    }
    assert (folder / "table").read_text() == "trained"


def test_another_interpreter_needs_neither_qoracle_nor_numpy(cli, folder, tmp_path_factory):
    empty = tmp_path_factory.mktemp("empty")
    venv.create(empty, symlinks=sys.platform != "win32")
    (folder / "train.py").write_text(
        "from importlib.util import find_spec\n"
        f"assert not find_spec('numpy') and not find_spec('qoracle_spec')\n{BARE}"
    )
    result = cli("check", "train.py", "wrong.py", "--python", empty, "--json")
    right, wrong = json.loads(result.stdout)["reports"]
    assert (right["verdict"], wrong["verdict"]) == ("right", "wrong"), right["summary"]
    assert right["formula"]


@pytest.mark.parametrize(
    "subject",
    ["right.py", "function.py:train", trainer(learn, episodes=10)],
    ids=["script", "address", "object"],
)
def test_an_error_inside_qoracle_is_not_the_subjects_crash(monkeypatch, subject):
    monkeypatch.delattr(equations, "td_error")
    report = qoracle.check(subject)
    assert (report.verdict, report.exit_status) == ("inconclusive", 3)
    assert "fault in qoracle" in report.needed[0]
    assert "NameError" in report.traceback


@pytest.mark.parametrize(
    ("module", "old", "new"),
    [
        ("equations", "reward + gamma * (1 - terminated)", "reward - gamma * (1 - terminated)"),
        ("equations", "gamma * (1 - terminated) * next_value", "gamma * next_value + terminated"),
        ("equations", "estimate + step_size * td_error", "step_size * td_error"),
        ("operators", "return reduce(maximum, values)", "return next(iter(values))"),
    ],
    ids=["td_target", "td_target at the end", "blend", "best_value"],
)
def test_with_a_broken_specification_right_code_is_not_right(monkeypatch, module, old, new):
    """The functions' code is swapped, so that the break holds wherever they were imported."""
    original = import_module(f"qoracle_spec.{module}")
    broken = defined(replaced(getsource(original), (old, new)))
    for name in {"td_target", "blend", "best_value"} & broken.keys():
        monkeypatch.setattr(getattr(original, name), "__code__", broken[name].__code__)
    for subject in ("right.py", "function.py:train", defined(FUNCTION)["train"]):
        report = qoracle.check(subject)
        assert not report.passed, subject
        assert report.traceback is None

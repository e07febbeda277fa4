"""`qoracle.testing`, as the test suite of another project uses it."""

import subprocess
import sys
from functools import partial
from xml.etree import ElementTree

import pytest

import qoracle
from qoracle.oracle.faults import FAULT_CLASSES
from qoracle.oracle.kinds import KINDS
from qoracle.oracle.report import EXERCISES, Report
from qoracle.testing import (
    _FAULTS_BY_KIND,
    _SHOWN_BY,
    Check,
    assert_conforms,
    parametrize_with_checks,
)
from tests.edited_source import edited

UPDATE = """
def update(q, state, action, reward, next_state, terminated, alpha, gamma):
    future = 0 if terminated else max(q[next_state])
    q[state, action] += alpha * (reward + gamma * future - q[state, action])
"""
FLOORED = ("max(q[next_state])", "max(0, *q[next_state])")


def checks(*subjects, **options):
    return {
        case.id: case.values[0] for case in parametrize_with_checks(*subjects, **options).args[1]
    }


def outcome(check):
    try:
        check()
    except pytest.fail.Exception:
        return "failed"
    except pytest.skip.Exception:
        return "skipped"
    return "passed"


def test_right_and_right_if_pass():
    assert assert_conforms(edited(UPDATE, "update")).verdict == "right"
    unmasked = edited(UPDATE, "update", ("0 if terminated else ", ""))
    assert assert_conforms(unmasked).verdict == "right-if"


def test_the_failure_is_the_report():
    update = edited(UPDATE, "update", FLOORED)
    with pytest.raises(AssertionError) as failure:
        assert_conforms(update, gamma=0.5)
    assert str(failure.value) == str(qoracle.check(update, gamma=0.5))


@pytest.mark.parametrize("verdict", ["crashed", "inconclusive"])
def test_no_verdict_is_a_failure(verdict):
    train = {"crashed": lambda env: 1 / 0, "inconclusive": lambda env: {0: [0, 0, 0, 0]}}[verdict]
    with pytest.raises(AssertionError, match=f"^{verdict}: "):
        assert_conforms(train)


@pytest.mark.parametrize(
    ("verdict", "expected"),
    [
        ("right", "passed passed passed"),
        ("right-if", "passed passed passed"),
        ("different-rule", "failed failed skipped"),
        ("inconclusive", "failed skipped skipped"),
        ("crashed", "failed skipped skipped"),
    ],
)
def test_only_a_pass_is_all_green(verdict, expected):
    report = partial(Report, verdict, "sarsa", "what was seen")
    assert [outcome(Check(name, report)) for name in ("verdict", "rule", "storage")] == (
        expected.split()
    )


def test_what_was_not_exercised_is_skipped():
    report = partial(Report, "right", "q-learning", "", not_exercised=(EXERCISES["legal"],))
    assert outcome(Check("illegal-action", report)) == "skipped"
    assert outcome(Check("incomplete-max", report)) == "passed"


def test_the_checks_share_one_run_that_waits_for_the_first_of_them():
    calls = []
    first, *others = checks(lambda env: calls.append(env)).values()
    assert not calls
    outcome(first)
    count = len(calls)
    assert {outcome(check) for check in others} == {"skipped"}
    assert len(calls) == count > 0


def test_the_checks_fit_the_kind():
    def train(env): ...

    names = set(checks([train, partial(edited(UPDATE, "update"))]))
    assert {"train-truncation-as-terminal", "update-parameter-mismatch", "train-rule"} <= names
    assert not names & {"update-truncation-as-terminal", "train-parameter-mismatch"}
    assert "train-parameter-mismatch" in checks(train, gamma=0)
    assert "a.py:plan-stopping-rule" in checks("src/a.py:plan")
    assert "a.py:plan-exploration" not in checks("src/a.py:plan", kind="planner")
    assert "node a.js-exploration" in checks(command="node src/a.js")


def test_the_lists_keep_up_with_the_oracle():
    assert _FAULTS_BY_KIND.keys() == KINDS.keys()
    assert set(_SHOWN_BY).union(*_FAULTS_BY_KIND.values()) <= FAULT_CLASSES.keys()
    assert set(_SHOWN_BY.values()) <= EXERCISES.keys()


def test_no_subject_is_an_error_and_not_an_empty_suite():
    with pytest.raises(qoracle.InputError, match="at least one subject"):
        parametrize_with_checks([])


def test_pytest_shows_the_finding_and_none_of_our_frames(tmp_path):
    (tmp_path / "test_agent.py").write_text(
        "from qoracle.testing import assert_conforms, parametrize_with_checks\n"
        + UPDATE.replace(*FLOORED)
        + "def test_whole(): assert_conforms(update)\n"
        + "@parametrize_with_checks(update)\ndef test_each(check): check()\n"
    )
    command = [sys.executable, "-m", "pytest", "--junitxml=out.xml"]
    shown = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    failures = {
        case.get("name"): failure.text
        for case in ElementTree.parse(tmp_path / "out.xml").iter("testcase")
        for failure in case.iter("failure")
    }
    each = {"test_each[update-verdict]", "test_each[update-incomplete-max]"}
    assert failures.keys() == {"test_whole", *each}
    assert all("[incomplete-max]" in text and "required" in text for text in failures.values())
    assert "testing.py" not in shown


def test_it_needs_neither_pytest_nor_an_import_of_its_own(tmp_path):
    (tmp_path / "agent.py").write_text(
        "import sys, unittest\nsys.modules['pytest'] = None\nimport qoracle\n"
        + UPDATE.replace(*FLOORED)
        + "class Agent(unittest.TestCase):\n"
        + "    def test(self): qoracle.testing.assert_conforms(update)\n"
    )
    command = [sys.executable, "-m", "unittest", "agent"]
    shown = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert "FAILED (failures=1)" in shown
    assert "[incomplete-max]" in shown
    assert "testing.py" not in shown

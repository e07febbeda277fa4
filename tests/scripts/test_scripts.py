"""`qoracle check script.py`: its verdicts, its formula, and how the script's ending counts."""

import json
import re

import pytest

import qoracle
from tests.edited_source import replaced
from tests.scripts.sources import BARE, CUT_IS_TERMINAL, LAKE, assert_right, faults

UPDATE = "        Q[s][a] +="


def before_the_update(*lines):
    return UPDATE, "".join(f"        {line}\n" for line in lines) + UPDATE


def test_the_formula_is_in_the_users_own_names(check):
    report = check(BARE)
    assert_right(report, "Q")
    assert {"Q", "s", "a", "lr", "r", "g", "max", "n"} == set(re.findall(r"\w+", report.formula))
    assert "train.py, line 13" in report.formula_place
    assert report.formula in str(report)
    assert report.to_json()["formula"] == report.formula


def test_the_formula_shows_a_misplaced_bracket(check):
    report = check(replaced(BARE, ("g * future - Q[s][a]", "g * (future - Q[s][a])")))
    assert faults(report) == ["update-arithmetic"]
    assert re.search(r"g·\(max Q\[n\] − Q\[s.+a\]\)", report.formula)


def test_a_goal_that_is_reached_as_time_runs_out_is_a_termination(check, folder):
    world = folder / "grid_world.py"
    world.write_text(replaced(world.read_text(), (" and not arrived", "")))
    assert_right(check(replaced(BARE, ("[0.0]", "[1.0]"))))


def test_a_branch_that_was_never_taken_is_listed_by_line(check):
    report = check(replaced(BARE, before_the_update("if r > 100:", "    future = 0")))
    assert report.passed
    assert re.search(r"line 1[34]\b", " ".join(report.not_exercised)), str(report)
    assert not re.search(r"line \d", " ".join(check(BARE).not_exercised))


@pytest.mark.parametrize(
    ("fault", "lines"),
    [
        ("bootstrap-dropped", ["if episode >= 295:", "    future = 0"]),
        ("bootstrap-dropped", ["if (episode, env.time) == (171, 3):", "    future = 0"]),
        ("not-finite", ["if (episode, env.time) == (290, 3):", "    r = float('nan')"]),
        ("stray-write", ["if (episode, env.time) == (250, 3):", "    Q[1][0] = 0.0"]),
    ],
    ids=["late", "once", "not a number", "a cell is reset"],
)
def test_late_and_rare_faults(check, fault, lines):
    report = check(replaced(BARE, ("range(40)", "range(300)"), before_the_update(*lines)))
    assert faults(report) == [fault], str(report)


def test_a_time_limit_that_the_run_never_meets_is_steered_into(check):
    report = check(replaced(LAKE, CUT_IS_TERMINAL))
    (finding,) = report.to_json()["findings"]
    witness = finding["witness"]
    assert finding["id"] == "truncation-as-terminal"
    assert (witness["steered"], witness["met_in_own_run"]) == (True, False)
    assert witness["truncated"]
    assert witness["required"] != pytest.approx(witness["observed"])
    assert "steered" in str(report)


def test_a_fault_of_the_scripts_own_run_is_not_said_to_be_steered(check):
    report = check(replaced(LAKE, CUT_IS_TERMINAL, ("steps=500", "steps=4")))
    assert faults(report) == ["truncation-as-terminal"]
    assert not report.findings[0].witness.inputs.get("steered")


def test_steering_neither_convicts_right_code_nor_reaches_what_it_saves(check, folder):
    saving = "print(Q.tolist(), file=open('table', 'w'))"
    report = check(LAKE, saving, keep="out")
    assert_right(report)
    assert report.parameters["distance"]["policy_optimal"]
    alone = {}
    exec(LAKE, alone)
    assert [path.name for path in (folder / "out").iterdir()] == ["table"]
    assert json.loads((folder / "out/table").read_text()) == alone["Q"].tolist()


def test_a_missing_mask_is_found_though_terminal_rows_stay_zero(check):
    shown = ("is_slippery=False", "is_slippery=False, render_mode='human'")
    report = check(replaced(LAKE, ("0 if terminated else ", ""), shown))
    assert report.verdict == "right-if"
    assert "no terminal mask" in report.conditions[0]
    assert report.parameters["distance"]["policy_optimal"]


def test_a_reward_wrapper_is_a_condition(check):
    wrapped = "env = gym.wrappers.TransformReward(env, lambda r: r / 4)\nQ = "
    report = check(replaced(LAKE, ("Q = ", wrapped)))
    assert report.verdict == "right-if", str(report)
    assert "changed by a wrapper" in report.conditions[0]


@pytest.mark.parametrize(
    ("edits", "found"), [((), []), ((CUT_IS_TERMINAL,), ["truncation-as-terminal"])]
)
def test_a_compiled_update_gets_a_verdict_without_a_formula(check, edits, found):
    pytest.importorskip("numba")
    compiled = """
        from numba import njit
        @njit
        def update(Q, s, a, r, n, terminated, truncated):
            future = 0 if terminated else max(Q[n, 0], Q[n, 1], Q[n, 2], Q[n, 3])
            Q[s, a] += 0.25 * (r + 0.9 * future - Q[s, a])
    """
    loop = re.sub(r"future = .*\n.*", "update(Q, s, a, r, n, terminated, truncated)", LAKE)
    report = check(replaced(compiled, *edits), replaced(loop, ("steps=500", "steps=4")))
    assert faults(report) == found
    assert report.passed == (not found), str(report)
    assert report.formula is None


@pytest.mark.parametrize(
    "afterwards",
    [
        "while True:\n    input('again? ')",
        "import a_video_library_that_is_missing",
        "import time\ntime.sleep(600)\nraise SystemExit(1)",
        "import os\nos._exit(1)",
    ],
)
def test_what_follows_training_does_not_cost_the_verdict(check, afterwards):
    assert_right(check(BARE, afterwards))


def test_nor_does_a_hang_after_training(check):
    assert_right(check(BARE, "import threading\nthreading.Event().wait()", timeout=2))


def test_a_crash_in_the_middle_of_training_is_a_crash(check):
    report = check(replaced(BARE, before_the_update("1 / (episode - 30)")))
    assert report.verdict == "crashed"
    assert 'train.py", line 13' in report.traceback
    assert "ZeroDivisionError" in report.traceback
    assert "oracle/" not in report.traceback


def test_a_fault_stands_though_the_script_crashes_later(check):
    report = check(replaced(BARE, CUT_IS_TERMINAL, before_the_update("1 / (episode - 30)")))
    assert faults(report) == ["truncation-as-terminal"]
    assert report.findings[0].witness.source.startswith("train.py, line 14: Q[s][a] += lr")
    assert "ZeroDivisionError" in report.traceback


def test_a_hang_before_training_is_a_crash_with_its_place(check):
    report = check("import threading\nthreading.Event().wait()", timeout=0.5)
    assert report.verdict == "crashed"
    assert 'train.py", line 2' in report.traceback


def test_an_endless_script_is_stopped_and_leaves_files_as_they_were(check, folder):
    (folder / "table").write_text("the good table")
    saving = "    open('table', 'w').write(str(Q))\n    open('new', 'w').close()\n"
    report = check(replaced(BARE, ("range(40)", "range(10**9)")), saving, timeout=1)
    assert_right(report)
    assert "stopped" in report.summary
    assert {path.name for path in folder.iterdir()} == {"grid_world.py", "table", "train.py"}
    assert (folder / "table").read_text() == "the good table"


def test_a_retired_id_names_its_replacement(check):
    report = check("import gymnasium\ngymnasium.make('FrozenLake-v0')")
    assert report.verdict == "crashed"
    assert "FrozenLake-v0" in report.summary
    assert "FrozenLake-v1" in str(report)


def test_a_script_that_learns_nothing_is_told_what_would_be_seen(check):
    report = check("print('no learning here')")
    assert (report.verdict, report.formula) == ("inconclusive", None)
    assert report.needed


def test_older_gym_with_four_values(check, folder):
    """The package here is a stand-in with the older calling convention."""
    (folder / "gym.py").write_text("class Env:\n    pass\n")
    ring = """
        import gym
        class Ring(gym.Env):
            def reset(self):
                self.state = self.time = 0
                return 0
            def step(self, action):
                self.state, self.time = (self.state + action) % 4, self.time + 1
                info = {"TimeLimit.truncated": True} if self.time == 9 else {}
                return self.state, float(self.state - action), bool(info), info
    """
    older = [("Grid()", "Ring()"), ("s, _ =", "s ="), (", truncated, _", ", _")]
    report = check(ring, replaced(BARE, *older, (" or truncated", "")))
    assert faults(report) == ["truncation-as-terminal"]


def test_a_notebook_runs_in_its_folder_without_its_shell_commands(folder):
    sources = [
        "!touch ran\n%matplotlib inline\nfrom IPython.display import clear_output",
        "%%writefile settings.py\nepisodes = 40",
        "from settings import episodes",
        "%%time\n" + replaced(BARE, CUT_IS_TERMINAL, ("range(40)", "range(episodes)")),
        "clear_output()\ndisplay(Q[0])",
    ]
    cells = [{"cell_type": "code", "source": source} for source in sources]
    (folder / "lesson.ipynb").write_text(json.dumps({"cells": cells}))
    report = qoracle.check("lesson.ipynb")
    assert report.findings[0].witness.source.startswith("lesson.ipynb, cell 4, line 14: Q[s][a]")
    assert report.traceback is None
    assert not (folder / "ran").exists()

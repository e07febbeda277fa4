"""Finding a script's table, whatever it is made of and whatever lies beside it."""

import pytest

from qoracle import InputError
from tests.scripts.sources import assert_right, faults

WORLD = "import random\nfrom collections import defaultdict\nfrom grid_world import *\n"
NUMPY = f"{WORLD}import numpy as np\n"
LAYOUTS = {
    "array": (NUMPY, "np.array(zeros())"),
    "float32": (NUMPY, "np.float32(zeros())"),
    "lists": (WORLD, "zeros()"),
    "dict of arrays": (NUMPY, "dict(enumerate(np.array(zeros())))"),
    "lazy dict": (WORLD, "defaultdict(lambda: [1.0] * ACTIONS)"),
}
TWO_LEARNERS = """
    good, bad = zeros(), zeros()
    for s, a, r, after, terminated, truncated in transitions():
        good[s][a] = blended(good[s][a], r, good[after], terminated)
        bad[s][a] = blended(bad[s][a], r, bad[after], terminated or truncated)
"""


@pytest.mark.parametrize(("imports", "table"), LAYOUTS.values(), ids=LAYOUTS)
def test_rows_in_any_container(check, imports, table):
    assert_right(check(imports, f"learn({table})"), "q")
    report = check(imports, f"learn({table}, cut_is_terminal=True)")
    assert faults(report) == ["truncation-as-terminal"]
    assert "grid_world.py, line" in report.findings[0].witness.source
    assert "q[state][action] = blended(" in report.findings[0].witness.source


def test_a_dict_keyed_by_pairs_on_an_agent(check):
    script = """
        from types import SimpleNamespace
        agent = SimpleNamespace(memory={})
        for s, a, r, after, terminated, _ in transitions():
            row = [agent.memory.get((after, b), 0.0) for b in range(ACTIONS)]
            agent.memory[s, a] = blended(agent.memory.get((s, a), 0.0), r, row, terminated)
    """
    assert_right(check(WORLD, script), "agent.memory")


def test_a_data_frame_with_named_actions(check):
    script = """
        import pandas as pd
        names = ["right", "down", "left", "up"]
        frame = pd.DataFrame(zeros(), columns=names)
        for s, a, r, after, terminated, _ in transitions(episodes=12):
            frame.at[s, names[a]] = blended(frame.at[s, names[a]], r, frame.loc[after], terminated)
    """
    assert_right(check(WORLD, script), "frame")


@pytest.mark.parametrize(
    ("shape", "cell", "row"),
    [
        ("ACTIONS, STATES", "held[a, s]", "held[:, after]"),
        ("ACTIONS, STATES", "held.T[s, a]", "held.T[after]"),
        ("STATES * ACTIONS", "held[s * ACTIONS + a]", "held[after * ACTIONS :][:ACTIONS]"),
        ("STATES * ACTIONS", "held.reshape(-1, 4)[s, a]", "held.reshape(-1, 4)[after]"),
    ],
)
def test_transposed_and_flat_arrays(check, shape, cell, row):
    script = f"""
        held = np.zeros(({shape}))
        for s, a, r, after, terminated, _ in transitions():
            {cell} = blended({cell}, r, {row}, terminated)
    """
    assert_right(check(NUMPY, script))


@pytest.mark.parametrize(
    "table",
    [
        "[[[0.0] * ACTIONS for _ in range(SIDE)] for _ in range(SIDE)]",
        "{r: {c: [0.0] * ACTIONS for c in range(SIDE)} for r in range(SIDE)}",
    ],
)
def test_a_container_for_each_part_of_the_state(check, table):
    script = f"""
        q = {table}
        for (y, x), a, r, (v, u), terminated, _ in transitions(Grid(shown=lambda *place: place)):
            q[y][x][a] = blended(q[y][x][a], r, q[v][u], terminated)
    """
    assert_right(check(WORLD, script), "q")


def test_a_table_that_is_rebound_at_every_step(check):
    script = """
        q = np.array(zeros())
        for s, a, r, after, terminated, _ in transitions():
            q = q.copy()
            q[s, a] = blended(q[s, a], r, q[after], terminated)
    """
    assert_right(check(NUMPY, script))


def test_counts_policies_models_and_copies_are_passed_over(check):
    script = """
        n, policy, paid, w, best = (np.array(zeros()) for _ in range(5))
        for s, a, r, after, terminated, truncated in transitions():
            n[s, a] += 1
            paid[s, a] = r
            w[s, a] = blended(w[s, a], r, w[after], terminated)
            policy[s] = 0.05 + 0.8 * (np.arange(ACTIONS) == w[s].argmax())
            if terminated or truncated:
                best[:] = w
    """
    assert_right(check(NUMPY, script), "w")


def test_both_tables_of_a_double_method_are_one_learner(check):
    script = """
        rng, tables = random.Random(1), [np.array(zeros()), np.array(zeros())]
        for s, a, r, after, terminated, _ in transitions(episodes=80):
            turn = rng.randrange(2)
            value = tables[1 - turn][after, tables[turn][after].argmax()]
            tables[turn][s, a] = blended(tables[turn][s, a], r, [value], terminated)
    """
    report = check(NUMPY, script)
    assert (report.verdict, report.rule) == ("different-rule", "double-q"), str(report)


def test_a_name_chooses_between_two_learners(check):
    assert_right(check(WORLD, TWO_LEARNERS, watch="good"), "good")
    assert faults(check(WORLD, TWO_LEARNERS, watch="bad")) == ["truncation-as-terminal"]


def test_a_name_that_no_table_has_is_bad_input(check):
    with pytest.raises(InputError, match=r"'q'; there are bad, good"):
        check(WORLD, TWO_LEARNERS, watch="q")


def test_each_of_two_learners_is_judged(check):
    report = check(WORLD, TWO_LEARNERS)
    assert faults(report) == ["truncation-as-terminal"]
    assert "bad[s][a] =" in report.findings[0].witness.source


def test_rows_that_are_one_list_are_a_fault(check):
    assert faults(check(WORLD, "learn([[0.0] * ACTIONS] * STATES)")) == ["storage"]


def test_reading_a_lazy_table_adds_no_row_to_it(check):
    script = """
        q, met = defaultdict(lambda: [0.0] * ACTIONS), set()
        for s, a, r, after, terminated, _ in transitions(episodes=5):
            q[s][a] = blended(q[s][a], r, q[after], terminated)
            met |= {s, after}
            assert set(q) == met
    """
    report = check(WORLD, script)
    assert report.passed, str(report)
    assert report.traceback is None


def test_scaling_the_table_after_training_is_no_update(check):
    assert_right(check(NUMPY, "q = np.array(zeros())\nlearn(q)\nq /= ALPHA"))


def test_a_running_mean_written_as_one_fraction(check):
    script = """
        q, n = zeros(), defaultdict(int)
        for s, a, r, after, terminated, _ in transitions():
            k = n[s, a] = n[s, a] + 1
            q[s][a] = ((k - 1) * q[s][a] + r + (0 if terminated else GAMMA * max(q[after]))) / k
    """
    report = check(WORLD, script)
    assert report.passed, str(report)


@pytest.mark.parametrize(("width", "expected"), [(4, []), (3, ["incomplete-max"])])
def test_slices_of_a_typed_list(check, width, expected):
    script = f"""
        from array import array
        q = array("d", [0.0]) * (STATES * ACTIONS)
        for s, a, r, after, terminated, _ in transitions():
            top = max(q[after * ACTIONS : after * ACTIONS + {width}])
            q[s * ACTIONS + a] = blended(q[s * ACTIONS + a], r, [top], terminated)
    """
    report = check(WORLD, script)
    assert (report.passed, faults(report)) == (not expected, expected), str(report)


def test_rounding_does_not_refresh_a_target_table(check):
    script = """
        q = np.random.default_rng(0).random((STATES, ACTIONS))
        slow = q.copy()
        for s, a, r, after, terminated, _ in transitions():
            q[s, a] = blended(q[s, a], r, slow[after], terminated)
            slow = 0.05 * slow + 0.95 * {}
    """
    assert check(NUMPY, script.format("q")).passed
    assert faults(check(NUMPY, script.format("slow"))) == ["target-network"]

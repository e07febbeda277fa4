import json

import numpy as np
import pytest

from qoracle import InputError, Mdp, grade, load, solve

TAXI = "gym:Taxi-v4"
FORK = Mdp({"S": {"near": [(1, "end", -2)], "far": [(1, "end", -3)], "fly": [(1, "end", 9)]}})


@pytest.fixture(scope="module")
def tables():
    """Taxi's Q*, and which of its cells the action mask allows."""
    taxi = load(TAXI)
    q = np.array([list(row.values()) for row in solve(taxi, "0.9").q.values()], float)
    return q, np.array([[action in taxi.masks[s] for action in range(6)] for s in range(500)])


@pytest.mark.parametrize("untouched", [0, 50, -np.inf, np.nan])
def test_a_table_that_never_touched_a_masked_cell_is_graded_with_the_mask(tables, untouched):
    q, allowed = tables
    result = grade(np.where(allowed, q, untouched), TAXI, "0.9", tolerance=1e-9)
    assert result.passed
    assert result.masked
    assert "--no-mask" in result.notes[-1]


def test_rows_may_hold_only_the_allowed_actions(tables):
    q, allowed = tables
    rows = {s: {a: q[s, a] for a in range(6) if allowed[s, a]} for s in range(500)}
    assert grade(rows, TAXI, "0.9", tolerance=1e-9).passed


def test_the_option_decides_and_the_verdict_says_which(tables, cli, tmp_path):
    q, allowed = tables
    np.save(tmp_path / "q.npy", np.where(allowed, q, 0))
    words = ("grade", tmp_path / "q.npy", "--model", TAXI, "--gamma", "0.9")
    assert cli(*words).stdout.startswith("optimal: the masked greedy policy loses nothing")
    unmasked = json.loads(cli(*words, "--no-mask", "--json").stdout)
    assert (unmasked["masked"], len(unmasked["wrong_states"])) == (False, 218)


def test_a_table_that_started_at_random_is_told_of_the_mask(tables):
    q, allowed = tables
    table = np.where(allowed, q, np.random.default_rng(0).random(q.shape))
    result = grade(table, TAXI, "0.9")
    assert not result.masked
    assert "give --mask" in result.notes[-1]
    assert grade(table, TAXI, "0.9", mask=True).policy_optimal


def test_neither_a_full_table_nor_an_untrained_one_is_taken_for_masked(tables):
    assert not grade(tables[0], TAXI, "0.9").masked
    assert not grade(np.zeros((500, 6)), TAXI, "0.9").masked


def test_a_given_mask_makes_the_other_actions_illegal():
    mask = {"S": ["near", "far"]}
    right = grade({"S": {"near": -2, "far": -3}}, FORK, "0.9", mask=mask)
    assert (right.value_error, right.policy_loss) == (0, 0)
    wrong = grade({"S": {"near": -2, "far": -1, "fly": 0}}, FORK, "0.9", mask=mask)
    assert (wrong.value_error, wrong.policy_loss, wrong.wrong_states) == (2, 1, ["S"])


@pytest.mark.parametrize(
    ("mask", "cause"),
    [
        (True, "publishes action masks"),
        ({"T": ["near"]}, "'T', which is not a state"),
        ({"S": ["swim"]}, "'swim', which state S lacks"),
    ],
)
def test_a_mask_that_does_not_fit_is_refused(mask, cause):
    with pytest.raises(InputError, match=cause):
        grade({"S": {"near": -2, "far": -3}}, FORK, "0.9", mask=mask)

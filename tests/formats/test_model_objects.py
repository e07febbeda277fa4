import json
import pickle
from fractions import Fraction
from types import SimpleNamespace

import gymnasium
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import coo_matrix, csr_array, csr_matrix, dok_matrix, identity

from qoracle import load
from qoracle.formats.gym import replacement_id

P = {
    0: {0: [(1 / 3, 0, 1.5, False), (2 / 3, 1, 1.5, False)], 1: [(1.0, 2, 0, False)]},
    1: {0: [(1.0, 2, -1, False)], 1: [(1.0, 0, 2, False)]},
    2: {0: [(1.0, 2, 0, False)], 1: [(1.0, 1, 0.1, False)]},
}
EXPECTED = [
    *("0 0 0 1/3 3/2", "0 0 1 2/3 3/2", "0 1 2 1 0"),
    *("1 0 2 1 -1", "1 1 0 1 2", "2 0 2 1 0", "2 1 1 1 1/10"),
]
RECORDS = [
    {"s": s, "a": a, "sp": t, "p": p, "r": r} for s in P for a in P[s] for p, t, r, _ in P[s][a]
]
BY_ACTION = np.array([[[1 / 3, 2 / 3, 0], [0, 0, 1], [0, 0, 1]], [[0, 0, 1], [1, 0, 0], [0, 1, 0]]])
BY_STATE = BY_ACTION.transpose(1, 0, 2)
R = np.array([[1.5, 0], [-1, 2], [0, 0.1]])
PAIRS = {"s_indices": [0, 0, 1, 1, 2, 2], "a_indices": [0, 1] * 3}

OBJECTS = {
    "P": P,
    "P in lists": [list(actions.values()) for actions in P.values()],
    "P with a name": {"P": P, "name": "small"},
    "records": RECORDS,
    "named records": {"transitions": RECORDS},
    "action first": {"P": BY_ACTION, "R": R},
    "rewards by action": {"P": BY_ACTION, "R": R.T},
    "rewards by outcome": {"T": BY_ACTION, "rewards": R.T[:, :, None] * np.ones(3)},
    "state first": {"R": R, "Q": BY_STATE},
    "state-action pairs": {"R": R.ravel(), "Q": BY_STATE.reshape(6, 3), **PAIRS},
}


@pytest.mark.parametrize("name", OBJECTS)
def test_an_object_is_the_same_model_in_memory_and_in_files(name, write, rows):
    model = OBJECTS[name]
    assert rows(model) == EXPECTED
    assert rows(write(pickle.dumps(model), "model")) == EXPECTED
    assert rows(write(json.dumps(model, default=np.ndarray.tolist), "model.JSON")) == EXPECTED


@pytest.mark.parametrize(
    "model",
    [
        (BY_ACTION, R),
        (R, BY_STATE, 0.9),
        (BY_ACTION.tolist(), R.tolist()),
        ([csr_matrix(matrix) for matrix in BY_ACTION], R),
        SimpleNamespace(R=R.ravel(), Q=csr_matrix(BY_STATE.reshape(6, 3)), beta=0.9, **PAIRS),
        pd.DataFrame(RECORDS),
    ],
)
def test_models_as_libraries_hold_them(model, rows):
    assert rows(model) == EXPECTED


def test_an_archive_states_its_discount_and_starts(tmp_path, rows):
    np.savez_compressed(tmp_path / "m.npz", P=BY_ACTION, R=R, discount=0.9, start=[0, 0.5, 0.5])
    mdp = load(tmp_path / "m.npz")
    assert rows(mdp) == EXPECTED
    assert (mdp.gamma, mdp.starts) == (Fraction(9, 10), {1: 0.5, 2: 0.5})


def test_json_keeps_numbers_exact_and_matches_keys_to_next_states(write, rows):
    text = """{"gamma": "9/10", "start": "(0, 1)", "terminal_states": [7], "transitions":
        {"(0, 1)": {"go": [["1/2", [0, 1], 1e400], [0.5, 7, 0.1]]}, "7": {"go": [[1, 7, 5]]}}}"""
    assert rows(write(text, "m.json")) == [
        f"(0, 1) go (0, 1) 1/2 {10**400}",
        "(0, 1) go 7 1/2 1/10 end",
    ]


def test_states_may_be_named_like_the_parts_of_a_model(rows):
    model = {"P": {"go": [(1, "R", 1)]}, "R": {"go": [(1, "P", 0)]}}
    assert rows(model) == ["P go R 1 1", "R go P 1 0"]


def test_a_cube_is_asked_about(rows, refusal):
    cube = np.array([[[1, 0], [1, 0]], [[0, 1], [0, 1]]]), np.zeros((2, 2))
    assert "--layout" in refusal(cube)
    assert rows(cube, layout="action-first")[1] == "0 1 1 1 0"
    assert rows(cube, layout="state-first")[1] == "0 1 0 1 0"


def test_minus_infinity_marks_an_illegal_action_and_empty_rows_a_terminal_state(rows):
    transitions, rewards = BY_STATE.copy(), R.copy()
    transitions[2], rewards[2], rewards[0, 0] = 0, 0, -np.inf
    assert rows((rewards, transitions)) == ["0 1 2 1 0 end", "1 0 2 1 -1 end", "1 1 0 1 2"]


def test_single_precision_rows_are_scaled(rows):
    thirds = np.full((1, 3, 3), 1 / 3, np.float32)
    assert rows((thirds, np.zeros(3)))[0] == "0 0 0 1/3 0"


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (BY_ACTION, "two arrays"),
        ({"arr_0": BY_ACTION, "arr_1": R}, "name the arrays P and R"),
        ((BY_ACTION, R[:2]), "the rewards have shape (2, 2)"),
        ((BY_ACTION[:, :, :1], R), "the transitions have shape"),
        ((BY_ACTION * 0.9, R), "state 0, action 0: the probabilities sum to 0.9"),
        ((BY_ACTION * [[[1]], [[0]]], R), "state 0, action 1: the probabilities sum to 0,"),
        ((BY_ACTION, R * np.nan), "not a finite number"),
        ({"P": [[[1, 0], [1]]], "R": [0, 0]}, "differ in length"),
        ({"P": P, "absorbing": [2]}, "'absorbing' is not a part"),
        ({"P": P, "gamma": 1.5}, "gamma must lie in [0, 1]"),
        ({"P": P, "start": 9}, "the start 9"),
        ({0: {0: [(1, 0)]}}, "state 0, action 0: an outcome is"),
        ({0: {0: [(1, 0, [1])]}}, "container"),
        ([{"s": 0, "a": 0, "sp": 0, "p": 1, "cost": 1}], "record 1: it has no reward"),
        ({}, "no transitions"),
        (7, "neither a dict nor a list"),
        ("example:maze", "example:corridor"),
        ("gym:Taxi-v3", "use gym:Taxi-v4"),
        ("gym:Nowhere-v0", "doesn't exist"),
        ("gym:Blackjack-v1", "no table of transitions"),
    ],
)
def test_a_bad_model_is_refused_with_its_cause(model, cause, refusal):
    assert cause in refusal(model)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"A": ', "line 1, column 7"),
        ('{"A": {"go": [[1, "A", 1]]}, "A": {}}', "'A' appears twice"),
        ('{"A": {"go": [[1, "A", 1e999999999]]}}', "exponent beyond"),
        ('{"A": {"go": [[1, "A", NaN]]}}', "not a finite number"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(5),
)
def test_bad_json_is_refused(text, cause, write, refusal):
    assert cause in refusal(write(text, "m.json"))


def test_an_environment_brings_its_starts_and_its_arguments(rows):
    assert load("gym:CliffWalking-v1").starts == {36: 1}
    assert len(load(gymnasium.make("Taxi-v4")).starts) == 300
    assert rows("gym:FrozenLake-v1")[0] == "0 0 0 1/3 0"
    assert rows("gym:FrozenLake-v1", env_args={"is_slippery": False})[0] == "0 0 0 1 0"


def test_an_environment_whose_table_is_not_its_model_is_refused(refusal):
    assert "not the real model" in refusal("gym:Taxi-v4", env_args={"fickle_passenger": True})


def test_bad_environment_arguments_are_refused(refusal):
    assert "slippy" in refusal("gym:FrozenLake-v1", env_args={"slippy": True})
    assert "only to a gym:ID" in refusal("example:corridor", env_args={"is_slippery": True})


def test_only_a_retired_id_has_a_replacement():
    ids = ("CliffWalking-v0", "CliffWalking-v1", "CliffWalking-v9", "Nowhere-v0", "not an id")
    assert list(map(replacement_id, ids)) == ["CliffWalking-v1", None, None, None, None]


@pytest.mark.parametrize("matrix", [csr_matrix, coo_matrix, dok_matrix, csr_array, np.array])
@pytest.mark.parametrize("container", [list, tuple])
def test_rewards_may_be_a_matrix_for_each_action_as_the_transitions_are(matrix, container, rows):
    rewards = R.T[:, :, None] * (BY_ACTION > 0)
    model = tuple(container(map(matrix, part)) for part in (BY_ACTION, rewards))
    assert sorted(rows(model)) == EXPECTED


def test_sparse_matrices_stay_sparse_and_stand_for_actions(rows):
    stay = identity(30_000, format="csr")
    assert load(([stay], [2 * stay])).rewards == (2,)
    square = [csr_matrix([[1, 0], [1, 0]]), csr_matrix([[0, 1], [0, 1]])]
    by_state = csr_matrix([[5], [7]])
    assert rows((square, by_state)) == ["0 0 0 1 5", "0 1 1 1 5", "1 0 0 1 7", "1 1 1 1 7"]

from fractions import Fraction as F
from math import exp, inf, sqrt

import gymnasium
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qoracle import InputError, Mdp, grade, learn, load, solve, strategies
from qoracle.exact.policy_evaluation import state_values
from qoracle.learning import history
from qoracle.learning.options import CONTROL
from qoracle_spec.examples import TWO_STATE
from qoracle_spec.mdp import Transition

BANDIT = Mdp({"S": {name: [(1, "end", 0)] for name in "abc"}})


def assert_frequencies(counts, chances):
    """Hoeffding: each count misses by this much with probability under 2e⁻¹⁸."""
    total = sum(counts)
    assert counts == pytest.approx([total * p for p in chances], abs=3 * sqrt(total))


@pytest.mark.parametrize("rule", CONTROL)
@pytest.mark.parametrize("example", ["corridor", "two-state"])
def test_the_defaults_learn_the_examples(example, rule):
    run = learn(f"example:{example}", rule=rule)
    assert run.policy_optimal and not run.unvisited
    if rule == "q-learning":
        assert run.exact and run.value_error < 1e-9


def test_a_seed_reproduces_a_run_whatever_is_kept_of_it():
    def table(**options):
        return learn("gym:FrozenLake-v1", 0.9, steps=700, initial=1, exact=False, **options).q

    assert table(seed=1) == table(seed=1, trace=True, tables=True, curve=True) != table(seed=2)


@pytest.mark.parametrize(
    ("options", "chances"),
    [
        ({"epsilon": "3/10"}, [0.1, 0.45, 0.45]),
        ({"epsilon": "3/10", "tie_break": "first"}, [0.1, 0.8, 0.1]),
        ({"behaviour": "greedy"}, [0, 0.5, 0.5]),
        ({"behaviour": "uniform"}, [1 / 3] * 3),
        ({"behaviour": {"S": {"a": "1/4", "c": "3/4"}}}, [0.25, 0, 0.75]),
        (
            {"behaviour": "softmax", "temperature": 2},
            [w / (2 + exp(-0.5)) for w in (exp(-0.5), 1, 1)],
        ),
    ],
)
def test_behaviour_has_the_stated_probabilities(options, chances):
    initial = {"S": {"a": 0, "b": 1, "c": 1}}
    run = learn(BANDIT, 0, alpha=0, initial=initial, steps=20_000, **options)
    assert_frequencies(list(run.visits["S"].values()), chances)


def test_starts_and_outcomes_are_drawn_with_their_probabilities():
    rows = {name: {"go": [(1, "end", 0)]} for name in "wxyz"}
    rows["fork"] = {"go": [("1/10", "x", 0), ("3/10", "y", 0), ("6/10", "z", 0)]}
    visits = learn(Mdp(rows, {"w": 1, "fork": 3}), 0, episodes=20_000).visits
    assert_frequencies([visits[s]["go"] for s in "wxyz"], [0.25, 0.075, 0.225, 0.45])
    visits = learn(Mdp(rows), 0, episodes=20_000, time_limit=1).visits
    assert_frequencies([row["go"] for row in visits.values()], [0.2] * 5)
    assert learn(Mdp(rows), 0, episodes=9, start="y").visits["y"]["go"] == 9


@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        ({"alpha": "1/N"}, [1, F(1, 2), F(1, 3), F(1, 4)]),
        ({"alpha": "0.5/n(s,a)**0.5"}, [0.5 / n**0.5 for n in (1, 2, 3, 4)]),
        ({"alpha": 1, "alpha_decay": 0.5, "alpha_min": 0.2}, [1, F(1, 2), F(1, 4), F(1, 5)]),
    ],
)
def test_step_sizes(options, sizes):
    run = learn(BANDIT, 0, behaviour={"S": "a"}, steps=4, trace=True, **options)
    assert [update.step_size for update in run.trace] == sizes


def test_epsilon_decays_after_each_episode():
    initial = {"S": {"a": 1, "b": 0, "c": 0}}
    run = learn(BANDIT, 0, alpha=0, initial=initial, epsilon=1, epsilon_decay=0, steps=200)
    assert run.visits["S"]["a"] >= 199


def test_replay_draws_only_from_its_buffer():
    steps = [Transition("S", action, F(0), "end", True) for action in "abc"]
    trace = learn(BANDIT, 0, from_log=steps, replay=40, buffer=2, trace=True).trace
    replayed = [{u.action for u in trace if u.step == step} for step in (1, 2, 3)]
    assert replayed == [{"a"}, {"a", "b"}, {"b", "c"}]


def test_either_budget_ends_a_run():
    run = learn("example:two-state", steps=25, episodes=9, time_limit=10)
    assert (run.steps, run.episodes) == (25, 3)
    run = learn("example:two-state", steps=500, episodes=3, time_limit=10)
    assert (run.steps, run.episodes) == (30, 3)
    assert (
        learn(
            "gym:Taxi-v4",
            0.9,
            episodes=1,
            behaviour="greedy",
            alpha=0,
            tie_break="first",
            grade=False,
        ).steps
        == 200
    )


@given(strategies.mdps(), strategies.discounts(near_one=False), st.sampled_from(CONTROL))
@settings(max_examples=30)
def test_scores_are_those_of_grade_after_every_step(mdp, gamma, rule):
    # With a time limit of 1, there is a table after every step.
    run = learn(mdp, gamma, rule=rule, steps=12, time_limit=1, tables=True, curve=True)
    tables = [{s: dict.fromkeys(mdp.actions(s), 0) for s in mdp.states}, *run.tables]
    best = solve(mdp, gamma).optimal_actions
    wrong_at = [
        step
        for step, q in enumerate(tables)
        if any(x == max(q[s].values()) and a not in best[s] for s in q for a, x in q[s].items())
    ]
    since = max(wrong_at, default=-1) + 1
    assert run.optimal_for == (None if 12 in wrong_at else min(12, 13 - since))
    assert run.optimal_since == (since if since <= 10 else None)
    for score in run.curve[1], run.curve[-1]:
        graded = grade(tables[score.step], mdp, gamma, kind="q")
        assert (score.value_error, score.policy_loss) == (graded.value_error, graded.policy_loss)
    assert (run.value_error, run.policy_optimal) == (graded.value_error, graded.policy_optimal)


def test_only_reachable_pairs_count():
    mdp = Mdp({"S": {"go": [(1, "end", 1)]}, "island": {"go": [(1, "end", 9)]}}, starts=["S"])
    run = learn(mdp, 0, alpha=1, steps=1)
    assert (run.value_error, run.unvisited) == (0, [])


def test_without_discounting_a_loop_of_optimal_actions_is_not_called_optimal():
    mdp = Mdp({s: {"cross": [(1, t, 0)], "go": [(1, "end", 1)]} for s, t in ("AB", "BA")})
    run = learn(mdp, 1, alpha=1, steps=200)
    assert (run.value_error, run.policy_loss, run.optimal_since) == (0, 1, None)
    assert "not tracked" in run.notes[0]
    costly = Mdp({"S": {"wait": [(1, "S", -1)], "go": [(1, "end", -5)]}})
    assert learn(costly, 1, steps=1, behaviour={"S": "go"}).policy_loss == inf


def test_prediction_is_measured_against_the_behaviours_value():
    policy = {"A": {"stay": F(1, 4), "switch": F(3, 4)}, "B": {"switch": F(1)}}
    true = state_values(TWO_STATE.mdp, F(1, 2), policy)
    for rule in ("td0", "monte-carlo-prediction"):
        run = learn(TWO_STATE.mdp, 0.5, rule=rule, behaviour=policy, alpha="1/N^0.8", steps=20_000)
        assert run.q is None and run.policy_loss is None
        assert run.value_error == pytest.approx(max(abs(run.v[s] - true[s]) for s in true))
        assert run.value_error < 0.05


def test_a_trace_is_cut_at_its_limit(monkeypatch):
    monkeypatch.setattr(history, "MAX_UPDATES", 7)
    run = learn("example:two-state", steps=100, trace=True)
    assert (len(run.trace), run.steps, run.notes) == (7, 100, ["At most 7 updates are shown."])


def test_a_live_environment_and_its_model_give_the_same_run():
    arguments = {"steps": 2_000, "time_limit": 50, "rule": "sarsa", "exact": False}
    env = gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.make("CliffWalking-v1"))
    assert learn(env, 0.9, **arguments).q == learn(load(env), 0.9, **arguments).q
    assert env.episode_lengths > 0


def test_an_environment_without_a_model_is_learned_but_not_graded():
    run = learn("gym:Blackjack-v1", 1, live=True, episodes=2_000, alpha="1/N", exact=False)
    assert run.value_error is None and "Nothing is graded" in run.notes[0]
    sticks = [run.q[20, dealer, 0] for dealer in range(2, 10)]
    assert sum(row[0] for row in sticks) > 0 > sum(row[1] for row in sticks)
    assert (
        run.q == learn("gym:Blackjack-v1", 1, live=True, episodes=2_000, alpha="1/N", exact=False).q
    )
    with pytest.raises(InputError, match="discrete states"):
        learn("gym:CartPole-v1", 1, live=True)


def test_an_unknown_keyword_is_a_type_error():
    with pytest.raises(TypeError, match="learning_rate"):
        learn("example:corridor", learning_rate=0.1)

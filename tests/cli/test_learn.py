import json
import logging
from fractions import Fraction

import pytest

from qoracle import learn


def report(cli, *words):
    result = cli("learn", *words, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_the_two_state_example_step_by_step(cli):
    found = report(cli, "example:two-state", "--worked")
    targets, values = (
        [Fraction(u[key]) for u in found["trace"]] for key in ("target", "new_value")
    )
    assert targets == [*map(Fraction, ["1", "0", "2.45", "1.45", "0.1025"])]
    assert values == [*map(Fraction, ["0.5", "0", "1.225", "0.975", "0.05125"])]
    assert found["q"] == {
        "A": {"stay": "39/40", "switch": "0"},
        "B": {"stay": "41/800", "switch": "49/40"},
    }
    assert (found["steps"], found["value_error"], found["optimal_since"]) == (5, "99/10", 3)
    assert found["exact"] and found["learn_seconds"] > 0


def test_the_corridor_step_by_step(cli):
    text = cli("learn", "example:corridor", "--worked").stdout
    assert [line.split()[-3] for line in text.splitlines()[4:7]] == ["1/2", "3/4", "7/8"]
    assert "never visited   (S0, Left), (S0, Right), (S1, Left)" in text


def test_tables_show_credit_arriving_an_episode_later(cli):
    found = report(cli, "example:corridor", "--behaviour", "optimal", "--episodes", 2, "--tables")
    assert [q["S0"]["Right"] for q in found["tables"]] == ["0", "9/40"]


def test_floats_are_numbers_and_labels_are_text(cli):
    found = report(cli, "gym:FrozenLake-v1", "--gamma", 0.9, "--steps", 3, "--float", "--trace")
    assert found["q"]["0"] == dict.fromkeys("0123", 0.0)
    assert found["trace"][0]["state"] == "0"
    assert found["unvisited"][-1] == {"state": "14", "action": "3"}


def test_a_dqn_is_graded_like_the_rest(cli):
    found = report(cli, "example:corridor", "--rule", "double-dqn", "--hidden", 0, "--steps", 2000)
    assert found["policy_optimal"] and found["value_error"] < 0.1
    assert (found["steps"], found["exact"]) == (2000, False)


@pytest.mark.parametrize("rule", ["q-learning", "td0"])
def test_plot(cli, tmp_path, rule):
    pytest.importorskip("matplotlib")
    plot = tmp_path / "curve.svg"
    found = report(cli, "example:corridor", "--rule", rule, "--steps", 40, "--plot", plot)
    steps = [score["step"] for score in found["curve"]]
    assert (steps[0], steps[-1]) == (0, 40) and steps == sorted(set(steps))
    assert "value error" in plot.read_text()
    assert ("policy loss" in plot.read_text()) == (rule == "q-learning")


def test_progress_is_logged(caplog):
    with caplog.at_level(logging.INFO, "qoracle.planning"):
        learn("example:corridor", steps=256, grade=False)
    assert "step 128" in caplog.text and "(50%)" in caplog.text


def test_labels_cannot_steer_the_terminal(cli, tmp_path):
    model = tmp_path / "model.csv"
    model.write_text("state,action,next_state,probability,reward\n\x1b[2J,\x07go,end,1,1\n")
    text = cli("learn", model, "--gamma", 0, "--steps", 1, "--trace").stdout
    assert r"\x1b[2J" in text and "\x1b" not in text and "\x07" not in text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--rule q", "--rule must be one of q-learning"),
        ("--alpha 2", "--alpha must lie in [0, 1]"),
        ("--alpha fast", "give a number, 1/N or 1/N^0.7"),
        ("--alpha 1/N^2", "the power of N"),
        ("--alpha 1/N^0.7 --exact", "cannot be exact"),
        ("--epsilon-decay 0.9 --epsilon-min 0.5", "--epsilon-min is above --epsilon"),
        ("--steps 0", "--steps must be a whole number"),
        ("--episodes 1.5", "--episodes must be a whole number"),
        ("--seed -1", "--seed must be a whole number"),
        ("--n 2", "--n applies only to --rule n-step-sarsa"),
        ("--rule sarsa --replay 2", "--replay applies only to"),
        ("--behaviour greedy --epsilon 0.1", "applies only to --behaviour epsilon-greedy"),
        ("--behaviour softmax --temperature 0", "--temperature must be a positive"),
        ("--rule td0 --behaviour softmax", "evaluates a fixed policy"),
        ("--rule dqn --trace", "--trace does not apply to --rule dqn"),
        ("--buffer 5", "--buffer needs --replay"),
        ("--start C", "no state 'C'"),
        ("--live", "--live needs gym:ID"),
        ("--worked --from-log log.csv", "cannot be used together"),
        ("--from-log missing.csv", "missing.csv: there is no such file"),
        ("--write-log missing/log.csv", "there is no folder"),
        ("--gamma 1", "--no-grade"),
    ],
)
def test_bad_input_gets_one_message(cli, words, message):
    result = cli("learn", "example:two-state", *words.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_an_environment_with_no_model_is_stepped_live(cli):
    words = ("learn", "gym:Blackjack-v1", "--gamma", "1", "--episodes", "20", "--json")
    unasked, asked = (json.loads(cli(*words, *more).stdout) for more in ((), ("--live",)))
    assert (unasked["episodes"], unasked["value_error"]) == (20, None)
    assert unasked["q"] == asked["q"]


def test_a_policy_that_is_optimal_only_at_the_very_end_is_not_said_to_have_settled(cli, tmp_path):
    model, log = tmp_path / "m.csv", tmp_path / "log.csv"
    model.write_text(
        "state,action,next_state,probability,reward\nS,bet,end,1/2,3\nS,bet,end,1/2,0\nS,keep,end,1,1"
    )
    bets = "S,bet,3,end\nS,bet,0,end\n" * 20
    log.write_text(f"state,action,reward,next_state\nS,keep,1,end\n{bets}S,bet,3,end\n")
    words = (model, "--gamma", 0.9, "--alpha", 1, "--from-log", log)
    found = report(cli, *words)
    assert (found["policy_optimal"], found["optimal_since"], found["optimal_for"]) == (
        True,
        None,
        1,
    )
    assert "optimal for only the last 1 step, so it may not" in cli("learn", *words).stdout

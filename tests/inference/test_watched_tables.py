"""The forms of table, environment and run that `qoracle.watch` follows."""

import builtins
import random
from collections import defaultdict
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest

import qoracle
from qoracle.oracle.inference import watcher
from tests.inference.learning import (
    ACTIONS,
    SIDE,
    STATES,
    Grid,
    assert_right,
    blended,
    faults,
    judged,
    learn,
    transitions,
    zeros,
)


def as_pair(row, column):
    return row, column


@pytest.mark.parametrize(
    ("make", "shown"),
    [
        (lambda: zeros().astype(np.float32), None),
        (lambda: zeros().tolist(), None),
        (lambda: defaultdict(lambda: np.full(ACTIONS, 2.0)), None),
        (lambda: defaultdict(lambda: [0.0] * ACTIONS), as_pair),
        (lambda: np.zeros((SIDE, SIDE, ACTIONS)), as_pair),
    ],
    ids=["float32", "lists", "lazy optimist", "lazy by tuple", "three axes"],
)
@pytest.mark.parametrize("cut_is_terminal", [False, True])
def test_tables_of_rows(make, shown, cut_is_terminal):
    env = Grid(shown=shown) if shown else Grid()
    report = judged(lambda env: learn(env, make(), cut_is_terminal=cut_is_terminal), env)
    if cut_is_terminal:
        assert faults(report) == ["truncation-as-terminal"]
    else:
        assert_right(report, "q")


def test_a_dict_keyed_by_pairs():
    def train(env):
        q = {}
        for state, action, reward, after, ended, _ in transitions(env):
            row = [q.get((after, each), 0.0) for each in range(ACTIONS)]
            q[state, action] = blended(q.get((state, action), 0.0), reward, row, ended)

    assert_right(judged(train))


def test_a_transposed_table_in_an_attribute_beside_counts():
    def train(env):
        agent = SimpleNamespace(counts=zeros(), values=np.zeros((ACTIONS, STATES)))
        for s, a, reward, after, ended, _ in transitions(env):
            agent.counts[s, a] += 1
            agent.values[a, s] = blended(agent.values[a, s], reward, agent.values[:, after], ended)

    assert_right(judged(train), "agent.values")


def test_a_table_that_is_rebound_at_every_step():
    def train(env):
        q = zeros()
        for state, action, reward, after, ended, _ in transitions(env):
            q = q.copy()
            q[state, action] = blended(q[state, action], reward, q[after], ended)

    assert_right(judged(train))


def test_string_actions_and_three_values():
    class Corridor:
        def reset(self):
            self.place = 0
            return self.place

        def step(self, action):
            self.place = max(0, self.place + (1 if action == "right" else -1))
            return self.place, -1.0, self.place == 4

    def train(env):
        chance, q = random.Random(0), {place: {"left": 0.0, "right": 0.0} for place in range(5)}
        for _ in range(50):
            state, done = env.reset(), False
            while not done:
                after, reward, done = env.step(action := chance.choice(["left", "right"]))
                q[state][action] = blended(q[state][action], reward, q[after].values(), done)
                state = after

    assert_right(judged(train, Corridor()))


def test_old_gym_says_in_its_info_that_time_ran_out():
    class Old(Grid):
        def step(self, action):
            observation, reward, ended, cut, _ = super().step(action)
            return (
                observation,
                reward,
                ended or cut,
                {"TimeLimit.truncated": not ended} if cut else {},
            )

    def train(env):
        q, chance = zeros(), random.Random(0)
        for _ in range(40):
            (state, _), done = env.reset(), False
            while not done:
                after, reward, done, _ = env.step(action := chance.choice((0, 0, 1, 1, 2, 3)))
                q[state, action] = blended(q[state, action], reward, q[after], done)
                state = after

    assert faults(judged(train, Old())) == ["truncation-as-terminal"]


def two_learners(env):
    good, bad = zeros(), zeros()
    for s, a, reward, after, ended, cut in transitions(env):
        good[s, a] = blended(good[s, a], reward, good[after], ended)
        bad[s, a] = blended(bad[s, a], reward, bad[after], ended or cut)


def test_of_two_tables_that_disagree_one_must_be_named():
    assert "`table=`" in judged(two_learners).needed[0]
    assert_right(judged(two_learners, table="good"), "good")
    assert faults(judged(two_learners, table="bad")) == ["truncation-as-terminal"]


def test_each_fresh_table_is_a_run_of_its_own():
    def sweep(env):
        for gamma in (0.5, 0.9):
            learn(env, zeros(), gamma=gamma)

    assert_right(judged(sweep))


def test_evaluation_and_long_runs(monkeypatch):
    monkeypatch.setattr(watcher, "_STRETCH", 300)

    def train(env):
        q = zeros()
        learn(env, q)
        list(transitions(env, 10))
        learn(env, q, seed=1)

    assert_right(judged(train))


def test_a_report_between_a_step_and_its_update_changes_nothing():
    def train(env):
        q = zeros()
        for count, (state, action, reward, after, ended, _) in enumerate(transitions(env)):
            if count % 400 == 399:
                assert_right(env.report())
            q[state, action] = blended(q[state, action], reward, q[after], ended)

    assert_right(judged(train))


def test_an_update_of_the_next_row_is_named_and_a_late_one_is_not():
    def misplaced(env):
        q = zeros()
        for state, action, reward, after, ended, _ in transitions(env):
            q[after, action] = blended(q[state, action], reward, q[after], ended)

    def late(env):
        q, waiting = zeros(), []
        for step in transitions(env):
            for state, action, reward, after, ended, _ in waiting:
                q[state, action] = blended(q[state, action], reward, q[after], ended)
            waiting = [step]

    assert faults(judged(misplaced)) == ["wrong-state"]
    assert judged(late).verdict == "inconclusive"


def test_a_learner_that_ignores_taxis_mask_is_not_held_to_it():
    taxi = gym.make("Taxi-v4")
    taxi.reset(seed=0)
    assert_right(judged(lambda env: learn(env, np.zeros((500, 6)) + 1, episodes=10), taxi))


def test_under_the_command_watch_only_hands_over(monkeypatch):
    command = SimpleNamespace(watch=lambda *arguments: arguments)
    monkeypatch.setattr(builtins, "__qoracle__", command, raising=False)
    env = Grid()
    assert qoracle.watch(env, table="q", gamma=0.5) == (env, "q", "q-learning", None, 0.5)


def test_a_second_learner_that_starts_late_is_found():
    def train(env):
        first = zeros()
        for s, a, reward, after, ended, _ in transitions(env, 60):
            first[s, a] = blended(first[s, a], reward, first[after], ended)
        second = zeros()
        for s, a, reward, after, ended, cut in transitions(env, 60):
            second[s, a] = blended(second[s, a], reward, second[after], ended or cut)

    assert "`first` is right, `second` is wrong" in judged(train).summary


def test_costs_with_a_minimum_in_the_target_and_in_acting():
    def train(env):
        q, chance = zeros(), random.Random(0)
        for _ in range(40):
            (s, _), over = env.reset(), False
            while not over:
                a = chance.randrange(ACTIONS) if chance.random() < 0.3 else q[s].argmin()
                after, reward, ended, cut, _ = env.step(a)
                q[s, a] = blended(q[s, a], -reward, [q[after].min()], ended)
                s, over = after, ended or cut

    assert "costs" in judged(train).conditions[0]


def test_rewards_may_be_scaled_to_any_size():
    def train(env):
        q = zeros()
        for s, a, reward, after, ended, _ in transitions(env):
            q[s, a] = blended(q[s, a], 1e-12 * reward, q[after], ended)

    assert judged(train).verdict in ("right-if", "inconclusive")

import pickle
import random

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv, TaxiEnv
from gymnasium.wrappers import NormalizeReward, TimeLimit, TransformReward

from qoracle import grade, load, solve

DICE = np.random.default_rng(0)


def with_penalty(step):
    state, reward, terminated, *rest = step
    return state, -1.0 if terminated and not reward else reward, terminated, *rest


class Shaped(FrozenLakeEnv):
    def step(self, action):
        return with_penalty(super().step(action))


class Chain(gymnasium.Env):
    """Its `step` does not read P, and draws from a generator of its module."""

    def __init__(self, slip=0.25, prize=1):
        self.slip, self.prize = slip, prize
        self.action_space = gymnasium.spaces.Discrete(2)
        self.observation_space = gymnasium.spaces.Discrete(4)
        self.P = {
            s: {0: [(1, 0, 0, False)], 1: [(0.75, s + 1, int(s == 2), s == 2), (0.25, s, 0, False)]}
            for s in range(3)
        }

    def reset(self, *, seed=None, options=None):
        self.place = 0
        return 0, {}

    def step(self, action):
        self.place = self.place + (DICE.random() >= self.slip) if action else 0
        return self.place, self.prize * (self.place == 3), self.place == 3, False, {}


def start_value(env, state=0):
    return solve(env, "0.9").v[state]


def patched():
    env = FrozenLakeEnv()
    step = env.step
    env.step = lambda action: with_penalty(step(action))
    return env


class Penalty(gymnasium.Wrapper):
    def step(self, action):
        return with_penalty(self.env.step(action))


@pytest.mark.parametrize(
    "make", [Shaped, patched, lambda: Penalty(gymnasium.make("FrozenLake-v1"))]
)
def test_a_changed_step_is_solved_and_not_its_stale_table(make):
    lake = FrozenLakeEnv()
    table = {
        s: {a: [(p, t, -1 if end and not r else r, end) for p, t, r, end in row[a]] for a in row}
        for s, row in lake.P.items()
    }
    solution = solve(make(), "0.9")
    assert solution.v[0] == start_value(table)
    assert float(solution.v[0]) == pytest.approx(0.0512, abs=5e-5)
    assert "step() departs from P" in solution.notes[0]


def test_wrappers_of_rewards_and_of_actions_are_followed():
    class Mirrored(gymnasium.ActionWrapper):
        def action(self, action):
            return 3 - action

    plain = solve("gym:FrozenLake-v1", "0.9")
    doubled = TransformReward(gymnasium.make("FrozenLake-v1"), lambda reward: 2 * reward)
    assert start_value(doubled) == 2 * plain.v[0]
    assert solve(Mirrored(FrozenLakeEnv()), "0.9").q[14][0] == plain.q[14][3]


def test_a_step_that_bypasses_the_table_is_followed():
    class Deadly(CliffWalkingEnv):
        def step(self, action):
            if (self.s, action) == (36, 1):
                return 47, 5, True, False, {}
            return super().step(action)

    assert start_value(Deadly(), 36) == 5


def test_dynamics_of_its_own_keep_the_probabilities_of_the_table():
    assert not load(Chain()).notes
    assert start_value(Chain(prize=3)) == 3 * start_value(Chain().P)


def test_a_faithful_subclass_keeps_its_table_and_its_masks(rows):
    class Counting(TaxiEnv):
        def step(self, action):
            self.steps = getattr(self, "steps", 0) + 1
            return super().step(action)

    assert rows(Counting()) == rows(TaxiEnv())
    assert load(Counting()).masks[1] == load(TaxiEnv()).masks[1] == [0, 2, 4]


def test_the_interface_of_old_gym_is_stepped_too():
    class Old(Shaped):
        def reset(self):
            return super().reset()[0]

        def step(self, action):
            state, reward, terminated, _, info = super().step(action)
            return state, reward, terminated, info

    assert start_value(Old()) == start_value(Shaped())


def test_a_changed_reset_moves_the_start():
    class Nearer(FrozenLakeEnv):
        def reset(self, **options):
            super().reset(**options)
            self.s = 14
            return 14, {}

    nearer = Nearer(is_slippery=False)
    assert load(nearer).starts == {14: 1}
    assert grade({14: "right"}, nearer, "0.9").start_loss == 0


class Curious(FrozenLakeEnv):
    def reset(self, **options):
        self.seen = set()
        return super().reset(**options)

    def step(self, action):
        state, reward, *rest = super().step(action)
        bonus = 0.1 * (state not in self.seen)
        self.seen.add(state)
        return state, reward + bonus, *rest


class Clumsy(FrozenLakeEnv):
    def step(self, action):
        return super().step(action if random.random() < 0.98 else 0)


class Impatient(gymnasium.Wrapper):
    def step(self, action):
        state, reward, terminated, truncated, info = self.env.step(action)
        return state, reward, terminated or truncated, False, info


class Broken(FrozenLakeEnv):
    def step(self, action):
        raise ValueError("no ice")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (Curious, "P is not the real model of Curious: in state"),
        (lambda: Clumsy(is_slippery=False), "not the real model"),
        (lambda: Impatient(TimeLimit(FrozenLakeEnv(), 100)), "terminated"),
        (lambda: NormalizeReward(CliffWalkingEnv()), "NormalizeReward around CliffWalkingEnv"),
        (lambda: Chain(slip=0.35), "P's probability is"),
        (Broken, "raised ValueError: no ice"),
    ],
)
def test_a_step_that_no_table_of_these_states_describes_is_refused(make, cause, refusal):
    message = refusal(make())
    assert cause in message
    assert "env.unwrapped.P" in message


@pytest.mark.parametrize("is_refused", [False, True])
def test_the_environment_and_the_generators_are_left_as_they_were(is_refused, refusal, capsys):
    class Noisy(Clumsy if is_refused else Shaped):
        def step(self, action):
            print(random.random(), np.random.random(), DICE.random())
            self.history.append(action)
            return super().step(action)

    inner = Noisy()
    inner.history = history = []
    env = TimeLimit(inner, 50)
    env.reset(seed=1)

    def everything():
        generators = random.getstate(), np.random.get_state(), DICE
        return pickle.dumps((vars(inner), {**vars(env), "env": None}, generators))

    before = everything()
    (refusal if is_refused else load)(env)
    assert everything() == before
    assert inner.history is history
    assert not capsys.readouterr().out


def test_an_open_file_of_the_environment_is_not_written(tmp_path):
    class Logging(Shaped):
        def step(self, action):
            if self.log:
                self.log.write("step\n")
            return super().step(action)

    env = Logging()
    with (tmp_path / "log").open("w") as env.log:
        assert start_value(env) == start_value(Shaped())
    assert not (tmp_path / "log").read_text()

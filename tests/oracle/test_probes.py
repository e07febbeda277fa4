import copy

import pytest
from gymnasium.utils.env_checker import check_env

from qoracle.oracle.probes.designs import LARGE, LIVE, LONG, SHORT
from qoracle.oracle.probes.environment import ProbeEnv


@pytest.mark.parametrize("probe", [SHORT, LIVE, LONG, LARGE], ids=lambda probe: probe.name)
def test_a_probe_is_a_gymnasium_environment(probe):
    check_env(ProbeEnv(probe), skip_render_check=True)


def test_a_probe_offers_what_make_does():
    env = ProbeEnv(LONG)
    state, _ = env.reset()
    assert env.render() == f"state {state}"
    assert (env.spec.id, env.spec.max_episode_steps) == ("Probe-v0", 1050)


def test_a_copy_plays_on_by_itself_and_is_hurried_with_the_original():
    env = ProbeEnv(LONG)
    env.reset()
    twin = copy.deepcopy(env)
    assert env.step(0)[:4] == twin.step(1)[:4]
    env.hurry()
    twin.reset()
    assert twin.step(0)[2]


def test_one_seed_for_every_reset_still_meets_every_ending():
    env, endings = ProbeEnv(SHORT), set()
    for _ in range(150):
        env.reset(seed=1)
        while not any(flags := env.step(0)[2:4]):
            pass
        endings.add(flags)
    assert endings == {(True, False), (False, True), (True, True)}

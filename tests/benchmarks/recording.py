"""What recording costs a script, in time and in memory.

python -m tests.benchmarks.recording

Start-up is the time of the same script with a few episodes to play, and is taken off both sides.
The checked side includes judging, any steered run and the distance from Q*. Its CPU time is that of
qoracle and the subject together, and its memory is that of the larger of the two.
"""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.measuring import QORACLE, header, measure, row

REPEATS = 3
START_UP_STEPS, LENGTHS = 500, (50_000, 500_000)
GYM = """
import gymnasium as gym
import numpy as np

env = gym.make({env!r})
states, actions = env.observation_space.n, int(env.action_space.n)
env.reset(seed=0)
"""
GYM_LOOP = """
while steps > 0:
    state, _ = env.reset()
    done = False
    while not done:
        row = q[state]
        action = random.randrange(actions) if random.random() < 0.5 else {greedy}
        after, reward, terminated, truncated, _ = env.step(action)
        row[action] += 0.1 * (reward + (0 if terminated else 0.95 * max(q[after])) - row[action])
        state, done, steps = after, terminated or truncated, steps - 1
"""
BARE_LOOP = """
q = [[0.0, 0.0] for _ in range(20)]
while steps > 0:
    state, done = 0, False
    while not done:
        row = q[state]
        action = random.randrange(2) if random.random() < 0.5 else row.index(max(row))
        after = state + 1 if action else max(state - 1, 0)
        done = after == 19
        reward = 10.0 if done else -1.0
        row[action] += 0.1 * (reward + (0 if done else 0.95 * max(q[after])) - row[action])
        state, steps = after, steps - 1
"""
OPENING = """
import random, sys
from collections import defaultdict

random.seed(0)
steps = int(sys.argv[1])
"""
TABLES = {
    "array": ("np.zeros((states, actions))", "int(row.argmax())"),
    "dict of lists": ("defaultdict(lambda: [0.0] * actions)", "row.index(max(row))"),
}


def script_text(env, table):
    made, greedy = TABLES[table]
    return f"{OPENING}{GYM.format(env=env)}q = {made}{GYM_LOOP.format(greedy=greedy)}"


def both_ways(script, steps):
    """The quickest of several turns. The timeout keeps the script from being stopped early."""
    output, alone, checked = script.with_name("output"), [], []
    words = (*QORACLE, "check", "--json", script, "--timeout", 3600, "--", steps)
    for _ in range(REPEATS):
        alone.append(measure(sys.executable, script, steps, output=output))
        checked.append(measure(*words, output=output, statuses=range(4)))
    return [min(runs, key=lambda run: run.cpu_seconds) for runs in (alone, checked)]


def main():
    loops = {
        "FrozenLake-v1, array": script_text("FrozenLake-v1", "array"),
        "Taxi-v4, dict of lists": script_text("Taxi-v4", "dict of lists"),
        "Bare Python, lists": OPENING + BARE_LOOP,
    }
    header(
        *("Loop", "Steps", "Alone, s", "Checked, s", "Ratio", "Ratio of CPU time"),
        *("Peak alone, MB", "Peak checked, MB", "Verdict"),
    )
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "learner.py")
        for name, text in loops.items():
            script.write_text(text)
            starts = both_ways(script, START_UP_STEPS)
            for steps in LENGTHS:
                runs = both_ways(script, steps)
                pairs = list(zip(runs, starts, strict=True))
                alone, checked = (run.seconds - start.seconds for run, start in pairs)
                cpu = [run.cpu_seconds - start.cpu_seconds for run, start in pairs]
                row(
                    *(name, f"{steps:,}", alone, checked, checked / alone, cpu[1] / cpu[0]),
                    *(round(run.megabytes) for run in runs),
                    runs[1].report()["verdict"],
                )


if __name__ == "__main__":
    main()

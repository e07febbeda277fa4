"""Writes the files that the features are timed on: `python -m tests.benchmarks.inputs FOLDER`."""

import csv
import shutil
import sys
from pathlib import Path

import numpy as np

from qoracle import solve
from tests.benchmarks.features import EPISODES, GAMMA, GRID, LOG, ROOT, TANGLE, WIDE_TANGLE
from tests.benchmarks.logs import write_log
from tests.benchmarks.recording import script_text
from tests.planning.models import grid, tangle

TRAIN = """
from correct_loop import train

def train_{0}(env):
    return train(env, episodes={0})
"""
UPDATE = """
def update(q, state, action, reward, next_state, terminated, alpha, gamma):
    target = reward + (0 if terminated else gamma * q[next_state].max())
    q[state, action] += alpha * (target - q[state, action])
"""


def write_model(path, mdp):
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["state", "action", "probability", "next_state", "reward", "terminated"])
        for state in mdp.states:
            for action in mdp.actions(state):
                writer.writerows((state, action, *each) for each in mdp.outcomes(state, action))


def write_table(path, mdp):
    """Q* with noise, so that some states are wrong."""
    q = np.array([list(row.values()) for row in solve(mdp, GAMMA, tolerance=1e-6).q.values()])
    noisy = q + np.random.default_rng(7).normal(0, 0.3, q.shape)
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("state", *"abc"), *zip(mdp.states, *noisy.T, strict=True)])


def write_inputs(folder):
    shutil.copytree(ROOT / "docs/examples", folder, dirs_exist_ok=True)
    shutil.copy(ROOT / "tests/foreign/learner.py", folder / "program.py")
    (folder / "subjects.py").write_text("".join(map(TRAIN.format, EPISODES)) + UPDATE)
    (folder / "script.py").write_text(script_text("Taxi-v4", "array"))
    for rows in LOG:
        write_log(folder / f"log-{rows}.csv", "Taxi-v4", rows)
    for states in (*TANGLE, *WIDE_TANGLE):
        write_model(folder / f"tangle-{states}.csv", mdp := tangle(states, seed=7))
        if states in TANGLE:
            write_table(folder / f"table-{states}.csv", mdp)
    for cells in GRID:
        lake = grid(round(cells**0.5), slips=(-1, 0, 1), holes=0.05, seed=7)
        write_model(folder / f"grid-{cells}.csv", lake)


if __name__ == "__main__":
    write_inputs(Path(sys.argv[1]))

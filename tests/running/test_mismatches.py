"""A script that was written for other versions is told the cause, and how to run it unchanged."""

import pytest

from qoracle.oracle.running.mismatches import explained
from qoracle.oracle.running.process import Ending
from qoracle.oracle.running.subject import script_subject

FOUR, FIVE = "s, r, done, _ = env.step(0)", "s, r, ended, cut, _ = env.step(0)"
NO_GYM = "ModuleNotFoundError: No module named 'gym'"


@pytest.mark.parametrize(
    ("source", "error", "cause", "packages"),
    [
        (f"import gym\n{FIVE}", NO_GYM, "older package `gym`", '"gym==0.26.2" "numpy<1.24"'),
        (f"import gym\n{FOUR}", NO_GYM, "older package `gym`", '"gym==0.25.2"'),
        (f"import gym\nimport tqdm\n'FrozenLake-v0'\n{FOUR}", NO_GYM, "`gym`", '"gym==0.17.3"'),
        (f"import gym\nimport cv2\n{FOUR}", NO_GYM, "`gym`", '"opencv-python"'),
        (
            f"import gym\n{FOUR}",
            f"    {FOUR}\n    ^^^\nValueError: too many values to unpack (expected 4)",
            "four values from `step`",
            '"gym==0.25.2"',
        ),
        (
            f"import gym\n{FIVE}",
            "ValueError: not enough values to unpack (expected 5, got 4)",
            "this Gym is older",
            '"gym==0.26.2"',
        ),
        (
            f"import gym\ns = env.reset()\n{FOUR}",
            "TypeError: unhashable type: 'dict'",
            "all that `reset` returns",
            '"gym==0.25.2"',
        ),
        (
            f"import gym\n{FIVE}",
            "AttributeError: module 'numpy' has no attribute 'bool8'",
            "`np.bool8`",
            '"gym==0.26.2" "numpy<1.24"',
        ),
        (
            "import numpy as np",
            "AttributeError: module 'numpy' has no attribute 'float'.",
            "`np.float`",
            'install "numpy<1.24"\n',
        ),
        (
            "import gym\nenv.seed(0)",
            "AttributeError: 'TaxiEnv' object has no attribute 'seed'",
            "`env.seed`",
            '"gym==0.25.2"',
        ),
    ],
)
def test_the_source_decides_which_versions_fit(project, source, error, cause, packages):
    project.write({"train.py": "import loop", "loop.py": source})
    subject = script_subject("train.py", ["--name", "a b"])
    summary, needed = explained(Ending("raised", "it raised", error), subject)
    assert cause in summary
    assert packages in needed[0]
    assert needed[0].endswith("python -- --name 'a b'")


@pytest.mark.parametrize(
    ("source", "cause", "first", "mend"),
    [
        ("gym.make('FrozenLake-v0')", "FrozenLake-v1 replaces it", "No version", "'FrozenLake-v1'"),
        (
            f"env = gym.make('FrozenLake-v1')\nenv.reset()\n{FOUR}",
            "four",
            "No version",
            "truncated",
        ),
    ],
)
def test_real_errors_are_recognised(project, source, cause, first, mend):
    ending = project.run(f"import gymnasium as gym\n{source}", quiet=True)
    summary, needed = explained(ending, script_subject("train.py", []))
    assert cause in summary
    assert needed[0].startswith(first)
    assert mend in needed[1]


@pytest.mark.parametrize("error", ["IndexError: only integers, slices", "KeyError: 3"])
def test_an_ordinary_bug_is_not_blamed_on_a_version(project, error):
    project.write({"train.py": f"import gymnasium\ns, _ = env.reset()\n{FIVE}"})
    ending = Ending("raised", "it raised", error)
    assert explained(ending, script_subject("train.py", [])) == ("it raised", ())


def test_a_usage_error_says_where_arguments_go(project):
    source = "import argparse\np = argparse.ArgumentParser()\np.add_argument('n')\np.parse_args()"
    _, needed = explained(project.run(source, quiet=True))
    assert needed == ("Words after -- are the script's own arguments.",)

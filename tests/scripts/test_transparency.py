"""Recording changes nothing that a program computes, and nothing of it stays behind."""

import re
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import gymnasium
import pytest

import qoracle
from tests.edited_source import replaced
from tests.oracle.loops import learn, trainer
from tests.scripts.sources import BARE, LAKE

CONSTRUCTS = Path(__file__).with_name("constructs.py").read_text(encoding="utf-8")
SECTIONS = re.findall(r"^def (\w+)\(\):", CONSTRUCTS, re.MULTILINE)
PRINT_TO_A_FILE = "import sys\nsys.stdout = open('printed', 'w', encoding='utf-8')\n"


def sections(path):
    _, *parts = re.split(r"^## (\w+)\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    """By section, what the script prints alone and what it prints under a check."""
    with chdir(folder := tmp_path_factory.mktemp("constructs")):
        Path("script.py").write_text(PRINT_TO_A_FILE + CONSTRUCTS, encoding="utf-8")
        report = qoracle.check("script.py", keep="out")
        assert report.traceback is None, str(report)
        subprocess.run([sys.executable, "script.py"], check=True)
    return sections(folder / "printed"), sections(folder / "out/printed")


@pytest.mark.parametrize("section", SECTIONS)
def test_a_script_prints_what_it_would_alone(printed, section):
    alone, recorded = (each[section] for each in printed)
    assert "Traceback" not in alone
    assert recorded.splitlines() == alone.splitlines()


def test_a_learner_computes_and_saves_what_it_would_alone(check, folder):
    ending = """
        import atexit, pickle, sys
        assert __name__ == "__main__"
        left_open = open("saved", "wb")
        pickle.dump((Q, random.random(), env.action_space.sample(), env.unwrapped), left_open)
        atexit.register(lambda: open("exit", "w").close())
        sys.exit()
    """
    seeded = replaced(LAKE, ("Q = ", "env.action_space.seed(0)\nQ = "))
    sampling = replaced(seeded, ("random.randrange(4)", "env.action_space.sample()"))
    assert check(sampling, ending, keep="out").verdict == "right"
    assert (folder / "out/exit").exists()
    subprocess.run([sys.executable, "train.py"], check=True)
    assert (folder / "out/saved").read_bytes() == (folder / "saved").read_bytes() != b""


def test_a_crash_has_the_traceback_that_it_has_alone(check):
    report = check(replaced(BARE, ("max(Q[n])", "max(Q[n + 30])")))
    alone = subprocess.run([sys.executable, "train.py"], capture_output=True, text=True).stderr
    places = [re.findall(r'(\w+\.py)", (line \d+, in .*)', t) for t in (report.traceback, alone)]
    assert places[0] == places[1] != []
    assert report.traceback.splitlines()[-1] == alone.splitlines()[-1]


def crashing(q, step):
    learn(q, step, alpha=0.2 + 0 / (step.count - 50))


@pytest.mark.parametrize(("update", "verdict"), [(learn, "right"), (crashing, "crashed")])
def test_a_check_in_this_process_leaves_code_and_classes_as_they_were(update, verdict):
    def classes(kind):
        return [kind, *(each for child in kind.__subclasses__() for each in classes(child))]

    train = trainer(update, episodes=30, wrap=lambda env: gymnasium.wrappers.TimeLimit(env, 50))
    roots = (gymnasium.Env, gymnasium.Space, gymnasium.vector.VectorEnv)
    members = {kind: dict(vars(kind)) for root in roots for kind in classes(root)}
    codes = {function: function.__code__ for function in (train, update, learn)}
    hooks = gymnasium.make, list(sys.meta_path), sys.gettrace(), set(train.__globals__)
    report = qoracle.check(train)
    assert report.verdict == verdict
    assert verdict == "crashed" or report.formula
    assert all(function.__code__ is code for function, code in codes.items())
    assert [kind for kind, before in members.items() if dict(vars(kind)) != before] == []
    assert hooks == (gymnasium.make, sys.meta_path, sys.gettrace(), set(train.__globals__))

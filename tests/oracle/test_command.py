"""`qoracle check` on functions: exit statuses, bad input, and subjects that misbehave."""

import json
from pathlib import Path

import psutil
import pytest

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


def checked(cli, folder, body, *options):
    (folder / "subject.py").write_text(f"import os, subprocess, sys\ndef train(env):\n    {body}\n")
    result = cli("check", f"{folder}/subject.py:train", "--json", *options)
    return result.exit_code, json.loads(result.stdout)


def test_a_finding_as_json(cli):
    result = cli("check", f"{EXAMPLES}/faulty_loop.py:train", "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["verdict"], report["rule"]) == (1, "wrong", "q-learning")
    assert (report["alpha"], report["gamma"]) == (0.1, 0.9)
    (finding,) = report["findings"]
    assert finding["clause"] == "target.truncation-bootstraps"
    assert finding["witness"]["truncated"] is True


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ("print('noise'); return 1 / 0", "ZeroDivisionError"),
        ("env.reset(); env.step(99)", "99 is not an action"),
        ("sys.exit(0)", "exit(0)"),
        ("os._exit(0)", "ended with status 0"),
        ("return 'table'", "not a table"),
    ],
)
def test_misbehaviour_is_a_crash(cli, tmp_path, body, shown):
    status, report = checked(cli, tmp_path, body)
    assert (status, report["verdict"]) == (3, "crashed")
    assert shown in report["summary"] + (report["traceback"] or "")
    assert "oracle/" not in (report["traceback"] or "")


def test_a_hang_is_a_crash_that_leaves_no_process(cli, tmp_path):
    sleeper = f"[sys.executable, '-c', 'import time; time.sleep(60)', {str(tmp_path)!r}]"
    body = f"subprocess.Popen({sleeper})\n    while True: pass"
    status, report = checked(cli, tmp_path, body, "--timeout", "1.5")
    assert (status, report["verdict"]) == (3, "crashed")
    assert 'subject.py", line 4' in report["traceback"]
    commands = (process.info["cmdline"] or () for process in psutil.process_iter(["cmdline"]))
    assert not any(str(tmp_path) in words for words in commands)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing.py:train"], "there is no such file"),
        ([f"{EXAMPLES}/correct_loop.py:learn"], "its functions are train"),
        ([f"{EXAMPLES}/correct_loop.py:train", "--gamma", "1.5"], "gamma"),
        ([f"{EXAMPLES}/correct_loop.py:train", "--alpha", "nan"], "alpha"),
        ([f"{EXAMPLES}/correct_loop.py:train", "--rule", "ppo"], "there is no rule"),
        ([], "give one thing to check"),
    ],
)
def test_bad_input_gets_one_message(cli, words, cause):
    result = cli("check", *words)
    assert result.exit_code == 2
    assert cause in result.stderr

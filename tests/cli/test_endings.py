import json
import os
import signal
import subprocess
import sys

import pytest

QORACLE = [sys.executable, "-m", "qoracle"]
MODEL = "state,action,next_state,probability,reward\n雪,é,雪,1/3,1\n雪,é,end,2/3,0\n"
# Runs a command that is sent a signal, in the way that the first argument names.
SIGNALLED = """
import signal, sys, time
import qoracle.vectors.document
from qoracle.cli.main import main

way, number = sys.argv[1], int(sys.argv[2])
for known in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
    signal.signal(known, signal.SIG_IGN if way == "ignored" else signal.SIG_DFL)

class Term:
    def __del__(self):
        signal.raise_signal(number)

def work():
    try:
        if way == "in-finaliser":
            Term()
            while True:
                time.sleep(0.01)
        signal.raise_signal(number)
    except KeyboardInterrupt:
        if way == "translated":
            raise ImportError("initialization failed") from None
        if way == "twice":
            signal.raise_signal(signal.SIGHUP)
        raise
    finally:
        print("cleaned up")

qoracle.vectors.document.document = work
main(["vectors"])
"""
posix = pytest.mark.skipif(os.name != "posix", reason="Windows has neither SIGHUP nor SIGPIPE")


def run_in(encoding, folder, *words):
    (folder / "m.csv").write_text(MODEL, encoding="utf-8")
    (folder / "q.json").write_text('{"\\u96ea": {"\\u00e9": 0.1}}')
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    return subprocess.run([*QORACLE, *words], cwd=folder, env=environment, capture_output=True)


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
@pytest.mark.parametrize(
    "words",
    [
        "solve m.csv --gamma 0.9",
        "grade q.json --model m.csv --gamma 0.9",
        "learn m.csv --gamma 0.9 --steps 9 --trace",
        "learn --help",
    ],
)
def test_any_encoding_of_the_output_will_do(words, encoding, tmp_path):
    done = run_in(encoding, tmp_path, *words.split())
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout


def test_what_the_encoding_lacks_is_spelled_out_and_json_loses_nothing(tmp_path):
    words = ("solve", "m.csv", "--gamma", "0.9")
    text = run_in("cp1252", tmp_path, *words).stdout.decode("cp1252")
    assert all(part in text for part in ("gamma = 9/10", "\\u96ea", "é"))
    assert json.loads(run_in("cp1252", tmp_path, *words, "--json").stdout)["v"] == {"雪": "10/21"}


@posix
@pytest.mark.parametrize(
    ("way", "name", "status"),
    [
        ("plain", "SIGINT", 130),
        ("plain", "SIGTERM", 143),
        ("plain", "SIGHUP", 129),
        ("translated", "SIGINT", 130),
        ("in-finaliser", "SIGINT", 130),
        ("twice", "SIGTERM", 143),
        ("ignored", "SIGHUP", 0),
    ],
)
def test_a_signal_unwinds_the_command_and_gives_its_own_status(way, name, status):
    words = [sys.executable, "-c", SIGNALLED, way, str(int(getattr(signal, name)))]
    done = subprocess.run(words, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (status, "")
    assert done.stdout.startswith("cleaned up")


@posix
@pytest.mark.parametrize("words", ["vectors", "--help", "solve example:corridor --json"])
def test_a_closed_pipe_ends_the_command_quietly(words):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*QORACLE, *words.split()], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize("error", [ZeroDivisionError, EOFError, MemoryError])
def test_an_error_inside_qoracle_is_no_verdict(error, cli, monkeypatch):
    def fail():
        raise error

    monkeypatch.setattr("qoracle.vectors.document.document", fail)
    result = cli("vectors")
    assert result.exit_code == 3
    assert "qoracle itself failed" in result.output
    assert error.__name__ in result.output

import csv
from fractions import Fraction as F

import pytest

from qoracle import InputError, Mdp, learn
from qoracle.learning.options import CONTROL, PREDICTION

ODD = Mdp(
    {
        "=1+1": {"-1": [("1/3", 'a,"b"', "1/3"), ("2/3", "=1+1", 0)], "+x": [(1, "é", 2)]},
        'a,"b"': {"-1": [(1, "=1+1", -1, True)], "@": [(1, "01", "0.1")]},
        "01": {"1": [(1, "1", 1)]},
        "1": {"1": [(1, "=1+1", 5)], "1.0": [(1, "01", 0)]},
    }
)
HEADER = "state,action,reward,next_state"


def from_text(tmp_path, text, model="example:corridor", **options):
    (tmp_path / "log.csv").write_text(text)
    return learn(model, "9/10", from_log=tmp_path / "log.csv", **options)


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
@pytest.mark.parametrize(
    "options",
    [*({"rule": rule} for rule in CONTROL + PREDICTION), {"replay": 3}, {"exact": False}],
    ids=str,
)
def test_a_written_log_reads_back_to_the_same_table(options, suffix, tmp_path):
    log = tmp_path / f"log.{suffix}"
    written = learn(ODD, 0.9, steps=150, time_limit=7, write_log=log, **options)
    read = learn(ODD, 0.9, from_log=log, **options)
    assert (read.q, read.v, read.episodes) == (written.q, written.v, written.episodes)
    assert not read.notes


def test_episodes_join_across_the_chunks_of_a_long_log(tmp_path):
    options = {"rule": "sarsa", "exact": False, "alpha": "1/N"}
    written = learn("example:two-state", steps=4_500, write_log=tmp_path / "l.jsonl", **options)
    assert learn("example:two-state", from_log=tmp_path / "l.jsonl", **options).q == written.q


def test_a_log_has_the_columns_that_check_reads(tmp_path):
    learn("example:corridor", behaviour="optimal", steps=3, write_log=tmp_path / "log.csv")
    assert (tmp_path / "log.csv").read_text().splitlines() == [
        "episode,state,action,reward,next_state,terminated,truncated,q_before,q_after",
        "1,S0,Right,0.0,S1,false,false,0.0,0.0",
        "1,S1,Right,1.0,S2,true,false,0.0,0.5",
        "2,S0,Right,0.0,S1,false,true,0.0,0.225",
    ]


def test_no_label_is_a_spreadsheet_formula(tmp_path):
    learn(ODD, 0.9, steps=99, behaviour="uniform", write_log=tmp_path / "log.csv")
    with (tmp_path / "log.csv").open(encoding="utf-8") as file:
        labels = {row[name] for row in csv.DictReader(file) for name in ("state", "action")}
    assert {"'=1+1", "'+x", "'@", "-1"} <= labels


def test_the_model_tells_a_time_limit_from_termination(tmp_path):
    flagged = Mdp({"S": {"on": [(1, "S", 1)], "off": [(1, "S", 1, True)]}})
    for text in (f"{HEADER},done\nS,on,1,S,1\nS,off,1,S,1\n", f"{HEADER}\nS,on,1,S\nS,off,1,S\n"):
        run = from_text(tmp_path, text, flagged, alpha=1, initial=10)
        assert run.q == {"S": {"on": 10, "off": 1}}


def test_sarsa_takes_a_logged_next_action_at_a_time_limit(tmp_path):
    initial = {"S0": {"Left": 0, "Right": 0}, "S1": {"Left": 10, "Right": 20}}
    text = f"{HEADER},next_action\nS0,Right,0,S1,Left\n"
    run = from_text(tmp_path, text, rule="sarsa", behaviour="greedy", alpha=1, initial=initial)
    assert run.q["S0"]["Right"] == 9


def test_passes_and_budgets(tmp_path):
    text = f"{HEADER}\ns1,right,1,s2\n"
    assert from_text(tmp_path, text, passes=3).q["S1"]["Right"] == F(7, 8)
    assert from_text(tmp_path, text, passes=9, steps=2).q["S1"]["Right"] == F(3, 4)
    assert from_text(tmp_path, text, passes=9, episodes=1).q["S1"]["Right"] == F(1, 2)


def test_doubtful_logs_get_a_note(tmp_path):
    assert "cannot produce 1 of" in from_text(tmp_path, f"{HEADER}\nS0,Left,0,S1\n").notes[0]
    shuffled = f"{HEADER}\nS0,Right,0,S1\nS0,Left,0,S0\n"
    assert "needs episodes in their order" in from_text(tmp_path, shuffled, rule="sarsa").notes[0]
    assert not from_text(tmp_path, shuffled).notes


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("S9,Left,0,S0", "line 3, state: 'S9' is not a state"),
        ("S2,Left,0,S0", "line 3, state: 'S2' is not a state with actions"),
        ("S0,Up,0,S0", "line 3, action: 'Up' is not an action"),
        ("S0,Left,0,S9", "line 3, next_state: 'S9' is not a state"),
        ("S0,Left,much,S0", "line 3, reward: 'much' is not a number"),
    ],
)
def test_a_bad_row_is_named_and_no_output_is_lost(row, message, tmp_path):
    (tmp_path / "out.csv").write_text("precious")
    with pytest.raises(InputError, match=message):
        from_text(tmp_path, f"{HEADER}\nS0,Left,0,S0\n{row}\n", write_log=tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "precious"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["log.csv", "out.csv"]


def test_an_output_never_overwrites_an_input(tmp_path):
    (tmp_path / "link.csv").symlink_to(tmp_path / "log.csv")
    with pytest.raises(InputError, match="already uses that file"):
        from_text(tmp_path, f"{HEADER}\nS0,Left,0,S0\n", write_log=tmp_path / "link.csv")


@pytest.mark.parametrize(
    ("name", "env", "terminations"),
    [("taxi_q_medium", "Taxi-v4", 90), ("frozenlake8x8_random", "FrozenLake8x8-v1", 61)],
)
def test_public_logs_with_only_a_done_column(shared, name, env, terminations):
    log = shared / f"public/logs/{name}_dataset.csv"
    run = learn(f"gym:{env}", 0.9, from_log=log, trace=True, initial=1000, alpha=0, grade=False)
    assert (run.steps, run.notes) == (2_000, [])
    assert sum(update.next_value == 0 for update in run.trace) == terminations


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_a_log_holds_only_text_and_still_tells_every_label_apart(suffix, tmp_path):
    labels = [
        "\x1b[2J",
        "\\x1b[2J",
        "=1",
        "'=1",
        " =1",
        "a\nb",
        "a\rb",
        "\x9b\u202e",
        "a",
        "a ",
        "",
    ]
    following = zip(labels, labels[1:] + labels[:1], strict=True)
    ring = Mdp({s: {s: [(1, t, len(s))], "\x07": [(1, s, 0)]} for s, t in following})
    log = tmp_path / f"log.{suffix}"
    written = learn(ring, 0.9, steps=200, behaviour="uniform", write_log=log)
    assert log.read_bytes().decode().replace("\n", "").isprintable()
    if suffix == "csv":
        with log.open(encoding="utf-8") as file:
            assert not any(cell.strip().startswith("=") for row in csv.reader(file) for cell in row)
        assert learn(ring, 0.9, from_log=log).q == written.q


def test_a_log_with_raw_control_characters_is_still_read(tmp_path):
    model = Mdp({"\x1b[1mS": {"=go": [(1, "end", 1)]}})
    run = from_text(tmp_path, f"{HEADER}\n\x1b[1mS,'=go,1,end\n", model, alpha=1)
    assert run.q == {"\x1b[1mS": {"=go": 1}}

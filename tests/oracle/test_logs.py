"""Logs that span several stretches, and tables that do not belong to their log."""

import json

import numpy as np
import pytest

import qoracle
from qoracle.oracle.inference.logs import stretches
from tests.benchmarks.logs import write_log


@pytest.fixture(autouse=True)
def short_stretches(monkeypatch):
    monkeypatch.setattr(stretches, "_ROWS", 2_000)


@pytest.mark.parametrize("env_id", ["Taxi-v4", "FrozenLake-v1"])
def test_one_wrong_update_is_found_at_its_line(tmp_path, env_id):
    write_log(tmp_path / "log.csv", env_id, 14_000, planted=12_345)
    (finding,) = qoracle.check(tmp_path / "log.csv").findings
    assert finding.witness.inputs["line"] == 12_347
    assert finding.witness.observed - finding.witness.required == pytest.approx(0.01)


@pytest.fixture
def log(tmp_path):
    write_log(tmp_path / "log.csv", "CliffWalking-v1", 6_000)
    return tmp_path / "log.csv"


def without_values(log):
    """The table that the log ends on, after taking the values out of the log."""
    rows, table = [line.split(",") for line in log.read_text().splitlines()], np.zeros((48, 4))
    for row in rows[1:]:
        table[int(row[1]), int(row[2])] = float(row[-1])
    log.write_text("\n".join(",".join(row[:-2]) for row in rows))
    return table


def test_a_right_log(log):
    report = qoracle.check(log)
    assert (report.verdict, report.alpha, report.gamma) == ("right", 0.1, 0.95)


@pytest.mark.parametrize("value", ["nan", "inf", "-inf", "0"])
def test_a_value_that_is_no_number_is_a_wrong_update(log, value):
    lines = log.read_text().splitlines()
    lines[900] = f"{lines[900].rpartition(',')[0]},{value}"
    log.write_text("\n".join(lines))
    (finding,) = qoracle.check(log).findings
    assert finding.witness.inputs["line"] == 901
    assert finding.id == ("unexplained" if value == "0" else "not-finite")


def test_the_last_table_gives_the_parameters_away(log):
    report = qoracle.check(log, table=without_values(log))
    assert (report.verdict, report.alpha, report.gamma) == ("right", 0.1, 0.95)


def test_a_table_with_one_wrong_cell_is_never_right(log):
    table = without_values(log)
    table[36, 0] += 0.5
    (finding,) = qoracle.check(log, table=table, alpha=0.1, gamma=0.95).findings
    assert finding.witness.inputs == {"state": "36", "action": "0"}


def test_a_table_from_another_run_spoils_a_right_log(log):
    assert qoracle.check(log, table=np.ones((48, 4))).verdict == "inconclusive"


def test_a_table_with_other_labels_is_refused(cli, log, tmp_path):
    (tmp_path / "q.json").write_text(json.dumps({"A": {"left": 1.0}}))
    result = cli("check", log, "--table", tmp_path / "q.json")
    assert result.exit_code == 2
    assert "none of the actions" in result.stderr


def test_public_logs_hold_no_values(shared):
    verdicts = {qoracle.check(path).verdict for path in (shared / "public" / "logs").glob("*.csv")}
    assert verdicts == {"inconclusive"}


@pytest.mark.parametrize("spelled", ["LEFT", " Left", "'left'"])
def test_a_label_that_is_spelled_otherwise_once_is_named(log, spelled):
    rows = [line.split(",") for line in log.read_text().splitlines()]
    for row in rows[1:]:
        row[2] = ["up", "right", "down", "left"][int(row[2])]
    line = next(number for number, row in enumerate(rows, 1) if number > 500 and row[2] == "left")
    rows[line - 1][2] = spelled
    log.write_text("\n".join(map(",".join, rows)))
    report = qoracle.check(log)
    assert report.verdict == "right-if"
    assert f"`{spelled.strip()}` at line {line} beside `left`" in report.conditions[0]


def test_labels_that_only_look_alike_stay_apart(log):
    rows = [line.split(",") for line in log.read_text().splitlines()]
    for row in rows[1:]:
        row[2] = "aAbB"[int(row[2])]
    log.write_text("\n".join(map(",".join, rows)))
    assert qoracle.check(log).verdict == "right"


@pytest.mark.parametrize(
    ("rule", "verdict"),
    [
        *[(rule, "right") for rule in ("q-learning", "sarsa", "expected-sarsa")],
        *[(rule, "inconclusive") for rule in ("double-q", "n-step-sarsa", "q-lambda")],
    ],
)
def test_the_reference_learners_own_logs(tmp_path, rule, verdict):
    log = tmp_path / "log.csv"
    qoracle.learn("gym:CliffWalking-v1", 0.9, rule=rule, steps=2_000, exact=False, write_log=log)
    assert qoracle.check(log, rule=rule).verdict == verdict

"""The parts of the fitting path, each against a plain calculation."""

import numpy as np
import pytest

import qoracle
from qoracle.oracle import evidence
from qoracle.oracle.inference import hypothesis
from qoracle.oracle.inference.logs.history import LoggedTable
from qoracle.oracle.inference.logs.stretches import LogReader
from qoracle.oracle.inference.printing import resolutions
from qoracle.oracle.inference.step_sizes import scheduled_range
from qoracle.oracle.inference.visits import Visits
from tests.corpus.logs.writers import MOVE, VALUES, _greedy, _learn, _Ring, _write


def log_of(tmp_path, columns=None, steps=1500, **learner):
    rows, _ = _learn(_Ring(), steps, **learner)
    _write(tmp_path, "log.csv", rows, *filter(None, [columns]))
    return tmp_path / "log.csv"


def test_a_logs_rows_are_those_that_the_learner_read(tmp_path):
    reader = LogReader(log_of(tmp_path, first=2.0))
    (stretch,) = reader.stretches()
    updates, hidden = LoggedTable().updates(
        stretch.steps, stretch.before, stretch.after, reader.source
    )
    q = np.full((9, 3), 2.0)
    for i, (state, action) in enumerate(zip(updates.state, updates.action, strict=True)):
        assert updates.row[i].tolist() == q[state].tolist()
        assert updates.next_row[i].tolist() == q[updates.next_state[i]].tolist()
        q[state, action] = updates.after[i]
    assert hidden == 0


def test_visits_are_counted_across_stretches(tmp_path):
    (stretch,) = LogReader(log_of(tmp_path, steps=200)).stretches()
    steps, visits = stretch.steps, Visits()
    counted = [*visits.count(steps[:70], (9, 3)), *visits.count(steps[70:], (9, 3))]
    pairs = list(zip(steps.state, steps.action, strict=True))
    assert counted == [pairs[: i + 1].count(pair) for i, pair in enumerate(pairs)]


@pytest.mark.parametrize("direction", [1, -1])
def test_a_schedule_holds_all_its_step_sizes_but_a_stray_one(direction):
    clock = np.arange(50)
    implied = (1 / (1 + clock))[::direction]
    implied[20] = 0.9
    low, high = scheduled_range(clock, implied, np.zeros(50), clock)
    assert np.flatnonzero((implied < low) | (implied > high)).tolist() == [20]


@pytest.mark.parametrize(
    ("style", "lost"), [(".3f", (5e-4, 0)), (".4g", (0, 5e-4)), (".17g", (0, 0))]
)
def test_the_printed_digits_are_found(style, lost):
    values = np.random.default_rng(0).lognormal(0, 2, 300)
    assert resolutions(np.array([float(format(v, style)) for v in values])) == pytest.approx(lost)


def test_numbers_that_nobody_would_guess_are_measured(tmp_path):
    report = qoracle.check(log_of(tmp_path, alpha=0.137, gamma=0.8765))
    assert (report.verdict, report.alpha, report.gamma) == ("right", 0.137, 0.8765)


@pytest.mark.parametrize(("alpha", "gamma"), [(1.25, 0.5), (0.2, 1.05)])
def test_numbers_out_of_range_are_faults(tmp_path, alpha, gamma):
    (finding,) = qoracle.check(log_of(tmp_path, alpha=alpha, gamma=gamma)).findings
    assert "not between 0 and 1" in finding.fault.message


@pytest.mark.parametrize(("claimed", "verdict"), [(0.5, "right"), (0.001, "wrong")])
def test_a_schedule_is_held_to_a_claimed_alpha(tmp_path, claimed, verdict):
    log = log_of(tmp_path, alpha=lambda row: 0.5 * 0.99 ** row["episode"])
    assert qoracle.check(log, alpha=claimed).verdict == verdict


def test_a_bonus_that_fits_no_fault_is_inconclusive(tmp_path):
    def with_bonus(q, row, gamma):
        return _greedy(q, row, gamma) + (row["state"] == 4) / (1 + row["step"]) ** 0.5

    report = qoracle.check(log_of(tmp_path, target=with_bonus))
    assert report.verdict == "inconclusive"
    assert "the first is at line" in report.needed[0]


def test_a_reset_that_no_column_shows_is_no_dropped_bootstrap(tmp_path):
    assert qoracle.check(log_of(tmp_path, [*MOVE, *VALUES], 3000)).verdict == "right-if"


@pytest.mark.parametrize(
    ("learner", "fault"),
    [
        ({"skip": lambda row: row["action"] == 0}, "skipped-update"),
        (
            {"target": lambda q, row, gamma: _greedy(q, row, gamma * bool(row["next_state"]))},
            "bootstrap-dropped",
        ),
    ],
)
def test_a_fault_on_some_steps_only(tmp_path, learner, fault):
    assert [each.id for each in qoracle.check(log_of(tmp_path, **learner)).findings] == [fault]


@pytest.mark.parametrize(
    ("name", "broken"),
    [
        ("td_target", lambda reward, gamma, terminated, value: reward + gamma * value),
        ("blend", lambda estimate, alpha, target: estimate + alpha * target),
    ],
)
def test_the_specification_decides(tmp_path, monkeypatch, name, broken):
    for module in (hypothesis, evidence):
        monkeypatch.setattr(module, name, broken)
    assert qoracle.check(log_of(tmp_path), alpha=0.2, gamma=0.9).verdict != "right"


def test_so_does_its_maximum(tmp_path, monkeypatch):
    monkeypatch.setattr("qoracle_spec.operators.reduce", lambda maximum, values: list(values)[-1])
    assert qoracle.check(log_of(tmp_path)).verdict != "right"

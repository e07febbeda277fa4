"""A cross-section of the labelled subjects. `make accuracy` runs them all."""

import pytest

import qoracle
from tests.corpus.generated import subject
from tests.corpus.scoring import entries

SAMPLE = [
    *entries("functions")[1::30],
    *entries("held_out")[2::32],
    *entries("logs")[::4],
    *entries("targets")[::2],
    *entries("scripts")[::21],
]


@pytest.mark.parametrize("entry", SAMPLE, ids=str)
def test_the_verdict_is_as_labelled(entry, tmp_path):
    report = entry.report(tmp_path)
    assert entry.agrees(report), report


# 60 and 1118 have lazy tables whose default is not 0. 3033 masks its reward and its next
# value differently, and 3119 writes to the next action's cell under keys of its own.
@pytest.mark.parametrize("number", [4, 5, 60, 1118, 3033, 3119])
def test_generated_learners_and_their_mutants(number):
    generated = subject(number, faulty=number % 2)
    report = qoracle.check(generated.train(), rule=generated.rule)
    assert {finding.id for finding in report.findings} == generated.faults
    assert report.passed == (not generated.faults)


@pytest.mark.parametrize("part", range(2))
def test_the_shared_subjects(shared, tmp_path, part):
    for entry in entries(shared / "subjects")[part::2]:
        assert entry.agrees(entry.report(tmp_path)), entry

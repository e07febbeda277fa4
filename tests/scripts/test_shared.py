"""The sample notebooks and environments, through `qoracle check`."""

import json
import re

import pytest


@pytest.fixture
def report_on(cli, shared, folder):
    def run(subject, *words):
        return json.loads(cli("check", "--json", shared / "subjects" / subject, *words).stdout)

    return run


# That each of the notebooks reaches its loop is tested without the cost of judging it.
@pytest.mark.parametrize("name", ["colab", "runfile"])
def test_a_notebook_that_masks_on_terminated_is_right(report_on, name):
    report = report_on(f"notebooks/nb_{name}.ipynb")
    assert (report["verdict"], report["traceback"]) == ("right", None), report


def test_a_notebook_that_masks_on_done_gets_its_finding(report_on):
    report = report_on("notebooks/nb_runexit.ipynb")
    assert [finding["id"] for finding in report["findings"]] == ["truncation-as-terminal"]


def test_a_notebook_in_another_language_is_refused(cli, shared):
    result = cli("check", shared / "subjects/notebooks/nb_R.ipynb")
    assert result.exit_code == 2
    assert "its language is R" in result.stderr


@pytest.mark.parametrize(
    "words",
    [
        "pkg/rel.py",
        "pkg/absolute.py",
        "render_loop.py:train",
        "spec_loop.py:train",
        "vec_list.py -- NEXT_STEP sync",
    ],
)
def test_is_right(report_on, words):
    report = report_on(*f"environments/{words}".split())
    assert report["verdict"] == "right", report


def test_masked_actions_do_not_count_against_the_policy(report_on):
    """The run is stopped half trained. With masked actions, over half the states would be wrong."""
    report = report_on("environments/mask.py")
    assert report["verdict"] == "right", report
    note = re.search(r"policy is optimal|not optimal in (\d+) of 400", report["advice"][0])
    assert int(note[1] or 0) < 200

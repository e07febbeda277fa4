"""The sample notebooks and environments, through `qoracle check`."""

import json

import pytest


@pytest.fixture
def report_on(cli, shared, folder):
    def run(subject, *words):
        return json.loads(cli("check", "--json", shared / "subjects" / subject, *words).stdout)

    return run


# That each of the notebooks reaches its loop is tested without the cost of judging it.
@pytest.mark.parametrize("name", ["colab", "runfile", "timeit"])
def test_a_notebook_gets_its_finding(report_on, name):
    report = report_on(f"notebooks/nb_{name}.ipynb")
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
    report = report_on("environments/mask.py")
    assert report["verdict"] == "right", report
    assert "its greedy policy is optimal" in report["advice"][0]

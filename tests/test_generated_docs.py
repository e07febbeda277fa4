"""The generated pages are what the code gives today.

The specification's pages need the evidence, so they are compared in tests/proofs, which runs it.
"""

from xml.etree import ElementTree

import pytest

from docs.generator import plots
from docs.generator.clauses import chapter_pages
from docs.generator.equations import EQUATIONS
from docs.generator.equations.equation import Equation
from docs.generator.equations.terms import maximum, terms
from docs.generator.fault_forms import all_faults
from docs.generator.links import DOCS
from docs.generator.pages import OTHER_PAGES
from qoracle.oracle.faults import FAULT_CLASSES
from qoracle_proofs.evidence import Evidence, cited
from qoracle_proofs.runner import check_clauses
from qoracle_spec.clauses import CLAUSES

STALE = "is stale: run `python -m docs.generator`"


def committed(name):
    return (DOCS / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", OTHER_PAGES)
def test_page_is_fresh(name):
    assert committed(name) == OTHER_PAGES[name](), f"docs/{name} {STALE}"


def test_the_committed_plots_are_those_that_are_drawn(tmp_path):
    plots.draw_all(tmp_path)
    drawn = sorted(tmp_path.glob("plots/*"))
    assert [p.name for p in drawn] == sorted(p.name for p in DOCS.glob("specification/plots/*"))
    assert all(ElementTree.parse(path).getroot().tag.endswith("svg") for path in drawn)


def test_failing_evidence_shows_on_the_page():
    def refute():
        raise AssertionError("off by one")

    evidence = [
        cited(*CLAUSES, claim="A claim.", source="A book."),
        Evidence("computed", ("update.blend",), "A check.", refute),
    ]
    checked = {each.clause.id: each for each in check_clauses(CLAUSES.values(), evidence)}
    text = chapter_pages(checked, [])["update.md"]
    assert text.count("**FAILS**") == 1
    assert "**It fails.** AssertionError: off by one" in text


def test_forms_are_found_in_tables_and_in_functions():
    faults = all_faults()
    assert {fault.id for fault in faults} == set(FAULT_CLASSES)
    assert {fault.message for fault in faults} >= {
        "the reward comes from the step before",
        "random exploration never draws action …",
        "a weight of the expectation is negative",
        "the old value is read from another state's row",
    }


def test_terms_are_bracketed_only_where_it_matters():
    a, b, c = terms("a", "b", "c")
    assert str(a - (b - c)) == r"a - \left(b - c\right)"
    assert str(a - b - c) == "a - b - c"
    assert str((1 - a) * b + 2 * c) == r"\left(1 - a\right) \, b + 2 \, c"
    assert str((a * b) ** c / (a + b)) == r"\frac{{\left(a \, b\right)}^{c}}{a + b}"


def test_zeros_ones_and_double_negatives_leave_no_trace():
    a, b = terms("a", "b")
    assert a * 1 + b * 0 * a == 1 - (1 - a) == 0 - (0 - a) == a
    assert str(1 - (0 - a)) == r"1 - \left(-a\right)"
    assert str(0 - maximum(0 - a, 0 - b)) == r"\min\left(a, b\right)"


def test_a_named_part_must_be_in_the_equation():
    a, b = terms("a", "b")
    assert Equation("y =", (a + b) * a, where={"c": a + b}).lines() == [r"y = c \, a", "c = a + b"]
    with pytest.raises(ValueError, match="no part"):
        Equation("y =", (a + b) * a, where={"c": a - b}).lines()


def test_every_function_that_can_run_on_symbols_is_typeset():
    # These three compare numbers, which symbols cannot do.
    untypeset = {"bellman.contraction", "policy.greedy-set", "policy.epsilon-greedy"}
    assert {name for name, each in CLAUSES.items() if each.function} == {*EQUATIONS, *untypeset}

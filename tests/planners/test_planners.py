import json
import re

import pytest

from qoracle import InputError, check
from qoracle.oracle.faults import endings, planners, stopping, successors, tables, targets
from qoracle_spec.clauses import CLAUSES
from tests.edited_source import evaluated
from tests.planners.planners import (
    IN_PLACE_DICT,
    LINEAR_PROGRAM,
    LOOPS,
    POLICY_ITERATION,
    Q_ITERATION,
    planner,
)

TERM = "p * (r + gamma * (0.0 if done else old[t]))"
NO_MASK = ("0.0 if done else old[t]", "old[t]")
FLOOR = ("max(values)", "max(0, *values)")
CAP = ("range(10**6)", "range(1000)")
SIGNED = ("np.abs(V - old)", "(V - old)")
LAST_STATE = ("np.abs(V - old).max()", "abs(V[-1] - old[-1])")
OVERWRITE = ("T[s, a, t] +=", "T[s, a, t] =")
DISCOUNTED = (TERM, "p * gamma * (r + (0.0 if done else old[t]))")
FLOAT32 = ("= arrays(P)", "= arrays(P, np.float32)")

CORRECT = {
    "in place": (LOOPS, ("else old[t]", "else V[t]")),
    "Q with a policy": (Q_ITERATION, ("return Q", "return Q.argmax(axis=1), Q.tolist()")),
    "dict of rows": (IN_PLACE_DICT,),
    "policy iteration": (POLICY_ITERATION,),
    "V as a dict": (POLICY_ITERATION, ("policy, V\n", "dict(enumerate(V))\n")),
    "pairs": (POLICY_ITERATION, ("policy, V\n", "{k: q for k, q in np.ndenumerate(Q) if q}\n")),
    "named parts": (POLICY_ITERATION, ("policy, V\n", "{'n': 3, 'policy': policy, 'V': V}\n")),
    "linear program": (LINEAR_PROGRAM,),
}

FAULTY = [
    ({endings.PAST_TERMINAL}, LOOPS, NO_MASK),
    ({endings.PAST_TERMINAL}, POLICY_ITERATION, (" * (not done)", "")),
    ({endings.INVERTED_MASK}, LOOPS, ("if done", "if not done")),
    ({successors.FLOORED_MAX}, LOOPS, FLOOR),
    ({successors.FLOORED_MAX}, LOOPS, ("max(values)", "max(-999, *values)")),
    ({successors.SKIPS_FIRST}, LOOPS, ("max(values)", "max(values[1:])")),
    ({successors.INDEX_FOR_MAX}, LOOPS, ("max(values)", "np.argmax(values)"), CAP),
    ({successors.MIN_FOR_MAX}, Q_ITERATION, ("Q.max(", "Q.min("), ("return Q", "return Q.max(1)")),
    ({successors.OTHER_OPERATOR}, LOOPS, ("max(values)", "np.median(values)")),
    ({targets.DISCOUNTED_REWARD}, LOOPS, DISCOUNTED),
    ({planners.NOT_OPTIMAL}, LOOPS, ("if done", "if done or t == s")),
    ({planners.NOT_OPTIMAL}, LOOPS, ("for s in P", "for s in range(len(P) - 1)")),
    ({stopping.SIGNED}, LOOPS, ("np.abs(V - old).max()", "abs((V - old).max())")),
    ({targets.REWARD_DROPPED}, LOOPS, (TERM, f"{TERM} * (not done)")),
    ({targets.GAMMA_MISSING}, LOOPS, ("r + gamma * ", "r + ")),
    ({targets.FIXED_DISCOUNT}, LOOPS, ("    V = np.z", "    gamma = 0.93\n    V = np.z")),
    ({targets.CLIPPED_VALUE}, LOOPS, ("max(values)", "np.clip(max(values), -100, 100)")),
    ({successors.STATE_JUST_LEFT}, LOOPS, ("old[t]", "old[s]")),
    ({successors.SAME_ACTION}, IN_PLACE_DICT, ("max(Q[t].values())", "Q[t][a]")),
    ({tables.INTEGERS}, LOOPS, ("zeros(len(P))", "zeros(len(P), int)")),
    ({planners.ONE_SWEEP}, LOOPS, ("V.copy()", "V")),
    ({planners.NEVER_IMPROVED}, POLICY_ITERATION, ("better.any()", "better[-1]")),
    ({planners.ACCUMULATED}, LOOPS, ("V[s] =", "V[s] +="), ("range(10**6)", "range(50)")),
    ({planners.OVERWRITTEN_OUTCOME}, Q_ITERATION, OVERWRITE),
    ({planners.UNWEIGHTED_REWARD}, POLICY_ITERATION, ("+= p * r", "+= r")),
    ({planners.ONE_OUTCOME}, LOOPS, ("q += p", "q = p")),
    ({planners.OTHER_WEIGHTS}, POLICY_ITERATION, ("+= p * r", "+= p * p * r")),
    ({stopping.SIGNED}, LOOPS, SIGNED),
    ({stopping.ONE_STATE}, LOOPS, LAST_STATE),
    ({stopping.SPAN}, LOOPS, ("np.abs(V - old).max()", "np.ptp(V - old)")),
    ({stopping.CANCELLING}, LOOPS, ("np.abs(V - old).max()", "abs(V.sum() - old.sum())")),
    ({stopping.CAPPED}, LOOPS, CAP),
    ({stopping.EARLY}, POLICY_ITERATION, ("range(10**6)", "range(10)")),
    ({endings.PAST_TERMINAL, successors.FLOORED_MAX}, LOOPS, NO_MASK, FLOOR),
    ({endings.PAST_TERMINAL, stopping.SIGNED}, LOOPS, NO_MASK, SIGNED),
    ({successors.FLOORED_MAX, stopping.ONE_STATE}, LOOPS, FLOOR, LAST_STATE),
    ({targets.DISCOUNTED_REWARD, stopping.CAPPED}, LOOPS, DISCOUNTED, CAP),
    ({planners.OVERWRITTEN_OUTCOME, stopping.CAPPED}, Q_ITERATION, OVERWRITE, CAP),
]


@pytest.mark.parametrize("style", CORRECT)
def test_a_correct_planner_is_right(style):
    report = check(planner(*CORRECT[style]), tolerance=1e-6)
    assert report.verdict == "right", str(report)
    assert report.parameters["largest_error"] < 1e-6


@pytest.mark.parametrize("case", FAULTY, ids=lambda case: " & ".join(sorted(f.id for f in case[0])))
def test_each_fault_is_named_with_a_true_witness(case):
    faults, *source = case
    plan = planner(*source)
    # Half of them are held to no promise, which none of these faults needs to show.
    report = check(plan, tolerance=1e-6 if FAULTY.index(case) % 2 else None)
    assert {finding.fault for finding in report.findings} == faults, str(report)
    for finding in report.findings:
        witness = finding.witness
        assert finding.fault.clause in CLAUSES
        assert abs(witness.required - witness.observed) > 0.1
        assert evaluated(witness.required_arithmetic) == pytest.approx(witness.required)
        if witness.observed_arithmetic:
            shown = evaluated(witness.observed_arithmetic)
            assert shown == pytest.approx(witness.observed, abs=1e-2)


def test_the_witness_in_the_json_can_be_run_again():
    plan = planner(LOOPS, NO_MASK, SIGNED)
    findings = json.loads(json.dumps(check(plan).to_json()))["findings"]
    assert len(findings) == 2
    for witness in (finding["witness"] for finding in findings):
        model = {s: dict(enumerate(actions)) for s, actions in enumerate(witness["P"])}
        assert len(model) <= 3
        assert plan(model, witness["gamma"])[witness["state"]] == witness["observed"]


def test_a_threshold_is_judged_by_the_promise():
    plan = planner(Q_ITERATION, ("1e-7 * (1 - gamma) / gamma", "1e-2"))
    assert check(plan, tolerance=10).verdict == "right"
    assert [f.fault for f in check(plan, tolerance=1).findings] == [stopping.LOOSE]
    unpromised = check(plan)
    assert unpromised.verdict == "right-if"
    assert re.search(r"error of 9\.9\d at γ = 0\.999", unpromised.conditions[0])


def test_float32_is_not_blamed_for_its_rounding():
    plan = planner(Q_ITERATION, FLOAT32, ("return Q", "return Q.tolist()"))
    report = check(plan, tolerance=1e-4)
    assert report.verdict == "right-if"
    assert "float32" in report.conditions[0]


def test_shared_rows_are_a_storage_fault():
    rows = (
        "{s: dict.fromkeys(P[s], 0.0) for s in P}",
        "dict.fromkeys(P, dict.fromkeys(P[0], 0.0))",
    )
    plan = planner(
        IN_PLACE_DICT,
        rows,
        ("while True", "for _ in range(20)"),
        ("if change <", "if _ == 19 or 0 >"),
    )
    assert [finding.fault for finding in check(plan).findings] == [tables.SHARED_ROWS]


def test_the_search_finds_and_shrinks_what_no_designed_model_shows():
    odd = ("+= p * r", "+= p * (r + (s == t and 0 < p < 1))")
    (finding,) = check(planner(POLICY_ITERATION, odd), tolerance=1e-6).findings
    assert finding.id == "unexplained"
    assert len(finding.witness.inputs["P"]) == 1


def test_a_witnessed_fault_outranks_a_crash():
    fussy = ("    V = np.z", "    assert len(P) < 10\n    V = np.z")
    assert check(planner(LOOPS, fussy, CAP, ("1e-7", "1e3"))).verdict == "wrong"
    assert [f.fault for f in check(planner(LOOPS, fussy, NO_MASK)).findings][:1] == [
        endings.PAST_TERMINAL
    ]
    crashed = check(
        planner(
            POLICY_ITERATION, ("    T, R = arrays(P)", "    T, R = arrays(P); 1 / (gamma < 0.99)")
        )
    )
    assert crashed.verdict == "crashed"
    assert "ZeroDivisionError, on a model with γ = 0.999" in crashed.summary


@pytest.mark.parametrize("result", [None, "done", [1.0, 2.0], {"a": 1}, 3.0])
def test_a_result_that_is_no_table_is_a_crash(result):
    report = check(lambda P, gamma: result)
    assert report.verdict == "crashed"
    assert "not V of shape" in report.summary


def test_a_policy_is_not_mistaken_for_values():
    report = check(planner(POLICY_ITERATION, ("return policy, V", "return policy")))
    assert (report.verdict, report.summary) == ("crashed", "it returned a policy, not V or Q")


def test_values_that_are_not_numbers_are_wrong():
    report = check(lambda P, gamma: [float("nan")] * len(P))
    assert [finding.id for finding in report.findings] == ["unexplained"]
    json.dumps(report.to_json(), allow_nan=False)


@pytest.mark.parametrize("option", [{"alpha": 0.1}, {"rule": "sarsa"}, {"gamma": 1}])
def test_an_option_that_cannot_apply_is_refused(option):
    with pytest.raises(InputError):
        check(planner(POLICY_ITERATION), **option)


def test_the_sample_planner(shared, cli):
    result = cli("check", f"{shared}/subjects/s13.py:plan", "--tolerance", "1e-6", "--json")
    assert [finding["id"] for finding in json.loads(result.stdout)["findings"]] == ["stopping-rule"]

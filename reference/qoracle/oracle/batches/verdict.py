"""The check that every batched kind shares."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from qoracle.oracle.batches.calls import Caller
from qoracle.oracle.batches.diagnosis import diagnose
from qoracle.oracle.batches.equation import Equation
from qoracle.oracle.batches.findings import shape_finding
from qoracle.oracle.claim import Claim
from qoracle.oracle.faults.batches import MISSHAPEN, MIXED_SAMPLES, WRONG_RESULT
from qoracle.oracle.guard import Guard
from qoracle.oracle.report import Finding, Report, Verdict
from qoracle_spec.errors import InputError

_UNSEEN = "Gradients, and the code that feeds this function or uses its result."


def check_equation(
    equation: Equation, function: Callable[..., Any], claim: Claim, guard: Guard
) -> Report:
    """Judge the function as it is documented to be called, or else as it can be.

    Raises:
        Crash: It crashed on some batch, and gave no wrong answer on another.
    """
    if claim.alpha is not None or claim.tolerance is not None:
        raise InputError("--alpha and --tolerance cannot be used with a function on batches")
    if claim.gamma is not None and "gamma" in equation.cases[0]:
        equation = replace(
            equation, cases=[*equation.cases, equation.cases[0] | {"gamma": claim.gamma}]
        )
    caller = Caller(function, guard, equation)
    report = _judge(caller)
    if equation.other_calling and (caller.crashes or caller.misshapen):
        other = Caller(function, guard, equation, equation.other_calling)
        second = _judge(other)
        if second and (report is None or not (other.crashes or other.misshapen)):
            report = second
    if report is None:
        raise caller.crashes[0]
    return report


def _judge(caller: Caller) -> Report | None:
    """None if there is a crash and no fault to report."""
    equation = caller.equation
    samples = [sample for case in equation.cases for sample in caller.samples(case)]
    diagnosis = diagnose(caller, samples)
    findings = diagnosis.findings
    if caller.misshapen and all(each.id != MISSHAPEN.id for each in findings):
        named = [each for each in findings if each.fault is not WRONG_RESULT]
        findings = (*shape_finding(equation, *caller.misshapen[0]), *named)
    if findings:
        return Report(
            "wrong",
            equation.name,
            f"It departs from {equation.name}.",
            findings=tuple(_under_own_clause(equation, each) for each in findings),
            not_exercised=tuple(f"A batch on which {c.summary}." for c in caller.crashes[:1]),
        )
    if caller.crashes:
        return None
    rule = next((each.rule for each in diagnosis.chosen if each.rule), equation.name)
    conditions = tuple(each.condition for each in diagnosis.chosen if each.condition)
    verdict: Verdict = "right-if" if conditions else "right"
    summary = f"It follows {rule} on all {caller.checked} samples, designed and searched."
    if rule != equation.name:
        verdict, summary = "different-rule", f"{summary} The claim was {equation.name}."
    return Report(verdict, rule, summary, conditions=conditions, not_exercised=(_UNSEEN,))


def _under_own_clause(equation: Equation, finding: Finding) -> Finding:
    if finding.fault not in (MISSHAPEN, MIXED_SAMPLES, WRONG_RESULT):
        return finding
    return replace(finding, fault=replace(finding.fault, clause=equation.clause))

"""From a batched function's answers to its faults."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from qoracle.oracle.batches.calls import Caller
from qoracle.oracle.batches.equation import Case, Equation, Sample
from qoracle.oracle.batches.findings import finding
from qoracle.oracle.faults import Fault
from qoracle.oracle.faults.batches import MIXED_SAMPLES, WRONG_RESULT
from qoracle.oracle.faults.behaviour.choices import Variation, clearest, simplest_fit, varied
from qoracle.oracle.report import Finding


@dataclass(frozen=True)
class Diagnosis:
    """The faults found, and the variations that explain the answers, legitimate ones included."""

    findings: tuple[Finding, ...]
    chosen: tuple[Variation, ...] = ()


def explains(hypothesis: Any, sample: Sample) -> bool:
    """A hypothesis that cannot even be computed on a sample does not explain it."""
    try:
        return sample.agrees(hypothesis.row(sample.case, sample.row))
    except (ArithmeticError, IndexError, ValueError):
        return False


def diagnose(caller: Caller, samples: Sequence[Sample]) -> Diagnosis:
    """Known faults first, then a fault of a known class, then anything else, found by search."""
    equation = caller.equation
    variations = [*equation.variations, *equation.fitted(samples)]
    chosen = simplest_fit(equation.textbook, variations, samples, explains, most=3)
    if chosen is None:
        return _by_suspicion(caller, samples, variations)
    if findings := _named(equation, chosen, samples):
        return Diagnosis(findings, chosen)
    hypothesis = varied(equation.textbook, chosen)
    if caller.misshapen or not samples:
        return Diagnosis((), chosen)
    departure = _search(caller, lambda sample: sample.is_right or explains(hypothesis, sample))
    return Diagnosis(finding(equation, WRONG_RESULT, departure) if departure else (), chosen)


def _named(
    equation: Equation, chosen: Sequence[Variation], samples: Sequence[Sample]
) -> tuple[Finding, ...]:
    hypothesis = varied(equation.textbook, chosen)
    wrong = [sample for sample in samples if not sample.is_right]
    findings: list[Finding] = []
    for variation in chosen:
        sample = clearest(
            variation, chosen, wrong, lambda some, s: explains(varied(equation.textbook, some), s)
        )
        if variation.fault and sample:
            findings += finding(equation, variation.fault, sample, hypothesis)
    return tuple(findings)


def _by_suspicion(
    caller: Caller, samples: Sequence[Sample], variations: Sequence[Variation]
) -> Diagnosis:
    equation = caller.equation
    cures = list(_cures(caller, samples))
    for most in (0, 1, 2):
        for fault, cured in cures:
            chosen = simplest_fit(equation.textbook, variations, cured, explains, most)
            if chosen is not None:
                hypothesis = varied(equation.textbook, chosen)
                left = [s for s in samples if not (s.is_right or explains(hypothesis, s))]
                suspected = finding(equation, fault, left[0]) if left else ()
                return Diagnosis((*suspected, *_named(equation, chosen, cured)), chosen)
    first = next(sample for sample in samples if not sample.is_right)
    departure = _search(caller, lambda sample: sample.is_right) or first
    return Diagnosis(finding(equation, WRONG_RESULT, departure))


def _cures(caller: Caller, samples: Sequence[Sample]) -> Iterator[tuple[Fault, list[Sample]]]:
    """Each suspected fault, with the answers to the same cases once it is hidden."""
    equation = caller.equation
    cases = [sample.case for sample in samples if sample.row == 0]
    hidden = [(each.fault, [each.hide(case) for case in cases]) for each in equation.suspicions]
    if not equation.couples_samples:
        hidden.insert(0, (MIXED_SAMPLES, [equation.alone(s.case, s.row) for s in samples]))
    for fault, changed in hidden:
        cured = [sample for case in changed for sample in caller.samples(case)]
        if len(cured) == len(samples):
            yield fault, cured


def _search(caller: Caller, is_fine: Callable[[Sample], bool]) -> Sample | None:
    from qoracle.oracle.search import smallest_departure

    def departure(case: Case) -> Sample | None:
        return next((sample for sample in caller.samples(case) if not is_fine(sample)), None)

    return smallest_departure(caller.equation.searched(), departure, examples=60, seconds=2.0)

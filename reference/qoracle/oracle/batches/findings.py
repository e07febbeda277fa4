"""The findings of a batched check, each with its witness."""

from dataclasses import replace
from typing import Any

import numpy as np

from qoracle.oracle.batches.equation import Case, Equation, Sample
from qoracle.oracle.faults import Fault
from qoracle.oracle.faults.batches import MISSHAPEN
from qoracle.oracle.faults.behaviour.worked import arithmetic, traced
from qoracle.oracle.judging.verify import verified_value
from qoracle.oracle.report import Finding, Witness
from qoracle.oracle.results import Floats


def finding(
    equation: Equation, fault: Fault, sample: Sample, hypothesis: Any = None
) -> tuple[Finding, ...]:
    """The sample's worst entry, with the arithmetic of the hypothesis that explains it, if any."""
    case, row = sample.case, sample.row
    column = int(np.nan_to_num(np.abs(sample.observed - sample.required), nan=np.inf).argmax())
    shown = {name: traced(value) for name, value in case.items()}

    def worked(by: Any) -> str:
        return "" if by is None else arithmetic(by.row(shown, row)[column])

    own = {k: v[row] if k in equation.batched else v for k, v in case.items()}
    summary = ", ".join(f"{name} {_text(value)}" for name, value in own.items())
    size = equation.size(case)
    witness = Witness(
        place=f"result[{row}, {column}]" if equation.has_rows else f"result[{row}]",
        summary=summary + (f"; in a batch of {size}" if size > 1 else ""),
        inputs={**case, "sample": row, **({"column": column} if equation.has_rows else {})},
        required=float(sample.required[column]),
        observed=float(sample.observed[column]),
        required_arithmetic=worked(equation.textbook),
        observed_arithmetic=worked(hypothesis),
    )
    found = verified_value(fault, witness, sample.tolerance)
    return (found,) if found else ()


def shape_finding(
    equation: Equation, case: Case, required: Floats, observed: Floats
) -> tuple[Finding, ...]:
    """The witness counts the numbers returned, or the rows if only the layout is wrong."""
    wanted = required.shape if equation.has_rows else required.shape[:1]
    axes = slice(1) if observed.size == required.size else slice(None)
    witness = Witness(
        place="result size",
        summary=f"shape {observed.shape} for a batch of {len(required)}, not {wanted}",
        inputs=case,
        required=int(np.prod(wanted[axes])),
        observed=int(np.prod(observed.shape[axes])),
        required_arithmetic=" × ".join(map(str, wanted[axes])) * (len(wanted[axes]) > 1),
        observed_arithmetic=" × ".join(map(str, observed.shape[axes])) * (observed.ndim > 1),
    )
    if witness.required == witness.observed:
        # Only the number of axes is wrong.
        witness = replace(
            witness,
            place="result axes",
            required=len(wanted),
            observed=observed.ndim,
            required_arithmetic="",
            observed_arithmetic="",
        )
    found = verified_value(MISSHAPEN, witness)
    return (found,) if found else ()


def _text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    return str(value) if isinstance(value, bool) else f"{value:.10g}"

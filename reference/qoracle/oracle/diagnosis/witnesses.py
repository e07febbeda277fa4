"""Turning a departure into a witness, with the arithmetic of both values."""

from dataclasses import replace
from typing import Any

import numpy as np

from qoracle.oracle.diagnosis.fitting.fit import Fit
from qoracle.oracle.diagnosis.fitting.schedules import StepSizes
from qoracle.oracle.diagnosis.forms.hypothesis import Hypothesis
from qoracle.oracle.diagnosis.structure.ledger import Ledger
from qoracle.oracle.inference.evidence.trace import Flags, Steps, Trace
from qoracle.oracle.report import Witness


def number(value: float) -> str:
    """A number as a witness shows it."""
    return f"{value + 0.0:.6g}"


def pair_name(ledger: Ledger, cell: int) -> str:
    """`Q(3, 1)`."""
    state, action = divmod(cell % ledger.size, ledger.width)
    return f"Q({ledger.trace.states[state]}, {ledger.trace.actions[action]})"


def step_witness(trace: Trace, step: int, required: float, observed: float, **text: str) -> Witness:
    """A witness at one step, with the transition as its inputs."""
    steps: Steps = trace.steps
    known = steps.next_state[step] >= 0
    inputs: dict[str, Any] = {
        "state": str(trace.states[steps.state[step]]),
        "action": str(trace.actions[steps.action[step]]),
        "reward": float(steps.reward[step]),
        "next_state": str(trace.states[steps.next_state[step]]) if known else "unknown",
    }
    shown = {**inputs, "reward": number(inputs["reward"])}
    words = [f"{name.replace('_', ' ')} {value}" for name, value in shown.items()]
    flags = {name: bool(getattr(steps, name)[step]) for name in ("terminated", "truncated")}
    words += [name for name, is_set in flags.items() if is_set]
    words += ["the episode's last step"] * bool(steps.unsure[step])
    count = int(steps.number[step])
    summary = ", ".join(words) + (f" ({trace.setting})" if trace.setting else "")
    inputs = {"step": count, trace.unit: count, **inputs, **flags}
    return Witness(f"{trace.unit} {count}", summary, inputs, required, observed, **text)


def cell_witness(ledger: Ledger, step: int, reason: str) -> Witness:
    """A step that changed a cell which it should have left alone."""
    name, old, new = pair_name(ledger, int(ledger.cell[step])), ledger.old[step], ledger.new[step]
    words = {"required_arithmetic": f"{name}, unchanged {reason}", "observed_arithmetic": name}
    return step_witness(ledger.trace, step, float(old), float(new), **words)


def update_witness(
    observed: Fit, required: Fit, among: Flags, *, explained: bool = True
) -> Witness:
    """The first of these updates, preferring one whose step size is pinned down."""
    first = int(np.argmax(among * 2 + (among & observed.tight)))
    one = observed.updates.where(np.array([first]))
    observed, required = observed.on(one), required.on(one)
    alpha = _alpha_used(observed, explained)
    if required.step_sizes is observed.step_sizes:
        required = replace(required, step_sizes=StepSizes.fixed(alpha))
    needed = required.prediction
    choice = required.nearest[0]
    value = float(needed.base[0, choice] + required.alpha[0] * needed.drive[0, choice])
    witness = step_witness(
        one.ledger.trace,
        int(one.index[0]),
        value,
        float(one.new[0]),
        required_arithmetic=_arithmetic(required, required.alpha[0]),
        observed_arithmetic=_arithmetic(observed, alpha) if explained else "",
    )
    row = one.next_row[0]
    inputs = {**witness.inputs, "old_value": float(one.old[0]), "next_values": row.tolist()}
    summary = witness.summary
    differs = observed.hypothesis.successor is not required.hypothesis.successor or not explained
    if differs and len(row) <= 8 and not one.terminal[0]:
        summary += f"; the next row is [{', '.join(map(number, row))}]"
    return replace(witness, inputs=inputs, summary=summary)


def mended_witness(fit: Fit, mended: Hypothesis, right: Hypothesis) -> Witness | None:
    """Where one mend changes the update, and if possible where it is the only one needed."""
    shown = fit.under(mended).departs & fit.fits
    if not shown.any():
        return None
    whole = fit.under(right)
    only = shown & np.isclose(
        fit.under(mended).prediction.drive[:, 0], whole.prediction.drive[:, 0]
    )
    return update_witness(fit, whole, only if only.any() else shown)


def _alpha_used(fit: Fit, explained: bool) -> float:
    p, choice = fit.prediction, fit.nearest[0]
    if not explained or not p.drive[0, choice] or fit.hypothesis.arithmetic.bounds:
        return float(fit.alpha[0])
    implied = (fit.updates.new[0] - p.base[0, choice]) / p.drive[0, choice]
    return float(np.clip(implied, fit.alpha_bounds[0][0], fit.alpha_bounds[1][0]))


def _arithmetic(fit: Fit, alpha: float) -> str:
    p, hypothesis, u = fit.prediction, fit.hypothesis, fit.updates
    choice = min(fit.nearest[0], p.next_value.shape[1] - 1)
    value, gamma = p.next_value[0, choice], fit.given["gamma"]
    if u.horizon > 1:
        gamma **= hypothesis.discounting.of_bootstrap(u.length, u.horizon)[0]
    ends = hypothesis.future == "zero" or (hypothesis.future == "by the flag" and u.terminal[0])
    return hypothesis.arithmetic.text.format(
        q=number(u.old[0]),
        o=number(p.terms.other[0, 0]),
        a=number(alpha),
        r=number(p.terms.reward[0, 0]),
        g=number(gamma),
        v=number(value),
        f="" if ends else f" + {number(gamma)} × {number(value)}",
    ).replace("- -", "+ ")

"""What measured numbers mean, with and without a claim."""

import math

from qoracle.oracle.claim import Claim
from qoracle.oracle.faults import Fault, arithmetic, targets
from qoracle.oracle.faults.behaviour.bootstrap import DISCOUNTS

_LOOKS_LIKE_GAMMA = {0.0: targets.NO_BOOTSTRAP, 1.0: targets.GAMMA_MISSING}
_OTHER_READING = {
    targets.DISCOUNTED_REWARD: "the rewards are scaled on purpose, by a factor that equals γ",
    arithmetic.BRACKET_DISCOUNTS_OLD: "the step size is αγ, the discount is 1, and the rewards "
    "are scaled by 1/γ",
}
# Measured numbers are rounded to four digits where that fits as well.
_CLOSE = 1e-3


def both_readings(fault: Fault, claim: Claim) -> str | None:
    """The condition for a fault that right code with other numbers mimics, under no claim."""
    if fault not in _OTHER_READING or claim.alpha is not None or claim.gamma is not None:
        return None
    return _right_if(_OTHER_READING[fault], fault)


def gamma_readings(gamma: float) -> list[str]:
    """The condition for a γ that is not claimed, where a fault would give the same."""
    fault = _LOOKS_LIKE_GAMMA.get(gamma)
    return [_right_if(f"γ is meant to be {gamma:g}", fault)] if fault else []


def _right_if(reading: str, fault: Fault) -> str:
    return (
        f"It is right if {reading}. Otherwise {fault.message} [{fault.id}]; "
        "`--alpha` and `--gamma` tell the two apart."
    )


def gamma_fault(gamma: float, alpha: float, claimed: float) -> Fault:
    """What it means that the code has this γ, and not the claimed one."""
    if gamma in _LOOKS_LIKE_GAMMA:
        return _LOOKS_LIKE_GAMMA[gamma]
    if math.isclose(gamma * alpha, claimed, rel_tol=_CLOSE) and gamma > 1:
        return arithmetic.OUTSIDE_BRACKET
    for each in DISCOUNTS:
        # A short number is likelier to have been typed than to have been computed.
        if each.fault and round(gamma, 2) != gamma and abs(each.behaviour(claimed) - gamma) < 1e-6:
            return each.fault
    return arithmetic.mismatch("γ", gamma, claimed)


def alpha_fault(alpha: float, claimed: float) -> Fault:
    """What it means that the code has this constant α, and not the claimed one."""
    if math.isclose(alpha, 1, rel_tol=_CLOSE):
        return arithmetic.ALPHA_MISSING
    if math.isclose(alpha, 1 - claimed, rel_tol=_CLOSE):
        return arithmetic.ALPHA_SWAPPED
    return arithmetic.mismatch("α", alpha, claimed)

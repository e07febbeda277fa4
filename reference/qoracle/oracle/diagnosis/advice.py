"""Why a run with a right rule may still not have reached Q*."""

from collections.abc import Iterator

import numpy as np

from qoracle.oracle.diagnosis.behaviour import Behaviour
from qoracle.oracle.diagnosis.fitting.fit import Fit
from qoracle.oracle.diagnosis.fitting.schedules import CONSTANT
from qoracle.oracle.diagnosis.grouping import group_numbers
from qoracle.oracle.inference.evidence.trace import Flags, Indices, Steps, Trace

_LARGE_ALPHA = 0.5
_LONG_SILENCE = 200


class Coverage:
    """How often each pair of one run was tried, and whether its outcomes vary."""

    def __init__(self) -> None:
        self.visits: Indices = np.zeros((0, 0), np.intp)
        self.legal: Flags = np.zeros((0, 0), bool)
        self.is_stochastic = False
        self.trace: Trace | None = None

    def watch(self, trace: Trace) -> None:
        """Add a trace. Of several probes only the first counts."""
        if trace.designed and self.trace is not None:
            return
        steps, shape = trace.steps, (len(trace.states), len(trace.actions))
        visits = np.bincount(steps.state * shape[1] + steps.action, minlength=shape[0] * shape[1])
        earlier = trace.visits_before if trace.visits_before is not None else 0
        self.visits = visits.reshape(shape) + earlier
        legal = np.ones(shape, bool)
        if trace.continues:
            known = self.legal[: shape[0], : shape[1]]
            legal[: known.shape[0], : known.shape[1]] = known
        if trace.consults_mask is not False:
            legal[steps.state] = steps.legal
        self.legal, self.trace = legal, trace
        self.is_stochastic = self.is_stochastic or (not trace.continues and _outcomes_vary(steps))


def advice(coverage: Coverage, behaviour: Behaviour, fit: Fit) -> Iterator[str]:
    """One sentence for each setting that stands in the way."""
    visits = coverage.visits
    offered = np.ones(visits.shape, bool)
    offered[: len(coverage.legal)] = coverage.legal[: len(visits)]
    offered &= visits.any(axis=1, keepdims=True)
    gaps = list(_gaps(coverage, offered, fit.step_sizes.first()))
    yield from gaps
    silence = int(np.argmax(np.append(behaviour.latest[::-1], True)))
    if behaviour.explored and silence >= _LONG_SILENCE and gaps:
        yield (
            f"Exploration died: none of the last {silence:,} choices that were read explored. "
            "Decay ε more slowly, or keep a floor under it."
        )
    if behaviour.chose_worst > max(_LONG_SILENCE, 0.6 * behaviour.steps):
        yield "Most actions taken had their row's lowest value. Is `argmin` meant to be `argmax`?"
    yield from _step_size(fit, visits[offered & (visits > 0)], coverage.is_stochastic)


def _gaps(coverage: Coverage, offered: Flags, alpha: float) -> Iterator[str]:
    trace, visits = coverage.trace, coverage.visits
    assert trace is not None
    where = " on the probe" * trace.designed
    # A probe is not the user's model, so only a large gap in it says anything of the settings.
    notable = offered.sum() / 4 if trace.designed else 0
    never = np.argwhere(offered & (visits == 0))
    if len(never) > notable:
        state, action = never[0]
        named = state < len(trace.states)
        example = named and f", such as state {trace.states[state]}, action {trace.actions[action]}"
        yield (
            f"Of the {offered.sum():,} pairs in the states reached{where}, {len(never):,} went "
            f"untried{example or ''}. Their values never changed: explore more, or run longer."
        )
    tried = visits[offered & (visits > 0)]
    rare = int(np.sum((1 - min(alpha, 1)) ** tried > 0.5))
    if rare > max(len(tried) / 10, 2 * notable):
        yield (
            f"Of the {len(tried):,} pairs tried{where}, {rare:,} were tried so rarely that at "
            f"α = {alpha:g} their first value still outweighs all they saw. Run longer, or raise α."
        )


def _step_size(fit: Fit, tried: Indices, is_stochastic: bool) -> Iterator[str]:
    sizes, gamma = fit.step_sizes, fit.given["gamma"]
    alpha, last = sizes.first(), float(sizes.values[-1])
    if sizes.clock == CONSTANT and alpha >= _LARGE_ALPHA and is_stochastic:
        yield (
            f"A constant α = {alpha:g} is large where outcomes are random: each value keeps "
            f"{alpha / (2 - alpha):.0%} of its target's variance. Lower α, or let it decay."
        )
    if last < alpha / 20 and gamma < 1 and len(tried) and fit.updates.horizon == 1:
        travelled = (1 - gamma) * np.median(tried) * np.mean(sizes.values)
        if travelled < 1:
            yield (
                f"α decays too fast for γ = {gamma:g}: it falls to {last:.2g} while the bound on "
                f"a typical pair's error is still {np.exp(-travelled):.0%} of its first. Decay it "
                "more slowly, as 1/n^0.6 does."
            )


def _outcomes_vary(steps: Steps) -> bool:
    pairs = group_numbers(steps.state, steps.action)
    return bool(group_numbers(pairs, steps.next_state, steps.reward).max() > pairs.max())

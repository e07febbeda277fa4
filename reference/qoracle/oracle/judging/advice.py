"""Why a run with a right rule may still not have reached Q*."""

import math
from collections.abc import Iterator
from statistics import median

from qoracle.oracle.judging.learner import Learner

# At this step size a value keeps a third of its target's variance.
_LARGE_ALPHA = 0.5
# Even ε = 0.02 would have explored a few times in so many choices.
_LONG_SILENCE = 200


def advice(learner: Learner) -> Iterator[str]:
    """One sentence for each setting that stands in the way."""
    rows = learner.memory.rows[0]
    visits = [cell.visits for row in rows.values() for cell in row.values() if cell.visits]
    if not visits:
        return
    if learner.moved is None:
        yield "No value ever changed, as no reward was met. Explore more, and break ties at random."
    gaps = list(_gaps(learner, visits))
    yield from gaps
    latest = list(learner.acting.latest)[::-1]
    silence = latest.index(True) if True in latest else len(latest)
    if learner.acting.explored and silence >= _LONG_SILENCE and gaps:
        yield (
            f"Exploration died: none of the last {silence:,} choices that were read explored. "
            "Decay ε more slowly, or keep a floor under it."
        )
    yield from _step_size(learner, visits)


def _gaps(learner: Learner, visits: list[int]) -> Iterator[str]:
    memory, name, alpha = (
        learner.memory,
        learner.suspicions.name_of,
        learner.parameters.highest_alpha,
    )
    where = " on the probe" * learner.is_probed
    offered = len(memory.rows[0]) * len(memory.actions)
    # A probe is not the user's model, so only a large gap in it says anything of the settings.
    notable = offered / 4 if learner.is_probed else 0
    is_plain = learner.is_stock() and not memory.has_own_moves and not learner.maxima.is_masked
    if is_plain and offered - len(visits) > notable:
        pairs = (
            (s, a) for s, row in memory.rows[0].items() for a in memory.actions if a not in row
        )
        example = next((f", such as state {name(s)}, action {name(a)}" for s, a in pairs), "")
        yield (
            f"Of the {offered:,} pairs in the states reached{where}, {offered - len(visits):,} "
            f"went untried{example}. Their values never changed: explore more, or run longer."
        )
    if 0 < alpha < 1:
        needed = math.ceil(math.log(0.5) / math.log1p(-alpha))
        rare = sum(times < needed for times in visits)
        if rare > max(len(visits) / 10, 2 * notable):
            yield (
                f"{rare:,} of the {len(visits):,} pairs tried{where} were tried fewer than "
                f"{needed} times, so they are still near their initial value. "
                "Run longer, or raise α."
            )


def _step_size(learner: Learner, visits: list[int]) -> Iterator[str]:
    parameters = learner.parameters
    alpha, last, gamma = parameters.highest_alpha, parameters.alpha, parameters.gamma
    if parameters.schedule() is None and alpha >= _LARGE_ALPHA and learner.memory.outcomes_vary:
        yield (
            f"A constant α = {alpha:g} is large where outcomes are random: each value keeps "
            f"{alpha / (2 - alpha):.0%} of its target's variance. Lower α, or let it decay."
        )
    if last < alpha / 20 and 0 < gamma < 1 and learner.windows.longest == 1:
        travelled = (1 - gamma) * median(visits) * parameters.total_alpha / learner.count
        if travelled < 1:
            yield (
                f"α decays too fast for γ = {gamma:g}: it falls to {last:.2g} while the bound on "
                f"a typical pair's error is still {math.exp(-travelled):.0%} of its first. Decay "
                "it more slowly, as 1/n^0.6 does."
            )

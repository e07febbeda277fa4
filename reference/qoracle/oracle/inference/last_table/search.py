"""Looking for the one-step learner that ends on a given table."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from qoracle.oracle.claim import Claim
from qoracle.oracle.inference.last_table.matching import Candidate, Match, Matcher
from qoracle.oracle.inference.updates import Floats
from qoracle.oracle.inference.variations import (
    ARITHMETICS,
    ENDINGS,
    INVERTED,
    NEXT_VALUES,
    SARSA,
    TARGETS,
)

# Where the fitting starts for each schedule: constant, by visit, by episode, and to a floor.
_SCHEDULES: tuple[dict[str, float], ...] = (
    {},
    {"alpha": 1.0, "power": 0.8},
    {"rate": 1.0},
    {"alpha": 0.6, "rate": 4.0, "floor": 0.15},
)
_FAULTY = [
    each for each in (*ENDINGS, INVERTED, *NEXT_VALUES, *TARGETS, *ARITHMETICS) if each.fault
]
# Every fault is fitted to a run of up to so many steps, and only the likeliest few to a longer one.
_SHORT_RUN, _LIKELIEST = 5_000, 4


def usual(claim: Claim) -> Candidate:
    """Q-learning with the claimed numbers, or else usual ones."""
    gamma = 0.9 if claim.gamma is None else claim.gamma
    return Candidate((), {"alpha": claim.alpha or 0.2, "gamma": gamma})


def search(matcher: Matcher, claim: Claim) -> Match | None:
    """Right learners first, then one fault, then two."""
    nearest: list[Match] = []
    for candidate in _right_learners(matcher, claim):
        nearest.append(matcher.fitted(candidate))
        if nearest[-1].is_exact:
            return nearest[-1]
    # A fault can make a schedule seem nearer than the true constant, so both are followed.
    for base in {id(m): m for m in (nearest[0], min(nearest, key=lambda m: m.distance))}.values():
        for _ in range(2):
            fitted = []
            for candidate in _likely_faults(matcher, base, claim):
                fitted.append(matcher.fitted(candidate))
                if fitted[-1].is_exact:
                    return _without_idle_faults(matcher, fitted[-1])
            base = min(fitted, key=lambda match: match.distance, default=base)
    return None


def _right_learners(matcher: Matcher, claim: Claim) -> Iterator[Candidate]:
    for schedule in _SCHEDULES:
        guess = usual(claim).with_numbers(**schedule)
        if "rate" in schedule:
            guess = guess.with_numbers(rate=schedule["rate"] * 1000 / matcher.episodes)
        for chosen in [(SARSA,), ()] if claim.rule == "sarsa" else [(), (SARSA,)]:
            for terminates in (True, False) if matcher.is_unsure else (True,):
                yield Candidate(chosen, guess.numbers, terminates)
        if not matcher.start_is_known:
            yield guess.with_numbers(start=matcher.start)


def _likely_faults(matcher: Matcher, base: Match, claim: Claim) -> list[Candidate]:
    """The faults that leave least to explain once the numbers may move a little."""
    if matcher.is_spent:
        return []
    slopes, scored, chosen = matcher.slopes(base), [], base.candidate.chosen
    is_short = matcher.steps < _SHORT_RUN
    starts = [base.candidate, base.candidate.with_numbers(**usual(claim).numbers)][: 1 + is_short]
    for each in _FAULTY:
        if all(each.choice != other.choice for other in chosen):
            matches = [matcher.tried(replace(start, chosen=(*chosen, each))) for start in starts]
            if not np.array_equal(matches[0].misses, base.misses):
                scores = [(_left_over(slopes, match), match.candidate) for match in matches]
                scored.append(min(scores, key=lambda score: score[0]))
    scored.sort(key=lambda score: score[0])
    tries_all = is_short and not any(each.fault for each in chosen)
    return [candidate for _, candidate in scored[: None if tries_all else _LIKELIEST]]


def _left_over(slopes: Floats, match: Match) -> float:
    step = np.linalg.lstsq(slopes, match.misses, rcond=None)[0]
    return float(np.linalg.norm(match.misses - slopes @ step))


def _without_idle_faults(matcher: Matcher, match: Match) -> Match:
    """Of two faults, the first may have been picked only for coming near."""
    for each in match.candidate.chosen:
        others = tuple(other for other in match.candidate.chosen if other is not each)
        if (
            each.fault
            and (simpler := matcher.tried(replace(match.candidate, chosen=others))).is_exact
        ):
            return simpler
    return match

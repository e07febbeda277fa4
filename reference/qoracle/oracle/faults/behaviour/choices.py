"""A hypothesis is a set of independent choices, and a fault changes one, so pairs come free."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, TypeVar

from qoracle.oracle.faults import Fault

Observation = TypeVar("Observation")


@dataclass(frozen=True)
class Variation:
    """One choice made otherwise than the textbook makes it.

    Attributes:
        choice: The field of the hypothesis that it sets.
        fault: What is wrong with it. A legitimate variation has a `condition` or a `rule` instead.
        condition: What must be meant, for the code to be right.
        rule: The other rule that it turns the code into.
    """

    choice: str
    behaviour: Any
    fault: Fault | None = None
    condition: str = ""
    rule: str = ""


def varied(textbook: Any, variations: Iterable[Variation]) -> Any:
    """The hypothesis, a frozen dataclass, with these choices changed."""
    return replace(textbook, **{each.choice: each.behaviour for each in variations})


def simplest_fit(
    textbook: Any,
    variations: Sequence[Variation],
    observations: Iterable[Observation],
    explains: Callable[[Any, Observation], bool],
    most: int,
) -> tuple[Variation, ...] | None:
    """The fewest variations that explain every observation. Earlier ones win a tie."""
    ordered = list(observations)
    for count in range(most + 1):
        for chosen in combinations(variations, count):
            if len({each.choice for each in chosen}) < count:
                continue
            hypothesis = varied(textbook, chosen)
            against = (i for i, each in enumerate(ordered) if not explains(hypothesis, each))
            if (refuting := next(against, None)) is None:
                return chosen
            # What refutes one hypothesis tends to refute the next.
            ordered.insert(0, ordered.pop(refuting))
    return None


def clearest(
    variation: Variation,
    chosen: Sequence[Variation],
    observations: Iterable[Observation],
    explained_by: Callable[[Sequence[Variation], Observation], bool],
) -> Observation | None:
    """The first observation that needs the variation, and if possible none of the other chosen."""
    others = [each for each in chosen if each is not variation]
    needing = [each for each in observations if not explained_by(others, each)]
    alone = (each for each in needing if explained_by([variation], each))
    return next(alone, needing[0] if needing else None)

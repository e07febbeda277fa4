"""What the check of one batched function needs to know about its equation."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from qoracle.oracle.faults import Fault
from qoracle.oracle.faults.behaviour.choices import Variation
from qoracle.oracle.results import Floats

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Case = dict[str, Any]
"""The arguments of one call, in order: a list for each batch, and a number for each setting."""


def batch(samples: Iterable[Sequence[Any]], *names: str) -> Case:
    """Samples, each a tuple, as one list for each name. Whole numbers become floats."""
    columns = zip(names, zip(*samples, strict=True), strict=True)
    arrays = {name: np.array(column) for name, column in columns}
    return {k: (v if v.dtype == bool else v.astype(float)).tolist() for k, v in arrays.items()}


def flags_as_floats(arguments: dict[str, Any]) -> dict[str, Any]:
    """As a replay buffer often stores them."""
    flags = {k: v for k, v in arguments.items() if isinstance(v, np.ndarray) and v.dtype == bool}
    return arguments | {name: flag.astype(float) for name, flag in flags.items()}


class Sample(NamedTuple):
    """One row of a call, with what the subject returned for it."""

    case: Case
    row: int
    required: Floats
    observed: Floats
    tolerance: float

    def agrees(self, values: Any) -> bool:
        """Whether the subject returned these values, up to its rounding."""
        pairs = zip(self.observed.tolist(), values, strict=True)
        return all(abs(observed - value) <= self.tolerance for observed, value in pairs)

    @property
    def is_right(self) -> bool:
        """Whether the subject returned what the specification requires."""
        return self.agrees(self.required.tolist())


@dataclass(frozen=True)
class Suspicion:
    """A fault whose form is not known, named if hiding one feature of the input cures it."""

    fault: Fault
    hide: Callable[[Case], Case]


@dataclass(frozen=True)
class Equation:
    """One function of the specification, with its probes and the ways to get it wrong.

    Attributes:
        name: What the report calls the rule.
        batched: The arguments that have an entry for each sample.
        specified: The specification's answer for one sample, in the number type of the case.
        textbook: The hypothesis with no fault. `textbook.row(case, row)` is what it predicts.
        cases: The designed probes, with the plainest samples first.
        searched: Makes the strategy for further cases, so that Hypothesis is imported late.
        fitted: Variations that hold a number, with that number read off the subject's answers.
        has_rows: Whether a sample's result is a row of numbers rather than one.
        couples_samples: Whether a sample's result rightly depends on the others.
        is_loss: Whether the mean or the sum over the batch may be returned instead.
        other_calling: Another usual way to pass the arguments.
    """

    name: str
    clause: str
    batched: tuple[str, ...]
    specified: Callable[[Case, int], Sequence[Any]]
    textbook: Any
    variations: Sequence[Variation]
    cases: Sequence[Case]
    searched: "Callable[[], SearchStrategy[Case]]"
    fitted: Callable[[Sequence[Sample]], Iterable[Variation]] = lambda samples: ()
    suspicions: Sequence[Suspicion] = ()
    has_rows: bool = False
    couples_samples: bool = False
    is_loss: bool = False
    other_calling: Callable[[dict[str, Any]], dict[str, Any]] | None = None

    def size(self, case: Case) -> int:
        """The number of samples."""
        return len(case[self.batched[0]])

    def alone(self, case: Case, row: int) -> Case:
        """A batch that holds just one of the samples."""
        return case | {name: [case[name][row]] for name in self.batched}


def sample_of(case: Mapping[str, Any], row: int, *names: str) -> list[Any]:
    """One sample's entries of the named batches."""
    return [case[name][row] for name in names]

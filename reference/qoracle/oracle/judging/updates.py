"""A recorded write, read as a backup: its α, γ and reward, and the values it looks ahead to."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from qoracle.oracle.evidence import Backup
from qoracle.oracle.judging.experience import Step
from qoracle.oracle.judging.forms import Form
from qoracle.oracle.judging.shapes import Node, worked
from qoracle.oracle.judging.verify import number

# `Read._make` would check the length, and take twice as long.
_new = tuple.__new__
_OF_SEVERAL_STATES = frozenset(("across", "cells", "rows", "table"))


class Read(NamedTuple):
    """A value that came from the table: a cell, or a summary of a row.

    Attributes:
        operator: `cell`, `max`, `min`, `mean`, `sum`, `median`, or `index` for a best action. A
            summary over several states is `across` one action, of other `cells`, or of the `table`.
        actions: Those that were consulted, or None for all the row's positions.
        floor: The best constant that competed with the row.
    """

    side: int
    state: int
    action: int | None
    operator: str
    value: float
    actions: Sequence[int] | None = None
    values: Sequence[float] | None = None
    floor: float | None = None

    def row(self) -> dict[int, float]:
        """The values that were consulted, by action."""
        if self.values is None:
            return {} if self.action is None else {self.action: self.value}
        pairs = zip(self.actions or range(len(self.values)), self.values, strict=True)
        return {action: value for action, value in pairs if value == value}


@dataclass(slots=True, eq=False, init=False, kw_only=True)
class Update(Backup):
    """A backup whose operands are those that the code used, with what is known of their origin.

    Attributes:
        held: What the cell held just before, or None if the table did not have it yet.
        read: What it read of the next state, even if a mask then zeroed it.
        next_state: The key of that row, if it read only one.
        reward: All of the target that is not the next state's value.
        kept: The weight of the old value.
        latest: The last step before it.
        paid: The first and the last of the steps whose rewards are known to be in it.
        step, last: The step that it learns from, and the one that it bootstraps after.
        is_first: No earlier update of this learner came from the same step.
        spread: Where one error moves many cells: each one's step size, old value and new value.
    """

    form: Form
    side: int
    held: float | None
    numbers: Sequence[float]
    reads: Sequence[Read]
    read: Read | None
    next_state: int | None
    reward: float
    kept: float
    latest: Step | None
    paid: tuple[Step | None, Step | None]
    turns: int
    passes: tuple[int, ...]
    is_of_a_reset: bool
    count: int
    clock: int
    step: Step | None
    last: Step | None
    is_first: bool
    is_linked: bool
    is_misplaced: bool
    is_balanced: bool
    bootstrapping: Backup | None
    after_is_explained: bool
    spread: dict[tuple[Hashable, Hashable], tuple[float, float, float]] | None

    def __init__(
        self, record: Any, form: Form, latest: Step | None, paid: tuple[Step | None, Step | None]
    ) -> None:
        (
            _,
            _,
            self.side,
            self.state,
            self.action,
            held,
            self.after,
            _,
            numbers,
            reads,
            mark,
            _,
            self.turns,
            self.passes,
        ) = record
        self.form, self.held, self.numbers, self.latest, self.paid = (
            form,
            held,
            numbers,
            latest,
            paid,
        )
        self.is_of_a_reset = mark < 0
        self.reads = (
            (_new(Read, reads[0]),) if len(reads) == 1 else [_new(Read, read) for read in reads]
        )
        self.step = self.last = self.transition = self.spread = self.weights = self.trace = None
        self.terminated = self.is_first = self.is_linked = self.is_misplaced = False
        self.after_is_explained, self.bootstrapping = False, None
        self.better, self.source, self.basis, self.resolution = max, form.source, "observed", 0.0
        self.before = before = numbers[form.olds[0].index] if form.olds else held or 0.0
        try:
            kept, shared, constant, weights = form.weights(numbers)
        except ZeroDivisionError:
            kept, shared, constant, weights = 0.0, 1.0, self.after, (0.0,) * len(form.nexts)
        self.kept = kept
        # Subtracting from 1 loses digits, so the code's own α is taken where it is the same.
        is_shared = abs(1 - kept - shared) < 1e-7 * abs(shared) + 1e-15
        self.step_size = alpha = shared if is_shared else 1 - kept
        self.is_balanced = is_shared or not form.shared
        self.take_target(alpha, constant, weights)
        if form.subtracts is not None and (estimate := self.value_of(form.subtracts)) != before:
            self.trace = 1.0, estimate

    def take_target(self, alpha: float, constant: float, weights: Sequence[float]) -> None:
        """Work out the reward and γ, given the step size."""
        self.reward = reward = constant / alpha if alpha else 0.0
        self.rewards = (reward,)
        if not weights:
            self.read, self.next_state, self.discount, self.next_values = None, None, 0.0, ()
            return
        leaf = self.form.nexts[0]
        self.read = read = self.reads[leaf.index] if leaf.kind == "read" else self.read_of(leaf)
        self.next_state = None if read.operator in _OF_SEVERAL_STATES else read.state
        total = weights[0] if len(weights) == 1 else sum(weights)
        self.discount = total / alpha if alpha else 0.0
        if len(weights) > 1:
            self.next_values = [self.value_of(leaf) for leaf in self.form.nexts]
            self.weights = [weight / total if total else 0.0 for weight in weights]
        elif (
            read.values
            and read.floor is None
            and read.operator in ("max", "min")
            and read.value == read.value
        ):
            values = read.values
            self.next_values = (
                values if (whole := sum(values)) == whole else list(read.row().values())
            )
            if read.operator == "min":
                self.better = min
        else:
            self.next_values = (read.value,)

    def read_of(self, leaf: Node) -> Read:
        """The cell that is written may be read as the next state's, on a self-loop."""
        if leaf.kind == "read":
            return self.reads[leaf.index]
        return Read(self.side, self.state, self.action, "cell", self.numbers[leaf.index])  # type: ignore[arg-type]

    def value_of(self, leaf: Node) -> float:
        """A leaf's number."""
        return self.reads[leaf.index].value if leaf.kind == "read" else self.numbers[leaf.index]

    def arithmetic(self) -> str:
        """What the code computed, with the numbers filled in."""
        if self.spread is not None or not self.form.tree.children:
            return ""
        return worked(self.form.tree, lambda leaf: number(self.value_of(leaf)))

    def with_operands(self, **required: Any) -> Backup:
        """The same write, with some operands as the rule calls for them."""
        fields = {name: getattr(self, name) for name in Backup.__slots__}
        if "next_values" in required:
            fields["weights"] = None
        return Backup(**fields | required)

    def unchanged(self) -> Backup:
        """The same write, to a cell that should have been left alone."""
        before = self.before if self.held is None else self.held
        return self.with_operands(before=before, step_size=0.0, trace=None)

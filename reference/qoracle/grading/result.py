"""What `grade` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from qoracle.model.tables import Number
from qoracle_spec.mdp import Action, State


@dataclass(frozen=True)
class WorstCell:
    """Where the table is furthest from the truth. A V table's cell has no action."""

    state: State
    action: Action | None
    found: Number
    optimal: Number


@dataclass(frozen=True)
class Mistake:
    """A state in which the table's policy may take an action that is not optimal.

    Attributes:
        action: The worst of the table's choices.
        tied: Whether the table rates another action as highly.
        cost: V*(s) − Q*(s, action): what taking it once loses, with optimal play afterwards.
        loss: V*(s) − V^π(s): what following the table's policy from here loses.
    """

    state: State
    action: Action
    tied: bool
    optimal_actions: Sequence[Action]
    cost: Number
    loss: Number


@dataclass(frozen=True)
class Hint:
    """Another fixed point that the table is much nearer to. It is measured in floats.

    Attributes:
        id: `other-gamma` or `sarsa-fixed-point`.
        epsilon: The exploration rate of the ε-greedy policy whose values fit; 0 for Q*.
    """

    id: str
    gamma: float
    epsilon: float
    message: str


@dataclass(frozen=True)
class Grade:
    """How far a table is from the optimum, and what its policy loses.

    Numbers are fractions, or `math.inf`. For a model whose exact values would be impractically
    long they are floats, and `error_bound` is above 0.

    Attributes:
        kind: What the table was read as: `q`, `v` or `policy`.
        value_error: The largest |Q − Q*|, or |V − V*|; None for a policy.
        policy_loss: The largest V*(s) − V^π(s), where π breaks ties in the worst way.
        start_loss: That loss averaged over the model's starts; None if it has none.
        mistakes: One for each wrong state, in the model's order.
        errors: Each counted state's own value error; empty for a policy.
        losses: Each counted state's own policy loss.
        actions: The table's choices in each counted state.
        masked: Whether only the actions of a mask were legal.
    """

    kind: str
    gamma: Fraction
    value_error: Number | None
    policy_loss: Number
    start_loss: Number | None
    worst_cell: WorstCell | None
    tolerance: Fraction | None
    error_bound: float
    hints: Sequence[Hint]
    notes: Sequence[str]
    mistakes: Sequence[Mistake] = field(repr=False)
    errors: Mapping[State, Number] = field(repr=False)
    losses: Mapping[State, Number] = field(repr=False)
    actions: Mapping[State, Sequence[Action]] = field(repr=False)
    action_names: Mapping[Action, str] = field(repr=False)
    masked: bool = False

    @property
    def wrong_states(self) -> list[State]:
        """The states in which the policy may take an action that is not optimal."""
        return [mistake.state for mistake in self.mistakes]

    @property
    def policy_optimal(self) -> bool:
        """Whether the policy loses nothing, however its ties are broken."""
        return self.policy_loss == 0 and not self.mistakes

    @property
    def within_tolerance(self) -> bool:
        """Whether the value error is certainly at most the tolerance, if one was given."""
        if self.tolerance is None or self.value_error is None:
            return True
        return self.value_error <= self.tolerance - Fraction(self.error_bound)

    @property
    def passed(self) -> bool:
        """Whether `qoracle grade` would exit with 0."""
        return self.policy_optimal and self.within_tolerance

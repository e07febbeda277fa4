"""What `learn` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from qoracle.learning.settings import Settings
from qoracle_spec.mdp import Action, State

Real = Fraction | float
Table = Mapping[State, Mapping[Action, Real]]


@dataclass(frozen=True)
class Update:
    """One change to one cell.

    Attributes:
        step: The step after which it was made. Replay and returns make several after one step.
        action: None in prediction, where a cell is a state.
        table: In Double Q-learning, which of the two was updated: `A` or `B`.
        next_value: What the target bootstraps from: in Q-learning, the next row's maximum.
    """

    step: int
    state: State
    action: Action | None
    table: str | None
    next_value: Real
    target: Real
    td_error: Real
    step_size: Real
    old_value: Real
    new_value: Real


@dataclass(frozen=True)
class Score:
    """How a table compares with the truth after some steps. Prediction has no policy to lose."""

    step: int
    value_error: Real
    policy_loss: Real | None
    policy_optimal: bool | None


@dataclass(frozen=True)
class Run:
    """A finished run. Where there is no truth to compare with, the comparisons are None.

    Attributes:
        exact: Whether the values are fractions.
        arithmetic: Which numbers were used, and why.
        q: None in prediction. In Double Q-learning it is the mean of the two tables.
        v: What prediction learned; otherwise None.
        unvisited: The pairs that can be reached and were never taken.
        value_error: The distance to Q*, or in prediction to the behaviour's V.
        policy_optimal: Whether the greedy policy loses nothing, however its ties are broken.
        optimal_since: The step from which every greedy action stayed optimal. It is None unless
            that held for the last fifth of the run, since a shorter spell may be luck.
        optimal_for: The number of steps, at the end of the run, after which they were all optimal.
        tables: The table after each episode, shaped as `q` or `v`.
        learn_seconds: Leaves out imports, compilation, solving, grading and writing.
    """

    settings: Settings
    exact: bool
    arithmetic: str
    q: Table | None
    v: Mapping[State, Real] | None
    steps: int
    episodes: int
    visits: Mapping[State, Mapping[Action, int]]
    learn_seconds: float
    unvisited: Sequence[tuple[State, Action]] = ()
    value_error: Real | None = None
    policy_loss: Real | None = None
    policy_optimal: bool | None = None
    optimal_since: int | None = None
    optimal_for: int | None = None
    trace: Sequence[Update] = ()
    tables: Sequence[Table | Mapping[State, Real]] = ()
    curve: Sequence[Score] = ()
    notes: Sequence[str] = ()

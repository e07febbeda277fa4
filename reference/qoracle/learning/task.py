"""What a learner is set to learn: states and actions, with a model, an environment or both."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import product
from math import prod
from typing import Any, TypeVar

import numpy as np

from qoracle.formats.cell_text import label_cells
from qoracle.formats.load import load
from qoracle.grading.matching import Labels
from qoracle.model.packed import Indices, PackedMdp, pack
from qoracle.model.runs import run_numbers
from qoracle_spec.errors import InputError
from qoracle_spec.mdp import Action, State

T = TypeVar("T")

MAX_PAIRS_WITHOUT_MODEL = 10_000_000


@dataclass(frozen=True, eq=False)
class Task:
    """States own runs of pairs, as in `PackedMdp`.

    Attributes:
        model: None for an environment that does not publish its transitions.
        env: The environment to step, in a live run.
        time_limit: The environment's own, if it has one.
    """

    states: Sequence[State]
    state_labels: Sequence[State]
    action_labels: Sequence[Action]
    first_pair: Indices
    pair_action: Indices
    model: PackedMdp | None
    env: Any
    time_limit: int | None
    notes: Sequence[str]

    @property
    def pairs(self) -> int:
        """The number of legal pairs."""
        return len(self.pair_action)

    @property
    def is_deterministic(self) -> bool:
        """Whether every action is known to have one outcome."""
        return self.model is not None and len(self.model.next_state) == self.pairs

    @cached_property
    def state_of(self) -> Indices:
        """Each pair's state."""
        return run_numbers(self.first_pair)

    @cached_property
    def pair_labels(self) -> Sequence[tuple[State, Action]]:
        """Each pair's state and action."""
        indices = zip(self.state_of.tolist(), self.pair_action.tolist(), strict=True)
        return [(self.states[state], self.action_labels[action]) for state, action in indices]

    def table(self, cells: Iterable[T]) -> dict[State, dict[Action, T]]:
        """A value for each pair, as rows by label."""
        rows: dict[State, dict[Action, T]] = {state: {} for state in self.states}
        for (state, action), value in zip(self.pair_labels, cells, strict=True):
            rows[state][action] = value
        return rows


def read_task(
    source: Any, env_args: Mapping[str, Any] | None, layout: str | None, start: Any, is_live: bool
) -> Task:
    """The task for anything that `load` reads. A live environment may do without a model."""
    if is_live and (env_args or not hasattr(source, "unwrapped")):
        raise InputError("--live needs gym:ID, or an environment that is already made")
    env = source if is_live else None
    limit = getattr(getattr(source, "spec", None), "max_episode_steps", None)
    try:
        model = pack(load(source, env_args=env_args, layout=layout))
    except InputError as error:
        if not is_live:
            raise
        return _without_model(env, limit, f"Nothing is graded, since {error}.")
    if start is not None:
        index = label_finder(model.states)(str(start))
        if index is None:
            raise InputError(f"--start: the model has no state {str(start)!r} with actions")
        model = replace(model, starts={model.states[index]: Fraction(1)})
    labels = (model.states, model.state_labels, model.action_labels)
    return Task(*labels, model.first_pair, model.pair_action, model, env, limit, model.notes)


def label_finder(labels: Sequence[Any]) -> Callable[[str], int | None]:
    """The index of a label from its text, or from another spelling that only it has."""
    by_text = {str(label): index for index, label in enumerate(labels)}
    by_text |= {cell: index for index, cell in enumerate(label_cells(labels))}
    spellings = Labels("labels", labels)

    def find(text: str) -> int | None:
        # An apostrophe keeps a spreadsheet from taking a label for a formula.
        found = by_text.get(text, by_text.get(text.removeprefix("'")))
        if found is None and (label := spellings.find(text)) is not None:
            return by_text[str(label)]
        return found

    return find


def _without_model(env: Any, limit: int | None, note: str) -> Task:
    from gymnasium.spaces import Discrete, Tuple

    def labels(space: Any) -> range:
        if not isinstance(space, Discrete):
            raise InputError(f"a table needs discrete states and actions, not {space}")
        return range(int(space.start), int(space.start + space.n))

    actions, observed = labels(env.action_space), env.observation_space
    axes = list(map(labels, observed.spaces if isinstance(observed, Tuple) else [observed]))
    if prod(map(len, axes)) * len(actions) > MAX_PAIRS_WITHOUT_MODEL:
        raise InputError(f"the table would have more than {MAX_PAIRS_WITHOUT_MODEL:,} cells")
    states = tuple(product(*axes) if isinstance(observed, Tuple) else axes[0])
    first_pair = np.arange(len(states) + 1) * len(actions)
    pair_action = np.tile(np.arange(len(actions)), len(states))
    return Task(states, states, actions, first_pair, pair_action, None, env, limit, (note,))

"""Models as a transition array and a reward array, in pymdptoolbox's and QuantEcon's layouts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qoracle.model.assemble import OutcomeColumns, numbered_columns
from qoracle.model.coding import code_array
from qoracle.model.limits import MAX_AXES, MAX_FILE_BYTES, MAX_STATES, require_at_most
from qoracle.model.packed import Indices
from qoracle.model.tables import table_number
from qoracle_spec.errors import InputError

LAYOUTS = ("action-first", "state-first")
Array = NDArray[Any]


@dataclass(frozen=True)
class ArrayModel:
    """The arrays that make a model, with the names of its states and actions if it has any.

    Attributes:
        pairs: The state and the action of each row, in QuantEcon's state-action form.
        ends: The states that are terminal, whatever their rows say.
    """

    transitions: Any
    rewards: Any
    pairs: tuple[Any, Any] | None = None
    states: Sequence[Any] | None = None
    actions: Sequence[Any] | None = None
    ends: Sequence[Any] = ()


@dataclass(frozen=True)
class _Rows:
    """A row for each pair, and an entry for each probability that is not 0."""

    state_count: int
    state: Indices
    action: Indices
    reward: Array
    entry_row: Indices
    entry_state: Indices
    entry_probability: Array
    entry_reward: Array


def shape_of(value: Any) -> tuple[int, ...]:
    """The shape of an array, or of nested lists going by their first items."""
    shape: list[int] = []
    while _is_list(value) and len(value):
        shape.append(len(value))
        require_at_most(len(shape), MAX_AXES, "levels of nesting")
        value = next(iter(value))
    return (*shape, *getattr(value, "shape", ()))


def array_columns(model: ArrayModel, layout: str | None) -> OutcomeColumns:
    """The outcomes. A reward of −∞ marks an action as illegal, as it does for QuantEcon."""
    rows = _pair_rows(model) if model.pairs else _product_rows(model, layout)
    states = _labels(model.states, rows.state_count, "states")
    actions = _labels(model.actions, int(rows.action.max()) + 1, "actions")
    legal = ~_where(rows.reward, lambda reward: reward == -inf)
    if model.ends:
        legal &= ~np.isin(rows.state, [_position(end, states) for end in model.ends])
    empty = legal & (np.bincount(rows.entry_row, minlength=len(legal)) == 0)
    # A state whose rows are all 0 is terminal. A lone row of 0 has no agreed meaning.
    acts = np.isin(rows.state, rows.state[legal & ~empty]) | _where(rows.reward, _is_not_zero)
    for row in np.flatnonzero(empty & acts)[:1]:
        raise InputError(
            f"state {states[rows.state[row]]}, action {actions[rows.action[row]]}: the "
            "probabilities sum to 0, not 1; give an illegal action the reward -inf"
        )
    kept = legal[rows.entry_row]
    row = rows.entry_row[kept]
    return numbered_columns(
        (states, actions),
        (rows.state[row], rows.action[row], rows.entry_state[kept]),
        code_array(rows.entry_probability[kept]),
        code_array(rows.entry_reward[kept]),
    )


def _product_rows(model: ArrayModel, layout: str | None) -> _Rows:
    shape = shape_of(model.transitions)
    # Only pymdptoolbox keeps a list of sparse matrices, so that form settles a cube's axes.
    if layout is None and _is_sparse_list(model.transitions) and len(set(shape)) == 1:
        layout = "action-first"
    by_action = _is_action_first(shape, layout)
    states, actions = shape[2], shape[0 if by_action else 1]
    (first, second, after), probability = _entries(model.transitions)
    row = first * shape[1] + second
    outer, inner = np.divmod(np.arange(shape[0] * shape[1]), shape[1])
    state, action = (inner, outer) if by_action else (outer, inner)
    if shape_of(model.rewards) == shape:
        reward, entry_reward = np.zeros(len(state)), _items(model.rewards, first, second, after)
        return _Rows(states, state, action, reward, row, after, probability, entry_reward)
    rewards = _dense(model.rewards)
    if rewards.shape == (states, actions):
        reward = rewards[state, action]
    elif rewards.shape == (actions, states):
        reward = rewards[action, state]
    elif rewards.shape in ((states,), (states, 1), (1, states)):
        reward = rewards.ravel()[state]
    else:
        raise InputError(
            f"the rewards have shape {rewards.shape}, and these transitions need "
            f"{(states, actions)}, {(states,)} or {shape}"
        )
    return _Rows(states, state, action, reward, row, after, probability, reward[row])


def _is_action_first(shape: tuple[int, ...], layout: str | None) -> bool:
    fits = [
        name for name, axis in zip(LAYOUTS, (1, 0), strict=True) if shape[axis:][:1] == shape[2:]
    ]
    if len(shape) != 3 or not fits or 0 in shape:
        raise InputError(
            f"the transitions have shape {shape}, and need (actions, states, states) or "
            "(states, actions, states)"
        )
    if layout is not None and layout not in fits:
        raise InputError(f"transitions of shape {shape} cannot be {layout}")
    if layout is None and len(fits) > 1 and shape[0] > 1:
        raise InputError(
            f"transitions of shape {shape} are ambiguous: give --layout action-first for "
            "P[a, s, s'] (pymdptoolbox), or --layout state-first for P[s, a, s'] (QuantEcon)"
        )
    return (layout or fits[0]) == "action-first"


def _pair_rows(model: ArrayModel) -> _Rows:
    shape, reward = shape_of(model.transitions), _dense(model.rewards)
    state, action = (np.array(_dense(indices).tolist()) for indices in model.pairs or ())
    if len(shape) != 2 or not shape[0] or {reward.shape, state.shape, action.shape} != {shape[:1]}:
        raise InputError("s_indices, a_indices and the rewards need one item for each row of Q")
    whole = state.dtype.kind in "iu" and action.dtype.kind in "iu"
    if not whole or min(state.min(), action.min()) < 0 or state.max() >= shape[1]:
        raise InputError("s_indices and a_indices must be states and actions, counted from 0")
    require_at_most(int(action.max()), MAX_STATES, "actions")
    (row, after), probability = _entries(model.transitions)
    return _Rows(shape[1], state, action, reward, row, after, probability, reward[row])


def _entries(array: Any) -> tuple[tuple[Indices, ...], Array]:
    """Where an array is not 0, and what it holds there. Sparse matrices stay sparse."""
    if hasattr(array, "tocoo"):
        matrix = array.tocoo()
        return (matrix.row.astype(np.intp), matrix.col.astype(np.intp)), matrix.data
    if _is_sparse_list(array):
        places, values = zip(*map(_entries, array), strict=True)
        layer = np.repeat(np.arange(len(values)), list(map(len, values)))
        return (layer, *map(np.concatenate, zip(*places, strict=True))), np.concatenate(values)
    dense = _dense(array)
    indices = np.nonzero(_where(dense, _is_not_zero))
    return indices, dense[indices]


def _items(array: Any, layer: Indices, row: Indices, column: Indices) -> Array:
    """`array[layer, row, column]`, for layers in rising order. Sparse matrices stay sparse."""
    if not _is_sparse_list(array):
        return np.asarray(_dense(array)[layer, row, column])
    parts = [
        np.asarray(array[index].tocsr()[row[layer == index], column[layer == index]]).ravel()
        for index in np.unique(layer)
    ]
    return np.concatenate(parts) if parts else np.zeros(0)


def _is_sparse_list(value: Any) -> bool:
    if not _is_list(value) or not all(hasattr(matrix, "tocoo") for matrix in value):
        return False
    if len({matrix.shape for matrix in value}) > 1:
        raise InputError("the sparse matrices differ in shape")
    return True


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or (
        isinstance(value, np.ndarray) and value.dtype == object and value.ndim == 1
    )


def _dense(value: Any) -> Array:
    shape = shape_of(value)
    require_at_most(8 * prod(shape), MAX_FILE_BYTES, "bytes of array")
    if hasattr(value, "toarray"):
        return np.asarray(value.toarray())
    if not _is_list(value):
        array = np.asarray(value)
        return array.astype(np.int8) if array.dtype == bool else array
    if len(shape) < 2:
        if any(_is_list(item) or isinstance(item, dict) for item in value):
            raise InputError("an array holds something that is not a number")
        return np.array(value, object)
    parts = list(map(_dense, value))
    if len({part.shape for part in parts}) > 1:
        raise InputError("the rows of an array differ in length")
    return np.stack(parts)


def _is_not_zero(number: Any) -> Any:
    return number != 0


def _where(array: Array, test: Callable[[Any], Any]) -> NDArray[np.bool_]:
    """A test of each number, also where the numbers are text or fractions."""
    if array.dtype.kind in "iuf":
        return np.asarray(test(array))
    column = code_array(array.ravel())

    def place(index: int) -> str:
        return f"array item {list(map(int, np.unravel_index(index, array.shape)))}"

    passed = column.read(lambda value: test(table_number(value)), place)
    return np.array(passed, bool)[column.codes].reshape(array.shape)


def _labels(given: Sequence[Any] | None, count: int, things: str) -> Sequence[Any]:
    if given is not None and not len(given) == len(set(given)) == count:
        raise InputError(f"the arrays have {count} {things}, so they need {count} different names")
    return range(count) if given is None else given


def _position(end: Any, states: Sequence[Any]) -> int:
    if end not in states:
        raise InputError(f"the terminal state {end} is not a state")
    return states.index(end)

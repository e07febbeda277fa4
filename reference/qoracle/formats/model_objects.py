"""Models held in Python objects, whether built in code or read from JSON, NumPy or pickle."""

from collections.abc import Hashable, Mapping, Sequence
from io import StringIO
from typing import Any

from qoracle.formats.arrays import ArrayModel, array_columns, shape_of
from qoracle.formats.columns import meaning, spelling
from qoracle.formats.model_csv import read_model_csv
from qoracle.formats.nested import Relabel, nested_rows, record_rows
from qoracle.formats.spelling import assemble_typed
from qoracle.model.assemble import Starts, columns_of
from qoracle.model.labels import plain_label
from qoracle.model.packed import PackedMdp
from qoracle_spec.errors import InputError

_PARTS = {
    **dict.fromkeys(("p", "t", "q", "transitions", "transition", "outcomes"), "transitions"),
    **dict.fromkeys(("transitionmatrix", "transitionprobabilities"), "transitions"),
    "rewardmatrix": "reward",
    "sindices": "s_indices",
    "aindices": "a_indices",
    "states": "states",
    "actions": "actions",
}
_MEANINGS = {
    "reward": "reward",
    "gamma": "gamma",
    "starts": "starts",
    **dict.fromkeys(("ends", "terminated", "done"), "ends"),
}
_QUANTECON = ("R", "Q", "beta", "s_indices", "a_indices")


def object_model(source: Any, layout: str | None, relabel: Relabel = plain_label) -> PackedMdp:
    """The model that an object holds. JSON's keys are all text, so it must `relabel` the rest."""
    if hasattr(source, "iterrows"):
        return read_model_csv(StringIO(source.to_csv(index=False)))
    if all(hasattr(source, name) for name in _QUANTECON):
        source = {name: getattr(source, name) for name in _QUANTECON}
    parts = _named_parts(source) or _array_parts(source) or {"transitions": source}
    transitions, ends = parts["transitions"], _listed(parts.get("ends"))
    if "reward" in parts:
        if layout is None and isinstance(source, Mapping) and "Q" in source:
            layout = "state-first"
        pairs = (parts["s_indices"], parts.get("a_indices")) if "s_indices" in parts else None
        states, actions = (_names(parts.get(things)) for things in ("states", "actions"))
        arrays = ArrayModel(transitions, parts["reward"], pairs, states, actions, ends)
        columns, relabel = array_columns(arrays, layout), plain_label
    elif hasattr(transitions, "shape"):
        raise InputError("a model needs two arrays, named P and R: save both with np.savez")
    else:
        records = isinstance(transitions, list) and all(map(_is_record, transitions))
        rows = record_rows(transitions, relabel) if records else nested_rows(transitions, relabel)
        terminal = set(map(relabel, ends))
        columns = columns_of([row for row in rows if row[0] not in terminal])
    starts = _starts(parts.get("starts"), columns.next_state.values, relabel)
    return assemble_typed(columns, starts, parts.get("gamma"))


def _named_parts(source: Any) -> dict[str, Any] | None:
    """The parts of a dict such as `{"P": ..., "R": ..., "gamma": ...}`, by canonical name."""
    if not isinstance(source, Mapping) or all(map(_is_actions, source.values())):
        return None
    names = {key: _PARTS.get(spelling(key)) or _MEANINGS.get(meaning(key) or "") for key in source}
    if "transitions" not in names.values():
        if any(hasattr(value, "shape") for value in source.values()):
            raise InputError(f"name the arrays P and R, not {', '.join(map(str, source))[:200]}")
        return None
    parts = {}
    for key, name in names.items():
        if name in parts:
            raise InputError(f"it gives the {name} twice, once as {key!r}")
        if name is None and (shape_of(source[key]) or isinstance(source[key], Mapping)):
            raise InputError(f"{key!r} is not a part of a model; remove it if it changes nothing")
        if name is not None and source[key] is not None:
            parts[name] = source[key]
    return parts if "transitions" in parts else None


def _array_parts(source: Any) -> dict[str, Any] | None:
    """The parts of `(P, R)` or `(R, Q)`, with the discount as an optional third item."""
    if not isinstance(source, list | tuple) or len(source) not in (2, 3):
        return None
    first, second = (len(shape_of(item)) for item in source[:2])
    arrays = any(map(_holds_arrays, source[:2])) or min(first, second) in (1, 2)
    if not arrays or max(first, second) != 3:
        return None
    names = ("transitions", "reward") if first == 3 else ("reward", "transitions")
    return dict(zip((*names, "gamma"), source, strict=False))


def _holds_arrays(value: Any) -> bool:
    """Whether it is an array, or pymdptoolbox's list with a matrix for each action."""
    first = value[0] if isinstance(value, list | tuple) and value else value
    return hasattr(value, "shape") or len(getattr(first, "shape", ())) == 2


def _is_actions(value: Any) -> bool:
    return isinstance(value, Mapping) and all(isinstance(v, list | tuple) for v in value.values())


def _is_record(value: Any) -> bool:
    return isinstance(value, Mapping) and len(value) > 4 and not _is_actions(value)


def _listed(value: Any) -> list[Any]:
    """States given as one, as a list, or as true and false for each."""
    plain = tuple(value) if isinstance(value, set | frozenset) else plain_label(value)
    items = [] if plain is None else list(plain) if isinstance(plain, tuple) else [plain]
    if all(isinstance(item, bool) for item in items):
        return [index for index, chosen in enumerate(items) if chosen]
    return items


def _names(value: Any) -> Sequence[Any] | None:
    return _listed(value) if shape_of(value) else None


def _starts(value: Any, states: Sequence[Hashable], relabel: Relabel) -> Starts:
    if isinstance(value, Mapping):
        return {relabel(state): chance for state, chance in value.items()}
    listed = _listed(value)
    starts = list(map(relabel, listed))
    # One number for each state is a distribution, unless the numbers are all the states.
    if len(listed) == len(states) > 1 and set(starts) != set(states):
        numbered = {str(state) for state in states} == set(map(str, range(len(states))))
        return dict(zip(sorted(states, key=int) if numbered else states, listed, strict=True))  # type: ignore[arg-type]
    return starts

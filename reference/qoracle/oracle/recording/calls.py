"""Library calls that pass a table's values on. Each is made as written, and its result is noted."""

from __future__ import annotations

import math
from types import FunctionType, GeneratorType
from typing import Any, Callable

from .. import records
from . import frames
from .choices import CHOICES_ALLOWED, DRAWS_SENT, chosen, drawn
from .notes import (
    ALONG,
    ARRAY,
    CALC,
    CELL,
    CHANGED,
    CONTAINER,
    FRAME,
    NUMBERS,
    OTHER,
    PICKED,
    READ_WEIGHT,
    REDUCED,
    ROOT,
    ROW,
    VIEW,
    WHERE,
    Note,
    note_of,
    noted,
    notes,
    of_rewards,
    types,
)
from .reads import held, item, listed
from .sites import sites, twins
from .stream import stream
from .summaries import of_terms, summary_note
from .tables import table_for
from .vectors import LONGEST_ROW, as_array, dotted, each, element, parts

Call = Callable[..., Any]
Follower = Callable[[int, Any, tuple[Any, ...], dict[str, Any]], Any]
"""Gives a call's result a note, from the site, the result, the arguments and the named ones."""

get = notes.get
_SEQUENCES = (list, tuple)
_ITERATING = (max, min, sum, sorted, list, tuple, math.fsum)


def _following(follow: Follower) -> Call:
    def call(site: int, function: Call, /, *args: Any, **named: Any) -> Any:
        if function in _ITERATING and len(args) == 1:
            if named.get("key") is not None:
                return _by_key(site, function, args[0], named)
            if type(args[0]) in (GeneratorType, map, filter):
                args = (list(args[0]),)
        result = function(*args, **named)
        owner = getattr(function, "__self__", None)
        if owner is not None and types[type(owner)] != OTHER:
            args = (owner, *args)
        elif not args or (
            id(result) in notes and result is not args[0] and function not in _ITERATING
        ):
            return result
        try:
            return follow(site, result, args, named)
        except Exception:
            stream.fail()
            return result

    return call


def _summing(operator: str) -> Follower:
    is_best = operator in ("max", "min")

    def follow(site: int, result: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        first, sort = args[0], types[type(result)]
        if (
            is_best
            and len(args) > 1
            and (types[type(first)] in NUMBERS or not getattr(first, "ndim", 1))
        ):
            note = of_terms(operator, args)
            return result if note is None else noted(result, *note)
        if sort == OTHER and isinstance(result, tuple) and hasattr(result, "indices"):
            follow(site, result[0], args, named)
            return result
        if sort == ARRAY and result.ndim and types[type(first)] == ARRAY:
            axis = named.get("axis", named.get("dim", args[1] if len(args) > 1 else None))
            if (id(first) not in notes and first.ndim < 2) or type(axis) is not int:
                return result
            origin = get(id(first)) or (first, READ_WEIGHT, ROOT, None)
            return noted(result, origin[1], ALONG, operator, first, origin, axis % first.ndim)
        if is_best and isinstance(first, dict):
            return chosen(site, summary_note(operator, _values_of(first)), result, None)
        if sort not in NUMBERS and sort != ARRAY:
            return result
        if named.get("where") is not None and id(first) in notes:
            kept = as_array(named["where"]).ravel().tolist()
            note = READ_WEIGHT, PICKED, operator, [t for t, k in zip(parts(first), kept) if k], None
        elif (note := summary_note(operator, first)) is None:
            return result
        if named.get("weights") is not None and note[1] == PICKED:
            note = *note[:4], (as_array(named["weights"]) / sum(named["weights"])).tolist()
        if is_best and "initial" in named:
            terms = [(result, *note), (named["initial"], 0, 0)]
            note = note[0] + READ_WEIGHT, PICKED, operator, terms, None
        if (
            operator == "sum"
            and len(args) > 1
            and types[type(first)] != ARRAY
            and note[1] == PICKED
        ):
            note = *note[:3], [*note[3], note_of(args[1])], None
        result = noted(result, *note)
        return (
            chosen(site, note, result, None)
            if is_best and note[1] in (REDUCED, PICKED, ALONG)
            else result
        )

    return follow


def _values_of(row: Any) -> Any:
    view = row.values()
    notes[id(view)] = view, READ_WEIGHT, VIEW, row, False
    return view


def _by_key(site: int, function: Call, items: Any, named: dict[str, Any]) -> Any:
    """`max(actions, key=…)` chooses by the values that its key gives."""
    key, scores = named["key"], []
    row = getattr(key, "__self__", None)
    is_lookup = types[type(row)] == CONTAINER and getattr(key, "__name__", "") in (
        "get",
        "__getitem__",
    )

    def noting(action: Any) -> Any:
        score = key(action)
        if is_lookup and types[type(score)] in NUMBERS:
            score = held(row, action, score, types[type(score)])
        scores.append(score)
        return score

    if note_of(items)[2] == VIEW:
        items = each(items)
    result = function(items, **{**named, "key": noting})
    operator = "max" if function is max else "min"
    try:
        if function is sorted:
            return _ranked(site, lambda operator: of_terms(operator, scores), result)
        return chosen(site, of_terms(operator, scores), result, result)
    except Exception:
        stream.fail()
        return result


def _ranked(site: int, summary: Callable[[str], Note | None], result: Any) -> Any:
    """Either end of a ranking may be the choice. What is then played shows which."""
    for twin, operator in zip(twins(site), ("max", "min")):
        chosen(twin, summary(operator), None, None)
    return result


def _choosing(operator: str) -> Follower:
    def follow(site: int, result: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        if getattr(result, "ndim", 0):
            return result
        return chosen(site, summary_note(operator, args[0]), result, result)

    return follow


def _index(site: int, result: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
    """`row.index(max(row))`."""
    note = note_of(args[-1])
    is_best = note[2] in (REDUCED, PICKED) and note[3] in ("max", "min")
    return chosen(site, note[1:], result, result) if is_best else result


def _weighted(site: int, result: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
    """A dot product, of values with their probabilities or of rewards with their discounts."""
    if len(args) != 2 or types[type(result)] not in NUMBERS:
        return result
    return dotted(result, *args)


def _unchanged(site: int, result: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
    """The same values, under another type or in another container."""
    source, note = args[0], note_of(args[0])
    sort, made = types[type(source)], types[type(result)]
    if result is source:
        return result
    if note[2] == ROOT and sort == made:
        table_for(result, note[3])
        return result
    if sort in NUMBERS or (made in NUMBERS and sort == ARRAY):
        if len(args) > 1 and sort == ARRAY:
            return noted(result, READ_WEIGHT, CELL, source, args[1] if len(args) == 2 else args[1:])
        return noted(result, *element(source, note, ())[1:]) if note[1] else result
    is_vector = note[2] == VIEW or (getattr(source, "ndim", 1) == 1 and hasattr(source, "__len__"))
    if made == ARRAY and sort == ARRAY and not is_vector and result.shape == source.shape:
        return noted(result, *note[1:]) if note[2] >= CALC else result
    if not is_vector or len(source) > LONGEST_ROW or isinstance(source, str):
        return result
    if isinstance(source, dict):
        if type(result) is dict and note[2] == ROW:
            result.update({key: item(source, key) for key in source})
        return result
    if type(result) in _SEQUENCES and note[1] and len(result) == len(source):
        if note[2] == VIEW:
            return type(result)(each(source))
        return type(result)(
            [noted(v, *t[1:]) if t[1] else v for v, t in zip(result, parts(source))]
        )
    if made == ARRAY and result.ndim == 1 and len(result) == len(source):
        return listed(result, list(each(source)))
    return result


def _sorted(site: int, result: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
    """The ends of a sorted row are its minimum and its maximum."""
    source = args[-1]
    if "key" in named or result is None or summary_note("max", source) is None or not len(result):
        return result
    if types[type(result)] == FRAME:
        return frames.selected(source, result)
    low, high = min(result), max(result)
    operators = [
        "max" if v == high and at else "min" if v == low else "median"
        for at, v in enumerate(result)
    ]
    if result[0] == high and (named.get("reverse") or len(args) > 1 or len(result) == 1):
        operators[0] = "max"
    ranked = [noted(v, *summary_note(name, source) or ()) for v, name in zip(result, operators)]
    return ranked if type(result) is list else listed(result, ranked)


def _viewing(with_keys: bool) -> Follower:
    def follow(site: int, result: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        if isinstance(args[0], dict) and type(result).__name__.endswith(("_values", "_items")):
            notes[id(result)] = result, READ_WEIGHT, VIEW, args[0], with_keys
        return result

    return follow


def _looked_up(site: int, result: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
    """`get`, `setdefault` and `__getitem__` are subscripts by another name."""
    sort = types[type(result)]
    if sort == OTHER or len(args) < 2 or types[type(args[0])] != CONTAINER:
        return result
    return held(args[0], args[1], result, sort)


def _changing(token: int) -> Follower:
    def follow(site: int, result: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        note = note_of(args[0])
        if note[1] < READ_WEIGHT or note[2] == ROOT or result is None:
            return of_rewards(result, [note])
        whole = token == records.ROUNDED and not (args[1:] or named)
        if token == records.TRUNCATED and note[2] == CELL and type(note[0]) is not float:
            return result
        return noted(result, note[1], CHANGED, records.TRUNCATED if whole else token, note)

    return follow


def _where(site: int, result: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
    if len(args) != 3 or types[type(result)] != ARRAY:
        return result
    origins = note_of(args[1]), note_of(args[2])
    weight = origins[0][1] + origins[1][1]
    return noted(result, weight, WHERE, args[0], args[1:], origins) if weight else result


def _elementwise(operator: str) -> Follower:
    """`np.maximum(a, b)`."""

    def follow(site: int, result: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        if types[type(result)] in NUMBERS and (note := of_terms(operator, args)) is not None:
            return noted(result, *note)
        return _where(site, result, (result == args[0], *args), named) if len(args) == 2 else result

    return follow


def _grown(site: int, result: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
    """A table with more rows carries on for the one that it was made from."""
    first = args[0][0] if type(args[0]) in _SEQUENCES and args[0] else args[0]
    if note_of(first)[2] == ROOT and type(result) is type(first):
        table_for(result, note_of(first)[3])
    return result


def _drawing(site: int, function: Call, /, *args: Any, **named: Any) -> Any:
    result = function(*args, **named)
    if sites[site].choices >= DRAWS_SENT:
        return result
    if "random" in type(getattr(function, "__self__", None)).__module__ or "random" in str(
        getattr(function, "__module__", "")
    ):
        try:
            drawn(site, function, result, args, named)
        except Exception:
            stream.fail()
    return result


def _mapping(site: int, function: Call, /, *args: Any, **named: Any) -> Any:
    """`map(q.get, keys)`."""
    if function is map and len(args) == 2:
        args = resolved(args[0], site), each(args[1])
    return function(*args, **named)


def _reducing(site: int, function: Call, /, *args: Any, **named: Any) -> Any:
    """`reduce(max, values)`."""
    if len(args) > 1 and (args[0] is max or args[0] is min):
        args = resolved(args[0], site), each(args[1]), *args[2:]
    return function(*args, **named)


def _while_choosing(follow: Follower) -> Call:
    """A call that matters only as a choice is left alone once its line has shown enough."""
    general = _following(follow)

    def call(site: int, function: Call, /, *args: Any, **named: Any) -> Any:
        place = sites[site]
        if place.choices < CHOICES_ALLOWED or place.may_bootstrap:
            return general(site, function, *args, **named)
        return function(*args, **named)

    return call


def _named(follow: Follower, names: str) -> dict[str, Call]:
    return dict.fromkeys(names.split(), _following(follow))


def _named_for_values(follow: Follower, names: str) -> dict[str, Call]:
    """The same for a function of one value, which matters only if that value has a note."""
    general = _following(follow)

    def call(site: int, function: Call, /, *args: Any, **named: Any) -> Any:
        if (args and id(args[0]) in notes) or id(getattr(function, "__self__", None)) in notes:
            return general(site, function, *args, **named)
        return function(*args, **named)

    return dict.fromkeys(names.split(), call)


FOLLOWED: dict[str, Call] = {
    **_named(_summing("max"), "max amax nanmax"),
    **_named(_summing("min"), "min amin nanmin"),
    **_named(_summing("sum"), "sum nansum fsum"),
    **_named(_summing("mean"), "mean nanmean fmean average"),
    **_named(_summing("median"), "median"),
    **dict.fromkeys(("argmax", "nanargmax", "idxmax"), _while_choosing(_choosing("max"))),
    **dict.fromkeys(("argmin", "nanargmin", "idxmin"), _while_choosing(_choosing("min"))),
    **dict.fromkeys(("randint", "randrange", "integers", "choice"), _drawing),
    "reduce": _reducing,
    "index": _while_choosing(_index),
    **_named(
        lambda site, result, args, _: _ranked(site, lambda op: summary_note(op, args[0]), result),
        "argsort",
    ),
    "map": _mapping,
    **_named(_weighted, "dot inner vdot"),
    **_named(_unchanged, "float float16 float32 float64 item tolist list tuple dict array asarray"),
    **_named(_unchanged, "copy deepcopy clone detach astype to_numpy tensor flatten ravel squeeze"),
    **_named(_sorted, "sorted sort nlargest sort_values"),
    **_named(_viewing(False), "values"),
    **_named(_viewing(True), "items"),
    **_named(_looked_up, "get setdefault __getitem__"),
    **_named_for_values(_changing(records.CLIPPED), "clip clamp"),
    **_named_for_values(_changing(records.ROUNDED), "round around"),
    **_named_for_values(_changing(records.TRUNCATED), "int floor ceil trunc"),
    **_named_for_values(_changing(records.UNKNOWN), "abs fabs sign tanh cbrt"),
    **_named(_where, "where"),
    **_named(_elementwise("max"), "maximum"),
    **_named(_elementwise("min"), "minimum"),
    **_named(_grown, "concat concatenate vstack _append"),
}


def _is_librarys(function: FunctionType) -> bool:
    return str(function.__module__).startswith(("numpy", "torch", "statistics", "heapq", "copy"))


def resolved(function: Any, site: int) -> Any:
    """A function that is followed, whatever the name that it is called by."""
    name = getattr(function, "__name__", None) if callable(function) else None
    call = FOLLOWED.get(name) if type(name) is str else None
    return (
        function
        if call is None or (isinstance(function, FunctionType) and not _is_librarys(function))
        else lambda *args, **named: call(site, function, *args, **named)
    )

"""The note of a maximum, a sum or the like, over a row or over any values."""

from __future__ import annotations

from typing import Any

from .notes import (
    ALONG,
    ARRAY,
    CELL,
    CONTAINER,
    FRAME,
    GATHERED,
    HEAVIEST,
    LISTED,
    NUMBERS,
    PICKED,
    READ_WEIGHT,
    REDUCED,
    REWARD,
    ROOT,
    ROW,
    VIEW,
    Note,
    note_of,
    notes,
    types,
)
from .vectors import LONGEST_ROW, each, parts

get = notes.get
_SEQUENCES = (list, tuple)
# A running maximum of more values than this is a record for the whole run, and no row's.
_LONGEST_RUN = 512


def summary_note(operator: str, values: Any) -> Note | None:
    """How a summary of some values is noted, without the summary itself; None if it is not."""
    note, kind = get(id(values)), type(values)
    if note is not None:
        if note[2] == VIEW and not note[4] and len(note[3]) <= LONGEST_ROW:
            row = note[3]
            terms = list(row.values())
            if not terms or (id(terms[0]) in notes and note_of(row)[2] not in (ROW, ROOT)):
                return of_terms(operator, terms)
            return _of_row(operator, row, tuple(row), terms)
        if kind is list and note[2] <= ROOT and values and len(values) <= LONGEST_ROW:
            if note[2] != CELL or id(values[0]) not in notes:
                return _of_row(operator, values, None, values)
        elif types[kind] == ARRAY:
            if values.ndim == 1 and CELL <= note[2] <= ROOT and len(values) <= LONGEST_ROW:
                return READ_WEIGHT, REDUCED, operator, values, None, values.tolist()
            if note[2] == GATHERED and values.ndim == 1 and hasattr(values, "copy"):
                values = values.copy()
            return note[1:] if note[2] == REWARD else (note[1], ALONG, operator, values, note, None)
        elif types[kind] == CONTAINER and note[2] == LISTED:
            return of_terms(operator, list(each(values)))
        elif types[kind] in NUMBERS and operator in ("max", "min"):
            return note[1:]
        elif types[kind] == FRAME and values.ndim == 1:
            return READ_WEIGHT, PICKED, operator, [t for t in parts(values) if t[0] == t[0]], None
    if kind in _SEQUENCES and len(values) <= LONGEST_ROW:
        found = of_terms(operator, values)
        if (
            found is None
            and kind is list
            and values
            and type(values[0]) is float
            and operator in ("max", "min")
        ):
            return _of_row(operator, values, None, values)
        return found
    if (
        types[kind] in (ARRAY, CONTAINER)
        and not isinstance(values, dict)
        and getattr(values, "ndim", 1) == 1
        and len(values) <= LONGEST_ROW
        and operator in ("max", "min")
    ):
        return _of_row(operator, values, None, values)
    return None


def _of_row(operator: str, row: Any, keys: Any, values: Any) -> Note | None:
    try:
        return READ_WEIGHT, REDUCED, operator, row, keys, list(map(float, values))
    except (TypeError, ValueError, OverflowError):
        return None


def of_terms(operator: str, values: Any) -> Note | None:
    """The same for single values. A running maximum, taken two at a time, becomes one."""
    if notes.keys().isdisjoint(map(id, values)):
        return None
    terms, heaviest = [], 0
    for value in values:
        term = get(id(value)) or (value, 0, 0)
        if types[type(value)] not in NUMBERS and bool(getattr(value, "ndim", 1)):
            return None
        if term[2] == PICKED and term[3] == operator != "mean" and term[5] is None:
            if len(term[4]) > _LONGEST_RUN:
                return None
            terms += term[4]
            heaviest = max(heaviest, term[1] - READ_WEIGHT, READ_WEIGHT)
        else:
            terms.append(term)
            if term[1] > heaviest:
                heaviest = term[1]
    if READ_WEIGHT <= heaviest < HEAVIEST:
        return heaviest + READ_WEIGHT, PICKED, operator, terms, None
    spans = [term for term in terms if term[2] == REWARD]
    return (1, REWARD, min(t[3] for t in spans), max(t[4] for t in spans)) if spans else None

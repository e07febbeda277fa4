"""Choices of a best value or action, by a library's function or by comparing one by one."""

from __future__ import annotations

from typing import Any

from .. import records
from .expressions import Expression
from .notes import ALONG, CALC, CELL, HEAVIEST, NUMBERS, PICKED, READ_WEIGHT, REDUCED, Note, noted, notes, types
from .sites import sites
from .stream import stream
from .tables import locate
from .updates import run

# A line chooses by the same rule each time, so its first choices show it. They start all tied.
_CHOICES_SENT = 1500
_TIES_PER_CHOICE = 20

_rivals: list[Any] = []


def chosen(site: int, note: Note | None, result: Any, action: Any) -> Any:
    """Record that a line picked the best of a row, and pass the result on.

    Args:
        note: Of the best value, but without that value.
    """
    if note is None or note[0] < READ_WEIGHT:
        return result
    run.choice = (0.0, *note), result
    place = sites[site]
    if place.choices < _CHOICES_SENT * _TIES_PER_CHOICE:
        place.choices += _TIES_PER_CHOICE if _send(site, (0.0, *note), action) else 1
    return result


def _send(site: int, note: Note, action: Any) -> bool:
    root, table, _ = locate(_container_in(note), ())
    if table is None:
        return False
    expression = Expression(root, table, (None, None))
    if not expression.add(0.0, note) or expression.tokens != [records.READ]:
        return False
    _, state, _, operator, _, actions, values, _ = expression.reads[0]
    if not table.number or not values or min(values) == max(values):
        return False
    picked = None if action is None else stream.label(action)
    stream.add((records.CHOICE, site, table.number, state, operator, picked, actions, values))
    return True


def _container_in(note: Note) -> Any:
    """The first container that a note reads from."""
    if note[2] in (REDUCED, ALONG):
        inner = note[5] if note[2] == ALONG else None
        return _container_in(inner) if inner and inner[2] >= CALC else note[4]
    if note[2] in (PICKED, CALC):
        inner = next((part for part in note[4 + (note[2] == CALC)] if part[1] >= READ_WEIGHT), None)
        return inner and _container_in(inner)
    return note[3] if note[2] == CELL or types[type(note[3])] else None


def first_rival(value: Any) -> Any:
    """The left side of a comparison that keeps a running best."""
    _rivals[:] = (value,)
    return value


def second_rival(value: Any) -> Any:
    """The right side."""
    _rivals.append(value)
    return value


def was_compared() -> bool:
    """Whether a comparison of cells was reached, and not cut short by the test before it."""
    return len(_rivals) == 2 and (id(_rivals[0]) in notes or id(_rivals[1]) in notes)


def winner(value: Any, operator: str) -> Any:
    """The value that was kept, noted as the maximum or the minimum of the two."""
    if not was_compared():
        _rivals.clear()
        return value
    first, second = _rivals
    _rivals.clear()
    if types[type(first)] not in NUMBERS or types[type(second)] not in NUMBERS:
        return value
    terms = [notes.get(id(rival)) or (rival, 0, 0) for rival in (first, second)]
    weight = terms[0][1] + terms[1][1]
    if value not in (first, second) or not READ_WEIGHT <= weight < HEAVIEST:
        return value
    return noted(value, weight, PICKED, operator, terms, None)


def turned() -> None:
    """A variable was flipped between two values."""
    run.turns += 1

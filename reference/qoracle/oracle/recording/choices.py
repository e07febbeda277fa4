"""Choices of a best value or action, by a library's function or by comparing one by one."""

from __future__ import annotations

import math
from typing import Any

from .. import records
from .expressions import Expression
from .notes import (
    ALONG,
    CALC,
    CELL,
    INTEGER,
    NUMBERS,
    PICKED,
    READ_WEIGHT,
    REDUCED,
    SCALAR,
    Note,
    noted,
    notes,
    types,
)
from .sites import sites
from .stream import stream
from .summaries import of_terms
from .tables import locate
from .updates import run

# A line chooses by the same rule each time, so its first choices show it. They start all tied.
_CHOICES_SENT = 600
_TIES_PER_CHOICE = 10
CHOICES_ALLOWED = _CHOICES_SENT * _TIES_PER_CHOICE
DRAWS_SENT = 200
# No learner draws among more actions than this.
_MOST_DRAWN = 64

_rivals: list[Any] = []


def chosen(site: int, note: Note | None, result: Any, action: Any) -> Any:
    """Record that a line picked the best of a row, and pass the result on.

    Args:
        note: Of the best value, but without that value.
    """
    if note is None or note[0] < READ_WEIGHT:
        return result
    place = sites[site]
    # Where every move on offer is worth less than 0, a move that is not on offer would win.
    is_telling = action is not None and note[1] == PICKED and place.choices < 2 * CHOICES_ALLOWED
    if place.choices < CHOICES_ALLOWED or (is_telling and max([term[0] for term in note[3]]) < 0):
        place.choices += _send(site, (0.0, *note), action)
    if (
        place.may_bootstrap
        and (action is not None or (note[1] == REDUCED and note[4]))
        and result is not None
        and types[type(result)] in NUMBERS
        and id(result) not in notes
    ):
        return noted(result, READ_WEIGHT, PICKED, "index", [(0.0, *note)], None)
    return result


def _send(site: int, note: Note, action: Any) -> int:
    """Returns how much of the line's allowance that took."""
    root, table, _ = locate(_container_in(note), ())
    if table is None:
        return 1
    # A table that never reads a next value may be reading the best action in its place.
    sites[site].may_bootstrap = table.number != 0 and not table.bootstraps
    expression = Expression(root, table, ())
    if not expression.add(math.nan, note) or expression.tokens != [records.READ]:
        return _CHOICES_SENT
    _, state, _, operator, _, actions, values, _ = expression.reads[0]
    if not table.number or not values or not min(values) < max(values):
        return 1
    picked = None if action is None else stream.label(action)
    stream.add(
        (
            records.CHOICE,
            site,
            table.number,
            state,
            operator,
            picked,
            actions,
            values,
            id(sites[site].scope),
        )
    )
    return _TIES_PER_CHOICE


def drawn(site: int, function: Any, result: Any, args: tuple[Any, ...], named: Any) -> None:
    """Record a random draw among a few things, which may be the actions."""
    place = sites[site]
    if not stream.writes:
        return
    place.choices += 1
    name, bounds = function.__name__, [*args, *(named[n] for n in ("low", "high") if n in named)]
    if name == "choice" and bounds and hasattr(bounds[0], "__len__"):
        options = bounds[0]
    elif bounds and all(types[type(each)] in (INTEGER, SCALAR) for each in bounds):
        ends = list(map(int, bounds[: 1 if name == "choice" else 2]))
        is_standard = type(getattr(function, "__self__", None)).__module__ == "random"
        ends[-1] += bool((name == "randint" and is_standard) or named.get("endpoint"))
        options = range(*ends)
    else:
        return
    if len(options) <= _MOST_DRAWN and getattr(result, "size", 1) == 1 and named.get("p") is None:
        stream.add(
            (
                records.DRAW,
                site,
                id(place.scope),
                stream.label(result),
                [stream.label(o) for o in options],
            )
        )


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
    note = of_terms(operator, (first, second)) if value in (first, second) else None
    return value if note is None else noted(value, *note)


def turned() -> None:
    """A variable was flipped between two values."""
    run.turns += 1

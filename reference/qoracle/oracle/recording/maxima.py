"""Short ways through `max` and `min`, for two plain numbers and for one row of a table."""

from __future__ import annotations

from types import MethodType
from typing import Any

from .calls import FOLLOWED, Call
from .choices import CHOICES_ALLOWED, chosen
from .notes import FLOAT, NUMBERS, READ_WEIGHT, REDUCED, ROW, SCALAR, noted, notes, types
from .sites import sites

get = notes.get


def _short_ways(operator: str, built_in: Call) -> dict[str, Call]:
    general = FOLLOWED[operator]

    def of_two(site: int, function: Call, first: Any, second: Any) -> Any:
        if function is built_in and id(first) not in notes and id(second) not in notes:
            return function(first, second)
        return general(site, function, first, second)

    def of_one(site: int, function: Call, row: Any) -> Any:
        note = get(id(row))
        if note is None or note[2] != ROW or type(function) is MethodType:
            return general(site, function, row)
        values = (
            row[:] if type(row) is list else row.tolist() if getattr(row, "ndim", 0) == 1 else ()
        )
        if not values or types[type(values[0])] not in NUMBERS:
            return general(site, function, row)
        return of_row(site, function(row), row, values)

    def of_none(site: int, method: Call) -> Any:
        row: Any = getattr(method, "__self__", None)
        note = get(id(row))
        if note is None or note[2] != ROW or type(method) is MethodType or row.ndim != 1:
            return general(site, method)
        return of_row(site, method(), row, row.tolist())

    def of_row(site: int, best: Any, row: Any, values: Any) -> Any:
        sort = types[type(best)]
        if (sort == FLOAT and best == best) or (sort == SCALAR and type(row) is not list):
            best = best * 1.0 if sort == FLOAT else best
            notes[id(best)] = best, READ_WEIGHT, REDUCED, operator, row, None, values
        else:
            best = noted(best, READ_WEIGHT, REDUCED, operator, row, None, values)
        if sites[site].choices < CHOICES_ALLOWED and id(best) in notes:
            chosen(site, notes[id(best)][1:], best, None)
        return best

    ways = {f"{name}_of_1": of_one for name in (operator, f"a{operator}")}
    return {**ways, f"{operator}_of_0": of_none, f"{operator}_of_2": of_two}


SHORT_WAYS = {**_short_ways("max", max), **_short_ways("min", min)}
"""By the function's name and the number of its arguments."""

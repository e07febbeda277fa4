"""One small function for each piece of arithmetic, which computes it and notes the result."""

from __future__ import annotations

from functools import cache
from typing import Any, Callable

from .notes import (
    CALC,
    CALC_WEIGHT,
    FLOAT,
    HEAVIEST,
    NUMBERS,
    PLAIN,
    READ_WEIGHT,
    SCALAR,
    Note,
    limit,
    noted,
    notes,
    of_rewards,
    sweep,
    types,
)
from .sites import sites
from .stream import stream
from .vectors import dotted, each

calculations: list[Callable[..., Any]] = []

# Most arithmetic touches no table, and leaves at the first test. A float is always a new object.
_SOURCE = """
def at(site):
    def calculation({operands}):
        value = {template}
        {lookups}
        weight = {weight}
        if not weight:
            return value
        sort = types[type(value)]
        if (sort == {FLOAT} or sort == {SCALAR}) and {READ_WEIGHT} <= weight < {HEAVIEST}:
            notes[id(value)] = (
                value, weight + {CALC_WEIGHT}, {CALC}, site, ({operands},), ({notes},)
            )
            if len(notes) > limit[0]:
                sweep()
            return value
        return calculated(value, weight, site, ({operands},), ({notes},))
    return calculation
"""


def add_calculation(site: int, literals: tuple[bool, ...]) -> int:
    """Number a site's function. It is compiled when it is first called, as most never are."""
    number = len(calculations)

    def first_call(*operands: Any) -> Any:
        calculations[number] = _maker(sites[site].template, literals)(site)
        return calculations[number](*operands)

    calculations.append(first_call)
    return number


@cache
def _maker(template: str, literals: tuple[bool, ...]) -> Callable[[int], Callable[..., Any]]:
    if template == "(x0 @ x1)":
        return lambda site: _product
    variable = [index for index, is_literal in enumerate(literals) if not is_literal]
    source = _SOURCE.format(
        FLOAT=FLOAT,
        SCALAR=SCALAR,
        READ_WEIGHT=READ_WEIGHT,
        HEAVIEST=HEAVIEST,
        CALC=CALC,
        CALC_WEIGHT=CALC_WEIGHT,
        template=template,
        operands=", ".join(f"x{index}" for index in range(len(literals))),
        lookups="; ".join(f"n{index} = get(id(x{index}), PLAIN)" for index in variable),
        weight=" + ".join(f"n{index}[1]" for index in variable),
        notes=", ".join(f"n{i}" if i in variable else "PLAIN" for i in range(len(literals))),
    )
    names: dict[str, Any] = {"get": notes.get, "notes": notes, "types": types}
    names.update(PLAIN=PLAIN, calculated=calculated, limit=limit, sweep=sweep)
    exec(compile(source, "<qoracle arithmetic>", "exec"), names)
    maker: Callable[[int], Callable[..., Any]] = names["at"]
    return maker


def _product(left: Any, right: Any) -> Any:
    value = left @ right
    try:
        return dotted(value, left, right) if types[type(value)] in NUMBERS else value
    except Exception:
        stream.fail()
        return value


def calculated(
    value: Any, weight: int, site: int, operands: tuple[Any, ...], origins: tuple[Note, ...]
) -> Any:
    """Note a result of any type."""
    if not READ_WEIGHT <= weight < HEAVIEST:
        return of_rewards(value, origins)
    if (
        type(value) is list
        and sites[site].template == "(x0 + x1)"
        and all(type(operand) is list for operand in operands)
        and value is not operands[0]
    ):
        return [*each(operands[0]), *each(operands[1])]
    return noted(value, weight + CALC_WEIGHT, CALC, site, operands, origins)

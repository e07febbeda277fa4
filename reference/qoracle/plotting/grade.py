"""A grade as a picture: maps for a grid world, and a bar for each state otherwise."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

import numpy as np

from qoracle.grading.report import headline
from qoracle.grading.result import Grade
from qoracle.model.grid import DIRECTIONS, Grid, find_grid
from qoracle.model.packed import pack
from qoracle.model.tables import Number
from qoracle.plotting.figure import saved_figure
from qoracle.text import printable
from qoracle_spec.exact import nearest_float
from qoracle_spec.mdp import Action, Mdp, State

_WRONG, _OPTIMAL, _RIGHT, _IDLE = "#c1121f", "#0072b2", "#222222", "#d9d9d9"
_MOST_CELLS_WITH_ARROWS = 2_500
_MOST_CELLS_WITH_NUMBERS = 100
_MOST_STATES_NAMED = 40
_MOST_ACTIONS_NAMED = 20


def plot_grade(grade: Grade, mdp: Mdp, path: str | PathLike[str]) -> None:
    """Draw each state's value error and policy loss, and the policy with its wrong actions."""
    grid = find_grid(pack(mdp))
    if grid and not grid.is_steered:
        grid = None
    panels = [("value error", grade.errors, "Purples")] if grade.errors else []
    panels.append(("policy loss", grade.losses, "Oranges"))
    aspect = grid.shape[0] / grid.shape[1] if grid else 0
    if grid is None:
        shape, size = (len(panels) + 1, 1), (9.0, 2.4 * len(panels) + 3)
    elif aspect < 0.6:
        shape, size = (len(panels), 1), (9.0, len(panels) * (7.5 * aspect + 0.7) + 0.8)
    else:
        shape, size = (1, len(panels)), (len(panels) * 5.5 + 1, min(4.8 * aspect, 9) + 1.2)
    with saved_figure(path, size) as figure:
        figure.suptitle(headline(grade))
        axes = figure.subplots(*shape, squeeze=False, sharex=grid is None).ravel()
        for panel, (title, values, colours) in zip(axes, panels, strict=False):
            if grid is None:
                _draw_bars(panel, title, values, colours)
            else:
                _draw_map(panel, title, values, colours, grid, numbers=values is grade.errors)
        if grid is None:
            _draw_choices(axes[-1], grade)
        else:
            _draw_arrows(axes[-1], grade, grid)
        figure.legend(loc="outside lower center", ncols=3, frameon=False)


def _heights(title: str, values: Mapping[State, Number]) -> tuple[str, Any, float]:
    """The values as floats, with infinite ones drawn at the top of the scale."""
    heights = np.array([nearest_float(value) for value in values.values()])
    finite = heights < 1e300
    top = float(heights[finite].max(initial=0)) or 1.0
    if not finite.all():
        top *= 1.25
        title += " (the top of the scale is infinite)"
    return title, np.minimum(heights, top), top


def _choices(grade: Grade) -> list[tuple[str, str, list[tuple[State, Action]]]]:
    """The table's right and wrong actions, and the optimal ones that it misses."""
    best = {mistake.state: mistake.optimal_actions for mistake in grade.mistakes}
    chosen = [(state, action) for state, actions in grade.actions.items() for action in actions]
    right = [(s, a) for s, a in chosen if s not in best or a in best[s]]
    wrong = [(s, a) for s, a in chosen if s in best and a not in best[s]]
    missed = [(s, a) for s, actions in best.items() for a in actions if a not in grade.actions[s]]
    return [
        ("optimal action taken", _RIGHT, right),
        ("wrong action taken", _WRONG, wrong),
        ("optimal action missed", _OPTIMAL, missed),
    ]


def _draw_map(
    axes: Any, title: str, values: Mapping[State, Number], colours: str, grid: Grid, numbers: bool
) -> None:
    title, heights, top = _heights(title, values)
    image = np.full(grid.shape, np.nan)
    cells = [grid.cells[state] for state in values]
    image[tuple(zip(*cells, strict=True))] = heights
    # The darkest shades are left out, so that arrows and numbers can be read on every cell.
    shown = axes.imshow(image, cmap=colours, vmin=0, vmax=1.7 * top, interpolation="nearest")
    axes.figure.colorbar(shown, ax=axes, shrink=0.8).ax.set_ylim(0, top)
    axes.set(title=title, facecolor=_IDLE, xlabel="column", ylabel="row")
    axes.locator_params(integer=True)
    if numbers and image.size <= _MOST_CELLS_WITH_NUMBERS:
        for (row, column), value in zip(cells, values.values(), strict=True):
            text = f"{nearest_float(value):.2g}"
            axes.text(column, row, text, ha="center", va="center", fontsize=7)


def _draw_arrows(axes: Any, grade: Grade, grid: Grid) -> None:
    small = grid.shape[0] * grid.shape[1] <= _MOST_CELLS_WITH_ARROWS
    for label, colour, pairs in _choices(grade) if small else _choices(grade)[1:2]:
        moves = [(s, a) for s, a in pairs if small and a in grid.directions]
        others = [grid.cells[s] for s, a in pairs if not (small and a in grid.directions)]
        rows, columns = np.reshape(others, (-1, 2)).T
        axes.scatter(columns, rows, s=16 if small else 1, color=colour, linewidths=0, label=label)
        if moves:
            row, column, down, right = np.array(
                [(*grid.cells[s], *DIRECTIONS[grid.directions[a]]) for s, a in moves]
            ).T
            style = {"angles": "xy", "scale_units": "xy", "units": "xy", "headaxislength": 4.5}
            axes.quiver(column, row, right, down, color=colour, scale=2.4, width=0.04, **style)


def _draw_bars(axes: Any, title: str, values: Mapping[State, Number], colours: str) -> None:
    from matplotlib import colormaps

    title, heights, top = _heights(title, values)
    width = np.clip(400 / len(heights), 0.5, 20)
    axes.vlines(range(len(heights)), 0, heights, colormaps[colours](0.7), linewidth=width)
    axes.set(title=title, ylim=(0, 1.05 * top))


def _draw_choices(axes: Any, grade: Grade) -> None:
    places = {state: place for place, state in enumerate(grade.actions)}
    choices = _choices(grade)
    actions = list(dict.fromkeys(action for *_, pairs in choices for _, action in pairs))
    actions.sort(key=lambda action: (len(str(action)), str(action)))
    levels = {action: level for level, action in enumerate(actions)}
    for label, colour, pairs in choices:
        size = 24 if len(places) <= _MOST_STATES_NAMED or colour != _RIGHT else 4
        points = [places[state] for state, _ in pairs], [levels[action] for _, action in pairs]
        axes.scatter(*points, s=size, color=colour, linewidths=0, label=label)
    axes.set(title="policy", xlabel="state", ylabel="action", xlim=(-1, len(places)))
    names = [grade.action_names.get(action, action) for action in actions]
    axes.set_yticks(*_ticks(names, _MOST_ACTIONS_NAMED))
    axes.set_xticks(*_ticks(list(places), _MOST_STATES_NAMED), rotation=90, fontsize=8)


def _ticks(labels: Sequence[object], most: int) -> tuple[range, list[str]]:
    places = range(0, len(labels), -(-len(labels) // most))
    return places, [printable(labels[place])[:16] for place in places]

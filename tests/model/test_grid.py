import pytest

from qoracle import load
from qoracle.model.grid import DIRECTIONS, find_grid
from qoracle.model.packed import pack


@pytest.mark.parametrize(
    ("name", "shape"),
    [("FrozenLake-v1", (4, 4)), ("FrozenLake8x8-v1", (8, 8)), ("CliffWalking-v1", (4, 12))],
)
def test_the_moves_show_the_grid_and_agree_with_the_documented_names(name, shape):
    mdp = load(f"gym:{name}")
    grid = find_grid(mdp)
    assert grid.shape == shape
    assert tuple(grid.directions.values()) == mdp.action_names


def test_labels_may_be_coordinates():
    cells = [(row, column) for row in (1, 2) for column in (1, 2, 3) if (row, column) != (2, 2)]
    moves = {
        (r, c): {
            name: [(1, (r + down, c + right), 0)]
            for name, (down, right) in DIRECTIONS.items()
            if (r + down, c + right) in cells
        }
        for r, c in cells
    }
    grid = find_grid(load(moves))
    assert (grid.shape, grid.cells[2, 3], grid.directions["up"]) == ((2, 3), (1, 2), "up")


@pytest.mark.parametrize("model", ["gym:Taxi-v4", "example:corridor"])
def test_other_models_are_not_grids(model):
    assert find_grid(pack(load(model))) is None


def inventory(size, orders, demands):
    return {
        stock: {
            order: [(1 / demands, max(stock + order - sold, 0), sold) for sold in range(demands)]
            for order in range(min(orders, size - stock))
        }
        for stock in range(size)
    }


@pytest.mark.parametrize("shape", [(12, 4, 4), (6, 3, 3), (20, 3, 2), (9, 4, 3), (4, 3, 3)])
def test_a_stock_level_is_not_a_grid(shape):
    assert find_grid(load(inventory(*shape))) is None


def test_a_grid_is_steered_only_if_actions_head_along_both_axes():
    seasons = {
        (stock, season): {
            name: [
                (0.75, (min(max(stock + change, 0), 3), season), 0),
                (0.25, (stock, 1 - season), 0),
            ]
            for name, change in (("buy", 1), ("sell", -1))
        }
        for stock in range(4)
        for season in range(2)
    }
    assert not find_grid(load(seasons)).is_steered
    assert find_grid(load("gym:FrozenLake-v1")).is_steered

"""A script that prints what many constructs compute, with the type of each result."""

import asyncio
import copy
import dataclasses
import enum
import math
import pickle
import random
import traceback
from collections import Counter, defaultdict, deque
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd

order = []


def show(*values):
    print(*(f"{type(value).__name__}:{value!r}" for value in values), order)
    order.clear()


def noted(name, value):
    order.append(name)
    return value


class Loud:
    """Notes each operation, so that one too many, or one out of turn, shows."""

    def __init__(self, value):
        self.value = value

    def __getitem__(self, key):
        return noted(("get", key), self.value)

    def __setitem__(self, key, value):
        self.value = noted(("set", key), value)

    def __add__(self, other):
        return noted("add", self.value + other)

    def __rmul__(self, other):
        return noted("rmul", other * self.value)

    def __gt__(self, other):
        return noted("gt", self.value > other.value)

    def __bool__(self):
        return noted("bool", bool(self.value))

    def __len__(self):
        return noted("len", 1)

    def __iter__(self):
        return noted("iter", iter([self.value]))

    @property
    def rate(self):
        return noted("rate", self.value)

    @rate.setter
    def rate(self, value):
        self.value = noted("new rate", value)


def slices_and_stars():
    row, grid, loud = [0.5, 1.5, 2.5, 3.5], np.arange(12.0).reshape(3, 4), Loud(1.0)
    row[1:3] = [row[0] * 2]
    row[::2] = row[::-2]
    (first, *rest), options = row, {"key": abs}
    del row[:1]
    show(row, first, rest, grid[..., None, 1:], grid[(0, 1), (2, 3)], grid[grid > 9], grid[-1, -1])
    show(loud[1:2, ::3, ...], loud[(1,)], loud[()], loud[(*rest,)])
    show(max(*rest), max(*rest, 9), min([], default=None), max(rest, **options), sum(rest, start=1))


def augmented_assignment():
    rows, grid, loud = [[1.0], [2.0]], np.ones((2, 2), np.float32), Loud(2.0)
    alias, view, whole, pair = rows[0], grid[0], np.zeros(2, int), ([1],)
    rows[0] += [3.0]
    rows[1] *= 2
    grid[0] += 0.1
    grid[[1, 1], [0, 0]] += 1
    grid[1, 1] **= 2
    grid @= np.eye(2, dtype=np.float32)
    whole[0] += 1.7
    loud.rate -= 0.5
    loud[1:2] /= 4
    try:
        pair[0] += [2]
    except TypeError as error:
        show(error)
    show(rows, alias, grid, view, whole, pair, loud.value)


def order_of_evaluation():
    q, loud = {0: [1.0, 2.0]}, Loud(3.0)
    noted("table", q)[noted("state", 0)][noted("action", 1)] = noted("value", 1.0) * 2
    noted("table", q)[noted("state", 0)][noted("action", 1)] += noted("value", 1.0) * 2
    noted("table", loud)[noted("key", 0)] += noted("a", 0.5) * (noted("b", 1.0) - loud[1])
    i = q[0][i] = 0
    q[0][0], q[0][1] = q[0][1], q[0][0]
    show(q, i, loud + 1, 2 * loud, max(loud), max(loud, Loud(9.0)).value, 1.0 if loud else 0.0)
    show(noted("a", 1.0) < noted("b", 0.5) < noted("c", 2.0), noted("d", 0.0) or noted("e", 2))
    show(max(range(2), key=lambda a: noted(a, q[0][a])), max(noted(v, v) for v in q[0]))
    if loud > Loud(1.0):
        loud[0] = loud.rate
    show(loud.value)


def numbers():
    half, exact = np.float32(0.5), [Fraction(1, 3), Decimal("0.1"), True, 2**70, 1j, -0.0]
    show(*(each * 2 for each in exact), *(-each for each in exact), half * 0.1, np.int8(3) / 2)
    show(max(1, 1.0), max(1.0, 1), max([0.0, -0.0]), max([math.nan, 1.0]), max([1.0, math.nan]))
    show(sum([0.1] * 10), round(2.5), round(half, 1), abs(-half), float(half), int(half), 7 // 2.0)
    row = np.array([1, np.nan, 3], np.float16)
    show(row.max(), np.nanmax(row), np.argmax(row), row[::2].mean(), np.max([1, 2]), row[0].item())
    show(np.max(np.eye(2), axis=1, keepdims=True), np.clip(half, 0, 0.1), np.where(True, half, 0))


def identity():
    """Lists look for the very object first, which is how they find a NaN."""
    row = [math.nan, 1.0]
    show(row[0] is math.nan)
    show(row[0] in row, row.count(row[0]), row.index(max(row)))


def lazy_tables():
    q, counts, recent = defaultdict(lambda: noted("made", [0.0, 0.0])), Counter(), deque([1.0], 2)
    q[1][0] += 0.5 * (1 + 0.9 * max(q[2]) - q[1][0])
    counts["a"] += 1
    recent[0] += counts["b"]
    show(dict(q), q.get(3), q.setdefault(4, [1.0]), counts, recent)
    show(pickle.dumps(dict(q)), copy.deepcopy(q[1]))


def matches_and_dataclasses():
    @dataclasses.dataclass(slots=True)
    class Step:
        reward: float
        ahead: list[float] = dataclasses.field(default_factory=lambda: [0.5 * 3])

    class Move(enum.IntEnum):
        LEFT = 0
        RIGHT = LEFT + 1

    for each in (Step(-1.5), [1.0, 2.0, 3.0], {"r": -2}, Move.RIGHT, 1 + 2j):
        match each:
            case Step(-1.5, [value]) if value * 2 > 1:
                show(value, dataclasses.asdict(each), Step.__annotations__)
            case [first, *others]:
                show(first - others[0])
            case {"r": -2} | Move.RIGHT | 1 + 2j:
                show(each)


def scopes():
    row, total = [1.0, 4.0], 0.0

    class Agent:
        """Its own docstring."""

        gamma = 0.5
        values = [value * 2 for value in (gamma, row[1])]  # noqa: RUF012
        values[0] += gamma * row[0]
        __hidden = [1.0]  # noqa: RUF012

        def learn(self, step=row[0] / 4):
            self.__hidden[0] += step * self.gamma
            return self.__hidden[0], sorted(locals())

    class Child(Agent):
        def learn(self):
            return super().learn()[0] * 2

    def add(max=min):
        nonlocal total
        total += max(row) * 2

    add()
    if (best := max(row)) > 1 and [last := value + best for value in row]:
        row[index := 0] += last
    show(Agent().learn(), Child().learn(), Agent.values, sorted(vars(Agent)), Agent.__doc__)
    show(total, best, index, row, f"{row[0] * 2 = :.{index + 1}f}", eval("row[0] + total"))
    show(sorted(locals()), sorted(globals().keys() - {"__cached__"}))


def generators():
    def running(q):
        while True:
            q[0] += 0.5 * ((yield q[0]) - q[0])

    async def later(q):
        q[0] += 2 * await asyncio.sleep(0, q[0] + 1)
        return q

    q, r = [1.0], [8.0]
    one, other, values = running(q), running(r), iter([1.0, 3.0, 2.0])
    show(next(one), next(other), one.send(3.0), other.send(0.0), one.send(5.0), q, r)
    show(max(values), list(values), asyncio.run(later(q)))


def random_draws():
    random.seed(1)
    np.random.seed(1)
    rng, row = np.random.default_rng(1), np.array([1.0, 1.0, 0.0])
    show(random.random(), random.choice([1, 2]), random.randrange(4), random.randint(0, 3))
    show(np.random.randint(4), np.random.choice(np.flatnonzero(row == row.max())))
    show(rng.integers(4), rng.choice(3), rng.random(), random.random(), np.random.rand())


def matrices_and_frames():
    matrix = np.matrix(np.arange(4.0).reshape(2, 2))
    matrix[0, 1] += 0.5 * (1 + 0.9 * matrix[1,].max() - matrix[0, 1])
    show(matrix, matrix[0], matrix * matrix, np.max(matrix[1], axis=1), matrix[0][0])
    frame = pd.DataFrame(np.eye(2), index=["a", "b"], columns=["left", "right"])
    frame.loc["a", "right"] += 0.5 * (frame.loc["b", :].max() - frame.loc["a", "right"])
    frame.iloc[1, 0] = frame.at["a", "left"] * 3
    frame.loc["c"] = frame.loc["a"] / 2
    frame["left"] -= 1
    show(frame, frame.loc["a"].idxmax(), frame.max(axis=1), frame.values[0], frame.left["b"])


def errors():
    q, grid = {0: [1.0]}, np.zeros((1, 1))

    def missing_row():
        q[0][0] += 0.5 * (
            1.0  # The error is on the next line.
            + max(q[1])
        )

    def missing_cell():
        grid[0, 1] = 1.0

    def wrong_type():
        q[0][0] += "text"

    for failing in (
        *(missing_row, missing_cell, wrong_type, lambda: q[0][0] / 0, lambda: max([])),
        *(lambda: grid[:0].max(), lambda: q.absent, lambda: None + q[0][0], lambda: q.get()),
    ):
        try:
            failing()
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            show(error, [(f.name, f.lineno) for f in frames if f.filename == __file__])
    show(q, grid)


if __name__ == "__main__":
    for section in (
        *(slices_and_stars, augmented_assignment, order_of_evaluation, numbers, lazy_tables),
        *(matches_and_dataclasses, scopes, generators, random_draws, matrices_and_frames),
        *(identity, errors),
    ):
        print("##", section.__name__)
        try:
            section()
        except Exception:
            print(traceback.format_exc())

"""What each legitimate rule takes the next state to be worth."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from qoracle.oracle.diagnosis.forms.form import Form, Parameters
from qoracle.oracle.diagnosis.structure.episodes import NO_STEP
from qoracle.oracle.diagnosis.structure.updates import Updates
from qoracle.oracle.inference.evidence.trace import Flags, Floats, Indices
from qoracle_spec.equations import epsilon_greedy_probability


@dataclass(frozen=True, eq=False)
class Successor(Form):
    """A value for the next state.

    Attributes:
        value: One for each update, or a row of several where any of them will do.
        rule: The rule that it is, or is a faulty form of.
        of_row: The same value from a plain row, the action just played and the next one, for
            replaying a run whose table was not seen.
        mimics: With other parameters, its rule gives the same numbers.
        remembers: It depends on earlier steps, so one update cannot show it.
    """

    value: Callable[[Updates, Parameters], Floats]
    rule: str = "q-learning"
    of_row: Callable[[list[float], int, int], float] | None = None
    mimics: bool = False
    remembers: bool = False


def largest(rows: Floats, among: Flags) -> Floats:
    """Each row's maximum over some of its actions; 0 where there are none."""
    # Reducing over the long axis is several times faster than over the short one.
    maxima = np.maximum.reduce(np.where(among, rows, -np.inf).T.copy())
    return np.where(maxima == -np.inf, 0.0, maxima)


def at(rows: Floats, action: Indices) -> Floats:
    """One cell of each row."""
    return rows[np.arange(len(rows)), action]


def any_of(rows: Floats, among: Flags, likeliest: Indices) -> Floats:
    """Some cells of each row, with the likeliest one first and in place of the others."""
    first = at(rows, likeliest)[:, None]
    return np.hstack([first, np.where(among, rows, first)])


def greedy(rows: Floats, legal: Flags) -> Flags:
    """The actions that tie for each row's maximum."""
    best: Flags = legal & (rows == largest(rows, legal)[:, None])
    return best


def evaluated(selecting: Floats, evaluating: Floats, legal: Flags) -> Floats:
    """What one table says of any action that is best in the other."""
    best = greedy(selecting, legal)
    values = any_of(evaluating, best, best.argmax(axis=1))
    return np.where(best.any(axis=1, keepdims=True), values, np.nan)


def weighted(u: Updates, weights: Floats) -> Floats:
    """The next row's legal values, weighted and added up."""
    total: Floats = np.where(u.next_legal, weights * u.next_row, 0).sum(axis=1)
    return total


def count(flags: Flags) -> Indices:
    """How many flags each row has, as a column that can be divided by."""
    counts: Indices = np.maximum(flags.sum(axis=1, keepdims=True), 1)
    return counts


def epsilon_greedy_mean(u: Updates, epsilon: float | Floats) -> Floats:
    """Σ π(a|s′) Q(s′, a) for the ε-greedy π."""
    best = greedy(u.next_row, u.next_legal)
    chances: Callable[..., Floats] = epsilon_greedy_probability
    return weighted(u, chances(epsilon, count(u.next_legal), best, count(best)))


def _played_next(u: Updates, _: Parameters) -> Floats:
    """Where the episode stops, SARSA may bootstrap from any legal action."""
    unplayed = u.next_action == NO_STEP
    if not unplayed.any():
        return at(u.next_row, u.next_action)
    likeliest = np.where(unplayed, greedy(u.next_row, u.next_legal).argmax(axis=1), u.next_action)
    return any_of(u.next_row, u.next_legal & unplayed[:, None], likeliest)


def _mean_exploring_others(u: Updates, given: Parameters) -> Floats:
    best = greedy(u.next_row, u.next_legal)
    others = u.next_legal & ~best
    epsilon = given["epsilon"] * others.any(axis=1, keepdims=True)
    return weighted(u, np.where(best, (1 - epsilon) / count(best), epsilon / count(others)))


def _softmax_mean(u: Updates, given: Parameters) -> Floats:
    gaps = u.next_row - largest(u.next_row, u.next_legal)[:, None]
    weights = np.exp(gaps / abs(given["temperature"])) * u.next_legal
    return weighted(u, weights / weights.sum(axis=1, keepdims=True))


def _offered(u: Updates, _: Parameters) -> Floats:
    ever_tried = u.ledger.first_tried[u.next_cells] < np.iinfo(np.intp).max
    return np.stack([largest(u.next_row, among) for among in (ever_tried, u.next_legal)], axis=1)


def is_double(u: Updates) -> bool:
    """Whether two tables take turns."""
    return u.ledger.double


def is_single(u: Updates) -> bool:
    """Whether one table takes every update."""
    return not u.ledger.double


def has_masks(u: Updates) -> bool:
    """Whether the learner knew of some action that was illegal."""
    return bool(u.ledger.trace.consults_mask) and not u.steps.next_legal.all()


MAXIMUM = Successor(
    lambda u, _: largest(u.next_row, u.next_legal),
    of_row=lambda row, _a, _next: max(row),
    possible=is_single,
)
NEXT_ACTION = Successor(
    _played_next, "sarsa", of_row=lambda row, _a, following: row[following], possible=is_single
)
EXPECTED = Successor(
    lambda u, given: epsilon_greedy_mean(u, given["epsilon"]),
    "expected-sarsa",
    parameters={"epsilon": 0.1},
    possible=is_single,
)
DOUBLE = Successor(
    lambda u, _: evaluated(u.next_row, u.partner_row, u.next_legal), "double-q", possible=is_double
)
TEXTBOOK = {form.rule: form for form in (MAXIMUM, NEXT_ACTION, EXPECTED, DOUBLE)}

LEGITIMATE = (
    *TEXTBOOK.values(),
    Successor(
        _offered,
        condition="The maximum leaves out actions that never appear with the next state. That is "
        "right if they are illegal there.",
        possible=lambda u: u.ledger.trace.is_log,
    ),
    Successor(
        _mean_exploring_others, "expected-sarsa", parameters={"epsilon": 0.1}, possible=is_single
    ),
    Successor(_softmax_mean, "expected-sarsa", parameters={"temperature": 1.0}, possible=is_single),
)

"""Vectors for one Q-learning update of a table."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from qoracle.exact.q_learning import q_learning_step
from qoracle.oracle.inference.one_update import Update, faulty_updates
from qoracle.vectors.vector import Vector, each_number
from qoracle_spec.mdp import Action, Transition

# Distinct values of both signs, with each row's best in another place and one row all negative.
_Q = np.array([[1, 6, -2], [9, -3, 4], [-7, -5, -1.5], [0.5, 3, 12]], dtype=float)
# A best value of exactly 0, and a tie between values that are beyond any usual clip.
_EDGES = np.array([[-2.5, -1, 0], [2048, 2048, -4]], dtype=float)
_ALL = (True, True, True)

_UPDATES = (
    ("target.sampled", Update(_Q, 0, 2, 1.5, 1, False, 0.25, 0.5)),
    ("target.maximum", Update(_Q, 1, 1, -2.0, 3, False, 0.5, 0.75)),
    ("target.maximum", Update(_Q, 3, 0, 3.0, 2, False, 0.25, 0.75)),
    ("target.maximum", Update(_EDGES, 0, 2, 1.0, 1, False, 0.5, 0.75)),
    ("target.maximum", Update(_EDGES, 1, 2, -3.0, 0, False, 0.25, 0.5)),
    ("target.terminal-zero", Update(_Q, 2, 1, 2.0, 0, True, 0.25, 0.5)),
    ("target.terminal-zero", Update(_Q, 0, 0, -4.0, 3, True, 0.5, 0.75, truncated=True)),
    ("target.truncation-bootstraps", Update(_Q, 2, 0, -1.0, 0, False, 0.25, 0.5, truncated=True)),
    (
        "target.legal-actions",
        Update(_Q, 0, 1, 0.5, 1, False, 0.25, 0.5, next_legal=(False, True, True)),
    ),
    (
        "target.legal-actions",
        Update(_Q, 1, 2, 1.0, 2, False, 0.5, 0.5, next_legal=(True, True, False)),
    ),
    ("update.one-cell", Update(_Q, 3, 2, -1.0, 3, False, 0.25, 0.5)),
    ("update.blend", Update(_Q, 1, 0, 2.0, 0, False, 1.0, 0.5)),
    ("discount.myopic", Update(_Q, 0, 1, 3.0, 3, False, 0.5, 0.0)),
    ("update.blend", Update(_Q, 2, 2, 0.0, 1, False, 0.125, 1.0)),
)


def tabular_vectors() -> Iterator[Vector]:
    """The reference's step on fractions, and each fault that leaves another table."""
    faults = list(faulty_updates())
    for clause, update in _UPDATES:
        given = each_number(update._asdict(), Fraction)
        before = each_number(given.pop("q").tolist(), Fraction)
        given["next_legal"] = list(update.next_legal or _ALL)
        after = _stepped(before, given)
        # A fault's own rounding is no departure, and a real one is far larger.
        required = np.array(after, dtype=float)
        caught = [fault for fault, run in faults if not np.allclose(run(update), required)]
        yield Vector("q-learning", clause, {"q": before}, given, {"q": after}, caught)


def _stepped(rows: list[list[Fraction]], given: dict[str, Any]) -> list[list[Fraction]]:
    """The reference's tables hold legal actions only, so the next state's row is one apart."""
    state, onward = given["state"], rows[given["next_state"]]
    legal: dict[Action, Fraction] = {a: q for a, q in enumerate(onward) if given["next_legal"][a]}
    step = Transition(state, given["action"], given["reward"], "next", given["terminated"])
    q = q_learning_step(
        {state: dict(enumerate(rows[state])), "next": legal},
        step,
        given["alpha"],
        given["gamma"],
    )
    return [list(q[state].values()) if index == state else row for index, row in enumerate(rows)]

"""Wrong forms of SARSA and of Expected SARSA."""

from collections.abc import Callable
from typing import Any

from qoracle.oracle.diagnosis.forms.form import Parameters
from qoracle.oracle.diagnosis.forms.successors import (
    Successor,
    any_of,
    count,
    greedy,
    is_single,
    weighted,
)
from qoracle.oracle.diagnosis.structure.updates import Updates
from qoracle.oracle.inference.evidence.trace import Floats
from qoracle.oracle.faults import Fault


def _misweighed(message: str) -> Fault:
    mend = "Give every action ε/n, and share 1 − ε among the greedy ones, so the weights sum to 1."
    return Fault("expectation-weights", message, "policy.epsilon-greedy", mend)


def _redrawn(u: Updates, _: Parameters) -> Floats:
    return any_of(u.next_row, u.next_legal, greedy(u.next_row, u.next_legal).argmax(axis=1))


def _weights(
    message: str, weigh: Callable[[float, Any, Any, Any], Floats], mimics: bool = True
) -> Successor:
    """`weigh` takes ε, the number of actions, all the greedy ones and the first of them."""

    def value(u: Updates, given: Parameters) -> Floats:
        best = greedy(u.next_row, u.next_legal)
        first = best & (best.cumsum(axis=1) == 1)
        return weighted(
            u, weigh(given["epsilon"], 1.0 * count(u.next_legal), 1.0 * best, 1.0 * first)
        )

    fault = _misweighed(message)
    return Successor(
        value,
        "expected-sarsa",
        mimics=mimics,
        fault=fault,
        parameters={"epsilon": 0.1},
        possible=is_single,
    )


UNEVEN_WEIGHTS = _misweighed("the weights of the expectation do not sum to 1")


_DRAWN_AGAIN = Fault(
    "action-timing",
    "the bootstrap's action is not the one that is played next",
    "sarsa.target",
    "Draw the next action once, bootstrap from it, and play that same action.",
)

EXPECTATIONS = (
    _weights(
        "the greedy action's weight lacks its share of ε",
        lambda e, n, _best, first: first * (1 - e) + (1 - first) * e / n,
    ),
    _weights("ε is not divided among the actions", lambda e, _n, _best, first: first * (1 - e) + e),
    _weights(
        "each action but the greedy one gets all of ε",
        lambda e, _n, _best, first: first * (1 - e) + (1 - first) * e,
    ),
    _weights("the greedy action's weight is 1 + ε/n", lambda e, n, _best, first: first + e / n),
    _weights(
        "each of several tied actions gets the whole greedy weight",
        lambda e, n, best, _first: best * (1 - e) + e / n,
        mimics=False,
    ),
    _weights(
        "each of several tied actions gets 1 − ε",
        lambda e, n, best, _first: best * (1 - e) + (1 - best) * e / n,
        mimics=False,
    ),
    Successor(
        _redrawn,
        "sarsa",
        fault=_DRAWN_AGAIN,
        possible=is_single,
    ),
)

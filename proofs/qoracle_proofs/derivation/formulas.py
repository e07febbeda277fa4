"""The symbols of the derivation, and the formulas that it arrives at.

A pair has n outcomes. Outcome i has probability p_i, reward r_i and termination flag d_i, and
leads to a state with m_i actions, whose values are Q_{i,b} and whose policy is π_{i,b}. Nothing
here comes from the specification.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

from sympy import Function, IndexedBase, Max, Sum, symbols

from qoracle_proofs.symbolic import Expression

gamma, alpha = symbols("gamma alpha", real=True)
i, b, k = symbols("i b k", integer=True, nonnegative=True)
n = symbols("n", integer=True, positive=True)
p, r, d, m, pi, Q = map(IndexedBase, ("p", "r", "d", "m", "pi", "Q"))
reward, ended, next_value = symbols("r d v", real=True)
estimate, target = symbols("q y", real=True)


class RowMaximum(Function):  # type: ignore[misc]
    """`RowMaximum(term, b, m)` is the largest term for b from 1 to m, as `Sum` is their total."""

    def doit(self, **_: Any) -> Expression:
        term, index, count = self.args
        if not count.is_Integer:
            return self
        return Max(*(term.xreplace({index: j + 1}) for j in range(count)), evaluate=False)

    def _latex(self, printer: Any) -> str:
        term, index, count = map(printer.doprint, self.args)
        return rf"\max_{{{index} \le {count}}} {term}"


def over_outcomes(term: Expression) -> Expression:
    """Σ p_i × term."""
    return Sum(p[i] * term, (i, 1, n))


def over_actions(term: Expression) -> Expression:
    """Σ π_{i,b} × term."""
    return Sum(pi[i, b] * term, (b, 1, m[i]))


AVERAGE, BEST = over_actions(Q[i, b]), RowMaximum(Q[i, b], b, m[i])
EXPECTATION_BACKUP = over_outcomes(r[i] + gamma * (1 - d[i]) * AVERAGE)
OPTIMALITY_BACKUP = EXPECTATION_BACKUP.xreplace({AVERAGE: BEST})
SAMPLE = OPTIMALITY_BACKUP.function / p[i]
TARGET = SAMPLE.xreplace({r[i]: reward, d[i]: ended, BEST: next_value})
TD_ERROR = target - estimate
ERROR_FORM = estimate + alpha * TD_ERROR
MIXTURE_FORM = (1 - alpha) * estimate + alpha * target


@cache
def written_out(backup: Expression, shape: Sequence[int]) -> Expression:
    """A backup without Σ, for outcomes that lead to states with these numbers of actions."""
    terms = (
        backup.function.xreplace({m[i]: actions}).xreplace({i: outcome})
        for outcome, actions in enumerate(shape, start=1)
    )
    return sum(term.replace(_is_a_fold, lambda fold: fold.doit(deep=False)) for term in terms)


def _is_a_fold(expression: Expression) -> bool:
    return isinstance(expression, Sum | RowMaximum)

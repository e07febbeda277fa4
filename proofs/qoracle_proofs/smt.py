"""Theorems: obligations that Z3 discharges, and their SMT-LIB text."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import z3

from qoracle_proofs.evidence import Detail, Evidence, Refuted, description_of

Term = Any

TIMEOUT_MILLISECONDS = 20_000


@dataclass(frozen=True)
class Obligation:
    """The premises can all be met, and whenever they are, the goal holds.

    Attributes:
        lemmas: The theorems of which some premises are instances.
    """

    name: str
    premises: Sequence[Term]
    goal: Term
    lemmas: Sequence[Evidence] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Theorem(Evidence):
    """Proved evidence, which keeps its obligations so that they can be exported."""

    name: str
    obligations: Callable[[], Iterable[Obligation]]


def proved(
    *clauses: str, uses: Sequence[Evidence] = ()
) -> Callable[[Callable[[], Iterable[Obligation]]], Theorem]:
    """A theorem. The function yields its obligations; `uses` lists the lemmas that they assume."""

    def attach(function: Callable[[], Iterable[Obligation]]) -> Theorem:
        def check() -> Detail:
            obligations = list(function())
            if not obligations:
                raise Refuted("the theorem has no obligations")
            for obligation in obligations:
                if not set(obligation.lemmas) <= set(uses):
                    raise Refuted(f"{obligation.name} assumes a lemma that is not proved before it")
                discharge(obligation)
            return Detail(f"{len(obligations)} obligation{'s' * (len(obligations) > 1)}")

        return Theorem(
            "proved",
            clauses,
            description_of(function),
            check,
            uses,
            name=function.__name__,
            obligations=function,
        )

    return attach


def maximum(first: Term, second: Term) -> Term:
    """The larger of two terms, for the specification's `maximum` parameter."""
    return z3.If(first >= second, first, second)


def discharge(obligation: Obligation) -> None:
    """Fail on a counterexample, on premises that cannot be met, and on `unknown`."""
    negated = _solver(*obligation.premises, z3.Not(obligation.goal))
    if _is_satisfiable(negated, obligation):
        raise Refuted(f"{obligation.name} fails at {negated.model()}")
    if not _is_satisfiable(_solver(*obligation.premises), obligation):
        raise Refuted(f"{obligation.name} has premises that contradict each other")


def smt_lib(obligation: Obligation) -> str:
    """A script that any SMT-LIB solver must answer with `unsat`."""
    assertions = _solver(*obligation.premises, z3.Not(obligation.goal)).sexpr()
    return f"; {obligation.name}\n(set-logic ALL)\n{assertions}(check-sat)\n"


def _solver(*assertions: Term) -> Any:
    solver = z3.Solver()
    # Left to itself, Z3 takes Ctrl-C for "unknown", which would read as a failed proof.
    solver.set(timeout=TIMEOUT_MILLISECONDS, ctrl_c=False)
    solver.add(*assertions)
    return solver


def _is_satisfiable(solver: Any, obligation: Obligation) -> bool:
    answer = solver.check()
    if answer == z3.unknown:
        raise Refuted(f"{obligation.name} is undecided: {solver.reason_unknown()}")
    return bool(answer == z3.sat)

"""What a line computes, as weights on the old value, on the values that it reads, and on 1.

The tree is multiplied out once for each line and path. How it was bracketed or named then no
longer matters, and each write needs only the products.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from qoracle.oracle.judging.shapes import CHANGES, Node, Site, written


class Factor(NamedTuple):
    """A part of a product that owes nothing to the table.

    Attributes:
        name: The same for the same variable, wherever it stands.
        code: Python over the write's numbers, `n`. It holds none of the user's text.
    """

    name: str
    code: str


@dataclass(frozen=True)
class Term:
    """A sign, times some factors, times a leaf of the table's or else 1."""

    sign: int
    factors: tuple[Factor, ...] = ()
    leaf: Node | None = None


class _NotLinear(Exception):
    """Values of the table multiply or divide each other."""


class Form:
    """One line's arithmetic along one path.

    Attributes:
        olds: The leaves that stand for the old value.
        nexts: The leaves that make up the next state's value.
        estimate: A value that is subtracted in place of the old one, as with traces.
        shared: The factors of the whole target, which should be α and nothing else.
        inner: The other factors that every next value has, such as γ and a mask.
        changes: Each clip or cast, with the kinds of leaf that pass through it.
        weights: From the numbers: the old value's weight, the product of `shared`, the constant
            term, and the weight of each of `nexts`.
    """

    def __init__(self, tree: Node, site: Site, moving: set[tuple[int, int] | None]) -> None:
        """`moving` holds the positions at which another cell has been read."""
        self.tree, self.site = tree, site
        self.source = f"{site.place}: {site.text}"
        self.changes = list(_changes(tree, tree))
        try:
            terms, self.is_linear = _terms(tree), True
        except _NotLinear:
            terms, self.is_linear = [], False
        constants = [term for term in terms if term.leaf is None]
        nexts = [
            t for t in terms if t.leaf and (t.leaf.kind == "read" or t.leaf.position in moving)
        ]
        olds = [term for term in terms if term.leaf and term not in nexts]
        # A lone old value is the one that is blended, as in `((k - 1) * q + r) / k`.
        if not nexts and len(olds) > 1:
            nexts = [term for term in olds if _is_within_target(term, constants)][-1:]
            olds = [term for term in olds if term not in nexts]
        subtracted = [term for term in olds if term.sign < 0]
        estimate = None
        if len(olds) == 1 and not olds[0].factors and not subtracted:
            negative = [term for term in nexts if term.sign < 0]
            estimate = min(negative, key=lambda term: len(term.factors), default=None)
        if estimate is not None:
            nexts.remove(estimate)
            subtracted = [estimate]
            olds.append(estimate)
        parts = [constants, nexts] if constants and nexts else [constants or nexts, subtracted]
        self.shared = _common([term for part in parts for term in part]) if all(parts) else []
        self.inner = _without(_common(nexts), self.shared)
        self.olds = [term.leaf for term in olds if term.leaf and term is not estimate]
        self.subtracts = next((term.leaf for term in subtracted), None)
        self.estimate = estimate.leaf if estimate else None
        self.nexts = [term.leaf for term in nexts if term.leaf]
        self.reward_names = {
            name for f in _common(constants) for name in f.name.split("·") if "(" not in f.name
        }
        self.has_reward = bool(constants)
        self.has_bare_reward = bool(constants) and all(len(t.factors) == 1 for t in constants)
        self.cancels_old = len(olds) > 1 and not any(term.factors for term in olds)
        self.is_negated = bool(nexts) and nexts[0].sign < 0
        self.weights: Callable[[Sequence[float]], tuple[float, float, float, tuple[float, ...]]]
        each_next = "".join(f"{_sum([term])}," for term in nexts)
        whole = _sum([Term(1, tuple(self.shared))])
        self.weights = eval(f"lambda n: ({_sum(olds)}, {whole}, {_sum(constants)}, ({each_next}))")

    def formula(self) -> str:
        """The value that is written, in the user's own names."""
        return written(self.tree)


def values_of(factors: Iterable[Factor], numbers: Sequence[float]) -> list[float]:
    """Each factor's value at one write."""
    return [eval(factor.code, {"n": numbers}) for factor in factors]


def is_close(first: float, second: float) -> bool:
    """Whether two weights or rewards are one number, but for rounding in single precision."""
    return math.isclose(first, second, rel_tol=1e-6, abs_tol=1e-30)


def _terms(node: Node) -> list[Term]:
    if node.is_constant():
        return [Term(1, tuple(_factors(node)))]
    if not node.children:
        return [Term(1, leaf=node)]
    first, *rest = node.children
    if node.kind in CHANGES.values():
        return _terms(first)
    if node.kind == "negative":
        return _negated(_terms(first))
    if node.kind in ("+", "total"):
        return [term for child in node.children for term in _terms(child)]
    if node.kind == "-":
        return _terms(first) + _negated(_terms(rest[0]))
    if rest[0].is_constant():
        factors, varying = _factors(rest[0], inverted=node.kind == "/"), first
    elif first.is_constant() and node.kind == "*":
        factors, varying = _factors(first), rest[0]
    else:
        raise _NotLinear
    return [replace(term, factors=(*factors, *term.factors)) for term in _terms(varying)]


def _negated(terms: list[Term]) -> list[Term]:
    return [replace(term, sign=-term.sign) for term in terms]


def _factors(node: Node, inverted: bool = False) -> list[Factor]:
    if node.kind in ("*", "/"):
        left, right = node.children
        return _factors(left, inverted) + _factors(right, inverted != (node.kind == "/"))
    code, name = _code(node), written(node)
    # Two literals that happen to be equal are not one variable.
    name = (
        name
        if (any(letter.isalpha() for letter in name) and node.text != "") or node.children
        else code
    )
    return [Factor(f"1/{name}", f"(1/{code})") if inverted else Factor(name, code)]


def _code(node: Node) -> str:
    if not node.children:
        return f"n[{node.index}]"
    parts = list(map(_code, node.children))
    if node.kind == "negative":
        return f"(-{parts[0]})"
    return f"({('+' if node.kind == 'total' else node.kind).join(parts)})"


def _sum(terms: Sequence[Term]) -> str:
    products = ("*".join([f"{term.sign}.0", *(f.code for f in term.factors)]) for term in terms)
    return "+".join(products) or "0.0"


def _common(terms: Sequence[Term]) -> list[Factor]:
    common = list(terms[0].factors) if terms else []
    for term in terms[1:]:
        common = _without(common, _without(common, term.factors))
    return common


def _without(factors: Iterable[Factor], others: Iterable[Factor]) -> list[Factor]:
    left, names = [], [other.name for other in others]
    for factor in factors:
        if factor.name in names:
            names.remove(factor.name)
        else:
            left.append(factor)
    return left


def _is_within_target(term: Term, constants: list[Term]) -> bool:
    """On a self-loop the next value may be the cell itself: it then has the reward's α, and a γ."""
    if term.sign < 0 or not constants:
        return False
    return 0 < len(_without(term.factors, constants[0].factors)) < len(term.factors)


def _changes(node: Node, root: Node) -> Iterable[tuple[str, set[str]]]:
    if node.kind in CHANGES.values():
        yield (
            node.kind,
            {leaf.kind for leaf in node.leaves()} | ({"all"} if node is root else set()),
        )
    for child in node.children:
        yield from _changes(child, root)

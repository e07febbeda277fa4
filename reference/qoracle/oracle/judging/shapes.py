"""A recorded shape as a tree, and as text in the user's own names or with the numbers filled in."""

import ast
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count

from qoracle.oracle import records

_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.MatMult: "*"}
_SHOWN = {"+": " + ", "-": " − ", "*": "·", "/": "/"}
_RANK = {"+": 1, "-": 1, "total": 1, "*": 2, "/": 2, "negative": 2}
_LEAVES = {records.NUMBER: "number", records.OWN: "own", records.READ: "read"}
CHANGES = {
    records.CLIPPED: "clip",
    records.ROUNDED: "round",
    records.TRUNCATED: "int",
    records.KEPT_IF_BETTER: "keep_if_better",
    records.UNKNOWN: "f",
}
_BEST = re.compile(r"(?:\w+\.)?(?:a|nan)?(max|min)\((\w[\w.]*\[.*\])\)|(.*\])\.(max|min)\(\)")
_NEEDS_BRACKETS = re.compile(r" (if|[-+*/%<>]|[=!]=|and|or) |^not ")


@dataclass(frozen=True)
class Site:
    """A piece of the subject's source.

    Attributes:
        operands: Each operand's text, and the text that defines it if it is a variable.
        is_guarded: It writes only if a part of its value passes a comparison.
    """

    file: str
    line: int
    text: str
    template: str
    operands: Sequence[tuple[str, str]]
    is_guarded: bool

    @property
    def place(self) -> str:
        """`agent.py, line 20`."""
        return f"{os.path.basename(self.file)}, line {self.line}"


@dataclass(frozen=True, eq=False)
class Node:
    """An operation or a leaf.

    Attributes:
        kind: A sign, `negative`, `total`, a value of `CHANGES`, `number`, `own` or `read`.
        index: A leaf's place among the write's numbers or its reads.
        position: A leaf's site, and which operand of it the leaf is.
    """

    kind: str
    children: tuple["Node", ...] = ()
    text: str = ""
    index: int = 0
    position: tuple[int, int] | None = None

    def leaves(self) -> Iterator["Node"]:
        """From left to right."""
        if not self.children:
            yield self
        for child in self.children:
            yield from child.leaves()

    def is_constant(self) -> bool:
        """Whether it owes nothing to the table."""
        return all(leaf.kind == "number" for leaf in self.leaves())


def parse_shape(tokens: Sequence[int], site: int, sites: dict[int, Site]) -> Node:
    """The tree of the value that a site wrote."""
    unread, numbers, reads = iter(tokens), count(), count()

    def operand(texts: tuple[str, str], position: tuple[int, int] | None) -> Node:
        token = next(unread)
        if token in _LEAVES:
            index = next(reads if token == records.READ else numbers)
            return Node(_LEAVES[token], (), texts[token != records.NUMBER], index, position)
        if token in CHANGES:
            return Node(CHANGES[token], (operand(texts, position),))
        if token == records.TOTAL:
            terms = [
                Node("*", (Node("number", index=next(numbers)), operand(("", ""), position)))
                for _ in range(next(unread))
            ]
            return Node("total", tuple(terms), texts[1])
        return arithmetic(_template(sites[token].template), token)

    def arithmetic(node: ast.expr, at: int) -> Node:
        if isinstance(node, ast.BinOp):
            sides = arithmetic(node.left, at), arithmetic(node.right, at)
            return _as_rounding(Node(_SIGNS[type(node.op)], sides))
        if isinstance(node, ast.UnaryOp):
            return Node("negative", (arithmetic(node.operand, at),))
        number = int(ast.unparse(node)[1:])
        return operand(sites[at].operands[number], (at, number))

    return operand(sites[site].operands[1], None)


def _as_rounding(node: Node) -> Node:
    """`int(x * 100 + 0.5) / 100` is `round(x, 2)`."""
    whole, scale = node.children
    if node.kind != "/" or whole.kind not in ("int", "round") or not scale.is_constant():
        return node
    inner = whole.children[0]
    for kind in ("+", "*"):
        varying = [child for child in inner.children if not child.is_constant()]
        if inner.kind == kind and len(varying) == 1:
            inner = varying[0]
            if kind == "*":
                return Node("round", (inner,))
    return node


@cache
def _template(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def written(node: Node) -> str:
    """`Q[s, a] + lr·(r + g·max Q[n] − Q[s, a])`."""
    return _shown(node, _in_names, _SHOWN, whole_totals=False)


def worked(node: Node, value_of: Callable[[Node], str]) -> str:
    """The same with a number for each leaf."""
    signs = {"+": " + ", "-": " - ", "*": " × ", "/": " / "}
    return _shown(node, value_of, signs, whole_totals=True).replace("- -", "+ ")


def _in_names(leaf: Node) -> str:
    text = leaf.text.replace("self.", "") or "…"
    if best := _BEST.fullmatch(text):
        return f"{best[1] or best[4]} {best[2] or best[3]}"
    outside = text
    while (shorter := re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", outside)) != outside:
        outside = shorter
    text = text.replace(" * ", "·").replace(" - ", " − ")
    return f"({text})" if _NEEDS_BRACKETS.search(outside.replace(" * ", "")) else text


def _shown(
    node: Node, leaf: Callable[[Node], str], signs: dict[str, str], whole_totals: bool
) -> str:
    def show(each: Node, rank: int) -> str:
        if not each.children or (each.kind == "total" and not whole_totals):
            return leaf(each)
        own = _RANK.get(each.kind)
        if own is None:
            return f"{each.kind}({show(each.children[0], 0)})"
        if each.kind == "negative":
            text = signs["-"].strip() + show(each.children[0], own)
        elif each.kind == "total":
            text = signs["+"].join(show(term, own) for term in each.children)
        else:
            left, right = each.children
            text = show(left, own) + signs[each.kind] + show(right, own + (each.kind in "-/"))
        return f"({text})" if own < rank else text

    return show(node, 0)

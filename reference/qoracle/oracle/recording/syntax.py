"""Questions about a syntax tree, which the rewriter asks before it changes anything."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

RESULT = "return"
"""Stands for a function's result among its names."""

SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.MatMult: "@"}
_ORDERS = (ast.Gt, ast.GtE, ast.Lt, ast.LtE)
_COMPILERS = re.compile(r"\b(n?jit|pjit|vectorize|guvectorize|stencil|script|vmap|tf\.function)\b")
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_KEEP_THE_VALUE = ("float", "max", "min", "round", "clip")


def is_arithmetic(node: ast.AST) -> bool:
    """Whether it is an operation that the recorder follows."""
    if isinstance(node, ast.UnaryOp):
        return isinstance(node.op, ast.USub) and not isinstance(node.operand, ast.Constant)
    return isinstance(node, ast.BinOp) and type(node.op) in SIGNS


def is_product_of_arrays(node: ast.AST) -> bool:
    """Whether it is `a @ b`, which unlike other arithmetic does not work value by value."""
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult)


def is_literal(node: ast.AST) -> bool:
    """Whether it is a constant, with or without a sign."""
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant)


def has_effects(node: ast.AST) -> bool:
    """Whether evaluating it might change a value that was read before it."""
    effects = (ast.Call, ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await)
    return any(isinstance(each, effects) for each in ast.walk(node))


def callee_name(call: ast.Call) -> str:
    """The last part of the name that is called."""
    return str(getattr(call.func, "attr", getattr(call.func, "id", "")))


def name_of(node: ast.AST) -> str:
    """The variable or attribute behind any subscripts."""
    while isinstance(node, (ast.Subscript, ast.Starred)):
        node = node.value
    if isinstance(node, ast.Attribute) and node.attr in ("loc", "iloc", "at", "iat"):
        node = node.value
    return ast.unparse(node)


def value_names(node: ast.AST) -> set[str]:
    """The names whose values an expression passes on. Keys and conditions are not among them."""
    if isinstance(node, (ast.Name, ast.Attribute)):
        return {ast.unparse(node)}
    parts: list[ast.expr] = []
    if isinstance(node, ast.BinOp):
        parts = [node.left, node.right]
    elif isinstance(node, ast.UnaryOp):
        parts = [node.operand]
    elif isinstance(node, ast.IfExp):
        parts = [node.body, node.orelse]
    elif isinstance(node, ast.Call) and callee_name(node) in _KEEP_THE_VALUE:
        parts = node.args
    return {name for part in parts for name in value_names(part)}


def reads_in(node: ast.AST) -> set[str]:
    """The text of a subscript or a call that is assigned, on either side of any condition."""
    if isinstance(node, ast.IfExp):
        return reads_in(node.body) | reads_in(node.orelse)
    return {ast.unparse(node)} if isinstance(node, (ast.Subscript, ast.Call)) else set()


def is_likely_update(node: ast.AST) -> bool:
    """Whether a statement moves a cell by a product with a difference in it, as `blend` does."""
    target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", None)
    if not isinstance(node, (ast.Assign, ast.AugAssign)) or not isinstance(target, ast.Subscript):
        return False
    operations = {type(each.op) for each in ast.walk(node.value) if isinstance(each, ast.BinOp)}
    is_moved = isinstance(node, ast.AugAssign) or name_of(target) + "[" in ast.unparse(node.value)
    is_paired = isinstance(target.slice, (ast.Tuple, ast.BinOp)) or isinstance(
        target.value, ast.Subscript
    )
    return is_moved and is_paired and ast.Mult in operations and len(operations) > 1


def targets_of(statement: ast.AST) -> set[str]:
    """The names that one statement gives a single value."""
    if isinstance(statement, ast.Return):
        return {RESULT}
    targets = list(getattr(statement, "targets", ())) if isinstance(statement, ast.Assign) else []
    if isinstance(statement, (ast.AugAssign, ast.AnnAssign)):
        targets = [statement.target]
    return {name_of(target) for target in targets}


def within_scope(statements: list[ast.stmt]) -> Iterator[ast.AST]:
    """Every node, but for those of functions and classes that are defined there."""
    unvisited: list[ast.AST] = list(statements)
    while unvisited:
        node = unvisited.pop()
        yield node
        if not isinstance(node, _SCOPES):
            unvisited += ast.iter_child_nodes(node)


def assigned_in(statements: list[ast.stmt]) -> set[str]:
    """The names that a block assigns."""
    return {name for node in within_scope(statements) for name in targets_of(node)}


def compiled_functions(tree: ast.AST) -> set[str]:
    """Functions that go to a compiler such as Numba, which would refuse the recorder's calls."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            if any(_COMPILERS.search(ast.unparse(each)) for each in node.decorator_list):
                names.add(node.name)
        elif isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Name):
            inner = node.func if isinstance(node.func, ast.Call) else node
            if _COMPILERS.fullmatch(callee_name(inner)):
                names.add(node.args[0].id)
    return names


def order_of(comparison: ast.AST) -> tuple[str, str] | None:
    """The text of the larger side and of the smaller, where a comparison holds."""
    if not isinstance(comparison, ast.Compare) or not isinstance(comparison.ops[0], _ORDERS):
        return None
    left, right = ast.unparse(comparison.left), ast.unparse(comparison.comparators[0])
    is_greater = isinstance(comparison.ops[0], (ast.Gt, ast.GtE))
    return None if comparison.ops[1:] else (left, right) if is_greater else (right, left)


def running_best(node: ast.If) -> tuple[ast.Compare, str, str] | None:
    """In `if value > best: best = value`, the comparison, the name and `max` or `min`."""
    kept = {}
    for statement in node.body:
        if isinstance(statement, ast.Assign):
            pairs = [(statement.targets[0], statement.value)]
            pairs += zip(*(getattr(side, "elts", ()) for side in pairs[0]))
            kept.update({t.id: ast.unparse(value) for t, value in pairs if isinstance(t, ast.Name)})
    for test in node.test.values if isinstance(node.test, ast.BoolOp) else [node.test]:
        if isinstance(test, ast.Compare) and (order := order_of(test)):
            for operator, (new, name) in (("max", order), ("min", order[::-1])):
                if kept.get(name) == new:
                    return test, name, operator
    return None


def picks_best(node: ast.IfExp) -> str | None:
    """`max` for `a if a > b else b`, and `min` for the reverse."""
    arms, order = (ast.unparse(node.body), ast.unparse(node.orelse)), order_of(node.test)
    return "max" if arms == order else "min" if arms[::-1] == order else None


def flips(target: ast.expr, value: ast.expr) -> bool:
    """Whether an assignment swaps a variable between two values, as a game's turn is swapped."""
    if isinstance(target, ast.Tuple):
        names = [ast.unparse(each) for each in target.elts]
        swapped = [ast.unparse(each) for each in getattr(value, "elts", ())]
        pairs = zip(target.elts, getattr(value, "elts", ()))
        return (len(names) == 2 and names == swapped[::-1]) or any(flips(*pair) for pair in pairs)
    name, text = re.escape(ast.unparse(target)), ast.unparse(value)
    forms = (
        rf"[13] - {name}|-{name}|not {name}|{name} \^ 1|{name} \* -1|-1 \* {name}"
        rf"|\({name} \+ 1\) % 2|{name} % 2 \+ 1|(\S+) if {name} (==|is) (\S+) else \3"
        rf"|\S+ if {name} (!=|is not) (\S+) else \S+|(other|opp\w*|switch\w*)[(\[]{name}[)\]]"
    )
    return re.fullmatch(forms, text) is not None

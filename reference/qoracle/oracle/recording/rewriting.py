"""Rewriting source, so that it computes what it did and also notes where each result came from."""

from __future__ import annotations

import ast
import builtins
import re
from types import CodeType
from typing import Any

from . import syntax
from .arithmetic import add_calculation
from .calls import FOLLOWED
from .maxima import SHORT_WAYS
from .setters import SETTERS
from .sites import Scope, Site, add_branch, add_site, likely_updates, loops, passes
from .syntax import SIGNS, is_arithmetic

PREFIX = "_qoracle_"
_INDEXERS = ("loc", "iloc", "at", "iat")
_PASS_ITEMS_ON = ("enumerate", "zip", "reversed")
_LEFT_ALONE = ("annotation", "returns", "pattern", "type_params")
_OUTCOME_LENGTHS = (3, 4, 5)


def rewritten(source: str | bytes, filename: str, flags: int = 0) -> CodeType:
    """Compile a module or a cell for recording."""
    tree = compile(source, filename, "exec", flags | ast.PyCF_ONLY_AST, dont_inherit=True)
    try:
        tree = ast.fix_missing_locations(_Rewriter(filename, tree).visit(tree))
    except RecursionError:
        tree = source
    code: CodeType = compile(tree, filename, "exec", flags, dont_inherit=True)
    return code


def _name(name: str) -> ast.expr:
    return ast.Name(PREFIX + name, ast.Load())


def _call(name: str, at: ast.AST, *args: Any) -> ast.Call:
    nodes = [each if isinstance(each, ast.expr) else ast.Constant(each) for each in args]
    return ast.copy_location(ast.Call(_name(name), nodes, []), at)


def _statement(value: ast.expr) -> ast.stmt:
    return ast.copy_location(ast.Expr(value), value)


def _assignment(target: ast.expr, value: ast.expr, at: ast.AST) -> ast.stmt:
    return ast.copy_location(ast.Assign([target], value), at)


def _marking(branch: int, at: ast.AST) -> ast.stmt:
    flag = ast.Subscript(_name("taken"), ast.Constant(branch), ast.Store())
    return _assignment(flag, ast.Constant(1), at)


def _loaded(target: ast.expr) -> ast.expr:
    """A plain name or dotted name, to be read."""
    if isinstance(target, ast.Attribute):
        return ast.copy_location(
            ast.Attribute(_loaded(target.value), target.attr, ast.Load()), target
        )
    return ast.copy_location(ast.Name(ast.unparse(target), ast.Load()), target)


def _is_dotted(node: ast.AST) -> bool:
    return _is_dotted(node.value) if isinstance(node, ast.Attribute) else isinstance(node, ast.Name)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, file: str, tree: ast.AST) -> None:
        self._file, self._scope = file, Scope()
        self._compiled = syntax.compiled_functions(tree)
        self._feeds: frozenset[str] = frozenset()
        self._compared_names: tuple[str, ...] = ()
        self._assigned: set[str] = set()
        self._function: ast.FunctionDef | None = None
        self._earlier_writes: list[tuple[str, int]] = []

    def _site(self, at: Any, **details: Any) -> int:
        return add_site(Site(self._file, at.lineno, self._scope, feeds=self._feeds, **details))

    def visit(self, node: ast.AST) -> Any:
        if type(node).__name__ == "TypeAlias":
            return node
        if isinstance(node, ast.stmt):
            self._feeds = frozenset(syntax.targets_of(node))
            for name in self._feeds:
                value = getattr(node, "value", None) or node
                self._scope.sources.setdefault(name, set()).update(syntax.value_names(value))
                if isinstance(node, (ast.Assign, ast.AnnAssign)):
                    self._scope.definitions.setdefault(name, set()).update(syntax.reads_in(value))
            if syntax.is_likely_update(node):
                branch = self._branch(node, set())
                likely_updates.setdefault(self._file, []).append(branch)
                visited = super().visit(node)
                return [
                    _marking(branch, node),
                    *(visited if isinstance(visited, list) else [visited]),
                ]
        return super().visit(node)

    def generic_visit(self, node: ast.AST) -> Any:
        """Annotations and patterns are syntax that libraries and the compiler read as written."""
        kept = {name: getattr(node, name) for name in _LEFT_ALONE if getattr(node, name, None)}
        for name in kept:
            setattr(node, name, None)
        super().generic_visit(node)
        for name, value in kept.items():
            setattr(node, name, value)
        return node

    def _block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        visited = [self.visit(each) for each in statements]
        return [one for each in visited for one in (each if isinstance(each, list) else [each])]

    def visit_FunctionDef(self, node: Any) -> Any:
        if node.name in self._compiled:
            return node
        outer = self._scope, self._function, self._earlier_writes, self._assigned
        self._assigned = syntax.assigned_in(node.body)
        self._scope, self._function, self._earlier_writes = Scope(), node, []
        self.generic_visit(node)
        if "reset" in node.name.lower():
            after_docstring = int(ast.get_docstring(node) is not None)
            node.body.insert(after_docstring, _statement(_call("restarted", node, self._owner())))
        self._scope, self._function, self._earlier_writes, self._assigned = outer
        return node

    visit_AsyncFunctionDef = visit_FunctionDef

    def _owner(self) -> ast.expr | None:
        assert self._function is not None
        names = [each.arg for each in self._function.args.args]
        return ast.Name("self", ast.Load()) if names[:1] == ["self"] else None

    def visit_Return(self, node: ast.Return) -> Any:
        """A function that returns a few values, a flag among them, may be a hand-made `step`."""
        value, function = node.value, self._function
        texts = tuple(map(ast.unparse, getattr(value, "elts", ())))
        self.generic_visit(node)
        if (
            function is None
            or not isinstance(value, ast.Tuple)
            or len(texts) not in _OUTCOME_LENGTHS
        ):
            return node
        names = [each.arg for each in function.args.args if each.arg != "self"]
        deletes = any(isinstance(each, ast.Delete) for each in ast.walk(function))
        if names and not deletes:
            taken_action = next((name for name in names if name.startswith("act")), names[-1])
            site = self._site(node, operands=texts, template="given a state" * (len(names) > 1))
            is_changed = taken_action in self._assigned
            action = None if is_changed else ast.Name(taken_action, ast.Load())
            node.value = _call("returned", node, node.value, site, self._owner(), action)
        return node

    def _visit_loop(self, node: Any) -> Any:
        place = len(passes)
        passes.extend((0, 0))
        loops.setdefault(self._file, []).append((node.lineno, node.end_lineno, place))
        outer, self._earlier_writes = self._earlier_writes, []
        self.generic_visit(node)
        self._earlier_writes = outer
        if isinstance(node, ast.For):
            node.iter = self._each(node.iter)

        def count(at: int, context: ast.expr_context) -> Any:
            return ast.Subscript(_name("passes"), ast.Constant(at), context)

        one_more = ast.AugAssign(count(place, ast.Store()), ast.Add(), ast.Constant(1))
        node.body.insert(0, ast.copy_location(one_more, node.body[0]))
        return [_assignment(count(place + 1, ast.Store()), count(place, ast.Load()), node), node]

    visit_For = visit_While = _visit_loop

    def visit_comprehension(self, node: ast.comprehension) -> Any:
        self.generic_visit(node)
        node.iter = node.iter if node.is_async else self._each(node.iter)
        return node

    def visit_Starred(self, node: ast.Starred) -> Any:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            node.value = self._each(node.value)
        return node

    def _each(self, items: ast.expr) -> ast.expr:
        """What is iterated over gives its items with notes, if it is a row."""
        if isinstance(items, ast.Call) and isinstance(items.func, ast.Name):
            if items.func.id == "range":
                return items
            if items.func.id in _PASS_ITEMS_ON:
                items.args = [self._each(each) for each in items.args]
                return items
        return items if isinstance(items, ast.Starred) else _call("each", items, items)

    def _branch(self, at: Any, assigned: set[str]) -> int:
        return add_branch(self._file, at.lineno, self._scope, assigned)

    def visit_If(self, node: ast.If) -> Any:
        assigned = [syntax.assigned_in(arm) for arm in (node.body, node.orelse)]
        best = syntax.running_best(node)
        outer, self._compared_names = self._compared_names, syntax.order_of(node.test) or ()
        node.test = self.visit(node.test)
        before = len(self._earlier_writes)
        node.body = self._block(node.body)
        self._compared_names = outer
        in_body = self._earlier_writes[before:]
        del self._earlier_writes[before:]
        is_elif = len(node.orelse) == 1 and isinstance(node.orelse[0], ast.If)
        node.orelse = self._block(node.orelse)
        self._earlier_writes += in_body
        for arm, names in zip((node.body, [] if is_elif else node.orelse), assigned):
            if arm and names:
                arm.insert(0, _marking(self._branch(arm[0], names), arm[0]))
        if best is not None:
            comparison, name, operator = best
            self._compared(comparison)
            winner = _call("winner", node, ast.Name(name, ast.Load()), operator)
            keep = _assignment(ast.Name(name, ast.Store()), winner, node)
            node.body.append(keep)
            is_compared = ast.If(_call("was_compared", node), [keep], [])
            node.orelse.insert(0, ast.copy_location(is_compared, node))
        return node

    def _compared(self, comparison: ast.Compare) -> None:
        comparison.left = _call("first_rival", comparison, comparison.left)
        comparison.comparators[0] = _call("second_rival", comparison, comparison.comparators[0])

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        operator = syntax.picks_best(node)
        self.generic_visit(node)
        if operator and isinstance(node.test, ast.Compare):
            self._compared(node.test)
            return _call("winner", node, node, operator)
        if self._feeds:
            node.body, node.orelse = self._arm(node.body), self._arm(node.orelse)
        return node

    def _arm(self, value: ast.expr) -> ast.expr:
        """`(taken[branch] or take(branch)) and value`, which is the value."""
        branch = self._branch(value, set(self._feeds))
        flag = ast.Subscript(_name("taken"), ast.Constant(branch), ast.Load())
        is_taken = ast.BoolOp(ast.Or(), [flag, _call("take", value, branch)])
        return ast.copy_location(ast.BoolOp(ast.And(), [is_taken, value]), value)

    def _visit_arithmetic(self, node: Any) -> Any:
        if not is_arithmetic(node):
            return self.generic_visit(node)
        operands: list[ast.expr] = []
        template = self._template(node, operands)
        if all(map(syntax.is_literal, operands)):
            return node
        return self._calculation(node, template, operands)

    visit_BinOp = visit_UnaryOp = _visit_arithmetic

    def _template(self, node: Any, operands: list[ast.expr], whole: bool = False) -> str:
        """Arithmetic that comes before a call is done before it, as one operand."""
        if whole or not is_arithmetic(node):
            operands.append(node)
            return f"x{len(operands) - 1}"
        if isinstance(node, ast.UnaryOp):
            return f"(-{self._template(node.operand, operands)})"
        apart = [
            any(map(syntax.is_product_of_arrays, (node, side))) for side in (node.left, node.right)
        ]
        left = self._template(node.left, operands, apart[0] or syntax.has_effects(node.right))
        return f"({left} {SIGNS[type(node.op)]} {self._template(node.right, operands, apart[1])})"

    def _calculation(self, at: Any, template: str, operands: list[ast.expr]) -> ast.expr:
        site = self._site(at, template=template, operands=tuple(map(ast.unparse, operands)))
        number = add_calculation(site, tuple(map(syntax.is_literal, operands)))
        function = ast.Subscript(_name("calculations"), ast.Constant(number), ast.Load())
        return ast.copy_location(ast.Call(function, list(map(self.visit, operands)), []), at)

    def _key(self, node: Any) -> Any:
        if isinstance(node, ast.Slice):
            parts = (part and self.visit(part) for part in (node.lower, node.upper, node.step))
            return _call("slice", node, *parts)
        if isinstance(node, ast.Tuple):
            return ast.copy_location(ast.Tuple(list(map(self._key, node.elts)), ast.Load()), node)
        return self.visit(node)

    def _container(self, node: ast.Subscript) -> ast.expr:
        value = node.value
        if isinstance(value, ast.Attribute) and value.attr in _INDEXERS:
            return _call("indexer", value, self.visit(value.value), value.attr)
        container: ast.expr = self.visit(value)
        return container

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        if isinstance(node.ctx, ast.Del):
            return self.generic_visit(node)
        if isinstance(node.ctx, ast.Store):
            site = self._write_site(node, "…")
            node.value = _call("target", node, self._container(node), site)
            node.slice = self.visit(node.slice)
            return node
        # `agent["q"]` names a table as an attribute would, and is no part of a cell's address.
        is_field = isinstance(node.slice, ast.Constant) and isinstance(node.slice.value, str)
        return _call(
            "field" if is_field else "item", node, self._container(node), self._key(node.slice)
        )

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        self.generic_visit(node)
        if node.attr == "values" and isinstance(node.ctx, ast.Load):
            return _call("values", node, node.value)
        return node

    def visit_Call(self, node: ast.Call) -> Any:
        """A function that is known by another name, as in `best = max`, is found when it runs."""
        takes_a_row = len(node.args) == 1 and isinstance(node.args[0], ast.Subscript)
        name = syntax.callee_name(node)
        texts = (
            (
                ast.unparse(
                    node.func.value
                    if isinstance(node.func, ast.Attribute) and name != "at"
                    else node.args[0]
                    if node.args
                    else node.func
                ),
                "…",
            )
            if name in SETTERS
            else ()
        )
        function, node.func = node.func, ast.Constant(None)
        self.generic_visit(node)
        is_method = isinstance(function, ast.Attribute)
        node.func = self.generic_visit(function) if is_method else self.visit(function)
        if name in SETTERS and is_method:
            site = self._site(node, template="(x0 + x1)", operands=texts)
            node.func, node.args = (
                _name(f"{name}_call"),
                [ast.Constant(site), node.func, *node.args],
            )
        elif name in FOLLOWED:
            is_plain = not node.keywords and not any(isinstance(a, ast.Starred) for a in node.args)
            short = f"{name}_of_{len(node.args)}"
            handler = _name(short if is_plain and short in SHORT_WAYS else f"{name}_call")
            node.func, node.args = handler, [ast.Constant(self._site(node)), node.func, *node.args]
        elif takes_a_row and (is_method or not hasattr(builtins, name)):
            node.func = _call("resolved", node, node.func, self._site(node))
        return node

    def _write_site(self, target: ast.expr, value: str, sign: str = "") -> int:
        cell = ast.unparse(target)
        follows = tuple(site for text, site in self._earlier_writes if text == cell)
        is_guarded = any(
            name.isidentifier() and name in re.findall(r"\w+", re.sub(r"\[.*?\]", "", value))
            for name in self._compared_names
        )
        template = f"(x0 {sign} x1)" if sign else ""
        site = self._site(
            target,
            template=template,
            operands=(cell, value),
            follows=follows,
            is_guarded=is_guarded,
        )
        self._earlier_writes.append((cell, site))
        return site

    def visit_Assign(self, node: ast.Assign) -> Any:
        target, *others = node.targets
        is_a_row = isinstance(node.value, (ast.Subscript, ast.Name)) or ".values()" in ast.unparse(
            node.value
        )
        turn = [_statement(_call("turned", node))] if syntax.flips(target, node.value) else []
        if isinstance(target, ast.Subscript) and not others:
            site = self._write_site(target, ast.unparse(node.value))
            parts = self.visit(node.value), self._container(target), self._key(target.slice)
            return _statement(_call("store", node, *parts, site))
        if (
            not others
            and _is_dotted(target)
            and is_arithmetic(node.value)
            and ast.unparse(target) in syntax.value_names(node.value)
        ):
            site = self._write_site(target, ast.unparse(node.value))
            node.value = _call("rebound", node, _loaded(target), self.visit(node.value), site)
            return [node, *turn]
        is_unpacked = isinstance(target, ast.Tuple) and not isinstance(node.value, ast.Tuple)
        self.generic_visit(node)
        if is_unpacked and not others and is_a_row:
            node.value = self._each(node.value)
        return [node, *turn]

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        target, sign = node.target, SIGNS.get(type(node.op))
        flips = syntax.flips(target, ast.BinOp(target, node.op, node.value))
        turn = [_statement(_call("turned", node))] if flips else []
        if sign is None or not (isinstance(target, ast.Subscript) or _is_dotted(target)):
            node.value = self.visit(node.value)
            return [node, *turn]
        site = self._write_site(target, ast.unparse(node.value), sign)
        operation = _name({"+": "add", "-": "sub", "*": "mul", "/": "truediv", "@": "matmul"}[sign])
        if isinstance(target, ast.Subscript):
            read = _call("begin", target, self._container(target), self._key(target.slice))
            return _statement(_call("finish", node, read, self.visit(node.value), operation, site))
        value = _call("augmented", node, _loaded(target), self.visit(node.value), operation, site)
        return [_assignment(target, value, node), *turn]

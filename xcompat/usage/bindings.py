"""Finds the uses of an array namespace in one module's syntax tree."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from xcompat.standard.names import EXTENSIONS, SECTION

#: Names that stand for a namespace by convention, unless the code treats them as a number.
_CONVENTIONAL = re.compile("_*xp")
_GETTER = re.compile(r"_*(array|get|get_array)_namespace(_and_device)?_*|get_array_module")
_MODULE = re.compile(
    r"(?:.*\.)?(?:array_api_strict|array_api_compat\.(?:numpy|torch|cupy|dask\.array))"
    r"(?:\.(linalg|fft))?"
)
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_NUMERIC = (
    *(ast.BinOp, ast.UnaryOp, ast.JoinedStr, ast.List, ast.Tuple, ast.ListComp),
    ast.GeneratorExp,
)

_LEAVES = ("ctx", "op", "ops", "id", "attr", "arg", "kind", "type_comment")
#: The fields of each kind of node that can hold code. Going by these is faster than ``ast.walk``.
_PARTS = {
    kind: [name for name in kind._fields if name not in _LEAVES]
    for kind in vars(ast).values()
    if isinstance(kind, type) and issubclass(kind, ast.AST) and kind is not ast.Constant
}

#: What a name stands for: "" is the namespace, "linalg" or "sum" a part of it, None anything else.
Meaning = str | None


@dataclass
class _Scope:
    parent: "_Scope | None"
    nodes: list[ast.AST] = field(default_factory=list)
    names: dict[str, Meaning] = field(default_factory=dict)
    #: Names that are added, indexed or compared by size, as no namespace is.
    numbers: set[str] = field(default_factory=set)

    def look_up(self, name: str) -> Meaning:
        if name in self.names:
            return self.names[name]
        if self.parent:
            return self.parent.look_up(name)
        return "" if name == "xp" else None


def _scopes(root: ast.AST, parent: _Scope | None) -> Iterator[_Scope]:
    """Each function's scope with its nodes, outer ones first."""
    scope, inner = _Scope(parent), []
    pending: list[Any] = [root]
    for node in pending:
        kind = type(node)
        if kind is list:
            pending += node
        elif kind in _SCOPES and node is not root:
            inner.append(node)
        elif kind in _PARTS:
            scope.nodes.append(node)
            pending += [getattr(node, name, None) for name in _PARTS[kind]]
    yield scope
    for function in inner:
        yield from _scopes(function, scope)


def _operands(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.BinOp(left, _, right) if not isinstance(node.op, ast.Mod):
            return [left, right]
        case ast.AugAssign(target) | ast.Subscript(target) | ast.UnaryOp(ast.USub(), target):
            return [target]
        case ast.Compare(left, [ast.Lt() | ast.Gt() | ast.LtE() | ast.GtE(), *_], others):
            return [left, *others]
        case ast.Call(ast.Name("len" | "float" | "int"), [argument]):
            return [argument]
        case ast.Call(ast.Attribute(owner, name), [], _) if name in ("sum", "max", "min", "mean"):
            return [owner]
    return []


class Finder:
    def __init__(self, tree: ast.Module) -> None:
        self._scopes = list(_scopes(tree, None))
        self._attributes = {"xp", "_xp"}
        for scope in self._scopes:
            scope.numbers = {
                operand.id
                for node in scope.nodes
                if type(node) is not ast.Name
                for operand in _operands(node)
                if isinstance(operand, ast.Name)
            }
            binders = [
                n for n in scope.nodes if isinstance(n, ast.stmt | ast.arguments | ast.NamedExpr)
            ]
            for binder in sorted(binders, key=lambda n: getattr(n, "lineno", 0)):
                self._bind(binder, scope)
            for node in scope.nodes:  # A loop variable, for one, hides an outer namespace.
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                    scope.names.setdefault(node.id, self._by_convention(node.id, scope))

    def _by_convention(self, name: str, scope: _Scope) -> Meaning:
        return "" if _CONVENTIONAL.fullmatch(name) and name not in scope.numbers else None

    def meaning(self, node: ast.expr, scope: _Scope) -> Meaning:
        match node:
            case ast.Name(name):
                return scope.look_up(name)
            case ast.Attribute(owner, name) | ast.Call(
                ast.Name("getattr"), [owner, ast.Constant(str() as name), *_]
            ):
                inside = self.meaning(owner, scope)
                if inside == "" or inside in EXTENSIONS:
                    return f"{inside}.{name}".lstrip(".")
                if name in ("numpy", "torch", "cupy", "array") and _MODULE.fullmatch(
                    ast.unparse(node)
                ):
                    return ""
                return "" if name in self._attributes else None
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if _GETTER.fullmatch(name):
                return ""
            case ast.Subscript(ast.Call() as call, ast.Constant(0)):
                return self.meaning(call, scope)
            case ast.IfExp(_, first, second) | ast.BoolOp(_, [first, second]):
                found = self.meaning(first, scope)
                return self.meaning(second, scope) if found is None else found
        return None

    def _is_data(self, value: ast.expr, scope: _Scope) -> bool:
        match value:
            case ast.Constant(constant):
                return constant is not None
            case ast.Call(
                ast.Attribute(ast.Name("np" | "numpy" | "math")) | ast.Name("float" | "int")
            ):
                return True
            case ast.Call(function):
                return bool(self.meaning(function, scope))
        return isinstance(value, (*_NUMERIC, ast.Subscript))

    def _assign(self, target: ast.expr, value: ast.expr, scope: _Scope) -> None:
        meaning = self.meaning(value, scope)
        match target, value:
            case ast.Tuple(targets), ast.Tuple(values):
                for pair in zip(targets, values, strict=False):
                    self._assign(*pair, scope)
            case ast.Tuple([first, *_]), _ if meaning == "":
                self._assign(first, value, scope)
            case ast.Attribute(attr=name), _ if meaning == "":
                self._attributes.add(name)
            case ast.Name(name), _ if meaning == "" or meaning in EXTENSIONS:
                scope.names[name] = meaning
            case ast.Name(name), _:
                guess = None if self._is_data(value, scope) else self._by_convention(name, scope)
                scope.names.setdefault(name, guess)

    def _bind(self, node: ast.AST, scope: _Scope) -> None:
        match node:
            case ast.arguments():
                positional = [*node.posonlyargs, *node.args]
                defaults = [*[None] * (len(positional) - len(node.defaults)), *node.defaults]
                for arg, default in zip(
                    positional + node.kwonlyargs, defaults + node.kw_defaults, strict=True
                ):
                    typed = arg.annotation and ast.unparse(arg.annotation) in (
                        "int",
                        "float",
                        "complex",
                    )
                    data = typed or (default is not None and self._is_data(default, scope))
                    scope.names[arg.arg] = None if data else self._by_convention(arg.arg, scope)
            case ast.Assign(targets, value):
                for target in targets:
                    self._assign(target, value, scope)
            case ast.AnnAssign(target, _, ast.expr() as value) | ast.NamedExpr(target, value):
                self._assign(target, value, scope)
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                for alias in aliases:
                    self._import(getattr(node, "module", None) or "", alias, scope)

    def _import(self, module: str, alias: ast.alias, scope: _Scope) -> None:
        name = alias.asname or alias.name
        if found := _MODULE.fullmatch(f"{module}.{alias.name}"):
            scope.names[name] = found[1] or ""
        elif (found := _MODULE.fullmatch(module)) and alias.name != "*":
            path = f"{found[1] or ''}.{alias.name}".lstrip(".")
            scope.names[name] = path if path in SECTION else None
        else:
            scope.names[name] = "" if name == "xp" else None

    def uses(self) -> Iterator[tuple[str, int, bool]]:
        """Each name used, its line, and whether it is only the namespace of a computed name."""
        for scope in self._scopes:
            for node in scope.nodes:
                match node:
                    case ast.Call(ast.Name("getattr"), [owner, name, *_]) if not isinstance(
                        name, ast.Constant
                    ):
                        inside = self.meaning(owner, scope)
                        if inside == "" or inside in EXTENSIONS:
                            yield ast.unparse(node), node.lineno, True
                    case ast.Attribute() | ast.Name(ctx=ast.Load()) | ast.Call(ast.Name("getattr")):
                        found = self.meaning(node, scope)
                        if found and found not in EXTENSIONS:
                            yield found, node.lineno, False

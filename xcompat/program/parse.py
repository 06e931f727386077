"""Reads Python source as a program, so that the reference evaluator can judge it."""

import ast
import math
from collections.abc import Collection
from typing import Any

from xcompat.inputs.arrays import Array
from xcompat.program.model import DEVICE, DType, Form, Program, Step, Variable
from xcompat.standard.dtypes import ALL
from xcompat.standard.names import BUILTIN_OF, SECTION, is_attribute

_OPERATORS: dict[type, str] = {
    ast.Add: "__add__", ast.Sub: "__sub__", ast.Mult: "__mul__", ast.Div: "__truediv__",
    ast.FloorDiv: "__floordiv__", ast.Mod: "__mod__", ast.Pow: "__pow__",
    ast.MatMult: "__matmul__", ast.BitAnd: "__and__", ast.BitOr: "__or__", ast.BitXor: "__xor__",
    ast.LShift: "__lshift__", ast.RShift: "__rshift__", ast.Eq: "__eq__", ast.NotEq: "__ne__",
    ast.Lt: "__lt__", ast.LtE: "__le__", ast.Gt: "__gt__", ast.GtE: "__ge__",
    ast.USub: "__neg__", ast.UAdd: "__pos__", ast.Invert: "__invert__",
}  # fmt: skip
_METHOD_OF = {builtin: method for method, builtin in BUILTIN_OF.items()}
_CONSTANTS = {
    "inf": math.inf, "nan": math.nan, "device": DEVICE, "xp.inf": math.inf, "xp.nan": math.nan,
    "xp.pi": math.pi, "xp.e": math.e, "xp.newaxis": None,
    **{f"xp.{name}": DType(name) for name in ALL},
}  # fmt: skip


class NotAProgram(ValueError):
    """The source is more than calls, operators and indexing on arrays."""


class _Parser:
    def __init__(self, inputs: Collection[str], taken: set[str], bare: Collection[str]) -> None:
        self.steps: list[Step] = []
        self._bound = set(inputs)
        self._taken = taken | self._bound
        self._bare = bare

    def _add(
        self, function: str, args: list[Any], keywords: dict[str, Any], form: Form = ""
    ) -> Variable:
        number = len(self.steps) + 1
        while f"t{number}" in self._taken:
            number += 1
        self._taken.add(f"t{number}")
        self.steps.append(Step(function, tuple(args), keywords, f"t{number}", form))
        return Variable(f"t{number}")

    def _operator(self, operator: ast.AST, *operands: ast.expr) -> Any:
        values = [self.value(operand) for operand in operands]
        if any(isinstance(value, Variable) for value in values) and type(operator) in _OPERATORS:
            return self._add(_OPERATORS[type(operator)], values, {})
        match operator, values:
            case ast.USub(), [number]:
                return -number
            case ast.Add(), [left, complex() as right]:
                return left + right
            case ast.Sub(), [left, complex() as right]:
                return left - right
        raise NotAProgram("an operator needs an array on one side")

    def _call(self, node: ast.Call) -> Any:
        name = ast.unparse(node.func)
        owner = []
        if isinstance(node.func, ast.Attribute) and not name.startswith(("xp.", "operator.")):
            owner, name = [self.value(node.func.value)], node.func.attr
        args = owner + [self.value(arg) for arg in node.args]
        keywords = {str(keyword.arg): self.value(keyword.value) for keyword in node.keywords}
        if name.startswith("xp."):
            return self._add(name.removeprefix("xp."), args, keywords)
        if owner and name in SECTION:
            return self._add(name, args, keywords)
        if owner and name.startswith("__r") and f"__{name[3:]}" in SECTION:
            return self._add(f"__{name[3:]}", args[::-1], {}, "reflected")
        if name == "complex" and len(args) == 2:
            return complex(*args)
        if name in _METHOD_OF:
            return self._add(_METHOD_OF[name], args, {})
        if name in self._bare:
            return self._add(name, args, keywords, "bare")
        raise NotAProgram(f"{name} is not a function of the standard")

    def value(self, node: ast.expr | None) -> Any:
        """A literal, or the variable that holds the expression's result."""
        match node:
            case None:
                return None
            case ast.Constant(constant):
                return constant
            case ast.Name(name) if name in self._bound:
                return Variable(name)
            case ast.Name() | ast.Attribute() if ast.unparse(node) in _CONSTANTS:
                return _CONSTANTS[ast.unparse(node)]
            case ast.Attribute(owner, name) if is_attribute(name):
                return self._add(name, [self.value(owner)], {})
            case ast.Tuple(items):
                return tuple(map(self.value, items))
            case ast.List(items):
                return list(map(self.value, items))
            case ast.Slice(start, stop, step):
                return slice(self.value(start), self.value(stop), self.value(step))
            case ast.Subscript(owner, key):
                return self._add("__getitem__", [self.value(owner), self.value(key)], {})
            case ast.UnaryOp(operator, operand):
                return self._operator(operator, operand)
            case ast.BinOp(left, operator, right):
                return self._operator(operator, left, right)
            case ast.Compare(left, [comparison], [right]):
                return self._operator(comparison, left, right)
            case ast.Call():
                return self._call(node)
        raise NotAProgram(f"cannot follow {ast.unparse(node)!r}")

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign([ast.Name(name)], value) if not isinstance(value, ast.Name):
                if not isinstance(self.value(value), Variable):
                    raise NotAProgram(f"{name} is not an array")
                self.steps[-1] = self.steps[-1]._replace(result=name)
                self._bound.add(name)
            case ast.Assign([ast.Subscript(ast.Name(name) as owner, key)], value):
                assigned = self.value(value)
                args = (self.value(owner), self.value(key), assigned)
                self.steps.append(Step("__setitem__", args, {}, name))
            case ast.AugAssign(ast.Name(name) as owner, operator, value):
                operands = (self.value(owner), self.value(value))
                self.steps.append(Step(_OPERATORS[type(operator)], operands, {}, name, "in-place"))
            case _:
                raise NotAProgram(f"cannot follow {ast.unparse(node)!r}")


def parse(source: str, inputs: dict[str, Array], bare: Collection[str] = ()) -> Program:
    """The program that ``source`` spells, with a step for each nested call.

    ``bare`` lists the functions outside the standard that may be called by their name alone.
    """
    tree = ast.parse(source)
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    parser = _Parser(inputs, names, bare)
    *statements, last = tree.body
    for statement in statements:
        parser.statement(statement)
    result = parser.value(last.value) if isinstance(last, ast.Expr) else None
    results = result if isinstance(result, tuple) else (result,)
    if not parser.steps or not all(isinstance(item, Variable) for item in results):
        raise NotAProgram("the last line has to be an array that was computed, or a tuple of them")
    returns = None if result == Variable(parser.steps[-1].result) else result
    return Program(inputs, tuple(parser.steps), returns, text=source)

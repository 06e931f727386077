"""What a scan makes of operators, comparisons and tests for truth."""

import ast
import operator

from msgspec.structs import replace

from xcompat.usage import guards, inference
from xcompat.usage.arguments import Call
from xcompat.usage.frame import Frame
from xcompat.usage.values import (
    EITHER,
    HOST,
    LIBRARY_NAME,
    NOTHING,
    UNKNOWN,
    Array,
    Constant,
    Imported,
    Items,
    Namespace,
    Test,
    Unknown,
    Value,
    as_argument,
    decided,
    element,
    is_host,
    literal,
    many,
    only_on,
)

_METHODS: dict[type, str] = {
    ast.Add: "__add__",
    ast.BitAnd: "__and__",
    ast.BitOr: "__or__",
    ast.BitXor: "__xor__",
    ast.Div: "__truediv__",
    ast.Eq: "__eq__",
    ast.FloorDiv: "__floordiv__",
    ast.Gt: "__gt__",
    ast.GtE: "__ge__",
    ast.Invert: "__invert__",
    ast.LShift: "__lshift__",
    ast.Lt: "__lt__",
    ast.LtE: "__le__",
    ast.MatMult: "__matmul__",
    ast.Mod: "__mod__",
    ast.Mult: "__mul__",
    ast.NotEq: "__ne__",
    ast.Pow: "__pow__",
    ast.RShift: "__rshift__",
    ast.Sub: "__sub__",
    ast.UAdd: "__pos__",
    ast.USub: "__neg__",
}
_NUMBERS = (bool, int, float, complex)
_LARGEST_EXPONENT = 1100
_PLAIN = Call()


def _on_arrays(frame: Frame, method: str, operands: list[Value], line: int, call: Call) -> Value:
    arrays = [value for value in operands if isinstance(value, Array)]
    on = arrays[0].on if arrays[0].on is arrays[-1].on else arrays[0].on | arrays[-1].on
    sure = arrays[0].sure or arrays[-1].sure
    if sure:
        frame.note(method, line, replace(call, args=tuple(map(as_argument, operands))), on)
    return inference.returned(method, dict(zip(("x1", "x2"), operands, strict=False)), on, sure)


def _folded(method: str, operands: list[Value]) -> Value:
    """The result of arithmetic on Python's own values, such as ``1 / 2``."""
    numbers = [v.value for v in operands if isinstance(v, Constant) and v.kind in _NUMBERS]
    if len(numbers) < len(operands):
        return HOST
    if method in ("__pow__", "__lshift__") and max(map(abs, numbers)) > _LARGEST_EXPONENT:
        return HOST
    try:
        return literal(getattr(operator, method)(*numbers))
    except (ArithmeticError, TypeError, ValueError):
        return HOST


def _apply(
    frame: Frame, op: ast.AST, operands: list[Value], line: int, call: Call = _PLAIN
) -> Value:
    """``call`` says all about the call but its arguments."""
    method = _METHODS[type(op)]
    for value in operands:
        if isinstance(value, Namespace) and method not in ("__mod__", "__eq__", "__ne__"):
            frame.not_namespaces.add(value.parameter)
        frame.used(value)
    if any(isinstance(value, Constant) and value.kind in (str, bytes) for value in operands):
        return HOST
    if isinstance(operands[0], Array) or isinstance(operands[-1], Array):
        return _on_arrays(frame, method, operands, line, call)
    if containers := [value for value in operands if isinstance(value, Items)]:
        return many(element(Items("list", containers[0].items + containers[-1].items)))
    others = [value for value in operands if not is_host(value)]
    if not others:
        return _folded(method, operands)
    if len(others) == 1 and isinstance(others[0], Unknown) and not others[0].default:
        return others[0]
    return UNKNOWN


def binary(frame: Frame, op: ast.operator, left: Value, right: Value, line: int) -> Value:
    return _apply(frame, op, [left, right], line)


def in_place(
    frame: Frame, node: ast.AugAssign, array: Array, other: Value, *, discarded: bool
) -> Value:
    call = Call(form="in-place", result="discarded" if discarded else "")
    return _apply(frame, node.op, [array, other], node.lineno, call)


def unary(frame: Frame, op: ast.unaryop, operand: Value, line: int) -> Value:
    return _apply(frame, op, [operand], line)


def _which_library(left: Value, right: Value) -> Test | None:
    """The outcome of ``xp is np``, ``xp.__name__ == "torch"`` and ``"jax" in xp.__name__``."""
    for first, second in ((left, right), (right, left)):
        if isinstance(first, Namespace) and isinstance(second, Imported):
            return only_on(guards.of_module(second.name))
        if first == LIBRARY_NAME:
            names = second.items if isinstance(second, Items) else (second,)
            texts = [str(name.value) for name in names if isinstance(name, Constant)]
            if texts and len(texts) == len(names):
                return only_on(guards.NONE.union(*map(guards.of_module, texts)))
    return None


def _equality(op: ast.cmpop, left: Value, right: Value) -> Test:
    """The outcome of ``==``, ``is`` or ``in``, as far as constants decide it."""
    if isinstance(left, Unknown) and left.default:
        by_default = _equality(op, left.default, right)
        return Test(usual=bool(by_default.true)) if by_default != EITHER else EITHER
    if isinstance(left, Array | Namespace) and right == NOTHING:
        return Test(usual=False)
    is_membership = isinstance(op, ast.In | ast.NotIn)
    options = right.items if is_membership and isinstance(right, Items) else (right,)
    known = [option.value for option in options if isinstance(option, Constant)]
    if not isinstance(left, Constant) or len(known) < len(options):
        return EITHER
    if is_membership and not (isinstance(right, Items) and right.complete):
        return EITHER
    return decided(left.value in known)


def compare(frame: Frame, op: ast.cmpop, left: Value, right: Value, line: int) -> Value:
    has_array = isinstance(left, Array) or isinstance(right, Array)
    is_ordering = isinstance(op, ast.Lt | ast.LtE | ast.Gt | ast.GtE)
    if is_ordering or (has_array and isinstance(op, ast.Eq | ast.NotEq)):
        result = _apply(frame, op, [left, right], line) if right != NOTHING else EITHER
        return EITHER if result is HOST else result
    if isinstance(op, ast.In | ast.NotIn) and isinstance(right, Array | Items):
        numbers = element(right)
        if not (isinstance(numbers, Constant) and numbers.kind not in _NUMBERS):
            frame.needs_value("__bool__", line, right if isinstance(right, Array) else left)
    frame.used(left if isinstance(op, ast.Eq | ast.NotEq) else HOST)
    test = _which_library(left, right) or _equality(op, left, right)
    if test == EITHER and isinstance(op, ast.Eq | ast.NotEq) and isinstance(left, Unknown):
        return UNKNOWN
    return test.negated() if isinstance(op, ast.NotEq | ast.IsNot | ast.NotIn) else test


def truth(frame: Frame, value: Value, line: int) -> Test:
    if isinstance(value, Test):
        return value
    if isinstance(value, Constant):
        return decided(value.value)
    if isinstance(value, Unknown) and value.default:
        return Test(usual=bool(value.default.value))
    frame.needs_value("__bool__", line, value)
    return EITHER


def both(first: Test, second: Test) -> Test:
    """The outcome of ``first and second``."""
    usual = False if False in (first.usual, second.usual) else first.usual and second.usual
    return Test(
        true=first.true & second.true,
        false=first.false | (first.true & second.false),
        usual=usual,
        host_if_true=first.host_if_true + second.host_if_true,
        host_if_false=() if first.false else second.host_if_false,
    )

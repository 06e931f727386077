"""Elementwise functions of integers and booleans, in Python's unbounded integers."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from xcompat.inputs.floats import Values
from xcompat.reference.real import PREDICATES, mapped
from xcompat.standard.dtypes import limits

#: Past every dtype's range, yet congruent to the true value modulo 2**64.
_FAR = 2**128


def _power(x: int, y: int) -> int:
    return pow(x, y, _FAR) + _FAR if abs(x) > 1 and y > 64 else int(x**y)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("ceil", "conj", "floor", "positive", "real", "round", "trunc"), int),
    **dict.fromkeys(("bitwise_and", "logical_and"), operator.and_),
    **dict.fromkeys(("bitwise_or", "logical_or"), operator.or_),
    **dict.fromkeys(("bitwise_xor", "logical_xor"), operator.xor),
    "abs": abs,
    "add": operator.add,
    "bitwise_left_shift": lambda x, y: x << min(y, 64),
    "bitwise_right_shift": lambda x, y: x >> min(y, 64),
    "floor_divide": operator.floordiv,
    "maximum": max,
    "minimum": min,
    "multiply": operator.mul,
    "negative": operator.neg,
    "pow": _power,
    "remainder": operator.mod,
    "sign": lambda x: (x > 0) - (x < 0),
    "square": lambda x: x * x,
    "subtract": operator.sub,
}


class Exact(NamedTuple):
    """Results wrapped into their dtype, and which of them needed no wrapping."""

    values: Values
    fits: Values


def defined(name: str, dtype: str, *operands: Values) -> Values:
    """Where the standard gives the call a meaning. Elsewhere a library may raise or crash."""
    if name in ("floor_divide", "remainder"):
        x, y = operands
        return np.asarray((y != 0) & ~((x == limits(dtype)[0]) & (y == -1)))
    if name in ("pow", "bitwise_left_shift", "bitwise_right_shift"):
        return np.asarray(operands[1] >= 0)
    return np.ones(operands[0].shape, bool)


def wrapped(numbers: list[int], dtype: str) -> Exact:
    low, high = limits(dtype)
    if not numbers or (low <= min(numbers) and max(numbers) <= high):
        return Exact(np.array(numbers, dtype), np.ones(len(numbers), bool))
    values = np.array([(n - low) % (high - low + 1) + low for n in numbers], dtype)
    return Exact(values, np.array([low <= n <= high for n in numbers]))


def evaluate(name: str, dtype: str, *operands: Values) -> Exact:
    """The function on flat operands that promote to ``dtype``."""
    if name in PREDICATES or dtype == "bool":
        negation = name in ("logical_not", "bitwise_invert")
        test = operator.not_ if negation else PREDICATES.get(name) or _FUNCTIONS[name]
        return Exact(mapped(test, bool, *operands), np.ones(operands[0].size, bool))
    if name == "bitwise_invert":
        return wrapped([sum(limits(dtype)) - x for x in operands[0].tolist()], dtype)
    return wrapped(list(map(_FUNCTIONS[name], *(x.tolist() for x in operands))), dtype)

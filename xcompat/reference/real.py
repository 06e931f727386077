"""Elementwise functions of real floats, correctly rounded by MPFR."""

import math
import operator
from collections.abc import Callable
from typing import Any

import gmpy2
import numpy as np

from xcompat.inputs.floats import Values, round_to, ulp
from xcompat.reference.cache import cached
from xcompat.standard.dtypes import FORMATS

_DOUBLE = gmpy2.ieee(64)
_DOWNWARD = gmpy2.context(_DOUBLE, round=gmpy2.RoundDown)
_WIDE = gmpy2.context(precision=160)

#: A function of Python floats, such as ``gmpy2.erf`` or ``math.erf``.
Formula = Callable[..., Any]

COMPARISONS: dict[str, Callable[..., bool]] = {
    "equal": operator.eq,
    "not_equal": operator.ne,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "less": operator.lt,
    "less_equal": operator.le,
}
PREDICATES: dict[str, Callable[..., bool]] = {
    **COMPARISONS,
    "isfinite": math.isfinite,
    "isinf": math.isinf,
    "isnan": math.isnan,
    "signbit": lambda x: math.copysign(1, x) < 0,
}


def _logaddexp(x: float, y: float) -> Any:
    if math.isnan(x) or math.isnan(y):
        return math.nan
    if math.isinf(x) or math.isinf(y):
        return max(x, y)
    gap = _WIDE.sub(min(x, y), max(x, y))
    return _WIDE.add(max(x, y), _WIDE.log1p(_WIDE.exp(gap)))


def _extreme(pick: Callable[..., float]) -> Callable[..., float]:
    return lambda x, y: math.nan if math.isnan(x) or math.isnan(y) else pick(x, y)


_SAME_NAME = (
    "acos acosh add asin asinh atan atan2 atanh cos cosh exp expm1 hypot log log10 log1p log2 "
    "pow sin sinh sqrt tan tanh"
)
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(_DOUBLE, name) for name in _SAME_NAME.split()},
    "abs": abs,
    "ceil": _DOUBLE.rint_ceil,
    "conj": float,
    "copysign": math.copysign,
    "divide": _DOUBLE.div,
    "floor": _DOUBLE.rint_floor,
    "logaddexp": _logaddexp,
    "maximum": _extreme(max),
    "minimum": _extreme(min),
    "multiply": operator.mul,
    "negative": operator.neg,
    "positive": float,
    "real": float,
    "reciprocal": lambda x: _DOUBLE.div(1.0, x),
    "remainder": lambda x, y: x % y if y else math.nan,
    "round": _DOUBLE.rint,
    "sign": lambda x: x if math.isnan(x) else (x > 0) - (x < 0),
    "square": lambda x: x * x,
    "subtract": operator.sub,
    "trunc": _DOUBLE.rint_trunc,
}


def mapped(function: Callable[..., Any], dtype: Any, *operands: Values) -> Values:
    """``function`` of Python numbers, applied to each position of flat operands."""
    return np.fromiter(map(function, *(x.tolist() for x in operands)), dtype, operands[0].size)


def _nextafter(x: Values, toward: Values, dtype: str) -> Values:
    inward = np.where(x > 0, toward < x, toward > x) & (x != 0)
    size = np.abs(x)
    below = np.minimum(size - ulp(size - ulp(size, dtype), dtype), FORMATS[dtype].max)
    moved = np.where(inward, below, size + ulp(size, dtype))
    moved = np.copysign(moved, np.where(x == 0, toward, x))
    return np.where((x != x) | (toward != toward), math.nan, np.where(x == toward, toward, moved))


@cached
def evaluate(name: str, dtype: str, *operands: Values) -> Values:
    """The function on flat double-precision operands, rounded to ``dtype``.

    Rounding twice is harmless: double precision has over twice the digits of every narrower format.
    """
    if name in PREDICATES:
        return mapped(PREDICATES[name], bool, *operands)
    if name == "nextafter":
        return round_to(_nextafter(operands[0], operands[1], dtype), dtype)
    if name == "floor_divide":
        return evaluate("floor", dtype, evaluate("divide", dtype, *operands))
    return round_to(mapped(_FUNCTIONS[name], np.float64, *operands), dtype)


@cached
def python_floor_divide(x: Values, y: Values) -> Values:
    """Floor division as Python has it, which the standard allows: the exact quotient's floor."""

    def divide(a: float, b: float) -> Any:
        if math.isinf(a) or math.isinf(b):
            return a // b if b else math.nan
        return _DOUBLE.rint_floor(_DOWNWARD.div(a, b))

    return mapped(divide, np.float64, x, y)


def _or_none(formula: Formula, *numbers: float) -> Any:
    try:
        return formula(*numbers)
    except (ArithmeticError, ValueError):
        return None


def in_domain(formula: Formula, *operands: Values) -> Values:
    """Where a user's formula has an answer. Those of ``math`` raise outside their domain."""
    with gmpy2.context(_DOUBLE):
        return mapped(lambda *numbers: _or_none(formula, *numbers) is not None, bool, *operands)


def by_formula(formula: Formula, dtype: str, *operands: Values) -> Values:
    """A user's formula on flat operands, rounded to ``dtype``. It is never cached."""

    def value(*numbers: float) -> Any:
        found = _or_none(formula, *numbers)
        return math.nan if found is None else found

    with gmpy2.context(_DOUBLE):
        return round_to(mapped(value, np.float64, *operands), dtype)


def from_double(name: str, dtype: str, x: Values) -> Values:
    """A unary function of a 16-bit float, by way of double precision: 42 digits to spare."""
    wide = np.asarray(getattr(np, name)(x))
    return wide if name in PREDICATES else round_to(wide, dtype)

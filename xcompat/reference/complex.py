"""Elementwise functions of finite complex numbers, from real MPFR functions at 192 bits.

MPC rounds correctly but can take seconds at extreme exponents. These formulas (Kahan's, for the
inverse functions) subtract no nearly equal numbers, so each component is right on its own.
"""

import cmath
import operator
from collections.abc import Callable
from typing import Any

import gmpy2
import numpy as np
from gmpy2 import asinh, atan2, cos, cosh, exp, expm1, fsum, hypot, log, log1p, mpc, mpfr, sin, sinh

from xcompat.inputs.floats import Values, join, round_to
from xcompat.reference import real
from xcompat.reference.cache import cached
from xcompat.standard.dtypes import real_of

type Parts = tuple[Any, Any]
type Formula = Callable[[Any, Any], Parts]

#: exp of this overflows every dtype, whatever finite factor it meets, but not MPFR.
_SATURATED = 3000
_NAN = complex("nan+nanj")


def _clamped(a: Any) -> Any:
    return mpfr(_SATURATED) * gmpy2.sign(a) if abs(a) > _SATURATED else a


def _exp(a: Any, b: Any) -> Parts:
    size = exp(_clamped(a))
    return size * cos(b), size * sin(b)


def _expm1(a: Any, b: Any) -> Parts:
    return expm1(_clamped(a)) * cos(b) - 2 * sin(b / 2) ** 2, _exp(a, b)[1]


def _log(a: Any, b: Any) -> Parts:
    size = hypot(a, b)
    return log1p(fsum([a * a, b * b, -1])) / 2 if 0.5 < size < 2 else log(size), atan2(b, a)


def _log1p(a: Any, b: Any) -> Parts:
    size = hypot(1 + a, b)
    near_one = log1p(fsum([2 * a, a * a, b * b])) / 2
    return near_one if 0.5 < size < 2 else log(size), atan2(b, 1 + a)


def _sqrt(a: Any, b: Any) -> Parts:
    larger = gmpy2.sqrt((abs(a) + hypot(a, b)) / 2)
    smaller = abs(b) / (2 * larger) if larger else larger
    first, second = (larger, smaller) if a >= 0 else (smaller, larger)
    return first, gmpy2.copy_sign(second, b)


def _sinh(a: Any, b: Any) -> Parts:
    return sinh(_clamped(a)) * cos(b), cosh(_clamped(a)) * sin(b)


def _cosh(a: Any, b: Any) -> Parts:
    return cosh(_clamped(a)) * cos(b), sinh(_clamped(a)) * sin(b)


def _tanh(a: Any, b: Any) -> Parts:
    s, c = sinh(_clamped(a)), cos(b)
    return s * cosh(_clamped(a)) / (s * s + c * c), sin(b) * c / (s * s + c * c)


def _asin(a: Any, b: Any) -> Parts:
    (p, q), (r, s) = _sqrt(1 - a, -b), _sqrt(1 + a, b)
    return atan2(a, p * r - q * s), asinh(p * s - q * r)


def _acos(a: Any, b: Any) -> Parts:
    (p, q), (r, s) = _sqrt(1 - a, -b), _sqrt(1 + a, b)
    return 2 * atan2(p, r), asinh(r * q - s * p)


def _acosh(a: Any, b: Any) -> Parts:
    (p, q), (r, s) = _sqrt(a - 1, b), _sqrt(a + 1, b)
    return asinh(p * r + q * s), 2 * atan2(q, r)


def _atanh(a: Any, b: Any) -> Parts:
    size = log1p(4 * abs(a) / ((1 - abs(a)) ** 2 + b * b)) / 4
    return gmpy2.copy_sign(size, a), atan2(2 * b, fsum([1, -a * a, -b * b])) / 2


def _turned(formula: Formula) -> Formula:
    """-i f(iz): a circular function from its hyperbolic twin, or the other way round."""

    def turned(a: Any, b: Any) -> Parts:
        x, y = formula(-b, a)
        return y, -x

    return turned


def _in_base(base: int) -> Formula:
    def scaled(a: Any, b: Any) -> Parts:
        x, y = _log(a, b)
        return x / log(base), y / log(base)

    return scaled


def _quotient(a: Any, b: Any, c: Any, d: Any) -> Parts:
    return (a * c + b * d) / (c * c + d * d), (b * c - a * d) / (c * c + d * d)


def _product(a: Any, b: Any, c: Any, d: Any) -> Parts:
    return a * c - b * d, a * d + b * c


_FORMULAS: dict[str, Callable[..., Parts]] = {
    "acos": _acos,
    "acosh": _acosh,
    "asin": _asin,
    "asinh": _turned(_asin),
    "atan": _turned(_atanh),
    "atanh": _atanh,
    "cos": lambda a, b: _cosh(-b, a),
    "cosh": _cosh,
    "divide": _quotient,
    "exp": _exp,
    "expm1": _expm1,
    "log": _log,
    "log10": _in_base(10),
    "log1p": _log1p,
    "log2": _in_base(2),
    "multiply": _product,
    "pow": lambda a, b, c, d: _exp(*_product(*_log(a, b), c, d)),
    "reciprocal": lambda a, b: _quotient(1, 0, a, b),
    "sign": lambda a, b: (a / hypot(a, b), b / hypot(a, b)),
    "sin": _turned(_sinh),
    "sinh": _sinh,
    "sqrt": _sqrt,
    "square": lambda a, b: _product(a, b, a, b),
    "tan": _turned(_tanh),
    "tanh": _tanh,
}

#: Functions that the standard defines on each component alone.
COMPONENTWISE = ("add", "subtract", "negative", "positive", "round")
_PREDICATES: dict[str, Callable[..., bool]] = {
    "equal": operator.eq,
    "not_equal": operator.ne,
    "isfinite": cmath.isfinite,
    "isinf": cmath.isinf,
    "isnan": cmath.isnan,
}

#: f'(z), from z and f(z). It says how far rounding the input alone can move each component.
DERIVATIVES: dict[str, Callable[[Values, Values], Any]] = {
    "acos": lambda z, f: 1 / np.sin(f),
    "acosh": lambda z, f: 1 / np.sinh(f),
    "asin": lambda z, f: 1 / np.cos(f),
    "asinh": lambda z, f: 1 / np.cosh(f),
    "atan": lambda z, f: 1 / (z + 1j) / (z - 1j),
    "atanh": lambda z, f: 1 / (1 + z) / (1 - z),
    "cos": lambda z, f: np.sin(z),
    "cosh": lambda z, f: np.sinh(z),
    "exp": lambda z, f: f,
    "expm1": lambda z, f: np.exp(z),
    "log": lambda z, f: 1 / z,
    "log10": lambda z, f: 1 / z,
    "log1p": lambda z, f: 1 / (1 + z),
    "log2": lambda z, f: 1 / z,
    "sin": lambda z, f: np.cos(z),
    "sinh": lambda z, f: np.cosh(z),
    "sqrt": lambda z, f: 0.5 / f,
    "tan": lambda z, f: np.cos(z) ** -2,
    "tanh": lambda z, f: np.cosh(z) ** -2,
}


@cached
def evaluate(name: str, dtype: str, *operands: Values) -> Values:
    """The function on flat operands. A formula gives NaN for input that is not finite."""
    z, part = operands[0], real_of(dtype)
    if name in _PREDICATES:
        return real.mapped(_PREDICATES[name], bool, *operands)
    if name in COMPONENTWISE:
        return join(
            real.evaluate(name, part, *(x.real for x in operands)),
            real.evaluate(name, part, *(x.imag for x in operands)),
        )
    if name == "abs":
        return real.evaluate("hypot", part, z.real, z.imag)
    if name in ("real", "imag", "conj"):
        return {"real": z.real, "imag": z.imag, "conj": join(z.real, -z.imag)}[name].copy()
    formula = _FORMULAS[name]

    def one(*numbers: complex) -> complex:
        if not all(map(cmath.isfinite, numbers)):
            return _NAN
        return complex(mpc(*formula(*(mpfr(p) for n in numbers for p in (n.real, n.imag)))))

    with gmpy2.context(precision=192):
        return round_to(real.mapped(one, np.complex128, *operands), dtype)

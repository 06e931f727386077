"""The special cases that the standard lists for complex functions.

A row is ``real imag -> real imag`` and the first row that fits wins. Rows cover the upper half
plane, and for an odd or even function its right half; the standard's symmetries give the rest.
On the left, ``fin`` is any finite number, ``nz`` any but zero and ``pos`` any above it. On the
right, ``±`` leaves a sign open, ``*c`` and ``*s`` take the sign of the cosine or sine of the
imaginary part, and ``~`` marks a multiple of pi, which a library can only approximate.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from xcompat.inputs.floats import Values
from xcompat.reference.cache import cached

_LOG_AT_INFINITY = """
    fin inf -> inf ~0.5 | fin nan -> nan nan | -inf pos -> inf ~1 | inf pos -> inf 0
    -inf inf -> inf ~0.75 | inf inf -> inf ~0.25 | ±inf nan -> inf nan
    nan fin -> nan nan | nan inf -> inf nan | nan nan -> nan nan"""
_EXP_ELSEWHERE = """
    fin inf -> nan nan | fin nan -> nan nan | inf 0 -> inf 0 | inf nz -> inf*c inf*s
    inf inf -> ±inf nan | inf nan -> ±inf nan | nan 0 -> nan 0 | nan any -> nan nan"""

_TABLES = {
    "acos": """
    ±0 0 -> ~0.5 -0 | ±0 nan -> ~0.5 nan | fin inf -> ~0.5 -inf | nz nan -> nan nan
    -inf pos -> ~1 -inf | inf pos -> 0 -inf | -inf inf -> ~0.75 -inf | inf inf -> ~0.25 -inf
    ±inf nan -> nan ±inf | nan fin -> nan nan | nan inf -> nan -inf | nan nan -> nan nan""",
    "acosh": "±0 0 -> 0 ~0.5 | 0 nan -> nan ±~0.5 | -0 nan -> open |" + _LOG_AT_INFINITY,
    "asinh": """
    0 0 -> 0 0 | pos inf -> inf ~0.5 | fin nan -> nan nan | inf pos -> inf 0
    inf inf -> inf ~0.25 | nan 0 -> nan 0 | nan nz -> nan nan | nan inf -> ±inf nan
    nan nan -> nan nan""",
    "atanh": """
    0 0 -> 0 0 | 0 nan -> 0 nan | 1 0 -> inf 0 | pos inf -> 0 ~0.5 | nz nan -> nan nan
    inf pos -> 0 ~0.5 | inf inf -> 0 ~0.5 | inf nan -> 0 nan | nan fin -> nan nan
    nan inf -> ±0 ~0.5 | nan nan -> nan nan""",
    "cosh": """
    0 0 -> 1 0 | 0 inf -> nan ±0 | 0 nan -> nan ±0 | nz inf -> nan nan | nz nan -> nan nan
    inf 0 -> inf 0 | inf nz -> inf*c inf*s | inf inf -> ±inf nan | inf nan -> inf nan
    nan 0 -> nan ±0 | nan nz -> nan nan | nan nan -> nan nan""",
    "exp": "±0 0 -> 1 0 | -inf fin -> 0*c 0*s | -inf any -> ±0 ±0 |" + _EXP_ELSEWHERE,
    "expm1": "0 0 -> 0 0 | -0 0 -> ±0 0 | -inf fin -> -1 0*s | -inf any -> -1 ±0 |"
    + _EXP_ELSEWHERE,
    "log": "-0 0 -> -inf ~1 | 0 0 -> -inf 0 |" + _LOG_AT_INFINITY,
    "log1p": "-1 0 -> -inf 0 |" + _LOG_AT_INFINITY,
    "sign": "±0 0 -> ±0 ±0 | nan any -> nan nan | any nan -> nan nan",
    "sinh": """
    0 0 -> 0 0 | 0 inf -> ±0 nan | 0 nan -> ±0 nan | pos inf -> nan nan | pos nan -> nan nan
    inf 0 -> inf 0 | inf pos -> inf*c inf*s | inf inf -> ±inf nan | inf nan -> ±inf nan
    nan 0 -> nan 0 | nan nz -> nan nan | nan nan -> nan nan""",
    "sqrt": """
    ±0 0 -> 0 0 | any inf -> inf inf | fin nan -> nan nan | -inf pos -> 0 inf
    inf pos -> inf 0 | -inf nan -> nan ±inf | inf nan -> inf nan | nan any -> nan nan""",
    # The standard lets tanh(0 + inf j) and tanh(0 + NaN j) follow either of two C standards. For
    # tanh(inf + b j) it writes 1 + 0j, where C99, which it adopts, gives the sign of sin(2b).
    "tanh": """
    0 0 -> 0 0 | nz inf -> nan nan | nz nan -> nan nan | 0 inf -> 0-or-nan nan
    0 nan -> 0-or-nan nan | inf pos -> 1 ±0 | inf inf -> 1 ±0 | inf nan -> 1 ±0
    nan 0 -> nan 0 | nan any -> nan nan""",
}
_PARITY = {"asinh": -1, "atanh": -1, "sinh": -1, "tanh": -1, "cosh": 1}
#: The functions that the standard defines by a hyperbolic one of ``x * 1j``.
CIRCULAR = frozenset(("asin", "atan", "cos", "sin", "tan"))
_TURNED = {"asin": "asinh", "atan": "atanh", "sin": "sinh", "tan": "tanh"}
_BASES = {"log2": 2, "log10": 10}


class Part(NamedTuple):
    """One component of a listed result, and the other value that is allowed, if any."""

    value: float
    other: float
    approximate: bool
    #: Whether it follows from a symmetry, and is not written out.
    mirrored: bool = False

    def times(self, factor: float) -> "Part":
        return self._replace(value=self.value * factor, other=self.other * factor)

    def mirror(self, factor: float) -> "Part":
        return self.times(factor)._replace(mirrored=True)


def _fits(pattern: str, x: float) -> bool:
    if pattern in ("any", "nan"):
        return pattern == "any" or math.isnan(x)
    if pattern in ("fin", "nz", "pos"):
        return math.isfinite(x) and {"fin": True, "nz": x != 0, "pos": x > 0}[pattern]
    if pattern[0] == "±":
        return abs(x) == float(pattern[1:])
    return x == float(pattern) and math.copysign(1, x) == math.copysign(1, float(pattern))


def _part(text: str, imag: float) -> Part:
    if text == "0-or-nan":
        return Part(0.0, math.nan, False)
    number, _, factor = text.lstrip("±~").partition("*")
    value = float(number) * (math.pi if "~" in text else 1)
    if factor:
        value = math.copysign(value, math.cos(imag) if factor == "c" else math.sin(imag))
    return Part(value, -value if text[0] == "±" else value, "~" in text)


@cache
def _rows(name: str) -> list[list[str]]:
    return [row.split() for row in _TABLES[name].replace("\n", "|").split("|") if row.strip()]


def _negative(x: float) -> bool:
    return not math.isnan(x) and math.copysign(1, x) < 0


def listed(name: str, a: float, b: float) -> tuple[Part, Part] | None:
    """What the standard demands of ``name(a + bj)``, or None where it lists nothing."""
    if name in _TURNED:
        found = listed(_TURNED[name], -b, a)
        return found and (found[1], found[0].times(-1))
    if name == "cos":
        return listed("cosh", -b, a)
    if name in _BASES:
        found, scale = listed("log", a, b), 1 / math.log(_BASES[name])
        return found and (found[0].times(scale), found[1].times(scale))
    if name in _PARITY and _negative(a):
        found = listed(name, -a, -b)
        return found and (found[0].mirror(_PARITY[name]), found[1].mirror(_PARITY[name]))
    if _negative(b):
        found = listed(name, a, -b)
        return found and (found[0].mirror(1), found[1].mirror(-1))
    for left, right, _, *result in _rows(name) if name in _TABLES else ():
        if _fits(left, a) and _fits(right, b):
            return None if result == ["open"] else (_part(result[0], b), _part(result[1], b))
    return None


@cached
def look_up(name: str, z: Values) -> Values:
    """For each element and component: the fields of `Part`, then whether it is listed."""
    table = np.zeros((5, z.size, 2))
    for i in np.flatnonzero(~np.isfinite(z) | (z.imag == 0) | (z.real == 0)).tolist():
        if found := listed(name, float(z[i].real), float(z[i].imag)):
            table[:4, i], table[4, i] = np.array(found).T, 1
    return table


def as_written(name: str, z: Values) -> Values:
    """A circular function's listed values, if the standard's products are taken as complex ones."""
    with np.errstate(invalid="ignore"):
        value, *_, is_listed = look_up(_TURNED.get(name, "cosh"), z * 1j)
        hyperbolic = np.where(is_listed, value, np.nan).view(np.complex128).ravel()
        return np.asarray(hyperbolic if name == "cos" else -1j * hyperbolic)

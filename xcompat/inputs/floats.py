"""Floating-point formats on the host: spacing and rounding, from exponent arithmetic alone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcompat.standard.dtypes import COMPLEX, FORMATS

type Values = NDArray[Any]


def arithmetic_mode(one: float = 1.0, least: float = 5e-324) -> tuple[bool, bool]:
    """Whether this thread keeps subnormals, and whether it rounds to nearest."""
    return least * one > 0, one + 2.0**-60 == one - 2.0**-60


def join(real: Any, imag: Any) -> Values:
    """Complex numbers from their parts. ``real + 1j * imag`` would lose -0 and spread NaN."""
    out = np.empty(np.broadcast(real, imag).shape, np.complex128)
    out.real, out.imag = real, imag
    return out


def widen(values: Values) -> Values:
    """Floating-point values in double precision; others as they are."""
    kind = values.dtype.kind
    if kind in "fc":
        return values.astype(np.float64 if kind == "f" else np.complex128, copy=False)
    return values


def ulp(values: Values, dtype: str) -> Values:
    """The spacing of ``dtype`` at each double-precision value."""
    spec = FORMATS[dtype]
    exponent_only = np.asarray(np.asarray(values).view(np.uint64) & np.uint64(0x7FF << 52))
    power = np.minimum(np.maximum(exponent_only.view(np.float64), spec.tiny), 2.0**1023)
    return np.asarray(power * spec.eps)


def round_to(values: Values, dtype: str) -> Values:
    """Double-precision values rounded to the nearest of ``dtype``, ties to even."""
    if FORMATS[dtype].bits == 64:
        return values
    if dtype in COMPLEX:
        return join(round_to(values.real, "float32"), round_to(values.imag, "float32"))
    spacing = ulp(values, dtype)
    rounded = np.rint(values / spacing) * spacing
    overflows = np.abs(rounded) > FORMATS[dtype].max
    return np.asarray(np.where(overflows, np.copysign(np.inf, rounded), rounded))


def subnormal(values: Values, dtype: str) -> Values:
    """Which values are subnormal in ``dtype``, in either component."""
    if values.dtype.kind == "c":
        return np.asarray(subnormal(values.real, dtype) | subnormal(values.imag, dtype))
    return np.asarray((np.abs(values) < FORMATS[dtype].tiny) & (values != 0))

"""Error bounds for sums, in units of eps, and the dtype that a sum has."""

from collections.abc import Callable

import numpy as np

from xcompat.inputs.arrays import Array
from xcompat.inputs.floats import Values
from xcompat.judge.claims import Returns, close_to, exactly
from xcompat.operations.record import require
from xcompat.standard.dtypes import (
    COMPLEX,
    FLOATING,
    FORMATS,
    HALF,
    Defaults,
    accumulated,
    limits,
    promote,
)

#: Up to this many terms, a 16-bit float may be its own accumulator.
_SHORT = 80


def result_dtype(dtype: str, defaults: Defaults, version: str) -> str:
    """The dtype of ``sum``, ``prod`` or ``trace``. Version 2022.12 widened floats too."""
    if version == "2022.12" and dtype in FLOATING and dtype not in HALF:
        return promote(dtype, defaults.complex if dtype in COMPLEX else defaults.real) or dtype
    return accumulated(dtype, defaults)


def accumulation(count: int, dtype: str) -> float:
    """What ``count`` terms can lose when added in any order, over the sum of their sizes.

    A long sum of 16-bit floats has to be kept in something wider, or it stalls.
    """
    if dtype in HALF and count > _SHORT:
        return 4 + count * FORMATS["float32"].eps / FORMATS[dtype].eps
    return 4 + count / 2


def fitting(want: Values, dtype: str) -> Returns:
    """Expect these Python integers. The standard leaves open what happens if they do not fit."""
    low, high = limits(dtype)
    require(not want.size or low <= want.min() <= want.max() <= high, "the result overflows")
    return exactly(want, dtype)


def is_double(dtype: str) -> bool:
    """Whether a reference for results of this dtype needs more than double precision."""
    return dtype in ("float64", "complex128")


def is_whole(x: Array) -> bool:
    return x.dtype not in FLOATING or bool((x.wide == np.rint(x.wide)).all())


def summed(
    want: Values,
    dtype: str,
    sizes: Callable[[], Values],
    count: int,
    terms: Array,
    hard: str = "",
    *,
    is_mean: bool = False,
) -> Returns:
    """Expect sums or means of ``count`` terms; ``sizes`` gives those of their absolute values."""
    if dtype not in FLOATING:
        return fitting(want, dtype)
    scale, whole = np.asarray(sizes(), float), is_whole(terms)
    top = scale[np.isfinite(scale)].max(initial=0)
    spec = FORMATS[dtype]
    if not np.isfinite(scale).all():  # The cause may be a term that is not finite, or an overflow.
        parts = np.abs(np.stack([terms.wide.real, terms.wide.imag]).astype(float))
        parts = parts[np.isfinite(parts)]
        top = max(top, np.sort(parts)[-count:].sum())
        if terms.dtype in COMPLEX:
            scale = np.where(np.isfinite(scale), scale, count * parts.max(initial=4))
    require(top <= spec.max, "whether the sum overflows depends on its order")
    exact = whole and top <= 2**spec.precision / (max(count, 1) if is_mean else 1)
    ulps = 4 if exact and count > _SHORT else accumulation(count, dtype)
    expected = close_to(want, dtype, ulps=ulps, scale=scale, hard=hard)
    return expected._replace(exact=exact and not is_mean)


def largest(matrices: Values) -> Values:
    """The size of the largest entry of each matrix, to broadcast against them."""
    return np.asarray(np.abs(matrices).max(axis=(-2, -1), keepdims=True, initial=0))

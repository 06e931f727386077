"""Error bounds for sums, in units of eps, and the dtype that a sum has."""

from collections.abc import Callable

import numpy as np

from xcompat.inputs.arrays import Array
from xcompat.inputs.floats import Values
from xcompat.judge.claims import Returns, close_to, exactly
from xcompat.standard.dtypes import COMPLEX, FLOATING, FORMATS, HALF, Defaults, accumulated, promote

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


def summed(
    want: Values, dtype: str, sizes: Callable[[], Values], count: int, terms: Array, hard: str = ""
) -> Returns:
    """Expect sums of ``count`` terms each; ``sizes`` gives the sums of their absolute values."""
    if dtype not in FLOATING:
        return exactly(want, dtype)
    scale = np.asarray(sizes(), float)
    whole = terms.dtype not in FLOATING or bool((terms.wide == np.rint(terms.wide)).all())
    ulps = 4 if whole and count > _SHORT else accumulation(count, dtype)
    if terms.dtype in COMPLEX:
        scale = np.where(np.isfinite(scale), scale, 4.0 * count)
    return close_to(want, dtype, ulps=ulps, scale=scale, hard=hard)


def largest(matrices: Values) -> Values:
    """The size of the largest entry of each matrix, to broadcast against them."""
    return np.asarray(np.abs(matrices).max(axis=(-2, -1), keepdims=True, initial=0))

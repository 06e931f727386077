"""`sort` and `argsort`. The standard leaves the order of NaNs and of signed zeros open."""

import math
from typing import Any

import numpy as np

from xcompat.inputs.arrays import Array
from xcompat.judge.claims import Grade, Returns, exactly, returns, rule
from xcompat.judge.formulas import formula
from xcompat.operations.common import along, require_axes, require_dtype, require_normal
from xcompat.operations.draw import OMITTED, POSITIVE_RANKS, Draw, arguments
from xcompat.operations.record import Arguments, Standard, operation, require
from xcompat.standard import dtypes as dt

_NUMBERS = formula("result[result == result]")
_NEGATIVE_ZEROS = formula("np.signbit(result[result == 0]).sum()")
_NUMBERS_TAKEN = formula("x[result][x[result] == x[result]]")
_TAKEN_ALONG = formula("np.take_along_axis(x, result, {})")
_SORTED_ALONG = formula("np.sort(result, {})")


def _arguments(draw: Draw) -> Arguments:
    x = draw.array(
        draw.shape(POSITIVE_RANKS), ("small", "limits", "close"), more=("ascending", "distinct")
    )
    return arguments(
        x,
        axis=draw.axis(x.ndim, omitted=OMITTED),
        descending=draw.keyword("descending", True),
        stable=draw.keyword("stable", False, more=[True]),
    )


def _has_open_order(x: Array) -> bool:
    """Whether ``x`` holds a NaN, or zeros of both signs."""
    require_dtype(x, dt.REAL)
    require_normal(x)
    if x.dtype in dt.INTEGER:
        return False
    return bool(np.isnan(x.values).any() or len(set(np.signbit(x.values[x.values == 0]))) > 1)


def _numbers_in_order(x: Array, descending: bool) -> Any:
    require(x.ndim == 1, "with NaNs or both zeros, only a vector is judged")
    numbers = sorted((v for v in x.values.tolist() if v == v), reverse=descending)
    return np.array(numbers, x.wide.dtype)


def _sorted(x: Array, axis: int, descending: bool) -> Any:
    return along(lambda row: sorted(row, reverse=descending), x, axis)


@operation("sort", dt.REAL, _arguments)
def sort(
    standard: Standard,
    x: Array,
    /,
    *,
    axis: int = -1,
    descending: bool = False,
    stable: bool = True,
) -> Returns:
    require_axes(axis, x.ndim)
    if not _has_open_order(x):
        return exactly(_sorted(x, axis, descending), x.dtype, signed=False)
    want = _numbers_in_order(x, descending)
    negative_zeros = sum(v == 0 and math.copysign(1, v) < 0 for v in want.tolist())
    return returns(
        x.dtype,
        x.shape,
        rule(want, subject=_NUMBERS),
        rule(negative_zeros, subject=_NEGATIVE_ZEROS, grade=Grade("zero-sign", "extra")),
    )


@operation("argsort", dt.REAL, _arguments)
def argsort(
    standard: Standard,
    x: Array,
    /,
    *,
    axis: int = -1,
    descending: bool = False,
    stable: bool = True,
) -> Returns:
    require_axes(axis, x.ndim)
    dtype = standard.defaults.indexing
    if _has_open_order(x):
        want = _numbers_in_order(x, descending)
        in_order = rule(want, subject=_NUMBERS_TAKEN)
    elif not stable:
        want = _sorted(x, axis, descending).astype(x.wide.dtype)
        in_order = rule(want, subject=_TAKEN_ALONG.format(axis))
    else:

        def order(row: list[Any]) -> list[int]:
            return sorted(range(len(row)), key=row.__getitem__, reverse=descending)

        return exactly(along(order, x, axis), dtype)
    each_once = rule(np.indices(x.shape)[axis], subject=_SORTED_ALONG.format(axis))
    return returns(dtype, x.shape, each_once, in_order)

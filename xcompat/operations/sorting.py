"""`sort` and `argsort`. The standard leaves the order of NaNs and of signed zeros open."""

import math
from typing import Any

import numpy as np

from xcompat.inputs.arrays import Array
from xcompat.judge.claims import Grade, Returns, exactly, returns, rule
from xcompat.operations.common import along, require_axes, require_dtype, require_normal
from xcompat.operations.draw import OMITTED, POSITIVE_RANKS, Draw, arguments
from xcompat.operations.record import Arguments, Standard, operation, require
from xcompat.standard import dtypes as dt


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
    signs = "np.signbit(result[result == 0]).sum()"
    return returns(
        x.dtype,
        x.shape,
        rule(want, subject="result[result == result]"),
        rule(negative_zeros, subject=signs, grade=Grade("zero-sign", "extra")),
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
        in_order = rule(want, subject="x[result][x[result] == x[result]]")
    elif not stable:
        want = _sorted(x, axis, descending).astype(x.wide.dtype)
        in_order = rule(want, subject=f"np.take_along_axis(x, result, {axis})")
    else:

        def order(row: list[Any]) -> list[int]:
            return sorted(range(len(row)), key=row.__getitem__, reverse=descending)

        return exactly(along(order, x, axis), dtype)
    each_once = rule(np.indices(x.shape)[axis], subject=f"np.sort(result, {axis})")
    return returns(dtype, x.shape, each_once, in_order)

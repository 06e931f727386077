"""`all`, `any` and `diff`."""

import itertools
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from xcompat.inputs.arrays import Array, Shape, array
from xcompat.inputs.floats import Values
from xcompat.inputs.samples import Kind, barely_true
from xcompat.judge.claims import Returns, close_to, exactly
from xcompat.operations.bounds import fitting, is_whole
from xcompat.operations.common import (
    along,
    by_axes,
    reduced,
    require_axes,
    require_dtype,
    require_normal,
)
from xcompat.operations.draw import OMITTED, POSITIVE_RANKS, Draw, Role, arguments
from xcompat.operations.record import Arguments, Standard, operation, require
from xcompat.reference import positions
from xcompat.reference.positions import Axes
from xcompat.standard import dtypes as dt


def _truth_arguments(draw: Draw) -> Arguments:
    """Mostly the value that decides nothing, so that the results are not all the same."""
    shape, true = draw.shape(), barely_true(draw.dtype)
    size, is_all = math.prod(shape), draw.function == "all"
    odd: dict[str, Any] = {"last": [size - 1], "none": [], "several": range(1, size, size // 3 + 2)}
    places = draw.choose("data", odd, Role.DATA, more={"first": [0]})
    # The most telling value comes last, and every one is used in turn.
    values = np.resize(array(true, draw.dtype).values[::-1], size)[::-1]
    marked = np.isin(np.arange(size), places)
    x = array(np.where(marked != is_all, values, values.dtype.type(0)).reshape(shape), draw.dtype)
    axis, keepdims = draw.axes(x.ndim), draw.keyword("keepdims", True)
    return arguments(draw.laid_out(x), axis=axis, keepdims=keepdims)


def _truth(
    test: Callable[[list[Any]], bool],
    standard: Standard,
    x: Array,
    /,
    *,
    axis: Axes = None,
    keepdims: bool = False,
) -> Returns:
    require_normal(x)
    return by_axes(exactly(reduced(test, x, axis, keepdims), "bool"), axis)


operation("all", dt.ALL, _truth_arguments)(partial(_truth, all))
operation("any", dt.ALL, _truth_arguments)(partial(_truth, any))


def _diff_arguments(draw: Draw) -> Arguments:
    shape = draw.shape(POSITIVE_RANKS)
    axis = draw.axis(len(shape), omitted=OMITTED)
    at = (-1 if axis is OMITTED else axis) % len(shape)
    lengths = {"omitted": 0, "one": 1, "same shape": shape[at]}
    before, after = (draw.option(name, lengths, more={"two": 2}) for name in ("prepend", "append"))
    total = before + shape[at] + after
    whole = _rising(draw, (*shape[:at], total, *shape[at + 1 :]), at)

    def part(start: int, length: int) -> Array:
        return whole.pick(positions.select(whole.shape, {at: range(start, start + length)}))

    unsigned = draw.dtype in dt.UNSIGNED
    x = draw.laid_out(part(before, shape[at]), broadcast=not unsigned)
    prepend = part(0, before) if before else OMITTED
    append = part(total - after, after) if after else OMITTED
    if (before or after) and not unsigned:
        shared = draw.beside(x, prepend if before else append)
        prepend, append = (shared, append) if before else (prepend, shared)
    n = draw.keyword("n", *(n for n in (2, 0, 3) if n <= total)) if total else 0
    return arguments(x, axis=axis, n=n, prepend=prepend, append=append)


def _rising(draw: Draw, shape: Shape, axis: int) -> Array:
    """Data of which no difference of any order overflows. Unsigned ones may not be negative."""
    if draw.dtype not in dt.UNSIGNED:
        more: list[Kind] = ["close"] if draw.dtype in dt.SIGNED else []
        kind = draw.data(["small" if draw.dtype == "int8" else "mixed"], more=more)
        return draw.sample(shape, kind)
    coordinates = np.indices(shape)
    last_few = np.maximum(coordinates[axis] - max(shape[axis] - 6, 0), 0)
    return array(last_few**3 + (coordinates.sum(axis=0) - coordinates[axis]) % 7, draw.dtype)


@operation("diff", dt.NUMERIC, _diff_arguments, view=True)
def diff(
    standard: Standard,
    x: Array,
    /,
    *,
    axis: int = -1,
    n: int = 1,
    prepend: Array | None = None,
    append: Array | None = None,
) -> Returns:
    require_dtype(x, dt.NUMERIC)
    require_axes(axis, x.ndim)
    parts = [part for part in (prepend, x, append) if part is not None]
    require(all(part.dtype == x.dtype for part in parts), "the ends have to be of the dtype of x")
    across = {(part.ndim, *np.delete(part.shape, axis).tolist()) for part in parts}
    require(len(across) == 1, "the ends have to have the shape of x, but for the axis")
    flat = Array(np.concatenate([part.values.ravel() for part in parts]), x.dtype)
    whole = flat.pick(positions.concat([part.shape for part in parts], axis))
    require(0 <= n <= whole.shape[axis], "there are too few elements")

    def differences(row: list[Any]) -> list[Any]:
        for _ in range(n):
            row = [b - a for a, b in itertools.pairwise(row)]
        return row

    want = along(differences, whole, axis, whole.shape[axis] - n)
    expected = _difference_bound(want, whole, n)
    # Only the formula for the size says that the ends are joined on when nothing is subtracted.
    return expected._replace(level="should") if n == 0 and len(parts) > 1 else expected


def _difference_bound(want: Values, x: Array, n: int) -> Returns:
    if x.dtype in dt.INTEGER:
        return fitting(want, x.dtype)
    largest = np.abs(x.wide[np.isfinite(x.wide)]).max(initial=0)
    spec = dt.FORMATS[x.dtype]
    require(largest * 2**n <= spec.max, "a difference may overflow")
    expected = close_to(want, x.dtype, ulps=2**n, scale=largest)
    return expected._replace(exact=is_whole(x) and largest * 2**n <= 2**spec.precision)

"""The functions that find elements."""

import bisect
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from xcompat.inputs.arrays import Array, array, c_strides
from xcompat.judge.claims import Returns, copied, exactly, several
from xcompat.operations.common import (
    as_operand,
    as_operands,
    broadcast_shape,
    by_axes,
    group_size,
    partly_from,
    promoted,
    reduced,
    require_dtype,
    require_normal,
    stretched,
)
from xcompat.operations.draw import OMITTED, POSITIVE_RANKS, Draw, Role, arguments
from xcompat.operations.elementwise import python_scalar
from xcompat.operations.record import Arguments, Standard, operation, require
from xcompat.operations.statistical import reduction
from xcompat.reference.positions import Axes
from xcompat.standard import dtypes as dt


def _place(
    pick: Callable[..., Any],
    standard: Standard,
    x: Array,
    /,
    *,
    axis: int | None = None,
    keepdims: bool = False,
) -> Returns:
    require_dtype(x, dt.REAL)
    require_normal(x)
    require((x.values == x.values).all(), "the place of a NaN is open")
    require(not isinstance(axis, tuple) and group_size(x, axis), "there is no element to pick")
    want = reduced(lambda row: row.index(pick(row)), x, axis, keepdims)
    return exactly(want, standard.defaults.indexing)


_PLACES = reduction(
    "extremes last", "small", "limits", more=("negative", "close"), empty=False, tuples=False
)
operation("argmax", dt.REAL, _PLACES)(partial(_place, max))
operation("argmin", dt.REAL, _PLACES)(partial(_place, min))


@operation("count_nonzero", dt.ALL, reduction("faint", "positive"))
def count_nonzero(
    standard: Standard, x: Array, /, *, axis: Axes = None, keepdims: bool = False
) -> Returns:
    require_normal(x)
    want = reduced(lambda row: sum(map(bool, row)), x, axis, keepdims)
    return by_axes(exactly(want, standard.defaults.indexing), axis)


def _nonzero_arguments(draw: Draw) -> Arguments:
    return arguments(draw.array(draw.shape(POSITIVE_RANKS), ("faint", "sparse", "positive")))


@operation("nonzero", dt.ALL, _nonzero_arguments)
def nonzero(standard: Standard, x: Array, /) -> Returns:
    require(x.ndim, "a 0-d array has no indices")
    require_normal(x)
    flat = np.array([i for i, value in enumerate(x.values.ravel().tolist()) if value], int)
    axes = zip(c_strides(x.shape), x.shape, strict=True)
    indices = [flat // max(step, 1) % max(n, 1) for step, n in axes]
    parts = [exactly(index, standard.defaults.indexing) for index in indices]
    return several(parts)._replace(needs="data-dependent shapes")


def _searchsorted_arguments(draw: Draw) -> Arguments:
    [size] = draw.shape((1,))
    kind = draw.data(("small", "mixed", "limits"), more=("distinct",))
    items = draw.sample((size,), kind)
    if size > 2:  # The scalar that may be sought is there, and more than once.
        items = items.patched({0: 2, size - 1: 2})
    order = sorted(range(size), key=items.values.tolist().__getitem__)
    sorter = OMITTED
    if draw.option("sorter", ("omitted", "given")) == "given":
        sorter = array(order, draw.defaults.indexing)
        sorter = draw.laid_out(sorter, "layout of the sorter", broadcast=False)
    else:
        items = items.pick(np.array(order, int))
    items = draw.laid_out(items, broadcast=False)
    shapes = {"vector": (9,), "matrix": (3, 4), "0-d": (), "empty": (0, 2), "same": (size,)}
    scalar = ["scalar"] if draw.version >= "2025.12" else []
    form = draw.choose("operands", [*shapes, *scalar])
    wanted: Any = 2
    if form != "scalar":
        wanted = draw.beside(items, partly_from(items, draw.sample(shapes[form], kind, other=1)))
    return arguments(items, wanted, side=draw.keyword("side", "right", "left"), sorter=sorter)


@operation("searchsorted", dt.REAL, _searchsorted_arguments)
def searchsorted(
    standard: Standard, x1: Array, x2: Any, /, *, side: str = "left", sorter: Array | None = None
) -> Returns:
    require_dtype(x1, dt.REAL)
    require(isinstance(x2, Array) or standard.version >= "2025.12", "a scalar is newer")
    wanted = as_operand(x2, x1.dtype, standard)
    promoted(x1.dtype, wanted.dtype)
    require_normal(x1, wanted)
    if sorter:
        require_dtype(sorter, dt.INTEGER)
        is_order = np.array_equal(np.sort(sorter.values, None), np.arange(x1.size))
        require(is_order and sorter.shape == x1.shape, "the sorter has to be a permutation")
    items = x1.pick(sorter.values).values if sorter else x1.values
    require(x1.ndim == 1 and (items[:-1] <= items[1:]).all(), "x1 has to be a sorted vector")
    both = np.concatenate([items.astype(float), wanted.values.astype(float).ravel()])
    require((both == both).all(), "the order of NaNs is open")
    require(len(set(np.signbit(both[both == 0]).tolist())) < 2, "the order of zeros is open")
    find, order = bisect.bisect_right if side == "right" else bisect.bisect_left, items.tolist()
    found = [find(order, value) for value in wanted.values.ravel().tolist()]
    expected = exactly(np.reshape(found, wanted.shape), standard.defaults.indexing)
    # The standard names no rule for two dtypes here, but its conditions are on the values.
    return expected if x1.dtype == wanted.dtype else expected._replace(level="should")


def _where_arguments(draw: Draw) -> Arguments:
    x = draw.array(draw.pointwise_shape())
    shapes = {"same": x.shape, "0-d": (), "broadcast": x.shape[1:]}
    scalar = ["scalar"] if draw.version >= "2024.12" else []
    form = draw.choose("operands", [*shapes, *scalar])
    if form == "scalar":
        other = python_scalar(draw, draw.dtype, special=True)
    else:
        other = draw.beside(x, draw.sample(shapes[form], "special", draw.other_dtype(), other=1))
    shape = draw.choose("condition", shapes, more={"more axes": (2, *[1] * x.ndim)})
    condition = draw.sample(shape, dtype="bool", other=2)
    flags = draw.choose("flags", {"mixed": None, "true": True, "false": False}, Role.DATA)
    if flags is not None:
        condition = array(np.full(condition.shape, flags), "bool")
    condition = draw.laid_out(condition, "layout of the condition")
    if draw.dtype == "bool" and form == "same":
        shared = draw.choose("own condition", ["separate"], Role.DATA, more=["first", "second"])
        if shared == "first":
            condition, x = x, x.again()
        elif shared == "second" and not other.original:
            condition, other = other, other.again()
    side = "right" if form == "same" else draw.choose("side", ("right", "left"))
    return arguments(condition, *draw.in_order(side, x, other))


@operation("where", dt.ALL, _where_arguments, promotes=True, pointwise=True)
def where(standard: Standard, condition: Array, x1: Any, x2: Any, /) -> Returns:
    require_dtype(condition, dt.BOOL)
    arrays_only = isinstance(x1, Array) and isinstance(x2, Array)
    require(arrays_only or standard.version >= "2024.12", "scalar operands are newer")
    a, b = as_operands(standard, x1, x2)
    dtype, shape = promoted(a.dtype, b.dtype), broadcast_shape(condition.shape, a.shape, b.shape)
    both = np.stack([array(stretched(x, shape).values, dtype).values.ravel() for x in (b, a)])
    rows = stretched(condition, shape).values.ravel().astype(int)
    return copied(both[rows, np.arange(rows.size)].reshape(shape), dtype)

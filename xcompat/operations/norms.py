"""Norms, and the diagonal and the trace of a matrix."""

import math
from functools import partial

import numpy as np

from xcompat.inputs.arrays import Array, Shape
from xcompat.inputs.floats import Values
from xcompat.inputs.samples import HIGH_RANK, LONG, MEDIUM
from xcompat.judge.claims import Returns, close_to
from xcompat.operations import statistical
from xcompat.operations.bounds import accumulation
from xcompat.operations.common import by_axes, gathered, group_size, reduced
from xcompat.operations.conditioning import (
    backward_ulps,
    hardness,
    is_extreme,
    require_finite,
    require_in_range,
    require_matrices,
    worst,
)
from xcompat.operations.draw import Draw, arguments
from xcompat.operations.matrix_domains import stack, stack_shape
from xcompat.operations.record import Arguments, Standard, operation, require
from xcompat.program.model import DType
from xcompat.reference import positions, reductions, spectra
from xcompat.reference.positions import Axes
from xcompat.standard import dtypes as dt

_MATRIX_ORDERS = ("nuc", 1, 2, math.inf, -1, -2, -math.inf, "fro")
_STACKS: dict[str, Shape] = {
    "square": (3, 3), "wide stack": (2, 2, 4), "tall": (19, 17), "empty stack": (0, 3, 2),
    "nested": (2, 1, 2, 3, 1),
}  # fmt: skip


def _diagonal_arguments(draw: Draw) -> Arguments:
    x = draw.array(draw.choose("shape", _STACKS))
    return arguments(x, offset=draw.keyword("offset", 1, -2, 20))


@operation("linalg.diagonal", dt.ALL, _diagonal_arguments, view=True)
def diagonal(standard: Standard, x: Array, /, *, offset: int = 0) -> Returns:
    require(x.ndim >= 2, "x has to hold matrices")
    return gathered(x, positions.diagonal(x.shape, offset))


def _trace_arguments(draw: Draw) -> Arguments:
    shape, dtype = draw.choose("shape", _STACKS), statistical.requested_dtype(draw)
    x = statistical.terms(draw, shape, dtype)
    return arguments(x, offset=draw.keyword("offset", 1, -2, 20), dtype=dtype)


@operation("linalg.trace", dt.NUMERIC, _trace_arguments)
def trace(
    standard: Standard, x: Array, /, *, offset: int = 0, dtype: DType | None = None
) -> Returns:
    require(x.ndim >= 2, "x has to hold matrices")
    cells = x.pick(positions.diagonal(x.shape, offset))
    return statistical.total(standard, cells, axis=-1, dtype=dtype)


def _matrix_norm_arguments(draw: Draw) -> Arguments:
    x = stack(draw, stack_shape(draw, {"wide": (2, 3), "column": (3, 1), "larger": (19, 19)}))
    keepdims = draw.keyword("keepdims", True)
    return arguments(x, keepdims=keepdims, ord=draw.keyword("ord", *_MATRIX_ORDERS[:-1]))


def _norms(x: Array, order: float, axis: Axes, keepdims: bool = False) -> Values:
    return reduced(partial(reductions.norm, order=order), x, axis, keepdims).astype(float)


@operation("linalg.matrix_norm", dt.FLOATING, _matrix_norm_arguments)
def matrix_norm(
    standard: Standard, x: Array, /, *, keepdims: bool = False, ord: float | str = "fro"
) -> Returns:
    require_matrices(x)
    require(ord in _MATRIX_ORDERS, "there is no such norm")
    condition = 1.0
    if ord == "fro":
        want = _norms(x, 2, (-2, -1))
    elif ord == "nuc":
        want = spectra.singular_values(x.wide).sum(-1)
    elif ord == 2:
        want = spectra.singular_values(x.wide)[..., 0]
    elif ord == -2:
        values = spectra.singular_values(x.wide)
        want, condition = values[..., -1], worst(values[..., 0] / values[..., -1], x.dtype)
    else:
        sums = _norms(x, 1, -2 if ord in (1, -1) else -1)
        want = sums.max(-1) if ord in (1, math.inf) else sums.min(-1)
    require_in_range(want, x.dtype)
    if keepdims:
        want = want[..., None, None]
    ulps, hard = backward_ulps(x) * condition, hardness(x, condition=condition)
    return close_to(want, dt.real_of(x.dtype), ulps=ulps, hard=hard)


def _vector_norm_arguments(draw: Draw) -> Arguments:
    shapes = {"matrix": (3, 3), "box": (2, 3, 4), "vector": (MEDIUM,), "nested": HIGH_RANK[:4]}
    shape = draw.choose("shape", shapes)
    axis, keepdims = draw.axes(len(shape)), draw.keyword("keepdims", True)
    order = draw.keyword("ord", 1, math.inf, 0, -1, 3, -math.inf, more=[1.5, 2])
    x = draw.array(shape, ("mixed", "negative") if order == -1 else ("mixed", "negative", "sparse"))
    return arguments(x, axis=axis, keepdims=keepdims, ord=order)


@operation("linalg.vector_norm", dt.FLOATING, _vector_norm_arguments)
def vector_norm(
    standard: Standard, x: Array, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2
) -> Returns:
    require_finite(x)
    count, sizes = group_size(x, axis), np.abs(x.wide)
    require(count or 0 <= ord < math.inf, "this norm of no elements is open")
    require(sizes.all() or not -math.inf < ord < 0, "a negative power of zero is open")
    require(ord == 0 or abs(ord) >= 0.5, "so high a root magnifies every rounding error")
    want = _norms(x, ord, axis, keepdims)
    require_in_range(want, x.dtype)
    hard = "long" if x.size >= LONG else ""
    if is_extreme(sizes, x.dtype, power=max(4, 2 * abs(ord)) if math.isfinite(ord) else 1):
        hard = "range"
    ulps = 2 * accumulation(count, x.dtype)
    return by_axes(close_to(want, dt.real_of(x.dtype), ulps=ulps, hard=hard), axis)

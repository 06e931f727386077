"""Inverses, solutions, determinants, powers and ranks.

A stable algorithm's error is the condition number times its backward error.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from xcompat.inputs.arrays import Array, array
from xcompat.inputs.floats import Values
from xcompat.inputs.matrices import diagonal, graded, with_spectrum
from xcompat.judge.claims import Returns, close_to, exactly, several
from xcompat.operations.bounds import largest
from xcompat.operations.common import broadcast_shape, promoted, require_dtype
from xcompat.operations.conditioning import (
    ILL_CONDITIONED,
    SVD_FACTOR,
    backward_ulps,
    condition_number,
    hardness,
    require_finite,
    require_in_range,
    require_matrices,
    worst,
)
from xcompat.operations.draw import OMITTED, Draw, Role, arguments
from xcompat.operations.matrix_domains import (
    OBLONG,
    SQUARE,
    laid_out,
    one_stack,
    stack,
    stack_shape,
)
from xcompat.operations.record import Arguments, Standard, operation, require
from xcompat.reference import linalg, spectra
from xcompat.scorecard.model import Level
from xcompat.standard import dtypes as dt

#: The standard drops singular values "approximately" up to a threshold. Within this factor of the
#: default one, which is a few rounding errors in size, the answer is only recommended.
_APPROXIMATELY = 32


def _matrices_near(want: Values, dtype: str, ulps: float, hard: str) -> Returns:
    require_in_range(want, dtype)
    return close_to(want, dtype, ulps=ulps, scale=largest(want), hard=hard)


@operation("linalg.inv", dt.FLOATING, one_stack(SQUARE))
def inv(standard: Standard, x: Array, /) -> Returns:
    require_matrices(x, square=True)
    condition = condition_number(x)
    ulps, hard = backward_ulps(x) * condition, hardness(x, condition=condition)
    return _matrices_near(linalg.inverse(x.wide), x.dtype, ulps, hard)


def _solve_arguments(draw: Draw) -> Arguments:
    a = stack(draw, stack_shape(draw, SQUARE))
    *batch, n, _ = a.shape
    shapes = {
        "square": a.shape,
        "columns": (*batch, n, 4),
        "vector": (n,),
        "one matrix": (n, n),
        "more axes": (2, *[1] * len(batch), n, 1),
    }
    b = draw.sample(draw.choose("right side", shapes), dtype=draw.other_dtype(), other=1)
    return arguments(a, draw.beside(a, b))


@operation("linalg.solve", dt.FLOATING, _solve_arguments, promotes=True)
def solve(standard: Standard, x1: Array, x2: Array, /) -> Returns:
    require_matrices(x1, square=True)
    require_finite(x2)
    columns = Array(x2.values[:, None], x2.dtype) if x2.ndim == 1 else x2
    require(x2.ndim and columns.shape[-2] == x1.shape[-1], "the numbers of rows differ")
    broadcast_shape(x1.shape[:-2], columns.shape[:-2])
    dtype, condition = promoted(x1.dtype, x2.dtype), condition_number(x1)
    want = linalg.solve(x1.wide, columns.wide)
    require_in_range(want, dtype)
    scale = largest(want)
    if x2.ndim == 1:
        want, scale = want[..., 0], scale[..., 0]
    hard = hardness(x1, columns, condition=condition)
    return close_to(want, dtype, ulps=backward_ulps(x1) * condition, scale=scale, hard=hard)


def _determinant_arguments(draw: Draw) -> Arguments:
    shape = stack_shape(draw, SQUARE)
    return arguments(stack(draw, shape, more=["one singular"]))


def _without_singular(x: Array) -> tuple[Array, Values]:
    """The stack with the identity for each matrix that has a column of zeros, and which do."""
    singular = np.asarray((x.wide == 0).all(axis=-2).any(axis=-1))
    return array(
        np.where(singular[..., None, None], np.eye(x.shape[-1]), x.wide), x.dtype
    ), singular


@operation("linalg.det", dt.FLOATING, _determinant_arguments)
def det(standard: Standard, x: Array, /) -> Returns:
    require_dtype(x, dt.FLOATING)
    if x.shape[-2:] == (0, 0):
        return exactly(np.ones(x.shape[:-2]), x.dtype)._replace(level="should")
    require_matrices(x, square=True)
    reach = dt.FORMATS[x.dtype].max_exponent - 1
    exponents = np.log2(spectra.singular_values(x.wide))
    require((exponents.clip(min=0).sum(-1) < reach).all(), "a product of pivots may overflow")
    x, singular = _without_singular(x)
    lowest = exponents.clip(max=0).sum(-1)
    require((singular | (lowest > -reach)).all(), "a product of pivots may underflow")
    condition = condition_number(x)
    want, _, log = linalg.determinant(x.wide)
    # Made as sign * exp(log), it loses as many digits as the log has before its point.
    ulps = np.where(singular, 8, backward_ulps(x) * condition + 2 * np.abs(log.real))
    hard = hardness(x, condition=condition)
    return close_to(np.where(singular, 0, want), x.dtype, ulps=ulps, scale=np.abs(want), hard=hard)


@operation("linalg.slogdet", dt.FLOATING, _determinant_arguments)
def slogdet(standard: Standard, x: Array, /) -> Returns:
    require_matrices(x, square=True)
    x, singular = _without_singular(x)
    condition = condition_number(x)
    ulps, hard = backward_ulps(x) * condition, hardness(x, condition=condition)
    _, sign, log = linalg.determinant(x.wide)
    sign, scale = np.where(singular, 0, sign), 1 + np.abs(log.real) / condition
    log = np.where(singular, -math.inf, log.real)
    parts = [
        close_to(sign, x.dtype, ulps=ulps if x.dtype in dt.COMPLEX else 0, scale=1, hard=hard),
        close_to(log, dt.real_of(x.dtype), ulps=ulps, scale=scale, hard=hard),
    ]
    expected = several(parts, fields=("sign", "logabsdet"))
    return expected._replace(level="should") if singular.any() else expected


def _power_arguments(draw: Draw) -> Arguments:
    x = stack(draw, stack_shape(draw, SQUARE))
    return arguments(x, draw.option("n", (2, -1, 0, 1, 5, -2), more=(3, 4, -5)))


@operation("linalg.matrix_power", dt.FLOATING, _power_arguments, view=True)
def matrix_power(standard: Standard, x: Array, n: int, /) -> Returns:
    require_matrices(x, square=True)
    if n == 0:
        return _matrices_near(linalg.power(x.wide, 0), x.dtype, 0, "")
    values = spectra.singular_values(x.wide)
    ulps = abs(n) * backward_ulps(x)
    # No entry of any partial product, and so no rounding error, grows faster than this.
    bound = (values[..., :1] if n > 0 else values[..., -1:])[..., None] ** n
    require_in_range(bound, x.dtype)
    if n > 0 and not (values[..., 0] < ILL_CONDITIONED * values[..., -1]).all():
        want = linalg.power(x.wide, n)
        return close_to(want, x.dtype, ulps=ulps, scale=bound, hard=hardness(x))
    condition = condition_number(x)
    want = linalg.power(x.wide, n)
    require((largest(want) >= dt.FORMATS[x.dtype].tiny).all(), "the result underflows")
    # Cancellation counts once it has used up the margin that the backward error has.
    cancellation = np.max(bound / largest(want), initial=1) / backward_ulps(x)
    hard = hardness(x, condition=condition)
    return _matrices_near(want, x.dtype, ulps * max(condition, cancellation), hard)


def _truncation_arguments(draw: Draw) -> Arguments:
    shape = stack_shape(draw, OBLONG)
    batch, real = shape[:-2], dt.real_of(draw.dtype)
    # One tolerance drops the last singular value, and the next keeps it.
    each = np.resize([1 / 32, 2.0**-16], batch)
    options = {"omitted": OMITTED, "float": 1 / 32, "array": array(each, real), "None": None}
    rtol = draw.option("rtol", options)
    kind = draw.choose("data", ("full rank", "deficient", "small", "zero"), Role.DATA)
    spectrum = graded(batch, min(shape[-2:]), 4)
    if kind == "zero":
        spectrum[...] = 0
    elif kind == "small":
        spectrum /= 1024
    elif kind == "deficient" and spectrum.shape[-1] > 1:
        if rtol is OMITTED or rtol is None:  # Rounding errors would be as large as the threshold.
            spectrum[..., 0] = 0
            return arguments(laid_out(draw, diagonal(draw.dtype, shape, spectrum)), rtol=rtol)
        spectrum[..., -1] /= 256
    x = with_spectrum(draw.dtype, shape, "general", spectrum, draw.seed)
    return arguments(laid_out(draw, x), rtol=rtol)


class _Truncation(NamedTuple):
    """The singular values of each matrix, its threshold, and which of the values exceed that."""

    values: Values
    thresholds: Values
    kept: Values
    level: Level


def _is_diagonal(x: Array) -> bool:
    """A diagonal matrix has its singular values without any rounding error."""
    rows, columns = np.indices(x.shape[-2:])
    return not x.wide[..., rows != columns].any()


def _truncation(x: Array, rtol: Any) -> _Truncation:
    require_matrices(x)
    eps, batch = dt.FORMATS[x.dtype].eps, x.shape[:-2]
    if isinstance(rtol, Array):
        require_dtype(rtol, dt.REAL_FLOAT)
        require(broadcast_shape(rtol.shape, batch) == batch, "rtol does not broadcast to the stack")
        tolerance = rtol.wide
    else:
        tolerance = np.asarray(max(x.shape[-2:]) * eps if rtol is None else rtol)
    require((np.isfinite(tolerance) & (tolerance >= 0)).all(), "rtol has to be a tolerance")
    values = spectra.singular_values(x.wide)
    require_in_range(values, x.dtype)
    threshold = tolerance[..., None] * values[..., :1]
    margin = threshold / 10
    # The 16-bit floats are outside the standard, and have too few digits for a wider berth.
    if x.dtype not in dt.HALF and not _is_diagonal(x):
        margin = margin + backward_ulps(x) * eps * values[..., :1]
    require((np.abs(values - threshold) >= margin).all(), "a singular value is at the threshold")
    near = (values > threshold / _APPROXIMATELY) & (values < threshold * _APPROXIMATELY)
    is_open = rtol is None and x.dtype not in dt.HALF and near.any()
    return _Truncation(
        values, threshold[..., 0], values > threshold, level="should" if is_open else "must"
    )


@operation("linalg.matrix_rank", dt.FLOATING, _truncation_arguments)
def matrix_rank(standard: Standard, x: Array, /, *, rtol: float | Array | None = None) -> Returns:
    cut = _truncation(x, rtol)
    return exactly(cut.kept.sum(-1), standard.defaults.integer)._replace(level=cut.level)


@operation("linalg.pinv", dt.FLOATING, _truncation_arguments)
def pinv(standard: Standard, x: Array, /, *, rtol: float | Array | None = None) -> Returns:
    cut = _truncation(x, rtol)
    if _is_diagonal(x):
        ulps, hard = 2.0 * backward_ulps(x), hardness(x)
    else:
        # What matters is the gap between the singular values that are kept and the others.
        least_kept = np.where(cut.kept, cut.values, math.inf).min(-1)
        gap = least_kept - np.where(cut.kept, 0, cut.values).max(-1)
        condition = worst(cut.values[..., 0] / gap, x.dtype)
        ulps, hard = SVD_FACTOR * backward_ulps(x) * condition, hardness(x, condition=condition)
    want = spectra.pseudo_inverse(x.wide, cut.thresholds)
    return _matrices_near(want, x.dtype, ulps, hard)._replace(level=cut.level)

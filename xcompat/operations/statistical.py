"""Reductions and scans of numbers."""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from xcompat.inputs.arrays import Array, Shape, array
from xcompat.inputs.floats import Values, round_to
from xcompat.inputs.samples import LONG, MEDIUM, Kind, near_one
from xcompat.judge.claims import Returns, close_to, exactly
from xcompat.operations.bounds import accumulation, fitting, is_double, result_dtype, summed
from xcompat.operations.common import (
    along,
    by_axes,
    group_size,
    reduced,
    require_dtype,
    require_normal,
)
from xcompat.operations.draw import OMITTED, POSITIVE_RANKS, Draw, Role, arguments
from xcompat.operations.record import OPERATIONS, Arguments, Domain, Standard, operation, require
from xcompat.program.model import DType
from xcompat.reference import reductions
from xcompat.reference.positions import Axes
from xcompat.standard import dtypes as dt

#: For each dtype, a wider one to ask for, and one that is narrower or of another kind.
_REQUESTS = {
    "int8": ("int32", "float32"), "int16": ("int64", "float64"), "int32": ("int64", "float32"),
    "int64": ("float64", "int32"), "uint8": ("int32", "float32"), "uint16": ("int64", "int32"),
    "uint32": ("int64", "float64"), "uint64": ("float64", "int64"),
    "float32": ("float64", "complex64"), "float64": ("complex128", "float32"),
    "complex64": ("complex128", "complex64"), "complex128": ("complex128", "complex64"),
}  # fmt: skip
#: The product of two of these is past their own dtype, and that of four is within 64 bits.
_LARGE_FACTORS = {"int8": 100, "uint8": 100, "int16": 1000, "uint16": 1000, "float32": 1e25}


def reduction(
    *kinds: Kind, more: tuple[Kind, ...] = (), empty: bool = True, tuples: bool = True
) -> Domain:
    """The domain of ``f(x, axis=, keepdims=)``. ``empty`` says that no elements are valid too."""

    def domain(draw: Draw) -> Arguments:
        x = draw.array(draw.shape(empty=empty), kinds, more)
        axis = draw.axes(x.ndim) if tuples else draw.axis(x.ndim, omitted=OMITTED)
        return arguments(x, axis=axis, keepdims=draw.keyword("keepdims", True))

    return domain


def requested_dtype(draw: Draw) -> Any:
    """The ``dtype`` keyword of a sum or a product."""
    wider, other = _REQUESTS.get(draw.dtype, ("float32", "float32"))
    options = {"omitted": OMITTED, "wider": DType(wider), "other": DType(other)}
    return draw.option("dtype keyword", options, more={"own": DType(draw.dtype)})


def _factors(draw: Draw, shape: Shape, dtype: Any) -> Array:
    x = near_one(draw.dtype, shape, draw.seed)
    if draw.dtype in dt.INTEGER and dtype is not OMITTED and dt.bits(dtype.name) < 32:
        x = array(np.sign(x.values), x.dtype).patched(dict.fromkeys(range(x.size)[::-2][:2], 3))
    first, middle, last = 0, x.size // 2, x.size - 1
    changes: dict[str, dict[int, Any]] = {"factors": {}, "a zero": {middle: 0}}
    more: dict[str, dict[int, Any]] = {}
    if draw.dtype in dt.REAL_FLOAT and (dtype is OMITTED or dtype.name in dt.REAL_FLOAT):
        more["a zero, then infinity"] = {first: 0, middle: math.inf, last: math.nan}
    if draw.dtype in _LARGE_FACTORS and x.size < MEDIUM and _has_room(draw, dtype):
        more["large"] = dict.fromkeys((first, first + 1, middle, last), _LARGE_FACTORS[draw.dtype])
    chosen = draw.choose("data", changes, Role.DATA, more=more)
    if x.size > 1 and chosen:
        x = x.patched(chosen)
    return draw.laid_out(x, broadcast=x.size < 30 and draw.made["data"] != "large")


def _has_room(draw: Draw, dtype: Any) -> bool:
    """Whether a total is to be worked out in 64 bits."""
    default = result_dtype(draw.dtype, draw.defaults, draw.version)
    name = default if dtype is OMITTED else dtype.name
    return name in ("int64", "uint64", "float64") and dt.promote(draw.dtype, name) == name


def terms(draw: Draw, shape: Shape, dtype: Any = OMITTED) -> Array:
    """Data whose sum or product fits the dtype that is asked for."""
    if "prod" in draw.function:
        return _factors(draw, shape, dtype)
    kinds: list[Kind] = ["mixed", "positive"]
    if draw.dtype in dt.REAL_FLOAT:
        kinds.append("hard")
    elif draw.dtype in dt.INTEGER and math.prod(shape) < LONG and _has_room(draw, dtype):
        kinds[1] = "hard"
    elif draw.dtype in dt.INTEGER and dtype is not OMITTED and dt.bits(dtype.name) < 32:
        return draw.laid_out(_few_ones(draw.dtype, shape), broadcast=False)
    return draw.array(shape, kinds)


def _few_ones(dtype: str, shape: Shape) -> Array:
    """Data whose sum fits any integer dtype."""
    at = np.arange(math.prod(shape))
    return array((at % (at.size // 50 + 2) == 0).reshape(shape), dtype)


def _total_arguments(draw: Draw) -> Arguments:
    shape, dtype = draw.shape(), requested_dtype(draw)
    x = terms(draw, shape, dtype)
    axis, keepdims = draw.axes(x.ndim), draw.keyword("keepdims", True)
    return arguments(x, axis=axis, dtype=dtype, keepdims=keepdims)


def _scan_arguments(draw: Draw) -> Arguments:
    shape, dtype = draw.shape(POSITIVE_RANKS), requested_dtype(draw)
    x = terms(draw, shape, dtype)
    axis = draw.axis(1, omitted=OMITTED) if x.ndim == 1 else draw.axis(x.ndim)
    initial = draw.keyword("include_initial", True)
    return arguments(x, axis=axis, dtype=dtype, include_initial=initial)


def _long(x: Array) -> str:
    """Rounding errors grow with the length, so on long input none of them is plainly wrong."""
    return "long" if x.size >= LONG else ""


def as_accumulated(x: Array, dtype: DType | None, standard: Standard) -> tuple[Array, str]:
    """The values of ``x`` once it is cast to the dtype of its sum or product, and that dtype."""
    require_dtype(x, dt.NUMERIC)
    name = dtype.name if dtype else result_dtype(x.dtype, standard.defaults, standard.version)
    if dt.promote(x.dtype, name) == name:
        return x, name
    require(name != "bool" and (x.dtype in dt.REAL or name in dt.COMPLEX), "the cast is open")
    if name in dt.FLOATING:
        return array(round_to(x.wide.astype(np.result_type(x.wide, 1.0)), name), name), name
    require(x.dtype in dt.INTEGER, "the cast is open")
    fitting(x.values.astype(object), name)
    return x, name


def _sizes(x: Array) -> Array:
    return Array(np.abs(x.wide.astype(np.result_type(x.wide, 1.0))), "float64")


def _extreme(
    pick: Callable[..., Any],
    standard: Standard,
    x: Array,
    /,
    *,
    axis: Axes = None,
    keepdims: bool = False,
) -> Returns:
    require_dtype(x, dt.REAL)
    require_normal(x)
    require(group_size(x, axis), "there is no element to pick")
    want = reduced(partial(reductions.extreme, pick), x, axis, keepdims)
    return by_axes(exactly(want, x.dtype, signed=False), axis)


_EXTREMES = reduction(
    "extremes last", "negative", "special", "close", more=("nan last",), empty=False
)
operation("max", dt.REAL, _EXTREMES)(partial(_extreme, max))
operation("min", dt.REAL, _EXTREMES)(partial(_extreme, min))


@operation("sum", dt.NUMERIC, _total_arguments)
def total(
    standard: Standard,
    x: Array,
    /,
    *,
    axis: Axes = None,
    dtype: DType | None = None,
    keepdims: bool = False,
) -> Returns:
    x, name = as_accumulated(x, dtype, standard)
    want = reduced(reductions.total, x, axis, keepdims)
    sizes = partial(reduced, reductions.total, _sizes(x), axis, keepdims)
    return by_axes(summed(want, name, sizes, group_size(x, axis), x, _long(x)), axis)


def _mean_arguments(draw: Draw) -> Arguments:
    x = terms(draw, draw.shape())
    return arguments(x, axis=draw.axes(x.ndim), keepdims=draw.keyword("keepdims", True))


@operation("mean", dt.FLOATING, _mean_arguments, since=dict.fromkeys(dt.COMPLEX, "2024.12"))
def mean(standard: Standard, x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Returns:
    require_dtype(x, OPERATIONS["mean"].dtypes_in(standard.version))
    want, count = reduced(reductions.mean, x, axis, keepdims), group_size(x, axis)
    if x.dtype in dt.COMPLEX:
        require(np.isfinite(x.wide).all(), "libraries spread a NaN to both components")
        if not count:
            want[...] = complex(math.nan, math.nan)
    sizes = partial(reduced, reductions.mean, _sizes(x), axis, keepdims)
    hard = _long(x)
    largest = np.abs(x.wide[np.isfinite(x.wide)]).max(initial=0)
    if x.dtype not in dt.HALF and largest > dt.FORMATS[x.dtype].max / max(count, 1):
        hard = "range"  # The sum may overflow on the way.
    return by_axes(summed(want, x.dtype, sizes, count, x, hard, is_mean=True), axis)


def _multiplied(want: Values, dtype: str, x: Array, axis: Axes) -> Returns:
    """Expect products along ``axis``. Only a factor other than 1 or -1 can round."""
    if dtype not in dt.FLOATING:
        return fitting(want, dtype)
    if dtype in dt.COMPLEX:
        require(np.isfinite(x.wide).all(), "complex products of infinities are open")
    sizes = _sizes(x).values
    exponents = np.abs(np.log2(np.where(np.isfinite(sizes) & (sizes > 0), sizes, 1)))
    reach = np.max(exponents.sum(axis), initial=0)
    require(reach < dt.FORMATS[dtype].max_exponent, "overflow depends on the order of the factors")
    rounding = np.max(((x.wide != 1) & (x.wide != -1)).sum(axis), initial=0)
    count = max(min(group_size(x, axis), MEDIUM), int(rounding))
    return close_to(want, dtype, ulps=2 * accumulation(count, dtype))


@operation("prod", dt.NUMERIC, _total_arguments)
def product(
    standard: Standard,
    x: Array,
    /,
    *,
    axis: Axes = None,
    dtype: DType | None = None,
    keepdims: bool = False,
) -> Returns:
    x, name = as_accumulated(x, dtype, standard)
    want = reduced(reductions.product, x, axis, keepdims)
    return by_axes(_multiplied(want, name, x, axis), axis)


def _scan(
    is_sum: bool,
    standard: Standard,
    x: Array,
    /,
    *,
    axis: int | None = None,
    dtype: DType | None = None,
    include_initial: bool = False,
) -> Returns:
    require(x.ndim == 1 or (x.ndim and axis is not None), "the axis is required")
    x, name = as_accumulated(x, dtype, standard)
    axis = axis or 0
    count = group_size(x, axis)
    step, precise = operator.add if is_sum else operator.mul, is_double(name)
    start = [0 if is_sum else 1] if include_initial else []

    def scanned(y: Array, *, precise: bool = precise) -> Values:
        running = partial(reductions.running, step, precise=precise)
        return along(lambda row: start + running(row), y, axis, count + len(start))

    if is_sum:
        hard = "long" if count >= LONG else ""
        return summed(scanned(x), name, lambda: scanned(_sizes(x), precise=False), count, x, hard)
    return _multiplied(scanned(x), name, x, axis)


operation("cumulative_sum", dt.NUMERIC, _scan_arguments)(partial(_scan, True))
operation("cumulative_prod", dt.NUMERIC, _scan_arguments)(partial(_scan, False))


def _spread_arguments(draw: Draw) -> Arguments:
    x = draw.array(draw.shape(), ("mixed", "positive", "hard"), more=("small",))
    axis, keepdims = draw.axes(x.ndim), draw.keyword("keepdims", True)
    # With no degree of freedom left, the result is a special case, which is written by hand.
    count = group_size(x, None if axis is OMITTED else axis)
    correction = draw.keyword("correction", *(c for c in (1, 0.5, 2) if c < count))
    return arguments(x, axis=axis, correction=correction, keepdims=keepdims)


def _spread(
    power: float,
    standard: Standard,
    x: Array,
    /,
    *,
    axis: Axes = None,
    correction: float = 0,
    keepdims: bool = False,
) -> Returns:
    require_dtype(x, dt.REAL_FLOAT)
    spec, finite = dt.FORMATS[x.dtype], np.abs(x.wide[np.isfinite(x.wide)])
    largest = finite.max(initial=0)
    require(largest < spec.max**0.5, "the squares overflow")
    require(0 <= correction < 2**31, "the correction has to be a count, or near one")
    variance = partial(reductions.variance, correction=correction)
    want = reduced(variance, x, axis, keepdims).astype(float)
    squares = reduced(reductions.mean, Array(x.wide**2, "float64"), axis, keepdims).astype(float)
    # A one-pass algorithm that is stable loses a factor of the mean over the deviation.
    ratio: Values = np.where(want > 0, squares / want, 1)  # Nested calls take mypy a minute.
    ratio = np.fmax(ratio, 1)
    condition = np.sqrt(ratio)
    summing = 2 * accumulation(group_size(x, axis), x.dtype)
    ulps = summing + 2 * condition
    hard = _long(x)
    if x.dtype not in dt.HALF and largest and not spec.tiny**0.25 < largest < spec.max**0.25:
        hard = "range"
    expected = close_to(want**power, x.dtype, ulps=ulps, hard=hard)
    # The error of the mean is in every deviation, which shows if the numbers are nearly equal.
    shifted = (want + squares * ((summing + 2) * spec.eps) ** 2) ** power
    residue = np.where(np.isfinite(want), shifted - want**power, 0)
    rules = [claim._replace(tolerance=claim.tolerance + residue) for claim in expected.rules]
    if residue[want == 0].any():
        rules = [claim._replace(unit=None) for claim in rules]
    return by_axes(expected._replace(rules=tuple(rules)), axis)


operation("std", dt.REAL_FLOAT, _spread_arguments)(partial(_spread, 0.5))
operation("var", dt.REAL_FLOAT, _spread_arguments)(partial(_spread, 1))

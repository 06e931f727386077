"""Reductions and scans of numbers."""

import math
import statistics
from typing import Any

import numpy as np

from xcompat.authoring import (
    HIGH_RANK,
    LONG,
    MEDIUM,
    Array,
    Calls,
    Context,
    DType,
    Kind,
    Shape,
    bad_axis,
    case,
    close_to,
    exactly,
    near_one,
    on,
    over_axes,
    raises,
    summable,
    varied,
    with_one,
)
from xcompat.authoring import dtypes as dt

FIRST = on("values", (2, 3, 4), axis=1)
ONE_SIGN: tuple[Kind, ...] = ("mixed", "positive", "negative")
NON_FINITE = (math.nan, math.inf, -math.inf)
#: For each dtype, a ``dtype=`` to ask for. Narrower ones show that the keyword is not a minimum.
REQUESTED = {
    "int8": "int16", "int16": "int16", "int32": "float64", "int64": "int32", "uint8": "int32",
    "uint16": "uint32", "uint32": "int64", "uint64": "uint64", "float16": "float32",
    "bfloat16": "float32", "float32": "float64", "float64": "float32", "complex64": "complex128",
    "complex128": "complex64",
}  # fmt: skip


def large(t: Context, size: int = MEDIUM) -> Array:
    """Integers whose sum overflows their own dtype, or is beyond 2**53, but fits the result's."""
    x = t.sample((size,), "limits")
    narrow = dt.bits(t.dtype) < dt.bits(t.defaults.integer)
    return t.sample((size,), "close") if narrow else t.array(x.values // (2 * size) | 1)


@case("max min", dt.REAL)
def extremes(t: Context) -> Calls:
    yield from varied(t, FIRST, *over_axes(empty=False), kinds=("negative", "close", "special"))
    kinds: tuple[Kind, ...] = (*ONE_SIGN, "close", "limits")
    for size, topic in ((8, "short"), (MEDIUM, "vector"), (LONG, "long")):
        if size == 8 and t.dtype not in ("int8", "uint8", "float32"):
            continue
        for x in (t.sample((size,), kind) for kind in kinds[: 3 if size != MEDIUM else None]):
            yield t.call(topic, x)
        for x in with_one(t.sample((size,), "positive"), 127 if t.function == "max" else 0):
            yield t.call(topic, x)
        for x in with_one(t.sample((size,)), math.nan):
            yield t.call(f"{topic}-nan", x)
    if t.dtype in dt.REAL_FLOAT:
        x = t.sample(FIRST.shape).patched({0: math.nan, 17: math.nan, 22: math.nan})
        yield t.call("axis-nan", x, axis=1)
        for value in (math.inf, -math.inf):
            x = t.array([value] * MEDIUM)
            yield t.call("vector", x)
    yield from bad_axis(t)


@case("sum", dt.NUMERIC)
@case("mean", dt.FLOATING)
def totals(t: Context) -> Calls:
    if t.function == "mean" and t.dtype in dt.COMPLEX and t.version < "2024.12":
        return

    yield from varied(t, FIRST, *over_axes(), kinds=summable(t), also="float64")
    for x in (t.sample((MEDIUM,), kind) for kind in ONE_SIGN[: 2 if t.dtype in dt.INTEGER else 3]):
        yield t.call("vector", x)
    if t.dtype in dt.INTEGER:
        yield t.call("large", large(t))
    else:
        # Whole numbers add exactly in any order, so one lost or doubled element shows.
        for shape, axis in (((LONG,), None), ((LONG, 2), 0)):
            for x in (t.array(np.ones(shape)), t.array(np.abs(t.sample(shape, "small").wide.real))):
                keywords: dict[str, Any] = {} if axis is None else {"axis": axis}
                yield t.call("long", x, **keywords)
        yield from non_finite(t)
    if t.function == "sum":
        x, dtype = t.sample((2, 3, 4), "small"), REQUESTED[t.dtype]
        if dt.promote(t.dtype, dtype) == dtype != t.dtype:
            x = t.sample((2, 3, 4), "close" if t.dtype in dt.INTEGER else "mixed")
        yield t.call("dtype", x, axis=1, dtype=DType(dtype))
    yield from bad_axis(t)


def factors(t: Context, shape: Shape) -> Array:
    return near_one(t.dtype, shape, (t.key, 0))


def non_finite(t: Context) -> Calls:
    if t.dtype in dt.REAL_FLOAT:
        base = (
            t.sample((MEDIUM,), "positive") if "prod" not in t.function else factors(t, (MEDIUM,))
        )
        changes = [{at: value} for at, value in zip((0, 34, 66), NON_FINITE, strict=True)]
        changes += [{66: math.nan}, {3: math.inf, 40: -math.inf}, {3: 0.0, 40: math.inf}]
        for x in map(base.patched, changes):
            yield t.call("special", x)
    elif t.function in ("sum", "cumulative_sum"):
        x = t.sample((MEDIUM,)).patched({5: complex(math.inf, 1), 66: complex(1, math.nan)})
        yield t.call("special", x)


@case("prod", dt.NUMERIC)
def prod(t: Context) -> Calls:
    for topic, shape, _, keywords in (FIRST, on("vector", (MEDIUM,)), *t.share(over_axes())):
        x = factors(t, shape)
        yield t.call(topic, x, **keywords)
    for x in t.views(factors(t, FIRST.shape)):
        yield t.call("layouts", x, axis=1)
    yield from products(t)
    x, dtype = factors(t, FIRST.shape), REQUESTED[t.dtype]
    yield t.call("dtype", x, axis=1, dtype=DType(dtype))
    yield from bad_axis(t)


def products(t: Context) -> Calls:
    ones = t.array(np.ones(MEDIUM))
    if t.dtype in dt.INTEGER:
        high = dt.limits(t.dtype)[1]
        narrow = dt.bits(t.dtype) < dt.bits(t.defaults.integer)
        x = ones.patched({1: high if narrow else high // 127 - 2, 40: 5, 66: 25})
        yield t.call("large", x)
    x = factors(t, (MEDIUM,)).patched({34: 0})
    yield t.call("zero", x)
    if t.dtype in dt.REAL_FLOAT:
        yield from non_finite(t)
        x = ones.patched({5: -0.0})
        # The product is as by successive multiplication, whose sign the standard lists.
        want = -0.0 if t.function == "prod" else [1.0] * 5 + [-0.0] * (MEDIUM - 5)
        widened = t.version == "2022.12" and t.dtype == "float32"
        yield t.call("signed-zero", x).expect(
            exactly(want, t.defaults.real if widened else t.dtype)
        )


@case("cumulative_sum cumulative_prod", dt.NUMERIC)
def scans(t: Context) -> Calls:
    is_sum = t.function == "cumulative_sum"

    def data(shape: Shape) -> Array:
        if not is_sum:
            return factors(t, shape)
        return t.sample(shape, "small" if LONG in shape else "mixed")

    variants = [
        on("include-initial", (2, 3, 4), axis=1, include_initial=True),
        on("axes", (2, 3, 4), axis=-1),
        on("include-initial", (2, 3, 4), axis=-1, include_initial=True),
        on("axes", (2, 3, 4), axis=0),
        on("empty", (0,)),
        on("include-initial", (3,), include_initial=True),
        on("empty", (2, 0), axis=1, include_initial=True),
        on("axes", (3, 1), axis=1),
        on("high-rank", HIGH_RANK, axis=2),
        on("long", (LONG,)),
    ]
    for topic, shape, _, keywords in (on("values", (MEDIUM,)), *t.share(variants)):
        hard = summable(t)[1:] if is_sum and LONG not in shape else ()
        for x in (data(shape), *(t.sample(shape, kind) for kind in hard)):
            yield t.call(topic, x, **keywords)
    for x in t.views(data((3, 4))):
        yield t.call("layouts", x, axis=1)
    if not is_sum:
        yield from products(t)
    elif t.dtype in dt.INTEGER:
        yield t.call("large", large(t))
    else:
        yield from non_finite(t)
    initials = t.share((False, True))
    if not initials and t.dtype in ("int8", "float64"):
        initials = [True]
    for initial in initials:
        x, dtype = t.sample((4,), "small"), REQUESTED[t.dtype]
        yield t.call("dtype", x, dtype=DType(dtype), include_initial=initial)
    yield from bad_axis(t)
    if t.leads:
        yield t.call("axis-required", t.sample((2, 3))).expect(raises(), level="should")


@case("std var", dt.REAL_FLOAT)
def spread(t: Context) -> Calls:
    corrected = [
        on("correction", (2, 3, 4), axis=(1, 2), correction=2, keepdims=True),
        on("correction", (2, 3, 4), correction=1),
        on("fractional-correction", (2, 3, 4), axis=1, correction=0.5),
        on("fractional-correction", (2, 3, 4), axis=-1, correction=1.5),
        on("no-freedom", (3,), correction=3),
        on("no-freedom", (3,), correction=4.5),
        on("empty", (1,), correction=1),
    ]
    yield from varied(t, FIRST, *over_axes(), *corrected, kinds=("mixed", "hard"), also="float64")
    x = t.sample(FIRST.shape)
    yield t.call("correction", x, axis=1, correction=1)
    for x in with_one(t.sample((MEDIUM,)), math.nan):
        yield t.call("special", x)
    spec, base = dt.FORMATS[t.dtype], t.sample((MEDIUM,)).wide
    for hard, values in (
        ("", base),
        ("offset", base + spec.eps**-0.5),
        ("range", base * spec.max**0.5 / 64),
        ("range", base * spec.tiny**0.5 * 64),
    ):
        x = t.array(values)
        yield t.call("vector", x).expect(hard=hard)
    yield from bad_axis(t)


@case("std", ("float32", "float64"))
def squares_out_of_range(t: Context) -> Calls:
    """The answer is an ordinary number of the dtype, though its square is not."""
    base, exponent = t.sample((MEDIUM,)).wide, dt.FORMATS[t.dtype].max_exponent * 3 // 4
    want = statistics.pstdev(base.tolist())
    for scale in (2.0**exponent, 2.0**-exponent):  # A power of two scales the answer exactly.
        expected = close_to(want * scale, t.dtype, ulps=2 * MEDIUM, hard="range")
        call = t.call("squares-out-of-range", t.array(base * scale))
        yield call.expect(expected, level="should", isolated=True)

"""Reductions and scans of numbers."""

import functools
import math
from typing import Any

import numpy as np

from xcompat.authoring import Array, Calls, Context, DType, case, close_to, exactly, raises
from xcompat.authoring.patterns import (
    HIGH_RANK,
    along,
    bad_axis,
    on,
    over_axes,
    reduced,
    summable,
    varied,
    with_one,
)
from xcompat.inputs.samples import LONG, MEDIUM, Kind
from xcompat.judge.bounds import accumulation, result_dtype, summed
from xcompat.judge.claims import Returns
from xcompat.reference import reductions
from xcompat.standard import dtypes as dt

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
    pick = functools.partial(reductions.extreme, max if t.function == "max" else min)

    def expect(x: Array, **keywords: Any) -> Returns:
        return exactly(reduced(pick, x, **keywords), x.dtype, signed=False)

    yield from varied(
        t, expect, FIRST, *over_axes(empty=False), kinds=("negative", "close", "special")
    )
    kinds: tuple[Kind, ...] = (*ONE_SIGN, "close", "limits")
    for size, topic in ((8, "short"), (MEDIUM, "vector"), (LONG, "long")):
        if size == 8 and t.dtype not in ("int8", "uint8", "float32"):
            continue
        for x in (t.sample((size,), kind) for kind in kinds[: 3 if size != MEDIUM else None]):
            yield t.call(topic, x).expect(expect(x))
        for x in with_one(t.sample((size,), "positive"), 127 if t.function == "max" else 0):
            yield t.call(topic, x).expect(expect(x))
        for x in with_one(t.sample((size,)), math.nan):
            yield t.call(f"{topic}-nan", x).expect(expect(x))
    if t.dtype in dt.REAL_FLOAT:
        x = t.sample(FIRST.shape).patched({0: math.nan, 17: math.nan, 22: math.nan})
        yield t.call("axis-nan", x, axis=1).expect(expect(x, axis=1))
        for value in (math.inf, -math.inf):
            x = t.array([value] * MEDIUM)
            yield t.call("vector", x).expect(expect(x))
    yield from bad_axis(t)


@case("sum", dt.NUMERIC)
@case("mean", dt.FLOATING)
def totals(t: Context) -> Calls:
    if t.function == "mean" and t.dtype in dt.COMPLEX and t.version < "2024.12":
        return

    def expect(x: Array, dtype: str = "", hard: str = "", **keywords: Any) -> Returns:
        is_mean = t.function == "mean"
        dtype = dtype or (x.dtype if is_mean else result_dtype(x.dtype, t.defaults, t.version))
        total = reductions.mean if is_mean else reductions.total
        sizes = Array(np.abs(x.wide), x.dtype)
        hard = hard or "long" * (x.values.size >= LONG)
        want = reduced(total, x, **keywords)
        count = x.values.size // max(want.size, 1)
        if is_mean and not count and dtype in dt.COMPLEX:
            want[...] = complex(math.nan, math.nan)
        return summed(want, dtype, lambda: reduced(total, sizes, **keywords), count, x, hard)

    yield from varied(t, expect, FIRST, *over_axes(), kinds=summable(t), also="float64")
    for x in (t.sample((MEDIUM,), kind) for kind in ONE_SIGN[: 2 if t.dtype in dt.INTEGER else 3]):
        yield t.call("vector", x).expect(expect(x))
    if t.dtype in dt.INTEGER:
        yield t.call("large", large(t)).expect(expect(large(t)))
    else:
        # Whole numbers add exactly in any order, so one lost or doubled element shows.
        for shape, axis in (((LONG,), None), ((LONG, 2), 0)):
            for x in (t.array(np.ones(shape)), t.array(np.abs(t.sample(shape, "small").wide.real))):
                keywords: dict[str, Any] = {} if axis is None else {"axis": axis}
                yield t.call("long", x, **keywords).expect(expect(x, **keywords))
        yield from non_finite(t, expect)
    if t.function == "sum":
        x, dtype = t.sample((2, 3, 4), "small"), REQUESTED[t.dtype]
        if dt.promote(t.dtype, dtype) == dtype != t.dtype:
            x = t.sample((2, 3, 4), "close" if t.dtype in dt.INTEGER else "mixed")
        yield t.call("dtype", x, axis=1, dtype=DType(dtype)).expect(expect(x, dtype, axis=1))
    yield from bad_axis(t)


def non_finite(t: Context, expect: Any, **keywords: Any) -> Calls:
    if t.dtype in dt.REAL_FLOAT:
        base = (
            t.sample((MEDIUM,), "positive") if "prod" not in t.function else near_one(t, (MEDIUM,))
        )
        changes = [{at: value} for at, value in zip((0, 34, 66), NON_FINITE, strict=True)]
        changes += [{66: math.nan}, {3: math.inf, 40: -math.inf}, {3: 0.0, 40: math.inf}]
        for x in map(base.patched, changes):
            yield t.call("special", x, **keywords).expect(expect(x, **keywords))
    elif t.function in ("sum", "cumulative_sum"):
        x = t.sample((MEDIUM,)).patched({5: complex(math.inf, 1), 66: complex(1, math.nan)})
        yield t.call("special", x).expect(expect(x))


def near_one(t: Context, shape: tuple[int, ...]) -> Array:
    """Factors whose product stays in range however many there are."""
    size, at = math.prod(shape), np.arange(math.prod(shape))
    if t.dtype in dt.INTEGER:
        base = t.array(np.where((at % 61 % 7 == 3) & (t.dtype in dt.SIGNED), -1, 1).reshape(shape))
        spots = {i * size // 9: 2 + i % 3 for i in range(9)} if size else {}
        return base.patched(spots) if spots else base
    if size > MEDIUM:
        return t.array(np.ones(shape)).patched({0: 1.5, 4097: -0.75, size - 1: 3.0})
    wobble = t.sample(shape).wide / 16
    return t.array((1 + wobble) * np.where(at % 5 == 2, -1, 1).reshape(shape))


@case("prod", dt.NUMERIC)
def prod(t: Context) -> Calls:
    def expect(x: Array, dtype: str = "", **keywords: Any) -> Returns:
        dtype = dtype or result_dtype(x.dtype, t.defaults, t.version)
        want = reduced(reductions.product, x, **keywords)
        count = min(x.values.size // max(want.size, 1), MEDIUM)
        return close_to(want, dtype, ulps=2 * accumulation(count, dtype))

    for topic, shape, _, keywords in (FIRST, on("vector", (MEDIUM,)), *t.share(over_axes())):
        x = near_one(t, shape)
        yield t.call(topic, x, **keywords).expect(expect(x, **keywords))
    for x in t.views(near_one(t, FIRST.shape)):
        yield t.call("layouts", x, axis=1).expect(expect(x, axis=1))
    yield from products(t, expect)
    x, dtype = near_one(t, FIRST.shape), REQUESTED[t.dtype]
    yield t.call("dtype", x, axis=1, dtype=DType(dtype)).expect(expect(x, dtype, axis=1))
    yield from bad_axis(t)


def products(t: Context, expect: Any) -> Calls:
    ones = t.array(np.ones(MEDIUM))
    if t.dtype in dt.INTEGER:
        high = dt.limits(t.dtype)[1]
        narrow = dt.bits(t.dtype) < dt.bits(t.defaults.integer)
        x = ones.patched({1: high if narrow else high // 127 - 2, 40: 5, 66: 25})
        yield t.call("large", x).expect(expect(x))
    x = near_one(t, (MEDIUM,)).patched({34: 0})
    yield t.call("zero", x).expect(expect(x))
    if t.dtype in dt.REAL_FLOAT:
        yield from non_finite(t, expect)
        x = ones.patched({5: -0.0})
        signed = exactly(expect(x).rules[0].want, expect(x).outputs[0].dtypes[0])
        yield t.call("signed-zero", x).expect(signed)


@case("cumulative_sum cumulative_prod", dt.NUMERIC)
def scans(t: Context) -> Calls:
    is_sum = t.function == "cumulative_sum"
    running = reductions.running_totals if is_sum else reductions.running_products

    def expect(x: Array, dtype: str = "", axis: int = 0, include_initial: bool = False) -> Returns:
        dtype = dtype or result_dtype(x.dtype, t.defaults, "2023.12")
        count = x.shape[axis]

        def scan(y: Array) -> Any:
            start = [0 if is_sum else 1] * include_initial
            return along(lambda row: start + running(row), y, axis, count + include_initial)

        if is_sum:
            sizes = Array(np.abs(x.wide), x.dtype)
            return summed(scan(x), dtype, lambda: scan(sizes), count, x, "long" * (count >= LONG))
        return close_to(scan(x), dtype, ulps=2 * accumulation(min(count, MEDIUM), dtype))

    def data(shape: tuple[int, ...]) -> Array:
        if not is_sum:
            return near_one(t, shape)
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
            yield t.call(topic, x, **keywords).expect(expect(x, **keywords))
    for x in t.views(data((3, 4))):
        yield t.call("layouts", x, axis=1).expect(expect(x, axis=1))
    if not is_sum:
        yield from products(t, expect)
    elif t.dtype in dt.INTEGER:
        yield t.call("large", large(t)).expect(expect(large(t)))
    else:
        yield from non_finite(t, expect)
    for initial in t.share((False, True)) or [True] * (t.dtype in ("int8", "float64")):
        x, dtype = t.sample((4,), "small"), REQUESTED[t.dtype]
        call = t.call("dtype", x, dtype=DType(dtype), include_initial=initial)
        yield call.expect(expect(x, dtype, include_initial=initial))
    yield from bad_axis(t)
    if t.leads:
        yield t.call("axis-required", t.sample((2, 3))).expect(raises(), level="should")


@case("std var", dt.REAL_FLOAT)
def spread(t: Context) -> Calls:
    power = 0.5 if t.function == "std" else 1

    def expect(x: Array, correction: float = 0, hard: str = "", **keywords: Any) -> Returns:
        variance = reduced(lambda row: reductions.variance(row, correction), x, **keywords)
        squares = reduced(reductions.mean, Array(x.wide**2, "float64"), **keywords)
        count = x.values.size // max(variance.size, 1)
        want, squares = variance.astype(float), squares.astype(float)
        # A one-pass algorithm that is stable loses a factor of the mean over the deviation.
        condition = np.sqrt(np.fmax(np.where(want > 0, squares / want, 1), 1))
        ulps = 2 * accumulation(count, x.dtype) + 2 * condition
        hard = hard or "long" * (x.values.size >= LONG)
        return close_to(want**power, x.dtype, ulps=ulps, hard=hard)

    corrected = [
        on("correction", (2, 3, 4), axis=(1, 2), correction=2, keepdims=True),
        on("correction", (2, 3, 4), correction=1),
        on("fractional-correction", (2, 3, 4), axis=1, correction=0.5),
        on("fractional-correction", (2, 3, 4), axis=-1, correction=1.5),
        on("no-freedom", (3,), correction=3),
        on("no-freedom", (3,), correction=4.5),
        on("empty", (1,), correction=1),
    ]
    yield from varied(
        t, expect, FIRST, *over_axes(), *corrected, kinds=("mixed", "hard"), also="float64"
    )
    x = t.sample(FIRST.shape)
    yield t.call("correction", x, axis=1, correction=1).expect(expect(x, 1, axis=1))
    for x in with_one(t.sample((MEDIUM,)), math.nan):
        yield t.call("special", x).expect(expect(x))
    spec, base = dt.FORMATS[t.dtype], t.sample((MEDIUM,)).wide
    for hard, values in (
        ("", base),
        ("offset", base + spec.eps**-0.5),
        ("range", base * spec.max**0.5 / 64),
        ("range", base * spec.tiny**0.5 * 64),
    ):
        x = t.array(values)
        yield t.call("vector", x).expect(expect(x, hard=hard))
    yield from bad_axis(t)

"""Functions that find elements."""

import bisect
import itertools
import math
from typing import Any

import numpy as np

from xcompat.authoring import Array, Call, Calls, Context, Shape, case, exactly, raises, several
from xcompat.authoring.patterns import (
    HIGH_RANK,
    bad_axis,
    on,
    over_axes,
    reduced,
    scalars_for,
    varied,
    with_one,
)
from xcompat.inputs.arrays import c_strides
from xcompat.inputs.operands import barely_true, promotion_pool
from xcompat.inputs.samples import HUGE, LONG, MEDIUM, Kind, shuffled
from xcompat.judge.claims import Returns
from xcompat.reference import positions
from xcompat.standard import dtypes as dt


@case("argmax argmin", dt.REAL)
def places(t: Context) -> Calls:
    pick = max if t.function == "argmax" else min

    def expect(x: Array, **keywords: Any) -> Returns:
        return exactly(
            reduced(lambda row: row.index(pick(row)), x, **keywords), t.defaults.indexing
        )

    variants = over_axes(tuples=False, empty=False)
    yield from varied(
        t, expect, on("values", (2, 3, 4), axis=1), *variants, kinds=("small", "close", "negative")
    )
    for x in t.views(t.sample((3, 5))):
        yield t.call("layouts", x).expect(expect(x))
    kinds: tuple[Kind, ...] = ("small", "positive", "negative", "close", "limits")
    for size in (MEDIUM, *t.share([LONG])):
        arrays = [t.sample((size,), kind) for kind in kinds]
        arrays += with_one(t.sample((size,), "positive"), 127 if pick is max else 0)
        if t.dtype in dt.REAL_FLOAT:
            arrays += [t.array([value] * size) for value in (math.inf, -math.inf)]
        for x in arrays:
            yield t.call("vector" if size == MEDIUM else "long", x).expect(expect(x))
    if t.dtype in ("int8", "float32"):
        x = t.array(np.ones(HUGE)).patched({HUGE - 9: pick(0, 2)})
        yield t.call("past-16-bits", x).expect(exactly(HUGE - 9, t.defaults.indexing))
    yield from bad_axis(t)


def mostly_zero(t: Context, shape: Shape) -> Array:
    odd = [*barely_true(t.dtype), *[-0.0] * (t.dtype in dt.FLOATING)]
    return t.sample(shape, "sparse").patched({2 * i + 1: value for i, value in enumerate(odd)})


@case("count_nonzero", dt.ALL)
def count_nonzero(t: Context) -> Calls:
    def expect(x: Array, **keywords: Any) -> Returns:
        return exactly(reduced(lambda row: sum(map(bool, row)), x, **keywords), t.defaults.indexing)

    yield from varied(
        t,
        expect,
        on("values", (2, 3, 4), axis=1),
        *over_axes(),
        kinds=("sparse", "special"),
        also="bool",
    )
    x = mostly_zero(t, (2, 3, 4))
    yield t.call("special", x, axis=1).expect(expect(x, axis=1))
    if t.dtype in ("bool", "float32"):
        x = t.array(np.ones(HUGE))
        yield t.call("past-16-bits", x).expect(exactly(HUGE, t.defaults.indexing))
    yield from bad_axis(t)


@case("nonzero", dt.ALL)
def nonzero(t: Context) -> Calls:
    def call(topic: str, x: Array) -> Call:
        flat = [i for i, value in enumerate(x.values.ravel().tolist()) if value]
        axes = zip(c_strides(x.shape), x.shape, strict=True)
        parts = [exactly([i // step % n for i in flat], t.defaults.indexing) for step, n in axes]
        return t.call(topic, x).expect(several(parts), needs="data-dependent shapes")

    yield call("values", mostly_zero(t, (2, 3, 4)))
    shapes = [("vector", (MEDIUM,)), ("empty", (2, 0)), ("long", (LONG,)), ("high-rank", HIGH_RANK)]
    for topic, shape in t.share(shapes):
        yield call(topic, t.sample(shape, "sparse"))
    for x in t.views(mostly_zero(t, (2, 3, 4))):
        yield call("layouts", x)
    if t.leads:
        yield call("none", t.array(np.zeros((2, 3, 4))))
        yield t.call("rank-0", t.array(1)).expect(raises())


@case("searchsorted", dt.REAL)
def searchsorted(t: Context) -> Calls:
    def call(topic: str, items: Array, wanted: Any, **keywords: Any) -> Call:
        order = sorted(items.values.tolist())
        find = bisect.bisect_right if keywords.get("side") == "right" else bisect.bisect_left
        sought = wanted if isinstance(wanted, Array) else t.array(wanted)
        found = np.reshape([find(order, v) for v in sought.values.ravel().tolist()], sought.shape)
        return t.call(topic, items, wanted, **keywords).expect(exactly(found, t.defaults.indexing))

    def ascending(size: int, kind: Kind) -> Array:
        return t.array(sorted(t.sample((size,), kind).values.tolist()))

    kinds: tuple[Kind, ...] = ("small", "close", "limits")
    for kind in kinds:
        items, wanted = ascending(23, kind), t.sample((31,), kind, other=1)
        wanted = wanted.patched(
            {0: 100, 1: -100 * (t.dtype not in dt.UNSIGNED), 2: items.values[-1]}
        )
        yield call("left", items, wanted)
        yield call("right", items, wanted, side="right")
    variants: list[tuple[str, int, Shape]] = [("shapes", 23, (2, 3)), ("rank-0", 23, ())]
    variants += [
        ("empty", 0, (3,)),
        ("empty", 5, (0, 2)),
        ("long", LONG, (9,)),
        ("shapes", 1, (9,)),
    ]
    for topic, size, shape in t.share(variants):
        yield call(topic, ascending(size, "small"), t.sample(shape, "small"), side="left")
    items, wanted = t.sample((23,), "small"), t.sample((9,), "small", other=1)
    sorter = t.array(sorted(range(23), key=items.values.tolist().__getitem__), t.defaults.indexing)
    for side in t.share(("left", "right")):
        yield call("sorter", items, wanted, side=side, sorter=sorter)
    for view in t.views(t.sample((3, 4), "small")):
        yield call("layouts", ascending(23, "small").laid_out("strided"), view)
    if t.version >= "2025.12":
        for side in t.share(("left", "right")):
            yield call("scalar", ascending(23, "small"), 2, side=side)


@case("searchsorted", [("int8", "int32"), ("uint8", "int16"), ("float32", "float64")])
def searchsorted_promotion(t: Context) -> Calls:
    """The standard names no rule for two dtypes here, but its conditions are on the values."""
    items, wanted = promotion_pool(*t.dtypes)
    order = sorted(set(items.values.tolist()))
    found = [bisect.bisect_right(order, value) for value in wanted.values.tolist()]
    call = t.call("promotion", t.array(order), wanted, side="right")
    yield call.expect(exactly(found, t.defaults.indexing), level="should")


def chosen(condition: Array, a: Array, b: Array, dtype: str) -> Returns:
    shape = positions.broadcast_shapes(condition.shape, a.shape, b.shape)
    columns = (
        x.pick(positions.broadcast(x.shape, shape).ravel()).values for x in (condition, a, b)
    )
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return exactly(np.array([x if c else y for c, x, y in rows], object).reshape(shape), dtype)


def mask(t: Context, shape: Shape) -> Array:
    return t.sample(shape, dtype="bool", other=2)


@case("where", dt.ALL)
def where(t: Context) -> Calls:
    variants: list[tuple[str, Shape, Shape, Shape]] = [
        ("broadcasting", (3, 1), (4,), (2, 1, 1)),
        ("broadcasting", (), (3,), (2, 3)),
        ("broadcasting", (2, 3), (), ()),
        ("rank-0", (), (), ()),
        ("empty", (0, 1), (3,), ()),
        ("high-rank", HIGH_RANK, HIGH_RANK, (2,)),
        ("long", (LONG,), (LONG,), (LONG,)),
    ]
    for topic, *shapes in (("values", (MEDIUM,), (MEDIUM,), (MEDIUM,)), *t.share(variants)):
        condition = mask(t, shapes[0])
        a, b = (t.sample(shapes[i], "special", other=i) for i in (1, 2))
        yield t.call(topic, condition, a, b).expect(
            chosen(condition, a, b, t.dtype), pointwise=True
        )
    for a in t.views(t.sample((3, 4))):
        condition, b = mask(t, (3, 4)).laid_out(a.layout), t.sample((3, 4), other=1)
        yield t.call("layouts", condition, a, b).expect(chosen(condition, a, b, t.dtype))
    if t.version >= "2024.12":
        condition, x = mask(t, (MEDIUM,)), t.sample((MEDIUM,), "special")
        numbers = scalars_for(t.dtype) + [1.5 - 2j] * (t.dtype in ("float32", "float64"))
        for number, order in itertools.product(numbers, (1, -1)):
            dtype = dt.complex_of(t.dtype) if isinstance(number, complex) else t.dtype
            given, meant = ([x, other][::order] for other in (number, t.array(number, dtype)))
            expected = chosen(condition, meant[0], meant[1], dtype)
            yield t.call("scalar", condition, *given).expect(expected, section="type_promotion")


@case("where", dt.pairs(dt.ALL))
def where_promotion(t: Context) -> Calls:
    a, b = promotion_pool(*t.dtypes)
    dtype, condition = (
        dt.promote(*t.dtypes) or "",
        t.array(shuffled([True, False] * 50)[: a.values.size], "bool"),
    )
    call = t.call("promotion", condition, a, b)
    yield call.expect(chosen(condition, a, b, dtype), section="type_promotion", pointwise=True)
    if t.dtypes in (("float32", "float64"), ("int8", "int32")):
        call = t.call("promotion-rank-0", condition, a, b.pick(1))
        yield call.expect(chosen(condition, a, b.pick(1), dtype), section="type_promotion")
        for flag in (True, False):
            uniform = t.array([flag] * a.values.size, "bool")
            for pair in ((a, b), (b, a)):
                expected = chosen(uniform, *pair, dtype)
                yield t.call("promotion", uniform, *pair).expect(expected, section="type_promotion")

"""Functions that find elements."""

import math

import numpy as np

from xcompat.authoring import (
    HIGH_RANK,
    HUGE,
    LONG,
    MEDIUM,
    Array,
    Calls,
    Context,
    Kind,
    Shape,
    bad_axis,
    barely_true,
    case,
    exactly,
    on,
    over_axes,
    promotion_pool,
    raises,
    scalars_for,
    shuffled,
    varied,
    with_one,
)
from xcompat.authoring import dtypes as dt

BOX = (2, 3, 4)


@case("argmax argmin", dt.REAL)
def places(t: Context) -> Calls:
    is_max = t.function == "argmax"
    variants = over_axes(tuples=False, empty=False)
    yield from varied(t, on("values", BOX, axis=1), *variants, kinds=("small", "close", "negative"))
    for x in t.views(t.sample((3, 5))):
        yield t.call("layouts", x)
    kinds: tuple[Kind, ...] = ("small", "positive", "negative", "close", "limits")
    for size in (MEDIUM, *t.share([LONG])):
        arrays = [t.sample((size,), kind) for kind in kinds]
        arrays += with_one(t.sample((size,), "positive"), 127 if is_max else 0)
        if t.dtype in dt.REAL_FLOAT:
            arrays += [t.array([value] * size) for value in (math.inf, -math.inf)]
        for x in arrays:
            yield t.call("vector" if size == MEDIUM else "long", x)
    if t.dtype in ("int8", "float32"):
        x = t.array(np.ones(HUGE)).patched({HUGE - 9: 2 if is_max else 0})
        yield t.call("past-16-bits", x).expect(exactly(HUGE - 9, t.defaults.indexing))
    yield from bad_axis(t)


def mostly_zero(t: Context, shape: Shape) -> Array:
    odd = barely_true(t.dtype)
    if t.dtype in dt.FLOATING:
        odd.append(-0.0)
    return t.sample(shape, "sparse").patched({2 * i + 1: value for i, value in enumerate(odd)})


@case("count_nonzero", dt.ALL)
def count_nonzero(t: Context) -> Calls:
    first = on("values", BOX, axis=1)
    yield from varied(t, first, *over_axes(), kinds=("sparse", "special"), also="bool")
    yield t.call("special", mostly_zero(t, BOX), axis=1)
    if t.dtype in ("bool", "float32"):
        x = t.array(np.ones(HUGE))
        yield t.call("past-16-bits", x).expect(exactly(HUGE, t.defaults.indexing))
    yield from bad_axis(t)


@case("nonzero", dt.ALL)
def nonzero(t: Context) -> Calls:
    yield t.call("values", mostly_zero(t, BOX))
    shapes = [("vector", (MEDIUM,)), ("empty", (2, 0)), ("long", (LONG,)), ("high-rank", HIGH_RANK)]
    for topic, shape in t.share(shapes):
        yield t.call(topic, t.sample(shape, "sparse"))
    for x in t.views(mostly_zero(t, BOX)):
        yield t.call("layouts", x)
    if t.leads:
        yield t.call("none", t.array(np.zeros(BOX)))
        yield t.call("rank-0", t.array(1)).expect(raises())


@case("searchsorted", dt.REAL)
def searchsorted(t: Context) -> Calls:
    def ascending(size: int, kind: Kind) -> Array:
        return t.array(sorted(t.sample((size,), kind).values.tolist()))

    for kind in ("small", "close", "limits"):
        items, below = ascending(23, kind), 0 if t.dtype in dt.UNSIGNED else -100
        wanted = t.sample((31,), kind, other=1).patched({0: 100, 1: below, 2: items.values[-1]})
        yield t.call("left", items, wanted)
        yield t.call("right", items, wanted, side="right")
    variants: list[tuple[str, int, Shape]] = [
        ("shapes", 23, (2, 3)),
        ("rank-0", 23, ()),
        ("empty", 0, (3,)),
        ("empty", 5, (0, 2)),
        ("long", LONG, (9,)),
        ("shapes", 1, (9,)),
    ]
    for topic, size, shape in t.share(variants):
        yield t.call(topic, ascending(size, "small"), t.sample(shape, "small"), side="left")
    items, wanted = t.sample((23,), "small"), t.sample((9,), "small", other=1)
    sorter = t.array(sorted(range(23), key=items.values.tolist().__getitem__), t.defaults.indexing)
    for side in t.share(("left", "right")):
        yield t.call("sorter", items, wanted, side=side, sorter=sorter)
        if t.version >= "2025.12":
            yield t.call("scalar", ascending(23, "small"), 2, side=side)
    for view in t.views(t.sample((3, 4), "small")):
        yield t.call("layouts", ascending(23, "small").laid_out("strided"), view)


@case("searchsorted", [("int8", "int32"), ("uint8", "int16"), ("float32", "float64")])
def searchsorted_promotion(t: Context) -> Calls:
    items, wanted = promotion_pool(*t.dtypes)
    ascending = t.array(sorted(set(items.values.tolist())))
    yield t.call("promotion", ascending, wanted, side="right").expect(level="should")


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
        a, b = (t.sample(shapes[i], "special", other=i) for i in (1, 2))
        yield t.call(topic, mask(t, shapes[0]), a, b)
    for a in t.views(t.sample((3, 4))):
        yield t.call("layouts", mask(t, (3, 4)).laid_out(a.layout), a, t.sample((3, 4), other=1))
    if t.version >= "2024.12":
        condition, x = mask(t, (MEDIUM,)), t.sample((MEDIUM,), "special")
        numbers = scalars_for(t.dtype)
        if t.dtype in ("float32", "float64"):
            numbers.append(1.5 - 2j)
        for number in numbers:
            yield t.call("scalar", condition, x, number).expect(section="type_promotion")
            yield t.call("scalar", condition, number, x).expect(section="type_promotion")


@case("where", dt.pairs(dt.ALL))
def where_promotion(t: Context) -> Calls:
    a, b = promotion_pool(*t.dtypes)
    condition = t.array(shuffled([True, False] * 50)[: a.size], "bool")
    calls = [t.call("promotion", condition, a, b)]
    if t.dtypes in (("float32", "float64"), ("int8", "int32")):
        calls.append(t.call("promotion-rank-0", condition, a, b.pick(1)))
        for flag in (True, False):
            uniform = t.array([flag] * a.size, "bool")
            calls += [t.call("promotion", uniform, a, b), t.call("promotion", uniform, b, a)]
    return (call.expect(section="type_promotion") for call in calls)

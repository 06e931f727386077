"""`all`, `any` and `diff`."""

import math

import numpy as np

from xcompat.authoring import (
    HIGH_RANK,
    LONG,
    MEDIUM,
    Array,
    Calls,
    Context,
    Shape,
    bad_axis,
    barely_true,
    case,
    convex,
    on,
    over_axes,
    varied,
)
from xcompat.authoring import dtypes as dt

BOX = (2, 3, 4)


@case("all any", dt.ALL)
def truth(t: Context) -> Calls:
    first = on("values", BOX, axis=0)
    yield from varied(t, first, *over_axes(), kinds=("sparse", "special", "positive"), also="bool")
    usual = t.function == "all"
    zeros = [0, -0.0] if t.dtype in dt.FLOATING else [0]
    for size in (MEDIUM, *t.share([LONG])):
        topic, base = "vector" if size == MEDIUM else "long", t.array([usual] * size)
        changes = [{at: not usual} for at in (0, size - 1, size // 2)]
        if size == MEDIUM:
            changes += [{33: value} for value in (*barely_true(t.dtype), *zeros)]
        for x in (base, *map(base.patched, changes)):
            yield t.call(topic, x)
    yield from bad_axis(t, since="2022.12")


@case("diff", dt.NUMERIC)
def diff(t: Context) -> Calls:
    def data(shape: Shape, start: int = 5, other: int = 0) -> Array:
        if t.dtype in dt.UNSIGNED:
            return convex(t.dtype, shape, start)
        return t.sample(shape, "small" if t.dtype == "int8" else "mixed", other=other)

    variants = [
        on("axes", BOX, axis=0),
        on("order", BOX, n=2),
        on("order", BOX, n=3, axis=-1),
        on("order", BOX, n=0),
        on("axes", BOX, axis=-2),
        on("empty", (2, 1)),
        on("empty", (0, 3)),
        on("high-rank", HIGH_RANK, axis=2),
        on("long", (LONG,)),
        on("ends", BOX, prepend=data((2, 3, 2), 3, 1)),
        on("ends", BOX, axis=1, append=data((2, 1, 4), 8, 2)),
        on("ends", BOX, n=2, prepend=data((2, 3, 1), 4, 1), append=data((2, 3, 2), 9, 2)),
    ]
    for topic, shape, _, keywords in (on("values", (3, 4)), *t.share(variants)):
        yield t.call(topic, data(shape), **keywords)
    for x in t.views(data((3, 4))):
        yield t.call("layouts", x)
    if t.dtype in dt.INTEGER:
        x = t.array(dt.limits(t.dtype)[1] - 121 + np.arange(12, dtype=object).reshape(3, 4) ** 2)
    else:
        x = data((3, 4)).patched({1: math.nan, 6: math.inf, 7: math.inf})
    yield t.call("limits", x)
    yield from bad_axis(t, since="2024.12")

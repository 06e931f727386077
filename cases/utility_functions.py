"""`all`, `any` and `diff`."""

import itertools
import math
from typing import Any

import numpy as np

from xcompat.authoring import Array, Calls, Context, case, close_to, exactly
from xcompat.authoring.patterns import HIGH_RANK, along, bad_axis, on, over_axes, reduced, varied
from xcompat.inputs.operands import barely_true
from xcompat.inputs.samples import LONG, MEDIUM
from xcompat.judge.claims import Returns
from xcompat.reference import positions
from xcompat.standard import dtypes as dt


@case("all any", dt.ALL)
def truth(t: Context) -> Calls:
    test = all if t.function == "all" else any

    def expect(x: Array, **keywords: Any) -> Returns:
        return exactly(reduced(test, x, **keywords), "bool")

    yield from varied(
        t,
        expect,
        on("values", (2, 3, 4), axis=0),
        *over_axes(),
        kinds=("sparse", "special", "positive"),
        also="bool",
    )
    usual = test is all
    zeros = [0, -0.0] if t.dtype in dt.FLOATING else [0]
    for size in (MEDIUM, *t.share([LONG])):
        base = t.array([usual] * size)
        changes = [{}, {0: not usual}, {size - 1: not usual}, {size // 2: not usual}]
        changes += [{33: value} for value in (*barely_true(t.dtype), *zeros) if size == MEDIUM]
        for x in (base.patched(change) if change else base for change in changes):
            yield t.call("vector" if size == MEDIUM else "long", x).expect(expect(x))
    yield from bad_axis(t, since="2022.12")


def differences(
    x: Array, axis: int = -1, n: int = 1, prepend: Array | None = None, append: Array | None = None
) -> Returns:
    parts = [part for part in (prepend, x, append) if part is not None]
    flat = Array(np.concatenate([part.values.ravel() for part in parts]), x.dtype)
    whole = flat.pick(positions.concat([part.shape for part in parts], axis))

    def row_differences(row: list[Any]) -> list[Any]:
        for _ in range(n):
            row = [b - a for a, b in itertools.pairwise(row)]
        return row

    want = along(row_differences, whole, axis, whole.shape[axis] - n)
    finite = np.abs(whole.wide[np.isfinite(whole.wide)])
    return close_to(want, x.dtype, ulps=2**n, scale=finite.max(initial=0))


@case("diff", dt.NUMERIC)
def diff(t: Context) -> Calls:
    def data(shape: tuple[int, ...], start: int = 5, other: int = 0) -> Array:
        if t.dtype not in dt.UNSIGNED:
            return t.sample(shape, "small" if t.dtype == "int8" else "mixed", other=other)
        # Convex along every axis, so that no difference of any order is negative.
        height = np.indices(shape).sum(axis=0) + start
        return t.array(height**2 if LONG not in shape else height // 20)

    box = (2, 3, 4)
    variants = [
        on("axes", box, axis=0),
        on("order", box, n=2),
        on("order", box, n=3, axis=-1),
        on("order", box, n=0),
        on("axes", box, axis=-2),
        on("empty", (2, 1)),
        on("empty", (0, 3)),
        on("high-rank", HIGH_RANK, axis=2),
        on("long", (LONG,)),
        on("ends", box, prepend=data((2, 3, 2), 3, 1)),
        on("ends", box, axis=1, append=data((2, 1, 4), 8, 2)),
        on("ends", box, n=2, prepend=data((2, 3, 1), 4, 1), append=data((2, 3, 2), 9, 2)),
    ]
    for topic, shape, _, keywords in (on("values", (3, 4)), *t.share(variants)):
        yield t.call(topic, data(shape), **keywords).expect(differences(data(shape), **keywords))
    for x in t.views(data((3, 4))):
        yield t.call("layouts", x).expect(differences(x))
    if t.dtype in dt.INTEGER:
        x = t.array(dt.limits(t.dtype)[1] - 121 + np.arange(12, dtype=object).reshape(3, 4) ** 2)
    else:
        x = data((3, 4)).patched({1: math.nan, 6: math.inf, 7: math.inf})
    yield t.call("limits", x).expect(differences(x))
    yield from bad_axis(t, since="2024.12")

"""`isin` and the `unique_*` functions, whose results may come in any order."""

import math
from collections import Counter
from typing import Any

import numpy as np

from xcompat.authoring import (
    Array,
    Call,
    Calls,
    Context,
    Shape,
    case,
    exactly,
    returns,
    rule,
    several,
)
from xcompat.authoring.patterns import HIGH_RANK
from xcompat.inputs.operands import specials
from xcompat.inputs.samples import LONG, Kind
from xcompat.judge.claims import Returns
from xcompat.standard import dtypes as dt

FIELDS = {
    "unique_all": ("values", "indices", "inverse_indices", "counts"),
    "unique_counts": ("values", "counts"),
    "unique_inverse": ("values", "inverse_indices"),
    "unique_values": (),
}


def uniques(t: Context, x: Array) -> Returns:
    flat = x.values.ravel().tolist()
    counts = Counter(v for v in flat if v == v)
    values = sorted(counts, key=lambda v: (v.real, v.imag))
    nans = [i for i, v in enumerate(flat) if v != v]
    size, want = len(values) + len(nans), np.array(values, x.wide.dtype)
    if not (fields := FIELDS[t.function]):
        return returns(x.dtype, (size,), rule(want, subject="np.sort(result[result == result])"))
    in_order = "[values == values][np.argsort(values[values == values])]"
    rules = {
        "values": [rule(want, subject="np.sort(values[values == values])")],
        "indices": [
            rule(np.array([flat.index(v) for v in values], int), subject=f"indices{in_order}"),
            rule(np.array(nans, int), subject="np.sort(indices[values != values])"),
        ],
        "inverse_indices": [rule(x.wide, subject="values[inverse_indices]")],
        "counts": [
            rule(np.array([counts[v] for v in values], int), subject=f"counts{in_order}"),
            rule(np.ones(len(nans), int), subject="counts[values != values]"),
        ],
    }
    parts = [
        returns(
            x.dtype if field == "values" else t.defaults.indexing,
            x.shape if field == "inverse_indices" else (size,),
        )
        for field in fields
    ]
    return several(parts, *(claim for field in fields for claim in rules[field]), fields=fields)


@case(FIELDS, dt.ALL)
def unique(t: Context) -> Calls:
    def call(topic: str, x: Array, level: Any = "must") -> Call:
        return t.call(topic, x).expect(uniques(t, x), level=level, needs="data-dependent shapes")

    def repeated(kind: Kind) -> Array:
        """Five values at most, some several times. Few sizes of result mean few compilations."""
        pool = t.sample((24,), kind).values.tolist()
        distinct = list(dict.fromkeys(pool))[:5]
        return t.array(
            [
                [distinct[(i * i + i // 5) % len(distinct)] for i in range(j, j + 8)]
                for j in (0, 9, 4)
            ]
        )

    kinds: tuple[Kind, ...] = ("mixed", "close", "limits")
    for kind in kinds[: 1 if t.dtype == "bool" else None]:
        yield call("values", repeated(kind))
    shapes: list[tuple[str, Shape]] = [("rank-0", ()), ("empty", (2, 0)), ("long", (LONG,))]
    for topic, shape in [*shapes, ("high-rank", HIGH_RANK)] * (t.leads or t.deep):
        yield call(topic, t.sample(shape, "small"))
    for x in t.views(repeated("mixed")):
        yield call("layouts", x)
    if t.dtype in dt.FLOATING:
        odd: list[complex] = [math.nan, 1.0, -0.0, math.nan, 0.0, 1.0, 2.0]
        if t.dtype in dt.COMPLEX:
            odd[:2] = complex(1, math.nan), complex(1, math.nan)
        yield call(
            "nan-and-zeros",
            t.array(np.resize(odd[2:3] + odd[4:], (3, 8))).patched(dict(enumerate(odd))),
            "should",
        )


def membership(t: Context, topic: str, a: Any, b: Any, **keywords: bool) -> Call:
    members = set(b.values.ravel().tolist()) if isinstance(b, Array) else {b}
    sought = a.values if isinstance(a, Array) else np.array(a, object)
    found = [(v in members) != keywords.get("invert", False) for v in sought.ravel().tolist()]
    return t.call(topic, a, b, **keywords).expect(exactly(np.reshape(found, sought.shape), "bool"))


@case("isin", dt.INTEGER)
def isin(t: Context) -> Calls:
    kinds: tuple[Kind, ...] = ("small", "close", "limits")
    for kind in kinds:
        x = t.sample((3, 4), kind)
        yield membership(t, "values", x, x.pick([0, 5, 0]))
        yield membership(t, "invert", x, x.pick([1, 1, 7]), invert=True)
    shapes: list[tuple[str, Shape, Shape]] = [("rank-0", (), (2, 2)), ("rank-0", (5,), ())]
    shapes += [("empty", (0, 2), (3,)), ("empty", (3,), (0,)), ("high-rank", HIGH_RANK, (2, 3, 4))]
    for topic, left, right in t.share(
        [*shapes, ("long", (LONG,), (20,)), ("long", (20,), (LONG,))]
    ):
        yield membership(
            t, topic, t.sample(left), t.sample(right, other=1), invert=topic == "empty"
        )
    x = t.sample((3, 4), "small")
    for a, b in t.share([(x, 2), (2, x), (100, x)]):
        yield membership(t, "scalar", a, b)
    for view in t.views(x):
        yield membership(t, "layouts", view, t.array([0, 2]))


@case("isin", dt.pairs(dt.INTEGER))
def isin_promotion(t: Context) -> Calls:
    a, b = (specials(dtype).pick(np.arange(9)) for dtype in t.dtypes)
    yield membership(t, "promotion", a, b.pick([1, 2, 4, 5, 8]))

"""`isin` and the `unique_*` functions."""

import math

import numpy as np

from xcompat.authoring import HIGH_RANK, LONG, Array, Calls, Context, Kind, Shape, case, specials
from xcompat.authoring import dtypes as dt


def repeated(t: Context, kind: Kind) -> Array:
    """Five values at most, some several times. Few sizes of result mean few compilations."""
    distinct = list(dict.fromkeys(t.sample((24,), kind).values.tolist()))[:5]
    rows = [range(start, start + 8) for start in (0, 9, 4)]
    return t.array([[distinct[(i * i + i // 5) % len(distinct)] for i in row] for row in rows])


@case("unique_all unique_counts unique_inverse unique_values", dt.ALL)
def unique(t: Context) -> Calls:
    yield t.call("values", repeated(t, "mixed"))
    if t.dtype != "bool":
        yield t.call("values", repeated(t, "close"))
        yield t.call("values", repeated(t, "limits"))
    if t.leads or t.deep:
        shapes = {"rank-0": (), "empty": (2, 0), "long": (LONG,), "high-rank": HIGH_RANK}
        for topic, shape in shapes.items():
            yield t.call(topic, t.sample(shape, "small"))
    for x in t.views(repeated(t, "mixed")):
        yield t.call("layouts", x)
    if t.dtype in dt.FLOATING:
        odd: list[complex] = [math.nan, 1.0, -0.0, math.nan, 0.0, 1.0, 2.0]
        if t.dtype in dt.COMPLEX:
            odd[:2] = complex(1, math.nan), complex(1, math.nan)
        x = t.array(np.resize([-0.0, 0.0, 1.0, 2.0], (3, 8))).patched(dict(enumerate(odd)))
        yield t.call("nan-and-zeros", x).expect(level="should")


@case("isin", dt.INTEGER)
def isin(t: Context) -> Calls:
    for kind in ("small", "close", "limits"):
        x = t.sample((3, 4), kind)
        yield t.call("values", x, x.pick([0, 5, 0]))
        yield t.call("invert", x, x.pick([1, 1, 7]), invert=True)
    shapes: list[tuple[str, Shape, Shape]] = [
        ("rank-0", (), (2, 2)),
        ("rank-0", (5,), ()),
        ("empty", (0, 2), (3,)),
        ("empty", (3,), (0,)),
        ("high-rank", HIGH_RANK, (2, 3, 4)),
        ("long", (LONG,), (20,)),
        ("long", (20,), (LONG,)),
    ]
    for topic, left, right in t.share(shapes):
        yield t.call(topic, t.sample(left), t.sample(right, other=1), invert=topic == "empty")
    x = t.sample((3, 4), "small")
    for a, b in t.share([(x, 2), (2, x), (100, x)]):
        yield t.call("scalar", a, b)
    for view in t.views(x):
        yield t.call("layouts", view, t.array([0, 2]))


@case("isin", dt.pairs(dt.INTEGER))
def isin_promotion(t: Context) -> Calls:
    a, b = (specials(dtype).pick(np.arange(9)) for dtype in t.dtypes)
    yield t.call("promotion", a, b.pick([1, 2, 4, 5, 8]))

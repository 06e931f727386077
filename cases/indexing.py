"""Indexing an array, and assigning into one."""

import itertools
from typing import Any

import numpy as np

from xcompat.authoring import (
    HIGH_RANK,
    LONG,
    Array,
    Call,
    Calls,
    Context,
    Shape,
    case,
    copied,
    raises,
    scalars_for,
    several,
)
from xcompat.authoring import dtypes as dt

S = np.s_
BOX = (3, 4, 5)
BASIC: list[tuple[str, Shape, Any]] = [
    ("integers", BOX, S[2, -4, 0]),
    ("integers", (7,), -1),
    ("integers", BOX, S[:, -1, :]),
    ("slices", (7,), S[:]),
    ("slices", (7,), S[-5:-1]),
    ("slices", (7,), S[-7:7:3]),
    ("slices", BOX, S[:2, 1::2, ::4]),
    ("empty-slices", (7,), S[3:3]),
    ("empty-slices", (7,), S[5:2]),
    ("empty-slices", (0, 3), S[:, 1]),
    ("negative-step", (7,), S[::-1]),
    ("negative-step", (8,), S[::-3]),
    ("negative-step", (7,), S[5:0:-2]),
    ("stop-before-first", (7,), S[-2:-8:-3]),
    ("negative-step", BOX, S[::-1, 2, :1:-2]),
    ("ellipsis", BOX, S[..., 1]),
    ("ellipsis", BOX, S[1:, ..., 2:4]),
    ("ellipsis", (3, 4), S[1, ..., 2]),
    ("rank-0", (), ()),
    ("rank-0", (), ...),
    ("new-axes", (3, 4), S[None, :, None, 1]),
    ("new-axes", (3, 4), S[..., None]),
    ("high-rank", HIGH_RANK, S[1, :, 1:, ..., 0]),
    ("long", (LONG,), S[4090::2]),
]


def masks(t: Context) -> list[tuple[str, Shape, Any]]:
    def mask(shape: Shape) -> Array:
        # A new array, so that it is never the very one that it indexes.
        return t.array(t.sample(shape, dtype="bool").values, "bool")

    return [
        ("mask", (3, 4), mask((3, 4))),
        ("mask", BOX, mask((3,))),
        ("mask", BOX, mask((3, 4)).laid_out("transposed")),
        ("mask", (3, 4), t.array(np.zeros((3, 4)), "bool")),
        ("rank-0-mask", (2, 3), t.array(True, "bool")),
        ("rank-0-mask", (2, 3), t.array(False, "bool")),
    ]


def indexed(t: Context, topic: str, *args: Any) -> Call:
    return t.call(topic, *args).expect(section="indexing")


def index(t: Context, values: Any) -> Array:
    return t.array(values, t.defaults.indexing)


@case("__getitem__", dt.ALL)
def getitem(t: Context) -> Calls:
    everywhere = [("values", BOX, S[1, 1:3, ::2]), masks(t)[0]]
    variants = [
        *BASIC,
        *masks(t)[1:],
        ("new-axes", (), None),
        ("mask-of-length-0", (3, 4), t.array([], "bool")),
        ("mask", (LONG,), t.sample((LONG,), dtype="bool")),
    ]
    if t.version >= "2024.12":
        everywhere += [("integer-arrays", (7,), index(t, [6, 0, -2, 6]))]
        variants += [
            ("integer-arrays", (3, 4), (index(t, [[0], [2], [-1]]), index(t, [3, -4, -1]))),
            ("integer-arrays", BOX, (index(t, [2, -2]), -1, index(t, [[4], [-2], [0]]))),
            ("integer-arrays", (3, 4), (index(t, 1), index(t, -2))),
            ("integer-arrays", (7,), index(t, [])),
        ]
    for topic, shape, key in (*everywhere, *t.share(variants)):
        yield indexed(t, topic, t.sample(shape, "special"), key)
    for x in t.views(t.sample(BOX)):
        yield indexed(t, "layouts", x, S[1:, 2, ::2])
        yield indexed(t, "layouts", x, t.sample(BOX, dtype="bool"))
    if t.leads:
        x = t.sample((8,)).laid_out("strided")
        for ends in itertools.product((None, -8, -3, 0, 5), (None, -6, 0, 7), (2, -1, -2)):
            yield indexed(t, "slice-grid" if ends[2] > 0 else "negative-step-grid", x, slice(*ends))
        yield from refused_keys(t)
    if t.leads and t.version >= "2024.12":
        x = t.sample((3,))
        elements = several([copied(value, t.dtype) for value in x.values])
        yield t.code("iteration", "tuple(x)", x=x).expect(elements, level="should", eager_only=True)


def refused_keys(t: Context) -> Calls:
    x, refused = t.sample((2, 3)), raises(IndexError)
    yield t.call("too-many-indices", x, S[0, 0, 0]).expect(refused, section="indexing")
    yield t.call("too-many-indices", x, S[:, :, None, :]).expect(refused, section="indexing")
    yield t.call("two-ellipses", x, (..., 0, ...)).expect(refused, section="indexing")
    for shape in ((3,), (2, 3, 1)):
        call = t.call("mask-mismatch", x, t.sample(shape, dtype="bool"))
        yield call.expect(refused, section="indexing", needs="boolean indexing")
    if t.version >= "2024.12":
        key = index(t, [0, 1]), index(t, [0, 1, 2])
        yield t.call("index-mismatch", x, key).expect(raises(), section="indexing")


def selection(x: Array, key: Any) -> Shape:
    """The shape that a value for ``x[key]`` has to have."""
    return np.shape(x.values[key.values if isinstance(key, Array) else key])


@case("__setitem__", dt.ALL)
def setitem(t: Context) -> Calls:
    everywhere = [("values", BOX, S[1, 1:3, ::2]), masks(t)[0]]
    for topic, shape, key in (*everywhere, *t.share([*BASIC, *masks(t)[1:]])):
        if topic != "new-axes":
            x = t.sample(shape)
            yield indexed(t, topic, x, key, t.sample(selection(x, key), "special", other=1))
    x, mask = t.sample((3, 4)), masks(t)[0][2]
    for number in scalars_for(t.dtype):
        yield indexed(t, "scalar", x, S[1:, ::2], number)
        yield indexed(t, "mask-scalar", x, mask, number)
    for shape in t.share([(), (4,), (2, 1)]):
        yield indexed(t, "broadcasting", x, S[:2, :], t.sample(shape, "special", other=1))
    for view in t.views(x):
        if view.layout != "broadcast":
            yield indexed(t, "layouts", view, S[1:, ::2], t.sample((2, 2), other=1))
            yield indexed(t, "layouts", view, mask, t.sample((6,), other=1))


@case("__setitem__", [p for p in dt.pairs(dt.ALL) if dt.promote(*p) == p[0]], since="2025.12")
def setitem_promotion(t: Context) -> Calls:
    value = t.sample((2, 4), "limits", t.dtypes[1])
    yield indexed(t, "promotion", t.sample((3, 4)), S[1:, :], value)

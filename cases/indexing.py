"""Indexing an array, and assigning into one."""

import itertools
import math
from typing import Any

import numpy as np

from xcompat.authoring import Array, Call, Calls, Context, Shape, case, exactly, raises, several
from xcompat.authoring.calls import literal, subscript
from xcompat.authoring.patterns import HIGH_RANK, gathered, scalars_for
from xcompat.inputs.floats import Values
from xcompat.inputs.samples import LONG
from xcompat.reference import positions
from xcompat.standard import dtypes as dt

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


def located(x: Array, key: Any) -> Values:
    if isinstance(key, Array) and key.dtype == "bool":
        rest = x.shape[len(key.shape) :]
        rows = [i for i, flag in enumerate(key.values.ravel().tolist()) if flag]
        return positions.select((math.prod(key.shape), *rest), {0: rows})
    items = key if isinstance(key, tuple) else (key,)
    if any(isinstance(item, Array) for item in items):
        return positions.by_coordinates(x.shape, [getattr(item, "values", item) for item in items])
    return positions.basic_index(x.shape, key)


def masks(t: Context) -> list[tuple[str, Shape, Any]]:
    def mask(shape: Shape) -> Array:
        return t.sample(shape, dtype="bool")

    return [
        ("mask", (3, 4), mask((3, 4))),
        ("mask", BOX, mask((3,))),
        ("mask", BOX, mask((3, 4)).laid_out("transposed")),
        ("mask", (3, 4), t.array(np.zeros((3, 4)), "bool")),
        ("rank-0-mask", (2, 3), t.array(True, "bool")),
        ("rank-0-mask", (2, 3), t.array(False, "bool")),
    ]


def needs(key: Any) -> Any:
    return "boolean indexing" if isinstance(key, Array) and key.dtype == "bool" else ""


def get(topic: str, x: Array, key: Any) -> Call:
    inputs = {"x": x}
    return Call(topic, f"x[{subscript(key, inputs)}]", inputs)


@case("__getitem__", dt.ALL)
def getitem(t: Context) -> Calls:
    def call(topic: str, x: Array, key: Any) -> Call:
        expected = gathered(x, located(x, key))
        return get(topic, x, key).expect(expected, section="indexing", needs=needs(key))

    def index(values: Any) -> Array:
        return t.array(values, t.defaults.indexing)

    everywhere = [("values", BOX, S[1, 1:3, ::2]), masks(t)[0]]
    variants = [
        *BASIC,
        *masks(t)[1:],
        ("new-axes", (), None),
        ("mask-of-length-0", (3, 4), t.array([], "bool")),
        ("mask", (LONG,), t.sample((LONG,), dtype="bool")),
    ]
    if t.version >= "2024.12":
        everywhere += [("integer-arrays", (7,), index([6, 0, -2, 6]))]
        variants += [
            ("integer-arrays", (3, 4), (index([[0], [2], [-1]]), index([3, -4, -1]))),
            ("integer-arrays", BOX, (index([2, -2]), -1, index([[4], [-2], [0]]))),
            ("integer-arrays", (3, 4), (index(1), index(-2))),
            ("integer-arrays", (7,), index([])),
        ]
    for topic, shape, key in (*everywhere, *t.share(variants)):
        yield call(topic, t.sample(shape, "special"), key)
    for x in t.views(t.sample(BOX)):
        yield call("layouts", x, S[1:, 2, ::2])
        yield call("layouts", x, t.sample(BOX, dtype="bool"))
    if t.leads:
        x = t.sample((8,)).laid_out("strided")
        for ends in itertools.product((None, -8, -3, 0, 5), (None, -6, 0, 7), (2, -1, -2)):
            yield call("slice-grid" if ends[2] > 0 else "negative-step-grid", x, slice(*ends))
        x = t.sample((2, 3))
        refused: dict[str, list[Any]] = {
            "too-many-indices": [S[0, 0, 0], S[:, :, None, :]],
            "two-ellipses": [S[..., 0, ...]],
            "mask-mismatch": [t.sample(shape, dtype="bool") for shape in ((3,), (2, 3, 1))],
        }
        for topic, keys in refused.items():
            for key in keys:
                yield get(topic, x, key).expect(
                    raises(IndexError), section="indexing", needs=needs(key)
                )
        if t.version >= "2024.12":
            key = index([0, 1]), index([0, 1, 2])
            yield get("index-mismatch", x, key).expect(raises(), section="indexing")
            x = t.sample((3,))
            elements = several([gathered(x, np.array(i)) for i in range(3)])
            yield t.code("iteration", "tuple(x)", x=x).expect(
                elements, level="should", eager_only=True
            )


def assigned(t: Context, topic: str, x: Array, key: Any, value: Any) -> Call:
    at = located(x, key)
    source = value if isinstance(value, Array) else t.array(value, x.dtype)
    new = source.pick(positions.broadcast(source.shape, at.shape)).values.ravel().tolist()
    want = x.values.ravel().tolist()
    for place, number in zip(at.ravel().tolist(), new, strict=True):
        want[place] = number
    inputs = {"x": x}
    call = Call(
        topic, f"x[{subscript(key, inputs)}] = {literal(value, inputs, 'value')}\nx", inputs
    )
    expected = exactly(np.array(want, object).reshape(x.shape), x.dtype)
    return call.expect(expected, section="indexing", needs="mutation", mutates="x")


@case("__setitem__", dt.ALL)
def setitem(t: Context) -> Calls:
    everywhere = [("values", BOX, S[1, 1:3, ::2]), masks(t)[0]]
    for topic, shape, key in (*everywhere, *t.share([*BASIC, *masks(t)[1:]])):
        if topic != "new-axes":
            x = t.sample(shape)
            yield assigned(t, topic, x, key, t.sample(located(x, key).shape, "special", other=1))
    x = t.sample((3, 4))
    for number in scalars_for(t.dtype):
        yield assigned(t, "scalar", x, S[1:, ::2], number)
        yield assigned(t, "mask-scalar", x, masks(t)[0][2], number)
    for shape in t.share([(), (4,), (2, 1)]):
        yield assigned(t, "broadcasting", x, S[:2, :], t.sample(shape, "special", other=1))
    for view in t.views(x):
        if view.layout != "broadcast":
            yield assigned(t, "layouts", view, S[1:, ::2], t.sample((2, 2), other=1))
            yield assigned(t, "layouts", view, masks(t)[0][2], t.sample((6,), other=1))


@case("__setitem__", [p for p in dt.pairs(dt.ALL) if dt.promote(*p) == p[0]], since="2025.12")
def setitem_promotion(t: Context) -> Calls:
    value = t.sample((2, 4), "limits", t.dtypes[1])
    yield assigned(t, "promotion", t.sample((3, 4)), S[1:, :], value)

"""Functions that only move elements."""

from typing import Any

import numpy as np

from xcompat.authoring import (
    HIGH_RANK,
    LONG,
    Calls,
    Context,
    Shape,
    bad_axis,
    case,
    copies,
    on,
    promotion_pool,
    raises,
    varied,
)
from xcompat.authoring import dtypes as dt

BOX = (2, 3, 4)


@case("broadcast_to", dt.ALL)
def broadcast_to(t: Context) -> Calls:
    yield from varied(
        t,
        on("values", (3, 1, 4), (2, 3, 2, 4)),
        on("rank-0", (), (2, 3)),
        on("rank-0", (), ()),
        on("empty", (1, 3), (0, 3)),
        on("shapes", (3,), shape=(3, 3)),
        on("high-rank", (3, 1, 1, 2), HIGH_RANK),
        on("long", (LONG,), (2, LONG)),
    )
    if t.leads:
        for shape in ((2, 2), (3,), (2, 1)):
            yield t.call("incompatible", t.sample((2, 3)), shape).expect(raises())


@case("broadcast_arrays", dt.ALL)
def broadcast_arrays(t: Context) -> Calls:
    sets: list[list[Shape]] = [[(2, 3)], [(), (2,), (3, 1, 1)], [(0, 1), (3,)], [HIGH_RANK, (2,)]]
    first: list[Shape] = [(3, 1), (4,)]
    for shapes in [first, *t.share(sets)]:
        yield t.call("values", *(t.sample(s, "special", other=i) for i, s in enumerate(shapes)))
    for x in t.views(t.sample((3, 4))):
        yield t.call("layouts", x, t.sample((2, 1, 1)))
    if t.leads:
        yield t.call("dtypes-kept", t.sample((3, 1)), t.sample((4,), dtype="int8"))
        yield t.call("dtypes-kept", t.sample((3, 1), dtype="int16"), t.sample((4,), dtype="int8"))
        yield t.call("incompatible", t.sample((2,)), t.sample((3,))).expect(raises())


@case("broadcast_shapes")
def broadcast_shapes(t: Context) -> Calls:
    shapes: list[Shape] = [(), (1,), (3,), (2, 1), (2, 3), (4, 1, 1), (0, 1, 1, 1), (1, 1, 1, 1, 3)]
    triples: list[list[Shape]] = [[(1, 3), (2, 1), (4, 1, 1)], [(1,), (1,), (0,)], [(5,)], []]
    for given in [[a, b] for a in shapes for b in shapes] + triples:
        yield t.call("values", *given)
    for clash in ([(2,), (3,)], [(0,), (2,)], [(1,), (2, 2), (3, 1)]):
        yield t.call("incompatible", *clash).expect(raises(ValueError), level="should")


@case("concat stack", dt.ALL)
def join(t: Context) -> Calls:
    stacked = t.function == "stack"
    variants: list[tuple[str, list[Shape], dict[str, Any]]] = [
        ("axes", [BOX] * 3, {"axis": -1}),
        ("axes", [BOX] * 2, {"axis": 1}),
        ("axes", [BOX] * 2, {"axis": -2}),
        ("single", [(2, 3)], {"axis": 0}),
        ("empty", [(0, 3), (0, 3)], {"axis": 1}),
        ("high-rank", [HIGH_RANK] * 2, {"axis": 2}),
        ("long", [(LONG,)] * 2, {}),
        ("rank-0", [(), ()], {} if stacked else {"axis": None}),
    ]
    if not stacked:
        variants += [
            ("flattened", [(2, 3), (), (3, 1, 2)], {"axis": None}),
            ("empty", [(2, 0), (2, 3), (2, 0)], {"axis": 1}),
        ]
    first: Any = ("values", [(3, 4), (3, 4) if stacked else (2, 4)], {})
    for topic, shapes, keywords in (first, *t.share(variants)):
        arrays: Any = [t.sample(shape, "special", other=i) for i, shape in enumerate(shapes)]
        arrays = tuple(arrays) if topic == "axes" else arrays
        yield t.call(topic, arrays, **keywords)
    for x in t.views(t.sample((3, 4))):
        arrays, axis = [x, t.sample((3, 4), other=1)], 1 if stacked else None
        yield t.call("layouts", arrays, axis=axis)
    if t.leads and t.version >= "2025.12":
        for axis in (3, -4) if stacked else (2, -3):
            yield t.call("invalid-axis", [t.sample((2, 3))] * 2, axis=axis).expect(raises())


@case("concat stack", dt.pairs(dt.ALL))
def join_promotion(t: Context) -> Calls:
    arrays = [x.pick(np.arange(8) * 9 % x.size) for x in promotion_pool(*t.dtypes)]
    yield t.call("promotion", arrays).expect(section="type_promotion")
    if t.dtypes in (("int8", "int32"), ("float32", "float64")):
        narrow, wide = arrays
        stacked = t.function == "stack"
        for given in ([narrow, narrow, wide], [narrow, wide if stacked else wide.pick(slice(0))]):
            yield t.call("promotion", given).expect(section="type_promotion")


@case("expand_dims", dt.ALL)
def expand_dims(t: Context) -> Calls:
    variants = [on("axes", (2, 3), axis=axis) for axis in (0, 2, -1, -2, -3)]
    variants += [on("rank-0", (), axis=-1), on("empty", (0, 2), axis=1)]
    variants += [on("high-rank", HIGH_RANK[1:], axis=4)]
    if t.version >= "2025.12":
        variants += [
            on("axis-tuple", (2, 3), axis)
            for axis in ((0, 3), (-1, 1), (3, -4), (2, 0), (-1, -2), ())
        ]
    yield from varied(t, on("values", (3, 4), axis=1), *variants)
    if t.leads:
        for axis in (3, -4):
            x = t.sample((2, 3))
            yield t.call("invalid-axis", x, axis=axis).expect(raises())
            yield t.call("index-error", x, axis=axis).expect(raises(IndexError), level="should")


@case("flip", dt.ALL)
def flip(t: Context) -> Calls:
    yield from varied(
        t,
        on("values", BOX),
        *(on("axes", BOX, axis=axis) for axis in (0, -1, 1, (0, -1), ())),
        on("rank-0", ()),
        on("empty", (2, 0), axis=0),
        on("high-rank", HIGH_RANK, axis=(2, 5)),
        on("long", (LONG,)),
    )
    yield from bad_axis(t)


@case("moveaxis", dt.ALL)
def moveaxis(t: Context) -> Calls:
    moves = [(-1, 0), (1, 1), (-3, -2), ((0, 1), (2, 0)), ((2, 0), (0, -2)), ((), ())]
    yield from varied(
        t,
        on("values", BOX, 0, 2),
        *(on("axes", BOX, *move) for move in moves),
        on("empty", (0, 3, 2), 0, -1),
        on("high-rank", HIGH_RANK, (5, 0, 2), (1, 4, 0)),
    )
    if t.leads and t.version >= "2025.12":
        for move in ((3, 0), (0, -4)):
            yield t.call("invalid-axis", t.sample(BOX), *move).expect(raises())


@case("permute_dims", dt.ALL)
def permute_dims(t: Context) -> Calls:
    negative = [on("negative-axes", BOX, (-1, 0, -2))] if t.version >= "2025.12" else []
    yield from varied(
        t,
        on("values", BOX, (1, 2, 0)),
        on("axes", BOX, axes=(0, 1, 2)),
        on("axes", (3, 3, 3), (2, 0, 1)),
        on("rank-0", (), ()),
        on("empty", (2, 0), (1, 0)),
        on("high-rank", HIGH_RANK, (5, 0, 3, 2, 1, 4)),
        on("long", (67, 67), (1, 0)),
        *negative,
    )
    if t.leads and negative:
        yield t.call("invalid-axis", t.sample(BOX), (0, 1, 3)).expect(raises())


@case("repeat", dt.ALL)
def repeat(t: Context) -> Calls:
    yield from varied(
        t,
        on("values", (3, 4), 2),
        *(on("axes", BOX, 3, axis=axis) for axis in (0, -1, 1)),
        on("empty", (2, 3), 0, axis=1),
        on("empty", (0, 3), 2, axis=1),
        on("rank-0", (), 3),
        on("high-rank", HIGH_RANK, 2, axis=-4),
        on("long", (LONG,), 2),
    )
    x = t.sample((2, 3), "special")
    counted = [([2, 3, 0], 1, "int32"), ([2], 0, "int32"), ([0, 1, 2, 0, 1, 3], None, "int32")]
    for counts, axis, dtype in t.share([*counted, ([1, 2], -2, "uint8")]):
        topic = "array-repeats" if dtype == "int32" else "unsigned-repeats"
        yield t.call(topic, x, t.array(counts, dtype), axis=axis)
    yield from bad_axis(t, 2)


@case("reshape", dt.ALL)
def reshape(t: Context) -> Calls:
    yield from varied(
        t,
        on("values", BOX, (4, 6)),
        on("inferred", BOX, (-1,)),
        on("inferred", BOX, shape=(2, -1, 2)),
        on("rank-0", (1, 1), ()),
        on("rank-0", (), (1, -1)),
        on("empty", (2, 0), (0, 5)),
        on("empty", (0, 4), (-1, 2)),
        on("high-rank", BOX, HIGH_RANK),
        on("long", (LONG,), (1, LONG)),
        on("copy-values", BOX, (6, 4), copy=True),
    )
    if t.leads or t.dtype in ("int32", "float64"):
        x = t.sample((2, 3), "positive")
        for shape in ((3, 2), (2, 3)):
            for copy in (True, False, None):
                yield copies(t, f"xp.reshape(x, {shape}, copy={copy})", copy)
        call = t.call("copy-needed", x.laid_out("transposed"), (6,), copy=False)
        yield call.expect(raises(ValueError), level="should")
        yield t.call("two-inferred", x, (-1, -1)).expect(raises())


@case("roll", dt.ALL)
def roll(t: Context) -> Calls:
    yield from varied(
        t,
        on("values", BOX, 5),
        on("axes", BOX, 1, axis=-1),
        on("axes", BOX, shift=-1, axis=1),
        on("axes", BOX, 0, axis=0),
        on("large-shift", BOX, 9, axis=2),
        on("large-shift", BOX, -7, axis=1),
        on("large-shift", BOX, -53),
        on("axis-tuple", BOX, (9, -5), axis=(2, 1)),
        on("axis-tuple", BOX, (1, -1), axis=(-3, -1)),
        on("one-shift-for-tuple", BOX, 1, axis=(0, -1)),
        on("rank-0", (), 1),
        on("empty", (0, 3), 2, axis=0),
        on("high-rank", HIGH_RANK, 2, axis=2),
        on("long", (LONG,), 4100),
    )
    yield from bad_axis(t, 1)


@case("squeeze", dt.ALL)
def squeeze(t: Context) -> Calls:
    yield from varied(
        t,
        on("values", (3, 1, 4, 1), 1),
        *(on("axes", (1, 3, 1, 1), axis=axis) for axis in (0, -1, (0, 2), (-1, 0), ())),
        on("rank-0", (1,), 0),
        on("empty", (0, 1), 1),
        on("high-rank", HIGH_RANK, (3, 1)),
    )
    yield from bad_axis(t)
    if t.leads:
        for axis in (1, (0, 1)):
            call = t.call("not-singleton", t.sample((1, 3)), axis)
            yield call.expect(raises(ValueError), level="should")


@case("tile", dt.ALL)
def tile(t: Context) -> Calls:
    yield from varied(
        t,
        on("values", (3, 4), (2, 3)),
        on("fewer-repetitions", BOX, (2,)),
        on("fewer-repetitions", (2, 3), ()),
        on("more-repetitions", (2, 3), (2, 1, 1, 2)),
        on("rank-0", (), (3,)),
        on("empty", (2, 3), (0, 2)),
        on("empty", (0, 3), (2, 2)),
        on("high-rank", HIGH_RANK, (2, 1, 1)),
        on("long", (LONG,), (2,)),
    )


@case("unstack", dt.ALL)
def unstack(t: Context) -> Calls:
    yield from varied(
        t,
        on("values", (2, 3, 4)),
        *(on("axes", BOX, axis=axis) for axis in (1, -1, -2)),
        on("rank-0", (3,)),
        on("empty", (0, 3)),
        on("empty", (2, 0)),
        on("high-rank", HIGH_RANK, axis=2),
    )
    yield from bad_axis(t)

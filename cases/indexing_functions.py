"""`take` and `take_along_axis`."""

import numpy as np

from xcompat.authoring import (
    HIGH_RANK,
    LONG,
    Array,
    Call,
    Calls,
    Context,
    Shape,
    bad_axis,
    case,
    raises,
)
from xcompat.authoring import dtypes as dt


@case("take", dt.ALL)
def take(t: Context) -> Calls:
    def call(topic: str, x: Array, indices: list[int], dtype: str = "", **keywords: int) -> Call:
        return t.call(topic, x, t.array(indices, dtype or t.defaults.indexing), **keywords)

    # Libraries pick a kernel by rank, so every dtype meets every rank.
    yield call("rank-1", t.sample((14,), "special"), [4, 0, 13, 4, 2])
    yield call("rank-2", t.sample((4, 5), "special"), [3, 0, 3], axis=1)
    yield call("rank-3", t.sample((3, 2, 4), "special"), [2, 0], axis=0)
    yield call("rank-4", t.sample((2, 2, 3, 2), "special"), [1, 2, 1, 0], axis=-2)
    if t.version >= "2024.12":
        yield call("negative-indices", t.sample((4, 5), "special"), [-1, 0, -5], axis=1)
        yield call("negative-indices", t.sample((3, 2, 4), "special"), [-1, -2], axis=0)
    variants: list[tuple[str, Shape, list[int], int]] = [
        ("empty", (3, 4), [], 1),
        ("empty", (0, 4), [3, 1], -1),
        ("single-index", (3, 4), [2], 0),
        ("high-rank", HIGH_RANK, [2, 0], 2),
        ("long", (LONG,), [4158, 0, 4096, 300], 0),
        ("long", (5,), [i * i % 61 % 5 for i in range(LONG)], -1),
    ]
    for topic, shape, indices, axis in t.share(variants):
        yield call(topic, t.sample(shape, "special"), indices, axis=axis)
    for x in t.views(t.sample((4, 5))):
        yield call("layouts", x, [3, 0, 3], axis=1)
    if t.leads:
        for dtype in ("int8", "int16", "int32", "uint8"):
            last = min(dt.limits(dtype)[1], 199)
            yield call(f"{dtype}-indices", t.sample((200,)), [3, 0, last], dtype)
        yield call("axis-required", t.sample((2, 3)), [0]).expect(raises(), level="should")


@case("take_along_axis", dt.ALL)
def take_along_axis(t: Context) -> Calls:
    def call(topic: str, x: Array, shape: Shape, **keywords: int) -> Call:
        length = x.shape[keywords.get("axis", -1)]
        draws = t.sample(shape, "positive", "int32").values
        indices = draws * 47 % length
        if topic == "negative-indices":
            indices = indices - length * (draws % 2)
        return t.call(topic, x, t.array(indices, t.defaults.indexing), **keywords)

    for topic in ("values", "negative-indices"):
        yield call(topic, t.sample((3, 5), "special"), (3, 7))
    variants: list[tuple[str, Shape, Shape, int]] = [
        ("axes", (2, 3, 4), (5, 3, 4), 0),
        ("axes", (2, 3, 4), (2, 2, 4), -2),
        ("vector", (9,), (4,), 0),
        ("broadcasting", (2, 3, 4), (1, 3, 2), 2),
        ("broadcasting", (1, 4), (3, 2), 1),
        ("empty", (3, 4), (3, 0), 1),
        ("high-rank", HIGH_RANK, HIGH_RANK, 2),
        ("long", (LONG,), (LONG,), 0),
    ]
    for topic, shape, other, axis in t.share(variants):
        yield call(topic, t.sample(shape, "special"), other, axis=axis)
        yield call("negative-indices", t.sample(shape, "special"), other, axis=axis)
    for x in t.views(t.sample((3, 5))):
        yield call("layouts", x, (3, 7))
    yield from bad_axis(t, t.array(np.zeros((2, 3)), t.defaults.indexing))

"""Products of arrays: the main namespace's, their aliases in `linalg`, and the `@` operator."""

import math
from typing import Any

import numpy as np

from xcompat.authoring import (
    HIGH_RANK,
    LONG,
    Array,
    Calls,
    Context,
    Shape,
    case,
    on,
    raises,
    varied,
)
from xcompat.authoring import dtypes as dt

#: A topic, the shapes of the two operands, and keywords.
Variant = tuple[str, Shape, Shape, dict[str, Any]]


@case("matrix_transpose linalg.matrix_transpose", dt.ALL)
def matrix_transpose(t: Context) -> Calls:
    shapes = [on("values", (3, 3)), on("empty", (0, 2, 3)), on("high-rank", HIGH_RANK)]
    yield from varied(t, on("values", (2, 3, 4)), *shapes)


VARIANTS: dict[str, list[Variant]] = {
    "matmul": [
        ("values", (3, 4), (4, 5), {}),
        ("vectors", (4,), (4,), {}),
        ("vectors", (4,), (2, 4, 3), {}),
        ("vectors", (2, 3, 4), (4,), {}),
        ("batches", (2, 3, 3), (2, 3, 3), {}),
        ("batches", (2, 1, 3, 4), (3, 4, 2), {}),
        ("batches", (3, 4), (2, 4, 1), {}),
        ("empty", (3, 0), (0, 2), {}),
        ("empty", (0, 2, 3), (3, 2), {}),
        ("high-rank", HIGH_RANK, (2, 2, 3), {}),
        ("blocked", (19, 67), (67, 17), {}),
        ("long", (2, LONG), (LONG, 1), {}),
    ],
    "tensordot": [
        ("values", (2, 3, 4), (3, 4, 2), {}),
        ("count", (2, 3), (3, 2), {"axes": 0}),
        ("count", (3, 3), (3, 3), {"axes": 1}),
        ("count", (2, 3, 2), (2, 3, 2), {"axes": 3}),
        ("axes", (3, 3, 2), (3, 4, 3), {"axes": ((1, 0), (0, 2))}),
        ("axes", (2, 3), (4, 2), {"axes": ([0], [1])}),
        ("negative-axes", (2, 3, 4), (4, 5, 2), {"axes": ((-1, -3), (-3, 2))}),
        ("rank-0", (), (3,), {"axes": 0}),
        ("empty", (2, 0), (0, 3), {"axes": 1}),
        ("long", (LONG,), (LONG,), {"axes": 1}),
    ],
    "vecdot": [
        ("values", (3, 5), (3, 5), {}),
        ("vectors", (67,), (67,), {}),
        ("axes", (3, 3), (3, 3), {"axis": -2}),
        ("axes", (2, 4, 3), (4, 1), {"axis": -2}),
        ("broadcasting", (2, 1, 4), (3, 4), {"axis": -1}),
        ("empty", (2, 0), (0,), {}),
        ("empty", (0, 3), (3,), {}),
        ("high-rank", HIGH_RANK, (2,), {}),
        ("long", (LONG,), (LONG,), {}),
    ],
    "outer": [
        ("values", (4,), (5,), {}),
        ("shapes", (1,), (3,), {}),
        ("empty", (0,), (3,), {}),
        ("long", (LONG,), (1,), {}),
    ],
    "cross": [
        ("values", (4, 3), (4, 3), {}),
        ("vectors", (3,), (3,), {}),
        ("axes", (3, 3), (3, 3), {}),
        ("axes", (3, 3), (3, 3), {"axis": -2}),
        ("broadcasting", (2, 1, 3), (4, 3), {}),
        ("broadcasting", (2, 3, 4), (3, 1), {"axis": -2}),
        ("empty", (0, 3), (3,), {}),
    ],
}
MISMATCHED: dict[str, list[tuple[Shape, Shape]]] = {
    "matmul": [((), (2,)), ((2,), (3,)), ((2, 3), (1, 2)), ((2, 1), (3,))],
    "tensordot": [((2, 1, 3), (2, 3, 2))],
    "vecdot": [((2, 3), (2, 1)), ((3,), (2,))],
    "cross": [((2, 3), (2, 1)), ((4,), (4,))],
}


def name_of(t: Context) -> str:
    return t.function.removeprefix("linalg.").strip("_")


def operands(t: Context, left: Shape, right: Shape) -> tuple[Array, Array]:
    """Integers stay small enough that no sum overflows; long data is whole, so sums are exact."""
    dtypes, long = (t.dtype, t.dtypes[-1]), max(right, default=0) > 20
    pair = []
    for i, (shape, dtype) in enumerate(zip((left, right), dtypes, strict=True)):
        x = t.sample(shape, "small" if dtype in dt.INTEGER or LONG in shape else "mixed", dtype, i)
        if dtype in dt.INTEGER and long and i:
            x = t.array(np.zeros(shape), dtype).patched({0: 1, 66: 2, math.prod(shape) - 1: 3})
        pair.append(x)
    return pair[0], pair[1]


MATMUL = "matmul __matmul__ linalg.matmul"
TENSORDOT = "tensordot linalg.tensordot"
VECDOT = "vecdot linalg.vecdot"


@case(f"{MATMUL} {TENSORDOT} linalg.outer", dt.NUMERIC)
@case(VECDOT, dt.FLOATING)
@case("linalg.cross", dt.SIGNED + dt.FLOATING)
def products(t: Context) -> Calls:
    name = name_of(t)
    first, *others = VARIANTS[name]
    for topic, left, right, keywords in (first, *t.share(others, also="complex128")):
        if topic != "negative-axes" or t.version >= "2023.12":
            yield t.call(topic, *operands(t, left, right), **keywords)
    a, b = operands(t, *first[1:3])
    for view in t.views(a):
        yield t.call("layouts", view, b.laid_out("transposed"))
    if t.dtype in ("int32", "int64", "uint64"):
        yield t.call("large", a.patched({1: dt.limits(t.dtype)[1] // 16 - 2}), b)
    if t.dtype in dt.REAL_FLOAT:
        odd, zero = a.patched({0: math.nan, 3: math.inf}), b.patched({0: 0, 1: 0})
        yield t.call("not-finite", odd, zero).expect(level="extra")
    if t.leads:
        for left, right in MISMATCHED.get(name, ()):
            call = t.call("mismatch", t.sample(left), t.sample(right))
            yield call.expect(raises(), level="should")
        if name == "tensordot" and t.version >= "2025.12":
            yield t.call("invalid-axis", a, b, axes=((3,), (0,))).expect(raises())
    if t.function == "__matmul__":
        a, b = operands(t, (4, 4), (4, 4))
        yield t.code("in-place", "x1 @= x2\nx1", x1=a, x2=b)
        yield t.code("reflected", "x2.__rmatmul__(x1)", x1=a, x2=b)


@case(f"{MATMUL} {TENSORDOT} linalg.outer", dt.pairs(dt.NUMERIC))
@case(f"{VECDOT} linalg.cross", dt.pairs(dt.FLOATING))
def promotion(t: Context) -> Calls:
    _, left, right, _ = VARIANTS[name_of(t)][0]
    yield t.call("promotion", *operands(t, left, right)).expect(section="type_promotion")


@case("linalg.cross", [*dt.UNSIGNED, ("int8", "int32"), ("uint8", "int8"), ("uint16", "uint8")])
def cross_without_negatives(t: Context) -> Calls:
    a, b = t.array([[5, 0, 0], [0, 3, 1]]), t.array([[1, 7, 0], [0, 2, 9]], t.dtypes[-1])
    yield t.call("promotion" if len(t.dtypes) == 2 else "values", a, b)


#: Past 128 rows, where libraries work in blocks.
LARGE: dict[str, tuple[Shape, Shape]] = {
    "matmul": ((131, 133), (133, 129)),
    "tensordot": ((131, 7, 19), (7, 19, 129)),
    "vecdot": ((131, 133), (131, 133)),
    "outer": ((263,), (257,)),
}


@case(f"{MATMUL} {TENSORDOT} {VECDOT} linalg.outer", ["float32"])
@case(f"{MATMUL} {TENSORDOT} {VECDOT} linalg.outer", ["float64", *dt.COMPLEX], deep=True)
@case(f"{MATMUL} {TENSORDOT} linalg.outer", ["int32"], deep=True)
def many_rows(t: Context) -> Calls:
    left, right = LARGE[name_of(t)]
    a, b = t.sample(left, "small"), t.sample(right, "small", other=1)
    yield t.call("large-matrix", a, b).expect(isolated=True)


@case(f"{VECDOT} linalg.cross", ["float32"])
@case(MATMUL, ["float32"], deep=True)
@case(f"{MATMUL} {VECDOT} linalg.cross", ["complex128"], deep=True)
def many_products(t: Context) -> Calls:
    shape = (7, 3, 3) if name_of(t) == "matmul" else (7, 3)
    a, b = t.sample(shape, "small"), t.sample(shape, "small", other=1)
    yield t.call("large-batch", a, b).expect(isolated=True).tiled(9_400)


@case("matrix_transpose linalg.matrix_transpose", ["float32"])
def large_transposes(t: Context) -> Calls:
    yield t.call("large-matrix", t.sample((263, 257))).expect(isolated=True)

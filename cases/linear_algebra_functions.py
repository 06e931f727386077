"""Products of arrays: the main namespace's, their aliases in `linalg`, and the `@` operator."""

import math
from typing import Any

import numpy as np

from xcompat.authoring import Array, Call, Calls, Context, Shape, case, raises
from xcompat.authoring.patterns import HIGH_RANK, moving, on, varied
from xcompat.inputs.floats import Values
from xcompat.inputs.samples import LONG
from xcompat.judge.bounds import summed
from xcompat.judge.claims import Returns
from xcompat.reference import linalg, positions
from xcompat.standard import dtypes as dt

Variant = tuple[str, Shape, Shape, dict[str, Any]]


@case("matrix_transpose linalg.matrix_transpose", dt.ALL)
def matrix_transpose(t: Context) -> Calls:
    shapes = [on("values", (3, 3)), on("empty", (0, 2, 3)), on("high-rank", HIGH_RANK)]
    yield from varied(t, moving(positions.transpose), on("values", (2, 3, 4)), *shapes)


def lines(x: Array, axes: Any) -> Values:
    """The values with ``axes`` flattened into a last axis, in the order given."""
    axes = positions.resolved(axes, len(x.shape))
    kept = [a for a in range(len(x.shape)) if a not in axes]
    at = positions.permute(x.shape, [*kept, *axes])
    return x.pick(at.reshape(*at.shape[: len(kept)], math.prod(at.shape[len(kept) :]))).wide


def aligned(name: str, a: Array, b: Array, axes: Any = 2, axis: int = -1) -> tuple[Values, Values]:
    """Two arrays whose products, broadcast and summed over the last axis, are the result."""
    if name == "vecdot":
        return lines(a, axis).conj(), lines(b, axis)
    if name == "cross":
        left, right = lines(a, axis), lines(b, axis)
        return left[..., [[1, 2], [2, 0], [0, 1]]], right[..., [[2, 1], [0, 2], [1, 0]]] * np.array(
            [1, -1], "int8"
        )
    if name in ("tensordot", "outer"):
        axes = 0 if name == "outer" else axes
        axes = (range(-axes, 0), range(axes)) if isinstance(axes, int) else axes
        left, right = lines(a, list(axes[0])), lines(b, list(axes[1]))
        return left.reshape(*left.shape[:-1], *[1] * (right.ndim - 1), left.shape[-1]), right
    left, right = a.wide, lines(b, -min(len(b.shape), 2))
    return (
        (left[..., :, None, :], right[..., None, :, :])
        if min(left.ndim, right.ndim) > 1
        else (left, right)
    )


def product(name: str, a: Array, b: Array, **keywords: Any) -> Returns:
    dtype = dt.promote(a.dtype, b.dtype) or ""
    left, right = aligned(name, a, b, **keywords)
    if dtype in dt.INTEGER:
        left, right = left.astype(np.int64), right.astype(np.int64)

    def placed(values: Values) -> Values:
        if name != "cross":
            return values
        return np.asarray(
            values.reshape(-1)[positions.moveaxis(values.shape, -1, keywords.get("axis", -1))]
        )

    def sizes() -> Values:
        return placed(linalg.inner(np.abs(left), np.abs(right)))

    count = left.shape[-1]
    want = placed(linalg.inner(left, right))
    return summed(
        want.astype(dtype) if dtype in dt.INTEGER else want,
        dtype,
        sizes,
        count,
        a,
        "long" * (count >= LONG),
    )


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


def written(t: Context, topic: str, a: Array, b: Array, **keywords: Any) -> Call:
    if t.function == "__matmul__":
        return t.code(topic, "x1 @ x2", x1=a, x2=b)
    return t.call(topic, a, b, **keywords)


@case("matmul __matmul__ tensordot linalg.matmul linalg.tensordot linalg.outer", dt.NUMERIC)
@case("vecdot linalg.vecdot", dt.FLOATING)
@case("linalg.cross", dt.SIGNED + dt.FLOATING)
def products(t: Context) -> Calls:
    name = name_of(t)
    first, *others = VARIANTS[name]
    for topic, left, right, keywords in (first, *t.share(others, also="complex128")):
        if topic != "negative-axes" or t.version >= "2023.12":
            a, b = operands(t, left, right)
            yield written(t, topic, a, b, **keywords).expect(product(name, a, b, **keywords))
    a, b = operands(t, *first[1:3])
    for view in t.views(a):
        yield written(t, "layouts", view, b.laid_out("transposed")).expect(product(name, view, b))
    if t.dtype in ("int32", "int64", "uint64"):
        big = a.patched({1: dt.limits(t.dtype)[1] // 16 - 2})
        yield written(t, "large", big, b).expect(product(name, big, b))
    if t.dtype in dt.REAL_FLOAT:
        odd, zero = a.patched({0: math.nan, 3: math.inf}), b.patched({0: 0, 1: 0})
        yield written(t, "not-finite", odd, zero).expect(product(name, odd, zero), level="extra")
    if t.leads:
        for left, right in MISMATCHED.get(name, ()):
            call = written(t, "mismatch", t.sample(left), t.sample(right))
            yield call.expect(raises(), level="should")
        if name == "tensordot" and t.version >= "2025.12":
            yield t.call("invalid-axis", a, b, axes=((3,), (0,))).expect(raises())
    if t.function == "__matmul__":
        a, b = operands(t, (4, 4), (4, 4))
        in_place = t.code("in-place", "x1 @= x2\nx1", x1=a, x2=b)
        yield in_place.expect(product(name, a, b), mutates="x1")
        yield t.code("reflected", "x2.__rmatmul__(x1)", x1=a, x2=b).expect(product(name, a, b))


@case(
    "matmul __matmul__ tensordot linalg.matmul linalg.tensordot linalg.outer", dt.pairs(dt.NUMERIC)
)
@case("vecdot linalg.vecdot linalg.cross", dt.pairs(dt.FLOATING))
def promotion(t: Context) -> Calls:
    a, b = operands(t, *VARIANTS[name_of(t)][0][1:3])
    expected = product(name_of(t), a, b)
    yield written(t, "promotion", a, b).expect(expected, section="type_promotion")


@case("linalg.cross", [*dt.UNSIGNED, ("int8", "int32"), ("uint8", "int8"), ("uint16", "uint8")])
def cross_without_negatives(t: Context) -> Calls:
    a, b = t.array([[5, 0, 0], [0, 3, 1]]), t.array([[1, 7, 0], [0, 2, 9]], t.dtypes[-1])
    topic = "promotion" if len(t.dtypes) == 2 else "values"
    yield t.call(topic, a, b).expect(product("cross", a, b))

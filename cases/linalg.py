"""The linalg extension: solving, determinants, norms and diagonals."""

import math
from typing import Any

import numpy as np

from xcompat.authoring import (
    HIGH_RANK,
    MEDIUM,
    Array,
    Calls,
    Context,
    DType,
    Problem,
    Shape,
    case,
    large_matrix,
    matrices,
    on,
    over_axes,
    problems,
    summable,
    varied,
)
from xcompat.authoring import dtypes as dt

DIAGONALS = [
    on("values", (2, 3, 4)),
    on("offsets", (2, 3, 4), offset=1),
    on("offsets", (2, 3, 4), offset=-1),
    on("offsets", (2, 3, 4), offset=5),
    on("offsets", (5, 2), offset=-2),
    on("empty", (0, 3, 3)),
    on("empty", (3, 0)),
    on("high-rank", HIGH_RANK),
]


@case("linalg.diagonal", dt.ALL)
def diagonal(t: Context) -> Calls:
    yield from varied(t, *DIAGONALS)


@case("linalg.trace", dt.NUMERIC)
def trace(t: Context) -> Calls:
    yield from varied(t, *DIAGONALS, on("long", (MEDIUM, MEDIUM)), kinds=summable(t))
    x = t.sample((2, 3, 4))
    if t.dtype in dt.INTEGER:
        high = dt.limits(t.dtype)[1]
        narrow = dt.bits(t.dtype) < dt.bits(t.defaults.integer)
        x = x.patched(dict.fromkeys((0, 5, 10), high if narrow else high // 4))
        yield t.call("limits", x)
    else:
        yield t.call("limits", x.patched({1: math.nan, 17: math.inf}))
    wider = {"int8": "int16", "uint8": "int32", "float32": "float64", "complex64": "complex128"}
    if t.dtype in wider:
        yield t.call("dtype", x, dtype=DType(wider[t.dtype]))


@case("linalg.inv", dt.FLOATING)
def inv(t: Context) -> Calls:
    for problem in problems(t):
        yield problem.call(t)


@case("linalg.solve", dt.FLOATING)
def solve(t: Context) -> Calls:
    for problem in problems(t):
        yield problem.call(t, t.sample((*problem.matrix.shape[:-1], 2)))
    shapes: list[tuple[str, Shape, Shape]] = [
        ("vector", (3, 3), (3,)),
        ("vector", (3, 3, 3), (3,)),
        ("broadcasting", (3, 3, 3), (3, 3)),
        ("broadcasting", (2, 1, 3, 3), (4, 3, 1)),
        ("broadcasting", (3, 3), (2, 3, 2)),
    ]
    for topic, left, right in t.share(shapes):
        yield t.call(topic, matrices(t, left), t.sample(right))


@case("linalg.solve", dt.pairs(dt.FLOATING))
def solve_with_two_dtypes(t: Context) -> Calls:
    yield t.call("promotion", matrices(t, (3, 3)), t.sample((3, 2), dtype=t.dtypes[1]))


SINGULAR = [[[1, 2, 0], [2, 4, 0], [1, 1, 0]]] * 2


@case("linalg.det", dt.FLOATING)
def det(t: Context) -> Calls:
    for problem in problems(t, reach=0.125):
        yield problem.call(t)
    if t.leads:
        yield t.call("no-rows", t.sample((0, 0))).expect(level="should")
    yield t.call("singular", t.array(SINGULAR))


@case("linalg.slogdet", dt.FLOATING)
def slogdet(t: Context) -> Calls:
    """Unlike `det`, it promises a determinant whose size is out of range."""
    for problem in problems(t, reach=0.75):
        yield problem.call(t)
    yield t.call("singular", t.array(SINGULAR)).expect(level="should")


@case("linalg.matrix_power", dt.FLOATING)
def matrix_power(t: Context) -> Calls:
    for problem in problems(t, reach=0.125, ill=False):
        yield problem.call(t, 3)
    powers = [("zero", 0), ("negative", -2), ("powers", 1), ("powers", 2), ("negative", -1)]
    for topic, n in t.share([*powers, ("powers", 6), ("powers", 5), ("negative", -3)]):
        yield t.call(topic, matrices(t, (2, 3, 3), condition=1.5), n)


def around_default_rtol(t: Context, below: float, above: float) -> Array:
    """Two matrices, with a singular value at each of these multiples of the default threshold.

    That is ``max(M, N) * eps``. They are diagonal, and so have their singular values exactly.
    """
    edge = 6 * dt.FORMATS[t.dtype].eps
    spectrum = np.array([[1, 0.5, below * edge], [1, min(above * edge, 1), 0]]) * [[64], [1]]
    return t.array(np.eye(6, 3) * spectrum[:, None, :])


def tolerances(t: Context) -> Calls:
    spectrum = np.array([[1, 0.2, 0.02], [1, 0.4, 0.3]]) * [[64], [1 / 64]]
    x = matrices(t, (2, 6, 3), spectrum=spectrum)
    yield t.call("rtol", x, rtol=0.1)
    if t.leads or t.dtype == "complex128":
        yield t.call("rtol-array", x, rtol=t.array([0.01, 0.35], dt.real_of(t.dtype)))
    yield t.call("default-rtol", around_default_rtol(t, 1 / 64, 64))
    # The standard says "approximately", so near the threshold it requires nothing.
    near = t.call("near-default-rtol", around_default_rtol(t, 0.7, 1.5))
    yield near.expect(level="should", isolated=True)


@case("linalg.matrix_rank", dt.FLOATING)
def matrix_rank(t: Context) -> Calls:
    for problem in problems(t, square=False, ill=t.dtype not in dt.HALF):
        yield problem.call(t)
    yield from tolerances(t)
    yield t.call("zero", t.array(np.zeros((2, 6, 3))))


@case("linalg.pinv", dt.FLOATING)
def pinv(t: Context) -> Calls:
    for problem in problems(t, square=False):
        yield problem.call(t)
    yield from tolerances(t)


def topic_of(order: float | str) -> str:
    return f"ord-{order}".replace("--", "-minus-")


@case("linalg.matrix_norm", dt.FLOATING)
def matrix_norm(t: Context) -> Calls:
    for problem in problems(t, square=False, ill=False):
        yield problem.call(t)
    x = matrices(t, (2, 3, 4))
    orders: list[float | str] = ["fro", "nuc", 1, 2, math.inf, -1, -2, -math.inf]
    for order in t.share(orders, also="complex128"):
        yield t.call(topic_of(order), x, ord=order)
    for order in t.share(orders):
        yield t.call("keepdims", x, ord=order, keepdims=True)
    huge = matrices(t, (2, 3, 4), scale=dt.FORMATS[t.dtype].max / 64)
    yield Problem("scaled", huge, hard="range").call(t)


@case("linalg.vector_norm", dt.FLOATING)
def vector_norm(t: Context) -> Calls:
    yield from varied(t, on("values", (2, 3, 4), axis=1), *over_axes(), kinds=("mixed",))
    x = t.sample((2, 3, 4))
    orders = (1, 2, math.inf, 0, -1, -2, -math.inf, 3, 0.5, 2.5)
    for order in t.share(orders, also="complex128"):
        y = x.patched({0: 0, 5: 0}) if order == 0 else x
        yield t.call(topic_of(order), y, axis=1, ord=order)
    for order in t.share(orders[:8]):
        yield t.call("axis-tuple", x, axis=(2, 0), keepdims=True, ord=order)
        yield t.call("flattened", t.sample((3, 4)), ord=order)
    spec = dt.FORMATS[t.dtype]
    for scale in (spec.max / 64, spec.tiny**0.75):
        yield t.call("scaled", t.array(x.wide * scale), axis=1).expect(hard="range")


OF_MATRICES = """linalg.det linalg.diagonal linalg.inv linalg.matrix_norm linalg.matrix_power
    linalg.matrix_rank linalg.pinv linalg.slogdet linalg.solve linalg.trace""".split()


def further_arguments(t: Context, x: Array) -> list[Any]:
    if t.function == "linalg.solve":
        return [t.sample((*x.shape[:-1], 3), "small")]
    return [3] if t.function == "linalg.matrix_power" else []


@case(OF_MATRICES, ["float32"])
@case(OF_MATRICES, ["float64", *dt.COMPLEX], deep=True)
def many_rows(t: Context) -> Calls:
    x = large_matrix(t)
    yield t.call("large-matrix", x, *further_arguments(t, x)).expect(isolated=True)


@case([*OF_MATRICES, "linalg.vector_norm"], ["float32", "complex128"], deep=True)
def many_matrices(t: Context) -> Calls:
    x = matrices(t, (7, 3, 3))
    keywords = {"axis": -1} if t.function == "linalg.vector_norm" else {}
    call = t.call("large-batch", x, *further_arguments(t, x), **keywords)
    yield call.expect(isolated=True).tiled(9_400)


@case(OF_MATRICES, ["float32"])
def a_thousand_matrices(t: Context) -> Calls:
    x = matrices(t, (7, 5, 5))
    x = t.array(x.values * np.resize([1, -1], (7, 1, 1)))  # Determinants of both signs.
    yield t.call("large-stack", x, *further_arguments(t, x)).expect(isolated=True).tiled(151)


@case("linalg.vector_norm", ["float32", "complex128"], deep=True)
def long_vector(t: Context) -> Calls:
    x = t.array(np.zeros(2**20 + 63)).patched({0: 3, 66_000: -4, 2**20 + 62: 12})
    yield t.call("large-2-20", x).expect(isolated=True)

"""The linalg extension: solving, determinants, norms and diagonals."""

import math
from typing import Any

import numpy as np

from xcompat.authoring import Array, Calls, Context, DType, Shape, case, close_to, exactly, several
from xcompat.authoring.patterns import HIGH_RANK, moving, on, over_axes, reduced, summable, varied
from xcompat.authoring.problems import SVD_FACTOR, Problem, matrices, problems
from xcompat.inputs.matrices import adjoint, graded, with_singular_values
from xcompat.inputs.samples import LONG, MEDIUM
from xcompat.judge.bounds import accumulation, largest, result_dtype, summed
from xcompat.judge.claims import Returns
from xcompat.reference import linalg, positions, reductions
from xcompat.standard import dtypes as dt


@case("linalg.diagonal", dt.ALL)
def diagonal(t: Context) -> Calls:
    yield from varied(
        t,
        moving(positions.diagonal),
        on("values", (2, 3, 4)),
        *(on("offsets", (2, 3, 4), offset=k) for k in (1, -1, 5)),
        on("offsets", (5, 2), offset=-2),
        on("empty", (0, 3, 3)),
        on("empty", (3, 0)),
        on("high-rank", HIGH_RANK),
    )


@case("linalg.trace", dt.NUMERIC)
def trace(t: Context) -> Calls:
    def expect(x: Array, offset: int = 0, dtype: Any = None) -> Returns:
        name = dtype.text[3:] if dtype else result_dtype(x.dtype, t.defaults, t.version)
        cells = x.pick(positions.diagonal(x.shape, offset))
        want = reduced(reductions.total, cells, -1)
        return summed(want, name, lambda: np.abs(cells.wide).sum(-1), cells.shape[-1], cells)

    wider = {"int8": "int16", "uint8": "int32", "float32": "float64", "complex64": "complex128"}
    yield from varied(
        t,
        expect,
        on("values", (2, 3, 4)),
        *(on("offsets", (2, 3, 4), offset=k) for k in (1, -1, 5)),
        on("offsets", (5, 2), offset=-2),
        on("empty", (0, 3, 3)),
        on("empty", (3, 0)),
        on("high-rank", HIGH_RANK),
        on("long", (MEDIUM, MEDIUM)),
        kinds=summable(t),
    )
    x = t.sample((2, 3, 4))
    if t.dtype in dt.INTEGER:
        high = dt.limits(t.dtype)[1]
        narrow = dt.bits(t.dtype) < dt.bits(t.defaults.integer)
        x = x.patched(dict.fromkeys((0, 5, 10), high if narrow else high // 4))
    odd = x if t.dtype in dt.INTEGER else x.patched({1: math.nan, 17: math.inf})
    yield t.call("limits", odd).expect(expect(odd))
    if t.dtype in wider:
        dtype = DType(wider[t.dtype])
        yield t.call("dtype", x, dtype=dtype).expect(expect(x, dtype=dtype))


def forward(p: Problem, want: Any, factor: float = 1) -> Returns:
    """A stable algorithm's error is the condition number times its backward error."""
    ulps = factor * p.ulps * p.condition
    return close_to(want, p.matrix.dtype, ulps=ulps, scale=largest(want), hard=p.hard)


@case("linalg.inv", dt.FLOATING)
def inv(t: Context) -> Calls:
    for p in problems(t):
        yield t.call(p.topic, p.matrix).expect(forward(p, linalg.inverse(p.matrix.wide)))


@case("linalg.solve", dt.FLOATING)
@case("linalg.solve", dt.pairs(dt.FLOATING))
def solve(t: Context) -> Calls:
    def call(p: Problem, shape: Shape, topic: str = "") -> Any:
        b, dtype = t.sample(shape, dtype=t.dtypes[-1]), dt.promote(t.dtype, t.dtypes[-1]) or ""
        columns = b.wide[:, None] if len(shape) == 1 else b.wide
        x = linalg.solve(p.matrix.wide, columns)
        ulps, vector = p.ulps * p.condition, len(shape) == 1
        x, scale = (part[..., 0] if vector else part for part in (x, largest(x)))
        expected = close_to(x, dtype, ulps=ulps, scale=scale, hard=p.hard)
        return t.call(topic or p.topic, p.matrix, b).expect(expected)

    if len(t.dtypes) == 2:
        yield call(matrices(t, "promotion", (3, 3)), (3, 2))
        return
    for p in problems(t):
        yield call(p, (*p.matrix.shape[:-1], 2))
    shapes: list[tuple[str, Shape, Shape]] = [("vector", (3, 3), (3,)), ("vector", (3, 3, 3), (3,))]
    shapes += [("broadcasting", (3, 3, 3), (3, 3)), ("broadcasting", (2, 1, 3, 3), (4, 3, 1))]
    for topic, left, right in t.share([*shapes, ("broadcasting", (3, 3), (2, 3, 2))]):
        yield call(matrices(t, topic, left), right)


@case("linalg.det linalg.slogdet", dt.FLOATING)
def determinants(t: Context) -> Calls:
    def expect(p: Problem) -> Returns:
        det, sign, log = linalg.determinant(p.matrix.wide)
        ulps = p.ulps * p.condition
        if t.function == "linalg.det":
            # Made as sign * exp(log), it loses as many digits as the log has before its point.
            return close_to(det, t.dtype, ulps=ulps + 2 * np.abs(log.real), hard=p.hard)
        scale = 1 + np.abs(log.real) / p.condition
        parts = [
            close_to(sign, t.dtype, ulps=ulps * (t.dtype in dt.COMPLEX), scale=1, hard=p.hard),
            close_to(log.real, dt.real_of(t.dtype), ulps=ulps, scale=scale, hard=p.hard),
        ]
        return several(parts, fields=("sign", "logabsdet"))

    # Only slogdet promises a determinant whose size is out of range.
    for p in problems(t, reach=0.75 if t.function == "linalg.slogdet" else 0.125):
        yield t.call(p.topic, p.matrix).expect(expect(p))
    if t.leads and t.function == "linalg.det":
        yield t.call("no-rows", t.sample((0, 0))).expect(exactly(1, t.dtype), level="should")
    singular = t.array([[[1, 2, 0], [2, 4, 0], [1, 1, 0]]] * 2)
    if t.function == "linalg.det":
        yield t.call("singular", singular).expect(close_to([0, 0], t.dtype, scale=1))
    else:
        zero = [
            exactly([0, 0], t.dtype, signed=False),
            exactly([-math.inf] * 2, dt.real_of(t.dtype)),
        ]
        call = t.call("singular", singular)
        yield call.expect(several(zero, fields=("sign", "logabsdet")), level="should")


@case("linalg.matrix_power", dt.FLOATING)
def matrix_power(t: Context) -> Calls:
    def call(p: Problem, n: int, topic: str) -> Any:
        expected = forward(p, linalg.power(p.matrix.wide, n), factor=abs(n))
        return t.call(topic, p.matrix, n).expect(expected)

    for p in problems(t, reach=0.125, ill=False):
        yield call(p, 3, p.topic)
    powers = [("zero", 0), ("negative", -2), ("powers", 1), ("powers", 2), ("negative", -1)]
    for topic, n in t.share([*powers, ("powers", 6), ("powers", 5), ("negative", -3)]):
        yield call(matrices(t, topic, (2, 3, 3), condition=1.5), n, topic)


def truncated(t: Context, shape: Shape) -> list[tuple[str, Any, Any, Any]]:
    """Matrices with small singular values, an ``rtol``, and which of the values it keeps."""
    spec = dt.FORMATS[t.dtype]
    spectrum = np.array([[1, 0.2, 0.02], [1, 0.4, 0.3]]) * [[64], [1 / 64]]
    wide = with_singular_values(t.dtype, shape, spectrum, t.key)
    found: list[tuple[str, Any, Any, Any]] = [("rtol", wide, 0.1, spectrum > 0.1 * spectrum[:, :1])]
    if t.leads or t.dtype == "complex128":
        rtol = np.array([0.01, 0.35])
        kept = spectrum > rtol[:, None] * spectrum[:, :1]
        found.append(("rtol-array", wide, t.array(rtol, dt.real_of(t.dtype)), kept))
    # The default is max(M, N) * eps. Diagonal matrices have their singular values exactly.
    edge = max(shape[-2:]) * spec.eps
    spectrum = np.array([[1, 0.5, 0.7 * edge], [1, 1.5 * edge, 0]]) * [[64], [1]]
    left, right = np.eye(shape[-2])[:, :3], np.eye(shape[-1])[:3]
    plain = wide._replace(
        matrix=t.array(left * spectrum[:, None, :] @ right), left=left, right=right
    )
    found.append(
        ("default-rtol", plain._replace(spectrum=spectrum), None, spectrum > edge * spectrum[:, :1])
    )
    return found


@case("linalg.matrix_rank", dt.FLOATING)
def matrix_rank(t: Context) -> Calls:
    for p in problems(t, square=False, ill=t.dtype not in dt.HALF):
        rank = np.full(p.matrix.shape[:-2], min(p.matrix.shape[-2:]))
        yield t.call(p.topic, p.matrix).expect(exactly(rank, t.defaults.integer))
    for topic, made, rtol, kept in truncated(t, (2, 6, 3)):
        keywords = {} if rtol is None else {"rtol": rtol}
        yield t.call(topic, made.matrix, **keywords).expect(
            exactly(kept.sum(-1), t.defaults.integer)
        )
    zeros = t.array(np.zeros((2, 6, 3)))
    yield t.call("zero", zeros).expect(exactly([0, 0], t.defaults.integer))


@case("linalg.pinv", dt.FLOATING)
def pinv(t: Context) -> Calls:
    def inverse(made: Any, kept: Any = True) -> Any:
        reciprocals = np.where(kept, 1 / made.spectrum, 0)
        return adjoint(made.right) * reciprocals[..., None, :] @ adjoint(made.left)

    for p in problems(t, square=False):
        yield t.call(p.topic, p.matrix).expect(forward(p, inverse(p.factors), SVD_FACTOR))
    for topic, made, rtol, kept in truncated(t, (2, 6, 3)):
        p = Problem(topic, made, 2 if rtol is None else 64, "")
        keywords = {} if rtol is None else {"rtol": rtol}
        yield t.call(topic, made.matrix, **keywords).expect(forward(p, inverse(made, kept)))


@case("linalg.matrix_norm", dt.FLOATING)
def matrix_norm(t: Context) -> Calls:
    def call(p: Problem, topic: str, **keywords: Any) -> Any:
        x, order, spectrum = p.matrix, keywords.get("ord", "fro"), p.factors.spectrum
        if order == "fro":
            want = reduced(lambda row: reductions.norm(row, 2), x, (-2, -1))
        elif order in ("nuc", 2, -2):
            want = spectrum.sum(-1) if order == "nuc" else spectrum[..., 0 if order > 0 else -1]
        else:
            sums = reduced(lambda row: reductions.norm(row, 1), x, -2 if abs(order) == 1 else -1)
            want = reduced(max if order > 0 else min, Array(sums.astype(float), "float64"), -1)
        want = np.asarray(want, float).reshape(x.shape[:-2] + (1, 1) * keywords.get("keepdims", 0))
        ulps = p.ulps * (p.condition if order == -2 else 1)
        expected = close_to(want, dt.real_of(t.dtype), ulps=ulps, hard=p.hard)
        return t.call(topic, x, **keywords).expect(expected)

    for p in problems(t, square=False, reach=0.4, ill=False):
        yield call(p, p.topic)
    p = matrices(t, "", (2, 3, 4))
    orders = ("fro", "nuc", 1, 2, math.inf, -1, -2, -math.inf)
    for order in t.share(orders, also="complex128"):
        yield call(p, f"ord-{order}".replace("--", "-minus-"), ord=order)
    for order in t.share(orders):
        yield call(p, "keepdims", ord=order, keepdims=True)
    huge = with_singular_values(
        t.dtype, (2, 3, 4), graded((2,), 3, 4) * dt.FORMATS[t.dtype].max / 64, t.key
    )
    yield call(Problem("", huge, 4, "range"), "scaled")


@case("linalg.vector_norm", dt.FLOATING)
def vector_norm(t: Context) -> Calls:
    def expect(x: Array, ord: float = 2, hard: str = "", **keywords: Any) -> Returns:
        want = reduced(lambda row: reductions.norm(row, ord), x, **keywords).astype(float)
        ulps = 2 * accumulation(x.values.size // max(want.size, 1), t.dtype)
        hard = hard or "long" * (x.values.size >= LONG)
        return close_to(want, dt.real_of(t.dtype), ulps=ulps, hard=hard)

    yield from varied(t, expect, on("values", (2, 3, 4), axis=1), *over_axes(), kinds=("mixed",))
    x = t.sample((2, 3, 4))
    orders = (1, 2, math.inf, 0, -1, -2, -math.inf, 3, 0.5, 2.5)
    for order in t.share(orders, also="complex128"):
        y = x.patched({0: 0, 5: 0}) if order == 0 else x
        call = t.call(f"ord-{order}".replace("--", "-minus-"), y, axis=1, ord=order)
        yield call.expect(expect(y, order, axis=1))
    for order in t.share(orders[:8]):
        call = t.call("axis-tuple", x, axis=(2, 0), keepdims=True, ord=order)
        yield call.expect(expect(x, order, axis=(2, 0), keepdims=True))
        matrix = t.sample((3, 4))
        yield t.call("flattened", matrix, ord=order).expect(expect(matrix, order))
    spec = dt.FORMATS[t.dtype]
    for scale in (spec.max / 64, spec.tiny**0.75):
        y = t.array(x.wide * scale)
        yield t.call("scaled", y, axis=1).expect(expect(y, hard="range", axis=1))

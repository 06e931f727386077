"""Functions that make arrays."""

from dataclasses import replace
from typing import Any

import numpy as np

from xcompat.authoring import (
    DEVICE,
    HIGH_RANK,
    HUGE,
    LONG,
    MEDIUM,
    Call,
    Calls,
    Context,
    DType,
    Shape,
    Source,
    case,
    copied,
    copies,
    exactly,
    on,
    raises,
    returns,
    rule,
    scalars_for,
    varied,
)
from xcompat.authoring import dtypes as dt

SHAPES: list[tuple[str, Any]] = [
    ("rank-0", ()),
    ("integer-shape", 5),
    ("empty", (2, 0, 3)),
    ("empty", 0),
    ("high-rank", HIGH_RANK),
    ("long", (LONG,)),
]


def typed(t: Context, topic: str, *args: Any, **keywords: Any) -> Call:
    """A call that asks for this turn's dtype, on the target's device."""
    return t.call(topic, *args, **keywords, dtype=DType(t.dtype), **t.placed)


def fill_values(t: Context) -> list[list[Any]]:
    """The arguments that follow the shape: a scalar for `full` and `full_like`, or else none."""
    if t.function.startswith("full"):
        return [[value] for value in scalars_for(t.dtype)]
    return [[]]


@case("empty full ones zeros", dt.ALL)
def constant(t: Context) -> Calls:
    fills = fill_values(t)
    for fill in fills:
        yield typed(t, "values", (2, 3), *fill)
    for topic, shape in t.share(SHAPES):
        yield typed(t, topic, shape, *fills[0])


@case("empty ones zeros")
def constant_defaults(t: Context) -> Calls:
    yield t.call("default-dtype", (2, 3), **t.placed)
    yield t.call("keywords", shape=(2, 3), dtype=None, device=DEVICE)


@case("full")
def full_defaults(t: Context) -> Calls:
    for value in (True, 2**24 + 1, 0, 2.0, 0.1, 0.1 - 2j):
        yield t.call("default-dtype", (2, 3), value, **t.placed)
    yield t.call("keywords", shape=(2, 3), fill_value=0.1 - 2j, dtype=None, device=DEVICE)


@case("empty_like full_like ones_like zeros_like", dt.ALL)
def like(t: Context) -> Calls:
    fills = fill_values(t)
    x = t.sample((3, 5), "special")
    for fill in fills:
        yield t.call("values", x, *fill)
    shapes = [(topic, shape) for topic, shape in SHAPES if isinstance(shape, tuple)]
    for topic, shape in t.share(shapes):
        yield t.call(topic, t.sample(shape), *fills[0])
    for view in t.views(x):
        yield t.call("layouts", view, *fills[0])
    other = t.sample((3, 5), dtype="int16" if t.dtype == "float32" else "float32")
    yield t.call("dtype", other, *fills[0], dtype=DType(t.dtype), device=DEVICE)


@case("arange", dt.REAL)
def arange(t: Context) -> Calls:
    ranges: list[tuple[str, tuple[Any, ...]]] = [("values", (2, 13, 3))]
    ranges += t.share([("stop-only", (5,)), ("values", (3, 7)), ("empty", (0,)), ("empty", (4, 4))])
    ranges += t.share(
        [("backwards", (5, 2)), ("backwards", (2, 5, -1)), ("negative-step", (9, 0, -2))]
    )
    if t.dtype in dt.INTEGER:
        low, high = dt.limits(t.dtype)
        ranges += [("limits", (high - 11, high, 3)), ("limits", (low, low + 11, 3))]
        if high > 2**53:
            ranges += [("large", (high // 300, high // 300 + 11, 3))]
        ranges += [("wide-step", (0, high, high // 4 + 1))]
    else:
        ranges += [("fractions", (-1.0, 0.6, 0.25)), ("fractions", (1.5, -0.25, -0.25))]
    if t.dtype in ("float32", "float64"):
        ranges += [("inexact-step", (0.1, 2.05, 0.1)), ("long", (0.1, 415.95, 0.1))]
    for topic, args in ranges:
        yield typed(t, topic, *args)


@case("arange")
def arange_defaults(t: Context) -> Calls:
    for args in ((4,), (-3, 4, 2), (4.0,), (1, 4.0), (0, 2, 0.5), (-1.0, 3), (0, -7, -2), (LONG,)):
        yield t.call("default-dtype", *args, **t.placed)
    yield t.call("keywords", 1, stop=6, step=2, device=DEVICE)
    yield t.call("step-without-stop", 6, step=2, **t.placed)


@case("linspace", dt.FLOATING)
def linspace(t: Context) -> Calls:
    far = dt.FORMATS[t.dtype].max / 64
    for start, stop in ((0.1, 2.3), (5, -3), (2.0, 2.0), (-far, far / 3), (1e-3, 3e-3)):
        yield typed(t, "values", start, stop, 7)
    yield typed(t, "no-endpoint", -1.0, 2.5, 7, endpoint=False)
    for num, endpoint in t.share([(0, True), (1, True), (1, False), (2, True), (LONG, True)]):
        yield typed(t, "lengths", 1.0, 3.0, num, endpoint=endpoint)
    if t.dtype in dt.COMPLEX:
        yield typed(t, "complex", 1 - 2j, -3 + 0.5j, 7)
        yield typed(t, "complex", 1.0, 4j, 7, endpoint=False)
    # The interval is closed, so both its ends are there exactly.
    for start, stop, num in ((0.1, 0.9, 7), (-0.3, 1.7, 50), (1e-3, -7.3, 7), (0.0, 1.0, 50)):
        ends = rule(t.array([start, stop]).wide, subject="result[[0, -1]]")
        call = typed(t, "endpoints", start, stop, num)
        yield call.expect(returns(t.dtype, (num,), ends), level="should")


@case("linspace")
def linspace_defaults(t: Context) -> Calls:
    for start, stop in ((0, 3), (0.5, 2.0), (1j, 2), (1.0, 2 + 1j)):
        yield t.call("default-dtype", start, stop, 7, **t.placed)
    expected = exactly([0, 1, 2], t.defaults.real, signed=False)
    yield t.call("keywords", 0, 2, num=3, device=DEVICE).expect(expected)


@case("eye", dt.ALL)
def eye(t: Context) -> Calls:
    sizes: list[tuple[Any, int]] = [
        ((3,), 0),
        ((4, 2), -1),
        ((3, None), 2),
        ((2, 3), 5),
        ((3, 2), -4),
        ((0,), 0),
        ((2, 0), 0),
        ((1,), 0),
        ((67,), -1),
    ]
    for args, k in (((3, 4), 1), *t.share(sizes)):
        yield typed(t, "values", *args, k=k)


@case("eye")
def eye_defaults(t: Context) -> Calls:
    yield t.call("default-dtype", 3, **t.placed)
    yield t.call("device", 2, 3, device=DEVICE)


@case("tril triu", dt.ALL)
def triangles(t: Context) -> Calls:
    yield from varied(
        t,
        on("values", (2, 4, 5)),
        *(on("offsets", (2, 4, 5), k=k) for k in (1, -1, 7, -6)),
        on("offsets", (5, 2), k=-2),
        on("empty", (0, 3)),
        on("empty", (0, 2, 2)),
        on("high-rank", HIGH_RANK),
        on("long", (67, 67), k=3),
    )


@case("meshgrid", dt.NUMERIC)
def meshgrid(t: Context) -> Calls:
    variants: list[tuple[str, Shape, dict[str, str]]] = [
        ("ij", (2, 3), {"indexing": "ij"}),
        ("xy", (2, 3, 4), {"indexing": "xy"}),
        ("ij", (2, 3, 4), {"indexing": "ij"}),
        ("single", (3,), {}),
        ("empty", (2, 0), {}),
        ("xy", (2, 1, 3, 2), {}),
    ]
    for topic, sizes, keywords in (("values", (5, 3), {}), *t.share(variants)):
        vectors = [t.sample((n,), "special", other=i) for i, n in enumerate(sizes)]
        yield t.call(topic, *vectors, **keywords)
    if t.leads:
        yield t.call("layouts", t.sample((3,)).laid_out("strided"), t.sample((2,)))
        yield t.call("no-arrays")


@case("asarray", dt.ALL)
def asarray(t: Context) -> Calls:
    x = t.sample((3, 5), "special")
    yield t.call("array", x)
    yield t.call("array", x, dtype=DType(t.dtype), device=DEVICE)
    for view in t.views(x):
        yield t.call("layouts", view, copy=True)
    yield typed(t, "sequence", x.values.tolist())
    for number in scalars_for(t.dtype):
        yield typed(t, "scalar", number)
    sequences: list[Any] = [[], [[], []], (True, False)]
    for values in t.share(sequences):
        yield typed(t, "sequence", values).expect(copied(values, t.dtype))
    for copy in (True, False, None):
        yield copies(t, f"xp.asarray(x, copy={copy})", copy)
    for shape in t.share([(), (3,)]):
        yield copies(t, "xp.asarray(x, copy=True)", True, shape=shape)
    yield copies(t, f"xp.asarray(x, dtype=xp.{t.dtype}, copy=True)", True)


@case("asarray", [pair for pair in dt.pairs(dt.ALL) if dt.promote(*pair) == pair[1]])
def asarray_promotion(t: Context) -> Calls:
    x, dtype = t.sample((3, 5), "limits"), DType(t.dtypes[1])
    yield t.call("promotion", x, dtype=dtype)
    if t.dtypes in (("int8", "int16"), ("float32", "float64")):
        yield t.call("copy-needed", x, dtype=dtype, copy=False).expect(raises(ValueError))


@case("asarray")
def asarray_defaults(t: Context) -> Calls:
    mixtures: list[Any] = [
        [True, False],
        [True, 2],
        [1, -2],
        [1, 0.1],
        [True, 0.5],
        [1, 0.1, 3j],
        [False, 1j],
    ]
    for values in (True, 2**24 + 1, -0.1, 0.1 - 2j, *mixtures, [[1, 2], [3, 4.5]], ((1,), (2,))):
        yield t.call("default-dtype", values, **t.placed)
    yield t.call("device", [1, 2], device=DEVICE)
    yield t.call("copy-needed", [1, 2], copy=False, **t.placed).expect(raises(ValueError))
    for code, dtype in (("f", "float32"), ("h", "int16")):
        call = t.call("buffer", Source(f"array({code!r}, [1, -2, 3, 4])"), **t.placed)
        yield call.expect(exactly([1, -2, 3, 4], dtype), eager_only=True)
    if t.target.on_cpu:
        source = (
            "b = array('f', [1, 2])\ny = xp.asarray(b, dtype=xp.float32, copy=True)\nb[0] = 5\ny"
        )
        yield t.code("buffer-copy", source).expect(exactly([1, 2], "float32"), eager_only=True)


@case("from_dlpack", dt.ALL)
def from_dlpack(t: Context) -> Calls:
    x = t.sample((3, 5), "special")
    yield t.call("values", x)
    for shape in t.share([(), (2, 0), HIGH_RANK]):
        yield t.call("shapes", t.sample(shape))
    for view in t.views(x):
        if view.layout != "reversed":  # DLPack consumers may refuse negative strides.
            yield t.call("layouts", view)
    if t.target.on_cpu and t.dtype != "bfloat16":
        foreign = t.call("foreign", Source(f"np.array([1, 0, 1], np.{t.dtype})"))
        yield foreign.expect(exactly([1, 0, 1], t.dtype), needs="export")
    if t.has("copy") and t.leads:
        yield t.call("device", x, device=DEVICE)
        for copy in (True, False, None):
            yield copies(t, f"xp.from_dlpack(x, copy={copy})", copy, needs="export")


@case("asarray from_dlpack", ["float32", "float64", "int32", "int64"])
def much_data(t: Context) -> Calls:
    """A library may move a long array by another route than a short one."""
    for length in (MEDIUM, LONG, HUGE):
        step = dt.limits(t.dtype)[1] // length if t.dtype in dt.INTEGER else 0.1
        host = f"(np.arange({length}, dtype=np.int64) * {step}).astype(np.{t.dtype})"
        values = (np.arange(length, dtype=np.int64) * step).astype(t.dtype)
        expected = copied(values, t.dtype)
        yield t.call("long-array", t.sample((length,), "special")).expect(isolated=True)
        if t.function == "asarray":
            call = t.call("long-buffer", Source(host), **t.placed)
            yield call.expect(expected, eager_only=True, isolated=True)
            call = typed(t, "long-sequence", Source(f"[{host}.tolist()]"))
            yield call.expect(copied([values], t.dtype), eager_only=True, isolated=True)
        elif t.target.on_cpu:
            yield t.call("long-foreign", Source(host)).expect(
                expected, needs="export", isolated=True
            )
        if t.leads and t.has("copy"):
            source = f"xp.{t.function}(x, copy=True)"
            if t.function == "asarray":
                call = copies(t, source, True, shape=(length,))
            else:
                call = copies(t, source, True, shape=(length,), needs="export")
            yield replace(call, topic="long-copy", isolated=True)

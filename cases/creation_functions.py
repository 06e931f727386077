"""Functions that make arrays."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from xcompat.authoring import (
    DEVICE,
    Array,
    Call,
    Calls,
    Context,
    DType,
    Shape,
    Source,
    case,
    close_to,
    exactly,
    raises,
    returns,
    rule,
    several,
)
from xcompat.authoring.patterns import HIGH_RANK, copies, gathered, on, scalars_for, varied
from xcompat.inputs.samples import LONG
from xcompat.judge.claims import Returns
from xcompat.standard import dtypes as dt

SHAPES: list[tuple[str, Any]] = [
    ("rank-0", ()),
    ("integer-shape", 5),
    ("empty", (2, 0, 3)),
    ("empty", 0),
    ("high-rank", HIGH_RANK),
    ("long", (LONG,)),
]


def default_for(t: Context, *numbers: Any) -> str:
    """The dtype that the standard infers from Python scalars."""
    kinds = {type(number) for number in numbers}
    order = {complex: t.defaults.complex, float: t.defaults.real, int: t.defaults.integer}
    return next((dtype for kind, dtype in order.items() if kind in kinds), "bool")


def filled(t: Context, shape: Any, dtype: str, *value: Any) -> Returns:
    shape = (shape,) if isinstance(shape, int) else shape
    if "empty" in t.function:
        return returns(dtype, shape)
    number = value[0] if value else int("ones" in t.function)
    return gathered(t.array(number, dtype), np.zeros(shape, int))


@case("empty full ones zeros", dt.ALL)
def constant(t: Context) -> Calls:
    fills = [[value] for value in scalars_for(t.dtype)] if t.function == "full" else [[]]
    for topic, shape, fill in (
        *(("values", (2, 3), fill) for fill in fills),
        *((topic, shape, fills[0]) for topic, shape in t.share(SHAPES)),
    ):
        call = t.call(topic, shape, *fill, dtype=DType(t.dtype), **t.placed)
        yield call.expect(filled(t, shape, t.dtype, *fill))


@case("empty full ones zeros")
def constant_defaults(t: Context) -> Calls:
    fills: list[list[Any]] = [[True], [2**24 + 1], [0], [2.0], [0.1], [0.1 - 2j]]
    for fill in fills if t.function == "full" else [[]]:
        dtype = default_for(t, *fill) if fill else t.defaults.real
        expected = filled(t, (2, 3), dtype, *fill)
        yield t.call("default-dtype", (2, 3), *fill, **t.placed).expect(expected)
    named = {"fill_value": fill[0]} if fill else {}
    yield t.call("keywords", shape=(2, 3), **named, dtype=None, device=DEVICE).expect(expected)


@case("empty_like full_like ones_like zeros_like", dt.ALL)
def like(t: Context) -> Calls:
    fills = [[value] for value in scalars_for(t.dtype)] if t.function == "full_like" else [[]]
    x = t.sample((3, 5), "special")
    for fill in fills:
        yield t.call("values", x, *fill).expect(filled(t, x.shape, t.dtype, *fill))
    shapes = [(topic, shape) for topic, shape in SHAPES if isinstance(shape, tuple)]
    others = [(topic, t.sample(shape)) for topic, shape in t.share(shapes)]
    for topic, y in (*others, *(("layouts", view) for view in t.views(x))):
        yield t.call(topic, y, *fills[0]).expect(filled(t, y.shape, t.dtype, *fills[0]))
    source = t.sample((3, 5), dtype="int16" if t.dtype == "float32" else "float32")
    call = t.call("dtype", source, *fills[0], dtype=DType(t.dtype), device=DEVICE)
    yield call.expect(filled(t, x.shape, t.dtype, *fills[0]))


def stepped(start: Any, stop: Any = None, step: Any = 1) -> list[Any]:
    start, stop = (0, start) if stop is None else (start, stop)
    count = math.ceil((Fraction(stop) - Fraction(start)) / Fraction(step))
    return [start + i * step for i in range(count)]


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
        ranges += [("large", (high // 300, high // 300 + 11, 3))] * (high > 2**53)
        ranges += [("wide-step", (0, high, high // 4 + 1))]
    else:
        ranges += [("fractions", (-1.0, 0.6, 0.25)), ("fractions", (1.5, -0.25, -0.25))]
    for topic, args in ranges:
        call = t.call(topic, *args, dtype=DType(t.dtype), **t.placed)
        yield call.expect(exactly(stepped(*args), t.dtype, signed=False))
    if t.dtype in ("float32", "float64"):
        for topic, stop in (("inexact-step", 2.05), ("long", 415.95)):
            want = stepped(0.1, stop, 0.1)
            call = t.call(topic, 0.1, stop, 0.1, dtype=DType(t.dtype), **t.placed)
            yield call.expect(close_to(want, t.dtype, scale=stop))


@case("arange")
def arange_defaults(t: Context) -> Calls:
    for args in ((4,), (-3, 4, 2), (4.0,), (1, 4.0), (0, 2, 0.5), (-1.0, 3), (0, -7, -2), (LONG,)):
        expected = exactly(stepped(*args), default_for(t, *args), signed=False)
        yield t.call("default-dtype", *args, **t.placed).expect(expected)
    expected = exactly([1, 3, 5], t.defaults.integer)
    yield t.call("keywords", 1, stop=6, step=2, device=DEVICE).expect(expected)
    yield t.call("step-without-stop", 6, step=2, **t.placed).expect(
        exactly([0, 2, 4], t.defaults.integer)
    )


def spaced(t: Context, topic: str, start: Any, stop: Any, num: int, **keywords: Any) -> Call:
    dtype = t.dtypes[0] if t.dtypes else default_for(t, start, stop, 0.0)
    steps = max(num - keywords.get("endpoint", True), 1)
    want = [(start * (steps - i) + stop * i) / steps for i in range(num)]
    expected = close_to(want, dtype, scale=max(abs(start), abs(stop)))
    keywords |= {"dtype": DType(dtype)} if t.dtypes else {}
    return t.call(topic, start, stop, num, **{**keywords, **t.placed}).expect(expected)


@case("linspace", dt.FLOATING)
def linspace(t: Context) -> Calls:
    far = dt.FORMATS[t.dtype].max / 64
    for start, stop in ((0.1, 2.3), (5, -3), (2.0, 2.0), (-far, far / 3), (1e-3, 3e-3)):
        yield spaced(t, "values", start, stop, 7)
    yield spaced(t, "no-endpoint", -1.0, 2.5, 7, endpoint=False)
    for num, endpoint in t.share([(0, True), (1, True), (1, False), (2, True), (LONG, True)]):
        yield spaced(t, "lengths", 1.0, 3.0, num, endpoint=endpoint)
    if t.dtype in dt.COMPLEX:
        yield spaced(t, "complex", 1 - 2j, -3 + 0.5j, 7)
        yield spaced(t, "complex", 1.0, 4j, 7, endpoint=False)
    # The interval is closed, so both its ends are there exactly.
    for start, stop, num in ((0.1, 0.9, 7), (-0.3, 1.7, 50), (1e-3, -7.3, 7), (0.0, 1.0, 50)):
        ends = rule(t.array([start, stop]).wide, subject="result[[0, -1]]")
        call = t.call("endpoints", start, stop, num, dtype=DType(t.dtype), **t.placed)
        yield call.expect(returns(t.dtype, (num,), ends), level="should")


@case("linspace")
def linspace_defaults(t: Context) -> Calls:
    for start, stop in ((0, 3), (0.5, 2.0), (1j, 2), (1.0, 2 + 1j)):
        yield spaced(t, "default-dtype", start, stop, 7)
    expected = exactly([0, 1, 2], t.defaults.real, signed=False)
    yield t.call("keywords", 0, 2, num=3, device=DEVICE).expect(expected)


def identity(rows: int, columns: Any = None, *, k: int = 0) -> Any:
    row, column = np.indices((rows, rows if columns is None else columns))
    return column - row == k


@case("eye", dt.ALL)
def eye(t: Context) -> Calls:
    sizes: list[tuple[Any, int]] = [
        ((3,), 0),
        ((4, 2), -1),
        ((3, None), 2),
        ((2, 3), 5),
        ((3, 2), -4),
        ((0,), 0),
    ]
    for args, k in (((3, 4), 1), *t.share([*sizes, ((2, 0), 0), ((1,), 0), ((67,), -1)])):
        call = t.call("values", *args, k=k, dtype=DType(t.dtype), **t.placed)
        yield call.expect(exactly(identity(*args, k=k), t.dtype))


@case("eye")
def eye_defaults(t: Context) -> Calls:
    yield t.call("default-dtype", 3, **t.placed).expect(exactly(identity(3), t.defaults.real))
    yield t.call("device", 2, 3, device=DEVICE).expect(exactly(identity(2, 3), t.defaults.real))


@case("tril triu", dt.ALL)
def triangles(t: Context) -> Calls:
    def expect(x: Array, k: int = 0) -> Returns:
        row, column = np.indices(x.shape[-2:])
        kept = column - row <= k if t.function == "tril" else column - row >= k
        want = x.wide.copy()
        want[..., ~kept] = 0
        return exactly(want, x.dtype)

    yield from varied(
        t,
        expect,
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
    def call(topic: str, arrays: list[Array], **keywords: str) -> Call:
        axes = list(range(len(arrays)))
        if keywords.get("indexing", "xy") == "xy":
            axes[:2] = axes[:2][::-1]
        shape = tuple(arrays[axis].shape[0] for axis in axes)
        parts = [gathered(x, np.indices(shape)[axes[i]]) for i, x in enumerate(arrays)]
        expected = several(parts, or_list=t.version < "2025.12")
        return t.call(topic, *arrays, **keywords).expect(expected)

    variants: list[tuple[str, Shape, dict[str, str]]] = [
        ("ij", (2, 3), {"indexing": "ij"}),
        ("xy", (2, 3, 4), {"indexing": "xy"}),
        ("ij", (2, 3, 4), {"indexing": "ij"}),
        ("single", (3,), {}),
        ("empty", (2, 0), {}),
        ("xy", (2, 1, 3, 2), {}),
    ]
    for topic, sizes, keywords in (("values", (5, 3), {}), *t.share(variants)):
        yield call(
            topic, [t.sample((n,), "special", other=i) for i, n in enumerate(sizes)], **keywords
        )
    if t.leads:
        yield call("layouts", [t.sample((3,)).laid_out("strided"), t.sample((2,))])
        yield call("no-arrays", [])


@case("asarray", dt.ALL)
def asarray(t: Context) -> Calls:
    x = t.sample((3, 5), "special")
    yield t.call("array", x).expect(exactly(x.values, t.dtype))
    yield t.call("array", x, dtype=DType(t.dtype), device=DEVICE).expect(exactly(x.values, t.dtype))
    for view in t.views(x):
        yield t.call("layouts", view, copy=True).expect(exactly(view.values, t.dtype))
    values: Any
    for values in (
        x.values.tolist(),
        *scalars_for(t.dtype),
        *t.share([[], [[], []], (True, False)]),
    ):
        topic = "sequence" if isinstance(values, list | tuple) else "scalar"
        call = t.call(topic, values, dtype=DType(t.dtype), **t.placed)
        yield call.expect(exactly(t.array(values).values, t.dtype))
    for copy in (True, False, None):
        yield copies(t, f"xp.asarray(x, copy={copy})", copy)
    for shape in t.share([(), (3,)]):
        yield copies(t, "xp.asarray(x, copy=True)", True, shape=shape)
    yield copies(t, f"xp.asarray(x, dtype=xp.{t.dtype}, copy=True)", True)


@case("asarray", [pair for pair in dt.pairs(dt.ALL) if dt.promote(*pair) == pair[1]])
def asarray_promotion(t: Context) -> Calls:
    x, dtype = t.sample((3, 5), "limits"), t.dtypes[1]
    yield t.call("promotion", x, dtype=DType(dtype)).expect(exactly(x.values, dtype))
    if t.dtypes in (("int8", "int16"), ("float32", "float64")):
        call = t.call("copy-needed", x, dtype=DType(dtype), copy=False)
        yield call.expect(raises(ValueError))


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
        dtype = default_for(t, *np.array(values, object).ravel())
        yield t.call("default-dtype", values, **t.placed).expect(
            exactly(t.array(values, dtype).values, dtype)
        )
    yield t.call("device", [1, 2], device=DEVICE).expect(exactly([1, 2], t.defaults.integer))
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
    def call(topic: str, x: Array, **keywords: Any) -> Call:
        made = t.call(topic, x, **keywords)
        return made.expect(exactly(x.values, t.dtype), needs="export", eager_only=True)

    x = t.sample((3, 5), "special")
    yield call("values", x)
    for shape in t.share([(), (2, 0), HIGH_RANK]):
        yield call("shapes", t.sample(shape))
    for view in t.views(x):
        if view.layout != "reversed":  # DLPack consumers may refuse negative strides.
            yield call("layouts", view)
    if t.target.on_cpu and t.dtype != "bfloat16":
        foreign = t.call("foreign", Source(f"np.array([1, 0, 1], np.{t.dtype})"))
        yield foreign.expect(exactly([1, 0, 1], t.dtype), needs="export", eager_only=True)
    if t.has("copy") and t.leads:
        yield call("device", x, device=DEVICE)
        for copy in (True, False, None):
            yield copies(t, f"xp.from_dlpack(x, copy={copy})", copy)

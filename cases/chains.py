"""Short chains of calls, for compilers, which fuse, reorder and simplify across them.

A chain is filed under its last function, at level `extra`. It calls several functions, so it runs
only on libraries that have a compiler. Its data is exact in every dtype and stays so through
every step, so extra precision inside a fused kernel changes nothing.
"""

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from xcompat.authoring import Array, Call, Calls, Context, Shape, case, exactly
from xcompat.authoring.patterns import along, reduced
from xcompat.inputs.floats import round_to
from xcompat.inputs.samples import MEDIUM, shuffled
from xcompat.judge.claims import Returns
from xcompat.reference import positions, reductions
from xcompat.standard import dtypes as dt

SHAPE = (4, 6)
VIEWS = {
    "transposed": ("x.T", positions.transpose(SHAPE)),
    "sliced": ("x[1:, ::2]", positions.basic_index(SHAPE, np.s_[1:, ::2])),
    "flipped": ("xp.flip(x, axis=1)", positions.flip(SHAPE, 1)),
    "reshaped": ("xp.reshape(x.T, (4, 6))", positions.transpose(SHAPE).reshape(SHAPE)),
    "broadcast": ("xp.broadcast_to(x[1:2, :], (4, 6))", positions.broadcast((6,), SHAPE) + 6),
}
POINTWISE: list[tuple[str, Callable[[Any], Any]]] = [
    ("{} * 2", lambda v: v * 2),
    ("3 - {}", lambda v: 3 - v),
    ("xp.abs({})", np.abs),
]
ENDS: dict[str, Callable[[list[Any]], Any]] = {
    "sum": reductions.total,
    "max": max,
    "min": min,
    "argmax": lambda row: row.index(max(row)),
    "argmin": lambda row: row.index(min(row)),
    "cumulative_sum": reductions.running_totals,
    "sort": sorted,
}


def chain(t: Context, topic: str, source: str, expected: Returns, **inputs: Array) -> Call:
    call = t.code(f"chain-{topic}", source, **inputs)
    return call.expect(expected, level="extra", needs="other functions")


def finished(t: Context, x: Array, axis: Any) -> Returns:
    end = ENDS[t.function]
    want = (
        along(end, x, axis) if t.function in ("cumulative_sum", "sort") else reduced(end, x, axis)
    )
    dtype = dt.accumulated(x.dtype, t.defaults) if "sum" in t.function else x.dtype
    return exactly(want, t.defaults.indexing if "arg" in t.function else dtype, signed=False)


@case(ENDS, ["float32", "int32", "float16"])
def view_pointwise_reduction(t: Context) -> Calls:
    x = t.array(np.reshape(shuffled(list(range(-9, 15)), t.key), SHAPE))
    axes = (0, 1) if t.function in ("cumulative_sum", "sort") else (None, 0, 1)
    combinations = enumerate(itertools.product(VIEWS.items(), axes))
    for i, ((name, (view, at)), axis) in t.share(combinations) if t.target.compilable else ():
        template, apply = POINTWISE[(i + i // 3) % len(POINTWISE)]
        middle = t.array(apply(x.pick(at).wide))
        source = f"xp.{t.function}({template.format(view)}, axis={axis})"
        yield chain(t, name, source, finished(t, middle, axis), x=x)


@case("sum max argmax argmin", ["float32", "int8"])
def tiled_transpose(t: Context) -> Calls:
    """Both axes are longer than a vector, so that a transpose is done in tiles, with edges."""
    x = t.sample((19, 35), "small")
    middle = t.array(3 - x.pick(positions.transpose(x.shape)).wide)
    for axis in (None, 0, 1) if t.target.compilable else ():
        source = f"xp.{t.function}(3 - x.T, axis={axis})"
        yield chain(t, "tiled", source, finished(t, middle, axis), x=x)


@case("subtract", ["float32", "int8", "float16"])
def two_views_of_one_array(t: Context) -> Calls:
    x = t.sample((19, 19), "small")
    views = {
        "transposed": ("x.T", positions.transpose(x.shape)),
        "rolled": ("xp.roll(x, -21, axis=1)", positions.roll(x.shape, -21, 1)),
        "joined": ("xp.concat([x[:, 5:], x[:, :5]], axis=1)", positions.roll(x.shape, -5, 1)),
    }
    for name, (view, at) in views.items() if t.target.compilable else ():
        expected = exactly(x.pick(at).wide - 2 * x.wide, t.dtype, signed=False)
        yield chain(t, name, f"xp.subtract({view}, x * 2)", expected, x=x)
        # The view is of a result that is then changed in place, so it has to be read first.
        source = f"x = x * 2\ny = {view} + 1\nx += y\nxp.subtract(x, y)"
        yield chain(t, f"{name}-in-place", source, exactly(2 * x.wide, t.dtype, signed=False), x=x)


@case("sum max", ["float32", "float64"])
def product_then_reduction(t: Context) -> Calls:
    """From 4096 elements, a compiler may give a fused reduction to another kernel."""
    shapes: list[Shape] = [(2, 1, 4, 2, 8, 4, 8), (8, 8, 1, 4, 1, 16)]
    combinations = [(shape, axis) for shape in shapes for axis in range(len(shape))]
    for shape, axis in t.share(combinations) if t.target.compilable else ():
        a, b = t.sample(shape, "small"), t.sample(shape, "small", other=1)
        expected = finished(t, t.array(a.wide * b.wide), axis)
        source = f"xp.{t.function}(a * b, axis={axis})"
        yield chain(t, f"product-rank-{len(shape)}-axis-{axis}", source, expected, a=a, b=b)


@case("astype", ["float32", "float64", "int32"])
def cast_round_trip(t: Context) -> Calls:
    """A compiler may skip a trip through a narrower float; through any other dtype it may not."""
    x = t.array(np.abs(t.sample((MEDIUM,), "sparse").wide))
    for middle in ("bool", "uint8", "int32", "float32", "float16") if t.target.compilable else ():
        if middle in dt.FLOATING:
            expected = exactly(round_to(x.wide.astype(float), middle), t.dtype)
            expected.rules[0].also = (x.wide,)
        else:
            convert = bool if middle == "bool" else int
            expected = exactly([convert(v) for v in x.values.tolist()], t.dtype)
        if middle != t.dtype:
            source = f"xp.astype(xp.astype(x, xp.{middle}), xp.{t.dtype})"
            yield chain(t, f"through-{middle}", source, expected, x=x)


@case("add subtract multiply divide", ["float32", "float64"])
def constants_in_the_graph(t: Context) -> Calls:
    """Adding zeros is not nothing: it can change the sign of zero, the dtype and the shape."""
    if not t.target.compilable:
        return
    x = t.array([math.nan, -0.0, math.inf, 0.0, -1.0, 2.5, -math.inf, 0.5] * 2)
    apply = getattr(np, t.function)
    for name, value in (("zeros", 0.0), ("ones", 1.0)):
        constant = f"xp.{name}_like(x)"
        for source, want in (
            (f"xp.{t.function}(x, {constant})", apply(x.wide, value)),
            (f"xp.{t.function}({constant}, x)", apply(value, x.wide)),
        ):
            yield chain(t, name, source, exactly(round_to(want, t.dtype), t.dtype), x=x)
    y, name = t.sample((4,), "small"), "zeros" if t.function in ("add", "subtract") else "ones"
    wider = dt.complex_of(t.dtype)
    for topic, shape, dtype in (("shape", (3, 4), t.dtype), ("dtype", (4,), wider)):
        source = f"xp.{t.function}(x, xp.{name}({shape}, dtype=xp.{dtype}, device=device))"
        want = y.pick(positions.broadcast(y.shape, shape)).wide
        yield chain(t, f"{name}-{topic}", source, exactly(want, dtype, signed=False), x=y)
    source = f"y = xp.{t.function}(x, xp.{name}_like(x))\ny += 1\ny + x"
    yield chain(t, "no-alias", source, exactly(2 * y.wide + 1, t.dtype), x=y)
    source = f"xp.{t.function}(-x, -x)"
    yield chain(t, "with-itself", source, exactly(apply(-x.wide, -x.wide), t.dtype), x=x)


@case("cumulative_sum sum", ["float32", "int8", "bool"])
def reduction_of_a_constant(t: Context) -> Calls:
    if t.target.compilable:
        dtype = "int32" if t.dtype == "bool" else t.dtype
        x, fill = t.sample((3, 5), "small", dtype), {"float32": 1.5, "int8": 100}.get(t.dtype, 1)
        made = f"xp.astype(x == x, xp.{dtype})" if t.dtype == "bool" else f"xp.full_like(x, {fill})"
        expected = finished(t, t.array(np.full(x.shape, fill), dtype), 1)
        yield chain(t, "constant", f"xp.{t.function}({made}, axis=1)", expected, x=x)

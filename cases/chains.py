"""Short chains of calls, for compilers, which fuse, reorder and simplify across them.

A chain is filed under its last function, at level `extra`. It calls several functions, so it runs
only on libraries that have a compiler. Its data is exact in every dtype and stays so through
every step, so extra precision inside a fused kernel changes nothing.
"""

import itertools
import math

import numpy as np

from xcompat.authoring import (
    MEDIUM,
    Array,
    Call,
    Calls,
    Context,
    Shape,
    case,
    returns,
    rule,
    shuffled,
)
from xcompat.authoring import dtypes as dt

VIEWS = {
    "transposed": "x.T",
    "sliced": "x[1:, ::2]",
    "flipped": "xp.flip(x, axis=1)",
    "reshaped": "xp.reshape(x.T, (4, 6))",
    "broadcast": "xp.broadcast_to(x[1:2, :], (4, 6))",
}
POINTWISE = ["{} * 2", "3 - {}", "xp.abs({})"]


def chain(t: Context, topic: str, source: str, **inputs: Array) -> Call:
    call = t.code(f"chain-{topic}", source, **inputs)
    return call.expect(level="extra", needs="other functions", isolated=True)


@case("sum max min argmax argmin cumulative_sum sort", ["float32", "int32", "float16"])
def view_pointwise_reduction(t: Context) -> Calls:
    if not t.target.compilable:
        return
    x = t.array(np.reshape(shuffled(list(range(-9, 15)), t.key), (4, 6)))
    axes = (0, 1) if t.function in ("cumulative_sum", "sort") else (None, 0, 1)
    for i, (name, axis) in t.share(enumerate(itertools.product(VIEWS, axes))):
        middle = POINTWISE[(i + i // 3) % len(POINTWISE)].format(VIEWS[name])
        yield chain(t, name, f"xp.{t.function}({middle}, axis={axis})", x=x)


@case("sum max argmax argmin", ["float32", "int8"])
def tiled_transpose(t: Context) -> Calls:
    """Both axes are longer than a vector, so that a transpose is done in tiles, with edges."""
    if not t.target.compilable:
        return
    for axis in (None, 0, 1):
        source = f"xp.{t.function}(3 - x.T, axis={axis})"
        yield chain(t, "tiled", source, x=t.sample((19, 35), "small"))


@case("subtract", ["float32", "int8", "float16"])
def two_views_of_one_array(t: Context) -> Calls:
    if not t.target.compilable:
        return
    x = t.sample((19, 19), "small")
    views = {
        "transposed": "x.T",
        "rolled": "xp.roll(x, -21, axis=1)",
        "joined": "xp.concat([x[:, 5:], x[:, :5]], axis=1)",
    }
    for name, view in views.items():
        yield chain(t, name, f"xp.subtract({view}, x * 2)", x=x)
        # The view is of a result that is then changed in place, so it has to be read first.
        source = f"x = x * 2\ny = {view} + 1\nx += y\nxp.subtract(x, y)"
        yield chain(t, f"{name}-in-place", source, x=x)


@case("sum max", ["float32", "float64"])
def product_then_reduction(t: Context) -> Calls:
    """From 4096 elements, a compiler may give a fused reduction to another kernel."""
    if not t.target.compilable:
        return
    shapes: list[Shape] = [(2, 1, 4, 2, 8, 4, 8), (8, 8, 1, 4, 1, 16)]
    combinations = [(shape, axis) for shape in shapes for axis in range(len(shape))]
    for shape, axis in t.share(combinations):
        a, b = t.sample(shape, "small"), t.sample(shape, "small", other=1)
        source = f"xp.{t.function}(a * b, axis={axis})"
        yield chain(t, f"product-rank-{len(shape)}-axis-{axis}", source, a=a, b=b)


@case("astype", ["float32", "float64", "int32"])
def cast_round_trip(t: Context) -> Calls:
    """A compiler may skip a trip through a narrower float; through any other dtype it may not."""
    if not t.target.compilable:
        return
    x = t.array(np.abs(t.sample((MEDIUM,), "sparse").wide))
    for middle in ("bool", "uint8", "int32", "float32", "float16"):
        if middle != t.dtype:
            source = f"xp.astype(xp.astype(x, xp.{middle}), xp.{t.dtype})"
            call = chain(t, f"through-{middle}", source, x=x)
            if middle in dt.FLOATING:
                rounded = t.array(t.array(x.values, middle).values)
                call.expected = returns(t.dtype, x.shape, rule(rounded.wide, also=[x.wide]))
            yield call


@case("add subtract multiply divide", ["float32", "float64"])
def constants_in_the_graph(t: Context) -> Calls:
    """Adding zeros is not nothing: it can change the sign of zero, the dtype and the shape."""
    if not t.target.compilable:
        return
    f = f"xp.{t.function}"
    x = t.array([math.nan, -0.0, math.inf, 0.0, -1.0, 2.5, -math.inf, 0.5] * 2)
    for name in ("zeros", "ones"):
        yield chain(t, name, f"{f}(x, xp.{name}_like(x))", x=x)
        yield chain(t, name, f"{f}(xp.{name}_like(x), x)", x=x)
    y, name = t.sample((4,), "small"), "zeros" if t.function in ("add", "subtract") else "ones"
    wider = dt.complex_of(t.dtype)
    for topic, shape, dtype in (("shape", (3, 4), t.dtype), ("dtype", (4,), wider)):
        source = f"{f}(x, xp.{name}({shape}, dtype=xp.{dtype}, device=device))"
        yield chain(t, f"{name}-{topic}", source, x=y)
    yield chain(t, "no-alias", f"y = {f}(x, xp.{name}_like(x))\ny += 1\ny + x", x=y)
    yield chain(t, "with-itself", f"{f}(-x, -x)", x=x)


@case("cumulative_sum sum", ["float32", "int8", "bool"])
def reduction_of_a_constant(t: Context) -> Calls:
    if not t.target.compilable:
        return
    made = {
        "float32": "xp.full_like(x, 1.5)",
        "int8": "xp.full_like(x, 100)",
        "bool": "xp.astype(x == x, xp.int32)",
    }[t.dtype]
    x = t.sample((3, 5), "small", "int32" if t.dtype == "bool" else t.dtype)
    yield chain(t, "constant", f"xp.{t.function}({made}, axis=1)", x=x)

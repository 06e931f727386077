"""The functions that only move elements."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from xcompat.inputs.arrays import Array, Shape, array
from xcompat.judge.claims import Equals, Returns, copied, equals, several
from xcompat.operations.common import (
    broadcast_shape,
    by_axes,
    gathered,
    promoted,
    require_axes,
    require_dtype,
    require_writable,
    tuple_of,
)
from xcompat.operations.draw import OMITTED, POSITIVE_RANKS, Draw, arguments
from xcompat.operations.record import Arguments, Standard, operation, require
from xcompat.reference import positions
from xcompat.reference.positions import Axes
from xcompat.standard import dtypes as dt

_MOST_PARTS = 512


def _with_ones(draw: Draw, shape: Shape) -> Shape:
    """A shape that broadcasts to ``shape``."""
    options = {"same": shape}
    if shape:
        options |= {"fewer axes": shape[1:], "last": (*shape[:-1], 1), "first": (1, *shape[1:])}
        options["0-d"] = ()
    return draw.choose("broadcast", options)


def _broadcast_to_arguments(draw: Draw) -> Arguments:
    shape = draw.shape()
    return arguments(draw.array(_with_ones(draw, shape)), shape)


@operation("broadcast_to", dt.ALL, _broadcast_to_arguments, view=True)
def broadcast_to(standard: Standard, x: Array, /, shape: Shape) -> Returns:
    require(broadcast_shape(x.shape, shape) == shape, "x does not broadcast to the shape")
    require_writable(math.prod(shape))
    return gathered(x, positions.broadcast(x.shape, shape))


def _broadcast_arrays_arguments(draw: Draw) -> Arguments:
    shape = draw.shape()
    x = draw.array(_with_ones(draw, shape))
    other = draw.beside(x, draw.sample(shape, dtype=draw.other_dtype(), other=1))
    counts = {"two": [], "three": [draw.sample((1,) * (len(shape) + 1))]}
    rest = draw.choose("count", counts, more={"0-d third": [draw.sample((), dtype=other.dtype)]})
    return arguments(*draw.in_order(draw.choose("side", ["right"], more=["left"]), x, other), *rest)


@operation("broadcast_arrays", dt.ALL, _broadcast_arrays_arguments, promotes=True, view=True)
def broadcast_arrays(standard: Standard, *arrays: Array) -> Returns:
    shape = broadcast_shape(*(x.shape for x in arrays))
    return tuple_of([gathered(x, positions.broadcast(x.shape, shape)) for x in arrays], standard)


def _broadcast_shapes_arguments(draw: Draw) -> Arguments:
    shape = draw.shape()
    shapes = [_with_ones(draw, shape), shape, (1,) * (len(shape) + 1)]
    return arguments(*shapes[: draw.choose("count", (2, 1, 3))])


@operation("broadcast_shapes", (), _broadcast_shapes_arguments)
def broadcast_shapes(standard: Standard, *shapes: Shape) -> Equals:
    return equals(broadcast_shape(*shapes))


def _parts(draw: Draw, x: Array, other_shape: Shape) -> Any:
    """The list or tuple of arrays to join, which starts with ``x``."""
    many = ["many"] if x.size < 30 else []  # Some libraries join them in steps.
    count = draw.choose("count", ("two", "one", "three"), more=many)
    if count == "one":
        return [x]
    other = draw.beside(x, draw.sample(other_shape, "special", draw.other_dtype(), other=1))
    others = [draw.sample(x.shape, other=2)]
    if count == "many":
        others = [*others, *others * 32]
    first, last = draw.in_order(draw.choose("side", ["right"], more=["left"]), x, other)
    return [first, last] if count == "two" else (first, *others, last)


def _concat_arguments(draw: Draw) -> Arguments:
    x = draw.array(draw.shape(POSITIVE_RANKS))
    axis = draw.axis(x.ndim, omitted=OMITTED, flattened=None)
    at = 0 if axis in (OMITTED, None) else axis % x.ndim
    length = draw.choose("other length", {"same": x.shape[at], "other": 2, "empty": 0})
    return arguments(_parts(draw, x, (*x.shape[:at], length, *x.shape[at + 1 :])), axis=axis)


def _joined(arrays: Sequence[Array], shapes: list[Shape], axis: int | None) -> Returns:
    dtype = promoted(*(x.dtype for x in arrays))
    flat = np.concatenate([array(x.values, dtype).values.ravel() for x in arrays])
    return copied(flat[positions.concat(shapes, axis)], dtype)


@operation("concat", dt.ALL, _concat_arguments, promotes=True)
def concat(standard: Standard, arrays: Sequence[Array], /, *, axis: int | None = 0) -> Returns:
    require(arrays, "there has to be an array")
    if axis is not None:
        require_axes(axis, arrays[0].ndim)
        at = axis % arrays[0].ndim
        rests = {(x.ndim, x.shape[:at], x.shape[at + 1 :]) for x in arrays}
        require(len(rests) == 1, "the shapes may differ only along the axis")
    return _joined(arrays, [x.shape for x in arrays], axis)


def _stack_arguments(draw: Draw) -> Arguments:
    x = draw.array(draw.shape())
    axis = draw.axis(x.ndim + 1, omitted=OMITTED)
    return arguments(_parts(draw, x, x.shape), axis=axis)


@operation("stack", dt.ALL, _stack_arguments, promotes=True)
def stack(standard: Standard, arrays: Sequence[Array], /, *, axis: int = 0) -> Returns:
    require(len({x.shape for x in arrays}) == 1, "the arrays have to be of one shape")
    require_axes(axis, arrays[0].ndim + 1)
    shape = positions.expand_dims(arrays[0].shape, axis).shape
    return _joined(arrays, [shape] * len(arrays), axis)


def _expand_dims_arguments(draw: Draw) -> Arguments:
    x = draw.array(draw.shape())
    if draw.version < "2025.12":
        return arguments(x, axis=draw.axis(x.ndim + 1))
    more = {"descending": (x.ndim + 1, 0), "from the end": (-2, -1), "three": (1, -1, 0)}
    if x.ndim > 1:
        more |= {"inner descending": (2, 0), "inner mixed": (-3, 2 if x.ndim != 3 else 1)}
    return arguments(x, axis=draw.axis(x.ndim + 1, "axis", more, tuple=(-1, 0)))


@operation("expand_dims", dt.ALL, _expand_dims_arguments, view=True)
def expand_dims(standard: Standard, x: Array, /, axis: int | tuple[int, ...]) -> Returns:
    require(isinstance(axis, int) or standard.version >= "2025.12", "a tuple of axes is newer")
    require_axes(axis, x.ndim + (1 if isinstance(axis, int) else len(axis)))
    return by_axes(gathered(x, positions.expand_dims(x.shape, axis)), axis)


def _flip_arguments(draw: Draw) -> Arguments:
    x = draw.array(draw.shape())
    return arguments(x, axis=draw.axes(x.ndim))


@operation("flip", dt.ALL, _flip_arguments, view=True)
def flip(standard: Standard, x: Array, /, *, axis: Axes = None) -> Returns:
    require_axes(axis, x.ndim)
    return by_axes(gathered(x, positions.flip(x.shape, axis)), axis)


def _moveaxis_arguments(draw: Draw) -> Arguments:
    x = draw.array(draw.shape(POSITIVE_RANKS))
    tuples = {"tuple": (0, -1)} if x.ndim > 1 else {}
    more = {"neighbours": (0, 1), "three": (2, 0, 1)} if x.ndim > 2 else {}
    source = draw.axis(x.ndim, "source", more, **tuples)
    if isinstance(source, tuple):
        orders = {"front": (1, 0, 2), "back reversed": (-1, -2, -3), "back": (-2, -1, -3)}
        further = {"apart": (-1, 0, 1), "shifted": (1, 2, 0)} if x.ndim > 2 else {}
        return arguments(
            x, source, draw.option("destinations", orders, more=further)[: len(source)]
        )
    return arguments(x, source, draw.axis(x.ndim, "destination"))


@operation("moveaxis", dt.ALL, _moveaxis_arguments, view=True)
def moveaxis(standard: Standard, x: Array, source: Axes, destination: Axes, /) -> Returns:
    require_axes(source, x.ndim)
    require_axes(destination, x.ndim)
    return by_axes(gathered(x, positions.moveaxis(x.shape, source, destination)), source)


def _permute_dims_arguments(draw: Draw) -> Arguments:
    x = draw.array(draw.shape())
    axes = tuple(range(x.ndim))
    orders = {"reversed": axes[::-1], "same": axes, "rotated": axes[1:] + axes[:1]}
    if draw.version >= "2025.12":
        orders["negative"] = tuple(axis - x.ndim for axis in axes[-1:] + axes[:-1])
    more = {
        "first two swapped": axes[1::-1] + axes[2:],
        "last two swapped": axes[:-2] + axes[:-3:-1],
    }
    return arguments(x, draw.option("axes", orders, more=more if x.ndim > 2 else {}))


@operation("permute_dims", dt.ALL, _permute_dims_arguments, view=True)
def permute_dims(standard: Standard, x: Array, /, axes: tuple[int, ...]) -> Returns:
    require_axes(axes, x.ndim)
    require(len(axes) == x.ndim, "the axes have to be a permutation")
    require(min(axes, default=0) >= 0 or standard.version >= "2025.12", "negative axes are newer")
    return gathered(x, positions.permute(x.shape, axes))


def _repeat_arguments(draw: Draw) -> Arguments:
    x = draw.array(draw.shape())
    axis = draw.axis(x.ndim, omitted=OMITTED)
    length = x.size if axis is OMITTED else x.shape[axis]
    counts: dict[str, Any] = {"array": (np.arange(length) + 2) % 3, "array of one": [2]}
    arrays = {label: array(values, draw.defaults.integer) for label, values in counts.items()}
    arrays["unsigned array"] = array(counts["array"], "uint32")
    # Their total is more than the dtype of the counts can hold.
    narrow = counts["array"] + np.where(np.arange(length) < 3, 100, 0)
    more: dict[str, Any] = {f"{dtype} array": array(narrow, dtype) for dtype in ("int8", "uint8")}
    repeats = draw.option("repeats", {"2": 2, "1": 1, "0": 0, **arrays}, more=more)
    if isinstance(repeats, Array):
        repeats = draw.laid_out(repeats, "layout of the counts", broadcast=False)
    return arguments(x, repeats, axis=axis)


@operation("repeat", dt.ALL, _repeat_arguments)
def repeat(
    standard: Standard, x: Array, repeats: int | Array, /, *, axis: int | None = None
) -> Returns:
    require_axes(axis, x.ndim)
    if not isinstance(repeats, Array):
        require(repeats >= 0, "a count is negative")
        require_writable(x.size * repeats)
        return gathered(x, positions.repeat(x.shape, repeats, axis))
    require_dtype(repeats, dt.INTEGER)
    length = x.size if axis is None else x.shape[axis]
    require(repeats.shape in ((1,), (length,)), "the counts do not match the axis")
    require((repeats.values >= 0).all(), "a count is negative")
    require_writable(int(x.size * repeats.values.mean()) if repeats.size else 0)
    expected = gathered(x, positions.repeat(x.shape, repeats.values.tolist(), axis))
    # Any library "may choose to omit support for repeats arrays", whatever it declares.
    return expected._replace(needs="array repeats")


def _reshape_arguments(draw: Draw) -> Arguments:
    x = draw.array(draw.shape())
    shapes = {"reversed": x.shape[::-1], "flat": (x.size,), "same": x.shape}
    shapes["more axes"] = (1, *x.shape, 1)
    if x.size:
        shapes |= {"inferred": (-1,), "partly inferred": (x.shape[-1] if x.shape else 1, -1)}
    never = [False] if x.layout == "contiguous" else []
    more: dict[str, Shape] = {"first inferred": (-1, *x.shape[1:2], 1)} if x.size else {}
    shape = draw.option("shape", shapes, more=more)
    return arguments(x, shape, copy=draw.keyword("copy", True, *never))


@operation("reshape", dt.ALL, _reshape_arguments, view=True)
def reshape(standard: Standard, x: Array, /, shape: Shape, *, copy: bool | None = None) -> Returns:
    require(min(shape, default=0) >= -1, "a length is negative")
    known = math.prod(n for n in shape if n != -1)
    fits = x.size == known if -1 not in shape else known and not x.size % known
    require(fits and shape.count(-1) < 2, "the shape does not fit the size")
    require(copy is not False or x.layout == "contiguous", "a view may need a copy")
    return gathered(x, positions.reshape(x.shape, shape))


def _roll_arguments(draw: Draw) -> Arguments:
    x = draw.array(draw.shape())
    axis = draw.axes(x.ndim, empty=False)
    shifts = {"1": 1, "negative": -2, "past the end": 29, "0": 0}
    shift = draw.option("shift", shifts, more={"far back": -2 * x.size - 1, "all the way": x.size})
    if isinstance(axis, tuple) and draw.option("shifts", ("each", "one")) == "each":
        return arguments(x, (shift, 1 - shift, 2)[: len(axis)], axis=axis)
    return arguments(x, shift, axis=axis)


@operation("roll", dt.ALL, _roll_arguments)
def roll(
    standard: Standard, x: Array, /, shift: int | tuple[int, ...], *, axis: Axes = None
) -> Returns:
    require_axes(axis, x.ndim)
    if isinstance(shift, tuple):
        require(isinstance(axis, tuple) and len(axis) == len(shift), "each shift needs an axis")
    return by_axes(gathered(x, positions.roll(x.shape, shift, axis)), axis)


def _squeeze_arguments(draw: Draw) -> Arguments:
    rest = draw.shape((0, 1, 2, 3))
    shape = (1, *rest[:1], 1, *rest[1:], 1)
    middle = len(rest[:1]) + 1
    axes = {"first": 0, "last": -1, "middle": middle, "tuple": (-1, 0), "all": (0, middle, -1)}
    x = draw.array(shape)
    more = {"inner negative": middle - len(shape), "in order": (0, middle), "no axes": ()}
    return arguments(x, axis=draw.option("axis", axes, more=more))


@operation("squeeze", dt.ALL, _squeeze_arguments, view=True)
def squeeze(standard: Standard, x: Array, /, axis: int | tuple[int, ...]) -> Returns:
    require_axes(axis, x.ndim)
    lengths = [x.shape[a] for a in positions.resolved(axis, x.ndim)]
    require(set(lengths) <= {1}, "an axis is not of length 1")
    return by_axes(gathered(x, positions.squeeze(x.shape, axis)), axis)


def _tile_arguments(draw: Draw) -> Arguments:
    x = draw.array(draw.shape((0, 1, 2, 3, 4)))
    each = (2, 1, 3, 1)[: x.ndim]
    repetitions = {"each": each, "fewer": each[1:], "more": (2, *each[::-1]), "none": (0, 1)}
    repetitions["once"] = (1,) * x.ndim
    more = {"leading zero": (0, *each), "leading ones": (1, 1, *each), "last": (3,)}
    return arguments(x, draw.option("repetitions", repetitions, more=more))


@operation("tile", dt.ALL, _tile_arguments)
def tile(standard: Standard, x: Array, repetitions: Shape, /) -> Returns:
    require(min(repetitions, default=0) >= 0, "a count is negative")
    require_writable(x.size * math.prod(repetitions))
    return gathered(x, positions.tile(x.shape, repetitions))


def _unstack_arguments(draw: Draw) -> Arguments:
    shape = draw.shape(POSITIVE_RANKS)
    axis = draw.axis(len(shape), omitted=OMITTED)
    at = 0 if axis is OMITTED else axis % len(shape)
    # Each slice is an array of its own, so the axis stays short.
    return arguments(draw.array((*shape[:at], min(shape[at], 19), *shape[at + 1 :])), axis=axis)


@operation("unstack", dt.ALL, _unstack_arguments, view=True)
def unstack(standard: Standard, x: Array, /, *, axis: int = 0) -> Returns:
    require_axes(axis, x.ndim)
    require(x.shape[axis] <= _MOST_PARTS, "so many arrays may take a library minutes")
    at = positions.moveaxis(x.shape, axis, 0)
    return several([gathered(x, at[i]) for i in range(len(at))])

"""Where each element of a result comes from, by index arithmetic.

Each function gives an integer array in the result's shape: flat positions in the input.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from xcompat.inputs.arrays import Shape, c_strides
from xcompat.inputs.floats import Values

type Axes = int | tuple[int, ...] | None
type Indices = Sequence[int] | Values


def resolved(axis: Axes | list[int], ndim: int) -> tuple[int, ...]:
    if axis is None:
        return tuple(range(ndim))
    return tuple(a % ndim for a in ((axis,) if isinstance(axis, int) else axis))


def _offsets(indices: Indices, step: int) -> Values:
    if isinstance(indices, range):
        return np.arange(indices.start * step, indices.stop * step, indices.step * step)
    return np.asarray(indices, np.intp) * step


def _outer(axes: Iterable[tuple[Indices, int]], start: int = 0) -> Values:
    """Every sum of one index from each axis, times the step of that axis."""
    total = np.array(start)
    for indices, step in axes:  # A step is zero only if there is nothing to step over.
        total = total[..., None] + _offsets(indices, step or 1)
    return total


def select(shape: Shape, chosen: Mapping[int, Indices]) -> Values:
    """Take the listed indices along some axes, and all of the others."""
    steps = c_strides(shape)
    return _outer((chosen.get(a, range(n)), steps[a]) for a, n in enumerate(shape))


def reshape(shape: Shape, new: Shape) -> Values:
    known = math.prod(n for n in new if n != -1)
    return select(tuple(math.prod(shape) // known if n == -1 else n for n in new), {})


def permute(shape: Shape, axes: Sequence[int]) -> Values:
    steps = c_strides(shape)
    return _outer((range(shape[a]), steps[a]) for a in axes)


def transpose(shape: Shape) -> Values:
    return permute(shape, [*range(len(shape) - 2), -1, -2])


def moveaxis(shape: Shape, source: Axes, destination: Axes) -> Values:
    n = len(shape)
    moved = dict(zip(resolved(destination, n), resolved(source, n), strict=True))
    rest = iter(a for a in range(n) if a not in moved.values())
    return permute(shape, [moved[a] if a in moved else next(rest) for a in range(n)])


def expand_dims(shape: Shape, axis: int | tuple[int, ...]) -> Values:
    n = len(shape) + (1 if isinstance(axis, int) else len(axis))
    sizes = iter(shape)
    return select(tuple(1 if a in resolved(axis, n) else next(sizes) for a in range(n)), {})


def squeeze(shape: Shape, axis: Axes) -> Values:
    gone = resolved(axis, len(shape))
    return select(tuple(n for a, n in enumerate(shape) if a not in gone), {})


def flip(shape: Shape, axis: Axes = None) -> Values:
    return select(shape, {a: range(shape[a])[::-1] for a in resolved(axis, len(shape))})


def roll(shape: Shape, shift: int | tuple[int, ...], axis: Axes = None) -> Values:
    if axis is None:
        return roll((math.prod(shape),), shift, 0).reshape(shape)
    axes = resolved(axis, len(shape))
    shifts = (shift,) * len(axes) if isinstance(shift, int) else shift
    moves = ((a, s, max(shape[a], 1)) for a, s in zip(axes, shifts, strict=True))
    return select(shape, {a: (np.arange(shape[a]) - s % n) % n for a, s, n in moves})


def repeat(shape: Shape, repeats: int | list[int], axis: int | None = None) -> Values:
    if axis is None:
        return repeat((math.prod(shape),), repeats, 0)
    counts = [repeats] if isinstance(repeats, int) else repeats
    each = [i for i in range(shape[axis]) for _ in range(counts[i % len(counts)])]
    return select(shape, {axis % len(shape): each})


def tile(shape: Shape, repetitions: Shape) -> Values:
    n = max(len(shape), len(repetitions))
    shape, times = ((1,) * (n - len(s)) + s for s in (shape, repetitions))
    return select(shape, {a: np.arange(shape[a] * times[a]) % max(shape[a], 1) for a in range(n)})


def broadcast_shapes(*shapes: Shape) -> Shape:
    n = max(map(len, shapes), default=0)
    columns = zip(*((1,) * (n - len(s)) + s for s in shapes), strict=True)
    return tuple(next((size for size in column if size != 1), 1) for column in columns)


@lru_cache(maxsize=512)
def broadcast(shape: Shape, to: Shape) -> Values:
    shape = (1,) * (len(to) - len(shape)) + shape
    return select(shape, {a: [0] * to[a] for a, n in enumerate(shape) if n == 1})


def diagonal(shape: Shape, offset: int = 0) -> Values:
    rows, columns = shape[-2:]
    cells = [i * columns + i + offset for i in range(rows) if 0 <= i + offset < columns]
    starts = select(shape[:-2], {}) * rows * columns
    return np.asarray(np.asarray(starts)[..., None] + np.array(cells, np.intp))


def concat(shapes: Sequence[Shape], axis: int | None) -> Values:
    """Positions in the inputs laid end to end."""
    if axis is None:
        return np.arange(sum(map(math.prod, shapes)))
    axis %= len(shapes[0])
    size = sum(shape[axis] for shape in shapes)
    out = np.empty((*shapes[0][:axis], size, *shapes[0][axis + 1 :]), np.intp)
    start = edge = 0
    for shape in shapes:
        out[(slice(None),) * axis + (slice(edge, edge + shape[axis]),)] = select(shape, {}) + start
        start, edge = start + math.prod(shape), edge + shape[axis]
    return out


def basic_index(shape: Shape, key: Any) -> Values:
    """Integers, slices, None and an ellipsis, by the rules of Python's ``range``."""
    items = list(key) if isinstance(key, tuple) else [key]
    if ... in items:
        at, used = items.index(...), sum(item not in (None, ...) for item in items)
        items[at : at + 1] = [slice(None)] * (len(shape) - used)
    axes = iter(zip(shape, c_strides(shape), strict=True))
    start, offsets = 0, []
    for item in items:
        size, step = (1, 0) if item is None else next(axes)
        if isinstance(item, int):
            start += range(size)[item] * step
        else:
            offsets.append((range(size)[item or slice(None)], step))
    return _outer(offsets, start)


def by_coordinates(shape: Shape, coordinates: Sequence[Any]) -> Values:
    """One index array for each axis, broadcast together; a negative index counts from the end."""
    terms = zip(coordinates, shape, c_strides(shape), strict=True)
    return np.asarray(sum(np.asarray(c, np.intp) % max(n, 1) * step for c, n, step in terms))


@lru_cache(maxsize=512)
def groups(shape: Shape, axis: Axes, keepdims: bool = False) -> tuple[Values, Shape]:
    """For a reduction: a row of positions for each element of the result, and its shape."""
    reduced = sorted(resolved(axis, len(shape)))
    kept = [a for a in range(len(shape)) if a not in reduced]
    sizes = (math.prod(shape[a] for a in axes) for axes in (kept, reduced))
    rows = permute(shape, kept + reduced).reshape(tuple(sizes))
    if keepdims:
        return rows, tuple(1 if a in reduced else n for a, n in enumerate(shape))
    return rows, tuple(shape[a] for a in kept)


def ungrouped(rows: Values, shape: Shape, axis: int) -> Values:
    """Put rows made along ``axis`` of ``shape`` back into place. Their length may differ."""
    axis %= len(shape)
    moved = (*shape[:axis], *shape[axis + 1 :], rows.shape[-1])
    return np.asarray(rows.reshape(-1)[moveaxis(moved, -1, axis)])

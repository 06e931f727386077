"""What the references of many functions share."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from xcompat.inputs.arrays import Array, Shape, array
from xcompat.inputs.floats import Values
from xcompat.judge.claims import Returns, copied, several
from xcompat.operations.record import Standard, Unspecified, require
from xcompat.reference import positions
from xcompat.reference.positions import Axes
from xcompat.standard import dtypes as dt

_FEW_ROWS = 256
_MOST_ELEMENTS = 2**22


def require_dtype(x: Array, dtypes: Sequence[str]) -> None:
    require(isinstance(x, Array) and x.dtype in dtypes, "the function is not defined for the dtype")


def require_writable(size: float) -> None:
    """Small arguments can ask for a result that the reference has no memory for."""
    require(size <= _MOST_ELEMENTS, "the result is too large to write out")


def require_axes(axis: Axes | list[int], ndim: int) -> None:
    """Each axis has to exist, and to be named once."""
    if axis is not None:
        axes = (axis,) if isinstance(axis, int) else axis
        require(all(-ndim <= a < ndim for a in axes), "an axis is out of range")
        require(len({a % ndim for a in axes}) == len(axes), "an axis is named twice")


def by_axes(expected: Returns, axis: Axes) -> Returns:
    """The standard speaks of a tuple of "multiple axes", and not of an empty one."""
    return expected._replace(level="should") if axis == () else expected


def promoted(*dtypes: str) -> str:
    found: str | None = dtypes[0]
    for dtype in dtypes[1:]:
        found = found and dt.promote(found, dtype)
    if found is None:
        raise Unspecified(f"the standard does not promote {' and '.join(dtypes)}")
    return found


def broadcast_shape(*shapes: Shape) -> Shape:
    require(all(n >= 0 for own in shapes for n in own), "a length is negative")
    shape = positions.broadcast_shapes(*shapes)
    for own in shapes:
        pairs = zip(own[::-1], shape[::-1], strict=False)
        require(all(n in (1, m) for n, m in pairs), "the shapes do not broadcast")
    if shape not in shapes:
        require_writable(math.prod(shape))
    return shape


def stretched(x: Array, shape: Shape) -> Array:
    """``x`` broadcast to ``shape``."""
    return x if x.shape == shape else x.pick(positions.broadcast(x.shape, shape))


def partly_from(source: Array, x: Array) -> Array:
    """``x`` with every other element taken from ``source``, so that the two have some in common."""
    if not source.size or dt.promote(source.dtype, x.dtype) != x.dtype:
        return x
    values = x.values.flatten()
    values[::2] = np.resize(source.values.ravel()[::-1], values[::2].size)
    return Array(values.reshape(x.shape), x.dtype)


def overflows(number: complex, dtype: str) -> bool:
    """Whether a finite part of a Python scalar is too large for a floating dtype."""
    return any(dt.FORMATS[dtype].max < abs(part) < math.inf for part in (number.real, number.imag))


def as_operand(value: Any, beside: str, standard: Standard) -> Array:
    """An array as it is, and a Python scalar as the 0-d array that it stands for."""
    if isinstance(value, Array):
        return value
    kind = type(value)
    if kind is complex and beside in ("float32", "float64") and standard.version >= "2024.12":
        beside = dt.complex_of(beside)
    if beside in dt.INTEGER:
        low, high = dt.limits(beside)
        fits = kind is int and low <= value <= high
    elif beside == "bool":
        fits = kind is bool
    else:
        fits = kind in (int, float) or (kind is complex and beside in dt.COMPLEX)
        fits = fits and not overflows(value, beside)
    require(fits, f"a Python {kind.__name__} of this size does not mix with {beside}")
    return array(value, beside)


def as_operands(standard: Standard, *values: Any) -> list[Array]:
    """Operands of which one at least is an array, all as arrays."""
    arrays = [value for value in values if isinstance(value, Array)]
    require(arrays, "one operand has to be an array")
    return [as_operand(value, arrays[0].dtype, standard) for value in values]


def gathered(x: Array, at: Values) -> Returns:
    """Expect the elements of ``x`` at these flat positions."""
    return copied(x.pick(at).values, x.dtype)


def tuple_of(parts: list[Returns], standard: Standard) -> Returns:
    """Expect a tuple, where versions before 2025.12 asked for a list."""
    return several(parts, or_list=standard.version < "2025.12")


def _of_each(row_function: Callable[[list[Any]], Any], rows: Values) -> Values:
    """Long data repeats, so each distinct row of it is worked out once."""
    if len(rows) <= _FEW_ROWS or not rows.size:
        return np.array(list(map(row_function, rows.tolist())), object)
    whole = np.ascontiguousarray(rows).view(f"V{rows[0].nbytes}").ravel()
    _, first, inverse = np.unique(whole, return_index=True, return_inverse=True)
    distinct = np.array(list(map(row_function, rows[first].tolist())), object)
    return np.asarray(distinct[inverse])


def reduced(
    row_function: Callable[[list[Any]], Any], x: Array, axis: Axes = None, keepdims: bool = False
) -> Values:
    """``row_function`` of each group of elements, as Python numbers in the result's shape."""
    require_axes(axis, x.ndim)
    rows, shape = positions.groups(x.shape, axis, keepdims)
    return _of_each(row_function, x.values.reshape(-1)[rows]).reshape(shape)


def group_size(x: Array, axis: Axes) -> int:
    """How many elements go into each element of a reduction's result."""
    require_axes(axis, x.ndim)
    return math.prod(x.shape[a] for a in positions.resolved(axis, x.ndim))


def along(
    row_function: Callable[[list[Any]], list[Any]], x: Array, axis: int, length: int | None = None
) -> Values:
    """``row_function`` of each line along ``axis``, which gives ``length`` numbers for it."""
    require_axes(axis, x.ndim)
    rows, _ = positions.groups(x.shape, axis)
    results = _of_each(row_function, x.values.reshape(-1)[rows])
    length = x.shape[axis] if length is None else length
    return positions.ungrouped(results.reshape(len(rows), length), x.shape, axis)


def require_normal(*arrays: Array) -> None:
    """A library may take a subnormal number for zero, which changes any comparison of it."""
    for x in arrays:
        if x.dtype in dt.FLOATING:
            size = np.abs(x.wide)
            require(not ((size > 0) & (size < dt.FORMATS[x.dtype].tiny)).any(), "subnormal input")

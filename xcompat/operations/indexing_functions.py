"""`take` and `take_along_axis`."""

from typing import Any

import numpy as np

from xcompat.inputs.arrays import Array, Shape, array
from xcompat.inputs.samples import LONG, MEDIUM
from xcompat.judge.claims import Returns
from xcompat.operations.common import broadcast_shape, gathered, require_axes, require_dtype
from xcompat.operations.draw import OMITTED, POSITIVE_RANKS, Draw, Role, arguments
from xcompat.operations.record import Arguments, Standard, operation, require
from xcompat.reference import positions
from xcompat.standard import dtypes as dt


def indices_into(draw: Draw, length: int, shape: Shape, *, any_dtype: bool = False) -> Array:
    """Valid indices into an axis of this length, with repeats.

    With ``any_dtype``, they may be of one that cannot hold the length.
    """
    drawn = draw.sample(shape, "positive", "int32").values.astype(int)
    indices = (drawn * (length // 47 + 47) + length - 1) % max(length, 1)
    signs, narrow = ["positive"], ["positive uint8", "positive uint64"]
    if draw.version >= "2024.12":
        signs.append("negative")
        narrow += ["negative int8", "negative int32"]
    is_varied = any_dtype and draw.dtype in dt.REAL_FLOAT  # One gap must not fail every dtype.
    more = [*narrow, "shuffled"] if is_varied else []
    label = draw.choose("indices", signs, Role.DATA, more=more)
    if label == "shuffled":  # Its ends are those of a slice, as far as the axis is long enough.
        indices = np.arange(indices.size) % max(length, 1)
        indices[1:-1] = indices[-2:0:-1]
        return array(indices.reshape(shape), draw.defaults.indexing)
    sign, _, dtype = label.partition(" ")
    if sign == "negative":
        indices = indices - length * (drawn % 2)
    if dtype in ("int8", "uint8"):
        indices = np.fmod(indices, dt.limits(dtype)[1] + 1)
    return array(indices, dtype or draw.defaults.indexing)


def require_in_range(indices: Array, length: int) -> None:
    require_dtype(indices, dt.INTEGER)
    values = indices.values.ravel().tolist()
    require(all(-length <= index < length for index in values), "an index is out of range")


def _own_indices(draw: Draw, shape: Shape, length: int) -> Array | None:
    """Perhaps an array that is passed as its own indices."""
    if draw.dtype not in ("int32", "int64") or length < 2:
        return None
    if draw.choose("sharing", ("separate", "same"), Role.DATA) == "separate":
        return None
    return array(draw.sample(shape, "positive", "int32").values % length, draw.dtype)


def _take_arguments(draw: Draw) -> Arguments:
    x = draw.array(draw.shape(POSITIVE_RANKS))
    axis = draw.axis(1, omitted=OMITTED) if x.ndim == 1 else draw.axis(x.ndim)
    length = x.shape[0 if axis is OMITTED else axis]
    if x.ndim == 1 and (own := _own_indices(draw, x.shape, length)):
        return arguments(own, own.again(), axis=axis)
    counts = {"5": 5, "1": 1, "0": 0, "medium": MEDIUM} | ({"many": LONG} if x.ndim == 1 else {})
    count = draw.choose("count", counts if length else {"0": 0})
    indices = indices_into(draw, length, (count,), any_dtype=True)
    return arguments(x, draw.laid_out(indices, "layout of the indices"), axis=axis)


@operation("take", dt.ALL, _take_arguments)
def take(standard: Standard, x: Array, indices: Array, /, *, axis: int | None = None) -> Returns:
    require(x.ndim == 1 or (x.ndim and axis is not None), "the axis is required")
    require(indices.ndim == 1, "the indices have to be a vector")
    require_axes(axis, x.ndim)
    at = (axis or 0) % x.ndim
    require_in_range(indices, x.shape[at])
    negative = (indices.values < 0).any()
    require(not negative or standard.version >= "2024.12", "negative indices are newer")
    chosen = [index % x.shape[at] for index in indices.values.tolist()]
    return gathered(x, positions.select(x.shape, {at: chosen}))


def _take_along_axis_arguments(draw: Draw) -> Arguments:
    x = draw.array(draw.shape(POSITIVE_RANKS))
    axis = draw.axis(x.ndim, omitted=OMITTED)
    at = (-1 if axis is OMITTED else axis) % x.ndim
    if own := _own_indices(draw, x.shape, x.shape[at]):
        return arguments(own, own.again(), axis=axis)
    counts = {"same": x.shape[at], "more": 5, "one": 1, "none": 0}
    count = draw.choose("count", counts if x.shape[at] else {"none": 0})
    others = x.shape
    if x.ndim > 1:
        others = draw.choose("other axes", {"same": x.shape, "broadcast": (1,) * x.ndim})
    shape = (*others[:at], count, *others[at + 1 :])
    indices = indices_into(draw, x.shape[at], shape, any_dtype=True)
    return arguments(x, draw.laid_out(indices, "layout of the indices"), axis=axis)


@operation("take_along_axis", dt.ALL, _take_along_axis_arguments)
def take_along_axis(standard: Standard, x: Array, indices: Array, /, *, axis: int = -1) -> Returns:
    require_axes(axis, x.ndim)
    require(indices.ndim == x.ndim, "the indices have to be of the rank of x")
    require_in_range(indices, x.shape[axis])
    at = axis % x.ndim
    broadcast_shape((*x.shape[:at], 1, *x.shape[at + 1 :]), indices.shape)
    coordinates: list[Any] = list(np.indices(x.shape, sparse=True))
    coordinates[at] = indices.values
    expected = gathered(x, positions.by_coordinates(x.shape, coordinates))
    # Unlike for take, the standard does not say which dtypes the indices may have.
    usual = indices.dtype == standard.defaults.indexing
    return expected if usual else expected._replace(level="should")

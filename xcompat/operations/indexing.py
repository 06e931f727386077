"""Indexing an array, and assigning into one."""

import math
from typing import Any

import numpy as np

from xcompat.inputs.arrays import Array, Shape, array
from xcompat.inputs.floats import Values
from xcompat.inputs.samples import LONG
from xcompat.judge.claims import Returns, copied
from xcompat.operations.common import broadcast_shape, gathered, stretched
from xcompat.operations.draw import Draw, Role, arguments
from xcompat.operations.indexing_functions import indices_into, require_in_range
from xcompat.operations.record import Arguments, Standard, operation, require
from xcompat.operations.scalars import from_scalars, scalar
from xcompat.reference import positions
from xcompat.standard import dtypes as dt

_WHOLE = slice(None)


def _is_mask(key: Any) -> bool:
    return isinstance(key, Array) and key.dtype == "bool"


def _items(key: Any) -> tuple[Any, ...]:
    return key if isinstance(key, tuple) else (key,)


def _has_arrays(key: Any) -> bool:
    return any(isinstance(item, Array) for item in _items(key))


def _masked(shape: Shape, mask: Array) -> Values:
    require(mask.ndim <= len(shape), "the mask has too many axes")
    lengths = zip(mask.shape, shape, strict=False)
    require(all(own in (n, 0) for own, n in lengths), "the mask does not match the array")
    rows = [i for i, flag in enumerate(mask.values.ravel().tolist()) if flag]
    return positions.select((mask.size, *shape[mask.ndim :]), {0: rows})


def _by_integer_arrays(standard: Standard, shape: Shape, items: tuple[Any, ...]) -> Values:
    require(standard.version >= "2024.12", "integer arrays as indices are newer")
    require(len(items) == len(shape), "each axis needs an index")
    indices = []
    for item, length in zip(items, shape, strict=True):
        require(isinstance(item, Array) or type(item) is int, "only integers mix with arrays")
        index = item if isinstance(item, Array) else array(item, standard.defaults.indexing)
        require(index.dtype == standard.defaults.indexing, "it has to be the default index dtype")
        require_in_range(index, length)
        indices.append(index)
    broadcast_shape(*(index.shape for index in indices))
    return positions.by_coordinates(shape, [index.values for index in indices])


def _require_in_bounds(item: Any, n: int) -> None:
    if not isinstance(item, slice):
        require(type(item) is int and -n <= item < n, "an index has to be an integer in range")
        return
    require(item.step != 0, "the step is zero")
    if item.step is None or item.step > 0:
        starts = stops = range(-n, n + 1)
    else:
        starts, stops = range(-n, n), range(-n - 1, max(1, n))
    require(item.start is None or item.start in starts, "a slice starts out of range")
    require(item.stop is None or item.stop in stops, "a slice stops out of range")


def _by_basic_index(shape: Shape, items: tuple[Any, ...]) -> Values:
    indices = [item for item in items if item is not None]
    if ... in indices:
        require(indices.count(...) == 1, "there is more than one ellipsis")
        at = indices.index(...)
        indices[at : at + 1] = [_WHOLE] * (len(shape) - len(indices) + 1)
    require(len(indices) == len(shape), "each axis needs one index")
    for item, length in zip(indices, shape, strict=True):
        _require_in_bounds(item, length)
    return positions.basic_index(shape, items)


def _selected(standard: Standard, shape: Shape, key: Any) -> Values:
    """The flat positions that ``key`` selects, in the shape of the selection."""
    if _is_mask(key):
        return _masked(shape, key)
    if _has_arrays(key):
        return _by_integer_arrays(standard, shape, _items(key))
    return _by_basic_index(shape, _items(key))


def _basic_keys(shape: Shape) -> dict[str, Any]:
    if not shape:
        return {"ellipsis": ..., "empty tuple": ()}
    rest = (_WHOLE,) * (len(shape) - 1)
    keys: dict[str, Any] = {"ellipsis": ..., "steps": (slice(None, None, 2),) * len(shape)}
    keys["reversed"] = (..., slice(None, None, -1))
    if math.prod(shape):
        keys["slices"] = tuple(slice(1, n) if n > 2 else slice(-n, None) for n in shape)
        keys["negative step"] = (slice(-1, 0, -2), *rest)
        keys["integer"] = (*rest, -1) if rest else -1
    return keys


def _more_basic_keys(shape: Shape) -> dict[str, Any]:
    if not shape or not math.prod(shape):
        return {}
    keys: dict[str, Any] = {"integers": tuple(n // 2 - i % 2 * n for i, n in enumerate(shape))}
    keys["from the end"] = tuple(slice(-min(n, 3), -1 if n > 2 else None) for n in shape)
    keys["every axis reversed"] = (slice(None, None, -1),) * len(shape)
    keys["long step"] = (..., slice(shape[-1] - 1, None, -3))
    keys["nothing"] = (slice(1, 0), ...)
    if len(shape) > 1:
        keys["integer and step"] = (0, ..., slice(shape[-1] // 2, None, 2))
    return keys


def _mask(draw: Draw, shape: Shape) -> Array:
    shapes = {"every axis": shape, "first axis": shape[:1]} if len(shape) > 1 else {"all": shape}
    more = {"0-d": (), "leading axes": shape[:-1]} if len(shape) > 2 else {}
    mask = draw.sample(draw.choose("mask", shapes, more=more), dtype="bool", other=2)
    flags = draw.choose("flags", ["mixed"], Role.DATA, more=["true", "false"])
    if flags != "mixed":
        mask = array(np.full(mask.shape, flags == "true"), "bool")
    return draw.laid_out(mask, "layout of the mask", broadcast=False)


def _integer_arrays(draw: Draw, shape: Shape) -> tuple[Any, ...]:
    first = draw.laid_out(indices_into(draw, shape[0], (5, 1)), "layout of the indices")
    if len(shape) == 1:
        return (first,)
    last = array([shape[-1] - 1, 0, -1], draw.defaults.indexing)
    return (first, *[-1] * (len(shape) - 2), last)


def _getitem_arguments(draw: Draw) -> Arguments:
    x = draw.array(draw.shape((0, 1, 2, 3)))
    keys = _basic_keys(x.shape) | {"new axes": (None, ..., None), "mask": _mask}
    if x.ndim and x.size and draw.version >= "2024.12":
        keys["integer arrays"] = _integer_arrays
    more = _more_basic_keys(x.shape)
    if x.ndim and x.size:
        more["new axis and integer"] = (..., None, -1, None)
        more["integer after a new axis"] = (..., None, -1)
    key = draw.option("key", keys, more=more)
    return arguments(x, key(draw, x.shape) if callable(key) else key)


@operation("__getitem__", dt.ALL, _getitem_arguments, view=True)
def getitem(standard: Standard, x: Array, key: Any, /) -> Returns:
    expected = gathered(x, _selected(standard, x.shape, key))
    return expected._replace(needs="boolean indexing") if _is_mask(key) else expected


def _assignment_from_itself(draw: Draw) -> Arguments:
    """``x`` gets its own elements, in another order or one place further on."""
    x = draw.sample(draw.choose("own shape", {"square": (3, 3), "long": (LONG,)}))
    shifted = x.laid_out("offset")
    assignments = {
        "itself": arguments(x, (..., slice(None, None, -1)), x.again()),
        "shifted": arguments(
            shifted, (_WHOLE, ...) if x.ndim > 1 else _WHOLE, shifted.overlapping("contiguous")
        ),
        "turned": arguments(
            x,
            ... if x.ndim > 1 else _WHOLE,
            x.overlapping("transposed" if x.ndim > 1 else "reversed"),
        ),
    }
    return draw.choose("sharing", assignments, Role.DATA)


def _setitem_arguments(draw: Draw) -> Arguments:
    form = draw.choose("operands", ("array", "scalar", "broadcast", "overlapping"))
    if form == "overlapping":
        return _assignment_from_itself(draw)
    x = draw.laid_out(draw.sample(draw.shape((0, 1, 2, 3)), "special"), broadcast=False)
    keys = _basic_keys(x.shape) | {"mask": _mask}
    key = draw.option("key", keys, more=_more_basic_keys(x.shape))
    if callable(key):
        key = key(draw, x.shape)
    if form == "scalar":
        return arguments(x, key, scalar(draw, plain=draw.made.get("length") == "square"))
    shape = _selected(Standard(draw.version, draw.defaults), x.shape, key).shape
    if form == "broadcast":
        shape = (*shape[1:-1], 1) if len(shape) > 1 else ()
    dtype = draw.other_dtype(narrower=True) if draw.version >= "2025.12" else draw.dtype
    value = draw.sample(shape, "special", dtype, other=1)
    # How many elements a mask selects depends on the seed, which must not change what is offered.
    return arguments(x, key, value if _is_mask(key) else draw.laid_out(value, "other layout"))


@operation("__setitem__", dt.ALL, _setitem_arguments, promotes=True)
def setitem(standard: Standard, x: Array, key: Any, value: Any, /) -> Returns:
    """Expect ``x`` as it is afterwards."""
    require(_is_mask(key) or not _has_arrays(key), "assignment through integer arrays is open")
    require(None not in _items(key), "an assignment takes no new axes")
    require(x.layout != "broadcast", "the elements of x share memory")
    if not isinstance(value, Array):
        require(not isinstance(value, list | tuple), "the value has to be a scalar or an array")
        value = from_scalars(standard, value, x.dtype)
    if value.dtype != x.dtype:
        require(standard.version >= "2025.12", "promotion of the value is newer")
        require(dt.promote(x.dtype, value.dtype) == x.dtype, "the value has to promote to x")
    at = _selected(standard, x.shape, key)
    require(broadcast_shape(value.shape, at.shape) == at.shape, "the value does not broadcast")
    numbers = x.values.ravel().tolist()
    new = stretched(value, at.shape).values.ravel().tolist()
    for place, number in zip(at.ravel().tolist(), new, strict=True):
        numbers[place] = number
    after = array(numbers, x.dtype).values.reshape(x.shape)
    expected = copied(after, x.dtype)._replace(needs="mutation")
    # The standard does not say that the value is read in full before x is written to.
    return expected._replace(level="should") if value is x else expected

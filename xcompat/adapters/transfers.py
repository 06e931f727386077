"""Moves host arrays to a library and back, in their layouts and with the memory that they share."""

from typing import Any

from xcompat.adapters.base import Adapter
from xcompat.inputs.arrays import Array, from_numpy


def fetch(adapter: Adapter, x: Any) -> Array:
    found = adapter.download(x)
    return found if isinstance(found, Array) else from_numpy(found)


def send(adapter: Adapter, array: Array) -> Any:
    """The array in its layout, or contiguous if the library has no such layout."""
    if array.layout not in adapter.layouts:
        return adapter.upload(array)
    buffer, strides, offset = array.memory()
    return adapter.view(adapter.upload(Array(buffer, array.dtype)), array.shape, strides, offset)


def shares_memory(adapter: Adapter, array: Array) -> bool:
    """Whether the array is to be a view of another's memory, and the library can make that."""
    if array.base is None or not adapter.layouts:
        return False
    return {array.layout, array.base.layout} <= {"contiguous", *adapter.layouts}


def send_all(adapter: Adapter, arrays: list[Array]) -> list[Any]:
    """Each array as `send` makes it, except that overlapping ones are views of one buffer."""
    buffers = {
        id(x.base): adapter.upload(Array(x.memory().buffer, x.dtype))
        for x in arrays
        if x.base and shares_memory(adapter, x)
    }
    if not buffers:
        return [send(adapter, x) for x in arrays]
    sent = []
    for x in arrays:
        buffer = buffers.get(id(x.base or x))
        if buffer is None:
            sent.append(send(adapter, x))
        else:
            _, strides, offset = x.memory()
            sent.append(adapter.view(buffer, x.shape, strides, offset))
    return sent


def same_bits(a: Array, b: Array) -> bool:
    x, y = a.values, b.values
    return a.dtype == b.dtype and x.shape == y.shape and x.tobytes() == y.tobytes()

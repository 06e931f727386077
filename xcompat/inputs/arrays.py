"""A host array with a dtype of the standard and a memory layout."""

import math
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from xcompat.inputs.floats import Values, round_to, widen

Shape: TypeAlias = tuple[int, ...]
Layout = Literal["contiguous", "transposed", "strided", "offset", "reversed", "broadcast"]
LAYOUTS: tuple[Layout, ...] = ("transposed", "strided", "offset", "reversed", "broadcast")

#: Fills the memory between the elements of a view, so that ignoring its strides shows.
_FILLER = 77


def host_dtype(dtype: str) -> str:
    """The NumPy dtype that holds ``dtype``. NumPy has no bfloat16; float32 holds it exactly."""
    return "float32" if dtype == "bfloat16" else dtype


class Memory(NamedTuple):
    """A flat buffer, and the strides and offset, in elements, of a view into it."""

    buffer: Values
    strides: Shape
    offset: int


class Array:
    """An argument for a library. Its values are never changed."""

    __slots__ = ("dtype", "layout", "values")

    def __init__(self, values: Values, dtype: str, layout: Layout = "contiguous") -> None:
        self.values = values
        self.dtype = dtype
        self.layout = layout

    @property
    def shape(self) -> Shape:
        return self.values.shape

    @property
    def wide(self) -> Values:
        """The values, with floats in double precision."""
        return widen(self.values)

    def pick(self, positions: Any) -> "Array":
        """The elements at these flat positions, in the shape of ``positions``."""
        return Array(np.asarray(self.values.reshape(-1)[positions]), self.dtype)

    def patched(self, changes: dict[int, Any]) -> "Array":
        """A copy with new values at some flat positions."""
        values = self.values.copy()
        values.reshape(-1)[list(changes)] = array(list(changes.values()), self.dtype).values
        return Array(values, self.dtype, self.layout)

    def laid_out(self, layout: Layout) -> "Array":
        """The same array as a view. ``broadcast`` repeats the first slice along axis 0."""
        if layout == "broadcast":
            return Array(self.values[[0] * self.shape[0]], self.dtype, layout)
        return Array(self.values, self.dtype, layout)

    def memory(self) -> Memory:
        shape, size = self.shape, self.values.size
        strides, offset = c_strides(shape), 0
        match self.layout:
            case "transposed":
                strides = c_strides(shape[::-1])[::-1]
            case "strided":
                strides, size = tuple(2 * step for step in strides), 2 * size
            case "offset":
                offset, size = 1, size + 1
            case "reversed":
                strides, offset = tuple(-step for step in strides), size - 1
            case "broadcast":
                strides, size = (0, *strides[1:]), size // shape[0]
        memory = Memory(np.full(size, _FILLER, self.values.dtype), strides, offset)
        view(memory, shape)[...] = self.values
        return memory


def c_strides(shape: Shape) -> Shape:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def view(memory: Memory, shape: Shape) -> Values:
    buffer, strides, offset = memory
    size = buffer.itemsize
    return np.ndarray(shape, buffer.dtype, buffer, offset * size, [s * size for s in strides])


def array(values: Any, dtype: str) -> Array:
    """An array of ``dtype`` from numbers, nested lists or a NumPy array; floats are rounded."""
    if dtype == "bfloat16":
        values = round_to(np.array(values, np.float64), dtype)
    return Array(np.array(values, host_dtype(dtype), order="C"), dtype)

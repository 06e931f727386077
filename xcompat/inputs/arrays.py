"""A host array with a dtype of the standard and a memory layout."""

import importlib
import math
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np

from xcompat.inputs.floats import Values, round_to, widen

type Shape = tuple[int, ...]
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
    """An argument for a library. Its values are never changed.

    ``original`` is another argument of the same call that this one is to be, and ``base`` one
    whose memory it is to share.
    """

    __slots__ = ("base", "dtype", "layout", "original", "values")

    def __init__(self, values: Values, dtype: str, layout: Layout = "contiguous") -> None:
        self.values = values
        self.dtype = dtype
        self.layout = layout
        self.original: Array | None = None
        self.base: Array | None = None

    @property
    def shape(self) -> Shape:
        return self.values.shape

    @property
    def ndim(self) -> int:
        return self.values.ndim

    @property
    def size(self) -> int:
        return self.values.size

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

    def again(self) -> "Array":
        """Pass this beside the array itself, and the function gets one object twice."""
        twin = Array(self.values, self.dtype, self.layout)
        twin.original = self
        return twin

    def overlapping(self, layout: Layout) -> "Array":
        """Another view of this array's memory, of the same shape, to pass beside it.

        A contiguous view of an ``offset`` array starts one element earlier. Any other layout
        needs a contiguous array.
        """
        _, strides, offset = _arrangement(self.shape, layout)
        values = view(Memory(self.memory().buffer, strides, offset), self.shape)
        other = Array(values.copy(), self.dtype, layout)
        other.base = self
        return other

    def first_row(self) -> "Array":
        """``x[0]`` of a contiguous array, as a view to pass beside it."""
        row = Array(np.array(self.values[0]), self.dtype)
        row.base = self
        return row

    def memory(self) -> Memory:
        size, strides, offset = _arrangement(self.shape, self.layout)
        if self.base:
            return Memory(self.base.memory().buffer, strides, offset)
        memory = Memory(np.empty(size, self.values.dtype), strides, offset)
        memory.buffer.fill(_FILLER)
        view(memory, self.shape)[...] = self.values
        if self.layout == "offset" and size:  # An overlapping view starts with this element.
            memory.buffer[0] = memory.buffer[-1]
        return memory

    def to_numpy(self) -> Values:
        """A new NumPy array in the dtype itself, which for bfloat16 needs ml_dtypes."""
        if self.dtype == "bfloat16":
            return np.asarray(self.bits().view(importlib.import_module("ml_dtypes").bfloat16))
        return self.values.copy()

    def bits(self) -> Values:
        """The bit patterns of a bfloat16 array, as int16."""
        return np.asarray((self.values.view(np.int32) >> 16).astype(np.int16))


@lru_cache(maxsize=4096)
def _arrangement(shape: Shape, layout: Layout) -> tuple[int, Shape, int]:
    """The size of the buffer, the strides and the offset that give an array this layout."""
    size, strides = math.prod(shape), c_strides(shape)
    match layout if size else "contiguous":
        case "transposed":
            return size, c_strides(shape[::-1])[::-1], 0
        case "strided":
            return 2 * size, tuple(2 * step for step in strides), 0
        case "offset":
            return size + 1, strides, 1
        case "reversed":
            return size, tuple(-step for step in strides), size - 1
        case "broadcast":
            return size // shape[0], (0, *strides[1:]), 0
    return size, strides, 0


@lru_cache(maxsize=4096)
def c_strides(shape: Shape) -> Shape:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def view(memory: Memory, shape: Shape) -> Values:
    buffer, strides, offset = memory
    size = buffer.itemsize
    return np.ndarray(shape, buffer.dtype, buffer, offset * size, [s * size for s in strides])


def repeated(values: Values, shape: Shape) -> Values:
    """A vector that is not empty, over and over until it fills ``shape``."""
    size = math.prod(shape)
    out = np.empty((size // values.size + 1, values.size), values.dtype)
    out[:] = values
    return out.reshape(-1)[:size].reshape(shape)


def array(values: Any, dtype: str) -> Array:
    """An array of ``dtype`` from numbers, nested lists or a NumPy array; floats are rounded."""
    if dtype == "bfloat16":
        values = round_to(np.array(values, np.float64), dtype)
    return Array(np.array(values, host_dtype(dtype), order="C"), dtype)


_DTYPE_NAMES: dict[Any, str] = {}  # dtype.name is computed anew on every access, slowly.


def from_numpy(values: Any) -> Array:
    """A host array from a NumPy one, which may hold ml_dtypes' bfloat16."""
    values = np.asarray(values)
    if values.dtype not in _DTYPE_NAMES:
        _DTYPE_NAMES[values.dtype] = values.dtype.name
    name = _DTYPE_NAMES[values.dtype]
    return from_bits(values) if name == "bfloat16" else Array(values, name)


def from_bits(bits: Values) -> Array:
    """A bfloat16 array from a NumPy array of its 16-bit patterns."""
    widened = bits.view(np.uint16).astype(np.uint32) << 16
    return Array(np.asarray(widened).view(np.float32), "bfloat16")

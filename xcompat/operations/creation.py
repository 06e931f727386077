"""The creation functions that fill an array with a constant, or arrange the elements of others."""

import math
from typing import Any

import numpy as np

from xcompat.inputs.arrays import Array, Shape
from xcompat.inputs.samples import LONG, MEDIUM
from xcompat.judge.claims import Returns, copied, returns
from xcompat.operations.common import gathered, require_dtype, require_writable, tuple_of
from xcompat.operations.draw import OMITTED, Draw, arguments
from xcompat.operations.record import Arguments, Standard, operation, require
from xcompat.operations.scalars import dtype_keyword, from_scalars, scalar
from xcompat.program.model import DEVICE, DType
from xcompat.standard import dtypes as dt


def _as_shape(shape: int | Shape) -> Shape:
    shape = (shape,) if isinstance(shape, int) else shape
    require(min(shape, default=0) >= 0, "a length is negative")
    require_writable(math.prod(shape))
    return shape


def _filled(shape: int | Shape, value: Any, dtype: str) -> Returns:
    return copied(np.full(_as_shape(shape), value), dtype)


def _name(dtype: DType | None, default: str) -> str:
    return dtype.name if dtype else default


def _fill_value(draw: Draw, *, inferred: bool) -> Any:
    if not draw.function.startswith("full"):
        return OMITTED
    return scalar(draw, inferred=inferred, plain=draw.made.get("length") == "square")


def _constant_arguments(draw: Draw) -> Arguments:
    dtype = dtype_keyword(draw, inferred=draw.function == "full")
    shape: Any = draw.shape()
    if len(shape) == 1:
        shape = draw.option("form of the shape", {"tuple": shape, "integer": shape[0]})
    fill_value = _fill_value(draw, inferred=dtype is OMITTED)
    return arguments(shape, fill_value, dtype=dtype, device=draw.device())


@operation("empty", dt.ALL, _constant_arguments)
def empty(
    standard: Standard, shape: int | Shape, *, dtype: DType | None = None, device: Any = None
) -> Returns:
    return returns(_name(dtype, standard.defaults.real), _as_shape(shape))


@operation("zeros", dt.ALL, _constant_arguments)
def zeros(
    standard: Standard, shape: int | Shape, *, dtype: DType | None = None, device: Any = None
) -> Returns:
    return _filled(shape, 0, _name(dtype, standard.defaults.real))


@operation("ones", dt.ALL, _constant_arguments)
def ones(
    standard: Standard, shape: int | Shape, *, dtype: DType | None = None, device: Any = None
) -> Returns:
    return _filled(shape, 1, _name(dtype, standard.defaults.real))


@operation("full", dt.ALL, _constant_arguments)
def full(
    standard: Standard,
    shape: int | Shape,
    fill_value: complex,
    *,
    dtype: DType | None = None,
    device: Any = None,
) -> Returns:
    value = from_scalars(standard, fill_value, dtype.name if dtype else None)
    return _filled(shape, value.values, value.dtype)


def _like_arguments(draw: Draw) -> Arguments:
    dtype = draw.option("dtype keyword", {"omitted": OMITTED, "given": DType(draw.dtype)})
    own = draw.dtype
    if dtype is not OMITTED:
        usual = "int32" if draw.dtype == "float32" else "float32"
        own = draw.choose("own dtype", {"usual": usual}, more=["bool", "uint8", "complex128"])
    x = draw.laid_out(draw.sample(draw.shape(), "special", own))
    device = draw.option("device", {"omitted": OMITTED, "given": DEVICE})
    return arguments(x, _fill_value(draw, inferred=False), dtype=dtype, device=device)


@operation("empty_like", dt.ALL, _like_arguments)
def empty_like(
    standard: Standard, x: Array, /, *, dtype: DType | None = None, device: Any = None
) -> Returns:
    return returns(_name(dtype, x.dtype), x.shape)


@operation("zeros_like", dt.ALL, _like_arguments)
def zeros_like(
    standard: Standard, x: Array, /, *, dtype: DType | None = None, device: Any = None
) -> Returns:
    return _filled(x.shape, 0, _name(dtype, x.dtype))


@operation("ones_like", dt.ALL, _like_arguments)
def ones_like(
    standard: Standard, x: Array, /, *, dtype: DType | None = None, device: Any = None
) -> Returns:
    return _filled(x.shape, 1, _name(dtype, x.dtype))


@operation("full_like", dt.ALL, _like_arguments)
def full_like(
    standard: Standard,
    x: Array,
    /,
    fill_value: complex,
    *,
    dtype: DType | None = None,
    device: Any = None,
) -> Returns:
    return full(standard, x.shape, fill_value, dtype=dtype or DType(x.dtype))


def _diagonal(draw: Draw, shape: Shape) -> Any:
    """The keyword ``k``."""
    options = {"omitted": OMITTED, "above": 1, "below": -2, "outside": shape[-1] + 1}
    return draw.option("k", options, more={"just below": -1, "far below": -shape[-2] - 1})


def _diagonal_numbers(rows: int, columns: int) -> Any:
    """For each element of a matrix, the diagonal that it is on."""
    row, column = np.indices((rows, columns))
    return column - row


def _eye_arguments(draw: Draw) -> Arguments:
    dtype = dtype_keyword(draw, inferred=False)
    rows, columns = draw.shape((2,))
    n_cols = OMITTED if rows == columns else columns
    k = _diagonal(draw, (rows, columns))
    return arguments(rows, n_cols, k=k, dtype=dtype, device=draw.device())


@operation("eye", dt.ALL, _eye_arguments)
def eye(
    standard: Standard,
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: DType | None = None,
    device: Any = None,
) -> Returns:
    shape = _as_shape((n_rows, n_rows if n_cols is None else n_cols))
    return copied(_diagonal_numbers(*shape) == k, _name(dtype, standard.defaults.real))


def _triangle_arguments(draw: Draw) -> Arguments:
    x = draw.array(draw.shape((2, 3, 4)))
    return arguments(x, k=_diagonal(draw, x.shape))


def _zeroed(x: Array, where: Any) -> Returns:
    values = x.values.copy()
    values[..., where] = 0
    return copied(values, x.dtype)


@operation("tril", dt.ALL, _triangle_arguments)
def tril(standard: Standard, x: Array, /, *, k: int = 0) -> Returns:
    require(x.ndim >= 2, "x has to hold matrices")
    return _zeroed(x, _diagonal_numbers(*x.shape[-2:]) > k)


@operation("triu", dt.ALL, _triangle_arguments)
def triu(standard: Standard, x: Array, /, *, k: int = 0) -> Returns:
    require(x.ndim >= 2, "x has to hold matrices")
    return _zeroed(x, _diagonal_numbers(*x.shape[-2:]) < k)


def _meshgrid_arguments(draw: Draw) -> Arguments:
    lengths = {"short": (3, 4, 2), "square": (3, 3, 3), "one": (1, 3, 2), "empty": (2, 0, 3)}
    lengths |= {"medium": (2, MEDIUM, 2), "long": (LONG, 2, 1)}
    first, second, third = draw.choose("length", lengths)
    count = draw.choose("count", (2, 1, 3))
    arrays = [draw.array((first,))]
    if count > 1:
        arrays.append(draw.beside(arrays[0], draw.sample((second,), other=1)))
    if count > 2:
        arrays.append(draw.sample((third,), other=2))
    return arguments(*arrays, indexing=draw.keyword("indexing", "ij", "xy"))


@operation("meshgrid", dt.NUMERIC, _meshgrid_arguments, view=True)
def meshgrid(standard: Standard, *arrays: Array, indexing: str = "xy") -> Returns:
    require(indexing in ("xy", "ij"), "the indexing is unknown")
    for x in arrays:
        require_dtype(x, dt.NUMERIC)
        require(x.ndim == 1 and x.dtype == arrays[0].dtype, "they have to be vectors of one dtype")
    axes = list(range(len(arrays)))
    if indexing == "xy":
        axes[:2] = axes[:2][::-1]
    require_writable(math.prod(x.size for x in arrays))
    coordinates = np.indices([arrays[axis].size for axis in axes])
    parts = [gathered(x, coordinates[axis]) for x, axis in zip(arrays, axes, strict=True)]
    return tuple_of(parts, standard)

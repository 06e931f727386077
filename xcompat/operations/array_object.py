"""The array's attributes, its conversions to Python numbers, and its other methods."""

import math
from typing import Any

from xcompat.inputs.arrays import Array, array
from xcompat.inputs.samples import barely_true
from xcompat.judge.claims import Equals, Raises, Returns, copied, equals
from xcompat.operations.common import gathered, require_dtype, require_normal
from xcompat.operations.draw import Draw, Role, arguments
from xcompat.operations.record import Arguments, Standard, operation, require
from xcompat.program.model import DEVICE
from xcompat.reference import positions
from xcompat.standard import dtypes as dt

_NOT_COMPLEX = dt.BOOL + dt.REAL
#: The values of DLPack's enumeration that the standard lists, and the CPU as a ``dl_device``.
_DEVICE_TYPES = (1, 2, 3, 4, 7, 8, 9, 10, 13, 14)
_CPU = (1, 0)


def _any_array(draw: Draw) -> Array:
    """For a name that does not look at the elements, one dtype is enough to vary the shape in."""
    if draw.dtype == "float32":
        return draw.array(draw.pointwise_shape(), ("special",))
    return draw.sample((3, 3), "special")


def _array_alone(draw: Draw) -> Arguments:
    return arguments(_any_array(draw))


@operation("dtype", dt.ALL, _array_alone)
def dtype(standard: Standard, x: Array, /) -> Equals:
    return Equals((True,), subject=f"bool(result == xp.{x.dtype}) and not result != xp.{x.dtype}")


@operation("device", dt.ALL, _array_alone)
def device(standard: Standard, x: Array, /) -> Equals:
    return Equals((True,), subject="bool(result == device) and not result != device")


@operation("ndim", dt.ALL, _array_alone)
def ndim(standard: Standard, x: Array, /) -> Equals:
    return equals(len(x.shape))


@operation("shape", dt.ALL, _array_alone)
def shape(standard: Standard, x: Array, /) -> Equals:
    return Equals((x.shape,), subject="tuple(result)")


@operation("size", dt.ALL, _array_alone)
def size(standard: Standard, x: Array, /) -> Equals:
    return equals(math.prod(x.shape))


def _transpose_arguments(draw: Draw) -> Arguments:
    return arguments(draw.array(draw.shape((2,) if draw.function == "T" else (2, 3, 4))))


@operation("T", dt.ALL, _transpose_arguments, view=True)
def transpose(standard: Standard, x: Array, /) -> Returns:
    require(x.ndim == 2, "x has to be a matrix")
    return gathered(x, positions.transpose(x.shape))


@operation("mT", dt.ALL, _transpose_arguments, view=True)
def matrix_transpose(standard: Standard, x: Array, /) -> Returns:
    require(x.ndim >= 2, "x has to hold matrices")
    return gathered(x, positions.transpose(x.shape))


def _conversion_arguments(draw: Draw) -> Arguments:
    numbers = {"mixed": draw.sample(()).values, "zero": 0, "edge": barely_true(draw.dtype)[-1]}
    return arguments(array(draw.choose("data", numbers, Role.DATA), draw.dtype))


def _element(x: Array) -> Any:
    require(x.ndim == 0, "x has to be zero-dimensional")
    require_normal(x)
    return x.values.item()


def _gives(*values: Any) -> Equals:
    return Equals(values, needs="eager values")


def _raises(error: type[Exception]) -> Raises:
    return Raises((error,), needs="eager values")


@operation("__bool__", dt.ALL, _conversion_arguments)
def to_bool(standard: Standard, x: Array, /) -> Equals:
    return _gives(bool(_element(x)))


@operation("__complex__", dt.ALL, _conversion_arguments)
def to_complex(standard: Standard, x: Array, /) -> Equals:
    number = _element(x)
    if x.dtype in dt.REAL_FLOAT and math.isnan(number):
        # The standard writes NaN + NaN j, which Python's own complex(nan) contradicts.
        return _gives(complex(number), complex(math.nan, math.nan))
    return _gives(complex(number))


@operation("__float__", _NOT_COMPLEX, _conversion_arguments)
def to_float(standard: Standard, x: Array, /) -> Equals | Raises:
    number = _element(x)
    return _raises(TypeError) if x.dtype in dt.COMPLEX else _gives(float(number))


@operation("__int__", _NOT_COMPLEX, _conversion_arguments)
def to_int(standard: Standard, x: Array, /) -> Equals | Raises:
    number = _element(x)
    if x.dtype in dt.COMPLEX:
        return _raises(TypeError)
    if math.isnan(number):
        return _raises(ValueError)
    return _raises(OverflowError) if math.isinf(number) else _gives(int(number))


@operation("__index__", dt.INTEGER, _conversion_arguments)
def to_index(standard: Standard, x: Array, /) -> Equals | Raises:
    require_dtype(x, dt.NUMERIC)
    number = _element(x)
    return _raises(TypeError) if x.dtype in dt.FLOATING else _gives(number)


def _to_device_arguments(draw: Draw) -> Arguments:
    return arguments(_any_array(draw), DEVICE, stream=draw.keyword("stream", None))


@operation("to_device", dt.ALL, _to_device_arguments, view=True, eager_only=True)
def to_device(standard: Standard, x: Array, device: Any, /, *, stream: Any = None) -> Returns:
    require(device == DEVICE and stream is None, "other devices and streams are the library's own")
    return copied(x.values, x.dtype)


def _namespace_arguments(draw: Draw) -> Arguments:
    return arguments(draw.sample((3, 3)), api_version=draw.keyword("api_version", None))


@operation("__array_namespace__", dt.ALL, _namespace_arguments)
def array_namespace(standard: Standard, x: Array, /, *, api_version: str | None = None) -> Equals:
    require(api_version is None, "a library chooses the versions that it supports")
    return Equals((True,), subject="callable(result.asarray)")


def _dlpack_arguments(draw: Draw) -> Arguments:
    x = _any_array(draw)
    options: dict[str, dict[str, Any]] = {"none": {}, "stream": {"stream": None}}
    if draw.version >= "2023.12" and draw.dtype == "float32":
        options["copy"] = {"max_version": (1, 0), "copy": True}
        options["device"] = {"max_version": (1, 0), "dl_device": _CPU}
    return arguments(x, **draw.option("keywords", options))


@operation("__dlpack__", [name for name in dt.ALL if name != "bfloat16"], _dlpack_arguments)
def dlpack(
    standard: Standard,
    x: Array,
    /,
    *,
    stream: Any = None,
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[int, int] | None = None,
    copy: bool | None = None,
) -> Equals:
    require(stream is None, "a stream depends on the device")
    require(max_version is None or isinstance(max_version, tuple), "a version is a pair")
    require(dl_device is None or (dl_device == _CPU and copy is not False), "it may be refused")
    newer = (max_version, dl_device, copy) != (None, None, None)
    require(not newer or standard.version >= "2023.12", "a keyword is newer")
    return Equals(("PyCapsule",), needs="export", subject="type(result).__name__")


@operation("__dlpack_device__", dt.ALL, _array_alone)
def dlpack_device(standard: Standard, x: Array, /) -> Equals:
    subject = f"isinstance(result, tuple) and int(result[0]) in {_DEVICE_TYPES}"
    return Equals((True,), subject=subject)

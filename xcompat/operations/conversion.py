"""The functions that make an array from the same data: `asarray`, `from_dlpack` and `astype`."""

import math
from typing import Any

import gmpy2
import numpy as np

from xcompat.inputs.arrays import LAYOUTS, Array
from xcompat.inputs.floats import Values, join, round_to, subnormal
from xcompat.inputs.samples import Kind
from xcompat.judge.claims import Returns, copied
from xcompat.operations.draw import OMITTED, Draw, Role, arguments
from xcompat.operations.record import Arguments, Standard, operation, require
from xcompat.operations.scalars import dtype_keyword, from_scalars, scalar
from xcompat.program.model import DEVICE, DType
from xcompat.standard import dtypes as dt

#: Dtypes of another kind and the same size, to which a careless cast reinterprets the bits.
_AS_WIDE = {"int64": "float64", "uint64": "float64", "float64": "int64", "uint8": "int8"}


def _device(draw: Draw) -> Any:
    """The ``device`` of a function that has had it since 2023.12, and can infer it."""
    if draw.version < "2023.12":
        return OMITTED
    return draw.option("device", {"omitted": OMITTED, "given": DEVICE})


def _python_data_arguments(draw: Draw, form: str) -> Arguments:
    dtype = dtype_keyword(draw)
    if form == "scalar":
        data = scalar(draw, inferred=dtype is OMITTED)
    else:
        shape = draw.choose("nesting", {"lists": (2, 3), "tuple": (3,), "deep": (2, 1, 1, 2)})
        data = draw.sample(shape, "special").values.tolist()
        if len(shape) == 1:
            data = tuple(data)
    return arguments(data, dtype=dtype, device=draw.device(), copy=draw.keyword("copy", True))


def _asarray_arguments(draw: Draw) -> Arguments:
    form = draw.choose("operands", ("array", "scalar", "sequence"))
    if form != "array":
        return _python_data_arguments(draw, form)
    shape = draw.shape((0, 1, 2, 3))
    dtype = draw.option("dtype keyword", {"omitted": OMITTED, "given": DType(draw.dtype)})
    own = draw.dtype if dtype is OMITTED else draw.other_dtype(narrower=True)
    x = draw.laid_out(draw.sample(shape, "special", own))
    draw.dtypes = draw.dtypes[::-1]  # A conversion is filed under its source, then its result.
    never = [False] if own == draw.dtype else []
    return arguments(x, dtype=dtype, copy=draw.keyword("copy", True, *never))


@operation("asarray", dt.ALL, _asarray_arguments, promotes=True, view=True)
def asarray(
    standard: Standard,
    obj: Any,
    /,
    *,
    dtype: DType | None = None,
    device: Any = None,
    copy: bool | None = None,
) -> Returns:
    if not isinstance(obj, Array):
        require(copy is not False, "Python data needs a copy")
        x = from_scalars(standard, obj, dtype.name if dtype else None)
        return copied(x.values, x.dtype)
    name = dtype.name if dtype else obj.dtype
    if name == obj.dtype:
        return copied(obj.values, name)
    require(dt.promote(obj.dtype, name) == name, "the conversion has to be a promotion")
    require(copy is not False, "another dtype needs a copy")
    return _cast(obj, name)


def _from_dlpack_arguments(draw: Draw) -> Arguments:
    x = draw.sample(draw.shape((0, 1, 2, 3)), "special")
    if x.size > 1:
        layouts = [layout for layout in LAYOUTS if layout != "reversed"]
        x = x.laid_out(draw.choose("layout", ["contiguous", *layouts], Role.DATA))
    copy = draw.keyword("copy", True, False) if draw.version >= "2023.12" else OMITTED
    return arguments(x, device=_device(draw), copy=copy)


@operation("from_dlpack", dt.ALL, _from_dlpack_arguments, view=True, eager_only=True)
def from_dlpack(
    standard: Standard, x: Array, /, *, device: Any = None, copy: bool | None = None
) -> Returns:
    require(isinstance(x, Array), "x has to be an array of the library")
    require(x.layout != "reversed", "a consumer may refuse negative strides")
    require((device, copy) == (None, None) or standard.version >= "2023.12", "a keyword is newer")
    return copied(x.values, x.dtype)._replace(needs="export")


def _castable_data(source: str, target: str) -> tuple[Kind, ...]:
    if target == "bool":
        return ("faint",)
    if dt.promote(source, target) == target or (source in dt.INTEGER and target in dt.FLOATING):
        return ("special",)
    return ("positive",) if target in dt.UNSIGNED or source in dt.UNSIGNED else ("mixed",)


def _astype_arguments(draw: Draw) -> Arguments:
    # A cast across kinds is filed under the drawn dtype, so the other is one that all devices have.
    common = "int32" if draw.dtype in dt.FLOATING else "float32"
    casts = {"same kind": (draw.dtype, ""), "from another kind": (common, draw.dtype)}
    if draw.dtype not in dt.COMPLEX:
        casts["to another kind"] = (draw.dtype, common)
    if draw.dtype != "bool":
        casts["to bool"] = (draw.dtype, "bool")
    more = {"as wide": (draw.dtype, _AS_WIDE[draw.dtype])} if draw.dtype in _AS_WIDE else {}
    source, target = draw.choose("cast", casts, more=more)
    target = target or draw.other_dtype()
    if source in dt.COMPLEX and target in dt.REAL:
        source, target = draw.in_order("left", source, target)
    kind = draw.data(_castable_data(source, target))
    x = draw.laid_out(draw.sample(draw.pointwise_shape(), kind, source))
    copy = draw.keyword("copy", False, True)
    return arguments(x, DType(target), copy=copy, device=_device(draw))


def _rounded(x: Array, dtype: str) -> Values:
    """The values of ``x`` in a floating-point dtype, each rounded once."""
    if x.dtype in dt.INTEGER:
        precision = dt.FORMATS[dtype].precision
        numbers = [float(gmpy2.mpfr(number, precision)) for number in x.values.ravel().tolist()]
        wide = np.array(numbers).reshape(x.shape)
    else:
        wide = x.values.astype(np.float64) if x.dtype == "bool" else x.wide
    require(not subnormal(wide, dtype).any(), "a result is subnormal")
    return round_to(join(wide.real, wide.imag) if dtype in dt.COMPLEX else wide, dtype)


def _cast(x: Array, dtype: str) -> Returns:
    require(x.dtype not in dt.COMPLEX or dtype not in dt.REAL, "complex is not cast to real")
    if x.dtype in dt.FLOATING:
        require(not subnormal(x.wide, x.dtype).any(), "subnormal input")
    numbers = x.values.ravel().tolist()
    if dtype in dt.FLOATING:
        want = _rounded(x, dtype)
        # Between fused steps a compiler may keep the digits that this cast rounds away.
        pairs = zip(numbers, np.ravel(want).tolist(), strict=True)
        exact = all(old == new or new != new for old, new in pairs)
        return copied(want, dtype)._replace(exact=exact)
    if dtype == "bool":
        return copied(np.reshape([number != 0 for number in numbers], x.shape), dtype)
    low, high = dt.limits(dtype)
    require(all(math.isfinite(n) and low <= n <= high for n in numbers), "a value is out of range")
    return copied(np.array([int(number) for number in numbers], dtype).reshape(x.shape), dtype)


@operation("astype", dt.ALL, _astype_arguments, promotes=True, view=True, pointwise=True)
def astype(
    standard: Standard, x: Array, dtype: DType, /, *, copy: bool = True, device: Any = None
) -> Returns:
    require(device is None or standard.version >= "2023.12", "the device keyword is newer")
    return copied(x.values, x.dtype) if dtype.name == x.dtype else _cast(x, dtype.name)

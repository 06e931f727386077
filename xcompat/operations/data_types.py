"""The functions that answer questions about dtypes."""

from typing import Any

from xcompat.inputs.arrays import Array
from xcompat.judge.claims import Equals, equals
from xcompat.operations.common import as_operand, promoted
from xcompat.operations.draw import Draw, arguments, partners
from xcompat.operations.record import Arguments, Standard, operation, require
from xcompat.operations.scalars import scalar
from xcompat.program.model import DType
from xcompat.standard import dtypes as dt

#: A question about an array is answered for its device, which may lack any dtype but these.
_ON_EVERY_DEVICE = {"bool", "int32", "float32"}


def _name(given: DType | Array) -> str:
    return given.name if isinstance(given, DType) else given.dtype


def _dtype_or_array(draw: Draw) -> DType | Array:
    options: dict[str, DType | Array] = {"dtype": DType(draw.dtype)}
    if _ON_EVERY_DEVICE.issuperset(draw.dtypes):
        options |= {"array": draw.sample((2, 3)), "0-d array": draw.sample(())}
    return draw.choose("given as", options)


def _can_cast_arguments(draw: Draw) -> Arguments:
    to = DType(draw.other_dtype())
    return arguments(_dtype_or_array(draw), to)


@operation("can_cast", dt.ALL, _can_cast_arguments, promotes=True)
def can_cast(standard: Standard, from_: DType | Array, to: DType, /) -> Equals:
    return equals(promoted(_name(from_), to.name) == to.name)


def _result_type_arguments(draw: Draw) -> Arguments:
    forms, more = ["two", "one", "three"], ["five"]
    if draw.version >= "2024.12":
        forms.append("scalar")
        more.append("scalar of three")
    form = draw.choose("operands", forms, more=more)
    if form == "one":
        return arguments(_dtype_or_array(draw))
    if "scalar" not in form:
        other: Any = DType(draw.other_dtype())
    elif draw.dtype == "float32":
        other = draw.choose("scalar", [1.0, 1, 1 + 0j])
    else:
        other = scalar(draw)
    first = DType(draw.dtype) if isinstance(other, complex) else _dtype_or_array(draw)
    operands = draw.in_order(draw.choose("side", ("right", "left")), first, other)
    if form == "five":
        return arguments(*[DType(draw.dtype)] * 3, *operands)
    if "three" not in form:
        return arguments(*operands)
    at = draw.choose("third", {"last": 2}, more={"first": 0})
    third = draw.dtype
    if "scalar" in form and isinstance(first, DType) and (others := partners(third, dt.ALL)):
        third = draw.choose("third dtype", {"same": third}, more={"other": others[0]})
        draw.dtypes = tuple(dict.fromkeys((draw.dtype, third)))
    return arguments(*operands[:at], DType(third), *operands[at:])


@operation("result_type", dt.ALL, _result_type_arguments, promotes=True)
def result_type(standard: Standard, *arrays_and_dtypes: Any) -> Equals:
    typed = [given for given in arrays_and_dtypes if isinstance(given, DType | Array)]
    require(typed, "one argument has to be an array or a dtype")
    dtype = promoted(*map(_name, typed))
    for given in arrays_and_dtypes:
        if not isinstance(given, DType | Array):
            require(standard.version >= "2024.12", "scalars are newer")
            dtype = as_operand(given, dtype, standard).dtype
    return Equals((True,), subject=f"bool(result == xp.{dtype})")


def _info_arguments(draw: Draw) -> Arguments:
    return arguments(_dtype_or_array(draw))


def _has_attributes(dtype: str, **numbers: float) -> Equals:
    """Expect an object with these numbers, and this ``dtype``, as its attributes."""
    read = [f"{type(number).__name__}(result.{name})" for name, number in numbers.items()]
    subject = f"({', '.join(read)}, bool(result.dtype == xp.{dtype}))"
    return Equals(((*numbers.values(), True),), subject=subject)


@operation("finfo", dt.FLOATING, _info_arguments)
def finfo(standard: Standard, given: DType | Array, /) -> Equals:
    require(_name(given) in dt.FLOATING, "the dtype has to be a floating-point one")
    spec = dt.FORMATS[_name(given)]
    return _has_attributes(
        dt.real_of(_name(given)),
        bits=spec.bits,
        eps=spec.eps,
        max=spec.max,
        min=-spec.max,
        smallest_normal=spec.tiny,
    )


@operation("iinfo", dt.INTEGER, _info_arguments)
def iinfo(standard: Standard, given: DType | Array, /) -> Equals:
    dtype = _name(given)
    require(dtype in dt.INTEGER, "the dtype has to be an integer one")
    low, high = dt.limits(dtype)
    return _has_attributes(dtype, bits=dt.bits(dtype), min=low, max=high)


def _isdtype_arguments(draw: Draw) -> Arguments:
    own = DType(draw.dtype)
    kinds: dict[str, Any] = {"numeric": "numeric", "integral": "integral", "dtype": own}
    kinds |= {"names": ("bool", "real floating"), "mixed": ("signed integer", DType("float32"))}
    more = {"name and own dtype": ("bool", own), "dtype and name": (DType("bool"), "numeric")}
    return arguments(own, draw.option("asked", kinds, more=more))


@operation("isdtype", dt.ALL, _isdtype_arguments)
def isdtype(standard: Standard, dtype: DType, kind: Any) -> Equals:
    members: list[str] = []
    for item in kind if isinstance(kind, tuple) else (kind,):
        require(isinstance(item, DType) or item in dt.KINDS, "the kind is unknown")
        members += [item.name] if isinstance(item, DType) else dt.KINDS[item]
    return equals(dtype.name in members)

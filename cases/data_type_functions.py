"""Casting, and questions about dtypes."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from xcompat.authoring import (
    DEVICE,
    HIGH_RANK,
    LONG,
    MEDIUM,
    Array,
    Calls,
    Context,
    DType,
    array,
    barely_true,
    case,
    copies,
    equals,
    scalars_for,
    specials,
)
from xcompat.authoring import dtypes as dt

CASTS = [
    (a, b)
    for a in dt.ALL
    for b in dt.ALL
    if a != b and (a not in dt.COMPLEX or b in (*dt.COMPLEX, "bool"))
]
SAME_KIND = [*dt.pairs(dt.ALL), *((dtype, dtype) for dtype in dt.ALL)]


def is_subnormal(value: complex, dtype: str) -> bool:
    if dtype not in dt.FLOATING:
        return False
    return any(0 < abs(part) < dt.FORMATS[dtype].tiny for part in (value.real, value.imag))


@lru_cache
def castable(source: str, target: str) -> list[Any]:
    """Values of ``source`` whose cast the standard defines: in range, and not subnormal."""
    values = [*specials(source).values.tolist(), *barely_true(source)]
    if source in dt.REAL_FLOAT:
        ties = [1 + dt.FORMATS[d].eps * k for d in dt.REAL_FLOAT for k in (0.5, 1.5, 0.51, 0.75)]
        wanted = [*ties, 2.5, -2.5, 3.5, 0.99, -0.99, 126.9, 255.5, 65504, 2.0**31 - 128, 3e9]
        wanted += [2.0**53 + 2, -(2.0**62), 2.0**63 + 2.0**40]
        with np.errstate(over="ignore"):
            values += array(wanted, source).values.tolist()
    values = [v for v in values if not is_subnormal(v, source) and not is_subnormal(v, target)]
    if target in dt.INTEGER:
        low, high = dt.limits(target)
        values = [v for v in values if math.isfinite(v) and low <= v <= high]
    return (values * MEDIUM)[:MEDIUM]


@case("astype", CASTS)
def astype(t: Context) -> Calls:
    x, target = t.array(castable(*t.dtypes)), DType(t.dtypes[1])
    yield t.call("values", x, target)
    if t.dtypes in (("float32", "int32"), ("int16", "float32"), ("float64", "float32")):
        for shape in ((), (2, 0), HIGH_RANK, (LONG,)):
            yield t.call("shapes", t.sample(shape), target, copy=False)
        for layout in ("transposed", "strided", "broadcast"):
            yield t.call("layouts", t.sample((3, 4)).laid_out(layout), target)
        if t.has("device"):
            yield t.call("device", x, target, device=DEVICE)


@case("astype", dt.ALL)
def astype_to_itself(t: Context) -> Calls:
    x = t.sample((3, 5), "special")
    yield t.call("values", x, DType(t.dtype))
    for keyword in ("", ", copy=True"):
        for shape in ((2, 3), ()):
            yield copies(t, f"xp.astype(x, xp.{t.dtype}{keyword})", True, shape=shape)
    source = f"xp.astype(x, xp.{t.dtype}, copy=False) is x"
    yield t.code("no-copy", source, x=x).expect(equals(True))


def can_be_asked(t: Context, args: tuple[Any, ...], *dtypes: str | None) -> bool:
    """A question about an array is answered for its device, which has to have all these dtypes."""
    about_arrays = any(isinstance(arg, Array) for arg in args)
    return not about_arrays or all(dtype in t.target.dtypes for dtype in dtypes)


@case("can_cast", SAME_KIND, cached=False)
def can_cast(t: Context) -> Calls:
    source, target = t.dtypes
    for given in (DType(source), t.array([0, 1]), t.array(1)):
        if can_be_asked(t, (given,), source, target, dt.promote(source, target)):
            yield t.call("promotion", given, DType(target)).expect(section="type_promotion")


@case("result_type", SAME_KIND, cached=False)
def result_type(t: Context) -> Calls:
    a, b = t.dtypes
    for args in (
        (DType(a), DType(b)),
        (t.array([1], a), DType(b)),
        (t.array([1], a), t.array(1, b)),
        (DType(a), DType(a), DType(b)),
        (DType(b), t.array(1, a), DType(a), DType(a)),
    ):
        if can_be_asked(t, args, a, b, dt.promote(a, b)):
            yield t.call("promotion", *args).expect(section="type_promotion")


@case("result_type", dt.ALL, cached=False)
def result_type_with_scalars(t: Context) -> Calls:
    yield t.call("single", DType(t.dtype)).expect(section="type_promotion")
    if t.version < "2024.12":
        return
    numbers = scalars_for(t.dtype)
    if t.dtype in ("float32", "float64"):
        numbers.append(1j)
    for number in numbers:
        promoted = dt.complex_of(t.dtype) if isinstance(number, complex) else t.dtype
        for other in (DType(t.dtype), t.array([1])):
            if can_be_asked(t, (other,), t.dtype, promoted):
                yield t.call("scalar", other, number).expect(section="type_promotion")
                yield t.call("scalar", number, other).expect(section="type_promotion")


def limits_of(dtype: str) -> dict[str, float]:
    if dtype in dt.INTEGER:
        low, high = dt.limits(dtype)
        return {"min": low, "max": high, "bits": dt.bits(dtype)}
    spec = dt.FORMATS[dtype]
    facts = {"bits": spec.bits, "eps": spec.eps, "max": spec.max, "min": -spec.max}
    return facts | {"smallest_normal": spec.tiny}


@case("finfo", dt.FLOATING, cached=False)
@case("iinfo", dt.INTEGER, cached=False)
def limits(t: Context) -> Calls:
    """Each attribute on its own, so that a failure names it."""
    info, real = f"xp.{t.function}(xp.{t.dtype})", f"xp.{dt.real_of(t.dtype)}"
    for name, value in limits_of(t.dtype).items():
        kind = type(value).__name__
        yield t.code("values", f"{kind}({info}.{name})").expect(equals(value))
        yield t.code("python-types", f"isinstance({info}.{name}, {kind})").expect(equals(True))
    yield t.code("dtype", f"bool({info}.dtype == {real})").expect(equals(True))
    if t.dtype in t.target.dtypes:
        info, x = f"xp.{t.function}(x)", t.array([1])
        for name, value in limits_of(t.dtype).items():
            kind = type(value).__name__
            yield t.code("array", f"{kind}({info}.{name})", x=x).expect(equals(value))
        yield t.code("array", f"bool({info}.dtype == {real})", x=x).expect(equals(True))


@case("isdtype", dt.ALL)
def isdtype(t: Context) -> Calls:
    own, other = DType(t.dtype), DType("int8" if t.dtype != "int8" else "int16")
    for kind in dt.KINDS:
        yield t.call("kinds", own, kind)
        yield t.call("tuples", own, ("bool", kind))
        yield t.call("tuples", own, (kind, other))
    for given in (own, other, (other, own), ()):
        yield t.call("dtypes", own, kind=given)


@case("isdtype", dt.pairs(dt.ALL))
def isdtype_of_sibling(t: Context) -> Calls:
    yield t.call("dtypes", *map(DType, t.dtypes))

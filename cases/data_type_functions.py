"""Casting, and questions about dtypes."""

import math
from functools import lru_cache
from typing import Any

import gmpy2
import numpy as np

from xcompat.authoring import DEVICE, Array, Calls, Context, DType, case, equals, exactly
from xcompat.authoring.patterns import HIGH_RANK, copies, scalars_for
from xcompat.inputs.floats import join, round_to, subnormal, widen
from xcompat.inputs.operands import barely_true, specials
from xcompat.inputs.samples import LONG, MEDIUM
from xcompat.judge.claims import Returns
from xcompat.standard import dtypes as dt

CASTS = [
    (a, b)
    for a in dt.ALL
    for b in dt.ALL
    if a != b and (a not in dt.COMPLEX or b in (*dt.COMPLEX, "bool"))
]


@lru_cache
def castable(source: str, target: str) -> list[Any]:
    """Values of ``source`` whose cast the standard defines: in range, and not subnormal."""
    values = [*specials(source).values.tolist(), *barely_true(source)]
    if source in dt.REAL_FLOAT:
        ties = [1 + dt.FORMATS[d].eps * k for d in dt.REAL_FLOAT for k in (0.5, 1.5, 0.51, 0.75)]
        wanted = [*ties, 2.5, -2.5, 3.5, 0.99, -0.99, 126.9, 255.5, 65504, 2.0**31 - 128, 3e9]
        wanted += [2.0**53 + 2, -(2.0**62), 2.0**63 + 2.0**40]
        values += round_to(np.array(wanted), source).tolist()
    if source in dt.FLOATING:
        hidden = subnormal(np.array(values), source)
        if target in dt.FLOATING:
            hidden |= subnormal(np.array(values), target)
        values = [value for value, hide in zip(values, hidden, strict=True) if not hide]
    if target in dt.INTEGER:
        low, high = dt.limits(target)
        values = [v for v in values if math.isfinite(v) and low <= v <= high]
    return (values * MEDIUM)[:MEDIUM]


def cast(x: Array, dtype: str) -> Returns:
    values = x.values.ravel().tolist()
    want: Any
    if dtype not in dt.FLOATING:
        want = np.array([bool(v) if dtype == "bool" else int(v) for v in values], dtype)
    elif x.dtype in dt.INTEGER:  # Rounded once, straight from the integer.
        precision = dt.FORMATS[dtype].precision
        want = round_to(
            np.array([float(gmpy2.mpfr(v, precision)) for v in values]), dt.real_of(dtype)
        )
    else:
        wide = widen(np.array(values) if x.dtype != "bool" else np.array(values, float))
        want = round_to(join(wide.real, wide.imag) if dtype in dt.COMPLEX else wide, dtype)
    return exactly(want.reshape(x.shape), dtype)


@case("astype", CASTS)
def astype(t: Context) -> Calls:
    source, target = t.dtypes
    x = t.array(castable(source, target))
    yield t.call("values", x, DType(target)).expect(cast(x, target), pointwise=True)
    if t.dtypes in (("float32", "int32"), ("int16", "float32"), ("float64", "float32")):
        for shape in ((), (2, 0), HIGH_RANK, (LONG,)):
            y = t.sample(shape)
            yield t.call("shapes", y, DType(target), copy=False).expect(cast(y, target))
        for layout in ("transposed", "strided", "broadcast"):
            y = t.sample((3, 4)).laid_out(layout)
            yield t.call("layouts", y, DType(target)).expect(cast(y, target))
        if t.has("device"):
            yield t.call("device", x, DType(target), device=DEVICE).expect(cast(x, target))


@case("astype", dt.ALL)
def astype_to_itself(t: Context) -> Calls:
    x = t.sample((3, 5), "special")
    yield t.call("values", x, DType(t.dtype)).expect(exactly(x.values, t.dtype))
    for keyword in ("", ", copy=True"):
        for shape in ((2, 3), ()):
            yield copies(t, f"xp.astype(x, xp.{t.dtype}{keyword})", True, shape=shape)
    yield t.code("no-copy", f"xp.astype(x, xp.{t.dtype}, copy=False) is x", x=x).expect(
        equals(True)
    )


SAME_KIND = [*dt.pairs(dt.ALL), *((dtype, dtype) for dtype in dt.ALL)]


@case("can_cast", SAME_KIND)
def can_cast(t: Context) -> Calls:
    source, target = t.dtypes
    expected = equals(dt.promote(source, target) == target)
    for given in (DType(source), t.array([0, 1]), t.array(1)):
        yield t.call("promotion", given, DType(target)).expect(expected, section="type_promotion")


def result_is(t: Context, topic: str, dtype: str | None, *args: Any) -> Any:
    call = t.call(topic, *args)
    call.source = f"bool({call.source} == xp.{dtype})"
    return call.expect(equals(True), section="type_promotion")


@case("result_type", SAME_KIND)
def result_type(t: Context) -> Calls:
    a, b = t.dtypes
    for args in (
        (DType(a), DType(b)),
        (t.array([1], a), DType(b)),
        (t.array([1], a), t.array(1, b)),
        (DType(a), DType(a), DType(b)),
        (DType(b), t.array(1, a), DType(a), DType(a)),
    ):
        yield result_is(t, "promotion", dt.promote(a, b), *args)


@case("result_type", dt.ALL)
def result_type_with_scalars(t: Context) -> Calls:
    yield result_is(t, "single", t.dtype, DType(t.dtype))
    if t.version >= "2024.12":
        for number in scalars_for(t.dtype) + [1j] * (t.dtype in ("float32", "float64")):
            dtype = dt.complex_of(t.dtype) if isinstance(number, complex) else t.dtype
            for other in (DType(t.dtype), t.array([1])):
                yield result_is(t, "scalar", dtype, other, number)
                yield result_is(t, "scalar", dtype, number, other)


@case("finfo", dt.FLOATING)
@case("iinfo", dt.INTEGER)
def limits(t: Context) -> Calls:
    facts: dict[str, Any]
    if t.function == "iinfo":
        facts = dict(zip(("min", "max"), dt.limits(t.dtype), strict=True), bits=dt.bits(t.dtype))
    else:
        spec = dt.FORMATS[t.dtype]
        facts = {"bits": spec.bits, "eps": spec.eps, "max": spec.max, "min": -spec.max}
        facts["smallest_normal"] = spec.tiny
    for topic, argument, inputs in (
        ("values", f"xp.{t.dtype}", {}),
        ("array", "x", {"x": t.array([1])}),
    ):
        info = f"xp.{t.function}({argument})"
        for name, value in facts.items():
            kind = type(value).__name__
            yield t.code(topic, f"{kind}({info}.{name})", **inputs).expect(equals(value))
            if not inputs:
                yield t.code("python-types", f"isinstance({info}.{name}, {kind})").expect(
                    equals(True)
                )
        source = f"bool({info}.dtype == xp.{dt.real_of(t.dtype)})"
        yield t.code("dtype" if not inputs else topic, source, **inputs).expect(equals(True))


@case("isdtype", dt.ALL)
def isdtype(t: Context) -> Calls:
    own, other = DType(t.dtype), DType("int8" if t.dtype != "int8" else "int16")
    for kind, members in dt.KINDS.items():
        yield t.call("kinds", own, kind).expect(equals(t.dtype in members))
        for pair in (("bool", kind), (kind, other)):
            expected = t.dtype in members or t.dtype in pair
            yield t.call("tuples", own, pair).expect(equals(expected))
    for given, expected in ((own, True), (other, False), ((other, own), True), ((), False)):
        yield t.call("dtypes", own, kind=given).expect(equals(expected))


@case("isdtype", dt.pairs(dt.ALL))
def isdtype_of_sibling(t: Context) -> Calls:
    yield t.call("dtypes", *map(DType, t.dtypes)).expect(equals(False))

"""What the standard demands of each element of an elementwise function's result."""

import functools
import operator
from collections.abc import Callable

import numpy as np

from xcompat.inputs.arrays import Array
from xcompat.inputs.floats import Values, join, round_to, subnormal, ulp
from xcompat.judge import formulas
from xcompat.judge.claims import (
    ACCURACY,
    GROSS,
    ZERO_SIGN,
    Grade,
    Returns,
    Rule,
    returns,
    rule,
    split,
)
from xcompat.reference import complex as complex_reference
from xcompat.reference import integers, real, special_cases
from xcompat.reference.real import Formula
from xcompat.standard.dtypes import COMPLEX, FLOATING, FORMATS, HALF, promote, real_of
from xcompat.standard.names import SECTION

#: Allowed error in ULP, for functions that the standard lets a library approximate.
BUDGET = {
    "float16": 5,
    "bfloat16": 5,
    "float32": 10,
    "float64": 10,
    "complex64": 16,
    "complex128": 16,
}

SPECIAL = Grade("special")
_IEEE_ZERO_SIGN = Grade("zero-sign", "extra")
_BRANCH_CUTS = Grade("branch-cuts", "should", section="complex_numbers")
_LARGE = ACCURACY._replace(topic="accuracy-large")
_SMALL = ACCURACY._replace(topic="accuracy-small")
_C99 = Grade("special-c99", "extra")
_RANGE = Grade("range", "extra", "inaccurate")
_SIGNS = formulas.formula("np.signbit(result)")

_APPROXIMATE = frozenset(
    """acos acosh asin asinh atan atan2 atanh cos cosh exp expm1 hypot log log10 log1p log2
    logaddexp pow sin sinh tan tanh""".split()
)
_ROUNDING = ("ceil", "floor", "round", "trunc")
#: The standard lists no special case for these, so it does not fix the sign of a zero.
_UNLISTED = ("conj", "imag", "negative", "positive", "real")
_TEXTBOOK = ("multiply", "divide", "square", "reciprocal")
_CUT = frozenset("acos acosh asin asinh atan atanh log log10 log1p log2 pow sqrt".split())
_CUT_ON_IMAGINARY_AXIS = ("asinh", "atan")

#: A real function, by its name, on flat double-precision operands, rounded to a dtype.
Compute = Callable[..., Values]


def _any(masks: list[Values]) -> Values:
    return np.asarray(functools.reduce(operator.or_, masks))


def _moderate(xs: list[Values], want: Values) -> Values:
    """Input on which any sound algorithm gets the leading digits right."""
    far = _any([~((np.abs(x) >= 2**-4) & (np.abs(x) <= 16)) for x in xs])
    return np.asarray(~far & (np.abs(want) < 2**10))


def _flushed(want: Values, dtype: str) -> Values:
    """The standard leaves subnormal results open, so they may be zero."""
    return np.where(np.abs(want) <= FORMATS[dtype].tiny, 0 * want, want)


def _underflow(dtype: str) -> float:
    """What flushing an intermediate can cost. Nothing flushes on the way to a float16."""
    return 0.0 if dtype == "float16" else 4 * FORMATS[dtype].tiny


def _measured(unit: Values, allowed: Values, dtype: str) -> Values:
    """The unit of the accuracy report: NaN where the error allowed is that of flushing to zero."""
    return np.where(allowed > BUDGET[dtype] * unit, np.nan, unit)


def _listed(name: str, xs: list[Values], want: Values, edge: Values) -> Values:
    """The special cases of an approximated real function that have one exact answer."""
    if name == "logaddexp":
        return np.asarray((want != want) | (want == np.inf))
    if name == "hypot":
        return edge
    notable = (want == 0) | np.isinf(want)
    listed = (want != want) | (edge & (notable | (np.abs(want) == 1)))
    if len(xs) == 1:
        return np.asarray(listed | ((np.abs(xs[0]) == 1) & notable))
    return np.asarray(listed | (xs[0] == 1) if name == "pow" else listed)


def _by_range(claim: Rule, dtype: str, xs: list[Values], judged: Values) -> list[Rule]:
    """The accuracy claim, in parts: a fault near overflow must not hide one that is not."""
    spec, regions = FORMATS[dtype], {ACCURACY: judged}
    if dtype not in HALF:
        size = np.abs(claim.want).max(axis=-1) if claim.is_complex else np.abs(claim.want)
        far = _any([np.abs(x) > spec.max**0.5 for x in (*xs, size)])
        regions = {ACCURACY: judged & ~far, _LARGE: judged & far}
    if claim.is_complex:
        near = _any([(np.abs(p) < spec.eps**0.5) for p in (xs[0].real, xs[0].imag)])
        regions |= {ACCURACY: regions[ACCURACY] & ~near, _SMALL: regions[ACCURACY] & near}
    return [
        claim._replace(grade=grade, where=np.stack([at, at], -1) if claim.is_complex else at)
        for grade, at in regions.items()
        if grade == ACCURACY or at.any()
    ]


def _across_overflow(
    compute: Compute, dtype: str, xs: list[Values], want: Values, finite: Values
) -> list[Values]:
    """A result within the budget of the threshold of overflow may fall on either side of it."""
    spec = FORMATS[dtype]
    margin = BUDGET[dtype] * spec.eps / 2
    near = finite & (np.abs(want) >= spec.max * (1 - margin))
    if dtype == "float64":
        near &= np.isfinite(want)
    elif near.any():
        unrounded = compute("float64", *(x[near] for x in xs))
        near[near] = np.abs(unrounded) < spec.max * (1 + margin)
    other = np.copysign(np.where(np.isinf(want), spec.max, np.inf), want)
    return [np.where(near, other, want)] if near.any() else []


def _approximate(
    name: str,
    compute: Compute,
    dtype: str,
    xs: list[Values],
    want: Values,
    judged: Values,
    also: list[Values],
) -> list[Rule]:
    edge = _any([(x == 0) | ~np.isfinite(x) for x in xs])
    if name == "pow":  # The standard lists nothing for pow(1, NaN).
        judged = judged & ~((xs[0] == 1) & (xs[1] != xs[1]))
    listed = _listed(name, xs, want, edge)
    unit = ulp(want, dtype)
    also = [*also, *_across_overflow(compute, dtype, xs, want, ~edge)]
    if name == "logaddexp":  # The sum cancels near zero, and exp magnifies the error of x - y.
        gap = np.fmin(np.abs(xs[0] - xs[1]), 2000)
        unit = unit + FORMATS[dtype].eps * (1 + gap) * np.exp(-gap)
    allowed = np.maximum(BUDGET[dtype] * unit, _underflow(dtype))
    near_pole = (np.abs(np.abs(xs[0]) - 1) < 2**-8) & (name in ("atanh", "log1p"))
    ordinary = (
        (_moderate(xs, want) & ~near_pole | (edge & (np.abs(want) < 2**10))) & ~listed & judged
    )
    gross = np.maximum(4 * allowed, GROSS * np.maximum(np.abs(want), 2**-4))
    accuracy = rule(want, allowed, also=also, unit=_measured(unit, allowed, dtype))
    return [
        rule(want, gross, where=ordinary, also=also),
        rule(want, where=listed & judged, also=also, signed=True, grade=SPECIAL),
        *_by_range(accuracy, dtype, xs, ~listed & judged),
    ]


def _exact(
    name: str, dtype: str, xs: list[Values], want: Values, judged: Values, also: list[Values]
) -> list[Rule]:
    edge = _any([(x == 0) | ~np.isfinite(x) for x in xs])
    signed = name not in ("sign", "maximum", "minimum", *_UNLISTED)
    unit, tolerance, extra = ulp(want, dtype), None, []
    if name == "floor_divide":
        also = [*also, round_to(real.python_floor_divide(xs[0], xs[1]), dtype)]
        # Python's algorithm rounds twice, which shows once a quotient has no fraction left.
        tolerance = np.where(np.isfinite(want) & (unit >= 0.25), np.maximum(2 * unit, 1), 0)
    if name in _UNLISTED:
        extra = [rule(want, where=judged & (want == 0), signed=True, grade=ZERO_SIGN)]
    if name == "copysign":
        signs = real.evaluate("signbit", dtype, xs[1])
        extra = [rule(signs, subject=_SIGNS, where=judged, grade=SPECIAL)]
    # IEEE 754 keeps the sign in ceil(-0.5), where the standard is silent. A division's is listed.
    apart = name in (*_ROUNDING, "floor_divide", "remainder")
    if apart:
        grade = _IEEE_ZERO_SIGN if name in _ROUNDING else ZERO_SIGN._replace(level=None)
        zeros = judged & ~edge & (want == 0)
        extra = [rule(want, where=zeros, also=also, signed=True, grade=grade)]
    return [
        rule(
            want, tolerance, where=judged & ~edge, also=also, signed=signed and not apart, unit=unit
        ),
        rule(want, where=judged & edge, also=also, signed=signed, grade=SPECIAL),
        *extra,
    ]


def _real_rules(
    name: str,
    compute: Compute,
    dtype: str,
    xs: list[Values],
    want: Values,
    judged: Values,
    also: list[Values],
) -> list[Rule]:
    if want.dtype == bool:
        return [rule(want, where=judged, also=also)]
    also = [_flushed(want, dtype), *also]
    if name in _APPROXIMATE or name not in SECTION:
        return _approximate(name, compute, dtype, xs, want, judged, also)
    return _exact(name, dtype, xs, want, judged, also)


def _component_unit(name: str, dtype: str, zs: list[Values], want: Values) -> Values:
    """One ULP of each component, or what one ULP in the input moves it by, up to one of |f|."""
    whole = ulp(np.maximum(np.abs(want.real), np.abs(want.imag)), dtype)
    if name == "pow":
        whole = whole * (1 + np.abs(zs[1]) * np.abs(np.log(zs[0])))
    if name not in complex_reference.DERIVATIVES:
        return join(whole, whole)
    slope = complex_reference.DERIVATIVES[name](zs[0], want) * FORMATS[dtype].eps
    a, b = np.abs(zs[0].real), np.abs(zs[0].imag)
    along, across = np.abs(slope.real), np.abs(slope.imag)
    moves = along * a + across * b, across * a + along * b
    parts = zip((want.real, want.imag), moves, strict=True)
    return join(*(np.maximum(ulp(part, dtype), np.fmin(move, whole)) for part, move in parts))


def _listed_complex(name: str, zs: list[Values]) -> tuple[list[Rule], Values]:
    if name in _TEXTBOOK:
        listed = ~_any([(p == p) for z in zs for p in (z.real, z.imag)])
        nans = join(np.nan, np.full(listed.shape, np.nan))
        return [rule(nans, where=listed, grade=SPECIAL)], listed
    value, other, rough, mirrored, found = special_cases.look_up(name, zs[0])
    tolerance, direct = rough * GROSS, mirrored == 0
    as_listed = Rule(value, tolerance, found == 1, (other,), direct, grade=SPECIAL, is_complex=True)
    # f(conj(z)) "must equal" conj(f(z)), and -0 equals +0: only C99 makes the sign binding.
    claims, recommended = [as_listed], ~direct
    if name in special_cases.CIRCULAR:
        # These are to behave as, say, ``-1j * sinh(x * 1j)``. Taken as written, the products lose
        # signs and turn an infinity into NaN. C99 does neither, but is not asked for.
        infinite = ~np.isfinite(zs[0])[:, None] | ~np.isfinite(value).all(axis=1, keepdims=True)
        as_written = np.where(infinite, np.nan, value), np.where(np.isinf(value), -value, value)
        claims = [
            as_listed._replace(also=(other, *as_written), signed=False),
            as_listed._replace(signed=True, grade=_C99),
        ]
        literal = split(special_cases.as_written(name, zs[0]))
        recommended = (literal == 0) & (np.signbit(literal) == np.signbit(value))
    if (zeros := recommended & (found == 1) & (value == 0)).any():
        claims.append(Rule(value, None, zeros, (other,), True, grade=ZERO_SIGN, is_complex=True))
    return claims, found[:, 0] == 1


def _complex_formula(
    name: str, dtype: str, zs: list[Values], want: Values, judged: Values
) -> list[Rule]:
    special, listed = _listed_complex(name, zs)
    parts = [p for z in zs for p in (z.real, z.imag)]
    judged = judged & ~listed & np.isfinite(want) & ~_any([~np.isfinite(p) for p in parts])
    unit = _component_unit(name, dtype, zs, want)
    if name == "pow":
        judged &= (zs[0] != 0) & (np.abs(zs[1]) * (1 + np.abs(np.log(zs[0]))) < 1000)
    floor = _underflow(dtype)
    allowed = join(*(np.maximum(BUDGET[dtype] * u, floor) for u in (unit.real, unit.imag)))
    gross = GROSS * np.maximum(np.abs(want), 2**-4)
    rules = [rule(want, gross, where=judged & _moderate(parts, want)), *special]
    if name in _TEXTBOOK:  # The standard recommends formulas that overflow outside this range.
        edge = 2.0 ** (FORMATS[dtype].max_exponent // 2 - 2)
        far = _any([(np.abs(z) > edge) | ((np.abs(z) < 1 / edge) & (z != 0)) for z in zs])
        rules.append(rule(want, allowed, where=judged & far, grade=_RANGE))
        judged = judged & ~far
    also = [join(_flushed(want.real, dtype), _flushed(want.imag, dtype))]
    if name in _CUT:  # The side of a cut has a rule of its own, and is no matter of accuracy.
        on_axis = ((zs[0].real == 0) | (zs[0].imag == 0)) & _moderate(zs, want)
        rules.append(rule(want, gross, where=judged & on_axis, grade=_BRANCH_CUTS))
        if name == "pow":
            judged = judged & ~((zs[0].imag == 0) & (zs[0].real < 0))
        elif name in _CUT_ON_IMAGINARY_AXIS:
            also.append(np.where(zs[0].real == 0, -want.conj(), want))
        else:
            also.append(np.where(zs[0].imag == 0, want.conj(), want))
    unit = join(*(_measured(part(unit), part(allowed), dtype) for part in (np.real, np.imag)))
    return rules + _by_range(rule(want, allowed, also=also, unit=unit), dtype, zs, judged)


def _complex_rules(name: str, dtype: str, zs: list[Values], judged: Values) -> list[Rule]:
    want = complex_reference.evaluate(name, dtype, *zs)
    if name == "abs":
        parts, hypot = [zs[0].real, zs[0].imag], functools.partial(real.evaluate, "hypot")
        return _real_rules("hypot", hypot, real_of(dtype), parts, want, judged, [])
    if want.dtype == bool:
        return [rule(want, where=judged)]
    if want.dtype.kind != "c":
        return [rule(want, where=judged), rule(want, where=judged, signed=True, grade=ZERO_SIGN)]
    if name not in (*complex_reference.COMPONENTWISE, "conj"):
        return _complex_formula(name, dtype, zs, want, judged)
    edge = _any([(z.real == 0) | (z.imag == 0) | ~np.isfinite(z) for z in zs])
    also = [join(_flushed(want.real, dtype), _flushed(want.imag, dtype))]
    special = rule(want, where=judged & edge, also=also, signed=True, grade=SPECIAL)
    if name == "round":
        special = special._replace(signed=split(zs[0]) == 0)
    if name in _UNLISTED:
        signs = special._replace(where=(split(want) == 0) & judged[:, None], grade=ZERO_SIGN)
        return [rule(want, where=judged & ~edge, also=also), special._replace(signed=False), signs]
    if name in ("add", "subtract"):  # Complex arithmetic need not be correctly rounded.
        unit = join(ulp(want.real, dtype), ulp(want.imag, dtype))
        return [rule(want, unit, where=judged & ~edge, also=also, unit=unit), special]
    return [rule(want, where=judged & ~edge, also=also), special]


def _with_either_imaginary_zero(claim: Rule) -> Rule:
    """Promotion gives a real operand an imaginary part of +0, and the table of `add` gives none."""
    signed = np.broadcast_to(claim.signed, claim.want.shape) & np.array([True, False])
    return claim._replace(signed=signed) if signed.any() else claim


def _result(name: str, dtype: str, size: int, rules: list[Rule]) -> Returns:
    if name in real.PREDICATES:
        dtype = "bool"
    elif name in ("abs", "real", "imag"):
        dtype = real_of(dtype)
    return returns(dtype, (size,), *rules)


def promoted(operands: tuple[Array, ...]) -> str:
    dtype = promote(operands[0].dtype, operands[-1].dtype)
    if dtype is None:
        raise ValueError("the standard does not promote these dtypes")
    return dtype


def expected_of(name: str, operands: tuple[Array, ...], formula: Formula | None = None) -> Returns:
    """The claims about ``name`` of flat operands of one length. Integers wrap around.

    The standard leaves subnormal input open, so those elements are not judged. A function outside
    the standard comes with its ``formula``.
    """
    dtype, size = promoted(operands), operands[0].values.size
    xs = [operand.wide for operand in operands]
    if dtype not in FLOATING:
        return _result(name, dtype, size, [Rule(integers.evaluate(name, dtype, *xs).values)])
    judged = ~_any([subnormal(x, o.dtype) for x, o in zip(xs, operands, strict=True)])
    if dtype in COMPLEX:
        rules = _complex_rules(name, dtype, [x.astype(np.complex128) for x in xs], judged)
        if name in ("add", "subtract") and any(x.dtype not in COMPLEX for x in operands):
            rules = list(map(_with_either_imaginary_zero, rules))
    else:
        compute: Compute = functools.partial(real.evaluate, name)
        if formula:
            compute = functools.partial(real.by_formula, formula)
            judged = judged & real.in_domain(formula, *xs)
        rules = _real_rules(name, compute, dtype, xs, compute(dtype, *xs), judged, [])
    return _result(name, dtype, size, rules)


def expected_of_all(name: str, operand: Array, formula: Formula | None = None) -> Returns:
    """The claims about every value of a 16-bit float. A subnormal may count as zero."""
    assert operand.dtype in HALF
    dtype, x = operand.dtype, operand.wide
    compute: Compute = functools.partial(real.from_double, name)
    judged = np.ones(x.size, bool)
    if formula:
        compute, judged = functools.partial(real.by_formula, formula), real.in_domain(formula, x)
    want = compute(dtype, x)
    at_zero, small = want.copy(), subnormal(x, dtype)
    at_zero[small] = compute(dtype, 0 * x[small])
    rules = _real_rules(name, compute, dtype, [x], want, judged, [at_zero])
    return _result(name, dtype, x.size, [claim._replace(exhaustive=True) for claim in rules])

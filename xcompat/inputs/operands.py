"""Pools of values for elementwise functions. In each, the most telling values come first."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from xcompat.inputs.arrays import Array, Shape, array
from xcompat.inputs.floats import Values, join, round_to, ulp
from xcompat.inputs.samples import sample, shuffled, uniform
from xcompat.standard.dtypes import COMPLEX, FORMATS, HALF, INTEGER, bits, limits, real_of

INF, NAN = math.inf, math.nan
#: After so many elements, the operands from `crossing` repeat.
CROSSING_PERIOD = 81


@lru_cache
def specials(dtype: str) -> Array:
    """The values that get crossed with each other."""
    if dtype == "bool":
        return array([True, False], dtype)
    if dtype in INTEGER:
        low, high = limits(dtype)
        width = bits(dtype)
        wanted = [3, high, -1, 0, low, 1, 2, -7, high // 2 + 1, high - 1, low + 1, 7, -2, 5, 10]
        wanted += [width - 1, width, width + 1, math.isqrt(high), 2**24 + 1, 2**32, 2**53 + 1]
        wanted += [2**53, -(2**53) - 1]
        return array(list(dict.fromkeys(v for v in wanted if low <= v <= high)), dtype)
    if dtype in COMPLEX:
        return array(join(*_crossed(specials(real_of(dtype)).wide[:7])), dtype)
    spec = FORMATS[dtype]
    root = 2.0 ** (spec.max_exponent // 2 + 1)
    wanted_reals = [NAN, -0.0, -2.5, INF, 0.0, 0.75, -INF, 1.0, -1.0, 2.0, -3.0, 0.5, -NAN, 3.0]
    wanted_reals += [-0.5, -2.0, 0.1, spec.max, -spec.max, spec.tiny, -spec.tiny, spec.tiny / 4]
    wanted_reals += [1 + spec.eps, 1 - spec.eps / 2, 2 / spec.eps - 1, 1.5 * root, -1.25 * root]
    return array([*wanted_reals, 0.3 / root, spec.eps / 2, 1.5 * spec.eps], dtype)


def _crossed(values: Values) -> tuple[Values, Values]:
    """Every ordered pair, those of the first values first."""
    count = len(values)
    order = sorted(((i, j) for i in range(count) for j in range(count)), key=max)
    left, right = np.array(order).T
    return values[left], values[right]


def _even(count: int, low: float, high: float, *key: object) -> Values:
    """One random point in each of ``count`` equal steps."""
    steps = (np.arange(count) + uniform(count, low, high, *key)) / count
    return np.asarray(low + (high - low) * steps)


def _magnitudes(count: int, low: int, high: int, *key: object) -> Values:
    """Values of both signs whose exponents are spread evenly from ``low`` to ``high``."""
    exponents = np.floor(_even(count, low, high, *key)).astype(np.int32)
    signs = np.where(uniform(count, "sign", *key) < 0.5, -1.0, 1.0)
    return np.asarray(signs * np.ldexp(1 + uniform(count, "digits", *key), exponents))


def _landmarks(dtype: str) -> Values:
    """Rounding ties, zeros and poles, and the thresholds of overflow, with their neighbours."""
    spec = FORMATS[dtype]
    top = math.log(spec.max)
    points = [0.5, 1.0, 1.5, 2.5, 3.5, 4.5, 8.0, 10.0, 100.0, 1000.0, 2.0**31, 2.0**63, 2.0**64]
    points += [0.5 / spec.eps + 0.5, 0.5 / spec.eps + 1.5, 1 / spec.eps + 1, math.sqrt(spec.max)]
    points += [k * math.pi / 2 for k in (0.5, 1, 2, 3, 4, 200, 20001)]
    points += [top - 0.01, top + 0.3, top + 0.68, top + 0.71, top / 2 + 0.5, spec.max / 1.5]
    centre = round_to(np.array(points), dtype)
    step = ulp(centre, dtype)
    near_one = 2.0 ** -np.arange(2.0, spec.precision, 2) * 1.37
    around = [centre, centre + step, centre - step, centre - step / 2, 1 + near_one, 1 - near_one]
    return np.concatenate([*around, *(-part for part in around)])


def _real_sweep(dtype: str, key: object, density: int) -> Values:
    spec = FORMATS[dtype]
    top, digits = math.log(spec.max), min(spec.precision + 8, spec.max_exponent)
    return np.concatenate(
        [
            _even(512 * density, -1, 1, key),
            _even(256 * density, -12, 12, key),
            _even(96 * density, -1.05 * top, 1.05 * top, key),
            _magnitudes(256 * density, -digits, digits, key),
            _magnitudes(256 * density, 1 - spec.max_exponent, spec.max_exponent + 1, key),
        ]
    )


def _complex_sweep(dtype: str, key: object, density: int) -> Values:
    spec = FORMATS[dtype]
    top, far = math.log(spec.max), spec.max_exponent
    small = [0.0, spec.eps * 0.7, math.sqrt(spec.eps) / 3, math.sqrt(spec.tiny) / 4]
    axis = np.array([0.3, 1.0, 1 + 4 * spec.eps, 1.7, 40.0, math.sqrt(spec.max) * 3])
    along, across = np.meshgrid([*axis, *-axis], [*small, *(-v for v in small)])
    parts = [join(along, across).ravel(), join(across, along).ravel()]
    count = 64 * density

    def apart(values: Values) -> Values:
        return join(values, shuffled(values.tolist(), key))

    level = _magnitudes(2 * count, 4 - far, far - 1, key)
    angle = _even(count // 2, -3.1, 3.1, key)
    near_overflow = _even(count // 4, top - 1, top + 1, key), _even(count // 4, -3, 3, key)
    parts += [
        apart(_even(3 * count, -4, 4, key)),
        apart(_magnitudes(2 * count, -spec.precision - 16, spec.precision // 2, key)),
        apart(_magnitudes(count, 1 - far, far + 1, key)),
        join(level, level * (0.5 + uniform(len(level), key))),
        join(1 - angle**2, 2 * angle) / (1 + angle**2),
        join(*near_overflow),
        spec.max * join([0.9, -0.8, 0.75], [0.8, 0.9, -1.0]),
        join(*near_overflow[::-1]),
        join([0.5, 1.5, -2.5, spec.max * 0.6, -spec.max * 0.7], [2.5, -0.5, 3.5, spec.max / 2, 1]),
    ]
    return np.concatenate(parts)


def _joined(dtype: str, *parts: Any) -> Array:
    return array(np.concatenate([array(part, dtype).values for part in parts]), dtype)


@lru_cache(maxsize=64)
def any_integers(dtype: str, count: int, key: object) -> Values:
    """Integers of every length."""
    full = sample(dtype, (count,), "limits", key).values
    return np.asarray(full >> (uniform(count, "length", key) * bits(dtype)).astype(dtype))


@lru_cache(maxsize=32)
def unary_pool(dtype: str, key: object, density: int) -> tuple[Array]:
    first = specials(dtype).values
    if dtype == "bool":
        return (specials(dtype),)
    if dtype in INTEGER:
        return (_joined(dtype, first, any_integers(dtype, 200, key)),)
    if dtype in COMPLEX:
        wider = join(*_crossed(specials(real_of(dtype)).wide[:11]))
        return (_joined(dtype, wider, _complex_sweep(dtype, key, density)),)
    return (_joined(dtype, first, _landmarks(dtype), _real_sweep(dtype, key, density)),)


@lru_cache(maxsize=len(HALF))
def every_value(dtype: str) -> Array:
    """All 65,536 bit patterns of a 16-bit float. Signalling NaNs are made quiet."""
    patterns = np.arange(2**16, dtype=np.uint32)
    if dtype == "float16":
        values = patterns.astype(np.uint16).view(np.float16).astype(np.float64)
    else:
        values = (patterns << 16).view(np.float32).astype(np.float64)
    return array(np.where(values != values, np.copysign(NAN, values), values), dtype)


@lru_cache(maxsize=32)
def binary_pool(dtype: str, key: object, density: int) -> tuple[Array, Array]:
    groups = [_crossed(specials(dtype).values[: 36 if dtype in COMPLEX else None])]
    if dtype in INTEGER:
        a, b = (any_integers(dtype, 200, (key, side)) for side in "ab")
        counts = (uniform(200, key) * bits(dtype)).astype(dtype)
        groups += [(a, b), (a, counts), (a[:40], a[:40] ^ 1), (counts % 7, counts[::-1] // 2)]
    elif dtype != "bool":
        groups += _float_pairs(dtype, key, 96 * density)
    return _joined(dtype, *(g[0] for g in groups)), _joined(dtype, *(g[1] for g in groups))


def _float_pairs(dtype: str, key: object, count: int) -> list[tuple[Values, Values]]:
    spec = FORMATS[dtype]
    far = spec.max_exponent

    def numbers(make: Any, low: int, high: int, side: str) -> Values:
        parts = [shuffled(make(count, low, high, key, side, p).tolist(), side, p) for p in "ri"]
        return array(join(*parts) if dtype in COMPLEX else parts[0], dtype).wide

    ranges = [(_even, -8, 8), (_even, 0, 3), (_magnitudes, -8, 8), (_magnitudes, 1 - far, far)]
    groups = [(numbers(*spread, "a"), numbers(*spread, "b")) for spread in ranges]
    a, b = groups[0]
    level = _magnitudes(count, 4 - far, far - 4, key)
    groups += [(a * level, b * level), (a, np.round(b.real) + 0 * b), (a[:24], a[:24])]
    groups += [(a[:24], -a[:24]), (a[:24], a[:24] + ulp(a.real[:24], dtype))]
    if dtype in COMPLEX:
        unlike = specials(dtype).wide
        groups += [(a[:12], a[:12].conj()), (unlike, unlike), (a[: len(unlike)], unlike)]
    else:
        tenths = np.arange(1.0, 25.0)
        groups += [(tenths, np.full(24, 0.1)), (np.round(a * 3) * b, b), (1 + b / 4096, a * 500)]
    return groups


@lru_cache(maxsize=256)
def promotion_pool(left: str, right: str) -> tuple[Array, Array]:
    """Values that change if either operand is narrowed, or passes through the wrong kind."""
    sides = []
    for dtype in (left, right):
        if dtype in INTEGER:
            values = specials(dtype).values[:9]
        else:
            spec = FORMATS[dtype]
            values = np.array([0.1, -2.7, 1 + spec.eps, 1.0, 1 / 3, 7.0, spec.max**0.25, -0.6])
            if dtype in COMPLEX:
                values = join(values, [0.3, 1.1, -0.7, 2.0, -0.2, 0.9, 1.3, -1.9])
        sides.append(array(values, dtype))
    rows, columns = (side.values.size for side in sides)
    pair = np.arange(rows * columns)
    return sides[0].pick(pair // columns), sides[1].pick(pair % columns)


def scalars_for(dtype: str) -> list[Any]:
    """Python scalars of a dtype's kind that a careless conversion would change."""
    if dtype == "bool":
        return [True, False]
    if dtype in INTEGER:
        low, high = limits(dtype)
        return [low, high, high // 1000 | 1]
    reals = [0.1, -0.0, NAN, -INF, 3]
    return [*reals, 0.1 - 2j] if dtype in COMPLEX else reals


@lru_cache
def _edges(dtype: str) -> Values:
    """Nine values, so that a 9 by 9 matrix holds every pair."""
    if dtype in INTEGER:
        low, high = limits(dtype)
        signed = [-1, -7] if low else [high - 1, 6]
        return array([3, high, 0, low, high // 2 + 1, high // 3, *signed, 1], dtype).values
    spec = FORMATS[dtype]
    reals = [2.5, -0.0, NAN, INF, -1.5, 0.0, -INF, 0.1, spec.max]
    imaginary = [-0.5, -0.0, 1.25, 2.0, -0.0, 1.0, NAN, spec.tiny, 0.0]
    return array(join(reals, imaginary) if dtype in COMPLEX else reals, dtype).values


@lru_cache(maxsize=1024)
def crossing(dtype: str, shape: Shape, *, leading: bool, key: object) -> Array:
    """Special values, so arranged that each of a leading operand meets each of the other's."""
    edges, at = _edges(dtype), np.arange(math.prod(shape))
    if leading:
        at += 2 * (at // len(edges)) + int(uniform(1, key)[0] * len(edges))
    return Array(edges[at % len(edges)].reshape(shape), dtype)

"""Seeded data of any shape, by class of value."""

import math
import zlib
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from xcompat.inputs.arrays import Array, Shape, array, repeated
from xcompat.inputs.floats import Values, join
from xcompat.standard.dtypes import COMPLEX, FORMATS, INTEGER, UNSIGNED, bits, limits, real_of

Kind = Literal[
    "mixed", "positive", "negative", "small", "sparse", "close", "limits", "special", "hard",
    "ascending", "faint", "whole", "extremes last", "nan last", "distinct", "constant",
]  # fmt: skip

#: Past 4096, where libraries change algorithm, and 63 past a multiple of any vector width.
LONG = 4159
#: More than a 16-bit counter or index can hold.
HUGE = 66_001
#: One vector body and a tail.
MEDIUM = 67
#: The standard requires rank 4. A library that declares a lower limit has this one skipped.
HIGH_RANK = (2, 1, 3, 1, 2, 2)
#: Data longer than this repeats with a prime period, so that a reproducer stays short.
_PERIODIC_ABOVE, PERIOD = 400, 61


def uniform(count: int, *key: object) -> Values:
    """Numbers in [0, 1) from SplitMix64, whose stream no NumPy release can change."""
    return _uniform(count, repr(key)).copy()


@lru_cache(maxsize=1024)
def _uniform(count: int, key: str) -> Values:
    start = np.uint64(zlib.crc32(key.encode()) << 32)
    z = (np.arange(1, count + 1, dtype=np.uint64) + start) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(((z ^ (z >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53)


def shuffled(items: list[Any], *key: object) -> list[Any]:
    ranks = uniform(len(items), "shuffle", *key).tolist()
    return [items[i] for i in sorted(range(len(items)), key=ranks.__getitem__)]


def _integers(dtype: str, kind: Kind, draws: list[float]) -> list[int]:
    low, high = limits(dtype)
    if kind == "close":
        return [high - int(u * 9) for u in draws]
    if kind == "hard":
        return [(high >> 13 if high > 2**32 else high) - int(u * 9) for u in draws]
    if kind in ("limits", "special"):
        spread = [low + int(u * 2**53) * (high - low) // 2**53 | 1 for u in draws]
        return [high, low, 0, high - 1, low + 1, *spread][: len(draws)]
    first, last = {
        "mixed": (-50, 50),
        "positive": (9, 100),
        "negative": (-100, -9),
        "small": (-3, 3),
        "sparse": (-9, 9),
    }[kind]
    if dtype in UNSIGNED:
        first, last = (high + first, high) if kind == "negative" else (max(first, 0), last)
    return [first + int(u * (last - first + 1)) for u in draws]


def _reals(dtype: str, kind: Kind, draws: list[float]) -> list[float]:
    spec = FORMATS[dtype]
    if kind == "small":
        return [float(int(u * 7) - 3) for u in draws]
    if kind == "close":
        return [1 + int(u * 9) * spec.eps for u in draws]
    if kind in ("positive", "negative"):
        return [(1 if kind == "positive" else -1) * (0.5 + 3.5 * u) for u in draws]
    edges = {
        "hard": [math.nan, math.inf],
        "limits": [math.inf, -spec.max, -math.inf, spec.max, spec.tiny, -spec.tiny],
        "special": [-0.0, math.nan, math.inf, spec.max, -math.inf, spec.tiny, 0.0],
    }.get(kind, [])
    mixed = [(8 * u - 4) * 0.9375 + math.copysign(0.25, u - 0.5) for u in draws]
    return [*edges[: (len(draws) + 1) // 2], *mixed][: len(draws)]


def _numbers(dtype: str, kind: Kind, count: int, key: object) -> list[Any]:
    draws = uniform(count, kind, key).tolist()
    if dtype == "bool":
        return shuffled([i % 2 == 0 for i in range(count)], key)
    numbers = (_integers if dtype in INTEGER else _reals)(dtype, kind, draws)
    if kind == "sparse":
        numbers = [n if i % 2 else 0 for i, n in enumerate(numbers)]
    return shuffled(list(numbers), key)


def barely_true(dtype: str) -> list[Any]:
    """Values that are true, but not after a careless cast or comparison."""
    if dtype == "bool":
        return [True]
    if dtype in INTEGER:
        low, high = limits(dtype)
        return [low or 2, high // 2 + 1, -1 if low else high]
    tiny = FORMATS[dtype].tiny
    imaginary = [1j, complex(0, math.nan), tiny * 1j] if dtype in COMPLEX else []
    return [math.nan, -math.inf, tiny, -0.25, *imaginary]


def _extremes_last(dtype: str, shape: Shape, key: object) -> Array:
    x = sample(dtype, shape, "mixed", key)
    if x.size < 2:
        return x
    if dtype in UNSIGNED:
        x = array(x.values + 1, dtype)
    return x.patched({x.size - 2: 0 if dtype in UNSIGNED else -60, x.size - 1: 60})


def _nan_last(dtype: str, shape: Shape, key: object) -> Array:
    x = _extremes_last(dtype, shape, key)
    return x.patched({x.size - 1: math.nan}) if x.size and dtype in FORMATS else x


def _ascending(dtype: str, shape: Shape, key: object) -> Array:
    numbers = sample(dtype, shape, "mixed", key).values.ravel().tolist()
    return array(np.reshape(sorted(numbers, key=lambda n: n.real), shape), dtype)


def _distinct(dtype: str, shape: Shape, key: object) -> Array:
    size = math.prod(shape)
    digits = FORMATS[dtype].precision if dtype in FORMATS else 1 if dtype == "bool" else bits(dtype)
    count = max(min(size, 2**digits), 1)
    numbers = np.arange(size) * 7919 % count - (0 if dtype in UNSIGNED else count // 2)
    return array(numbers.reshape(shape), dtype)


def _constant(dtype: str, shape: Shape, key: object) -> Array:
    return Array(repeated(sample(dtype, (1,), "positive", key).values, shape), dtype)


def _whole(dtype: str, shape: Shape, key: object) -> Array:
    small = sample(real_of(dtype), shape, "small", key).values
    zeros = np.resize([0.0, -0.0, -0.0], shape)
    return array(join(small, zeros) if dtype in COMPLEX else small, dtype)


def _faint(dtype: str, shape: Shape, key: object) -> Array:
    zeros = [0, -0.0, 0] if dtype in FORMATS else [0, 0]
    numbers = array(shuffled([*zeros, *barely_true(dtype)], key), dtype)
    return Array(repeated(numbers.values, shape), dtype)


#: The kinds of data that depend on the shape, or are made from another kind.
_ARRANGED = {
    "extremes last": _extremes_last, "nan last": _nan_last, "ascending": _ascending,
    "distinct": _distinct, "whole": _whole, "faint": _faint, "constant": _constant,
}  # fmt: skip


@lru_cache(maxsize=4096)
def sample(dtype: str, shape: Shape, kind: Kind, key: object) -> Array:
    """Data of one kind.

    ``mixed``: moderate, both signs, every bit of the significand in use. ``positive`` and
    ``negative``: one sign (an unsigned dtype's top values). ``small``: whole numbers up to 3, so
    many ties. ``sparse``: half zeros. ``close``: neighbours in the last bit. ``limits``: the
    ends of the dtype. ``special``: those, with NaN and both zeros. ``hard``: hard to add up, so
    integers whose sum needs a wider dtype, or more than 53 bits, and floats with a NaN and an inf.
    ``ascending``: mixed data that is sorted already. ``faint``: zeros, and values that a careless
    test takes for zero. ``whole``: small data that, if complex, lies on both sides of the real
    axis. ``constant``: one value throughout.

    Long data repeats, except for ``distinct`` whole numbers, and for ``extremes last`` and
    ``nan last``, whose last elements alone decide a maximum.
    """
    if kind in _ARRANGED:
        return _ARRANGED[kind](dtype, shape, key)
    size = math.prod(shape)
    count = PERIOD if size > _PERIODIC_ABOVE else size
    values: Any = _numbers(real_of(dtype), kind, count, key)
    if dtype in COMPLEX:
        values = join(values, _numbers(real_of(dtype), kind, count, (key, "imag")))
    pool = array(values, dtype).values
    return Array(repeated(pool, shape) if size else pool.reshape(shape), dtype)


def near_one(dtype: str, shape: Shape, key: object) -> Array:
    """Factors whose product stays in range however many there are."""
    size = math.prod(shape)
    at = np.arange(size).reshape(shape)
    if dtype in INTEGER:
        signs = array(np.where((at % 61 % 7 == 3) & (dtype not in UNSIGNED), -1, 1), dtype)
        return signs.patched({i * size // 9: 2 + i % 3 for i in range(9)}) if size else signs
    if size > MEDIUM:
        factors = {0: 1.5, min(4097, size // 2 + 2048) % size: -0.75, size - 1: 3.0}
        return array(np.ones(shape), dtype).patched(factors)
    wobble = sample(dtype, shape, "mixed", key).wide / 16
    return array((1 + wobble) * np.where(at % 5 == 2, -1, 1), dtype)


def convex(dtype: str, shape: Shape, start: int) -> Array:
    """Values that rise along every axis, so that no difference of any order is negative."""
    height = np.indices(shape).sum(axis=0) + start
    return array(height**2 if LONG not in shape else height // 20, dtype)

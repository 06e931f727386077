"""Discrete Fourier transforms from their definition, with roots of unity from MPFR."""

from functools import lru_cache

import gmpy2
import numpy as np

from xcompat.inputs.floats import Values
from xcompat.reference.cache import cached

#: Past this many, a root of unity is the product of two that are correctly rounded.
_TABLE = 8192


@cached
def _powers(n: int, stop: int, step: int) -> Values:
    with gmpy2.context(precision=80):
        angles = [2 * gmpy2.const_pi() * k / n for k in range(0, stop, step)]
        return np.array([complex(gmpy2.cos(angle), gmpy2.sin(angle)) for angle in angles])


@lru_cache(maxsize=64)
def _roots(n: int) -> Values:
    if n <= _TABLE:
        return _powers(n, n, 1)
    return np.asarray((_powers(n, n, _TABLE)[:, None] * _powers(n, _TABLE, 1)).reshape(-1)[:n])


def resized(x: Values, n: int) -> Values:
    """Trimmed, or padded with zeros, along the last axis."""
    out = np.zeros((*x.shape[:-1], n), np.complex128)
    out[..., : x.shape[-1]] = x[..., :n]
    return out


def transform(x: Values, n: int, axis: int, sign: int, *, hermitian: bool = False) -> Values:
    """The sum over k of ``x[k] * exp(sign * 2 pi i j k / n)``, not normalised.

    With ``hermitian``, ``x`` is the first half of a sequence with that symmetry.
    """
    x = x.swapaxes(axis, -1)
    if hermitian:
        half = resized(x, n // 2 + 1)
        x = np.concatenate([half, half[..., (n - 1) // 2 : 0 : -1].conj()], axis=-1)
    x = resized(x, n)
    # Leaving out the terms that are zero keeps a long, sparse input cheap.
    used = np.flatnonzero((x != 0).any(axis=tuple(range(x.ndim - 1))))
    factors = _roots(n)[sign * np.arange(n)[:, None] * used % n]
    return np.asarray((x[..., None, used] * factors).sum(axis=-1).swapaxes(axis, -1))

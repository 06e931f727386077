"""Products and Gaussian elimination on arrays of 160-bit numbers."""

import math
from typing import Any

import gmpy2
import numpy as np

from xcompat.inputs.floats import Values
from xcompat.reference import positions
from xcompat.reference.cache import cached

_PRECISION = 160
#: Larger matrices are worked on in double precision. That loses a few eps, of a budget of hundreds.
_MOST_ROWS = 16


def _exact(values: Values, like: np.dtype[Any]) -> Values:
    convert = gmpy2.mpc if like.kind == "c" else gmpy2.mpfr
    numbers = map(convert, values.ravel().tolist())
    return np.fromiter(numbers, object, values.size).reshape(values.shape)


def _working(matrices: Values, like: np.dtype[Any]) -> Values:
    return _exact(matrices, like) if matrices.shape[-2] <= _MOST_ROWS else matrices.astype(like)


def _is_small_and_whole(values: Values) -> bool:
    return bool(((values == np.rint(values)) & (np.abs(values) < 2**12)).all())


def _result(numbers: Any, like: np.dtype[Any]) -> Values:
    return np.asarray(numbers, object).astype(like)


def rough_inner(a: Values, b: Values) -> Values:
    """`inner` in double precision, which is enough for a bound or a single-precision result."""
    return np.asarray((a * b).sum(axis=-1))


@cached
def inner(a: Values, b: Values) -> Values:
    """The sum over the last axis of ``a * b``, broadcast. Nothing is conjugated."""
    like = np.result_type(a, b)
    if _is_small_and_whole(a) and _is_small_and_whole(b):  # Double precision is exact.
        return rough_inner(a, b)
    with gmpy2.context(precision=_PRECISION):
        return _result((_exact(a, like) * _exact(b, like)).sum(axis=-1), like)


def _eliminate(a: Values, b: Values) -> tuple[Any, Values]:
    """The determinant of ``a`` and the solution of ``a x = b``, for one matrix."""
    n = len(a)
    rows, det = np.concatenate([a, b], axis=1), gmpy2.mpfr(1)
    for k in range(n):
        pivot = k + int(np.argmax(np.abs(rows[k:, k])))
        if pivot != k:
            rows[[k, pivot]], det = rows[[pivot, k]], -det
        det *= rows.item(k, k)
        if not det:
            break
        row = rows[k, k + 1 :] / rows[k, k]  # The columns up to k are not read again.
        rows[:, k + 1 :] -= rows[:, k : k + 1] * row
        rows[k, k + 1 :] = row
    return det, rows[:, n:]


@cached
def solve(a: Values, b: Values) -> Values:
    """X with ``a X = b``, for stacks of invertible matrices that broadcast."""
    like, batch = np.result_type(a, b), positions.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    out = np.empty((*batch, *b.shape[-2:]), like)
    with gmpy2.context(precision=_PRECISION):
        a, b = (np.broadcast_to(_working(m, like), (*batch, *m.shape[-2:])) for m in (a, b))
        for at in np.ndindex(batch):
            out[at] = _result(_eliminate(a[at], b[at])[1], like)
    return out


def inverse(a: Values) -> Values:
    return solve(a, np.eye(a.shape[-1]))


@cached
def determinant(a: Values) -> Values:
    """Stacked on a new first axis: the determinant, its sign and the log of its size."""
    out = np.empty((3, *a.shape[:-2]), a.dtype)
    with gmpy2.context(precision=_PRECISION):
        exact = _working(a, a.dtype)
        for at in np.ndindex(a.shape[:-2]):
            det = _eliminate(exact[at], exact[at][:, :0])[0]
            parts = [det, det / abs(det), gmpy2.log(abs(det))] if det else [0, 0, -math.inf]
            out[(slice(None), *at)] = _result(parts, a.dtype)
    return out


@cached
def power(a: Values, n: int) -> Values:
    base = inverse(a) if n < 0 else a
    with gmpy2.context(precision=_PRECISION):
        factor = _working(base.mT, a.dtype)[..., None, :, :]
        out = _working(base if n else np.eye(a.shape[-1]) + np.zeros(a.shape), a.dtype)
        for _ in range(abs(n) - 1):
            out = (out[..., :, None, :] * factor).sum(axis=-1)
        return _result(out, a.dtype)

"""Singular values and eigenvalues, by algorithms that are short enough to check by eye.

They work in double precision, and are good to a few eps of the largest value. Each matrix is first
scaled by a power of two, so that no square overflows.
"""

import cmath
import math
from functools import cache

import numpy as np

from xcompat.inputs.floats import Values
from xcompat.reference.cache import cached

_EPS = 2.0**-52
_MOST_SWEEPS = 60


def _scale(a: Values) -> Values:
    """For each matrix, a power of two near its largest entry."""
    _, exponent = np.frexp(np.abs(a).max(axis=(-2, -1), keepdims=True, initial=0))
    return np.asarray(np.ldexp(1.0, exponent - 1))


def _squares(a: Values, axis: int) -> Values:
    return np.asarray((a.conj() * a).real.sum(axis, keepdims=True))


@cache
def _rounds(n: int) -> list[Values]:
    """Every pair of ``n`` indices, in rounds within which no index occurs twice."""
    pairs = [(p, q) for p in range(n) for q in range(p + 1, n)]
    rounds = ([(p, q) for p, q in pairs if (p + q) % n == total] for total in range(n))
    return [np.array(chosen).T for chosen in rounds if chosen]


def _negligible(length: int, squares: Values) -> Values:
    """The rounding error in the inner product of two vectors, from their squares' product."""
    return np.asarray(4 * _EPS * np.sqrt(length * squares) + _EPS**4)


def _has_oblique_rows(a: Values) -> bool:
    squares = _squares(a, -1)
    products = np.triu(np.abs(a @ a.conj().mT), 1)
    return bool((products > _negligible(a.shape[-1], squares * squares.mT)).any())


def _right_vectors(a: Values) -> Values:
    """A unitary V for which the columns of ``a @ V`` are orthogonal: one-sided Jacobi."""
    rows, n = a.shape[-2:]
    identity = np.broadcast_to(np.eye(n), (*a.shape[:-2], n, n))
    work = np.concatenate([a.mT, identity], axis=-1)  # Row i holds column i of both matrices.
    for _ in range(_MOST_SWEEPS):
        if not _has_oblique_rows(work[..., :rows]):
            break
        for p, q in _rounds(n):
            first, second = work[..., p, :], work[..., q, :]
            alpha, beta = _squares(first[..., :rows], -1), _squares(second[..., :rows], -1)
            gamma = (first[..., :rows].conj() * second[..., :rows]).sum(-1, keepdims=True)
            size = np.abs(gamma)
            oblique = size > _negligible(rows, alpha * beta) / 2
            if not oblique.any():
                continue
            size = np.where(oblique, size, 1)
            zeta = (beta - alpha) / (2 * size)
            tangent = np.where(oblique, 1 / (zeta + np.copysign(np.hypot(1, zeta), zeta)), 0)
            cosine = 1 / np.hypot(1, tangent)
            sine = cosine * tangent * gamma / size
            work[..., p, :] = cosine * first - sine.conj() * second
            work[..., q, :] = sine * first + cosine * second
    vectors = work[..., rows:].mT
    return np.asarray(vectors / np.sqrt(_squares(vectors, -2)))


@cached
def singular_values(a: Values) -> Values:
    """The singular values of each matrix, largest first."""
    if a.shape[-2] < a.shape[-1]:
        a = a.mT
    scale = _scale(a)
    a = a / scale
    values = np.sqrt(_squares(a @ _right_vectors(a), -2)) * scale
    return np.sort(values[..., 0, :])[..., ::-1]


@cached
def pseudo_inverse(a: Values, thresholds: Values) -> Values:
    """The pseudo-inverse of each matrix, without the singular values up to its threshold."""
    if a.shape[-2] < a.shape[-1]:
        return pseudo_inverse(a.mT, thresholds).mT
    scale = _scale(a)
    right = _right_vectors(a / scale)
    left = a / scale @ right
    squares = _squares(left, -2)
    kept = np.sqrt(squares) * scale > thresholds[..., None, None]
    weights = np.where(kept, 1 / np.where(kept, squares, 1), 0)
    return np.asarray((right * weights) @ left.conj().mT / scale)


@cached
def hermitian_eigenvalues(a: Values) -> Values:
    """The eigenvalues of each Hermitian matrix, smallest first."""
    scale = _scale(a)
    a = a / scale
    # Shifted until it is positive definite, its singular vectors are its eigenvectors.
    shift = 2 * np.abs(a).sum(-1, keepdims=True).max(-2, keepdims=True)
    vectors = _right_vectors(a + shift * np.eye(a.shape[-1]))
    values = (vectors.conj() * (a @ vectors)).real.sum(-2, keepdims=True) * scale
    return np.asarray(np.sort(values[..., 0, :]))


def _rotate(t: Values, row: int, top: complex, bottom: complex) -> None:
    """Apply to ``t`` the similarity in ``row`` and the next that turns ``bottom`` into zero."""
    if bottom:
        length = math.hypot(abs(top), abs(bottom))
        rotation = np.array([[top.conjugate(), bottom.conjugate()], [-bottom, top]]) / length
        t[row : row + 2] = rotation @ t[row : row + 2]
        t[:, row : row + 2] = t[:, row : row + 2] @ rotation.conj().T


def _wilkinson_shift(corner: Values) -> complex:
    """The eigenvalue of a 2 by 2 matrix that is nearer to its last entry."""
    (a, b), (c, d) = corner.tolist()
    root = cmath.sqrt((a - d) ** 2 / 4 + b * c)
    return complex(min((a + d) / 2 + root, (a + d) / 2 - root, key=lambda z: abs(z - d)))


def _schur(a: Values) -> Values:
    """A triangular matrix that is unitarily similar to ``a``, by the shifted QR algorithm."""
    t, n = a.astype(np.complex128), len(a)
    negligible = _EPS * np.abs(t).max()
    for column in range(n - 2):
        for row in range(n - 2, column, -1):
            _rotate(t, row, t[row, column], t[row + 1, column])
            t[row + 1, column] = 0
    for last in range(n - 1, 0, -1):
        for sweep in range(1, _MOST_SWEEPS):
            first = last
            while first and abs(t[first, first - 1]) > negligible:
                first -= 1
            if first:
                t[first, first - 1] = 0
            if first == last:
                break
            shift = _wilkinson_shift(t[last - 1 : last + 1, last - 1 : last + 1])
            if sweep % 8 == 0:  # An odd shift breaks the cycle that a permutation falls into.
                shift += (0.75 + 0.5j) * abs(t[last, last - 1])
            _rotate(t, first, t[first, first] - shift, t[first + 1, first])
            for row in range(first + 1, last):
                _rotate(t, row, t[row, row - 1], t[row + 1, row - 1])
                t[row + 1, row - 1] = 0
        else:
            return np.full((n, n), complex(math.nan))
    return np.triu(t)


def _eigenvector_lengths(t: Values) -> Values:
    """The length of each eigenvector of a triangular matrix, when its own component is 1."""
    vectors, values = np.eye(len(t), dtype=np.complex128), t.diagonal()
    for row in range(len(t) - 2, -1, -1):
        later = slice(row + 1, None)
        gaps = values[later] - values[row]
        gaps = np.where(np.abs(gaps) < _EPS**0.75, _EPS**0.75, gaps)
        vectors[row, later] = t[row, later] @ vectors[later, later] / gaps
    return np.sqrt(_squares(vectors, 0)).reshape(-1)


@cached
def eigenvalues(a: Values) -> Values:
    """Stacked on a new first axis: the eigenvalues of each matrix, and their condition numbers.

    The condition number of a defective eigenvalue is huge, or NaN.
    """
    out, scale = np.empty((2, *a.shape[:-1]), np.complex128), _scale(a)
    for at in np.ndindex(a.shape[:-2]):
        t = _schur(a[at] / scale[at])
        out[0][at] = t.diagonal() * scale[at].item()
        out[1][at] = _eigenvector_lengths(t) * _eigenvector_lengths(t.T[::-1, ::-1])[::-1]
    return out

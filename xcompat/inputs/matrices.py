"""Matrices built from their factors, so that their condition is under control."""

import math
from functools import lru_cache
from typing import Literal

import numpy as np

from xcompat.inputs.arrays import Array, Shape, array
from xcompat.inputs.floats import Values, join
from xcompat.inputs.samples import uniform
from xcompat.standard.dtypes import COMPLEX

#: ``definite`` and ``indefinite`` are Hermitian. ``non-normal`` has two complex eigenvalues.
Structure = Literal["general", "definite", "indefinite", "non-normal"]

#: Past 128, where libraries work in blocks. A Toeplitz matrix of this size repeats every 134
#: elements, which a reproducer can write briefly.
LARGE = 133


def adjoint(matrix: Values) -> Values:
    return np.asarray(matrix.conj().mT)


@lru_cache(maxsize=256)
def unitary(batch: Shape, n: int, is_complex: bool, key: object) -> Values:
    """A product of three Householder reflections for each matrix of the batch."""
    shape = (3, *batch, n, 1)
    parts = [uniform(math.prod(shape), key, part).reshape(shape) - 0.4 for part in "ri"]
    out: Values = np.eye(n)
    for v in join(*parts) if is_complex else parts[0]:
        out = out - 2 * v @ (adjoint(v) @ out) / (adjoint(v) @ v)
    return out


def graded(batch: Shape, count: int, condition: float) -> Values:
    """Positive values that fall by ``condition`` in all, at another size in each matrix."""
    sizes = 2 + np.arange(math.prod(batch)).reshape(*batch, 1) * 0.75
    return np.asarray(sizes * condition ** -(np.arange(count) / max(count - 1, 1)))


def _general(dtype: str, shape: Shape, spectrum: Values, key: object) -> Array:
    batch, count = shape[:-2], min(shape[-2:])
    left, right = (
        unitary(batch, n, dtype in COMPLEX, (key, side)) for side, n in enumerate(shape[-2:])
    )
    return array((left[..., :count] * spectrum[..., None, :]) @ right[..., :count, :], dtype)


def _hermitian(dtype: str, spectrum: Values, key: object) -> Array:
    vectors = unitary(spectrum.shape[:-1], spectrum.shape[-1], dtype in COMPLEX, key)
    rounded = array((vectors * spectrum[..., None, :]) @ adjoint(vectors), dtype).wide
    return array((rounded + adjoint(rounded)) / 2, dtype)


def _non_normal(dtype: str, spectrum: Values, key: object) -> Array:
    n = spectrum.shape[-1]
    vectors = unitary(spectrum.shape[:-1], n, dtype in COMPLEX, key)
    schur = spectrum[..., None] * np.eye(n)
    if n > 2:
        schur[..., 1, 1] = schur[..., 0, 0]
        schur[..., 0, 1], schur[..., 1, 0] = -spectrum[..., 1], spectrum[..., 1]
        schur[..., 0, -1] = spectrum[..., 0] / 2
    turn = 0.6 + 0.8j if dtype in COMPLEX else 1
    return array(turn * (vectors @ schur @ adjoint(vectors)), dtype)


def with_spectrum(
    dtype: str, shape: Shape, structure: Structure, spectrum: Values, key: object
) -> Array:
    """Matrices with these singular values or, unless they are ``general``, eigenvalues."""
    if structure == "general":
        return _general(dtype, shape, spectrum, key)
    if structure == "non-normal":
        return _non_normal(dtype, spectrum, key)
    return _hermitian(dtype, spectrum, key)


def spectrum_for(shape: Shape, structure: Structure, condition: float) -> Values:
    """`graded` values, of alternating sign where the structure allows that."""
    count = min(shape[-2:])
    spectrum = graded(shape[:-2], count, condition)
    if structure in ("indefinite", "non-normal"):
        return spectrum * np.where(np.arange(count) % 2, 1, -1)
    return spectrum


def diagonal(dtype: str, shape: Shape, spectrum: Values) -> Array:
    """Matrices with these values on the diagonal, and zeros elsewhere."""
    values, at = np.zeros(shape), np.arange(min(shape[-2:]))
    values[..., at, at] = spectrum
    return array(values, dtype)


def banded(dtype: str, structure: Structure) -> Array:
    """A `LARGE` matrix of five diagonals, whose condition is below 4 and determinant near 1."""
    turn = 1j if dtype in COMPLEX else 1
    bands = {0: 1, 1: turn / 8, -1: np.conj(turn) / 8, 40: -1 / 16, -40: -1 / 16}
    if structure == "general":
        bands[-1] = -1 / 4
    pattern = np.array([bands.get(k, bands.get(k - LARGE - 1, 0)) for k in range(LARGE + 1)])
    values = np.resize(pattern, (LARGE, LARGE))
    if structure == "general":  # Elimination has to swap them back.
        values[[-2, -1]] = values[[-1, -2]]
    elif structure != "definite":
        values[-1, -1] = -1
    return array(values, dtype)

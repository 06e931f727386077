"""Matrices built from their factors, so that their spectra are known without a solver."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from xcompat.inputs.arrays import Array, Shape, array
from xcompat.inputs.floats import Values, join
from xcompat.inputs.samples import uniform
from xcompat.standard.dtypes import COMPLEX


class Factored(NamedTuple):
    """``matrix`` is ``left @ diag(spectrum) @ right``, rounded to its dtype."""

    matrix: Array
    left: Values
    spectrum: Values
    right: Values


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


def _compose(left: Values, spectrum: Values, right: Values, dtype: str) -> Factored:
    matrix = (left * spectrum[..., None, :]) @ right
    return Factored(array(matrix, dtype), left, spectrum, right)


def with_singular_values(dtype: str, shape: Shape, spectrum: Values, key: object) -> Factored:
    batch, count = shape[:-2], min(shape[-2:])
    left, right = (
        unitary(batch, n, dtype in COMPLEX, (key, side)) for side, n in enumerate(shape[-2:])
    )
    return _compose(left[..., :count], spectrum, right[..., :count, :], dtype)


def hermitian(dtype: str, spectrum: Values, key: object) -> Factored:
    vectors = unitary(spectrum.shape[:-1], spectrum.shape[-1], dtype in COMPLEX, key)
    made = _compose(vectors, spectrum, adjoint(vectors), dtype)
    exact = array((made.matrix.wide + adjoint(made.matrix.wide)) / 2, dtype)
    return made._replace(matrix=exact)


def with_eigenvalues(dtype: str, spectrum: Values, key: object) -> tuple[Array, Values]:
    """A matrix that is not normal, and its eigenvalues: ``spectrum``, two of them made complex."""
    n = spectrum.shape[-1]
    vectors = unitary(spectrum.shape[:-1], n, dtype in COMPLEX, key)
    schur = spectrum[..., None] * np.eye(n)
    values = spectrum.astype(np.complex128)
    if n > 2:
        schur[..., 1, 1] = schur[..., 0, 0]
        schur[..., 0, 1], schur[..., 1, 0] = -spectrum[..., 1], spectrum[..., 1]
        schur[..., 0, -1] = spectrum[..., 0] / 2
        values[..., 0] = join(spectrum[..., 0], spectrum[..., 1])
        values[..., 1] = values[..., 0].conj()
    turn = 0.6 + 0.8j if dtype in COMPLEX else 1
    return array(turn * (vectors @ schur @ adjoint(vectors)), dtype), turn * values

"""The decompositions of the linalg extension. Factors are judged by their defining properties."""

from typing import Any

import numpy as np

from xcompat.inputs.arrays import Array, Shape
from xcompat.inputs.floats import Values
from xcompat.judge.claims import Returns, Rule, returns, rule, several, within
from xcompat.judge.formulas import formula
from xcompat.operations.bounds import largest
from xcompat.operations.conditioning import (
    SVD_FACTOR,
    backward_ulps,
    condition_number,
    hardness,
    require_hermitian,
    require_in_range,
    require_matrices,
    worst,
)
from xcompat.operations.draw import Draw, arguments
from xcompat.operations.matrix_domains import OBLONG, SQUARE, one_stack, stack, stack_shape
from xcompat.operations.record import Arguments, Standard, operation, require
from xcompat.reference import spectra
from xcompat.standard import dtypes as dt

Rules = tuple[Rule, ...]

_SINGULAR = ("rank-deficient",)

_GRAM = {
    name: formula(f"{name}.conj().mT @ {name}") for name in ("Q", "U", "Vh.mT", "eigenvectors")
}
#: By the value of ``upper``.
_CHOLESKY = {
    False: formula("result @ result.conj().mT"),
    True: formula("result.conj().mT @ result"),
}
_OTHER_TRIANGLE = {False: formula("np.triu(result, 1)"), True: formula("np.tril(result, -1)")}
_POSITIVE_DIAGONAL = formula("np.diagonal(result, 0, -2, -1).real > 0")
_QR = formula("Q @ R")
_BELOW_DIAGONAL = formula("np.tril(R, -1)")
_SINGULAR_VALUES = formula("S")
_SVD = formula("U[..., :{}] * S[..., None, :] @ Vh[..., :{}, :]")
_SORTED = {name: formula(f"np.sort({name})") for name in ("result", "eigenvalues")}
_EIGH = formula("eigenvectors * eigenvalues[..., None, :] @ eigenvectors.conj().mT")
_TILTS = (0.375, -0.625)
_SORTED_ALONG = {
    (name, tilt): formula(f"np.sort({name}.real + {tilt} * {name}.imag)")
    for name in _SORTED
    for tilt in _TILTS
}
_EIG_RESIDUAL = formula(
    "(x @ eigenvectors - eigenvectors * eigenvalues[..., None, :])"
    " / abs(eigenvectors).max(-2)[..., None, :]"
)


def _near(x: Array, subject: str, want: Any, scale: Any, factor: float = 1) -> Rules:
    ulps = factor * backward_ulps(x)
    return within(want, x.dtype, ulps, scale, subject=subject, hard=hardness(x))


def _rebuilds(x: Array, subject: str, factor: float = 1) -> Rules:
    return _near(x, subject, x.wide, largest(x.wide), factor)


def _orthonormal(x: Array, name: str, columns: int) -> Rules:
    identity = np.eye(columns, dtype=x.wide.dtype) + np.zeros((*x.shape[:-2], 1, 1))
    return _near(x, _GRAM[name], identity, 1)


def _zero(x: Array, subject: str, shape: Shape) -> Rule:
    return rule(np.zeros(shape, x.wide.dtype), subject=subject)


def _radius(spectrum: Values) -> Values:
    return np.asarray(np.abs(spectrum).max(axis=-1, keepdims=True))


def _has_spectrum(x: Array, subject: str, spectrum: Values) -> Rules:
    require_in_range(spectrum, x.dtype)
    return _near(x, subject, spectrum, _radius(spectrum))


def _cholesky_arguments(draw: Draw) -> Arguments:
    x = stack(draw, stack_shape(draw, SQUARE), "definite")
    return arguments(x, upper=draw.keyword("upper", True, False))


@operation("linalg.cholesky", dt.FLOATING, _cholesky_arguments)
def cholesky(standard: Standard, x: Array, /, *, upper: bool = False) -> Returns:
    require_hermitian(x)
    spectrum = spectra.hermitian_eigenvalues(x.wide)
    require((spectrum > 0).all(), "the matrices have to be positive definite")
    worst(spectrum[..., -1] / spectrum[..., 0], x.dtype)
    return returns(
        x.dtype,
        x.shape,
        *_rebuilds(x, _CHOLESKY[upper]),
        _zero(x, _OTHER_TRIANGLE[upper], x.shape),
        rule(np.ones(x.shape[:-1], bool), subject=_POSITIVE_DIAGONAL),
    )


def _qr_arguments(draw: Draw) -> Arguments:
    # The standard asks for rank N, which a wide matrix cannot have.
    sizes = {"small": (3, 3), "tall": (5, 2), "column": (3, 1), "one": (1, 1), "larger": (19, 17)}
    x = stack(draw, stack_shape(draw, sizes))
    return arguments(x, mode=draw.keyword("mode", "complete", "reduced"))


@operation("linalg.qr", dt.FLOATING, _qr_arguments)
def qr(standard: Standard, x: Array, /, *, mode: str = "reduced") -> Returns:
    require_matrices(x)
    require(mode in ("reduced", "complete"), "there is no such mode")
    condition_number(x)
    *batch, rows, columns = x.shape
    inner = rows if mode == "complete" else min(rows, columns)
    q_shape, r_shape = (*batch, rows, inner), (*batch, inner, columns)
    return several(
        [returns(x.dtype, q_shape), returns(x.dtype, r_shape)],
        *_rebuilds(x, _QR),
        *_orthonormal(x, "Q", inner),
        _zero(x, _BELOW_DIAGONAL, r_shape),
        fields=("Q", "R"),
    )


def _svd_arguments(draw: Draw) -> Arguments:
    x = stack(draw, stack_shape(draw, OBLONG), also=_SINGULAR)
    return arguments(x, full_matrices=draw.keyword("full_matrices", False, True))


@operation("linalg.svd", dt.FLOATING, _svd_arguments)
def svd(standard: Standard, x: Array, /, *, full_matrices: bool = True) -> Returns:
    require_matrices(x)
    *batch, rows, columns = x.shape
    k = min(rows, columns)
    left, right = (rows, columns) if full_matrices else (k, k)
    return several(
        [
            returns(x.dtype, (*batch, rows, left)),
            returns(dt.real_of(x.dtype), (*batch, k)),
            returns(x.dtype, (*batch, right, columns)),
        ],
        *_has_spectrum(x, _SINGULAR_VALUES, spectra.singular_values(x.wide)),
        *_rebuilds(x, _SVD.format(k, k), SVD_FACTOR),
        *_orthonormal(x, "U", left),
        *_orthonormal(x, "Vh.mT", right),
        fields=("U", "S", "Vh"),
    )


@operation("linalg.svdvals", dt.FLOATING, one_stack(OBLONG, also=_SINGULAR))
def svdvals(standard: Standard, x: Array, /) -> Returns:
    require_matrices(x)
    spectrum = spectra.singular_values(x.wide)
    return returns(dt.real_of(x.dtype), spectrum.shape, *_has_spectrum(x, "result", spectrum))


_HERMITIAN = one_stack(SQUARE, "indefinite", also=_SINGULAR)


@operation("linalg.eigvalsh", dt.FLOATING, _HERMITIAN)
def eigvalsh(standard: Standard, x: Array, /) -> Returns:
    require_hermitian(x)
    rules = _has_spectrum(x, _SORTED["result"], spectra.hermitian_eigenvalues(x.wide))
    return returns(dt.real_of(x.dtype), x.shape[:-1], *rules)


@operation("linalg.eigh", dt.FLOATING, _HERMITIAN)
def eigh(standard: Standard, x: Array, /) -> Returns:
    require_hermitian(x)
    return several(
        [returns(dt.real_of(x.dtype), x.shape[:-1]), returns(x.dtype, x.shape)],
        *_has_spectrum(x, _SORTED["eigenvalues"], spectra.hermitian_eigenvalues(x.wide)),
        *_rebuilds(x, _EIGH),
        *_orthonormal(x, "eigenvectors", x.shape[-1]),
        fields=("eigenvalues", "eigenvectors"),
    )


def _has_eigenvalues(x: Array, name: str) -> Rules:
    """Eigenvalues come in any order. Sorted along two directions, they pin the set down."""
    require_matrices(x, square=True)
    spectrum, conditions = spectra.eigenvalues(x.wide)
    require_in_range(spectrum, x.dtype)
    condition = worst(conditions.real, x.dtype)
    # The error grows with the entries, which may be far larger than the eigenvalues.
    scale = np.maximum(_radius(spectrum), largest(x.wide)[..., 0])
    ulps = max(4, 2 * condition) * backward_ulps(x)
    hard = hardness(x, condition=condition)
    rules: Rules = ()
    for tilt in _TILTS:
        want = np.sort(spectrum.real + tilt * spectrum.imag)
        rules += within(want, x.dtype, ulps, scale, subject=_SORTED_ALONG[name, tilt], hard=hard)
    return rules


@operation("linalg.eigvals", dt.FLOATING, one_stack(SQUARE, "non-normal"))
def eigvals(standard: Standard, x: Array, /) -> Returns:
    rules = _has_eigenvalues(x, "result")
    return returns(dt.complex_of(x.dtype), x.shape[:-1], *rules)


@operation("linalg.eig", dt.FLOATING, one_stack(SQUARE, "non-normal"))
def eig(standard: Standard, x: Array, /) -> Returns:
    """The standard asks for orthogonal eigenvectors, which most matrices do not have."""
    rules = _has_eigenvalues(x, "eigenvalues")
    dtype = dt.complex_of(x.dtype)
    return several(
        [returns(dtype, x.shape[:-1]), returns(dtype, x.shape)],
        *rules,
        *_near(x, _EIG_RESIDUAL, np.zeros(x.shape, complex), largest(x.wide), factor=4),
        fields=("eigenvalues", "eigenvectors"),
    )

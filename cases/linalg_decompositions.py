"""The linalg extension's decompositions, judged by their defining properties."""

import math
from typing import Any

import numpy as np

from xcompat.authoring import Call, Calls, Context, case, returns, rule, several, within
from xcompat.authoring.problems import SVD_FACTOR, Problem, matrices, problems
from xcompat.inputs.floats import Values
from xcompat.inputs.matrices import hermitian, with_eigenvalues
from xcompat.judge.bounds import largest
from xcompat.judge.claims import Rule, terminates
from xcompat.standard import dtypes as dt


def near(p: Problem, subject: str, want: Any, scale: Any, factor: float = 1) -> tuple[Rule, ...]:
    return within(want, p.matrix.dtype, factor * p.ulps, scale, subject=subject, hard=p.hard)


def rebuilds(p: Problem, subject: str, factor: float = 1) -> tuple[Rule, ...]:
    x = p.matrix.wide
    return near(p, subject, x, largest(x), factor)


def orthonormal(p: Problem, name: str, columns: int) -> tuple[Rule, ...]:
    eye = np.eye(columns, dtype=p.matrix.wide.dtype) + np.zeros((*p.matrix.shape[:-2], 1, 1))
    return near(p, f"{name}.conj().mT @ {name}", eye, 1)


def zero(p: Problem, subject: str, shape: tuple[int, ...]) -> Rule:
    return rule(np.zeros(shape, p.matrix.wide.dtype), subject=subject)


def size(spectrum: Values) -> Values:
    return np.asarray(np.abs(spectrum).max(axis=-1, keepdims=True))


@case("linalg.cholesky", dt.FLOATING)
def cholesky(t: Context) -> Calls:
    def call(p: Problem, **keywords: bool) -> Call:
        lower, shape = "result.conj().mT" if keywords.get("upper") else "result", p.matrix.shape
        positive = np.ones(shape[:-1], bool)
        expected = returns(
            t.dtype,
            shape,
            *rebuilds(p, f"{lower} @ {lower}.conj().mT"),
            zero(p, f"np.triu({lower}, 1)", shape),
            rule(positive, subject="np.diagonal(result, 0, -2, -1).real > 0"),
        )
        return t.call(p.topic, p.matrix, **keywords).expect(expected)

    yield from map(call, problems(t, "definite"))
    yield call(matrices(t, "upper", (2, 3, 3), "definite"), upper=True)
    for upper in t.share((False, True)):
        yield call(matrices(t, "upper" if upper else "single", (4, 4), "definite"), upper=upper)


@case("linalg.qr", dt.FLOATING)
def qr(t: Context) -> Calls:
    def call(p: Problem, **keywords: str) -> Call:
        *batch, rows, columns = p.matrix.shape
        inner = rows if keywords.get("mode") == "complete" else min(rows, columns)
        q, r = (*batch, rows, inner), (*batch, inner, columns)
        expected = several(
            [returns(t.dtype, q), returns(t.dtype, r)],
            *rebuilds(p, "Q @ R"),
            *orthonormal(p, "Q", inner),
            zero(p, "np.tril(R, -1)", r),
            fields=("Q", "R"),
        )
        return t.call(p.topic, p.matrix, **keywords).expect(expected)

    yield from map(call, problems(t, square=False))
    for mode in ("complete", *t.share(["reduced"])):
        yield call(matrices(t, mode, (2, 5, 3)), mode=mode)


@case("linalg.svd", dt.FLOATING)
def svd(t: Context) -> Calls:
    def call(p: Problem, **keywords: bool) -> Call:
        *batch, rows, columns = p.matrix.shape
        k, spectrum = min(rows, columns), p.factors.spectrum
        left, right = (rows, columns) if keywords.get("full_matrices", True) else (k, k)
        expected = several(
            [
                returns(t.dtype, (*batch, rows, left)),
                returns(dt.real_of(t.dtype), (*batch, k)),
                returns(t.dtype, (*batch, right, columns)),
            ],
            *near(p, "S", spectrum, size(spectrum)),
            *rebuilds(p, f"U[..., :{k}] * S[..., None, :] @ Vh[..., :{k}, :]", SVD_FACTOR),
            *orthonormal(p, "U", left),
            *orthonormal(p, "Vh.mT", right),
            fields=("U", "S", "Vh"),
        )
        return t.call(p.topic, p.matrix, **keywords).expect(expected)

    yield from map(call, problems(t, square=False))
    for shape in ((2, 5, 3), *t.share([(3, 5)])):
        yield call(matrices(t, "reduced", shape), full_matrices=False)


@case("linalg.svdvals", dt.FLOATING)
def svdvals(t: Context) -> Calls:
    for p in problems(t, square=False):
        spectrum = p.factors.spectrum
        rules = near(p, "result", spectrum, size(spectrum))
        yield t.call(p.topic, p.matrix).expect(returns(dt.real_of(t.dtype), spectrum.shape, *rules))


@case("linalg.eigh linalg.eigvalsh", dt.FLOATING)
def eigh(t: Context) -> Calls:
    repeated = hermitian(t.dtype, np.array([[2.0, 2, -1], [0, 3, 0]]), t.key)
    for p in (*problems(t, "indefinite"), Problem("repeated", repeated, 1, "")):
        spectrum = np.sort(p.factors.spectrum)
        values = returns(dt.real_of(t.dtype), spectrum.shape)
        if t.function == "linalg.eigvalsh":
            values.rules = near(p, "np.sort(result)", spectrum, size(spectrum))
            yield t.call(p.topic, p.matrix).expect(values)
            continue
        expected = several(
            [values, returns(t.dtype, p.matrix.shape)],
            *near(p, "np.sort(eigenvalues)", spectrum, size(spectrum)),
            *rebuilds(p, "eigenvectors * eigenvalues[..., None, :] @ eigenvectors.conj().mT"),
            *orthonormal(p, "eigenvectors", spectrum.shape[-1]),
            fields=("eigenvalues", "eigenvectors"),
        )
        yield t.call(p.topic, p.matrix).expect(expected)


@case("linalg.eig linalg.eigvals", dt.FLOATING)
def eig(t: Context) -> Calls:
    """The standard asks for orthogonal eigenvectors, which most matrices do not have."""
    dtype = dt.complex_of(t.dtype)
    cases = [(matrices(t, "real-spectrum", (2, 3, 3), "indefinite"), False)]
    for p, general in (*cases, *((p, True) for p in problems(t, "indefinite", ill=False))):
        spectrum = p.factors.spectrum.astype(complex)
        if general:
            x, spectrum = with_eigenvalues(t.dtype, p.factors.spectrum, t.key)
            p = p._replace(factors=p.factors._replace(matrix=x.laid_out(p.matrix.layout)))
        name = "result" if t.function == "linalg.eigvals" else "eigenvalues"
        # Eigenvalues come in any order. Sorted along two directions, they pin the set down.
        rules = [
            claim
            for tilt in (0.375, -0.625)
            for claim in near(
                p,
                f"np.sort({name}.real + {tilt} * {name}.imag)",
                np.sort(spectrum.real + tilt * spectrum.imag),
                size(spectrum),
                factor=4,
            )
        ]
        if t.function == "linalg.eigvals":
            yield t.call(p.topic, p.matrix).expect(returns(dtype, spectrum.shape, *rules))
            continue
        residual = "(x @ eigenvectors - eigenvectors * eigenvalues[..., None, :])"
        residual += " / abs(eigenvectors).max(-2)[..., None, :]"
        expected = several(
            [returns(dtype, spectrum.shape), returns(dtype, p.matrix.shape)],
            *rules,
            *near(p, residual, np.zeros(p.matrix.shape, complex), largest(p.matrix.wide), factor=4),
            fields=("eigenvalues", "eigenvectors"),
        )
        yield t.call(p.topic, p.matrix).expect(expected)


@case(
    [
        f"linalg.{name}"
        for name in """cholesky det eig eigh eigvals eigvalsh inv matrix_rank pinv qr slogdet svd
        svdvals""".split()
    ],
    ["float32", "float64", "complex128"],
    deep=True,
)
def non_finite(t: Context) -> Calls:
    """The standard says nothing here, so any answer or exception will do; a hang or crash won't."""
    for topic, value in (("infinite-entry", math.inf), ("nan-entry", math.nan)):
        for n in (3, 6):
            for at in (0, n + 1, n * n - 2):
                x = t.array(np.arange(1.0, n * n + 1).reshape(n, n)).patched({at: value})
                yield t.call(topic, x).expect(terminates(), level="extra")

"""The references of linear algebra and Fourier transforms, against LAPACK, pocketfft and Nx."""

import cmath
import json
import math

import numpy as np
import pytest

from xcompat.authoring import registry
from xcompat.inputs.arrays import array
from xcompat.inputs.matrices import banded
from xcompat.operations import OPERATIONS
from xcompat.operations.record import Standard, Unspecified
from xcompat.paths import shipped
from xcompat.reference import fourier, linalg, spectra
from xcompat.standard.dtypes import FORMATS


def random(shape, kind):
    real, imag = np.random.default_rng(0).standard_normal((2, *shape))
    return real + 1j * imag if kind is complex else real


def assert_close(ours, theirs, tolerance=1e-13):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance * np.abs(theirs).max())


def expectation(function, *args, **keywords):
    with np.errstate(all="ignore"):
        return OPERATIONS[function].reference(Standard(), *args, **keywords)


@pytest.mark.parametrize("kind", [float, complex])
@pytest.mark.parametrize("shape", [(1, 1), (4, 2, 2), (2, 5, 3), (3, 6), (12, 12)])
@pytest.mark.parametrize("scale", [1, 1e250, 1e-250])
def test_singular_values_and_pseudo_inverse(shape, kind, scale):
    a = random(shape, kind) * scale
    values = np.linalg.svdvals(a)
    assert_close(spectra.singular_values(a), values)
    assert_close(spectra.pseudo_inverse(a, 0.3 * values[..., 0]), np.linalg.pinv(a, rtol=0.3))


@pytest.mark.parametrize("kind", [float, complex])
@pytest.mark.parametrize("n", [1, 2, 3, 12])
def test_eigenvalues(n, kind):
    a = random((3, n, n), kind)
    hermitian = a + a.conj().mT
    assert_close(spectra.hermitian_eigenvalues(hermitian), np.linalg.eigvalsh(hermitian))
    for stack in (a, np.roll(np.eye(n), 1, axis=0)):
        (ours, conditions), (theirs, vectors) = spectra.eigenvalues(stack), np.linalg.eig(stack)
        assert_close(np.sort(ours.real + ours.imag / 3), np.sort(theirs.real + theirs.imag / 3))
        lengths = np.linalg.norm(np.linalg.inv(vectors), axis=-1)
        assert_close(np.sort(conditions.real), np.sort(lengths), 1e-9)


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_elimination_of_a_large_matrix(dtype):
    a = banded(dtype, "general").wide
    assert np.linalg.cond(a) < 4
    assert_close(linalg.inverse(a), np.linalg.inv(a))
    assert_close(linalg.determinant(a)[0], np.linalg.det(a))


def test_a_transform_of_large_prime_length():
    x = np.zeros(65_537, complex)
    x[[1, 977, -1]] = 1, 2j, -3
    assert_close(fourier.transform(x, len(x), 0, -1), np.fft.fft(x))


@pytest.mark.parametrize(
    ("function", "values", "dtype"),
    [
        ("linalg.inv", [[1, 2], [2, 4]], "float64"),
        ("linalg.svd", [[1, math.nan], [2, 4]], "float64"),
        ("linalg.eigh", [[1, 2], [3, 4]], "float64"),
        ("linalg.cholesky", [[1, 2], [2, 1]], "float64"),
        ("linalg.eigvals", [[1, 1], [0, 1]], "float64"),
        ("linalg.eigvals", [[3, 1], [-1, 1]], "float32"),
        ("linalg.matrix_rank", [[1, 2], [2, 4]], "float32"),
        ("linalg.det", [[1e30, 0], [0, 1e30]], "float32"),
        ("fft.irfft", [1j, 2, 3], "complex64"),
    ],
)
def test_what_cannot_be_judged_fairly_is_refused(function, values, dtype):
    with pytest.raises(Unspecified):
        expectation(function, array(values, dtype))


def test_a_product_that_overflows_is_refused():
    x = array([12, 1], "int8")
    with pytest.raises(Unspecified):
        expectation("matmul", x, x)


@pytest.mark.parametrize(("factor", "level"), [(1 / 64, "must"), (1.5, "should"), (64, "must")])
def test_the_default_rtol_is_required_only_far_from_the_threshold(factor, level):
    x = array(np.diag([1, factor * 2 * FORMATS["float32"].eps]), "float32")
    assert expectation("linalg.matrix_rank", x).level == level


def test_a_pure_tone_has_one_frequency():
    tone = np.array([cmath.exp(2j * math.pi * 3 * k / 7) for k in range(7)])
    np.testing.assert_allclose(fourier.transform(tone, 7, 0, -1), 7 * np.eye(7)[3], atol=1e-14)


def test_triangular_solve_agrees_with_nx():
    data = json.loads((shipped("cases") / "nx-triangular-solve.json").read_text())
    dtypes = {
        "f16": "float16",
        "bf16": "bfloat16",
        "f32": "float32",
        "f64": "float64",
        "c64": "complex64",
    }
    assert len(data["results"]) == 120
    registry.load(shipped("cases"))
    reference = OPERATIONS["triangular_solve"].reference
    for row in data["results"]:
        inputs = data["complex" if row["type"] == "c64" else "real"]
        a, b, want = (
            np.array(values) @ [1, 1j] if row["type"] == "c64" else np.array(values)
            for values in (inputs["a"], inputs[row["b"]], row["x"])
        )
        options = {key: row[key] for key in ("left_side", "lower", "transform_a")}
        wide = "complex128" if row["type"] == "c64" else "float64"
        expected = reference(Standard(), array(a, wide), array(b, wide), **options)
        ours = expected.rules[0].want
        error = np.abs((ours @ [1, 1j] if row["type"] == "c64" else ours) - want).max()
        assert error <= 2 * FORMATS[dtypes[row["type"]]].eps * np.abs(want).max(), row

"""The reference, against sources that are independent of it."""

import csv
import math
from fractions import Fraction
from pathlib import Path

import gmpy2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from xcompat.inputs.arrays import LAYOUTS, array, view
from xcompat.inputs.floats import round_to, ulp
from xcompat.inputs.operands import every_value, unary_pool
from xcompat.reference import complex as complex_reference
from xcompat.reference import integers, positions, real, reductions, special_cases
from xcompat.standard.dtypes import FORMATS, STANDARD, promote

VALIDATION = sorted(
    (Path(np.__file__).parent / "_core/tests/data").glob("umath-validation-set-*.csv")
)


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield


def test_numpy_ships_its_validation_sets():
    assert len(VALIDATION) >= 18


@pytest.mark.parametrize(
    "path", [p for p in VALIDATION if not p.stem.endswith(("cbrt", "exp2"))], ids=lambda p: p.stem
)
def test_real_functions_agree_with_numpys_validation_set(path):
    name = path.stem.rpartition("-")[2].replace("arc", "a")
    lines = [line for line in path.read_text().splitlines() if line.startswith("np.")]
    for dtype, raw in (("float32", "u4"), ("float64", "u8")):
        rows = [row for row in csv.reader(lines) if row[0] == f"np.{dtype}"]
        x, want = (
            np.array([int(r[i], 16) for r in rows], raw).view(dtype).astype(float) for i in (1, 2)
        )
        allowed = np.array([int(row[3]) for row in rows]) * ulp(want, dtype)
        got = real.evaluate(name, dtype, x)
        agrees = (got == want) | (np.abs(got - want) <= allowed) | (np.isnan(got) & np.isnan(want))
        assert agrees.all(), x[~agrees]


@pytest.mark.parametrize(
    "name", "acos acosh asin asinh atan atanh cos cosh exp log log10 sin sinh sqrt tan tanh".split()
)
def test_complex_formulas_agree_with_mpc(name):
    z = unary_pool("complex128", 0, 1)[0].values
    parts = np.abs([z.real, z.imag])
    z = z[
        ((parts < 30) & ((parts > 1e-25) | (parts == 0))).all(axis=0) & (z != 0) & (np.abs(z) != 1)
    ]
    want = np.array([complex(getattr(gmpy2, name)(gmpy2.mpc(value))) for value in z])
    assert len(z) > 300
    np.testing.assert_array_equal(complex_reference.evaluate(name, "complex128", z), want)


@pytest.mark.parametrize(
    "name", "acos acosh asin asinh atan atanh cos cosh exp log sin sinh sqrt tan tanh".split()
)
def test_listed_special_cases_agree_with_c99(name):
    edges = [0.0, -0.0, 1.0, -1.0, 2.5, -2.5, math.inf, -math.inf, math.nan]
    checked = 0
    for a in edges:
        for b in edges:
            listed = special_cases.listed(name, a, b)
            # C99 has NaN where the standard, like C11, has pi/2.
            if listed is None or (name == "acosh" and a == 0 and math.isnan(b)):
                continue
            got = complex(getattr(gmpy2, name)(gmpy2.mpc(gmpy2.mpfr(a), gmpy2.mpfr(b))))
            for part, value in zip(listed, (got.real, got.imag), strict=True):
                assert any(
                    math.isclose(value, v) if part.approximate else repr(value) == repr(v)
                    for v in (part.value, part.other)
                ), (a, b, got)
            checked += 1
    assert checked >= 30


@given(st.floats(), st.sampled_from(["float16", "float32"]))
def test_rounding_is_ieee(value, dtype):
    got = round_to(np.array([value]), dtype)
    assert repr(got.item()) == repr(np.array([value]).astype(dtype).item())


def test_bfloat16_rounds_once():
    just_above_a_tie = 1 + 2.0**-8 + 2.0**-40
    assert round_to(np.array([just_above_a_tie, 1 + 2.0**-8]), "bfloat16").tolist() == [
        1 + 2.0**-7,
        1,
    ]


def test_nextafter_of_every_float16():
    x = every_value("float16").values
    for toward in (np.inf, -np.inf):
        got = real.evaluate("nextafter", "float16", x.astype(float), np.full(x.size, toward))
        np.testing.assert_array_equal(got, np.nextafter(x, np.float16(toward)))


@given(st.integers(-(2**63), 2**63 - 1), st.integers(0, 200))
def test_integer_power_wraps_and_says_so(base, exponent):
    exact = integers.evaluate("pow", "int64", np.array([base]), np.array([exponent]))
    assert exact.values.item() % 2**64 == pow(base, exponent, 2**64)
    assert exact.fits.item() == (-(2**63) <= base**exponent < 2**63)


@given(st.lists(st.floats(-1e6, 1e6).filter(lambda v: abs(v) > 1e-6), min_size=2, max_size=30))
def test_variance_is_accurate(row):
    mean = sum(map(Fraction, row)) / len(row)
    exact = sum((Fraction(v) - mean) ** 2 for v in row) / (len(row) - 1)
    assert math.isclose(
        reductions.variance(row, 1), exact, rel_tol=8 * FORMATS["float64"].eps, abs_tol=1e-30
    )


def test_promotion_is_the_standards():
    strict = pytest.importorskip("array_api_strict")
    for a in STANDARD:
        for b in STANDARD:
            if ours := promote(a, b):
                assert strict.result_type(getattr(strict, a), getattr(strict, b)) == getattr(
                    strict, ours
                )
            else:
                with pytest.raises(TypeError):
                    strict.result_type(getattr(strict, a), getattr(strict, b))


SHAPES = arrays.array_shapes(min_dims=1, max_dims=4, min_side=1, max_side=4)


@given(st.data(), SHAPES)
def test_index_arithmetic_agrees_with_numpy(data, shape):
    x = np.arange(math.prod(shape)).reshape(shape)
    key = data.draw(arrays.basic_indices(shape, allow_newaxis=True))
    axis, other = (data.draw(st.integers(-len(shape), len(shape) - 1)) for _ in "ab")
    shift = data.draw(st.integers(-9, 9))
    full = key if ... in (key if isinstance(key, tuple) else (key,)) else (*np.index_exp[key], ...)
    for ours, theirs in (
        (positions.basic_index(shape, full), x[key]),
        (positions.roll(shape, shift, axis), np.roll(x, shift, axis)),
        (positions.flip(shape, axis), np.flip(x, axis)),
        (positions.moveaxis(shape, axis, other), np.moveaxis(x, axis, other)),
        (positions.repeat(shape, abs(shift), axis), np.repeat(x, abs(shift), axis)),
        (positions.tile(shape, (2, 1, 3)), np.tile(x, (2, 1, 3))),
        (positions.concat([shape, shape], axis), np.concat([x, x + x.size], axis=axis)),
    ):
        np.testing.assert_array_equal(ours, theirs, strict=True)


@given(SHAPES, st.sampled_from(LAYOUTS))
def test_a_layout_keeps_the_values(shape, layout):
    x = array(np.arange(math.prod(shape)).reshape(shape), "int32").laid_out(layout)
    np.testing.assert_array_equal(view(x.memory(), shape), x.values)

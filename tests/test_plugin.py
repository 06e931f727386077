"""The pytest plugin, and cases of one's own."""

import json
import textwrap

import pytest
from helpers import statuses

import xcompat
from xcompat.paths import shipped

CASES = """
from xcompat.authoring import case, exactly

@case("negative", ["int8", "float32"])
def negative(t):
    yield t.call("values", t.array([1, 2])).expect(exactly([-1, -2], t.dtype))
"""


def test_unasked_it_changes_nothing(pytester):
    pytester.makepyfile(
        my_cases=CASES,
        test_plain="""
        import sys, pytest
        def test_light():
            assert [m for m in sys.modules if m.startswith("xcompat.")] == ["xcompat.pytest_plugin"]
            assert "numpy" not in sys.modules
        def test_no_fixture(request):
            with pytest.raises(pytest.FixtureLookupError):
                request.getfixturevalue("xp")
        """,
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=2)


def test_built_in_cases_are_items(pytester):
    arguments = [shipped("cases"), "--xcompat", "strict", "-p", "no:cacheprovider"]
    pytester.runpytest_subprocess(*arguments, "-k", "cosh and float32").assert_outcomes(passed=2)
    pytester.runpytest_subprocess(*arguments, "-k", "cosh", "-n", "2").assert_outcomes(
        passed=10, skipped=4
    )


def test_a_baseline_is_strict(pytester, library):
    name = library("negative = lambda x: x if x.dtype == np.int8 else -x")
    pytester.makepyfile(my_cases=CASES)
    known = pytester.makefile(".txt", known="mylib negative int8 values")
    pytester.runpytest_subprocess("--xcompat", name).assert_outcomes(passed=1, failed=1)
    arguments = ["--xcompat", name, f"--xcompat-baseline={known}"]
    pytester.runpytest_subprocess(*arguments).assert_outcomes(passed=1, xfailed=1)
    library()
    fixed = pytester.runpytest_subprocess(*arguments)
    fixed.assert_outcomes(passed=1, failed=1)
    fixed.stdout.fnmatch_lines(["*XPASS(strict)* mylib:cpu:eager/negative/int8/values"])


def test_the_assertion_is_the_judge(pytester):
    pytester.makepyfile("""
        import math, pytest
        from xcompat.testing import assert_matches

        @pytest.mark.parametrize("got, want, options, words", [
            ([0.0], [-0.0], {}, "expected -0.0"),
            ([1.0], [[1.0]], {}, "shape is"),
            ([1.0], [1.0], {"dtype": "f32"}, "dtype is float64"),
            ([1.0, 1 + 1e-14], [1, 1], {"ulps": 4}, r"at \\(1,\\)"),
            ([1], [1.5], {}, "expected 1.5"),
        ])
        def test_refuses(xp, xp_device, got, want, options, words):
            with pytest.raises(AssertionError, match=words):
                assert_matches(xp.asarray(got, device=xp_device), want, **options)

        def test_accepts(xp, xp_device):
            x = xp.asarray([math.nan, 1 + 2e-16], device=xp_device)
            assert_matches(x, [math.nan, 1], ulps=2)
    """)
    pytester.runpytest_subprocess("--xcompat", "numpy,strict:device1").assert_outcomes(passed=12)


@pytest.mark.parametrize("workers", ["0", "2"])
def test_a_recording_has_operators_dtypes_and_lines(pytester, cli, workers):
    pytester.makepyfile(
        package="""
        def shift(x):
            xp = x.__array_namespace__()
            return 1 + getattr(xp, "take")(x, xp.arange(1))
        """,
        test_package="""
        from package import shift
        def test_shift(xp):
            assert shift(xp.ones(2, dtype=xp.uint16)).shape == (1,)
        """,
    )
    pytester.runpytest_subprocess("--xcompat-record=usage.json", "-n", workers).assert_outcomes(
        passed=1
    )
    advice = json.loads(
        cli("advise", pytester.path / "usage.json", "--target", "torch", "--json").stdout
    )
    assert advice["functions"] == ["__add__", "arange", "ones", "shape", "take"]
    failures = advice["targets"][0]["failures"]
    assert (["uint16"], ["package.py:3"]) in [
        (f["dtypes"], f["places"]) for f in failures if f["function"] == "__add__"
    ]
    assert not any("complex64" in f["dtypes"] for f in failures)


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("yield 1 / 0", "ZeroDivisionError"),
        (
            "yield t.code('v', 'xp.sinn(x)', x=t.array([1])).expect(exactly([1], t.dtype))",
            "NameError",
        ),
        (
            "yield t.code('v', 'xp.abs(y)', x=t.array([1])).expect(exactly([1], t.dtype))",
            "NameError",
        ),
        ("yield t.call('v', t.array([1]), axsi=0).expect(exactly([1], t.dtype))", "TypeError"),
        ("yield t.call('v', {1}).expect(exactly([1], t.dtype))", "TypeError"),
        ("yield (", "SyntaxError"),
    ],
)
def test_an_error_in_a_case_is_not_the_librarys(cli, tmp_path, line, error):
    (tmp_path / "good.py").write_text(CASES)
    (tmp_path / "bad.py").write_text(
        textwrap.dedent(f"""\
        from xcompat.authoring import case, exactly
        @case("abs", "int8")
        def broken(t):
            {line}
        """)
    )
    assert (
        f"error in a case, bad.py:4: {error}"
        in cli("run", "numpy", "--cases", ".", status=2).stderr
    )
    made = xcompat.load(tmp_path / "xcompat-out")
    assert not any(result.failed for result in made.results)
    assert set(statuses(made, function="negative").values()) == {"pass"}
    assert made.targets[0].partial

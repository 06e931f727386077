"""The pytest plugin, and cases of one's own."""

import json
import textwrap
from pathlib import Path

import pytest
from helpers import result, statuses

import xcompat
from xcompat.paths import shipped
from xcompat.scorecard.gates import text
from xcompat.testing.verdicts import complaints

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
    pytester.runpytest_subprocess(*arguments, "-k", "cosh and float32").assert_outcomes(passed=4)
    pytester.runpytest_subprocess(*arguments, "-k", "cosh", "-n", "2").assert_outcomes(
        passed=18, skipped=4
    )


def test_a_baseline_is_strict(pytester, library):
    name = library("negative = lambda x: x if x.dtype == np.int8 else -x")
    pytester.makepyfile(my_cases=CASES)
    known = pytester.makefile(".txt", known="mylib negative int8 values")
    pytester.runpytest_subprocess("--xcompat", name).assert_outcomes(passed=1, failed=1)
    arguments = ["--xcompat", name, f"--xcompat-baseline={known}"]
    pytester.runpytest_subprocess(*arguments).assert_outcomes(passed=1, xfailed=1)
    [fault] = xcompat.run(name, cases=pytester.path, jobs=1).faults
    by_id = pytester.makefile(".txt", by_id=fault.id)
    done = pytester.runpytest_subprocess("--xcompat", name, f"--xcompat-baseline={by_id}")
    done.assert_outcomes(passed=1, xfailed=1)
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


def test_no_cast_makes_unequal_values_match(pytester):
    pytester.makepyfile("""
        import math, numpy as np, pytest
        from xcompat.testing import assert_matches

        @pytest.mark.parametrize("got, dtype, want", [
            (255, "uint8", np.int8(-1)),
            (255, "uint8", -1),
            (2**64 - 1, "uint64", -1),
            (2**53 + 1, "int64", 2.0**53),
            (4607182418800017408, "int64", 1.0),
            ([2**63 + 1, 0], "uint64", [2**63, 0.0]),
            (True, "bool", 2),
            (2**24, "float32", 2**24 + 1),
            (2**53, "float64", 2**53 + 1),
            (math.inf, "float32", 1e300),
            (0, "float32", 1e-60),
            (1, "complex64", 1 + 1e-60j),
            (1, "float64", 1 + 1j),
            (0.1, "float32", np.asarray(0.1)),
        ])
        def test_refuses(xp, got, dtype, want):
            with pytest.raises(AssertionError, match="expected"):
                assert_matches(xp.asarray(got, dtype=dtype), want)

        @pytest.mark.parametrize("want", [None, "nan"])
        def test_only_numbers_are_expected(xp, want):
            with pytest.raises(TypeError):
                assert_matches(xp.asarray(math.nan), want)

        def test_accepts(xp):
            assert_matches(xp.asarray([0.1, 2], dtype="float32"), [0.1, 2])
            assert_matches(xp.asarray([0.1j], dtype="complex64"), [0.1j])
            assert_matches(xp.asarray([0.1], dtype="float32"), np.asarray([0.1]), dtype="float32")
            assert_matches(xp.asarray([2**64 - 1], dtype="uint64"), [2**64 - 1])
            assert_matches(xp.asarray([True]), xp.asarray([True]))
    """)
    pytester.runpytest_subprocess("--xcompat", "numpy").assert_outcomes(passed=17)


@pytest.mark.parametrize(
    ("known", "now", "fails"),
    [
        ("error", "error@a", False),
        ("error", "wrong", True),
        ("error@a", "error@a,error@b", True),
        ("error", "unsupported", True),
        ("skipped", "unsupported", False),
        ("skipped", "pass", False),
    ],
)
def test_an_item_is_gated_as_a_run_is(known, now, fails):
    baseline = text.parse(f"numpy f int8 t {known}", "known")
    assert bool(complaints([result("numpy:cpu:eager/f/int8/t", now)], baseline)) == fails


def test_a_baseline_of_another_standard_is_refused(pytester):
    known = pytester.makefile(".txt", known="numpy revision=2 standard=2023.12")
    done = pytester.runpytest_subprocess("--xcompat", "numpy", f"--xcompat-baseline={known}")
    done.stderr.fnmatch_lines(["*the baseline is for version 2023.12*"])
    assert done.ret == pytest.ExitCode.USAGE_ERROR


@pytest.mark.parametrize(
    ("second", "arguments"),
    [
        ("pass", ["-k", "nothing"]),
        ("pass", ["--collect-only"]),
        ("pass", ["-k", "second"]),
        ("raise KeyboardInterrupt", []),
        ("pytest.exit('enough', 0)", []),
        ("assert False", ["-x"]),
    ],
)
def test_an_empty_or_interrupted_run_keeps_the_recording(pytester, second, arguments):
    earlier = (Path(__file__).parent / "released" / "usage.json").read_text()
    recording = pytester.makefile(".json", usage=earlier)
    pytester.makepyfile(f"""
        import pytest
        def test_first(xp): xp.ones(1)
        def test_second(): {second}
        def test_third(xp): xp.zeros(1)
    """)
    done = pytester.runpytest_subprocess("--xcompat-record=usage.json", *arguments)
    done.stdout.fnmatch_lines(["xcompat did not write usage.json: *"])
    assert recording.read_text() == earlier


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


def test_examples_are_items(pytester, library):
    name = library("negative = lambda x: x if x.dtype == np.float32 else -x")
    pytester.makepyfile(
        test_examples="""
        import numpy as np
        from xcompat.testing import example

        @example(np.ones(2))
        def test_negative(x, xp):
            return xp.negative(x)
        """
    )
    arguments = ["--xcompat", name, "--xcompat-dtype", "float32,float64"]
    done = pytester.runpytest_subprocess(*arguments)
    done.assert_outcomes(passed=1, failed=1)
    done.stdout.fnmatch_lines([f"*test_examples.py:6: fault of {name}: negative*"])
    known = pytester.makefile(".txt", known=f"{name} test_negative float32 example-1")
    done = pytester.runpytest_subprocess(*arguments, f"--xcompat-baseline={known}")
    done.assert_outcomes(passed=1, xfailed=1)


def test_a_function_is_compiled_in_the_targets_mode(pytester):
    pytester.makepyfile(
        """
        from xcompat.testing import assert_matches

        def test_static_arguments(xp, xp_compile):
            total = xp_compile(lambda x, axis: xp.sum(x, axis=axis))
            assert_matches(total(xp.ones((2, 3)), axis=1), [3, 3])

        def test_branch(xp, xp_compile):
            xp_compile(lambda x: x if x > 0 else -x)(xp.asarray(1))
        """
    )
    done = pytester.runpytest_subprocess("--xcompat", "jax", "--xcompat", "jax:cpu:jit")
    done.assert_outcomes(passed=3, failed=1)
    done.stdout.fnmatch_lines(["FAILED *test_branch?jax:cpu:jit*"])

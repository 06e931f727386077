"""Advice from a recording of a package's tests."""

from advice_helpers import COMPILED, IMMUTABLE, JIT, NO_VALUES, TORCH, warned
from advice_helpers import ask as ask
from advice_helpers import scorecard as scorecard


def test_a_recording_knows_arguments_data_and_guards(ask, pytester):
    pytester.makepyfile(
        package="""
        from array_api_compat import array_namespace, is_lazy_array
        def _check(x):
            return bool(x[0, 0] > 0)
        def guarded(x):
            return is_lazy_array(x) or _check(x)
        def work(x, name, axis):
            xp = array_namespace(x)
            getattr(xp, name)(x.T)
            xp.max(x)
            xp.max(x[:1, :] * xp.nan)
            xp.max(x * xp.nan)
            xp.var(x, axis=axis)
            x[0, 0] = 1
            x[0, 1] = 1  # xcompat: ignore
        def either_way(x):
            if is_lazy_array(x):
                return _assign(x)
            return _assign(x + 1)
        def _assign(x):
            x[0, 0] = 1
        def _power(x, n):
            return x if n == 1 else x**n
        def powers(x):
            xp = array_namespace(x)
            return _power(x, 2), np.float32(2) * _power(x, x[0, 0]), xpx.at(x)[0, 0].set(1)
        import array_api_extra as xpx, numpy as np
        """,
        test_package="""
        from package import either_way, guarded, powers, work
        def test_it(xp):
            x = xp.ones((8, 8), dtype=xp.float32)
            assert xp.all(x > 0) and guarded(x)
            work(x, "cos", ())
            either_way(x)
            powers(xp.abs(x))
        """,
    )
    pytester.runpytest_subprocess("--xcompat-record=usage.json").assert_outcomes(passed=1)
    advice = ask("", str(pytester.path / "usage.json"))
    assert {target: sorted(places) for target, places in warned(advice).items()} == {
        TORCH: ["package.py:11", "package.py:12", "package.py:8"],
        **{target: ["package.py:13", "package.py:20"] for target in IMMUTABLE},
    }
    assert warned(advice, certain=False) == {target: ["package.py:22"] for target in NO_VALUES}
    verdicts = {own["name"]: own["verdicts"][JIT] for own in advice["own_functions"]}
    assert [name for name in verdicts if verdicts[name] == "works"] == ["package.guarded"]
    assert verdicts["package.work"] == "fails"


def test_a_recording_has_what_array_api_strict_refuses_or_passes_by(ask, pytester):
    pytester.makepyfile(
        package="""
        import numpy as np
        from array_api_compat import is_jax_namespace
        def other_branches(x, xp):
            x = xp.abs(x)
            if is_jax_namespace(xp):
                return np.asarray(x)
            if hasattr(xp, "flatnonzero"):
                return xp.flatnonzero(x)
        def positional(x, xp):
            return xp.sum(x, 0)
        def dtype(x, xp):
            return xp.astype(x, np.ones(1, "int32").dtype)
        def updates(x):
            x[1:] *= 2  # xcompat: ignore[jax, jax-native]
            x[1:] = x[:-1]  # xcompat: ignore[jax, jax-native]
        """,
        test_package="""
        import package, pytest
        def test_it(xp):
            x = xp.ones(8, dtype=xp.float32)
            package.other_branches(x, xp)
            package.updates(x)
            for refused in (package.positional, package.dtype):
                with pytest.raises((TypeError, AttributeError)):
                    refused(x, xp)
        """,
    )
    pytester.runpytest_subprocess("--xcompat-record=usage.json").assert_outcomes(passed=1)
    advice = ask("", str(pytester.path / "usage.json"))
    certain, depending = warned(advice), warned(advice, certain=False)
    assert {target: sorted(places) for target, places in certain.items()} == {
        TORCH: ["package.py:12", "package.py:15"],
        COMPILED: ["package.py:12"],
    }
    assert depending[TORCH] == ["package.py:10"]
    assert {"package.py:6", "package.py:10"} <= set(depending[JIT])

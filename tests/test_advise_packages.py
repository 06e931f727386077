"""Advice on a whole package: what is read, and the verdict on each function."""

import textwrap

from advice_helpers import JAX, JIT, NUMPY, warned
from advice_helpers import ask as ask
from advice_helpers import scorecard as scorecard


def test_a_large_package_is_read_only_as_far_as_arrays_go(ask, tmp_path, monkeypatch):
    monkeypatch.setattr("xcompat.usage.scan.LARGE_PACKAGE_BYTES", 0)
    sources = {
        "__init__": "from .everything import *",
        "everything": "from .tools import *",
        "tools": "def zero(y):\n y[0] = 0",
        "api": "from . import zero\ndef f(y, xp):\n zero(xp.abs(y))",
        "unrelated": "def (",
    }
    (tmp_path / "pkg").mkdir()
    for name, source in sources.items():
        (tmp_path / "pkg" / f"{name}.py").write_text(source)
    advice = ask("", "pkg")
    assert (warned(advice)[JAX], advice["unparsed"]) == (["pkg/tools.py:2"], [])


def test_each_function_of_a_package_gets_a_verdict(ask, tmp_path):
    sources = {
        "__init__": "from ._tools import *",
        "_tools": """
            def zero(y, really=True):
                if really:
                    y[0] = 0
            def _only_numpy(y):
                y[1] = 0
        """,
        "api": """
            from array_api_compat import array_namespace, is_jax_namespace, is_numpy_namespace
            from . import zero
            from ._tools import _only_numpy
            def always(y):
                zero(array_namespace(y).abs(y))
            def never(y):
                xp = array_namespace(y)
                zero(xp.abs(y), really=False)
                if is_numpy_namespace(xp):
                    _only_numpy(y)
            def sometimes(y, clean=False):
                if clean:
                    always(y)
            def refusing(y, xp):
                if is_jax_namespace(xp):
                    raise TypeError
                always(y)
            class Model:
                def fit(self, x):
                    self.mean = array_namespace(x).mean(x)
                def reset(self):
                    self.mean[...] = 0
        """,
    }
    (tmp_path / "pkg").mkdir()
    for name, source in sources.items():
        (tmp_path / "pkg" / f"{name}.py").write_text(textwrap.dedent(source))
    advice = ask("", "pkg")
    assert warned(advice)[JAX] == ["pkg/_tools.py:4", "pkg/api.py:23"]
    assert {own["name"]: own["verdicts"][JAX] for own in advice["own_functions"]} == {
        "pkg.api.Model.fit": "works",
        "pkg.api.Model.reset": "fails",
        "pkg.api.always": "fails",
        "pkg.api.never": "works",
        "pkg.api.refusing": "refuses",
        "pkg.api.sometimes": "partly",
    }
    assert {own["verdicts"][NUMPY] for own in advice["own_functions"]} == {"works"}
    summary = " ".join(ask("", "pkg", form="terminal").split())
    assert "Use numpy, torch:cpu:inductor, lazy or torch: nothing is known to block" in summary
    assert "Lines to change: 2 for jax, 2 for jax:cpu:jit, 2 for jax-native." in summary


def test_a_helper_that_gets_an_array_from_one_caller_fails_only_that_one(ask):
    source = """
        def _power(x, n):
            return x if n == 1 else x**n
        def square(x, xp):
            return _power(xp.abs(x), 2)
        def any_power(x, n, xp):
            return _power(xp.abs(x), xp.asarray(n))
    """
    advice = ask(source, required=[JIT], status=1)
    assert (warned(advice), warned(advice, certain=False)[JIT]) == ({}, ["code.py:3"])
    assert [own["verdicts"][JIT] for own in advice["own_functions"]] == ["fails", "works"]

"""Which lines a scan warns of on which target."""

import gzip
import sys

import pytest
from advice_helpers import (
    COMPILED,
    IMMUTABLE,
    JAX,
    JIT,
    LAZY,
    NARROW,
    NO_VALUES,
    NUMPY,
    TORCH,
    function,
    warned,
)
from advice_helpers import ask as ask
from advice_helpers import scorecard as scorecard
from helpers import card, result

from xcompat.scorecard import files
from xcompat.usage import published


@pytest.mark.parametrize(
    ("body", "targets"),
    [
        ("y[y < 0] = 0", IMMUTABLE),
        ("y[0] += 1", IMMUTABLE),
        ("y += 1", set()),
        ("z = xp.zeros(3)\nfor i in range(3):\n z[i], w = 1, 2", IMMUTABLE),
        ("z = None\nfor i in other:\n if i:\n  z[0] = 1\n z = y * 2", IMMUTABLE),
        ("z = np.zeros(3)\nz[0] = 1\nd = {}\nd[0] = y\ns = list(y.shape)\ns[0] = 1", set()),
        ("y = xpx.at(y)[y < 0].set(0)", set()),
        ("d = {'a': y * 2, 'n': 1}\nd['a'][0] = d['n']", IMMUTABLE),
        ("d = {}\nd['a'] = y\nfor k, v in d.items():\n v[0] = 1", IMMUTABLE),
        ("d = dict(a=y, n=[1])\nd['n'][0] = d['a']\nif d['n']: pass", set()),
        ("f'{xp.sum(y):.2f} {y}'", NO_VALUES),
        ("d = dict(a=y, n=3)\nif other == 'n' and d[other] > 1: pass", set()),
        ("xpx.setdiff1d(y, other)", {JIT}),
        ("y[::-1]", {TORCH}),
        ("key = (..., slice(None, None, -2))\n(y + 1)[key]", {TORCH}),
        ("y[::2], y.shape[::-1], y[-1], y[xp.argsort(y)]", set()),
        ("y[y > 2]", {JIT}),
        ("m = xp.isnan(y) | other\ny[:, ~m]", {JIT}),
        ("y[other > 2]", {JIT}),
        ("xp.unique_values(y)", {JIT}),
        ("xp.argwhere(y)", {JIT}),
        ("xp.unique(y, size=3), xp.nanmax(y)", set()),
        ("xp.zeros(3, dtype=np.float32)", {TORCH, COMPILED}),
        ("xp.astype(y, np.int32)", {TORCH, COMPILED}),
        ("xp.zeros(3, dtype=np.float32 if is_numpy_namespace(xp) else xp.float32)", set()),
        ("if xp.any(y > 0): pass", NO_VALUES),
        ("error = xp.sum(y)\nwhile other and error > 1e-6: pass", NO_VALUES),
        ("float(y[0])", NO_VALUES),
        ("math.sqrt(xp.sum(y))", NO_VALUES),
        ("max(1, xp.sum(y))", NO_VALUES),
        ("xp.zeros(xp.sum(y))", {JIT}),
        ("np.asarray(y)", {JIT}),
        ("if y is None or y.ndim > 1 or len(y) or y.shape[0] or y.dtype == xp.int8: pass", set()),
        ("if xp.isdtype(y.dtype, 'bool') and xp.finfo(y.dtype).eps > 0: pass", set()),
        ("xp.astype(y, xp.float64)", {NARROW}),
        ("xp.var(y, axis=())", {TORCH}),
        ("axes = []\naxes.append(0)\nxp.var(y, axis=tuple(axes))", set()),
        ("xp.pow(y, 1 / 2)", {TORCH}),
        ("xp.sin(xp.astype(y, xp.uint16) + 1)", {TORCH, NARROW}),
    ],
)
def test_what_is_certain(ask, body, targets):
    assert set(warned(ask(function(body)))) == targets


@pytest.mark.parametrize(
    ("body", "targets"),
    [
        ("if is_jax_namespace(xp):\n y = y.at[0].set(1)\nelse:\n y[0] = 1", set()),
        ("if is_jax_array(y):\n return y\ny[0] = 1", set()),
        ("if is_torch_array(y):\n return y\ny[0] = 1", IMMUTABLE),
        ("if is_jax_array(y) and other:\n return y\ny[0] = 1", IMMUTABLE),
        ("if _is_numpy_namespace(xp):\n y[0] = y[::-1]", set()),
        ("if 'jax' not in xp.__name__:\n y[0] = 1", set()),
        ("if isinstance(y, np.ndarray):\n y[0] = 1", set()),
        ("if is_writeable_array(y):\n y[0] = 1", set()),
        ("eager = not is_lazy_array(y)\nif eager and xp.any(y): pass", set()),
        ("z = xp.flip(y) if is_torch_namespace(xp) else y[::-1]", set()),
        ("if is_jax_array(y):\n y = np.array(y)\ny[0] = 1", {JIT}),
        ("try:\n y[0] = 1\nexcept TypeError:\n pass", set()),
        ("try:\n y[0] = 1\nexcept KeyError:\n pass", IMMUTABLE),
        ("try:\n y[0] = 1\nexcept TypeError:\n raise ValueError", IMMUTABLE),
        ("try:\n xp.var(y, axis=())\nexcept Exception:\n pass", {TORCH}),
        ("if type(y).__module__.startswith('jax'):\n return y\ny[0] = 1", set()),
        ("match xp.__name__:\n case 'jax.numpy' | 'a':\n  pass\n case _:\n  y[0] = 1", set()),
        ("match other:\n case 1:\n  return y\ny[0] = 1", IMMUTABLE),
        ("y[0] = 1  # xcompat: ignore", set()),
        ("y[0] = (\n 1\n)  # xcompat: ignore[JAX:cpu:jit]", {JAX, NARROW}),
        ("y[0] = y[::-1]  # xcompat: ignore[jax]", {TORCH}),
        ("y[0] = '# xcompat: ignore'", IMMUTABLE),
    ],
)
def test_guards_and_comments(ask, body, targets):
    assert set(warned(ask(function(body)))) == targets


@pytest.mark.skipif(sys.version_info < (3, 15), reason="the syntax is newer")
@pytest.mark.parametrize(
    "body", ["[*y[::-1] for _ in other]", "{**other(y[::-1]) for _ in other}", "t'{y[::-1]}'"]
)
def test_the_newest_syntax(ask, body):
    assert set(warned(ask("lazy import json\n" + function(body)))) == {TORCH}


@pytest.mark.parametrize(
    ("source", "targets"),
    [
        ("def f(data, xp):\n data[data < 0] = 0", IMMUTABLE),
        ("def f(data, xp):\n data[0] = 1\n return xp.sum(data)", IMMUTABLE),
        ("def f(data, xp):\n return data[:, ::-1]", {TORCH}),
        ("def f(data: Array, xp):\n return data[::-1]", {TORCH}),
        ("def f(data: Array):\n return data[::-1]  # array_api", {TORCH}),
        ("def _g(x, xp):\n xp.abs(x)[0] = 1\ndef f(x):\n _g(x, xp=np)", set()),
        (
            "class Fit:\n coef: object\ndef f(x, xp):\n return Fit(xp.abs(x)).coef[::-1]",
            {TORCH},
        ),
        (
            "class A:\n @property\n def w(self):\n  return self.xp.ones(2)\n"
            " def f(self):\n  return self.xp.sum(self.w[::-1])",
            {TORCH},
        ),
        (
            "class A:\n def __init__(self, xp):\n  self.fixed = is_jax_namespace(xp)\n"
            " def f(self, x, xp):\n  if not self.fixed:\n   xp.abs(x)[0] = 1",
            set(),
        ),
        ("from a import array_namespace as of\ndef f(v):\n of(v).abs(v)[0] = 1", IMMUTABLE),
        ("def _g(v):\n v[0] = 1\nT = {'g': _g}\ndef f(x, k, xp):\n T[k](xp.abs(x))", IMMUTABLE),
        ("def _g(x, xp):\n yield xp.abs(x)\ndef f(x, xp):\n [v[::-1] for v in _g(x, xp)]", {TORCH}),
        ("def f(p, q, xp):\n p, q = map(xp.asarray, (p, q))\n q[0] = 1", IMMUTABLE),
        ("def f(x, xp, step=-1):\n return x[::step]", {TORCH}),
        ("def f(self, xp):\n g(\n  self.s, 1, self.t, xp=xp\n )\n self.t.sum(1)[0] = 1", set()),
        ("def f(x, xp):\n y = move_to(x, xp=np)\n y[0] = 1", set()),
        ("def f(shape, xp):\n shape[0] = 1\n return xp.zeros(shape[::-1])", set()),
        ("def f(x, tol=0.1):\n xp = array_namespace(x, tol)\n if tol > 0: pass", set()),
        ("def f():\n x = np.ones(2)\n xp = array_namespace(x)\n xp.abs(x)[0] = 1", set()),
    ],
)
def test_which_parameters_are_arrays(ask, source, targets):
    assert set(warned(ask(source))) == targets


@pytest.mark.parametrize(
    ("body", "targets"),
    [
        ("xp.sum(y, 0)", {TORCH, COMPILED, LAZY, *IMMUTABLE}),
        ("xp.sum(y, out=other)", {TORCH, COMPILED, LAZY, *IMMUTABLE}),
        ("if is_torch_array(y):\n xp.sum(y, dim=0)", set()),
        ("find = getattr(xp, 'flatnonzero', None)\nif find:\n find(y)", {JIT}),
    ],
)
def test_what_is_outside_the_standard_depends_on_the_library(ask, body, targets):
    advice = ask(function(body))
    assert (warned(advice), set(warned(advice, certain=False))) == ({}, targets)


def test_arguments_rule_a_fault_out(ask):
    source = function("xp.var(y, axis=0), xp.pow(y, 2), xp.sin(y), xp.max(xp.ones((2, 3)))")
    advice = ask(source, dtypes=["float32"], everything=True, required=["torch"])
    assert not any(suits["failures"] for suits in advice["targets"])


def test_what_depends_on_the_data_says_on_what(ask):
    def conditions(**options):
        source = function("xp.max(y), xp.tan(y), xp.sin(y), xp.cos(y)")
        [suits] = ask(source, targets=["torch"], **options)["targets"]
        return {h["function"]: (h["condition"], h["unusual"]) for h in suits["failures"]}

    usual = {"max": ("a NaN and 64 elements or more", False), "tan": ("float32", False)}
    assert conditions(required=["torch"]) == usual | {"sin": ("uint16 or complex64", True)}
    stated = conditions(dtypes=["float32"], required=["torch"], status=1, everything=True)
    assert stated == usual | {"tan": ("", False), "cos": ("a transposed view", True)}


def test_a_shortcut_for_one_exponent_does_not_touch_another(ask):
    def functions(body):
        [suits] = ask(function(body), targets=["torch"], dtypes=["float32"])["targets"]
        return [hazard["function"] for hazard in suits["failures"]]

    assert (functions("y ** 2"), functions("y ** 0.5")) == ([], ["__pow__"])


@pytest.mark.parametrize(
    ("body", "is_lost"),
    [
        ("row = y[0, :]\nrow += 1\nreturn y", True),
        ("for row in xp.unstack(y):\n row *= 2", True),
        ("y *= 2\nreturn y", False),
        ("get = lambda: y\ny *= 2\nreturn get()", False),
        ("for _ in other:\n other.append(xp.sum(y))\n y *= 2", False),
    ],
)
def test_an_update_that_an_immutable_array_loses(ask, body, is_lost):
    assert set(warned(ask(function(body)), certain=False)) == (IMMUTABLE if is_lost else set())


@pytest.mark.parametrize(
    ("body", "certain", "depending"),
    [
        ("y.size - 1", {TORCH}, set()),
        ("if y.size == 0 or not y.size: pass", set(), {TORCH}),
        ("xp.searchsorted(y, y)", set(), {TORCH}),
        ("xp.std(y, correction=3)", set(), {TORCH}),
        ("xp.std(y, correction=1), xp.asarray(y), xp.sqrt(y)", set(), set()),
    ],
)
def test_a_fault_counts_as_far_as_its_example_fits_the_code(ask, body, certain, depending):
    advice = ask(function(body))
    assert (set(warned(advice)), set(warned(advice, certain=False))) == (certain, depending)


def test_an_extract_gives_the_advice_of_its_scorecard(ask, scorecard, tmp_path, monkeypatch):
    source = function("y[y > 0] = y[::-1]\nxp.sin(y[y > 0]), xp.std(y, correction=3), y.size")
    whole, path = ask(source, everything=True), tmp_path / "cpu.json.gz"
    path.write_bytes(gzip.compress(scorecard.read_bytes()))
    published.write_extract(path)
    extract = published.read(path)
    monkeypatch.setattr(files, "load", lambda _: extract)
    assert ask(source, everything=True) == whole
    monkeypatch.undo()
    path.write_bytes(gzip.compress(files.encode(card(result(f"{NUMPY}/abs/float32/values")))))
    assert len(published.read(path).results) == 1


def test_a_graph_break_is_no_blocker(ask):
    advice = ask(function("if xp.any(y): pass"), required=[COMPILED])
    breaks = {s["target"]: s["graph_breaks"] for s in advice["targets"] if s["graph_breaks"]}
    assert breaks == {COMPILED: ["code.py:7"]}
    assert {suits["target"] for suits in advice["targets"][-2:]} == NO_VALUES

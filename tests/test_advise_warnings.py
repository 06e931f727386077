"""Which lines are warned of on which target, from a scan and from a recording."""

import gzip
import json
import textwrap

import pytest
from helpers import card, result

from xcompat.commands.advise import Wanted, advise
from xcompat.errors import XcompatError
from xcompat.scorecard import files
from xcompat.scorecard.faults.building import faults_of
from xcompat.scorecard.model import Example, Input, Trigger
from xcompat.standard.names import SECTION
from xcompat.usage import published

NUMPY, TORCH, COMPILED = "numpy:cpu:eager", "torch:cpu:eager", "torch:cpu:inductor"
JAX, JIT, LAZY, NARROW = "jax:cpu:eager", "jax:cpu:jit", "lazy:cpu:eager", "jax-native:cpu:eager"
DECLINED = {
    JAX: ["__setitem__/values"],
    NARROW: ["__setitem__/values"],
    JIT: ["__setitem__/values", "__getitem__/mask", "nonzero/values", "unique_values/values"],
    LAZY: ["__bool__/values", "__float__/values"],
}
#: A function, a status, whether it is certain, and conditions. All are faults of torch.
PLANTED = [
    ("__getitem__", "error", True, ["key=:negative step"]),
    ("var", "wrong", True, ["axis=:empty sequence"]),
    ("pow", "wrong", True, ["scalar:=0.5"]),
    ("__pow__", "wrong", False, ["broadcast:any", "values:infinite"]),
    ("max", "wrong", True, ["values:NaN", "size:64"]),
    ("cos", "wrong", True, ["layout:transposed"]),
    ("tan", "wrong", True, ["dtype:float32"]),
    ("sin", "error", True, ["dtype:uint16|complex64"]),
    ("size", "wrong", True, []),
    ("searchsorted", "wrong", True, []),
    ("std", "wrong", False, ["correction=:given"]),
    ("asarray", "wrong", False, []),
    ("sqrt", "wrong", False, []),
]
INPUTS = [Input("x", "float32", [], 1, [text]) for text in ("-inf", "0.5")]
EXAMPLES = {
    "__pow__": Example("x1 ** x2", INPUTS, "value"),
    "size": Example("x.size", INPUTS, "equals"),
    "searchsorted": Example("xp.searchsorted(x1, x2)", INPUTS, "dtype", ["int64"], "int32"),
    "std": Example("xp.std(x, correction=3)", INPUTS, "value"),
    "asarray": Example("xp.asarray(buffer)", [], "dtype"),
    "sqrt": Example("xp.sqrt(x)", INPUTS, "value", ["0.47434163"], "0.47434166"),
}
HEAD = """\
import math
import numpy as np
import array_api_extra as xpx
from array_api_compat import *
"""


@pytest.fixture(scope="module")
def scorecard(tmp_path_factory):
    results, triggers = [], []
    for target in (NUMPY, TORCH, COMPILED, JAX, JIT, LAZY, NARROW):
        for check in [*(f"{name}/values" for name in SECTION), "__getitem__/mask"]:
            outcome = "unsupported" if check in DECLINED.get(target, ()) else "pass"
            results.append(result(f"{target}/{check.replace('/', '/float32/')}", outcome))
    for function, status, certain, conditions in PLANTED:
        results.append(result(f"{TORCH}/{function}/float32/planted", status))
        about = function, function, "torch", "must", status, [results[-1].id], conditions
        triggers.append(Trigger(*about, certain=certain, reason="ValueError: planted"))
        triggers[-1].unless = ["shape:empty"]
        triggers[-1].example = EXAMPLES.get(function)
    made = card(*results)
    made.faults = faults_of(made, triggers)
    made.targets[-1].supported_dtypes = ["bool", "int32", "float32"]
    path = tmp_path_factory.mktemp("card") / "card.json"
    path.write_bytes(files.encode(made))
    return path


@pytest.fixture
def ask(scorecard, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(source, name="code.py", status=0, form="json", **options):
        if source:
            (tmp_path / name).write_text(textwrap.dedent(source))
        capsys.readouterr()
        wanted = Wanted([], [], [], [])._replace(**options)
        assert advise(name, [scorecard], wanted, form) == status
        output = capsys.readouterr()
        run.errors = output.err
        return json.loads(output.out) if form == "json" else output.out

    return run


def function(body):
    return f"{HEAD}def f(y, other):\n xp = array_namespace(y)\n{textwrap.indent(body, ' ')}\n"


def warned(advice, certain=True):
    """The targets that have a warning, with the lines of each."""
    found = {}
    for suits in advice["targets"]:
        for hazard in suits["failures"]:
            if hazard["certain"] == certain and not hazard["unusual"]:
                found.setdefault(suits["target"], []).extend(hazard["places"])
    return found


IMMUTABLE, NO_VALUES = {JAX, JIT, NARROW}, {JIT, LAZY}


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
    assert "Use numpy, torch, torch:cpu:inductor or lazy: nothing is known to block" in summary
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


def test_a_baseline_survives_moved_lines_and_admits_no_new_one(ask, tmp_path):
    known = tmp_path / "known.txt"
    ask(function("y[0] = 1"), baseline=known, update_baseline=True, required=["jax"])
    known.write_bytes(b"\xef\xbb\xbf# ours\n" + known.read_bytes().replace(b"\n", b"\r\n"))
    ask(function("z = y[::-1]\n\nif other:\n y[0] = 1  # moved"), baseline=known)
    ask(function("y[0] = 1\ny[0] = 1"), baseline=known, status=1)
    assert "code.py:8: y[0] = 1" in ask.errors
    ask(function("y[1] = 1"), baseline=known, status=1)
    ask(function("y[::-1]"), baseline=known, update_baseline=True, required=["torch"])
    assert known.read_text().splitlines()[1:] == [
        "# ours",
        JAX,
        f"{JAX} code.f __setitem__ y[0] = 1",
        TORCH,
        f"{TORCH} code.f __getitem__ y[::-1]",
    ]


def test_an_update_loses_nothing(ask, tmp_path):
    other = tmp_path / "notes.txt"
    other.write_text("my notes")
    with pytest.raises(XcompatError, match=r"notes\.txt:1 is no entry"):
        ask(function("y[0] = 1"), baseline=other, update_baseline=True)
    other.write_text(before := f"{JAX} code.f __setitem__ y[0] = 1")
    with pytest.raises(XcompatError, match="left as it is"):
        ask("def (", baseline=other, update_baseline=True)
    assert other.read_text() == before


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

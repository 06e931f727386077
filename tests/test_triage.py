"""A planted bug comes out as one fault, which names its trigger and its owner."""

import subprocess
import sys

import pytest
from msgspec.structs import replace

import xcompat
from xcompat.scorecard.assemble import assemble, merge
from xcompat.scorecard.faults.identity import ids_of, same_fault
from xcompat.scorecard.faults.matching import match
from xcompat.scorecard.faults.properties import UNKNOWN, ArrayFacts, CallFacts, properties

BUGS = """
    import array_api_compat.numpy as base

    def max(x, /, **keywords):
        return np.nanmax(x, **keywords) if x.size >= 1000 else base.max(x, **keywords)

    def argmin(x, /, *, axis=None, keepdims=False):
        if axis is not None and axis < 0 and x.dtype == np.int16:
            raise ValueError("axis has to be positive")
        return base.argmin(x, axis=axis, keepdims=keepdims)

    def sort(x, /, *, axis=-1, descending=False, stable=True):
        return base.sort(x, axis=axis, descending=descending and x.flags.c_contiguous)

    def floor(x, /):
        return np.trunc(x) if x.dtype == np.float64 else base.floor(x)

    def maximum(a, b, /):
        if getattr(b, "ndim", None) == 0 and getattr(a, "ndim", 0):
            b = b.astype(a.dtype)
        return base.maximum(a, b)

    def flip(x, /, *, axis=None):
        if x.dtype == np.uint8:
            raise NotImplementedError("flip")
        return base.flip(x, axis=axis)[...].astype("float64" if x.size == 0 else x.dtype)
"""
FUNCTIONS = "max argmin sort floor maximum flip".split()
UNARY = """abs acos acosh asin asinh atan atanh ceil cos cosh exp floor log log10 log1p log2
    negative positive reciprocal round sign sin sinh sqrt square tan tanh trunc conj real""".split()


def by_function(card):
    found = {}
    for fault in card.faults:
        found.setdefault(fault.functions[0], []).append(fault)
    return found


def test_each_bug_is_one_fault_that_names_its_trigger(library):
    card = xcompat.run(library(BUGS), functions=FUNCTIONS)
    faults = by_function(card)
    wanted = {
        "max": ["1000 elements or more", "NaN"],
        "argmin": ["negative axis", "int16"],
        "sort": ["descending=True", "view"],
        "floor": ["x < 0 and x is not whole", "float64"],
        "maximum": ["0-d"],
    }
    for function, phrases in wanted.items():
        [fault] = faults[function]
        assert all(phrase in fault.trigger for phrase in phrases), fault.trigger
        assert (fault.owner, fault.functions) == ("mylib", [function])
        assert function in fault.example.source and fault.link and fault.rule
    assert faults["max"][0].title == "max drops a NaN with 1000 elements or more"
    empty, unsigned = sorted(fault.trigger for fault in faults["flip"])
    assert (empty, unsigned) == ("empty input, in any dtype but uint8 and float64", "uint8")
    assert {r.id for r in card.results if r.failed} == {r for f in card.faults for r in f.results}

    [trigger] = faults["argmin"][0].triggers

    def verdict(dtype, axis):
        call = CallFacts("argmin", (ArrayFacts(dtype, (3, 4), "contiguous"),), {"axis": axis})
        found = match(trigger, properties(call))
        return found and (found.certain, found.undecided)

    assert verdict("int16", -1) == (True, [])
    assert verdict("int16", UNKNOWN) == (False, ["axis=:negative"])
    assert verdict(None, -2) == (False, ["dtype:int16"])
    assert verdict("int16", 0) is verdict("int8", -1) is None

    fixed = set(faults["sort"][0].results)
    mended = [replace(r, status="pass") if r.id in fixed else r for r in card.results]
    after = assemble(card.suite, card.targets, mended, []).targets[0].scores["must"].percent
    gain = after - card.targets[0].scores["must"].percent
    assert faults["sort"][0].points == pytest.approx(gain, abs=0.011) != 0


def test_a_trigger_names_a_step_that_overflows_or_a_relation_of_operands(library):
    name = library("""
        def cosh(x, /):
            if x.dtype.kind == "c":
                return np.cosh(x)
            return np.where(np.isinf(np.exp(np.abs(x))), np.inf, np.cosh(x)).astype(x.dtype)

        def less_equal(a, b, /):
            return np.less(a, b)
    """)
    faults = by_function(xcompat.run(name, functions=["cosh", "less_equal"], dtypes="f32,f64"))
    assert {name: [fault.trigger for fault in own] for name, own in faults.items()} == {
        "cosh": ["result is finite and exp(abs(x)) overflows"],
        "less_equal": ["x1 == x2"],
    }


def test_a_call_that_the_one_before_it_spoils_is_shown_with_that_one(cli, library, tmp_path):
    name = library("""
        latest = {}

        def triu(x, /, *, k=0):
            stale = latest.get("shape") == x.shape and x.ndim > 2
            used = latest["k"] if stale else k
            latest.update(shape=x.shape, k=k)
            return np.triu(x, used)
    """)
    card = xcompat.run(name, functions=["triu"])
    [fault] = card.faults
    assert "an earlier call" in fault.trigger
    assert fault.example.source.count("xp.triu") == 2
    xcompat.save(card, tmp_path / "out")
    (tmp_path / "script.py").write_text(cli("repro", "out", fault.id).stdout, "utf-8")
    assert subprocess.run([sys.executable, tmp_path / "script.py"]).returncode == 1


def test_a_cache_in_an_inexact_function_without_input_is_one_fault(library):
    name = library("""
    import types
    sound, last = fft.fftfreq, [None, None]

    def fftfreq(n, /, *, d=1.0, **keywords):
        spacing = last[1] if last[0] == n else d
        last[:] = n, d
        return sound(n, d=spacing, **keywords)

    fft = types.SimpleNamespace(fftfreq=fftfreq)
    """)
    [fault] = xcompat.run(name, functions=["fft.fftfreq"]).faults
    assert "an earlier call" in fault.trigger


def test_ids_survive_a_seed_and_shards(library):
    name, options = library(BUGS), {"functions": ["argmin", "floor", "flip"]}
    whole = xcompat.run(name, **options)
    assert {f.id for f in xcompat.run(name, seed=5, **options).faults} == {
        f.id for f in whole.faults
    }
    shards = [xcompat.run(name, shard=f"{i}/2", **options) for i in (2, 1)]
    assert merge(shards).faults == whole.faults


@pytest.mark.parametrize(
    ("bug", "phrase"),
    [
        ("np.where(np.isnan(x), 0.5, f(x)).astype(f(x).dtype)", "NaN"),
        ("f(x if x.flags.c_contiguous else np.ascontiguousarray(x)[::-1])", "view"),
        ("f(x).astype('float64') if x.dtype == 'float32' else f(x)", "float64"),
    ],
)
def test_one_bug_in_thirty_functions_is_one_fault(library, bug, phrase):
    name = library(f"""
        for name in {UNARY}:
            globals()[name] = lambda x, /, f=globals()[name]: {bug}
    """)
    [fault] = xcompat.run(name, functions=UNARY, dtypes="float32").faults
    assert fault.functions == sorted(UNARY)
    assert phrase in fault.title
    [part] = xcompat.run(name, functions="sin", dtypes="float32").faults
    assert same_fault(part, fault) and fault.id in ids_of(part)


def test_different_bugs_with_one_symptom_stay_apart(library):
    name = library("""
        sin = lambda x, /: np.where(x == 0, 1, np.sin(x))
        tan = lambda x, /: np.tan(x) if x.size < 100 else np.tan(x) + 1
        def mean(x, /, *, axis=None, keepdims=False):
            return np.mean(x, axis=axis, keepdims=keepdims) + keepdims
    """)
    card = xcompat.run(name, functions=["sin", "tan", "mean"], dtypes="float32")
    assert sorted(fault.functions for fault in card.faults) == [["mean"], ["sin"], ["tan"]]


def test_a_shortcut_for_one_number_names_it(library):
    name = library("""
        def multiply(a, b, /):
            return np.multiply(a, b) + bool(np.size(b) == 1 < np.size(a) and b == 2)
    """)
    [fault] = xcompat.run(name, functions="multiply", dtypes="int32").faults
    x = ArrayFacts("int32", (3,), "contiguous")
    for other, hit in [(2, True), (3, False), (x, False)]:
        call = properties(CallFacts("multiply", (x, other), {}))
        assert any(match(trigger, call) for trigger in fault.triggers) == hit, fault.trigger


@pytest.mark.parametrize(
    ("function", "bug", "trigger"),
    [
        ("tanh", "np.where(a[0] > 20, 2, r)", "x > 20"),
        ("arctan2", "np.where(np.isnan(a[0]) & np.isinf(a[1]), 0, r)", "x1 is NaN and x2 is infin"),
        ("multiply", "np.where(abs(r) == np.inf, 0, r)", "result is infinite"),
        ("maximum", "r + 1 if type(a[0]) in (int, float) else r", "a Python scalar for x1"),
        ("stack", "r[::-1] if len(a[0]) > 2 else r", "3 or more operands"),
        ("tile", "r[None] if 0 in a[1] else r", "a zero in repetitions"),
        ("sum", "r + (np.diff(np.ravel(k.get('axis') or 0)) < 0).any()", "axis out of order"),
    ],
)
def test_a_trigger_says_which_operands_fail(library, function, bug, trigger):
    name = function.replace("arc", "a")
    source = f"""
        def {name}(*a, **k):
            r = np.{function}(*a, **k)
            return np.asarray({bug}, r.dtype)
    """
    [fault] = xcompat.run(library(source), functions=name, dtypes="float32").faults
    assert trigger in fault.trigger


def test_a_bug_that_needs_another_number_stays_out_of_a_shortcuts_fault(library):
    name = library("""
        def multiply(a, b, /):
            number = b.item() if np.size(b) == 1 < np.size(a) and hasattr(b, "item") else b
            wrong = np.size(number) == 1 and (number == 2 or (type(b) is int and b == -1))
            return np.multiply(a, b) + bool(wrong and np.size(a) > 1)
    """)
    card = xcompat.run(name, functions="multiply", dtypes="int32")
    conditions = {text for f in card.faults for t in f.triggers for text in t.conditions}
    assert "scalar:=-1" in conditions
    assert conditions & {"constant:2", "scalar:=2"}


def test_wrong_numbers_and_wrong_nans_of_one_bug_have_one_trigger(library):
    name = library("""
        def roll(x, /, shift, *, axis=None):
            return np.roll(x, shift if axis is None else 0, axis=axis)
    """)
    [fault] = xcompat.run(name, functions="roll", dtypes="float32").faults
    assert [trigger.conditions for trigger in fault.triggers] == [["axis=:given"]]


def test_a_crash_names_its_trigger(library):
    name = library("""
        def tril(x, /, *, k=0):
            return ctypes.string_at(0) if k < 0 and x.dtype == "int8" else np.tril(x, k=k)
    """)
    [fault] = xcompat.run(name, functions="tril", dtypes=["int8", "int16"]).faults
    assert (fault.status, fault.title) == (
        "crash",
        "tril crashes (SIGSEGV) with a negative k in int8",
    )


def test_the_owner_is_the_first_stage_that_has_the_fault(library):
    name = library("""
        from xcompat.adapters.generic import GenericAdapter

        stages = 0
        cos = lambda x, /: np.cos(x) + 1
        sin = lambda x, /: np.sin(x) + (stages >= 1)
        tan = lambda x, /: np.tan(x) + (stages >= 2)

        def sign(x, /):
            wrong = x.ndim == 0 or (stages >= 2 and x.ndim < 3)
            return np.sign(x).astype("float64" if wrong else x.dtype)

        def exp(x, /):
            raise RuntimeError("while tracing") if stages else ValueError("no")

        def through(count):
            def compile(function):
                def compiled(*arguments):
                    global stages
                    stages = count
                    try:
                        return function(*arguments)
                    finally:
                        stages = 0
                return compiled
            return compile

        trace, optimise = through(1), through(2)

        class ADAPTER(GenericAdapter):
            modes = {"traced": "mylib.trace", "optimised": "mylib.optimise"}
    """)
    card = xcompat.run(f"{name}:cpu:optimised", functions="cos,exp,sign,sin,tan", dtypes="float32")
    faults = by_function(card)
    assert {function: sorted({f.owner for f in own}) for function, own in faults.items()} == {
        "cos": ["mylib"],
        "exp": ["mylib"],
        "sign": ["mylib", "mylib optimised"],
        "sin": ["mylib traced"],
        "tan": ["mylib optimised"],
    }
    assert [f.trigger for f in faults["sign"] if f.owner == "mylib"] == ["0-d input"]

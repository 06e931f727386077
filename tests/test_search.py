"""`xcompat search` finds planted faults, shrinks them, tells them apart, and repeats exactly."""

import os
import signal
import subprocess
import sys

import pytest

import xcompat

#: Wrong only for three things at once.
RARE = """
sound_roll = roll
def roll(x, /, shift, *, axis=None):
    wrong = x.dtype == np.int16 and x.size > 20 and isinstance(axis, int) and axis < 0
    return sound_roll(x, shift, axis=axis)[::-1] if wrong else sound_roll(x, shift, axis=axis)
"""
#: A compiler that takes a copy of a slice for the slice itself, and one that keeps its first sizes.
COMPILER = """
import types
from xcompat.adapters.generic import GenericAdapter

def lazy_copies(function):
    own = types.SimpleNamespace(**globals())
    own.asarray = lambda x, /, **keywords: (
        x if getattr(x, "base", None) is not None and "dtype" not in keywords
        else asarray(x, **keywords))
    return types.FunctionType(function.__code__, function.__globals__ | {"xp": own})

def first_sizes(function):
    shapes = []
    def compiled(*arrays):
        shapes.append([x.shape for x in arrays])
        return function(*(x if x.shape == shape else np.resize(x, shape)
                          for x, shape in zip(arrays, shapes[0])))
    return compiled

class Compiled(GenericAdapter):
    modes = {"lazy": "mylib.lazy_copies", "stale": "mylib.first_sizes"}

ADAPTER = Compiled
"""


def reproduces(cli, tmp_path, name):
    (tmp_path / "script.py").write_text(cli("repro", "out", name).stdout)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0 or b"AssertionError" in done.stderr, done.stderr
    return done.returncode == 1


def example_of(card, fault):
    return next(result.example for result in card.results if result.id == fault.results[0])


def test_a_rare_fault_is_found_once_shrunk_and_saved(cli, library, tmp_path):
    options = ["-k", "roll", "--dtype", "int16,int32", "--programs", 250, "--out", "out"]
    done = cli("search", library(RARE), *options)
    card = xcompat.load(tmp_path / "out")
    [fault] = card.faults
    assert (fault.functions, fault.status, fault.level) == (["roll"], "wrong", "must")
    assert fault.trigger == "int16, 16 elements or more, axis="
    assert fault.id in done.stdout
    assert fault.title in done.stderr
    assert not card.targets[0].scores
    assert example_of(card, fault).inputs[0].size < 100
    assert reproduces(cli, tmp_path, fault.id)
    assert fault.id.replace("_", "\\_") in (tmp_path / "out" / "scorecard.md").read_text()

    (tmp_path / "saved").mkdir()
    (tmp_path / "saved" / "found.py").write_text(cli("repro", "out", fault.id, "--case").stdout)
    assert any(r.failed for r in xcompat.run("mylib", cases=tmp_path / "saved").results)
    library()
    assert not reproduces(cli, tmp_path, fault.id)
    assert {r.status for r in xcompat.run("mylib", cases=tmp_path / "saved").results} == {"pass"}


def test_a_fault_of_several_calls(cli, library, tmp_path):
    library(COMPILER)
    options = ["-k", "asarray", "--dtype", "float32", "--programs", 96, "--out", "out"]
    cli("search", "mylib:cpu:lazy", *options)
    card = xcompat.load(tmp_path / "out")
    assert card.faults
    for fault in card.faults:
        assert "asarray" in fault.functions
        assert fault.steps <= 4
    assert reproduces(cli, tmp_path, card.faults[0].id)


def test_programs_that_lose_a_copy_in_the_same_way_are_one_fault(library):
    library(COMPILER)
    card = xcompat.search("mylib:cpu:lazy", functions="asarray", programs=400, jobs=1)
    sharing = [fault for fault in card.faults if fault.kind == "shares memory" and fault.steps > 1]
    assert len(sharing) == 1
    assert "asarray" in sharing[0].id


def test_arithmetic_that_returns_its_operand_is_one_fault(library):
    name = library("""
        def skipping(f, neutral):
            return lambda a, b, /: a if type(b) in (int, float) and b == neutral else f(a, b)
        subtract, divide = skipping(subtract, 0), skipping(divide, 1)
    """)
    card = xcompat.search(name, functions="subtract,divide", dtypes="float32", programs=1000)
    [fault] = [fault for fault in card.faults if "shares memory" in fault.title]
    assert "dropped:arithmetic" in fault.features


def test_a_compiled_function_is_called_again(cli, library, tmp_path):
    library(COMPILER)
    options = ["--dtype", "float32", "--programs", 128, "--out", "out"]
    cli("search", "mylib:cpu:stale", *options)
    card = xcompat.load(tmp_path / "out")
    assert card.faults
    assert all("an earlier call" in fault.trigger for fault in card.faults)
    assert reproduces(cli, tmp_path, card.faults[0].id)


def test_shrinking_starts_again_if_a_shared_graph_misled_it(library):
    name = library("""
        from xcompat.adapters.compilers import DecoratorCompiler
        from xcompat.adapters.generic import GenericAdapter

        least = np.inf
        def positive(x, /):
            return np.asarray(x + (x.size >= least), x.dtype)

        def compile(function, shared=False):
            def compiled(*arguments):
                global least
                least = 0 if shared else 20
                try:
                    return function(*arguments)
                finally:
                    least = np.inf
            return compiled

        class Sharing(DecoratorCompiler):
            graph_size = 80
            def build(self, functions, *others, **keywords):
                own = [compile(f, shared=len(functions) > 1) for f in functions]
                return super().build(own, *others, **keywords)

        class ADAPTER(GenericAdapter):
            modes = {"shared": "mylib.compile"}
            def make_compiler(self):
                return Sharing(lambda function: function)
    """)
    options = {"functions": "positive", "dtypes": "float32", "programs": 40}
    [fault] = xcompat.search(f"{name}:cpu:shared", **options).faults
    assert (fault.functions, fault.trigger) == (["positive"], "16 elements or more")
    assert fault.example.source == "xp.positive(x)"


def test_a_crash_is_shrunk(library):
    library(
        "sound = flip\ndef flip(x, /, **k): return os.abort() if x.size > 300 else sound(x, **k)"
    )
    card = xcompat.search("mylib", functions="flip", dtypes="float32", programs=40, jobs=1)
    [fault] = card.faults
    assert (fault.status, fault.functions) == ("crash", ["flip"])
    assert card.targets[0].runs[0].programs == 40


def test_it_repeats_exactly_and_shards_merge(cli, library, tmp_path):
    options = [library(RARE), "-k", "roll", "--dtype", "int16", "--programs", 600]
    for jobs in (1, 3):
        cli("search", *options, "-j", jobs, "--out", f"jobs-{jobs}")
    one, three = (xcompat.load(tmp_path / f"jobs-{jobs}") for jobs in (1, 3))
    assert (one.faults, one.results) == (three.faults, three.results)
    for shard in (1, 2):
        cli("search", *options, "--shard", f"{shard}/2", "--out", f"shard-{shard}")
    cli("report", "shard-1", "shard-2", "--out", "merged")
    merged = xcompat.load(tmp_path / "merged")
    # NumPy's own faults at other levels may turn up too.
    assert [fault.functions for fault in merged.faults if fault.level == "must"] == [["roll"]]
    assert len(merged.results) == len(merged.faults)
    assert sum(run.programs for run in merged.targets[0].runs) == 600
    assert "absent" in cli("report", "shard-1", "--baseline", "merged", status=2).stderr


@pytest.mark.parametrize("baseline", ["known.txt", "first"])
def test_only_a_new_fault_fails_the_gate(cli, library, baseline):
    options = ["mylib", "-k", "roll", "-k", "flip", "--dtype", "int16", "--programs", 250]
    library(RARE)
    cli("search", *options, "--out", "first", "--baseline", "known.txt", "--update-baseline")
    cli("search", *options, "--baseline", baseline)
    library(RARE + "flip = lambda x, /, *, axis=None: x")
    gated = cli("search", *options, "--baseline", baseline, status=1).stdout
    assert "wrong-flip" in gated.partition("Against the baseline")[2]
    assert "wrong-roll" not in gated.partition("Against the baseline")[2]


def test_ctrl_c_keeps_the_faults(library, tmp_path):
    command = [sys.executable, "-m", "xcompat", "search", library(RARE), "-k", "roll", "-j1"]
    # A job in the background ignores Ctrl-C, and so would its children, unless it has a handler.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
    signal.signal(signal.SIGINT, previous)
    with process:
        next(line for line in process.stderr if "roll" in line)
        os.kill(process.pid, signal.SIGINT)
        assert process.wait() == 130
    assert ["roll"] in [f.functions for f in xcompat.load(tmp_path / "xcompat-out").faults]


def test_a_search_and_a_run_are_not_mixed(cli):
    cli("search", "numpy", "-k", "sin", "--programs", 5, "--out", "searched")
    cli("run", "numpy", "-k", "sin", "--dtype", "float32", "--out", "ran")
    assert "a search or not" in cli("report", "searched", "ran", status=2).stderr
    assert "search" in cli("diff", "searched", "ran", status=2).stderr
    assert "search" in cli("report", "ran", "--baseline", "searched", status=2).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--programs", 0], "number of programs"),
        (["-k", "rol"], "roll"),
        (["-k", "sin", "--dtype", "bfloat16"], "no program"),
    ],
)
def test_a_search_for_nothing_is_refused(cli, options, message):
    assert message in cli("search", "numpy", *options, status=2).stderr


def test_reductions_with_one_wrong_dtype_are_one_fault(library):
    name = library("""
        def signed(f):
            def call(x, /, **keywords):
                r = np.asarray(f(x, **keywords))
                return r.astype("int64") if x.dtype == "uint8" and not keywords.get("dtype") else r
            return call
        sum, prod = signed(sum), signed(prod)
    """)
    [fault] = xcompat.search(name, functions="sum,prod", dtypes="uint8", programs=100).faults
    assert fault.functions == ["prod", "sum"]


def test_a_fault_of_one_element_shrinks_wherever_that_lies(library):
    name = library("""
        def any(x, /, *, axis=None, keepdims=False):
            return np.asarray(np.any(x.real, axis=axis, keepdims=keepdims))
    """)
    card = xcompat.search(name, functions="any", dtypes="complex64", programs=200)
    assert len(card.faults) <= 2
    assert max(x.size for fault in card.faults for x in fault.example.inputs) <= 4


def test_one_bug_in_the_operands_of_many_functions_is_one_fault(library):
    functions = ["atan2", "copysign", "hypot", "logaddexp", "subtract"]
    name = library(f"""
        def ignoring_strides(f):
            def call(a, b):
                backwards = isinstance(b, np.ndarray) and b.ndim == 1 and b.strides[0] < 0
                return f(a, b[::-1] if backwards else b)
            return call

        globals().update({{name: ignoring_strides(globals()[name]) for name in {functions}}})
    """)
    card = xcompat.search(name, functions=functions, dtypes=["float32"], programs=600, jobs=1)
    [fault] = [fault for fault in card.faults if fault.kind == "wrong value"]
    assert "reversed" in fault.trigger
    assert len(fault.functions) >= 4

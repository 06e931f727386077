"""Real libraries, modes and devices.

A later release may fix a library's fault, so a test first sees for itself whether it is there.
"""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import statuses
from measure.reproducers import discrepancy

import xcompat
from xcompat.adapters.libraries._inductor_order import interleave
from xcompat.paths import cache_dir

MODES = ["torch", "torch:cpu:dynamo", "torch:cpu:aot_eager", "torch:cpu:inductor"]


def works(source):
    return subprocess.run([sys.executable, "-c", source], capture_output=True).returncode == 0


@pytest.fixture(scope="module")
def eager(private_cache):
    functions = ["take", "trace", "triangular_solve"]
    return xcompat.run(
        ["numpy", "torch", "jax", "torch-native"], functions=functions, dtypes="u16,f16"
    )


def test_the_reported_cases(eager):
    def seen(target, function, dtype):
        return set(
            statuses(
                eager, target=f"{target}:cpu:eager", function=function, dtypes=(dtype,)
            ).values()
        )

    assert seen("numpy", "take", "uint16") == {"pass"}
    assert seen("jax", "triangular_solve", "float16") == {"pass"}
    for function, dtype, call in (
        ("take", "uint16", "torch.index_select(x[0], 0, torch.tensor([0]))"),
        ("trace", "float16", "torch.trace(x)"),
        ("triangular_solve", "float16", "torch.linalg.solve_triangular(x, x, upper=True)"),
    ):
        there = not works(f"import torch; x = torch.ones(2, 2, dtype=torch.{dtype}); {call}")
        assert ("error" in seen("torch", function, dtype)) == there
    assert all(target.settings["transfers"] == "bit-exact" for target in eager.targets)
    assert "array_api_compat" not in eager.targets[3].versions


def test_reproducers_run_on_each_library(tmp_path):
    (tmp_path / "mine.py").write_text("""
from xcompat.authoring import case, exactly

@case("take", "uint16")
def mistaken(t):
    x, at = t.array([[1, 2], [3, 4]]), t.array([1], "int64")
    yield t.call("value", x, at, axis=0).expect(exactly([[3, 5]], t.dtype), isolated=True)
    yield t.call("axis", x, at, axis=5).expect(exactly([[3, 4]], t.dtype), isolated=True)
""")
    card = xcompat.run(["numpy", "torch", "jax"], cases=tmp_path)
    targets = {target.name: target for target in card.targets}
    failures = [r for r in card.results if r.failed]
    assert len(failures) == 6
    assert not [found for r in failures if (found := discrepancy(r, targets[r.target]))]


def test_jax_without_64_bits_misses_those_dtypes_only():
    card = xcompat.run("jax-native", functions="negative", dtypes="float32,float64")
    assert set(statuses(card, dtypes=("float64",)).values()) == {"missing"}
    assert set(statuses(card, dtypes=("float32",)).values()) == {"pass", "skipped"}


def test_take_under_every_mode_even_with_dynamo_switched_off(monkeypatch):
    monkeypatch.setenv("TORCHDYNAMO_DISABLE", "1")
    card = xcompat.run(MODES, functions="take", dtypes="uint16")
    compiled = [r for r in card.results if r.target == MODES[-1] and r.skip != "inapplicable"]
    assert {r.status for r in compiled} == {"pass"}
    eager = {r.key: r.status for r in card.results if r.target == "torch:cpu:eager"}
    traced = [r for r in card.results if r.target in MODES[1:3] and r.skip != "inapplicable"]
    assert traced and all(r.status == eager[r.key] for r in traced)


def test_what_makes_no_graph_is_no_compiled_pass():
    card = xcompat.run(
        ["torch:cpu:dynamo", "jax:cpu:jit"],
        functions=["finfo", "nonzero", "real"],
        dtypes="float32",
    )
    assert {r.reason for r in card.results if r.function == "finfo"} == {
        "no graph: nothing here is compiled"
    }
    assert statuses(card, topic="values", function="nonzero") == {
        "torch:cpu:dynamo/nonzero/float32/values": "pass",
        "jax:cpu:jit/nonzero/float32/values": "skipped",
    }


def test_a_compiler_that_is_switched_off_cannot_run(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import torch; torch.compile = lambda f, **_: f")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with pytest.raises(xcompat.XcompatError, match="would run eagerly"):
        xcompat.run("torch:cpu:dynamo", functions="sin")


def test_inductor_without_a_compiler_cannot_run(cli, tmp_path):
    done = cli(
        "run",
        "torch:cpu:inductor",
        "-k",
        "sin",
        status=2,
        CXX="/no/such/compiler",
        XCOMPAT_CACHE_DIR=tmp_path,
    )
    assert "needs a C++ compiler" in done.stderr


def test_compiling_is_no_time_out_and_a_damaged_cache_no_failure():
    options = {"functions": "logical_not", "timeout": 0.5}
    first = statuses(xcompat.run("torch:cpu:inductor", **options))
    assert set(first.values()) == {"pass", "skipped"}
    for path in filter(Path.is_file, (cache_dir() / "inductor").rglob("*")):
        os.truncate(path, path.stat().st_size // 2)
    assert statuses(xcompat.run("torch:cpu:inductor", **options)) == first


def test_one_call_does_not_spoil_its_graph(tmp_path):
    (tmp_path / "mine.py").write_text("""
from xcompat.authoring import case, exactly

@case("add", "float32")
def add(t):
    for n in range(1, 12):
        x, y = t.array([1] * n), t.array([2] * (n if n != 5 else 2))
        yield t.call(f"length-{n}", x, y).expect(exactly([3 + (n == 8)] * n, t.dtype))
""")
    card = xcompat.run(["torch:cpu:aot_eager", "jax:cpu:jit"], cases=tmp_path)
    for target in card.targets:
        own = {r.topic: r.status for r in card.results if r.target == target.name}
        assert own == {f"length-{n}": "pass" for n in range(1, 12)} | {
            "length-5": "error",
            "length-8": "wrong",
            "views": "skipped",
        }


@pytest.mark.parametrize("target", ["torch:cpu:dynamo", "jax:cpu:jit"])
def test_a_compiler_names_the_call_that_it_cannot_trace(target, tmp_path):
    (tmp_path / "mine.py").write_text("""
from xcompat.authoring import case, exactly
from xcompat.runner import graphs

original = graphs.Spoiled.place

def place(spoiled):
    at = original.fget(spoiled)
    with open(__file__ + ".log", "a") as log:
        print(at, file=log)
    return at

graphs.Spoiled.place = property(place)

@case("add", "float32")
def add(t):
    for n in range(1, 9):
        source = "x + x.tolist()[0]" if n == 6 else "x + 1"
        yield t.code(f"length-{n}", source, x=t.array([1] * n)).expect(exactly([2] * n, t.dtype))
""")
    card = xcompat.run(target, cases=tmp_path)
    assert sum(result.status == "pass" for result in card.results) == 7
    assert (tmp_path / "mine.py.log").read_text() == "5\n"


def test_calls_in_one_graph_take_their_eager_steps_together():
    def node(name, *reads, extern=False):
        used = [SimpleNamespace(name=buffer) for buffer in (name, *reads)]
        return SimpleNamespace(
            name=name,
            read_writes=SimpleNamespace(reads_and_writes=lambda: used),
            unmet_dependencies=[],
            get_buffer_names=lambda: [name],
            is_extern=lambda: extern,
        )

    def call(x):
        return [node(f"{x}1", x), node(f"{x}2", f"{x}1", extern=True), node(f"{x}3", x)]

    order = [node.name for node in interleave([*call("a"), *call("b"), node("c1", "c")])]
    assert order == "a1 b1 c1 a2 b2 a3 b3".split()


def test_a_crash_of_a_program_costs_only_its_own_result(library):
    name = library("""
        from xcompat.adapters.generic import GenericAdapter

        def fuse(function):
            crashes = lambda arrays: len(arrays) == 2 and arrays[0].ndim == 7
            return lambda *arrays: ctypes.string_at(0) if crashes(arrays) else function(*arrays)

        class ADAPTER(GenericAdapter):
            modes = {"fused": "mylib.fuse"}
    """)
    card = xcompat.run(f"{name}:cpu:fused", functions="sum", dtypes="float32")
    [fault] = [fault for fault in card.faults if fault.status == "crash"]
    assert (fault.level, fault.owner) == ("extra", "mylib fused")
    assert all("/program-" in name for name in fault.results)
    assert card.targets[0].scores["must"].percent == 100


def test_other_devices(monkeypatch):
    monkeypatch.setenv("XLA_FLAGS", "--xla_force_host_platform_device_count=2")
    card = xcompat.run(
        ["jax:cpu1", "strict:device1", "strict:no_float64"],
        functions=["negative", "ones"],
        dtypes="f32,f64",
    )
    failed = {(r.target, r.dtypes, r.status) for r in card.results if r.failed}
    assert failed == {("strict:no_float64:eager", ("float64",), "missing")}


def test_a_result_on_the_wrong_device(tmp_path, monkeypatch):
    (tmp_path / "leaky.py").write_text("""
import array_api_strict as strict
from array_api_strict import *
def negative(x, /):
    return strict.negative(x).to_device(strict.Device())
""")
    monkeypatch.syspath_prepend(tmp_path)
    card = xcompat.run(
        ["leaky", "leaky:device1"], functions=["negative", "positive"], dtypes="int8"
    )
    assert {(r.target, r.function, r.cause) for r in card.results if r.failed} == {
        ("leaky:device1:eager", "negative", "wrong device")
    }
    assert [f.summary for f in card.findings] == [
        "negative, int8: is wrong on device1; works on cpu"
    ]


def test_half_a_library_gets_a_scorecard_not_a_cascade(library, numpy_card):
    name = library(
        "del float64, complex128, linalg, zeros, ones, argmax, sin, __array_namespace_info__"
    )
    card = xcompat.run(name, functions=["sin", "cos", "zeros", "argmin", "linalg.qr", "sum"])
    theirs = {r.key: r.status for r in numpy_card.results}
    for r in card.results:
        if r.function == "linalg.qr":
            assert r.status == "skipped"
        elif r.function in ("sin", "zeros"):
            assert r.status == "missing"
        elif r.status == "missing":
            assert r.cause in ("no float64", "no complex128")
        else:
            assert r.status == theirs[r.key], r.id

"""A library's namespace and devices, and how a run and a script move arrays there and back."""

import types

import numpy as np
import pytest
from helpers import card, result
from measure.reproducers import discrepancy
from msgspec.structs import replace

import xcompat
from xcompat.adapters import open_adapter
from xcompat.adapters.devices import choose_device
from xcompat.adapters.transfers import fetch, same_bits, send
from xcompat.inputs.arrays import array
from xcompat.reports.repro.script import script
from xcompat.scorecard.model import Example, Input, Target, Transfers
from xcompat.targets import parse_target

#: Its arrays have no device and leave by the first DLPack alone. Unasked, it narrows float64.
BOXED = """
import types

class Box:
    def __init__(self, data):
        self.data, self.dtype, self.shape = data, data.dtype, data.shape
    def __dlpack__(self):
        if self.dtype == "int16":
            raise BufferError("no")
        return self.data.__dlpack__()
    def __dlpack_device__(self):
        return 1, 0

def make(base):
    def asarray(x, dtype=None, copy=None):
        x = np.array(getattr(x, "data", x) if isinstance(x, Box) else x, dtype)
        return Box(x.astype("float32") if x.dtype == "float64" and dtype is None else x)
    return types.SimpleNamespace(
        asarray=asarray,
        broadcast_to=lambda x, /, shape: Box(base.broadcast_to(x.data, shape)),
        negative=lambda x, /: Box(np.asarray(abs(x.data) if x.dtype == "float64" else -x.data)),
        square=lambda x, /: np.square(x.data),
        zeros_like=lambda x, /, *, dtype=None: Box(np.zeros_like(x.data, dtype)),
        **{name: np.dtype(name) for name in ("int8", "int16", "float32", "float64")},
    )

ready = make(np)
"""
#: Its fault shows only in the arrays that its adapter makes.
ADAPTED = """
from xcompat.adapters.generic import GenericAdapter

class Marked(np.ndarray):
    pass

def negative(x, /):
    return np.asarray(abs(x) if isinstance(x, Marked) else -x)

class ADAPTER(GenericAdapter):
    def upload(self, array):
        return array.to_numpy().view(Marked)
"""


def failures(made):
    return {(r.function, r.example.check): r for r in made.results if r.failed}


def test_scripts_take_the_routes_of_the_run(library):
    library(BOXED)
    functions = "broadcast_to,negative,square,zeros_like"
    made = xcompat.run("mylib.make(numpy)", functions=functions, dtypes="int8,float64", jobs=1)
    assert {r.status for r in made.results if r.key == "broadcast_to/int8/values"} == {"pass"}
    found = failures(made)
    assert found["negative", "value"].dtypes == ("float64",)
    for kind in [("negative", "value"), ("square", "type"), ("zeros_like", "runs")]:
        assert discrepancy(found[kind], made.targets[0]) == ""


def test_a_dtype_that_cannot_be_fetched_is_not_called_missing(library):
    library(BOXED)
    made = xcompat.run("mylib.ready", functions="negative", dtypes="int16", jobs=1)
    assert {r.skip for r in made.results} == {"unjudged"}
    failure = result("mylib.ready:cpu:eager/sin/int8/t", "error")
    assert "from mylib import ready as xp" in script(failure, made.targets[0])


def test_a_script_shows_a_dtype_that_has_arrays_and_no_name(library):
    made = xcompat.run(library("del int16"), functions="negative", dtypes="int16", jobs=1)
    assert discrepancy(failures(made)["negative", "dtype"], made.targets[0]) == ""


def test_a_script_uses_an_adapter_that_moves_data_itself(library):
    made = xcompat.run(library(ADAPTED), functions="negative", dtypes="int8", jobs=1)
    assert discrepancy(failures(made)["negative", "value"], made.targets[0]) == ""


def variables_of(library, example):
    """Run the example's script in this process."""
    name, scope = f"{library}:cpu:eager", {}
    failure = replace(result(f"{name}/abs/any/t", "wrong"), example=example)
    exec(script(failure, Target(name, {}, module="array_api_strict"), trusted=True), scope)
    return scope


@pytest.mark.parametrize("library", ["numpy", "strict"])
@pytest.mark.parametrize("layout", ["transposed", "offset", "reversed"])
def test_a_script_makes_the_array_that_the_run_made(library, layout):
    adapter = open_adapter(parse_target(library))
    sent = array([[1, -0.0], [np.inf, 4]], "float32").laid_out(layout)
    buffer, strides, offset = sent.memory()
    tokens = [repr(value) for value in buffer.tolist()]
    x = Input("x", "float32", [2, 2], buffer.size, tokens, strides=list(strides), offset=offset)
    made = fetch(adapter, variables_of(library, Example("x", [x], "runs"))["result"])
    assert same_bits(made, sent)
    assert made.values.strides == fetch(adapter, send(adapter, sent)).values.strides


@pytest.mark.parametrize(
    ("check", "expected", "right", "wrong"),
    [
        ("shape", "(None, 2)", "np.ones((3, 2))", "np.ones((2, 3))"),
        ("equals", "(2, 3)", "(np.int64(2), 3)", "[2, 3]"),
        ("equals", "1", "1", "True"),
        ("equals", "-0.0", "-0.0", "0.0"),
        ("equals", "nan", "nan", "np.float64(nan)"),
        ("unchanged", "", "x * 2", "x.resize((1, 2), refcheck=False)"),
    ],
)
def test_a_script_accepts_what_the_run_accepts(check, expected, right, wrong):
    x = Input("x", "float32", [2], 2, ["nan", "1.0"])
    example = Example(right, [x], check, [expected], subject="result" if expected else "x")
    variables_of("numpy", example)
    with pytest.raises(AssertionError, match="got"):
        variables_of("numpy", replace(example, source=wrong))


@pytest.mark.parametrize(
    "change",
    [
        {"transfers": Transfers("print(1)")},
        {"transfers": Transfers("through_array", {"int8": "assign"})},
        {"transfers": Transfers("through_array", {"int8); print(1": "by_list"})},
        {"module": "pip:main()"},
        {"module": "os:system"},
    ],
    ids=str,
)
def test_a_scorecard_can_only_name_a_route(change):
    made = card(result("lib:cpu:eager/sin/int8/t", "error"))
    with pytest.raises(xcompat.XcompatError, match="could run other code"):
        script(made.results[0], replace(made.targets[0], **change))


@pytest.mark.parametrize("listed", ["Device(gpu, 0)", "cuda:0"])
def test_a_device_called_gpu(listed):
    info = types.SimpleNamespace(devices=lambda: ["cpu", listed], default_device=lambda: "cpu")
    xp = types.SimpleNamespace(__array_namespace_info__=lambda: info)
    assert choose_device(xp, parse_target("mylib:GPU").device) == (listed, False)
    assert parse_target("torch:gpu").device == "cuda"

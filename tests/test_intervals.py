"""Generated programs accept every lawful way to compute them, and no gross error."""

import math
import types
from random import Random

import array_api_compat.numpy as xp
import numpy as np
import pytest

from xcompat.fuzzing.generate import generate
from xcompat.fuzzing.trials import Scope, Trial, as_call
from xcompat.inputs.arrays import array, from_numpy
from xcompat.judge.outcome import Returned
from xcompat.judge.verdict import judge
from xcompat.operations.intervals import Interval, expectation
from xcompat.operations.record import Standard
from xcompat.program.parse import parse
from xcompat.standard import dtypes as dt
from xcompat.standard.names import SECTION

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

# NumPy has a fault in diff.
FUNCTIONS = tuple(name for name in SECTION if name != "diff")
SCOPE = Scope(Standard(), dt.STANDARD, FUNCTIONS, FUNCTIONS, ("float32",), compiled=True)
SOFTMAX = "s = v / 0.3\ne = xp.exp(s - xp.max(s))\ne / xp.sum(e)"


def violations(call, namespace=xp, widen=False):
    """With ``widen``, float32 is rounded only at the end, which takes in fused multiply-add."""
    wider = {"float32": "float64", "complex64": "complex128"} if widen else {}
    scope = {k: x.values.astype(wider.get(x.dtype, x.dtype)) for k, x in call.inputs.items()}
    scope |= {"xp": namespace, "inf": math.inf, "nan": math.nan, "device": "cpu"}
    steps, _, last = call.source.rpartition("\n")
    exec(f"{steps}\nresult = {last}", scope)
    results = scope["result"] if call.expected.container else [scope["result"]]
    pairs = zip(results, call.expected.outputs, strict=True)
    arrays = [from_numpy(np.asarray(x).astype(output.dtypes[0])) for x, output in pairs]
    after = {k: array(scope[k], call.inputs[k].dtype) for k in call.written}
    outcome = Returned("array", arrays, call.expected.container, after=after)
    return judge(call.expected, outcome, call.inputs).violations


def backwards(x, /, *, axis=None, keepdims=False, **keywords):
    """A sum of one term after another, from the last."""
    if not isinstance(axis, int) or keywords:
        return xp.sum(x, axis=axis, keepdims=keepdims, **keywords)
    total = np.take(xp.cumulative_sum(np.flip(x, axis), axis=axis), [-1], axis)
    return total if keepdims else np.squeeze(total, axis)


@pytest.fixture(scope="module")
def calls():
    trials = filter(None, (generate(SCOPE, Random(seed)) for seed in range(400)))
    made = [as_call(trial, SCOPE) for trial in trials if len(trial.program.steps) > 1]
    return list(filter(None, made))


def test_programs_are_varied(calls):
    assert sum(call.level == "should" for call in calls) > 60
    assert sum(bool(call.written) for call in calls) > 60
    assert len({step.function for call in calls for step in call.program.steps}) > 80


@pytest.mark.parametrize("way", ["as written", "wider intermediates", "another order"])
def test_lawful_ways_pass(calls, way):
    namespace = types.SimpleNamespace(**vars(xp))
    if way == "another order":
        namespace.sum = backwards
    found = {c.source: violations(c, namespace, way == "wider intermediates") for c in calls}
    assert {source: v[0].reason for source, v in found.items() if v} == {}


def call_of(source, **inputs):
    arrays = {name: array(values, "float32") for name, values in inputs.items()}
    return as_call(Trial(parse(source, arrays)), SCOPE)


def test_a_value_that_is_used_twice_is_the_same_both_times():
    call = call_of(SOFTMAX, v=[1, 2.3e10, 7.7e10])
    assert not violations(call)
    namespace = types.SimpleNamespace(**vars(xp))
    namespace.max = lambda s: np.nextafter(s.max(), np.float32(0))
    assert [violation.status for violation in violations(call, namespace)][:1] == ["wrong"]


def test_both_ends_of_an_interval_of_two_neighbours_pass():
    low = np.array([1.5, np.nextafter(1.5, 2)])
    high = np.nextafter(low, 2)
    expected = expectation(Interval(from_numpy(low), from_numpy(high)))
    for end in (low, high):
        assert not judge(expected, Returned("array", [from_numpy(end)]), {}).violations


def test_a_small_error_is_inaccurate():
    call = call_of(SOFTMAX, v=[0.5, 1, 2])
    namespace = types.SimpleNamespace(**vars(xp))
    namespace.sum = lambda e: e.sum() * np.float32(1.001)
    assert [violation.status for violation in violations(call, namespace)] == ["inaccurate"]


@pytest.mark.parametrize(
    "source",
    ["v * 0.1 > 0.3", "1 / (v * 0.1 - 0.3)", "v * 3e38 / 4", "xp.sin(v / 7)", "xp.argmax(v / 7)"],
)
def test_what_rounding_could_change_is_not_judged(source):
    assert call_of(source, v=[1, 2, 3]) is None


def test_a_result_that_may_be_flushed_is_not_judged_beside_a_normal_one():
    assert call_of("xp.mean(v, axis=0)", v=[[2e-38, 1], [0, 2], [0, 3]]) is None
    assert call_of("xp.mean(v, axis=0)", v=[[2e-30, 1], [0, 2], [0, 3]])

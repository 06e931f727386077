"""Programs as data: rendering, parsing, and the reference evaluator."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from xcompat.authoring import array, exactly, several
from xcompat.inputs.arrays import LAYOUTS, from_numpy, view
from xcompat.judge.outcome import Returned
from xcompat.judge.verdict import judge
from xcompat.operations.evaluate import evaluate
from xcompat.operations.record import Standard, Unspecified
from xcompat.program import render
from xcompat.program.model import DType, single_call
from xcompat.program.parse import NotAProgram, parse

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

X = array([[1, -2, 3], [4, 5, -6]], "int32")
F = array([1.0, -0.0, 2.5], "float32")


def accepts(source, values, dtype, **inputs):
    expected = evaluate(parse(source, inputs), Standard()).expected
    outcome = Returned("array", [from_numpy(np.array(values, dtype))])
    return not judge(expected, outcome, inputs).violations


@pytest.mark.parametrize(
    ("function", "args", "keywords", "form", "source"),
    [
        ("roll", (X, (1,)), {"axis": (0,)}, "", "xp.roll(x, (1,), axis=(0,))"),
        ("concat", ([X, X],), {}, "", "xp.concat([x1, x2])"),
        ("add", (X, X.again()), {}, "", "xp.add(x, x)"),
        ("astype", (X, DType("int8")), {}, "", "xp.astype(x, xp.int8)"),
        ("__pow__", (-1, X), {}, "", "(-1) ** x"),
        ("__sub__", (F, math.nan), {}, "in-place", "x -= nan\nx"),
        ("__sub__", (2, X), {}, "reflected", "x.__rsub__(2)"),
        ("__abs__", (X,), {}, "", "abs(x)"),
        ("mT", (X,), {}, "", "x.mT"),
        ("__getitem__", (X, np.s_[::-1, None, ...]), {}, "", "x[::-1, None, ...]"),
        ("__setitem__", (X, np.s_[1:, 0], 7), {}, "", "x[1:, 0] = 7\nx"),
    ],
)
def test_a_call_is_rendered_and_parsed_back(function, args, keywords, form, source):
    program = single_call(function, args, keywords, form)
    assert render.source(program) == source
    [parsed], [step] = parse(source, program.inputs).steps, program.steps
    assert repr(parsed._replace(result="")) == repr(step._replace(result=""))


@pytest.mark.parametrize(
    "source", ["[xp.abs(x) for x in x]", "print(x)", "1 + 2", "x", "y = x\ny + 1", "x.flatten()"]
)
def test_other_source_is_no_program(source):
    with pytest.raises(NotAProgram):
        parse(source, {"x": X})


def test_a_chain_is_judged_from_the_records():
    source = "xp.sum(xp.abs(x.T * 2), axis=0)"
    assert accepts(source, [12, 30], "int64", x=X)
    assert not accepts(source, [12, 31], "int64", x=X)
    assert not accepts(source, [12, 30], "int32", x=X)


def test_a_write_reaches_its_own_array_and_no_copy():
    source = "y = xp.asarray(x, copy=True)\nx[0, :] = 0\ny + x"
    assert accepts(source, [[1, -2, 3], [8, 10, -12]], "int32", x=X)
    assert evaluate(parse(source, {"x": X}), Standard()).written == {"x"}


@pytest.mark.parametrize(
    "source",
    [
        "y = x[0, :]\nx += 1\ny + 1",  # Whether y is a view is open.
        "y = x.T\ny += 1\nx * 1",
        "xp.sin(xp.exp(f))",  # The first result is approximate.
        "1 / xp.max(f[1:2] * 0)",  # The sign of that zero is open.
        "x // 0",
        "x[:0, :] ** -2",
        "x[:0, :] << -3",
        "x + f",
        "x + 0.5",
        "xp.sum(x, axis=2)",
        "x[5, 0]",
        "xp.max(x[:0, :])",
        "xp.astype(f * 1000, xp.int8)",
    ],
)
def test_what_the_standard_leaves_open_is_not_judged(source):
    with pytest.raises(Unspecified):
        evaluate(parse(source, {"x": X, "f": F}), Standard())


def test_a_newer_feature_is_unspecified_in_an_older_version():
    program = parse("xp.permute_dims(x, (-1, 0))", {"x": X})
    assert evaluate(program, Standard("2025.12")).expected.outputs[0].shape == (3, 2)
    with pytest.raises(Unspecified):
        evaluate(program, Standard("2024.12"))


def test_an_overlapping_write_is_only_recommended():
    square = array([[1, 2], [3, 4]], "int32")
    inputs = {"a": square, "b": square.overlapping("transposed")}
    assert evaluate(parse("a += b\na", inputs), Standard()).expected.level == "should"
    assert evaluate(parse("a += a\na", inputs), Standard()).expected.level == "must"


STEPS = [
    "v = v + x", "v = x - v * 2", "v = xp.flip(v, axis=0)", "v = xp.roll(v, 2)", "v = xp.abs(v)",
    "v = xp.sort(v, axis=1)", "v = xp.where(v > 0, v, x)", "v = xp.maximum(v, x[:1, :])",
    "v = xp.asarray(v, copy=True)\nv[1:, ::2] = 3", "v = xp.reshape(v.T, (2, 3))",
]  # fmt: skip


@given(st.lists(st.sampled_from(STEPS), min_size=1, max_size=6))
def test_the_evaluator_agrees_with_running_the_program(steps):
    source = "\n".join(["v = x * 1", *steps, "v"])
    scope = {"xp": np, "x": X.values.copy()}
    exec(source, scope)
    assert accepts(source, scope["v"], "int32", x=X)
    assert not accepts(source, scope["v"] + np.eye(2, 3, 1, "int32"), "int32", x=X)


def test_several_leaves_its_arguments_alone():
    part = exactly([1, 2], "int8")
    both = several([part, part])
    assert [rule.subject for rule in both.rules] == ["result[0]", "result[1]"]
    assert part.rules[0].subject == "result"


@pytest.mark.parametrize("layout", LAYOUTS[:-1])
def test_an_empty_array_has_every_layout(layout):
    empty = array(np.zeros((2, 0)), "float32").laid_out(layout)
    assert view(empty.memory(), empty.shape).shape == (2, 0)


def test_equal_bytes_of_another_dtype_are_not_equal_values():
    expected = exactly([-1], "int8")
    expected = expected._replace(outputs=(expected.outputs[0]._replace(dtypes=()),))
    outcome = Returned("array", [from_numpy(np.array([255], "uint8"))])
    assert judge(expected, outcome, {}).violations

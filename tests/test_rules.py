"""The rule that a failure is said to break."""

import pytest

from xcompat.scorecard.faults.rules import purpose, rule
from xcompat.scorecard.model import Example, Input
from xcompat.standard.names import SECTION, section_of


def x(dtype="float32", shape=(1,), value="1.0"):
    return Input("x", dtype, list(shape), 1, [value])


def test_every_name_has_a_purpose():
    assert [name for name in SECTION if not purpose(name)] == []
    assert purpose("__mod__") == purpose("remainder")
    assert purpose("linalg.trace") != purpose("trace")


@pytest.mark.parametrize(
    ("function", "example", "words"),
    [
        ("max", Example("xp.max(x)", [x()], "value", ["nan"]), "or NaN if one of them is NaN"),
        ("argmax", Example("xp.argmax(x)", [x()], "dtype"), "return the default index dtype"),
        ("__lt__", Example("x < 1", [x()], "dtype"), "__lt__ (<) must return bool"),
        ("add", Example("xp.add(x, y)", [x(), x("float64", ())], "dtype"), "A 0-d array counts"),
        ("sin", Example("xp.sin(x)", [x()], "value", ["-0.0"], "0.0"), "The sign of a zero"),
        ("exp", Example("xp.exp(x)", [x(value="-inf")], "value", ["0.0"], "1.0"), "infinities"),
        ("__float__", Example("float(x)", [x()], "raises", ["TypeError"]), "raise TypeError for"),
        ("__add__", Example("x += y\nx", [x(), x()], "raises", ["Exception"]), "left operand"),
        ("linalg.qr", Example("", [x()], "type", ["fields Q R"]), "with the fields Q and R"),
        ("unstack", Example("", [x()], "type", ["tuple of 2"]), "its arrays in a tuple"),
        ("sort", Example("xp.sort(x)", [x()], "unchanged"), "leave its input as it was"),
        ("abs", Example("x", [x("int64")], "dtype", ["int64"]), "must have the dtype int64"),
        ("tril", Example("signature(xp.tril)", [], "runs"), "parameters (x, /, *, k)"),
    ],
)
def test_a_rule_is_about_what_was_checked(function, example, words):
    assert words in rule(function, "must", section_of(function), example)


def test_only_a_requirement_says_must():
    example = Example("xp.sin(x)", [x()], "value", ["0.8"], "0.7", tolerance=0.01)
    assert "sin should return" in rule("sin", "should", "accuracy", example)
    outside = rule("sin", "extra", "accuracy", example)
    assert "must" not in outside
    assert "does not cover" in outside
    assert rule("mine", "must", "outside", None) == "mine must give the expected result."

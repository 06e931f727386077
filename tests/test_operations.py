"""Every function has a record, from which valid calls are drawn and by which they are judged."""

import itertools
import math
import random

import numpy as np
import pytest

from xcompat.authoring.context import program_of
from xcompat.authoring.rows import computed, covering, rows
from xcompat.inputs.arrays import array
from xcompat.judge.outcome import Returned
from xcompat.judge.verdict import judge
from xcompat.operations import OPERATIONS
from xcompat.operations.covering import cover
from xcompat.operations.draw import ON_REQUEST, Choice, Draw, Role
from xcompat.operations.evaluate import evaluate
from xcompat.operations.record import Standard, Unspecified
from xcompat.program.parse import parse
from xcompat.standard import names
from xcompat.standard.dtypes import Defaults

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

NARROW = Defaults("float32", "complex64", "int32", "int32")


def test_every_name_has_a_record():
    assert set(names.SECTION) <= set(OPERATIONS)


@pytest.mark.parametrize(
    "standard", [Standard(), Standard("2022.12"), Standard("2024.12", NARROW)], ids=str
)
def test_any_drawn_call_can_be_judged(standard):
    chance = random.Random(0)

    def pick(choice):
        return chance.choice([label for label in choice.labels if label not in ON_REQUEST])

    judged = 0
    for name in names.SECTION:
        for seed in range(6) if names.since(name) <= standard.version else ():
            operation = OPERATIONS[name]
            arguments = operation.domain(Draw(operation, standard, pick, seed=seed))
            judged += evaluate(program_of(name, *arguments), standard).expected is not None
    assert judged > 1000


def toy_domain(pick):
    """`b` has an option that needs a particular `a`, and `d` exists only for one `b`."""
    a = pick(Choice("a", ("0", "1", "2"), Role.STRUCTURE))
    b = pick(Choice("b", ("0", "1", "2") if a == "2" else ("0", "1"), Role.KEYWORD))
    row = {"a": a, "b": b, "c": pick(Choice("c", ("0", "1", "2"), Role.DATA))}
    if b == "1":
        row["d"] = pick(Choice("d", ("0", "1"), Role.STRUCTURE))
    return row


def combinations(found, strength):
    return {c for row in found for c in itertools.combinations(sorted(row.items()), strength)}


@pytest.mark.parametrize("strength", [2, 3])
def test_a_covering_array_has_every_possible_combination(strength):
    chance = random.Random(0)
    possible = [toy_domain(lambda choice: chance.choice(choice.labels)) for _ in range(2000)]
    found = cover(toy_domain, strength)
    assert combinations(found, strength) == combinations(possible, strength)
    assert strength == 3 or len(found) < len({str(row) for row in possible}) * 0.6


def test_the_shipped_rows_are_up_to_date():
    stale = [f for f in names.SECTION if rows(f, names.LATEST) != computed(f, names.LATEST)]
    assert not stale, "call xcompat.authoring.rows.write()"


def test_elementwise_functions_share_only_rows_that_are_their_own():
    for name in "sin abs conj add subtract __sub__ __lt__ bitwise_right_shift nextafter".split():
        assert rows(name, "2025.12") == covering(name, "2025.12", deep=False)


def test_the_rows_of_a_reduction():
    found = [row for own in rows("sum", names.LATEST).values() for row in own]
    pairs = combinations(found, 2)
    for layout, axis in itertools.product(
        ("transposed", "reversed", "broadcast"), ("first", "tuple")
    ):
        assert (("axis", axis), ("layout", layout)) in pairs
    for dtype in ("int16", "uint32", "float64", "complex64"):
        assert (("dtype", dtype), ("keepdims", "True")) in pairs
    assert (("keepdims", "True"), ("length", "empty")) in pairs
    assert len(rows("sum", names.LATEST)["combinations"]) < 60


@pytest.mark.parametrize(
    ("source", "inputs"),
    [
        ("xp.clip(x, min=low, max=0)", {"x": [], "low": [1]}),
        ("xp.where(x > 0, x, y[:, None])", {"x": [1] * 3000, "y": [1] * 3000}),
        ("x * 1e300", {"x": [0]}),
        ("xp.unstack(x)", {"x": [1] * 3000}),
    ],
)
def test_a_call_that_is_open_or_too_large_is_refused(source, inputs):
    arrays = {name: array(values, "float32") for name, values in inputs.items()}
    with pytest.raises(Unspecified):
        evaluate(parse(source, arrays, []), Standard())


@pytest.mark.parametrize("function", ["sum", "mean", "cumulative_sum"])
@pytest.mark.parametrize("last", [1.0, -math.inf])
def test_a_sum_that_overflows_in_some_order_is_open(function, last):
    x = array([1.7e308, 1.7e308, -1.7e308, -1.7e308, last], "float64")
    with pytest.raises(Unspecified):
        evaluate(parse(f"xp.{function}(x)", {"x": x}, []), Standard())


def test_whole_numbers_past_the_precision_may_be_added_one_by_one():
    x = array([2**24] + [1] * 300, "float32")
    expected = evaluate(parse("xp.sum(x)", {"x": x}, []), Standard()).expected
    outcome = Returned("array")
    outcome.arrays = [array(2**24, "float32")]
    assert not judge(expected, outcome, {"x": x}).violations


def test_a_later_step_relies_on_neither_way_to_divide_by_infinity():
    arrays = {"x": array([-1], "float32"), "y": array([math.inf], "float32")}
    assert not evaluate(parse("xp.floor_divide(x, y)", arrays, []), Standard()).expected.exact


def test_the_variance_of_nearly_equal_numbers_allows_for_a_rounded_mean():
    values = 1 + np.arange(248) * 5 % 9 * 2.0**-52
    program = program_of("var", (array(values, "float64"),), {})
    expected = evaluate(program, Standard()).expected

    def violations(error_of_mean):
        deviations = values - (values.mean() + error_of_mean * 2.0**-52)
        outcome = Returned("array", [array(np.mean(deviations**2), "float64")])
        return judge(expected, outcome, program.inputs).violations

    assert not violations(4)
    assert violations(4000)

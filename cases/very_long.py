"""Vectors past 2**24 elements, where float32 can no longer count. They run under `--deep` alone.

The data is constant but for one element, so each answer is known in closed form. Pointwise
functions get this length from their records.
"""

import math

import numpy as np

from xcompat.authoring import (
    Array,
    Call,
    Calls,
    Context,
    Returns,
    case,
    close_to,
    exactly,
    returns,
    rule,
    several,
)
from xcompat.authoring import dtypes as dt

SIZE = 2**24 + 63
#: An odd position past 2**24, which float32 cannot hold.
ODD = 2**24 + 1


def ones_but(t: Context, value: float) -> Array:
    return t.array(np.ones(SIZE, t.dtype)).patched({ODD: value})


def check(call: Call, expected: Returns) -> Call:
    return call.expect(expected, isolated=True)


def has(dtype: str, size: int, values: dict[int, float]) -> Returns:
    """Expect a vector with these values at these positions."""
    claim = rule(list(values.values()), subject=f"result[{list(values)}]")
    return returns(dtype, (size,), claim)


@case("max min argmax argmin", ["int8", "float32"], deep=True)
def extremes(t: Context) -> Calls:
    value = 2 if "max" in t.function else 0
    expected = exactly(ODD, t.defaults.indexing) if "arg" in t.function else exactly(value, t.dtype)
    yield check(t.call("large-2-24", ones_but(t, value)), expected)


@case("all count_nonzero", ["bool", "float32"], deep=True)
def counts(t: Context) -> Calls:
    is_all = t.function == "all"
    expected = exactly(False, "bool") if is_all else exactly(SIZE - 1, t.defaults.indexing)
    yield check(t.call("large-2-24", ones_but(t, 0)), expected)


@case("any nonzero", ["bool", "float32"], deep=True)
def one_true(t: Context) -> Calls:
    call = t.call("large-2-24", t.array(np.zeros(SIZE, t.dtype)).patched({ODD: 1}))
    if t.function == "any":
        yield check(call, exactly(True, "bool"))
    else:
        expected = several([exactly([ODD], t.defaults.indexing)])
        yield call.expect(expected, needs="data-dependent shapes", isolated=True)


@case("sum cumulative_sum", ["int8"], deep=True)
def integer_totals(t: Context) -> Calls:
    dtype = dt.accumulated(t.dtype, t.defaults)
    running = has(dtype, SIZE, {ODD - 1: ODD, ODD: ODD + 3, SIZE - 1: SIZE + 2})
    expected = exactly(SIZE + 2, dtype) if t.function == "sum" else running
    yield check(t.call("large-2-24", ones_but(t, 3)), expected)


@case("sum mean linalg.vector_norm", ["float32"], since="2023.12", deep=True)
def float_totals(t: Context) -> Calls:
    """A running total in float32 stalls here. Any sound order of summation stays close."""
    size = 40_000_000
    x = t.array(np.full(size, 0.7, t.dtype))
    factor = {"sum": size, "mean": 1, "linalg.vector_norm": math.sqrt(size)}[t.function]
    expected = close_to(float(x.values[0]) * factor, t.dtype, ulps=math.sqrt(size), hard="long")
    yield check(t.call("large-2-24", x), expected)


@case("flip roll sort take", ["int8", "float32"], deep=True)
def moves(t: Context) -> Calls:
    x = ones_but(t, 2)
    if t.function == "take":
        indices = t.array([ODD - 1, ODD, ODD + 1], t.defaults.indexing)
        yield check(t.call("large-2-24", x, indices), exactly([1, 2, 1], t.dtype))
        return
    place = {"flip": SIZE - 1 - ODD, "roll": ODD + 2, "sort": SIZE - 1}[t.function]
    args = [2] if t.function == "roll" else []
    yield check(t.call("large-2-24", x, *args), has(t.dtype, SIZE, {place - 1: 1, place: 2}))

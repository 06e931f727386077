"""Holds an array against the values that a user's test expects."""

import numbers
from typing import Any

import numpy as np

from xcompat.adapters.base import Adapter
from xcompat.adapters.transfers import fetch
from xcompat.inputs.arrays import Array, array
from xcompat.inputs.floats import Values
from xcompat.judge.claims import Rule, returns, rule, within
from xcompat.judge.outcome import Returned
from xcompat.judge.verdict import judge
from xcompat.standard.dtypes import COMPLEX, FLOATING, parse_dtype


def _exact_numbers(expected: Any) -> Values:
    """The expected values as Python numbers, so that no cast has changed any of them."""
    values = np.array(expected, dtype=object)
    for position, value in np.ndenumerate(values):
        if hasattr(value, "item"):
            values[position] = value = value.item()
        if not isinstance(value, numbers.Number):
            raise TypeError(f"expected has to hold numbers in a regular shape, not {value!r}")
    return values


def _rounded(want: Values, dtype: str) -> Values:
    """The nearest numbers of a dtype, but for those that would become infinite or zero in it."""
    if want.dtype.kind == "c":
        rounded = np.empty_like(want)
        part = "float32" if dtype == "complex64" else "float64"
        rounded.real, rounded.imag = _rounded(want.real, part), _rounded(want.imag, part)
        return rounded
    nearest = array(want, dtype).wide
    return np.where(np.isinf(nearest) | (nearest == 0), want, nearest)


def _float_rule(exact: Values, dtype: str, *, rounds: bool, ulps: float, scale: Any) -> Rule:
    is_complex = dtype in COMPLEX or any(isinstance(value, complex) for value in exact.flat)
    want = exact.astype(np.complex128 if is_complex else np.float64)
    if ulps:
        return within(want, dtype, ulps, np.abs(want) if scale is None else scale, hard="test")[0]
    return rule(_rounded(want, dtype) if rounds else want, signed=True)


def _place(position: int, shape: tuple[int, ...]) -> str:
    return f" at {tuple(map(int, np.unravel_index(position, shape)))}"


def _first_unequal(got: Array, exact: Values) -> str:
    """Compares integers as Python does, which NumPy would first round to float64."""
    pairs = zip(got.wide.ravel().tolist(), exact.ravel().tolist(), strict=True)
    for position, (value, want) in enumerate(pairs):
        if (isinstance(value, int) or isinstance(want, int)) and value != want:
            return f"{_place(position, exact.shape)}: gives {value}, expected {want}"
    return ""


def mismatch(
    adapter: Adapter, actual: Any, expected: Any, *, dtype: str | None, ulps: float, scale: Any
) -> str:
    """What is wrong with ``actual``; "" if nothing."""
    if not adapter.is_array(actual):
        return f"got a {type(actual).__name__}, expected an array of {adapter.target}"
    got = fetch(adapter, actual)
    if adapter.is_array(expected):
        expected = fetch(adapter, expected).wide
    # A literal such as 0.1 has no precision of its own. An array has, and keeps it.
    rounds = dtype is not None or not hasattr(expected, "dtype")
    dtype = parse_dtype(dtype) if dtype else got.dtype
    exact = _exact_numbers(expected)
    with np.errstate(all="ignore"):
        rules = []
        if dtype in FLOATING:
            rules.append(_float_rule(exact, dtype, rounds=rounds, ulps=ulps, scale=scale))
        outcome = Returned("array", [got], stray_device=adapter.stray_device(actual))
        violations = judge(returns(dtype, exact.shape, *rules), outcome, {}).violations
    if violations:
        miss = violations[0].miss
        where = _place(miss.position, exact.shape) if miss else ""
        return f"{adapter.target}{where}: {violations[0].reason}"
    if ulps and dtype in FLOATING:
        return ""
    unequal = _first_unequal(got, exact)
    return f"{adapter.target}{unequal}" if unequal else ""

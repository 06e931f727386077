"""Acceptance intervals: what a step may give when its operands are themselves inexact.

A function that is monotonic in each operand takes its extremes at the ends of the operands'
intervals. So its own record is asked at those ends, and the interval of the result holds all that
the record accepts there. Each inexact step is widened by one more unit in the last place, so that
the unrounded result is inside too. That allows for fused multiply-add and wider intermediates.
"""

import itertools
from collections.abc import Callable, Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from xcompat.inputs.arrays import Array, array
from xcompat.inputs.floats import Values, round_to, subnormal, ulp
from xcompat.judge.claims import GROSS, OWN, Expectation, Grade, Returns, returns, rule
from xcompat.operations.elementwise import FUNCTION_OF
from xcompat.operations.record import OPERATIONS, Unspecified, require
from xcompat.program.model import Step
from xcompat.standard.dtypes import FORMATS, REAL_FLOAT
from xcompat.standard.names import SECTION

#: No element of the result goes down when an element of an operand goes up.
_INCREASING = frozenset(
    """__getitem__ __setitem__ T mT acosh add asarray asin asinh astype atan atanh ceil clip
    cumulative_sum exp expm1 floor log log10 log1p log2 logaddexp matrix_transpose max maximum mean
    min minimum positive round sign sinh sort sqrt sum take take_along_axis tanh tril triu trunc
    where linalg.diagonal linalg.trace""".split()
) | {name for name, section in SECTION.items() if section == "manipulation_functions"}
#: These are monotonic in each operand for as long as it keeps its sign.
_PIECEWISE = frozenset(
    """abs acos cosh divide greater greater_equal hypot less less_equal multiply negative
    reciprocal square subtract""".split()
)
#: A result may be this many times as far from the middle as its interval is wide. The margin is
#: for compilers that also regroup operations, or multiply by a reciprocal.
_SAFETY = 4
#: Fused multiply-add may leave so much of ``x - max(x)`` where a zero should be.
_HARMLESS = 2.0**-7
_INACCURATE = Grade("accuracy", "should", "inaccurate", "accuracy")

#: The record's expectation for the step, given each of its array operands by name.
Apply = Callable[[dict[str, Array]], Expectation]


class Interval(NamedTuple):
    """The least and the greatest acceptable value of each element. A NaN stands in both."""

    low: Array
    high: Array

    @property
    def is_point(self) -> bool:
        return self.low is self.high

    @property
    def middle(self) -> Array:
        if self.is_point:
            return self.low
        return array(self.low.wide / 2 + self.high.wide / 2, self.low.dtype)


def _accepted(expected: Returns) -> tuple[Values, Values]:
    """The ends of what all of the rules together accept."""
    shape = tuple(n or 0 for n in expected.outputs[0].shape)
    low, high, judged = np.full(shape, -np.inf), np.full(shape, np.inf), np.zeros(shape, bool)
    for claim in expected.rules:
        if claim.subject != "result" or claim.grade.level == "extra":
            continue
        where = np.ones(shape, bool) if claim.where is None else claim.where
        options = (claim.want, *claim.also)
        agree = all((np.isnan(option) == np.isnan(claim.want))[where].all() for option in options)
        require(agree, "it may be a number or NaN")
        margin = 0.0 if claim.tolerance is None else claim.tolerance
        margin = np.where(np.isfinite(claim.want), margin, 0.0)
        low = np.where(where, np.maximum(low, reduce(np.minimum, options) - margin), low)
        high = np.where(where, np.minimum(high, reduce(np.maximum, options) + margin), high)
        judged |= where
    require(judged.all(), "an element is not judged")
    return low, high


def _outward(ends: Values, dtype: str, side: int, *, widen: bool) -> Array:
    """Ends that the dtype holds. None is subnormal, since a library may take that for zero."""
    tiny = FORMATS[dtype].tiny
    if widen:
        ends = np.where(np.isfinite(ends), round_to(ends + side * ulp(ends, dtype), dtype), ends)
    flushed = np.where(ends * side > 0, side * tiny, 0.0)
    return array(np.where(subnormal(ends, dtype), flushed, ends), dtype)


def _require_no_overflow(step: Step, operands: list[Array], low: Values, dtype: str) -> None:
    """With wider intermediates there might be none. Only an infinite operand may give infinity."""
    large = np.abs(low) > FORMATS[dtype].max / (2 * _SAFETY)
    if not large.any():
        return
    infinite = [~np.isfinite(x.wide) for x in operands]
    explained = np.asarray(any(mask.any() for mask in infinite))
    if OPERATIONS[step.function].pointwise:
        explained = reduce(np.logical_or, infinite, np.asarray(False))
    require((~large | (np.isinf(low) & explained)).all(), "a result is near overflow")


def hull(step: Step, operands: list[Array], expectations: list[Expectation]) -> Interval:
    """The interval that holds what any of the expectations accepts."""
    arrays = [e for e in expectations if isinstance(e, Returns) and not e.container]
    require(len(arrays) == len(expectations), "the result has to be one array")
    [output] = arrays[0].outputs
    require(len(output.dtypes) == 1 and None not in output.shape, "its dtype or shape is open")
    [dtype] = output.dtypes
    if dtype not in REAL_FLOAT:
        wants = [e.rules[0].want for e in arrays if e.exact and not e.rules[0].is_complex]
        same = len(wants) == len(arrays) and all(np.array_equal(w, wants[0]) for w in wants)
        require(same, "rounding errors could change it")
        point = array(wants[0], dtype)
        return Interval(point, point)
    lows, highs = zip(*map(_accepted, arrays), strict=True)
    low, high = reduce(np.minimum, lows), reduce(np.maximum, highs)
    for end in (*lows, *highs):
        settled = np.isfinite(end) | (end == low) & (end == high) | np.isnan(end)
        require((settled & (np.isnan(end) == np.isnan(low))).all(), "it may be finite or not")
    widen = not all(e.exact for e in arrays)
    if widen:
        _require_no_overflow(step, operands, np.maximum(np.abs(low), np.abs(high)), dtype)
    return Interval(_outward(low, dtype, -1, widen=widen), _outward(high, dtype, 1, widen=widen))


def _extremes(function: str, operands: dict[str, Interval]) -> Iterator[dict[str, Array]]:
    """The values of the operands at which the function is least and greatest."""
    if function in _INCREASING:
        yield {name: interval.low for name, interval in operands.items()}
        yield {name: interval.high for name, interval in operands.items()}
        return
    if function not in _PIECEWISE:
        raise Unspecified(f"no interval is known for {function} of an inexact operand")
    choices = []
    for low, high in operands.values():
        ends = [low] if low is high else [low, high]
        if len(ends) > 1 and ((low.wide < 0) & (high.wide > 0)).any():
            ends.append(array(np.clip(0, low.wide, high.wide), low.dtype))
        choices.append(ends)
    for chosen in itertools.product(*choices):
        yield dict(zip(operands, chosen, strict=True))


def propagate(step: Step, operands: dict[str, Interval], apply: Apply) -> Interval:
    """The interval of a step's result. Raises `Unspecified` if none can be given."""
    function = FUNCTION_OF.get(step.function, step.function)
    expectations = [apply(values) for values in _extremes(function, operands)]
    found = hull(step, [interval.low for interval in operands.values()], expectations)
    if function in ("astype", "asarray"):  # A cast to bool is not monotonic.
        require(found.low.dtype != "bool", "rounding errors could change it")
    return found


def minus_own_extreme(
    found: Interval, x: Interval, axis: int | tuple[int, ...] | None, function: str
) -> Interval:
    """Narrow ``x - max(x)``, or ``x - min(x)``, by knowing that ``x`` is the same both times."""
    sign = 1 if function == "max" else -1
    least, greatest = (sign * end.wide for end in (x if sign > 0 else x[::-1]))
    require(np.isfinite(least).all(), "an element is not finite")
    contender = greatest >= least.max(axis=axis, keepdims=True)
    is_extreme = contender & (contender.sum(axis=axis, keepdims=True) == 1)
    low, high = (end.wide for end in found)
    low = np.where(is_extreme | (sign < 0), np.maximum(low, -_HARMLESS), low)
    high = np.where(is_extreme | (sign > 0), np.minimum(high, _HARMLESS), high)
    return Interval(array(low, found.low.dtype), array(high, found.low.dtype))


def expectation(interval: Interval) -> Returns:
    """Expect values in the interval. The standard only recommends accuracy."""
    low, high, dtype = interval.low.wide, interval.high.wide, interval.low.dtype
    middle = low / 2 + high / 2
    # Between two neighbouring float64 numbers, the middle is rounded to one of them.
    radius = np.maximum(high - middle, middle - low)
    margin = np.where(np.isfinite(middle), _SAFETY * radius, 0.0)
    gross = np.where(np.isfinite(middle), np.maximum(4 * margin, GROSS * np.abs(middle)), 0.0)
    rules = rule(middle, gross, grade=OWN), rule(middle, margin, grade=_INACCURATE)
    return returns(dtype, middle.shape, *rules)._replace(level="should")

"""`arange` and `linspace`."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from xcompat.judge.claims import Returns, close_to, exactly
from xcompat.operations.common import require_writable
from xcompat.operations.draw import OMITTED, Draw, Role, arguments
from xcompat.operations.record import Arguments, Standard, operation, require
from xcompat.operations.scalars import dtype_keyword, inferred_dtype, require_held
from xcompat.program.model import DType
from xcompat.standard import dtypes as dt


def _arange_arguments(draw: Draw) -> Arguments:
    dtype = dtype_keyword(draw)
    [count] = draw.shape((1,))
    steps: dict[str, Any] = {"omitted": OMITTED, "3": 3, "negative": -2}
    first: float = 1
    if draw.dtype in dt.INTEGER:
        count = min(count, dt.limits(draw.dtype)[1] // 4)
    else:
        steps["fraction"] = 0.25
        first = 1.0
    step = draw.option("step", steps, more={"far negative": -3})
    if draw.dtype == "float32" and draw.made["length"] == "short":
        first = draw.choose("scalar", [1.0, 1], Role.DATA)
    last = first + count * (1 if step is OMITTED else abs(step))
    if step is not OMITTED and count and draw.choose("span", ["whole"], more=["ragged"]) != "whole":
        last -= abs(step) // 2 if draw.dtype in dt.INTEGER else abs(step) / 2
    if draw.dtype in dt.INTEGER and dtype is not OMITTED:
        room = dt.limits(draw.dtype)[1] - int(last) - 3
        shift = draw.choose("place", {"low": 0}, Role.DATA, more={"high": room})
        first, last = first + shift, last + shift
    if draw.dtype not in dt.INTEGER and step == 3 and last % 1 == 0:
        # The step alone may make the result floating.
        options: dict[str, tuple[Any, ...]] = {"ends": (first, last, step)}
        first, last, step = draw.choose("floats", options, more={"step": (1, int(last), 3.0)})
    ends: tuple[float, ...] = (first, last)
    if step is OMITTED:
        ends = draw.option("start", {"given": ends, "omitted": (last - first,)})
    elif step < 0:
        ends = (last, first)
    return arguments(*ends, step, dtype=dtype, device=draw.device())


def _is_exact(start: float, step: float, count: int, dtype: str) -> bool:
    """Whether every way of stepping through the range is free of rounding."""
    denominator = max(Fraction(start).denominator, Fraction(step).denominator)
    reach = abs(Fraction(start)) + count * abs(Fraction(step))
    return bool(reach * denominator <= 2 ** dt.FORMATS[dtype].precision)


@operation("arange", dt.REAL, _arange_arguments)
def arange(
    standard: Standard,
    start: Any,
    /,
    stop: Any = None,
    step: Any = 1,
    *,
    dtype: DType | None = None,
    device: Any = None,
) -> Returns:
    if stop is None:
        start, stop = 0, start
    name = dtype.name if dtype else inferred_dtype(standard, (start, stop, step))
    require(name in dt.REAL, "the dtype has to be real")
    require_held([start, stop], name)
    require(step != 0, "the step is zero")
    require_writable(abs((stop - start) / step))
    if name in dt.INTEGER:
        require(type(step) is int, "an integer dtype needs an integer step")
        return exactly(list(range(start, stop, step)), name, signed=False)
    require_held([step], name)
    require(all(map(math.isfinite, (start, stop, step))), "the range has to be finite")
    quotient = (Fraction(stop) - Fraction(start)) / Fraction(step)
    count, scale = max(math.ceil(quotient), 0), max(abs(start), abs(stop))
    exact = _is_exact(start, step, count, name)
    margin = 4 * dt.FORMATS[name].eps * scale / abs(step)
    clear = abs(quotient - round(quotient)) > margin
    require(clear or (exact and quotient.denominator == 1), "rounding may change the length")
    want = [start + i * step for i in range(count)]
    return exactly(want, name, signed=False) if exact else close_to(want, name, scale=scale)


def _linspace_arguments(draw: Draw) -> Arguments:
    dtype = dtype_keyword(draw)
    [num] = draw.shape((1,))
    start: complex = 1 - 2j if draw.dtype in dt.COMPLEX else 1.0
    if draw.dtype == "float32" and draw.made["length"] == "short":
        start = draw.choose("scalar", [1.0, 1, 0.0, -0.0], Role.DATA)
    stop = draw.choose("stop", {"above": 4, "below": -2.3, "same": start}, Role.DATA)
    endpoint = draw.keyword("endpoint", False, True)
    return arguments(start, stop, num, dtype=dtype, device=draw.device(), endpoint=endpoint)


@operation("linspace", dt.FLOATING, _linspace_arguments)
def linspace(
    standard: Standard,
    start: complex,
    stop: complex,
    /,
    num: int,
    *,
    dtype: DType | None = None,
    device: Any = None,
    endpoint: bool = True,
) -> Returns:
    name = dtype.name if dtype else inferred_dtype(standard, (start, stop, 0.0))
    require(name in dt.FLOATING, "the dtype has to be a floating-point one")
    require(num >= 0, "the number of samples is negative")
    require_held([start, stop], name)
    require(abs(stop - start) <= dt.FORMATS[name].max, "the length of the interval overflows")
    steps = max(num - 1 if endpoint else num, 1)
    want = np.array([(start * (steps - i) + stop * i) / steps for i in range(num)])
    require(np.isfinite(want).all(), "the interval is too near to overflow")
    return close_to(want, name, scale=max(abs(start), abs(stop)))

"""Reductions of one row of Python numbers: exact for integers, within an ULP of double else."""

import itertools
import math
import operator
from collections.abc import Callable
from typing import Any

import gmpy2


def total(row: list[Any]) -> Any:
    if not row or isinstance(row[0], int):
        return sum(row)
    if isinstance(row[0], complex):
        return complex(total([z.real for z in row]), total([z.imag for z in row]))
    rough = sum(row)
    return math.fsum(row) if math.isfinite(rough) else rough


def running(step: Callable[[Any, Any], Any], row: list[Any], *, precise: bool = True) -> list[Any]:
    """The partial sums or products. Unless ``precise``, floats are rounded at every step."""
    # A single step on two doubles is correctly rounded as it is.
    is_one_step = len(row) <= 2 and all(isinstance(x, float) for x in row)
    if not precise or is_one_step or isinstance(row[0], int):
        return list(itertools.accumulate(row, step))
    kind = type(row[0])
    with gmpy2.context(precision=128):
        exact = map(gmpy2.mpc if kind is complex else gmpy2.mpfr, row)
        return list(map(kind, itertools.accumulate(exact, step)))


def product(row: list[Any]) -> Any:
    factors = [x for x in row if x != 1] or row[:1]
    return running(operator.mul, factors)[-1] if row else 1


def mean(row: list[Any]) -> Any:
    if row and isinstance(row[0], complex):
        return complex(mean([z.real for z in row]), mean([z.imag for z in row]))
    return total(row) / len(row) if row else math.nan


def variance(row: list[float], correction: float) -> float:
    if len(row) - correction <= 0 or not all(map(math.isfinite, row)):
        return math.nan
    centre = mean(row)
    gaps = [x - centre for x in row]
    squares = math.fsum(gap * gap for gap in gaps) - math.fsum(gaps) ** 2 / len(row)
    return squares / (len(row) - correction)


def extreme(pick: Callable[[list[Any]], Any], row: list[Any]) -> Any:
    """``max`` or ``min``, with NaN propagated."""
    return math.nan if any(map(operator.ne, row, row)) else pick(row)


def norm(row: list[Any], order: float) -> float:
    sizes: list[float] = [abs(x) for x in row]
    if order == 0:
        return float(sum(size != 0 for size in sizes))
    if math.isinf(order):
        return float(extreme(max if order > 0 else min, sizes))
    if order == 2:
        return math.hypot(*sizes)
    with gmpy2.context(precision=128):
        powers = gmpy2.fsum([gmpy2.mpfr(size) ** order for size in sizes])
        return float(powers ** (1 / gmpy2.mpfr(order)))

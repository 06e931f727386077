"""Describes the operands that an elementwise function gets wrong, as in ``x < -1``.

Each bound holds for every element that fails. They are chosen one by one, by how many of the
elements that pass they rule out.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from xcompat.inputs.floats import Values

_MOST_BOUNDS = 3
_LEAST_MERIT = 0.25
#: Bounds are given only if they rule out this share of the elements that pass, of at least so many.
_RULED_OUT, _FEWEST_PASSING = 0.8, 8
#: A threshold is named only if so many different numbers fail.
_FEWEST_NUMBERS = 3


class Bound(NamedTuple):
    """``holds`` is a mask of the elements."""

    text: str
    holds: Values
    has_threshold: bool = False


def _round_numbers(near: float) -> Iterator[tuple[float, str]]:
    """Numbers next to a positive one, the roundest first, each with its spelling."""
    binary, decimal = math.floor(math.log2(near)), math.floor(math.log10(near))
    for exponent in (binary, binary + 1):
        if abs(exponent) < 1000:
            is_short = -2 <= exponent <= 12
            yield 2.0**exponent, f"{2.0**exponent:g}" if is_short else f"2**{exponent}"
    for digits in range(17):
        for step in (0, -1, 1):
            text = f"{float(f'{near:.{digits}e}') + step * 10.0 ** (decimal - digits):.{digits}e}"
            yield float(text), repr(float(text)).removesuffix(".0")


def _threshold(passes: float, fails: float) -> str:
    """Such as ``> 1``, with a round number between the greatest that passes and the next."""
    candidates = [(x, f"{x:g}") for x in (0.0, 1.0, -1.0) if x in (passes, fails)]
    if 0 < abs(fails) < math.inf:
        rounded = _round_numbers(abs(fails))
        candidates += [(x, text) if fails > 0 else (-x, f"-{text}") for x, text in rounded]
    between = [pair for pair in candidates if passes <= pair[0] <= fails]
    number, text = min(between, key=lambda pair: len(pair[1]), default=(fails, repr(fails)))
    return f">= {text}" if number == fails else f"> {text}"


def _negated(threshold: str) -> str:
    """``-x > 1`` is ``x < -1``."""
    operator, number = threshold.replace(">", "<").split()
    if number != "0":
        number = number[1:] if number.startswith("-") else f"-{number}"
    return f"{operator} {number}"


def _at_least(values: Values, failed: Values) -> tuple[str, Values] | None:
    least = values[failed].min()
    below = values[values < least]
    if not below.size or least == math.inf:
        return None
    return _threshold(float(below.max()), float(least)), values >= least


def _of_numbers(name: str, x: Values, failed: Values) -> Iterator[Bound]:
    for subject, values in ((name, x), (f"abs({name})", np.abs(x))):
        if found := _at_least(values, failed):
            yield Bound(f"{subject} {found[0]}", found[1], has_threshold=True)
        if found := _at_least(-values, failed):
            yield Bound(f"{subject} {_negated(found[0])}", found[1], has_threshold=True)


def _candidates(name: str, x: Values, failed: Values) -> Iterator[Bound]:
    """Those that hold for all failing elements. Of two that tell as much, the first is plainer."""
    kinds = {
        "is NaN": np.isnan(x),
        "is infinite": np.isinf(x),
        "is inf": x == math.inf,
        "is -inf": x == -math.inf,
        "is zero": x == 0,
        "is -0": (x == 0) & np.signbit(x),
        "is not finite": ~np.isfinite(x),
        "< 0": x < 0,
        "> 0": x > 0,
        "is finite": np.isfinite(x),
        "is not NaN": ~np.isnan(x),
        "is not zero": x != 0,
        "is not whole": np.abs(x) % 1 > 0,
        "is halfway between two integers": np.abs(x) % 1 == 0.5,
    }
    yield from (Bound(f"{name} {kind}", mask) for kind, mask in kinds.items() if mask[failed].all())
    if not kinds["is NaN"][failed].any() and np.unique(x[failed]).size >= _FEWEST_NUMBERS:
        yield from _of_numbers(name, x, failed)


def _merit(passing: Values, bound: Bound) -> float:
    """The share of these that it rules out. A threshold counts less, as it may fit by chance."""
    share = np.count_nonzero(passing & ~bound.holds) / np.count_nonzero(passing)
    return float(share * (0.9 if bound.has_threshold else 1))


def of(operands: dict[str, Values], failed: Values) -> tuple[list[str], float]:
    """The bounds, if any tell enough, and the share of the elements within them that fail.

    ``operands`` are real vectors by name, such as ``x1`` or ``x.imag``.
    """
    passing = np.count_nonzero(~failed)
    if passing < _FEWEST_PASSING or not failed.any():
        return [], 0.0
    with np.errstate(invalid="ignore"):
        offered = [bound for name, x in operands.items() for bound in _candidates(name, x, failed)]
    chosen: list[Bound] = []
    left = ~failed
    while offered and left.any() and len(chosen) < _MOST_BOUNDS:
        best = max(offered, key=partial(_merit, left))
        if _merit(left, best) < _LEAST_MERIT:
            break
        chosen.append(best)
        left = left & best.holds
    for bound in list(chosen):
        others = [other for other in chosen if other is not bound]
        within_others = np.all([other.holds for other in others], axis=0)
        if others and bound.holds[within_others].all():
            chosen = others
    still_passing, failing = np.count_nonzero(left), np.count_nonzero(failed)
    if still_passing > min((1 - _RULED_OUT) * passing, failing):
        return [], 0.0
    texts = [bound.text for bound in offered if any(bound is own for own in chosen)]
    return texts, float(failing / (failing + still_passing))

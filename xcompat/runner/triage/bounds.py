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
#: A threshold is named only if so many different numbers fail, and it rules out more than one.
_FEWEST_NUMBERS = 3
#: A further threshold, or a bound on something computed, is worth giving only if it can raise the
#: share that fails by this much, or in the second case to all.
_LEAST_GAIN = 0.1
_EQUAL = "x1 == x2"


class Sample(NamedTuple):
    """Vectors with an entry for each element that was judged.

    ``operands`` and the right ``results`` are real, and go by names such as ``x1`` or ``x.imag``.
    ``tiny`` and ``huge`` are the least normal and the greatest number of the element's dtype;
    for integers, ``tiny`` is 0.
    """

    operands: dict[str, Values]
    results: dict[str, Values]
    tiny: Values
    huge: Values
    failed: Values


class Bound(NamedTuple):
    """``holds`` is a mask of the elements."""

    text: str
    holds: Values
    #: For a threshold, the numbers that are held against it.
    subject: Values | None = None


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
    if np.isnan(x[failed]).any() or np.unique(x[failed]).size < _FEWEST_NUMBERS:
        return
    for subject, values in ((name, x), (f"abs({name})", np.abs(x))):
        if found := _at_least(values, failed):
            yield Bound(f"{subject} {found[0]}", found[1], values)
        if found := _at_least(-values, failed):
            yield Bound(f"{subject} {_negated(found[0])}", found[1], values)


def _candidates(name: str, x: Values, failed: Values) -> Iterator[Bound]:
    """Of two that tell as much, the first is plainer."""
    kinds = {
        "is NaN": np.isnan(x),
        "is a NaN with its sign bit set": np.isnan(x) & np.signbit(x),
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
    yield from (Bound(f"{name} {kind}", mask) for kind, mask in kinds.items())
    yield from _of_numbers(name, x, failed)


def _of_range(sample: Sample) -> Iterator[Bound]:
    """Where a step of a formula leaves the dtype's range, at a threshold that depends on that."""

    def steps(formula: str, values: Values, *given: Values) -> Iterator[Bound]:
        ordinary = np.all([np.isfinite(x) & (x != 0) for x in given], axis=0)
        yield Bound(f"{formula} overflows", ordinary & (np.abs(values) > sample.huge))
        if formula.endswith(("**2", "* x2", "/ x2")):
            yield Bound(f"{formula} underflows", ordinary & (np.abs(values) < sample.tiny))

    if {"x1", "x2"} <= sample.operands.keys():
        x1, x2 = sample.operands["x1"], sample.operands["x2"]
        for symbol, values in {"+": x1 + x2, "-": x1 - x2, "*": x1 * x2, "/": x1 / x2}.items():
            yield from steps(f"x1 {symbol} x2", values, x1, x2)
    if not sample.tiny[sample.failed].all():
        return  # The other steps are those of floating-point code.
    for name, x in sample.operands.items():
        yield Bound(f"{name} is subnormal", (x != 0) & (np.abs(x) < sample.tiny))
        yield from steps(f"2 * {name}", 2 * x, x)
        yield from steps(f"exp({name})", np.exp(x), x)
        yield from steps(f"exp(abs({name}))", np.exp(np.abs(x)), x)
        yield from steps(f"{name}**2", x * x, x)
    for name, x in sample.results.items():
        yield Bound(f"{name}**2 underflows", (x != 0) & (x * x < sample.tiny))


def _of_relations(sample: Sample) -> Iterator[Bound]:
    x1, x2 = sample.operands["x1"], sample.operands["x2"]
    is_exact = (sample.tiny > 0) | (np.abs(x1) < 2**53)  # Integers are held as floats here.
    yield Bound(_EQUAL, (x1 == x2) & is_exact)
    yield Bound("x1 < x2", x1 < x2)
    yield Bound("x1 > x2", x1 > x2)
    yield Bound("the signs differ", np.signbit(x1) != np.signbit(x2))
    yield from _of_numbers("x1 - x2", x1 - x2, sample.failed)


def _computed(sample: Sample) -> Iterator[Bound]:
    if {"x1", "x2"} <= sample.operands.keys():
        yield from _of_relations(sample)
    for name, values in sample.results.items():
        yield from _candidates(name, values, sample.failed)
    yield from _of_range(sample)


def _merit(passing: Values, bound: Bound) -> float:
    """The share of these that it rules out. A threshold counts less, as it may fit by chance."""
    ruled_out = passing & ~bound.holds
    share = float(np.count_nonzero(ruled_out) / np.count_nonzero(passing))
    if bound.subject is None:
        return share
    return 0.9 * share if np.unique(bound.subject[ruled_out]).size > 1 else 0.0


def _share(failed: Values, passing: Values) -> float:
    return float(np.count_nonzero(failed) / np.count_nonzero(failed | passing))


def _chosen(offered: list[Bound], failed: Values) -> tuple[list[str], float]:
    chosen: list[Bound] = []
    left = ~failed
    while offered and left.any() and len(chosen) < _MOST_BOUNDS:
        best = max(offered, key=partial(_merit, left))
        is_nearly_all = _share(failed, left) > 1 - _LEAST_GAIN
        if _merit(left, best) < _LEAST_MERIT or (
            chosen and is_nearly_all and best.subject is not None
        ):
            break
        chosen.append(best)
        left = left & best.holds
    for bound in list(chosen):
        others = [other for other in chosen if other is not bound]
        within_others = np.all([other.holds for other in others], axis=0)
        if others and bound.holds[within_others].all():
            chosen = others
    # A threshold can be fitted to any few numbers, so it has to tell more.
    least = 0.5 if any(bound.subject is not None for bound in chosen) else _LEAST_GAIN
    if left.sum() > (1 - _RULED_OUT) * np.count_nonzero(~failed) or _share(failed, left) < least:
        return [], 0.0
    texts = [bound.text for bound in offered if any(bound is own for own in chosen)]
    return texts, _share(failed, left)


@np.errstate(all="ignore")
def of(sample: Sample) -> tuple[list[str], float]:
    """The bounds, if any tell enough, and the share of the elements within them that fail."""
    failed = sample.failed
    if np.count_nonzero(~failed) < _FEWEST_PASSING or not failed.any():
        return [], 0.0
    plain = (b for name, x in sample.operands.items() for b in _candidates(name, x, failed))
    offered = [bound for bound in plain if bound.holds[failed].all()]
    found, share = _chosen(offered, failed)
    if share == 1 and len(found) == 1:
        return found, share
    offered += [bound for bound in _computed(sample) if bound.holds[failed].all()]
    other, its_share = _chosen(offered, failed)
    is_better = its_share > share and its_share >= min(share + _LEAST_GAIN, 1)
    return (other, its_share) if is_better or other == [_EQUAL] else (found, share)

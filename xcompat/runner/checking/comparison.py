"""Holds what a function gave on a target against what it should give."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from xcompat.inputs.arrays import Array
from xcompat.inputs.floats import Values, round_to
from xcompat.judge.claims import GROSS
from xcompat.runner.checking.arguments import NARROWER, least_precise
from xcompat.runner.checking.calling import Observed, Output
from xcompat.runner.checking.examples import example
from xcompat.runner.checking.expectation import Expectation, Expected, largest
from xcompat.scorecard.model import Check, Status
from xcompat.standard.dtypes import FLOATING, FORMATS

#: By the bits of a dtype: how many times the spread may be exceeded, and how many rounding errors
#: are allowed besides. Double precision has digits to spare, and its special functions use them.
_BUDGETS = {16: (4, 4), 32: (16, 64), 64: (256, 4096)}
#: Sums of more elements than this may gather more rounding errors.
_SHORT = 4096
#: An answer this much smaller than the input is what is left of a zero.
_NOISE = 1e-10


class Mismatch(NamedTuple):
    """With ``doubt``, a value is far off, but so sensitive that rounding could explain that."""

    status: Status
    check: Check
    reason: str
    doubt: bool = False

    @property
    def signature(self) -> str:
        return f"wrong-{self.check}" if self.status == "wrong" else self.status


def _from_sensitivity(part: Expected, want: Values, expectation: Expectation) -> Values:
    assert part.spread is not None
    spec = FORMATS[part.precision]
    times, roundings = _BUDGETS[spec.bits]
    rounding = roundings * spec.eps * max(1, math.sqrt(expectation.size / _SHORT))
    size = np.where(np.isfinite(want), np.abs(want), 0)
    # Where the answer is zero or mere noise, its own size says nothing of the error.
    noise = part.spread >= size / 4
    scale = largest(want) or max(expectation.scale, expectation.scale**2)
    of_noise = times * part.spread.max(initial=0, where=noise) + rounding * scale
    return np.asarray(np.where(noise, of_noise, times * part.spread + rounding * size) + spec.tiny)


def _same(got: Array, want: Values) -> Values:
    """Equal, or both NaN, or as near as the dtype gets: past its range, that is infinity."""
    same = (got.wide == want) | (np.isnan(got.wide) & np.isnan(want))
    if got.dtype in FLOATING and want.dtype.kind == got.wide.dtype.kind:
        same = same | (got.wide == round_to(want, got.dtype))
    if want.dtype.kind == "c":  # Libraries differ in the other component of an infinity.
        same = same | (~np.isfinite(got.wide) & ~np.isfinite(want))
    return np.asarray(same)


def _distance(got: Values, want: Values) -> Values:
    if got.dtype.kind in "biu" and want.dtype.kind in "biu":  # Large ones would round as floats.
        return np.asarray(np.abs(got.astype(object) - want.astype(object)), np.float64)
    return np.asarray(np.abs(got.astype(np.complex128) - want))


def _worst(path: str, got: Values, want: Values, bad: Values, tolerance: Values) -> str:
    excess = np.nan_to_num(_distance(got, want) / np.maximum(tolerance, 1e-300), nan=np.inf)
    at = np.unravel_index(np.argmax(np.where(bad, excess, -1)), want.shape)
    index = f"[{', '.join(map(str, at))}]" if at else ""
    text = f"{path}{index} is {got[at]!s}, expected {want[at]!s}"
    if tolerance[at] and np.isfinite(want[at]):
        text += f" ± {tolerance[at]:.1e}"
    count = np.count_nonzero(bad)
    return f"{text} ({count:,} of {bad.size:,} elements differ)" if count > 1 else text


class Comparer:
    """``has_dtype`` says whether the target has a dtype, and ``default`` is its real one."""

    def __init__(
        self,
        expectation: Expectation,
        given: example,
        has_dtype: Callable[[str], bool],
        default: str,
    ) -> None:
        self._default = default
        self._expectation, self._given, self._has_dtype = expectation, given, has_dtype
        self._tolerance_given = (given.rtol, given.atol) != (None, None)

    def _tolerance(self, part: Expected, want: Values) -> Values:
        assert part.spread is not None
        assert part.output.array is not None
        if self._tolerance_given:
            relative = np.nan_to_num((self._given.rtol or 0) * np.abs(want.astype(complex)))
            return np.asarray((self._given.atol or 0) + relative)
        inexact = want.dtype.kind in "fc" or any(dtype in FLOATING for dtype in part.dtypes)
        return _from_sensitivity(part, want, self._expectation) if inexact else part.spread

    def _values(self, path: str, part: Expected, got: Array, want: Values) -> Mismatch | None:
        # A library may lack float64, and from integers alone it computes in its default dtype.
        default = "" if self._expectation.has_floats else self._default
        part = part._replace(precision=least_precise([part.precision, got.dtype, default]))
        same, distance = _same(got, want), _distance(got.wide, want)
        tolerance = self._tolerance(part, want)
        far = ~same
        if want.dtype.kind in "fc":
            near = GROSS * np.abs(want) + 4 * FORMATS[part.precision].eps * largest(want)
            far = far & ~((distance <= near) & np.isfinite(want))
        assert part.unstable is not None
        finite = np.isfinite(got.wide) & np.isfinite(want)
        bad = ~same & ~((distance <= tolerance) & finite) & ~(part.unstable & ~finite)
        if bad.any():
            status: Status = "wrong" if (far & bad).any() else "inaccurate"
            return Mismatch(status, "value", _worst(path, got.values, want, bad, tolerance))
        if far.any() and not self._tolerance_given:
            reason = _worst(path, got.values, want, far, np.zeros(want.shape))
            return Mismatch("wrong", "value", reason, doubt=True)
        return None

    def _dtype_fits(self, part: Expected, dtype: str) -> bool:
        narrowed = (wide for wide in part.dtypes if NARROWER.get(wide) == dtype)
        return dtype in (part.dtypes or [dtype]) or not all(map(self._has_dtype, narrowed))

    def _part(self, path: str, part: Expected, got: Output) -> Mismatch | None:
        want = part.output
        if want.array is None or got.array is None:
            if part.random or (want.array is got.array and want.text == got.text):
                return None
            texts = (x.text or ("numbers" if x.array else "an object") for x in (got, want))
            return Mismatch("wrong", "equals", "{} is {:.60}, expected {:.60}".format(path, *texts))
        if got.kind == "numpy array":
            return Mismatch("wrong", "type", f"{path} is a NumPy array, not one of the library's")
        if got.kind == "array" and not self._dtype_fits(part, got.array.dtype):
            reason = f"{path} is {got.array.dtype}, and on NumPy {part.dtypes[0]}"
            return Mismatch("wrong", "dtype", reason)
        if got.array.shape != want.array.shape:
            reason = f"{path} has shape {got.array.shape}, and on NumPy {want.array.shape}"
            return Mismatch("wrong", "shape", reason, doubt=part.any_shape)
        if got.stray_device:
            return Mismatch("wrong", "device", f"{path} is on another device, {got.stray_device}")
        return None if part.random else self._values(path, part, got.array, want.array.wide)

    def mismatch(self, observed: Observed) -> Mismatch | None:
        """The first thing that is wrong, or else the first that is in doubt."""
        parts, outputs, found = self._expectation.parts, observed.outputs, []
        if odd := sorted(parts.keys() ^ outputs.keys()):
            reason = f"{odd[-1]} exists only {'on NumPy' if odd[-1] in parts else 'here'}"
            found.append(Mismatch("wrong", "shape", reason, doubt=self._expectation.any_parts))
        else:
            with np.errstate(all="ignore"):
                found += filter(None, (self._part(p, parts[p], outputs[p]) for p in parts))
        if observed.changed:
            reason = f"the argument {observed.changed} is changed"
            found.append(Mismatch("wrong", "unchanged", reason))
        return min(found, key=lambda mismatch: mismatch.doubt, default=None)

    def _is_loose(self, part: Expected) -> bool:
        """Whether no digit is checked of an answer that is more than noise."""
        x = part.output.array
        if x is None or x.dtype not in FLOATING or self._tolerance_given:
            return False
        is_noise = largest(x.wide) <= _NOISE * self._expectation.scale
        return not is_noise and bool((self._tolerance(part, x.wide) >= largest(x.wide)).all())

    def note(self) -> str:
        """What a pass does not vouch for."""
        for path, part in self._expectation.parts.items():
            if part.random:
                return f"{path} is random, so its values were not compared"
            if self._is_loose(part):
                return f"{path} is so sensitive to rounding in this dtype that no digit was checked"
        return ""

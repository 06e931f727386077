"""Compares the numbers of a result with a rule."""

from functools import lru_cache
from types import CodeType
from typing import Any, Literal, NamedTuple

import numpy as np

from xcompat.inputs.floats import Values, widen
from xcompat.judge.claims import Rule, split


class Miss(NamedTuple):
    """One number that breaks a rule."""

    position: int
    part: Literal["", "real", "imag"]
    got: Any
    allowed: list[Any]
    tolerance: float
    signed: bool


class Errors(NamedTuple):
    """The errors of one call, in its rule's unit."""

    worst: float
    total: float
    size: int
    index_of_worst: int


@lru_cache(maxsize=256)
def _compiled(subject: str) -> CodeType:
    return compile(subject, "<rule>", "eval")


def observed(rule: Rule, names: dict[str, Any]) -> Values | None:
    """The subject of a rule, laid out like its ``want``; None if the result cannot supply it."""
    if rule.subject == "result":
        got = names["result"]
    else:
        try:
            got = widen(np.asarray(eval(_compiled(rule.subject), {"np": np, **names})))
        except (IndexError, ValueError):
            return None
    if rule.is_complex:
        got = split(got.astype(np.complex128, copy=False))
    return got if got.shape == rule.want.shape else None


def _matches(rule: Rule, got: Values, want: Values) -> Values:
    ok = got == want
    if want.dtype.kind == "f":
        if rule.tolerance is not None:
            ok = ok | (np.abs(got - want) <= rule.tolerance)
        if rule.signed is not False:
            ok = ok & ~((want == 0) & (np.signbit(got) != np.signbit(want)) & rule.signed)
        ok = ok | ((got != got) & (want != want))
    return np.asarray(ok)


def first_miss(rule: Rule, got: Values) -> Miss | None:
    if rule.tolerance is None:
        if got.tobytes() == rule.want.tobytes():
            return None
    elif rule.where is None and (np.abs(got - rule.want) <= rule.tolerance).all():
        return None
    ok = _matches(rule, got, rule.want)
    if rule.where is not None:
        ok = ok | ~rule.where
    for other in rule.also:
        if not ok.all():
            ok = ok | _matches(rule, got, other)
    if ok.all():
        return None
    bad = np.flatnonzero(~ok)
    at = int(bad[0])
    if rule.tolerance is not None:
        excess = np.abs(got - rule.want).flat[bad] / rule.tolerance.flat[bad]
        at = int(bad[np.argmax(np.nan_to_num(excess, nan=np.inf))])
    index, part = divmod(at, 2) if rule.is_complex else (at, None)
    signed = rule.signed if isinstance(rule.signed, bool) else bool(rule.signed.flat[at])
    return Miss(
        index,
        "" if part is None else "imag" if part else "real",
        got.flat[at].item(),
        [values.flat[at].item() for values in (rule.want, *rule.also)],
        0.0 if rule.tolerance is None else float(rule.tolerance.flat[at]),
        signed,
    )


def errors(rule: Rule, got: Values, cap: float) -> Errors | None:
    """The distance to the nearest allowed value. ``cap`` stands for no correct digit."""
    if rule.unit is None or not got.size:
        return None
    part = slice(len(rule.unit)) if rule.unit.ndim else ...
    got, want = got[part], rule.want[part]
    distance = np.abs(got - want)
    for other in rule.also:
        distance = np.fmin(distance, np.abs(got - other[part]))
    same = (got == want) | ((got != got) & (want != want))
    if rule.where is not None:
        same = same | ~rule.where[part]
    units = np.where(same, 0.0, np.fmin(distance / rule.unit, cap))
    at = int(units.argmax())
    width = 2 if rule.is_complex else 1
    count = (
        got.size if rule.where is None or rule.exhaustive else np.count_nonzero(rule.where[part])
    )
    total = float(units.sum()) / width
    return Errors(float(units.flat[at]), total, int(count) // width, at // width)

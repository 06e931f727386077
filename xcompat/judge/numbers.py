"""Compares the numbers of a result with a rule."""

from functools import lru_cache
from types import CodeType
from typing import Any, Literal, NamedTuple

import numpy as np

from xcompat.inputs.floats import Values, widen
from xcompat.judge.claims import Rule, split
from xcompat.judge.comparisons import close, equal, is_nan, same_sign

#: What a failing number should have been. Faults of different kinds rarely have one cause.
Kind = Literal["value", "nan", "infinity", "zero-sign"]
KINDS: tuple[Kind, ...] = ("value", "nan", "infinity", "zero-sign")


class Miss(NamedTuple):
    """One number that breaks a rule."""

    kind: Kind
    position: int
    part: Literal["", "real", "imag"]
    got: Any
    allowed: list[Any]
    tolerance: float
    signed: bool
    #: The flat positions of all elements that break it in this way.
    positions: Values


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
    shape = rule.want.shape
    if rule.repeats > 1:
        whole = (rule.repeats * shape[0], *shape[1:])
        return got.reshape(rule.repeats, *shape) if got.shape == whole else None
    return got if got.shape == shape else None


def _matches(rule: Rule, got: Values, want: Values) -> Values:
    ok = equal(got, want)
    if want.dtype.kind == "f":
        if rule.tolerance is not None:
            ok = ok | close(got, want, rule.tolerance)
        if rule.signed is not False:
            ok = ok & ~((want == 0) & ~same_sign(got, want) & rule.signed)
        ok = ok | (is_nan(got) & is_nan(want))
    return np.asarray(ok)


def _plainly_right(rule: Rule, got: Values) -> bool:
    """A quick test that most right results pass."""
    if got.dtype == rule.want.dtype and got.tobytes() == rule.want.tobytes():
        return True
    if rule.tolerance is None or rule.signed is not False:
        return rule.where is not None and not np.count_nonzero(rule.where)
    near = close(got, rule.want, rule.tolerance)
    if rule.where is not None:
        near = near | ~rule.where
    return bool(np.count_nonzero(near) == near.size)


def _kind(rule: Rule, got: Values, bad: Values) -> Values:
    """For each failing number, the position in `KINDS` of what it should have been."""
    want = rule.want.flat[bad % rule.want.size]
    if want.dtype.kind != "f":
        return np.zeros(bad.size, int)
    return np.select([want != want, np.isinf(want), got.flat[bad] == want], [1, 2, 3])


def _miss(rule: Rule, got: Values, bad: Values, kind: Kind) -> Miss:
    """The worst of these failing numbers."""
    own = bad % rule.want.size
    worst = 0
    if rule.tolerance is not None:
        excess = np.abs(got.flat[bad] - rule.want.flat[own]) / rule.tolerance.flat[own]
        worst = int(np.argmax(np.nan_to_num(excess, nan=np.inf)))
    at, in_rule = int(bad[worst]), int(own[worst])
    part: Literal["", "real", "imag"] = ""
    if rule.is_complex:
        part = "imag" if at % 2 else "real"
    return Miss(
        kind=kind,
        position=at // 2 if rule.is_complex else at,
        part=part,
        got=got.flat[at].item(),
        allowed=[values.flat[in_rule].item() for values in (rule.want, *rule.also)],
        tolerance=0.0 if rule.tolerance is None else float(rule.tolerance.flat[in_rule]),
        signed=rule.signed if isinstance(rule.signed, bool) else bool(rule.signed.flat[in_rule]),
        positions=bad // 2 if rule.is_complex else bad,
    )


def misses(rule: Rule, got: Values, *, by_kind: bool) -> list[Miss]:
    """A number that breaks the rule, if any does; ``by_kind``, one of each kind that does."""
    if _plainly_right(rule, got):
        return []
    ok = _matches(rule, got, rule.want)
    if rule.where is not None:
        ok = ok | ~rule.where
    for other in rule.also:
        if not ok.all():
            ok = ok | _matches(rule, got, other)
    if ok.all():
        return []
    bad = np.flatnonzero(~ok)
    if not by_kind:
        return [_miss(rule, got, bad, "value")]
    kinds = _kind(rule, got, bad)
    return [_miss(rule, got, bad[kinds == k], KINDS[k]) for k in np.unique(kinds).tolist()]


def errors(rule: Rule, got: Values, cap: float) -> Errors | None:
    """The distance of each judged number to the nearest allowed one. ``cap`` is no right digit."""
    if rule.unit is None or not got.size or rule.repeats > 1:
        return None
    part = slice(len(rule.unit)) if rule.unit.ndim else ...
    got, want = got[part], rule.want[part]
    distance = np.abs(got - want)
    for other in rule.also:
        distance = np.fmin(distance, np.abs(got - other[part]))
    judged = rule.unit == rule.unit
    if rule.where is not None:
        judged = judged & rule.where[part]
    same = (got == want) | ((got != got) & (want != want))
    capped: Values = np.fmin(distance / rule.unit, cap)
    units = np.where(same | ~judged, 0.0, capped)
    at = int(units.argmax())
    width = 2 if rule.is_complex else 1
    count = got.size if rule.exhaustive else np.count_nonzero(judged)
    total = float(units.sum()) / width
    return Errors(float(units.flat[at]), total, int(count) // width, at // width)

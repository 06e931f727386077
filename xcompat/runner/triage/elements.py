"""Which numbers an elementwise function gets wrong."""

import math
import zlib
from typing import NamedTuple

import numpy as np

from xcompat.fuzzing.edits import result_shape
from xcompat.inputs import classes
from xcompat.inputs.arrays import Array, array
from xcompat.inputs.floats import Values
from xcompat.judge.claims import Returns
from xcompat.program.model import Variable
from xcompat.runner.triage import bounds
from xcompat.runner.triage.observations import Observation
from xcompat.scorecard.faults.properties import positional
from xcompat.standard import dtypes as dt
from xcompat.standard.names import SYMBOL_OF

_CLASSES = (*classes.SPECIAL, "zero", "tie", "negative")
_MOST_CALLS, _MOST_FOR_BOUNDS = 6, 24
#: A fault is widespread if it hits this share of the numbers in its classes.
_WIDESPREAD = 0.5
#: The names of a result's parts, by their number.
_RESULT = {1: ("result",), 2: ("result.real", "result.imag")}


class Elements(NamedTuple):
    """Each failing element is in one of ``classes``; if there are none, ordinary ones fail too.

    It is also within all ``bounds``, where ``share`` of the elements fail.
    """

    classes: list[str]
    widespread: bool
    fingerprint: str
    bounds: tuple[str, ...] = ()
    share: float = 0.0


@np.errstate(over="ignore")
def _operands(seen: Observation) -> dict[str, Array]:
    """The operands of each element of the result, as vectors, by the names that a reader knows."""
    call = seen.call
    step = call.program.only_step
    if step is None:
        return {}
    shape = result_shape(call.program)
    names = positional(step.function)
    if step.function in SYMBOL_OF or len(names) < len(step.args):
        names = ("x",) if len(step.args) == 1 else ("x1", "x2", "x3")
    found = {}
    for name, leaf in (*zip(names, step.args, strict=False), *step.keywords.items()):
        if isinstance(leaf, Variable):
            found[name] = call.inputs[leaf.name]
        elif type(leaf) in (int, float, complex):
            # A Python scalar is rounded to the precision of the array beside it.
            real = dt.real_of(seen.dtypes) if seen.dtypes in dt.FLOATING else "float64"
            found[name] = array(leaf, dt.complex_of(real) if type(leaf) is complex else real)
    return {k: Array(np.broadcast_to(x.values, shape).ravel(), x.dtype) for k, x in found.items()}


def _parts(operands: dict[str, Array]) -> dict[str, Values]:
    parts: dict[str, Values] = {}
    for name, x in operands.items():
        if x.dtype in dt.COMPLEX:
            parts |= {f"{name}.real": x.wide.real, f"{name}.imag": x.wide.imag}
        else:
            parts[name] = x.wide.astype(float)
    return parts


def _passing(seen: Observation, size: int) -> Values:
    """The elements that were judged, and are wrong in no way."""
    assert isinstance(seen.call.expected, Returns)
    mask = np.zeros(size, bool)
    for rule in seen.call.expected.rules:
        if rule.grade.level != "extra":
            mask |= True if rule.where is None else rule.where.reshape(size, -1).any(axis=1)
    for own in set(seen.symptoms):
        mask &= ~failing(seen, own, size)
    return mask


def _right_answers(seen: Observation, size: int) -> dict[str, Values]:
    """The right result of each element, if it is a number."""
    assert isinstance(seen.call.expected, Returns)
    rule = next((r for r in seen.call.expected.rules if r.subject == "result"), None)
    if rule is None or rule.want.dtype == bool:
        return {}
    columns = rule.want.reshape(size, -1).astype(float).T
    return dict(zip(_RESULT[len(columns)], columns, strict=True))


def _range_of(seen: Observation) -> tuple[float, float]:
    """The least normal and the greatest number of the widest dtype."""
    dtypes = [dt.real_of(x.dtype) for x in seen.call.inputs.values()]
    widest = max(dtypes, key=lambda name: (name in dt.FLOATING, dt.bits(name)), default="bool")
    if widest in dt.FLOATING:
        return dt.FORMATS[widest].tiny, dt.FORMATS[widest].max
    return 0, dt.limits(widest)[1] if widest in dt.INTEGER else math.inf


def _sample(seen: Observation, symptoms: list[str]) -> bounds.Sample:
    size, given = math.prod(result_shape(seen.call.program)), _operands(seen)
    moduli = {f"abs({k})": np.abs(x.wide) for k, x in given.items() if x.dtype in dt.COMPLEX}
    failed = np.any([failing(seen, symptom, size) for symptom in symptoms], axis=0)
    judged = failed | _passing(seen, size)
    tiny, huge = (np.full(size, limit, float)[judged] for limit in _range_of(seen))
    return bounds.Sample(
        operands={name: x[judged] for name, x in (_parts(given) | moduli).items()},
        results={name: x[judged] for name, x in _right_answers(seen, size).items()},
        tiny=tiny,
        huge=huge,
        failed=failed[judged],
    )


def _in_all(tables: list[dict[str, Values]]) -> dict[str, Values]:
    shared = (name for name in tables[0] if all(name in table for table in tables))
    return {name: np.concatenate([table[name] for table in tables]) for name in shared}


def _longest_first(failures: list[Observation]) -> list[Observation]:
    """The calls whose elements can be told apart. The longest hold every class of number."""
    usable = [s for s in failures if s.call.pointwise and s.call.repeats == 1 and s.properties.size]
    return sorted(usable, key=lambda s: (s.dtypes in dt.HALF, "+" in s.dtypes, -s.properties.size))


def within(failures: list[Observation], symptoms: list[str]) -> tuple[list[str], float]:
    """The bounds on the elements that have any of the symptoms, and the share within that fail.

    They are from the first call of each spelling and dtype, as a scalar may stand on either side.
    """
    usable = _longest_first(failures)
    failures = [seen for seen in usable if seen.dtypes not in dt.HALF] or usable
    calls = {(seen.call.source, seen.dtypes): seen for seen in reversed(failures)}
    chosen = list(reversed(calls.values()))[:: math.ceil(len(calls) / _MOST_FOR_BOUNDS)]
    operands, results, *vectors = zip(*(_sample(seen, symptoms) for seen in chosen), strict=True)
    whole = bounds.Sample(_in_all([*operands]), _in_all([*results]), *map(np.concatenate, vectors))
    return bounds.of(whole)


def failing(seen: Observation, symptom: str, size: int) -> Values:
    mask = np.zeros(size, bool)
    for violation, own in zip(seen.violations, seen.symptoms, strict=True):
        if own == symptom and violation.miss:
            mask[violation.miss.positions % size] = True
    return mask


def _patterns(parts: dict[str, Values], failed: Values) -> set[tuple[int, ...]]:
    """For each failing element: whether each part of each operand is NaN, infinite or zero."""
    own = (values[failed] for values in parts.values())
    codes = [np.select([np.isnan(p), np.isinf(p), p == 0], [1, 2, 3]).tolist() for p in own]
    return set(zip(*codes, strict=True))


def _cover(members: dict[str, Values], failed: Values) -> list[str]:
    """The classes that hold all failing elements, those that fail most reliably first."""
    shares = {name: failed[mask].mean() for name, mask in members.items() if (mask & failed).any()}
    chosen, left = [], failed
    for name in sorted(shares, key=lambda name: -shares[name]):
        if (members[name] & left).any():
            chosen.append(name)
            left = left & ~members[name]
    if left.any():
        return []
    for name in reversed(chosen):
        others = [members[other] for other in chosen if other != name]
        if others and np.any(others, axis=0)[failed].all():
            chosen.remove(name)
    return [name for name in _CLASSES if name in chosen]


def of(failures: list[Observation], symptom: str) -> Elements:
    columns: dict[str, list[Values]] = {name: [] for name in (*_CLASSES, "failed")}
    patterns: set[tuple[int, ...]] = set()
    for seen in _longest_first(failures)[:_MOST_CALLS]:
        if operands := _operands(seen):
            failed = failing(seen, symptom, next(iter(operands.values())).size)
            masks = [classes.masks(x) for x in operands.values()]
            for name in _CLASSES:
                own = [mask[name] for mask in masks if name in mask]
                columns[name].append(np.any([np.zeros_like(failed), *own], axis=0))
            columns["failed"].append(failed)
            patterns |= _patterns(_parts(operands), failed)
    if not patterns:
        return Elements([], widespread=False, fingerprint="")
    members = {name: np.concatenate(parts) for name, parts in columns.items()}
    failed = members.pop("failed")
    chosen = _cover(members, failed)
    among = np.any([members[name] for name in chosen], axis=0) if chosen else np.ones_like(failed)
    if among.all():  # Nothing is known of other numbers.
        chosen = [name for name in chosen if name in classes.SPECIAL]
    # Two functions of one real number may well go wrong for the same special value by chance.
    special = any(map(any, patterns)) and bool(chosen) and sum(map(len, patterns)) > 1
    found, share = within(failures, [symptom])
    return Elements(
        classes=chosen,
        widespread=bool(failed[among].mean() >= _WIDESPREAD),
        fingerprint=f"{zlib.crc32(repr(sorted(patterns)).encode()):08x}" if special else "",
        bounds=tuple(found),
        share=share,
    )

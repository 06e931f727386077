"""Which numbers an elementwise function gets wrong."""

import math
import zlib
from collections import defaultdict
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
            found[name] = array(leaf, "complex128" if type(leaf) is complex else "float64")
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


def _bounds(failures: list[Observation], symptom: str) -> tuple[list[str], float]:
    """From the first call of each spelling and dtype, as a scalar may stand on either side."""
    calls = {(seen.call.source, seen.dtypes): seen for seen in reversed(failures)}
    chosen = list(reversed(calls.values()))
    columns: dict[str, list[Values]] = defaultdict(list)
    verdicts = []
    for seen in chosen[:: math.ceil(len(chosen) / _MOST_FOR_BOUNDS)]:
        size, given = math.prod(result_shape(seen.call.program)), _operands(seen)
        moduli = {f"abs({k})": np.abs(x.wide) for k, x in given.items() if x.dtype in dt.COMPLEX}
        failed = failing(seen, symptom, size)
        judged = failed | _passing(seen, size)
        verdicts.append(failed[judged])
        for name, values in (_parts(given) | moduli | _right_answers(seen, size)).items():
            columns[name].append(values[judged])
    whole = {
        name: np.concatenate(own) for name, own in columns.items() if len(own) == len(verdicts)
    }
    operands = {name: values for name, values in whole.items() if not name.startswith("result")}
    failed = np.concatenate(verdicts)
    found, share = bounds.of(operands, failed)
    # An overflow, for one, may depend on nothing but the size of the result.
    return (found, share) if found else bounds.of(whole, failed)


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
    """From the longest calls, which are sweeps that hold every class of number."""

    def preference(seen: Observation) -> tuple[object, ...]:
        return seen.dtypes in dt.HALF, "+" in seen.dtypes, -seen.properties.size

    usable = [s for s in failures if s.call.pointwise and s.call.repeats == 1 and s.properties.size]
    columns: dict[str, list[Values]] = {name: [] for name in (*_CLASSES, "failed")}
    patterns: set[tuple[int, ...]] = set()
    usable.sort(key=preference)
    for seen in usable[:_MOST_CALLS]:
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
    within, share = _bounds([s for s in usable if s.dtypes not in dt.HALF] or usable, symptom)
    return Elements(
        classes=chosen,
        widespread=bool(failed[among].mean() >= _WIDESPREAD),
        fingerprint=f"{zlib.crc32(repr(sorted(patterns)).encode()):08x}" if special else "",
        bounds=tuple(within),
        share=share,
    )

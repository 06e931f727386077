"""Which numbers an elementwise function gets wrong."""

import zlib
from typing import NamedTuple

import numpy as np

from xcompat.fuzzing.edits import arguments_of
from xcompat.inputs import classes
from xcompat.inputs.arrays import Array, array
from xcompat.inputs.floats import Values
from xcompat.program.model import Variable
from xcompat.runner.triage.observations import Observation
from xcompat.standard import dtypes as dt

_CLASSES = (*classes.SPECIAL, "zero", "tie", "negative")
_MOST_CALLS = 6
#: A fault is widespread if it hits this share of the numbers in its classes.
_WIDESPREAD = 0.5


class Elements(NamedTuple):
    """Each failing element is in one of ``classes``; if there are none, ordinary ones fail too."""

    classes: list[str]
    widespread: bool
    fingerprint: str


def _operands(seen: Observation) -> list[Array]:
    """The operands of each element of the result, as vectors."""
    call = seen.call
    step = call.program.only_step
    if step is None:
        return []
    shape = np.broadcast_shapes(*(x.shape for x in call.inputs.values()))
    found = []
    for leaf in arguments_of(step):
        if isinstance(leaf, Variable):
            found.append(call.inputs[leaf.name])
        elif type(leaf) in (float, complex):
            found.append(array(leaf, "complex128" if type(leaf) is complex else "float64"))
    return [Array(np.broadcast_to(x.values, shape).reshape(-1), x.dtype) for x in found]


def failing(seen: Observation, symptom: str, size: int) -> Values:
    mask = np.zeros(size, bool)
    for violation, own in zip(seen.violations, seen.symptoms, strict=True):
        if own == symptom and violation.miss:
            mask[violation.miss.positions % size] = True
    return mask


def _patterns(operands: list[Array], failed: Values) -> set[tuple[int, ...]]:
    """For each failing element: whether each part of each operand is NaN, infinite or zero."""
    parts = []
    for x in operands:
        values = x.wide[failed]
        parts += [values.real, values.imag] if x.dtype in dt.COMPLEX else [values]
    codes = [np.select([np.isnan(p), np.isinf(p), p == 0], [1, 2, 3]).tolist() for p in parts]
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
    for seen in sorted(usable, key=preference)[:_MOST_CALLS]:
        if operands := _operands(seen):
            failed = failing(seen, symptom, operands[0].size)
            masks = [classes.masks(x) for x in operands]
            for name in _CLASSES:
                own = [mask[name] for mask in masks if name in mask]
                columns[name].append(np.any([np.zeros_like(failed), *own], axis=0))
            columns["failed"].append(failed)
            patterns |= _patterns(operands, failed)
    if not patterns:
        return Elements([], widespread=False, fingerprint="")
    members = {name: np.concatenate(parts) for name, parts in columns.items()}
    failed = members.pop("failed")
    chosen = _cover(members, failed)
    among = np.any([members[name] for name in chosen], axis=0) if chosen else np.ones_like(failed)
    if among.all():  # Nothing is known of other numbers.
        chosen = [name for name in chosen if name in classes.SPECIAL]
    special = any(map(any, patterns)) and bool(chosen)
    return Elements(
        classes=chosen,
        widespread=bool(failed[among].mean() >= _WIDESPREAD),
        fingerprint=f"{zlib.crc32(repr(sorted(patterns)).encode()):08x}" if special else "",
    )

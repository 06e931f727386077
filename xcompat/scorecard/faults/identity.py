"""A fault's id, and whether the faults of two runs are the same."""

import re
import zlib
from collections.abc import Iterator

from xcompat.scorecard.faults import search, symptoms
from xcompat.scorecard.faults.matching import class_of
from xcompat.scorecard.faults.symptoms import MANY_FUNCTIONS
from xcompat.scorecard.faults.traits import (
    canonical,
    condition_on,
    form,
    is_about_a_dtype,
    kinds_of,
    stage_of,
)
from xcompat.scorecard.model import Fault, Trigger


def _slug(text: str) -> str:
    words = re.findall(r"[a-z0-9]+", re.sub(r"^raises (\w+).*", r"\1", text).lower())
    return "-".join(word for word in words if word not in ("for", "of", "its"))[:40]


def _id(target: str, words: str, *identity: object) -> str:
    return f"{target}/fault/{words}-{zlib.crc32(repr(identity).encode()) >> 12:05x}"


def _ids(target: str, trigger: Trigger) -> list[str]:
    """The ids that a trigger can give its fault, from the most general to the most particular."""
    family, function = symptoms.family(trigger.symptom), canonical(trigger.function)
    own = [] if is_about_a_dtype(trigger) else sorted(form(trigger))
    identity = stage_of(trigger), family, own
    named = f"{_slug(function)}-{_slug(family)}"
    return [
        _id(target, _slug(" ".join([_slug(family), *map(class_of, own)])), *identity),
        _id(target, named, *identity, function),
        _id(target, named, *identity, function, kinds_of(trigger), condition_on(trigger, "values")),
    ]


def ids(target: str, groups: list[list[Trigger]]) -> list[str]:
    """For each group, an id that no other has. One of few functions is named after the first."""
    offered = []
    for triggers in groups:
        functions = {canonical(trigger.function) for trigger in triggers}
        is_general = len(functions) >= MANY_FUNCTIONS or is_about_a_dtype(triggers[0])
        offered.append(_ids(target, triggers[0])[0 if is_general else 1 :])
    taken: dict[str, int] = {}
    for at in sorted(range(len(groups)), key=lambda at: -len(groups[at])):
        spare = f"{offered[at][-1]}.{at}"
        taken[next((name for name in offered[at] if name not in taken), spare)] = at
    return sorted(taken, key=taken.__getitem__)


def ids_of(fault: Fault) -> set[str]:
    """Its id, and each that it could have in a run of more or fewer functions."""
    return {fault.id, *(name for t in fault.triggers for name in _ids(fault.target, t))}


def _checks(fault: Fault, function: str) -> Iterator[tuple[str, str]]:
    for trigger in fault.triggers:
        if trigger.function == function:
            family = symptoms.family(trigger.symptom).partition(":")[0]
            yield from ((family, name.partition("/")[2]) for name in trigger.results)


def same_fault(a: Fault, b: Fault) -> bool:
    """Whether the faults of two runs, versions or modes make some check fail in the same way."""
    if not (a.triggers and b.triggers):
        return a.id == b.id or (bool(a.kind) and (search.explains(a, b) or search.explains(b, a)))
    shared = set(a.functions).intersection(b.functions)
    return any(not set(_checks(a, name)).isdisjoint(_checks(b, name)) for name in shared)

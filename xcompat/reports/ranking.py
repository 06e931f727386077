"""Which faults a summary shows, and in which order."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from xcompat.scorecard.faults import symptoms
from xcompat.scorecard.faults.identity import same_fault
from xcompat.scorecard.model import FIGURES, LEVELS, Fault, Figure, Scorecard
from xcompat.standard.dtypes import COMPLEX


class Entry(NamedTuple):
    """A fault, and each target of its library that has it. The fault's own target is the first."""

    fault: Fault
    targets: list[str]
    library: str
    #: The fault as each of the targets has it.
    faults: list[Fault]


def _shares(entry: Entry, fault: Fault) -> bool:
    """A fault with another owner needs another fix, though it may fail the same checks."""
    if entry.fault.owner != fault.owner:
        return False
    same_id = entry.fault.id.partition("/")[2] == fault.id.partition("/")[2]
    return same_id or same_fault(entry.fault, fault)


def entries(card: Scorecard) -> list[Entry]:
    """Each fault once, however many modes and devices of a library share it."""
    by_target: dict[str, list[Fault]] = defaultdict(list)
    for fault in card.faults:
        by_target[fault.target].append(fault)
    found: list[Entry] = []
    by_function: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    # The plainest target of a library stands for the others.
    for target in sorted(card.targets, key=lambda t: (t.parts.mode != "eager", t.parts.native)):
        library = target.parts.family
        for fault in by_target[target.name]:
            near = {e.fault.id: e for name in fault.functions for e in by_function[library, name]}
            same = (e for e in near.values() if target.name not in e.targets and _shares(e, fault))
            if entry := next(same, None):
                entry.targets.append(target.name)
                entry.faults.append(fault)
                continue
            found.append(Entry(fault, [target.name], library, [fault]))
            for name in fault.functions:
                by_function[library, name].append(found[-1])
    return found


def _in_turns(ordered: Iterable[Entry]) -> list[Entry]:
    """Level by level, libraries take turns, so that one with many faults leaves room for others."""
    turns = Counter[tuple[str, str]]()

    def rank(entry: Entry) -> tuple[int, int]:
        turns[entry.library, entry.fault.level] += 1
        return LEVELS.index(entry.fault.level), turns[entry.library, entry.fault.level]

    return sorted(ordered, key=rank)


def _mildness(fault: Fault) -> int:
    """0 for a wrong value, 1 for a wrong dtype or the like, 2 for what few programs will notice."""
    example = fault.example
    found = {trigger.symptom for trigger in fault.triggers if trigger.level == fault.level}
    if fault.status == "inaccurate" or found == {symptoms.WRONG_ZERO}:
        return 2
    if example is None or example.check != "value":
        return 1
    given = (number for x in example.inputs if x.dtype in COMPLEX for number in x.pattern)
    is_complex_special_case = any("nan" in number or "inf" in number for number in given)
    return 2 if is_complex_special_case or symptoms.is_misrounded(example) else 0


def silent(found: list[Entry]) -> list[Entry]:
    """The faults that give a wrong answer with no warning, wrong values first."""
    own = _in_turns(sorted((e for e in found if e.fault.silent), key=lambda e: _mildness(e.fault)))
    return sorted(own, key=lambda e: (LEVELS.index(e.fault.level), _mildness(e.fault)))


def gain(fault: Fault) -> tuple[Figure, float]:
    """The figure that a fix does most for, with the score before any other, and by how much."""
    if fault.points:
        return "must", fault.points
    gains = ((name, fault.gains.get(name, 0.0)) for name in FIGURES if name != "supported")
    return next(((name, points) for name, points in gains if points), ("must", 0.0))


def _worth(entry: Entry) -> tuple[bool, int, float]:
    figure, points = gain(entry.fault)
    return not points, FIGURES.index(figure), -points


def to_do(found: list[Entry], count: int | None = None) -> list[Entry]:
    """The faults by the points that a fix gains. If only ``count`` fit, each library has some."""
    return sorted(_in_turns(sorted(found, key=_worth))[:count], key=_worth)

"""Makes the faults of a run from its results and their triggers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from xcompat.scorecard.coverage import by_target
from xcompat.scorecard.faults import grouping, identity, symptoms, titles
from xcompat.scorecard.faults.rules import rule
from xcompat.scorecard.model import (
    FAILURES,
    LEVELS,
    WRAPPER,
    Fault,
    Figure,
    Result,
    Scorecard,
    Suite,
    Target,
    Trigger,
)
from xcompat.scorecard.scores import worth
from xcompat.standard.names import link


def _dtypes(result: Result) -> str:
    return "+".join(sorted(result.dtypes))


def _of_symptom(
    target: Target, symptom: str, failed: list[Result], results: list[Result]
) -> Iterator[Trigger]:
    failing = set(map(_dtypes, failed))
    passing = {_dtypes(r) for r in results if r.status == "pass" and r.dtypes} - failing
    culprits = symptoms.culprits(failing, passing)

    def culprit(result: Result) -> str:
        return result.lacks if result.status == "missing" else culprits.get(_dtypes(result), "")

    plainest_first = sorted(failed, key=lambda r: (LEVELS.index(r.level), len(r.dtypes)))
    for name, part in symptoms.by_kernel(symptom, plainest_first, culprit).items():
        first = part[0]
        yield Trigger(
            function=first.function,
            symptom=name,
            owner=next(iter(target.versions), target.parts.family),
            level=first.level,
            status=first.status,
            results=[result.id for result in part],
            conditions=symptoms.dtype_condition(set(map(culprit, part)) - {""}),
            reason=first.reason,
            example=first.example,
            section=first.section,
            untested=True,
        )


def _from_results(target: Target, results: list[Result], known: set[str]) -> Iterator[Trigger]:
    """Triggers for the failures that no experiment was made on. They tell only the dtypes."""
    failed: dict[tuple[str, str], list[Result]] = defaultdict(list)
    for result in results:
        if result.failed and result.id not in known:
            failed[result.function, symptoms.symptom(result.status, result.cause)].append(result)
    by_function: dict[str, list[Result]] = defaultdict(list)
    for result in results if failed else ():
        by_function[result.function].append(result)
    for (function, symptom), own in failed.items():
        yield from _of_symptom(target, symptom, own, by_function[function])


def _fault(name: str, target: Target, suite: Suite, triggers: list[Trigger]) -> Fault:
    first = triggers[0]
    leading = [trigger for trigger in triggers if trigger.level == first.level]
    # If the library has the fault in one function, a wrapper has it from there in the others.
    owners = Counter(trigger.owner for trigger in leading)
    owner = max(owners, key=lambda name: (name != WRAPPER, owners[name]))
    shown = next(trigger for trigger in leading if trigger.owner == owner)
    return Fault(
        id=name,
        target=target.name,
        title=titles.title(triggers),
        trigger=titles.trigger_words(triggers),
        owner=owner,
        level=first.level,
        status=min((trigger.status for trigger in triggers), key=FAILURES.index),
        points=0.0,
        functions=sorted({trigger.function for trigger in triggers}),
        results=list(dict.fromkeys(name for t in (shown, *triggers) for name in t.results)),
        rule=rule(shown.function, shown.level, shown.section, shown.example),
        link=link(shown.function, shown.section, suite.api_version) or "",
        reason=shown.reason,
        example=shown.example,
        triggers=triggers,
    )


def _add_gains(faults: list[Fault], results: list[Result], target: Target) -> None:
    """A result that has two faults passes only when both are fixed, so it counts for neither."""
    holders = Counter(name for fault in faults for name in fault.results)
    worth_of = worth(results, target.supported_dtypes)
    for fault in faults:
        gains: dict[Figure, float] = defaultdict(float)
        for name in fault.results:
            for figure, points in worth_of.get(name, ()) if holders[name] == 1 else ():
                gains[figure] += points
        fault.gains = {figure: round(points, 3) for figure, points in gains.items()}
        fault.points = fault.gains.get("must", 0.0)


def importance(fault: Fault) -> tuple[object, ...]:
    """What the standard requires first, silent faults before the others, and then by points."""
    return LEVELS.index(fault.level), not fault.silent, -fault.points, fault.id


def _of_target(
    target: Target, suite: Suite, results: list[Result], triggers: Iterable[Trigger]
) -> list[Fault]:
    failed = {result.id for result in results if result.failed}
    tested = (t for t in triggers if not t.untested and failed.issuperset(t.results))
    own = {(t.symptom, t.owner, *t.results): t for t in tested}.values()
    known = {name for trigger in own for name in trigger.results}
    groups = grouping.group([*own, *_from_results(target, results, known)])
    names = identity.ids(target.name, groups)
    faults = [_fault(name, target, suite, own) for name, own in zip(names, groups, strict=True)]
    if faults:
        _add_gains(faults, results, target)
    return sorted(faults, key=importance)


def faults_of(card: Scorecard, triggers: Iterable[Trigger] = ()) -> list[Fault]:
    """For each target, its faults, the most important first. Every failed result is in some."""
    results = by_target(card)
    own: dict[str, list[Trigger]] = defaultdict(list)
    for trigger in triggers:
        own[trigger.results[0].partition("/")[0]].append(trigger)
    return [
        fault
        for target in card.targets
        for fault in _of_target(target, card.suite, results[target.name], own[target.name])
    ]

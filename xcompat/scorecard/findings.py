"""Differences between modes, devices and dtypes of one library."""

from collections import defaultdict
from typing import Literal, NamedTuple

from xcompat.scorecard.faults.wording import listing
from xcompat.scorecard.model import Finding, FindingKind, Result, Target
from xcompat.standard.dtypes import ALL, FLOATING, INTEGER
from xcompat.targets import MODES, TargetName

VERBS = {
    "pass": "works",
    "wrong": "is wrong",
    "inaccurate": "is inaccurate",
    "error": "raises",
    "missing": "is missing",
    "crash": "crashes",
    "timeout": "hangs",
}
_GAPS = ("error", "crash", "timeout")
_TOPICS = 3


def verb(result: Result) -> str:
    """What a judged result does, such as "raises"."""
    return "gives another dtype" if result.cause == "wrong dtype" else VERBS[result.status]


def float32_fix(failures: list[Result]) -> bool | None:
    """Whether computing in float32 and casting back mends them all; None if it was not tried."""
    tried = [result.float32_fix for result in failures if result.float32_fix is not None]
    return all(tried) if tried else None


def workaround(result: Result) -> str:
    if result.float32_fix is None:
        return ""
    if result.float32_fix:
        return "compute in float32 and cast back: that gives the right answer"
    return "none known: computing in float32 and casting back fails too"


def _subject(failures: list[Result], *, with_topics: bool) -> str:
    """Such as "take, uint16". The topics tell two findings of one function and dtypes apart."""
    first = failures[0]
    subject = f"{first.function}, {' with '.join(first.dtypes)}" if first.dtypes else first.function
    if not with_topics:
        return subject
    topics = list(dict.fromkeys(result.topic for result in failures))
    if len(topics) > _TOPICS:
        topics[_TOPICS:] = ["..."]
    return f"{subject} ({', '.join(topics)})"


class _Pattern(NamedTuple):
    """What each target does, and the failures of all the checks for which that is true."""

    verbs: dict[str, str]
    failures: list[Result]


def _patterns(rows: list[list[Result]]) -> list[_Pattern]:
    """Each row is one check on several targets. Rows go together unless they contradict."""
    patterns: list[_Pattern] = []
    for row in sorted(rows, key=len, reverse=True):
        verbs = {result.target: verb(result) for result in row}
        pattern = next((p for p in patterns if verbs.items() <= p.verbs.items()), None)
        if pattern is None:
            patterns.append(pattern := _Pattern(verbs, []))
        pattern.failures.extend(result for result in row if result.failed)
    return patterns


def _mismatches(
    kind: FindingKind,
    sides: dict[str, str],
    preposition: str,
    failures_of: dict[str, list[Result]],
    by_id: dict[str, Result],
) -> list[Finding]:
    """The checks that pass on one of ``sides`` and fail on one, by function, dtypes and pattern."""
    split: dict[tuple[str, tuple[str, ...]], list[list[Result]]] = defaultdict(list)
    failing = {result.key for name in sides for result in failures_of[name]}
    for key in sorted(failing):
        row = [r for name in sides if (r := by_id.get(f"{name}/{key}")) and r.status != "skipped"]
        if any(result.status == "pass" for result in row):
            split[row[0].function, row[0].dtypes].append(row)
    findings = []
    for (function, dtypes), rows in split.items():
        patterns = _patterns(rows)
        for verbs, failures in patterns:
            places: dict[str, list[str]] = defaultdict(list)
            for name in sorted(verbs, key=lambda name: verbs[name] == VERBS["pass"]):
                places[verbs[name]].append(sides[name])
            words = "; ".join(f"{does} {preposition} {listing(at)}" for does, at in places.items())
            findings.append(
                Finding(
                    kind=kind,
                    function=function,
                    dtypes=dtypes,
                    targets=list(verbs),
                    summary=f"{_subject(failures, with_topics=len(patterns) > 1)}: {words}",
                    results=[result.id for result in failures],
                )
            )
    return findings


def _modes_in_order(target: Target) -> tuple[int, str]:
    name = target.parts
    return MODES.index(name.mode) if name.mode in MODES else len(MODES), name.device


def _comparable(targets: list[Target], axis: Literal["mode", "device"]) -> list[dict[str, str]]:
    """Groups of targets that differ in mode or device alone, each as that mode or device by name.

    Between two releases of a library, a difference would say nothing about modes or devices.
    """
    groups: dict[tuple[TargetName, tuple[str, str]], dict[str, str]] = defaultdict(dict)
    for target in sorted(targets, key=_modes_in_order):
        rest = target.parts._replace(**{axis: ""})
        groups[rest, target.release][target.name] = getattr(target.parts, axis)
    return [sides for sides in groups.values() if len(sides) > 1]


def _siblings(dtype: str) -> tuple[str, ...]:
    if dtype in INTEGER:
        return INTEGER
    return FLOATING if dtype in FLOATING else ALL


def _is_gap(result: Result) -> bool:
    return len(result.dtypes) == 1 and (result.status in _GAPS or result.cause == "wrong dtype")


def _twins(result: Result, by_id: dict[str, Result]) -> list[Result]:
    """The same check in the dtypes of the same kind."""
    start, topic = f"{result.target}/{result.function}", result.topic
    ids = [f"{start}/{other}/{topic}" for other in _siblings(result.dtypes[0])]
    return list(filter(None, map(by_id.get, ids)))


def _dtype_gap(checks: list[tuple[Result, list[Result]]]) -> Finding:
    """``checks`` are failures that are alike, each with its twins."""
    failures = [failure for failure, _ in checks]
    twins = [twin for _, own in checks for twin in own]
    passing = {twin.dtypes[0] for twin in twins if twin.status == "pass"}
    always = passing - {twin.dtypes[0] for twin in twins if twin.failed}
    others = listing(sorted(always or passing, key=ALL.index))
    works = "works" if always else "works in part"
    first = failures[0]
    return Finding(
        kind="dtype-gap",
        function=first.function,
        dtypes=first.dtypes,
        targets=[first.target],
        summary=f"{_subject(failures, with_topics=False)}: {verb(first)}; {works} for {others}",
        results=[result.id for result in failures],
        float32_fix=float32_fix(failures),
    )


def _dtype_gaps(failures: list[Result], by_id: dict[str, Result]) -> list[Finding]:
    gaps: dict[tuple[str, str, str], list[tuple[Result, list[Result]]]] = defaultdict(list)
    for result in filter(_is_gap, failures):
        twins = _twins(result, by_id)
        if any(twin.status == "pass" for twin in twins):
            gaps[result.function, result.dtypes[0], verb(result)].append((result, twins))
    return [_dtype_gap(checks) for checks in gaps.values()]


def findings(targets: list[Target], results: list[Result]) -> list[Finding]:
    by_id = {result.id: result for result in results}
    failures: dict[str, list[Result]] = {target.name: [] for target in targets}
    for result in results:
        if result.status != "pass" and result.failed:
            failures[result.target].append(result)
    found = []
    for sides in _comparable(targets, "mode"):
        found += _mismatches("mode-mismatch", sides, "in", failures, by_id)
    for sides in _comparable(targets, "device"):
        found += _mismatches("device-mismatch", sides, "on", failures, by_id)
    for own in failures.values():
        found += _dtype_gaps(own, by_id)
    return found

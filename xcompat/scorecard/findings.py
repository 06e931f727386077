"""Differences between modes, devices and dtypes of one library."""

from collections import Counter, defaultdict
from typing import Literal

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


def _subject(function: str, dtypes: tuple[str, ...]) -> str:
    return f"{function}, {' with '.join(dtypes)}" if dtypes else function


def _mismatches(
    kind: FindingKind,
    sides: dict[str, str],
    preposition: str,
    by_target: dict[str, dict[str, Result]],
) -> list[Finding]:
    """One finding for each function and dtypes that passes on one of ``sides`` and fails on one."""
    split: dict[tuple[str, tuple[str, ...]], list[list[Result]]] = defaultdict(list)
    failing = {key for name in sides for key, result in by_target[name].items() if result.failed}
    for key in sorted(failing):
        row = [r for name in sides if (r := by_target[name].get(key)) and r.status != "skipped"]
        if any(result.status == "pass" for result in row):
            split[row[0].function, row[0].dtypes].append(row)
    findings = []
    for (function, dtypes), rows in split.items():
        patterns = Counter(tuple((r.status, r.target) for r in row) for row in rows)
        places: dict[str, list[str]] = defaultdict(list)
        for status, name in sorted(patterns.most_common(1)[0][0], key=lambda p: p[0] == "pass"):
            places[status].append(sides[name])
        words = "; ".join(f"{VERBS[s]} {preposition} {listing(at)}" for s, at in places.items())
        involved = {result.target for row in rows for result in row}
        findings.append(
            Finding(
                kind=kind,
                function=function,
                dtypes=dtypes,
                targets=[name for name in sides if name in involved],
                summary=f"{_subject(function, dtypes)}: {words}",
                results=[result.id for row in rows for result in row if result.failed],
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


def _dtype_gaps(target: str, results: dict[str, Result]) -> list[Finding]:
    gaps: dict[tuple[str, str], list[Result]] = defaultdict(list)
    working: dict[tuple[str, str], set[str]] = defaultdict(set)
    for result in filter(_is_gap, results.values()):
        function, dtype = result.function, result.dtypes[0]
        topic = result.topic
        twins = (results.get(f"{function}/{other}/{topic}") for other in _siblings(dtype))
        if passing := {twin.dtypes[0] for twin in twins if twin and twin.status == "pass"}:
            gaps[function, dtype].append(result)
            working[function, dtype] |= passing
    findings = []
    for (function, dtype), failures in gaps.items():
        first = failures[0]
        verb = "gives another dtype" if first.status == "wrong" else VERBS[first.status]
        others = listing(sorted(working[function, dtype], key=ALL.index))
        tried = [r.float32_fix for r in failures if r.float32_fix is not None]
        findings.append(
            Finding(
                kind="dtype-gap",
                function=function,
                dtypes=(dtype,),
                targets=[target],
                summary=f"{function}, {dtype}: {verb}; works for {others}",
                results=[result.id for result in failures],
                float32_fix=all(tried) if tried else None,
            )
        )
    return findings


def findings(targets: list[Target], results: list[Result]) -> list[Finding]:
    by_target: dict[str, dict[str, Result]] = {target.name: {} for target in targets}
    for result in results:
        by_target[result.target][result.key] = result
    found = []
    for sides in _comparable(targets, "mode"):
        found += _mismatches("mode-mismatch", sides, "in", by_target)
    for sides in _comparable(targets, "device"):
        found += _mismatches("device-mismatch", sides, "on", by_target)
    for name, own in by_target.items():
        found += _dtype_gaps(name, own)
    return found

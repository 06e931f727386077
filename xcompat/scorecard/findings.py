"""Differences between modes, devices and dtypes of one library."""

from collections import Counter, defaultdict
from collections.abc import Iterable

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


def listing(words: Iterable[str]) -> str:
    """``a, b and c``."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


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
        ids = [result.id for row in rows for result in row if result.failed]
        targets = [name for name in sides if name in involved]
        summary = f"{_subject(function, dtypes)}: {words}"
        findings.append(Finding(kind, function, dtypes, targets, summary, ids))
    return findings


def _along(
    kind: FindingKind,
    axis: str,
    preposition: str,
    targets: list[Target],
    by_target: dict[str, dict[str, Result]],
) -> list[Finding]:
    def rank(name: TargetName) -> tuple[int, str]:
        return MODES.index(name.mode) if name.mode in MODES else len(MODES), name.device

    families: dict[TargetName, dict[str, str]] = defaultdict(dict)
    for name in sorted((target.parts for target in targets), key=rank):
        families[name._replace(**{axis: ""})][str(name)] = getattr(name, axis)
    return [
        finding
        for sides in families.values()
        if len(sides) > 1
        for finding in _mismatches(kind, sides, preposition, by_target)
    ]


def _siblings(dtype: str) -> tuple[str, ...]:
    return INTEGER if dtype in INTEGER else FLOATING if dtype in FLOATING else ALL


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
        fix = all(tried) if tried else None
        summary = f"{function}, {dtype}: {verb}; works for {others}"
        ids = [result.id for result in failures]
        findings.append(Finding("dtype-gap", function, (dtype,), [target], summary, ids, fix))
    return findings


def findings(targets: list[Target], results: list[Result]) -> list[Finding]:
    by_target: dict[str, dict[str, Result]] = {target.name: {} for target in targets}
    for result in results:
        by_target[result.target][result.key] = result
    return [
        *_along("mode-mismatch", "mode", "in", targets, by_target),
        *_along("device-mismatch", "device", "on", targets, by_target),
        *(gap for name, own in by_target.items() for gap in _dtype_gaps(name, own)),
    ]

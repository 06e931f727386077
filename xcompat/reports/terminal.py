"""The scorecard as lines for a terminal."""

import textwrap
from collections import defaultdict

from xcompat.reports import checks, faults, formatting, versions
from xcompat.reports.analysis import Analysis
from xcompat.reports.fault_lists import FaultLists
from xcompat.reports.formatting import short
from xcompat.reports.tables import table
from xcompat.scorecard.model import FIGURES, Finding, Scorecard, Target
from xcompat.targets import BUILT_IN

#: How many lines of each kind keep the summary to about one screen.
_DETAILED, _TO_DO, _MISMATCHES, _CHANGES = 4, 5, 3, 3
#: In a terminal that is narrower, many titles and examples take two lines.
_WIDE = 100
#: The columns that give way in a narrow terminal, the least needed first.
_OPTIONAL = ("version", "claims", "extra", "fft", "linalg", "should", "supported")
_LEGEND = "must: the core standard. supported: only the dtypes and features that it has."


def _must_failures(target: Target) -> str:
    must = target.scores.get("must")
    return f"{must.failed:,} of {must.failed + must.passed:,}" if must else "-"


def _wrapper(target: Target) -> str:
    if target.unavailable:
        return ""
    return "compat" if target.wrapped else "alone"


def _score_table(card: Scorecard, width: int) -> list[str]:
    """The widest form of the table that fits."""
    targets = card.targets
    columns: dict[str, list[str]] = {
        "target": [target.name for target in targets],
        "version": [next(iter(target.versions.values()), "") for target in targets],
        "tested": [_wrapper(target) for target in targets],
        "claims": [formatting.claim(target) for target in targets],
    }
    for name in FIGURES:
        columns[name] = [formatting.percent(target, name) for target in targets]
    counts = [formatting.fault_counts(target, card.faults) for target in targets]
    columns["faults"] = [total for total, _ in counts]
    columns["silent"] = [silent for _, silent in counts]
    columns["must failures"] = [_must_failures(target) for target in targets]

    def render() -> list[str]:
        rows = [list(columns), *zip(*columns.values(), strict=True)]
        return table(rows, right=range(list(columns).index("must"), len(columns)))

    def fits() -> bool:
        return max(map(len, render())) <= width

    if not fits():
        del columns["must failures"]
    if not fits():
        columns["target"] = [short(target.name) for target in targets]
    for optional in _OPTIONAL:
        if not fits():
            del columns[optional]
    return render()


def _notes(targets: list[Target]) -> list[str]:
    notes = [_LEGEND]
    if any(target.wrapped for target in targets):
        notes.append("compat: the library with array-api-compat.")
    partial: dict[str, list[str]] = defaultdict(list)
    for target in targets:
        if target.partial:
            partial[target.partial].append(target.name)
        if target.unavailable:
            notes.append(f"{target.name} did not run.")
        if target.origin and target.parts.family not in BUILT_IN:
            copy = (
                "installed copy" if target.origin == "installed" else "copy in the working folder"
            )
            notes.append(f"{target.name}: tested the {copy}.")
        if newer := formatting.newer_standard(target):
            notes.append(f"{target.name}: {newer}.")
    for reason, names in partial.items():
        which = "" if len(names) == len(targets) else f" ({', '.join(names)})"
        notes.append(f"Partial: {reason}{which}")
    return notes


def _scores(card: Scorecard, width: int) -> list[str]:
    lines = [*_score_table(card, width), ""]
    for note in map(formatting.printable, _notes(card.targets)):
        lines += textwrap.wrap(note, max(width, 40), subsequent_indent="  ", break_on_hyphens=False)
    return lines


def mismatches(card: Scorecard) -> list[Finding]:
    """Differences between modes and devices, one for each function first, silent ones leading."""
    found = [finding for finding in card.findings if finding.kind != "dtype-gap"]
    turn: dict[str, int] = defaultdict(int)

    def rank(finding: Finding) -> tuple[int, bool, bool]:
        turn[finding.function] += 1
        loud = not any(verb in finding.summary for verb in ("wrong", "crashes"))
        return turn[finding.function], finding.function.startswith("_"), loud

    return sorted(found, key=rank)


def _differences(card: Scorecard) -> list[str]:
    found = mismatches(card)
    rows = [[f.targets[0].partition(":")[0], f.summary] for f in found[:_MISMATCHES] if f.targets]
    if not rows:
        return []
    heading = f"Differences between modes and devices ({len(rows)} of {len(found):,})"
    return ["", heading, *(f"  {line}" for line in table(rows))]


def scorecard(analysis: Analysis, width: int) -> list[str]:
    card = analysis.card
    if card.suite.check:
        return checks.terminal(card, width)
    if card.suite.search:
        return [formatting.printable(formatting.suite(card)), "", *faults.terminal(card)]
    others = [*versions.terminal(analysis, _CHANGES), *_differences(card)]
    lists = FaultLists(analysis)
    lines = [formatting.suite(card), "", *_scores(card, width)]
    crowded = bool(others) or width < _WIDE
    lines += lists.terminal(width, _DETAILED - 1 if crowded else _DETAILED, _TO_DO)
    lines += [formatting.cut(line, width) for line in others]
    return list(map(formatting.printable, lines))

"""The scorecard as lines for a terminal."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Sequence

from xcompat.reports import faults, formatting
from xcompat.scorecard.causes import NAMED, Cause, causes
from xcompat.scorecard.model import FIGURES, LEVELS, Finding, Scorecard, Target
from xcompat.targets import BUILT_IN

_MISMATCHES, _CAUSES = 6, 12
_LEGEND = (
    "must: the core standard. supported: the same, on the dtypes and features that the library has."
)


def table(rows: Sequence[Sequence[str]], right: Iterable[int] = ()) -> list[str]:
    rows = [[formatting.printable(cell) for cell in row] for row in rows]
    widths, right = [max(map(len, column)) for column in zip(*rows, strict=True)], set(right)
    return [
        "  ".join(
            cell.rjust(width) if i in right else cell.ljust(width)
            for i, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]


def _cut(line: str, width: int) -> str:
    return line if len(line) <= width else line[: width - 3] + "..."


def _must_failures(target: Target) -> str:
    must = target.scores.get("must")
    return f"{must.failed:,} of {must.failed + must.passed:,}" if must else "-"


def _wrapper(target: Target) -> str:
    if target.unavailable:
        return ""
    return "compat" if target.wrapped else "alone"


def _score_table(targets: list[Target], width: int) -> list[str]:
    """The widest form of the table that fits."""
    columns: dict[str, list[str]] = {
        "target": [target.name for target in targets],
        "version": [next(iter(target.versions.values()), "") for target in targets],
        "tested": [_wrapper(target) for target in targets],
        "claims": [formatting.claim(target) for target in targets],
    }
    for name in FIGURES:
        columns[name] = [formatting.percent(target, name) for target in targets]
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
    if not fits():
        del columns["version"]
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
    lines = [*_score_table(card.targets, width), ""]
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


def leading_causes(card: Scorecard, count: int) -> tuple[list[tuple[Cause, list[str]]], int]:
    """The causes that matter most, each with the targets that share it; and how many there are.

    Targets take turns, so that one with many failures does not crowd out the others.
    """
    shared: dict[str, tuple[tuple[int, float], Cause, list[str]]] = {}
    turn: dict[str, int] = defaultdict(int)
    for cause in causes(card.results):
        turn[cause.target] += 1
        rank = LEVELS.index(cause.level), turn[cause.target] ** 2 / cause.weight**0.5
        shared.setdefault(cause.level + headline(cause), (rank, cause, []))[2].append(cause.target)
    ordered = sorted(shared.values(), key=lambda item: item[0])
    return [(cause, targets) for _, cause, targets in ordered[:count]], len(ordered)


def short(target: str) -> str:
    return target.removesuffix(":eager").removesuffix(":cpu")


def headline(cause: Cause) -> str:
    return f"{cause.headline} [newer standard]" if cause.newer_standard else cause.headline


def _cause_row(cause: Cause, targets: list[str]) -> list[str]:
    first, text = cause.results[0], headline(cause)
    if len(cause.functions) > NAMED:
        text += f" ({', '.join(cause.functions)})"
    elif len(cause.functions) == 1 and first.status != "missing":
        text += f" ({first.reason})"
    others = f" +{len(targets) - 1}" if len(targets) > 1 else ""
    return [short(targets[0]) + others, cause.level, text]


def scorecard(card: Scorecard, width: int) -> list[str]:
    if card.suite.search:
        return [formatting.printable(formatting.suite(card)), "", *faults.terminal(card)]
    lines = [formatting.printable(formatting.suite(card)), "", *_scores(card, width)]
    found = mismatches(card)
    if shown := min(len(found), _MISMATCHES):
        lines += ["", f"Differences between modes and devices ({shown} of {len(found):,})"]
        rows = [[f.targets[0].partition(":")[0], f.summary] for f in found[:shown] if f.targets]
        lines += [f"  {line}" for line in table(rows)]
    leading, total = leading_causes(card, _CAUSES - shown)
    if leading:
        rows = [_cause_row(*item) for item in sorted(leading, key=lambda item: item[1])]
        lines += ["", f"Failures by cause ({len(leading)} of {total:,})"]
        lines += [_cut(f"  {line}", width) for line in table(rows)]
    return lines

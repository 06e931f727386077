"""The scorecard, a diff and a baseline's verdict, as lines for a terminal."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from xcompat.reports import formatting
from xcompat.scorecard.baseline import Comparison
from xcompat.scorecard.causes import NAMED, Cause, causes
from xcompat.scorecard.diff import Diff
from xcompat.scorecard.model import LEVELS, Finding, Result, Scorecard

_MISMATCHES, _CAUSES, _LISTED = 6, 12, 40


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


def _scores(card: Scorecard) -> list[str]:
    rows = [["target", "version", *LEVELS, "must failures", ""]]
    for target in card.targets:
        must = target.scores.get("must")
        failures = f"{must.failed:,} of {must.failed + must.passed:,}" if must else "-"
        note = "did not run" if target.unavailable else "partial" * bool(target.partial)
        figures = (formatting.percent(target, level) for level in LEVELS)
        rows.append(
            [target.name, next(iter(target.versions.values()), ""), *figures, failures, note]
        )
    gaps = dict.fromkeys(target.partial for target in card.targets if target.partial)
    return table(rows, right=range(2, 6)) + [
        f"Partial: {formatting.printable(gap)}" for gap in gaps
    ]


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
        shared.setdefault(cause.level + cause.headline, (rank, cause, []))[2].append(cause.target)
    ordered = sorted(shared.values(), key=lambda item: item[0])
    return [(cause, targets) for _, cause, targets in ordered[:count]], len(ordered)


def short(target: str) -> str:
    return target.removesuffix(":eager").removesuffix(":cpu")


def scorecard(card: Scorecard, width: int) -> list[str]:
    lines = [formatting.printable(formatting.suite(card)), "", *_scores(card)]
    found = mismatches(card)
    if shown := min(len(found), _MISMATCHES):
        lines += [
            "",
            f"Differences between modes and devices ({shown} of {len(found):,})",
        ]
        rows = [
            [f.targets[0].partition(":")[0], f.summary] for f in found[:_MISMATCHES] if f.targets
        ]
        lines += [f"  {line}" for line in table(rows)]
    leading, total = leading_causes(card, _CAUSES - shown)
    if leading:
        rows = []
        for cause, targets in sorted(leading, key=lambda item: item[1]):
            first = cause.results[0]
            detail = first.reason if len(cause.functions) == 1 else ", ".join(cause.functions)
            others = f" +{len(targets) - 1}" * (len(targets) > 1)
            note = f" ({detail})" * (
                len(cause.functions) > NAMED
                or (len(cause.functions) == 1 and first.status != "missing")
            )
            rows.append([short(targets[0]) + others, cause.level, cause.headline + note])
        lines += ["", f"Failures by cause ({len(leading)} of {total:,})"]
        lines += [_cut(f"  {line}", width) for line in table(rows)]
    return lines


def _grouped(title: str, results: list[Result], limit: int | None = None) -> list[str]:
    """A line for each target, function and dtypes."""
    groups: dict[tuple[str, str, str], list[Result]] = defaultdict(list)
    for result in results:
        groups[result.target, result.function, "+".join(result.dtypes)].append(result)
    rows = [
        [*key, f"{', '.join(r.topic for r in own)}: {own[0].reason}".removesuffix(": ")]
        for key, own in list(groups.items())[:limit]
    ]
    more = [f"  and {len(groups) - len(rows):,} more"] * (len(groups) > len(rows))
    lines = ["  " + formatting.printable(" ".join(filter(None, row))) for row in rows]
    return (
        [f"{title} ({formatting.plural(len(results), 'result')})", *lines, *more, ""]
        if rows
        else []
    )


def diff(found: Diff) -> list[str]:
    lines = [f"Note: {formatting.printable(note)}" for note in found.notes]
    if found.environment:
        lines += [
            "Environment",
            *(f"  {formatting.printable(line)}" for line in found.environment),
            "",
        ]
    lines += _grouped("Broke", found.broke)
    lines += _grouped("Fixed", found.fixed)
    lines += _grouped("Fails in another way", found.changed)
    lines += _grouped("Failed before, skipped or absent now: no fix", found.unjudged, _LISTED)
    return [*lines, f"{len(found.fixed):,} fixed, {len(found.broke):,} broke."]


def baseline(change: Comparison) -> list[str]:
    lines = ["", *_grouped("New failures", change.new, _LISTED)]
    lines += _grouped("Known failures that now pass", change.fixed)
    if change.unjudged:
        count = formatting.plural(len(change.unjudged), "known failure")
        example = formatting.printable(change.unjudged[0])
        lines.append(f"{count} skipped or not run, which is no fix (such as {example}).")
    new = formatting.plural(len(change.new), "new failure")
    return [*lines, f"Against the baseline: {new}, {len(change.fixed):,} now passing."]

"""The verdict of a gate or a diff, as lines for a terminal."""

from collections import defaultdict

from xcompat.reports import formatting
from xcompat.scorecard.gates.changes import Change
from xcompat.scorecard.gates.comparison import Comparison
from xcompat.scorecard.model import Result

#: The most lines under one heading. One broken transfer can lose thousands of passes.
_LISTED = 40


def _describe(results: list[Result]) -> str:
    """Results of one target, function and dtypes, with the reason for the first."""
    first = results[0]
    topics = ", ".join(result.topic for result in results)
    line = " ".join(filter(None, (first.target, first.function, "+".join(first.dtypes), topics)))
    if first.failures:
        line += f" [{', '.join(failure.signature for failure in first.failures)}]"
    return f"{line}: {first.reason}" if first.reason else line


def _section(change: Change, results: list[Result], limit: int | None) -> list[str]:
    groups: dict[tuple[str, str, tuple[str, ...]], list[Result]] = defaultdict(list)
    for result in results:
        groups[result.target, result.function, result.dtypes].append(result)
    lines = [f"  {_describe(group)}" for group in list(groups.values())[:limit]]
    if len(groups) > len(lines):
        lines.append(f"  and {len(groups) - len(lines):,} more")
    return [f"{change.value} ({formatting.plural(len(results), 'result')})", *lines, ""]


def _summary(found: Comparison) -> str:
    summary = f"{len(found.results[Change.FIXED]):,} fixed, {found.regressions:,} broke"
    if newly_checked := found.results[Change.NEWLY_CHECKED]:
        summary += f", {len(newly_checked):,} newly checked"
    return f"{summary}; not everything was checked." if found.gaps else f"{summary}."


def verdict(found: Comparison, *, in_full: tuple[Change, ...] = ()) -> list[str]:
    """Each kind of change under its heading. Long lists are cut, but for the kinds ``in_full``."""
    lines = [f"Note: {note}" for note in found.notes]
    if found.environment:
        lines += ["Environment", *(f"  {line}" for line in found.environment), ""]
    for change in Change:
        if results := found.results[change]:
            lines += _section(change, results, None if change in in_full else _LISTED)
    lines += [f"Not checked: {gap}" for gap in found.gaps]
    return [formatting.printable(line) for line in (*lines, _summary(found))]

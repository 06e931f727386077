"""The faults of a run, for a terminal and in Markdown: the silent ones, and a to-do list."""

import textwrap

from xcompat.reports import formatting, ranking
from xcompat.reports.analysis import Analysis
from xcompat.reports.ranking import Entry
from xcompat.reports.tables import Code, folded_table, table
from xcompat.scorecard.model import Fault

_OPEN_ROWS = 15
_INDENT = " " * 6


def points(fault: Fault) -> str:
    """What a fix gains, such as "+2.31", or "+0.40 linalg" where that is not the score."""
    figure, gain = ranking.gain(fault)
    if not gain:
        return "-"
    number = f"+{gain:.2f}" if gain >= 0.005 else "<0.01"
    return number if figure == "must" else f"{number} {figure}"


def _wrapped(text: str, width: int, first: str, later: str) -> list[str]:
    return textwrap.wrap(
        text,
        max(width, 40),
        initial_indent=first,
        subsequent_indent=later,
        max_lines=2,
        placeholder=" ...",
        break_on_hyphens=False,
    )


def _details(fault: Fault, width: int) -> list[str]:
    """An id is never cut, since it is there to be copied."""
    return [*_wrapped(fault.reason, width, _INDENT, f"{_INDENT}  "), _INDENT + fault.id]


def _heading(words: str, shown: int, total: int) -> list[str]:
    return ["", f"{words} ({shown} of {total:,})" if shown < total else words]


class FaultLists:
    def __init__(self, analysis: Analysis) -> None:
        self._entries = analysis.entries
        self._silent = ranking.silent(self._entries)
        self._brought, self._newer = analysis.brought, analysis.newer_standard

    def _tags(self, entry: Entry) -> list[str]:
        fault = entry.fault
        tags: list[str] = [] if fault.level == "must" else [fault.level]
        if fault.id in self._brought:
            tags.append(f"new in {self._brought[fault.id]}")
        if self._newer.issuperset(fault.results):
            tags.append("newer standard")
        return tags

    def _headline(self, entry: Entry, room: int) -> str:
        """Where there is not room for all, the title gives way to the tags."""
        others = f" +{len(entry.targets) - 1}" if len(entry.targets) > 1 else ""
        text = f"{formatting.short(entry.targets[0])}{others}: {entry.fault.title}"
        tags = "".join(f" [{tag}]" for tag in self._tags(entry))
        return formatting.cut(text, room - len(tags)) + tags

    def terminal(self, width: int, detailed: int, listed: int) -> list[str]:
        """``detailed`` faults get an example and their id, and ``listed`` are on the to-do list."""
        lines = []
        if silent := self._silent[:detailed]:
            lines += _heading("Silently wrong", len(silent), len(self._silent))
        for entry in silent:
            lines += _wrapped(self._headline(entry, 2 * width), width, "  ", "    ")
            lines += _details(entry.fault, width)
        to_do = ranking.to_do(self._entries, listed)
        if not to_do:
            return lines
        lines += _heading("To do, by the points that a fix gains", len(to_do), len(self._entries))
        spare = [entry for entry in to_do if not entry.fault.silent][: detailed - len(silent)]
        gains = table([[points(entry.fault)] for entry in to_do], right=[0])
        for entry, gain in zip(to_do, gains, strict=True):
            lines.append(f"  {gain}  {self._headline(entry, width - len(gain) - 4)}")
            if entry in spare:
                lines += _details(entry.fault, width)
        return lines

    def _cells(self, entry: Entry) -> list[str]:
        tags = "".join(f" [{tag}]" for tag in self._tags(entry))
        targets = ", ".join(map(formatting.short, entry.targets))
        return [targets, entry.fault.title + tags]

    def markdown(self) -> list[str]:
        lines = []
        if self._silent:
            rows = [[*self._cells(e), e.fault.reason, Code(e.fault.id)] for e in self._silent]
            lines += ["", f"### Silently wrong ({len(rows):,})", ""]
            lines += folded_table([["Targets", "Fault", "Example", "Id"], *rows], _OPEN_ROWS)
        if self._entries:
            rows = [
                [points(e.fault), *self._cells(e), e.fault.owner, Code(e.fault.id)]
                for e in ranking.to_do(self._entries)
            ]
            head = ["Points", "Targets", "Fault", "Owner", "Id"]
            lines += ["", f"### To do, by the points that a fix gains ({len(rows):,})", ""]
            lines += folded_table([head, *rows], _OPEN_ROWS, right=range(1))
        return lines

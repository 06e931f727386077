"""The scorecard of `xcompat check` as a table of function, dtype and target, with notes."""

import textwrap
from collections import defaultdict
from dataclasses import dataclass, field

from xcompat.reports import formatting, tables
from xcompat.scorecard.faults.check import blame
from xcompat.scorecard.model import FAILURES, Fault, Result, Scorecard, Target

_PASS, _SKIPPED, _UNJUDGED = "ok", "n/a", "?"
_REASON_LENGTH = 210


@dataclass
class _Note:
    """What some cells have in common: a fault, or a remark on a pass or a skip."""

    number: int
    headline: str
    fault: Fault | None
    targets: dict[str, None] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return f"{', '.join(self.targets)}: {self.headline}"


def _word(results: list[Result]) -> str:
    """The worst that came of a function's examples."""
    if failures := [result.status for result in results if result.failed]:
        return min(failures, key=FAILURES.index)
    if any(result.unjudged for result in results):
        return _UNJUDGED
    return _PASS if any(result.status == "pass" for result in results) else _SKIPPED


class _Table:
    def __init__(self, card: Scorecard) -> None:
        self.targets = [target for target in card.targets if not target.unavailable]
        self.names = [formatting.short(target.name) for target in self.targets]
        self._fault_of = {name: fault for fault in card.faults for name in fault.results}
        self.notes: dict[str, _Note] = {}
        results: dict[tuple[str, str], dict[str, list[Result]]] = {}
        for result in card.results:
            row = results.setdefault((result.function, "+".join(result.dtypes)), defaultdict(list))
            row[result.target].append(result)
        #: By function and dtype, each target's word and the numbers of its notes.
        self.rows = {
            key: [self._cell(results[key][target.name]) for target in self.targets]
            for key in sorted(results, key=lambda key: key[0])
        }

    def _note(self, result: Result) -> int:
        fault = self._fault_of.get(result.id)
        headline = blame(fault) if fault else result.reason
        key = f"{headline} {fault.trigger if fault else ''}"
        note = self.notes.setdefault(key, _Note(len(self.notes) + 1, headline, fault))
        note.targets[formatting.short(result.target)] = None
        return note.number

    def _cell(self, results: list[Result]) -> tuple[str, str]:
        numbers = sorted({self._note(result) for result in results if result.reason})
        return _word(results), f" [{', '.join(map(str, numbers))}]" if numbers else ""

    def totals(self) -> list[str]:
        """For each target, how many functions work in every dtype that they were run in."""
        functions = {function for function, _ in self.rows}
        totals = []
        for at in range(len(self.targets)):
            words = defaultdict(set)
            for (function, _), cells in self.rows.items():
                words[function].add(cells[at][0])
            working = sum(own - {_SKIPPED} == {_PASS} for own in words.values())
            totals.append(f"{working} of {len(functions)}")
        return totals


def _details(fault: Fault) -> list[str]:
    known = fault.known_as and f"It matches the published fault {fault.known_as}"
    reason = textwrap.shorten(fault.reason, _REASON_LENGTH, placeholder=" ...")
    others = len(fault.callers) - 1
    callers = "".join(f"called from {line}" for line in fault.callers[:1])
    callers += f" and {formatting.plural(others, 'other line')}" if others > 0 else ""
    return [text for text in (fault.trigger, callers, reason, known, fault.remedy) if text]


def _about(card: Scorecard, table: _Table) -> str:
    versions = ", ".join(dict.fromkeys(map(formatting.library, table.targets)))
    absent = [f"{target.name} did not run." for target in card.targets if target.unavailable]
    return " ".join([f"Checked by xcompat {card.suite.xcompat} with {versions}.", *absent])


def _wrapped(text: str, width: int, label: str = "") -> list[str]:
    return textwrap.wrap(
        formatting.printable(text),
        max(width, 40),
        initial_indent=label.ljust(5),
        subsequent_indent=" " * 5,
        break_long_words=False,
        break_on_hyphens=False,
    )


def terminal(card: Scorecard, width: int) -> list[str]:
    table = _Table(card)
    rows = [[*key, *map("".join, cells)] for key, cells in table.rows.items()]
    lines = tables.table(
        [["function", "dtype", *table.names], *rows, ["working", "", *table.totals()]]
    )
    for note in table.notes.values():
        lines += ["", *_wrapped(note.text, width, f"[{note.number}] ")]
        for text in _details(note.fault) if note.fault else []:
            lines += _wrapped(text, width)
    return [*lines, "", formatting.printable(_about(card, table))]


def _marked(word: str) -> str:
    if word in (_SKIPPED, _UNJUDGED):
        return word
    return "✅" if word == _PASS else f"⛔ {word}"


def markdown(card: Scorecard) -> list[str]:
    """For a package's own docs, whose readers want to know where, and not how to mend it."""
    table = _Table(card)
    rows = [
        [*key, *(_marked(word) + numbers for word, numbers in cells)]
        for key, cells in table.rows.items()
    ]
    lines = [*tables.markdown_table([["Function", "Dtype", *table.names], *rows]), ""]
    for note in table.notes.values():
        where = f" ({note.fault.trigger.partition(': ')[0]})" if note.fault else ""
        lines.append(f"{note.number}. {formatting.markdown(note.text + where)}")
    return [*lines, *([""] if table.notes else []), formatting.markdown(_about(card, table))]


def no_reproducer(result: Result, target: Target) -> str:
    """Only a library's own wrong call can be shown without the user's code."""
    command = target.runs[0].command if target.runs else "xcompat check"
    return (
        f"{result.id} needs your own code, so it has no stand-alone script; "
        f"to see it again: {command} -k {result.function}"
    )

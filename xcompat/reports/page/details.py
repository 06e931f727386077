"""Why each result fails or is skipped, and its reproducer. Texts recur, so each is stored once."""

import contextlib
from collections.abc import Hashable
from functools import cache
from itertools import islice

import msgspec
from msgspec.structs import replace

from xcompat.reports.page.results import Grid, Numbering
from xcompat.reports.repro import lookup
from xcompat.reports.repro.issue import expectation
from xcompat.reports.repro.safety import Unsafe
from xcompat.reports.repro.script import PREAMBLE, Scripts
from xcompat.scorecard.faults.rules import rule
from xcompat.scorecard.findings import workaround
from xcompat.scorecard.model import Example, Fault, Level, Result, Scorecard, Target
from xcompat.standard.names import link


class _Details:
    """Makes entries. The fields of each kind are in the order that data.js lists."""

    def __init__(self, card: Scorecard) -> None:
        self.texts, self.entries = Numbering(), Numbering()
        self._suite, self._scripts = card.suite, Scripts()
        self._accounts: dict[Hashable, int] = {}
        self._reproducers: dict[Hashable, int] = {}

    def _stored(self, *texts: str) -> int:
        return self.entries[tuple(map(self.texts.__getitem__, texts))]

    def _rule(self, function: str, level: Level, section: str, call: Example | None) -> list[str]:
        """The rule in words, and its link. The standard has none for a user's own function."""
        if self._suite.check:
            return ["", ""]
        page = link(function, section, self._suite.api_version)
        return [rule(function, level, section, call), page or ""]

    def requirement(self, function: str, level: Level, section: str) -> int:
        return self._stored("", *self._rule(function, level, section, None))

    def remark(self, reason: str) -> tuple[int]:
        return (self._stored(reason),)

    def _account(self, result: Result, others: str) -> int:
        example = result.example
        return self._stored(
            result.reason,
            *self._rule(result.function, result.level, result.section, example),
            example.source if example else "",
            expectation(result) if example else "",
            example.got if example else "",
            workaround(result),
            others,
        )

    def _reproducer(self, result: Result, target: Target) -> int:
        if result.example:
            with contextlib.suppress(Unsafe):
                return self._stored(*self._scripts.pieces(result, target))
        return self._stored()

    def failure(self, subject: lookup.Subject) -> tuple[int, int]:
        """What goes wrong, which many targets share, and the script for this target."""
        _, result, target, _ = lookup.without_call(subject)
        call = result.function, result.status, msgspec.msgpack.encode(result.example)
        others = "\n".join(dict.fromkeys([f.reason for f in result.failures if f.reason]))
        what = call, result.level, result.section, result.reason, result.float32_fix, others
        if what not in self._accounts:
            self._accounts[what] = self._account(result, others)
        if (call, target.name) not in self._reproducers:
            self._reproducers[call, target.name] = self._reproducer(result, target)
        return self._accounts[what], self._reproducers[call, target.name]


def details(card: Scorecard, grid: Grid) -> dict[str, object]:
    """An entry is a list of texts. Checks, results and faults refer to entries by number."""
    store = _Details(card)
    requirement, remark = cache(store.requirement), cache(store.remark)
    targets = {target.name: target for target in card.targets}

    def entry(result: Result) -> tuple[int, ...]:
        if not result.failed:
            return remark(result.reason)
        return store.failure(lookup.Subject(result.id, result, targets[result.target], None))

    def fault_entry(fault: Fault) -> tuple[int, ...]:
        own = [replace(first, failures=[]) for first in islice(grid.results_of(fault), 1)]
        subject = lookup.of_fault(replace(card, results=own), fault, targets[fault.target])
        return store.failure(subject)

    columns = grid.columns.values()
    return {
        "checks": [requirement(c.function, c.level, c.section) for c in grid.checks],
        "results": [
            {row: entry(r) for row, r in column.items() if r.reason or r.status != "pass"}
            for column in columns
        ],
        "newerStandard": [[row for row, r in own.items() if r.newer_standard] for own in columns],
        "faults": [fault_entry(fault) for fault in card.faults],
        "preamble": PREAMBLE,
        "entries": list(store.entries),
        "texts": list(store.texts),
    }

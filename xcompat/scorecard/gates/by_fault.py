"""Writes the lines of a baseline that stand for faults, and hands their comments on."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from xcompat.scorecard.coverage import Coverage
from xcompat.scorecard.faults import symptoms
from xcompat.scorecard.faults.identity import ids_of
from xcompat.scorecard.gates.entries import SKIPPED, Key
from xcompat.scorecard.gates.fault_lines import TITLE_MARK, FaultLine, is_missing_function
from xcompat.scorecard.gates.records import (
    Record,
    compact,
    is_listed_skip,
    outcomes_of,
    records_of,
)
from xcompat.scorecard.model import Fault, Result

#: From so many on, the missing functions of a target share one line.
_SHARED_FROM = 3
#: With more lines of faults than this, the least important share lines too.
_MOST_LINES = 85
_SHARED_TITLES = {
    "missing": "functions that are missing",
    "extra": "faults outside the standard",
    "should": "faults in what the standard only recommends",
    "must": "further faults",
}
_SKIP_TITLES = {
    "unsupported": "optional features that the library lacks",
    "unobservable": "answers that the library gives no way to see",
    "unjudged": "calls that could not be judged",
}


@dataclass
class _Group:
    """What one line is to say, and the other names that an earlier line may have had for it."""

    name: str
    title: str
    records: set[Record] = field(default_factory=set)
    ids: set[str] = field(default_factory=set)


def _signatures(result: Result, fault: Fault, holders: list[Fault]) -> tuple[str, ...]:
    """Those of a result's signatures that are not plainly another fault's."""
    if len(holders) == 1:
        return outcomes_of(result)
    own = set()
    for failure in result.failures:
        symptom = symptoms.symptom(failure.status, failure.cause or result.cause)
        claiming = [f for f in holders if any(t.symptom == symptom for t in f.triggers)]
        if not claiming or any(other is fault for other in claiming):
            own.add(failure.signature)
    return tuple(sorted(own)) or outcomes_of(result)


def _shared_lines(faults: list[Fault]) -> list[str]:
    """For each fault, the line that it shares with others; "" if it has its own."""
    lines = ["missing" if is_missing_function(fault) else "" for fault in faults]
    if lines.count("missing") < _SHARED_FROM:
        lines = [""] * len(faults)
    for level in ("extra", "should"):
        if lines.count("") > _MOST_LINES:
            pairs = zip(faults, lines, strict=True)
            lines = [line or (level if fault.level == level else "") for fault, line in pairs]
    alone = [at for at, line in enumerate(lines) if not line]
    for at in alone[_MOST_LINES:]:  # A scorecard lists the most important first.
        lines[at] = "must"
    return lines


class FaultLines:
    """Of one target. ``results`` are all that its runs made, and ``checked`` those that count."""

    def __init__(
        self,
        target: str,
        faults: list[Fault],
        coverage: Coverage,
        results: list[Result],
        checked: dict[Key, Result],
    ) -> None:
        self._target, self._faults = target, faults
        self._coverage, self._checked = coverage, checked
        #: The results that a record stands for, be its topic a name or the wildcard.
        self._matched: dict[Key, set[Key]] = defaultdict(set)
        for key in map(Key.of, results):
            self._matched[key].add(key)
            for dtypes in (key.dtypes, *key.dtypes.split("+")):
                self._matched[key._replace(dtypes=dtypes, topic="*")].add(key)

    def _was_checked(self, key: Key) -> bool:
        matched = self._matched.get(key, set())
        return bool(matched) and self._checked.keys() >= matched and key.is_in(self._coverage)

    def unchecked(self, line: FaultLine) -> FaultLine:
        """The part of a line that the runs do not speak of. A skipped failure is not fixed."""

        def stays(record: Record) -> bool:
            if not self._was_checked(record.key):
                return True
            skipped = (is_listed_skip(self._checked[key]) for key in self._matched[record.key])
            return SKIPPED not in record.outcomes and all(skipped)

        return replace(line, extent=compact(set(filter(stays, records_of(line.extent)))))

    def _shortened(self, records: set[Record]) -> set[Record]:
        """With a wildcard for the topics, wherever all of a dtype's results are alike."""
        left, wide = set(records), set()
        for key, outcomes in sorted(records, key=lambda r: (r.key.dtypes.count("+"), r)):
            every = Record(key._replace(topic="*"), outcomes)
            if Record(key, outcomes) in left and self._was_checked(every.key):
                matched = {Record(other, outcomes) for other in self._matched[every.key]}
                if len(matched) > 1 and matched <= records:
                    wide.add(every)
                    left -= matched
        return left | wide

    def _groups(self, needed: dict[Key, Result]) -> Iterator[_Group]:
        by_id = {result.id: result for result in needed.values()}
        holders: dict[str, list[Fault]] = defaultdict(list)
        for fault in self._faults:
            for name in fault.results:
                holders[name].append(fault)
        shared = {name: _Group(name, title) for name, title in _SHARED_TITLES.items()}
        for fault, line in zip(self._faults, _shared_lines(self._faults), strict=True):
            group = _Group(fault.id.partition("/")[2], fault.title, ids=ids_of(fault))
            for result in filter(None, map(by_id.get, fault.results)):
                signatures = _signatures(result, fault, holders[result.id])
                group.records.add(Record(Key.of(result), signatures))
            if line:
                shared[line].records |= group.records
            else:
                yield group
        yield from shared.values()
        for kind, title in _SKIP_TITLES.items():
            keys = (
                key for key, r in needed.items() if not r.failed and (r.skip or "unjudged") == kind
            )
            yield _Group(f"skipped/{kind}", title, {Record(key, (SKIPPED,)) for key in keys})

    def _heir(self, line: FaultLine, groups: list[_Group]) -> _Group | None:
        """The group that an earlier line was about: by name, or else by most of its results."""
        if named := [group for group in groups if group.name == line.name]:
            return named[0]
        own = {
            Record(key, record.outcomes)
            for record in records_of(line.extent)
            for key in self._matched.get(record.key, ())
        }
        alike = [g for g in groups if line.id in g.ids or not own.isdisjoint(g.records)]
        return max(alike, key=lambda group: len(own & group.records), default=None)

    def lines(
        self, earlier: list[FaultLine], needed: dict[Key, Result]
    ) -> tuple[list[FaultLine], list[FaultLine]]:
        """The lines for the ``needed`` results and for what is unchecked; and those now fixed."""
        groups = [group for group in self._groups(needed) if group.records]
        written = {}
        for group in groups:
            title = TITLE_MARK + " ".join(group.title.replace("#", "").split())
            extent = compact(self._shortened(group.records))
            written[group.name] = FaultLine(self._target, group.name, extent, comment=title)
        kept: list[FaultLine] = []
        fixed: list[FaultLine] = []
        for line in earlier:
            rest, heir = self.unchecked(line), self._heir(line, groups)
            if heir is None:
                (kept if rest.extent else fixed).append(rest)
                continue
            new = written[heir.name]
            new.above = [*new.above, *line.above]
            new.extent = compact(records_of([*new.extent, *rest.extent]))
            if not self._coverage.whole and not new.line_number:
                # A run of fewer functions knows less about the fault than the one that named it.
                new.name, new.comment, new.line_number = line.name, line.comment, line.line_number
            elif line.own_comment:
                new.comment += f"  {line.own_comment}"
        return [*kept, *written.values()], fixed

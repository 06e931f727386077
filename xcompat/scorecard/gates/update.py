"""Writes what a scorecard shows into a text baseline, and keeps what it does not speak of."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from xcompat.errors import XcompatError
from xcompat.paths import replace_files
from xcompat.scorecard.coverage import Coverage, by_target, coverages
from xcompat.scorecard.faults.identity import ids_of
from xcompat.scorecard.gates.by_fault import FaultLines
from xcompat.scorecard.gates.changes import REGRESSIONS, classify
from xcompat.scorecard.gates.entries import SKIPPED, Entry, Key
from xcompat.scorecard.gates.fault_lines import FaultLine
from xcompat.scorecard.gates.records import Record, compact, is_listed_skip, outcomes_of
from xcompat.scorecard.gates.text import FIRST_HEADER, HEADER, RevisionLine, TextBaseline, read
from xcompat.scorecard.model import Result, Scorecard
from xcompat.standard.dtypes import HALF
from xcompat.standard.names import EXTENSIONS

#: Seconds to wait for another process that is updating the same file.
_LOCK_TIMEOUT = 60


class Update(NamedTuple):
    """How many lines came and went, and what a reviewer should know."""

    added: int
    removed: int
    notes: list[str]


def _absence_line(
    target: str, lacks: str, results: dict[Key, Result], coverage: Coverage
) -> Entry | None:
    """One line for what an absent 16-bit float or extension skips, and for nothing that passes."""
    line = Entry(
        target=target,
        functions=[f"{lacks}.*" if lacks in EXTENSIONS else "*"],
        dtypes=[lacks if lacks in HALF else "*"],
        topics=["*"],
        outcomes=[SKIPPED],
    )
    matched = [result for key, result in results.items() if line.matches(key)]
    lacking = {result.function for result in matched if result.lacks == lacks}
    passing = {result.function for result in matched if result.status == "pass"}
    if lacking and coverage.whole and not passing:
        return line
    functions = sorted(name for name in lacking - passing if coverage.includes(name))
    return replace(line, functions=functions) if functions else None


class _Updater:
    """Sorts the lines of a baseline, and the results of a scorecard, into a new baseline."""

    def __init__(self, card: Scorecard) -> None:
        self._revision = card.suite.revision
        self._coverage = coverages(card)
        # A run that was cut short says nothing of the results that it did not judge.
        cut_short = {t.name for t in card.targets if any(run.incomplete for run in t.runs)}
        self._results = {
            Key.of(r): r
            for r in card.results
            if r.skip != "excluded" and not (r.unjudged and r.target in cut_short)
        }
        self._faults, results = card.faults, by_target(card)
        self._by_fault = {
            target: FaultLines(
                target,
                [fault for fault in card.faults if fault.target == target],
                coverage,
                results[target],
                self._results,
            )
            for target, coverage in self._coverage.items()
        }
        self._commented: set[Record] = set()
        self._plain: set[Record] = set()
        self.entries: list[Entry] = []
        self.faults: list[FaultLine] = []
        #: Lines with comments, of which nothing is left.
        self.retired: list[Entry | FaultLine] = []
        self.notes: list[str] = []

    def _revised(self, entry: Entry) -> set[Record]:
        """What is left of a line with no wildcard, with today's signatures."""
        records = set()
        failures = tuple(outcome for outcome in entry.outcomes if outcome != SKIPPED)
        for key in entry.named_results():
            result = self._results.get(key)
            if result is None:
                records.add(Record(key, tuple(entry.outcomes)))
            elif result.failed and entry.allows_failure:
                records.add(Record(key, outcomes_of(result)))
            elif is_listed_skip(result):
                if entry.allows_failure:  # A failure that was skipped is not known to be fixed.
                    records.add(Record(key, failures))
                if entry.allows_skip:
                    records.add(Record(key, (SKIPPED,)))
        return records

    def _is_obsolete(self, entry: Entry) -> bool:
        """Whether a line with a wildcard has to go."""
        matched = [result for key, result in self._results.items() if entry.matches(key)]
        excuses_pass = entry.allows_skip and any(result.status == "pass" for result in matched)
        if matched and entry.is_in(coverage := self._coverage[entry.target]):
            return excuses_pass or not (coverage.has_exclusions or any(map(outcomes_of, matched)))
        if excuses_pass:
            self.notes.append(
                f"`{entry}` excuses results that pass now; an update from a whole run narrows it"
            )
        return False

    def carry_over(self, entry: Entry) -> None:
        if entry.has_wildcard:
            lines = [] if self._is_obsolete(entry) else [entry]
        elif entry.above or entry.comment:
            records = self._revised(entry)
            self._commented |= records
            lines = compact(records)
            if lines:
                lines[0].above, lines[0].comment = entry.above, entry.comment
        else:
            self._plain |= self._revised(entry)
            return
        self.entries += lines
        if not lines and (entry.above or entry.comment):
            self.retired.append(entry)

    def _retire(self, line: FaultLine) -> None:
        if line.above or line.own_comment:
            self.retired.append(replace(line, comment=line.own_comment))

    def _is_gone(self, bare: FaultLine) -> bool:
        coverage = self._coverage.get(bare.target)
        if coverage is None or not coverage.whole or coverage.has_exclusions:
            return False
        return not any(bare.id in ids_of(fault) for fault in self._faults)

    def _not_allowed(self, faults: list[FaultLine]) -> dict[Key, Result]:
        """The failures and skips that neither a wildcard nor one of these lines allows."""
        wildcards = [entry for entry in self.entries if entry.has_wildcard]
        baseline = TextBaseline(entries=wildcards, faults=faults).with_faults(self._faults)
        found = {}
        for key, result in self._results.items():
            if (outcomes := outcomes_of(result)) and Record(key, outcomes) not in self._commented:
                known = replace(baseline.known(result, self._revision), lists_skips=True)
                if classify(result, known) in REGRESSIONS:
                    found[key] = result
        return found

    def _add_absences(self, staying: list[FaultLine]) -> None:
        lacking = {(result.target, result.lacks) for result in self._not_allowed(staying).values()}
        for target, lacks in sorted(lacking):
            if lacks in (*HALF, *EXTENSIONS) and (
                line := _absence_line(target, lacks, self._results, self._coverage[target])
            ):
                self.entries.append(line)

    def add_the_rest(self, earlier: list[FaultLine]) -> None:
        """Write by fault all that the lines carried over do not allow."""
        rewritten = [line for line in earlier if line.extent and line.target in self._by_fault]
        for line in (line for line in earlier if line not in rewritten):
            if not line.extent and self._is_gone(line):
                self._retire(line)
            else:
                self.faults.append(line)
        rests = [self._by_fault[line.target].unchecked(line) for line in rewritten]
        staying = [*self.faults, *(rest for rest in rests if rest.extent)]
        self._add_absences(staying)
        needed = self._not_allowed(staying)
        for target, writer in self._by_fault.items():
            lines, fixed = writer.lines(
                [line for line in rewritten if line.target == target],
                {key: result for key, result in needed.items() if key.target == target},
            )
            self.faults += lines
            for line in fixed:
                self._retire(line)
        current = {Record(key, outcomes_of(result)) for key, result in self._results.items()}
        self.entries += compact(self._plain - current - self._commented, join_functions=False)


def _with_comment(text: str, comment: str) -> str:
    return f"{text}  {comment}" if comment else text


def _place(line: Entry | FaultLine) -> str:
    return line.name if isinstance(line, FaultLine) else ",".join(line.functions)


def _render(baseline: TextBaseline, retired: list[Entry | FaultLine]) -> str:
    """The file, by target: its revision line, its other lines by function, and then its faults."""
    blocks = [
        ((line.target, False, "", ""), [*line.above, _with_comment(str(line), line.comment)])
        for line in baseline.revisions.values()
    ]
    for line in (*baseline.lines, *retired):
        if line in retired:
            text = _with_comment(f"# fixed: {line.target} {_place(line)}", line.comment)
        elif isinstance(line, FaultLine):
            text = str(line)
        else:
            text = _with_comment(str(line), line.comment)
        order = (line.target, isinstance(line, FaultLine), _place(line), text)
        blocks.append((order, [*line.above, text]))
    body = [text for _, texts in sorted(blocks) for text in texts]
    head = [*baseline.head, ""] if baseline.head else []
    return "\n".join([*head, *body, *baseline.tail]) + "\n"


def _stamp(baseline: TextBaseline, card: Scorecard) -> None:
    """Record the revision and the standard of each target that ran."""
    suite = card.suite
    for name in [target.name for target in card.targets if not target.unavailable]:
        if (baseline.revision(name) or 0) > suite.revision:
            raise XcompatError(f"the baseline of {name} is from a newer xcompat than these results")
        line = baseline.revisions.setdefault(name, RevisionLine(name, suite.revision, ""))
        line.revision, line.standard = suite.revision, suite.api_version
    # The first header has to stay for as long as it gives some target its revision.
    if all(name in baseline.revisions for name in baseline.targets):
        baseline.head = [HEADER if text == FIRST_HEADER else text for text in baseline.head]


def read_for_update(path: Path) -> TextBaseline:
    """The text baseline at a path, or a new one if there is no file."""
    if not path.exists() and ".json" not in path.suffixes:
        return TextBaseline(
            head=[
                HEADER,
                "# Your comments survive --update-baseline. The titles, after ##, are its own.",
            ]
        )
    baseline = read(path)
    if not isinstance(baseline, TextBaseline):
        raise XcompatError(f"{path} is a scorecard; --update-baseline writes a text file")
    return baseline


def write(path: Path, baseline: TextBaseline, retired: list[Entry | FaultLine]) -> None:
    replace_files({path: _render(baseline, retired).encode()})


def _rewrite(path: Path, card: Scorecard) -> Update:
    old = read_for_update(path)
    updater = _Updater(card)
    for entry in old.entries:
        updater.carry_over(entry)
    updater.add_the_rest(old.faults)
    new = replace(old, entries=updater.entries, faults=updater.faults)
    _stamp(new, card)
    write(path, new, updater.retired)
    before, after = (set(map(str, side.lines)) for side in (old, new))
    return Update(added=len(after - before), removed=len(before - after), notes=updater.notes)


@contextlib.contextmanager
def locked(path: Path, card: Scorecard) -> Iterator[Path]:
    """The file, under a lock, so that shards that finish together keep each other's lines."""
    import filelock

    if card.problems:
        raise XcompatError(f"{path} was not updated, since there were errors in the cases")
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    # A soft lock works on a network file system too, and leaves no file in the user's repository.
    lock = path.with_name(f".{path.name}.lock")
    try:
        with filelock.SoftFileLock(lock, timeout=_LOCK_TIMEOUT):
            yield path
    except filelock.Timeout as error:
        raise XcompatError(f"{path} is locked; if no update is running, delete {lock}") from error


def update(path: Path, card: Scorecard) -> Update:
    """Bring a text baseline up to date with a scorecard."""
    with locked(path, card) as resolved:
        return _rewrite(resolved, card)

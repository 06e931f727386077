"""A text baseline, which people review and comment, and the reading of either kind."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from xcompat.errors import XcompatError
from xcompat.scorecard import files
from xcompat.scorecard.gates.entries import Entry, Key, parse_entry
from xcompat.scorecard.gates.fault_lines import FaultLine, known_by_id, parse_fault_line
from xcompat.scorecard.gates.known import Known, ScorecardBaseline
from xcompat.scorecard.model import REVISION, Fault, Result
from xcompat.targets import parse_target

HEADER = (
    "# Known faults and skips, for xcompat. A line allows the results in its extent, and no others."
)
#: The header that revision 1 wrote. It had no other way to tell its revision.
FIRST_HEADER = "# Known failures, for `xcompat run --baseline`: TARGET FUNCTION DTYPES TOPICS"

_REVISION_LINE = re.compile(
    r"(\S+)\s+revision\s*=\s*([1-9]\d{0,5})(?:\s+standard\s*=\s*(\d{4}\.\d\d))?", re.IGNORECASE
)


@dataclass
class RevisionLine:
    """Says with which checks a target's lines were made, and that its skips are listed."""

    target: str
    revision: int
    standard: str
    above: list[str] = field(default_factory=list)
    comment: str = ""

    def __str__(self) -> str:
        text = f"{self.target} revision={self.revision}"
        return f"{text} standard={self.standard}" if self.standard else text


@dataclass
class TextBaseline:
    """``head`` and ``tail`` are the comments before the first line's own, and after the last."""

    entries: list[Entry] = field(default_factory=list)
    revisions: dict[str, RevisionLine] = field(default_factory=dict)
    head: list[str] = field(default_factory=list)
    tail: list[str] = field(default_factory=list)
    faults: list[FaultLine] = field(default_factory=list)
    #: The ids of the results that a fault's bare id allows; see `with_faults`.
    known_results: frozenset[str] = frozenset()

    @property
    def lines(self) -> list[Entry | FaultLine]:
        return [*self.entries, *self.faults]

    def with_faults(self, faults: list[Fault]) -> "TextBaseline":
        """The baseline for a run that has these faults, which give a bare id its meaning."""
        return replace(self, known_results=known_by_id(self.faults, faults))

    @property
    def targets(self) -> list[str]:
        return list(dict.fromkeys([*self.revisions, *(line.target for line in self.lines)]))

    def standard(self, target: str) -> str:
        """The version of the standard that a target was checked against; "" if unknown."""
        return self.revisions[target].standard if target in self.revisions else ""

    def revision(self, target: str) -> int | None:
        if target in self.revisions:
            return self.revisions[target].revision
        return 1 if FIRST_HEADER in self.head else None

    @cached_property
    def _extents(self) -> list[Entry]:
        return [entry for line in self.faults for entry in line.extent]

    @cached_property
    def _by_key(self) -> dict[Key, list[Entry]]:
        index: dict[Key, list[Entry]] = defaultdict(list)
        for entry in (entry for entry in self.entries if not entry.has_wildcard):
            for key in entry.named_results():
                index[key].append(entry)
        for entry in (entry for entry in self._extents if not entry.has_glob_in_names):
            for key in entry.named_results():
                index[key].append(entry)
        return index

    @cached_property
    def _wildcards(self) -> list[Entry]:
        wide = [entry for entry in self._extents if entry.has_glob_in_names]
        return [*(entry for entry in self.entries if entry.has_wildcard), *wide]

    def known(self, result: Result, revision: int) -> Known:
        """What is known of a result that was made at this revision."""
        key = Key.of(result)
        own_revision = self.revision(result.target) or max(revision, REVISION)
        named = list(self._by_key.get(key, []))
        if result.revision <= own_revision:  # In an extent, "*" is the topics that there were.
            for dtypes in {key.dtypes, *result.dtypes}:
                named += self._by_key.get(key._replace(dtypes=dtypes, topic="*"), [])
        matching = named + [entry for entry in self._wildcards if entry.matches(key)]
        return Known(
            revision=own_revision,
            newly_checked=result.revision > own_revision,
            lists_skips=result.target in self.revisions,
            failed=any(entry.allows_failure for entry in named),
            skipped=any(entry.allows_skip for entry in named),
            allows_any_failure=result.id in self.known_results
            or any(not e.outcomes for e in matching),
            allows_failures=frozenset(s for entry in matching for s in entry.signatures),
            allows_skip=any(entry.allows_skip for entry in matching),
        )


Baseline = TextBaseline | ScorecardBaseline


def _parse_line(text: str, comment: str) -> Entry | FaultLine | RevisionLine:
    if found := _REVISION_LINE.fullmatch(text):
        target = str(parse_target(found[1]))
        return RevisionLine(target, int(found[2]), found[3] or "", comment=comment)
    if re.search(r"\srevision\s*=", text, re.IGNORECASE):
        raise XcompatError("expected TARGET revision=NUMBER standard=YYYY.MM")
    return parse_fault_line(text, comment) or replace(parse_entry(text), comment=comment)


def _add(baseline: TextBaseline, line: Entry | FaultLine | RevisionLine, number: int) -> None:
    if isinstance(line, Entry):
        line.line_number = number
        baseline.entries.append(line)
    elif isinstance(line, FaultLine):
        line.line_number = number
        baseline.faults.append(line)
    elif str(baseline.revisions.setdefault(line.target, line)) != str(line):
        raise XcompatError("the target has another revision line; keep one")


def parse(text: str, name: object) -> TextBaseline:
    baseline, comments, started = TextBaseline(), list[str](), False
    for number, raw in enumerate(text.splitlines(), 1):
        content, mark, comment = raw.strip().partition("#")
        if content:
            try:
                line = _parse_line(content.strip(), mark + comment)
                _add(baseline, line, number)
            except XcompatError as error:
                raise XcompatError(f"{name}, line {number}: {error}: {content[:60]!r}") from error
            line.above = comments
            comments, started = [], True
        elif mark + comment in (HEADER, FIRST_HEADER) or not (mark or started):
            baseline.head += [*comments, mark + comment] if mark else comments
            comments = []
        elif mark:
            comments.append(mark + comment)
    (baseline.tail if started else baseline.head).extend(comments)
    return baseline


def read(path: Path) -> Baseline:
    """Read a text baseline, a scorecard, or the folder that holds a scorecard."""
    path = files.locate(path)
    data = files.read_limited(path)
    if re.match(rb"(\xef\xbb\xbf)?\s*[{\[]", data) or ".json" in path.suffixes:
        return ScorecardBaseline(files.decode(data, path))
    try:
        return parse(data.decode("utf-8-sig"), path)
    except UnicodeDecodeError as error:
        raise XcompatError(
            f"{path} is not UTF-8 text (byte {error.start}); save it as UTF-8"
        ) from error

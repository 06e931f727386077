"""A text baseline, which people review and comment, and the reading of either kind."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from xcompat.errors import XcompatError
from xcompat.scorecard import files
from xcompat.scorecard.gates.entries import Entry, Key, parse_entry
from xcompat.scorecard.gates.known import Known, ScorecardBaseline
from xcompat.scorecard.model import REVISION, Result
from xcompat.targets import parse_target

HEADER = "# Known failures and skips, for xcompat: TARGET FUNCTION DTYPES TOPICS [SIGNATURES]"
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

    @property
    def targets(self) -> list[str]:
        return list(dict.fromkeys([*self.revisions, *(entry.target for entry in self.entries)]))

    def standard(self, target: str) -> str:
        """The version of the standard that a target was checked against; "" if unknown."""
        return self.revisions[target].standard if target in self.revisions else ""

    def revision(self, target: str) -> int | None:
        if target in self.revisions:
            return self.revisions[target].revision
        return 1 if FIRST_HEADER in self.head else None

    @cached_property
    def _by_key(self) -> dict[Key, list[Entry]]:
        index: dict[Key, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            if not entry.has_wildcard:
                for key in entry.named_results():
                    index[key].append(entry)
        return index

    @cached_property
    def _wildcards(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.has_wildcard]

    def known(self, result: Result, revision: int) -> Known:
        """What is known of a result that was made at this revision."""
        key = Key.of(result)
        named = self._by_key.get(key, [])
        matching = named + [entry for entry in self._wildcards if entry.matches(key)]
        own_revision = self.revision(result.target) or max(revision, REVISION)
        return Known(
            revision=own_revision,
            newly_checked=result.revision > own_revision,
            lists_skips=result.target in self.revisions,
            failed=any(entry.allows_failure for entry in named),
            skipped=any(entry.allows_skip for entry in named),
            allows_any_failure=any(not entry.outcomes for entry in matching),
            allows_failures=frozenset(s for entry in matching for s in entry.signatures),
            allows_skip=any(entry.allows_skip for entry in matching),
        )


Baseline = TextBaseline | ScorecardBaseline


def _parse_line(text: str) -> Entry | RevisionLine:
    if found := _REVISION_LINE.fullmatch(text):
        return RevisionLine(str(parse_target(found[1])), int(found[2]), found[3] or "")
    if re.search(r"\srevision\s*=", text, re.IGNORECASE):
        raise XcompatError("expected TARGET revision=NUMBER standard=YYYY.MM")
    return parse_entry(text)


def _add(baseline: TextBaseline, line: Entry | RevisionLine, number: int) -> None:
    if isinstance(line, Entry):
        line.line_number = number
        baseline.entries.append(line)
    elif str(baseline.revisions.setdefault(line.target, line)) != str(line):
        raise XcompatError("the target has another revision line; keep one")


def parse(text: str, name: object) -> TextBaseline:
    baseline, comments, started = TextBaseline(), list[str](), False
    for number, raw in enumerate(text.splitlines(), 1):
        content, mark, comment = raw.strip().partition("#")
        if content:
            try:
                line = _parse_line(content.strip())
                _add(baseline, line, number)
            except XcompatError as error:
                raise XcompatError(f"{name}, line {number}: {error}: {content[:60]!r}") from error
            line.above, line.comment = comments, mark + comment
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

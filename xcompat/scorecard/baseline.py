"""Known failures: an earlier scorecard, or a text file that people review and comment.

A line of the text is ``TARGET FUNCTION DTYPES TOPICS``, the last two as lists with commas. It
stands for every combination of them. A result's id is a valid line too.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from xcompat.errors import XcompatError
from xcompat.paths import replace_files
from xcompat.scorecard import files
from xcompat.scorecard.model import Result, Scorecard
from xcompat.standard.dtypes import ALL, parse_dtype
from xcompat.targets import parse_target

HEADER = [
    "# Known failures, for `xcompat run --baseline`: TARGET FUNCTION DTYPES TOPICS",
    "# Comments survive --update-baseline.",
]
#: The most results that one line may stand for.
_LINE_LIMIT = 100_000


@dataclass
class Line:
    ids: list[str]
    above: list[str] = field(default_factory=list)
    comment: str = ""


class Comparison(NamedTuple):
    """New failures; known ones that now pass; and known ones that were not judged this time."""

    new: list[Result]
    fixed: list[Result]
    unjudged: list[str]


@dataclass
class Baseline:
    """``head`` and ``tail`` are the comments before the first entry's own, and after the last."""

    lines: list[Line] = field(default_factory=list)
    head: list[str] = field(default_factory=lambda: list(HEADER))
    tail: list[str] = field(default_factory=list)
    is_text: bool = True

    @property
    def known(self) -> set[str]:
        return {name for line in self.lines for name in line.ids}

    def compare(self, card: Scorecard) -> Comparison:
        known = self.known
        ran = {target.name for target in card.targets}
        judged = {r.id for r in card.results if r.status != "skipped"}
        return Comparison(
            [r for r in card.results if r.failed and r.id not in known],
            [r for r in card.results if r.status == "pass" and r.id in known],
            sorted(name for name in known - judged if name.partition("/")[0] in ran),
        )

    def update(self, change: Comparison, path: Path) -> None:
        """Add new failures and drop those that pass. One that was not judged stays."""
        fixed = {result.id for result in change.fixed}
        blocks = [(text.split()[:2], [text]) for text in _compact(r.id for r in change.new)]
        for line in self.lines:
            texts = _compact(name for name in line.ids if name not in fixed)
            key = line.ids[0].split("/")[:2]
            if texts:
                texts[0] += f"  {line.comment}" * bool(line.comment)
            elif line.above or line.comment:
                texts = [f"# fixed: {' '.join(key)}  {line.comment}".rstrip()]
            blocks.append((key, line.above + texts))
        blocks.sort(key=lambda block: (block[0], block[1][-1:]))
        body = [text for _, texts in blocks for text in texts]
        text = "\n".join([*self.head, *[""] * bool(self.head), *body, *self.tail]) + "\n"
        replace_files({path.resolve(): text.encode()})


def _compact(ids: Iterable[str]) -> list[str]:
    """Lines for these ids. The dtypes of a function that fail the same topics share one."""
    topics: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name in dict.fromkeys(ids):
        *where, topic = name.split("/")
        topics[tuple(where)].append(topic)
    shared: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for (target, function, dtypes), own in topics.items():
        shared[target, function, ",".join(sorted(own))].append(dtypes)

    def order(dtypes: str) -> list[int]:
        return [ALL.index(name) for name in dtypes.split("+") if name in ALL]

    return sorted(
        f"{target} {function} {','.join(sorted(dtypes, key=order))} {own}"
        for (target, function, own), dtypes in shared.items()
    )


def _ids(entry: str) -> list[str]:
    words = re.sub(r"\s*,\s*", ",", entry).replace("/", " ").split()
    if len(words) != 4 or not entry.replace("\t", " ").isprintable():
        raise XcompatError("expected TARGET FUNCTION DTYPES TOPICS")
    target, function = parse_target(words[0]), words[1]
    dtypes, topics = ([part for part in word.lower().split(",") if part] for word in words[2:])
    if not 0 < len(dtypes) * len(topics) <= _LINE_LIMIT:
        raise XcompatError(f"expected 1 to {_LINE_LIMIT} combinations of dtypes and topics")
    dtypes = [d if d == "any" else "+".join(map(parse_dtype, d.split("+"))) for d in dtypes]
    return [f"{target}/{function}/{dtype}/{topic}" for dtype in dtypes for topic in topics]


def _parse(text: str, path: Path) -> Baseline:
    baseline, comments = Baseline(head=[]), list[str]()
    for number, raw in enumerate(text.splitlines(), 1):
        entry, mark, comment = raw.strip().partition("#")
        if entry:
            try:
                baseline.lines.append(Line(_ids(entry.strip()), comments, mark + comment))
            except XcompatError as error:
                raise XcompatError(f"{path}, line {number}: {error}: {entry[:60]!r}") from error
            comments = []
        elif mark:
            comments.append(mark + comment)
        elif not baseline.lines:
            baseline.head, comments = baseline.head + comments, []
    (baseline.tail if baseline.lines else baseline.head).extend(comments)
    return baseline


def read(path: Path) -> Baseline:
    path = path / "scorecard.json" if path.is_dir() else path
    data = files.read_limited(path)
    if re.match(rb"(\xef\xbb\xbf)?\s*[{\[]", data) or ".json" in path.suffixes:
        failed = [result.id for result in files.decode(data, path).results if result.failed]
        return Baseline([Line(failed)], is_text=False)
    try:
        return _parse(data.decode("utf-8-sig"), path)
    except UnicodeDecodeError as error:
        raise XcompatError(
            f"{path} is not UTF-8 text (byte {error.start}); save it as UTF-8"
        ) from error

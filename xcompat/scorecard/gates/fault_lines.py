"""A line of a text baseline that stands for a fault: ``ID  ## TITLE  # extent: PART...``.

A part is ``FUNCTIONS/DTYPES/TOPICS/OUTCOMES``. The extent alone decides what the line allows, so
that it means the same under any filter or shard, however that run would group its failures. It is
long, and so comes after what a reviewer reads. An id with no extent allows the fault wherever it
shows.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from xcompat.errors import XcompatError
from xcompat.scorecard.faults.identity import ids_of
from xcompat.scorecard.gates.entries import Entry, parse_entry
from xcompat.scorecard.model import Fault
from xcompat.targets import parse_target

#: Besides a fault's id, a line may be named for all missing functions, a level or a kind of skip.
_NAME = re.compile(r"([^/\s]+)/(fault/[\w.+-]+|missing|extra|should|must|skipped/[a-z]+)", re.ASCII)
#: Starts the comment that an update writes, and may replace. The next "#" starts the user's.
TITLE_MARK = "## "
_EXTENT = re.compile(r"#\s*extent:([^#]*)", re.IGNORECASE)


@dataclass(eq=False)
class FaultLine:
    """``name`` is the id without its target. The comments are as in an `Entry`."""

    target: str
    name: str
    extent: list[Entry] = field(default_factory=list)
    above: list[str] = field(default_factory=list)
    comment: str = ""
    line_number: int = 0

    @property
    def id(self) -> str:
        return f"{self.target}/{self.name}"

    @property
    def own_comment(self) -> str:
        """What the user has written at the end of the line."""
        if not self.comment.startswith(TITLE_MARK):
            return self.comment
        _, mark, rest = self.comment.removeprefix(TITLE_MARK).partition("#")
        return mark + rest

    def __str__(self) -> str:
        parts = " ".join("/".join(str(entry).split()[1:]) for entry in self.extent)
        return "  ".join(filter(None, [self.id, self.comment, parts and f"# extent: {parts}"]))


def parse_fault_line(text: str, comment: str) -> FaultLine | None:
    """Read a line and its comment; None if it is of another kind."""
    found = _NAME.fullmatch(text)
    if not found:
        return None
    line = FaultLine(str(parse_target(found[1])), found[2].lower())
    line.comment, extents = _EXTENT.sub("", comment).strip(), _EXTENT.findall(comment)
    parts = re.sub(r"\s*,\s*", ",", " ".join(extents)).split()
    if not parts and (extents or not line.name.startswith("fault/")):
        raise XcompatError("expected the line's results after '# extent:'")
    for part in parts:
        if part.count("/") != 3:
            raise XcompatError("expected FUNCTIONS/DTYPES/TOPICS/SIGNATURES in the extent")
        line.extent.append(parse_entry(f"{line.target}/{part}"))
    return line


def is_missing_function(fault: Fault) -> bool:
    return {trigger.symptom for trigger in fault.triggers} == {"missing"}


def known_by_id(lines: list[FaultLine], faults: Iterable[Fault]) -> frozenset[str]:
    """The results that a bare id allows: those of its fault that have no unlisted fault too."""
    bare = {line.id for line in lines if not line.extent}
    if not bare:
        return frozenset()
    listed = {line.id for line in lines}
    holders: dict[str, list[set[str]]] = defaultdict(list)
    for fault in faults:
        shared = "missing" if is_missing_function(fault) else fault.level
        names = {*ids_of(fault), f"{fault.target}/{shared}"}
        for result in fault.results:
            holders[result].append(names)
    return frozenset(
        result
        for result, own in holders.items()
        if any(names & bare for names in own) and all(names & listed for names in own)
    )

"""One line of a text baseline: ``TARGET FUNCTIONS DTYPES TOPICS [OUTCOMES]``."""

import itertools
import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from xcompat.errors import XcompatError
from xcompat.scorecard.coverage import Coverage
from xcompat.scorecard.exclusions import NO_DTYPE, is_glob, parse_dtypes
from xcompat.scorecard.gates.known import Signature
from xcompat.scorecard.model import FAILURES, Result
from xcompat.targets import parse_target

SKIPPED = "skipped"
#: The most results that one line may name.
_LINE_LIMIT = 100_000


class Key(NamedTuple):
    """The four parts of a result's id."""

    target: str
    function: str
    dtypes: str
    topic: str

    @classmethod
    def of(cls, result: Result) -> "Key":
        dtypes = "+".join(result.dtypes) or NO_DTYPE
        return cls(result.target, result.function, dtypes, result.topic.lower())

    def is_in(self, coverage: Coverage) -> bool:
        return coverage.includes(self.function, tuple(self.dtypes.split("+")))


@dataclass(eq=False)
class Entry:
    """A line, which stands for every combination of its functions, dtypes and topics.

    ``outcomes`` are signatures and "skipped"; with none, the line allows any failure. ``above``
    are the comment lines before it, and ``comment`` is the one at its end.
    """

    target: str
    functions: list[str]
    dtypes: list[str]
    topics: list[str]
    outcomes: list[str]
    above: list[str] = field(default_factory=list)
    comment: str = ""
    line_number: int = 0

    def __str__(self) -> str:
        lists = (self.functions, self.dtypes, self.topics, self.outcomes)
        return " ".join([self.target, *(",".join(words) for words in lists if words)])

    @cached_property
    def has_wildcard(self) -> bool:
        return any(map(is_glob, (*self.functions, *self.dtypes, *self.topics)))

    @cached_property
    def has_glob_in_names(self) -> bool:
        """Whether it has any wildcard other than a lone "*" for its topics."""
        topics = [] if self.topics == ["*"] else self.topics
        return any(map(is_glob, (*self.functions, *self.dtypes, *topics)))

    @cached_property
    def signatures(self) -> frozenset[Signature]:
        return frozenset(filter(None, map(Signature.parse, self.outcomes)))

    @property
    def allows_skip(self) -> bool:
        return SKIPPED in self.outcomes

    @property
    def allows_failure(self) -> bool:
        return not self.outcomes or bool(self.signatures)

    def named_results(self) -> list[Key]:
        """The results that a line with no wildcard names."""
        combinations = itertools.product(self.functions, self.dtypes, self.topics)
        return [Key(self.target, *parts) for parts in combinations]

    def matches(self, key: Key) -> bool:
        """For a line with a wildcard, in which a dtype also stands for each pair that has it."""
        dtypes = (key.dtypes, *key.dtypes.split("+"))
        return (
            key.target == self.target
            and any(fnmatchcase(dtype, glob) for glob in self.dtypes for dtype in dtypes)
            and any(fnmatchcase(key.topic, glob) for glob in self.topics)
            and any(fnmatchcase(key.function, glob) for glob in self.functions)
        )

    def is_in(self, coverage: Coverage) -> bool:
        """Whether all that the line stands for was run."""
        if coverage.whole and not coverage.has_exclusions:
            return True
        if not self.has_wildcard:
            return all(key.is_in(coverage) for key in self.named_results())
        if is_glob("".join(self.functions)) and not coverage.whole:
            return False
        # A glob counts as run unless it is itself what was left out.
        return all(
            coverage.includes(name) and coverage.includes(name, tuple(dtypes.split("+")))
            for name in self.functions
            for dtypes in self.dtypes
        )


def _outcome(text: str) -> str:
    if text.lower() == SKIPPED:
        return SKIPPED
    if Signature.parse(text) is None:
        raise XcompatError(
            f"{text!r} is neither {SKIPPED!r} nor a signature, "
            f"which starts with one of {', '.join(FAILURES)}"
        )
    return text


def _items(word: str) -> list[str]:
    return list(dict.fromkeys(filter(None, word.split(","))))


def parse_entry(text: str) -> Entry:
    """Read a line that has no comment. A result's id is a valid line too."""
    words = re.sub(r"\s*,\s*", ",", text).replace("/", " ").split()
    if len(words) not in (4, 5) or not all(word.isprintable() and _items(word) for word in words):
        raise XcompatError("expected a fault's id, or TARGET FUNCTION DTYPES TOPICS [SIGNATURES]")
    target, functions, dtypes, topics, *outcomes = words
    entry = Entry(
        target=str(parse_target(target)),
        functions=_items(functions),
        dtypes=[parse_dtypes(name) for name in _items(dtypes.lower())],
        topics=_items(topics.lower()),
        outcomes=[_outcome(item) for word in outcomes for item in _items(word)],
    )
    if len(entry.functions) * len(entry.dtypes) * len(entry.topics) > _LINE_LIMIT:
        raise XcompatError(f"expected at most {_LINE_LIMIT} combinations in one line")
    return entry

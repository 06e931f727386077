"""Thousands of failures as a short list of causes."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import Enum, auto
from operator import attrgetter
from typing import NamedTuple

from xcompat.scorecard.findings import workaround as workaround
from xcompat.scorecard.model import LEVELS, Level, Result
from xcompat.standard.dtypes import ALL

#: How much more a fault counts, in ordering causes, if it gives no exception to warn of it.
_SILENT_WEIGHT = 4
#: This many functions that fail in the same dtypes make a cause of their own.
_PATTERN = 5
#: A headline names up to this many functions.
NAMED = 4
SILENT = ("wrong", "inaccurate")


class Cause(NamedTuple):
    """Failures of one target that look alike. ``weight`` is how much of the score they cost."""

    target: str
    level: Level
    words: str
    results: list[Result]
    weight: float

    @property
    def functions(self) -> list[str]:
        """The functions, operators last."""
        return sorted({r.function for r in self.results}, key=lambda name: (name[:1] == "_", name))

    @property
    def headline(self) -> str:
        """As in "uint16, uint32, uint64: no kernel in 61 functions"."""
        names = self.functions
        where = ", ".join(names) if len(names) <= NAMED else f"{len(names)} functions"
        dtypes = "" if self.results[0].status == "missing" else dtype_words(self.results)
        headline = f"{self.words} in {where}"
        return f"{dtypes}: {headline}" if dtypes else headline

    @property
    def newer_standard(self) -> bool:
        """Whether none of it would fail under the standard that the library claims."""
        return all(result.newer_standard for result in self.results)


class _Spread(Enum):
    """In which dtypes a function fails. Failures with the same words are split by this."""

    NO_SINGLE_DTYPE = auto()
    USUAL_DTYPES = auto()
    OTHER_DTYPES = auto()


def _spread(failures: list[Result], patterns: Counter[frozenset[str]]) -> _Spread:
    """``patterns`` counts, for each set of dtypes, the functions that fail alike in that set."""
    dtypes = frozenset(_singles(failures))
    if not dtypes or failures[0].status == "missing":
        return _Spread.NO_SINGLE_DTYPE
    [(usual, count)] = patterns.most_common(1)
    return _Spread.USUAL_DTYPES if count < _PATTERN or dtypes <= usual else _Spread.OTHER_DTYPES


def _singles(results: Iterable[Result]) -> list[str]:
    found = {r.dtypes[0] for r in results if len(r.dtypes) == 1}
    return [dtype for dtype in ALL if dtype in found] + sorted(found - set(ALL))


def dtype_words(results: list[Result]) -> str:
    singles = _singles(results)
    if len(singles) > 6:
        return f"{len(singles)} dtypes"
    if not singles and any(result.dtypes for result in results):
        return "mixed dtypes"
    return ", ".join(singles)


def causes(results: list[Result]) -> list[Cause]:
    """The causes of the failures among ``results``, those that matter most first."""
    counted = [r for r in results if r.status != "skipped"]
    judged = Counter(map(attrgetter("target", "function", "level"), counted))
    by_function: dict[tuple[str, Level, str, str], list[Result]] = defaultdict(list)
    for r in counted:
        if r.status != "pass":
            by_function[r.target, r.level, r.cause or r.status, r.function].append(r)
    patterns: dict[tuple[str, Level, str], Counter[frozenset[str]]] = defaultdict(Counter)
    for (target, level, words, _), own in by_function.items():
        if dtypes := _singles(own):
            patterns[target, level, words][frozenset(dtypes)] += 1
    groups: dict[tuple[str, Level, str, _Spread], list[Result]] = defaultdict(list)
    for (target, level, words, _), own in by_function.items():
        groups[target, level, words, _spread(own, patterns[target, level, words])] += own
    found = []
    for (target, level, words, _), own in groups.items():
        lost = sum(1 / judged[target, r.function, level] for r in own)
        weight = lost * (_SILENT_WEIGHT if own[0].status not in ("error", "missing") else 1)
        found.append(Cause(target, level, words, own, weight))
    return sorted(found, key=lambda cause: (LEVELS.index(cause.level), -cause.weight))

"""What a baseline knows of a result, and a scorecard as a baseline."""

import re
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from xcompat.scorecard.coverage import coverages
from xcompat.scorecard.model import FAILURES, REVISION, SEVERITY, Result, Scorecard, Status

_SIGNATURE = re.compile(r"([a-z]+)(?:-([^@]+))?(?:@([^@]+))?")


class Signature(NamedTuple):
    """The parts of ``STATUS[-WHAT][@CALL]``. With no ``call`` it stands for all calls."""

    status: Status
    what: str = ""
    call: str = ""

    @classmethod
    @cache
    def parse(cls, text: str) -> "Signature | None":
        found = _SIGNATURE.fullmatch(text.lower())
        for status in FAILURES:
            if found and found[1] == status:
                return cls(status, found[2] or "", found[3] or "")
        return None

    @property
    def severity(self) -> int:
        return SEVERITY[self.status]

    def covers(self, other: "Signature") -> bool:
        """Whether, given this failure, the other is no news: the same, or milder in its place."""
        if self.call not in ("", other.call):
            return False
        same = (self.status, self.what) == (other.status, other.what)
        return same or self.severity > other.severity


def signatures(result: Result) -> frozenset[Signature]:
    """Those of a failed result. One of revision 1 has only its status."""
    if not result.failures:
        return frozenset([Signature(result.status)])
    return frozenset(
        Signature.parse(failure.signature) or Signature(failure.status, what=failure.signature)
        for failure in result.failures
    )


@dataclass(frozen=True, kw_only=True)
class Known:
    """What a baseline says of one result. The default is a baseline that says nothing."""

    #: The revision of the checks that the baseline was made with.
    revision: int = REVISION
    #: The check is so new that the baseline cannot have seen it.
    newly_checked: bool = False
    #: The baseline would say so if the result had been skipped.
    lists_skips: bool = False
    passed: bool = False
    #: It failed. A line with a wildcard allows failures without saying that of any one result.
    failed: bool = False
    skipped: bool = False
    allows_any_failure: bool = False
    allows_failures: frozenset[Signature] = frozenset()
    allows_skip: bool = False


@cache
def _passed(revision: int, newly_checked: bool) -> Known:
    """Most results pass, so they share what is known of them."""
    return Known(revision=revision, newly_checked=newly_checked, lists_skips=True, passed=True)


class ScorecardBaseline:
    """An earlier scorecard, which knows its passes too."""

    def __init__(self, card: Scorecard) -> None:
        self.card = card
        self.coverage = coverages(card)
        self.targets = list(self.coverage)
        self._results = {result.id: result for result in card.results}

    def standard(self, target: str) -> str:
        """The version of the standard that a target was checked against; "" if unknown."""
        return self.card.suite.api_version if target in self.coverage else ""

    def revision(self, target: str) -> int | None:
        return self.card.suite.revision if target in self.coverage else None

    def covers(self, result: Result) -> bool:
        """Whether the earlier run took in the result's target, function and dtypes."""
        coverage = self.coverage.get(result.target)
        if (old := self._results.get(result.id)) and old.skip == "excluded":
            return False
        return coverage is not None and coverage.includes(result.function, result.dtypes)

    def without_repeats(self, results: list[Result], revision: int) -> list[Result]:
        """Leave out those that are exactly as before. They are nearly all, and are no change."""
        if revision != self.card.suite.revision:
            return results
        return [result for result in results if result != self._results.get(result.id)]

    def known(self, result: Result, revision: int) -> Known:
        """What is known of a result that was made at this revision."""
        own_revision = self.revision(result.target)
        if own_revision is None:
            return Known()
        upgraded = revision > own_revision
        newly_checked = result.revision > own_revision
        old = self._results.get(result.id)
        if old is None:
            covered = self.covers(result)
            return Known(newly_checked=newly_checked or (upgraded and covered), lists_skips=covered)
        if old.status == "pass":
            return _passed(own_revision, newly_checked)
        if old.skip == "excluded":
            return Known(newly_checked=newly_checked)
        skipped = old.status == "skipped"
        # An upgrade may file the same skip under another kind.
        same_skip = upgraded or old.skip != "inapplicable"
        return Known(
            revision=own_revision,
            newly_checked=newly_checked,
            lists_skips=True,
            failed=old.failed,
            skipped=skipped and old.skip != "inapplicable",
            allows_failures=signatures(old) if old.failed else frozenset(),
            allows_skip=skipped and (old.unjudged if result.unjudged else same_skip),
        )

"""What has become of one result since the baseline. Every gate decides by `classify`."""

from enum import Enum

from xcompat.scorecard.gates.known import Known, Signature, signatures
from xcompat.scorecard.model import Result


class Change(Enum):
    """Each value is the heading under which such results are listed."""

    NEW_FAILURE = "New failures"
    WORSE = "Known failures that got worse"
    OTHER_FAILURE = "Known failures with a failure that is not known"
    LOST_PASS = "Lost passes: skipped or absent now"
    UNLISTED_SKIP = "Skips that the baseline does not list; --update-baseline accepts them"
    NO_LONGER_CHECKED = "Known failures that are skipped or absent now, which is no fix"
    NOT_JUDGED = "Not judged"
    NEWLY_CHECKED = "Newly checked by this version of xcompat; update the baseline to gate them"
    MILDER = "Known failures that changed, and are no worse"
    FIXED = "Fixed: known failures that now pass"
    GAINED = "Skipped before, passing now"
    WITHDRAWN = "Withdrawn: this version of xcompat no longer makes these checks"


REGRESSIONS = (
    Change.NEW_FAILURE,
    Change.WORSE,
    Change.OTHER_FAILURE,
    Change.LOST_PASS,
    Change.UNLISTED_SKIP,
    Change.NO_LONGER_CHECKED,
)


def _of_failure(result: Result, known: Known) -> Change | None:
    if known.allows_any_failure:
        return None
    before, now = known.allows_failures, signatures(result)
    if not before:
        return Change.NEW_FAILURE
    if known.revision == 1 or not result.failures:
        # Revision 1 kept the status of the first failure, and nothing else.
        before, now = (frozenset(Signature(s.status) for s in side) for side in (before, now))
        if known.revision == 1 and now & before and now - before:
            return Change.NEWLY_CHECKED
    unknown = [new for new in now if not any(old.covers(new) for old in before)]
    if not unknown:
        return Change.MILDER if known.failed and now != before else None
    if max(new.severity for new in unknown) > max(old.severity for old in before):
        return Change.WORSE
    return Change.OTHER_FAILURE


def _is_harmless(result: Result) -> bool:
    """The skips that a sound library has too, which a baseline need not list if it lists none."""
    return result.skip == "unobservable" or (result.skip, result.level) == ("unsupported", "extra")


def _of_skip(result: Result, known: Known) -> Change | None:
    if known.allows_skip:
        return None
    if known.failed:
        return Change.NO_LONGER_CHECKED
    if known.passed:
        return Change.LOST_PASS
    if result.skip == "inapplicable":
        return None
    if known.lists_skips:
        return Change.LOST_PASS
    return None if _is_harmless(result) else Change.UNLISTED_SKIP


def classify(result: Result, known: Known, *, incomplete: bool = False) -> Change | None:
    """The change in a result; None if it is as the baseline expects.

    In an ``incomplete`` run, such as one with errors in its cases, a result that was not judged
    is not held against the library.
    """
    if result.skip == "excluded":
        return None
    if result.status == "pass":
        if known.failed:
            return Change.FIXED
        return Change.GAINED if known.skipped else None
    change = _of_failure(result, known) if result.failed else _of_skip(result, known)
    if change not in REGRESSIONS:
        return change
    if result.unjudged and (incomplete or known.newly_checked):
        return Change.NOT_JUDGED
    return Change.NEWLY_CHECKED if known.newly_checked else change

"""Several versions of a target in one scorecard, and which of them brought or fixed each fault."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace
from packaging.version import InvalidVersion, Version

from xcompat.scorecard import assemble
from xcompat.scorecard.faults.grouping import same_fault
from xcompat.scorecard.model import Fault, Release, Scorecard, Status, Target


class FaultHistory(NamedTuple):
    """The life of a fault, which is given as the last version to have it showed it.

    ``versions`` are those that have it, the oldest first. ``brought`` is the first of them if an
    earlier version is known to be free of the fault, and ``fixed`` the first later one that is.
    Each is "" otherwise. ``present`` says whether the newest version has it.
    """

    fault: Fault
    versions: list[str]
    brought: str
    fixed: str
    present: bool


def _parsed(text: str) -> Version:
    """Without a label such as a commit's hash, which says nothing of order."""
    try:
        return Version(Version(text).public)
    except InvalidVersion:
        return Version("0")


def _age(target: Target) -> tuple[Version, Version, str, tuple[str, str]]:
    """Sorts the oldest first. The date of the run decides where version numbers cannot."""
    library, wrapper = map(_parsed, target.release)
    return library, wrapper, max((run.date for run in target.runs), default=""), target.release


def _only(card: Scorecard, names: set[str]) -> Scorecard:
    if names.issuperset(target.name for target in card.targets):
        return card
    return replace(
        card,
        targets=[target for target in card.targets if target.name in names],
        results=[result for result in card.results if result.target in names],
        faults=[fault for fault in card.faults if fault.target in names],
    )


def release_of(card: Scorecard, target: Target) -> Release:
    """What a scorecard keeps of one of its targets once there is a newer version."""
    results: dict[Status, list[str]] = defaultdict(list)
    for result in card.results:
        if result.target == target.name:
            results[result.status].append(result.key)
    return Release(target, [f for f in card.faults if f.target == target.name], dict(results))


def _distinct(releases: Iterable[Release]) -> list[Release]:
    """Each version of a target once, as its fullest record has it; the oldest first."""
    by_size = sorted(releases, key=lambda release: sum(map(len, release.results.values())))
    fullest = {(release.target.name, release.target.release): release for release in by_size}
    return sorted(fullest.values(), key=lambda r: (_age(r.target), r.target.name))


def combine(cards: list[Scorecard]) -> Scorecard:
    """Merge scorecards, of which some may be of earlier versions of a target.

    The newest version of each target is the one that the scorecard is about. The others, and the
    histories that ``cards`` have already, become its `history`.

    Examples
    --------
    >>> card = combine([xcompat.load("torch-2.13"), xcompat.load("torch-2.10")])
    >>> [release.target.release[0] for release in card.history]
    ['2.10.0']
    """
    if any(card.suite.search for card in cards):
        return assemble.merge(cards)
    cards = [
        _only(card, {target.name for target in card.targets} - assemble.superseded(card, cards))
        for card in cards
    ]
    ran = [target for card in cards for target in card.targets if not target.unavailable]
    newest = {target.name: target.release for target in sorted(ran, key=_age)}

    def is_earlier(target: Target) -> bool:
        return not target.unavailable and target.release != newest.get(target.name)

    def part(card: Scorecard, release: tuple[str, str] | None) -> Scorecard:
        """The targets of an earlier release, or with None, the newest."""
        own = (t for t in card.targets if (t.release if is_earlier(t) else None) == release)
        return _only(card, {target.name for target in own})

    merged = assemble.merge([part(card, None) for card in cards])
    history = [release for card in cards for release in card.history if is_earlier(release.target)]
    for release in {target.release for target in ran if is_earlier(target)}:
        earlier = assemble.merge([part(card, release) for card in cards])
        history += [release_of(earlier, target) for target in earlier.targets]
    return replace(merged, history=_distinct(history))


def releases(card: Scorecard, name: str) -> dict[str, Release]:
    """Each version of a target by its label, such as "2.13.0", from the oldest to the present.

    Examples
    --------
    >>> list(releases(card, "torch:cpu:eager"))
    ['2.10.0', '2.13.0']
    """
    found = [release for release in card.history if release.target.name == name]
    found += [release_of(card, t) for t in card.targets if t.name == name and not t.unavailable]
    wrappers = {release.target.release[1] for release in found}

    def label(target: Target) -> str:
        library, wrapper = target.release
        if wrapper and len(wrappers) > 1:
            return f"{library} with array-api-compat {wrapper}"
        return library

    return {label(release.target): release for release in found}


class Difference:
    """Holds the faults of one run of a target against another run, which may be older or newer."""

    def __init__(self, own: Release, other: Release) -> None:
        self._other_faults = other.faults
        self._statuses = {
            f"{other.target.name}/{key}": status
            for status, keys in other.results.items()
            for key in keys
        }
        # A fault that only the other run has could hide one that it shares a result with.
        self._in_doubt = {
            name
            for fault in other.faults
            if not any(same_fault(fault, known) for known in own.faults)
            for name in fault.results
        }

    def counterpart(self, fault: Fault) -> Fault | None:
        """The same fault in the other run."""
        return next((other for other in self._other_faults if same_fault(fault, other)), None)

    def is_absent(self, fault: Fault) -> bool:
        """Whether the other run has judged every result of the fault, and does not have it."""
        if any(self._statuses.get(name, "skipped") == "skipped" for name in fault.results):
            return False
        return not self.counterpart(fault) and not self._in_doubt.issuperset(fault.results)


def fault_histories(card: Scorecard, name: str) -> list[FaultHistory]:
    """Every fault that some version of a target has had: the present ones first, in their order.

    A fault that was fixed and came back is listed twice.

    Examples
    --------
    >>> [(h.fault.functions, h.fixed) for h in fault_histories(card, "torch:cpu:eager") if h.fixed]
    [(['trace'], '2.13.0')]
    """
    versions = releases(card, name)
    labels = list(versions)
    differences: dict[tuple[str, str], Difference] = {}

    def between(own: str, other: str) -> Difference:
        if (own, other) not in differences:
            differences[own, other] = Difference(versions[own], versions[other])
        return differences[own, other]

    found = []
    listed: set[tuple[str, str]] = set()
    for at, last in reversed(list(enumerate(labels))):
        for fault in versions[last].faults:
            if (last, fault.id) in listed:
                continue
            having, oldest, brought = [last], fault, ""
            for earlier in reversed(labels[:at]):
                difference = between(having[0], earlier)
                if same := difference.counterpart(oldest):
                    having, oldest = [earlier, *having], same
                    listed.add((earlier, same.id))
                elif difference.is_absent(oldest):
                    brought = having[0]
                    break
            free = (later for later in labels[at + 1 :] if between(last, later).is_absent(fault))
            found.append(FaultHistory(fault, having, brought, next(free, ""), last == labels[-1]))
    return found

"""Several versions of a target in one scorecard, and which of them brought or fixed each fault."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec.structs import replace
from packaging.version import InvalidVersion, Version

from xcompat.scorecard import assemble
from xcompat.scorecard.faults.identity import same_fault
from xcompat.scorecard.model import Fault, Release, Scorecard, Status, Target


class Part(NamedTuple):
    """A version in which a fault left some calls, or spread to some. ``where`` names those."""

    version: str
    event: Literal["fixed", "new"]
    where: list[str]


class FaultHistory(NamedTuple):
    """The life of a fault, which is given as the last version to have it showed it.

    ``versions`` are those that have it, the oldest first. ``brought`` is the first of them if an
    earlier version is known to be free of the fault, and ``fixed`` the first later one that is.
    Each is "" otherwise. ``present`` says whether the newest version has it. ``parts`` are the
    changes in between, the oldest first.
    """

    fault: Fault
    versions: list[str]
    brought: str
    fixed: str
    present: bool
    parts: list[Part]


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
    cards = [assemble.without(card, assemble.superseded(card, cards)) for card in cards]
    ran = [target for card in cards for target in card.targets if not target.unavailable]
    newest = {target.name: target.release for target in sorted(ran, key=_age)}

    def is_earlier(target: Target) -> bool:
        return not target.unavailable and target.release != newest.get(target.name)

    def part(card: Scorecard, release: tuple[str, str] | None) -> Scorecard:
        """The targets of an earlier release, or with None, the newest."""
        others = (t for t in card.targets if (t.release if is_earlier(t) else None) != release)
        return assemble.without(card, {target.name for target in others})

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


def _statuses(release: Release) -> dict[str, Status]:
    prefix = f"{release.target.name}/"
    return {prefix + key: status for status, keys in release.results.items() for key in keys}


def _could_hide(other: Fault, fault: Fault) -> bool:
    """A call that raises shows no wrong value, and a function that is missing shows nothing."""
    if fault.status == "missing":
        return other.status == "missing"
    return fault.silent or not other.silent


class OtherRun:
    """Says what became of a target's faults in another run, which may be older or newer.

    Parameters
    ----------
    own, other
        The faults of the two runs.
    statuses
        Those of the other run's results, by id.
    """

    def __init__(self, own: list[Fault], other: list[Fault], statuses: dict[str, Status]) -> None:
        self._statuses = statuses
        self._counterparts: dict[str, list[Fault]] = defaultdict(list)
        #: By result, the faults that only the other run has.
        self._unmatched: dict[str, list[Fault]] = defaultdict(list)
        shown = [(known, {known.id, *known.results}) for known in own]
        for fault in other:
            names = {fault.id, *fault.results}
            near = (known for known, own_names in shown if not own_names.isdisjoint(names))
            matches = [k.id for k in near if k.id == fault.id or same_fault(k, fault)]
            for name in matches:
                self._counterparts[name].append(fault)
            if not matches:
                for name in fault.results:
                    self._unmatched[name].append(fault)

    def counterparts(self, fault: Fault) -> list[Fault]:
        """The same fault in the other run, which may have told several apart in it."""
        return self._counterparts.get(fault.id, [])

    def spared(self, fault: Fault) -> list[str]:
        """Where the other run passes, though it has the fault too: functions, or some calls."""
        passing = (name for name in fault.results if self._statuses.get(name) == "pass")
        functions = {name.split("/")[1] for name in passing}
        partly = functions & {name for same in self.counterparts(fault) for name in same.functions}
        return [*sorted(functions - partly), *(f"some calls of {name}" for name in sorted(partly))]

    def is_free_of(self, fault: Fault) -> bool:
        """Whether the other run has judged every result of the fault, and does not have it.

        Where those results fail there in some other way, the fault may only have changed its looks.
        """
        is_judged = all(self._statuses.get(name, "skipped") != "skipped" for name in fault.results)
        if self.counterparts(fault) or not is_judged:
            return False
        others = [self._unmatched.get(name, []) for name in fault.results]
        hidden = sum(any(_could_hide(other, fault) for other in own) for own in others)
        return not all(others) and 2 * hidden < len(others)


class Versions:
    """The versions of one target, each of which can be held against any other."""

    def __init__(self, card: Scorecard, name: str) -> None:
        self.releases = releases(card, name)
        self.labels = list(self.releases)
        self._runs: dict[tuple[str, str], OtherRun] = {}
        self._statuses: dict[str, dict[str, Status]] = {}

    def _between(self, own: str, other: str) -> OtherRun:
        if other not in self._statuses:
            self._statuses[other] = _statuses(self.releases[other])
        if (own, other) not in self._runs:
            faults = self.releases[own].faults, self.releases[other].faults
            self._runs[own, other] = OtherRun(*faults, self._statuses[other])
        return self._runs[own, other]

    def _follow(self, fault: Fault, last: str) -> tuple[FaultHistory, list[tuple[str, str]]]:
        """Follow a fault back from the last version to have it. Also gives its id in each."""
        at = self.labels.index(last)
        having, oldest, brought = [last], fault, ""
        ids: list[tuple[str, str]] = []
        parts: list[Part] = []
        for earlier in reversed(self.labels[:at]):
            later = having[0]
            back = self._between(later, earlier)
            if same := back.counterparts(oldest):
                forth = self._between(earlier, later)
                fixed = [where for known in same for where in forth.spared(known)]
                parts[:0] = [Part(later, "fixed", fixed), Part(later, "new", back.spared(oldest))]
                having, oldest = [earlier, *having], same[0]
                ids += [(earlier, known.id) for known in same]
            elif back.is_free_of(oldest):
                brought = later
                break
        free = (v for v in self.labels[at + 1 :] if self._between(last, v).is_free_of(fault))
        life = FaultHistory(
            fault=fault,
            versions=having,
            brought=brought,
            fixed=next(free, ""),
            present=last == self.labels[-1],
            parts=[part for part in parts if part.where],
        )
        return life, ids

    def histories(self) -> list[FaultHistory]:
        """See `fault_histories`."""
        found = []
        listed: set[tuple[str, str]] = set()
        for label, release in reversed(self.releases.items()):
            for fault in release.faults:
                if (label, fault.id) not in listed:
                    life, ids = self._follow(fault, label)
                    found.append(life)
                    listed.update(ids)
        return found


def fault_histories(card: Scorecard, name: str) -> list[FaultHistory]:
    """Every fault that some version of a target has had: the present ones first, in their order.

    A fault that was fixed and came back is listed twice.

    Examples
    --------
    >>> [part for life in fault_histories(card, "torch:cpu:eager") for part in life.parts][-1]
    Part(version='2.13.0', event='fixed', where=['trace'])
    """
    return Versions(card, name).histories()

"""Builds a scorecard from results, or from other scorecards."""

from collections.abc import Iterable
from operator import attrgetter

from msgspec.structs import replace

from xcompat.errors import XcompatError
from xcompat.scorecard.coverage import by_target, partial
from xcompat.scorecard.faults.building import faults_of
from xcompat.scorecard.faults.check import joined
from xcompat.scorecard.faults.search import distinct
from xcompat.scorecard.findings import findings
from xcompat.scorecard.model import Fault, Result, Scorecard, Suite, Target, Trigger
from xcompat.scorecard.scores import scores


def _scored(target: Target, suite: Suite, results: list[Result]) -> Target:
    if target.unavailable:
        return target
    if suite.search:
        return replace(target, partial="a search, which has no score")
    if suite.check:
        return replace(target, partial="a check of a package's functions, which has no score")
    unjudged = sum(result.unjudged for result in results if result.status == "skipped")
    return replace(
        target,
        scores=scores(results, target.supported_dtypes),
        partial=partial(suite, target.runs, unjudged),
    )


def assemble(
    suite: Suite,
    targets: list[Target],
    results: list[Result],
    problems: list[str],
    faults: Iterable[Fault] = (),
    triggers: Iterable[Trigger] = (),
) -> Scorecard:
    """Work out scores, findings and faults. Nothing depends on the order in which results came.

    The faults of a run follow from its ``triggers``. Of a search's ``faults``, each is kept once,
    with its own results.
    """
    faults = joined(faults) if suite.check else list(faults)
    if suite.search:
        faults = distinct(faults)
        shown = {name for fault in faults for name in fault.results}
        results = sorted((r for r in results if r.id in shown), key=lambda r: r.id)
    card = Scorecard(
        schema=1,
        suite=suite,
        targets=targets,
        findings=[],
        results=results,
        problems=sorted(set(problems)),
        faults=faults,
    )
    own = by_target(card)
    card.targets = [_scored(target, suite, own[target.name]) for target in targets]
    card.results = []
    for group in own.values():
        card.results += sorted(group, key=attrgetter("function"))
    if not (suite.search or suite.check):
        card.findings = findings(card.targets, card.results)
        card.faults = faults_of(card, triggers)
    return card


def changes(old: dict[str, str], new: dict[str, str]) -> list[str]:
    """What differs between two sets of versions or settings."""
    keys = (key for key in old | new if old.get(key) != new.get(key))
    return [f"{key} {old.get(key, 'absent')} -> {new.get(key, 'absent')}" for key in keys]


def _conflicts(first: Target, second: Target) -> list[str]:
    """Why two records of one target are not of the same thing."""
    if first.unavailable or second.unavailable:
        return []
    # Two runners of one CI matrix may differ in what their processors can do.
    settings = [{**target.settings, "cpu capability": ""} for target in (first, second)]
    return changes(first.versions, second.versions) or changes(*settings)


def _joined(known: Target, target: Target) -> Target:
    if known.unavailable or target.unavailable:
        return target if known.unavailable else known
    if found := _conflicts(known, target):
        raise XcompatError(f"cannot merge two versions of {target.name}: {', '.join(found)}")
    return replace(
        known,
        runs=known.runs + [run for run in target.runs if run not in known.runs],
        supported_dtypes=list(dict.fromkeys(known.supported_dtypes + target.supported_dtypes)),
    )


def _is_cpu_only(card: Scorecard) -> bool:
    return all(target.parts.device == "cpu" for target in card.targets)


def _cpu_targets(cards: list[Scorecard]) -> dict[str, Target]:
    """The targets that ran, of the scorecards that have no other device."""
    return {t.name: t for c in filter(_is_cpu_only, cards) for t in c.targets if not t.unavailable}


def without(card: Scorecard, names: set[str]) -> Scorecard:
    """A scorecard less the named targets. Its findings are not worked out again."""
    if not names:
        return card
    return replace(
        card,
        targets=[target for target in card.targets if target.name not in names],
        results=[result for result in card.results if result.target not in names],
        faults=[fault for fault in card.faults if fault.target not in names],
        history=[release for release in card.history if release.target.name not in names],
        problems=card.problems if any(t.name not in names for t in card.targets) else [],
    )


def superseded(card: Scorecard, cards: list[Scorecard]) -> set[str]:
    """The CPU targets of a GPU machine's scorecard that `merge` takes from other ``cards``.

    A GPU run repeats the CPU targets to compare devices, often with another build or release of
    the library. The results of the two cannot be blended, so those of the CPU run stand.
    """
    if _is_cpu_only(card):
        return set()
    others = [t for c in filter(_is_cpu_only, cards) for t in c.targets]
    return {t.name for t in card.targets for o in others if o.name == t.name and _conflicts(o, t)}


def merge(cards: list[Scorecard]) -> Scorecard:
    """One scorecard from shards and machines. Raises if they do not belong together."""
    targets: dict[str, Target] = {}
    results: dict[str, Result] = {}
    for card in [without(card, superseded(card, cards)) for card in cards]:
        if difference := cards[0].suite.difference(card.suite):
            raise XcompatError(f"cannot merge scorecards of {difference}")
        for target in card.targets:
            known = targets.get(target.name)
            targets[target.name] = _joined(known, target) if known else target
        for result in card.results:
            first = results.setdefault(result.id, result)
            if first is not result and first.status != result.status:
                raise XcompatError(
                    f"cannot merge: {result.id} is {first.status} in one scorecard "
                    f"and {result.status} in another"
                )
    problems = [problem for card in cards for problem in card.problems]
    faults = [fault for card in cards for fault in card.faults if fault.results[0] in results]
    triggers = [trigger for fault in faults for trigger in fault.triggers]
    suite, joined_targets = cards[0].suite, list(targets.values())
    return assemble(suite, joined_targets, list(results.values()), problems, faults, triggers)


def side_by_side(cards: list[Scorecard]) -> Scorecard:
    """Several scorecards as one, for looking things up. They may be of different cases.

    A GPU machine's repeats of whole CPU targets are left out. Scorecards that still share a
    target, as shards do, are merged.
    """
    whole = {name for name, target in _cpu_targets(cards).items() if not target.partial}
    kept = [card if _is_cpu_only(card) else without(card, whole) for card in cards]
    targets = [target for card in kept for target in card.targets]
    releases = {target.name: target.release for target in targets}
    if len(releases) < len(targets):
        return merge(kept)
    found = []
    for card in cards:
        replaced = set() if _is_cpu_only(card) else whole
        other_release = {t.name for t in card.targets if t.release != releases[t.name]}
        for finding in card.findings:
            repeated = replaced.issuperset(finding.targets)
            if not repeated and other_release.isdisjoint(finding.targets):
                found.append(finding)
    return Scorecard(
        schema=1,
        suite=cards[0].suite,
        targets=targets,
        findings=found,
        results=[result for card in kept for result in card.results],
        problems=[problem for card in cards for problem in card.problems],
        faults=[fault for card in kept for fault in card.faults],
        history=[release for card in kept for release in card.history],
    )

"""Builds a scorecard from results, or from other scorecards."""

from msgspec.structs import replace

from xcompat.errors import XcompatError
from xcompat.scorecard.findings import findings
from xcompat.scorecard.model import Result, Scorecard, Suite, Target
from xcompat.scorecard.scores import partial, scores


def assemble(
    suite: Suite, targets: list[Target], results: list[Result], problems: list[str]
) -> Scorecard:
    """Work out scores and findings. The order of results does not depend on how they were run."""
    own: dict[str, list[Result]] = {target.name: [] for target in targets}
    for result in results:
        own[result.target].append(result)
    scored = []
    for target in targets:
        own[target.name].sort(key=lambda result: result.function)
        if not target.unavailable:
            figures, gap = scores(own[target.name]), partial(suite, target.runs)
            target = replace(target, scores=figures, partial=gap)
        scored.append(target)
    ordered = [result for group in own.values() for result in group]
    return Scorecard(1, suite, scored, findings(scored, ordered), ordered, sorted(set(problems)))


def changes(old: dict[str, str], new: dict[str, str]) -> list[str]:
    """What differs between two sets of versions or settings."""
    keys = (key for key in old | new if old.get(key) != new.get(key))
    return [f"{key} {old.get(key, 'absent')} -> {new.get(key, 'absent')}" for key in keys]


def _joined(known: Target, target: Target) -> Target:
    if known.unavailable or target.unavailable:
        return target if known.unavailable else known
    # Two runners of one CI matrix may differ in what their processors can do.
    settings = [{**t.settings, "cpu capability": ""} for t in (known, target)]
    if found := changes(known.versions, target.versions) or changes(*settings):
        raise XcompatError(f"cannot merge two versions of {target.name}: {', '.join(found)}")
    return replace(known, runs=known.runs + [run for run in target.runs if run not in known.runs])


def merge(cards: list[Scorecard]) -> Scorecard:
    """One scorecard from shards and machines. Raises if they do not belong together."""
    targets: dict[str, Target] = {}
    results: dict[str, Result] = {}
    for card in cards:
        if difference := cards[0].suite.difference(card.suite):
            raise XcompatError(f"cannot merge scorecards of {difference}")
        for target in card.targets:
            known = targets.get(target.name)
            targets[target.name] = _joined(known, target) if known else target
        for result in card.results:
            if (first := results.setdefault(result.id, result)).status != result.status:
                raise XcompatError(
                    f"cannot merge: {result.id} is {first.status} in one scorecard "
                    f"and {result.status} in another"
                )
    problems = [problem for card in cards for problem in card.problems]
    return assemble(cards[0].suite, list(targets.values()), list(results.values()), problems)


def side_by_side(cards: list[Scorecard]) -> Scorecard:
    """Several scorecards as one, for looking things up. Those that share a target are merged."""
    targets = [target for card in cards for target in card.targets]
    if len({target.name for target in targets}) < len(targets):
        return merge(cards)
    found = [finding for card in cards for finding in card.findings]
    return Scorecard(1, cards[0].suite, targets, found, [r for card in cards for r in card.results])

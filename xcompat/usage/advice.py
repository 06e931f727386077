"""Joins what a package uses to scorecards."""

from collections import defaultdict

from msgspec import Struct

from xcompat.errors import XcompatError, unknown
from xcompat.scorecard.causes import workaround
from xcompat.scorecard.coverage import Coverage
from xcompat.scorecard.model import FAILURES, LEVELS, Level, Result, Scorecard, Status, Target
from xcompat.scorecard.scores import score
from xcompat.standard.dtypes import ALL, HALF
from xcompat.usage.model import Usage, Use


class Hazard(Struct):
    """Failures of one function, with one cause, that the code can run into."""

    function: str
    level: Level
    status: Status
    cause: str
    dtypes: list[str]
    reason: str
    workaround: str
    result: str
    places: list[str]


class Suitability(Struct):
    """``score`` is the usual one, over the functions used.

    ``unchecked`` functions lack a verdict for some of their uses, and ``unchecked_dtypes`` are
    those asked for in which no function used was judged.
    """

    target: str
    with_array_api_compat: bool
    versions: dict[str, str]
    score: float | None
    must_failures: int
    unchecked: list[str]
    unchecked_dtypes: list[str]
    failures: list[Hazard]


class Advice(Struct):
    functions: list[str]
    outside: dict[str, list[str]]
    unseen: list[str]
    unparsed: list[str]
    recorded: bool
    api_version: str
    dtypes: list[str]
    targets: list[Suitability]


class _Uses(dict[str, list[Use]]):
    """The uses of each function."""

    def __init__(self, uses: list[Use]) -> None:
        for use in uses:
            self.setdefault(use.function, []).append(use)
        self._touching: dict[tuple[str, tuple[str, ...]], list[Use]] = {}

    def touching(self, result: Result) -> list[Use]:
        """Those that were seen with the result's dtypes, or whose dtypes are unknown."""
        key = result.function, result.dtypes
        if key not in self._touching:
            own = set(result.dtypes)
            self._touching[key] = [u for u in self[key[0]] if not u.dtypes or own <= set(u.dtypes)]
        return self._touching[key]


def _relevant(result: Result, dtypes: list[str]) -> bool:
    """Whether a result speaks of the dtypes that the user cares about."""
    own = set(result.dtypes)
    if dtypes and not own <= set(dtypes):
        return False
    # Of what lies outside the standard, only a 16-bit float that the user has asked for counts.
    return result.level != "extra" or (
        bool(own & set(dtypes) & set(HALF)) and not result.topic.startswith("chain-")
    )


def _hazard(failures: list[tuple[Result, list[Use]]]) -> Hazard:
    first = failures[0][0]
    involved = dict.fromkeys("+".join(r.dtypes) for r, _ in failures if r.dtypes)
    dtypes = sorted(involved, key=lambda d: ALL.index(d) if d in ALL else len(ALL))
    fix = next(filter(None, (workaround(result) for result, _ in failures)), "")
    touched = {use for _, uses in failures for use in uses}
    in_order = sorted(touched, key=lambda use: (use.file, use.cell, use.line))
    return Hazard(
        function=first.function,
        level=first.level,
        status=first.status,
        cause=first.cause,
        dtypes=dtypes,
        reason=first.reason,
        workaround=fix,
        result=first.id,
        places=list(dict.fromkeys(use.place for use in in_order)),
    )


def _hazards(relevant: list[Result], uses: _Uses) -> list[Hazard]:
    groups: dict[tuple[str, str, str], list[tuple[Result, list[Use]]]] = defaultdict(list)
    for result in relevant:
        if result.failed:
            key = result.function, result.level, result.cause
            groups[key].append((result, uses.touching(result)))
    return sorted(map(_hazard, groups.values()), key=_urgency)


def _was_run(coverage: Coverage, use: Use, dtypes: list[str]) -> bool:
    """Whether the target's runs took in this use, in each of its dtypes that is asked about."""
    if not use.dtypes and not dtypes:
        return coverage.includes(use.function)
    wanted = [dtype for dtype in use.dtypes or dtypes if not dtypes or dtype in dtypes]
    return all(coverage.includes(use.function, (dtype,)) for dtype in wanted)


def _unchecked(
    target: Target, results: list[Result], relevant: list[Result], uses: _Uses, dtypes: list[str]
) -> list[str]:
    """The functions used for which the results are absent, partial or unjudged."""
    # A function that takes none of the dtypes asked for, as sin takes no integer, needs no verdict.
    needed = {r.function for r in relevant if r.dtypes} if dtypes else set(uses)
    judged = {r.function for r in relevant if r.status != "skipped" and (r.dtypes or not dtypes)}
    absent = set(uses) - {result.function for result in results}
    unjudged = {r.function for r in results if r.unjudged and not r.dtypes}
    unjudged |= {result.function for result in relevant if result.unjudged}
    coverage = Coverage(target.runs, results)
    filtered = {
        function
        for function, own in uses.items()
        if not all(_was_run(coverage, use, dtypes) for use in own)
    }
    return sorted((needed - judged) | absent | unjudged | filtered)


def _suitability(
    target: Target, results: list[Result], uses: _Uses, dtypes: list[str]
) -> Suitability:
    relevant = [r for r in results if _relevant(r, dtypes) and uses.touching(r)]
    hazards = _hazards(relevant, uses)
    level: Level = "extra" if dtypes and set(dtypes) <= set(HALF) else "must"
    judged_dtypes = {dtype for r in relevant if r.status != "skipped" for dtype in r.dtypes}
    return Suitability(
        target=target.name,
        with_array_api_compat=target.wrapped,
        versions=target.versions,
        score=score(result for result in relevant if result.level == level).percent,
        must_failures=sum(hazard.level == "must" for hazard in hazards),
        unchecked=_unchecked(target, results, relevant, uses, dtypes),
        unchecked_dtypes=[dtype for dtype in dtypes if dtype not in judged_dtypes],
        failures=hazards,
    )


def _urgency(hazard: Hazard) -> tuple[int, int, int, str]:
    """Silently wrong results come before exceptions."""
    return (
        FAILURES.index(hazard.status),
        LEVELS.index(hazard.level),
        -len(hazard.places),
        hazard.function,
    )


def choose_targets(card: Scorecard, names: list[str], devices: list[str]) -> list[Target]:
    ran = {target.name: target for target in card.targets if not target.unavailable}
    for name in names:
        if name not in ran:
            raise unknown("target in the scorecards", name, ran)
    chosen = [t for t in ran.values() if not names or t.name in names]
    chosen = [t for t in chosen if not devices or t.parts.device in devices]
    if not chosen:
        wanted = " or ".join(devices) or "any device"
        raise XcompatError(f"no scorecard has a target on {wanted}; run one and pass --scorecard")
    return chosen


def advise(usage: Usage, card: Scorecard, targets: list[Target], dtypes: list[str]) -> Advice:
    uses = _Uses(usage.uses)
    results: dict[str, list[Result]] = defaultdict(list)
    for result in card.results:
        if result.function in uses:
            results[result.target].append(result)
    ranked = [_suitability(target, results[target.name], uses, dtypes) for target in targets]
    ranked.sort(key=lambda s: (s.score is None, -(s.score or 0), s.must_failures))
    outside: dict[str, list[str]] = defaultdict(list)
    for use in usage.outside:
        outside[use.function].append(use.place)
    unseen = [f"{use.place}: {use.function}" for use in usage.unseen]
    return Advice(
        functions=sorted(uses),
        outside=outside,
        unseen=unseen,
        unparsed=usage.unparsed,
        recorded=usage.recorded,
        api_version=card.suite.api_version,
        dtypes=dtypes,
        targets=ranked,
    )

"""Joins what a package uses to scorecards: which targets suit it, and which of its functions."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from xcompat.errors import XcompatError, unknown
from xcompat.scorecard.model import Fault, Result, Scorecard, Target
from xcompat.usage.checked import Demand
from xcompat.usage.hazards import Exposure, Hazard, group_calls, is_handled
from xcompat.usage.limits import TELLING
from xcompat.usage.model import Usage, Use
from xcompat.usage.triggers import Question

#: How one of the package's functions fares on a target.
#:
#: - fails: a call reaches a line that is certain to raise or to be wrong.
#: - partly: only some branches do, or a limit that may apply.
#: - refuses: its own guard raises an exception for this backend.
#: - unchecked: it uses something that the scorecard has no verdict on.
Verdict = Literal["refuses", "fails", "partly", "unchecked", "works"]
VERDICTS: tuple[Verdict, ...] = ("refuses", "fails", "partly", "unchecked", "works")


class Suitability(Struct, kw_only=True):
    """How the code fares on one target. ``score`` and what is unchecked are as in `Checked`.

    ``blocked_lines`` are certain to raise, ``wrong_lines`` to give a wrong answer, and for
    ``depending_lines`` that depends on ordinary data. ``outside`` are the names outside the
    standard that this target would be asked for.
    """

    target: str
    with_array_api_compat: bool
    versions: dict[str, str]
    score: float | None
    blocked_lines: int
    wrong_lines: int
    depending_lines: int
    silenced_lines: int
    must_failures: int
    unchecked: list[str]
    unchecked_dtypes: list[str]
    outside: list[str]
    graph_breaks: list[str]
    failures: list[Hazard]

    @property
    def lines_to_change(self) -> int:
        return self.blocked_lines + self.wrong_lines

    @property
    def is_checked(self) -> bool:
        return not (self.unchecked or self.unchecked_dtypes or self.outside)


class OwnFunction(Struct):
    """One of the package's functions. ``because`` has, by target, a line behind the verdict."""

    name: str
    place: str
    verdicts: dict[str, Verdict]
    because: dict[str, str]


class Advice(Struct, kw_only=True):
    functions: list[str]
    outside: dict[str, list[str]]
    methods: dict[str, list[str]]
    unseen: list[str]
    unparsed: list[str]
    recorded: bool
    api_version: str
    dtypes: list[str]
    targets: list[Suitability]
    own_functions: list[OwnFunction]
    recommendation: str = ""


class Gated(NamedTuple):
    """The uses that fail ``--require`` for a target, and those that are outside the standard."""

    failing: list[Use]
    outside: list[Use]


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


def _places(uses: Iterable[Use]) -> list[str]:
    return list(dict.fromkeys(use.place for use in sorted(uses, key=lambda use: use.position)))


def _places_by_name(uses: list[Use]) -> dict[str, list[str]]:
    by_name = defaultdict(list)
    for use in uses:
        by_name[use.function].append(use)
    return {name: _places(own) for name, own in by_name.items()}


def _outside(usage: Usage, exposure: Exposure) -> list[Use]:
    """What is outside the standard is taken to be NumPy's, or the library's that is guarded for."""
    if exposure.limits.kind == "numpy":
        return []
    return [
        use
        for use in (*usage.outside, *usage.methods)
        if exposure.runs(use) and "other" in use.backends
        if not is_handled(use, ("AttributeError",))
    ]


def _verdicts(exposure: Exposure, unchecked: list[Use]) -> dict[str, tuple[int, Use]]:
    """For each function that does not simply work, its place in `VERDICTS` and the cause."""
    fails, partly, not_checked = map(VERDICTS.index, ("fails", "partly", "unchecked"))
    causes = [(not_checked, use) for use in unchecked]
    for hazard, uses, gates in exposure.touches:
        if gates and (hazard.certain or uses[0].on_array == "sometimes"):
            causes += [(partly if use.in_branch else fails, use) for use in uses]
        elif gates or hazard.kind == "limit":
            causes += [(partly, use) for use in uses]
    # The uses in one function share their callers, so those are gone through once.
    worst: dict[int, tuple[int, Use]] = {}
    for rank, use in sorted(causes, key=lambda cause: (cause[0], cause[1].in_branch)):
        worst.setdefault(id(use.callers), (rank, use))
    found: dict[str, tuple[int, Use]] = {}
    for rank, use in worst.values():
        for caller in use.callers:
            # A helper's special cases, such as for a DataFrame, cast no doubt on all its callers.
            if rank == not_checked and use.in_branch and caller.name != use.scope:
                continue
            own = max(rank, partly) if caller.in_branch else rank
            is_worse = caller.name not in found or own < found[caller.name][0]
            if is_worse and exposure.limits.kind in caller.backends:
                found[caller.name] = own, use
    return found


class Adviser:
    """Examines one package on target after target."""

    def __init__(self, usage: Usage, card: Scorecard, question: Question) -> None:
        self._usage, self._card, self._question = usage, card, question
        self._calls = group_calls(usage.uses)
        self._demand = Demand(usage.uses, question.dtypes)
        self._own = {r.name: OwnFunction(r.name, r.place, {}, {}) for r in usage.routines}
        self._results: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
        wanted = {*self._demand.functions, *TELLING}
        for (target, function), own in groupby(card.results, attrgetter("target", "function")):
            if function in wanted:
                self._results[target][function] += own
        self.gated: dict[str, Gated] = {}

    def _faults(self, target: Target) -> list[Fault]:
        """Its own and, for what makes no graph, such as ``x.size``, those of eager mode."""
        eager = str(target.parts._replace(mode="eager"))
        results = self._results[target.name]
        uncompiled = {
            name for name in results if all(r.skip == "inapplicable" for r in results[name])
        }
        faults = []
        for fault in self._card.faults:
            if fault.target == target.name:
                faults.append(fault)
            elif fault.target == eager and not uncompiled.isdisjoint(fault.functions):
                triggers = [trigger for trigger in fault.triggers if trigger.function in uncompiled]
                faults += [replace(fault, triggers=triggers)] if triggers else []
        return faults

    def _suitability(self, target: Target) -> Suitability:
        results = dict(self._results[target.name])
        exposure = Exposure(target, results, self._faults(target), self._question)
        exposure.examine(self._calls, self._usage.outside, recorded=self._usage.recorded)
        checked, outside = self._demand.checked(target, results), _outside(self._usage, exposure)
        unchecked = [
            use
            for (function, _, _), uses in self._calls.items()
            if function in checked.unchecked or checked.unchecked_dtypes
            for use in uses
        ]
        self._judge_own_functions(target, exposure, [*filter(exposure.runs, unchecked), *outside])
        failing = [use for touch in exposure.touches if touch.gates for use in touch.uses]
        self.gated[target.name] = Gated(failing, outside)
        hazards = [touch.hazard for touch in exposure.touches]
        certain = [hazard for hazard in hazards if hazard.certain and hazard.level != "should"]
        blocked = {place for hazard in certain if hazard.blocker for place in hazard.places}
        wrong = {place for hazard in certain for place in hazard.places} - blocked
        depending = {p for h in hazards if not h.unusual for p in h.places} - blocked - wrong
        return Suitability(
            target=target.name,
            with_array_api_compat=target.wrapped,
            versions=target.versions,
            score=checked.score,
            blocked_lines=len(blocked),
            wrong_lines=len(wrong),
            depending_lines=len(depending),
            silenced_lines=len(exposure.silenced),
            must_failures=sum(hazard.level == "must" for hazard in hazards),
            unchecked=checked.unchecked,
            unchecked_dtypes=checked.unchecked_dtypes,
            outside=sorted({use.function for use in outside}),
            graph_breaks=_places(exposure.graph_breaks),
            failures=hazards,
        )

    def _judge_own_functions(
        self, target: Target, exposure: Exposure, unchecked: list[Use]
    ) -> None:
        found = _verdicts(exposure, unchecked)
        for routine in self._usage.routines:
            own = self._own[routine.name]
            if exposure.limits.kind in routine.refuses:
                own.verdicts[target.name] = "refuses"
            elif routine.name in found:
                rank, use = found[routine.name]
                own.verdicts[target.name], own.because[target.name] = VERDICTS[rank], use.place
            else:
                own.verdicts[target.name] = "works"

    def _rank(self, suits: Suitability) -> tuple[object, ...]:
        """By what blocks the code. A function with no verdict counts as one line that does."""
        lines = suits.lines_to_change + len(suits.unchecked)
        refused = sum(own.verdicts[suits.target] == "refuses" for own in self._own.values())
        has_no_result = len(suits.unchecked) == len(self._demand.functions)
        return has_no_result, lines + refused, len(suits.graph_breaks), -(suits.score or 0)

    def advise(self, targets: list[Target]) -> Advice:
        usage = self._usage
        return Advice(
            functions=sorted(self._demand.functions),
            outside=_places_by_name(usage.outside),
            methods=_places_by_name(usage.methods),
            unseen=list(dict.fromkeys(f"{use.place}: {use.function}" for use in usage.unseen)),
            unparsed=usage.unparsed,
            recorded=usage.recorded,
            api_version=self._card.suite.api_version,
            dtypes=list(self._question.dtypes),
            targets=sorted(map(self._suitability, targets), key=self._rank),
            own_functions=sorted(self._own.values(), key=lambda own: own.name),
        )

"""Turns the observations of one function into triggers."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from xcompat.judge.verdict import Violation
from xcompat.operations import OPERATIONS
from xcompat.runner.triage import conditions, elements
from xcompat.runner.triage.experiments import SHORT, Experiments
from xcompat.runner.triage.observations import Observation
from xcompat.scorecard.faults import symptoms
from xcompat.scorecard.model import LEVELS, NO_KERNEL, Example
from xcompat.standard.dtypes import HALF

#: After so many triggers for one symptom, what is left is put down to the values.
_MOST_TRIGGERS = 8


class Finding(NamedTuple):
    """A trigger, with the failures that it explains."""

    symptom: str
    failures: list[Observation]
    conditions: list[str]
    unless: list[str]
    certain: bool
    widespread: bool
    fingerprint: str
    owner: str
    reason: str
    example: Example | None
    #: The symptom as its failures have it.
    observed: str


class Lab(Protocol):
    """Where further calls are made."""

    def experiments(self, start: Observation, symptom: str) -> Experiments:
        """They are made in the first mode that shows the symptom."""

    def describe(self, done: Experiments, symptom: str) -> tuple[str, str, Example | None]:
        """The owner, the reason and the example for the plainest call."""


def _simplicity(seen: Observation) -> tuple[object, ...]:
    known = seen.properties.known
    return (
        any(name.startswith(("case:", "history:")) for name in known),
        seen.dtypes in HALF,
        LEVELS.index(seen.call.level),
        sum(not name.startswith("dtype:") for name in known),
        seen.properties.size,
    )


class _Inquiry:
    """The search for the trigger of one failure, among others that have its symptom."""

    def __init__(
        self,
        lab: Lab,
        start: Observation,
        symptom: str,
        failing: list[Observation],
        passing: list[Observation],
    ) -> None:
        self._lab, self._start, self._symptom = lab, start, symptom
        self._failing = failing
        self._passing: dict[str, list[Observation]] = defaultdict(list)
        for seen in passing:
            self._passing[seen.dtypes].append(seen)
        self._done = lab.experiments(start, symptom)
        self._varied = self._done.shrink()
        violation = start.violation(symptom)
        self._by_element = bool(start.call.pointwise and violation and violation.miss)

    def _comparable(self) -> list[Observation]:
        """The passing calls that should have failed, but for something in their form."""
        best = self._done.best
        passing = self._passing.get(best.dtypes, [])
        if not self._by_element:
            return passing
        if elements.failing(self._start, self._symptom, self._start.properties.size or 1).all():
            passing = passing if self._start.properties.size > SHORT else []
            return passing
        special = [name for name in best.values if name[7:] in ("NaN", "infinite")]
        return [seen for seen in passing if special and seen.meets(special)]

    def _conditions(self, passing: list[Observation]) -> tuple[list[str], list[str]]:
        """The properties that the failure needs, and all that were considered."""
        best, spared = self._done.best, self._done.spared
        offered = conditions.candidates(
            best,
            spared,
            with_values=not self._by_element,
            least_size=3 if self._by_element and self._varied else SHORT + 1,
        )
        if not self._varied:
            told = [name for name in offered if name.startswith(("case:", "history:"))]
            if told:
                return told, []
        alike = [seen for seen in self._failing if seen.dtypes == best.dtypes]
        return conditions.needed(offered, spared, passing, alike), offered

    def _passes(self, dtypes: str, required: list[str]) -> bool:
        return any(seen.meets(required) for seen in self._passing.get(dtypes, ()))

    def _explained(self, required: list[str], *, is_erratic: bool) -> list[Observation]:
        """In a dtype in which such calls also pass, a failure has another cause or needs more."""
        own = {self._start.dtypes, self._done.best.dtypes}
        met = [seen for seen in self._failing if seen is self._start or seen.meets(required)]
        if is_erratic or self._by_element:
            return met
        others = {seen.dtypes for seen in met} - own
        doubtful = {dtypes for dtypes in others if self._passes(dtypes, required)}
        return [seen for seen in met if seen.dtypes not in doubtful]

    def _culprits(self, explained: list[Observation], required: list[str]) -> dict[str, str]:
        best = self._done.best
        failing = {seen.dtypes for seen in (best, *explained)}
        passing = {d for d in self._passing if d not in failing and self._passes(d, required)}
        if self._varied and best.dtypes in OPERATIONS[best.function].dtypes:
            for dtype in OPERATIONS[best.function].dtypes:
                if dtype in failing | passing or dtype in HALF or dtype not in self._passing:
                    continue
                if (seen := self._done.in_dtype(dtype)) and seen.meets(required):
                    (failing if self._symptom in seen.symptoms else passing).add(dtype)
        return symptoms.culprits(failing, passing)

    def findings(self) -> Iterator[Finding]:
        comparable = self._comparable()
        required, offered = self._conditions(comparable)
        best = self._done.best
        odd = [seen for seen in comparable if seen.meets(required)]
        alike = [best, *(seen for seen in self._failing if seen.meets(required))]
        unless = None if self._by_element else conditions.exceptions(alike, odd)
        explained = self._explained(required, is_erratic=bool(odd))
        required = conditions.specific(required, offered, explained)
        found = elements.Elements([], widespread=unless is not None, fingerprint="")
        if self._by_element:
            found = elements.of(explained, self._symptom)
            required += [f"values:{'|'.join(found.classes)}"] if found.classes else []
            if found.widespread and not any(self._passes(s.dtypes, required) for s in explained):
                unless = []
        culprits = self._culprits(explained, required)
        if self._symptom.startswith("no ") and self._symptom != NO_KERNEL:
            required, unless = [], []  # The library lacks this dtype altogether.
            culprits = dict.fromkeys((seen.dtypes for seen in explained), self._symptom[3:])
        owner, reason, example = self._lab.describe(self._done, self._symptom)
        parts: dict[str, list[Observation]] = defaultdict(list)
        for seen in explained:
            by_dtype = self._symptom == NO_KERNEL and seen.dtypes in culprits
            name = symptoms.no_kernel_for(culprits[seen.dtypes]) if by_dtype else self._symptom
            parts[name].append(seen)
        for symptom, own in parts.items():
            if len(parts) > 1 and self._start not in own:
                continue  # These get an example of their own.
            blamed = {
                dtype
                for dtype in culprits.values()
                if self._symptom != NO_KERNEL or symptoms.no_kernel_for(dtype) == symptom
            }
            yield Finding(
                symptom=symptom,
                failures=own,
                conditions=required + symptoms.dtype_condition(blamed),
                unless=unless or [],
                certain=unless is not None,
                widespread=found.widespread,
                fingerprint=found.fingerprint,
                owner=owner,
                reason=reason,
                example=example,
                observed=self._symptom,
            )


def _is_side_effect(seen: Observation, violation: Violation) -> bool:
    """Whether a program may have failed in another call than the one that it is about."""
    if seen.call.alone is not None:
        return violation.check != "value"
    return any(name.startswith("case:") for name in seen.properties.known)


def _of_symptom(lab: Lab, symptom: str, observations: list[Observation]) -> list[Finding]:
    waiting = sorted((seen for seen in observations if symptom in seen.symptoms), key=_simplicity)
    found: list[Finding] = []
    while waiting:
        start = waiting[0]
        violation = start.violation(symptom)
        assert violation is not None
        if found and (len(found) >= _MOST_TRIGGERS or _is_side_effect(start, violation)):
            alike = (f for f in found if any(s.dtypes == start.dtypes for s in f.failures))
            next(alike, found[0]).failures.append(waiting.pop(0))
            continue
        passing = [
            seen
            for seen in observations
            if symptom not in seen.symptoms
            and seen.is_free_of(violation)
            and seen.question == start.question
        ]
        asked = [seen for seen in waiting if seen.question == start.question]
        for finding in _Inquiry(lab, start, symptom, asked, passing).findings():
            found.append(finding)
            explained = set(finding.failures)
            waiting = [seen for seen in waiting if seen not in explained]
    return found


def investigate(lab: Lab, observations: list[Observation]) -> list[Finding]:
    present = dict.fromkeys(symptom for seen in observations for symptom in seen.symptoms)
    return [found for symptom in present for found in _of_symptom(lab, symptom, observations)]

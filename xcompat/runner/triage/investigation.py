"""Turns the observations of one function into triggers."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from xcompat.judge.verdict import Violation
from xcompat.runner.triage import conditions, elements, variations
from xcompat.runner.triage.experiments import SHORT, Experiments
from xcompat.runner.triage.observations import Observation
from xcompat.scorecard.faults import symptoms
from xcompat.scorecard.faults.matching import class_of
from xcompat.scorecard.model import LEVELS, Example
from xcompat.standard.dtypes import HALF

#: After so many triggers for one symptom, what is left is put down to the values.
_MOST_TRIGGERS = 8
#: Common bounds may fit this much less well than the loosest of those that they replace.
_NEARLY = 0.8
_BESIDE_WRONG_VALUES = (symptoms.WRONG_SPECIAL, symptoms.WRONG_ZERO, symptoms.INACCURATE)


class Finding(NamedTuple):
    """A trigger, with the failures that it explains."""

    symptom: str
    failures: list[Observation]
    conditions: list[str]
    unless: list[str]
    certain: bool
    elements: elements.Elements
    owner: str
    reason: str
    example: Example | None
    #: The symptoms as its failures have them.
    observed: list[str]


class Lab(Protocol):
    """Where further calls are made."""

    def by_origin(self, failures: list[Observation], symptom: str) -> list[list[Observation]]:
        """Those that fail in this way without a compiler too, apart from the others."""

    def experiments(self, start: Observation, symptom: str) -> Experiments:
        """They are made in the first mode that shows the symptom."""

    def describe(self, done: Experiments, symptom: str) -> tuple[str, str, Example | None]:
        """The owner, the reason and the example for the plainest call."""


def _simplicity(seen: Observation) -> tuple[object, ...]:
    known = seen.properties.known
    return (
        bool(seen.case or seen.call.alone),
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

    def _passing_in(
        self, failures: list[Observation], *, or_parts: bool = False
    ) -> list[Observation]:
        """Those in the dtypes of these failures; with ``or_parts``, also in one of each pair."""
        dtypes = dict.fromkeys(seen.dtypes for seen in (self._done.best, *failures))
        if or_parts:
            dtypes |= dict.fromkeys(part for name in dtypes for part in name.split("+"))
        return [seen for name in dtypes for seen in self._passing.get(name, ())]

    def _comparable(self) -> list[Observation]:
        """The passing calls that should have failed, but for something in their form."""
        passing, size = self._passing_in(self._failing, or_parts=True), self._start.properties.size
        if not self._by_element:
            return passing
        if size > SHORT and elements.failing(self._start, self._symptom, size).all():
            return passing
        special = [name for name in self._done.best.values if name[7:] in ("NaN", "infinite")]
        return [seen for seen in self._passing_in([]) if special and seen.meets(special)]

    def _conditions(self) -> tuple[list[str], list[str]]:
        """The properties that the failure needs, and all that were considered."""
        best, spared = self._done.best, self._done.spared
        if best.case or best.call.alone:
            return conditions.without_experiments(best, self._failing), []
        offered = conditions.candidates(
            best,
            spared,
            with_values=not self._by_element,
            least_size=3 if self._by_element and self._varied else SHORT + 1,
        )
        if not offered:
            return [], []
        failing = [*self._failing, *self._done.also_failing]
        return conditions.needed(offered, spared, self._comparable(), failing), offered

    def _passes(self, dtypes: str, required: list[str], unless: list[str]) -> bool:
        trivial = self._done.best.is_trivial
        return any(
            seen.meets(required) and not any(map(seen.has, unless))
            for seen in self._passing.get(dtypes, ())
            if trivial or not seen.is_trivial
        )

    def _explained(self, required: list[str]) -> list[Observation]:
        """In a dtype in which such calls also pass, a wrong answer has another cause."""
        best = self._done.best
        met = [seen for seen in self._failing if seen is self._start or seen.meets(required)]
        raises = best.violations[0].status == "error"
        if raises or self._by_element or self._passes(best.dtypes, required, []):
            return met
        others = {seen.dtypes for seen in met} - {self._start.dtypes, best.dtypes}
        doubtful = {dtypes for dtypes in others if self._passes(dtypes, required, [])}
        return [seen for seen in met if seen.dtypes not in doubtful]

    def _exceptions(self, explained: list[Observation], required: list[str]) -> list[str] | None:
        """What else spares a call that meets the conditions; None if only its values can."""
        odd = [seen for seen in self._passing_in(explained) if seen.meets(required)]
        if self._by_element:
            return None if odd else []
        failing = [self._done.best, *explained]
        found = conditions.exceptions(failing, odd)
        if found is None and not self._done.best.is_trivial:
            found = conditions.exceptions(failing, [seen for seen in odd if not seen.is_trivial])
        return found

    def _culprits(
        self, explained: list[Observation], required: list[str], unless: list[str] | None
    ) -> dict[str, str]:
        """Unless the conditions tell the whole story, a dtype may have passed by luck."""
        best = self._done.best
        failing = {seen.dtypes for seen in (best, *explained)}
        untold = set(self._passing) - failing - {""}
        others = untold - {seen.dtypes for seen in self._failing}
        passing = {dtypes for dtypes in others if self._passes(dtypes, required, unless or [])}
        by_luck = not self._by_element and self._symptom in symptoms.ABOUT_VALUES
        is_doubtful = by_luck or (unless is None and not self._by_element)
        if not self._varied:
            is_weak = (by_luck or unless is None) and len(passing) < len(failing)
            return symptoms.culprits(failing, set() if is_weak else passing)
        doubtful = untold if is_doubtful else untold - passing
        if by_luck:
            passing = set()
            doubtful.discard("bool")  # With two values, a wrong element is often right.
        keeps_values = self._by_element or any(name.startswith("values:") for name in required)
        for dtypes in sorted(name for name in doubtful if not set(name.split("+")) & set(HALF)):
            seen = self._done.in_dtypes(dtypes, keeps_values=keeps_values)
            if seen and seen.meets(required) and self._symptom in seen.symptoms:
                failing.add(dtypes)
            elif seen and seen.meets(required) and not seen.symptoms:
                passing.add(dtypes)
        return symptoms.culprits(failing, passing - failing)

    def _constant(self, required: list[str]) -> float | None:
        """The number that the scalar or broadcast operand has to be, if the failure needs one."""
        has_one = any(name.startswith(("scalar:", "broadcast:")) for name in required)
        return self._done.needs_its_constant() if has_one else None

    def findings(self) -> Iterator[Finding]:
        required, offered = self._conditions()
        explained, number = self._explained(required), self._constant(required)
        if number is not None:  # A failure with another number has another cause.
            explained = [
                seen
                for seen in explained
                if seen is self._start or variations.constant(seen.call.program) in (number, None)
            ]
        required = conditions.specific(required, offered, explained)
        if self._by_element:
            found = elements.of(explained, self._symptom)
            required += [f"values:{'|'.join(found.classes)}"] if found.classes else []
            unless = self._exceptions(explained, required) if found.widespread else None
        else:
            unless = self._exceptions(explained, required)
            found = elements.Elements([], unless is not None, self._start.question)
        culprits = self._culprits(explained, required, unless)
        if number is not None:
            required = conditions.with_constant(required, number)
        if lacking := self._start.violations[0].lacks:
            required, unless = [], []
            culprits = dict.fromkeys((seen.dtypes for seen in explained), lacking)
        owner, reason, example = self._lab.describe(self._done, self._symptom)
        parts = symptoms.by_kernel(self._symptom, explained, lambda s: culprits.get(s.dtypes))
        for symptom, own in parts.items():
            if self._start not in own:
                continue  # These get an example of their own.
            blamed = symptoms.by_kernel(self._symptom, culprits.values(), str).get(symptom, [])
            yield Finding(
                symptom=symptom,
                failures=own,
                conditions=required + symptoms.dtype_condition(blamed),
                unless=unless or [],
                certain=unless is not None,
                elements=found,
                owner=owner,
                reason=reason,
                example=example,
                observed=[self._symptom],
            )


def _is_side_effect(seen: Observation, violation: Violation) -> bool:
    """Whether a program may have failed in another call than the one that it is about."""
    if seen.call.alone is not None:
        return violation.check != "value"
    return bool(seen.case) and not seen.question and not seen.call.isolated


def _of_failures(
    lab: Lab, symptom: str, failures: list[Observation], observations: list[Observation]
) -> list[Finding]:
    waiting = sorted(failures, key=_simplicity)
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
            and (seen.question, seen.case) == (start.question, start.case)
        ]
        asked = [s for s in waiting if (s.question, s.refusal) == (start.question, start.refusal)]
        for finding in _Inquiry(lab, start, symptom, asked, passing).findings():
            found.append(finding)
            explained = set(finding.failures)
            waiting = [seen for seen in waiting if seen not in explained]
    return found


def _take_in(
    lab: Lab, finding: Finding, symptom: str, failures: list[Observation]
) -> list[Observation]:
    """Add to a finding of wrong values the failures that it explains, and give the others.

    Where the wrong element is a NaN, a zero or nearly right, one bug has another symptom. Varying
    such a call would only lead to the data that happened to show it.
    """
    asked = [text for text in finding.conditions if class_of(text) not in ("dtype", "values")]
    met = [seen for seen in failures if asked and seen.meets(asked)]
    if not met:
        return failures
    owner, *_ = lab.describe(lab.experiments(min(met, key=_simplicity), symptom), symptom)
    if owner != finding.owner:
        return failures
    finding.failures.extend(met)
    finding.observed.append(symptom)
    return [seen for seen in failures if not seen.meets(asked)]


def _with_common_bounds(findings: list[Finding]) -> list[Finding]:
    """Where one set of bounds describes the elements of several symptoms, all are given that.

    One bug has several symptoms if it hits both ordinary numbers and special cases.
    """
    own = [
        finding
        for finding in findings
        if finding.elements.bounds
        and all(class_of(text) in ("dtype", "values") for text in finding.conditions)
    ]
    if len({finding.symptom for finding in own}) < 2 or len({f.owner for f in own}) > 1:
        return findings
    failures = list(dict.fromkeys(seen for finding in own for seen in finding.failures))
    bounds, share = elements.within(failures, [finding.symptom for finding in own])
    if not bounds or share < _NEARLY * min(finding.elements.share for finding in own):
        return findings
    return [
        f._replace(elements=f.elements._replace(bounds=tuple(bounds), share=share))
        if any(f is finding for finding in own)
        else f
        for f in findings
    ]


def investigate(lab: Lab, observations: list[Observation]) -> list[Finding]:
    failures: dict[str, list[Observation]] = defaultdict(list)
    for seen in observations:
        for symptom in dict.fromkeys(seen.symptoms):
            failures[symptom].append(seen)
    found: list[Finding] = []
    for symptom in sorted(failures, key=lambda symptom: symptom != symptoms.WRONG_VALUE):
        for own in lab.by_origin(failures[symptom], symptom):
            for finding in found if symptom in _BESIDE_WRONG_VALUES else ():
                if finding.symptom == symptoms.WRONG_VALUE:
                    own = _take_in(lab, finding, symptom, own)
            found += _of_failures(lab, symptom, own, observations)
    return _with_common_bounds(found)

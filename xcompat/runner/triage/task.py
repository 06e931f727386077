"""The triage of one task: keeps its observations, makes further calls, and writes triggers."""

import math
from collections.abc import Callable
from functools import partial

from xcompat.adapters.compilers import Compiler
from xcompat.authoring import Call
from xcompat.judge.verdict import Violation
from xcompat.operations.record import Standard
from xcompat.quoting import imports
from xcompat.runner.executor import Executor
from xcompat.runner.plans.planner import Planned
from xcompat.runner.results import Recorded, ResultBuilder
from xcompat.runner.triage import owners
from xcompat.runner.triage.experiments import Experiments
from xcompat.runner.triage.investigation import Finding, investigate
from xcompat.runner.triage.observations import Observation
from xcompat.scorecard.model import FAILURES, LEVELS, Example, Trigger

#: How many further calls may be made for one trigger: eagerly, traced, and where code is generated.
_EAGER, _TRACED, _GENERATED = 60, 12, 4
#: So many failures with one symptom are made eagerly, where that is costly.
_SAMPLE = 12
#: A longer call makes a poor example, and its result has a shrunk one.
_LONGEST_EXAMPLE = 200

#: Makes a variation of a planned call, with a compiler or eagerly; None if it cannot be judged.
Retry = Callable[[Planned, Call, Compiler | None], list[Violation] | None]
#: Writes a variation of a planned call down, with its violation.
Describe = Callable[[Planned, Call, Violation], Recorded]


def _builders(planned: Planned, violation: Violation) -> list[ResultBuilder]:
    """The results that a violation fails. One that leaves no values spoils those not yet judged."""
    own = planned.builders[violation.grade]
    if violation.rule is not None:
        return [own]
    others = [b for b in planned.builders.values() if not b.recorded and not b.judged]
    return [own, *others]


class TaskTriage:
    def __init__(
        self,
        executor: Executor,
        function: str,
        standard: Standard,
        retry: Retry,
        describe: Describe,
    ) -> None:
        self._adapter, self._function, self._standard = executor.adapter, function, standard
        self._retry, self._describe = retry, describe
        self._planned: dict[Observation, Planned] = {}
        #: For each series of experiments, the call that it began with and the mode to blame.
        self._origins: dict[Experiments, tuple[Observation, str]] = {}
        self._eager_violations: dict[Observation, list[Violation]] = {}

    def _observation(self, call: Call, violations: list[Violation]) -> Observation:
        return Observation(self._function, call, violations, self._adapter.layouts)

    def add(self, planned: Planned, violations: list[Violation]) -> None:
        self._planned[self._observation(planned.call, violations)] = planned

    def _in_mode(self, planned: Planned, seen: Observation, mode: str) -> list[Violation]:
        """The violations of an observation's call in a mode before the target's own."""
        if mode != "eager":
            return self._retry(planned, seen.call, owners.stages(self._adapter)[mode]) or []
        if seen not in self._eager_violations:
            self._eager_violations[seen] = self._retry(planned, seen.call, None) or []
        return self._eager_violations[seen]

    def _shows(self, seen: Observation, symptom: str, found: list[Violation]) -> bool:
        return seen.is_shown_by(self._observation(seen.call, found), symptom)

    def _fails_eagerly(self, planned: Planned, seen: Observation, symptom: str) -> bool:
        violation = seen.violation(symptom)
        assert violation is not None
        if not self._adapter.compiler or violation.status == "missing":
            return True
        found = self._in_mode(planned, seen, "eager")
        return self._shows(seen, symptom, found) or owners.both_raise(violation, found)

    def by_origin(self, failures: list[Observation], symptom: str) -> list[list[Observation]]:
        """Where an eager call costs a compilation too, a sample that agrees speaks for all."""

        def fails_eagerly(seen: Observation) -> bool:
            return self._fails_eagerly(self._planned[seen], seen, symptom)

        compiler = self._adapter.compiler
        if compiler and not compiler.screens_eagerly:
            sample = failures[:: math.ceil(len(failures) / _SAMPLE)]
            if len(set(map(fails_eagerly, sample))) == 1:
                return [failures]
        inherited = list(filter(fails_eagerly, failures))
        return [inherited, [seen for seen in failures if not fails_eagerly(seen)]]

    def _attempt(
        self, start: Observation, symptom: str, mode: str, call: Call
    ) -> Observation | None:
        """A variation that has run into a fault of eager mode says nothing of a compiler's."""
        planned = self._planned[start]
        violations = self._retry(planned, call, owners.stages(self._adapter)[mode])
        if violations is None:
            return None
        seen = self._observation(call, violations)
        of_compiler = symptom in seen.symptoms and not self._fails_eagerly(planned, start, symptom)
        return None if of_compiler and self._fails_eagerly(planned, seen, symptom) else seen

    def experiments(self, start: Observation, symptom: str) -> Experiments:
        violation = start.violation(symptom)
        assert violation is not None
        if violation.status == "missing":
            origin, budget = owners.Origin("eager", "eager"), 0
        else:
            origin = owners.origin(
                self._adapter,
                violation,
                attempt=partial(self._in_mode, self._planned[start], start),
                is_alike=partial(self._shows, start, symptom),
            )
            compiler, budget = owners.stages(self._adapter)[origin.showing], _EAGER
            if compiler:
                budget = _GENERATED if compiler.generates_code else _TRACED
        attempt = partial(self._attempt, start, symptom, origin.showing)
        made = Experiments(start, symptom, attempt, self._standard, budget)
        self._origins[made] = start, origin.culprit
        return made

    def _example(self, start: Observation, best: Observation, symptom: str) -> Recorded:
        """The plainest call, if it is short and fails in the target's own mode."""
        planned, violation = self._planned[start], best.violation(symptom)
        first = start.violation(symptom)
        assert first is not None and violation is not None
        known = next(
            recorded
            for recorded in planned.builders[first.grade].recorded
            if recorded.example and recorded.violation.cause == first.cause
        )
        is_short = best.properties.size <= _LONGEST_EXAMPLE or best.call.pointwise
        needs_length = best.properties.size < start.properties.size
        if best is start or not (is_short or needs_length) or self._adapter.compiler:
            return known
        return self._describe(planned, best.call, violation)

    def describe(self, done: Experiments, symptom: str) -> tuple[str, str, Example | None]:
        start, mode = self._origins[done]
        recorded, violation = self._example(start, done.best, symptom), done.best.violation(symptom)
        assert violation is not None and recorded.example is not None

        def eagerly(call: Call) -> list[Violation] | None:
            return self._retry(self._planned[start], call, None)

        owner = owners.owner(self._adapter, mode, done.best.call, violation, eagerly)
        # A function outside the standard may come from another package, such as SciPy.
        packages = [name.partition(".")[0] for name in imports(recorded.example.setup)]
        if mode == "eager" and packages and owner not in packages:
            owner = packages[0]
        return owner, recorded.violation.reason, recorded.example

    def _trigger(self, finding: Finding) -> Trigger:
        failed = [
            (builder.result, violation)
            for seen in finding.failures
            for violation, symptom in zip(seen.violations, seen.symptoms, strict=True)
            if symptom in finding.observed
            for builder in _builders(self._planned[seen], violation)
        ]
        failed.sort(key=lambda pair: LEVELS.index(pair[0].level))
        first = failed[0][0]
        reason, example = finding.reason, finding.example
        if example and example.check == "equals":  # A case may ask for just the part that is wrong.
            asked = [r for r, _ in failed if r.example and r.example.check == "equals"]
            shortest = min(asked, key=lambda result: len(result.reason), default=None)
            if shortest and len(shortest.reason) < len(reason) // 2:
                reason, example = shortest.reason, shortest.example
        return Trigger(
            function=self._function,
            symptom=finding.symptom,
            owner=finding.owner,
            level=first.level,
            status=min((violation.status for _, violation in failed), key=FAILURES.index),
            results=list(dict.fromkeys(result.id for result, _ in failed)),
            conditions=finding.conditions,
            unless=finding.unless,
            certain=finding.certain,
            reason=reason,
            example=example,
            section=first.section,
            fingerprint=finding.elements.fingerprint,
            widespread=finding.elements.widespread,
            bounds=list(finding.elements.bounds),
            share_failing=math.floor(100 * finding.elements.share) / 100,
        )

    def triggers(self) -> list[Trigger]:
        """Call this once the results are built."""
        return [self._trigger(finding) for finding in investigate(self, list(self._planned))]

"""Gathers the verdicts on calls into the results of one function and one choice of dtypes."""

import re
import zlib
from collections import Counter
from typing import NamedTuple

from xcompat.authoring import Call, released
from xcompat.judge.claims import OWN, Grade, Returns
from xcompat.judge.numbers import Errors
from xcompat.judge.outcome import Skipped
from xcompat.judge.verdict import Violation
from xcompat.runner.examples import arguments_at
from xcompat.scorecard.faults.symptoms import MISROUNDED
from xcompat.scorecard.model import (
    LEVELS,
    NO_KERNEL,
    SEVERITY,
    Accuracy,
    Example,
    Failure,
    Level,
    Result,
)
from xcompat.standard.dtypes import ALL, HALF
from xcompat.standard.names import OUTSIDE, section_of

#: The topic of the calls that repeat others on views.
VIEWS = "views"
#: When a result has skips of several kinds, the last of these is the one that it reports.
_SKIP_ORDER = ("inapplicable", "excluded", "unobservable", "unsupported", "unjudged")
#: These pages say which dtype and shape a result has. Its values are up to the function.
_ABOUT_STRUCTURE = ("type_promotion", "broadcasting")
#: Dtypes, and lists and long numbers, which may be seeded data.
_NOT_FORM = re.compile(rf"\b(?:{'|'.join(ALL)})\b|\(\[[^a-z]*\]|-?\d[\d.e+-]{{7,}}")


class Recorded(NamedTuple):
    """A violation by one call. Only the first of its kind and cause has an example."""

    call: Call
    violation: Violation
    example: Example | None = None
    newer_standard: bool = False
    float32_fix: bool | None = None


class _Worst(NamedTuple):
    errors: Errors
    call: Call
    exhaustive: bool


def _call_keys(calls: list[Call]) -> dict[int, str]:
    """By each call's id(), a short name that is the same for any seed and dtype."""
    seen, keys = Counter[str](), {}
    for call in calls:
        form = _NOT_FORM.sub("", call.source)
        form += str([(x.shape, x.layout) for x in call.inputs.values()])
        seen[form] += 1
        keys[id(call)] = f"{zlib.crc32(f'{form}{seen[form]}'.encode()) >> 12:05x}"
    return keys


class ResultBuilder:
    """One result in the making."""

    def __init__(self, result: Result) -> None:
        self.result = result
        self.calls: list[Call] = []
        self.recorded: list[Recorded] = []
        #: What kept calls from giving values. It counts only if no call at all was judged.
        self.spoiled_by: list[Recorded] = []
        self.judged = False
        self._skipped: Skipped | None = None
        self._inapplicable: set[int] = set()
        self._worst: _Worst | None = None
        self._total_error, self._measured = 0.0, 0

    @property
    def level(self) -> Level:
        return self.result.level

    def has(self, *statuses: str) -> bool:
        return any(known.violation.status in statuses for known in self.recorded)

    def has_example_of(self, violation: Violation) -> bool:
        like = violation.kind, violation.cause
        return any((known.violation.kind, known.violation.cause) == like for known in self.recorded)

    def skip(self, call: Call, skipped: Skipped) -> None:
        """Unless the call is just inapplicable, the result can no longer pass."""
        if skipped.kind == "inapplicable":
            self._inapplicable.add(id(call))
        if not self._skipped or _rank(skipped) > _rank(self._skipped):
            self._skipped = skipped

    def measure(self, errors: Errors, call: Call, exhaustive: bool) -> None:
        self._total_error += errors.total
        self._measured += errors.size
        if self._worst is None or errors.worst > self._worst.errors.worst:
            self._worst = _Worst(errors, call, exhaustive)

    def _accuracy(self) -> Accuracy | None:
        if not self._worst or not self._measured:
            return None
        errors, call, exhaustive = self._worst
        return Accuracy(
            max_ulp=round(errors.worst, 2),
            mean_ulp=round(self._total_error / self._measured, 4),
            worst_input=arguments_at(call, errors.index_of_worst) if errors.worst else "",
            count=self._measured,
            coverage="exhaustive" if exhaustive else "sampled",
        )

    def _failures(self, recorded: list[Recorded]) -> list[Failure]:
        """One for each failing call; or, where every call fails alike, one for each cause."""
        applicable = {id(call) for call in self.calls} - self._inapplicable
        failing: dict[str, set[int]] = {}
        for known in recorded:
            failing.setdefault(known.violation.kind, set()).add(id(known.call))
        keys: dict[int, str] = {}
        failures: dict[tuple[str, str], Failure] = {}
        for call, violation, example, *_ in recorded:
            signature = violation.kind
            if failing[signature] != applicable:
                keys = keys or _call_keys(self.calls)
                signature += f"@{keys[id(call)]}"
            failure = Failure(signature, violation.status)
            if failures:  # The first is the result's own.
                failure.cause, failure.example = violation.cause, example
                failure.reason = violation.reason
            failures.setdefault((signature, violation.cause), failure)
        return list(failures.values())

    def _fail(self, recorded: list[Recorded]) -> None:
        recorded = sorted(recorded, key=lambda r: (-SEVERITY[r.violation.status], not r.example))
        result, first = self.result, recorded[0]
        violation = first.violation
        result.status, result.cause = violation.status, violation.cause
        result.reason, result.example = violation.reason, first.example
        result.float32_fix = first.float32_fix
        result.failures = self._failures(recorded)
        result.lacks = violation.lacks
        result.newer_standard = all(known.newer_standard for known in recorded)
        about_values = violation.check == "value" or violation.cause == NO_KERNEL
        if result.section in _ABOUT_STRUCTURE and about_values:
            own = section_of(result.function)
            result.section = "accuracy" if violation.cause == MISROUNDED else own

    def build(self) -> Result:
        result, skipped = self.result, self._skipped
        result.accuracy = self._accuracy()
        if self.recorded:
            self._fail(self.recorded)
        elif self.spoiled_by and not self.judged:
            self._fail(self.spoiled_by)
        elif skipped and (skipped.kind not in ("inapplicable", "excluded") or not self.judged):
            result.status, result.reason = "skipped", skipped.reason
            result.skip, result.lacks = skipped.kind, skipped.lacks
        return result


def _rank(skipped: Skipped) -> int:
    return _SKIP_ORDER.index(skipped.kind)


class ResultSet:
    """The results of one function and one choice of dtypes, by topic."""

    def __init__(self, target: str, function: str, dtypes: tuple[str, ...]) -> None:
        self.target, self.function, self.dtypes = target, function, dtypes
        self._prefix = f"{target}/{function}/{'+'.join(dtypes) or 'any'}/"
        self._section = section_of(function)
        self._outside = self._section == OUTSIDE or any(dtype in HALF for dtype in dtypes)
        self._builders: dict[str, ResultBuilder] = {}

    def enter(self, call: Call, *, built_in: bool) -> dict[Grade, ResultBuilder]:
        """The results that a call has a part in, by the grade of rule that decides each."""
        builders = {OWN: self._builder(call.topic, call.level, call.section, built_in)}
        for rule in call.expected.rules if isinstance(call.expected, Returns) else ():
            if (grade := rule.grade) not in builders:
                level = max(call.level, grade.level or "must", key=LEVELS.index)
                topic = self._topic(call, grade, level)
                builders[grade] = self._builder(topic, level, grade.section, built_in)
        for builder in builders.values():
            if not builder.calls or builder.calls[-1] is not call:
                builder.calls.append(call)
        return builders

    def _topic(self, call: Call, grade: Grade, level: Level) -> str:
        if call.isolated:
            return call.topic if level == call.level or self._outside else f"{call.topic}-{level}"
        if call.level == "must" and call.topic != VIEWS:
            return grade.topic
        return f"{call.topic}-{grade.topic}"

    def _builder(self, topic: str, level: Level, section: str, built_in: bool) -> ResultBuilder:
        level = "extra" if self._outside else level
        builder = self._builders.get(topic)
        if builder is None:
            result = Result(
                id=self._prefix + topic,
                target=self.target,
                function=self.function,
                dtypes=self.dtypes,
                level=level,
                status="pass",
                section=section or self._section,
            )
            # What a user's own case checks is not up to xcompat's revision, except for the views.
            if built_in or topic.startswith(VIEWS):
                result.revision = released.revision(self.function, topic)
            builder = self._builders[topic] = ResultBuilder(result)
        elif builder.level != level:
            raise ValueError(f"the topic {topic!r} is used at two levels")
        return builder

    def build(self) -> list[Result]:
        return [builder.build() for builder in self._builders.values()]

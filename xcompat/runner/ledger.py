"""Gathers the verdicts on calls into the results of one function and one choice of dtypes."""

from dataclasses import dataclass

from xcompat.authoring import Call
from xcompat.authoring.calls import VIEWS
from xcompat.judge.claims import OWN, Grade, Returns
from xcompat.judge.numbers import Errors
from xcompat.judge.verdict import Fault
from xcompat.runner.shrink import arguments_at
from xcompat.scorecard.model import LEVELS, Accuracy, Example, Level, Result
from xcompat.standard.dtypes import HALF
from xcompat.standard.names import OUTSIDE, section_of


@dataclass(slots=True)
class Line:
    """One result in the making.

    ``excuse`` skips it unless it fails. ``fallback`` stands only if no call was judged for it.
    """

    result: Result
    judged: bool = False
    excuse: str = ""
    fallback: Result | str = ""
    blocked: bool = False
    worst: tuple[Errors, Call, bool] | None = None
    total: float = 0.0
    count: int = 0


class Ledger:
    def __init__(self, target: str, function: str, dtypes: tuple[str, ...]) -> None:
        self.target, self.function, self.dtypes = target, function, dtypes
        self._prefix = f"{target}/{function}/{'+'.join(dtypes) or 'any'}/"
        self._section = section_of(function)
        self._outside = self._section == OUTSIDE or any(dtype in HALF for dtype in dtypes)
        self._lines: dict[str, Line] = {}

    def enter(self, call: Call) -> dict[Grade, Line]:
        """The results that a call has a part in, by the grade of rule that decides each."""
        lines = {OWN: self._line(call.topic, call.level, call.section)}
        if isinstance(call.expected, Returns):
            for rule in call.expected.rules:
                grade = rule.grade
                if grade not in lines:
                    shared = call.level == "must" and call.topic != VIEWS
                    topic = grade.topic if shared else f"{call.topic}-{grade.topic}"
                    level = max(call.level, grade.level or "must", key=LEVELS.index)
                    lines[grade] = self._line(topic, level, grade.section)
        return lines

    def _line(self, topic: str, level: Level, section: str) -> Line:
        level = "extra" if self._outside else level
        line = self._lines.get(topic)
        if line is None:
            result = Result(
                self._prefix + topic,
                self.target,
                self.function,
                self.dtypes,
                level,
                "pass",
                section or self._section,
            )
            line = self._lines[topic] = Line(result)
        elif line.result.level != level:
            raise ValueError(f"the topic {topic!r} is used at two levels")
        return line

    def results(self) -> list[Result]:
        return [_closed(line) for line in self._lines.values()]


def fail(lines: dict[Grade, Line], fault: Fault, example: Example) -> Result:
    """Record a fault. One that leaves no values to judge is the fallback of the other results."""
    line = lines[fault.rule.grade if fault.rule else OWN]
    result = line.result
    if result.status == "pass":
        result.status, result.cause, result.reason = fault.status, fault.cause, fault.reason
        result.example = example
    if not fault.rule:
        line.blocked = True
        for other in lines.values():
            other.fallback = other.fallback if isinstance(other.fallback, Result) else result
    return result


def skip(lines: dict[Grade, Line], reason: str, *, minor: bool = False) -> None:
    """Record a call that was not made. A ``minor`` one leaves the result to the other calls."""
    for line in lines.values():
        line.fallback = line.fallback or reason
    if not minor:
        lines[OWN].excuse = lines[OWN].excuse or reason


def measure(line: Line, errors: Errors, call: Call, exhaustive: bool) -> None:
    line.total += errors.total
    line.count += errors.size
    if line.worst is None or errors.worst > line.worst[0].worst:
        line.worst = errors, call, exhaustive


def _closed(line: Line) -> Result:
    result, fallback = line.result, line.fallback
    if line.worst and line.count:
        errors, call, exhaustive = line.worst
        result.accuracy = Accuracy(
            round(errors.worst, 2),
            round(line.total / line.count, 4),
            arguments_at(call, errors.index_of_worst) if errors.worst else "",
            line.count,
            "exhaustive" if exhaustive else "sampled",
        )
    if result.status != "pass" or (line.judged and not line.excuse):
        return result
    if isinstance(fallback, Result) and not line.judged:
        result.status, result.cause, result.reason = (
            fallback.status,
            fallback.cause,
            fallback.reason,
        )
        result.example, result.float32_fix = fallback.example, fallback.float32_fix
    else:
        result.status, result.reason = "skipped", line.excuse or str(fallback)
    return result

"""Writes a shrunk trial down as a fault, and as the result that holds its example."""

import zlib

from xcompat.adapters.base import Adapter
from xcompat.fuzzing.features import dtypes_of, features, function_of
from xcompat.fuzzing.shrinking import Failing
from xcompat.fuzzing.trials import Trial, results_of, steps_of
from xcompat.judge.verdict import Violation
from xcompat.machine import publishable
from xcompat.operations.elementwise import ARITY
from xcompat.runner import examples
from xcompat.scorecard.faults import search as faults
from xcompat.scorecard.faults.rules import rule
from xcompat.scorecard.faults.symptoms import WRONG_VALUE, WRONG_ZERO, without_dtypes
from xcompat.scorecard.model import LEVELS, Failure, Fault, Level, Result
from xcompat.standard.dtypes import HALF
from xcompat.standard.names import link, section_of


def symptom(violation: Violation) -> str:
    """What stays the same while a failure shrinks. A wrong number may turn into a wrong NaN."""
    if violation.check == "value" and violation.cause != WRONG_ZERO:
        return WRONG_VALUE
    return without_dtypes(violation.cause)


def dropped_step(failing: Failing) -> frozenset[str]:
    """If a result shares memory, a feature for the kind of step that was dropped.

    A compiler took that step to do nothing, and the steps before it only happen to be there.
    """
    program, violation = failing.trial.program, failing.violation
    if violation.check != "fresh":
        return frozenset()
    results = results_of(program)
    names = {"result": results[0], **{f"result[{i}]": name for i, name in enumerate(results)}}
    sharing = {names.get(subject) for subject in (violation.subject, *violation.expected)}
    steps = [s for s in steps_of(program) if s.result in sharing and not s.writes]
    if steps and function_of(steps[-1]) in ARITY:
        return frozenset({"dropped:arithmetic"})
    if steps and not program.only_step:
        return frozenset({f"dropped:{steps[-1].function}"})
    return frozenset()


def _level(failing: Failing) -> Level:
    trial, call, violation = failing
    if any(dtype in HALF for dtype in dtypes_of(trial.program)):
        return "extra"
    if violation.check == "fresh":  # The standard speaks of it only for ``copy=True``.
        return "should"
    return max(call.level, violation.grade.level or "must", key=LEVELS.index)


def _functions(trial: Trial) -> list[str]:
    return list(dict.fromkeys(step.function for step in steps_of(trial.program)))


def described(
    adapter: Adapter,
    failing: Failing,
    specific: Trial,
    needs_wrapper: bool,
    owner: str,
    version: str,
) -> tuple[Fault, Result]:
    """``specific`` is the trial before its functions and dtypes were made the plainest."""
    trial, call, violation = failing
    target, steps = str(adapter.target), len(trial.program.steps)
    own = sorted(features(trial) | dropped_step(failing))
    kind, functions = symptom(violation), _functions(trial)
    worded = violation._replace(
        reason=publishable(violation.reason), got=publishable(violation.got)
    )
    example = examples.example(call, worded, adapter)
    example.needs_wrapper = needs_wrapper
    dtypes = tuple(dtypes_of(trial.program)[:2])
    topic = f"search-{zlib.crc32(repr((example.source, example.inputs, kind)).encode()):08x}"
    result = Result(
        id=f"{target}/{functions[-1]}/{'+'.join(dtypes) or 'any'}/{topic}",
        target=target,
        function=functions[-1],
        dtypes=dtypes,
        level=_level(failing),
        status=violation.status,
        section=violation.grade.section or section_of(functions[-1]),
        cause=violation.cause,
        reason=examples.reason(call, worded),
        example=example,
        failures=[Failure(violation.kind, violation.status)],
    )
    fault = Fault(
        id=faults.fault_id(target, violation.status, kind, own, steps),
        target=target,
        title=f"{', then '.join(functions)}: {violation.cause}",
        trigger=faults.trigger(own),
        owner=owner,
        level=result.level,
        status=violation.status,
        points=0.0,
        functions=sorted({*functions, *(_functions(specific) if steps == 1 else ())}),
        results=[result.id],
        rule=rule(result.function, result.level, result.section, example),
        link=link(result.function, result.section, version) or "",
        reason=result.reason,
        example=example,
        kind=kind,
        features=own,
        steps=steps,
    )
    return fault, result

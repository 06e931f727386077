"""Further calls that say more about a failure: whose it is, and what would get round it."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xcompat.adapters.base import Adapter
from xcompat.adapters.transfers import fetch, send
from xcompat.authoring import Call
from xcompat.authoring.calls import completed
from xcompat.inputs.arrays import Array, array
from xcompat.inputs.floats import round_to
from xcompat.judge.claims import OWN, Expectation, Returns, copied
from xcompat.judge.outcome import Outcome, Returned, Skipped
from xcompat.judge.verdict import Violation, judge
from xcompat.operations.record import Standard, Unspecified
from xcompat.program.model import Code, Program
from xcompat.runner import examples
from xcompat.runner.executor import Executor, unchanged
from xcompat.runner.plans.planner import Planned, calls_of
from xcompat.runner.protocol import WorkerFailure
from xcompat.runner.results import Recorded, ResultSet
from xcompat.scorecard.model import Result
from xcompat.standard.dtypes import HALF


def violation_of(failure: WorkerFailure) -> Violation:
    return Violation(failure.status, failure.check, failure.cause, failure.reason)


def _rewritten(call: Call, source: str, inputs: dict[str, Array]) -> Call:
    return replace(call, program=Program(inputs, (Code(source),), scalars=call.program.scalars))


def without_wrapper(call: Call) -> Call:
    """The same call of the library itself, not of array-api-compat."""
    return _rewritten(call, re.sub(r"\bxp\b", "native", call.source), call.inputs)


def in_float32(call: Call) -> Call:
    """The same call with every 16-bit float widened, as Nx and XLA do for want of a kernel."""
    source = re.sub(rf"\bxp\.({'|'.join(HALF)})\b", "xp.float32", call.source)
    inputs = {
        name: Array(x.values.astype(np.float32), "float32", x.layout) if x.dtype in HALF else x
        for name, x in call.inputs.items()
    }
    return _rewritten(call, source, inputs)


def cast_back(outcome: Outcome, expected: Returns) -> Outcome:
    """The outcome of `in_float32`, rounded to the dtypes that were expected."""
    if not isinstance(outcome, Returned):
        return outcome
    arrays = list(outcome.arrays or ())
    for i, (x, output) in enumerate(zip(arrays, expected.outputs, strict=False)):
        half = next((dtype for dtype in output.dtypes if dtype in HALF), None)
        if half and x.dtype == "float32":
            arrays[i] = array(round_to(x.wide, half), half)
    return replace(outcome, arrays=arrays)


class OlderStandard:
    """What the version of the standard that a library claims would expect of a call."""

    def __init__(self, standard: Standard) -> None:
        self._standard = standard
        self._calls: dict[object, dict[object, Call]] = {}

    def _older_calls(self, planned: Planned) -> dict[object, Call]:
        key = planned.case.body, planned.context
        if key not in self._calls:
            context = replace(planned.context, version=self._standard.version)
            existed = planned.case.since <= context.version
            calls = calls_of(planned.case, context) if existed else ()
            self._calls[key] = {_identity(call): call for call in calls}
        return self._calls[key]

    def expectation(self, planned: Planned) -> Expectation | None:
        """None if that version does not ask for the call at all."""
        call = planned.call
        if planned.case.since > self._standard.version:
            return None
        if not call.evaluated or call.repeats > 1:
            older = self._older_calls(planned).get(_identity(call))
            return older.expected if older else None
        try:
            return completed(replace(call, expected=None), self._standard).expected
        except Unspecified:
            return None


def _identity(call: Call) -> object:
    inputs = ((x.dtype, x.shape, x.layout, x.values.tobytes()) for x in call.inputs.values())
    return call.topic, call.source, *inputs


def _round_trip(executor: Executor, x: Array) -> Outcome:
    def action() -> Outcome:
        return Returned("array", [fetch(executor.adapter, send(executor.adapter, x))])

    return executor.outcome(action)


def _carried(call: Call, adapter: Adapter) -> Iterator[Array]:
    """A call's inputs; and an array like its result, if the way out could be at fault."""
    yield from call.inputs.values()
    if isinstance(call.expected, Returns) and call.expected.outputs:
        dtypes, shape = call.expected.outputs[0]
        if dtypes and None not in shape and call.repeats == 1:
            like_result = array(np.ones([n or 0 for n in shape]), dtypes[0])
            if adapter.transferred_by(like_result) == "__dlpack__":
                yield like_result


def failed_transfer(executor: Executor, call: Call) -> tuple[Array, Outcome] | None:
    """An array of the call that does not survive the trip to the library and back."""
    for x in _carried(call, executor.adapter):
        outcome = _round_trip(executor, x)
        if not (
            isinstance(outcome, Returned) and outcome.arrays and unchanged(outcome.arrays[0], x)
        ):
            return x, outcome
    return None


def transfer_results(adapter: Adapter, x: Array, outcome: Outcome) -> list[Result]:
    """The failure of the standard's function that made a transfer, if one of them did."""
    function = adapter.transferred_by(x)
    if not function or isinstance(outcome, Skipped):
        return []
    expected = copied(x.values, x.dtype)
    violations: list[Violation] = judge(expected, outcome, {}).violations[:1]
    found = []
    for violation in violations:
        # One id for each status, since shards that disagree about an id cannot be merged.
        topic = f"transfer-{violation.status if violation.grade == OWN else violation.grade.topic}"
        level = violation.grade.level or "must"
        call = Call(topic, Program({"x": x}, (Code("x"),)), level=level)
        reason = f"moving an array of shape {x.shape} with {function}: {violation.reason}"
        results = ResultSet(str(adapter.target), function, (x.dtype,))
        example = examples.example(call, violation, adapter)
        recorded = Recorded(call, violation._replace(reason=reason), example)
        results.enter(call, built_in=False)[OWN].recorded.append(recorded)
        found += results.build()
    return found

"""Writes a cause down: as a library's fault with a reproducer, or as code that is not portable."""

import contextlib

from xcompat.adapters.arguments import find_nested
from xcompat.authoring import Call
from xcompat.judge.claims import returns
from xcompat.judge.verdict import Violation, judge
from xcompat.machine import publishable
from xcompat.operations.record import Standard
from xcompat.runner import examples, facts, namespace
from xcompat.runner.checking.messages import Cause, Line, WrongCall
from xcompat.runner.checking.portability import Problem
from xcompat.runner.checking.tracing import Traced
from xcompat.runner.executor import Executor, WorkerUnusable, raised
from xcompat.runner.trying import Trier
from xcompat.scorecard.faults.properties import Properties, properties
from xcompat.scorecard.model import LEVELS, NO_KERNEL
from xcompat.standard.dtypes import FLOATING, HALF


def cause_of(problem: Problem, line: Line, detail: str = "") -> Cause:
    return Cause(problem.title, line, problem.remedy, detail=detail)


def _way_round(traced: Traced, found: Violation) -> str:
    slices = find_nested(lambda item: isinstance(item, slice), traced.arguments)
    if found.status == "error" and any(isinstance(s.step, int) and s.step < 0 for s in slices):
        return "Use xp.flip."
    if found.cause == NO_KERNEL:
        wider = "float32" if set(traced.arguments.dtypes) & set(HALF) else "a dtype that it has"
        return f"Convert to {wider} for this call."
    if found.status == "error" and len(set(traced.arguments.dtypes) & set(FLOATING)) > 1:
        return "Convert the operands to one dtype with xp.astype."
    return ""


def _properties(call: Call) -> Properties:
    """The layout of a traced array is not known."""
    step = call.program.only_step
    assert step is not None
    described = facts.facts_of(step, call.inputs)._replace(values=facts.values_of(call.inputs))
    found = properties(described)
    return found._replace(undecided=found.undecided | {"layout"})


class Blame:
    def __init__(self, executor: Executor, trier: Trier, standard: Standard) -> None:
        self.executor, self._trier, self.standard = executor, trier, standard
        self._owner = executor.adapter.target.family

    def fails_alone(self, call: Call) -> Violation | None:
        """How a call fails outside the user's function, in the target's mode."""
        with contextlib.suppress(WorkerUnusable):  # The user's code may change what it likes.
            self.executor.check_state()
        found = self._trier.alone(call) if self._trier.applies(call) else None
        return found[0] if found else None

    def missing(self, function: str, line: Line) -> Cause:
        call = WrongCall(function, "missing", "must", "missing")
        return Cause(f"{function} is missing", line, owner=self._owner, call=call)

    def size_is_a_method(self, line: Line) -> Cause:
        call = WrongCall("size", "wrong", "must", "wrong answer")
        remedy = "Use array_api_compat.size(x)."
        return Cause("x.size is a method, not a number", line, remedy, self._owner, call=call)

    def no_half_kernel(self, traced: Traced) -> Cause | None:
        """The standard has no 16-bit floats, so this is a limit whatever the rest of the call."""
        assert traced.raised is not None
        found = judge(returns("", ()), raised(traced.raised), {}).violations[0]
        if found.cause != NO_KERNEL or not set(traced.arguments.dtypes) & set(HALF):
            return None
        function, line = traced.site
        call = WrongCall(function, "error", "extra", NO_KERNEL)
        remedy = _way_round(traced, found)
        return Cause(f"{function}: {NO_KERNEL}", line, remedy, self._owner, call=call)

    def library(self, traced: Traced, call: Call, found: Violation) -> Cause:
        function, line = traced.site
        found = found._replace(reason=publishable(found.reason), got=publishable(found.got))
        level = max(call.level, found.grade.level or "must", key=LEVELS.index)
        if set(traced.arguments.dtypes) & set(HALF):
            level = "extra"
        wrong = WrongCall(function, found.status, level, found.cause, _properties(call))
        # To make a call alone that has ended a worker would end another.
        alone = found if found.status in ("crash", "timeout") else self.fails_alone(call)
        if alone and alone.status == found.status:
            adapter = self.executor.adapter
            wrong.example = examples.example(call, found, adapter)
            wrong.example.needs_wrapper = namespace.needs_wrapper(adapter, call.source)
        return Cause(
            title=f"{function}: {found.cause}",
            line=line,
            remedy=_way_round(traced, found),
            owner=self._owner,
            detail="" if found.check == "runs" else examples.reason(call, found),
            call=wrong,
        )

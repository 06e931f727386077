"""Sees one task through in a worker: makes its calls, and has them judged and recorded."""

import dataclasses
import re
import time
from collections.abc import Callable, Iterator

from xcompat.authoring import Call
from xcompat.authoring.context import Traits
from xcompat.judge.claims import OWN, Returns
from xcompat.judge.outcome import Excused, Outcome, Raised, Returned
from xcompat.judge.verdict import Fault, Verdict, judge
from xcompat.machine import publishable
from xcompat.runner import excuses, ledger, shrink
from xcompat.runner.executor import Executor, raised
from xcompat.runner.graphs import COMPILE_LIMIT, NO_GRAPH, Graphs
from xcompat.runner.plan import Group, Planner, Step
from xcompat.runner.protocol import Phase, Progress, Task
from xcompat.standard.dtypes import HALF
from xcompat.targets import COMPILED_MODES

#: Seconds between reports. What has not been reported when a worker dies is done again.
_REPORT_EVERY = 0.25
#: So few input elements read well in a reproducer as they are.
_SHORT = 32

Mark = Callable[[Phase, float, int, int], None]


class Referee:
    def __init__(self, executor: Executor, planner: Planner, task: Task, mark: Mark) -> None:
        self.executor, self.planner, self.task, self._mark = executor, planner, task, mark
        adapter = executor.adapter
        self._graphs = adapter.compiler and Graphs(executor, adapter.compiler)
        self._limit = planner.settings.timeout + adapter.compile_allowance
        self._absence = excuses.absent_function(executor, task.function)
        self._problems: list[str] = []

    def run(self) -> Iterator[Progress]:
        adapter, target = self.executor.adapter, self.executor.adapter.target
        traits = Traits(
            self.executor.survey.defaults,
            adapter.on_default_device,
            target.device == "cpu",
            target.family in COMPILED_MODES,
        )
        groups = self.planner.groups(self.task, traits)
        if self._graphs:
            everything = list(groups)
            self._compiled(self._graphs, [step for group in everything for step in group.steps])
            yield self._progress(everything, last=True)
            return
        finished, due = [], time.monotonic() + _REPORT_EVERY
        for group in groups:
            for step in group.steps:
                if self._open(step):
                    self._settle(step, self._alone(step.number, step.call))
            finished.append(group)
            if time.monotonic() > due or self.task.deaths:
                yield self._progress(finished, last=False)
                finished, due = [], time.monotonic() + _REPORT_EVERY
        yield self._progress(finished, last=True)

    def _progress(self, groups: list[Group], *, last: bool) -> Progress:
        results = [result for group in groups for result in group.ledger.results()]
        problems = [*self._problems, *(p for group in groups for p in group.problems)]
        return Progress([group.ledger.dtypes for group in groups], results, problems, last)

    def _open(self, step: Step) -> bool:
        """Whether the call has to be made. If not, what takes its place is recorded."""
        number, call, lines, dtypes, plain = step
        executor = self.executor
        if lines[OWN].blocked:
            for line in lines.values():
                line.fallback = line.fallback or lines[OWN].result
            return False
        if plain and (self._graphs or any(line.result.failed for line in plain.lines.values())):
            reason = (
                "checked in eager mode only" if self._graphs else "the call fails on plain arrays"
            )
            ledger.skip(lines, reason, minor=True)
            return False
        absence = self._absence or excuses.absent_dtype(executor.survey, dtypes, call)
        if isinstance(absence, excuses.Absence):
            self._fail(step, absence.call or call, absence.fault)
        elif reason := absence or excuses.absent_means(executor, call):
            ledger.skip(lines, reason)
        elif death := self.task.deaths.get(number):
            self._fail(step, call, Fault(death.status, death.check, death.cause, death.reason))
        elif self.task.give_up:
            ledger.skip(lines, self.task.give_up)
        elif not {x.layout for x in call.inputs.values()} <= {
            "contiguous",
            *executor.adapter.layouts,
        }:
            ledger.skip(lines, "the library has no such memory layout", minor=True)
        elif self._graphs and (call.eager_only or not isinstance(call.expected, Returns)):
            ledger.skip(lines, NO_GRAPH)
        else:
            return True
        return False

    def _alone(self, number: int, call: Call, phase: Phase = Phase.CALL) -> Outcome:
        def announce(_: list[int], compiling: bool) -> None:
            self._mark(phase, COMPILE_LIMIT if compiling else self._limit, number, number)

        announce([], False)
        outcome = (
            self._graphs.alone(call, announce) if self._graphs else self.executor.eagerly(call)
        )
        self.executor.check_fitness(outcome)
        self._mark(Phase.OURS, 0, 0, 0)
        return outcome

    def _compiled(self, graphs: Graphs, steps: list[Step]) -> None:
        by_number = {step.number: step for step in steps if self._open(step)}

        def announce(numbers: list[int], compiling: bool) -> None:
            limit = COMPILE_LIMIT if compiling else self._limit
            self._mark(Phase.GRAPH, limit, numbers[0], numbers[-1])

        calls = {
            number: step.call
            for number, step in by_number.items()
            if not any(first <= number <= last for first, last in self.task.alone)
        }
        for number, outcome in graphs.together(calls, lambda n: self._open(by_number[n]), announce):
            step = by_number.pop(number)
            if outcome is not None:
                self.executor.check_fitness(outcome)
                self._settle(step, outcome, confirmed=False)
            elif self._open(step):
                self._settle(step, self._alone(number, step.call))
        for step in by_number.values():
            if self._open(step):
                self._settle(step, self._alone(step.number, step.call))

    def _verdict(self, call: Call, outcome: Outcome) -> Verdict | str:
        """The verdict, or the reason why there is none."""
        if isinstance(outcome, Excused):
            return outcome.reason
        assert call.expected is not None
        try:
            verdict = judge(call.expected, outcome, call.inputs)
        except Exception as error:
            found = raised(error)
            problem = f"error in xcompat, judging {call.source}: {found.types[0]}: {found.message}"
            self._problems.append(publishable(problem))
            return self._problems[-1]
        if verdict.faults and isinstance(outcome, Raised):
            return excuses.lawful(self.executor.survey, call, outcome) or verdict
        return verdict

    def _settle(self, step: Step, outcome: Outcome, *, confirmed: bool = True) -> None:
        """Record an outcome. A failure that was seen in a graph counts only once seen alone."""
        number, call, lines = step[:3]
        verdict = self._verdict(call, outcome)
        if isinstance(verdict, str):
            ledger.skip(lines, verdict, minor=verdict == NO_GRAPH)
            return
        for fault in verdict.faults:
            if lines[fault.rule.grade if fault.rule else OWN].result.failed:
                lines[OWN].blocked |= not fault.rule
                continue
            self._mark(Phase.SHRINKING, self._limit, number, number)
            if number not in self.task.unshrunk and not self.executor.transfers(call):
                ledger.skip(lines, "the input does not reach the library intact")
                return
            # No fusion changes a dtype, so a short call with a wrong one needs no second graph.
            short = sum(x.values.size for x in call.inputs.values()) <= _SHORT
            plain = not confirmed and fault.check == "dtype" and short
            smaller = None if plain else self._shrunk(number, call, fault)
            if not (smaller or confirmed or plain):
                self._settle(step, self._alone(number, call))
                return
            self._fail(step, *(smaller or (call, fault)))
        if not any(fault.rule is None for fault in verdict.faults):
            for line in lines.values():
                line.judged = True
        for rule, errors in verdict.measured:
            ledger.measure(lines[rule.grade], errors, call, rule.exhaustive)

    def _shrunk(self, number: int, call: Call, fault: Fault) -> tuple[Call, Fault] | None:
        if number in self.task.unshrunk:
            return None
        grade = fault.rule and fault.rule.grade
        for small in shrink.candidates(call, fault, thorough=not self._graphs):
            verdict = self._verdict(small, self._alone(number, small, Phase.SHRINKING))
            for found in () if isinstance(verdict, str) else verdict.faults:
                if (found.cause, found.rule and found.rule.grade) == (fault.cause, grade):
                    return small, found
        return None

    def _fail(self, step: Step, call: Call, fault: Fault) -> None:
        harmless = step.number not in (*self.task.unshrunk, *self.task.deaths)
        needs_wrapper = self.executor.needs_wrapper(call.source)
        if needs_wrapper and harmless and not self._graphs and fault.status != "missing":
            needs_wrapper = not self._fails_unwrapped(step.number, call, fault)
        example = shrink.example(call, fault, needs_wrapper)
        if fault.check in ("equals", "type", "device", "dtype"):  # These quote the library.
            example.got = publishable(example.got)
            fault = fault._replace(reason=publishable(fault.reason))
        result = ledger.fail(step.lines, fault._replace(reason=shrink.reason(call, fault)), example)
        if fault.status == "error" and harmless and any(dtype in HALF for dtype in step.dtypes):
            result.float32_fix = self._works_in_float32(step)

    def _fails_unwrapped(self, number: int, call: Call, fault: Fault) -> bool:
        """Whether the library does just the same without array-api-compat."""
        plain = dataclasses.replace(call, source=re.sub(r"\bxp\b", "native", call.source))
        verdict = self._verdict(plain, self._alone(number, plain, Phase.SHRINKING))
        return not isinstance(verdict, str) and fault.reason in (f.reason for f in verdict.faults)

    def _works_in_float32(self, step: Step) -> bool | None:
        """Try what Nx and XLA do about a missing 16-bit kernel: compute wider, and cast back."""
        expected = step.call.expected
        if not isinstance(expected, Returns):
            return None
        outcome = self._alone(step.number, shrink.in_float32(step.call), Phase.SHRINKING)
        if isinstance(outcome, Returned):
            outcome = shrink.cast_back(outcome, expected)
        verdict = self._verdict(step.call, outcome)
        return None if isinstance(verdict, str) else not verdict.faults

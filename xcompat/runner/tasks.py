"""Runs one task in a worker: makes its calls, and has them judged and recorded."""

import math
import traceback
from collections.abc import Callable, Iterator
from functools import partial

from xcompat.adapters.compilers import Compiler
from xcompat.authoring import Call
from xcompat.authoring.context import Traits
from xcompat.judge.claims import Expectation, Returns
from xcompat.judge.outcome import Outcome, Raised, Returned, Skipped
from xcompat.judge.verdict import Judge, Verdict, Violation
from xcompat.machine import publishable
from xcompat.operations import OPERATIONS
from xcompat.operations.record import Standard
from xcompat.runner import diagnosis, examples, namespace, shrink, skips
from xcompat.runner.excluded import call_excluded, planned_excluded
from xcompat.runner.executor import Executor, raised
from xcompat.runner.facts import checksum_of
from xcompat.runner.graphs import COMPILE_LIMIT, Graphs
from xcompat.runner.order import CallOrder
from xcompat.runner.plans.planner import Group, Planned, Planner
from xcompat.runner.protocol import Phase, Progress, Task
from xcompat.runner.results import Recorded
from xcompat.runner.triage.task import TaskTriage
from xcompat.scorecard.model import Result
from xcompat.standard.dtypes import HALF
from xcompat.standard.names import VERSIONS

#: How many workers of one task may be spent on finding out what triggers its crashes.
_MOST_FURTHER_CRASHES = 8
#: An example with more input elements is too long to read, and is shrunk even at that cost.
_WORTH_A_GRAPH = 256
#: The checks whose reason quotes the library, and so may hold private text.
_QUOTING = ("equals", "type", "device", "dtype")
_NOT_INTACT = Skipped("unjudged", "an array does not survive the transfer to the library and back")
_NOT_TRIED = Skipped("inapplicable", "not tried, since the result has such a failure already")

#: Notes what the worker is about to do, for how many seconds, and with which calls.
Mark = Callable[[Phase, float, int, int], None]


class TaskRunner:
    def __init__(self, executor: Executor, planner: Planner, task: Task, mark: Mark) -> None:
        self._executor, self._planner, self._task, self._mark = executor, planner, task, mark
        adapter, version = executor.adapter, planner.settings.api_version
        self._graphs = Graphs(executor, adapter.compiler) if adapter.compiler else None
        self._limit = planner.settings.timeout + adapter.compile_allowance
        self._standard = Standard(version, executor.capabilities.defaults)
        compiles = bool(adapter.compiler or adapter.compile_allowance)
        self._spares_compilations = compiles and not planner.settings.deep
        self._older = None
        claimed = getattr(adapter.xp, "__array_api_version__", None)
        if claimed in VERSIONS[: VERSIONS.index(version)]:
            self._older = diagnosis.OlderStandard(self._standard._replace(version=claimed))
        self._judge = Judge()
        self._order = CallOrder()
        self._setup = ""
        self._absence = self._find_function()
        self._problems: list[str] = []
        self._transfers: dict[str, Result] = {}
        self._triage = TaskTriage(
            executor, task.function, self._standard, self._experiment, self._described
        )

    def _find_function(self) -> skips.Missing | Skipped | None:
        name = self._task.function
        if name not in OPERATIONS or not OPERATIONS[name].names:
            return skips.absent_function(self._executor, name)
        binding = namespace.bind(self._executor.adapter, name)
        if isinstance(binding, str):
            return Skipped("unsupported", publishable(binding))
        self._executor.scope[name], self._setup = binding
        return None

    def run(self) -> Iterator[Progress]:
        adapter, capabilities = self._executor.adapter, self._executor.capabilities
        traits = Traits(
            defaults=capabilities.defaults,
            dtypes=tuple(capabilities.dtypes),
            on_default_device=adapter.on_default_device,
            on_cpu=adapter.target.device == "cpu",
            compiled=adapter.compiler is not None,
            mutable=not capabilities.immutable,
        )
        groups = self._planner.groups(self._task, traits)
        if self._graphs:
            self._run_compiled(self._graphs, [p for group in groups for p in group.planned])
        else:
            yield from self._run_eagerly(groups)
        results = [result for group in groups for result in group.results.build()]
        try:
            triggers = self._triage.triggers()
        except Exception as error:  # The verdicts stand without them.
            triggers = []
            self._report(error, f"finding the triggers of {self._task.function}")
        yield Progress(
            results=results,
            triggers=triggers,
            transfers=list(self._transfers.values()),
            problems=[*self._problems, *(p for group in groups for p in group.problems)],
            last=True,
        )

    def _report(self, error: Exception, doing: str) -> None:
        if self._planner.settings.verbose:
            traceback.print_exception(error)
        found = raised(error)
        problem = f"error in xcompat, {doing}: {found.types[0]}: {found.message}"
        self._problems.append(publishable(problem))

    def _run_eagerly(self, groups: list[Group]) -> Iterator[Progress]:
        """Triage needs every call, so after a crash the next worker starts from the beginning."""
        last_crash = max(self._task.failures, default=math.inf)
        for group in groups:
            self._executor.limit_memory()
            for planned in group.planned:
                if self._has_to_be_made(planned):
                    self._run_alone(planned)
            if group.planned and group.planned[-1].number >= last_crash:
                builders = (p.own for p in group.planned if p.call.topic != "signature")
                yield Progress(passing=any(b.judged and not b.recorded for b in builders))

    def _has_to_be_made(self, planned: Planned) -> bool:
        """Whether the call has to be made. If not, what takes its place is recorded."""
        executor, call = self._executor, planned.call
        absence = planned_excluded(planned) or self._absence
        absence = absence or skips.absent_dtype(executor.capabilities, call)
        if (
            call.costly
            and absence
            and skips.is_about_another_dtype(absence, planned.context.dtypes)
        ):
            self._skip(planned, skips.OTHER_DTYPE)
        elif isinstance(absence, skips.Missing):
            self._record_missing(planned, absence)
        elif skipped := absence or skips.before_calling(executor, call):
            self._skip(planned, skipped)
        elif call.costly and self._spares_compilations:
            self._skip(planned, skips.COSTLY)
        elif failure := self._task.failures.get(planned.number):
            violation = diagnosis.violation_of(failure)
            self._record(planned, self._described(planned, call, violation))
            self._triage.add(planned, [violation])
        elif self._task.failures and any(
            r.violation.check == "state" for r in planned.own.recorded
        ):
            self._skip(planned, _NOT_TRIED)
        elif self._task.failures and planned.own.has("crash", "timeout"):
            self._skip(planned, _NOT_TRIED)  # Each further one would cost a worker.
        elif self._task.give_up:
            self._skip(planned, Skipped("unjudged", self._task.give_up))
        else:
            return True
        return False

    def _make(self, number: int, call: Call, phase: Phase, graphs: Graphs | None) -> Outcome:
        """Make one call on its own, and note that first, in case it ends the process."""

        if phase is Phase.SHRINKING and (excluded := call_excluded(call)):
            return excluded
        self._mark(phase, self._limit, number, number)
        self._order.note(call)
        if graphs:

            def announce(_: list[int], compiling: bool) -> None:
                self._mark(phase, COMPILE_LIMIT if compiling else self._limit, number, number)

            outcome = graphs.alone(call, announce)
        else:
            outcome = self._executor.eagerly(call)
        self._executor.check_state()
        self._mark(Phase.OURS, 0, 0, 0)
        return outcome

    def _run_alone(self, planned: Planned) -> None:
        outcome = self._make(planned.number, planned.call, Phase.CALL, self._graphs)
        self._conclude(planned, outcome, alone=True)

    def _run_compiled(self, graphs: Graphs, everything: list[Planned]) -> None:
        waiting = {p.number: p for p in everything if self._has_to_be_made(p)}

        def announce(numbers: list[int], compiling: bool) -> None:
            limit = COMPILE_LIMIT if compiling else self._limit
            self._mark(Phase.GRAPH, limit, numbers[0], numbers[-1])

        def wanted(number: int) -> bool:
            """A call that raises in eager mode is costly, and adds nothing to a known error."""
            planned = waiting[number]
            known = number in graphs.raise_eagerly and planned.own.has("error")
            return not known and not planned.own.has("crash", "timeout")

        calls = {
            number: planned.call
            for number, planned in waiting.items()
            if not any(first <= number <= last for first, last in self._task.alone)
        }
        for number, outcome in graphs.together(calls, wanted, announce):
            if outcome is not None:
                self._executor.check_state()
                self._conclude(waiting.pop(number), outcome, alone=False)
            elif wanted(number):
                self._run_alone(waiting.pop(number))
        for number, planned in waiting.items():
            if wanted(number):
                self._run_alone(planned)
            else:
                self._skip(planned, _NOT_TRIED)

    def _verdict(
        self, call: Call, outcome: Outcome, expected: Expectation | None
    ) -> Verdict | Skipped:
        if isinstance(outcome, Skipped):
            return skips.after_giving_up(self._executor.capabilities, call, outcome)
        assert expected is not None
        try:
            verdict = self._judge(expected, outcome, call.inputs, by_kind=call.pointwise)
        except Exception as error:
            self._report(error, f"judging {call.source}")
            return Skipped("unjudged", self._problems[-1])
        if isinstance(outcome, Raised) and verdict.violations:
            return skips.after_raising(self._executor, call, outcome) or verdict
        if isinstance(outcome, Returned) and not outcome.compiled and not verdict.violations:
            return skips.NO_GRAPH
        return verdict

    def _conclude(self, planned: Planned, outcome: Outcome, *, alone: bool) -> None:
        """Judge an outcome and record it."""
        call = planned.call
        verdict = self._verdict(call, outcome, call.expected)
        suspect = verdict.kind == "unjudged" if isinstance(verdict, Skipped) else verdict.violations
        if suspect and not self._transfers_work(planned):
            self._skip(planned, _NOT_INTACT)
            return
        if isinstance(verdict, Skipped):
            self._skip(planned, verdict)
            return
        shown = self._with_its_history(planned, verdict)
        for violation in verdict.violations:
            recorded = self._investigate(shown, violation, alone=alone)
            if recorded is None:  # Fusion can change a value, so it has to be seen alone.
                self._run_alone(planned)
                return
            newer = self._only_in_newer_standard(planned, outcome, violation)
            self._record(planned, recorded._replace(call=call, newer_standard=newer))
        self._triage.add(shown, verdict.violations)
        if not verdict.violations or all(violation.rule for violation in verdict.violations):
            for builder in planned.builders.values():
                builder.judged = True
        for rule, errors in verdict.measured:
            planned.builders[rule.grade].measure(errors, call, rule.exhaustive)

    def _with_its_history(self, planned: Planned, verdict: Verdict) -> Planned:
        if not verdict.violations:
            self._order.note_passed(planned.call)
            return planned
        is_wrong = any(violation.status == "wrong" for violation in verdict.violations)
        if not is_wrong or self._graphs or not self._may_retry(planned):
            return planned
        both = self._order.with_its_history(partial(self._retry, planned))
        return planned._replace(call=both or planned.call)

    def _skip(self, planned: Planned, skipped: Skipped) -> None:
        for builder in planned.builders.values():
            builder.skip(planned.call, skipped)

    def _record(self, planned: Planned, recorded: Recorded) -> None:
        """A violation that leaves no values to judge also spoils the call's other results."""
        failing = planned.builders[recorded.violation.grade]
        failing.recorded.append(recorded)
        if recorded.violation.rule is None:
            for builder in planned.builders.values():
                if builder is not failing:
                    builder.spoiled_by.append(
                        self._with_example(planned, recorded, builder.spoiled_by)
                    )

    def _with_example(
        self, planned: Planned, recorded: Recorded, earlier: list[Recorded]
    ) -> Recorded:
        """The first of a result's failures needs an example, even if another result has one."""
        if earlier or recorded.example:
            return recorded
        like = (r for r in planned.own.recorded if r.violation.cause == recorded.violation.cause)
        return next(like)._replace(call=recorded.call)

    def _record_missing(self, planned: Planned, missing: skips.Missing) -> None:
        recorded = Recorded(planned.call, missing.violation)
        if not planned.own.has_example_of(missing.violation):
            recorded = self._described(planned, missing.call or planned.call, missing.violation)
        newer = bool(self._older and self._older.expectation(planned) is None)
        self._record(planned, recorded._replace(newer_standard=newer))
        self._triage.add(planned, [missing.violation])

    def _may_retry(self, planned: Planned) -> bool:
        """Whether further calls are safe: neither the call nor any of them has ended a worker."""
        return (
            planned.number not in self._task.unshrunk and planned.number not in self._task.failures
        )

    def _retry(self, planned: Planned, call: Call) -> list[Violation]:
        return self._experiment(planned, call, self._executor.adapter.compiler) or []

    def _experiment(
        self, planned: Planned, call: Call, compiler: Compiler | None
    ) -> list[Violation] | None:
        """The violations of a variation of a planned call; None if it cannot be judged."""
        task, number = self._task, planned.number
        if failure := task.failures.get(number):
            # Each variation that crashes too costs a worker, and the next one is told its number.
            number = -1 - checksum_of("variation", [call])
            if number in task.unshrunk:
                return [diagnosis.violation_of(failure)]
            spent = task.give_up or len(task.unshrunk) >= _MOST_FURTHER_CRASHES
            if spent or compiler or failure.status != "crash":
                return None
        if number in task.unshrunk or skips.absent_dtype(self._executor.capabilities, call):
            return None
        graphs = Graphs(self._executor, compiler) if compiler else None
        outcome = self._make(number, call, Phase.SHRINKING, graphs)
        verdict = self._verdict(call, outcome, call.expected)
        return None if isinstance(verdict, Skipped) else verdict.violations

    def _transfers_work(self, planned: Planned) -> bool:
        """If they do not, the call proves nothing, and the function that made them is at fault."""
        if not self._may_retry(planned):
            return True
        self._mark(Phase.SHRINKING, self._limit, planned.number, planned.number)
        failed = diagnosis.failed_transfer(self._executor, planned.call)
        for result in diagnosis.transfer_results(self._executor.adapter, *failed) if failed else ():
            self._transfers.setdefault(result.id, result)
        self._mark(Phase.OURS, 0, 0, 0)
        return not failed

    def _investigate(
        self, planned: Planned, violation: Violation, *, alone: bool
    ) -> Recorded | None:
        """The violation, with an example if it is the first of its kind; None if unconfirmed."""
        call = planned.call
        if planned.builders[violation.grade].has_example_of(violation):
            return Recorded(call, self._worded(call, violation))
        # No fusion changes a dtype, so a call with a wrong one needs no second graph.
        if not alone and violation.check == "dtype" and shrink.size_of(call) <= _WORTH_A_GRAPH:
            return self._described(planned, call, violation)

        def fails_alike(smaller: Call) -> Violation | None:
            like = violation.kind, violation.cause, violation.grade
            found = self._retry(planned, smaller)
            return next((v for v in found if (v.kind, v.cause, v.grade) == like), None)

        smaller = None
        if self._may_retry(planned):
            compiled = self._graphs is not None
            smaller = shrink.shrunk(call, violation, fails_alike, self._standard, compiled=compiled)
        if smaller is None and not alone:
            return None
        return self._described(planned, *(smaller or (call, violation)))

    def _worded(self, call: Call, violation: Violation) -> Violation:
        if violation.check in _QUOTING:
            violation = violation._replace(
                got=publishable(violation.got), reason=publishable(violation.reason)
            )
        return violation._replace(reason=examples.reason(call, violation))

    def _described(self, planned: Planned, call: Call, violation: Violation) -> Recorded:
        """The violation with its example, which is ``call``, and with any workaround."""
        worded = self._worded(call, violation)
        example = examples.example(call, worded, self._executor.adapter)
        example.setup = self._setup
        example.needs_wrapper = self._needs_wrapper(planned, call, violation)
        fix = None
        if violation.status == "error" and any(dtype in HALF for dtype in planned.context.dtypes):
            fix = self._works_in_float32(planned)
        return Recorded(planned.call, worded, example, float32_fix=fix)

    def _needs_wrapper(self, planned: Planned, call: Call, violation: Violation) -> bool:
        """Whether a reproducer needs array-api-compat, or the library alone does just the same."""
        if not namespace.needs_wrapper(self._executor.adapter, call.source):
            return False
        if self._graphs or violation.status == "missing" or not self._may_retry(planned):
            return True
        unwrapped = self._retry(planned, diagnosis.without_wrapper(call))
        return all(other.reason != violation.reason for other in unwrapped)

    def _works_in_float32(self, planned: Planned) -> bool | None:
        call, expected = planned.call, planned.call.expected
        if not isinstance(expected, Returns) or not self._may_retry(planned):
            return None
        widened = diagnosis.in_float32(call)
        outcome = self._make(planned.number, widened, Phase.SHRINKING, self._graphs)
        verdict = self._verdict(call, diagnosis.cast_back(outcome, expected), expected)
        return None if isinstance(verdict, Skipped) else not verdict.violations

    def _only_in_newer_standard(
        self, planned: Planned, outcome: Outcome, violation: Violation
    ) -> bool:
        """Whether the version of the standard that the library claims would not mind this."""
        if self._older is None:
            return False
        expected = self._older.expectation(planned)
        if expected is None:
            return True
        verdict = self._verdict(planned.call, outcome, expected)
        older = [] if isinstance(verdict, Skipped) else verdict.violations
        return all(other.grade != violation.grade for other in older)

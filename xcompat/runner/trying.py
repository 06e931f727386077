"""Makes the calls of a search in a worker, and says how each fails.

A worker notes a checksum of what it is about to run. If that ends the worker, the next one goes
through the task again, and takes the crash as given when it comes to the same calls.
"""

from xcompat.authoring import Call
from xcompat.judge.outcome import Outcome, Raised, Skipped
from xcompat.judge.verdict import Violation, judge
from xcompat.runner import diagnosis, skips
from xcompat.runner.excluded import generated_excluded
from xcompat.runner.executor import Executor
from xcompat.runner.facts import checksum_of
from xcompat.runner.graphs import Announce, Graphs
from xcompat.runner.protocol import Phase, Task
from xcompat.runner.tasks import Mark
from xcompat.runner.triage import owners
from xcompat.scorecard.model import SEVERITY

#: A graph of a search is small, so a compiler that takes longer than this many seconds hangs.
_COMPILE_LIMIT = 300.0

#: A call's violations, the most severe first; None if it could not be judged.
Verdict = list[Violation] | None


class Trier:
    def __init__(self, executor: Executor, task: Task, mark: Mark, timeout: float) -> None:
        self._executor, self._failures, self._mark = executor, task.failures, mark
        adapter = executor.adapter
        self._limit = timeout + adapter.compile_allowance
        self._graphs = Graphs(executor, adapter.compiler) if adapter.compiler else None
        #: How many times it has come to something that ended an earlier worker.
        self.crashes = 0

    def _announcing(self, checksum: int) -> Announce:
        def announce(_: list[int], compiling: bool) -> None:
            self._mark(Phase.CALL, _COMPILE_LIMIT if compiling else self._limit, checksum, checksum)

        return announce

    def _left_library(self) -> None:
        self._executor.check_state()
        self._mark(Phase.OURS, 0, 0, 0)

    def _judged(self, call: Call, outcome: Outcome) -> Verdict:
        if isinstance(outcome, Skipped):
            return None
        if isinstance(outcome, Raised) and skips.after_raising(self._executor, call, outcome):
            return None
        assert call.expected is not None
        found = judge(call.expected, outcome, call.inputs, by_kind=call.pointwise).violations
        return sorted(found, key=lambda violation: -SEVERITY[violation.status])

    def applies(self, call: Call) -> bool:
        """Whether the target has all that the call needs."""
        executor = self._executor
        if generated_excluded(call, str(executor.adapter.target)):
            return False
        return not (
            skips.absent_dtype(executor.capabilities, call) or skips.before_calling(executor, call)
        )

    def alone(self, call: Call, *, mode: str = "") -> Verdict:
        """In the target's own mode, unless an earlier one is given."""
        adapter = self._executor.adapter
        if generated_excluded(call, str(adapter.target)):
            return None
        compiler = owners.stages(adapter)[mode] if mode not in ("", "eager") else adapter.compiler
        checksum = checksum_of(f"alone {mode}", [call])
        if failure := self._failures.get(checksum):
            self.crashes += 1
            return [diagnosis.violation_of(failure)]
        announce = self._announcing(checksum)
        announce([], False)
        if compiler and mode != "eager":
            outcome = Graphs(self._executor, compiler).alone(call, announce)
        else:
            outcome = self._executor.eagerly(call)
        self._left_library()
        return self._judged(call, outcome)

    def fails_eagerly(self, call: Call) -> bool:
        """Whether a cheap try shows that the fault is none of the compiler's."""
        if not self._graphs or not self._graphs.compiler.screens_eagerly:
            return False
        return self.alone(call, mode="eager") != []

    def transfers_work(self, call: Call) -> bool:
        checksum = checksum_of("transfer", [call])
        if checksum in self._failures:
            return False
        self._announcing(checksum)([], False)
        failed = diagnosis.failed_transfer(self._executor, call)
        self._left_library()
        return not failed

    def _in_one_graph(self, graphs: Graphs, calls: list[Call]) -> list[Verdict]:
        if len(calls) <= 1:
            return [self.alone(call) for call in calls]
        checksum = checksum_of("together", calls)
        if checksum in self._failures:
            self.crashes += 1
            halves = calls[: len(calls) // 2], calls[len(calls) // 2 :]
            return [verdict for half in halves for verdict in self._in_one_graph(graphs, half)]
        numbered = dict(enumerate(calls))
        outcomes = dict(graphs.together(numbered, lambda _: True, self._announcing(checksum)))
        self._left_library()
        return [
            self._judged(call, outcome) if (outcome := outcomes.get(i)) else self.alone(call)
            for i, call in numbered.items()
        ]

    def together(self, calls: list[Call]) -> list[Verdict]:
        """Under a compiler, a failure found this way has yet to be seen `alone`."""
        if not self._graphs:
            return [self.alone(call) for call in calls]
        verdicts: dict[int, Verdict] = {}
        for dynamic in (False, True):
            lot = [call for call in calls if call.dynamic == dynamic]
            # Single calls are the likeliest not to trace, which costs least at a graph's start.
            lot.sort(key=lambda call: call.program.only_step is None)
            verdicts.update(zip(map(id, lot), self._in_one_graph(self._graphs, lot), strict=True))
        return [verdicts[id(call)] for call in calls]

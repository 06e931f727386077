"""A whole search: hands out batches of programs, and gathers the faults that come back."""

import contextlib
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from xcompat import machine
from xcompat.errors import XcompatError
from xcompat.runner import session
from xcompat.runner.options import Options
from xcompat.runner.pool import Job, Pool
from xcompat.runner.protocol import Batch, Found, Pattern, Ready, Refusal, Task
from xcompat.scorecard.assemble import assemble
from xcompat.scorecard.faults import search as faults
from xcompat.scorecard.model import Fault, Result, Scorecard, Target
from xcompat.standard import names
from xcompat.targets import TargetName

DEFAULT_MINUTES = 5.0
#: The programs in a batch. Under a compiler they share a graph or two.
_EAGER_BATCH, _COMPILED_BATCH = 250, 120
#: One batch in so many is compiled with dynamic shapes, where the compiler has those. It is small,
#: since each of its programs is compiled alone.
_DYNAMIC_EVERY, _DYNAMIC_BATCH = 6, 8
#: Under ``--programs``, a batch may start this many batches ahead of those that steer it.
_MOST_AHEAD = 32
#: A search ends once so many batches have met an error in xcompat.
_MOST_PROBLEMS = 3


class Listener(NamedTuple):
    """``on_progress`` is told the share that is done, and the counts of programs and faults."""

    on_fault: Callable[[Fault, Result], None] = lambda fault, result: None
    on_progress: Callable[[float, int, int], None] = lambda share, programs, faults: None


class Outcome(NamedTuple):
    card: Scorecard
    interrupted: bool


@dataclass
class _Campaign:
    """The search of one target."""

    target: TargetName
    options: Options
    #: The programs of this shard, by number.
    numbers: range
    #: Faults to steer away from before any is found.
    given: list[Pattern]
    jobs: list[Job] = field(default_factory=list)
    running: dict[int, float] = field(default_factory=dict)
    handed_out: int = 0
    seconds: float = 0.0
    failed: bool = False

    @property
    def _is_dynamic(self) -> bool:
        return self.target.mode != "eager" and len(self.jobs) % _DYNAMIC_EVERY == 1

    def _next_numbers(self) -> range:
        size = _EAGER_BATCH if self.target.mode == "eager" else _COMPILED_BATCH
        return self.numbers[self.handed_out :][: _DYNAMIC_BATCH if self._is_dynamic else size]

    def _steering(self) -> int:
        """How many batches the next one learns from. For a search to repeat, that is fixed."""
        count = len(self.jobs)
        return max(count // 2, count - _MOST_AHEAD) if self.options.programs else count

    @property
    def can_start(self) -> bool:
        waits = self.options.programs and any(at < self._steering() for at in self.running)
        return bool(self._next_numbers()) and not waits and not self.failed

    def next_task(self, functions: list[str]) -> Task:
        found = (found for job in self.jobs[: self._steering()] for found in job.found)
        numbers = self._next_numbers()
        batch = Batch(
            numbers=(numbers.start, numbers.stop, numbers.step),
            functions=functions,
            dtypes=self.options.dtypes,
            known=list(dict.fromkeys([*self.given, *(p for f in found for p in f.patterns)])),
            dynamic=self._is_dynamic,
        )
        self.handed_out += len(numbers)
        return Task(str(self.target), "search", [], batch=batch)

    def finish(self, job: Job) -> None:
        if (at := next((at for at in self.running if self.jobs[at] is job), None)) is not None:
            self.seconds += time.monotonic() - self.running.pop(at)
            # Further batches would only repeat an error in xcompat, or find nothing to run.
            self.failed |= sum(bool(job.problems) for job in self.jobs) >= _MOST_PROBLEMS
            self.failed |= at == 0 and not job.programs and not job.found

    @property
    def programs(self) -> int:
        return sum(job.programs for job in self.jobs)

    @property
    def found(self) -> list[Found]:
        return [found for job in self.jobs for found in job.found]


class _Search:
    def __init__(self, pool: Pool, options: Options, listener: Listener, deadline: float) -> None:
        self._pool, self._options, self._listener = pool, options, listener
        self._started, self._deadline = time.monotonic(), deadline
        self.campaigns: list[_Campaign] = []
        self._shown: list[Fault] = []
        self._seen: set[int] = set()

    def _show(self) -> bool:
        """Tell the listener what is new, and say whether the time is up."""
        for campaign in self.campaigns:
            for found in (found for found in campaign.found if id(found) not in self._seen):
                self._seen.add(id(found))
                if not any(faults.explains(known, found.fault) for known in self._shown):
                    self._shown.append(found.fault)
                    self._listener.on_fault(found.fault, found.result)
        now, programs = time.monotonic(), sum(c.programs for c in self.campaigns)
        by_time = (now - self._started) / max(self._deadline - self._started, 1e-9)
        by_count = programs / max(sum(len(c.numbers) for c in self.campaigns), 1)
        self._listener.on_progress(max(by_time, by_count), programs, len(self._shown))
        return now > self._deadline

    def run(self, functions: list[str], jobs: int) -> None:
        """Each target gets an equal share of the time."""
        while True:
            while sum(len(c.running) for c in self.campaigns) < jobs and (
                ready := [c for c in self.campaigns if c.can_start]
            ):
                campaign = min(ready, key=lambda c: (len(c.running), c.seconds))
                job = self._pool.submit(campaign.target, campaign.next_task(functions))
                campaign.running[len(campaign.jobs)] = time.monotonic()
                campaign.jobs.append(job)
            if not any(c.running for c in self.campaigns):
                break
            if (finished := self._pool.next_finished(self._show)) is None:
                break
            for campaign in self.campaigns:
                campaign.finish(finished)
        self._show()


def _numbers(options: Options) -> range:
    index, count = options.shard or (1, 1)
    return range(index - 1, options.programs or 2**62, count)


def _scorecard(
    options: Options, handshakes: dict[TargetName, Ready | Refusal], campaigns: list[_Campaign]
) -> Scorecard:
    targets = []
    for name, handshake in handshakes.items():
        if isinstance(handshake, Refusal):
            targets.append(Target(str(name), {}, unavailable=handshake.reason))
            continue
        programs = sum(c.programs for c in campaigns if c.target == name)
        target = session.described(handshake, options, "" if programs else "no program was judged")
        target.runs[0].programs = programs
        targets.append(target)
    found = [found for campaign in campaigns for found in campaign.found]
    problems = [problem for c in campaigns for job in c.jobs for problem in job.problems]
    results = {f.result.id: f.result for f in found}
    return assemble(
        options.suite(), targets, list(results.values()), problems, [f.fault for f in found]
    )


def search(
    targets: list[TargetName],
    options: Options,
    *,
    known: Sequence[Fault] = (),
    listener: Listener | None = None,
) -> Outcome:
    """Search until the time or the programs run out. Ctrl-C ends it, and keeps what was found."""
    if not targets:
        raise XcompatError("name a target to search")
    minutes = options.minutes or (math.inf if options.programs else DEFAULT_MINUTES)
    deadline, jobs = time.monotonic() + 60 * minutes, options.jobs or machine.cores()
    standard = [name for name in names.SECTION if names.since(name) <= options.api_version]
    functions = options.chosen_functions(standard) if options.functions else []
    options.require_dtypes()
    with contextlib.closing(Pool(replace(options.settings(), cases=()), jobs)) as pool:
        pool.open(list(dict.fromkeys(targets)), spares=True)
        handshakes = pool.handshakes()
        running = _Search(pool, options, listener or Listener(), deadline)
        for target in session.usable(handshakes):
            given = [
                Pattern(f.kind, frozenset(f.features)) for f in known if f.target == str(target)
            ]
            running.campaigns.append(_Campaign(target, options, _numbers(options), given))
        try:
            running.run(functions, jobs)
            interrupted = False
        except KeyboardInterrupt:
            interrupted = True
    return Outcome(_scorecard(options, handshakes, running.campaigns), interrupted)

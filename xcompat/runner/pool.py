"""Keeps workers busy with tasks, and replaces those that crash."""

import os
import queue
import tempfile
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Self

from xcompat import machine
from xcompat.paths import cache_dir
from xcompat.runner import pruning
from xcompat.runner.checking.messages import Answer
from xcompat.runner.journal import Finished
from xcompat.runner.process import Worker
from xcompat.runner.protocol import (
    Beat,
    Found,
    Message,
    Phase,
    Progress,
    Ready,
    Refusal,
    Retirement,
    Settings,
    Task,
    WorkerFailure,
)
from xcompat.scorecard.model import Result, Trigger
from xcompat.targets import BUILT_IN, TargetName

#: The GPU memory to allow for each worker: its context, the libraries' handles and its arrays.
GPU_BYTES_PER_WORKER = 2 * 2**30
#: How many workers share a GPU whose memory is not known.
WORKERS_PER_GPU = 4
#: A worker is replaced between tasks once it holds this much memory, and ended at the limit.
RECYCLE_BYTES, MEMORY_LIMIT = 1100 * 2**20, 4 * 2**30
#: A GPU's libraries alone take gigabytes.
_GPU_MEMORY_FACTOR = 4
#: After this many crashes with nothing passing between them, the rest of a function is not run.
CRASHES_IN_A_ROW = 12
#: After giving up on this many functions, and on most that it tried, a target stops.
ABANDONED_FUNCTIONS = 4
#: Idle workers are kept, up to this many more than there are jobs.
_SPARE_WORKERS = 4
_WATCH_EVERY = 0.05


@dataclass
class Job:
    """A task and what has come of it."""

    task: Task
    results: list[Result] = field(default_factory=list)
    triggers: list[Trigger] = field(default_factory=list)
    transfers: list[Result] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    found: list[Found] = field(default_factory=list)
    programs: int = 0
    answer: Answer | None = None
    crashes_in_a_row: int = 0
    #: Whether a worker has ended while it was in none of the library's code.
    ended_unexplained: bool = False

    def add(self, progress: Progress) -> None:
        self.results += progress.results
        self.transfers += progress.transfers
        self.problems += progress.problems
        self.found += [found for found in progress.found if found not in self.found]
        self.programs = max(self.programs, progress.programs)
        self.triggers += progress.triggers
        self.answer = progress.answer
        if progress.passing:
            self.crashes_in_a_row = 0

    def interrupted(self, beat: Beat, failure: WorkerFailure) -> bool:
        """Note what the next try needs in order to get further. False if there is to be none."""
        task = self.task
        if beat.phase == Phase.CALL:
            task.failures[beat.first] = failure
            self.crashes_in_a_row += 1
            if self.crashes_in_a_row >= CRASHES_IN_A_ROW:
                task.give_up = f"not run: {CRASHES_IN_A_ROW} calls in a row ended their worker"
        elif beat.phase == Phase.GRAPH:
            task.alone.append((beat.first, beat.last))
        elif beat.phase == Phase.SHRINKING and beat.first not in task.unshrunk:
            task.unshrunk.append(beat.first)
        elif self.ended_unexplained:
            what = f"running {task.function}: {failure.reason}"
            self.problems.append(f"error in xcompat or a case, {what}")
            return False
        else:
            self.ended_unexplained = True
        return True

    def finished(self) -> Finished:
        return Finished(
            target=self.task.target,
            function=self.task.function,
            results=self.results,
            transfers=self.transfers,
            problems=self.problems,
            gave_up=self.task.give_up,
            triggers=self.triggers,
        )


@dataclass
class _Queue:
    """One target's share of the pool."""

    handshake: Ready | Refusal | None = None
    waiting: deque[Job] = field(default_factory=deque)
    fatal_probes: list[int] = field(default_factory=list)
    failed_starts: int = 0
    finished: int = 0
    abandoned: int = 0


def _usable_cache(scratch: Path) -> Path:
    """The cache folder, or a temporary one if that cannot be written to."""
    for folder in (cache_dir(), scratch):
        try:
            pruning.claim(folder, is_default=not os.environ.get("XCOMPAT_CACHE_DIR"))
            (folder / "tmp").mkdir(exist_ok=True)
            tempfile.TemporaryFile(dir=folder / "tmp").close()
        except OSError:
            continue
        break
    return folder


def _memory_factor(worker: Worker) -> int:
    return _GPU_MEMORY_FACTOR if worker.target.on_gpu else 1


@cache
def _turn(target: TargetName) -> int:
    """Quick libraries go first, so that their results are soon there, and compiled modes last."""
    if target.mode != "eager":
        return 2
    is_quick = target.family in BUILT_IN and BUILT_IN[target.family].quick and not target.on_gpu
    return 0 if is_quick else 1


class Pool:
    def __init__(self, settings: Settings, jobs: int) -> None:
        self._settings, self._jobs = settings, jobs
        self._scratch = tempfile.TemporaryDirectory(prefix="xcompat-", ignore_cleanup_errors=True)
        self._cache = _usable_cache(Path(self._scratch.name))
        self._inbox: queue.SimpleQueue[tuple[Worker, Message | None]] = queue.SimpleQueue()
        self._queues: dict[TargetName, _Queue] = {}
        self._workers: dict[Worker, Job | None] = {}
        self._finished: deque[Job] = deque()
        self._started = 0
        self._watched_at = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for worker in list(self._workers):
            self._dismiss(worker)
        self._scratch.cleanup()
        pruning.prune(self._cache)

    def open(self, targets: list[TargetName], *, spares: bool = False) -> None:
        """Begin to start a worker for each target; with ``spares``, one for every core."""
        self._queues |= {target: _Queue() for target in targets if target not in self._queues}
        self._fill()
        first = [target for target in targets if _turn(target) == min(map(_turn, targets))]
        for target in first * self._jobs if spares else ():
            if self._has_room(target):
                self._start(target)

    def handshakes(self) -> dict[TargetName, Ready | Refusal]:
        """Wait until each opened target has said whether it can run."""
        while any(own.handshake is None for own in self._queues.values()):
            self._step()
        return {target: own.handshake for target, own in self._queues.items() if own.handshake}

    def run(
        self, tasks: list[tuple[TargetName, Task]], *, stop: Callable[[], bool] = lambda: False
    ) -> Iterator[Job]:
        """Each task's job, as it is finished, until ``stop`` says so. Quick targets go first."""
        for target, task in tasks:
            self.submit(target, task)
        for _ in tasks:
            if (job := self.next_finished(stop)) is None:
                return
            yield job

    def submit(self, target: TargetName, task: Task) -> Job:
        self._queues[target].waiting.append(job := Job(task))
        return job

    def next_finished(self, stop: Callable[[], bool]) -> Job | None:
        """Wait for a submitted job to finish; None if ``stop`` says so first."""
        while not self._finished:
            if stop():
                return None
            self._step()
        self._fill()
        return self._finished.popleft()

    @cached_property
    def _workers_per_gpu(self) -> int:
        memory = machine.gpu_memory()
        return max(memory // GPU_BYTES_PER_WORKER, 1) if memory else WORKERS_PER_GPU

    def _active(self) -> list[Worker]:
        return [worker for worker, job in self._workers.items() if job or not worker.ready]

    def _has_room(self, target: TargetName) -> bool:
        active = self._active()
        if len(active) >= self._jobs:
            return False
        sharing = sum(worker.target.device == target.device for worker in active)
        return not target.on_gpu or sharing < self._workers_per_gpu

    def _due(self, target: TargetName) -> int:
        """How many of the target's tasks may start now, which they do only in its turn."""
        if any(own.waiting and _turn(name) < _turn(target) for name, own in self._queues.items()):
            return 0
        return len(self._queues[target].waiting)

    def _start(self, target: TargetName) -> None:
        idle = [w for w in self._workers if w not in self._active()]
        for worker in idle:
            if worker.target.on_gpu or len(self._workers) >= self._jobs + _SPARE_WORKERS:
                self._dismiss(worker)
        self._started += 1
        heartbeat = Path(self._scratch.name, f"heartbeat-{self._started}")
        probes = self._queues[target].fatal_probes
        worker = Worker(target, self._settings, self._cache, heartbeat, probes, self._inbox)
        self._workers[worker] = None

    def _dismiss(self, worker: Worker) -> WorkerFailure:
        del self._workers[worker]
        return worker.close()

    def _fill(self) -> None:
        """Give tasks to idle workers, then start workers where most tasks are waiting."""
        for worker, job in self._workers.items():
            target = worker.target
            if worker.ready and not job and self._due(target) and self._has_room(target):
                self._workers[worker] = job = self._queues[target].waiting.popleft()
                worker.heartbeat.mark(Phase.OURS, float("inf"))
                worker.send(job.task)
        while wanting := self._wanting_workers():
            present = Counter(worker.target for worker in self._workers)
            self._start(
                max(wanting, key=lambda target: self._due(target) / (present[target] + 0.1))
            )

    def _wanting_workers(self) -> list[TargetName]:
        starting = Counter(worker.target for worker in self._workers if not worker.ready)
        wanting = []
        for target, own in self._queues.items():
            needed = 1 if own.handshake is None else self._due(target)
            if needed > starting[target] and self._has_room(target):
                wanting.append(target)
        return wanting

    def _step(self) -> None:
        self._fill()
        try:
            worker, message = self._inbox.get(timeout=_WATCH_EVERY)
        except queue.Empty:
            pass
        else:
            if worker in self._workers:
                self._handle(worker, message)
        if time.monotonic() > self._watched_at + _WATCH_EVERY:
            self._watched_at = time.monotonic()
            for worker in self._active():
                self._watch(worker)

    def _watch(self, worker: Worker) -> None:
        limit = MEMORY_LIMIT * _memory_factor(worker)
        if self._watched_at > worker.heartbeat.read().deadline:
            worker.kill(WorkerFailure("timeout", "hangs", "no answer within the time limit"))
        elif worker.memory() > limit:
            worker.kill(WorkerFailure("crash", "exhausts memory", f"took over {limit >> 30} GiB"))

    def _handle(self, worker: Worker, message: Message | None) -> None:
        own, job = self._queues[worker.target], self._workers[worker]
        if isinstance(message, Ready):
            worker.ready, own.failed_starts = True, 0
            own.handshake = own.handshake or message
        elif isinstance(message, Refusal):
            self._dismiss(worker)
            self._refused(own, message)
        elif isinstance(message, Progress):
            assert job is not None
            job.add(message)
            if message.last:
                self._release(worker, job)
        else:
            self._ended(worker, message)

    def _release(self, worker: Worker, job: Job) -> None:
        self._finish(self._queues[worker.target], job)
        self._workers[worker] = None
        if worker.memory() > RECYCLE_BYTES * _memory_factor(worker):
            self._dismiss(worker)

    def _ended(self, worker: Worker, retirement: Retirement | None) -> None:
        own, job = self._queues[worker.target], self._workers[worker]
        beat = worker.heartbeat.read()
        failure = self._dismiss(worker)
        if job and job.interrupted(beat, retirement.failure if retirement else failure):
            own.waiting.appendleft(job)
        elif job:
            self._finish(own, job)
        elif beat.phase == Phase.PROBE and own.fatal_probes.count(beat.first) < self._jobs:
            own.fatal_probes.append(beat.first)
        elif not worker.ready:
            self._refused(own, Refusal(f"it did not start: {failure.reason}"))

    def _refused(self, own: _Queue, refusal: Refusal) -> None:
        own.handshake = own.handshake or refusal
        own.failed_starts += 1
        while own.failed_starts > 2 and own.waiting:
            job = own.waiting.popleft()
            job.problems.append(f"{job.task.target} could not be restarted: {refusal.reason}")
            self._finished.append(job)

    def _finish(self, own: _Queue, job: Job) -> None:
        self._finished.append(job)
        own.finished += 1
        if job.task.give_up:
            own.abandoned += 1
        if own.abandoned >= ABANDONED_FUNCTIONS and 2 * own.abandoned > own.finished:
            for waiting in own.waiting:
                waiting.task.give_up = "not run: the library crashes in most functions"

"""Keeps workers busy with tasks, and replaces those that die."""

import queue
import tempfile
import time
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from xcompat.paths import cache_dir
from xcompat.runner.process import Worker
from xcompat.runner.protocol import (
    Beat,
    Death,
    Message,
    Phase,
    Progress,
    Ready,
    Refusal,
    Retirement,
    Settings,
    Task,
)
from xcompat.scorecard.model import Result
from xcompat.targets import TargetName

#: Each process on a GPU holds a context of some hundreds of megabytes.
WORKERS_PER_GPU = 4
#: A worker is replaced between tasks once it holds this much memory, and ended at the limit.
RECYCLE_BYTES, MEMORY_LIMIT = 1100 * 2**20, 4 * 2**30
#: A GPU's libraries alone take gigabytes.
_GPU_MEMORY_FACTOR = 4
#: After this many deaths with nothing passing between them, the rest of a function is not run.
DEATHS_IN_A_ROW = 12
#: After giving up on this many functions, and on most that it tried, a target stops.
ABANDONED_FUNCTIONS = 4
_WATCH_EVERY = 0.05


@dataclass
class Job:
    """A task and what has come of it."""

    task: Task
    results: list[Result] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    deaths_in_a_row: int = 0
    blameless_deaths: int = 0


@dataclass
class _Lane:
    """One target's share of the pool."""

    greeting: Ready | Refusal | None = None
    waiting: deque[Job] = field(default_factory=deque)
    deadly_probes: list[int] = field(default_factory=list)
    failed_starts: int = 0
    finished: int = 0
    abandoned: int = 0


def _usable_cache(scratch: Path) -> Path:
    """The cache folder, or a temporary one if that cannot be written to."""
    for folder in (cache_dir(), scratch):
        try:
            (folder / "tmp").mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder / "tmp").close()
        except OSError:
            continue
        break
    return folder


class Pool:
    def __init__(self, settings: Settings, jobs: int) -> None:
        self._settings, self._jobs = settings, jobs
        self._scratch = tempfile.TemporaryDirectory(prefix="xcompat-", ignore_cleanup_errors=True)
        self._cache = _usable_cache(Path(self._scratch.name))
        self._inbox: queue.SimpleQueue[tuple[Worker, Message | None]] = queue.SimpleQueue()
        self._lanes: dict[TargetName, _Lane] = {}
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

    def open(self, targets: list[TargetName], *, spares: bool = False) -> None:
        """Begin to start a worker for each target; with ``spares``, one for every core."""
        self._lanes |= {target: _Lane() for target in targets if target not in self._lanes}
        self._fill()
        for target in targets * self._jobs if spares else ():
            if self._has_room(target):
                self._start(target)

    def greetings(self) -> dict[TargetName, Ready | Refusal]:
        """Wait until each opened target has said whether it can run."""
        while any(lane.greeting is None for lane in self._lanes.values()):
            self._step()
        return {target: lane.greeting for target, lane in self._lanes.items() if lane.greeting}

    def run(self, tasks: list[tuple[TargetName, Task]]) -> Iterator[Job]:
        """Each task's job, as it is finished."""
        for target, task in tasks:
            self._lanes[target].waiting.append(Job(task))
        for _ in tasks:
            while not self._finished:
                self._step()
            self._fill()
            yield self._finished.popleft()

    def _active(self) -> list[Worker]:
        return [worker for worker, job in self._workers.items() if job or not worker.ready]

    def _has_room(self, target: TargetName) -> bool:
        active = self._active()
        sharing = sum(worker.target.device == target.device for worker in active)
        return len(active) < self._jobs and not (target.on_gpu and sharing >= WORKERS_PER_GPU)

    def _start(self, target: TargetName) -> None:
        idle = [w for w in self._workers if w not in self._active()]
        for worker in idle:
            if worker.target.on_gpu or len(self._workers) >= self._jobs + 4:
                self._dismiss(worker)
        self._started += 1
        heartbeat = Path(self._scratch.name, f"heartbeat-{self._started}")
        probes = self._lanes[target].deadly_probes
        worker = Worker(target, self._settings, self._cache, heartbeat, probes, self._inbox)
        self._workers[worker] = None

    def _dismiss(self, worker: Worker) -> Death:
        del self._workers[worker]
        return worker.close()

    def _fill(self) -> None:
        """Give tasks to idle workers, then start workers where most tasks are waiting."""
        for worker, job in self._workers.items():
            waiting = self._lanes[worker.target].waiting
            if worker.ready and not job and waiting and self._has_room(worker.target):
                self._workers[worker] = job = waiting.popleft()
                worker.heartbeat.mark(Phase.OURS, float("inf"))
                worker.send(job.task)
        while True:
            starting = Counter(worker.target for worker in self._workers if not worker.ready)
            present = Counter(worker.target for worker in self._workers)
            short = [
                target
                for target, lane in self._lanes.items()
                if (lane.greeting is None) + len(lane.waiting) > starting[target]
                and self._has_room(target)
            ]
            if not short:
                return
            self._start(max(short, key=lambda t: len(self._lanes[t].waiting) / (present[t] + 0.1)))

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
        limit = MEMORY_LIMIT * (_GPU_MEMORY_FACTOR if worker.target.on_gpu else 1)
        if self._watched_at > worker.heartbeat.read().deadline:
            worker.death = Death("timeout", "hangs", "no answer within the time limit")
        elif worker.memory() > limit:
            worker.death = Death("crash", "exhausts memory", f"took over {limit >> 30} GiB")
        else:
            return
        worker.kill()

    def _handle(self, worker: Worker, message: Message | None) -> None:
        lane, job = self._lanes[worker.target], self._workers[worker]
        if isinstance(message, Ready):
            worker.ready, lane.failed_starts = True, 0
            lane.greeting = lane.greeting or message
        elif isinstance(message, Refusal):
            self._dismiss(worker)
            self._refused(lane, message)
        elif isinstance(message, Progress):
            assert job is not None
            self._progressed(worker, job, message)
        else:
            beat = worker.heartbeat.read()
            death = self._dismiss(worker)
            if job:
                self._died(
                    lane, job, beat, message.death if isinstance(message, Retirement) else death
                )
            elif beat.phase == Phase.PROBE and lane.deadly_probes.count(beat.first) < self._jobs:
                lane.deadly_probes.append(beat.first)
            elif not worker.ready:
                self._refused(lane, Refusal(f"it did not start: {death.reason}"))

    def _refused(self, lane: _Lane, refusal: Refusal) -> None:
        lane.greeting = lane.greeting or refusal
        lane.failed_starts += 1
        while lane.failed_starts > 2 and lane.waiting:
            job = lane.waiting.popleft()
            job.problems.append(f"{job.task.target} could not be restarted: {refusal.reason}")
            self._finished.append(job)

    def _progressed(self, worker: Worker, job: Job, progress: Progress) -> None:
        job.results += progress.results
        job.problems += progress.problems
        job.task.done += progress.dtypes
        if any(r.status == "pass" and r.topic != "signature" for r in progress.results):
            job.deaths_in_a_row = 0
        if progress.last:
            self._finish(self._lanes[worker.target], job)
            self._workers[worker] = None
            factor = _GPU_MEMORY_FACTOR if worker.target.on_gpu else 1
            if worker.memory() > RECYCLE_BYTES * factor:
                self._dismiss(worker)

    def _finish(self, lane: _Lane, job: Job) -> None:
        self._finished.append(job)
        lane.finished += 1
        lane.abandoned += bool(job.task.give_up)
        if lane.abandoned >= ABANDONED_FUNCTIONS and 2 * lane.abandoned > lane.finished:
            for waiting in lane.waiting:
                waiting.task.give_up = "not run: the library dies in most functions"

    def _died(self, lane: _Lane, job: Job, beat: Beat, death: Death) -> None:
        """Put the job back, with what its next try needs in order to get further."""
        task = job.task
        if beat.phase == Phase.CALL:
            task.deaths[beat.first] = death
            job.deaths_in_a_row += 1
            if job.deaths_in_a_row >= DEATHS_IN_A_ROW:
                task.give_up = f"not run: {DEATHS_IN_A_ROW} calls in a row ended their worker"
        elif beat.phase == Phase.GRAPH:
            task.alone.append((beat.first, beat.last))
        elif beat.phase == Phase.SHRINKING and beat.first not in task.unshrunk:
            task.unshrunk.append(beat.first)
        elif job.blameless_deaths:
            job.problems.append(
                f"error in xcompat or a case, running {task.function}: {death.reason}"
            )
            return self._finish(lane, job)
        else:
            job.blameless_deaths += 1
        return lane.waiting.appendleft(job)

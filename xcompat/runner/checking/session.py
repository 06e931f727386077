"""A whole check: list the examples, work out on NumPy what they give, and judge each target."""

import contextlib
import hashlib
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from xcompat import __version__, machine
from xcompat.errors import XcompatError
from xcompat.runner import digests, session
from xcompat.runner.checking import results
from xcompat.runner.checking.messages import NUMPY, Answer, Order, Trial
from xcompat.runner.options import Options
from xcompat.runner.pool import Job, Pool
from xcompat.runner.protocol import Ready, Refusal, Task
from xcompat.scorecard.assemble import assemble
from xcompat.scorecard.model import REVISION, Fault, Result, Scorecard, Suite, Target
from xcompat.targets import TargetName


class Judged(NamedTuple):
    results: list[Result]
    faults: list[Fault]
    problems: list[str]


class Checker:
    """Workers for one file of examples. ``options`` choose its functions and dtypes."""

    def __init__(self, file: Path, targets: list[TargetName], options: Options) -> None:
        if not file.is_file():
            what = "is a folder; name a file of examples" if file.is_dir() else "does not exist"
            raise XcompatError(f"{file} {what}")
        self._file, self._options = file, options
        self._pool = Pool(replace(options.settings(), cases=()), options.jobs or machine.cores())
        self._pool.open([NUMPY, *targets])
        self._targets = targets
        self._expected: dict[Trial, Job] = {}

    def close(self) -> None:
        self._pool.close()

    def _task(self, target: TargetName, order: Order) -> tuple[TargetName, Task]:
        name = order.trial.function if order.trial else self._file.name
        return target, Task(str(target), name, [], order=order)

    @property
    def _path(self) -> str:
        return str(self._file.resolve())

    def handshakes(self) -> dict[TargetName, Ready | Refusal]:
        found = self._pool.handshakes()
        return {target: found[target] for target in self._targets}

    def trials(self) -> list[Trial]:
        """Each chosen example in each dtype. Raises if the file cannot be imported."""
        [job] = self._pool.run([self._task(NUMPY, Order(self._path, "list"))])
        if job.answer is None:
            raise XcompatError("; ".join(job.problems))
        if not (listed := job.answer.trials):
            return []
        chosen = self._options.chosen_functions([trial.function for trial in listed])
        trials = []
        for trial in listed:
            if trial.function in chosen:
                dtypes = self._options.dtypes if trial.dtype else []
                trials += [replace(trial, dtype=d, converted=True) for d in dtypes] or [trial]
        return trials

    def judge(
        self,
        trials: list[Trial],
        targets: list[TargetName],
        on_done: Callable[[str], None] = lambda name: None,
    ) -> Judged:
        new = [trial for trial in trials if trial not in self._expected]
        jobs = {
            t: self._pool.submit(*self._task(NUMPY, Order(self._path, "expect", t))) for t in new
        }
        self._wait(len(jobs), on_done)
        self._expected |= jobs
        outcomes: dict[tuple[TargetName, Trial], Job] = {}
        for target in targets:
            for trial in trials:
                outcomes[target, trial] = job = self._expected[trial]
                if job.answer and job.answer.expected:
                    order = Order(self._path, "judge", trial, job.answer.expected)
                    outcomes[target, trial] = self._pool.submit(*self._task(target, order))
        self._wait(sum(job is not self._expected[t] for (_, t), job in outcomes.items()), on_done)
        judged = Judged([], [], [])
        for (target, trial), job in outcomes.items():
            unjudged = Answer(status="skipped", skip="unjudged", reason="; ".join(job.problems))
            result, fault = results.recorded(str(target), trial, job.answer or unjudged)
            judged.results.append(result)
            judged.faults.extend([fault] if fault else [])
            judged.problems.extend(p for p in job.problems if p not in judged.problems)
        return judged

    def _wait(self, count: int, on_done: Callable[[str], None]) -> None:
        for _ in range(count):
            if job := self._pool.next_finished(lambda: False):
                on_done(f"{job.task.target} {job.task.function}")


def _suite(file: Path, options: Options) -> Suite:
    return Suite(
        xcompat=__version__,
        digest=hashlib.sha256(digests.of_cases([file]) + digests.of_xcompat()).hexdigest()[:16],
        api_version=options.api_version,
        seed=0,
        deep=False,
        built_in=False,
        revision=REVISION,
        check=True,
    )


def _described(
    name: TargetName, handshake: Ready | Refusal, file: Path, options: Options
) -> Target:
    if isinstance(handshake, Refusal):
        return Target(str(name), {}, unavailable=handshake.reason)
    target = session.described(handshake, options, "")
    # A scorecard may be published, so it names no folder outside the working one.
    path = file if not file.is_absolute() and ".." not in file.parts else Path(file.name)
    words = ["xcompat", "check", path.as_posix(), str(name), *options.filters()]
    target.runs[0].command = shlex.join(words)
    return target


def check(
    file: Path,
    targets: list[TargetName],
    options: Options,
    *,
    also: Sequence[TargetName] = (),
    on_progress: session.OnProgress = lambda done, total, name: None,
) -> Scorecard:
    """Check a file's examples on the targets, or the default ones, and ``also`` on some more."""
    named = [*targets, *also]
    wanted = list(dict.fromkeys([*(targets or session.default_targets()), *also]))
    with contextlib.closing(Checker(file, wanted, options)) as checker:
        if not (trials := checker.trials()):
            raise XcompatError(f"{file} has no function marked @example(...)")
        handshakes = checker.handshakes()
        ready = list(session.usable(handshakes))
        total = len(trials) * (len(ready) + 1)
        done = iter(range(1, total + 1))
        judged = checker.judge(trials, ready, lambda name: on_progress(next(done), total, name))
    described = [
        _described(name, handshake, file, options)
        for name, handshake in handshakes.items()
        if name in ready or name in named
    ]
    suite = _suite(file, options)
    return assemble(suite, described, judged.results, judged.problems, judged.faults)

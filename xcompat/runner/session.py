"""A whole run, stage by stage: start the targets, choose the tasks, run them, score."""

import datetime
import importlib.util
from collections.abc import Callable
from pathlib import Path

from xcompat import machine
from xcompat.errors import XcompatError, unknown
from xcompat.runner.journal import Finished, Header, Journal
from xcompat.runner.options import Options
from xcompat.runner.pool import Pool
from xcompat.runner.protocol import Ready, Refusal, Task
from xcompat.scorecard.assemble import assemble
from xcompat.scorecard.model import Run, Scorecard, Target
from xcompat.targets import BUILT_IN, NATIVE, TargetName

#: Told how many tasks are done, out of how many, and the last one's name.
OnProgress = Callable[[int, int, str], None]


def installed(library: str) -> bool:
    return (
        importlib.util.find_spec({"strict": "array_api_strict"}.get(library, library)) is not None
    )


def default_targets() -> list[TargetName]:
    """Each installed built-in library, eager, on each device that it may have here."""
    libraries = list(filter(installed, BUILT_IN))
    targets = [TargetName(name, "cpu", "eager") for name in libraries if name != "cupy"]
    if machine.cuda_driver():
        on_gpu = (name for name in libraries if name in ("torch", "jax", "cupy"))
        targets += [TargetName(name, "cuda", "eager") for name in on_gpu]
    return targets


def usable(greetings: dict[TargetName, Ready | Refusal]) -> dict[TargetName, Ready]:
    """The targets that can run. Raises for a name that means nothing, or if none can."""
    reasons = []
    for target, greeting in greetings.items():
        if isinstance(greeting, Refusal):
            if greeting.unknown:
                raise unknown("library or module", target.library, (*BUILT_IN, *NATIVE))
            reasons.append(f"{target} cannot run: {greeting.reason}")
    ready = {target: g for target, g in greetings.items() if isinstance(g, Ready)}
    if not ready:
        raise XcompatError("; ".join(reasons))
    return ready


def _described(ready: Ready, options: Options, incomplete: str) -> Target:
    date = datetime.datetime.now(datetime.UTC).date().isoformat()
    hardware = machine.hardware() | ready.hardware
    command = options.command(ready.target.name)
    run = Run(command, date, hardware, options.functions, options.dtypes, options.shard, incomplete)
    ready.target.runs = [run]
    return ready.target


def run(
    targets: list[TargetName],
    options: Options,
    *,
    jobs: int | None = None,
    journal_in: Path | None = None,
    resume: bool = False,
    on_progress: OnProgress = lambda done, total, name: None,
) -> Scorecard:
    """Run the cases. A named target that cannot run is in the scorecard, with the reason."""
    if jobs is not None and not 1 <= jobs <= 1024:
        raise XcompatError(f"bad number of jobs {jobs}; give 1 to 1024")
    with Pool(options.settings(), jobs or machine.cores()) as pool:
        pool.open(list(dict.fromkeys(targets)) or default_targets(), spares=not options.functions)
        suite = options.suite()
        greetings = pool.greetings()
        ready = usable(greetings)
        first = next(iter(ready.values()))
        problems = list(first.problems)
        if not first.catalogue:
            raise XcompatError("; ".join(problems) or f"no cases in {options.cases}")
        entries = options.select(first.catalogue)

        selection = repr((options.functions, options.dtypes, options.shard))
        versions = {str(target): greeting.target.versions for target, greeting in ready.items()}
        header = Header(1, suite, selection, versions)
        journal = Journal(journal_in, header, resume=resume) if journal_in else None
        done = {(task.target, task.function): task for task in journal.finished} if journal else {}
        tasks = [
            (target, Task(str(target), entry.function, entry.dtypes))
            for target in ready
            for entry in entries
            if (str(target), entry.function) not in done
        ]
        total, troubled = len(done) + len(tasks), set()
        try:
            for job in pool.run(tasks):
                task = job.task
                finished = Finished(task.target, task.function, job.results, task.give_up)
                done[task.target, task.function] = finished
                if job.problems:
                    problems += job.problems
                    troubled.add(task.target)
                elif journal:
                    journal.add(finished)
                on_progress(len(done), total, f"{task.target} {task.function}")
        finally:
            if journal:
                journal.close()

    described, results = [], []
    for target, greeting in greetings.items():
        if isinstance(greeting, Ready):
            own = [done[str(target), entry.function] for entry in entries]
            results += [result for task in own for result in task.results]
            gap = "some cases had errors" * bool(first.problems or str(target) in troubled)
            gap = gap or "some calls were not run after crashes" * any(t.gave_up for t in own)
            described.append(_described(greeting, options, gap))
        elif targets:
            described.append(Target(str(target), {}, unavailable=greeting.reason))
    return assemble(suite, described, results, problems)

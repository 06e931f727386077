"""A whole run, stage by stage: start the targets, choose the tasks, run them, score."""

import contextlib
import datetime
import importlib.util
import math
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from xcompat import machine
from xcompat.errors import XcompatError, unknown
from xcompat.runner import digests
from xcompat.runner.in_process import InProcess
from xcompat.runner.journal import Finished, Header, Journal
from xcompat.runner.options import Options
from xcompat.runner.pool import Pool
from xcompat.runner.protocol import Entry, Ready, Refusal, Task
from xcompat.scorecard.assemble import assemble
from xcompat.scorecard.model import Result, Run, Scorecard, Suite, Target
from xcompat.scorecard.scores import scores
from xcompat.targets import BUILT_IN, NATIVE, TargetName

#: Told how many tasks are done, out of how many, and the last one's name.
OnProgress = Callable[[int, int, str], None]
#: Told of a target's figures as soon as it has finished, if others have not.
OnTarget = Callable[[Target], None]
#: By target and function.
Done = dict[tuple[str, str], Finished]

#: Under a time limit, the seconds to keep for the reports of each finished task.
_REPORT_TIME = 0.004


class Session(NamedTuple):
    """A run's scorecard, whether it got to its end, and where each library was found."""

    card: Scorecard
    finished: bool
    locations: dict[TargetName, str]


def installed(library: str) -> bool:
    return importlib.util.find_spec(BUILT_IN[library].module) is not None


def default_targets() -> list[TargetName]:
    """Each installed built-in library, eager, on each device that it may have here."""
    devices = ("cpu", "cuda") if machine.cuda_driver() else ("cpu",)
    return [
        TargetName(name, device, "eager")
        for device in devices
        for name, adapter in BUILT_IN.items()
        if device in adapter.devices and installed(name)
    ]


def usable(handshakes: dict[TargetName, Ready | Refusal]) -> dict[TargetName, Ready]:
    """The targets that can run. Raises for a name that means nothing, or if none can."""
    reasons = []
    for target, handshake in handshakes.items():
        if isinstance(handshake, Refusal):
            if handshake.unknown:
                raise unknown("library or module", target.library, (*BUILT_IN, *NATIVE))
            reasons.append(f"{target} cannot run: {handshake.reason}")
    ready = {target: h for target, h in handshakes.items() if isinstance(h, Ready)}
    if not ready:
        raise XcompatError("; ".join(reasons))
    return ready


def _header(suite: Suite, options: Options, ready: dict[TargetName, Ready]) -> Header:
    files = {str(target): tuple(handshake.files) for target, handshake in ready.items()}
    digest_of = {places: digests.of_library(places) for places in set(files.values())}
    return Header(
        xcompat_journal=1,
        suite=suite,
        selection=repr(
            (options.functions, options.dtypes, options.skips, options.shard, options.timeout)
        ),
        versions={str(target): handshake.target.versions for target, handshake in ready.items()},
        settings={str(target): handshake.target.settings for target, handshake in ready.items()},
        files={target: digest_of[places] for target, places in files.items()},
    )


def _results(tasks: list[Finished]) -> list[Result]:
    """Several tasks may have seen the same transfer fail. The first one's account is kept."""
    transfers = {r.id: r for task in reversed(tasks) for r in task.transfers}
    own = [result for task in tasks for result in task.results]
    return own + [transfers[name] for name in sorted(transfers)]


def _gaps(tasks: list[Finished], entries: list[Entry], ready: Ready) -> str:
    """Why a target's run is not complete; "" if it is."""
    gaps = []
    if ready.problems or any(task.problems for task in tasks):
        gaps.append("some cases had errors")
    if any(task.gave_up for task in tasks):
        gaps.append("some calls were not run after crashes")
    if len(tasks) < len(entries):
        gaps.append(
            f"stopped at the time limit, with {len(entries) - len(tasks)} functions not run"
        )
    return "; ".join(gaps)


def described(ready: Ready, options: Options, incomplete: str) -> Target:
    ready.target.runs = [
        Run(
            command=options.command(ready.target.name),
            date=datetime.datetime.now(datetime.UTC).date().isoformat(),
            hardware=machine.hardware() | ready.hardware,
            functions=options.functions,
            dtypes=options.dtypes,
            skips=[s for s in options.skips if s.split("/")[0] in (s, "*", ready.target.name)],
            shard=options.shard,
            incomplete=incomplete,
        )
    ]
    return ready.target


def _scorecard(
    suite: Suite,
    options: Options,
    handshakes: dict[TargetName, Ready | Refusal],
    entries: list[Entry],
    done: Done,
) -> Scorecard:
    targets, results, problems = [], [], []
    for name, handshake in handshakes.items():
        if isinstance(handshake, Refusal):
            targets.append(Target(str(name), {}, unavailable=handshake.reason))
            continue
        tasks = [task for entry in entries if (task := done.get((str(name), entry.function)))]
        results += _results(tasks)
        problems += [*handshake.problems, *(p for task in tasks for p in task.problems)]
        targets.append(described(handshake, options, _gaps(tasks, entries, handshake)))
    triggers = [trigger for task in done.values() for trigger in task.triggers]
    return assemble(suite, targets, results, problems, triggers=triggers)


def _scored(target: Target, done: Done) -> Target:
    results = _results([task for task in done.values() if task.target == target.name])
    return replace(target, scores=scores(results, target.supported_dtypes))


def _open_pool(targets: list[TargetName], options: Options) -> Pool | InProcess:
    if not options.in_process:
        return Pool(options.settings(), options.jobs or machine.cores())
    if len(targets) != 1:
        raise XcompatError("--in-process takes exactly one target")
    return InProcess(options.settings())


def run(
    targets: list[TargetName],
    options: Options,
    *,
    journal_in: Path | None = None,
    resume: bool = False,
    on_progress: OnProgress = lambda done, total, name: None,
    on_target: OnTarget | None = None,
) -> Session:
    """Run the cases. A named target that cannot run is in the scorecard, with the reason."""
    deadline = time.monotonic() + 60 * (options.minutes or math.inf)
    named = list(dict.fromkeys(targets))
    with contextlib.ExitStack() as stack:
        pool = stack.enter_context(contextlib.closing(_open_pool(named, options)))
        pool.open(named or default_targets(), spares=not options.functions)
        suite = options.suite()
        handshakes = pool.handshakes()
        ready = usable(handshakes)
        first = next(iter(ready.values()))
        if not first.catalogue:
            raise XcompatError("; ".join(first.problems) or f"no cases in {options.cases}")
        entries = options.select(first.catalogue)

        done: Done = {}
        journal = None
        if journal_in:
            journal = Journal(journal_in, _header(suite, options, ready), resume=resume)
            stack.callback(journal.close)
            done = {(task.target, task.function): task for task in journal.finished}
        tasks = [
            (target, Task(str(target), entry.function, entry.dtypes))
            for target in ready
            for entry in entries
            if (str(target), entry.function) not in done
        ]
        total = len(done) + len(tasks)
        waiting = Counter(task.target for _, task in tasks)

        def out_of_time() -> bool:
            return time.monotonic() + _REPORT_TIME * len(done) > deadline

        for job in pool.run(tasks, stop=out_of_time):
            task = job.finished()
            done[task.target, task.function] = task
            if journal and not task.problems:
                journal.add(task)
            on_progress(len(done), total, f"{task.target} {task.function}")
            waiting[task.target] -= 1
            if on_target and not waiting[task.target] and waiting.total():
                [finished] = (h.target for h in ready.values() if h.target.name == task.target)
                on_target(_scored(finished, done))

    card = _scorecard(suite, options, handshakes if named else dict(ready), entries, done)
    locations = {target: next(iter(handshake.files), "") for target, handshake in ready.items()}
    return Session(card, finished=len(done) == total, locations=locations)

"""A worker process: the only place where a library under test is imported."""

import contextlib
import ctypes
import faulthandler
import gc
import os
import platform
import signal
import sys
import time
import zlib
from pathlib import Path
from typing import IO

from xcompat.adapters import open_adapter, probes
from xcompat.adapters.base import Adapter, Unavailable
from xcompat.adapters.survey import Survey
from xcompat.authoring import registry
from xcompat.machine import publishable
from xcompat.runner.executor import Executor, Unfit, raised
from xcompat.runner.plan import Planner
from xcompat.runner.protocol import (
    OUR_LIMIT,
    Heartbeat,
    Phase,
    Progress,
    Ready,
    Refusal,
    Retirement,
    Start,
    Task,
    receive,
    send,
)
from xcompat.runner.referee import Referee
from xcompat.scorecard.model import Target
from xcompat.targets import BUILT_IN, TargetName, parse_target

_PR_SET_PDEATHSIG = 1
#: Seconds between requests that the library drop its compiled kernels, which add up to gigabytes.
_RELEASE_EVERY = 20.0


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Keep standard input and output for messages; whatever a library prints goes nowhere."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    return pipes


class Clock:
    """Keeps the heartbeat, and ends this process if it overstays with nobody left to end it."""

    def __init__(self, start: Start) -> None:
        self._heartbeat = Heartbeat(Path(start.heartbeat))
        self._start = start
        self._armed_until = 0.0
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    def mark(self, phase: Phase, seconds: float, first: int, last: int) -> None:
        seconds = OUR_LIMIT if phase == Phase.OURS else seconds
        self._heartbeat.mark(phase, seconds, first, last)
        if time.monotonic() + seconds + 10 > self._armed_until:
            faulthandler.dump_traceback_later(seconds + 60, exit=True, file=2)
            self._armed_until = time.monotonic() + seconds + 60

    def rest(self) -> None:
        faulthandler.cancel_dump_traceback_later()
        self._armed_until = 0.0

    def permits(self, probe: str) -> bool:
        return zlib.crc32(probe.encode()) not in self._start.deadly_probes

    def permits_and_notes(self, probe: str) -> bool:
        limit = self._start.settings.timeout + 10
        self.mark(Phase.PROBE, limit, zlib.crc32(probe.encode()), 0)
        return self.permits(probe)


def _describe(adapter: Adapter, survey: Survey) -> Target:
    inexact = ", ".join(survey.inexact)
    settings = {
        **adapter.settings(),
        "flushes subnormals": ", ".join(survey.flushed) or "no",
        "default dtypes": ", ".join(survey.defaults),
        "threads": os.environ.get("OMP_NUM_THREADS", ""),
        "transfers": f"not bit-exact for {inexact}" if inexact else "bit-exact",
    }
    versions = {**adapter.versions(), "python": platform.python_version()}
    return Target(
        str(adapter.target),
        {name: publishable(version) for name, version in versions.items()},
        adapter.xp.__name__,
        publishable(str(getattr(adapter.xp, "__array_api_version__", ""))),
        settings,
    )


def _refusal(target: TargetName, error: BaseException) -> Refusal:
    found = raised(error)
    if isinstance(error, Unavailable):
        return Refusal(found.message)
    if isinstance(error, ModuleNotFoundError):
        if target.family in BUILT_IN:
            return Refusal(f"{error.name} is not installed; {BUILT_IN[target.family]}")
        if f"{target.library}.".startswith(f"{error.name}."):
            return Refusal(found.message, unknown=True)
    return Refusal(f"its import failed: {found.types[0]}: {found.message}")


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    start: Start = receive(requests, Start)
    clock, target = Clock(start), parse_target(start.target)
    try:
        probes.permit = clock.permits_and_notes
        adapter = open_adapter(target, start.settings.api_version)
        executor = Executor(adapter, Survey(adapter))
        described, hardware = _describe(adapter, executor.survey), adapter.hardware()
    except BaseException as error:
        return send(replies, _refusal(target, error))
    probes.permit = clock.permits
    clock.mark(Phase.OURS, 0, 0, 0)
    cases, problems = registry.load(Path(start.settings.cases))
    planner = Planner(cases, start.settings)
    send(replies, Ready(described, hardware, planner.catalogue(), [*map(publishable, problems)]))
    gc.freeze()
    gc.enable()
    released = time.monotonic()
    while True:
        clock.rest()
        if (task := receive(requests, Task)) is None:
            return None
        clock.mark(Phase.OURS, 0, 0, 0)
        if time.monotonic() > released + _RELEASE_EVERY:
            adapter.release()
            released = time.monotonic()
        try:
            for progress in Referee(executor, planner, task, clock.mark).run():
                send(replies, progress)
        except Unfit as unfit:
            return send(replies, Retirement(unfit.death))
        except Exception as error:
            found = raised(error)
            problem = (
                f"error in xcompat, running {task.function}: {found.types[0]}: {found.message}"
            )
            send(replies, Progress([], [], [problem], last=True))


def main() -> None:
    gc.set_threshold(20_000, 20, 20)
    with contextlib.suppress(BrokenPipeError):
        _serve(*_take_pipes())
    os._exit(0)  # A library's threads or exit handlers must not keep the process alive.

"""A worker process, which keeps a library's crashes and hangs away from the run."""

import contextlib
import ctypes
import faulthandler
import gc
import os
import signal
import sys
import time
import traceback
import zlib
from pathlib import Path
from typing import IO

from xcompat.adapters import probes
from xcompat.runner.executor import WorkerUnusable
from xcompat.runner.host import Host, refusal
from xcompat.runner.protocol import (
    OUR_LIMIT,
    Heartbeat,
    Phase,
    Retirement,
    Start,
    Task,
    receive,
    send,
)
from xcompat.targets import parse_target

_PR_SET_PDEATHSIG = 1


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Keep standard input and output for messages. What a library prints goes to standard error."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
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
        return zlib.crc32(probe.encode()) not in self._start.fatal_probes

    def permits_and_notes(self, probe: str) -> bool:
        limit = self._start.settings.timeout + 10
        self.mark(Phase.PROBE, limit, zlib.crc32(probe.encode()), 0)
        return self.permits(probe)


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    start: Start = receive(requests, Start)
    clock, target = Clock(start), parse_target(start.target)
    if start.settings.verbose:
        faulthandler.enable()
    try:
        probes.permit = clock.permits_and_notes
        host = Host(target, start.settings, clock.mark)
    except BaseException as error:
        if start.settings.verbose:
            traceback.print_exc()
        send(replies, refusal(target, error))
        return
    probes.permit = clock.permits
    send(replies, host.load_cases())
    gc.freeze()
    gc.enable()
    while True:
        clock.rest()
        if (task := receive(requests, Task)) is None:
            return
        try:
            for progress in host.run(task):
                send(replies, progress)
        except WorkerUnusable as unusable:
            send(replies, Retirement(unusable.failure))
            return


def main() -> None:
    gc.set_threshold(20_000, 20, 20)
    with contextlib.suppress(BrokenPipeError):
        _serve(*_take_pipes())
    os._exit(0)  # A library's threads or exit handlers must not keep the process alive.

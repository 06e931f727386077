"""``--in-process``: stands in for the pool, so that a debugger can reach a library or a case."""

import contextlib
import gc
import os
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from xcompat.paths import cache_dir
from xcompat.runner.environment import environment
from xcompat.runner.pool import Job
from xcompat.runner.protocol import Beat, Phase, Ready, Refusal, Settings, Task
from xcompat.targets import TargetName

if TYPE_CHECKING:
    from xcompat.runner.host import Host


class InProcess:
    """Runs one target here, with no time-out. A library that crashes ends the run."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._restore = contextlib.ExitStack()
        self._beat = Beat(Phase.OURS, 0, 0, 0.0)
        self._host: Host | None = None

    def close(self) -> None:
        self._restore.close()

    def _mark(self, phase: Phase, seconds: float, first: int, last: int) -> None:
        self._beat = Beat(phase, first, last, 0.0)

    def _enter(self, target: TargetName) -> None:
        """Become like a worker, until `close`."""
        variables, before = environment(target, cache_dir()), dict(os.environ)
        del variables["TMPDIR"]
        self._restore.callback(os.environ.update, before)
        self._restore.callback(os.environ.clear)
        os.environ.clear()
        os.environ.update(variables)
        sys.path.append(str(Path.cwd()))
        self._restore.callback(sys.path.remove, str(Path.cwd()))
        self._restore.enter_context(warnings.catch_warnings())
        import numpy as np

        self._restore.enter_context(np.errstate())
        gc.enable()

    def open(self, targets: list[TargetName], *, spares: bool = False) -> None:
        [self._target] = targets
        self._enter(self._target)

    def handshakes(self) -> dict[TargetName, Ready | Refusal]:
        from xcompat.runner.host import Host, refusal

        try:
            self._host = Host(self._target, self._settings, self._mark, interactive=True)
        except Exception as error:
            if self._settings.verbose:
                traceback.print_exc()
            return {self._target: refusal(self._target, error)}
        return {self._target: self._host.load_cases()}

    def run(
        self, tasks: list[tuple[TargetName, Task]], *, stop: Callable[[], bool]
    ) -> Iterator[Job]:
        from xcompat.runner.executor import WorkerUnusable

        assert self._host is not None
        for _, task in tasks:
            job, finished = Job(task), False
            while not finished:
                if stop():
                    return
                try:
                    for progress in self._host.run(task):
                        job.add(progress)
                    finished = True
                except WorkerUnusable as unusable:
                    finished = not job.interrupted(self._beat, unusable.failure)
            yield job

"""Starts, watches and ends one worker process."""

import contextlib
import os
import queue
import signal
import subprocess
import sys
import threading
from pathlib import Path

import msgspec
import psutil

from xcompat.paths import PACKAGE
from xcompat.runner.environment import environment
from xcompat.runner.protocol import (
    OUR_LIMIT,
    Heartbeat,
    Message,
    Phase,
    Settings,
    Start,
    WorkerFailure,
    receive,
    send,
)
from xcompat.targets import TargetName

# The worker runs this very copy of xcompat. Otherwise it sees the modules that this process sees,
# and then the working folder. Nothing that is imported becomes garbage.
_BOOT = (
    "import gc, sys; gc.disable(); sys.path.insert(0, sys.argv[1]); import xcompat; "
    "sys.path[:] = sys.argv[2:]; from xcompat.runner.worker import main; main()"
)


class Worker:
    """Its messages arrive on ``inbox``, then None when it is gone."""

    def __init__(
        self,
        target: TargetName,
        settings: Settings,
        cache: Path,
        heartbeat: Path,
        fatal_probes: list[int],
        inbox: "queue.SimpleQueue[tuple[Worker, Message | None]]",
    ) -> None:
        self.target = target
        self.ready = False
        self.heartbeat = Heartbeat(heartbeat, create=True)
        self.heartbeat.mark(Phase.OURS, OUR_LIMIT)
        #: Why the run ended this worker, if it did.
        self._failure: WorkerFailure | None = None
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOT, str(PACKAGE.parent), *sys.path, str(Path.cwd())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if settings.verbose else subprocess.DEVNULL,
            env=environment(target, cache),
            start_new_session=True,
        )
        self._watched = psutil.Process(self._process.pid)
        self.send(Start(str(target), settings, str(heartbeat), fatal_probes))
        threading.Thread(target=self._listen, args=(inbox,), daemon=True).start()

    def _listen(self, inbox: "queue.SimpleQueue[tuple[Worker, Message | None]]") -> None:
        assert self._process.stdout is not None
        with self._process.stdout as pipe, contextlib.suppress(OSError, msgspec.DecodeError):
            while message := receive(pipe, Message):
                inbox.put((self, message))
        inbox.put((self, None))

    def send(self, message: msgspec.Struct) -> None:
        assert self._process.stdin is not None
        with contextlib.suppress(OSError):  # The listener reports a worker that is gone.
            send(self._process.stdin, message)

    def memory(self) -> int:
        try:
            return int(self._watched.memory_info().rss)
        except psutil.Error:
            return 0

    def kill(self, failure: WorkerFailure | None = None) -> None:
        """End the worker and whatever it has started, such as a compiler."""
        self._failure = self._failure or failure
        with contextlib.suppress(psutil.Error, OSError):
            if sys.platform == "win32":
                for child in self._watched.children(recursive=True):
                    child.kill()
            elif self._process.returncode is None:
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()

    def close(self) -> WorkerFailure:
        """End the worker if need be, and say how it ended."""
        self.kill()
        status = self._process.wait()
        assert self._process.stdin is not None
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        self.heartbeat.close()
        if self._failure:
            return self._failure
        if status < 0 and -status in set(signal.Signals):
            name = signal.Signals(-status).name
            return WorkerFailure("crash", f"crashes ({name})", f"the process was killed by {name}")
        return WorkerFailure(
            "crash", "exits the process", f"the process exited with status {status}"
        )

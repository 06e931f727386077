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

from xcompat.runner.protocol import (
    OUR_LIMIT,
    Death,
    Heartbeat,
    Message,
    Phase,
    Settings,
    Start,
    receive,
    send,
)
from xcompat.targets import TargetName

# The worker sees the modules that this process sees. Nothing that is imported becomes garbage.
_BOOT = (
    "import gc, sys; gc.disable(); sys.path[:] = sys.argv[1:]; "
    "from xcompat.runner.worker import main; main()"
)
_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
#: With these set, torch.compile would run eagerly or hide a compiler's failure.
_REMOVED = ("TORCHDYNAMO_DISABLE", "TORCH_COMPILE_DISABLE", "TORCHDYNAMO_SUPPRESS_ERRORS")


def environment(target: TargetName, cache: Path) -> dict[str, str]:
    """A worker's environment. None of it changes what a library computes."""
    inherited = {name: value for name, value in os.environ.items() if name not in _REMOVED}
    return {
        **dict.fromkeys(_THREADS, "1"),
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
        "TORCHINDUCTOR_COMPILE_THREADS": "1",
        **inherited,
        "JAX_PLATFORMS": "cuda,cpu" if target.on_gpu else "cpu",
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
        "JAX_PERSISTENT_CACHE_MIN_ENTRY_SIZE_BYTES": "-1",
        "XCOMPAT_CACHE_DIR": str(cache),
        "JAX_COMPILATION_CACHE_DIR": str(cache / "jax"),
        "TORCHINDUCTOR_CACHE_DIR": str(cache / "inductor"),
        "TRITON_CACHE_DIR": str(cache / "triton"),
        "CUPY_CACHE_DIR": str(cache / "cupy"),
        "CUDA_CACHE_PATH": str(cache / "cuda"),
        "NUMBA_CACHE_DIR": str(cache / "numba"),
        # Inductor keeps its precompiled headers in the temporary folder, whatever it is told.
        "TMPDIR": str(cache / "tmp"),
    }


class Worker:
    """Its messages arrive on ``inbox``, then None when it is gone."""

    def __init__(
        self,
        target: TargetName,
        settings: Settings,
        cache: Path,
        heartbeat: Path,
        deadly_probes: list[int],
        inbox: "queue.SimpleQueue[tuple[Worker, Message | None]]",
    ) -> None:
        self.target = target
        self.ready = False
        self.heartbeat = Heartbeat(heartbeat, create=True)
        self.heartbeat.mark(Phase.OURS, OUR_LIMIT)
        #: Why the run ended this worker, if it did.
        self.death: Death | None = None
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOT, *sys.path, str(Path.cwd())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment(target, cache),
            start_new_session=True,
        )
        self._watched = psutil.Process(self._process.pid)
        self.send(Start(str(target), settings, str(heartbeat), deadly_probes))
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

    def kill(self) -> None:
        """End the worker and whatever it has started, such as a compiler."""
        with contextlib.suppress(psutil.Error, OSError):
            if sys.platform == "win32":
                for child in self._watched.children(recursive=True):
                    child.kill()
            elif self._process.returncode is None:
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()

    def close(self) -> Death:
        """End the worker if need be, and say how it ended."""
        self.kill()
        status = self._process.wait()
        assert self._process.stdin is not None
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        self.heartbeat.close()
        if self.death:
            return self.death
        if status < 0 and -status in set(signal.Signals):
            name = signal.Signals(-status).name
            return Death("crash", f"crashes ({name})", f"the process was killed by {name}")
        return Death("crash", "exits the process", f"the process exited with status {status}")

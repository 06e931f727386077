"""Runs a command on a given number of cores, and measures it."""

import contextlib
import os
import resource
import subprocess
import sys
import threading
import time
from typing import NamedTuple

import psutil

CORES = psutil.Process().cpu_affinity()


class Timing(NamedTuple):
    """Times are in seconds, and memory is the peak in GB."""

    wall: float
    #: Of the command and all that it started.
    processor: float
    main_memory: float
    worker_memory: float
    #: Each line of output, after the time at which it came.
    lines: list[tuple[float, str]]

    def __str__(self):
        return f"{self.wall:.2f} s ({self.processor:.2f} s of processor time)"


def _children_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _memory(processes):
    return max((process.memory_info().rss / 1e9 for process in processes), default=0.0)


def timed(command, *, cores=1, allowed=(0,), cwd=None, **environment):
    """Run a command once. The benchmark ends if its exit status is not among the ``allowed``."""
    start, used = time.perf_counter(), _children_time()
    process = psutil.Popen(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        preexec_fn=lambda: os.sched_setaffinity(0, CORES[:cores]),
    )
    lines, main, worker = [], 0.0, 0.0
    stamped = ((time.perf_counter() - start, line.rstrip()) for line in process.stdout)
    reader = threading.Thread(target=lines.extend, args=[stamped])
    reader.start()
    while reader.is_alive():
        with contextlib.suppress(psutil.Error):
            main, worker = max(main, _memory([process])), max(worker, _memory(process.children()))
        reader.join(0.25)
    status = process.wait()
    wall = time.perf_counter() - start
    if status not in allowed:
        tail = "\n".join(line for _, line in lines[-30:])
        sys.exit(f"{command} ended with status {status}:\n{tail}")
    return Timing(wall, _children_time() - used, main, worker, lines)


def best(times, command, **options):
    """The quickest of several tries."""
    return min(timed(command, **options) for _ in range(times))

"""Prints triage's share of a run's tasks, and the seconds that are the library's own."""

import os
import sys
import time
from collections import Counter
from pathlib import Path

from xcompat.paths import cache_dir, shipped
from xcompat.runner.environment import environment
from xcompat.runner.protocol import Settings, Task
from xcompat.standard.names import LATEST
from xcompat.targets import parse_target


def main():
    target = parse_target(sys.argv[1])
    os.environ |= environment(target, cache_dir())
    start = time.perf_counter()
    from xcompat.adapters import open_adapter

    adapter = open_adapter(target, LATEST)
    spent = Counter(library=time.perf_counter() - start)

    from xcompat.adapters.capabilities import Capabilities
    from xcompat.authoring import registry
    from xcompat.runner.executor import Executor
    from xcompat.runner.plans.planner import Planner
    from xcompat.runner.tasks import TaskRunner
    from xcompat.runner.triage.task import TaskTriage

    def clocked(function, account="library"):
        def call(*arguments):
            start = time.perf_counter()
            try:
                return function(*arguments)
            finally:
                spent[account] += time.perf_counter() - start

        return call

    executor = Executor(adapter, Capabilities(adapter))
    unclocked = executor.function
    executor.function = lambda call: clocked(unclocked(call))
    adapter.upload, adapter.download = clocked(adapter.upload), clocked(adapter.download)
    planner = Planner(registry.load(Path(shipped("cases")))[0], Settings((), LATEST))
    TaskTriage.triggers = clocked(TaskTriage.triggers, "triage")
    for i, entry in enumerate(planner.catalogue()):
        task = Task(str(target), entry.function, entry.dtypes)
        clocked(list, "tasks")(TaskRunner(executor, planner, task, lambda *_: None).run())
        if i % 40 == 39:
            adapter.release()
    print(spent["triage"] / spent["tasks"], spent["library"])


if __name__ == "__main__":
    main()

"""Case files as pytest items: one for each target, function and dtype."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from xcompat.errors import XcompatError
from xcompat.paths import may_hold_cases
from xcompat.runner.options import Options
from xcompat.runner.pool import Job, Pool
from xcompat.runner.protocol import Ready, Refusal, Task
from xcompat.runner.session import usable
from xcompat.scorecard.assemble import assemble
from xcompat.scorecard.gates.text import Baseline, TextBaseline
from xcompat.scorecard.model import Result, Target
from xcompat.targets import TargetName
from xcompat.testing import verdicts

_DECLARES_CASES = re.compile(
    rb"(?s)\bxcompat\.authoring\b.*\b(case|elementwise|function|reduction|\w+_cases)\("
)


#: A case file, a target and a function: what a worker runs in one go.
TaskKey = tuple[Path, TargetName, str]
#: The results of a task, its problems, and the baseline to hold them against.
Finished = tuple[list[Result], list[str], Baseline | None]


class Failed(Exception):
    """Carries the lines of a report, which needs no traceback."""


class ResultItem(pytest.Item):
    """An item that its ``engine`` runs in a worker, and whose results decide it."""

    def __init__(self, *, engine: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.engine = engine

    def runtest(self) -> None:
        results, problems, baseline = self.engine.results(self)
        if lines := problems + verdicts.complaints(results, baseline):
            raise Failed("\n".join(lines))
        if reason := verdicts.expected_failure(results, baseline):
            pytest.xfail(reason)
        if all(result.status == "skipped" for result in results):
            pytest.skip(results[0].reason if results else "no call applies to this target")

    def repr_failure(self, excinfo: Any, style: Any = None) -> Any:
        return (
            str(excinfo.value)
            if isinstance(excinfo.value, Failed)
            else super().repr_failure(excinfo, style)
        )

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class CaseItem(ResultItem):
    def __init__(
        self, *, target: TargetName, function: str, dtypes: list[tuple[str, ...]], **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.dtypes = dtypes
        self.task: TaskKey = (self.path, target, function)


class CaseFile(pytest.File):
    def __init__(self, *, engine: "CaseItems", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.engine = engine

    def collect(self) -> Iterator[CaseItem]:
        try:
            ready = self.engine.ready(self.path.parent)
        except XcompatError as error:
            pytest.exit(f"xcompat: {error}", 2)
        for target, handshake in ready.items():
            if broken := [p for p in handshake.problems if f" {self.path.name}:" in p]:
                raise self.CollectError("\n".join(broken))
            for entry in handshake.catalogue:
                by_first: dict[str, list[tuple[str, ...]]] = defaultdict(list)
                for dtypes in entry.files.get(str(self.path), ()):
                    by_first[dtypes[0] if dtypes else "any"].append(dtypes)
                for first, own in by_first.items():
                    name = f"{entry.function}[{target}-{first}]"
                    yield CaseItem.from_parent(
                        self,
                        name=name,
                        engine=self.engine,
                        target=target,
                        function=entry.function,
                        dtypes=own,
                    )


class CaseItems:
    """Runs the items in the same workers as the command line does, a function at a time."""

    def __init__(
        self, targets: list[TargetName], options: Options, baseline: Baseline | None
    ) -> None:
        self._targets, self._options, self._baseline = targets, options, baseline
        self._pools: dict[Path, Pool] = {}
        self._selected: dict[TaskKey, list[tuple[str, ...]]] = defaultdict(list)
        self._finished: dict[TaskKey, Finished] = {}

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> CaseFile | None:
        if may_hold_cases(file_path) and _DECLARES_CASES.search(file_path.read_bytes()):
            return CaseFile.from_parent(parent, path=file_path, engine=self)
        return None

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            if isinstance(item, CaseItem):
                self._selected[item.task] += item.dtypes

    def pytest_unconfigure(self) -> None:
        for pool in self._pools.values():
            pool.close()

    def ready(self, folder: Path) -> dict[TargetName, Ready]:
        if folder not in self._pools:
            self._pools[folder] = Pool(
                dataclasses.replace(self._options, cases=folder).settings(), 1
            )
            self._pools[folder].open(self._targets)
        handshakes = self._pools[folder].handshakes()
        refused = {target: g for target, g in handshakes.items() if isinstance(g, Refusal)}
        return usable(dict(refused) or handshakes)

    def results(self, item: CaseItem) -> Finished:
        if item.task not in self._finished:
            file, target, function = item.task
            task = Task(str(target), function, self._selected[item.task], file=str(file))
            [job] = self._pools[file.parent].run([(target, task)])
            self._finished[item.task] = (
                job.results + job.transfers,
                list(dict.fromkeys(job.problems)),
                self._baseline_for(job, self.ready(file.parent)[target].target),
            )
        results, problems, baseline = self._finished[item.task]
        return [result for result in results if result.dtypes in item.dtypes], problems, baseline

    def _baseline_for(self, job: Job, target: Target) -> Baseline | None:
        """A fault's bare id means something only beside the faults that were found."""
        baseline = self._baseline
        if not isinstance(baseline, TextBaseline) or all(line.extent for line in baseline.faults):
            return baseline
        results = job.results + job.transfers
        card = assemble(self._options.suite(), [target], results, [], triggers=job.triggers)
        return baseline.with_faults(card.faults)

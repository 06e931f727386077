"""Files of ``@example`` functions as pytest items: one for each example, dtype and target."""

import ast
import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from xcompat.errors import XcompatError
from xcompat.runner.checking.examples import MARKS
from xcompat.runner.checking.messages import Trial
from xcompat.runner.checking.session import Checker
from xcompat.runner.options import Options
from xcompat.runner.protocol import Refusal
from xcompat.scorecard.gates.text import Baseline, TextBaseline
from xcompat.targets import TargetName
from xcompat.testing.items import Finished, ResultItem


def _has_examples(file: Path) -> bool:
    """Whether a file imports ``example``, or its module and uses it. Nothing is run to find out."""
    source = file.read_bytes()
    if b"xcompat" not in source or b"example" not in source:
        return False
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except SyntaxError:
        return b"xcompat.testing" in source  # Its collection says what is wrong.
    imports = (n for n in nodes if isinstance(n, ast.ImportFrom) and n.module == "xcompat.testing")
    attributes = (ast.unparse(n) for n in nodes if isinstance(n, ast.Attribute))
    return any(alias.name == "example" for n in imports for alias in n.names) or any(
        name.endswith("testing.example") for name in attributes
    )


class ExampleItem(ResultItem):
    def __init__(self, *, target: TargetName, trial: Trial, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.target, self.trial = target, trial


class ExampleFile(pytest.File):
    def __init__(self, *, engine: "ExampleItems", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.engine = engine

    def collect(self) -> Iterator[ExampleItem]:
        try:
            with contextlib.closing(Checker(self.path, [], self.engine.options)) as checker:
                trials = checker.trials()
        except XcompatError as error:
            raise self.CollectError(str(error)) from error
        for target in self.engine.targets:
            for trial in trials:
                name = f"{trial.function}[{target}-{trial.dtype or 'any'}-{trial.topic}]"
                yield ExampleItem.from_parent(
                    self, name=name, engine=self.engine, target=target, trial=trial
                )


class ExampleItems:
    """Runs the items in the same workers as `xcompat check` does, one file at a time."""

    def __init__(
        self, targets: list[TargetName], options: Options, baseline: Baseline | None
    ) -> None:
        self.targets, self.options, self._baseline = targets, options, baseline
        self._checkers: dict[Path, Checker] = {}

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> ExampleFile | None:
        if file_path.suffix == ".py" and _has_examples(file_path):
            return ExampleFile.from_parent(parent, path=file_path, engine=self)
        return None

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, obj: object) -> list[pytest.Item] | None:
        """An example named ``test_...`` is no ordinary test, whose arguments would be fixtures."""
        return [] if any(mark.function is obj for mark in MARKS) else None

    def pytest_unconfigure(self) -> None:
        self._close()

    def _close(self) -> None:
        while self._checkers:
            self._checkers.popitem()[1].close()

    def results(self, item: ExampleItem) -> Finished:
        if item.path not in self._checkers:
            self._close()
            self._checkers[item.path] = Checker(item.path, self.targets, self.options)
        checker = self._checkers[item.path]
        if isinstance(handshake := checker.handshakes()[item.target], Refusal):
            return [], [f"{item.target} cannot run: {handshake.reason}"], None
        judged = checker.judge([item.trial], [item.target])
        baseline = self._baseline
        if isinstance(baseline, TextBaseline):
            baseline = baseline.with_faults(judged.faults)
        return judged.results, judged.problems, baseline

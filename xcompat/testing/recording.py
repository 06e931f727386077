"""``pytest --xcompat-record``."""

from pathlib import Path
from typing import Any

import msgspec
import pytest

from xcompat.errors import XcompatError
from xcompat.paths import replace_files
from xcompat.usage import model

_KEY = "xcompat_uses"


class Recording:
    def __init__(self, path: Path) -> None:
        from xcompat.usage.recorder import Recorder

        if path.suffix != ".json":
            raise XcompatError(f"the name of a recording has to end in .json, unlike {path}")
        if path.exists():
            model.read(path)  # Only an earlier recording may be overwritten.
        self._name, self._path = path, path.resolve()
        self._ran_a_test = False
        self._interrupted = False
        self._summary = ""
        self._of_workers: list[model.Usage] = []
        self._recorder = Recorder()
        self._recorder.start()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" and not report.skipped:
            self._ran_a_test = True

    def pytest_keyboard_interrupt(self) -> None:
        """Called for ``pytest.exit`` too, whatever exit status that asks for."""
        self._interrupted = True

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        """Under pytest-xdist, take over what a worker has seen. One that crashed has lost it."""
        if error:
            self._interrupted = True
        if seen := getattr(node, "workeroutput", {}).get(_KEY):
            self._of_workers.append(msgspec.json.decode(seen, type=model.Usage))

    def _why_not_written(self, session: pytest.Session, exitstatus: int, usage: model.Usage) -> str:
        if not self._ran_a_test:
            return "no test ran"
        stopped = self._interrupted or session.shouldfail or session.shouldstop
        if stopped or exitstatus not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
            return "the run was stopped early"
        return "" if usage.uses else "no test ran on array-api-strict"

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        self._recorder.stop()
        try:
            usage = model.combined([self._recorder.usage(), *self._of_workers])
        except XcompatError as error:
            self._summary = f"xcompat did not write {self._name}: {error}"
            return
        if hasattr(session.config, "workeroutput"):
            session.config.workeroutput[_KEY] = msgspec.json.encode(usage)
        elif reason := self._why_not_written(session, exitstatus, usage):
            self._summary = f"xcompat did not write {self._name}: {reason}"
        else:
            replace_files({self._path: msgspec.json.encode(usage, order="deterministic")})
            count = len({use.function for use in usage.uses} - {model.TO_NUMPY})
            self._summary = (
                f"xcompat recorded {count} names of the standard; run: xcompat advise {self._name}"
            )

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        terminalreporter.write_line(self._summary)

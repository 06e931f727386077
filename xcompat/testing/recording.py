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
        self._name, self._path = path, path.absolute()
        self._recorder = Recorder()
        self._recorder.start()

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """Under pytest-xdist, take over what a worker has seen."""
        seen = getattr(node, "workeroutput", {}).get(_KEY, b"[]")
        self._recorder.uses.update(msgspec.json.decode(seen, type=list[model.Use]))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self._recorder.stop()
        uses = sorted(self._recorder.uses)
        if hasattr(session.config, "workeroutput"):
            session.config.workeroutput[_KEY] = msgspec.json.encode(uses)
        else:
            replace_files({self._path: msgspec.json.encode(model.Usage(1, True, uses))})

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        names = {use.function for use in self._recorder.uses}
        advice = f"run: xcompat advise {self._name}" if names else "no test ran on array-api-strict"
        terminalreporter.write_line(
            f"xcompat recorded {len(names)} names of the standard; {advice}"
        )

"""A record of finished tasks, from which an interrupted run can go on."""

import contextlib
from pathlib import Path

import msgspec
from msgspec import Struct

from xcompat.errors import XcompatError
from xcompat.scorecard.files import read_limited
from xcompat.scorecard.model import Result, Suite, Trigger

NAME = ".xcompat-journal"
_MARK = b'{"xcompat_journal":'


class Header(Struct):
    """What has to be the same for a run to be resumed."""

    xcompat_journal: int
    suite: Suite
    selection: str
    versions: dict[str, dict[str, str]]
    settings: dict[str, dict[str, str]] = {}
    #: For each target, a digest of its library's files.
    files: dict[str, str] = {}


class Finished(Struct):
    target: str
    function: str
    results: list[Result]
    transfers: list[Result]
    problems: list[str]
    gave_up: str
    triggers: list[Trigger] = []


def _difference(old: Header, new: Header) -> str:
    if old.suite != new.suite:
        return old.suite.difference(new.suite)
    if old.selection != new.selection:
        return "the functions, dtypes, skips, shard or time-out differ"
    for target, versions in new.versions.items():
        for package, version in versions.items():
            if (was := old.versions.get(target, versions).get(package)) != version:
                return f"{package} was {was} and is now {version}"
        if old.files.get(target, new.files[target]) != new.files[target]:
            return f"the files of {target} have changed"
        if old.settings.get(target, new.settings[target]) != new.settings[target]:
            return f"the settings of {target} have changed"
    return ""


class Journal:
    def __init__(self, folder: Path, header: Header, *, resume: bool) -> None:
        self._path = folder / NAME
        self.finished: list[Finished] = []
        if self._path.exists() or self._path.is_symlink():
            with self._path.open("rb") as file:
                if not _MARK.startswith(file.read(len(_MARK))):
                    raise XcompatError(f"{self._path} is not xcompat's; choose another --out")
            if resume:
                self._read(header)
        folder.mkdir(parents=True, exist_ok=True)
        self._path.unlink(missing_ok=True)
        self._file = self._path.open("wb", buffering=0)
        self.add(header)
        for task in self.finished:
            self.add(task)

    def _read(self, header: Header) -> None:
        """Take every whole line; a run that was killed may have left half of one."""
        first, *lines = read_limited(self._path).split(b"\n")
        with contextlib.suppress(msgspec.DecodeError, RecursionError):
            if change := _difference(msgspec.json.decode(first, type=Header), header):
                raise XcompatError(f"cannot resume: {change}; run again without --resume")
            for line in lines:
                task = msgspec.json.decode(line, type=Finished)
                if task.target in header.versions:
                    self.finished.append(task)

    def add(self, line: Header | Finished) -> None:
        self._file.write(msgspec.json.encode(line) + b"\n")

    def close(self) -> None:
        self._file.close()


def discard(folder: Path) -> None:
    (folder / NAME).unlink(missing_ok=True)

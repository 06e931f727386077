"""What a user asks of a run: read from text, checked, and written back as a command."""

import fnmatch
import hashlib
import os
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from xcompat import __version__
from xcompat.errors import XcompatError, unknown
from xcompat.paths import PACKAGE, case_files, shipped
from xcompat.runner.protocol import Entry, Settings
from xcompat.scorecard.model import MAX_SHARDS, Suite
from xcompat.standard import names
from xcompat.standard.dtypes import parse_dtype

DEFAULT_TIMEOUT = 30.0
#: The parts of xcompat that decide, with the case files, what is checked and what passes.
_JUDGING = ("standard", "inputs", "reference", "judge", "authoring")


def _parse_shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]) <= MAX_SHARDS:
        raise XcompatError(f"bad shard {text!r}; write I/N with 1 <= I <= N <= {MAX_SHARDS}")
    return int(found[1]), int(found[2])


def items(texts: str | Iterable[str]) -> list[str]:
    """The words of a repeated option, each of which may be a list with commas."""
    texts = [texts] if isinstance(texts, str) else texts
    return list(dict.fromkeys(w.strip() for text in texts for w in text.split(",") if w.strip()))


def _digest(files: Iterable[Path]) -> bytes:
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.name.encode() + b"\0".join(file.read_bytes().splitlines()))
    return digest.digest()


@dataclass
class Options:
    functions: list[str] = field(default_factory=list)
    dtypes: list[str] = field(default_factory=list)
    api_version: str = names.LATEST
    cases: Path | None = None
    timeout: float = DEFAULT_TIMEOUT
    seed: int = 0
    deep: bool = False
    shard: tuple[int, int] | None = None

    @classmethod
    def parse(
        cls,
        functions: str | Iterable[str] | None = None,
        dtypes: str | Iterable[str] | None = None,
        api_version: str | None = None,
        cases: str | os.PathLike[str] | None = None,
        timeout: float | None = None,
        seed: int = 0,
        deep: bool = False,
        shard: str | None = None,
    ) -> "Options":
        """Options as a user gives them. None stands for the default."""
        timeout = DEFAULT_TIMEOUT if timeout is None else timeout
        if not 0 < timeout <= 86400:
            raise XcompatError(f"bad time-out {timeout}; give seconds, above 0 and up to a day")
        if not 0 <= seed < 2**53:
            raise XcompatError(f"bad seed {seed}; give a whole number from 0 to 2**53 - 1")
        folder = None if cases is None else Path(cases)
        if folder and not (folder.exists() and case_files(folder)):
            raise XcompatError(f"no case files (*.py) in {folder}")
        return cls(
            items(functions or ()),
            list(dict.fromkeys(map(parse_dtype, items(dtypes or ())))),
            names.parse_version(names.LATEST if api_version is None else api_version),
            folder,
            timeout,
            seed,
            deep,
            None if shard is None else _parse_shard(shard),
        )

    @property
    def folder(self) -> Path:
        return (self.cases or shipped("cases")).absolute()

    def settings(self) -> Settings:
        return Settings(str(self.folder), self.api_version, self.seed, self.deep, self.timeout)

    def suite(self) -> Suite:
        cases = _digest(case_files(self.folder))
        judging = _digest(f for part in _JUDGING for f in case_files(PACKAGE / part))
        built_in = not self.cases or cases == _digest(case_files(shipped("cases")))
        digest = hashlib.sha256(cases + judging).hexdigest()[:16]
        return Suite(__version__, digest, self.api_version, self.seed, self.deep, built_in)

    def select(self, catalogue: list[Entry]) -> list[Entry]:
        """The functions and dtypes to run."""
        known = [entry.function for entry in catalogue]
        wanted = set() if self.functions else set(known)
        for pattern in self.functions:
            glob = pattern.removeprefix("xp.")
            found = [name for name in known if fnmatch.fnmatchcase(name.lower(), glob.lower())]
            if not found and names.since(glob) > self.api_version:
                raise XcompatError(f"{glob} is not in version {self.api_version} of the standard")
            if not found:
                raise unknown("function", pattern, known)
            wanted.update(found)
        chosen = []
        for entry in catalogue:
            dtypes = [d for d in entry.dtypes if not self.dtypes or set(d) & set(self.dtypes)]
            if entry.function in wanted and dtypes:
                chosen.append(Entry(entry.function, dtypes, entry.files))
        if not chosen:
            raise XcompatError("no case matches the chosen functions and dtypes")
        return chosen[self.shard[0] - 1 :: self.shard[1]] if self.shard else chosen

    def command(self, target: str) -> str:
        """The command that repeats the run. It names no folder but the cases' own."""
        words = ["xcompat", "run", target, "--api-version", self.api_version]
        words += ["--seed", str(self.seed), *["--deep"] * self.deep]
        words += [word for name in self.functions for word in ("-k", name)]
        words += [word for name in self.dtypes for word in ("--dtype", name)]
        words += ["--cases", self.folder.name] if self.cases else []
        words += ["--timeout", f"{self.timeout:g}"] if self.timeout != DEFAULT_TIMEOUT else []
        words += ["--shard", "{}/{}".format(*self.shard)] if self.shard else []
        return shlex.join(words)

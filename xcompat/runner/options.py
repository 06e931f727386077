"""What a user asks of a run: read from text, checked, and written back as a command."""

import fnmatch
import hashlib
import numbers
import os
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from xcompat import __version__
from xcompat.errors import XcompatError, unknown
from xcompat.paths import case_files, shipped
from xcompat.runner import digests
from xcompat.runner.protocol import Entry, Settings
from xcompat.scorecard.exclusions import DATA_DEPENDENT_SHAPES, exclusions, parse_exclusion
from xcompat.scorecard.model import MAX_SHARDS, REVISION, Suite
from xcompat.standard import names
from xcompat.standard.dtypes import ALL, parse_dtype

DEFAULT_TIMEOUT = 30.0
MAX_JOBS = 1024

PathLike = str | os.PathLike[str]


def require_type(name: str, value: Any, kind: Any, wanted: str) -> None:
    """Refuse an argument of the wrong type. To Python a bool is a number, but not here."""
    if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
        raise XcompatError(f"bad {name} {value!r}; give {wanted}")


def _number(name: str, value: Any, kind: type, low: float, high: float, wanted: str) -> Any:
    require_type(name, value, kind, wanted)
    if not low <= value <= high:
        raise XcompatError(f"bad {name} {value!r}; give {wanted}")
    return int(value) if kind is numbers.Integral else float(value)


def _parse_shard(text: str) -> tuple[int, int]:
    require_type("shard", text, str, 'text such as "1/4"')
    found = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]) <= MAX_SHARDS:
        raise XcompatError(f"bad shard {text!r}; write I/N with 1 <= I <= N <= {MAX_SHARDS}")
    return int(found[1]), int(found[2])


def _parse_folder(path: PathLike) -> Path:
    require_type("folder of cases", path, str | os.PathLike, "a path")
    folder = Path(path)
    if not (folder.exists() and case_files(folder)):
        raise XcompatError(f"no case files (*.py) in {folder}")
    return folder


def _several(name: str, values: Any, kind: Any) -> list[Any]:
    """One value, or any number of them, as a list."""
    if values is None or isinstance(values, kind):
        return [] if values is None else [values]
    require_type(name, values, Iterable, "one, or a list of them")
    return list(values)


def items(texts: str | Iterable[str] | None, name: str = "name") -> list[str]:
    """The words of a repeated option, each of which may be a list with commas."""
    words: list[str] = []
    for text in _several(name, texts, str):
        require_type(name, text, str, "it as text")
        words += filter(None, map(str.strip, text.split(",")))
    return list(dict.fromkeys(words))


def _read_skips(path: PathLike) -> list[str]:
    """One thing to leave out on each line, with comments."""
    require_type("file of skips", path, str | os.PathLike, "a path")
    try:
        lines = Path(path).read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise XcompatError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise XcompatError(f"cannot read {path}: {error.strerror}") from error
    found: list[str] = []
    for number, line in enumerate(lines, 1):
        try:
            found += map(parse_exclusion, items(line.partition("#")[0]))
        except XcompatError as error:
            raise XcompatError(f"{path}, line {number}: {error}") from error
    return found


def _parse_skips(texts: Any, files: Any) -> list[str]:
    found = [*map(parse_exclusion, items(texts, "skip"))]
    for path in _several("skips_file", files, str | os.PathLike):
        found += _read_skips(path)
    return list(dict.fromkeys(found))


@dataclass
class Options:
    functions: list[str] = field(default_factory=list)
    dtypes: list[str] = field(default_factory=list)
    skips: list[str] = field(default_factory=list)
    api_version: str = names.LATEST
    cases: Path | None = None
    add_cases: list[Path] = field(default_factory=list)
    timeout: float = DEFAULT_TIMEOUT
    seed: int = 0
    deep: bool = False
    shard: tuple[int, int] | None = None
    #: Whether it is a search, and how many programs that is to make.
    search: bool = False
    programs: int | None = None
    # These change how a run is made, and no verdict.
    jobs: int | None = None
    minutes: float | None = None
    verbose: bool = False
    in_process: bool = False

    @classmethod
    def parse(
        cls,
        *,
        functions: str | Iterable[str] | None = None,
        dtypes: str | Iterable[str] | None = None,
        skip: str | Iterable[str] | None = None,
        skips_file: PathLike | Iterable[PathLike] | None = None,
        api_version: str | None = None,
        cases: PathLike | None = None,
        add_cases: PathLike | Iterable[PathLike] | None = None,
        timeout: float | None = None,
        seed: int = 0,
        deep: bool = False,
        shard: str | None = None,
        jobs: int | None = None,
        minutes: float | None = None,
        verbose: bool = False,
        in_process: bool = False,
        search: bool = False,
        programs: int | None = None,
    ) -> "Options":
        """Options as a user gives them. None stands for the default."""
        for name, flag in (("deep", deep), ("verbose", verbose), ("in_process", in_process)):
            require_type(name, flag, bool, "True or False")
        whole, real = numbers.Integral, numbers.Real
        options = cls(
            functions=items(functions, "function"),
            dtypes=list(dict.fromkeys(map(parse_dtype, items(dtypes, "dtype")))),
            skips=_parse_skips(skip, skips_file),
            add_cases=[*map(_parse_folder, _several("add_cases", add_cases, str | os.PathLike))],
            seed=_number("seed", seed, whole, 0, 2**53 - 1, "a whole number from 0 to 2**53 - 1"),
            deep=deep,
            verbose=verbose,
            in_process=in_process,
            search=search,
        )
        if programs is not None:
            wanted = "a whole number from 1 to a billion"
            options.programs = _number("number of programs", programs, whole, 1, 10**9, wanted)
        if api_version is not None:
            require_type("standard version", api_version, str, f'text such as "{names.LATEST}"')
            options.api_version = names.parse_version(api_version)
        if cases is not None:
            options.cases = _parse_folder(cases)
        if timeout is not None:
            wanted = "seconds, above 0 and up to a day"
            options.timeout = _number("time-out", timeout, real, 1e-9, 86400, wanted)
        if shard is not None:
            options.shard = _parse_shard(shard)
        if jobs is not None:
            options.jobs = _number("number of jobs", jobs, whole, 1, MAX_JOBS, f"1 to {MAX_JOBS}")
        if minutes is not None:
            wanted = "minutes, above 0 and up to a year"
            options.minutes = _number("time limit", minutes, real, 1e-9, 525_600, wanted)
        return options

    @property
    def folders(self) -> list[Path]:
        folders = (self.cases or shipped("cases"), *self.add_cases)
        return list(dict.fromkeys(folder.absolute() for folder in folders))

    def settings(self) -> Settings:
        return Settings(
            cases=tuple(map(str, self.folders)),
            api_version=self.api_version,
            seed=self.seed,
            deep=self.deep,
            timeout=self.timeout,
            verbose=self.verbose,
            skips=tuple(self.skips),
        )

    def suite(self) -> Suite:
        cases = digests.of_cases([file for folder in self.folders for file in case_files(folder)])
        own_cases = bool(self.cases or self.add_cases)
        return Suite(
            xcompat=__version__,
            digest=hashlib.sha256(cases + digests.of_xcompat()).hexdigest()[:16],
            api_version=self.api_version,
            seed=self.seed,
            deep=self.deep,
            built_in=not own_cases or cases == digests.of_cases(case_files(shipped("cases"))),
            revision=REVISION,
            search=self.search,
        )

    def _matching(self, pattern: str, known: list[str]) -> list[str]:
        glob = pattern.removeprefix("xp.")
        found = [name for name in known if fnmatch.fnmatchcase(name.lower(), glob.lower())]
        if not found and names.since(glob) > self.api_version:
            raise XcompatError(f"{glob} is not in version {self.api_version} of the standard")
        if not found:
            raise unknown("function", pattern, known)
        return found

    def chosen_functions(self, known: list[str]) -> list[str]:
        wanted = {name for glob in self.functions or ["*"] for name in self._matching(glob, known)}
        excluded = exclusions(*self.skips)
        chosen = [name for name in known if name in wanted and not excluded.of_function(name)]
        if not chosen:
            raise XcompatError("all of the chosen functions are left out")
        return chosen

    def require_dtypes(self) -> None:
        if exclusions(*self.skips).dtypes.issuperset(self.dtypes or ALL):
            raise XcompatError("all of the chosen dtypes are left out")

    def unknown_skips(self, known: list[str]) -> list[XcompatError]:
        """An error for each function to leave out that is neither known nor in the standard."""
        excluded, functions = exclusions(*self.skips), [*dict.fromkeys([*known, *names.SECTION])]
        globs = [*excluded.functions, *(pattern.split("/")[1] for pattern in excluded.results)]
        choices = [*functions, *ALL, *names.EXTENSIONS, DATA_DEPENDENT_SHAPES]
        return [
            unknown("function or dtype to leave out", glob, choices)
            for glob in dict.fromkeys(globs)
            if not any(map(exclusions(glob).of_function, functions))
        ]

    def select(self, catalogue: list[Entry]) -> list[Entry]:
        """The functions and dtypes to run."""
        known, excluded = [entry.function for entry in catalogue], exclusions(*self.skips)
        if errors := self.unknown_skips(known):
            raise errors[0]
        self.require_dtypes()
        wanted = set(self.chosen_functions(known))
        chosen = []
        for entry in catalogue:
            dtypes = [d for d in entry.dtypes if not self.dtypes or set(d) & set(self.dtypes)]
            dtypes = [d for d in dtypes if not excluded.of_dtypes(d)]
            if entry.function in wanted and dtypes:
                chosen.append(Entry(entry.function, dtypes, entry.files))
        if not chosen:
            raise XcompatError("no case matches the chosen functions and dtypes")
        return chosen[self.shard[0] - 1 :: self.shard[1]] if self.shard else chosen

    def filters(self) -> list[str]:
        """``-k`` and ``--dtype``, as the words of a command."""
        words = [word for name in self.functions for word in ("-k", name)]
        return words + [word for name in self.dtypes for word in ("--dtype", name)]

    def command(self, target: str) -> str:
        """The command that repeats the run. It names no folder but the cases' own."""
        words = ["xcompat", "search" if self.search else "run", target]
        words += ["--api-version", self.api_version, "--seed", str(self.seed)]
        if self.programs:
            words += ["--programs", str(self.programs)]
        if self.search and self.minutes:
            words += ["--minutes", f"{self.minutes:g}"]
        if self.deep:
            words.append("--deep")
        words += self.filters()
        words += [word for name in self.skips for word in ("--skip", name)]
        if self.cases:
            words += ["--cases", self.cases.resolve().name]
        words += [word for path in self.add_cases for word in ("--add-cases", path.resolve().name)]
        if self.timeout != DEFAULT_TIMEOUT:
            words += ["--timeout", f"{self.timeout:g}"]
        if self.shard:
            words += ["--shard", "{}/{}".format(*self.shard)]
        return shlex.join(words)

"""The Python API: run cases, load a scorecard, and ask it questions. See docs/python.md."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from xcompat.errors import XcompatError, unknown
from xcompat.runner import session
from xcompat.runner.options import DEFAULT_TIMEOUT, Options, items
from xcompat.scorecard import files
from xcompat.scorecard.model import LEVELS, Level, Result, Scorecard
from xcompat.standard.dtypes import parse_dtype
from xcompat.standard.names import LATEST
from xcompat.targets import parse_target


def run(
    targets: str | Iterable[str] = (),
    *,
    functions: str | Iterable[str] = (),
    dtypes: str | Iterable[str] = (),
    api_version: str = LATEST,
    cases: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    deep: bool = False,
    shard: str | None = None,
) -> Scorecard:
    """Run the cases, as ``xcompat run`` does, and return the scorecard. Writes no report."""
    options = Options.parse(functions, dtypes, api_version, cases, timeout, seed, deep, shard)
    return session.run([*map(parse_target, items(targets))], options, jobs=jobs)


def load(path: str | os.PathLike[str] | None = None) -> Scorecard:
    """Read a scorecard; with no path, the published ones that ship with xcompat."""
    return files.published() if path is None else files.load(Path(path))


def save(card: Scorecard, folder: str | os.PathLike[str]) -> None:
    """Write ``scorecard.json`` and every report into a folder."""
    from xcompat.reports.folder import write

    write(card, Path(folder))


class Support(NamedTuple):
    """Whether something works. It is true only if some result passed and none failed."""

    passed: list[Result]
    failed: list[Result]
    skipped: list[Result]

    def __bool__(self) -> bool:
        return bool(self.passed) and not self.failed


def works(
    card: Scorecard, function: str, dtype: str | None, target: str, *, level: Level | None = None
) -> Support:
    """Does ``function`` work in ``dtype`` (None for all) on ``target``?

    Results count up to ``level``. By default that is ``must``, or ``extra`` for a function or
    dtype outside the standard. Results for a mix of dtypes count only if ``dtype`` is None.
    """
    name = str(parse_target(target))
    ran = [t.name for t in card.targets if not t.unavailable]
    if name not in ran:
        raise unknown("target in this scorecard", name, ran)
    own = [r for r in card.results if r.function == function and r.target == name]
    if not own:
        raise unknown("function", function, {r.function for r in card.results})
    if dtype is not None and any(r.dtypes for r in own):
        wanted = {parse_dtype(dtype)}
        if not (own := [r for r in own if set(r.dtypes) == wanted]):
            raise XcompatError(f"the scorecard has no result for {function} in {dtype}")
    highest = LEVELS.index(level) if level else min(LEVELS.index(r.level) for r in own)
    own = [r for r in own if LEVELS.index(r.level) <= highest]
    return Support(
        [r for r in own if r.status == "pass"],
        [r for r in own if r.failed],
        [r for r in own if r.status == "skipped"],
    )

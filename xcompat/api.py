"""The Python API: run cases, load a scorecard, and ask it questions. See docs/python.md."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from xcompat.errors import XcompatError, unknown
from xcompat.runner import search_session, session
from xcompat.runner.checking import session as check_session
from xcompat.runner.options import DEFAULT_TIMEOUT, Options, PathLike, items, require_type
from xcompat.scorecard import files
from xcompat.scorecard.model import LEVELS, Level, Result, Scorecard
from xcompat.standard.dtypes import parse_dtype
from xcompat.standard.names import LATEST
from xcompat.targets import parse_target


def _path(name: str, path: PathLike) -> Path:
    require_type(name, path, str | os.PathLike, "a path")
    return Path(path)


def _require_card(card: Scorecard) -> None:
    if not isinstance(card, Scorecard):
        raise XcompatError(f"bad scorecard, a {type(card).__name__}; give what run or load returns")


def run(
    targets: str | Iterable[str] = (),
    *,
    functions: str | Iterable[str] = (),
    dtypes: str | Iterable[str] = (),
    skip: str | Iterable[str] = (),
    skips_file: PathLike | Iterable[PathLike] = (),
    api_version: str = LATEST,
    cases: PathLike | None = None,
    add_cases: PathLike | Iterable[PathLike] = (),
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    deep: bool = False,
    shard: str | None = None,
    minutes: float | None = None,
    verbose: bool = False,
    in_process: bool = False,
) -> Scorecard:
    """Run the cases, as ``xcompat run`` does, but write no report.

    Parameters
    ----------
    targets : str or list of str
        Such as ``"torch:cpu:inductor"``. By default, each installed built-in library.
    functions, dtypes : str or list of str
        Only these, as with ``-k`` and ``--dtype``.
    skip, skips_file : str, path or list
        What to leave out, as with ``--skip`` and ``--skips-file``.
    api_version, cases, add_cases, jobs, timeout, seed, deep, shard, minutes, verbose, in_process
        As the options of the same names.

    Returns
    -------
    Scorecard

    Raises
    ------
    XcompatError
        For a wrong argument, or if no target can run.

    Examples
    --------
    >>> card = xcompat.run("numpy", functions="take")
    >>> card.targets[0].scores["must"].percent
    100.0
    """
    options = Options.parse(
        functions=functions,
        dtypes=dtypes,
        skip=skip,
        skips_file=skips_file,
        api_version=api_version,
        cases=cases,
        add_cases=add_cases,
        timeout=timeout,
        seed=seed,
        deep=deep,
        shard=shard,
        jobs=jobs,
        minutes=minutes,
        verbose=verbose,
        in_process=in_process,
    )
    return session.run([*map(parse_target, items(targets, "target"))], options).card


def search(
    targets: str | Iterable[str],
    *,
    minutes: float | None = None,
    programs: int | None = None,
    seed: int = 0,
    functions: str | Iterable[str] = (),
    dtypes: str | Iterable[str] = (),
    skip: str | Iterable[str] = (),
    skips_file: PathLike | Iterable[PathLike] = (),
    api_version: str = LATEST,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    shard: str | None = None,
    verbose: bool = False,
) -> Scorecard:
    """Search for faults, as ``xcompat search`` does, but write no report.

    The parameters are the options of the same names, and ``functions`` is ``-k``. Ctrl-C ends the
    search, which then returns what it has found.

    Examples
    --------
    >>> card = xcompat.search("numpy", functions="take", programs=100)
    >>> [fault.title for fault in card.faults]
    []
    """
    options = Options.parse(
        search=True,
        minutes=minutes,
        programs=programs,
        seed=seed,
        functions=functions,
        dtypes=dtypes,
        skip=skip,
        skips_file=skips_file,
        api_version=api_version,
        jobs=jobs,
        timeout=timeout,
        shard=shard,
        verbose=verbose,
    )
    return search_session.search([*map(parse_target, items(targets, "target"))], options).card


def check(
    file: PathLike,
    targets: str | Iterable[str] = (),
    *,
    functions: str | Iterable[str] = (),
    dtypes: str | Iterable[str] = (),
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    verbose: bool = False,
) -> Scorecard:
    """Run a file's examples on each target, as ``xcompat check`` does, but write no report.

    Parameters
    ----------
    file : path
        A Python file with functions marked ``@example(...)``.
    targets : str or list of str
        By default, each installed built-in library.
    functions, dtypes, jobs, timeout, verbose
        As ``-k``, ``--dtype`` and the options of the same names.

    Returns
    -------
    Scorecard
        An example that fails on NumPy is among its ``problems``.

    Raises
    ------
    XcompatError
        For a wrong argument, a file that cannot be imported, or if no target can run.

    Examples
    --------
    >>> card = xcompat.check("examples.py", ["torch", "jax:cpu:jit"])
    >>> bool(xcompat.works(card, "softmax", None, "torch"))
    True
    """
    options = Options.parse(
        functions=functions, dtypes=dtypes, jobs=jobs, timeout=timeout, verbose=verbose
    )
    named = [*map(parse_target, items(targets, "target"))]
    return check_session.check(_path("file", file), named, options)


def load(path: PathLike | None = None) -> Scorecard:
    """Read a scorecard.

    Parameters
    ----------
    path : path, optional
        The file, plain or gzipped, or its folder. By default, the published scorecards.

    Examples
    --------
    >>> card = xcompat.load("xcompat-out")
    """
    return files.published() if path is None else files.load(_path("path", path))


def save(card: Scorecard, folder: PathLike) -> None:
    """Write ``scorecard.json`` and every report into a folder.

    Examples
    --------
    >>> xcompat.save(xcompat.run("numpy"), "out")
    """
    from xcompat.reports.analysis import Analysis
    from xcompat.reports.folder import write

    _require_card(card)
    write(Analysis(card), _path("folder", folder))


class Support(NamedTuple):
    """Whether something works. It is true only if some result passed and none failed."""

    passed: list[Result]
    failed: list[Result]
    skipped: list[Result]

    def __bool__(self) -> bool:
        unjudged = any(result.skip == "unjudged" for result in self.skipped)
        return bool(self.passed) and not self.failed and not unjudged


def works(
    card: Scorecard, function: str, dtype: str | None, target: str, *, level: Level | None = None
) -> Support:
    """Say whether a function works in a dtype on a target.

    Parameters
    ----------
    card : Scorecard
    function : str
    dtype : str or None
        None stands for all, and only then do results for a mix of dtypes count.
    target : str
    level : {"must", "should", "extra"}, optional
        Results count up to this level. By default that is ``must``, or ``extra`` for a function
        or dtype outside the standard.

    Examples
    --------
    >>> bool(xcompat.works(xcompat.load(), "take", "uint16", "numpy"))
    True
    """
    _require_card(card)
    for what, text in (("function", function), ("dtype", dtype or ""), ("target", target)):
        require_type(what, text, str, "its name")
    if level is not None and level not in LEVELS:
        raise unknown("level", str(level), LEVELS)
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
        passed=[r for r in own if r.status == "pass"],
        failed=[r for r in own if r.failed],
        skipped=[r for r in own if r.status == "skipped"],
    )

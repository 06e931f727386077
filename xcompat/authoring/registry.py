"""Declares cases and loads the files that hold them."""

import importlib.util
import itertools
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from xcompat.authoring.calls import Call
from xcompat.authoring.context import Context
from xcompat.errors import unknown
from xcompat.paths import case_files
from xcompat.standard import names
from xcompat.standard.dtypes import KINDS, parse_dtype

type Calls = Iterator[Call]

_LEADING_ORDER = ("float32", "int32", "complex64", "bool")


class Case(NamedTuple):
    function: str
    dtypes: tuple[tuple[str, ...], ...]
    body: Callable[[Context], Iterable[Call]]
    since: str
    deep: bool
    cached: bool
    file: Path

    @property
    def leader(self) -> tuple[str, ...]:
        return next(((d,) for d in _LEADING_ORDER if (d,) in self.dtypes), self.dtypes[0])


_declared: list[Case] = []
_numbers = itertools.count()


def parse_dtypes(dtypes: str | Iterable[str | tuple[str, ...]]) -> tuple[tuple[str, ...], ...]:
    """The dtypes of each turn, from a kind, from names, or from tuples of names."""
    chosen = KINDS.get(dtypes, (dtypes,)) if isinstance(dtypes, str) else dtypes
    turns = ((turn,) if isinstance(turn, str) else turn for turn in chosen)
    return tuple(tuple(map(parse_dtype, turn)) for turn in turns)


def case[Body: Callable[[Context], Iterable[Call]]](
    functions: str | Iterable[str],
    dtypes: str | Iterable[str | tuple[str, ...]] = ((),),
    *,
    since: str = names.VERSIONS[0],
    deep: bool = False,
    cached: bool = True,
) -> Callable[[Body], Body]:
    """Declare a generator of calls, to be run once for each function and each of ``dtypes``.

    Parameters
    ----------
    functions : str or list of str
        Names as in a scorecard. A string may hold several, with spaces between them.
    dtypes : str or list
        A kind such as ``"real floating"``, or dtype names, or tuples of them.
    since : str
        The first version of the standard that the case holds for.
    deep : bool
        Whether it runs only under ``--deep``.
    cached : bool
        Whether the calls of a built-in case are kept on disk and shared among targets. Such a case
        cannot see ``dtypes``, ``compiled`` or ``mutable`` of ``t.target``.

    Examples
    --------
    >>> @case("sum", ["int32", "float32"])
    ... def rows(t):
    ...     yield t.call("rows", t.sample((2, 3)), axis=1)
    """
    turns = parse_dtypes(dtypes)
    names.parse_version(since)

    def declare(body: Body) -> Body:
        for function in functions.split() if isinstance(functions, str) else functions:
            if not re.fullmatch(r"[A-Za-z_]\w*(\.\w+)*", function, re.ASCII):
                raise unknown("function", function, names.SECTION)
            if turns:
                first = max(since, names.since(function))
                _declared.append(Case(function, turns, body, first, deep, cached, Path()))
        return body

    return declare


def describe(error: BaseException, file: Path, body: object = None) -> str:
    """One line for an error in a case, with the file and line where it arose."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(file)]
    line = frames[-1].lineno if frames else getattr(error, "lineno", None)
    line = line or getattr(getattr(body, "__code__", None), "co_firstlineno", None)
    where = f"{file.name}:{line}" if line else file.name
    return f"error in a case, {where}: {type(error).__name__}: {error}"


def load(folder: Path, *, verbose: bool = False) -> tuple[list[Case], list[str]]:
    """The cases of a folder, and a line for each file that could not be loaded."""
    cases: list[Case] = []
    problems = []
    for file in case_files(folder):
        spec = importlib.util.spec_from_file_location(f"xcompat_cases_{next(_numbers)}", file)
        assert spec is not None and spec.loader is not None
        _declared.clear()
        try:
            sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
        except (Exception, SystemExit) as error:
            if verbose:
                traceback.print_exc()
            problems.append(describe(error, file))
        else:
            cases += [found._replace(file=file) for found in _declared]
    return cases, problems

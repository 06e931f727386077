"""Tells the user's code from the array library's, and names its lines."""

import contextlib
import functools
import linecache
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import FrameType
from typing import Any

from xcompat.paths import PACKAGE
from xcompat.runner.checking.messages import Line
from xcompat.usage.sources import is_installed, is_pythons, label

#: Packages often carry their own copies of these.
_HELPERS = {"array_api_compat", "array_api_extra"}
_LIBRARIES = "numpy torch jax jaxlib cupy cupyx array_api_strict".split()

#: A file and a line number.
Place = tuple[str, int]


@functools.cache
def in_library(file: str, library: str) -> bool:
    """Whether a file is part of an array library: a built-in one, or the one of this name."""
    for name in (*_LIBRARIES, library.partition(".")[0]):
        fields = getattr(sys.modules.get(name), "__dict__", {})
        places = fields.get("__path__") or filter(None, [fields.get("__file__")])
        if any(Path(file).is_relative_to(place) for place in places):
            return True
    return False


@functools.cache
def is_users(file: str, library: str) -> bool:
    """Whether a file is the user's, or of a package that the user's code builds on."""
    path = Path(file)
    if not path.is_absolute() or path.is_relative_to(PACKAGE) or _HELPERS & set(path.parts):
        return False
    return not is_pythons(file) and not in_library(file, library)


def line_at(place: Place, caller: Line | None = None) -> Line:
    file, number = place
    return Line(label(file), number, linecache.getline(file, number).strip()[:160], caller)


def innermost(places: Iterable[Place], library: str) -> Line | None:
    """The last of a stack's lines that is the user's."""
    users = [place for place in places if is_users(place[0], library)]
    if not users:
        return None
    own = [place for place in users if not is_installed(place[0])]
    return line_at(users[-1], line_at(own[-1]) if own and own[-1] != users[-1] else None)


def calls_numpy(line: Line) -> bool:
    return bool(re.search(r"\b(np|numpy)\.\w+\(", line.source))


@contextlib.contextmanager
def following(trace: Callable[[FrameType, str, Any], Any]) -> Iterator[None]:
    """A context in which a function is told of each line that runs, as by `sys.settrace`."""
    before = sys.gettrace()
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(before)


def stack_of(frame: FrameType) -> list[Place]:
    return [(f.f_code.co_filename, number) for f, number in traceback.walk_stack(frame)][::-1]


def raised_at(error: BaseException, library: str) -> Line | None:
    """The user's line that an exception came from."""
    places = [(f.f_code.co_filename, n) for f, n in traceback.walk_tb(error.__traceback__)]
    # torch.compile reads code without running it, and keeps that stack on its exceptions.
    places += [(frame.filename, frame.lineno) for frame in getattr(error, "real_stack", None) or ()]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        places.append((error.filename, error.lineno))
    return innermost(places, library)

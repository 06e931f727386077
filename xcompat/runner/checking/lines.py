"""Tells the user's code from the array library's, and names its lines."""

import functools
import linecache
import sys
import sysconfig
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import FrameType

from xcompat.paths import PACKAGE
from xcompat.runner.checking.messages import Line

_INSTALLED = {"site-packages", "dist-packages"}
#: Packages often carry their own copies of these.
_HELPERS = {"array_api_compat", "array_api_extra"}
_LIBRARIES = "numpy torch jax jaxlib cupy cupyx array_api_strict".split()

#: A file and a line number.
Place = tuple[str, int]


def _is_installed(file: str) -> bool:
    return not _INSTALLED.isdisjoint(Path(file).parts)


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
    in_python = path.is_relative_to(sysconfig.get_path("stdlib")) and not _is_installed(file)
    return not in_python and not in_library(file, library)


def _label(file: str) -> str:
    """A file's name with no private folder in it."""
    path = Path(file)
    for folder in _INSTALLED.intersection(path.parts):
        return Path(*path.parts[path.parts.index(folder) + 1 :]).as_posix()
    if path.is_relative_to(Path.cwd()):
        return path.relative_to(Path.cwd()).as_posix()
    top = next(folder for folder in path.parents if not (folder / "__init__.py").exists())
    return path.relative_to(top).as_posix()


def line_at(place: Place, caller: Line | None = None) -> Line:
    file, number = place
    return Line(_label(file), number, linecache.getline(file, number).strip()[:160], caller)


def innermost(places: Iterable[Place], library: str) -> Line | None:
    """The last of a stack's lines that is the user's."""
    users = [place for place in places if is_users(place[0], library)]
    if not users:
        return None
    own = [place for place in users if not _is_installed(place[0])]
    return line_at(users[-1], line_at(own[-1]) if own and own[-1] != users[-1] else None)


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

"""Where a recorded call comes from, and which guards it has passed on the way.

Tests run on array-api-strict, so they take branches that JAX never would. The source of each frame
on the stack tells for which backends its line runs.
"""

import dis
import functools
import re
from collections import defaultdict
from itertools import pairwise
from pathlib import Path as FilePath
from types import CodeType, FrameType
from typing import NamedTuple

from msgspec.structs import replace

from xcompat.standard.names import DATA_DEPENDENT
from xcompat.usage.arguments import Call
from xcompat.usage.comments import ignored_lines
from xcompat.usage.discovery import MENTION
from xcompat.usage.flow import Analysis
from xcompat.usage.frame import Path
from xcompat.usage.guards import EVERY, NUMPY
from xcompat.usage.model import CONVERSIONS, EXTRA_SETS, TO_NUMPY, Caller, Routine, Usage, Use
from xcompat.usage.modules import Module, Package
from xcompat.usage.reach import collect
from xcompat.usage.scan import read_source
from xcompat.usage.sources import is_pythons, label

#: Code that acts for its caller. A call that it makes counts for the caller's line.
_PLUMBING = re.compile(r"[/\\]array_api_(strict|compat|extra)([/\\][^/\\]*){1,3}$|^<")
_OTHER_LIBRARIES = ("numpy", "operator", "functools", "copy")
_CALLED = re.compile(r"(\w+)\(")
_RUNNERS = ("_pytest", "pluggy", "runpy", "unittest", "xcompat")
_NEEDS_VALUES = {*CONVERSIONS, TO_NUMPY}
_MAY_BE_REFUSED = {*_NEEDS_VALUES, *DATA_DEPENDENT, "__getitem__", "__setitem__", "repeat"}


class Location(NamedTuple):
    """A line, and the circumstances that its callers and its own guards make."""

    file: str
    scope: str
    line: int
    path: Path


_label = functools.cache(label)


@functools.cache
def _module(file: str) -> Module | None:
    return read_source(FilePath(file), _label(file), [])


@functools.cache
def _regions(file: str) -> dict[int, list[Path]]:
    """For each line, the guards and handlers around it or around a part of it."""
    lines = defaultdict(list)
    module = _module(file)
    if module and MENTION.search(module.source):
        for first, last, path in Analysis(Package([module])).regions(module):
            for line in range(first, last + 1):
                lines[line].append(replace(path, in_branch=False))
    return dict(lines)


@functools.cache
def _path_to(file: str, line: int) -> Path:
    """The circumstances of a line that array-api-strict has got to."""
    taken = (path for path in _regions(file).get(line, ()) if "strict" in path.backends)
    return functools.reduce(Path.then, taken, Path())


@functools.cache
def _path_through(file: str, code: CodeType, line: int, callee: str) -> Path:
    """The same for a call. Other backends may get to its callee from another branch."""
    path, module = _path_to(file, line), _module(file)
    if path.backends == EVERY or module is None:
        return path
    own = {number for _, _, number in code.co_lines() if number and number <= len(module.lines)}
    calls = {number: set(_CALLED.findall(module.lines[number - 1])) for number in own}
    # A decorator calls its function through a variable, and not always through the same one.
    variables = {*code.co_varnames, *code.co_freevars, *code.co_cellvars}
    names = variables if variables & calls.get(line, set()) else {callee}
    backends = path.backends
    for number in own - {line}:
        if calls[number] & names:
            paths = _regions(file).get(number, [Path()])
            backends |= min((other.backends for other in paths), key=len)
    return replace(path, backends=backends)


def _package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", "")).partition(".")[0]


@functools.cache
def _is_plumbing(file: str, package: str) -> bool:
    return is_pythons(file) or package in _OTHER_LIBRARIES or bool(_PLUMBING.search(file))


def _is_test(code: CodeType) -> bool:
    return code.co_name.startswith("test") or "assert" in code.co_name


def _is_incidental(function: str, frame: FrameType) -> bool:
    """Whether a call is made on array-api-strict, but would not be on a backend that refuses it."""
    code = frame.f_code
    if _package_of(frame) in ("array_api_strict", "xcompat"):
        return True  # Their own business, such as printing an array or setting up a fixture.
    if code.co_name == "is_lazy_array":
        return True  # It tries to get a value, in order to find out whether it can.
    if "array_api_extra" in code.co_filename:
        return function in _MAY_BE_REFUSED and code.co_name not in EXTRA_SETS
    # In ``np.float64(2) * x``, NumPy converts a strict array but leaves others to their library.
    instruction = dis.opname[code.co_code[frame.f_lasti]]
    return function == TO_NUMPY and instruction in ("BINARY_OP", "COMPARE_OP")


def _scope(frame: FrameType) -> str:
    name = frame.f_code.co_qualname.replace(".<locals>", "").partition(".<")[0]
    module = frame.f_globals.get("__name__", "")
    return module if name.startswith("<") else f"{module}.{name}"


class Stacks:
    """``routines`` are the public functions that were seen on the stack, in ``files``."""

    def __init__(self) -> None:
        self.routines: dict[str, Routine] = {}
        self.files: set[str] = set()

    def locate(self, function: str, innermost: FrameType) -> tuple[Location, list[str]] | None:
        """Where a call is, and the public functions that led to it; None if it is no concern."""
        if _is_incidental(function, innermost) or not (frames := self._own_frames(innermost)):
            return None
        # A test may look at values, by itself or through an assertion that it calls.
        if function in _NEEDS_VALUES and all(_is_test(frame.f_code) for frame in frames[-2:]):
            return None
        own = frames[0]
        self.files.update(f.f_code.co_filename for f in frames if not _is_test(f.f_code))
        path = _path_to(own.f_code.co_filename, own.f_lineno)
        for callee, frame in pairwise(frames):
            # What a test guards against or catches around a call is no merit of the package.
            if not (frame is frames[-1] and _is_test(frame.f_code)):
                code, name = frame.f_code, callee.f_code.co_name
                path = path.then(_path_through(code.co_filename, code, frame.f_lineno, name))
        location = Location(own.f_code.co_filename, _scope(own), own.f_lineno, path)
        return location, self._routines(frames)

    def _own_frames(self, frame: FrameType | None) -> list[FrameType]:
        """From the innermost up to the test."""
        frames = []
        while frame and _package_of(frame) not in _RUNNERS:
            if not _is_plumbing(frame.f_code.co_filename, _package_of(frame)):
                frames.append(frame)
                if frame.f_code.co_name.startswith("test"):
                    break
            frame = frame.f_back
        return frames

    def _routines(self, frames: list[FrameType]) -> list[str]:
        names = []
        for frame in frames:
            code = frame.f_code
            is_private = code.co_name.startswith("_") and not code.co_name.endswith("__")
            if not (is_private or "<" in code.co_qualname or _is_test(code)):
                names.append(name := _scope(frame))
                if name not in self.routines:
                    place = f"{_label(code.co_filename)}:{code.co_firstlineno}"
                    self.routines[name] = Routine(name, place)
        return names


def complete_from_source(usage: Usage, files: set[str]) -> None:
    """Add what array-api-strict cannot show of the functions that ran, from their ``files``."""
    analysis = Analysis(Package([module for file in sorted(files) if (module := _module(file))]))
    scanned = collect(list(analysis.entries()))
    scopes, places = {use.scope for use in usage.uses}, {use.place for use in usage.uses}
    # Other callers may pass a Python number for an array, and so go past array-api-strict.
    found = analysis.also_for_numbers(scopes)
    optional = {(module.label, name, line) for module, name, line in found}
    for use in usage.uses:
        if (use.file, use.function, use.line) in optional:
            use.on_array = "sometimes"
    usage.uses += [
        replace(use, on_array="perhaps")
        for use in scanned.uses
        if use.scope in scopes and use.place not in places and use.function in _MAY_BE_REFUSED
        if "strict" not in use.backends and use.backends - NUMPY
    ]
    usage.outside = [
        use
        for use in scanned.outside
        if use.place in places or (use.scope in scopes and "AttributeError" in use.caught)
    ]


def use_at(location: Location, function: str, call: Call, callers: set[str]) -> Use:
    file, scope, line, path = location
    module = _module(file)
    return Use(
        function=function,
        file=_label(file),
        line=line,
        dtypes=tuple(sorted({part.dtype for part in call.flattened() if part.dtype})),
        call=call,
        scope=scope,
        source="".join(module.lines[line - 1 : line]).strip() if module else "",
        backends=EVERY if path.backends == EVERY else path.backends,  # A default is not saved.
        caught=path.caught,
        ignored=ignored_lines(module).get(line, ()) if module else (),
        callers=tuple(map(Caller, callers)),
    )

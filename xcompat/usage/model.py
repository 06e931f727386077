"""What a package uses of the standard, whether found by reading it or by running its tests."""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from xcompat.errors import XcompatError
from xcompat.scorecard.files import read_limited
from xcompat.standard.names import BUILTIN_OF
from xcompat.usage.arguments import Call, facts
from xcompat.usage.guards import EVERY, Backends

#: Stands for the conversion of an array to NumPy's, which is not a name of the standard.
TO_NUMPY = "__array__"
#: The methods through which Python takes the value of an array.
CONVERSIONS = frozenset(BUILTIN_OF) - {"__abs__"}
#: The functions of array-api-extra whose shape depends on values. Its others suit any backend.
EXTRA_SETS = ("setdiff1d", "union1d")
#: NumPy's functions outside the standard whose shape depends on values.
NUMPY_DATA_DEPENDENT = frozenset(
    "argwhere bincount compress extract flatnonzero intersect1d roots setdiff1d setxor1d "
    "trim_zeros union1d unique".split()
)
OnArray = Literal["always", "sometimes", "perhaps"]


def place(file: str, cell: int, line: int) -> str:
    return f"{file}:cell {cell}:{line}" if cell else f"{file}:{line}"


class Caller(Struct, frozen=True, omit_defaults=True):
    """One of the package's functions that leads to a use: on some backends, or only in a branch."""

    name: str
    backends: Backends = EVERY
    in_branch: bool = False


class Use(Struct, omit_defaults=True):
    """One place where a name is used, with one set of arguments.

    Attributes
    ----------
    dtypes : tuple of str
        Those of its arrays, in a recording. Format 1 has these and no ``call``.
    cell : int
        In a notebook it counts from 1, and ``line`` is within that cell.
    scope, source : str
        The dotted name of the function around it, and the text of its line.
    backends : frozenset of str
        The kinds of backend that the code's own guards let through.
    caught : frozenset of str
        The exceptions that the code handles here.
    ignored : tuple of str
        The targets for which a comment silences the line; "" stands for all.
    on_array : {"always", "sometimes", "perhaps"}
        Whether the operand is an array: for every caller, for some, or a scan cannot tell.
    in_branch : bool
        Whether a call of the function around it may well not get here.
    """

    function: str
    file: str
    line: int
    dtypes: tuple[str, ...] = ()
    cell: int = 0
    call: Call | None = None
    scope: str = ""
    source: str = ""
    backends: Backends = EVERY
    caught: frozenset[str] = frozenset()
    ignored: tuple[str, ...] = ()
    on_array: OnArray = "always"
    in_branch: bool = False
    callers: tuple[Caller, ...] = ()

    @property
    def place(self) -> str:
        return place(self.file, self.cell, self.line)

    @property
    def position(self) -> tuple[str, int, int]:
        return self.file, self.cell, self.line


class Routine(Struct, omit_defaults=True):
    """One of the package's functions. On ``refuses``, its own guards raise an exception."""

    name: str
    place: str
    refuses: Backends = frozenset()


class Usage(Struct):
    """``outside`` are names that the standard lacks; ``unseen`` are look-ups by computed name.

    ``methods`` are the methods and attributes of arrays that the standard lacks.
    """

    xcompat_usage: Literal[1, 2]
    recorded: bool
    uses: list[Use]
    outside: list[Use] = []
    unseen: list[Use] = []
    unparsed: list[str] = []
    methods: list[Use] = []
    routines: list[Routine] = []


def read(path: Path) -> Usage:
    try:
        usage = msgspec.json.decode(read_limited(path).removeprefix(b"\xef\xbb\xbf"), type=Usage)
        for call in {use.call for use in usage.uses if use.call}:
            facts("", call, {})
    except (msgspec.DecodeError, RecursionError, ValueError, KeyError, TypeError) as error:
        raise XcompatError(f"{path} is not a recording from --xcompat-record: {error}") from error
    return usage


def _distinct(uses: list[Use]) -> list[Use]:
    found: dict[tuple[object, ...], Use] = {}
    for use in uses:
        call = msgspec.json.encode(use.call, order="deterministic")
        key = use.position, use.function, call, str((sorted(use.backends), sorted(use.caught)))
        known = found.setdefault(key, use)
        if use.on_array == "sometimes":
            known.on_array = use.on_array
        known.callers = tuple(sorted({*known.callers, *use.callers}, key=lambda c: c.name))
    return [found[key] for key in sorted(found)]


def combined(parts: list[Usage]) -> Usage:
    """The recordings of several processes as one, in an order that does not depend on them."""
    routines = {routine.name: routine for part in parts for routine in part.routines}
    return Usage(
        xcompat_usage=2,
        recorded=True,
        uses=_distinct([use for part in parts for use in part.uses]),
        outside=_distinct([use for part in parts for use in part.outside]),
        routines=[routines[name] for name in sorted(routines)],
    )

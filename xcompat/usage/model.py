"""What a package uses of the standard, whether found by reading it or by running its tests."""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from xcompat.errors import XcompatError
from xcompat.scorecard.files import read_limited


def place(file: str, cell: int, line: int) -> str:
    return f"{file}:cell {cell}:{line}" if cell else f"{file}:{line}"


class Use(Struct, frozen=True, order=True, omit_defaults=True):
    """One place where a name is used. Only a recording knows the ``dtypes`` of its arrays.

    In a notebook, ``cell`` counts from 1, and ``line`` is within that cell.
    """

    function: str
    file: str
    line: int
    dtypes: tuple[str, ...] = ()
    cell: int = 0

    @property
    def place(self) -> str:
        return place(self.file, self.cell, self.line)


class Usage(Struct):
    """``outside`` are names that the standard lacks; ``unseen`` are look-ups by computed name."""

    xcompat_usage: Literal[1]
    recorded: bool
    uses: list[Use]
    outside: list[Use] = []
    unseen: list[Use] = []
    unparsed: list[str] = []


def read(path: Path) -> Usage:
    try:
        return msgspec.json.decode(read_limited(path).removeprefix(b"\xef\xbb\xbf"), type=Usage)
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        raise XcompatError(f"{path} is not a recording from --xcompat-record: {error}") from error

"""Reads the Python code of a Jupyter notebook."""

import ast
import re
import textwrap

import msgspec

#: Cell magics whose body is Python. That of any other, such as ``%%bash``, is not.
_PYTHON_CELL_MAGICS = ("time", "timeit", "capture", "prun", "debug", "memit", "python", "python3")
_CELL_MAGIC = re.compile(r"(?:\s*#.*\n)*\s*%%(\w+)")
#: A magic that runs a statement, with its options, as in ``%timeit -n 10 f(x)``.
_STATEMENT_MAGIC = re.compile(
    r"%%?(?:timeit|time|prun|memit)\s+(?:-[nrplsTD]\s*\S+\s+|-\w+\s+)*(?=[^\s-])"
)
#: Any other line that only IPython understands: a magic, a shell command, or a call for help.
_IPYTHON_LINE = re.compile(
    r"\s*([%!?]|[\w\s,.]+=\s*[%!]|[\w.*]+\?\??\s*$|(pip|conda|cd|ls|cat|mkdir)\s+[^\s=(])"
)


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""


class _Kernel(msgspec.Struct):
    language: str = "python"


class _Metadata(msgspec.Struct):
    kernelspec: _Kernel = msgspec.field(default_factory=_Kernel)


class _Notebook(msgspec.Struct):
    cells: list[_Cell]
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)


def code_cells(data: bytes) -> dict[int, str]:
    """The source of each Python cell, by its position from 1 among all of the cells."""
    try:
        notebook = msgspec.json.decode(data.removeprefix(b"\xef\xbb\xbf"), type=_Notebook)
    except msgspec.DecodeError as error:
        raise ValueError(f"not a notebook of format 4: {error}") from error
    if not notebook.metadata.kernelspec.language.lower().startswith("python"):
        return {}
    cells = {}
    for number, cell in enumerate(notebook.cells, 1):
        source = "".join(cell.source)
        magic = _CELL_MAGIC.match(source)
        if cell.cell_type == "code" and (not magic or magic[1] in _PYTHON_CELL_MAGICS):
            cells[number] = source
    return cells


def _replace_magic(lines: list[str], index: int) -> bool:
    """Turn a line of IPython into Python, in place. Returns whether it was one."""
    line = lines[index]
    if not _IPYTHON_LINE.match(line):
        return False
    if _STATEMENT_MAGIC.search(line):
        lines[index] = _STATEMENT_MAGIC.sub("", line, count=1)
        return True
    lines[index] = line[: len(line) - len(line.lstrip())] + "pass"
    while line.endswith("\\") and index + 1 < len(lines):
        index += 1
        line, lines[index] = lines[index], ""
    return True


def parse_cell(source: str) -> tuple[list[str], ast.Module]:
    """A cell's lines as Python, and their syntax tree.

    A line counts as a magic only once Python has refused it, since one that begins with ``%`` or
    ``!=`` may also continue an expression.
    """
    lines = re.split(r"\r\n?|\n", textwrap.dedent(source))
    while True:
        try:
            return lines, ast.parse("\n".join(lines))
        except SyntaxError as error:
            if not _replace_magic(lines, min(error.lineno or 1, len(lines)) - 1):
                raise

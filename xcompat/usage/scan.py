"""Reads a package's source, without importing it, for the standard's names."""

import ast
import importlib.machinery
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from xcompat.errors import XcompatError
from xcompat.standard.dtypes import STANDARD
from xcompat.standard.names import SECTION
from xcompat.usage import notebooks
from xcompat.usage.bindings import Finder
from xcompat.usage.model import Usage, Use, place

#: A larger source file is named and passed over.
MAX_SOURCE_BYTES = 8 * 2**20
#: The same for a notebook, most of which may be pictures.
MAX_NOTEBOOK_BYTES = 256 * 2**20
#: Folders that are not the package's own code. A vendored wrapper implements the standard.
_PASSED_OVER = frozenset(
    ("tests", "test", "array_api_compat", "site-packages", "node_modules", "__pycache__")
)
_SUFFIXES = (".py", ".ipynb")
_MENTION = re.compile(rb"xp\b(?<![^\W_]xp)|_namespace|array_api|get_array_module")


def locate(name: str) -> Path:
    """A path, or where an installed package is. Nothing is imported, not even its parents."""
    if Path(name).exists():
        return Path(name)
    places: list[str] | None = sys.path
    spec = None
    for part in name.replace("-", "_").split(".") if re.fullmatch(r"[\w-]+(\.\w+)*", name) else ():
        spec = importlib.machinery.PathFinder.find_spec(part, places) if places else None
        places = list(spec.submodule_search_locations or ()) if spec else None
    if spec is None or not (places or spec.origin):
        raise XcompatError(
            f"{name!r} is neither a path nor an installed package (by its import name)"
        )
    return Path(places[0] if places else str(spec.origin))


def _sources(root: Path, on_error: Callable[[OSError], None]) -> Iterator[Path]:
    if not root.is_dir():
        yield root
        return
    for folder, folders, names in os.walk(root, onerror=on_error):
        folders[:] = sorted(f for f in folders if f not in _PASSED_OVER and f[0] != ".")
        yield from (Path(folder, name) for name in sorted(names) if name.endswith(_SUFFIXES))


def _contents(file: Path, limit: int) -> bytes:
    if not file.is_file() or file.stat().st_size > limit:
        raise ValueError(f"not a file of at most {limit >> 20} MiB")
    return file.read_bytes()


def _add(use: Use, usage: Usage, *, computed: bool) -> None:
    name = use.function
    if computed:
        usage.unseen.append(use)
    elif name in SECTION and SECTION[name] != "array_object":
        usage.uses.append(use)
    elif name not in STANDARD and name not in SECTION and not name.startswith("__"):
        usage.outside.append(use)


def _read_module(file: Path, label: str, usage: Usage) -> None:
    source = _contents(file, MAX_SOURCE_BYTES)
    tree = ast.parse(source)
    if _MENTION.search(source):
        for name, line, computed in Finder(tree).uses():
            _add(Use(name, label, line), usage, computed=computed)


def _read_notebook(file: Path, label: str, usage: Usage) -> None:
    """The cells are read as one module, since each sees the names of those before it."""
    module = ast.Module(body=[], type_ignores=[])
    origins: list[tuple[int, int]] = []  # The cell and the line in it, for each line of the module.
    for cell, source in notebooks.code_cells(_contents(file, MAX_NOTEBOOK_BYTES)).items():
        try:
            tree = notebooks.parse_cell(source)
        except SyntaxError as error:
            usage.unparsed.append(f"{place(label, cell, error.lineno or 1)}: {error.msg}")
            continue
        if tree.body:
            length = tree.body[-1].end_lineno or 0
            module.body += ast.increment_lineno(tree, len(origins)).body
            origins += [(cell, line) for line in range(1, length + 1)]
    for name, position, computed in Finder(module).uses():
        cell, line = origins[position - 1]
        _add(Use(name, label, line, cell=cell), usage, computed=computed)


def _read(file: Path, label: str, usage: Usage) -> None:
    read = _read_notebook if file.suffix.lower() == ".ipynb" else _read_module
    try:
        with warnings.catch_warnings(action="ignore"):
            read(file, label, usage)
    except SyntaxError as error:
        usage.unparsed.append(f"{place(label, 0, error.lineno or 1)}: {error.msg}")
    except (OSError, ValueError, RecursionError, MemoryError) as error:
        usage.unparsed.append(f"{label}: {error}")


def scan(name: str) -> Usage:
    """The uses in a file, a notebook, a folder or an installed package."""
    root = locate(name)
    usage = Usage(xcompat_usage=1, recorded=False, uses=[])
    files = list(_sources(root, on_error=lambda error: usage.unparsed.append(str(error))))
    if not files:
        raise XcompatError(f"no Python files or notebooks in {root}")
    is_path = Path(name).exists()
    for file in files:
        _read(file, (file if is_path else file.relative_to(root.parent)).as_posix(), usage)
    usage.uses, usage.outside = sorted(set(usage.uses)), sorted(set(usage.outside))
    return usage

"""Reads a package's source, without importing it, for what it does with arrays."""

import ast
import contextlib
import importlib.machinery
import importlib.util
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from xcompat.errors import XcompatError
from xcompat.usage import notebooks
from xcompat.usage.discovery import MENTION
from xcompat.usage.flow import Analysis
from xcompat.usage.model import Usage, place
from xcompat.usage.modules import Module, Package, Unread, module_name
from xcompat.usage.reach import collect

#: A larger source file is named and passed over.
MAX_SOURCE_BYTES = 8 * 2**20
#: The same for a notebook, most of which may be pictures.
MAX_NOTEBOOK_BYTES = 256 * 2**20
#: In a larger package, a file that mentions no namespace is parsed only if it is passed an array.
LARGE_PACKAGE_BYTES = 2 * 2**20
#: Folders that are not the package's own code. The vendored ones are portable by design.
_PASSED_OVER = frozenset(
    "tests test array_api_compat array_api_extra site-packages node_modules __pycache__".split()
)
_SUFFIXES = (".py", ".ipynb")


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


def _text(file: Path) -> str:
    return importlib.util.decode_source(_contents(file, MAX_SOURCE_BYTES))


def _read_module(file: Path, label: str, _: list[str]) -> Module:
    source = _text(file)
    return Module(file, label, source, ast.parse(source))


def _read_notebook(file: Path, label: str, unparsed: list[str]) -> Module:
    """The cells are read as one module, since each sees the names of those before it."""
    tree = ast.Module(body=[], type_ignores=[])
    lines: list[str] = []
    origins: list[tuple[int, int]] = []
    for cell, source in notebooks.code_cells(_contents(file, MAX_NOTEBOOK_BYTES)).items():
        try:
            python, own = notebooks.parse_cell(source)
        except SyntaxError as error:
            unparsed.append(f"{place(label, cell, error.lineno or 1)}: {error.msg}")
            continue
        tree.body += ast.increment_lineno(own, len(lines)).body
        lines += python
        origins += [(cell, line) for line in range(1, len(python) + 1)]
    return Module(file, label, "\n".join(lines), tree, origins)


def read_source(file: Path, label: str, unparsed: list[str]) -> Module | None:
    """A file or a notebook. If it cannot be read, the cause is added to ``unparsed``."""
    read = _read_notebook if file.suffix.lower() == ".ipynb" else _read_module
    try:
        with warnings.catch_warnings(action="ignore"):
            return read(file, label, unparsed)
    except SyntaxError as error:
        unparsed.append(f"{place(label, 0, error.lineno or 1)}: {error.msg}")
    except (OSError, ValueError, RecursionError, MemoryError) as error:
        unparsed.append(f"{label}: {error}")
    return None


def _package(labels: dict[Path, str], unparsed: list[str]) -> Package:
    sources = {}
    for file in labels:
        if file.suffix == ".py" and file.stem != "__init__":
            with contextlib.suppress(OSError, ValueError, SyntaxError):  # Named below.
                sources[file] = _text(file)
    is_large = sum(map(len, sources.values())) > LARGE_PACKAGE_BYTES
    modules, unread = [], {}
    for file, label in labels.items():
        read = partial(read_source, file, label, unparsed)
        if is_large and file in sources and not MENTION.search(sources[file]):
            unread[module_name(file)] = Unread(sources[file], read)
        elif module := read():
            modules.append(module)
    return Package(modules, unread)


def scan(name: str) -> Usage:
    """The uses in a file, a notebook, a folder or an installed package."""
    root = locate(name)
    unparsed: list[str] = []
    files = list(_sources(root, on_error=lambda error: unparsed.append(str(error))))
    if not files:
        raise XcompatError(f"no Python files or notebooks in {root}")
    is_path = Path(name).exists()
    labels = [(file if is_path else file.relative_to(root.parent)).as_posix() for file in files]
    analysis = Analysis(_package(dict(zip(files, labels, strict=True)), unparsed))
    usage = collect(list(analysis.entries()))
    usage.unparsed = unparsed + sorted(set(analysis.unparsed))
    return usage

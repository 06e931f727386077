"""Reads a package's source, without importing it, for the standard's names."""

import ast
import importlib.machinery
import os
import re
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

from xcompat.errors import XcompatError
from xcompat.standard.dtypes import STANDARD
from xcompat.standard.names import SECTION
from xcompat.usage.bindings import Finder
from xcompat.usage.model import Usage, Use

#: A larger source file is named and passed over.
MAX_SOURCE_BYTES = 8 * 2**20
#: Folders that are not the package's own code. A vendored wrapper implements the standard.
_PASSED_OVER = frozenset(
    ("tests", "test", "array_api_compat", "site-packages", "node_modules", "__pycache__")
)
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


def _sources(root: Path) -> Iterator[Path]:
    if not root.is_dir():
        yield root
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(f for f in folders if f not in _PASSED_OVER and f[0] != ".")
        yield from (Path(folder, name) for name in sorted(names) if name.endswith(".py"))


def _read(file: Path, label: str, usage: Usage) -> None:
    if not file.is_file() or file.stat().st_size > MAX_SOURCE_BYTES:
        raise ValueError(f"not a file of at most {MAX_SOURCE_BYTES >> 20} MiB")
    source = file.read_bytes()
    tree = ast.parse(source)
    for name, line, computed in Finder(tree).uses() if _MENTION.search(source) else ():
        if computed:
            usage.unseen.append(Use(name, label, line))
        elif name in SECTION and SECTION[name] != "array_object":
            usage.uses.append(Use(name, label, line))
        elif name not in STANDARD and name not in SECTION and not name.startswith("__"):
            usage.outside.append(Use(name, label, line))


def scan(name: str) -> Usage:
    root = locate(name)
    base = Path() if Path(name).exists() else root.parent
    usage, count = Usage(1, False, []), 0
    with warnings.catch_warnings(action="ignore"):
        for count, file in enumerate(_sources(root), 1):  # noqa: B007
            label = (file.relative_to(base) if base.parts else file).as_posix()
            try:
                _read(file, label, usage)
            except (OSError, SyntaxError, ValueError, RecursionError, MemoryError) as error:
                line = f":{error.lineno}" if getattr(error, "lineno", None) else ""  # type: ignore[union-attr]
                usage.unparsed.append(f"{label}{line}: {getattr(error, 'msg', error)}")
    if not count:
        raise XcompatError(f"no Python files in {root}")
    usage.uses, usage.outside = sorted(set(usage.uses)), sorted(set(usage.outside))
    return usage

"""Where a source file belongs, and what to call it."""

import sysconfig
from pathlib import Path

_INSTALLED = {"site-packages", "dist-packages"}


def is_installed(file: str) -> bool:
    return not _INSTALLED.isdisjoint(Path(file).parts)


def is_pythons(file: str) -> bool:
    """Whether a file is of the standard library."""
    return Path(file).is_relative_to(sysconfig.get_path("stdlib")) and not is_installed(file)


def import_root(file: Path) -> Path:
    """The nearest folder above a file that is not a package."""
    outside = (folder for folder in file.parents if not (folder / "__init__.py").exists())
    return next(outside, Path(file.anchor))


def label(file: str) -> str:
    """A file's name from the working folder or from its package, with no private folder in it."""
    path = Path(file)
    for folder in _INSTALLED.intersection(path.parts):
        return Path(*path.parts[path.parts.index(folder) + 1 :]).as_posix()
    root = Path.cwd() if path.is_relative_to(Path.cwd()) else import_root(path)
    return path.relative_to(root).as_posix()

"""Keeps the cache folder from growing without bound."""

import contextlib
import os
import time
from pathlib import Path

#: Past this size, the oldest files go.
LIMIT = 4 * 2**30
#: The folder is looked through this seldom. No younger file is deleted, as a run may be using it.
_HOUR = 3600
#: Marks a folder that holds nothing but xcompat's caches. Backup tools know it too.
_TAG = "CACHEDIR.TAG"
_TAG_TEXT = "Signature: 8a477f597d28d172789f06886806bc55\n# The cache of xcompat.\n"


def claim(folder: Path, *, is_default: bool) -> None:
    """Create the folder. One that a user chose, and that has other files, is never pruned."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / _TAG).exists() and (is_default or not any(folder.iterdir())):
        (folder / _TAG).write_text(_TAG_TEXT)


def _files(folder: Path) -> list[tuple[float, int, Path]]:
    """Those in its subfolders, with their times and sizes."""
    found = []
    for place, _, names in os.walk(folder):
        for path in (Path(place, name) for name in names if place != str(folder)):
            with contextlib.suppress(OSError):
                status = path.lstat()
                found.append((max(status.st_atime, status.st_mtime), status.st_size, path))
    return found


def prune(folder: Path, limit: int = LIMIT) -> None:
    tag, recent = folder / _TAG, time.time() - _HOUR
    with contextlib.suppress(OSError, UnicodeError):
        if tag.stat().st_mtime > recent or tag.read_text() != _TAG_TEXT:
            return
        tag.touch()
        files = sorted(_files(folder))
        excess = sum(size for _, size, _ in files) - limit
        for used, size, path in files:
            if excess <= 0 or used > recent:
                break
            path.unlink(missing_ok=True)
            excess -= size

"""A disk cache for what is costly to work out, keyed by content. It holds data and no code.

A damaged or read-only cache only costs time.
"""

import contextlib
import functools
import hashlib
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from xcompat.inputs.floats import Values, arithmetic_mode
from xcompat.paths import PACKAGE, cache_dir, replace_files

_MOST_RECENT = 1024
#: With up to so many real numbers, computing is faster than a file.
_QUICK = 256
_ENTRY = msgspec.msgpack.Decoder(tuple[str, tuple[int, ...], bytes])


@functools.cache
def code_digest(*folders: Path) -> str:
    """Changes with any file in these folders, so that no stale entry is ever found."""
    files = sorted(path for folder in folders for path in folder.glob("*.*") if path.is_file())
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def entry(folder: str, *identity: Any) -> Path:
    """The file for something that depends on these arrays and values alone."""
    # A library that makes the process flush subnormals must not spoil entries for the others.
    digest = hashlib.sha256(f"{arithmetic_mode()}{np.__version__}".encode())
    for part in identity:
        if isinstance(part, np.ndarray):
            digest.update(f"{part.dtype.str}{part.shape}".encode())
            digest.update(part.tobytes())
        else:
            digest.update(f"{part!r},".encode())
    return cache_dir() / f"{folder}/{digest.hexdigest()[:40]}"


def _checksum(path: Path, body: bytes | memoryview) -> bytes:
    return zlib.crc32(body, zlib.crc32(path.name.encode())).to_bytes(4)


def read(path: Path) -> memoryview | None:
    with contextlib.suppress(OSError):
        stored = memoryview(path.read_bytes())
        if stored[:4] == _checksum(path, stored[4:]):
            return stored[4:]
    return None


def write(path: Path, body: bytes) -> None:
    with contextlib.suppress(OSError):
        replace_files({path: _checksum(path, body) + body})


def _is_quick(arguments: tuple[Any, ...]) -> bool:
    arrays = [x for x in arguments if isinstance(x, np.ndarray)]
    return bool(arrays) and all(
        x.size <= (_QUICK if x.ndim == 1 and x.dtype.kind == "f" else _QUICK // 8) for x in arrays
    )


def _from_disk(compute: Callable[..., Values], args: tuple[Any, ...]) -> Values:
    code = code_digest(PACKAGE / "reference", PACKAGE / "inputs")
    path = entry("reference", code, compute.__qualname__, *args)
    if body := read(path):
        with contextlib.suppress(ValueError, TypeError):
            dtype, shape, data = _ENTRY.decode(body)
            return np.frombuffer(data, dtype).reshape(shape)
    values = compute(*args)
    write(path, msgspec.msgpack.encode((values.dtype.str, values.shape, values.tobytes())))
    return values


def _contents(part: Any) -> Any:
    return (part.dtype, part.shape, part.tobytes()) if isinstance(part, np.ndarray) else part


def cached[*Ts](compute: Callable[[*Ts], Values]) -> Callable[[*Ts], Values]:
    """Keep a function's results: large ones on disk, and the latest small ones in memory."""
    recent: dict[tuple[Any, ...], Values] = {}

    @functools.wraps(compute)
    def look_up(*args: *Ts) -> Values:
        if not _is_quick(args):
            return _from_disk(compute, args)
        key = tuple(map(_contents, args))
        if key not in recent:
            if len(recent) >= _MOST_RECENT:
                del recent[next(iter(recent))]
            recent[key] = np.asarray(compute(*args))
            recent[key].setflags(write=False)
        return recent[key]

    return look_up

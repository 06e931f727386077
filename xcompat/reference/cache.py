"""A disk cache for costly references, keyed by content. It holds numbers and nothing else."""

import contextlib
import functools
import hashlib
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec

import msgspec
import numpy as np

from xcompat.inputs.floats import Values, arithmetic_mode
from xcompat.paths import PACKAGE, cache_dir, replace_files

P = ParamSpec("P")
_QUICK = 128
_ENTRY = msgspec.msgpack.Decoder(tuple[str, tuple[int, ...], bytes])


@functools.cache
def _code_digest() -> bytes:
    """Changes with the code that computes references, so that no stale entry is ever found."""
    files = [*sorted((PACKAGE / "reference").glob("*.py")), PACKAGE / "inputs" / "floats.py"]
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).digest()


def _key(name: str, arguments: tuple[Any, ...]) -> str:
    # A library that makes the process flush subnormals must not spoil entries for the others.
    digest = hashlib.sha256(_code_digest() + f"{name}{arithmetic_mode()}".encode())
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            digest.update(f"{argument.dtype.str}{argument.shape}".encode())
            digest.update(argument.tobytes())
        else:
            digest.update(f"{argument!r},".encode())
    return digest.hexdigest()[:40]


def _checksum(key: str, body: bytes) -> bytes:
    return zlib.crc32(body, zlib.crc32(key.encode())).to_bytes(4)


def _read(path: Path) -> Values | None:
    with contextlib.suppress(OSError, ValueError, TypeError):
        stored = path.read_bytes()
        if stored[:4] == _checksum(path.name, stored[4:]):
            dtype, shape, data = _ENTRY.decode(stored[4:])
            return np.frombuffer(data, dtype).reshape(shape)
    return None


def _write(path: Path, values: Values) -> None:
    body = msgspec.msgpack.encode((values.dtype.str, values.shape, values.tobytes()))
    with contextlib.suppress(OSError):
        replace_files({path: _checksum(path.name, body) + body})


def _is_quick(arguments: tuple[Any, ...]) -> bool:
    """Whether these are a few real numbers, for which computing is faster than reading a file."""
    vectors = [x for x in arguments if isinstance(x, np.ndarray)]
    return bool(vectors) and all(
        x.ndim == 1 and x.size <= _QUICK and x.dtype.kind == "f" for x in vectors
    )


def cached(compute: Callable[P, Values]) -> Callable[P, Values]:
    """Keep a function's results on disk. A damaged or read-only cache only costs time."""

    @functools.wraps(compute)
    def look_up(*args: P.args, **kwargs: P.kwargs) -> Values:
        if _is_quick(args):
            return compute(*args, **kwargs)
        key = _key(compute.__qualname__, (*args, *kwargs.items()))
        path = cache_dir() / f"reference/{key}"
        values = _read(path)
        if values is None:
            values = compute(*args, **kwargs)
            _write(path, values)
        return values

    return look_up

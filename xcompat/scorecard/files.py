"""Reads and encodes scorecard files."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from xcompat.errors import XcompatError
from xcompat.paths import shipped
from xcompat.scorecard import legacy
from xcompat.scorecard.assemble import side_by_side
from xcompat.scorecard.faults.building import faults_of
from xcompat.scorecard.model import SCHEMA, Fault, Scorecard

#: The largest file that is read: about 220 full targets.
MAX_FILE_BYTES = 2048 * 2**20
#: The most that is unpacked from gzip, of which a small file may hold any amount.
MAX_BYTES = 768 * 2**20
#: A file that cannot be read is said to be too deep past this.
MAX_DEPTH = 32

_NOT_BRACKETS = bytes(set(range(256)) - set(b'[]{}"'))
_BRACKETS = bytes.maketrans(b"{}", b"[]")


class _Version(msgspec.Struct):
    schema: int | None = None


def read_limited(path: Path) -> bytes:
    """The bytes of a file, unpacked if it is gzip, or an error that names the cause."""
    try:
        with path.open("rb") as file:
            packed = file.peek(2)[:2] == b"\x1f\x8b"
            stream = gzip.GzipFile(fileobj=file) if packed else file
            limit = MAX_BYTES if packed else MAX_FILE_BYTES
            too_large = XcompatError(f"{path} is larger than the limit of {limit >> 20} MiB")
            if path.stat().st_size > limit:
                raise too_large
            data = io.BytesIO()
            while data.write(stream.read(2**16)):
                if data.tell() > limit:
                    raise too_large
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise XcompatError(f"{path} is cut off or damaged: {error}") from error
    except OSError as error:
        raise XcompatError(f"cannot read {path}: {error.strerror}") from error
    return data.getvalue()


def _too_deep(data: bytes) -> bool:
    """Whether brackets outside strings nest past the limit."""
    bare = re.sub(rb"\\.", b"", data).translate(_BRACKETS, _NOT_BRACKETS)
    bare = re.sub(rb'"[^"]*"?', b"", bare.replace(b'""', b""))
    for _ in range(MAX_DEPTH):
        bare = bare.replace(b"[]", b"")
    return b"[]" in bare or b"[" * MAX_DEPTH in bare


def _complaint(data: bytes, error: Exception) -> str:
    """Why a file cannot be read, as words that follow its name."""
    if isinstance(error, RecursionError) or _too_deep(data):
        return f"is nested deeper than the limit of {MAX_DEPTH} levels"
    if isinstance(error, msgspec.ValidationError):
        try:
            version = msgspec.json.decode(data, type=_Version).schema
        except (msgspec.DecodeError, UnicodeDecodeError) as earlier:
            error, version = earlier, None
        if version is not None and version > SCHEMA:
            return f"has format {version}; this xcompat reads up to {SCHEMA}: upgrade"
    if isinstance(error, msgspec.ValidationError):
        return f"is not an xcompat scorecard: {error}"
    if not data.strip():
        return "is empty"
    return "is cut off" if "truncated" in str(error) else f"is not JSON in UTF-8: {error}"


def decode(data: bytes, name: object) -> Scorecard:
    data = data.removeprefix(b"\xef\xbb\xbf")
    try:
        card = msgspec.json.decode(data, type=Scorecard)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise XcompatError(f"{name} {_complaint(data, error)}") from error
    return _checked(card, name)


def _checked(card: Scorecard, name: object) -> Scorecard:
    targets = {target.name for target in card.targets}
    if len(targets) < len(card.targets) or len({r.id for r in card.results}) < len(card.results):
        raise XcompatError(f"{name} is damaged: it lists a target or a result twice")
    for result in card.results:
        if result.target not in targets:
            raise XcompatError(f"{name} is damaged: the target of {result.id} is not listed")
    for fault in [*card.faults, *(fault for old in card.history for fault in old.faults)]:
        own = f"{fault.target}/"
        if fault.target not in targets or not all(r.startswith(own) for r in fault.results):
            raise XcompatError(f"{name} is damaged: {fault.id} is not of a listed target")
    legacy.upgrade(card)
    if not card.faults:
        card.faults = faults_of(card)
    return card


def locate(path: Path) -> Path:
    """The file that a path stands for: a folder stands for the scorecard in it."""
    return path / "scorecard.json" if path.is_dir() else path


def load(path: Path) -> Scorecard:
    """Read ``scorecard.json``, plain or gzipped, or the folder that holds it."""
    path = locate(path)
    return decode(read_limited(path), path)


def published() -> Scorecard:
    """The scorecards that ship with xcompat, as one."""
    cards = [load(path) for path in sorted(shipped("docs/scorecards").glob("*.json.gz"))]
    return side_by_side(cards)


class _Faults(msgspec.Struct):
    faults: list[Fault] = []


def published_faults() -> list[Fault]:
    """Their faults alone, which are read in a fraction of the time."""
    paths = sorted(shipped("docs/scorecards").glob("*.json.gz"))
    return [f for p in paths for f in msgspec.json.decode(read_limited(p), type=_Faults).faults]


def encode_in_parts(card: Scorecard) -> Iterator[bytes]:
    """The file, a thousand results at a time, which is quicker than filling one large buffer."""
    # JSON has no NUL byte, so one can mark the place of the results.
    frame = msgspec.json.encode(replace(card, results=[msgspec.Raw(b"\0")]))
    before, _, after = frame.partition(b"\0")
    yield before
    for start in range(0, len(card.results), 1000):
        if start:
            yield b","
        yield msgspec.json.encode(card.results[start : start + 1000])[1:-1]
    yield after + b"\n"


def encode(card: Scorecard) -> bytes:
    return b"".join(encode_in_parts(card))


def json_schema() -> bytes:
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "xcompat scorecard",
        **msgspec.json.schema(Scorecard),
    }
    return msgspec.json.format(msgspec.json.encode(schema), indent=1) + b"\n"

"""The published scorecards, as far as advice needs them.

Each has an extract beside it that is read in a third of the time. It has no messages of results,
and has one result and a count for all those that advice does not tell apart.
"""

import gzip
import zlib
from collections import Counter
from pathlib import Path

import msgspec
from msgspec.structs import replace

from xcompat.paths import shipped
from xcompat.scorecard import files
from xcompat.scorecard.assemble import side_by_side
from xcompat.scorecard.model import Result, Scorecard
from xcompat.usage.limits import TELLING_TOPICS


class _Extract(msgspec.Struct):
    """``checksum`` is that of the file which it was made from."""

    checksum: int
    card: Scorecard
    counts: list[int]


def _beside(path: Path) -> Path:
    return path.with_name(path.name.replace(".json.gz", ".advice.gz"))


def _likeness(result: Result) -> tuple[object, ...]:
    topic = result.topic if result.topic in TELLING_TOPICS else ""
    own_id = "" if result.float32_fix is None else result.id
    outcome = result.level, result.status, result.skip, result.lacks
    return result.target, result.function, result.dtypes, *outcome, topic, own_id


def write_extract(path: Path) -> None:
    card = files.load(path)
    counts = Counter(map(_likeness, card.results))
    samples = {_likeness(result): result for result in card.results}
    results = [
        replace(result, section="", cause="", reason="", example=None, accuracy=None, failures=[])
        for result in samples.values()
    ]
    brief = replace(card, results=results, findings=[], history=[])
    extract = _Extract(zlib.crc32(path.read_bytes()), brief, list(counts.values()))
    _beside(path).write_bytes(gzip.compress(msgspec.msgpack.encode(extract), mtime=0))


def read(path: Path) -> Scorecard:
    """From the extract, unless that is absent or of an earlier scorecard."""
    if _beside(path).exists():
        extract = msgspec.msgpack.decode(gzip.decompress(_beside(path).read_bytes()), type=_Extract)
        if extract.checksum == zlib.crc32(path.read_bytes()):
            results = []
            for result, count in zip(extract.card.results, extract.counts, strict=True):
                results += [result] * count
            return replace(extract.card, results=results)
    return files.load(path)


def published() -> Scorecard:
    return side_by_side([*map(read, sorted(shipped("docs/scorecards").glob("*.json.gz")))])

"""The covering arrays of each function. They are the same for every target and seed.

Those of the newest standard take seconds to work out, so they ship in ``rows.json.gz``. After a
change to a domain, `write` brings that file up to date.
"""

import gzip
from functools import cache
from pathlib import Path

import msgspec

from xcompat.operations import OPERATIONS
from xcompat.operations.covering import Row, cover, supplement
from xcompat.operations.draw import Chooser, Draw
from xcompat.operations.record import Standard
from xcompat.standard.names import LATEST, SECTION

RowsByTopic = dict[str, list[Row]]
_FILE = Path(__file__).with_suffix(".json.gz")
_of_pointwise: dict[object, RowsByTopic] = {}


def covering(function: str, version: str, *, deep: bool) -> RowsByTopic:
    operation = OPERATIONS[function]

    def build(chooser: Chooser) -> None:
        operation.domain(Draw(operation, Standard(version), chooser))

    pairs = cover(build)
    found = {"combinations": pairs, "more-combinations": supplement(build, pairs)}
    return found | {"triples": cover(build, 3)} if deep else found


def computed(function: str, version: str, *, deep: bool = False) -> RowsByTopic:
    operation = OPERATIONS[function]
    if not operation.pointwise or function not in SECTION:
        return covering(function, version, deep=deep)
    # Most elementwise functions offer the very same choices as some other.
    key = operation.domain, operation.dtypes_in(version), operation.promotes, version, deep
    if key not in _of_pointwise:
        _of_pointwise[key] = covering(function, version, deep=deep)
    return _of_pointwise[key]


def write() -> None:
    sharing: dict[bytes, list[str]] = {}
    for function in SECTION:
        sharing.setdefault(msgspec.json.encode(computed(function, LATEST)), []).append(function)
    entries = [(functions, msgspec.Raw(own)) for own, functions in sharing.items()]
    _FILE.write_bytes(gzip.compress(msgspec.json.encode(entries), mtime=0))


@cache
def _shipped() -> dict[str, msgspec.Raw]:
    data = gzip.decompress(_FILE.read_bytes())
    entries = msgspec.json.decode(data, type=list[tuple[list[str], msgspec.Raw]])
    return {function: own for functions, own in entries for function in functions}


def rows(function: str, version: str, *, deep: bool = False) -> RowsByTopic:
    if function in SECTION and version == LATEST and not deep:
        return msgspec.json.decode(_shipped()[function], type=RowsByTopic)
    return computed(function, version, deep=deep)

"""The covering arrays of each function. They are the same for every target and seed."""

import hashlib
from functools import cache

import msgspec
import numpy as np

from xcompat.inputs.floats import Values
from xcompat.operations import OPERATIONS
from xcompat.operations.covering import Row, cover, supplement
from xcompat.operations.draw import Chooser, Draw
from xcompat.operations.record import Standard
from xcompat.paths import PACKAGE
from xcompat.reference.cache import cached
from xcompat.standard.names import SECTION

RowsByTopic = dict[str, list[Row]]

_of_pointwise: dict[object, RowsByTopic] = {}


def computed(function: str, version: str, *, deep: bool) -> RowsByTopic:
    operation = OPERATIONS[function]

    def build(chooser: Chooser) -> None:
        operation.domain(Draw(operation, Standard(version), chooser))

    pairs = cover(build)
    found = {"combinations": pairs, "more-combinations": supplement(build, pairs)}
    return found | {"triples": cover(build, 3)} if deep else found


@cache
def _code_digest() -> str:
    parts = ("authoring", "inputs", "operations", "standard")
    files = sorted(file for part in parts for file in (PACKAGE / part).glob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


@cached
def _encoded(function: str, version: str, deep: bool, _digest_for_the_key: str) -> Values:
    return np.frombuffer(msgspec.msgpack.encode(computed(function, version, deep=deep)), np.uint8)


def _stored(function: str, version: str, deep: bool) -> RowsByTopic:
    encoded = _encoded(function, version, deep, _code_digest())
    return msgspec.msgpack.decode(encoded.tobytes(), type=RowsByTopic)


def rows(function: str, version: str, *, deep: bool = False) -> RowsByTopic:
    """As `computed`, but kept on disk, unless the domain may be a user's."""
    operation = OPERATIONS[function]
    if function not in SECTION:
        return computed(function, version, deep=deep)
    if not operation.pointwise:
        return _stored(function, version, deep)
    # Most elementwise functions offer the very same choices as some other.
    key = operation.domain, operation.dtypes_in(version), operation.promotes, version, deep
    if key not in _of_pointwise:
        _of_pointwise[key] = _stored(function, version, deep)
    return _of_pointwise[key]

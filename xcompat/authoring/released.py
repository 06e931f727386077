"""What earlier releases checked, which stored baselines depend on.

``released.json`` lists for each function its ``topics``, with the revision that brought them, and
the ``turns`` in which its variants were first given out among the dtypes.
"""

import zlib
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from xcompat.inputs.arrays import Array
from xcompat.scorecard.model import REVISION


class _Function(msgspec.Struct):
    topics: dict[str, int] = {}
    turns: dict[str, int] = {}


_NEW = _Function()


@cache
def _released() -> dict[str, _Function]:
    data = Path(__file__).with_suffix(".json").read_bytes()
    return msgspec.json.decode(data, type=dict[str, _Function])


def revision(function: str, topic: str) -> int:
    """The revision of xcompat's checks since which a built-in topic has had its present calls."""
    return _released().get(function, _NEW).topics.get(topic, REVISION)


def _outline(variant: Any) -> str:
    """A variant as text, without its seeded data."""
    if isinstance(variant, Array | np.ndarray):
        return f"array{variant.shape}"
    if isinstance(variant, tuple | list):
        return f"({','.join(map(_outline, variant))})"
    if isinstance(variant, dict):
        return _outline(list(variant.items()))
    return repr(variant)


def fingerprints(variants: list[Any]) -> list[int]:
    """A number for each variant that depends on it alone, or on how many like it precede it."""
    outlines = list(map(_outline, variants))
    counted = (f"{text}{outlines[:i].count(text)}" for i, text in enumerate(outlines))
    return [zlib.crc32(text.encode()) >> 8 for text in counted]


def turns(function: str, variants: list[Any]) -> list[int]:
    """Whose turn each variant is. Adding or removing one does not move the others."""
    known = _released().get(function, _NEW).turns
    return [known.get(f"{number:06x}", number) for number in fingerprints(variants)]

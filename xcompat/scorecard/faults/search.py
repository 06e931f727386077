"""When two findings of a search are one fault, and what a fault is called."""

import re
import zlib
from collections.abc import Iterable

from msgspec.structs import replace

from xcompat.scorecard.model import FAILURES, LEVELS, NO_KERNEL, Fault

#: Stands for the function and the dtypes in a fault's id, which makes that a line of a baseline.
ID_INFIX = "search/any"

_PHRASES = {
    "dtype": "{}",
    "size": "{} elements or more",
    "layout": "{} input",
    "shape": "{} input",
    "values": "{} values",
    "keyword": "{}=",
    "use": "{}",
}


def values_of(features: Iterable[str], name: str) -> list[str]:
    """What the features of one class say, such as the dtypes for ``dtype``."""
    return sorted(f.partition(":")[2] for f in features if f.startswith(f"{name}:"))


def trigger(features: Iterable[str]) -> str:
    features = list(features)
    found = {name: values_of(features, name) for name in _PHRASES}
    found["size"] = sorted(found["size"], key=int)[-1:]
    return ", ".join(_PHRASES[name].format(value) for name in found for value in found[name])


def _identity(kind: str, features: list[str], steps: int) -> frozenset[str]:
    """The features that tell a fault from others of its kind. An exception's message does alone."""
    classes: tuple[str, ...] = ("function:", "use:") if steps > 1 else ("",)
    if kind == NO_KERNEL:
        classes = ("dtype:",) if values_of(features, "dtype") else ("function:",)
    elif kind.startswith("raises "):
        classes = ()
    return frozenset(feature for feature in features if feature.startswith(classes))


def fault_id(target: str, status: str, kind: str, features: list[str], steps: int) -> str:
    identity = _identity(kind, features, steps)
    words = values_of(identity, "function") or values_of(identity, "dtype") or kind.split()[1:2]
    slug = re.sub(r"[^a-z0-9_.+]", "", "+".join(word.strip("_") for word in words).lower())
    checksum = zlib.crc32(repr((kind, sorted(identity))).encode()) >> 12
    return f"{target}/{ID_INFIX}/{status}-{slug}-{checksum:05x}"


def _identity_of(fault: Fault) -> frozenset[str]:
    return _identity(fault.kind, fault.features, fault.steps)


def explains(known: Fault, other: Fault) -> bool:
    """Whether ``other`` fails in the same way, and has all that ``known`` needs in order to."""
    alike = (known.target, known.kind, known.status) == (other.target, other.kind, other.status)
    return alike and _identity_of(known) <= _identity_of(other)


def _importance(fault: Fault) -> tuple[object, ...]:
    """Silent faults first, and among them those that take several calls."""
    return FAILURES.index(fault.status), LEVELS.index(fault.level), fault.steps == 1, fault.id


def distinct(faults: Iterable[Fault]) -> list[Fault]:
    """Each fault once, in its plainest form. The order of ``faults`` does not matter."""
    kept: list[Fault] = []
    plainest_first = sorted(
        faults, key=lambda f: (len(_identity_of(f)), f.steps, len(f.features), f.id, f.results)
    )
    for fault in plainest_first:
        known = next((known for known in kept if explains(known, fault)), None)
        if known is None:
            kept.append(replace(fault))
        elif known.steps == fault.steps == 1:
            known.functions = sorted({*known.functions, *fault.functions})
    return sorted(kept, key=_importance)

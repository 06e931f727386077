"""When two findings of a search are one fault, and what a fault is called."""

import re
import zlib
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from xcompat.scorecard.faults.symptoms import (
    MANY_FUNCTIONS,
    WRONG_DTYPE,
    WRONG_SHAPE,
    WRONG_VALUE,
    twin,
)
from xcompat.scorecard.model import FAILURES, LEVELS, NO_KERNEL, Fault
from xcompat.standard import dtypes as dt
from xcompat.standard.names import section_of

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
#: Which of these shrinking ends in is a matter of chance.
_INTERCHANGEABLE = {
    "values:not finite": ("values:NaN", "values:infinite"),
    "dtype:signed": [f"dtype:{name}" for name in dt.SIGNED],
    "dtype:unsigned": [f"dtype:{name}" for name in dt.UNSIGNED],
    "dtype:half": [f"dtype:{name}" for name in dt.HALF],
    "dtype:complex": [f"dtype:{name}" for name in dt.COMPLEX],
}
_GENERAL = {feature: name for name, own in _INTERCHANGEABLE.items() for feature in own}
#: In a longer program, any of these just makes a constant.
_CONSTANTS = [
    f"function:{name}{like}" for name in ("full", "ones", "zeros") for like in ("", "_like")
]


def values_of(features: Iterable[str], name: str) -> list[str]:
    """What the features of one class say, such as the dtypes for ``dtype``."""
    return sorted(f.partition(":")[2] for f in features if f.startswith(f"{name}:"))


def trigger(features: Iterable[str]) -> str:
    features = list(features)
    found = {name: values_of(features, name) for name in _PHRASES}
    found["size"] = sorted(found["size"], key=int)[-1:]
    return ", ".join(_PHRASES[name].format(value) for name in found for value in found[name])


def _with_classes(features: Iterable[str], *classes: str) -> frozenset[str]:
    return frozenset(feature for feature in features if feature.partition(":")[0] in classes)


def _of_one_call(kind: str, features: list[str]) -> frozenset[str]:
    own = frozenset(features)
    if kind in (WRONG_SHAPE, WRONG_DTYPE):
        own -= {"size:16"}  # So many elements come with four dimensions.
    if kind == WRONG_DTYPE and _with_classes(own, "shape"):
        own -= _with_classes(own, "dtype")
    general = frozenset(_GENERAL.get(feature, feature) for feature in own)
    # Where the dtype is all that tells, its width matters. Complex ones share their code.
    by_dtype = own == _with_classes(own, "function", "dtype") and "dtype:complex" not in general
    return own if by_dtype else general


def _stands_for(feature: str) -> str:
    kind, _, name = feature.partition(":")
    if kind != "function":
        return feature
    return "function:full" if feature in _CONSTANTS else f"function:{twin(name)}"


def _identity(kind: str, features: list[str], steps: int) -> frozenset[str]:
    """The features that tell a fault from others of its kind. An exception's message does alone."""
    if kind == NO_KERNEL:
        return _with_classes(features, "dtype") or _with_classes(features, "function")
    if kind.startswith("raises "):
        return frozenset()
    if dropped := _with_classes(features, "dropped"):
        return dropped
    if steps == 1:
        return _of_one_call(kind, features)
    return frozenset(map(_stands_for, _with_classes(features, "function", "use")))


def fault_id(target: str, status: str, kind: str, features: list[str], steps: int) -> str:
    identity = _identity(kind, features, steps)
    named = (values_of(identity, name) for name in ("function", "dtype", "dropped"))
    words = next(filter(None, named), kind.split()[1:2])
    slug = re.sub(r"[^a-z0-9_.+]", "", "+".join(word.strip("_") for word in words).lower())
    checksum = zlib.crc32(repr((kind, sorted(identity))).encode()) >> 12
    return f"{target}/{ID_INFIX}/{status}-{slug}-{checksum:05x}"


def _identity_of(fault: Fault) -> frozenset[str]:
    return _identity(fault.kind, fault.features, fault.steps)


def _needs(fault: Fault, kind: str) -> frozenset[str]:
    """What a single call needs besides its function."""
    return _of_one_call(kind, fault.features) - _with_classes(fault.features, "function")


def _dtypes_mistaken(fault: Fault) -> tuple[str, ...]:
    return (fault.example.got, *fault.example.expected) if fault.example else (fault.id,)


def _is_about_promotion(fault: Fault) -> bool:
    """Whether it needs nothing but two dtypes, of which a 0-d array has one."""
    dtypes = {x.dtype for x in fault.example.inputs} if fault.example else set()
    needs = _needs(fault, WRONG_DTYPE) - _with_classes(fault.features, "values")
    return fault.kind in (WRONG_DTYPE, WRONG_VALUE) and needs == {"shape:0-d"} and len(dtypes) > 1


def _are_variants(a: Fault, b: Fault) -> bool:
    """Whether two single calls differ only as one fault's calls may."""
    kinds, functions = {a.kind, b.kind}, set(values_of(a.features + b.features, "function"))
    if a.status == "error":  # Each shape may have its own kernel, and that its own message.
        return a.features == b.features and len(a.features) > len(functions)
    if _is_about_promotion(a) and _is_about_promotion(b):
        return True
    if kinds == {WRONG_SHAPE} and len(functions) == 1:
        return bool(_with_classes(a.features, "keyword").intersection(b.features))
    if kinds == {WRONG_VALUE, WRONG_SHAPE} and len(functions) == 1:
        kind = WRONG_SHAPE  # A wrong shape that fits by chance shows as wrong values.
    elif kinds == {WRONG_DTYPE} and _dtypes_mistaken(a) == _dtypes_mistaken(b):
        kind = WRONG_DTYPE
    elif len(kinds) == 1 and len(functions) == 2 and len(set(map(twin, functions))) == 1:
        kind = a.kind
    else:
        return False
    return _needs(a, kind) == _needs(b, kind) != frozenset()


def _form(fault: Fault) -> frozenset[str]:
    """What one elementwise call needs of its operands' shapes and memory in order to fail."""
    sections = set(map(section_of, values_of(fault.features, "function")))
    is_elementwise = fault.steps == 1 and sections == {"elementwise_functions"}
    return _with_classes(fault.features if is_elementwise else (), "shape", "layout", "use")


def _has_form_of(known: Fault, other: Fault) -> bool:
    alike = (known.target, known.status, known.kind) == (other.target, other.status, other.kind)
    return alike and bool(_form(known)) and _form(known) <= _form(other)


def explains(known: Fault, other: Fault) -> bool:
    """Whether ``other`` fails in the same way, and has all that ``known`` needs in order to."""
    if (known.target, known.status) != (other.target, other.status):
        return False
    is_shared = len(known.functions) >= MANY_FUNCTIONS and {*other.functions} <= {*known.functions}
    if is_shared and _has_form_of(known, other):
        return True
    has, are_single = _identity_of(other), known.steps == other.steps == 1
    if known.kind != NO_KERNEL and are_single:
        has = has.union(other.features)
    if known.kind == other.kind and _identity_of(known) <= has:
        return True
    return are_single and _are_variants(known, other)


def _importance(fault: Fault) -> tuple[object, ...]:
    """Silent faults first, and among them those that take several calls."""
    return FAILURES.index(fault.status), LEVELS.index(fault.level), fault.steps == 1, fault.id


def _joined_across_functions(faults: list[Fault]) -> Iterator[Fault]:
    """Elementwise functions share the code that handles their operands."""
    waiting = sorted(faults, key=lambda fault: len(_form(fault)))
    while waiting:
        first = waiting.pop(0)
        alike = [fault for fault in waiting if _has_form_of(first, fault)]
        functions = {function for fault in (first, *alike) for function in fault.functions}
        if len(functions) >= MANY_FUNCTIONS and _form(first) in map(_form, alike):
            waiting = [fault for fault in waiting if fault not in alike]
            first = replace(first, functions=sorted(functions))
        yield first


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
    return sorted(_joined_across_functions(kept), key=_importance)

"""A trigger's conditions, in words."""

from collections.abc import Iterable

from xcompat.scorecard.faults.matching import class_of
from xcompat.scorecard.faults.properties import SIDES
from xcompat.standard import dtypes as dt

_PHRASES = {
    "broadcast:any": "an operand that is broadcast",
    "broadcast:0-d": "a 0-d array beside an n-d one",
    "promotion:any": "two dtypes",
    "promotion:0-d": "a 0-d array of a wider dtype",
    "shape:0-d": "0-d input",
    "shape:empty": "empty input",
    "shape:length 1": "an axis of length 1",
    "shape:not square": "a matrix that is not square",
    "layout:any": "a non-contiguous view",
    "layout:offset": "a view with an offset",
    "sharing:any": "arrays that share memory",
    "sharing:same": "the same array twice",
    "sharing:overlap": "overlapping arrays",
    "form:in-place": "the in-place operator",
    "form:reflected": "the reflected operator",
    "history:any": "an earlier call",
    "scalar:given": "a Python scalar",
    "scalar:negative zero": "the Python scalar -0.0",
    "scalar:x1": "a Python scalar for x1",
    "scalar:x2": "a Python scalar for x2",
    "scalar:past int64": "a Python integer of 2**63 or more",
    "scalar:not finite": "a non-finite Python scalar",
    "obj=:sequence": "a list or tuple for obj",
    "key=:negative step": "a negative step",
    "key=:step": "a step",
    "key=:stop before the first": "a slice that stops at -n - 1",
    "key=:0-d array": "a 0-d index array",
    "key=:mask": "a mask",
    "key=:ellipsis": "an ellipsis",
    "key=:None": "a new axis",
    "key=:slice": "a slice",
    "key=:array": "an index array",
    "key=:negative": "a negative index",
    "key=:sequence": "several indices",
    "key=:empty array": "an empty index array",
}
_TEMPLATES = {
    "rank": "{} or more dimensions",
    "size": "{} elements or more",
    "length": "an axis of length {} or more",
    "operands": "{} or more operands",
    "layout": "a {} view",
    "constant": "{} as a scalar or broadcast operand",
    "case": "the case {}",
}
_VALUES = {
    "NaN": "a NaN",
    "infinite": "an infinity",
    "zero": "a zero",
    "negative zero": "a negative zero",
    "negative index": "a negative index",
    "tie": "a number halfway between two integers",
    "repeated": "repeated values",
    "imaginary": "a purely imaginary number",
}
_ARGUMENTS = {
    "given": "{}=",
    "sequence": "a tuple for {}",
    "empty sequence": "{}=()",
    "array": "an array for {}",
    "empty array": "an empty array for {}",
    "0-d array": "a 0-d array for {}",
    "narrow array": "8- or 16-bit integers for {}",
    "unordered": "{} out of order",
    "zero": "a zero in {}",
    "negative zero": "{}=-0.0",
    "odd": "an odd {}",
    "None": "{}=None",
    "past int64": "{} of 2**63 or more",
    "not finite": "a non-finite {}",
}
#: Names for sets of dtypes, the largest first. The 16-bit floats count only if they are there.
_KINDS = {
    "floating dtypes": dt.FLOATING,
    "integer dtypes": dt.INTEGER,
    "signed integers": dt.SIGNED,
    "unsigned integers": dt.UNSIGNED,
    "real floats": dt.REAL_FLOAT,
    "complex dtypes": dt.COMPLEX,
}
_MOST_DTYPES = 6
MANY_PAIRS = "many pairs of dtypes"


def listing(words: Iterable[str], conjunction: str = "and") -> str:
    """``a, b and c``."""
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def dtypes(names: Iterable[str]) -> str:
    """Such as "bool or complex dtypes"."""
    left, words = set(names), []
    if len(spared := [name for name in dt.STANDARD if name not in left]) <= 3:
        return f"any dtype but {listing(spared)}" if spared else "any standard dtype"
    for kind, members in _KINDS.items():
        if left.issuperset(name for name in members if name not in dt.HALF):
            left.difference_update(members)
            words.append(kind)
    singles = [name for name in dt.ALL if name in left]
    words = singles + words + [name.replace("+", " with ") for name in sorted(left - set(singles))]
    if len(words) > _MOST_DTYPES and len(left) > len(singles):
        return MANY_PAIRS
    if len(words) > _MOST_DTYPES:
        words[_MOST_DTYPES - 1 :] = ["others"]
    return listing(words, "or")


def _property(kind: str, value: str) -> str:
    if phrase := _PHRASES.get(f"{kind}:{value}"):
        return phrase
    if kind == "values":
        return _VALUES.get(value, f"a {value} number")
    if kind == "scalar":
        return f"the Python scalar {value[1:]}" if value[:1] == "=" else f"a {value} Python scalar"
    if kind.endswith("="):
        if value[:1] == "=":
            return kind + value[1:]
        article = "" if kind.endswith("s=") else "a "
        return _ARGUMENTS.get(value, f"{article}{value} {{}}").replace("{}", kind[:-1])
    return _TEMPLATES.get(kind, f"{kind} {{}}").replace("{}", value)


def condition(text: str) -> str:
    kind, _, values = text.partition(":")
    if kind == "dtype":
        return dtypes(values.split("|"))
    return listing([_property(kind, value) for value in values.split("|")], "or")


def _phrases(required: list[str]) -> list[str]:
    """With "the Python scalar 0 for x2" as one phrase."""
    phrases = {text: condition(text) for text in required}
    scalars = [text for text in required if class_of(text) == "scalar"]
    if len(scalars) == 2 and (side := next((s for s in scalars if s in SIDES), "")):
        scalars.remove(side)
        phrases[scalars[0]] += f" for {side.removeprefix('scalar:')}"
        del phrases[side]
    return list(phrases.values())


def conditions(required: Iterable[str], unless: Iterable[str] = (), bounds: str = "") -> str:
    """Such as "a NaN and 4096 elements or more, in real floats"; "" for no condition.

    ``bounds`` on the operands take the place of the classes of their values.
    """
    required, unless = list(required), list(unless)
    if "scalar:negative zero" in required:  # The scalar is among the values.
        required = [text for text in required if text != "values:negative zero"]
    apart = ("dtype", "values") if bounds else ("dtype",)
    others = _phrases([text for text in required if class_of(text) not in apart])
    words = listing(others) if others else ""
    if bounds:
        words += f", where {bounds}" if words else bounds
    for text in required:
        if class_of(text) == "dtype":
            words += f", in {condition(text)}" if words else condition(text)
    if unless:
        words += f"{', but' if words else 'any call, but'} not with "
        words += listing(map(condition, unless), "or")
    return words

"""What the standard asks of a call, in our own words.

``standard/rules.toml`` says what each name does. The rules here hold for many names.
"""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from xcompat.scorecard.faults.wording import listing
from xcompat.scorecard.model import Example, Level
from xcompat.standard import dtypes, names

_MODALS: dict[Level, str] = {"must": "must", "should": "should", "extra": "is expected to"}
_FUNCTION_OF = {method: function for function, (method, _) in names.OPERATORS.items()}
_FUNCTION_OF["__matmul__"] = "matmul"
_NOT_FINITE = ("nan", "inf")

#: By what is checked. These need to know nothing more of the call.
_GENERAL = {
    "device": "put its result on the device asked for, or else on that of its input",
    "unchanged": "leave its input as it was",
    "state": "leave the library's settings and the floating-point environment as they were",
    "fresh": "return memory of its own here, so that a write to one array cannot change another",
}
_ARRAY_PROMOTION = "Two integer or two floating dtypes promote to the smallest that holds both."
_ZERO_D = "A 0-d array counts like any other."
_SCALAR_PROMOTION = (
    "A Python scalar, on either side, takes the dtype of the array; a complex one makes a real "
    "array complex at the same precision."
)


class _Table(NamedTuple):
    does: dict[str, str]
    returns: dict[str, str]
    raises: dict[str, str]


@cache
def _table() -> _Table:
    data = tomllib.loads(Path(names.__file__).with_name("rules.toml").read_text("utf-8"))

    def by_name(groups: dict[str, str]) -> dict[str, str]:
        return {name: phrase for phrase, members in groups.items() for name in members.split()}

    return _Table(data["does"], by_name(data["returns"]), by_name(data["raises"]))


def _phrase(phrases: dict[str, str], function: str) -> str:
    """An operator has the phrase of its function, and `linalg.matmul` that of `matmul`."""
    core = function.removeprefix("linalg.")
    alias = _FUNCTION_OF.get(function) or (core if core in names.SECTION else "")
    return phrases.get(function) or phrases.get(alias, "")


def purpose(function: str) -> str:
    """What a name has to do, as a phrase that follows "must"; "" for a name that is not known.

    Examples
    --------
    >>> purpose("maximum")
    'return the larger element, or NaN if either is NaN'
    """
    return _phrase(_table().does, function)


@cache
def _is_binary(function: str) -> bool:
    listed = names.parameters(function, names.LATEST) if function in names.SECTION else None
    return not {"x2", "other", "arrays"}.isdisjoint(listed or ())


def _promotion(function: str, section: str, example: Example) -> str:
    """The rule of type promotion that the call depends on; "" if there is none."""
    operands = example.inputs[1:] if function == "where" else example.inputs
    if _is_binary(function) and len({x.dtype for x in operands}) > 1:
        has_zero_d = any(not x.shape for x in operands)
        return f"{_ARRAY_PROMOTION} {_ZERO_D}" if has_zero_d else _ARRAY_PROMOTION
    if section != "type_promotion":
        return ""
    is_of_scalar = len(operands) == 1 and function != "can_cast"
    if function == "result_type":
        is_of_scalar = bool(re.search(r"[( ](-?\d|True|False|complex\()", example.source))
    return _SCALAR_PROMOTION if is_of_scalar else _ARRAY_PROMOTION


def _absent_dtype(example: Example) -> str:
    """The dtype, if the example calls nothing and only asks for that."""
    if example.source == "x" and example.check == "dtype":
        return "".join(example.expected[:1])
    name = example.source.removeprefix("xp.")
    return name if name in dtypes.ALL else ""


def _dtype(function: str) -> str:
    if phrase := _phrase(_table().returns, function):
        return f"return {phrase}"
    if _is_binary(function) and function in names.SECTION:
        return "return the dtype to which its operands promote"
    if purpose(function):
        return "keep the dtype of its input"
    return "return the expected dtype"


def _raises(function: str, section: str, example: Example) -> str:
    classes = [name for name in example.expected if name != "Exception"]
    what = f"raise {listing(classes, 'or')}" if classes else "raise"
    if section == "broadcasting" or re.search(r"[-+*/%&|^<>@]= ", example.source):
        return f"{what} if, in place, broadcasting would change the shape of the left operand"
    return f"{what} {_phrase(_table().raises, function) or 'for an argument that is not valid'}"


def _container(example: Example) -> str:
    match "".join(example.expected[:1]).split():
        case ["fields", *fields] if fields:
            return f"return a named tuple with the fields {listing(fields)}"
        case [*kind, "of", _]:
            return f"return its arrays in a {' '.join(kind)}"
    return "return an array of the library, even for a single number"


def _has_any(numbers: list[str], words: tuple[str, ...]) -> bool:
    return any(word in number for number in numbers for word in words)


def _about_value(function: str, level: Level, section: str, example: Example) -> str:
    """The sentence that says why this number is the right one; "" if the purpose says enough."""
    elementwise = names.section_of(_FUNCTION_OF.get(function, function)) == "elementwise_functions"
    given = [number for x in example.inputs for number in x.pattern]
    if any(x.base for x in example.inputs) and example.subject != "result":
        return "Operands that overlap are read before anything is written."
    if section == "complex_numbers":
        return "On a branch cut, the sign of the zero in the input chooses the side."
    if {example.got, *example.expected} == {"0.0", "-0.0"}:
        if level == "must":
            return "The sign of a zero counts here: the standard's special cases fix it."
        return "A zero has the sign that IEEE 754 and C99 give it."
    if section == "accuracy" and level == "must" and not example.tolerance:
        return "IEEE 754 applies: the result is the exact one, rounded to the nearest float."
    if section == "accuracy":
        return "Where the exact result is in range, the error stays within xcompat's budget."
    if elementwise and _has_any([*example.expected, *given], _NOT_FINITE):
        if level == "must":
            return "The standard fixes the result for infinities, NaNs and zeros, case by case."
        return "Infinities and NaNs follow IEEE 754 and C99."
    if function.startswith("unique_") and _has_any(given, ("nan",)):
        return "Values are compared as by ==, so each NaN is distinct and the two zeros are one."
    return ""


def _requirement(function: str, level: Level, section: str, example: Example) -> tuple[str, str]:
    """A phrase that follows "must", and a sentence that may follow that."""
    does = purpose(function) or "give the expected result"
    promotion = _promotion(function, section, example)
    if "signature(" in example.source and function in names.SECTION:
        listed = ", ".join(names.parameters(function, names.LATEST) or ())
        return f"exist, and take the parameters ({listed})", ""
    match example.check:
        case "runs":
            return does, promotion or "This call is valid, so it has to succeed."
        case "dtype":
            return _dtype(function), promotion
        case "raises":
            return _raises(function, section, example), ""
        case "type":
            return _container(example), ""
        case "value":
            return does, _about_value(function, level, section, example) or promotion
        case "shape":
            return does, "That fixes the shape of the result."
        case "equals":
            return does, promotion
    return _GENERAL[example.check], ""


def rule(function: str, level: Level, section: str, example: Example | None) -> str:
    """The rule that a failure breaks.

    Parameters
    ----------
    function, level, section
        As in the failing `Result`.
    example
        The failing call, which says what was checked.

    Examples
    --------
    >>> rule("maximum", "must", "elementwise_functions", None)
    'maximum must return the larger element, or NaN if either is NaN.'
    """
    phrase, remark = purpose(function) or "give the expected result", ""
    if example is not None:
        if dtype := _absent_dtype(example):
            return f"A library {_MODALS[level]} have the dtype {dtype}, and arrays that keep it."
        phrase, remark = _requirement(function, level, section, example)
    symbol = names.SYMBOL_OF.get(function)
    subject = f"{function} ({symbol})" if symbol else function
    sentences = [f"{subject} {_MODALS[level]} {phrase}.", remark]
    if level == "extra":
        sentences.append("The standard does not cover this case.")
    return " ".join(filter(None, sentences))

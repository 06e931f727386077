"""What a trigger says, in the coarser terms in which two are compared."""

import re
from functools import cache

from xcompat.scorecard.faults import symptoms
from xcompat.scorecard.faults.matching import class_of, options
from xcompat.scorecard.faults.properties import NEGATIVE_INDEX, SIDES
from xcompat.scorecard.model import NO_KERNEL, Trigger
from xcompat.standard import dtypes as dt
from xcompat.standard.names import OPERATORS, SECTION, section_of

_FUNCTION_OF = {method: name for name, (method, _) in OPERATORS.items()} | {"__matmul__": "matmul"}
#: In these classes, the value says how much of one thing it takes, and not which thing.
_BY_CLASS = {"constant": "broadcast", "length": "size", "rank": "rank", "size": "size"} | {
    name: name for name in ("broadcast", "layout", "promotion", "scalar", "sharing")
}
_NAMES_A_TYPE = re.compile(
    r"(?i)type|int\d|float|complex|bool|half|'(byte|char|short|int|long|double)'"
).search
_ON_EITHER_SIDE = dict.fromkeys(SIDES, "scalar:given")
_KINDS = {"bool": dt.BOOL, "integer": dt.INTEGER, "real": dt.REAL_FLOAT, "complex": dt.COMPLEX}


def canonical(function: str) -> str:
    """An operator counts as its function, and ``linalg.matmul`` as ``matmul``."""
    alias = function.removeprefix("linalg.")
    return _FUNCTION_OF.get(function, alias if alias in SECTION else function)


def condition_on(trigger: Trigger, kind: str) -> str:
    return "&".join(text for text in trigger.conditions if class_of(text) == kind)


@cache
def _form(*conditions: str) -> frozenset[str]:
    found = {
        _BY_CLASS.get(class_of(text), text)
        for text in conditions
        if class_of(text) not in ("dtype", "values") or text == NEGATIVE_INDEX
    }
    if "promotion:0-d" in conditions:
        found.add("broadcast")
    return frozenset(found)


def form(trigger: Trigger) -> frozenset[str]:
    """What a trigger asks of a call besides dtypes and values, without the details."""
    return _form(*trigger.conditions)


def classes_of(trigger: Trigger) -> frozenset[str]:
    return frozenset(map(class_of, form(trigger)))


def kinds_of(trigger: Trigger) -> tuple[str, ...]:
    """The kinds of dtype in which it fails."""
    named = {name[6:] for name in options(condition_on(trigger, "dtype"))} - {""}
    listed = named or {name.split("/")[2] for name in trigger.results}
    dtypes = {dtype for text in listed for dtype in text.split("+")}
    return tuple(kind for kind, own in _KINDS.items() if dtypes.intersection(own)) or ("any",)


def kind_of_symptom(trigger: Trigger) -> str:
    """Special cases have code of their own, so one keyword does not tie them to other failures."""
    has_keyword = any("=" in kind for kind in classes_of(trigger))
    is_special_case = trigger.symptom == symptoms.WRONG_SPECIAL and has_keyword
    return trigger.symptom if is_special_case else symptoms.family(trigger.symptom)


def stage_of(trigger: Trigger) -> str:
    """The stage of the compiler at which it first appears; "" if it does so in eager mode."""
    return trigger.owner.partition(" ")[2]


def is_elementwise(trigger: Trigger) -> bool:
    return section_of(canonical(trigger.function)) == "elementwise_functions"


def is_about_a_dtype(trigger: Trigger) -> bool:
    """A library says "not implemented" of much else, so the message has to name a type."""
    if trigger.symptom.startswith(NO_KERNEL):
        by_dtype = trigger.untested or bool(_NAMES_A_TYPE(trigger.reason))
        return trigger.symptom != NO_KERNEL and by_dtype
    return bool(trigger.lacks)


def exact_conditions(trigger: Trigger) -> frozenset[str]:
    """Its conditions besides dtypes, with any layout for one and a rough size for an exact one."""
    found = set()
    for text in trigger.conditions:
        kind, _, value = text.partition(":")
        if kind in ("size", "length") and value.isdecimal():
            found.add(f"size:{int(value).bit_length()}")
        elif kind != "dtype":
            found.add(kind if kind == "layout" else _ON_EITHER_SIDE.get(text, text))
    return frozenset(found)

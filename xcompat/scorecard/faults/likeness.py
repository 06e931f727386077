"""The keys of a trigger. Those that share a key are one fault.

The rarer a likeness is by chance, the less else it takes: one exception message joins any two
functions, while a plain wrong value joins only related ones, or a great many.
"""

import re
from collections.abc import Hashable, Iterable, Iterator

from xcompat.scorecard.faults import symptoms
from xcompat.scorecard.faults.matching import class_of
from xcompat.scorecard.faults.traits import (
    canonical,
    classes_of,
    condition_on,
    exact_conditions,
    form,
    is_about_a_dtype,
    is_elementwise,
    kind_of_symptom,
    kinds_of,
    stage_of,
)
from xcompat.scorecard.model import NO_KERNEL, SILENT, Trigger
from xcompat.standard.names import section_of

_OF_NUMBERS = (symptoms.INACCURATE, symptoms.WRONG_VALUE, symptoms.WRONG_SPECIAL)
_OF_SHAPES = ("broadcast", "rank", "shape", "size")


def _of_exception(trigger: Trigger) -> Iterator[Hashable]:
    own = form(trigger)
    symptom = NO_KERNEL if trigger.symptom.startswith(NO_KERNEL) else trigger.symptom
    yield trigger.owner, symptom, canonical(trigger.function), classes_of(trigger)
    # Each function has its own words for an integer that the library cannot take.
    if any(text.endswith(":past int64") for text in trigger.conditions):
        yield trigger.owner, "past int64"
    # What a function does not provide for may end in other messages for other shapes.
    if unexpected := frozenset(text for text in own if class_of(text) not in _OF_SHAPES):
        yield trigger.owner, trigger.function, unexpected
    if not trigger.symptom.startswith(NO_KERNEL):
        for kind in classes_of(trigger).difference(_OF_SHAPES):
            yield trigger.owner, trigger.symptom, trigger.function, kind
        # A message about dtypes may have several causes in one function. Others seldom do.
        if not condition_on(trigger, "dtype"):
            yield trigger.owner, trigger.symptom, trigger.function
        yield trigger.owner, trigger.symptom, own
        return
    yield trigger.owner, trigger.function, trigger.reason
    if trigger.conditions and trigger.certain:
        yield trigger.owner, NO_KERNEL, tuple(trigger.conditions)


def _arguments(trigger: Trigger) -> frozenset[str]:
    """Its form without the shapes, and with any value for one that shrinking happened to leave."""
    own = (text for text in form(trigger) if class_of(text) not in _OF_SHAPES)
    return frozenset(re.sub(r":=.*", ":given", text) for text in own) or classes_of(trigger)


def _by_form(trigger: Trigger) -> Iterator[Hashable]:
    """Of a silent failure that asks something of the call besides dtypes and values."""
    classes, symptom = classes_of(trigger), trigger.symptom
    telling = classes.difference(_OF_SHAPES) or classes
    if symptom in symptoms.ABOUT_VALUES:
        yield symptoms.WRONG_VALUE, _arguments(trigger)
    family = kind_of_symptom(trigger)
    # Whether an error of rounding shows depends on the data, so its conditions say little.
    if family != symptoms.WRONG_SPECIAL and (trigger.certain or symptom != symptoms.INACCURATE):
        yield classes
    # Where the lengths are equal, a wrong shape shows as wrong values.
    if symptom in (symptoms.WRONG_SHAPE, symptoms.WRONG_VALUE):
        yield "shape or values", telling if symptom == symptoms.WRONG_SHAPE else classes
    # Unless they tell the whole story, the conditions besides a size may be there by chance.
    if not trigger.certain:
        telling |= classes & {"size"}
    by_chance = symptom == symptoms.WRONG_SHAPE and not trigger.certain
    if by_chance or symptom == symptoms.INACCURATE:
        family = symptoms.WRONG_VALUE
    yield from ((family, kind) for kind in telling)


def _sides(trigger: Trigger) -> list[str]:
    """Such as ``x <`` for the bound ``x < -1``. A library may have another formula on that side."""
    sides = {"<": "<", "<=": "<", "is -inf": "<", ">": ">", ">=": ">", "is inf": ">"}
    found = (re.match(r"([\w.]+) ([<>]=?|is -?inf$)", bound) for bound in trigger.bounds)
    return [f"{bound[1]} {sides[bound[2]]}" for bound in found if bound]


def _is_about_a_copy(trigger: Trigger) -> bool:
    if condition_on(trigger, "history"):
        return trigger.symptom in (symptoms.CHANGES_INPUT, symptoms.SHARES_MEMORY)
    return "case:copy" in trigger.conditions


def _by_numbers(trigger: Trigger) -> Iterator[Hashable]:
    """Of a silent failure that asks nothing of the call but dtypes and values."""
    symptom, values = trigger.symptom, condition_on(trigger, "values")
    if symptom != symptoms.WRONG_ZERO:
        yield symptoms.family(symptom)
    # An overflow has nothing to do with the sign of a zero.
    if symptom in symptoms.ABOUT_VALUES and values != "values:very large":
        yield symptoms.WRONG_ZERO
    if symptom in (symptoms.INACCURATE, *symptoms.ABOUT_VALUES):
        yield values
        yield from _sides(trigger)
        if trigger.bounds:
            yield tuple(trigger.bounds)


def _within_function(trigger: Trigger) -> Iterator[Hashable]:
    if trigger.status not in SILENT:
        yield trigger.symptom
    elif form(trigger):
        yield from _by_form(trigger)
        if _is_about_a_copy(trigger):
            yield "copy"
    else:
        yield from ((kind, key) for kind in kinds_of(trigger) for key in _by_numbers(trigger))


def _coincidences(trigger: Trigger) -> Iterator[Hashable]:
    """What two bugs in one function seldom share, whatever else their failures seem to need."""
    if _arguments(trigger) == {"layout"}:
        yield "layout"
    if trigger.status not in SILENT:
        return
    dtypes, values = condition_on(trigger, "dtype"), condition_on(trigger, "values")
    if "size" in classes_of(trigger) and values in ("values:NaN", "values:infinite"):
        yield "size", values
    is_numeric = trigger.symptom in _OF_NUMBERS
    is_narrow = "|" not in dtypes or not is_elementwise(trigger)
    if dtypes and is_narrow and is_numeric and classes_of(trigger).issubset(("rank", "size")):
        yield dtypes


def _among_related(trigger: Trigger) -> Iterator[Hashable]:
    stage, dtypes = stage_of(trigger), condition_on(trigger, "dtype")
    if trigger.symptom not in (symptoms.INACCURATE, *symptoms.ABOUT_VALUES):
        yield from ((stage, trigger.symptom, asked) for asked in trigger.fingerprint.split())
    elif trigger.fingerprint:
        yield (
            stage,
            trigger.symptom,
            trigger.fingerprint,
            exact_conditions(trigger),
            kinds_of(trigger),
        )
    is_particular = exact_conditions(trigger) or (dtypes and trigger.certain)
    if is_particular and not is_elementwise(trigger) and not condition_on(trigger, "history"):
        family, section = symptoms.family(trigger.symptom), section_of(canonical(trigger.function))
        if family == symptoms.INACCURATE and not form(trigger):  # Many formulas overflow.
            section = symptoms.twin(trigger.function)
        yield stage, section, family, exact_conditions(trigger), kinds_of(trigger)


def _in_either_spelling(trigger: Trigger, own: Iterable[Hashable]) -> Iterator[Hashable]:
    """An operator or an alias may have its own code, so it has to fail just like its function."""
    arguments = frozenset(text for text in _arguments(trigger) if class_of(text) != "form")
    alike = canonical(trigger.function), symptoms.family(trigger.symptom), arguments
    for key in own:
        yield stage_of(trigger), trigger.function, key
        yield stage_of(trigger), alike, key


def keys(trigger: Trigger, *, is_secondary: bool) -> Iterator[Hashable]:
    """A lesser failure that comes with a function's fault does not tie that to another's."""
    if is_about_a_dtype(trigger):
        yield stage_of(trigger), trigger.symptom
        return
    yield from _in_either_spelling(trigger, _coincidences(trigger))
    if trigger.status == "error":
        yield from _of_exception(trigger)
    else:
        yield from _in_either_spelling(trigger, _within_function(trigger))
        if trigger.status != "missing" and (form(trigger) or not is_secondary):
            yield from _among_related(trigger)


def common_keys(trigger: Trigger) -> Iterator[Hashable]:
    """Keys that count only if many functions show them clearly."""
    for kind in kinds_of(trigger):
        yield stage_of(trigger), kind, symptoms.family(trigger.symptom), exact_conditions(trigger)
    if (example := trigger.example) and example.check == "dtype":
        yield stage_of(trigger), example.got, tuple(example.expected), form(trigger)


def rough_key(trigger: Trigger) -> Hashable:
    """A key that counts only if a great many functions are known to share the fault."""
    own = form(trigger)
    family = "" if len(own) > 1 and trigger.status in SILENT else symptoms.family(trigger.symptom)
    return (
        stage_of(trigger),
        family,
        own - {"rank"} or (exact_conditions(trigger), kinds_of(trigger)),
    )

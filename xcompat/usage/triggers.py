"""Holds a call, which may be known only in part, against the triggers of a target's faults."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from xcompat.scorecard.faults import wording
from xcompat.scorecard.faults.matching import Match, class_of, match, meets, options
from xcompat.scorecard.faults.properties import NEGATIVE_INDEX, Properties, of_number, properties
from xcompat.scorecard.faults.symptoms import is_misrounded
from xcompat.scorecard.faults.traits import canonical
from xcompat.scorecard.model import SILENT, Fault, Result, Trigger
from xcompat.standard.dtypes import HALF, REAL
from xcompat.standard.names import section_of
from xcompat.usage.arguments import DEFAULT_INTEGER, Call, facts

#: What the data is taken to be, unless the user says.
USUAL_DTYPES = ("float32", "float64")
#: What ordinary data may well have. Any other condition that the code gives no sign of is unusual.
_ORDINARY_CLASSES = ("size", "length", "rank")
_ORDINARY = frozenset(
    "broadcast:any values:NaN values:infinite values:negative values:repeated values:tie "
    "values:zero".split()
) | {"shape:not square", NEGATIVE_INDEX}
_UNUSUAL_CLASSES = ("shape", "layout", "sharing", "history", "promotion")
#: The conditions on a parameter that an array of unknown dtype or shape may meet.
_OF_AN_ARRAY = ("mask", "empty array")

_ADD_AN_AXIS = ("expand_dims", "stack")
#: A wrong answer of these is in one field, which the code may never read.
_RETURN_RECORDS = ("finfo", "iinfo", "__array_namespace_info__")
#: A function mostly works if this many of its results pass for each that a trigger fails.
_MOSTLY = 3


class Question(NamedTuple):
    """What the user has asked about: the ``dtypes`` of the data, and ``everything`` unusual too.

    With ``other_dtypes``, the faults of dtypes that nobody has mentioned are wanted as well.
    """

    dtypes: tuple[str, ...] = ()
    everything: bool = False
    other_dtypes: bool = True


class Hit(NamedTuple):
    """A trigger that a call does not rule out. If ``unusual``, the code gives no sign of it.

    ``as_far_as_known`` says that the call meets all of its conditions.
    """

    fault: Fault
    trigger: Trigger
    certain: bool
    condition: str
    dtypes: tuple[str, ...]
    unusual: bool
    as_far_as_known: bool


def _properties(function: str, call: Call, data: str | None, integer: str) -> Properties:
    """Those of a call, if its arrays of unknown dtype have the dtype ``data``."""
    dtypes: dict[str | None, str] = {DEFAULT_INTEGER: integer, "int64": integer}
    if data is None:
        return properties(facts(function, call, dtypes))
    found = properties(facts(function, call, dtypes | {None: data}))
    if "dtype" not in found.undecided:
        return found
    has_operand = any(argument.kind == "array" for argument in call.flattened())
    known = found.known if has_operand else found.known | {f"dtype:{data}"}
    return found._replace(known=known, undecided=found.undecided - {"dtype"})


def _match(trigger: Trigger, call: Call, known: Properties) -> Match | None:
    if call.more:
        classes = set(map(class_of, trigger.conditions + trigger.unless)) - {"dtype", "case"}
        return match(trigger, known._replace(undecided=known.undecided | classes))
    if _needs_another_scalar(trigger, call) or _needs_no_array(trigger, call):
        return None
    if _contradicts(trigger, call, known):
        return None
    found = match(trigger, known)
    if found and found.undecided and not _has_unknown(call):
        # An array of unknown shape leaves its parameter undecided, but it is not a slice.
        for condition in found.undecided:
            if class_of(condition).endswith("=") and not condition.endswith(_OF_AN_ARRAY):
                return None
    if found and found.unless:
        # That an empty array would escape a fault does not make it doubtful.
        likely = [text for text in found.unless if class_of(text) not in _UNUSUAL_CLASSES]
        return found._replace(unless=likely)
    return found


def _contradicts(trigger: Trigger, call: Call, known: Properties) -> bool:
    """Whether it needs input that the other arguments rule out."""
    has_axis = any(name == "axis" and given.kind == "int" for name, given in call.keywords)
    if has_axis and "shape:0-d" in trigger.conditions and trigger.function not in _ADD_AN_AXIS:
        return True
    may_be_complex = "dtype" in known.undecided or any("complex" in name for name in known.known)
    return "values:imaginary" in trigger.conditions and not may_be_complex


def _needs_another_scalar(trigger: Trigger, call: Call) -> bool:
    """Whether the call's Python number is of another class than the one that was seen to fail.

    A fault that needs a broadcast operand, and even then only some values, is in a shortcut for
    one kind of number, as for the exponent 0.5. The conditions do not say which, but the example
    does.
    """
    if trigger.certain or not trigger.example or "broadcast:any" not in trigger.conditions:
        return False
    for argument, seen in zip(call.args, trigger.example.inputs, strict=False):
        if argument.kind in ("int", "float") and seen.size == 1 and seen.dtype in REAL:
            numbers = (float(text) for text in (*seen.pattern[:1], argument.text))
            if len({frozenset(of_number(number)) for number in numbers}) > 1:
                return True
    return False


def _needs_no_array(trigger: Trigger, call: Call) -> bool:
    """Whether ``asarray`` is given an array, and was seen to fail for something else.

    No condition tells an array from a buffer, but the example does.
    """
    if trigger.function != "asarray" or trigger.certain or trigger.conditions:
        return False
    has_array = any(argument.kind == "array" for argument in call.args)
    return has_array and trigger.example is not None and not trigger.example.inputs


def _has_other_numbers(trigger: Trigger, call: Call) -> bool:
    """Whether a fault that shows only now and then was seen with numbers that the call lacks.

    ``var(x, correction=3)`` fails for two elements, which says little of ``correction=1``; and
    ``x[-2:-8:-3]`` says little of ``x[::-1]``.
    """
    if trigger.certain or not trigger.example:
        return False
    bounds = [b for part in call.flattened() if part.kind == "slice" for b in part.items[:2]]
    if bounds and all(bound.text == "None" for bound in bounds):
        return bool(re.search(r"\d:", trigger.example.source))
    for name, argument in call.keywords:
        if argument.kind in ("int", "float") and f"{name}=:given" in trigger.conditions:
            seen = re.search(rf"\b{name}=(-?[\d.]+)[,)]", trigger.example.source)
            if seen and seen[1] != argument.text and name != "axis":
                return True
    return False


def _has_unknown(call: Call) -> bool:
    """Whether an argument, or the step of a slice, could be anything."""
    return any(part.kind == "unknown" for a in call.flattened() for part in (a, *a.items[2:]))


def _is_ordinary(condition: str) -> bool:
    is_about_size = class_of(condition) in _ORDINARY_CLASSES
    return is_about_size or not _ORDINARY.isdisjoint(options(condition))


def _is_unusual(found: Match) -> bool:
    if found.trigger.level == "should" and not found.certain:
        return True
    return not all(map(_is_ordinary, found.undecided))


def _failing_dtypes(trigger: Trigger) -> set[tuple[str, ...]]:
    """The dtypes of each of its results, which are the third part of an id."""
    parts = {name.split("/")[2] for name in trigger.results}
    return {() if part == "any" else tuple(part.split("+")) for part in parts}


def _is_obscure(trigger: Trigger, results: list[Result]) -> bool:
    """Whether it needs something rare that its conditions do not name."""
    if trigger.untested or any(class_of(text) != "dtype" for text in trigger.conditions):
        return False
    if trigger.function in _RETURN_RECORDS:
        return trigger.status in SILENT
    if trigger.certain or section_of(canonical(trigger.function)) == "elementwise_functions":
        return False
    dtypes = _failing_dtypes(trigger)
    passed = sum(result.status == "pass" and result.dtypes in dtypes for result in results)
    return passed > _MOSTLY * len(trigger.results)


_words = lru_cache(maxsize=2**12)(wording.conditions)


def _condition(found: Match, only_in: list[str]) -> str:
    conditions = [text for text in found.undecided if class_of(text) != "dtype" or not only_in]
    if only_in:
        conditions.append(f"dtype:{'|'.join(only_in)}")
    words = _words(tuple(conditions), tuple(found.unless))
    if found.trigger.certain or any(class_of(text) == "values" for text in conditions):
        return words
    return f"some values, with {words}" if words else "some values"


def _matters_only_for(trigger: Trigger, call: Call) -> str:
    """What it takes for a sure departure from the standard to change a program's answer."""
    example = trigger.example
    if trigger.status not in SILENT or example is None:
        return ""
    if call.result == "tested":
        return "a size that would turn the test the other way"
    if example.check == "type" and example.got.startswith(("list", "tuple")):
        return "code that relies on the kind of sequence"
    if example.check == "dtype" and {example.got, *example.expected} == {"int32", "int64"}:
        return "code that relies on that dtype, or integers past its range"
    return ""


def _applies(trigger: Trigger, dtypes: tuple[str, ...]) -> bool:
    """Whether valid code can run into it, in a dtype that counts."""
    if trigger.example and trigger.example.check == "raises":
        return False
    if trigger.level != "extra":
        return True
    # Of what lies outside the standard, only a 16-bit float that the user has asked for counts.
    own = {dtype for failing in _failing_dtypes(trigger) for dtype in failing}
    return bool(own.intersection(HALF, dtypes))


class _Candidate(NamedTuple):
    """``signs`` are the conditions that a call has to be known to meet, or the hit is unusual."""

    fault: Fault
    trigger: Trigger
    is_obscure: bool
    signs: list[str]
    #: The dtypes of which a call needs one; none if any will do.
    dtypes: frozenset[str]


class _Known(NamedTuple):
    """A call's properties: as they stand, and for each dtype that its data is assumed to have."""

    call: Call
    plain: Properties
    assumed: dict[str, Properties]
    dtypes: tuple[str, ...]


@lru_cache(maxsize=2**16)
def _known(function: str, call: Call, data: tuple[str, ...], integer: str) -> _Known:
    plain = _properties(function, call, None, integer)
    is_open = "dtype" in plain.undecided
    assumed = {dtype: _properties(function, call, dtype, integer) for dtype in data if is_open}
    named = dict.fromkeys(argument.dtype for argument in call.flattened() if argument.dtype)
    dtypes = tuple(integer if name == DEFAULT_INTEGER else name for name in named)
    return _Known(call, plain, assumed, dtypes)


def _signs(trigger: Trigger) -> list[str]:
    others = (text for text in trigger.conditions if class_of(text) not in ("dtype", "promotion"))
    return [text for text in others if not _is_ordinary(text)]


def _dtypes(trigger: Trigger) -> frozenset[str]:
    conditions = (text for text in trigger.conditions if class_of(text) == "dtype")
    return frozenset(name for text in conditions for name in re.split("[:|+]", text)[1:])


class Triggers:
    """Those of one target. ``absent_dtypes`` are left to its limits."""

    def __init__(
        self,
        faults: list[Fault],
        results: dict[str, list[Result]],
        absent_dtypes: set[str],
        question: Question,
    ) -> None:
        self._question = question
        self._integer = "int32" if "int64" in absent_dtypes else "int64"
        self._candidates: dict[str, list[_Candidate]] = defaultdict(list)
        for fault in faults:
            for trigger in fault.triggers or _of_search(fault):
                own = results.get(trigger.function)
                if not own or trigger.lacks in absent_dtypes:
                    continue
                if _applies(trigger, question.dtypes):
                    about = _is_obscure(trigger, own), _signs(trigger), _dtypes(trigger)
                    candidate = _Candidate(fault, trigger, *about)
                    self._candidates[trigger.function].append(candidate)
        #: Whether the scorecard tells only in which dtypes a function fails, as the first ones do.
        self.untested = all(trigger.untested for fault in faults for trigger in fault.triggers)

    def hits(self, function: str, call: Call) -> list[Hit]:
        candidates = self._candidates.get(function)
        if not candidates:
            return []
        data = self._question.dtypes or USUAL_DTYPES
        known = _known(function, call, data, self._integer)
        if self._question.dtypes or not self._question.other_dtypes:
            possible = {*data, *known.dtypes, self._integer}
            candidates = [c for c in candidates if not c.dtypes or c.dtypes & possible]
        if not self._question.everything:
            candidates = [
                candidate
                for candidate in candidates
                if not candidate.is_obscure and all(meets(known.plain, s) for s in candidate.signs)
            ]
        return [hit for candidate in candidates if (hit := self._hit(candidate, known))]

    def _hit(self, candidate: _Candidate, known: _Known) -> Hit | None:
        fault, trigger, is_obscure, *_ = candidate
        if not (possible := _match(trigger, known.call, known.plain)):
            return None
        tried = ((dtype, _match(trigger, known.call, own)) for dtype, own in known.assumed.items())
        matches = {dtype: found for dtype, found in tried if found}
        if known.assumed and not matches:
            return self._in_other_dtypes(fault, possible, known.dtypes)
        found = next(iter(matches.values()), possible)
        unusual = is_obscure or _is_unusual(found) or _has_other_numbers(trigger, known.call)
        if unusual and not self._question.everything:
            return None
        in_all = len(matches) == len(known.assumed) or self._question.dtypes
        only_in = [] if in_all else list(matches)
        certain = found.certain and not only_in and not is_obscure
        condition = "" if certain else _condition(found, only_in) or "some uses"
        if not certain and trigger.example and is_misrounded(trigger.example):
            unusual, condition = True, f"the last digit to matter, and {condition}"
        elif certain and (harm := _matters_only_for(trigger, known.call)):
            certain, condition = False, harm
        dtypes = tuple(matches) or known.dtypes
        return Hit(fault, trigger, certain, condition, dtypes, unusual, not found.undecided)

    def _in_other_dtypes(self, fault: Fault, found: Match, named: tuple[str, ...]) -> Hit | None:
        """A trigger that needs a dtype which neither the code nor the user has mentioned."""
        wanted = [text for text in found.undecided if class_of(text) == "dtype"]
        others = found._replace(undecided=[t for t in found.undecided if t not in wanted])
        if self._question.dtypes or not wanted:
            return None
        if (named or _is_unusual(others)) and not self._question.everything:
            return None
        dtypes = tuple(option.partition(":")[2] for option in options(wanted[0]))
        condition = _condition(found, [])
        return Hit(fault, found.trigger, False, condition, dtypes, True, not others.undecided)


def _of_search(fault: Fault) -> list[Trigger]:
    """A search's fault has features and no triggers. Its dtypes are all that can rule it out."""
    dtypes = [text.partition(":")[2] for text in fault.features if class_of(text) == "dtype"]
    conditions = [f"dtype:{'|'.join(dtypes)}"] if dtypes else []
    return [
        Trigger(name, fault.kind, fault.owner, fault.level, fault.status, fault.results, conditions)
        for name in fault.functions
    ]

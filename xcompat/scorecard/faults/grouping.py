"""Which triggers have one cause, and the id of that fault.

Each trigger gives a few keys, and those that share a key are one fault. The rarer a likeness is by
chance, the less else it takes: one exception message joins any two functions, while a plain wrong
value joins only related ones, or a great many.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from itertools import permutations

from xcompat.scorecard.faults import search, symptoms
from xcompat.scorecard.faults.matching import class_of, options
from xcompat.scorecard.faults.properties import NEGATIVE_INDEX, SIDES
from xcompat.scorecard.faults.symptoms import MANY_FUNCTIONS
from xcompat.scorecard.model import LEVELS, NO_KERNEL, SILENT, Fault, Trigger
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
_OF_SHAPES = ("broadcast", "rank", "shape", "size")
#: The arithmetic of these functions is that of an elementwise one.
_BUILT_ON = {
    "cumulative_prod": "multiply",
    "cumulative_sum": "add",
    "diff": "subtract",
    "prod": "multiply",
    "sum": "add",
}
_KINDS = {"bool": dt.BOOL, "integer": dt.INTEGER, "real": dt.REAL_FLOAT, "complex": dt.COMPLEX}


def canonical(function: str) -> str:
    """An operator counts as its function, and ``linalg.matmul`` as ``matmul``."""
    alias = function.removeprefix("linalg.")
    return _FUNCTION_OF.get(function, alias if alias in SECTION else function)


def _condition(trigger: Trigger, kind: str) -> str:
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


def _classes(trigger: Trigger) -> frozenset[str]:
    return frozenset(map(class_of, form(trigger)))


def _kinds(trigger: Trigger) -> tuple[str, ...]:
    """The kinds of dtype in which it fails."""
    named = {name[6:] for name in options(_condition(trigger, "dtype"))} - {""}
    listed = named or {name.split("/")[2] for name in trigger.results}
    dtypes = {dtype for text in listed for dtype in text.split("+")}
    return tuple(kind for kind, own in _KINDS.items() if dtypes.intersection(own)) or ("any",)


def _stage(trigger: Trigger) -> str:
    """The stage of the compiler at which it first appears; "" if it does so in eager mode."""
    return trigger.owner.partition(" ")[2]


def _is_elementwise(trigger: Trigger) -> bool:
    return section_of(canonical(trigger.function)) == "elementwise_functions"


def is_about_a_dtype(trigger: Trigger) -> bool:
    """A library says "not implemented" of much else, so the message has to name a type."""
    if trigger.symptom.startswith(NO_KERNEL):
        by_dtype = trigger.untested or bool(_NAMES_A_TYPE(trigger.reason))
        return trigger.symptom != NO_KERNEL and by_dtype
    return bool(trigger.lacks)


def _of_exception(trigger: Trigger) -> Iterator[Hashable]:
    own = form(trigger)
    symptom = NO_KERNEL if trigger.symptom.startswith(NO_KERNEL) else trigger.symptom
    yield trigger.owner, symptom, canonical(trigger.function), _classes(trigger)
    # Each function has its own words for an integer that the library cannot take.
    if any(text.endswith(":past int64") for text in trigger.conditions):
        yield trigger.owner, "past int64"
    # What a function does not provide for may end in other messages for other shapes.
    if unexpected := frozenset(text for text in own if class_of(text) not in _OF_SHAPES):
        yield trigger.owner, trigger.function, unexpected
    if not trigger.symptom.startswith(NO_KERNEL):
        for kind in _classes(trigger).difference(_OF_SHAPES):
            yield trigger.owner, trigger.symptom, trigger.function, kind
        # A message about dtypes may have several causes in one function. Others seldom do.
        if not _condition(trigger, "dtype"):
            yield trigger.owner, trigger.symptom, trigger.function
        yield trigger.owner, trigger.symptom, own
        return
    yield trigger.owner, trigger.function, trigger.reason
    if trigger.conditions and trigger.certain:
        yield trigger.owner, NO_KERNEL, tuple(trigger.conditions)


def _arguments(trigger: Trigger) -> frozenset[str]:
    """Its form without the shapes, and with any value for one that shrinking happened to leave."""
    own = (text for text in form(trigger) if class_of(text) not in _OF_SHAPES)
    return frozenset(re.sub(r":=.*", ":given", text) for text in own) or _classes(trigger)


def _by_form(trigger: Trigger) -> Iterator[Hashable]:
    """Of a silent failure that asks something of the call besides dtypes and values."""
    classes, symptom = _classes(trigger), trigger.symptom
    telling = classes.difference(_OF_SHAPES) or classes
    if symptom in symptoms.ABOUT_VALUES:
        yield symptoms.WRONG_VALUE, _arguments(trigger)
    # Special cases have code of their own, so one keyword does not tie them to other failures. And
    # whether an error of rounding shows depends on the data, so its conditions say little.
    is_special_case = symptom == symptoms.WRONG_SPECIAL and any("=" in kind for kind in classes)
    if not is_special_case and (trigger.certain or symptom != symptoms.INACCURATE):
        yield classes
    # Where the lengths are equal, a wrong shape shows as wrong values.
    if symptom in (symptoms.WRONG_SHAPE, symptoms.WRONG_VALUE):
        yield "shape or values", telling if symptom == symptoms.WRONG_SHAPE else classes
    # Unless they tell the whole story, the conditions besides a size may be there by chance.
    if not trigger.certain:
        telling |= classes & {"size"}
    by_chance = symptom == symptoms.WRONG_SHAPE and not trigger.certain
    family = symptom if is_special_case else symptoms.family(symptom)
    if by_chance or symptom == symptoms.INACCURATE:
        family = symptoms.WRONG_VALUE
    yield from ((family, kind) for kind in telling)


def _sides(trigger: Trigger) -> list[str]:
    """Such as ``x <`` for the bound ``x < -1``. A library may have another formula on that side."""
    sides = {"<": "<", "<=": "<", "is -inf": "<", ">": ">", ">=": ">", "is inf": ">"}
    found = (re.match(r"([\w.]+) ([<>]=?|is -?inf$)", bound) for bound in trigger.bounds)
    return [f"{bound[1]} {sides[bound[2]]}" for bound in found if bound]


def _is_about_a_copy(trigger: Trigger) -> bool:
    if _condition(trigger, "history"):
        return trigger.symptom in (symptoms.CHANGES_INPUT, symptoms.SHARES_MEMORY)
    return "case:copy" in trigger.conditions


def _by_numbers(trigger: Trigger) -> Iterator[Hashable]:
    """Of a silent failure that asks nothing of the call but dtypes and values."""
    symptom, values = trigger.symptom, _condition(trigger, "values")
    if symptom != symptoms.WRONG_ZERO:
        yield symptoms.family(symptom)
    # An overflow has nothing to do with the sign of a zero.
    if symptom in symptoms.ABOUT_VALUES and values != "values:very large":
        yield symptoms.WRONG_ZERO
    if symptom in (symptoms.INACCURATE, *symptoms.ABOUT_VALUES):
        yield values
        yield from _sides(trigger)


def _within_function(trigger: Trigger) -> Iterator[Hashable]:
    if trigger.status not in SILENT:
        yield trigger.symptom
    elif form(trigger):
        yield from _by_form(trigger)
        if _is_about_a_copy(trigger):
            yield "copy"
    else:
        yield from ((kind, key) for kind in _kinds(trigger) for key in _by_numbers(trigger))


def _coincidences(trigger: Trigger) -> Iterator[Hashable]:
    """What two bugs in one function seldom share, whatever else their failures seem to need."""
    if _arguments(trigger) == {"layout"}:
        yield "layout"
    if trigger.status not in SILENT:
        return
    dtypes, values = _condition(trigger, "dtype"), _condition(trigger, "values")
    if "size" in _classes(trigger) and values in ("values:NaN", "values:infinite"):
        yield "size", values
    is_numeric = trigger.symptom in (
        symptoms.INACCURATE,
        symptoms.WRONG_VALUE,
        symptoms.WRONG_SPECIAL,
    )
    is_narrow = "|" not in dtypes or not _is_elementwise(trigger)
    if dtypes and is_narrow and is_numeric and _classes(trigger).issubset(("rank", "size")):
        yield dtypes


def _exact(trigger: Trigger) -> frozenset[str]:
    """Its conditions besides dtypes, with any layout for one and a rough size for an exact one."""
    found = set()
    for text in trigger.conditions:
        kind, _, value = text.partition(":")
        if kind in ("size", "length") and value.isdecimal():
            found.add(f"size:{int(value).bit_length()}")
        elif kind != "dtype":
            found.add(kind if kind == "layout" else _ON_EITHER_SIDE.get(text, text))
    return frozenset(found)


def _among_related(trigger: Trigger) -> Iterator[Hashable]:
    stage, dtypes = _stage(trigger), _condition(trigger, "dtype")
    if trigger.symptom not in (symptoms.INACCURATE, *symptoms.ABOUT_VALUES):
        yield from ((stage, trigger.symptom, asked) for asked in trigger.fingerprint.split())
    elif trigger.fingerprint:
        yield stage, trigger.symptom, trigger.fingerprint, _exact(trigger), _kinds(trigger)
    is_particular = _exact(trigger) or (dtypes and trigger.certain)
    if is_particular and not _is_elementwise(trigger) and not _condition(trigger, "history"):
        family, section = symptoms.family(trigger.symptom), section_of(canonical(trigger.function))
        if family == symptoms.INACCURATE and not form(trigger):  # Many formulas overflow.
            section = symptoms.twin(trigger.function)
        yield stage, section, family, _exact(trigger), _kinds(trigger)


def _keys(trigger: Trigger, *, is_secondary: bool) -> Iterator[Hashable]:
    """A lesser failure that comes with a function's fault does not tie that to another's."""
    if is_about_a_dtype(trigger):
        yield _stage(trigger), trigger.symptom
        return
    place = _stage(trigger), canonical(trigger.function)
    yield from ((place, key) for key in _coincidences(trigger))
    if trigger.status == "error":
        yield from _of_exception(trigger)
    else:
        yield from ((place, key) for key in _within_function(trigger))
        if trigger.status != "missing" and (form(trigger) or not is_secondary):
            yield from _among_related(trigger)


def _common_keys(trigger: Trigger) -> Iterator[Hashable]:
    """Keys that count only if many functions show them clearly."""
    for kind in _kinds(trigger):
        yield _stage(trigger), kind, symptoms.family(trigger.symptom), _exact(trigger)
    if (example := trigger.example) and example.check == "dtype":
        yield _stage(trigger), example.got, tuple(example.expected), form(trigger)


def _rough_key(trigger: Trigger) -> Hashable:
    """A key that counts only if a great many functions are known to share the fault."""
    own = form(trigger)
    family = "" if len(own) > 1 and trigger.status in SILENT else symptoms.family(trigger.symptom)
    return _stage(trigger), family, own - {"rank"} or (_exact(trigger), _kinds(trigger))


def _is_clear(trigger: Trigger) -> bool:
    """Whether it says enough to be told from another fault with the same symptom."""
    if _is_elementwise(trigger):
        return trigger.widespread or trigger.certain
    return bool(form(trigger)) or (trigger.certain and bool(trigger.conditions))


def _numbers(trigger: Trigger) -> set[str]:
    """The classes of number that it needs. A NaN and an infinity tend to go wrong together."""
    names = (name for text in trigger.conditions for name in options(text))
    return {name.replace("infinite", "NaN") for name in names if class_of(name) == "values"}


def _is_special_case(narrow: Trigger, wide: Trigger) -> bool:
    """Of two failures that are alike, whether one needs all that the other does, and more."""
    if _condition(wide, "history") and not narrow.certain:
        return narrow.status in SILENT  # What a library keeps may spoil any later call.
    if narrow.status in SILENT:  # What the one seems to need may be how the values fell.
        is_vague = not (wide.certain or form(wide)) and _numbers(wide) <= _numbers(narrow)
        return is_vague and not set(_kinds(wide)).isdisjoint(_kinds(narrow))
    same_dtypes = _condition(wide, "dtype") == _condition(narrow, "dtype") != ""
    alike = narrow.owner == wide.owner and (bool(form(wide)) or same_dtypes)
    return alike and form(wide) < form(narrow)


def _is_inherited(composite: Trigger, basic: Trigger) -> bool:
    """Whether a function fails for just such numbers as the elementwise one that it is built on."""
    values = [set(options(_condition(t, "values"))) for t in (composite, basic)]
    return (
        _BUILT_ON.get(composite.function) == basic.function
        and _classes(composite) <= {"rank"}
        and not form(basic)
        and bool(_condition(composite, "values"))
        and values[0] <= values[1]
        and _kinds(composite) == _kinds(basic)
    )


class _Groups:
    """Union and find, over the positions of triggers."""

    def __init__(self, count: int) -> None:
        self._parent = list(range(count))

    def root(self, at: int) -> int:
        while (parent := self._parent[at]) != at:
            self._parent[at] = at = self._parent[parent]
        return at

    def join(self, members: Iterable[int]) -> None:
        roots = [self.root(at) for at in members]
        for root in roots:
            self._parent[root] = min(roots)


def _order(trigger: Trigger) -> tuple[object, ...]:
    """The first trigger of a fault gives its example."""
    return (
        LEVELS.index(trigger.level),
        trigger.status != "wrong",
        len(form(trigger)),
        canonical(trigger.function),
        trigger.function.startswith("_"),
        trigger.symptom != symptoms.WRONG_VALUE,
        trigger.symptom,
        trigger.results,
    )


def _by_key(keys: Iterable[Iterable[Hashable]]) -> Iterable[list[int]]:
    """For each key, the positions of the triggers that give it."""
    members: dict[Hashable, list[int]] = defaultdict(list)
    for at, own in enumerate(keys):
        for key in own:
            members[key].append(at)
    return members.values()


def _join_alike(groups: _Groups, triggers: list[Trigger]) -> None:
    leading: dict[tuple[str, str], Trigger] = {}
    for trigger in triggers:
        leading.setdefault((canonical(trigger.function), trigger.status), trigger)
    for members in _by_key(
        _keys(t, is_secondary=t.level != leading[canonical(t.function), t.status].level)
        for t in triggers
    ):
        groups.join(members)


def _join_special_cases(groups: _Groups, triggers: list[Trigger]) -> None:
    def comparable(trigger: Trigger) -> Iterator[Hashable]:
        if trigger.symptom.startswith("raises "):
            yield trigger.symptom
        elif trigger.status == "wrong" and not _is_elementwise(trigger):
            yield _stage(trigger), trigger.function, symptoms.family(trigger.symptom)
        elif trigger.symptom in (symptoms.INACCURATE, symptoms.WRONG_VALUE):
            yield _stage(trigger), trigger.function, _condition(trigger, "dtype")

    statuses: dict[int, set[str]] = defaultdict(set)
    for at, trigger in enumerate(triggers):
        statuses[groups.root(at)].add(trigger.status)
    # An inaccuracy that comes with a wrong value has its cause already.
    explained = {
        at
        for at, trigger in enumerate(triggers)
        if trigger.status == "inaccurate" and "wrong" in statuses[groups.root(at)]
    }
    for members in _by_key(map(comparable, triggers)):
        for at in (at for at in members if at not in explained):
            wide = (other for other in members if _is_special_case(triggers[at], triggers[other]))
            groups.join([at, next(wide, at)])


def _join_inherited(groups: _Groups, triggers: list[Trigger]) -> None:
    def operation(trigger: Trigger) -> Iterator[Hashable]:
        yield _stage(trigger), trigger.symptom, _BUILT_ON.get(trigger.function, trigger.function)

    for members in _by_key(map(operation, triggers)):
        for pair in permutations(members, 2):
            if _is_inherited(*(triggers[at] for at in pair)):
                groups.join(pair)


def _join_widespread(groups: _Groups, triggers: list[Trigger]) -> None:
    """An exception's message tells as much by itself, and what is missing is missing on its own."""

    def functions(members: Iterable[int]) -> int:
        return len({canonical(triggers[at].function) for at in members})

    usable = [trigger.status not in ("error", "missing") for trigger in triggers]
    established: set[int] = set()
    for members in _by_key(_common_keys(t) if usable[at] else () for at, t in enumerate(triggers)):
        clear = functions(at for at in members if _is_clear(triggers[at]))
        # "An earlier call" says little, and most caches are one function's own.
        enough = (
            4 * MANY_FUNCTIONS if _condition(triggers[members[0]], "history") else MANY_FUNCTIONS
        )
        if clear >= enough and 3 * clear >= functions(members):
            groups.join(members)
            established.update(members)
    for members in _by_key([_rough_key(t)] if usable[at] else () for at, t in enumerate(triggers)):
        if functions(established.intersection(members)) >= 2 * MANY_FUNCTIONS:
            groups.join(members)


def group(triggers: Iterable[Trigger]) -> list[list[Trigger]]:
    """The triggers of one target, by cause. Their order does not matter."""
    ordered = sorted(triggers, key=_order)
    groups = _Groups(len(ordered))
    for join in (_join_alike, _join_special_cases, _join_inherited, _join_widespread):
        join(groups, ordered)
    found: dict[int, list[Trigger]] = defaultdict(list)
    for at, trigger in enumerate(ordered):
        found[groups.root(at)].append(trigger)
    return list(found.values())


def _slug(text: str) -> str:
    words = re.findall(r"[a-z0-9]+", re.sub(r"^raises (\w+).*", r"\1", text).lower())
    return "-".join(word for word in words if word not in ("for", "of", "its"))[:40]


def _id(target: str, words: str, *identity: object) -> str:
    return f"{target}/fault/{words}-{zlib.crc32(repr(identity).encode()) >> 12:05x}"


def _ids(target: str, trigger: Trigger) -> list[str]:
    """The ids that a trigger can give its fault, from the most general to the most particular."""
    family, function = symptoms.family(trigger.symptom), canonical(trigger.function)
    own = [] if is_about_a_dtype(trigger) else sorted(form(trigger))
    identity = _stage(trigger), family, own
    named = f"{_slug(function)}-{_slug(family)}"
    return [
        _id(target, _slug(" ".join([_slug(family), *map(class_of, own)])), *identity),
        _id(target, named, *identity, function),
        _id(target, named, *identity, function, _kinds(trigger), _condition(trigger, "values")),
    ]


def ids(target: str, groups: list[list[Trigger]]) -> list[str]:
    """For each group, an id that no other has. One of few functions is named after the first."""
    offered = []
    for triggers in groups:
        functions = {canonical(trigger.function) for trigger in triggers}
        is_general = len(functions) >= MANY_FUNCTIONS or is_about_a_dtype(triggers[0])
        offered.append(_ids(target, triggers[0])[0 if is_general else 1 :])
    taken: dict[str, int] = {}
    for at in sorted(range(len(groups)), key=lambda at: -len(groups[at])):
        spare = f"{offered[at][-1]}.{at}"
        taken[next((name for name in offered[at] if name not in taken), spare)] = at
    return sorted(taken, key=taken.__getitem__)


def ids_of(fault: Fault) -> set[str]:
    """Its id, and each that it could have in a run of more or fewer functions."""
    return {fault.id, *(name for t in fault.triggers for name in _ids(fault.target, t))}


def _checks(fault: Fault) -> set[tuple[str, str]]:
    return {
        (symptoms.family(trigger.symptom).partition(":")[0], name.partition("/")[2])
        for trigger in fault.triggers
        for name in trigger.results
    }


def same_fault(a: Fault, b: Fault) -> bool:
    """Whether the faults of two runs, versions or modes make some check fail in the same way."""
    if not (a.triggers and b.triggers):
        return a.id == b.id or (bool(a.kind) and (search.explains(a, b) or search.explains(b, a)))
    return not set(a.functions).isdisjoint(b.functions) and not _checks(a).isdisjoint(_checks(b))

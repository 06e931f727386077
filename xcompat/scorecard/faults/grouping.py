"""Which triggers have one cause."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import permutations

from xcompat.scorecard.faults import symptoms
from xcompat.scorecard.faults.likeness import common_keys, keys, rough_key
from xcompat.scorecard.faults.matching import class_of, options
from xcompat.scorecard.faults.symptoms import MANY_FUNCTIONS
from xcompat.scorecard.faults.traits import (
    canonical,
    classes_of,
    condition_on,
    form,
    is_elementwise,
    kind_of_symptom,
    kinds_of,
    stage_of,
)
from xcompat.scorecard.model import LEVELS, SILENT, Trigger

#: The arithmetic of these functions is that of an elementwise one.
_BUILT_ON = {
    "cumulative_prod": "multiply",
    "cumulative_sum": "add",
    "diff": "subtract",
    "prod": "multiply",
    "sum": "add",
}


def _is_clear(trigger: Trigger) -> bool:
    """Whether it says enough to be told from another fault with the same symptom."""
    if is_elementwise(trigger):
        return trigger.widespread or trigger.certain
    return bool(form(trigger)) or (trigger.certain and bool(trigger.conditions))


def _numbers(trigger: Trigger) -> set[str]:
    """The classes of number that it needs. A NaN and an infinity tend to go wrong together."""
    names = (name for text in trigger.conditions for name in options(text))
    return {name.replace("infinite", "NaN") for name in names if class_of(name) == "values"}


def _is_special_case(narrow: Trigger, wide: Trigger) -> bool:
    """Of two failures that are alike, whether one needs all that the other does, and more."""
    if condition_on(wide, "history") and not narrow.certain:
        return narrow.status in SILENT  # What a library keeps may spoil any later call.
    if narrow.status in SILENT:  # What else the one seems to need may be how the NaNs fell.
        both_need_nan = "values:NaN" in _numbers(wide) & _numbers(narrow)
        asks_less = bool(form(wide)) and form(wide) <= form(narrow)
        return both_need_nan and asks_less and not set(kinds_of(wide)).isdisjoint(kinds_of(narrow))
    same_dtypes = condition_on(wide, "dtype") == condition_on(narrow, "dtype") != ""
    alike = narrow.owner == wide.owner and (bool(form(wide)) or same_dtypes)
    return alike and form(wide) < form(narrow)


def _is_inherited(composite: Trigger, basic: Trigger) -> bool:
    """Whether a function fails for just such numbers as the elementwise one that it is built on."""
    values = [set(options(condition_on(t, "values"))) for t in (composite, basic)]
    return (
        _BUILT_ON.get(composite.function) == basic.function
        and classes_of(composite) <= {"rank"}
        and not form(basic)
        and bool(condition_on(composite, "values"))
        and values[0] <= values[1]
        and kinds_of(composite) == kinds_of(basic)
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


def _by_key(given: Iterable[Iterable[Hashable]]) -> Iterable[list[int]]:
    """For each key, the positions of the triggers that give it."""
    members: dict[Hashable, list[int]] = defaultdict(list)
    for at, own in enumerate(given):
        for key in own:
            members[key].append(at)
    return members.values()


def _join_alike(groups: _Groups, triggers: list[Trigger]) -> None:
    leading: dict[tuple[str, str], Trigger] = {}
    for trigger in triggers:
        leading.setdefault((canonical(trigger.function), trigger.status), trigger)
    for members in _by_key(
        keys(t, is_secondary=t.level != leading[canonical(t.function), t.status].level)
        for t in triggers
    ):
        groups.join(members)


def _join_special_cases(groups: _Groups, triggers: list[Trigger]) -> None:
    def comparable(trigger: Trigger) -> Iterator[Hashable]:
        if trigger.symptom.startswith("raises "):
            yield trigger.symptom
        elif trigger.status == "wrong" and not is_elementwise(trigger):
            yield stage_of(trigger), trigger.function, symptoms.family(trigger.symptom)
        elif trigger.symptom in (symptoms.INACCURATE, symptoms.WRONG_VALUE):
            yield stage_of(trigger), trigger.function, condition_on(trigger, "dtype")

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


def _join_unexplained(groups: _Groups, triggers: list[Trigger]) -> None:
    """A trigger that spares some of its calls may describe the data that happened to show a fault.

    So it joins another with its function and symptom, and rather one that tells the whole story.
    """

    def comparable(trigger: Trigger) -> Iterator[Hashable]:
        if trigger.status == "wrong" and not is_elementwise(trigger):
            yield stage_of(trigger), trigger.function, trigger.level, kind_of_symptom(trigger)

    for members in _by_key(map(comparable, triggers)):
        explained_first = sorted(members, key=lambda at: not triggers[at].certain)
        for at in (at for at in members if not triggers[at].certain):
            kinds = set(kinds_of(triggers[at]))
            alike = (other for other in explained_first if kinds & set(kinds_of(triggers[other])))
            groups.join([at, next(alike)])


def _join_inherited(groups: _Groups, triggers: list[Trigger]) -> None:
    def operation(trigger: Trigger) -> Iterator[Hashable]:
        yield stage_of(trigger), trigger.symptom, _BUILT_ON.get(trigger.function, trigger.function)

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
    for members in _by_key(common_keys(t) if usable[at] else () for at, t in enumerate(triggers)):
        evident = [at for at in members if _is_clear(triggers[at])]
        # Elementwise functions share code with each other, and little with the rest.
        elementwise = functions(at for at in evident if is_elementwise(triggers[at]))
        clear = functions(evident)
        alike = max(elementwise, clear - elementwise)
        # "An earlier call" says little, and most caches are one function's own.
        enough = (
            4 * MANY_FUNCTIONS if condition_on(triggers[members[0]], "history") else MANY_FUNCTIONS
        )
        if alike >= enough and 3 * clear >= functions(members):
            groups.join(members)
            established.update(members)
    for members in _by_key([rough_key(t)] if usable[at] else () for at, t in enumerate(triggers)):
        if functions(established.intersection(members)) >= 2 * MANY_FUNCTIONS:
            groups.join(members)


def group(triggers: Iterable[Trigger]) -> list[list[Trigger]]:
    """The triggers of one target, by cause. Their order does not matter."""
    ordered = sorted(triggers, key=_order)
    groups = _Groups(len(ordered))
    joins = _join_alike, _join_special_cases, _join_unexplained, _join_inherited, _join_widespread
    for join in joins:
        join(groups, ordered)
    found: dict[int, list[Trigger]] = defaultdict(list)
    for at, trigger in enumerate(ordered):
        found[groups.root(at)].append(trigger)
    return list(found.values())

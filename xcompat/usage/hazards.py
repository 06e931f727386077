"""What some code can run into on one target: the target's limits, and its faults."""

import re
from collections import defaultdict
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from xcompat.scorecard.findings import workaround
from xcompat.scorecard.model import FAILURES, SILENT, Fault, Level, Result, Status, Target
from xcompat.standard.dtypes import ALL
from xcompat.usage.arguments import ANY_CALL, Argument, Call
from xcompat.usage.comments import silences
from xcompat.usage.limits import Limit, Limits
from xcompat.usage.model import OnArray, Use
from xcompat.usage.triggers import Hit, Question, Triggers

#: Uses by their function and their arguments, and then by whether those are known to be arrays.
Calls = dict[tuple[str, Call | None, OnArray], list[Use]]

_EXCEPTION = re.compile(r"\w+(?=:)")
#: A use of ``size`` other than a test for one value, such as ``if x.size`` or ``x.size == 0``.
_COMPUTES_WITH_SIZE = re.compile(r"\.size\b(?!:( |$)| *(==|!= *0\b|(and|or|else)\b))")
_PARENTS = {"NotImplementedError": "RuntimeError", "IndexError": "LookupError"}
_IF_AN_ARRAY = {
    "always": "",
    "sometimes": "an array there, which only some callers pass",
    "perhaps": "an operand that is an array",
}


class Hazard(Struct, kw_only=True):
    """One limit or fault, as the calls of one function run into it.

    A ``blocker`` is certain, and stops the program. What is not ``certain`` has a ``condition``
    on what it ``depends_on``. If it is ``unusual``, it needs a dtype or an input that the code
    gives no sign of. A limit has the level "allowed", and no ``fault`` or ``result``.
    """

    function: str
    kind: Literal["limit", "fault"]
    level: Level | Literal["allowed"]
    status: Status
    cause: str
    certain: bool
    blocker: bool
    condition: str
    depends_on: Literal["data", "library"] = "data"
    unusual: bool = False
    dtypes: list[str]
    reason: str
    workaround: str
    fault: str = ""
    result: str = ""
    places: list[str] = []


class Touch(NamedTuple):
    """A hazard and its uses. If it ``gates``, it fails ``--require``."""

    hazard: Hazard
    uses: list[Use]
    gates: bool


def _only_tests_size(source: str) -> bool:
    code = source.partition("#")[0].strip()
    return ".size" in code and not _COMPUTES_WITH_SIZE.search(code)


def group_calls(uses: list[Use]) -> Calls:
    calls: Calls = defaultdict(list)
    for use in uses:
        call = use.call
        if call is None and use.dtypes:
            arrays = tuple(Argument("array", dtype=dtype) for dtype in use.dtypes)
            call = Call((Argument("list", items=arrays),), more=True)
        if call and use.function == "size" and _only_tests_size(use.source):
            call = replace(call, result="tested")
        calls[use.function, call, use.on_array].append(use)
    return calls


def is_handled(use: Use, exceptions: tuple[str, ...]) -> bool:
    if not use.caught or not exceptions:
        return False
    parents = (_PARENTS.get(name) for name in exceptions)
    return not use.caught.isdisjoint((*exceptions, *parents, "Exception", "BaseException"))


def _raised(hit: Hit) -> tuple[str, ...]:
    if hit.trigger.status == "missing":
        return ("AttributeError",)
    found = _EXCEPTION.match(hit.trigger.reason) if hit.trigger.status == "error" else None
    return (found[0],) if found else ()


def _of_limit(function: str, limit: Limit, on_array: OnArray) -> Hazard:
    condition = limit.condition or _IF_AN_ARRAY[on_array]
    return Hazard(
        function=function,
        kind="limit",
        level="allowed",
        status=limit.status,
        cause=limit.title,
        certain=not condition,
        blocker=not condition,
        condition=condition,
        depends_on=limit.depends_on,
        dtypes=[limit.dtype] if limit.dtype else [],
        reason=f"{limit.title}; the standard allows that" if not limit.dtype else limit.title,
        workaround=limit.workaround,
    )


def _workaround(hit: Hit, results: list[Result]) -> str:
    if "key=:negative step" in hit.trigger.conditions:
        return "use xp.flip"
    if hit.trigger.function == "size":
        return "use array_api_compat.size(x)"
    tried = (r for r in results if r.float32_fix is not None and r.id in hit.trigger.results)
    return next((workaround(r) for r in tried if set(r.dtypes) & set(hit.dtypes)), "")


def _of_hit(hit: Hit, on_array: OnArray) -> Hazard:
    trigger, certain = hit.trigger, hit.certain and on_array == "always"
    return Hazard(
        function=trigger.function,
        kind="fault",
        level=trigger.level,
        status=trigger.status,
        cause=hit.fault.title,
        certain=certain,
        blocker=certain and trigger.status not in SILENT,
        condition=hit.condition or _IF_AN_ARRAY[on_array],
        unusual=hit.unusual,
        dtypes=list(hit.dtypes),
        reason=trigger.reason or hit.fault.reason,
        workaround="",
        fault=hit.fault.id,
        result=trigger.results[0],
    )


def _urgency(touch: Touch) -> tuple[object, ...]:
    """What is certain comes first, and then silently wrong results before exceptions."""
    hazard = touch.hazard
    severity = hazard.level == "should", FAILURES.index(hazard.status)
    return not hazard.certain, hazard.unusual, severity, -len(hazard.places), hazard.function


class Exposure:
    """How some code fares on one target.

    Attributes
    ----------
    touches : list of Touch
        The most urgent first.
    graph_breaks : list of Use
        Where a compiler that survives graph breaks has to make one.
    silenced : set of str
        The places at which a comment hides a warning.
    """

    def __init__(
        self,
        target: Target,
        results: dict[str, list[Result]],
        faults: list[Fault],
        question: Question,
    ) -> None:
        self._name, self._results, self._question = target.parts, results, question
        self.limits = Limits(target, results)
        self._triggers = Triggers(faults, results, self.limits.absent_dtypes, question)
        self._found: dict[tuple[object, ...], Touch] = {}
        self.touches: list[Touch] = []
        self.graph_breaks: list[Use] = []
        self.silenced: set[str] = set()

    def runs(self, use: Use) -> bool:
        """Whether the guards let this target get to a use, and no comment silences it."""
        if self.limits.kind not in use.backends:
            return False
        return not use.ignored or not silences(use.ignored, self._name)

    def examine(self, calls: Calls, outside: list[Use], *, recorded: bool) -> None:
        for use in outside:
            self._add_limit(use.function, self.limits.of_outside(use), use.on_array, [use])
        for (function, call, on_array), uses in calls.items():
            if self._add_limit(function, self.limits.of_call(function, call), on_array, uses):
                continue
            stated = self._question.dtypes
            if recorded and stated and uses[0].dtypes and set(stated).isdisjoint(uses[0].dtypes):
                continue
            if limit := self.limits.of_dtypes(function, call, list(stated)):
                self._add(
                    _of_limit(function, limit, on_array), uses, (), gates=on_array != "perhaps"
                )
            self._add_faults(function, call or ANY_CALL, on_array, uses)
        for touch in self._found.values():
            touch.uses.sort(key=lambda use: use.position)
            touch.hazard.places = list(dict.fromkeys(use.place for use in touch.uses))
            touch.hazard.dtypes.sort(key=lambda name: ALL.index(name) if name in ALL else len(ALL))
        self.touches = sorted(self._found.values(), key=_urgency)

    def _add_limit(
        self, function: str, limit: Limit | None, on_array: OnArray, uses: list[Use]
    ) -> bool:
        """Returns whether the call is certain to be refused, so that no fault of it matters."""
        if limit is None:
            return False
        hazard = _of_limit(function, limit, on_array)
        if self.limits.breaks_graphs and limit.splits and not limit.condition:
            self.graph_breaks += filter(self.runs, uses)
            return False
        self._add(hazard, uses, limit.raises, gates=not limit.condition and on_array != "perhaps")
        return hazard.certain

    def _add_faults(self, function: str, call: Call, on_array: OnArray, uses: list[Use]) -> None:
        seen = set()
        hits = self._triggers.hits(function, call)
        for hit in sorted(hits, key=lambda hit: (not hit.certain, hit.unusual)):
            if hit.fault.id in seen:
                continue
            seen.add(hit.fault.id)
            hazard = _of_hit(hit, on_array)
            # A scorecard without experiments can rule out no call in a dtype that fails.
            is_established = hit.certain or (self._triggers.untested and hit.as_far_as_known)
            gates = is_established and on_array != "perhaps" and hazard.level != "should"
            if self._add(hazard, uses, _raised(hit), gates=gates):
                hazard.workaround = _workaround(hit, self._results.get(function, []))

    def _add(
        self, hazard: Hazard, uses: list[Use], raises: tuple[str, ...], *, gates: bool
    ) -> bool:
        """Returns whether the hazard is a new one."""
        kind = self.limits.kind
        exposed = [use for use in uses if kind in use.backends and not is_handled(use, raises)]
        if any(use.ignored for use in exposed):
            self.silenced.update(use.place for use in exposed if not self.runs(use))
            exposed = list(filter(self.runs, exposed))
        if not exposed:
            return False
        key = hazard.function, hazard.fault or hazard.cause, hazard.condition, hazard.level, gates
        touch = self._found.setdefault(key, Touch(hazard, [], gates))
        touch.uses.extend(exposed)
        touch.hazard.dtypes += [name for name in hazard.dtypes if name not in touch.hazard.dtypes]
        return touch.hazard is hazard

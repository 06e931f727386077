"""From the id of a fault or a result to the one failing call that is reproduced."""

from typing import NamedTuple

from msgspec.structs import replace

from xcompat.errors import unknown
from xcompat.reports.repro.script import script
from xcompat.scorecard.model import Example, Fault, Input, Result, Scorecard, Target
from xcompat.standard.names import SECTION, is_attribute

#: So many ids are searched for one that is near to an unknown one. There may be 200,000.
_CANDIDATES = 300


class Subject(NamedTuple):
    """What an id stands for. ``result`` holds the call to show, and ``name`` is the id."""

    name: str
    result: Result
    target: Target
    fault: Fault | None

    @property
    def is_fault(self) -> bool:
        return self.fault is not None and self.fault.id == self.name

    def script(self, *, trusted: bool = False) -> str:
        return script(replace(self.result, id=self.name), self.target, trusted=trusted)


def without_call(subject: Subject) -> Subject:
    """Looking a missing function up shows that as well as calling it, and needs no compiler."""
    result, example = subject.result, subject.result.example
    if result.cause != "missing" or example is None or result.function not in SECTION:
        return subject
    if SECTION[result.function] == "array_object":
        source, inputs = f"x.{result.function}", [Input("x", "float32", [1, 1], 1, ["1.0"])]
    else:
        source, inputs = f"xp.{result.function}", []
    bare = Example(source, inputs, "runs", needs_wrapper=example.needs_wrapper)
    if not is_attribute(result.function):
        bare = replace(bare, source=f"callable({source})", check="equals", expected=["True"])
    eager = replace(subject.target, name=str(subject.target.parts._replace(mode="eager")))
    return subject._replace(result=replace(result, example=bare), target=eager)


def of_fault(card: Scorecard, fault: Fault, target: Target) -> Subject:
    name = fault.results[0]
    result = next((result for result in card.results if result.id == name), None)
    if result is None or not result.failed:  # The fault is of an earlier version.
        function = name.removeprefix(f"{target.name}/").partition("/")[0]
        result = Result(name, target.name, function, (), fault.level, fault.status)
    if fault.example is not None:
        # The result's own example is of its worst failure, which may be of another fault.
        status = next(
            (t.status for t in fault.triggers if t.example == fault.example), fault.status
        )
        result = replace(result, status=status, example=fault.example, reason=fault.reason)
    return Subject(fault.id, result, target, fault)


def fault_of(card: Scorecard, result: Result) -> Fault | None:
    """The fault behind the failure that a result shows. Its other failures may have others."""
    check = result.example and result.example.check

    def unlike(fault: Fault) -> tuple[bool, bool]:
        return fault.status != result.status, (fault.example and fault.example.check) != check

    own = (f for f in card.faults if f.target == result.target and result.id in f.results)
    return min(own, key=unlike, default=None)


def _unknown(card: Scorecard, name: str) -> Exception:
    target, _, rest = name.partition("/")
    start = rest.partition("/")[0]
    if card.faults and (card.suite.search or start in ("fault", "")):
        near = [fault.id for fault in card.faults if fault.target == target]
        return unknown("fault", name, (near or [f.id for f in card.faults])[:_CANDIDATES])
    failed = [r for r in card.results if r.failed]
    near = [r.id for r in failed if r.key.startswith(f"{start}/") and r.target.startswith(target)]
    return unknown("result", name, (near or [r.id for r in failed])[:_CANDIDATES])


def _find(card: Scorecard, name: str) -> Subject:
    targets = {target.name: target for target in card.targets}
    for fault in card.faults:
        if fault.id == name:
            return of_fault(card, fault, targets[fault.target])
    for result in card.results:
        if result.id == name:
            return Subject(name, result, targets[result.target], fault_of(card, result))
    for release in reversed(card.history):
        for fault in release.faults:
            if fault.id == name:
                return of_fault(card, fault, release.target)
    raise _unknown(card, name)


def find(card: Scorecard, name: str) -> Subject:
    """Look up the id of a fault, of a result, or of a fault that an earlier version had.

    Examples
    --------
    >>> find(card, "torch:cpu:eager/take/uint16/rank-1").result.example.source
    'xp.take(x1, x2)'
    """
    return without_call(_find(card, name.strip()))

"""The cases that follow from a function's record: combinations, call history and large sizes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache

from xcompat.authoring import history
from xcompat.authoring.calls import Call
from xcompat.authoring.context import Context, Traits, program_of
from xcompat.authoring.registry import case
from xcompat.inputs.samples import HUGE
from xcompat.operations import OPERATIONS
from xcompat.operations.covering import Row, cover
from xcompat.operations.draw import Choice, Chooser, Draw, Role, partners, replay
from xcompat.operations.record import Standard
from xcompat.program.model import Program
from xcompat.standard.dtypes import HALF

Dtypes = tuple[str, ...]

#: These set the size of a call. The history of a call is about everything else.
_SIZES = ("shape", "rank", "length", "which axis")
#: The length of the data that is repeated to make a large pointwise call.
_TILE = 67


class _Drawer:
    """Makes calls of one function for one target."""

    def __init__(self, function: str, version: str, seed: object, target: Traits) -> None:
        self.function, self._seed, self._target = function, seed, target
        self._standard = Standard(version, target.defaults)

    def draw(self, chooser: Chooser, other: int = 0) -> tuple[Draw, Program]:
        operation = OPERATIONS[self.function]
        draw = Draw(
            operation,
            self._standard,
            chooser,
            seed=(self._seed, other),
            on_default_device=self._target.on_default_device,
        )
        return draw, program_of(self.function, *operation.domain(draw))


def _isolated(topic: str, program: Program) -> Call:
    return Call(topic, program, isolated=True)


def rows(function: str, version: str, strength: int) -> list[Row]:
    """The function's covering array, which is the same for every target and seed."""
    operation = OPERATIONS[function]
    return cover(lambda pick: operation.domain(Draw(operation, Standard(version), pick)), strength)


@lru_cache(maxsize=4)
def _combinations(
    function: str, version: str, seed: object, target: Traits, deep: bool
) -> dict[Dtypes, list[Call]]:
    drawer = _Drawer(function, version, seed, target)
    calls: dict[Dtypes, list[Call]] = defaultdict(list)
    for topic, strength in [("combinations", 2), ("triples", 3)][: 2 if deep else 1]:
        for row in rows(function, version, strength):
            draw, program = drawer.draw(replay(row))
            calls[draw.dtypes].append(_isolated(topic, program))
    return calls


def combinations(t: Context) -> Iterator[Call]:
    yield from _combinations(t.function, t.version, t.key, t.target, t.deep).get(t.dtypes, ())


def _recording(labels: Mapping[str, str], offered: list[Choice], *, busy: bool = False) -> Chooser:
    """Replays ``labels``, and notes what is offered. If ``busy``, it gives every keyword."""
    plain = replay(labels)

    def pick(choice: Choice) -> str:
        offered.append(choice)
        if busy and choice.role is Role.KEYWORD and choice.name not in labels:
            return choice.labels[:2][-1]
        return plain(choice)

    return pick


def _neighbours(made: Row, offered: list[Choice], *, busy: bool) -> Iterator[Row]:
    """The rows that differ from this one in one choice."""
    for name, labels, role in offered:
        others = [label for label in labels if label != made[name]]
        if name == "scalar" or (name == "layout" and not busy):
            yield from ({**made, name: label} for label in others)
        elif name not in _SIZES and (role in (Role.DATA, Role.KEYWORD) or not busy):
            yield from ({**made, name: label} for label in others[:1])


@lru_cache(maxsize=4)
def _histories(
    function: str, version: str, seed: object, target: Traits
) -> dict[Dtypes, list[Call]]:
    drawer = _Drawer(function, version, seed, target)
    calls: dict[Dtypes, list[Call]] = defaultdict(list)
    standard, seen = Standard(version, target.defaults), []
    starts: list[tuple[Row, bool]] = [({}, False), ({}, True), ({"operands": "scalar"}, False)]
    for labels, busy in starts:
        offered: list[Choice] = []
        draw, base = drawer.draw(_recording({**labels, "length": "square"}, offered, busy=busy))
        if draw.made in seen:
            continue
        seen.append(draw.made)
        if labels:
            offered = [choice for choice in offered if choice.name in ("scalar", "kind")]
        else:
            _, other = drawer.draw(replay(draw.made), other=1)
            calls[draw.dtypes] += history.repeated(base, other, standard)
        for row in _neighbours(draw.made, offered, busy=busy):
            second, program = drawer.draw(replay(row))
            calls[second.dtypes].append(history.after(base, program, standard))
    return calls


def histories(t: Context) -> Iterator[Call]:
    yield from _histories(t.function, t.version, t.key, t.target).get(t.dtypes, ())


@lru_cache(maxsize=4)
def _large(
    function: str, version: str, seed: object, target: Traits, deep: bool
) -> dict[Dtypes, list[Call]]:
    drawer = _Drawer(function, version, seed, target)
    calls: dict[Dtypes, list[Call]] = defaultdict(list)
    if OPERATIONS[function].pointwise:
        draw, program = drawer.draw(replay({"shape": "medium"}))
        sizes = {"large": HUGE, "large-2-20": 2**20, "large-2-24": 2**24}
        for topic in sizes if deep else ["large"]:
            calls[draw.dtypes].append(_isolated(topic, program).tiled(sizes[topic] // _TILE + 1))
        return calls
    # Integers are quick to judge, and exact however many there are.
    wanted = [("large", {"kind": "signed", "rank": "1", "length": "2**16"})]
    if deep:
        wanted += [
            ("large-2-16", {"length": "2**16", "which axis": at}) for at in ("first", "last")
        ]
        wanted += [("large-2-20", {"kind": "signed", "rank": "1", "length": "2**20"})]
    for topic, labels in wanted:
        draw, program = drawer.draw(replay(labels))
        if draw.made.get("length") == labels["length"]:
            calls[draw.dtypes].append(_isolated(topic, program))
    return calls


def large_sizes(t: Context) -> Iterator[Call]:
    yield from _large(t.function, t.version, t.key, t.target, t.deep).get(t.dtypes, ())


def generated_cases(function: str) -> None:
    """Declare the cases that follow from a function's record.

    Examples
    --------
    >>> generated_cases("roll")
    """
    operation = OPERATIONS[function]
    singles = [dtype for dtype in operation.dtypes if dtype not in HALF] or operation.dtypes[:1]
    turns: list[Dtypes] = [(dtype,) for dtype in singles] or [()]
    if operation.promotes:
        pairs = [(dtype, other) for dtype in singles for other in partners(dtype, singles)]
        turns += dict.fromkeys([*pairs, *(pair[::-1] for pair in pairs)])
    for body in (combinations, histories, large_sizes):
        case(function, turns)(body)

"""The cases that follow from a function's record: combinations, call history and large sizes."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from xcompat.authoring import history
from xcompat.authoring.calls import Call, completed
from xcompat.authoring.context import Context, program_of
from xcompat.authoring.registry import Calls, case
from xcompat.authoring.rows import rows
from xcompat.inputs.arrays import Layout
from xcompat.inputs.samples import HUGE, LONG, MEDIUM
from xcompat.judge.claims import Returns
from xcompat.operations import OPERATIONS
from xcompat.operations.covering import Row
from xcompat.operations.draw import (
    DTYPE_KINDS,
    Choice,
    Chooser,
    Draw,
    Role,
    is_trivial,
    partners,
    replay,
)
from xcompat.operations.record import Standard
from xcompat.program.model import Code, Program
from xcompat.program.render import source
from xcompat.standard.dtypes import HALF
from xcompat.standard.names import SECTION

Dtypes = tuple[str, ...]
#: Calls, each with the dtypes of the result that it counts for.
Filed = Iterator[tuple[Dtypes, Call]]

#: These set the size of a call. The history of a call is about everything else.
_SIZES = ("shape", "rank", "length", "which axis")
#: The layouts that change the order of the elements in memory.
_REORDERED: tuple[Layout, ...] = ("transposed", "reversed")
#: Large pointwise calls that do not take the plain loop over contiguous arrays.
_OTHER_LOOPS = (
    {"shape": "matrix", "layout": "transposed"},
    {"shape": "matrix", "operands": "broadcast"},
    {"shape": "medium", "operands": "scalar"},
    {"shape": "medium", "form": "in-place"},
    {"shape": "medium", "min": "array", "max": "array"},
)
#: The sections whose functions boil many elements down to a few.
_SUMMARIES = ("searching_functions", "set_functions", "statistical_functions", "utility_functions")
#: Each label of any other choice is in a call that is repeated after writes.
_NO_HISTORY = ("dtype", "data", "layout", "other layout", "which axis", "side")


class _Drawer(NamedTuple):
    """Makes calls of one function for one target."""

    function: str
    standard: Standard
    deep: bool
    seed: object
    on_default_device: bool

    def draw(self, chooser: Chooser, other: int = 0) -> tuple[Draw, Program]:
        operation = OPERATIONS[self.function]
        draw = Draw(
            operation,
            self.standard,
            chooser,
            seed=(self.seed, other),
            on_default_device=self.on_default_device,
        )
        return draw, program_of(self.function, *operation.domain(draw))


def _is_a_copy(call: Call) -> Iterator[Call]:
    """With ``copy=True``, a write to the result must leave the inputs as they were."""
    step, expected = call.program.only_step, call.expected
    if step and step.keywords.get("copy") is True and call.inputs and isinstance(expected, Returns):
        steps = (step._replace(result="copied"), Code("overwrite(copied)"), step)
        program = Program(call.inputs, steps)
        topic = call.topic if call.costly else f"more-{call.topic}"
        yield call.but(
            topic=topic,
            program=program,
            eager_only=True,
            costly=True,
            evaluated=False,
            pointwise=False,
            alone=call,
        )


def _in_other_layouts(call: Call, layouts: Sequence[Layout], longest: int = LONG) -> Iterator[Call]:
    """A completed call on views, which costs no further reference."""
    arrays = call.inputs.values()
    if "copy=False" in call.source or any(x.base for x in arrays):
        return
    if not isinstance(call.expected, Returns) or not 1 < sum(x.size for x in arrays) < longest:
        return
    if all(x.ndim < 2 for x in arrays):
        layouts = list(dict.fromkeys("strided" if own == "transposed" else own for own in layouts))
    for layout in layouts:
        if any(x.layout != layout for x in arrays if x.size > 1):
            inputs = {k: x.laid_out(layout) if x.size > 1 else x for k, x in call.inputs.items()}
            program = call.program.with_inputs(inputs)
            topic = call.topic if call.costly else f"more-{call.topic}"
            yield call.but(topic=topic, program=program, eager_only=True, costly=True)


def _combinations(drawer: _Drawer) -> Filed:
    signatures, has_history = set(), set[tuple[str, str]]()
    pointwise = OPERATIONS[drawer.function].pointwise
    for topic, own in rows(drawer.function, drawer.standard.version, deep=drawer.deep).items():
        for number, row in enumerate(own):
            draw, program = drawer.draw(replay(row))
            call = Call(topic, program, isolated=True, costly=topic == "more-combinations")
            if not call.costly:
                # In a graph, each layout would be one more compilation of the same call.
                signature = source(program), *((x.dtype, x.shape) for x in program.inputs.values())
                viewed = any(x.layout != "contiguous" for x in program.inputs.values())
                call.eager_only = viewed and signature in signatures
                signatures.add(signature)
            call = completed(call, drawer.standard)
            yield draw.dtypes, call
            if any(is_trivial(*pick) for pick in row.items()):
                continue
            further = list(_is_a_copy(call))
            if topic == "combinations":
                layouts = [_REORDERED[number % 2]] if pointwise else _REORDERED
                further += _in_other_layouts(call, layouts)
            structure = {pick for pick in row.items() if pick[0] not in _NO_HISTORY}
            if not structure <= has_history:
                busy = list(history.busy(call, drawer.draw(replay(row), other=1)[1]))
                has_history.update(structure if busy else ())
                further += busy
            yield from ((draw.dtypes, other) for other in further)


class _Start(NamedTuple):
    """A call whose history is varied. ``busy`` gives it every keyword."""

    labels: Row
    busy: bool = False
    #: The choices to vary, if not all.
    only: tuple[str, ...] = ()
    #: Whether it is only for the functions that offer one of its labels.
    new_size: bool = False


_STARTS = (
    _Start({"length": "square", "data": "mixed"}),
    _Start({"length": "square", "shape": "tall", "data": "mixed"}, busy=True),
    _Start({"rank": "1", "length": "hundreds", "shape": "medium", "data": "mixed"}),
    _Start({"rank": "1", "length": "hundreds", "shape": "vector"}, busy=True, new_size=True),
    _Start({"length": "odd"}, busy=True, new_size=True),
    _Start({"operands": "scalar"}, only=("scalar", "kind")),
    _Start({"operands": "scalar", "kind": "signed"}, only=("scalar", "kind", "dtype")),
    _Start({"kind": "signed"}, only=("dtype",)),
    _Start({"rank": "1", "length": "medium"}, only=("dtype",)),
)


def _recording(labels: Mapping[str, str], offered: list[Choice], *, busy: bool) -> Chooser:
    """Replays ``labels``, and notes what is offered."""
    plain = replay(labels)

    def pick(choice: Choice) -> str:
        offered.append(choice)
        if busy and choice.role is Role.KEYWORD and choice.name not in labels:
            return choice.labels[:2][-1]
        return plain(choice)

    return pick


def _neighbours(made: Row, choice: Choice, *, busy: bool) -> Iterator[tuple[Row, Row]]:
    """Pairs of rows that differ in this choice alone."""
    name, role = choice.name, choice.role
    labels = [label for label in choice.labels if label not in choice.more]
    others = [{**made, name: label} for label in labels if label != made[name]]
    if name == "scalar":  # Scalars that are equal in Python stand side by side.
        for a, b in itertools.pairwise([*labels, labels[0]] if len(labels) > 2 else labels):
            yield {**made, name: a}, {**made, name: b}
            yield {**made, name: b}, {**made, name: a}
        return
    if role is Role.KEYWORD:  # The first of the others leaves a busy call's keyword out.
        chosen = [others[0], others[-1]] if busy and len(others) > 2 else others
    elif name in _SIZES or (busy and (name == "layout" or role is not Role.DATA)):
        chosen = []
    else:
        chosen = others[: 2 if name == "layout" else 1]
    yield from ((made, other) for other in chosen)


def _histories(drawer: _Drawer) -> Filed:
    seen: list[Row] = []
    for labels, busy, only, new_size in _STARTS:
        offered: list[Choice] = []
        draw, base = drawer.draw(_recording(labels, offered, busy=busy))
        if draw.made in seen or (only and only[0] not in draw.made):
            continue
        if new_size and labels.items().isdisjoint(draw.made.items()):
            continue
        if new_size:
            for call in history.after_longer_input(base, drawer.standard):
                yield draw.dtypes, call.but(costly=True)
        elif not only:
            # Another seed alone would leave a determinant, for one, as it is.
            other_data = {c.name: c.labels[-1] for c in offered if c.name == "data"}
            _, other = drawer.draw(replay(draw.made | other_data), other=1)
            for call in history.repeated(base, other, drawer.standard):
                call.costly = bool(seen)
                yield draw.dtypes, call
        for choice in (c for c in offered if c.name in only or not only):
            for first, second in _neighbours(draw.made, choice, busy=busy):
                earlier = base if first is draw.made else drawer.draw(replay(first))[1]
                later, program = drawer.draw(replay(second))
                call = history.after(earlier, program, drawer.standard)
                call.costly = choice.name != "scalar" and (bool(seen) or choice.role != Role.DATA)
                yield later.dtypes, call
        seen.append(draw.made)


def _after_like_input(drawer: _Drawer) -> Filed:
    """A cache may go by values or by bytes, and forget the shape or the dtype."""
    draw, program = drawer.draw(replay({}))
    for call in history.after_reshaped_input(program, drawer.standard):
        yield draw.dtypes, call.but(costly=True)
    for kind, earlier, dtype in (("real", "float32", "float64"), ("unsigned", "int32", "uint32")):
        labels = {"kind": kind, "dtype": dtype, "scalar": "tenth", "data": "small"}
        for operands in ("arrays", "scalar"):
            draw, program = drawer.draw(replay(labels | {"operands": operands}))
            if draw.made.get("operands", "arrays") == operands and draw.dtype == dtype:
                for call in history.after_equal_input(program, dtype, earlier, drawer.standard):
                    yield draw.dtypes, call.but(costly=True)


def _large_pointwise(drawer: _Drawer) -> Filed:
    draw, program = drawer.draw(replay({"shape": "medium"}))
    sizes = {"large": HUGE, "large-2-20": 2**20, "large-2-24": 2**24}
    for topic in sizes if drawer.deep else ["large"]:
        yield draw.dtypes, Call(topic, program, isolated=True).tiled(sizes[topic] // MEDIUM + 1)
    for labels in [*({"kind": kind, "shape": "medium"} for kind in DTYPE_KINDS), *_OTHER_LOOPS]:
        other, program = drawer.draw(replay(labels))
        if labels.items() <= other.made.items() and other.made != draw.made:
            call = Call("large-kinds", program, isolated=True, costly=True)
            size = max(x.size for x in program.inputs.values())
            yield other.dtypes, call.tiled(HUGE // size + 1)


def _large_with_keywords(drawer: _Drawer) -> Filed:
    """Sizes at which libraries change algorithm, with each keyword alone."""
    starts = [{"kind": "signed", "length": "large", "rank": rank} for rank in "21"]
    starts += [{"kind": kind, "shape": "large"} for kind in ("real", "complex")]
    for labels in starts:
        offered: list[Choice] = []
        made = drawer.draw(_recording(labels, offered, busy=False))[0].made
        if "large" not in made.values() or ("shape" in labels and made["kind"] != labels["kind"]):
            continue
        if "rank" in labels and made.get("rank") != labels["rank"]:
            continue
        keywords = [c for c in offered if c.role is Role.KEYWORD]
        varied = [made | {c.name: label} for c in keywords for label in c.labels[1:3] + c.more[-1:]]
        for row in [made, *varied]:
            draw, program = drawer.draw(replay(row))
            call = Call("large-keywords", program, isolated=True, costly=True)
            call = completed(call, drawer.standard)
            for own in (call, *_in_other_layouts(call, ["transposed"], longest=HUGE)):
                yield draw.dtypes, own


def _large_with_other_data(drawer: _Drawer) -> Filed:
    """Work is split into blocks, and the one element that decides may be in any of them."""
    vector = {"rank": "1", "length": "2**16"}
    for labels in (
        vector | {"kind": "real"},
        vector | {"kind": "real", "data": "nan last"},
        vector | {"kind": "real", "data": "nan last", "axis": "first"},
        vector | {"kind": "bool", "data": "first", "axis": "first"},
        vector | {"kind": "unsigned", "data": "constant"},
    ):
        draw, program = drawer.draw(replay(labels))
        if labels.items() <= draw.made.items():
            yield draw.dtypes, Call("large-data", program, isolated=True, costly=True)


def _large(drawer: _Drawer) -> Filed:
    if OPERATIONS[drawer.function].pointwise:
        yield from _large_pointwise(drawer)
        return
    # Integers are quick to judge, and exact however many there are.
    vector = {"kind": "signed", "rank": "1", "indices": "negative", "count": "many"}
    wanted = [("large", vector | {"length": "2**16"})]
    if SECTION.get(drawer.function) in ("searching_functions", "set_functions"):  # Positions.
        wanted.append(("large-matrix", {"kind": "signed", "length": "2**16"}))
    if SECTION.get(drawer.function) in ("searching_functions", "utility_functions"):  # Counts.
        wanted.append(("large-axis", {"kind": "bool", "length": "2**16", "axis": "last negative"}))
    if drawer.deep:
        wanted += [
            ("large-2-16", {"length": "2**16", "which axis": at}) for at in ("first", "last")
        ]
        wanted += [("large-2-20", vector | {"length": "2**20"})]
    for topic, labels in wanted:
        draw, program = drawer.draw(replay(labels))
        if draw.made.get("length") == labels["length"]:
            yield draw.dtypes, Call(topic, program, isolated=True)
    yield from _large_with_keywords(drawer)
    if SECTION.get(drawer.function) in _SUMMARIES:
        yield from _large_with_other_data(drawer)


@lru_cache(maxsize=6)
def _by_dtypes(make: Callable[[_Drawer], Filed], drawer: _Drawer) -> dict[Dtypes, list[Call]]:
    """The calls are made for all dtypes at once, and handed out one turn at a time."""
    calls = defaultdict(list)
    for dtypes, call in make(drawer):
        calls[dtypes].append(call)
    return calls


def _handed_out(t: Context, *makers: Callable[[_Drawer], Filed]) -> Calls:
    drawer = _Drawer(t.function, t.standard, t.deep, t.key, t.target.on_default_device)
    for make in makers:
        yield from _by_dtypes(make, drawer).get(t.dtypes, ())


def _generated(t: Context) -> Calls:
    return _handed_out(t, _combinations, _histories, _after_like_input)


def _generated_large(t: Context) -> Calls:
    """A case of its own, since a tiled call is not stored, nor are those beside it."""
    return _handed_out(t, _large)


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
    case(function, turns)(_generated)
    case(function, turns)(_generated_large)

"""Turns the cases of a function into numbered calls, each with its expectation."""

import traceback
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from xcompat.authoring import Call, Context
from xcompat.authoring.calls import completed
from xcompat.authoring.context import Traits
from xcompat.authoring.registry import Case, describe
from xcompat.inputs.arrays import Layout
from xcompat.judge.claims import OWN, Equals, Grade, Raises, Returns
from xcompat.judge.outcome import Skipped
from xcompat.machine import publishable
from xcompat.paths import shipped
from xcompat.program.model import Code, Program
from xcompat.runner.plans.store import StoredPlan
from xcompat.runner.protocol import Entry, Settings, Task
from xcompat.runner.results import VIEWS, ResultBuilder, ResultSet

#: Call numbers leave room for this many calls for each choice of dtypes.
_ROOM = 1 << 20
#: How many sets of data ``--deep`` draws.
_DEEP_SEEDS = 2
#: The layouts in which a call is repeated, for vectors and for other arrays.
_VECTOR_VIEWS: tuple[Layout, ...] = ("reversed", "strided", "reversed", "offset")
_MATRIX_VIEWS: tuple[Layout, ...] = (
    "transposed",
    "reversed",
    "transposed",
    "strided",
    "transposed",
)


class Planned(NamedTuple):
    """A call, its number in the task, and the results that it has a part in."""

    number: int
    call: Call
    builders: dict[Grade, ResultBuilder]
    case: Case
    context: Context

    @property
    def own(self) -> ResultBuilder:
        return self.builders[OWN]


class Group(NamedTuple):
    """The calls of one choice of dtypes, their results, and any errors in their cases."""

    results: ResultSet
    planned: list[Planned]
    problems: list[str]


def _on_views(call: Call) -> Call | None:
    """The call again with its inputs as views, which must not change what it returns."""
    arrays = call.inputs.values()
    if call.level != "must" or call.eager_only or call.isolated or call.repeats > 1:
        return None
    if not isinstance(call.expected, Returns) or any(x.layout != "contiguous" for x in arrays):
        return None
    size, rank = max(((x.size, x.ndim) for x in arrays), default=(0, 0))
    if size <= 1 or any(x.base for x in arrays):
        return None
    # The layout follows from the call alone, so that no other call can change it.
    data = b"".join(str(x.shape).encode() for x in arrays)
    layouts = _MATRIX_VIEWS if rank > 1 else _VECTOR_VIEWS
    layout = layouts[zlib.crc32(data + f"{call.topic}{call.source}".encode()) % len(layouts)]
    inputs = {name: x.laid_out(layout) if x.shape else x for name, x in call.inputs.items()}
    program = call.program.with_inputs(inputs)
    return call.but(topic=VIEWS, program=program, section="", eager_only=True)


def calls_of(case: Case, context: Context) -> Iterator[Call]:
    """The calls of one turn of a case, complete with their expectations."""
    for call in case.body(context):
        if not isinstance(call, Call):
            raise TypeError("a case has to yield what t.call() or t.code() gives")
        if not isinstance(call.expected, Returns | Raises | Equals | None):
            raise TypeError(".expect() takes what exactly(), close_to() and their like give")
        done = completed(call, context.standard)
        yield done
        if context.leads and (viewed := _on_views(done)):
            yield viewed


class Planner:
    def __init__(self, cases: list[Case], settings: Settings) -> None:
        self.settings = settings
        self._built_in: dict[Path, bool] = {}
        self._cases: dict[str, list[Case]] = {}
        for case in cases:
            if case.since <= settings.api_version and (settings.deep or not case.deep):
                self._cases.setdefault(case.function, []).append(case)

    def catalogue(self) -> list[Entry]:
        def covered(cases: list[Case]) -> list[tuple[str, ...]]:
            return list(dict.fromkeys(dtypes for case in cases for dtypes in case.dtypes))

        entries = []
        for function, cases in self._cases.items():
            files = dict.fromkeys(case.file for case in cases)
            by_file = {str(f): covered([c for c in cases if c.file == f]) for f in files}
            entries.append(Entry(function, covered(cases), by_file))
        return entries

    def groups(self, task: Task, traits: Traits) -> list[Group]:
        settings, everything = self.settings, self._cases[task.function]
        cases = [c for c in everything if task.file in ("", str(c.file))]
        shared = Traits(traits.defaults, (), traits.on_default_device, traits.on_cpu)
        stored = StoredPlan(task.function, settings.api_version, settings.seed, shared)
        storable = [c for c in everything if self._is_built_in(c.file) and c.cached]
        places = {} if settings.deep else {id(case): at for at, case in enumerate(storable)}
        groups = []
        for position, dtypes in enumerate(task.dtypes):
            group = Group(ResultSet(task.target, task.function, dtypes), [], [])
            for case in (case for case in cases if dtypes in case.dtypes):
                for turn in range(_DEEP_SEEDS if settings.deep and not case.deep else 1):
                    context = Context(
                        function=task.function,
                        dtypes=dtypes,
                        leads=dtypes == case.leader,
                        version=settings.api_version,
                        deep=settings.deep,
                        key=(settings.seed, turn),
                        target=shared if id(case) in places else traits,
                    )
                    calls = calls_of(case, context)
                    if id(case) in places:
                        calls = stored.calls(f"{places[id(case)]} {dtypes}", calls)
                    self._add(group, case, context, calls, position * _ROOM)
            groups.append(group)
        if not task.file and {d for case in storable for d in case.dtypes}.issubset(task.dtypes):
            stored.save()
        return groups

    def _is_built_in(self, file: Path) -> bool:
        if file not in self._built_in:
            self._built_in[file] = file.resolve().is_relative_to(shipped("cases").resolve())
        return self._built_in[file]

    def _add(
        self, group: Group, case: Case, context: Context, calls: Iterator[Call], first: int
    ) -> None:
        built_in = self._is_built_in(case.file)
        try:
            for call in calls:
                builders = group.results.enter(call, built_in=built_in)
                number = first + len(group.planned)
                group.planned.append(Planned(number, call, builders, case, context))
        except (Exception, SystemExit) as error:
            if self.settings.verbose:
                traceback.print_exc()
            problem = publishable(describe(error, case.file, case.body))
            group.problems.append(problem)
            marker = Call("case-error", Program({}, (Code(""),)))
            builder = group.results.enter(marker, built_in=False)[OWN]
            builder.skip(marker, Skipped("unjudged", problem))

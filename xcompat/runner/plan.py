"""Turns the cases of a function into numbered calls."""

import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

from xcompat.authoring import Call, Context
from xcompat.authoring.calls import on_views
from xcompat.authoring.context import Traits
from xcompat.authoring.registry import Case, describe
from xcompat.judge.claims import Equals, Grade, Raises, Returns
from xcompat.machine import publishable
from xcompat.runner.ledger import Ledger, Line, skip
from xcompat.runner.protocol import Entry, Settings, Task

#: Call numbers leave room for this many calls for each choice of dtypes.
_ROOM = 1 << 20
#: How many sets of data ``--deep`` draws.
_DEEP_SEEDS = 2


class Step(NamedTuple):
    """``plain`` is the step that this one repeats on a view."""

    number: int
    call: Call
    lines: dict[Grade, Line]
    dtypes: tuple[str, ...]
    plain: "Step | None"


class Group(NamedTuple):
    """The calls of one choice of dtypes, their results, and any errors in their cases."""

    ledger: Ledger
    steps: list[Step]
    problems: list[str]


class Planner:
    def __init__(self, cases: list[Case], settings: Settings) -> None:
        self.settings = settings
        self._cases: dict[str, list[Case]] = {}
        for case in cases:
            if case.since <= settings.api_version and (settings.deep or not case.deep):
                self._cases.setdefault(case.function, []).append(case)

    def catalogue(self) -> list[Entry]:
        def covered(cases: list[Case]) -> list[tuple[str, ...]]:
            return list(dict.fromkeys(dtypes for case in cases for dtypes in case.dtypes))

        return [
            Entry(
                function,
                covered(cases),
                {str(c.file): covered([d for d in cases if d.file == c.file]) for c in cases},
            )
            for function, cases in self._cases.items()
        ]

    def groups(self, task: Task, traits: Traits) -> Iterator[Group]:
        settings = self.settings
        cases = [c for c in self._cases[task.function] if task.file in ("", str(c.file))]
        for position, dtypes in enumerate(task.dtypes):
            if dtypes in task.done:
                continue
            group = Group(Ledger(task.target, task.function, dtypes), [], [])
            for case in (case for case in cases if dtypes in case.dtypes):
                context = Context(
                    task.function,
                    dtypes,
                    dtypes == case.leader,
                    settings.api_version,
                    settings.deep,
                    (settings.seed, 0),
                    traits,
                )
                self._add(group, case, context, position * _ROOM)
            yield group

    def _enter(self, group: Group, call: Call, first: int, plain: Step | None = None) -> Step:
        lines = group.ledger.enter(call)
        group.steps.append(Step(first + len(group.steps), call, lines, group.ledger.dtypes, plain))
        return group.steps[-1]

    def _add(self, group: Group, case: Case, context: Context, first: int) -> None:
        try:
            for turn in range(_DEEP_SEEDS if context.deep and not case.deep else 1):
                seeded = (
                    dataclasses.replace(context, key=(context.key[0], turn)) if turn else context
                )
                for call in case.body(seeded):
                    if not isinstance(getattr(call, "expected", None), Returns | Raises | Equals):
                        raise TypeError("a case has to yield calls that end in .expect(...)")
                    plain = self._enter(group, call, first)
                    for view in on_views(call, len(group.steps)) if context.leads else ():
                        self._enter(group, view, first, plain)
        except (Exception, SystemExit) as error:
            problem = publishable(describe(error, case.file, case.body))
            group.problems.append(problem)
            skip(group.ledger.enter(Call("case-error", "", {})), problem)

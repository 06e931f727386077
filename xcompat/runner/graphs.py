"""Runs calls compiled, many to a graph."""

import math
import re
import types
from collections.abc import Callable, Generator, Iterator
from functools import partial
from typing import Any, NamedTuple

from xcompat.adapters.compilers import Blame, Compiler, Function
from xcompat.authoring import Call
from xcompat.judge.outcome import Outcome, Raised, Returned, Skipped
from xcompat.program.model import Program
from xcompat.runner.executor import Executor

#: Seconds that compiling one graph may take. The time-out counts only from when it runs.
COMPILE_LIMIT = 900.0
#: A graph that fails with no more calls than this is not halved.
_TRIED_ALONE = 3
#: After so many errors past tracing, there may be many more, and halving finds them at less cost.
_MOST_LATE_ERRORS = 2

#: Tells the run that these calls are about to be compiled (True) or run (False).
Announce = Callable[[list[int], bool], None]
#: Calls, by number, that differ in their values alone. They share one place in a graph.
Slot = list[int]


class Spoiled(NamedTuple):
    """What ended a graph, and where the compiler was, if it raised an exception."""

    outcome: Outcome
    blame: Blame

    @property
    def place(self) -> int | None:
        found = re.search(r"<call (\d+)>", self.blame.where)
        return int(found[1]) if found else None


def _at_place(function: Function, place: int) -> Function:
    """A copy, whose file name tells its place in a graph to whoever reads a traceback."""
    code = function.__code__.replace(co_filename=f"<call {place}>")
    return types.FunctionType(code, function.__globals__)


def _slots(calls: dict[int, Call]) -> list[Slot]:
    slots: dict[Any, Slot] = {}
    for number, call in calls.items():
        inputs = [(k, x.dtype, x.shape, x.layout, not x.base) for k, x in call.inputs.items()]
        key = number if call.dynamic else (call.source, *inputs)
        slots.setdefault(key, []).append(number)
    return list(slots.values())


def _for_trying_alone(slots: list[Slot]) -> Iterator[tuple[int, None]]:
    return ((number, None) for slot in slots for number in slot)


def _earlier(call: Call, back: int) -> Program:
    """What a call's function gets so many turns before the call itself."""
    turns = (*call.earlier, call.program)
    return turns[max(len(turns) - 1 - back, 0)]


class Graphs:
    def __init__(self, executor: Executor, compiler: Compiler) -> None:
        self.executor, self.compiler = executor, compiler
        #: The calls that were seen to raise in eager mode.
        self.raise_eagerly: set[int] = set()

    def _outcomes(
        self, calls: dict[int, Call], slots: list[Slot], announce: Announce
    ) -> dict[int, Outcome]:
        executor, numbers = self.executor, sorted(n for slot in slots for n in slot)
        outcomes: dict[int, Outcome] = {}
        announce(numbers, True)
        firsts = [calls[slot[0]] for slot in slots]
        functions = [_at_place(executor.function(call), at) for at, call in enumerate(firsts)]
        dynamic = any(call.dynamic for call in firsts)
        graph = self.compiler.build(functions, lambda: announce(numbers, False), dynamic=dynamic)
        for back in range(max(len(call.earlier) for call in firsts), 0, -1):
            announce(numbers, True)
            graph([executor.upload(_earlier(call, back)) for call in firsts])
        for turn in range(max(map(len, slots))):
            chosen = [slot[min(turn, len(slot) - 1)] for slot in slots]
            arguments = [executor.upload(calls[number].program) for number in chosen]
            announce(numbers, True)
            for number, given, ran in zip(chosen, arguments, graph(arguments), strict=True):
                if number not in outcomes:
                    made = executor.collect(calls[number], given, ran.value)
                    made.compiled = ran.compiled
                    outcomes[number] = made
        return outcomes

    def _run(
        self, calls: dict[int, Call], slots: list[Slot], announce: Announce
    ) -> dict[int, Outcome] | Spoiled:
        outcomes: dict[int, Outcome] = {}
        blame = Blame("", while_tracing=False)

        def action() -> Outcome:
            nonlocal blame
            try:
                outcomes.update(self._outcomes(calls, slots, announce))
            except Exception as error:
                if len(slots) > 1:
                    blame = self.compiler.blame(error)
                raise
            return Returned("graph")

        ended = self.executor.outcome(action)
        return outcomes if isinstance(ended, Returned) else Spoiled(ended, blame)

    def alone(self, call: Call, announce: Announce) -> Outcome:
        ended = self._run({0: call}, [[0]], announce)
        if isinstance(ended, dict):
            return ended[0]
        # To a compiler, a Python ``raise`` is just code that it cannot trace.
        if isinstance(ended.outcome, Skipped) and self.compiler.screens_eagerly:
            eager = self.executor.eagerly(call)
            return eager if isinstance(eager, Raised) else ended.outcome
        return ended.outcome

    def together(
        self, calls: dict[int, Call], wanted: Callable[[int], bool], announce: Announce
    ) -> Iterator[tuple[int, Outcome | None]]:
        """Each wanted call with its outcome, or with None if it has to be tried alone.

        Calls that raise in eager mode are tried too, but in graphs of their own, where they are
        likely to spoil only each other.
        """
        for number, call in calls.items() if self.compiler.screens_eagerly else ():
            announce([number, number], False)
            if isinstance(self.executor.eagerly(call), Raised):
                self.raise_eagerly.add(number)
        raising = {n: call for n, call in calls.items() if n in self.raise_eagerly}
        lots = [{n: call for n, call in calls.items() if n not in raising}]
        if self.compiler.generates_code:
            lots.append(raising)
        else:
            yield from dict.fromkeys(raising).items()
        for lot in lots:
            slots = _slots(lot)
            count = math.ceil(len(slots) / self.compiler.graph_size)
            for i in range(count):
                part = slots[i * len(slots) // count : (i + 1) * len(slots) // count]
                yield from self._run_or_split(calls, part, wanted, announce)

    def _run_or_split(
        self,
        calls: dict[int, Call],
        slots: list[Slot],
        wanted: Callable[[int], bool],
        announce: Announce,
        *,
        is_spoiled: bool = False,
        late_errors: int = 0,
    ) -> Generator[tuple[int, Outcome | None], None, bool]:
        """Run a graph, and say whether it ran whole. One that ``is_spoiled`` is known not to.

        While it fails, take out the call that the compiler blames. If that does not help, halve it.
        """
        given = slots
        while True:
            slots = [kept for slot in slots if (kept := list(filter(wanted, slot)))]
            if len(slots) <= 1 or (is_spoiled and slots == given):
                break
            ended = self._run(calls, slots, announce)
            if isinstance(ended, dict):
                yield from sorted(ended.items(), key=lambda item: item[0])
                return slots == given
            late_errors += not ended.blame.while_tracing
            is_too_costly = late_errors > _MOST_LATE_ERRORS and not ended.blame.while_tracing
            if (at := ended.place) is None or is_too_costly:
                break
            yield from _for_trying_alone([slots[at]])
            # The calls before it have got this far, so the others come first now.
            slots = slots[at + 1 :] + slots[:at]
        if len(slots) <= _TRIED_ALONE:
            yield from _for_trying_alone(slots)
        else:
            run = partial(
                self._run_or_split, calls, wanted=wanted, announce=announce, late_errors=late_errors
            )
            first_ran = yield from run(slots[: len(slots) // 2])
            yield from run(slots[len(slots) // 2 :], is_spoiled=first_ran)
        return False

"""A call that a case asks for: a program, the result that it counts for, and what it has to do."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any

import numpy as np

from xcompat.inputs.arrays import Array
from xcompat.judge.claims import ACCURACY, OWN, Equals, Expectation, Need, Returns
from xcompat.operations import OPERATIONS
from xcompat.operations.evaluate import evaluate
from xcompat.operations.record import Standard
from xcompat.program import render
from xcompat.program.model import Code, Program, Step
from xcompat.program.parse import parse
from xcompat.scorecard.model import LEVELS, Level


@dataclass(slots=True)
class Call:
    """One call. The calls of a function with the same dtypes and ``topic`` make one result.

    With no `expect`, it is judged by the records of the functions that it uses.
    """

    topic: str
    program: Program
    expected: Expectation | None = None
    level: Level = "must"
    section: str = ""
    needs: Need = ""
    #: The inputs that may change.
    written: Collection[str] = ()
    eager_only: bool = False
    pointwise: bool = False
    hard: str = ""
    isolated: bool = False
    #: Whether to leave it out, unless the run is deep, where each new call is a compilation.
    costly: bool = False
    #: Whether the reference evaluator made `expected`, and so can judge variations of the call.
    evaluated: bool = False
    #: Makes the inputs this many times as long: see `tiled`.
    repeats: int = 1
    #: The positions of the results that may share memory with no other array.
    fresh: tuple[int, ...] = ()
    #: Whether to compile it for any sizes, and not just for those of its inputs.
    dynamic: bool = False
    #: The same steps with other arguments, for the compiled function to be called with first.
    earlier: tuple[Program, ...] = ()
    #: For a call that follows others, the same call on its own.
    alone: "Call | None" = None

    @property
    def source(self) -> str:
        source = render.source(self.program)
        if isinstance(self.expected, Equals) and isinstance(self.program.steps[-1], Step):
            *statements, last = source.split("\n")
            return "\n".join([*statements, self.expected.subject.replace("result", last)])
        return source

    @property
    def inputs(self) -> dict[str, Array]:
        return self.program.inputs

    def but(self, **changes: Any) -> "Call":
        """A copy with some fields changed, several times as quick as ``dataclasses.replace``."""
        copy = Call(*_fields_of(self))
        for name, value in changes.items():
            setattr(copy, name, value)
        return copy

    def expect(
        self,
        expected: Expectation | None = None,
        *,
        level: Level = "must",
        section: str = "",
        needs: Need = "",
        mutates: str = "",
        eager_only: bool = False,
        pointwise: bool = False,
        hard: str = "",
        isolated: bool = False,
    ) -> "Call":
        """Say what the call has to do, or how it counts.

        Parameters
        ----------
        expected : optional
            From `exactly`, `close_to`, `raises` and their like. By default, the reference's.
        level : {"must", "should", "extra"}
            How strongly the standard asks for it.
        section : str
            A page of the standard to cite in place of the function's own.
        needs : str
            An optional feature, without which the call is skipped.
        mutates : str
            The one input that may change.
        eager_only : bool
            Whether the call means nothing in a compiled graph.
        pointwise : bool
            Whether each element of the result depends on the same element of the inputs alone, so
            that a failure can be shrunk. A record knows this by itself.
        hard : str
            What makes the input hard, such as ``"range"``. No error is then plainly wrong, and
            inaccuracy counts for the result ``accuracy-<hard>``.
        isolated : bool
            Whether its special values and its accuracy count for its own topic, and not for the
            results ``special`` and ``accuracy`` that a function's calls share.

        Examples
        --------
        >>> yield t.call("bad-axis", x, axis=2).expect(raises(), level="should")
        """
        self.expected, self.level, self.section, self.needs = expected, level, section, needs
        self.eager_only, self.pointwise, self.hard = eager_only, pointwise, hard
        self.written, self.isolated = (mutates,) if mutates else (), isolated
        return self

    def tiled(self, repeats: int) -> "Call":
        """The call with each input repeated along its first axis, which has to be a batch axis.

        The result has to repeat likewise, so the reference works on the small call alone.

        Examples
        --------
        >>> yield t.call("many-matrices", t.sample((7, 2, 2))).tiled(10_000)
        """
        self.repeats = repeats
        return self


_fields_of = attrgetter(*(field.name for field in fields(Call)))


def _for_hard_input(expected: Returns, hard: str) -> Returns:
    """Without the rules against gross errors, and with the accuracy as a result of its own."""
    grade = ACCURACY._replace(topic=f"accuracy-{hard}")
    rules = [
        claim._replace(grade=grade, where=None) if claim.unit is not None else claim
        for claim in expected.rules
        if claim.grade != OWN or claim.tolerance is None
    ]
    return expected._replace(rules=tuple(rules))


def _tiled(call: Call, expected: Returns) -> tuple[Program, Returns]:
    rank = max(x.ndim for x in call.inputs.values()) if call.pointwise else 1

    def longer(x: Array) -> Array:
        if x.ndim < rank:
            return x
        return Array(np.tile(x.values, (call.repeats, *[1] * (x.ndim - 1))), x.dtype, x.layout)

    outputs = [
        output._replace(shape=((output.shape[0] or 0) * call.repeats, *output.shape[1:]))
        for output in expected.outputs
    ]
    rules = [claim._replace(repeats=call.repeats) for claim in expected.rules]
    program = call.program.with_inputs({name: longer(x) for name, x in call.inputs.items()})
    return program, expected._replace(outputs=tuple(outputs), rules=tuple(rules))


def completed(call: Call, standard: Standard) -> Call:
    """The call with its expectation, and with all that follows from that and from its records.

    Raises `Unspecified` if it is left to the reference and the standard does not fix the answer.
    """
    call = call.but()
    expected = call.expected
    if expected is None:
        if isinstance(code := call.program.steps[0], Code):
            bare = [name for name, operation in OPERATIONS.items() if operation.names]
            call.program = parse(code.text, call.inputs, bare)
        expected, call.written = evaluate(call.program, standard)
        call.evaluated = True
    step = call.program.only_step
    if isinstance(step, Step) and (operation := OPERATIONS.get(step.function)):
        call.pointwise |= operation.pointwise
        call.eager_only |= operation.eager_only
        if step.writes and not call.written:
            call.written = (step.result,)
    if isinstance(expected, Returns) and call.hard:
        expected = _for_hard_input(expected, call.hard)
    if isinstance(expected, Returns) and call.repeats > 1:
        call.program, expected = _tiled(call, expected)
    if LEVELS.index(expected.level) > LEVELS.index(call.level):
        call.topic, call.level = f"{call.topic}-{expected.level}", expected.level
    call.expected, call.needs = expected, call.needs or expected.needs
    return call

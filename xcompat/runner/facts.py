"""Describes a call in the terms in which triggers are written."""

import contextlib
import zlib
from collections.abc import Mapping
from typing import Any

from xcompat.authoring import Call
from xcompat.inputs.arrays import LAYOUTS, Array
from xcompat.inputs.classes import classes_of
from xcompat.program.model import DEVICE, Code, DType, Source, Step, Variable, leaves
from xcompat.program.parse import NotAProgram, parse
from xcompat.scorecard.faults.properties import (
    SELECTORS,
    ArrayFacts,
    CallFacts,
    NamedDtype,
    positional,
)


def values_of(arrays: Mapping[str, Array]) -> frozenset[str]:
    return frozenset().union(*map(classes_of, arrays.values()))


def selectors(step: Step) -> list[str]:
    """The names of the arrays that select or count elements."""
    named = [*zip(positional(step.function), step.args, strict=False), *step.keywords.items()]
    return Step("", tuple(value for name, value in named if name in SELECTORS), {}).variables()


def facts_of(
    step: Step, arrays: Mapping[str, Array], layouts: tuple[str, ...] = LAYOUTS
) -> CallFacts:
    """A step on these arrays, for a library that has these layouts.

    The classes of its values take longer to find, so they are left to `values_of`.
    """
    read: list[Array] = []

    def describe(leaf: Any) -> Any:
        if isinstance(leaf, DType):
            return NamedDtype(leaf.name)
        if not isinstance(leaf, Variable):
            return leaf
        if (x := arrays.get(leaf.name)) is None:
            return ArrayFacts()
        read.append(x)
        return ArrayFacts(x.dtype, x.shape, x.layout if x.layout in layouts else "contiguous")

    described = step.map(describe)
    sharing = "overlap" if layouts and any(x.base for x in read) else ""
    if len(set(map(id, read))) < len(read):
        sharing = "same"
    return CallFacts(
        step.function, described.args, described.keywords, step.form, sharing, history=False
    )


def step_under_test(call: Call, function: str) -> Step | None:
    """The one call of the function in a program, if the program does nothing else."""
    program = call.program
    if len(program.steps) == 1 and isinstance(code := program.steps[0], Code):
        with contextlib.suppress(NotAProgram, SyntaxError, LookupError, TypeError):
            program = parse(code.text, program.inputs, [function])
    step = program.only_step
    if step is None or step.function != function:
        return None
    given = leaves((*step.args, *step.keywords.values()))
    return None if any(isinstance(leaf, Source) and leaf != DEVICE for leaf in given) else step


def checksum_of(purpose: str, calls: list[Call]) -> int:
    """A number by which a later worker knows that these calls have ended an earlier one."""
    number = zlib.crc32(purpose.encode())
    for call in calls:
        for program in (*call.earlier, call.program):
            outline = [(x.dtype, x.shape, x.layout) for x in program.inputs.values()]
            text = f"{call.source}{call.dynamic}{outline}{program.scalars}"
            number = zlib.crc32(text.encode(), number)
            for x in program.inputs.values():
                number = zlib.crc32(x.values.tobytes(), number)
    return number

"""Finds a smaller call that fails in the same way."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from xcompat.authoring import Call
from xcompat.authoring.calls import completed
from xcompat.fuzzing import edits
from xcompat.fuzzing.trials import INVALID
from xcompat.inputs.floats import Values
from xcompat.inputs.samples import MEDIUM
from xcompat.judge.claims import Returns
from xcompat.judge.verdict import Violation
from xcompat.operations.record import Standard
from xcompat.program.model import Program
from xcompat.reference import positions

#: Makes a call, and gives its violation if that is like the one being shrunk.
Retry = Callable[[Call], Violation | None]

#: So few input elements read well in a reproducer as they are.
SHORT = 32
#: How many smaller calls may be made. Under a compiler, each is a compilation.
_TRIES, _COMPILED_TRIES = 16, 2


def size_of(call: Call) -> int:
    return sum(x.size for x in call.inputs.values())


def picked(call: Call, expected: Returns, at: Values, *, keep_layout: bool) -> Call:
    """A pointwise call for only the elements of its result at these flat positions."""
    shape = tuple(n or 0 for n in expected.outputs[0].shape)
    inputs = {}
    for name, x in call.inputs.items():
        if not x.shape:
            inputs[name] = x
            continue
        small = x.pick(at if x.shape == shape else positions.broadcast(x.shape, shape).ravel()[at])
        inputs[name] = small.laid_out(x.layout) if keep_layout else small
    claims = expected.map(lambda rule: rule.pick(at), at.shape)
    return replace(call, program=call.program.with_inputs(inputs), expected=claims, repeats=1)


def _one_element(call: Call, violation: Violation, *, thorough: bool) -> Iterator[Call]:
    """A pointwise call cut down to the element that failed, the shortest first.

    One element alone takes a library's scalar path, so a fault of the vector body needs more
    copies of it, and one that depends on neighbours needs those.
    """
    expected = call.expected
    assert isinstance(expected, Returns)
    shape = tuple(n or 0 for n in expected.outputs[0].shape)
    size, index = math.prod(shape), violation.miss.position if violation.miss else 0
    if size <= 1:
        return
    viewed = any(x.layout != "contiguous" for x in call.inputs.values())
    if thorough or not violation.miss:
        yield picked(call, expected, np.array([index]), keep_layout=False)
    if thorough and viewed:
        yield picked(call, expected, np.full(2, index), keep_layout=True)
    if size > MEDIUM:
        yield picked(call, expected, np.full(MEDIUM, index), keep_layout=viewed and not thorough)
    if call.repeats == 1:
        yield picked(call, expected, np.full(shape, index), keep_layout=True)
    if size > 2 * MEDIUM:
        start = index // 64 * 64
        yield picked(call, expected, np.arange(start, min(start + 64, size)), keep_layout=True)


def _simpler(program: Program, *, with_keywords: bool) -> Iterator[Callable[[], Program]]:
    """Edits that make a program simpler in one respect."""
    inputs = program.inputs.values()
    if any(x.layout != "contiguous" or x.base for x in inputs):
        yield partial(edits.contiguous, program)
    for old in edits.lengths(program) if sum(x.size for x in inputs) > SHORT else ():
        shorter = [new for new in dict.fromkeys((2, MEDIUM, old // 2)) if 2 <= new < old]
        for new, end in product(shorter, (False, True)):
            yield partial(edits.with_shorter_inputs, program, old, new, from_end=end)
    if with_keywords and (step := program.only_step):
        for name in step.keywords:
            yield partial(edits.without_keyword, program, step, name)


def _valid(call: Call, standard: Standard) -> Iterator[Call]:
    """The simpler calls whose answer the standard fixes just as firmly."""
    for edit in _simpler(call.program, with_keywords=call.isolated and call.level == "must"):
        try:
            smaller = completed(replace(call, program=edit(), expected=None), standard)
        except INVALID:
            continue
        if smaller.level == call.level:
            yield smaller


def _by_steps(
    call: Call, retry: Retry, standard: Standard, tries: int
) -> Iterator[tuple[Call, Violation]]:
    """Each smaller failing call in turn, for as long as there is one."""
    candidates = _valid(call, standard)
    for _ in range(tries):
        if (smaller := next(candidates, None)) is None:
            return
        if violation := retry(smaller):
            yield smaller, violation
            candidates = _valid(smaller, standard)


def shrunk(
    call: Call, violation: Violation, retry: Retry, standard: Standard, *, compiled: bool
) -> tuple[Call, Violation] | None:
    """The smallest call found that fails alike, which was seen to fail on its own."""
    if call.pointwise and isinstance(call.expected, Returns):
        for smaller in _one_element(call, violation, thorough=not compiled):
            if found := retry(smaller):
                return smaller, found
        return None
    if not call.evaluated or call.repeats > 1:
        return None
    steps = list(_by_steps(call, retry, standard, _COMPILED_TRIES if compiled else _TRIES))
    return steps[-1] if steps else None

"""Calls that differ from a failing one in one respect. Not all of them are valid."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any

import numpy as np

from xcompat.fuzzing import edits
from xcompat.inputs import classes
from xcompat.inputs.arrays import Array, array
from xcompat.inputs.samples import shuffled
from xcompat.operations.common import promoted
from xcompat.program.model import Program, Step, Variable, map_leaves, single_call
from xcompat.runner.facts import selectors
from xcompat.scorecard.faults.properties import VARIADIC, positional
from xcompat.standard import dtypes as dt

#: A change of a program, under a name by which it is not tried twice.
Variation = tuple[Hashable, Callable[[], Program]]
_NUMBERS = (bool, int, float, complex)


def _step(program: Program) -> Step:
    step = program.only_step
    assert step is not None
    return step


def _with_step(program: Program, **changes: Any) -> Program:
    return edits.with_step(program, _step(program), lambda step: step._replace(**changes))


def _operands(program: Program) -> list[str]:
    """The inputs that hold data, and do not select or count."""
    selecting = selectors(_step(program))
    return [name for name in program.inputs if name not in selecting]


def _with_operands(program: Program, change: Callable[[Array], Any]) -> Program:
    """``change`` gives an operand's new values."""
    return edits.with_values(program, change, _operands(program))


def _rebuilt(program: Program, change: Callable[[Any], Any]) -> Program:
    """The call with each argument changed, in which every array is one of its own."""

    def resolve(leaf: Any) -> Any:
        if isinstance(leaf, Variable):
            x = program.inputs[leaf.name]
            leaf = Array(x.values, x.dtype, x.layout)
        return change(leaf)

    step = _step(program).map(resolve)
    return single_call(step.function, step.args, step.keywords, step.form)


def _separate(program: Program) -> Program:
    return _rebuilt(program, lambda leaf: leaf)


def _scalars_as_arrays(program: Program, shape: tuple[int, ...]) -> Program:
    dtype = promoted(*(program.inputs[name].dtype for name in _operands(program)))

    def change(leaf: Any) -> Any:
        if type(leaf) not in _NUMBERS:
            return leaf
        own = dt.complex_of(dtype) if type(leaf) is complex else dtype
        return array(np.full(shape, leaf, object), own)

    return _rebuilt(program, change)


def _plainest(program: Program, position: int) -> Program:
    """A pointwise call on two copies of one element, with nothing else to it."""
    vectors = edits.one_element(_separate(program), position, 2)
    vectors = edits.with_values(vectors, lambda x: np.broadcast_to(x.values, 2))
    plain = _scalars_as_arrays(vectors, (2,))
    return plain if _step(plain).form == "bare" else edits.in_plain_form(plain, _step(plain))


def _stretched(program: Program, shape: tuple[int, ...], *, only_0d: bool) -> Program:
    def stretch(x: Array) -> Any:
        return x.values if only_0d and x.ndim else np.broadcast_to(x.values, shape)

    return _with_operands(program, stretch)


def _of_pointwise(program: Program, position: int) -> Iterator[Variation]:
    yield "plainest", partial(_plainest, program, position)
    yield "uniform", partial(edits.one_element, program, position)
    if any(type(leaf) in _NUMBERS for leaf in edits.arguments_of(_step(program))):
        yield "scalar as an array", lambda: _scalars_as_arrays(program, edits.result_shape(program))
        yield "scalar as 0-d", partial(_scalars_as_arrays, program, ())
        yield "plain scalar", partial(_rebuilt, program, lambda a: 3 if type(a) in _NUMBERS else a)
    yield "one shape", lambda: _stretched(program, edits.result_shape(program), only_0d=False)


def constant(program: Program) -> float | None:
    """The one real number that a call takes for every element: a Python scalar, or broadcast."""
    step = program.only_step
    found = [leaf for leaf in edits.arguments_of(step) if type(leaf) in _NUMBERS] if step else []
    if len(program.inputs) > 1:
        size = max(x.size for x in program.inputs.values())
        found += [x.wide.item() for x in program.inputs.values() if x.size == 1 < size]
    return found[0] if len(found) == 1 and type(found[0]) in (int, float) else None


def with_constant(program: Program, number: float) -> Program:
    """With another `constant`."""
    if any(type(leaf) in _NUMBERS for leaf in edits.arguments_of(_step(program))):
        return _rebuilt(program, lambda leaf: number if type(leaf) in _NUMBERS else leaf)
    return edits.with_values(
        program, lambda x: np.full(x.shape, number) if x.size == 1 else x.values
    )


def _plain_numbers(x: Array, first: int = 1) -> Any:
    """Positive, moderate and, as far as the dtype allows, all different."""
    if x.dtype == "bool":
        return x.values
    count = min(x.size, 61)
    numbers = np.resize(shuffled(list(range(first, first + count))), x.shape)
    if x.dtype in dt.INTEGER:
        return numbers
    reals = numbers / 16 + 0.1
    return reals + 1j * (numbers * 7 % 11 / 8 + 0.3) if x.dtype in dt.COMPLEX else reals


def _repeats(x: Array) -> Any:
    """Where an element is equal to an earlier one."""
    mask = np.ones(x.shape, bool)
    mask.flat[np.unique(x.values, return_index=True)[1]] = False
    return mask


def _without_class(name: str, x: Array) -> Any:
    if name == "negative" and x.dtype not in dt.COMPLEX:
        return np.abs(x.values)
    mask = _repeats(x) if name == "repeated" else classes.masks(x).get(name, False)
    return np.where(mask, array(_plain_numbers(x), x.dtype).values, x.values)


def plain_values(program: Program) -> Program:
    """Operands differ, or a fault that mixes them up would not show."""
    firsts = {id(x): 1 + at % 50 for at, x in enumerate(program.inputs.values())}
    return _with_operands(program, lambda x: _plain_numbers(x, firsts[id(x)]))


def _from_the_start(x: Array) -> Any:
    """Indices, with none that counts from the end."""
    return np.where(x.values < 0, ~x.values, x.values) if x.dtype in dt.SIGNED else x.values


def _of_values(program: Program) -> Iterator[Variation]:
    yield "plain values", partial(plain_values, program)
    if indices := program.inputs.keys() - _operands(program):
        yield "plain indices", partial(edits.with_values, program, _from_the_start, indices)
    present = frozenset().union(*(classes.classes_of(x) for x in program.inputs.values()))
    for name in (*classes.SPECIAL, *classes.ORDINARY):
        if name in present:
            yield ("values", name), partial(_with_operands, program, partial(_without_class, name))


def _plainer_item(item: Any) -> Any:
    if isinstance(item, slice):
        return slice(None)
    if type(item) is float and np.isfinite(item):
        return int(abs(item)) % 2**31
    return abs(item) % 2**31 if type(item) is int else item


def _without_bound(bound: str, item: Any) -> Any:
    if not isinstance(item, slice):
        return item
    start, stop = (None, item.stop) if bound == "start" else (item.start, None)
    return slice(start, stop, item.step)


def _plainer_arguments(value: Any, ndim: int) -> Iterator[Any]:
    yield map_leaves(_plainer_item, value)
    yield map_leaves(lambda item: item + ndim if type(item) is int and item < 0 else item, value)
    for bound in ("start", "stop"):
        yield map_leaves(partial(_without_bound, bound), value)
    if type(value) in (tuple, list):
        yield from value[:2]
        if all(type(item) is int for item in value):
            yield type(value)(sorted(value))
    elif type(value) is int:
        yield 0


def _with_fewer_operands(program: Program) -> Iterator[Variation]:
    """For a function that takes any number of them, in a sequence or one by one."""
    step = _step(program)
    in_sequence = bool(step.args) and type(step.args[0]) in (tuple, list)
    operands = step.args[0] if in_sequence else step.args
    if len(operands) > 2 and positional(step.function)[0] in VARIADIC:
        half = max(len(operands) // 2, 2)
        parts = operands[:2], operands[:half], operands[-half:], operands[:-1], operands[1:]
        for end, fewer in enumerate(parts):
            args = (fewer, *step.args[1:]) if in_sequence else fewer
            yield ("fewer", len(fewer), end), partial(_with_step, program, args=args)


def _of_arguments(program: Program) -> Iterator[Variation]:
    step = _step(program)
    yield from _with_fewer_operands(program)
    ndim = max((x.ndim for x in program.inputs.values()), default=0)
    for name in step.keywords:
        yield ("without", name), partial(edits.without_keyword, program, step, name)
    for name, value in step.keywords.items():
        for i, other in enumerate(_plainer_arguments(value, ndim)):
            yield (name, i), partial(_with_step, program, keywords=step.keywords | {name: other})
    for at, value in enumerate(step.args):
        for i, other in enumerate(_plainer_arguments(value, ndim)):
            args = (*step.args[:at], other, *step.args[at + 1 :])
            yield (at, i), partial(_with_step, program, args=args)


def _one_dtype(program: Program) -> Program:
    dtypes = [program.inputs[name].dtype for name in _operands(program)]
    return edits.retyped(program, dict.fromkeys(dtypes, promoted(*dtypes)))


def _filled(x: Array) -> Any:
    """The array with two elements along each axis that has fewer."""
    shape = [max(n, 2) for n in x.shape]
    return np.resize(x.values, shape) if x.size else _plain_numbers(array(np.ones(shape), x.dtype))


def _of_shapes(program: Program) -> Iterator[Variation]:
    rank = max((x.ndim for x in program.inputs.values()), default=0)
    yield "not 0-d", partial(_stretched, program, (1,) if rank else (2,), only_0d=True)
    yield "not empty", partial(_with_operands, program, _filled)
    for axis in (0, -1) if rank > 1 else ():
        yield ("rank", rank, axis), partial(edits.without_axis, program, axis, _operands(program))


def shorter(program: Program, old: int, new: int) -> list[Variation]:
    return [
        (("length", old, new, end), partial(edits.shortened, program, old, new, from_end=end))
        for end in (False, True)
    ]


def plainer(program: Program, position: int | None) -> Iterator[Variation]:
    """``position`` is that of a failing element, if the call is pointwise."""
    if position is not None:
        yield from _of_pointwise(program, position)
    for old in edits.lengths(program):
        yield from shorter(program, old, 2)
    yield "separate", partial(_separate, program)
    yield "contiguous", partial(edits.contiguous, program)
    if _step(program).form in ("in-place", "reflected"):
        yield "plain form", partial(edits.in_plain_form, program, _step(program))
    yield "one dtype", partial(_one_dtype, program)
    yield from _of_arguments(program)
    yield from _of_shapes(program)
    yield from _of_values(program)


def folded(program: Program) -> Program:
    """The one vector of a call as a matrix of two rows, with at least as many elements."""
    [(name, x)] = program.inputs.items()
    return program.with_inputs({name: Array(np.resize(x.values, (2, (x.size + 1) // 2)), x.dtype)})

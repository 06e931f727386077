"""Changes to a program that make it simpler. An edit may well give a program that is not valid."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import numpy as np

from xcompat.fuzzing.chance import whole_numbers
from xcompat.fuzzing.trials import followed, results_of, returning, steps_of
from xcompat.inputs.arrays import Array, Layout, array
from xcompat.inputs.floats import Values
from xcompat.operations.record import Standard, require
from xcompat.program.model import Computed, DType, Program, Step, Variable, leaves
from xcompat.standard import dtypes as dt


def arguments_of(step: Step) -> list[Any]:
    return list(leaves((*step.args, *step.keywords.values())))


def _names_read(step: Step) -> set[str]:
    return {leaf.name for leaf in arguments_of(step) if isinstance(leaf, Variable | Computed)}


def pruned(program: Program) -> Program:
    """Without the steps and the arguments that neither a result nor a write depends on."""
    results = results_of(program)
    needed, kept = set(results), list[Step]()
    for step in reversed(steps_of(program)):
        if step.writes or step.result in needed:
            kept.insert(0, step)
            needed |= _names_read(step)
    inputs = {name: x for name, x in program.inputs.items() if name in needed}
    for name, x in inputs.items():
        if x.base and not any(y is x.base for y in inputs.values()):
            inputs[name] = Array(x.values, x.dtype, x.layout)
    scalars = {name: value for name, value in program.scalars.items() if name in needed}
    return returning(Program(inputs, tuple(kept), scalars=scalars), results)


def _rebuilt(
    program: Program, steps: list[Step], results: list[str], inputs: dict[str, Array] | None = None
) -> Program:
    """Results that no step makes any more are dropped, and the last step's stands in for them."""
    made = {step.result for step in steps}
    results = [name for name in dict.fromkeys(results) if name in made] or [steps[-1].result]
    start = Program(program.inputs | (inputs or {}), tuple(steps), scalars=program.scalars)
    return pruned(returning(start, results))


def _position(program: Program, step: Step) -> int:
    """Where a step is now. Other edits may have changed its operands."""
    steps = steps_of(program)
    alike = [
        i for i, s in enumerate(steps) if (s.result, s.function) == (step.result, step.function)
    ]
    return next((i for i in alike if steps[i] == step), alike[0])


def _values_before(program: Program, at: int, standard: Standard) -> dict[str, Array]:
    evaluator = followed(replace(program, steps=program.steps[:at]), standard)
    return {name: v.interval.middle for name, v in evaluator.values.items() if v.interval}


def alone(program: Program, step: Step, standard: Standard) -> Program:
    """One step, with the values that it reads as its inputs."""
    at = _position(program, step)
    values, step = _values_before(program, at, standard), steps_of(program)[at]
    inputs = {name: values[name] for name in step.variables()}
    return _rebuilt(program, [step], [step.result], inputs)


def ending_with(program: Program, step: Step) -> Program:
    steps = steps_of(program)[: _position(program, step) + 1]
    return _rebuilt(program, steps, [step.result])


def without_result(program: Program, name: str) -> Program:
    others = [result for result in results_of(program) if result != name]
    require(others, "it is the only result")
    return _rebuilt(program, steps_of(program), others)


def as_input(program: Program, step: Step, standard: Standard) -> Program:
    """A step's result passed in, so that the steps which led to it can go."""
    at, steps = _position(program, step), steps_of(program)
    value = _values_before(program, at + 1, standard)[step.result]
    rest = steps[:at] + steps[at + 1 :]
    return _rebuilt(program, rest, results_of(program), {step.result: value})


def bypassed(program: Program, step: Step, operand: int) -> Program:
    """Without a step. What read its result reads one of its operands."""
    at, steps = _position(program, step), steps_of(program)
    old, new = step.result, steps[at].variables()[operand]

    def redirect(leaf: Any) -> Any:
        return Variable(new) if leaf == Variable(old) else leaf

    later = [
        s.map(redirect)._replace(result=new if s.result == old else s.result)
        for s in steps[at + 1 :]
    ]
    results = [new if name == old else name for name in results_of(program)]
    return _rebuilt(program, steps[:at] + later, results)


def with_step(program: Program, step: Step, change: Callable[[Step], Step]) -> Program:
    at, steps = _position(program, step), steps_of(program)
    steps[at] = change(steps[at])
    return _rebuilt(program, steps, results_of(program))


def without_keyword(program: Program, step: Step, name: str) -> Program:
    def change(own: Step) -> Step:
        return own._replace(keywords={k: v for k, v in own.keywords.items() if k != name})

    return with_step(program, step, change)


def in_plain_form(program: Program, step: Step) -> Program:
    """With the plain operator for a reflected one, or for an in-place one that is the only step."""
    result = "result" if step.form == "in-place" else step.result
    return with_step(program, step, lambda own: own._replace(form="", result=result))


def _with_arguments(program: Program, change: Callable[[Any], Any]) -> Program:
    steps = [step.map(change) for step in steps_of(program)]
    return _rebuilt(program, steps, results_of(program))


def with_constants(program: Program) -> Program:
    """With each number that is computed from an argument written out."""
    given = {**program.inputs, **program.scalars}
    return _with_arguments(program, lambda a: a.value(given) if isinstance(a, Computed) else a)


def computed_numbers(program: Program) -> list[Computed]:
    given = (leaf for step in steps_of(program) for leaf in arguments_of(step))
    return [leaf for leaf in given if isinstance(leaf, Computed)]


def without_formulas(program: Program) -> Program:
    """With the very argument, or the very size, for each number that is computed from one."""
    return _with_arguments(program, lambda a: a.bare() if isinstance(a, Computed) else a)


def with_each_input(program: Program, change: Callable[[Array], Array]) -> Program:
    """An input that is a view of another becomes the same view of the changed one."""
    changed = {id(x): change(x) for x in program.inputs.values()}
    inputs = {}
    for name, x in program.inputs.items():
        if x.base and (base := changed[id(x.base)]).size > 1:
            inputs[name] = (
                base.overlapping(x.layout) if x.shape == x.base.shape else base.first_row()
            )
        else:
            inputs[name] = changed[id(x)]
    return program.with_inputs(inputs)


def contiguous(program: Program) -> Program:
    return program.with_inputs({k: Array(x.values, x.dtype) for k, x in program.inputs.items()})


def laid_out(program: Program, layout: Layout) -> Program:
    """With each input a view of this kind."""
    return with_each_input(
        program, lambda x: _laid_out_as(x.values, Array(x.values, x.dtype, layout))
    )


def _laid_out_as(values: Values, x: Array) -> Array:
    made = Array(np.array(values, order="C"), x.dtype)
    return made.laid_out(x.layout) if made.size > 1 else made


def with_values(
    program: Program, change: Callable[[Array], Any], names: Collection[str] | None = None
) -> Program:
    """``change`` gives new values for the inputs of these names, or for all."""
    chosen = {id(x) for name, x in program.inputs.items() if names is None or name in names}

    def changed(x: Array) -> Array:
        return _laid_out_as(array(change(x), x.dtype).values, x) if id(x) in chosen else x

    return with_each_input(program, changed)


def lengths(program: Program) -> list[int]:
    """Those of the axes that could be cut, the longest first."""
    return sorted({n for x in program.inputs.values() for n in x.shape if n > 2}, reverse=True)


def with_shorter_inputs(program: Program, old: int, new: int, *, from_end: bool) -> Program:
    part = slice(-new, None) if from_end else slice(new)

    def cut(x: Array) -> Array:
        return _laid_out_as(x.values[tuple(part if n == old else slice(None) for n in x.shape)], x)

    return with_each_input(program, cut)


def shortened(program: Program, old: int, new: int, *, from_end: bool = False) -> Program:
    """Each axis of one length cut down, and that length changed where a step names it."""

    def renumbered(step: Step) -> Step:
        if step.function not in (
            "arange",
            "broadcast_to",
            "eye",
            "full",
            "ones",
            "reshape",
            "zeros",
        ):
            return step
        return step.map(lambda leaf: new if type(leaf) is int and leaf == old else leaf)

    shorter = with_shorter_inputs(program, old, new, from_end=from_end)
    return _rebuilt(shorter, list(map(renumbered, steps_of(program))), results_of(program))


def without_axis(
    program: Program, axis: int, names: Collection[str] | None = None, index: int = 0
) -> Program:
    """With only one slice along an axis of the inputs of the highest rank."""
    rank = max(x.ndim for x in program.inputs.values())
    require(rank > 1, "a vector is as plain as it gets")
    return with_values(
        program, lambda x: x.values.take(index, axis) if x.ndim == rank else x.values, names
    )


def without_leading_axis(program: Program, index: int) -> Program:
    """With each ``axis`` that counts from the front lowered, so that it is the same axis."""

    def lowered(step: Step) -> Step:
        axis = step.keywords.get("axis")
        if type(axis) is not int or axis <= 0:
            return step
        return step._replace(keywords={**step.keywords, "axis": axis - 1})

    steps = list(map(lowered, steps_of(program)))
    return _rebuilt(without_axis(program, 0, index=index), steps, results_of(program))


def result_shape(program: Program) -> tuple[int, ...]:
    """That of a pointwise call."""
    return np.broadcast_shapes(*(x.shape for x in program.inputs.values()))


def one_element(program: Program, position: int, count: int | None = None) -> Program:
    """A pointwise call on copies of the operands of one element of its result.

    They are vectors of ``count`` copies or, without one, as they were in shape and layout.
    """
    shape = result_shape(program)

    def repeated(x: Array) -> Array:
        full = np.broadcast_to(x.values, shape)
        element = full.flat[position] if full.size else 1
        if count is None:
            return Array(np.full(x.shape, element, x.values.dtype), x.dtype, x.layout)
        return Array(np.full(count if x.ndim else (), element, x.values.dtype), x.dtype)

    return with_each_input(program, repeated)


def with_plain_values(program: Program, name: str) -> Program:
    x = program.inputs[name]
    require(not x.base and not any(y.base is x for y in program.inputs.values()), "it is shared")
    plain = whole_numbers(x.dtype, x.shape, list(program.inputs).index(name))
    return program.with_inputs(program.inputs | {name: _laid_out_as(plain.values, x)})


def with_finite_values(program: Program, kept: str = "") -> Program:
    """With 1 for each NaN and infinity, but for the kind that is ``kept``."""

    def tamed(x: Array) -> Array:
        if x.dtype not in dt.REAL_FLOAT:
            return x
        odd = {"": ~np.isfinite(x.values), "nan": np.isinf(x.values), "inf": np.isnan(x.values)}
        return _laid_out_as(np.where(odd[kept], 1, x.values), x)

    return with_each_input(program, tamed)


def with_signs(program: Program) -> Program:
    """With -1, 0 or 1 for each floating-point number, and for each part of a complex one."""

    def signs(x: Array) -> Any:
        if x.dtype in dt.COMPLEX:
            return np.sign(x.values.real) + 1j * np.sign(x.values.imag)
        return np.sign(x.values) if x.dtype in dt.REAL_FLOAT else x.values

    return with_values(program, signs)


def retyped(program: Program, changes: dict[str, str]) -> Program:
    def convert(x: Array) -> Array:
        if x.dtype not in changes:
            return x
        values = x.values if changes[x.dtype] in dt.COMPLEX else x.values.real
        return _laid_out_as(
            array(values, changes[x.dtype]).values, Array(values, changes[x.dtype], x.layout)
        )

    def rename(leaf: Any) -> Any:
        return DType(changes.get(leaf.name, leaf.name)) if isinstance(leaf, DType) else leaf

    return _with_arguments(with_each_input(program, convert), rename)


def renamed(program: Program) -> Program:
    """With inputs and results numbered in order, for the reader."""
    steps = steps_of(program)
    made = dict.fromkeys(step.result for step in steps if step.result not in program.inputs)
    names = {name: f"x{i}" for i, name in enumerate(program.inputs, 1)}
    if len(names) == 1:
        names = dict.fromkeys(names, "x")
    names |= {name: f"v{i}" for i, name in enumerate(made, 1)}

    def rename(leaf: Any) -> Any:
        if isinstance(leaf, Variable | Computed):
            return replace(leaf, name=names.get(leaf.name, leaf.name))
        return leaf

    new = tuple(step.map(rename)._replace(result=names[step.result]) for step in steps)
    inputs = {names[name]: x for name, x in program.inputs.items()}
    results = [names[name] for name in results_of(program)]
    return returning(Program(inputs, new, scalars=program.scalars), results)

"""What is notable about a trial. What shrinking cannot take away is the trigger of its fault.

A feature is ``CLASS:VALUE``. A plain call, on short, contiguous, finite float32 arrays, has none
but its function.
"""

import re
from collections.abc import Iterator

import numpy as np

from xcompat.fuzzing.edits import arguments_of, computed_numbers
from xcompat.fuzzing.trials import Trial, steps_of
from xcompat.inputs.arrays import Array
from xcompat.operations.elementwise import FUNCTION_OF
from xcompat.program.model import Computed, DType, Program, Step
from xcompat.standard import dtypes as dt

_SIZES = (4096, 256, 16)
#: Before other steps, any of these does the same as a transposed input.
TRANSPOSING = ("T", "mT", "matrix_transpose", "moveaxis", "permute_dims")


def function_of(step: Step) -> str:
    """An operator counts as the function that it stands for."""
    return FUNCTION_OF.get(step.function, step.function)


def _of_values(x: Array) -> Iterator[str]:
    if x.dtype in dt.INTEGER and x.size and max(-int(x.values.min()), int(x.values.max())) > 2**31:
        yield "values:very large"
    if x.dtype not in dt.FLOATING:
        return
    parts = np.stack([x.wide.real, x.wide.imag])
    sizes = np.abs(parts[np.isfinite(parts)])
    found = {
        "NaN": np.isnan(parts).any(),
        "infinite": np.isinf(parts).any(),
        "very large": (sizes > 2**31).any(),
        "very small": ((sizes < 2**-31) & (sizes > 0)).any(),
    }
    yield from (f"values:{name}" for name, present in found.items() if present)


def _of_input(x: Array) -> Iterator[str]:
    yield from _of_values(x)
    yield from (f"size:{size}" for size in _SIZES if x.size >= size)
    if x.layout != "contiguous":
        yield f"layout:{x.layout}"
    if x.base:
        yield "layout:overlapping"
    if not x.ndim:
        yield "shape:0-d"
    if not x.size:
        yield "shape:empty"


def _of_step(step: Step, *, is_alone: bool, is_last: bool) -> Iterator[str]:
    just_a_view = step.function in TRANSPOSING and not is_last
    yield "layout:transposed" if just_a_view else f"function:{function_of(step)}"
    if step.form == "in-place":
        yield "use:an in-place operator"
    for leaf in arguments_of(step):
        if isinstance(leaf, Computed):
            yield "use:a number computed from an argument"
        elif isinstance(leaf, slice) and (leaf.step or 1) < 0:
            yield "use:a negative step"
    if is_alone:
        yield from (f"keyword:{name}" for name in step.keywords if name != "device")
        if len(set(step.variables())) < len(step.variables()):
            yield "use:one array twice"
        if (
            len(step.args) == 2
            and len(step.variables()) == 1
            and step.function != function_of(step)
        ):
            yield "use:a Python scalar"


def _of_writes(program: Program) -> Iterator[str]:
    if sum(step.writes for step in steps_of(program)) > 1:
        yield "use:several writes"
    sources = {name: {name} for name in program.inputs}
    for step in steps_of(program):
        read = step.variables()[1:] if step.writes else step.variables()
        origins = {origin for name in read for origin in sources[name]}
        if step.writes and step.result in program.inputs and not program.only_step:
            yield "use:a write to an argument"
        if step.writes and step.result in origins and not program.only_step:
            yield "use:an array updated from itself"
        sources[step.result] = sources.get(step.result, {step.result}) | origins


def dtypes_of(program: Program) -> list[str]:
    """Those of the inputs, and those that are named, in order."""
    named = [a.name for s in steps_of(program) for a in arguments_of(s) if isinstance(a, DType)]
    return list(dict.fromkeys([*(x.dtype for x in program.inputs.values()), *named]))


def kinds_of_dtype(own: frozenset[str]) -> frozenset[str]:
    """Those among some features, without the widths, as in ``dtype:uint``."""
    return frozenset(name.rstrip("0123456789") for name in own if name.startswith("dtype:"))


def formulas(trial: Trial) -> frozenset[str]:
    """The operations that lead to each computed number, as in ``formula:float % +``.

    They are no part of a fault's trigger, and only steer a search.
    """
    numbers = (number for number in computed_numbers(trial.program) if number != number.bare())
    operations = (re.findall(r"float|abs|(?<= )[-+*/%]+", number.template) for number in numbers)
    return frozenset(f"formula:{' '.join(own)}" for own in operations)


def features(trial: Trial) -> frozenset[str]:
    program = trial.program
    found = {f"dtype:{dtype}" for dtype in dtypes_of(program) if dtype != "float32"}
    found.update(_of_writes(program))
    for x in program.inputs.values():
        found.update(_of_input(x))
    steps = steps_of(program)
    for step in steps:
        found.update(_of_step(step, is_alone=len(steps) == 1, is_last=step is steps[-1]))
    if trial.dynamic:
        found.add("use:dynamic shapes")
    if trial.earlier:
        found.add("use:an earlier call with other arguments")
    return frozenset(found)

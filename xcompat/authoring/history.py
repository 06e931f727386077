"""Calls that follow other calls, to find a cache or a buffer that a function wrongly keeps.

Each is a program whose last call is judged as if it stood alone.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from xcompat.authoring.calls import Call, completed
from xcompat.inputs.arrays import Array, array
from xcompat.judge.claims import Equals, Returns
from xcompat.operations import OPERATIONS
from xcompat.operations.record import Standard, Unspecified
from xcompat.program.model import Code, Program, Step, Variable

_TOPIC = "history"


def _step(program: Program) -> Step:
    step = program.only_step
    assert step is not None
    return step


def _renamed(step: Step, names: dict[str, str], result: str) -> Step:
    def rename(leaf: Any) -> Any:
        return Variable(names.get(leaf.name, leaf.name)) if isinstance(leaf, Variable) else leaf

    return step.map(rename)._replace(result=names[step.result] if step.writes else result)


def _alone(program: Program, standard: Standard) -> Call:
    return completed(Call(_TOPIC, program, isolated=True), standard)


def _within(alone: Call, program: Program, *written: str) -> Call:
    """The call that ``program`` makes, with the expectation that its last step has alone."""
    return alone.but(
        program=program,
        written=(*alone.written, *written),
        eager_only=True,
        pointwise=False,
        evaluated=False,
        alone=alone,
    )


def _same(a: Array, b: Array) -> bool:
    alike = (a.dtype, a.shape, a.layout) == (b.dtype, b.shape, b.layout)
    return alike and a.values.tobytes() == b.values.tobytes()


def following(earlier: Program, alone: Call) -> Call:
    """A completed call, after another that gets the very same arrays wherever they are equal."""
    first, program = _step(earlier), alone.program
    names = {
        name: f"earlier_{name}"
        for name, x in earlier.inputs.items()
        if first.writes or name not in program.inputs or not _same(x, program.inputs[name])
    }
    inputs = {new: earlier.inputs[old] for old, new in names.items()} | program.inputs
    first = _renamed(first, names, "earlier")
    return _within(alone, Program(inputs, (first, _step(program))), first.result)


def after(earlier: Program, program: Program, standard: Standard) -> Call:
    return following(earlier, _alone(program, standard))


def _prefixed(program: Program, prefix: str) -> dict[str, Array]:
    return {f"{prefix}_{name}": x for name, x in program.inputs.items()}


def _on(prefix: str, program: Program, result: str) -> Step:
    """The program's call, made on the inputs that have this prefix."""
    return _renamed(_step(program), {name: f"{prefix}_{name}" for name in program.inputs}, result)


def _refill(program: Program) -> list[Code]:
    return [Code(f"overwrite(work_{name}, {name})") for name in program.inputs]


def _scribble(expected: Returns, name: str = "earlier") -> Code:
    all_zero = not any(claim.want.any() for claim in expected.rules)
    return Code(f"overwrite({name}, {int(all_zero)})")


def busy(alone: Call, other: Program) -> Iterator[Call]:
    """A completed call, with all that `repeated` does to it in one program."""
    program = alone.program
    if _step(program).writes or not isinstance(alone.expected, Returns):
        return
    if _outline(other) != _outline(program) or _step(other) != _step(program):
        return
    if any(x.base or x.layout == "broadcast" for x in program.inputs.values()):
        return  # These cannot be refilled.
    work, first, refill = (
        _prefixed(other, "work"),
        _on("work", program, "earlier"),
        _refill(program),
    )
    steps: tuple[Step | Code, ...] = (first, *refill, first, _scribble(alone.expected), *refill)
    last = (_on("work", program, "result"), _on("later", program, "later"))
    inputs = work | _prefixed(other, "later") | program.inputs
    call = _within(alone, Program(inputs, (*steps, *last), Variable("result")), *work)
    yield call.but(topic=alone.topic.replace("combinations", _TOPIC), costly=True)


def repeated(program: Program, other: Program, standard: Standard) -> Iterator[Call]:
    """``program`` after writes to its result and to its inputs. ``other`` has other data."""
    step, alone = _step(program), _alone(program, standard)
    if step.writes or (isinstance(alone.expected, Equals) and alone.expected.subject != "result"):
        return
    first, again = _on("work", program, "earlier"), _on("work", program, "result")
    work = _prefixed(program, "work")
    if isinstance(alone.expected, Returns):
        # The result may be a view, so the inputs are put right again after it is written to.
        steps: tuple[Step | Code, ...] = (
            first,
            _scribble(alone.expected),
            *_refill(program),
            again,
        )
        yield _within(alone, Program(work | program.inputs, steps), *work)
    if not program.inputs or _outline(other) != _outline(program):
        return
    if isinstance(alone.expected, Returns) and _can_replace(alone.expected, program):
        # A library may remember something of its own result, such as that it is sorted.
        [name] = program.inputs
        steps = (
            first,
            Code(f"overwrite(earlier, {name})"),
            _renamed(step, {name: "earlier"}, "result"),
        )
        yield _within(alone, Program(work | program.inputs, steps), *work)
    inputs = _prefixed(other, "work") | program.inputs
    yield _within(alone, Program(inputs, (first, *_refill(program), again)), *work)
    # Neither a later call nor a write to its result may change an earlier result.
    later = _on("work", other, "later")
    if isinstance(alone.expected, Returns):
        steps = (step, later, _scribble(alone.expected, "later"))
        yield _within(alone, Program(inputs, steps, Variable(step.result)), *work)
    # A view that starts at the same address, with other strides.
    for name, x in program.inputs.items() if len(program.inputs) == 1 else ():
        if x.ndim == 2 and x.shape == x.shape[::-1]:
            yield after(program, program.with_inputs({name: x.overlapping("transposed")}), standard)
        elif x.ndim == 1 and x.size > 1 and OPERATIONS[step.function].pointwise:
            yield after(program, program.with_inputs({name: x.overlapping("broadcast")}), standard)


def _can_replace(expected: Returns, program: Program) -> bool:
    """Whether the result is of the dtype and the shape of the only input."""
    like = [((x.dtype,), x.shape) for x in program.inputs.values()]
    return len(like) == 1 and not expected.container and list(expected.outputs) == like


def _if_required(earlier: Program, program: Program, standard: Standard) -> Iterator[Call]:
    """``program`` after a call that was not drawn from a domain, and so may not be valid."""
    try:
        alone = _alone(earlier, standard)
    except Unspecified:
        return
    if alone.level == "must" and isinstance(alone.expected, Returns):
        yield after(earlier, program, standard)


def after_longer_input(program: Program, standard: Standard) -> Iterator[Call]:
    """``program`` after the same call on longer vectors, which leave more behind in a buffer."""
    if program.inputs and all(x.ndim == 1 and not x.base for x in program.inputs.values()):
        longer = {
            name: Array(np.resize(x.values, x.size * 3 // 2), x.dtype)
            for name, x in program.inputs.items()
        }
        yield from _if_required(program.with_inputs(longer), program, standard)


def after_reshaped_input(program: Program, standard: Standard) -> Iterator[Call]:
    """``program`` after the same call on the same elements, in the reverse of their shapes."""
    if any(x.shape != x.shape[::-1] for x in program.inputs.values()):
        turned = {
            name: Array(x.values.reshape(x.shape[::-1]), x.dtype)
            for name, x in program.inputs.items()
        }
        yield from _if_required(program.with_inputs(turned), program, standard)


def after_equal_input(
    program: Program, dtype: str, other: str, standard: Standard
) -> Iterator[Call]:
    """``program`` after the same call with its inputs of ``dtype`` in the ``other`` one."""
    changed = {k: array(x.values, other) for k, x in program.inputs.items() if x.dtype == dtype}
    if changed:
        yield from _if_required(program.with_inputs(program.inputs | changed), program, standard)


def _outline(program: Program) -> list[tuple[str, str, tuple[int, ...]]]:
    return [(name, x.dtype, x.shape) for name, x in program.inputs.items()]

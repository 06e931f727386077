"""Calls that follow other calls, to find a cache or a buffer that a function wrongly keeps.

Each is a program whose last call is judged as if it stood alone.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from xcompat.authoring.calls import Call, completed
from xcompat.inputs.arrays import Array
from xcompat.judge.claims import Returns
from xcompat.operations.record import Standard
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
    return replace(
        alone,
        program=program,
        written=(*alone.written, *written),
        eager_only=True,
        pointwise=False,
        evaluated=False,
    )


def _same(a: Array, b: Array) -> bool:
    alike = (a.dtype, a.shape, a.layout) == (b.dtype, b.shape, b.layout)
    return alike and a.values.tobytes() == b.values.tobytes()


def after(earlier: Program, program: Program, standard: Standard) -> Call:
    """``program``, after a call that gets the very same arrays wherever they are equal."""
    first = _step(earlier)
    names = {
        name: f"earlier_{name}"
        for name, x in earlier.inputs.items()
        if first.writes or name not in program.inputs or not _same(x, program.inputs[name])
    }
    inputs = {new: earlier.inputs[old] for old, new in names.items()} | program.inputs
    first = _renamed(first, names, "earlier")
    both = Program(inputs, (first, _step(program)))
    return _within(_alone(program, standard), both, first.result)


def repeated(program: Program, other: Program, standard: Standard) -> Iterator[Call]:
    """``program`` after writes to its result and to its inputs. ``other`` has other data."""
    step, alone = _step(program), _alone(program, standard)
    if step.writes or not isinstance(alone.expected, Returns):
        return
    work = {name: f"work_{name}" for name in program.inputs}
    first, again = _renamed(step, work, "earlier"), _renamed(step, work, "result")
    refill = [Code(f"overwrite({copy}, {name})") for name, copy in work.items()]

    def with_copies(source: Program) -> dict[str, Array]:
        return {work[name]: x for name, x in source.inputs.items()} | program.inputs

    # The result may be a view, so the inputs are put right again after it is written to.
    all_zero = not any(claim.want.any() for claim in alone.expected.rules)
    scribble = Code(f"overwrite(earlier, {int(all_zero)})")
    steps: tuple[Step | Code, ...] = (first, scribble, *refill, again)
    yield _within(alone, Program(with_copies(program), steps), *work.values())
    if not program.inputs or _outline(other) != _outline(program):
        return
    yield _within(alone, Program(with_copies(other), (first, *refill, again)), *work.values())
    # A later call must not change an earlier result.
    later = _renamed(_step(other), work, "later")
    yield _within(alone, Program(with_copies(other), (step, later), Variable(step.result)))
    square = {name: x for name, x in program.inputs.items() if x.ndim == 2}
    if len(program.inputs) == 1 and any(x.shape == x.shape[::-1] for x in square.values()):
        [(name, x)] = square.items()
        transposed = program.with_inputs({name: x.overlapping("transposed")})
        yield after(program, transposed, standard)


def _outline(program: Program) -> list[tuple[str, str, tuple[int, ...]]]:
    return [(name, x.dtype, x.shape) for name, x in program.inputs.items()]

"""Makes the trial that a random number generator stands for: one call, or a program of several."""

import contextlib
from dataclasses import replace
from random import Random

import numpy as np

from xcompat.authoring import history
from xcompat.authoring.context import program_of
from xcompat.fuzzing import edits
from xcompat.fuzzing.builder import Builder
from xcompat.fuzzing.chance import RandomDraw, random_shape
from xcompat.fuzzing.moves import MOVES, from_record, with_computed_number
from xcompat.fuzzing.mutations import mutated
from xcompat.fuzzing.trials import INVALID, Scope, Trial, as_call
from xcompat.inputs.arrays import Array, array
from xcompat.operations import OPERATIONS
from xcompat.program.model import Program

#: How often each dtype leads a program, if not once.
_DTYPE_WEIGHTS = {
    "float32": 16, "int64": 9, "int32": 6, "float64": 5, "int8": 2,
    "complex64": 0.6, "complex128": 0.4,
}  # fmt: skip
#: The share of single calls. A compiler goes wrong across calls, and an eager library within one.
_SINGLE_EAGER, _SINGLE_COMPILED = 0.75, 0.1
#: How often a program has at least so many steps. Most faults need two to four, and a short program
#: is quick to compile and to shrink.
_LENGTHS = {2: 7, 3: 7, 4: 5, 5: 3, 6: 2, 7: 1, 8: 1, 10: 1}
_MOST_MOVES = 50
#: Against the 120 or so of all other moves, in a program that takes a Python number.
_COMPUTED_WEIGHT = 70
_AFTER_ANOTHER = 0.15


def _single_call(scope: Scope, random: Random) -> Program:
    """At times it follows a call that is much like it, of which a library may keep something."""
    operation = OPERATIONS[random.choice(scope.wanted_functions)]
    valid = operation.dtypes_in(scope.standard.version)
    dtype = random.choice([d for d in valid if d in scope.wanted_dtypes]) if valid else ""
    draw = RandomDraw(operation, scope, random, dtype, None)
    given = mutated(random, operation.domain(draw))
    program = program_of(operation.name, *given)
    if scope.compiled or random.random() > _AFTER_ANOTHER or operation.name == "__setitem__":
        return program
    other = operation.domain(RandomDraw(operation, scope, random, dtype, None))
    if random.random() < 0.5:
        other = given._replace(keywords=other.keywords)
    else:
        other = other._replace(keywords=given.keywords)
    earlier = program_of(operation.name, *other[:2])
    return history.after(earlier, program, scope.standard).program


def _several_steps(scope: Scope, random: Random, *, dynamic: bool) -> Program:
    builder = Builder(scope, random, dynamic=dynamic and scope.takes_numbers)
    weights = [_DTYPE_WEIGHTS.get(dtype, 1) for dtype in scope.wanted_dtypes]
    [dtype] = random.choices(scope.wanted_dtypes, weights)
    [rank] = random.choices((1, 2, 3, 4, 6), (18, 45, 27, 7, 3))
    builder.new_input(dtype, random_shape(random, rank))
    [length] = random.choices(list(_LENGTHS), list(_LENGTHS.values()))
    # Under a filter, a wanted function comes in at some point, and stays on offer until it fits.
    wanted_at = random.randrange(length) if scope.wanted_functions != scope.functions else length
    moves = MOVES | ({with_computed_number: _COMPUTED_WEIGHT} if builder.dynamic else {})
    for _ in range(_MOST_MOVES):
        called = any(step.function in scope.wanted_functions for step in builder.steps)
        if len(builder.steps) >= length and called:
            break
        [move] = random.choices(list(moves), list(moves.values()))
        with contextlib.suppress(*INVALID):
            if len(builder.steps) >= wanted_at and not called:
                from_record(builder, builder.pick(), random.choice(scope.wanted_functions))
            else:
                move(builder, builder.pick())
    return edits.pruned(builder.program())


def _other_arguments(program: Program, scope: Scope, random: Random) -> Program:
    """The same steps, for another size, Python number, layout or dtype."""
    inputs, scalars = dict(program.inputs), dict(program.scalars)
    lengths = sorted({n for x in inputs.values() for n in x.shape if n > 1})
    if lengths and random.random() < 0.7:
        old = random.choice(lengths)
        new = random.choice((old + 1, old + 3, 2 * old, max(old // 2, 1), 1))
        for name, x in inputs.items():
            shape = [new if n == old else n for n in x.shape]
            inputs[name] = Array(np.resize(x.values, shape), x.dtype, x.layout)
    if scalars and random.random() < 0.8:
        scalars["n"] = random.randint(1, 12)
    if inputs and random.random() < 0.25:
        name = random.choice(list(inputs))
        inputs[name] = inputs[name].laid_out(random.choice(("contiguous", "transposed", "strided")))
    if random.random() < 0.1:
        wider = {"float32": "float64", "int32": "int64"}
        inputs = {k: array(x.values, wider.get(x.dtype, x.dtype)) for k, x in inputs.items()}
    return replace(program, inputs=inputs, scalars=scalars)


def _called_again(program: Program, scope: Scope, random: Random) -> Trial:
    trial = Trial(program, dynamic=True)
    for _ in range(random.choice((0, 1, 1, 2))):
        again = _other_arguments(trial.program, scope, random)
        longer = Trial(again, True, (*trial.earlier, trial.program))
        if as_call(longer, scope):
            trial = longer
    return trial


def generate(scope: Scope, random: Random, *, dynamic: bool = False) -> Trial | None:
    """A trial, which `as_call` may yet refuse; None if the attempt came to nothing."""
    share = _SINGLE_COMPILED if scope.compiled else _SINGLE_EAGER
    try:
        with np.errstate(all="ignore"):
            if not dynamic and random.random() < share:
                return Trial(_single_call(scope, random))
            program = _several_steps(scope, random, dynamic=dynamic)
            if not scope.wants(program):
                return None
            return _called_again(program, scope, random) if dynamic else Trial(program)
    except INVALID:
        return None

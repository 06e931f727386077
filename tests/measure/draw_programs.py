"""Draws the programs of cases/programs.json. Their ids are released, so add to it, do not redraw.

A program is kept if NumPy, PyTorch and JAX get it right eagerly, so that a failure is a compiler's.
"""

import sys
from functools import partial
from random import Random

import msgspec
import numpy as np

from xcompat.adapters import open_adapter
from xcompat.adapters.capabilities import Capabilities
from xcompat.fuzzing import edits, moves
from xcompat.fuzzing.builder import Builder
from xcompat.fuzzing.chance import random_shape
from xcompat.fuzzing.stored import Stored
from xcompat.fuzzing.trials import INVALID, Scope, Trial, as_call
from xcompat.judge.verdict import judge
from xcompat.operations.record import Standard
from xcompat.program.render import source
from xcompat.runner.executor import Executor
from xcompat.standard.names import LATEST, SECTION
from xcompat.targets import parse_target

DTYPES = ("bool", "int8", "uint8", "int32", "int64", "float32", "float64")
SCOPE = Scope(
    Standard(),
    DTYPES,
    tuple(SECTION),
    (),
    (),
    ("transposed",),
    compiled=True,
    on_default_device=False,
)
ANY = None
#: The function to file them under, what they are about, how many, and their moves.
THEMES = [
    *(
        (name, "view-reduction", 12, [partial(moves.through_view, function=name)])
        for name in "sum max min argmax argmin cumulative_sum sort".split()
    ),
    ("sum", "long-product", 16, [moves.long_product]),
    ("max", "long-product", 4, [partial(moves.long_product, function="max")]),
    ("__setitem__", "update-from-itself", 24, [moves.update_from_itself]),
    ("__setitem__", "order-of-writes", 24, [moves.assignment, moves.in_place, ANY]),
    ("arange", "constant", 32, [moves.constant, moves.pointwise]),
    ("astype", "cast", 16, [moves.pointwise, moves.cast, moves.cast, moves.pointwise]),
    ("concat", "rearranged", 16, [moves.rearranged, moves.joined, moves.pointwise]),
    ("exp", "idiom", 12, [moves.idiom]),
    ("__add__", "mixed", 40, [ANY] * 4),
]


def draw(random, function, topic, steps):
    builder = Builder(SCOPE, random, dynamic=False)
    [dtype] = random.choices(("float32", "int64", "int32", "float64", "int8"), (8, 4, 2, 2, 1))
    builder.new_input(dtype, random_shape(random, random.choice((1, 2, 2, 2, 3))))
    for move in steps:
        move = move or random.choices(list(moves.MOVES), list(moves.MOVES.values()))[0]
        move(builder, builder.variables()[-1])
    program = edits.renamed(edits.pruned(builder.program()))
    inputs = {name: (x.dtype, x.shape, x.layout) for name, x in program.inputs.items()}
    return Stored(function, dtype, topic, source(program).split("\n"), inputs)


def is_right(executor, program):
    mutable = not executor.capabilities.immutable
    standard = Standard(LATEST, executor.capabilities.defaults)
    call = as_call(Trial(program), SCOPE._replace(standard=standard, mutable=mutable))
    if call is None or (call.needs == "mutation" and not mutable):
        return call is not None
    return not judge(call.expected, executor.eagerly(call), call.inputs).violations


def main():
    adapters = [open_adapter(parse_target(name), LATEST) for name in ("numpy", "torch", "jax")]
    executors = [Executor(adapter, Capabilities(adapter)) for adapter in adapters]
    lines = []
    for function, theme, count, steps in THEMES:
        random, kept = Random(f"{function} {theme}"), 0
        while kept < count:
            try:
                with np.errstate(all="ignore"):
                    stored = draw(random, function, f"program-{theme}-{kept + 1}", steps)
                    program = stored.program(placed=False)
            except INVALID:
                continue
            if len(program.steps) > 1 and all(is_right(e, program) for e in executors):
                lines.append(msgspec.json.encode(stored).decode())
                kept += 1
    sys.stdout.write("[\n" + ",\n".join(lines) + "\n]\n")


if __name__ == "__main__":
    main()

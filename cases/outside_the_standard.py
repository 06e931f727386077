"""Two routines that the standard lacks but bug reports name: `trace` and `triangular_solve`."""

import itertools
import json
from pathlib import Path
from typing import Any

import numpy as np

from xcompat.authoring import Array, Call, Calls, Context, case, close_to, exactly
from xcompat.authoring.patterns import reduced
from xcompat.judge.bounds import largest
from xcompat.judge.claims import Output
from xcompat.reference import linalg, positions, reductions
from xcompat.standard import dtypes as dt


@case("trace", dt.ALL)
def trace(t: Context) -> Calls:
    """The library's top-level routine, which array-api-compat's `linalg.trace` never calls."""
    for topic, shape in (("square", (3, 3)), ("non-square", (2, 3)), ("non-square", (5, 2))):
        x = t.sample(shape, "small" if t.dtype in dt.INTEGER else "mixed")
        cells = x.pick(positions.diagonal(shape))
        want = reduced(reductions.total, cells)
        if t.dtype in dt.FLOATING:
            expected = close_to(want, t.dtype, scale=np.abs(cells.wide).sum())
        else:  # Libraries differ on the integer dtype of a trace, and nothing says which is right.
            expected = exactly(want, "int64")
            expected.outputs = (Output(dt.INTEGER, ()),)
        yield t.call(topic, x).expect(expected)


def nx_inputs(dtype: str) -> dict[str, Any]:
    """The inputs of a real run of Nx. Every dtype holds them exactly."""
    data = json.loads(Path(__file__).with_name("nx-triangular-solve.json").read_text("utf-8"))
    if dtype in dt.COMPLEX:
        return {name: np.array(pairs) @ [1, 1j] for name, pairs in data["complex"].items()}
    return {name: np.array(values) for name, values in data["real"].items()}


def solved(t: Context, topic: str, a: Array, b: Array, **options: Any) -> Call:
    want = linalg.triangular_solve(a.wide, b.wide, **options)
    scale = largest(want) if len(b.shape) == len(a.shape) else np.abs(want).max(-1, keepdims=True)
    keywords = ", ".join(f"{name}={value!r}" for name, value in options.items())
    call = t.code(topic, f"triangular_solve(a, b, {keywords})", a=a, b=b)
    return call.expect(close_to(want, t.dtype, ulps=6, scale=scale))


@case("triangular_solve", dt.FLOATING)
def triangular_solve(t: Context) -> Calls:
    """Elixir Nx's `Nx.LinAlg.triangular_solve/3`. Both triangles are filled; one is junk.

    Every real dtype solves the same systems against the same reference, so a float16 result that
    passes agrees with a float32 one that does.
    """
    inputs = nx_inputs(t.dtype)
    choices = itertools.product((True, False), (True, False), ("none", "transpose", "conjugate"))
    combinations = [
        dict(zip(("left_side", "lower", "transform_a"), c, strict=True)) for c in choices
    ]
    for options in combinations:
        side = "left" if options["left_side"] else "right"
        topic = f"{side}-{'lower' if options['lower'] else 'upper'}-{options['transform_a']}"
        for name in (side, "vector"):
            yield solved(t, topic, t.array(inputs["a"]), t.array(inputs[name]), **options)
    for i, options in enumerate(t.share(combinations)):
        name = "vector" if i % 2 else "left" if options["left_side"] else "right"
        yield solved(t, "single", t.array(inputs["a"][0]), t.array(inputs[name][0]), **options)

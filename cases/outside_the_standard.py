"""Two routines that the standard lacks but bug reports name: `trace` and `triangular_solve`."""

import itertools
import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from xcompat.authoring import (
    Arguments,
    Array,
    Calls,
    Context,
    Draw,
    Returns,
    Standard,
    arguments,
    array,
    case,
    close_to,
    function,
    require,
    returns,
    rule,
    solution,
)
from xcompat.authoring import dtypes as dt


def trace_arguments(draw: Draw) -> Arguments:
    shapes = {"square": (3, 3), "wide": (2, 4), "tall": (19, 17), "one": (1, 1)}
    shape = draw.choose("shape", shapes)
    # Small integers cannot overflow, whichever dtype a library sums them in.
    return arguments(
        draw.array(shape, ("small",) if draw.dtype in dt.INTEGER else ("mixed", "small"))
    )


def trace_reference(standard: Standard, x: Array, /) -> Returns:
    require(x.ndim == 2, "libraries differ on which axes hold the matrices")
    cells = [x.wide.item(i, i) for i in range(min(x.shape))]
    size = sum(map(abs, cells))
    if x.dtype in dt.FLOATING:
        require(size <= dt.FORMATS[x.dtype].max, "the sum has to be finite")
        want = complex(math.fsum(z.real for z in cells), math.fsum(z.imag for z in cells))
        ulps = max(8, len(cells) / 2)
        return close_to(
            want if x.dtype in dt.COMPLEX else want.real, x.dtype, ulps=ulps, scale=size
        )
    # Libraries differ on the integer dtype of a trace, and nothing says which is right.
    require(x.dtype == "bool" or size <= dt.limits(x.dtype)[1], "the sum may overflow")
    expected = returns("int64", (), rule(sum(cells)))
    return expected._replace(outputs=(expected.outputs[0]._replace(dtypes=dt.INTEGER),))


function("trace", dt.ALL, trace_arguments, trace_reference)


@case("trace", dt.ALL)
def top_level_trace(t: Context) -> Calls:
    """The library's top-level routine, which array-api-compat's `linalg.trace` never calls."""
    for topic, shape in (("square", (3, 3)), ("non-square", (2, 3)), ("non-square", (5, 2))):
        yield t.call(topic, t.sample(shape, "small" if t.dtype in dt.INTEGER else "mixed"))


# Each library's triangular solve, behind the arguments of Elixir Nx's `triangular_solve/3`.
# Reproducers quote these functions, so each imports what it needs.


def scipy_style(solve: Any, a: Any, b: Any, left_side: bool, lower: bool, transform_a: str) -> Any:
    vector = b.ndim < a.ndim
    b = b[..., None] if vector else b if left_side else b.swapaxes(-1, -2)
    a = a.conj() if transform_a == "conjugate" else a
    x = solve(a, b, trans=int((transform_a == "transpose") == left_side), lower=lower)
    return x[..., 0] if vector else x if left_side else x.swapaxes(-1, -2)


def numpy_triangular_solve(a: Any, b: Any, left_side: bool, lower: bool, transform_a: str) -> Any:
    from scipy.linalg import solve_triangular

    return scipy_style(solve_triangular, a, b, left_side, lower, transform_a)


def cupy_triangular_solve(a: Any, b: Any, left_side: bool, lower: bool, transform_a: str) -> Any:
    from cupyx.scipy.linalg import solve_triangular

    return scipy_style(solve_triangular, a, b, left_side, lower, transform_a)


def torch_triangular_solve(a: Any, b: Any, left_side: bool, lower: bool, transform_a: str) -> Any:
    import torch

    vector, axis = b.ndim < a.ndim, -1 if left_side else -2
    transpose = transform_a == "transpose"
    a = a.mT if transpose else a.conj() if transform_a == "conjugate" else a
    b = b.unsqueeze(axis) if vector else b
    x = torch.linalg.solve_triangular(a, b, upper=lower == transpose, left=left_side)
    return x.squeeze(axis) if vector else x


def jax_triangular_solve(a: Any, b: Any, left_side: bool, lower: bool, transform_a: str) -> Any:
    from jax.lax.linalg import triangular_solve

    return triangular_solve(
        a,
        b,
        left_side=left_side,
        lower=lower,
        transpose_a=transform_a == "transpose",
        conjugate_a=transform_a == "conjugate",
    )


def triangular_arguments(draw: Draw) -> Arguments:
    batch = draw.choose("rank", {"single": (), "stack": (2,)})
    n = draw.choose("shape", {"small": 3, "one": 1, "larger": 19})
    left_side = draw.option("left_side", (True, False))
    lower = draw.option("lower", (True, False))
    transform_a = draw.option("transform_a", ("none", "transpose", "conjugate"))
    # A dominant diagonal keeps either triangle well conditioned.
    entries = draw.sample((*batch, n, n)).wide
    a = array(np.where(np.eye(n), entries + 8, entries / n), draw.dtype)
    a = draw.laid_out(a, broadcast=bool(batch))
    sides = {"square": (n, n), "oblong": (n, 2) if left_side else (2, n), "vector": (n,)}
    b = draw.beside(a, draw.sample((*batch, *draw.choose("right side", sides)), other=1))
    return arguments(a, b, left_side=left_side, lower=lower, transform_a=transform_a)


def triangular_reference(
    standard: Standard, a: Array, b: Array, /, *, left_side: bool, lower: bool, transform_a: str
) -> Returns:
    """``lower`` describes ``a`` before the transform. The other triangle is not read."""
    require(a.dtype == b.dtype and a.dtype in dt.FLOATING, "a and b need one floating dtype")
    require(a.ndim >= 2 and a.size and a.shape[-2] == a.shape[-1], "a has to hold square matrices")
    require(b.size and b.ndim in (a.ndim, a.ndim - 1), "b has to hold matrices or vectors")
    require(np.isfinite(a.wide).all() and np.isfinite(b.wide).all(), "the input has to be finite")
    n, is_vector = a.shape[-1], b.ndim < a.ndim
    matrix = np.tril(a.wide) if lower else np.triu(a.wide)
    matrix = {"none": matrix, "transpose": matrix.mT, "conjugate": matrix.conj()}[transform_a]
    columns = b.wide[..., None] if is_vector else b.wide
    if not left_side:
        matrix = matrix.mT
        columns = columns if is_vector else columns.mT
    require(columns.shape[:-1] == a.shape[:-1], "the shapes do not match")
    require(np.diagonal(matrix, 0, -2, -1).all(), "a is singular")
    want = solution(matrix, columns)
    scale = np.abs(want).max(axis=(-2, -1), keepdims=True)
    require((scale < dt.FORMATS[a.dtype].max).all(), "the result overflows")
    # Substitution is stable entry by entry, so its error goes with Skeel's condition number.
    reach = np.abs(solution(matrix, np.eye(n))) @ np.abs(matrix) @ np.abs(want)
    condition = np.max(reach / np.where(scale > 0, scale, 1))
    require(condition < 100, "a is ill-conditioned")
    if is_vector:
        want, scale = want[..., 0], scale[..., 0]
    elif not left_side:
        want = want.mT
    return close_to(want, a.dtype, ulps=max(6, n * condition / 2), scale=scale)


function(
    "triangular_solve",
    dt.FLOATING,
    triangular_arguments,
    triangular_reference,
    names={
        "numpy": numpy_triangular_solve,
        "cupy": cupy_triangular_solve,
        "torch": torch_triangular_solve,
        "jax": jax_triangular_solve,
    },
)


def nx_inputs(dtype: str) -> dict[str, Any]:
    """The inputs of a real run of Nx. Every dtype holds them exactly."""
    data = json.loads(Path(__file__).with_name("nx-triangular-solve.json").read_text("utf-8"))
    if dtype in dt.COMPLEX:
        return {name: np.array(pairs) @ [1, 1j] for name, pairs in data["complex"].items()}
    return {name: np.array(values) for name, values in data["real"].items()}


@case("triangular_solve", dt.FLOATING)
def systems_from_nx(t: Context) -> Calls:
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
            yield t.call(topic, t.array(inputs["a"]), t.array(inputs[name]), **options)
    for i, options in enumerate(t.share(combinations)):
        side = "left" if options["left_side"] else "right"
        b = inputs["vector" if i % 2 else side]
        yield t.call("single", t.array(inputs["a"][0]), t.array(b[0]), **options)

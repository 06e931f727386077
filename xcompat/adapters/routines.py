"""Each library's triangular solve, behind the arguments of Nx's ``triangular_solve/3``.

Reproducers quote these functions, so each stands alone and imports what it needs.
"""

from typing import Any


def scipy_style(solve: Any, a: Any, b: Any, left_side: bool, lower: bool, transform_a: str) -> Any:
    vector = b.ndim < a.ndim
    b = b[..., None] if vector else b if left_side else b.swapaxes(-1, -2)
    a = a.conj() if transform_a == "conjugate" else a
    x = solve(a, b, trans=int((transform_a == "transpose") == left_side), lower=lower)
    return x[..., 0] if vector else x if left_side else x.swapaxes(-1, -2)


def numpy_solve(a: Any, b: Any, left_side: bool, lower: bool, transform_a: str) -> Any:
    from scipy.linalg import solve_triangular

    return scipy_style(solve_triangular, a, b, left_side, lower, transform_a)


def cupy_solve(a: Any, b: Any, left_side: bool, lower: bool, transform_a: str) -> Any:
    from cupyx.scipy.linalg import solve_triangular

    return scipy_style(solve_triangular, a, b, left_side, lower, transform_a)


def torch_solve(a: Any, b: Any, left_side: bool, lower: bool, transform_a: str) -> Any:
    import torch

    vector, axis = b.ndim < a.ndim, -1 if left_side else -2
    transpose = transform_a == "transpose"
    a = a.mT if transpose else a.conj() if transform_a == "conjugate" else a
    b = b.unsqueeze(axis) if vector else b
    x = torch.linalg.solve_triangular(a, b, upper=lower == transpose, left=left_side)
    return x.squeeze(axis) if vector else x


def jax_solve(a: Any, b: Any, left_side: bool, lower: bool, transform_a: str) -> Any:
    from jax.lax.linalg import triangular_solve

    return triangular_solve(
        a,
        b,
        left_side=left_side,
        lower=lower,
        transpose_a=transform_a == "transpose",
        conjugate_a=transform_a == "conjugate",
    )

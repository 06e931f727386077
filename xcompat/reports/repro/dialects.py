"""How each library makes an array and reads one, as source for a script."""

import ast
from functools import cache
from typing import NamedTuple

from xcompat.paths import PACKAGE


class Dialect(NamedTuple):
    """Templates. ``flat`` is a list of an array's numbers; ``strided`` turns ``x`` into a view."""

    imports: tuple[str, ...]
    native: str
    array: str
    flat: str
    strided: str = ""
    overwrite: str = "x.fill(0)"
    device: str = '"cpu"'
    solver: tuple[str, ...] = ()


_NUMPY_ARRAY = "np.array({values}, dtype=np.{dtype})"
_NUMPY_STRIDED = (
    "np.lib.stride_tricks.as_strided({x}[{offset}:], {shape}, "
    "[s * {x}.itemsize for s in {strides}])"
)
_LISTED = "xp.__array_namespace_info__().devices()"

DIALECTS = {
    "numpy": Dialect(
        (), "numpy", _NUMPY_ARRAY, "np.ravel({}).tolist()", _NUMPY_STRIDED,
        solver=("scipy_style", "numpy_solve"),
    ),
    "torch": Dialect(
        ("import torch",), "torch", "torch.tensor({values}, dtype=torch.{dtype}{placed})",
        "{}.flatten().tolist()", "{x}.as_strided({shape}, {strides}, {offset})", "x.zero_()",
        'torch.device("{kind}"{comma_index})', ("torch_solve",),
    ),
    "jax": Dialect(
        ("import jax",), "jax.numpy", "jax.numpy.array({values}, dtype=xp.{dtype}{placed})",
        "{}.ravel().tolist()", device='jax.devices("{kind}")[{index}]', solver=("jax_solve",),
    ),
    "cupy": Dialect(
        ("import cupy",), "cupy", f"cupy.asarray({_NUMPY_ARRAY})",
        "cupy.asnumpy({}).ravel().tolist()",
        _NUMPY_STRIDED.replace("np.", "cupy."), device="cupy.cuda.Device({index})",
        solver=("scipy_style", "cupy_solve"),
    ),
    "strict": Dialect(
        (), "", _NUMPY_ARRAY, "{}._array.ravel().tolist()", _NUMPY_STRIDED, "x._array.fill(0)",
        f'next(d for d in {_LISTED} if "{{name}}" in str(d).lower())',
    ),
    "": Dialect(
        (), "", _NUMPY_ARRAY, "to_numpy({}).ravel().tolist()", _NUMPY_STRIDED, "x[...] = False",
        f'next(d for d in {_LISTED} if "{{name}}" in str(d).lower())',
    ),
}  # fmt: skip

TO_NUMPY = """\
def to_numpy(x):
    for method in ("unwrap_numpy", "todense", "compute"):
        if hasattr(x, method):
            return np.asarray(getattr(x, method)())
    return np.asarray(x)"""


@cache
def solver(names: tuple[str, ...]) -> str:
    """The adapter's own mapping of ``triangular_solve``, quoted from its source."""
    tree = ast.parse((PACKAGE / "adapters" / "routines.py").read_text("utf-8"))
    quoted = [n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name in names]
    for function in quoted:
        function.returns = None
        for argument in function.args.args:
            argument.annotation = None
        if function.name == names[-1]:
            function.name = "triangular_solve"
    return "\n\n".join(map(ast.unparse, quoted))

"""What to write in place of a name of NumPy's that the standard lacks."""

import re

from xcompat.standard.names import SECTION

#: Names outside the standard that have another in it.
_RENAMED = {
    "absolute": "abs", "amax": "max", "amin": "min", "around": "round", "array": "asarray",
    "ascontiguousarray": "asarray", "bool_": "bool", "concatenate": "concat", "conjugate": "conj",
    "cumprod": "cumulative_prod", "cumsum": "cumulative_sum", "dot": "matmul", "fabs": "abs",
    "hstack": "concat", "identity": "eye", "inner": "vecdot", "invert": "bitwise_invert",
    "left_shift": "bitwise_left_shift", "mod": "remainder", "norm": "linalg.vector_norm",
    "power": "pow", "right_shift": "bitwise_right_shift", "rint": "round", "swapaxes": "moveaxis",
    "transpose": "permute_dims", "true_divide": "divide", "unique": "unique_values",
    "vstack": "concat",
}  # fmt: skip
_EXPRESSIONS = {
    "copy": "xp.asarray(x, copy=True)",
    "flatten": "xp.reshape(x, (-1,))",
    "item": "float(x) or int(x)",
    "median": "xp.sort, and take the middle",
    "ravel": "xp.reshape(x, (-1,))",
}
_IN_EXTRA = (
    "argpartition atleast_nd cov isclose kron nan_to_num pad partition setdiff1d sinc union1d"
)


def replacement(name: str) -> str:
    """For a function or a method, such as ``concatenate`` or ``.sum``; "" if none is known."""
    bare = name.rpartition(".")[2]
    standard = _RENAMED.get(bare, re.sub("^arc(?=sin|cos|tan)", "a", bare))
    for candidate in (standard, f"linalg.{standard}"):
        if candidate in SECTION:
            return f"xp.{candidate}"
    if bare in _IN_EXTRA.split():
        return f"array-api-extra's {bare}"
    return _EXPRESSIONS.get(bare, "")

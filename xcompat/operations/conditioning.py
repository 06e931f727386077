"""Which matrices can be judged fairly, what makes them hard, and the error allowed for them."""

import numpy as np

from xcompat.inputs.arrays import Array
from xcompat.inputs.floats import Values
from xcompat.operations.bounds import largest
from xcompat.operations.common import require_dtype
from xcompat.operations.record import require
from xcompat.reference import spectra
from xcompat.standard import dtypes as dt

#: LAPACK stops iterating on a bidiagonal matrix at about 100 eps, which singular vectors show.
SVD_FACTOR = 8
#: Past this condition number, no error is plainly wrong.
ILL_CONDITIONED = 100


def require_finite(x: Array) -> None:
    require_dtype(x, dt.FLOATING)
    require(np.isfinite(np.abs(x.wide)).all(), "the standard says nothing of non-finite input")


def require_matrices(x: Array, *, square: bool = False) -> None:
    """``x`` has to be a stack of finite matrices. The stack may be empty; a matrix may not."""
    require_finite(x)
    require(x.ndim >= 2 and min(x.shape[-2:]), "x has to hold matrices with rows and columns")
    require(not square or x.shape[-2] == x.shape[-1], "the matrices have to be square")
    sizes = largest(x.wide)
    require(((sizes == 0) | (sizes >= dt.FORMATS[x.dtype].tiny)).all(), "subnormal input")


def require_hermitian(x: Array) -> None:
    require_matrices(x, square=True)
    require((x.wide == x.wide.conj().mT).all(), "the matrices have to be Hermitian")


def require_in_range(values: Values, dtype: str) -> None:
    require((np.abs(values) <= dt.FORMATS[dtype].max).all(), "the result overflows")


def backward_ulps(x: Array) -> int:
    """The backward error allowed, in eps: a modest multiple of the size."""
    return 8 + 4 * max(x.shape[-2:])


def worst(conditions: Values, dtype: str) -> float:
    """The largest of these condition numbers, which has to leave a third of the digits."""
    condition = float(np.max(conditions, initial=1))
    require(condition < dt.FORMATS[dtype].eps ** (-2 / 3), "a matrix is singular, or nearly so")
    return condition


def condition_number(x: Array) -> float:
    """That of the worst matrix of the stack. Each has to have full rank."""
    values = spectra.singular_values(x.wide)
    return worst(values[..., 0] / values[..., -1], x.dtype)


def is_extreme(sizes: Values, dtype: str, power: float = 4) -> bool:
    """Whether this power of some size is out of range. For a 16-bit float, that is ordinary."""
    exponents = np.abs(np.log2(sizes[sizes > 0]))
    reach = power * exponents.max(initial=0)
    return dtype not in dt.HALF and bool(reach > dt.FORMATS[dtype].max_exponent)


def hardness(*stacks: Array, condition: float = 1) -> str:
    """What makes these matrices hard, if anything."""
    if any(is_extreme(largest(x.wide), x.dtype) for x in stacks):
        return "range"
    return "condition" if condition > ILL_CONDITIONED else ""

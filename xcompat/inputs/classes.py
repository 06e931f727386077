"""The classes of number that a fault may depend on."""

import numpy as np

from xcompat.inputs.arrays import Array
from xcompat.inputs.floats import Values
from xcompat.standard import dtypes as dt

#: These are rare enough that a fault which needs one is told by it.
SPECIAL = ("NaN", "infinite", "negative zero", "very large", "very small", "imaginary")
ORDINARY = ("zero", "tie", "negative", "repeated")
_MOST = 2**17


def _of_reals(values: Values, dtype: str) -> dict[str, Values]:
    spec, size = dt.FORMATS[dtype], np.abs(values)
    return {
        "NaN": np.isnan(values),
        "infinite": np.isinf(values),
        "negative zero": (size == 0) & np.signbit(values),
        "very large": (size >= min(spec.max**0.5, 0.5 / spec.eps)) & (size < np.inf),
        "very small": (size > 0) & (size < spec.eps**0.5),
        "zero": size == 0,
        "tie": size % 1 == 0.5,
        "negative": values < 0,
    }


def masks(x: Array) -> dict[str, Values]:
    """For each class, the elements that are in it. Either part of a complex number counts."""
    values = x.wide
    if x.dtype in dt.INTEGER:
        large = min(dt.limits(x.dtype)[1] - 8, 2**24)
        return {
            "very large": (values >= large) | (values <= -large),
            "zero": values == 0,
            "negative": values < 0,
        }
    if x.dtype in dt.COMPLEX:
        real, imag = _of_reals(values.real, x.dtype), _of_reals(values.imag, x.dtype)
        found = {name: real[name] | imag[name] for name in real}
        return found | {"imaginary": real["zero"] & ~imag["zero"]}
    return _of_reals(values, x.dtype) if x.dtype in dt.FLOATING else {}


def classes_of(x: Array) -> frozenset[str]:
    if x.size > _MOST:  # Long data repeats.
        x = x.pick(np.arange(_MOST))
    with np.errstate(invalid="ignore"):
        found = {name for name, mask in masks(x).items() if mask.any()}
    if x.dtype != "bool" and np.unique(x.values).size < x.size:
        found.add("repeated")
    return frozenset(found)

"""Python scalars as the elements of an array, and the ``dtype`` keyword that goes with them."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from xcompat.inputs.arrays import Array, array
from xcompat.inputs.floats import subnormal
from xcompat.operations.common import overflows
from xcompat.operations.draw import OMITTED, Draw, Role
from xcompat.operations.record import Standard, require
from xcompat.program.model import DType, leaves
from xcompat.standard import dtypes as dt

#: A call with no ``dtype`` keyword is filed under the one of these that is of its result's kind.
_ONE_OF_EACH_KIND = ("float32", "int32", "complex64", "bool")


def inferred_dtype(standard: Standard, numbers: Iterable[Any]) -> str:
    """The dtype that the standard gives to an array of these Python scalars."""
    kinds = {type(number) for number in numbers}
    require(kinds, "there is no value to infer a dtype from")
    if complex in kinds:
        return standard.defaults.complex
    if float in kinds:
        return standard.defaults.real
    return standard.defaults.integer if int in kinds else "bool"


def require_held(numbers: list[Any], dtype: str) -> None:
    """Each scalar has to be of a type that mixes with ``dtype``, and within its range."""
    kinds = {type(number) for number in numbers}
    if dtype == "bool":
        require(kinds <= {bool}, "only a Python bool mixes with bool")
    elif dtype in dt.INTEGER:
        low, high = dt.limits(dtype)
        require(kinds <= {int}, "only a Python int mixes with an integer dtype")
        require(all(low <= number <= high for number in numbers), "an integer is out of range")
    else:
        allowed = {int, float, complex} if dtype in dt.COMPLEX else {int, float}
        require(kinds <= allowed, f"a scalar of this type does not mix with {dtype}")
        safe = 2 ** dt.FORMATS[dtype].precision
        integers = (number for number in numbers if isinstance(number, int))
        require(all(abs(number) <= safe for number in integers), "an integer has too many digits")
        require(not any(overflows(number, dtype) for number in numbers), "a number overflows")
        parts = np.array(numbers, np.complex128).view(np.float64)
        require(not subnormal(parts, dtype).any(), "a number is subnormal")


def from_scalars(standard: Standard, values: Any, dtype: str | None) -> Array:
    """A scalar, or nested sequences of them, as an array of ``dtype`` or of the inferred dtype."""
    numbers = list(leaves([values]))
    is_scalar = (type(number) in (bool, int, float, complex) for number in numbers)
    require(all(is_scalar), "the elements have to be Python scalars")
    require(np.array(values, object).size == len(numbers), "the sequences differ in length")
    if dtype is None:
        dtype = inferred_dtype(standard, numbers)
        if dtype != "bool":  # Among other numbers, a bool counts as an int.
            numbers = [int(number) if type(number) is bool else number for number in numbers]
    require_held(numbers, dtype)
    return array(values, dtype)


def dtype_keyword(draw: Draw, *, inferred: bool = True) -> Any:
    """The ``dtype`` of a creation function: left out, or the one that was drawn.

    Unless it is ``inferred`` from other arguments, leaving it out can only give a real float.
    """
    options = {"given": DType(draw.dtype)}
    if draw.dtype in (_ONE_OF_EACH_KIND if inferred else ["float32"]):
        options = {"omitted": OMITTED, **options}
    return draw.option("dtype keyword", options)


def scalar(draw: Draw, *, inferred: bool = False, plain: bool = True) -> Any:
    """A Python scalar for the drawn dtype or, if that is ``inferred``, for the default of its kind.

    A ``plain`` call in float32 gets scalars that are equal but not the same, which a cache mistakes
    for each other. Any other gets one that a careless conversion would change.
    """
    if plain and draw.dtype == "float32":
        twins = [1.0, 1, True, 0.0, -0.0] if inferred else [1.0, 1, 0.0, -0.0]
        return draw.choose("scalar", twins, Role.DATA)
    if draw.dtype == "bool":
        return draw.choose("scalar", [True], Role.DATA, more=[False])
    if draw.dtype in dt.INTEGER:
        low, high = dt.limits(draw.dtype)
        return draw.choose("scalar", {"plain": high}, Role.DATA, more={"zero": 0, "least": low + 1})
    more: dict[str, Any] = {"zero": 0.0, "minus zero": -0.0, "not a number": math.nan}
    if not inferred:
        more["zero"] = 0
    usual = 0.1 - 2j if draw.dtype in dt.COMPLEX else 0.1
    return draw.choose("scalar", {"plain": usual}, Role.DATA, more=more)

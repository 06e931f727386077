"""When a result is the one that was wanted.

A run applies these, to whole arrays where they take numbers, and a reproducer quotes them. So they
use nothing but NumPy, and all but `unchanged` are one expression.
"""

from typing import Any

import numpy as np


def equal(got: Any, want: Any) -> Any:
    return got == want


def close(got: Any, want: Any, tolerance: Any) -> Any:
    return abs(got - want) <= tolerance


def is_nan(got: Any) -> Any:
    return got != got


def same_sign(got: Any, want: Any) -> Any:
    return np.signbit(got) == np.signbit(want)


def prints_as(got: Any, text: str) -> bool:
    """Only the repr of a Python number tells -0.0 from 0.0, and NaN from any other."""
    return type(got) in (bool, float, complex) and repr(got) == text


def is_like(got: Any, want: Any) -> Any:
    return isinstance(got, type(want)) and not isinstance(got, bool) and got == want


def fits(got: tuple[int, ...], want: tuple[int | None, ...]) -> bool:
    """Whether a shape is the wanted one, in which None is any length."""
    return len(got) == len(want) and all(n in (got[i], None) for i, n in enumerate(want))


def field_names(got: Any) -> Any:
    return tuple(getattr(got, "_fields", None) or getattr(got, "__match_args__", ()))


def unchanged(got: Any, was: Any) -> bool:
    """The same bits, except that a NaN may have another payload."""
    if (got.dtype, got.shape) != (was.dtype, was.shape):
        return False
    if got.tobytes() == was.tobytes():
        return True
    a, b = (np.stack([x.real, x.imag]) for x in (got, was))
    return np.array_equal(a, b, equal_nan=True) and np.array_equal(np.signbit(a), np.signbit(b))

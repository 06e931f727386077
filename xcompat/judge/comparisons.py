"""When a number is the one that was wanted.

A run applies these to arrays, and a reproducer quotes them for one number. So each is one
expression.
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

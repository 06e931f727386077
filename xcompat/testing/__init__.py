"""xcompat in pytest: cases as test items, the ``xp`` fixture, and an assertion to go with it."""

from typing import Any

__all__ = ["assert_matches"]


def assert_matches(
    actual: Any, expected: Any, *, dtype: str | None = None, ulps: float = 0, scale: Any = None
) -> None:
    """Assert that an array of the current ``xp`` has the expected values, shape and device.

    ``expected`` is numbers, nested lists or an array. ``dtype`` is checked if given. With no
    ``ulps``, values have to be exact, down to the sign of zero; NaN matches NaN. Else an error of
    ``ulps * eps * scale`` passes, where ``scale`` defaults to the size of each expected value.
    """
    __tracebackhide__ = True
    from xcompat.testing.fixture import mismatch

    if reason := mismatch(actual, expected, dtype, ulps, scale):
        raise AssertionError(reason)

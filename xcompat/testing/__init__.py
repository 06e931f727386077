"""For a package's own tests: ``@example``, and the assertion that goes with the ``xp`` fixture.

Importing this needs no pytest. The other modules here are the pytest plugin.
"""

from typing import Any

from xcompat.runner.checking.examples import example

__all__ = ["assert_matches", "example"]


def assert_matches(
    actual: Any, expected: Any, *, dtype: str | None = None, ulps: float = 0, scale: Any = None
) -> None:
    """Assert that an array of the current ``xp`` has the expected values, shape and device.

    Parameters
    ----------
    actual : array
        The array to check, in a test that takes the ``xp`` fixture.
    expected : number, nested list or array
        The values. Python floats are rounded to the dtype of ``actual``, unless that would make
        them infinite or zero. An array is rounded only to a ``dtype`` that is named, and an
        integer never.
    dtype : str, optional
        The dtype that ``actual`` has to have. By default it may have any.
    ulps : float, default 0
        With 0, values have to be exact, down to the sign of zero; NaN matches NaN. Otherwise a
        floating-point error of ``ulps * eps * scale`` passes.
    scale : number or array, optional
        By default, the size of each expected value.

    Raises
    ------
    AssertionError
        Naming the first difference.

    Examples
    --------
    >>> def test_sqrt(xp, xp_device):
    ...     x = xp.asarray([2.0, 4.0], dtype=xp.float32, device=xp_device)
    ...     assert_matches(xp.sqrt(x), [2**0.5, 2], dtype="float32", ulps=1)
    """
    __tracebackhide__ = True
    from xcompat.testing.fixture import current_adapter
    from xcompat.testing.matching import mismatch

    if reason := mismatch(current_adapter(), actual, expected, dtype=dtype, ulps=ulps, scale=scale):
        raise AssertionError(reason)

"""The ``@example`` decorator. A package's own modules may import it, so it imports little."""

import numbers
import re
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, Self


class example:
    """Mark a function for ``xcompat check``, with the arguments of one call. Examples stack.

    NumPy arrays among the arguments are moved to each target, also from within lists, tuples and
    dictionaries. A parameter named ``xp`` or ``xp_device`` that the example leaves out gets the
    target's namespace or device. The function itself is not changed.

    Parameters
    ----------
    *args, **keywords
        The function's own arguments. All else is said with a method, so no keyword is reserved.

    Examples
    --------
    >>> @example(np.linspace(-3, 3, 12).reshape(3, 4), axis=-1)
    ... @example(np.zeros(2), axis=0).expect([0.5, 0.5], rtol=1e-6).named("zeros")
    ... def softmax(x, axis):
    ...     return mypkg.softmax(x, axis=axis)
    """

    def __init__(self, /, *args: Any, **keywords: Any) -> None:
        self.args, self.keywords = args, keywords
        self.value: Any = None
        self.rtol: float | None = None
        self.atol: float | None = None
        self.name = ""
        self.may_change_arguments = False

    def expect(
        self, value: Any = None, *, rtol: float | None = None, atol: float | None = None
    ) -> Self:
        """Give the right answer, a tolerance, or both.

        Parameters
        ----------
        value : number, array, or container of them, optional
            By default, what the function gives on NumPy in double precision.
        rtol, atol : float, optional
            An error of ``atol + rtol * abs(value)`` passes, in every dtype. By default the
            tolerance follows from the dtype and from how sensitive the function is.
        """
        for name, bound in (("rtol", rtol), ("atol", atol)):
            if bound is not None and not (isinstance(bound, numbers.Real) and bound >= 0):
                raise ValueError(f"{name} has to be a number, 0 or more, not {bound!r}")
        self.value, self.rtol, self.atol = value, rtol, atol
        return self

    def named(self, name: str) -> Self:
        """Give the example's results this topic, in place of ``example-1``, ``example-2``..."""
        if not (isinstance(name, str) and re.fullmatch(r"[a-z0-9][a-z0-9_.-]*", name)):
            raise ValueError(f"bad name {name!r}; use lower-case letters, digits and hyphens")
        self.name = name
        return self

    def in_place(self) -> Self:
        """Say that the function is meant to change its arguments, just as it does on NumPy."""
        self.may_change_arguments = True
        return self

    def __call__[F: Callable[..., Any]](self, function: F) -> F:
        if not callable(function):
            raise TypeError("write @example(...) with the function's arguments, above a function")
        caller = sys._getframe(1)
        MARKS.append(Mark(function, self, caller.f_code.co_filename, caller.f_lineno))
        return function


class Mark(NamedTuple):
    """A function with one of its examples, and where that was written."""

    function: Callable[..., Any]
    example: example
    file: str
    line: int


#: Marks are kept here because some functions, such as ufuncs, cannot take an attribute.
MARKS: list[Mark] = []

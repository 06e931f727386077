"""The record of one function: how to make valid calls of it, and how to judge any valid call."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from xcompat.judge.claims import Expectation
from xcompat.program.model import Form
from xcompat.standard.dtypes import Defaults
from xcompat.standard.names import LATEST

if TYPE_CHECKING:
    from xcompat.operations.draw import Draw


class Standard(NamedTuple):
    """What a right answer depends on besides the arguments."""

    version: str = LATEST
    defaults: Defaults = Defaults()


class Unspecified(Exception):
    """The standard does not fix the answer to this call, so it cannot be judged."""


def require(condition: object, reason: str) -> None:
    """Refuse to judge a call unless ``condition`` holds. ``reason`` says what it has to be."""
    if not condition:
        raise Unspecified(reason)


class Arguments(NamedTuple):
    args: tuple[Any, ...]
    keywords: dict[str, Any]
    form: Form = ""


#: Takes a `Standard` and then the function's own arguments, with `Array` for arrays and `DType`
#: for dtypes. It gives the expectation, or raises `Unspecified`.
Reference = Callable[..., Expectation]
#: Makes the arguments of one valid call from a series of named choices.
Domain = Callable[["Draw"], Arguments]


@dataclass(frozen=True)
class Operation:
    """One function of the standard, or outside it.

    Attributes
    ----------
    name : str
        As in a scorecard: ``roll``, ``linalg.solve``, ``__add__``.
    dtypes : tuple of str
        Those of the leading argument or, for a creation function, of the result. Empty if the
        function has none.
    domain : callable
        Gets a `Draw`, and returns valid `Arguments`.
    reference : callable
        Gives the expectation for any valid call. Its error budget is part of it.
    since : mapping
        For a dtype that it did not always take, the version of the standard that brought it.
    promotes : bool
        Whether it takes arrays of two dtypes.
    view : bool
        Whether the result may share memory with an argument.
    pointwise : bool
        Whether each element of the result depends on the same element of the arguments alone.
    eager_only : bool
        Whether a call means nothing in a compiled graph.
    names : mapping
        Outside the standard, where each library keeps it: a dotted name, or a function that maps
        the arguments. With none for a library, ``xp.<name>`` is tried.
    """

    name: str
    dtypes: tuple[str, ...]
    domain: Domain
    reference: Reference
    since: Mapping[str, str] = field(default_factory=dict)
    promotes: bool = False
    view: bool = False
    pointwise: bool = False
    eager_only: bool = False
    names: Mapping[str, str | Callable[..., Any]] = field(default_factory=dict)

    def dtypes_in(self, version: str) -> tuple[str, ...]:
        if not self.since:
            return self.dtypes
        return tuple(dtype for dtype in self.dtypes if self.since.get(dtype, "") <= version)


#: Every record, by name. `xcompat.operations` fills it, and case files may add to it.
OPERATIONS: dict[str, Operation] = {}


def operation[R: Reference](
    names: str, dtypes: Iterable[str], domain: Domain, /, **facts: Any
) -> Callable[[R], R]:
    """Record the decorated function as the reference of each of the space-separated ``names``.

    ``facts`` are further fields of `Operation`.
    """

    def record(reference: R) -> R:
        for name in names.split():
            OPERATIONS[name] = Operation(name, tuple(dtypes), domain, reference, **facts)
        return reference

    return record

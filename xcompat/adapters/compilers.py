"""The interface of a compiled mode, and the one that serves any ``compile(function)``."""

import traceback
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

type Function = Callable[..., Any]


class Unsupported(Exception):
    """A call cannot be compiled, for a reason that the standard allows."""


class Ran(NamedTuple):
    """What a call in a graph returned, and whether compiled code made it."""

    value: Any
    compiled: bool


#: Runs a compiled graph: takes each call's arguments, gives each call's result.
type Graph = Callable[[list[list[Any]]], list[Ran]]


class Blame(NamedTuple):
    """The source that a compiler was working on when it failed: text that names its files."""

    where: str
    #: If not, the compiler had traced the whole graph, and trying again costs as much again.
    while_tracing: bool


def causes(error: BaseException | None) -> list[BaseException]:
    """An exception, and those that led to it."""
    if error is None:
        return []
    inner = getattr(error, "inner_exception", None) or error.__cause__ or error.__context__
    return [error, *causes(inner)]


def blame_traceback(error: BaseException) -> Blame:
    """For a compiler that traces a function by calling it."""
    frames = (f for cause in causes(error) for f, _ in traceback.walk_tb(cause.__traceback__))
    return Blame(" ".join(frame.f_code.co_filename for frame in frames), while_tracing=True)


class Compiler(Protocol):
    #: How many calls to put into one graph.
    graph_size: int
    #: Whether an eager try is a cheap way to guess which calls would spoil a graph.
    screens_eagerly: bool
    #: Whether a graph costs much more than tracing it.
    generates_code: bool
    #: Whether it raises `Unsupported` for a shape that depends on values. If not, any exception
    #: from such a call is taken for that.
    reports_unsupported: bool
    #: Whether a ``dynamic`` graph can be called again with other arrays, and with Python numbers.
    takes_other_arrays: bool
    takes_numbers: bool

    def blame(self, error: BaseException) -> Blame:
        """Where an exception from a graph arose. A wrong guess only costs time."""

    def build(
        self, functions: Sequence[Function], on_compiled: Callable[[], None], dynamic: bool = False
    ) -> Graph:
        """One graph of all the functions. It calls ``on_compiled`` once compiling is over."""


class DecoratorCompiler:
    """Compiles each call on its own, just as a reproducer does."""

    graph_size = 1
    screens_eagerly = False
    generates_code = False
    reports_unsupported = False
    takes_other_arrays = True
    takes_numbers = False

    def __init__(self, decorator: Callable[[Function], Function]) -> None:
        self._decorator = decorator

    def blame(self, error: BaseException) -> Blame:
        return blame_traceback(error)

    def build(
        self, functions: Sequence[Function], on_compiled: Callable[[], None], dynamic: bool = False
    ) -> Graph:
        compiled = [self._decorator(function) for function in functions]

        def run(arguments: list[list[Any]]) -> list[Ran]:
            return [Ran(f(*given), True) for f, given in zip(compiled, arguments, strict=True)]

        return run

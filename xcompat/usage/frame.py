"""The state of a scan as it walks through one function, and what it has found there."""

import builtins
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from xcompat.usage.arguments import Call
from xcompat.usage.guards import EVERY, NONE, Backends
from xcompat.usage.modules import Function, Module, Package
from xcompat.usage.values import (
    HOST,
    NAMESPACE,
    UNKNOWN,
    Array,
    Imported,
    Test,
    Unknown,
    Value,
    as_argument,
    join,
)

Category = Literal["uses", "outside", "methods", "unseen"]
Variables = dict[str, Value]
_BY_CONVENTION: Variables = {"xp": NAMESPACE, "np": Imported("numpy")}


class Path(Struct, frozen=True):
    """The circumstances in which a line runs. The fields are those of `Use`."""

    backends: Backends = EVERY
    caught: frozenset[str] = frozenset()
    in_branch: bool = False

    def then(self, inner: "Path") -> "Path":
        """The circumstances of a line in a function that is called on this path."""
        return Path(
            self.backends & inner.backends,
            self.caught | inner.caught,
            self.in_branch or inner.in_branch,
        )


class Found(Struct, frozen=True):
    category: Category
    name: str
    line: int
    call: Call | None
    path: Path
    on_array: bool


@dataclass(eq=False)
class Summary:
    """What one function does, given one set of arguments.

    ``returns_on`` are the backends on which it can return. ``arrays`` are the parameters that it
    turned out to treat as arrays, ``skipped`` the lines that its arguments rule out, and
    ``regions`` the ranges of lines that are guarded.
    """

    name: str
    module: Module
    given: Variables = field(default_factory=dict)
    found: list[Found] = field(default_factory=list)
    calls: list[tuple["Summary", Path]] = field(default_factory=list)
    result: Value | None = None
    returns_on: Backends = NONE
    arrays: set[str] = field(default_factory=set)
    skipped: set[int] = field(default_factory=set)
    regions: list[tuple[int, int, Path]] = field(default_factory=list)

    def beyond(self, other: "Summary") -> set[tuple[str, int]]:
        """The names that it uses and ``other`` does not, on lines that both get to."""
        own = {(found.name, found.line) for found in self.found if found.line not in other.skipped}
        return own - {(found.name, found.line) for found in other.found}


class State(Struct, frozen=True):
    """Where a branch ends. One that returns or raises has no backends."""

    variables: Variables
    backends: Backends


@dataclass
class Frame:
    """``follow`` summarises a call of one of the package's functions.

    What a parameter is may show only after it has been used. So the frame notes the parameters
    that were ``used_blindly``, and those called ``xp`` that are ``not_namespaces``.
    """

    package: Package
    summary: Summary
    follow: Callable[[Function, Variables, "Frame"], Summary]
    variables: Variables
    function: Function | None = None
    outer: "Frame | None" = None
    is_first_walk: bool = True
    path: Path = field(default_factory=Path)
    used_blindly: set[str] = field(default_factory=set)
    not_namespaces: set[str] = field(default_factory=set)
    #: The names that the code has asked about with ``hasattr``.
    probed: set[str] = field(default_factory=set)
    #: The functions defined in this one, and whether each has been called.
    nested: dict[Function, bool] = field(default_factory=dict)
    yielded: list[Value] = field(default_factory=list)
    #: The states in which ``break`` and ``continue`` left the innermost loop.
    loop_exits: list[State] = field(default_factory=list)

    def look_up(self, name: str) -> Value:
        if name in self.variables:
            return self.variables[name]
        if self.outer:
            value = self.outer.look_up(name)
            return UNKNOWN if isinstance(value, Unknown) else value
        if found := self.package.global_name(self.summary.module, name):
            return found
        if name in _BY_CONVENTION:
            return _BY_CONVENTION[name]
        return Imported(f"builtins.{name}") if hasattr(builtins, name) else UNKNOWN

    def note(
        self,
        name: str,
        line: int,
        call: Call | None,
        on: Backends,
        *,
        category: Category = "uses",
        on_array: bool = True,
    ) -> None:
        path = self.path
        if on is not EVERY:
            path = replace(path, backends=path.backends & on)
        if self.probed and not self.probed.isdisjoint(name.split(".")):
            path = replace(path, caught=path.caught | {"AttributeError"})
        self.summary.found.append(Found(category, name, line, call, path, on_array))

    def note_method(self, name: str, line: int, array: Array, *operands: Value) -> None:
        """Note a special method of an array, such as ``__getitem__``."""
        call = Call(tuple(map(as_argument, (array, *operands))))
        self.note(name, line, call, array.on, on_array=array.sure)

    def needs_value(self, method: str, line: int, value: Value) -> None:
        """Note that Python turns a value into a number of its own, if that is an array."""
        if isinstance(value, Array) and value.sure:
            self.note_method(method, line, value)
        self.used(value)

    def used(self, value: Value) -> None:
        if isinstance(value, Unknown):
            self.used_blindly.add(value.parameter)

    @property
    def state(self) -> State:
        return State(self.variables, self.path.backends)

    def restrict(self, backends: Backends) -> None:
        self.path = replace(self.path, backends=self.path.backends & backends)

    def merge(self, states: list[State]) -> None:
        """Go on from wherever any of the branches has ended."""
        live = [state for state in states if state.backends] or states[:1]
        variables, backends = live[0].variables, live[0].backends
        for other in live[1:]:
            variables = dict(variables)
            for name, value in other.variables.items():
                known = variables.get(name, value)
                if known is not value:
                    value = join(known, value, backends, other.backends)
                variables[name] = value
            if other.backends is not backends:
                backends |= other.backends
        self.variables, self.path = variables, replace(self.path, backends=backends)

    @contextmanager
    def assuming(self, test: Test, ends: list[State]) -> Iterator[None]:
        """Walk a branch that is taken if ``test`` is true, and add its last state to ``ends``."""
        variables, path = self.variables, self.path
        backends = path.backends if test.true is EVERY else path.backends & test.true
        is_optional = not test.usual and not backends.isdisjoint(test.false)
        self.variables = variables | dict.fromkeys(test.host_if_true, HOST)
        self.path = Path(backends, path.caught, path.in_branch or is_optional)
        yield
        for name in test.host_if_true:
            if self.variables[name] is HOST and name in variables:
                self.variables[name] = variables[name]
        ends.append(self.state)
        self.variables, self.path = variables, path

    def mark_region(self, first: int, last: int | None) -> None:
        if self.path.caught or len(self.path.backends) < len(EVERY):
            self.summary.regions.append((first, last or first, self.path))

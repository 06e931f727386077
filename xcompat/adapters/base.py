"""The interface of an adapter. It moves data and maps arguments, and never repairs a result."""

import importlib
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from xcompat.inputs.arrays import Array, Layout
from xcompat.inputs.floats import Values
from xcompat.targets import TargetName

Function: TypeAlias = Callable[..., Any]


class Unavailable(Exception):
    """The target cannot run here. The message says why."""


class Lawful(Exception):
    """A call cannot be made or compiled, for a reason that the standard allows."""


class Ran(NamedTuple):
    """What a call in a graph returned, and whether compiled code made it."""

    value: Any
    compiled: bool


#: Runs a compiled graph: takes each call's arguments, gives each call's result.
Graph: TypeAlias = Callable[[list[list[Any]]], list[Ran]]


class Compiler(Protocol):
    #: Whether an eager try is a cheap way to guess which calls would spoil a graph.
    screens_eagerly: bool
    #: Whether a graph costs much more than tracing it.
    generates_code: bool

    def trace(self, function: Function, arguments: list[Any]) -> None:
        """Do the cheap first part of compiling one call, and raise what that raises."""

    def build(self, functions: Sequence[Function], on_compiled: Callable[[], None]) -> Graph:
        """One graph of all the functions. It calls ``on_compiled`` once compiling is over."""


def bfloat16_bits(values: Values) -> Values:
    return np.asarray((values.view(np.uint32) >> 16).astype(np.uint16))


def from_bfloat16_bits(bits: Values) -> Array:
    return Array(np.asarray(bits.astype(np.uint32) << 16).view(np.float32), "bfloat16")


def from_numpy(values: Any) -> Array:
    """A host array from a NumPy one, which may hold ml_dtypes' bfloat16."""
    values = np.asarray(values)
    name = _NAMES.get(values.dtype) or _NAMES.setdefault(values.dtype, values.dtype.name)
    return from_bfloat16_bits(values.view(np.uint16)) if name == "bfloat16" else Array(values, name)


_NAMES: dict[Any, str] = {}  # dtype.name is computed anew on every access, slowly.


def to_numpy(values: Values, dtype: str) -> Values:
    """A fresh NumPy array in the dtype itself."""
    if dtype == "bfloat16":
        return np.asarray(bfloat16_bits(values).view(importlib.import_module("ml_dtypes").bfloat16))
    return values.copy()


def package_versions(*modules: str) -> dict[str, str]:
    """The version of each module's top-level package, then NumPy's."""
    found: dict[str, str] = {}
    for name in (*modules, "numpy"):
        package = name.partition(".")[0]
        owners = (sys.modules.get(module) for module in (package, name))
        version = next(filter(None, (getattr(m, "__version__", None) for m in owners)), None)
        found.setdefault(package, str(version or "unknown"))
    return found


class Adapter(ABC):
    """One library on one device. A subclass sets ``xp`` and implements the three transfers."""

    #: The namespace under test, and the library's own module where ``xp`` wraps one.
    xp: Any
    native: Any = None
    #: The library's object for the target's device, and whether arrays land there unasked.
    device: Any = None
    on_default_device = True
    #: The memory layouts that the library has, besides contiguous.
    layouts: tuple[Layout, ...] = ()
    #: Seconds to add to the time-out, for a library that compiles even in eager mode.
    compile_allowance = 0.0
    compiler: Compiler | None = None

    def __init__(self, target: TargetName, api_version: str) -> None:
        self.target = target

    @abstractmethod
    def upload(self, array: Array) -> Any:
        """A library array of the same bits, on the device, that shares no memory with ``array``."""

    @abstractmethod
    def download(self, x: Any) -> Array:
        """The same bits on the host, once the device has finished."""

    @abstractmethod
    def is_array(self, x: Any) -> bool:
        """Whether ``x`` is one of the library's arrays."""

    def stray_device(self, x: Any) -> str:
        """The name of the device of ``x``, if that is not the target's."""
        return ""

    def synchronize(self) -> None:  # noqa: B027
        """Wait for the device, so that a fault in a kernel is raised by its own call."""

    def overwrite(self, x: Any) -> None:
        """Zero ``x`` in place, to show what shares its memory."""
        raise Lawful("the library's arrays cannot be changed in place")

    def triangular_solve(self) -> Function | None:
        """The library's routine, as ``f(a, b, left_side, lower, transform_a)``, with no cast."""
        return None

    def release(self) -> None:  # noqa: B027
        """Drop what the library holds in memory for calls that are over."""

    def versions(self) -> dict[str, str]:
        """The packages behind a result, the library itself first."""
        return package_versions((self.native or self.xp).__name__, self.xp.__name__)

    def settings(self) -> dict[str, str]:
        """The numerical settings in force."""
        return {}

    def hardware(self) -> dict[str, str]:
        """The accelerator, if there is one."""
        return {}

    def state(self) -> dict[str, Any]:
        """Global state that no call of the standard may change."""
        return {}

    def wrapped(self, module: str) -> Any:
        """The namespace that a downstream package gets; for a ``-native`` target, the module."""
        self.native = importlib.import_module(module)
        if self.target.native:
            return self.native
        return importlib.import_module(f"array_api_compat.{module}")

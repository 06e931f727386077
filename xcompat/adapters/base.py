"""The interface of an adapter. It moves data and maps arguments, and never repairs a result."""

import contextlib
import importlib
import pkgutil
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from xcompat.adapters.arguments import compile_for_arrays
from xcompat.adapters.compilers import Compiler, DecoratorCompiler, Function
from xcompat.adapters.spelling import ADAPTER, Spelling

if TYPE_CHECKING:
    from xcompat.inputs.arrays import Array, Layout, Shape
    from xcompat.scorecard.model import Transfers
    from xcompat.targets import TargetName

ALL_LAYOUTS: "tuple[Layout, ...]" = ("transposed", "strided", "offset", "reversed", "broadcast")


class Unavailable(Exception):
    """The target cannot run here. The message says why."""


class TransferError(Exception):
    """A result cannot be brought to the host, which is no fault of the call that made it."""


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
    """One library on one device, in one mode.

    A subclass sets ``xp`` and implements `upload`, `download` and `is_array`. All else is optional.
    """

    #: The module to import.
    module: ClassVar[str] = ""
    #: Each compiled mode, with the dotted name of the function that compiles a function in it.
    modes: ClassVar[Mapping[str, str]] = {}

    # These are read for built-in libraries only.
    #: Other names that users type for the library, and for its modes.
    aliases: ClassVar[tuple[str, ...]] = ()
    mode_aliases: ClassVar[Mapping[str, str]] = {}
    #: The devices that it may have, the default first.
    devices: ClassVar[tuple[str, ...]] = ("cpu",)
    #: How to get it, where it stands in lists, and whether ``NAME-native`` is a target too.
    install: ClassVar[str] = ""
    position: ClassVar[int] = 100
    has_native: ClassVar[bool] = False
    #: Whether its compiler, as users call it, runs eagerly what it cannot put into a graph.
    survives_graph_breaks: ClassVar[bool] = False
    #: Whether a whole eager run takes well under a minute, so that it should come first.
    quick: ClassVar[bool] = False
    spelling: ClassVar[Spelling] = Spelling()

    #: The namespace under test, and the library's own module where ``xp`` wraps one.
    xp: Any
    native: Any = None
    #: The library's object for the target's device, and whether arrays land there unasked.
    device: Any = None
    on_default_device = True
    #: The memory layouts that `view` can make, besides contiguous.
    layouts: "tuple[Layout, ...]" = ()
    #: The dtypes that it may have arrays of, although the namespace has no name for them.
    unnamed_dtypes: tuple[str, ...] = ()
    #: Seconds to add to the time-out, for a library that compiles even in eager mode.
    compile_allowance = 0.0
    compiler: Compiler | None = None

    def __init__(self, target: "TargetName", api_version: str) -> None:
        self.target = target

    @property
    def place(self) -> str:
        """Where a script finds the namespace."""
        return str(getattr(self.xp, "__name__", self.module))

    @property
    def modules(self) -> list[str]:
        """The library's own module, and that of its namespace."""
        module = self.place.partition(":")[0]
        return [self.native.__name__, module] if self.native else [module]

    @classmethod
    def environment(cls, target: "TargetName", cache: Path) -> Mapping[str, str | None]:
        """Variables to set, or with None to remove, before a worker imports the library.

        Caches belong under ``cache``. Nothing here may change what the library computes.
        """
        return {}

    def start(self) -> None:
        """Get ready for the target's mode, or refuse it."""
        if self.target.mode != "eager":
            if self.target.mode not in self.modes:
                modes = ", ".join(["eager", *self.modes])
                raise Unavailable(f"it has no mode {self.target.mode!r}; choose from: {modes}")
            self.compiler = self.make_compiler()

    def make_compiler(self) -> Compiler:
        """The compiler of the target's mode. Override it to put many calls into one graph."""
        return DecoratorCompiler(pkgutil.resolve_name(self.modes[self.target.mode]))

    def compile(self, function: Function) -> Function:
        """A user's function as its author would compile it for the target's mode."""
        if self.target.mode == "eager":
            return function
        decorator = pkgutil.resolve_name(self.modes[self.target.mode])
        return compile_for_arrays(decorator, self.is_array, function)

    def compiled_nothing(self) -> bool:
        """Whether the function that was last given to `compile` has run with no compiled code."""
        return False

    def intercept_indexing(
        self, wrap: Callable[[str, Function], Function]
    ) -> contextlib.AbstractContextManager[Any]:
        """Route indexing through ``wrap(name, method)``, if the array type has it in C."""
        return contextlib.nullcontext()

    @abstractmethod
    def upload(self, array: "Array") -> Any:
        """A contiguous library array of the same bits, on the device, in memory of its own."""

    @abstractmethod
    def download(self, x: Any) -> Any:
        """The same bits on the host, as a NumPy array or an `Array`, once the device is done."""

    @abstractmethod
    def is_array(self, x: Any) -> bool:
        """Whether ``x`` is one of the library's arrays."""

    def view(self, buffer: Any, shape: "Shape", strides: "Shape", offset: int) -> Any:
        """A view of an uploaded vector, if the library has `layouts`. Strides count elements."""
        raise NotImplementedError

    def overwrite(self, x: Any, value: Any = 0) -> None:
        """Write a number, or an array of the same shape, into ``x``; or raise."""
        raise NotImplementedError

    def transfers(self, dtypes: list[str]) -> "Transfers":
        """How a reproducer is to move arrays: by default, through this very adapter."""
        from xcompat.scorecard.model import Transfers

        return Transfers(download=ADAPTER)

    def transferred_by(self, array: "Array") -> str:
        """The standard's function that is at fault if this array does not survive a round trip."""
        return ""

    def stray_device(self, x: Any) -> str:
        """The name of the device of ``x``, if that is not the target's."""
        return ""

    def synchronize(self) -> None:  # noqa: B027
        """Wait for the device, so that a fault in a kernel is raised by its own call."""

    def release(self) -> None:  # noqa: B027
        """Drop what the library holds in memory for calls that are over."""

    def versions(self) -> dict[str, str]:
        """The packages behind a result, the library itself first."""
        return package_versions(*self.modules)

    def settings(self) -> dict[str, str]:
        """The numerical settings in force."""
        return {}

    def hardware(self) -> dict[str, str]:
        """The accelerator, if there is one."""
        return {}

    def state(self) -> dict[str, Any]:
        """Global state that no call of the standard may change."""
        return {}

    def wrapped(self) -> Any:
        """The namespace that a downstream package gets; for a ``-native`` target, the module."""
        self.native = importlib.import_module(self.module)
        if self.target.native:
            return self.native
        return importlib.import_module(f"array_api_compat.{self.module}")

"""Any importable namespace.

Its own ``asarray`` may be the very function that is broken, so data takes a way round it where
the arrays are NumPy's or PyTorch's, and else the first way that carries test values intact.
"""

import importlib
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from xcompat.adapters.base import (
    Adapter,
    Lawful,
    Unavailable,
    from_numpy,
    package_versions,
    to_numpy,
)
from xcompat.adapters.devices import choose_device
from xcompat.adapters.numpy import fresh
from xcompat.adapters.probes import attempt
from xcompat.adapters.survey import arrives_intact
from xcompat.inputs.arrays import LAYOUTS, Array, array
from xcompat.standard.dtypes import ALL
from xcompat.targets import TargetName

Upload = Callable[[Array], Any]

#: Ways to the host, the most direct first. A sparse array refuses ``np.asarray`` by design.
_DOWNLOADS: tuple[Callable[[Any], Any], ...] = (
    lambda x: x.unwrap_numpy(),
    lambda x: x.todense(),
    lambda x: np.asarray(x) if hasattr(x, "__array__") else np.asarray(memoryview(x)),
    lambda x: np.from_dlpack(x, device="cpu"),
    np.from_dlpack,
)


class GenericAdapter(Adapter):
    """Also a base for an adapter of one's own: set ``module``, and override what differs."""

    #: The module to import; the target's library name if empty.
    module = ""

    def __init__(self, target: TargetName, api_version: str) -> None:
        super().__init__(target, api_version)
        self.xp = importlib.import_module(self.module or target.library)
        self.device, self.on_default_device = choose_device(self.xp, target.device)
        self._placed = {} if self.on_default_device else {"device": self.device}
        specimen = self._specimen()
        self._type = type(specimen)
        if self.device is None:
            self.device = getattr(specimen, "device", None)
        self._is_torch = "torch" in sys.modules and isinstance(
            specimen, sys.modules["torch"].Tensor
        )
        if issubclass(self._type, np.ndarray):
            self.layouts = LAYOUTS
        self._uploads: dict[str, Upload] = {}

    def _specimen(self) -> Any:
        for name, argument in (("asarray", np.ones(2, "float32")), ("asarray", [1]), ("ones", 2)):
            made = attempt(name, self._make, name, argument)
            if hasattr(made, "dtype") and hasattr(made, "shape"):
                return made
        raise Unavailable(f"{self.xp.__name__} is not an array library: its asarray makes no array")

    def _make(self, function: str, argument: Any) -> Any:
        return getattr(self.xp, function)(argument, **self._placed)

    def _ways(self) -> list[Upload]:
        if issubclass(self._type, np.ndarray):
            return [lambda a: fresh(_typed(a)).view(self._type)]
        if self._is_torch:
            from xcompat.adapters.torch import tensor

            return [lambda a: tensor(a.values.copy(), a.dtype).to(self.device)]
        return [
            lambda a: self.xp.asarray(to_numpy(a.values, a.dtype), **self._placed),
            lambda a: self.xp.from_dlpack(to_numpy(a.values, a.dtype), **self._placed),
            lambda a: self.xp.asarray(a.values.tolist(), dtype=self._dtype(a), **self._placed),
        ]

    def _dtype(self, array: Array) -> Any:
        return getattr(self.xp, array.dtype)

    def upload(self, array: Array) -> Any:
        if array.dtype not in self._uploads:
            ways = self._ways()
            intact = (way for way in ways if arrives_intact(way, self.download, array.dtype))
            self._uploads[array.dtype] = next(intact, ways[0])
        return self._uploads[array.dtype](array)

    def download(self, x: Any) -> Array:
        if isinstance(x, np.ndarray | np.generic):
            return from_numpy(x)
        if self._is_torch:
            from xcompat.adapters.torch import host

            return host(x)
        if hasattr(x, "compute"):  # A lazy array's errors belong to the call that made it.
            return from_numpy(x.compute())
        failure: Exception = TypeError(f"cannot bring a {type(x).__name__} to the host")
        for way in _DOWNLOADS:
            try:
                found = from_numpy(way(x))
            except (AttributeError, TypeError, BufferError):
                continue
            except Exception as error:
                failure = error
            else:
                if found.dtype in ALL or found.values.dtype.kind != "O":
                    return found
        raise failure

    def is_array(self, x: Any) -> bool:
        if isinstance(x, self._type):
            return True
        if isinstance(x, np.ndarray | np.generic):
            return issubclass(self._type, np.ndarray)
        same_package = type(x).__module__.split(".")[0] == self._type.__module__.split(".")[0]
        return same_package and hasattr(x, "dtype") and hasattr(x, "shape")

    def stray_device(self, x: Any) -> str:
        if self.on_default_device:
            return ""
        found = getattr(x, "device", self.device)
        return "" if found == self.device else str(found)

    def overwrite(self, x: Any) -> None:
        if isinstance(x, np.ndarray):
            np.asarray(x).fill(0)
            return
        try:
            x[...] = self.upload(array(0, self.download(x).dtype))
        except Exception as error:
            raise Lawful("the library's arrays cannot be changed in place") from error

    def versions(self) -> dict[str, str]:
        modules = [self.xp.__name__, self._type.__module__]
        return package_versions(*modules[:: -1 if modules[0].startswith("array_api_compat") else 1])

    def state(self) -> dict[str, Any]:
        made = (
            attempt("asarray", self._make, "asarray", 1.0),
            attempt("zeros", self._make, "zeros", 1),
        )
        return {"default dtype": [getattr(x, "dtype", None) for x in made]}


def _typed(array: Array) -> Array:
    """With bfloat16 as such, for a NumPy namespace that has it from ml_dtypes."""
    if array.dtype != "bfloat16":
        return array
    return Array(to_numpy(array.values, array.dtype), array.dtype, array.layout)

"""Any importable namespace.

Its own ``asarray`` may be the very function that is broken, so data takes a way round it where
the arrays are NumPy's or PyTorch's, and else the first way that carries test values intact.
"""

import importlib
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from xcompat.adapters.base import ALL_LAYOUTS, Adapter, TransferError, Unavailable, package_versions
from xcompat.adapters.capabilities import arrives_intact
from xcompat.adapters.devices import choose_device
from xcompat.adapters.libraries.torch import host, tensor
from xcompat.adapters.probes import attempt
from xcompat.adapters.transfers import fetch, same_bits
from xcompat.inputs.arrays import Array, Memory, Shape, array, from_numpy, view
from xcompat.standard.dtypes import ALL
from xcompat.targets import TargetName


class _Way(NamedTuple):
    """One way to move an array, and the standard's function that it relies on, if any."""

    function: str
    move: Callable[[Any], Any]


#: Ways to the host, the most direct first. A sparse array refuses ``np.asarray`` by design.
_DOWNLOADS = (
    _Way("", lambda x: x.unwrap_numpy()),
    _Way("", lambda x: x.todense()),
    _Way("", lambda x: np.asarray(x) if hasattr(x, "__array__") else np.asarray(memoryview(x))),
    _Way("__dlpack__", lambda x: np.from_dlpack(x, device="cpu")),
    _Way("__dlpack__", np.from_dlpack),
)


class GenericAdapter(Adapter):
    """Also a base for an adapter of one's own: set ``module``, and override what differs.

    With no ``module``, the target's library name is imported.
    """

    def __init__(self, target: TargetName, api_version: str) -> None:
        super().__init__(target, api_version)
        self.xp = importlib.import_module(self.module or target.library)
        self.device, self.on_default_device = choose_device(self.xp, target.device)
        self._placed = {} if self.on_default_device else {"device": self.device}
        specimen = self._specimen()
        self._type = type(specimen)
        if self.device is None:
            self.device = getattr(specimen, "device", None)
        torch = sys.modules.get("torch")
        self._is_torch = torch is not None and isinstance(specimen, torch.Tensor)
        self._is_numpy = issubclass(self._type, np.ndarray)
        if self._is_numpy:
            self.layouts = ALL_LAYOUTS
        self._uploads: dict[str, _Way] = {}

    def _specimen(self) -> Any:
        for name, argument in (("asarray", np.ones(2, "float32")), ("asarray", [1]), ("ones", 2)):
            made = attempt(name, self._make, name, argument)
            if hasattr(made, "dtype") and hasattr(made, "shape"):
                return made
        raise Unavailable(f"{self.xp.__name__} is not an array library: its asarray makes no array")

    def _make(self, function: str, argument: Any, **keywords: Any) -> Any:
        return getattr(self.xp, function)(argument, **keywords, **self._placed)

    def _from_list(self, x: Array) -> Any:
        return self._make("asarray", x.values.tolist(), dtype=getattr(self.xp, x.dtype))

    def _ways_in(self) -> list[_Way]:
        if self._is_numpy:
            return [_Way("", lambda x: x.to_numpy().view(self._type))]
        if self._is_torch:
            return [_Way("", lambda x: tensor(x).to(self.device))]
        return [
            _Way("asarray", lambda x: self._make("asarray", x.to_numpy())),
            _Way("from_dlpack", lambda x: self._make("from_dlpack", x.to_numpy())),
            _Way("asarray", self._from_list),
        ]

    def _way_in(self, dtype: str) -> _Way:
        if dtype not in self._uploads:
            ways = self._ways_in()
            intact = (way for way in ways if arrives_intact(self, dtype, way.move))
            self._uploads[dtype] = next(intact, ways[0])
        return self._uploads[dtype]

    def upload(self, array: Array) -> Any:
        return self._way_in(array.dtype).move(array)

    def view(self, buffer: Any, shape: Shape, strides: Shape, offset: int) -> Any:
        return view(Memory(np.asarray(buffer), strides, offset), shape).view(self._type)

    def _way_out(self, x: Any) -> tuple[_Way, Array]:
        failure: Exception = TransferError(f"cannot bring a {type(x).__name__} to the host")
        for way in _DOWNLOADS:
            try:
                found = from_numpy(way.move(x))
            except (AttributeError, TypeError, BufferError):
                continue
            except Exception as error:  # A lazy array's errors belong to the call that made it.
                failure = error
            else:
                if found.dtype in ALL or found.values.dtype.kind != "O":
                    return way, found
        raise failure

    def download(self, x: Any) -> Any:
        if isinstance(x, np.ndarray | np.generic):
            return x
        if self._is_torch:
            return host(x)
        if hasattr(x, "compute"):
            return x.compute()
        return self._way_out(x)[1]

    def transferred_by(self, array: Array) -> str:
        if type(self).upload is not GenericAdapter.upload:
            return ""
        inward = self._way_in(array.dtype).function
        x = attempt("upload", self.upload, array)
        copies = (attempt("download", way.move, x) for way in _DOWNLOADS)
        whole = any(got is not None and same_bits(from_numpy(got), array) for got in copies)
        if not whole and not attempt("element", self._holds_what_was_lost, x, array):
            return inward
        used = attempt("download", self._way_out, x)  # It did arrive, so the way out is at fault.
        return used[0].function if used else ""

    def _holds_what_was_lost(self, x: Any, array: Array) -> bool:
        """Whether the first element that comes back wrong is right when it is fetched alone."""
        place = tuple(np.argwhere(fetch(self, x).values != array.values)[0].tolist())
        return bool(fetch(self, x[place]).values == array.values[place])

    def is_array(self, x: Any) -> bool:
        if isinstance(x, self._type):
            return True
        if isinstance(x, np.ndarray | np.generic):
            return self._is_numpy
        same_package = type(x).__module__.split(".")[0] == self._type.__module__.split(".")[0]
        return same_package and hasattr(x, "dtype") and hasattr(x, "shape")

    def stray_device(self, x: Any) -> str:
        if self.on_default_device:
            return ""
        found = getattr(x, "device", self.device)
        return "" if found == self.device else str(found)

    def overwrite(self, x: Any, value: Any = 0) -> None:
        if isinstance(x, np.ndarray):
            np.asarray(x)[...] = value
            return
        # This goes through a function under test, so it has to be seen to have worked.
        before = fetch(self, x)
        number = value if isinstance(value, int) else fetch(self, value).values
        want = array(np.broadcast_to(number, before.shape), before.dtype)
        x[...] = self.upload(want)
        if not same_bits(fetch(self, x), want):
            raise TransferError("assignment did not store the values")

    def versions(self) -> dict[str, str]:
        modules = [self.xp.__name__, self._type.__module__]
        if self.xp.__name__.startswith("array_api_compat"):
            modules.reverse()
        return package_versions(*modules)

    def state(self) -> dict[str, Any]:
        made = (
            attempt("asarray", self._make, "asarray", 1.0),
            attempt("zeros", self._make, "zeros", 1),
        )
        return {"default dtype": [getattr(x, "dtype", None) for x in made]}

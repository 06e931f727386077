"""Any importable namespace.

Its own ``asarray`` may be the very function that is broken, so data takes a way round it where
the arrays are NumPy's or PyTorch's, and else the first way that carries test values intact.
"""

import functools
import re
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from xcompat.adapters import routes
from xcompat.adapters.base import ALL_LAYOUTS, Adapter, TransferError, Unavailable, package_versions
from xcompat.adapters.capabilities import arrives_intact
from xcompat.adapters.devices import choose_device, listed_devices
from xcompat.adapters.libraries.torch import host, tensor
from xcompat.adapters.namespaces import load_namespace
from xcompat.adapters.probes import attempt, left_out
from xcompat.adapters.spelling import TORCH
from xcompat.adapters.transfers import fetch, same_bits
from xcompat.inputs.arrays import Array, Shape, array, from_numpy
from xcompat.scorecard.model import Transfers
from xcompat.standard.dtypes import ALL
from xcompat.targets import TargetName

type Route = Callable[..., Any]

#: The ways in and out, the most direct first, and the standard's function that each relies on.
_WAYS_IN: dict[Route, str] = {
    routes.by_asarray: "asarray",
    routes.by_typed_asarray: "asarray",
    routes.by_dlpack: "from_dlpack",
    routes.by_list: "asarray",
}
_WAYS_OUT: dict[Route, str] = {
    routes.through_array: "",
    routes.through_buffer: "",
    routes.through_dlpack: "__dlpack__",
    routes.through_old_dlpack: "__dlpack__",
}
#: An array that has one of these is lazy or sparse, and may refuse ``np.asarray`` by design.
_METHODS = ("unwrap_numpy", "todense", "compute")
#: An adapter that overrides one of these does what a script cannot do without it.
_OWN_WAYS = ("__init__", "start", "upload", "download", "view", "overwrite", "is_array")


def _unless_left_out(ways: dict[Route, str]) -> list[Route]:
    return sorted(ways, key=lambda way: left_out(ways[way]))


class GenericAdapter(Adapter):
    """Also a base for an adapter of one's own: set ``module``, and override what differs.

    With no ``module``, the target's library name is imported.
    """

    def __init__(self, target: TargetName, api_version: str) -> None:
        super().__init__(target, api_version)
        self.xp, self._place = load_namespace(self.module or target.library)
        self.device, self.on_default_device = choose_device(self.xp, target.device)
        self._placed = {} if self.on_default_device else {"device": self.device}
        self._is_listed = self.device is not None
        specimen = self._specimen()
        self._type = type(specimen)
        if self.device is None:
            self.device = getattr(specimen, "device", None)
        torch = sys.modules.get("torch")
        self._is_torch = torch is not None and isinstance(specimen, torch.Tensor)
        self._is_numpy = issubclass(self._type, np.ndarray)
        if self._is_numpy:
            self.layouts = ALL_LAYOUTS
        self._uploads: dict[str, Route] = {}

    @property
    def place(self) -> str:
        return self._place

    def _specimen(self) -> Any:
        plain = next((d for d in ("float32", "int32") if not left_out(d)), "bool")
        ways = [("asarray", np.ones(2, plain)), ("asarray", [1]), ("ones", 2)]
        for name, argument in sorted(ways, key=lambda way: left_out(way[0])):
            made = attempt(f"first {name}", self._make, name, argument)
            if hasattr(made, "dtype") and hasattr(made, "shape"):
                return made
        raise Unavailable(f"{self.place} is not an array library: its asarray makes no array")

    def _make(self, function: str, argument: Any) -> Any:
        return getattr(self.xp, function)(argument, **self._placed)

    def _send(self, way: Route, x: Array) -> Any:
        dtype = None if way is routes.by_asarray else getattr(self.xp, x.dtype, None)
        return way(self.xp, x.to_numpy(), dtype, self._type, self._placed)

    def _keeps_dtype(self, way: Route, dtype: str) -> Any:
        """A small array of the dtype, if this way can make one."""
        x = self._send(way, array([1, 0], dtype))
        return x if x.dtype == getattr(self.xp, dtype) else None

    def _typed(self, dtype: str) -> tuple[Route, Any] | None:
        for way in _unless_left_out(_WAYS_IN):
            x = attempt(f"{way.__name__} {dtype}", self._keeps_dtype, way, dtype)
            if x is not None:
                return way, x
        return None

    def _way_in(self, dtype: str) -> Route:
        if self._is_numpy:
            return routes.as_is if self._type is np.ndarray else routes.as_subclass
        if dtype not in self._uploads:
            for way in _unless_left_out(_WAYS_IN):
                if arrives_intact(self, dtype, functools.partial(self._send, way)):
                    break
            else:
                way, _ = self._typed(dtype) or (routes.by_asarray, None)
            self._uploads[dtype] = way
        return self._uploads[dtype]

    def upload(self, array: Array) -> Any:
        if self._is_torch:
            return tensor(array, self.device)
        return self._send(self._way_in(array.dtype), array)

    def view(self, buffer: Any, shape: Shape, strides: Shape, offset: int) -> Any:
        return routes.strided(buffer, shape, strides, offset)

    def _ways_out(self) -> list[Route]:
        if any(hasattr(self._type, method) for method in _METHODS):
            return [routes.through_method]
        ways = _unless_left_out(_WAYS_OUT)
        if not hasattr(self._type, "__array__"):
            ways.remove(routes.through_array)  # NumPy would index the array, element by element.
        return ways

    @functools.cached_property
    def _way_out(self) -> Route:
        """The first of the ways that bring the most dtypes back."""
        ways = self._ways_out()
        if self._is_numpy or len(ways) == 1:
            return ways[0]
        typed = {d: found[1] for d in ALL if not left_out(d) and (found := self._typed(d))}
        carried = {}
        for way in ways:
            copies = {d: attempt(f"{way.__name__} {d}", way, self.xp, x) for d, x in typed.items()}
            carried[way] = sum(
                got is not None and same_bits(from_numpy(got), array([1, 0], dtype))
                for dtype, got in copies.items()
            )
            if carried[way] == len(typed):
                break
        return max(carried, key=carried.__getitem__)

    def download(self, x: Any) -> Any:
        if isinstance(x, np.ndarray | np.generic):
            return x
        if self._is_torch:
            return host(x)
        way = self._way_out
        try:
            return way(self.xp, x)
        except Exception as error:
            # A lazy array's errors belong to the call that made it.
            refused = isinstance(error, AttributeError | TypeError | BufferError | ImportError)
            if way is routes.through_method or not refused:
                raise
            message = f"cannot bring a {type(x).__name__} to the host: {error}"
            raise TransferError(message) from error

    def _overrides(self, *methods: str) -> bool:
        return any(getattr(type(self), m) is not getattr(GenericAdapter, m) for m in methods)

    def transfers(self, dtypes: list[str]) -> Transfers:
        if self._overrides(*_OWN_WAYS):
            return super().transfers(dtypes)
        found = Transfers(download=TORCH, placed=not self.on_default_device)
        if self._is_listed:
            found.device = listed_devices(self.xp).index(self.device)
        if not self._is_torch:
            found.download = self._way_out.__name__
            found.uploads = {dtype: self._way_in(dtype).__name__ for dtype in dtypes}
        return found

    def transferred_by(self, array: Array) -> str:
        if self._is_torch or self._is_numpy or self._overrides("upload", "download"):
            return ""
        x = attempt("upload", self.upload, array)
        copies = (attempt("download", way, self.xp, x) for way in self._ways_out())
        whole = any(got is not None and same_bits(from_numpy(got), array) for got in copies)
        if whole or attempt("__getitem__", self._holds_what_was_lost, x, array):
            return _WAYS_OUT.get(self._way_out, "")  # It did arrive, so the way out is at fault.
        return _WAYS_IN[self._way_in(array.dtype)]

    def _holds_what_was_lost(self, x: Any, array: Array) -> bool:
        """Whether the first element that comes back wrong is right when it is fetched alone."""
        place = tuple(np.argwhere(fetch(self, x).values != array.values)[0].tolist())
        return bool(fetch(self, x[place]).values == array.values[place])

    def is_array(self, x: Any) -> bool:
        return routes.is_array(x, self._type)

    def stray_device(self, x: Any) -> str:
        return "" if self.on_default_device else routes.stray_device(x, self.device)

    def overwrite(self, x: Any, value: Any = 0) -> None:
        if isinstance(x, np.ndarray):
            routes.assign(x, value, x.dtype)
            return
        if left_out("__setitem__"):
            raise TransferError("assignment is left out")
        # This goes through a function under test, so it has to be seen to have worked.
        before = fetch(self, x)
        number = value if isinstance(value, int) else fetch(self, value).values
        want = array(np.broadcast_to(number, before.shape), before.dtype)
        routes.assign(x, value, before.values.dtype)
        if not same_bits(fetch(self, x), want):
            raise TransferError("assignment did not store the values")

    def versions(self) -> dict[str, str]:
        module, *arguments = re.findall(r"(?:^|\()([\w.]+)", self.place)
        modules = [module, self._type.__module__]
        if module.startswith("array_api_compat"):
            modules.reverse()
        return package_versions(*modules, *arguments)

    def state(self) -> dict[str, Any]:
        if left_out("float32") or left_out("float64"):
            return {}
        made = (
            attempt("asarray", self._make, "asarray", 1.0),
            attempt("zeros", self._make, "zeros", 1),
        )
        return {"default dtype": [getattr(x, "dtype", None) for x in made]}

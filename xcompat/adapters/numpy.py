"""NumPy."""

import importlib.util
from typing import Any

import numpy as np

from xcompat.adapters import routines
from xcompat.adapters.base import Adapter, Function, Unavailable, from_numpy
from xcompat.inputs.arrays import LAYOUTS, Array, view
from xcompat.inputs.floats import Values
from xcompat.targets import TargetName


def fresh(array: Array) -> Values:
    """A writable NumPy array in the layout asked for."""
    if array.layout == "contiguous":
        return array.values.copy()
    return view(array.memory(), array.shape)


class NumpyAdapter(Adapter):
    device = "cpu"
    layouts = LAYOUTS

    def __init__(self, target: TargetName, api_version: str) -> None:
        super().__init__(target, api_version)
        if target.device != "cpu":
            raise Unavailable(f"NumPy has no device {target.device!r}, only cpu")
        self.xp = self.wrapped("numpy")

    def upload(self, array: Array) -> Any:
        return fresh(array)

    def download(self, x: Any) -> Array:
        return from_numpy(x)

    def is_array(self, x: Any) -> bool:
        # NumPy's scalars have the array object's attributes, so they count as 0-d arrays.
        return isinstance(x, np.ndarray | np.generic)

    def overwrite(self, x: Any) -> None:
        x.fill(0)

    def triangular_solve(self) -> Function | None:
        if not importlib.util.find_spec("scipy"):
            return None
        importlib.import_module("scipy.linalg")
        return routines.numpy_solve


ADAPTER = NumpyAdapter

"""array-api-strict, on its CPU device or any of its mock ones."""

import importlib
from typing import TYPE_CHECKING, Any

from xcompat.adapters.base import ALL_LAYOUTS, Adapter
from xcompat.adapters.devices import choose_device

if TYPE_CHECKING:
    from xcompat.inputs.arrays import Array, Shape
    from xcompat.targets import TargetName


class StrictAdapter(Adapter):
    """Its public exports are functions under test, so this reads the NumPy array inside."""

    module = "array_api_strict"
    aliases = ("array-api-strict",)
    install = "pip install array-api-strict"
    position = 5
    layouts = ALL_LAYOUTS

    def __init__(self, target: "TargetName", api_version: str) -> None:
        super().__init__(target, api_version)
        self.xp = importlib.import_module(self.module)
        self.device, self.on_default_device = choose_device(self.xp, target.device)
        self.xp.set_array_api_strict_flags(api_version=api_version)
        self._np = importlib.import_module("numpy")

    def upload(self, array: "Array") -> Any:
        return self.xp.asarray(array.values.copy(), device=self.device)

    def view(self, buffer: Any, shape: "Shape", strides: "Shape", offset: int) -> Any:
        return self.xp.asarray(
            self._np.lib.stride_tricks.as_strided(
                buffer._array[offset:], shape, [step * buffer._array.itemsize for step in strides]
            ),
            device=self.device,
        )

    def download(self, x: Any) -> Any:
        return x._array

    def is_array(self, x: Any) -> bool:
        return hasattr(x, "_array")

    def transferred_by(self, array: "Array") -> str:
        return "asarray"

    def stray_device(self, x: Any) -> str:
        return "" if x.device == self.device else str(x.device)

    def overwrite(self, x: Any, value: Any = 0) -> None:
        x._array[...] = getattr(value, "_array", value)


ADAPTER = StrictAdapter

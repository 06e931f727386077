"""array-api-strict, on its CPU device or any of its make-believe ones."""

from typing import Any

import array_api_strict

from xcompat.adapters.base import Adapter, from_numpy
from xcompat.adapters.devices import choose_device
from xcompat.adapters.numpy import fresh
from xcompat.inputs.arrays import LAYOUTS, Array
from xcompat.targets import TargetName


class StrictAdapter(Adapter):
    layouts = LAYOUTS

    def __init__(self, target: TargetName, api_version: str) -> None:
        super().__init__(target, api_version)
        self.xp = array_api_strict
        self.device, self.on_default_device = choose_device(self.xp, target.device)
        array_api_strict.set_array_api_strict_flags(api_version=api_version)
        self._type = type(array_api_strict.asarray(0))

    def upload(self, array: Array) -> Any:
        return array_api_strict.asarray(fresh(array), device=self.device)

    def download(self, x: Any) -> Array:
        # Its public exports are functions under test, and refuse the other devices.
        return from_numpy(x._array)

    def is_array(self, x: Any) -> bool:
        return isinstance(x, self._type)

    def stray_device(self, x: Any) -> str:
        return "" if x.device == self.device else str(x.device)

    def overwrite(self, x: Any) -> None:
        x._array.fill(0)


ADAPTER = StrictAdapter

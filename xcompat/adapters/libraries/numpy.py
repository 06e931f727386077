"""NumPy."""

from typing import TYPE_CHECKING, Any

from xcompat.adapters.base import ALL_LAYOUTS, Adapter, Unavailable
from xcompat.adapters.spelling import Spelling

if TYPE_CHECKING:
    from xcompat.inputs.arrays import Array, Shape
    from xcompat.targets import TargetName


class NumpyAdapter(Adapter):
    module = "numpy"
    aliases = ("np",)
    install = "pip install numpy"
    position = 1
    has_native = True
    quick = True
    spelling = Spelling(native="numpy", device=lambda target: '"cpu"')
    device = "cpu"
    layouts = ALL_LAYOUTS

    def __init__(self, target: "TargetName", api_version: str) -> None:
        super().__init__(target, api_version)
        if target.device != "cpu":
            raise Unavailable(f"NumPy has no device {target.device!r}, only cpu")
        self.xp = self.wrapped()

    def upload(self, array: "Array") -> Any:
        return array.values.copy()

    def view(self, buffer: Any, shape: "Shape", strides: "Shape", offset: int) -> Any:
        return self.native.ndarray(
            shape,
            buffer.dtype,
            buffer,
            offset * buffer.itemsize,
            [step * buffer.itemsize for step in strides],
        )

    def download(self, x: Any) -> Any:
        return x

    def is_array(self, x: Any) -> bool:
        # NumPy's scalars have the array object's attributes, so they count as 0-d arrays.
        return isinstance(x, (self.native.ndarray, self.native.generic))

    def overwrite(self, x: Any, value: Any = 0) -> None:
        x[...] = value


ADAPTER = NumpyAdapter

"""CuPy."""

import contextlib
import importlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xcompat.adapters.base import ALL_LAYOUTS, Adapter, Unavailable
from xcompat.adapters.devices import cuda_index, gpu, require_kernel
from xcompat.adapters.spelling import Spelling

if TYPE_CHECKING:
    from xcompat.inputs.arrays import Array, Shape
    from xcompat.targets import TargetName


def _device_source(target: "TargetName") -> str:
    return f"cupy.cuda.Device({target.device_number})"


class CupyAdapter(Adapter):
    module = "cupy"
    aliases = ("cp",)
    devices = ("cuda",)
    install = "pip install 'cupy-cuda13x[ctk]>=14' (cupy-cuda12x for CUDA 12)"
    position = 4
    has_native = True
    spelling = Spelling(
        imports=("import cupy",),
        native="cupy",
        device=_device_source,
        setup=lambda target: [f"{_device_source(target)}.use()"] if target.device_number else [],
    )
    layouts = ALL_LAYOUTS
    compile_allowance = 120.0

    @classmethod
    def environment(cls, target: "TargetName", cache: Path) -> Mapping[str, str | None]:
        return {"CUPY_CACHE_DIR": str(cache / "cupy")}

    def __init__(self, target: "TargetName", api_version: str) -> None:
        super().__init__(target, api_version)
        # CuPy has bfloat16 only if ml_dtypes can be imported when it loads.
        with contextlib.suppress(ImportError):
            importlib.import_module("ml_dtypes")
            self.unnamed_dtypes = ("bfloat16",)
        self.xp = self.wrapped()
        cuda = self.native.cuda
        index = cuda_index(target.device, "CuPy")
        if not cuda.is_available() or index >= cuda.runtime.getDeviceCount():
            raise Unavailable("CuPy finds no such CUDA device: no GPU, or no or too old a driver")
        self.device = cuda.Device(index)
        self.device.use()
        require_kernel("CuPy", lambda: self.native.asnumpy(self.native.arange(2) + 1))

    def upload(self, array: "Array") -> Any:
        # Flat, because CuPy uploads a 0-d array with fill(), which turns -0.0 into +0.0.
        return self.native.asarray(array.to_numpy().reshape(-1)).reshape(array.shape)

    def view(self, buffer: Any, shape: "Shape", strides: "Shape", offset: int) -> Any:
        return self.native.ndarray(
            shape,
            buffer.dtype,
            buffer.data + offset * buffer.itemsize,
            tuple(step * buffer.itemsize for step in strides),
        )

    def download(self, x: Any) -> Any:
        return self.native.asnumpy(x)

    def is_array(self, x: Any) -> bool:
        return isinstance(x, self.native.ndarray)

    def stray_device(self, x: Any) -> str:
        return "" if x.device.id == self.device.id else f"cuda{x.device.id}"

    def synchronize(self) -> None:
        self.device.synchronize()

    def overwrite(self, x: Any, value: Any = 0) -> None:
        x[...] = value

    def settings(self) -> dict[str, str]:
        return {"TF32": "on" if os.environ.get("CUPY_TF32", "0") != "0" else "off"}

    def hardware(self) -> dict[str, str]:
        runtime = self.native.cuda.runtime
        name = runtime.getDeviceProperties(self.device.id)["name"].decode()
        capability, version = self.device.compute_capability, runtime.runtimeGetVersion()
        cuda = f"{version // 1000}.{version % 1000 // 10}"
        return gpu(name, f"{capability[:-1]}.{capability[-1]}", cuda)


ADAPTER = CupyAdapter

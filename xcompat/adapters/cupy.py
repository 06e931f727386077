"""CuPy."""

import contextlib
import importlib
import os
from typing import Any

from xcompat.adapters import routines
from xcompat.adapters.base import Adapter, Function, Unavailable, from_numpy, to_numpy
from xcompat.adapters.devices import cuda_index, gpu
from xcompat.inputs.arrays import LAYOUTS, Array
from xcompat.targets import TargetName


class CupyAdapter(Adapter):
    layouts = LAYOUTS
    compile_allowance = 120.0

    def __init__(self, target: TargetName, api_version: str) -> None:
        super().__init__(target, api_version)
        # CuPy has bfloat16 only if ml_dtypes can be imported when it loads.
        with contextlib.suppress(ImportError):
            importlib.import_module("ml_dtypes")
        self.xp = self.wrapped("cupy")
        cuda = self.native.cuda
        index = cuda_index(target.device, "CuPy")
        if not cuda.is_available() or index >= cuda.runtime.getDeviceCount():
            raise Unavailable("CuPy finds no such CUDA device: no GPU, or no or too old a driver")
        self.device = cuda.Device(index)
        self.device.use()
        try:  # CuPy loads its run-time compiler late.
            self.native.asnumpy(self.native.arange(2) + 1)
        except Exception as error:
            raise Unavailable(f"CuPy cannot run a kernel: {error}") from error

    def upload(self, array: Array) -> Any:
        if array.layout == "contiguous":
            # Flat, because CuPy uploads a 0-d array with fill(), which turns -0.0 into +0.0.
            flat = to_numpy(array.values, array.dtype).reshape(-1)
            return self.native.asarray(flat).reshape(array.shape)
        buffer, strides, offset = array.memory()
        base = self.native.asarray(to_numpy(buffer, array.dtype))
        steps = tuple(step * base.itemsize for step in strides)
        return self.native.ndarray(
            array.shape, base.dtype, base.data + offset * base.itemsize, steps
        )

    def download(self, x: Any) -> Array:
        return from_numpy(self.native.asnumpy(x))

    def is_array(self, x: Any) -> bool:
        return isinstance(x, self.native.ndarray)

    def stray_device(self, x: Any) -> str:
        return "" if x.device.id == self.device.id else f"cuda{x.device.id}"

    def synchronize(self) -> None:
        self.device.synchronize()

    def overwrite(self, x: Any) -> None:
        x.fill(0)

    def triangular_solve(self) -> Function:
        return routines.cupy_solve

    def settings(self) -> dict[str, str]:
        return {"TF32": "on" if os.environ.get("CUPY_TF32", "0") != "0" else "off"}

    def hardware(self) -> dict[str, str]:
        runtime = self.native.cuda.runtime
        name = runtime.getDeviceProperties(self.device.id)["name"].decode()
        capability, version = self.device.compute_capability, runtime.runtimeGetVersion()
        cuda = f"{version // 1000}.{version % 1000 // 10}"
        return gpu(name, f"{capability[:-1]}.{capability[-1]}", cuda)


ADAPTER = CupyAdapter

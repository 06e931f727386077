"""PyTorch."""

from typing import Any

import numpy as np
import torch

from xcompat.adapters import routines
from xcompat.adapters.base import (
    Adapter,
    Function,
    Unavailable,
    bfloat16_bits,
    from_bfloat16_bits,
    from_numpy,
)
from xcompat.adapters.devices import cuda_index, gpu
from xcompat.inputs.arrays import Array
from xcompat.inputs.floats import Values
from xcompat.targets import TargetName


def tensor(values: Values, dtype: str) -> Any:
    """A CPU tensor that takes over ``values``."""
    if dtype == "bfloat16":
        return torch.from_numpy(bfloat16_bits(values).view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(values)


def host(x: Any) -> Array:
    if x.dtype is torch.bfloat16:
        bits = x.resolve_neg().view(torch.int16).numpy(force=True)
        return from_bfloat16_bits(bits.view(np.uint16))
    return from_numpy(x.numpy(force=True))


def _device(name: str) -> Any:
    if name == "cpu":
        return torch.device("cpu")
    index = cuda_index(name, "PyTorch")
    if torch.version.cuda is None:
        raise Unavailable(f"PyTorch {torch.__version__} is a build without CUDA")
    if index >= torch.cuda.device_count() or not torch.cuda.is_available():
        raise Unavailable("PyTorch finds no such CUDA device: no GPU, or no or too old a driver")
    return torch.device("cuda", index)


class TorchAdapter(Adapter):
    layouts = ("transposed", "strided", "offset", "broadcast")

    def __init__(self, target: TargetName, api_version: str) -> None:
        super().__init__(target, api_version)
        self.xp = self.wrapped("torch")
        self.device = _device(target.device)
        self.on_default_device = not target.on_gpu
        if target.mode != "eager":
            from xcompat.adapters.torch_compile import TorchCompiler

            self.compiler = TorchCompiler(target.mode, self.device)

    def upload(self, array: Array) -> Any:
        if array.layout == "contiguous":
            x = tensor(array.values.copy(), array.dtype)
            return x if self.on_default_device else x.to(self.device)
        buffer, strides, offset = array.memory()
        return tensor(buffer, array.dtype).to(self.device).as_strided(array.shape, strides, offset)

    def download(self, x: Any) -> Array:
        return host(x)

    def is_array(self, x: Any) -> bool:
        return isinstance(x, torch.Tensor)

    def stray_device(self, x: Any) -> str:
        return "" if x.device == self.device else str(x.device)

    def synchronize(self) -> None:
        if not self.on_default_device:
            torch.cuda.synchronize(self.device)

    def overwrite(self, x: Any) -> None:
        x.zero_()

    def triangular_solve(self) -> Function:
        return routines.torch_solve

    def settings(self) -> dict[str, str]:
        found = {
            "float32 matmul precision": torch.get_float32_matmul_precision(),
            "cpu capability": torch.backends.cpu.get_cpu_capability(),
        }
        if self.target.on_gpu:
            for kind in ("fp16", "bf16"):
                name = f"allow_{kind}_reduced_precision_reduction"
                found[name] = str(getattr(torch.backends.cuda.matmul, name))
        return found

    def hardware(self) -> dict[str, str]:
        if not self.target.on_gpu:
            return {}
        card = torch.cuda.get_device_properties(self.device)
        return gpu(card.name, f"{card.major}.{card.minor}", str(torch.version.cuda))

    def state(self) -> dict[str, Any]:
        return {"default dtype": torch.get_default_dtype()}


ADAPTER = TorchAdapter

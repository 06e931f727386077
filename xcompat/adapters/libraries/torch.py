"""PyTorch, eager and under torch.compile."""

import sys
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from xcompat.adapters.base import Adapter, Unavailable
from xcompat.adapters.compilers import Compiler, Function
from xcompat.adapters.devices import cuda_index, gpu, require_kernel
from xcompat.adapters.spelling import Spelling

if TYPE_CHECKING:
    from xcompat.inputs.arrays import Array, Shape
    from xcompat.targets import TargetName

#: The torch.compile backend of each mode.
_BACKENDS = {"dynamo": "eager", "aot_eager": "aot_eager", "inductor": "inductor"}


def to_tensor(torch: Any, values: Any, dtype: str, device: Any) -> Any:
    if dtype == "bfloat16":  # NumPy has none, so the values are float32 and go by their bits.
        bits = (values.view("int32") >> 16).astype("int16")[...]
        return torch.from_numpy(bits).view(torch.bfloat16).to(device)
    return torch.from_numpy(values).to(device)


def to_numpy(torch: Any, x: Any) -> Any:
    if x.dtype is torch.bfloat16:
        bits = x.resolve_neg().view(torch.int16).numpy(force=True)
        return (bits.astype("int32") << 16).view("float32")[...]
    return x.numpy(force=True)


def tensor(array: "Array", device: Any) -> Any:
    """A reproducer quotes `to_tensor` and `to_numpy`: their last lines, unless it has bfloat16."""
    return to_tensor(sys.modules["torch"], array.values.copy(), array.dtype, device)


def host(x: Any) -> Any:
    torch = sys.modules["torch"]
    if x.dtype is torch.bfloat16:
        from xcompat.inputs.arrays import Array

        return Array(to_numpy(torch, x), "bfloat16")
    return to_numpy(torch, x)


def _device_source(target: "TargetName") -> str:
    if target.on_gpu:
        return f'torch.device("cuda", {target.device_number})'
    return 'torch.device("cpu")'


def _setup_source(target: "TargetName") -> list[str]:
    return [f"torch.cuda.set_device({target.device_number})"] if target.device_number else []


class TorchAdapter(Adapter):
    module = "torch"
    modes: ClassVar[Mapping[str, str]] = dict.fromkeys(_BACKENDS, "torch.compile")
    aliases = ("pytorch",)
    mode_aliases: ClassVar[Mapping[str, str]] = {"compile": "inductor", "aot": "aot_eager"}
    devices = ("cpu", "cuda")
    install = "pip install torch"
    position = 2
    has_native = True
    survives_graph_breaks = True
    quick = True
    spelling = Spelling(
        imports=("import torch",),
        native="torch",
        device=_device_source,
        setup=_setup_source,
        compiled={
            mode: f'torch.compile(call, backend="{backend}", fullgraph=True{{}})'
            for mode, backend in _BACKENDS.items()
        },
        dynamic=", dynamic=True",
    )
    layouts = ("transposed", "strided", "offset", "broadcast")

    @classmethod
    def environment(cls, target: "TargetName", cache: Path) -> Mapping[str, str | None]:
        return {
            # With these set, torch.compile would run eagerly or hide a compiler's failure.
            "TORCHDYNAMO_DISABLE": None,
            "TORCH_COMPILE_DISABLE": None,
            "TORCHDYNAMO_SUPPRESS_ERRORS": None,
            "TORCHINDUCTOR_COMPILE_THREADS": "1",
            "TORCHINDUCTOR_CACHE_DIR": str(cache / "inductor"),
            "TRITON_CACHE_DIR": str(cache / "triton"),
            "PYTORCH_KERNEL_CACHE_PATH": str(cache / "torch-kernels"),
        }

    def __init__(self, target: "TargetName", api_version: str) -> None:
        super().__init__(target, api_version)
        self.xp = self.wrapped()
        self.device = self._find_device()
        self.on_default_device = not target.on_gpu
        require_kernel("PyTorch", lambda: (self.native.ones(2, device=self.device) + 1).tolist())

    def _find_device(self) -> Any:
        torch = self.native
        if self.target.device == "cpu":
            return torch.device("cpu")
        index = cuda_index(self.target.device, "PyTorch")
        if torch.version.cuda is None:
            raise Unavailable(f"PyTorch {torch.__version__} is a build without CUDA")
        if index >= torch.cuda.device_count() or not torch.cuda.is_available():
            raise Unavailable(
                "PyTorch finds no such CUDA device: no GPU, or no or too old a driver"
            )
        torch.cuda.set_device(index)
        return torch.device("cuda", index)

    def make_compiler(self) -> Compiler:
        from xcompat.adapters.libraries._torch_compile import TorchCompiler

        return TorchCompiler(self.target.mode, _BACKENDS[self.target.mode], self.device)

    def compile(self, function: Function) -> Function:
        if self.target.mode == "eager":
            return function
        # Dynamo runs a code object eagerly after its eighth compilation, unless it is reset.
        self.native.compiler.reset()
        self.native._dynamo.utils.counters.clear()
        compiled: Function = self.native.compile(function, backend=_BACKENDS[self.target.mode])
        return compiled

    def compiled_nothing(self) -> bool:
        return (
            bool(self.compiler) and not self.native._dynamo.utils.counters["stats"]["unique_graphs"]
        )

    def intercept_indexing(
        self, wrap: Callable[[str, Function], Function]
    ) -> AbstractContextManager[Any]:
        # Replacing Tensor.__getitem__, even for a moment, makes tensors sequences for good.
        def route(
            _: Any, method: Function, types: Any, args: Any = (), keywords: Any = None
        ) -> Any:
            if (name := getattr(method, "__name__", "")) in ("__getitem__", "__setitem__"):
                method = wrap(name, method)
            return method(*args, **(keywords or {}))

        mode = type(
            "Mode", (self.native.overrides.TorchFunctionMode,), {"__torch_function__": route}
        )
        active: AbstractContextManager[Any] = mode()
        return active

    def upload(self, array: "Array") -> Any:
        return tensor(array, self.device)

    def view(self, buffer: Any, shape: "Shape", strides: "Shape", offset: int) -> Any:
        return buffer.as_strided(shape, strides, offset)

    def download(self, x: Any) -> Any:
        return host(x)

    def is_array(self, x: Any) -> bool:
        return isinstance(x, self.native.Tensor)

    def stray_device(self, x: Any) -> str:
        return "" if x.device == self.device else str(x.device)

    def synchronize(self) -> None:
        if not self.on_default_device:
            self.native.cuda.synchronize(self.device)

    def overwrite(self, x: Any, value: Any = 0) -> None:
        x[...] = value

    def settings(self) -> dict[str, str]:
        backends = self.native.backends
        found = {
            "float32 matmul precision": self.native.get_float32_matmul_precision(),
            "cpu capability": backends.cpu.get_cpu_capability(),
        }
        if self.target.on_gpu:
            for kind in ("fp16", "bf16"):
                name = f"allow_{kind}_reduced_precision_reduction"
                found[name] = str(getattr(backends.cuda.matmul, name))
        return found

    def hardware(self) -> dict[str, str]:
        if not self.target.on_gpu:
            return {}
        card = self.native.cuda.get_device_properties(self.device)
        return gpu(card.name, f"{card.major}.{card.minor}", str(self.native.version.cuda))

    def state(self) -> dict[str, Any]:
        return {"default dtype": self.native.get_default_dtype()}


ADAPTER = TorchAdapter

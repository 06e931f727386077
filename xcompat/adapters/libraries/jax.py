"""JAX, eager and under jax.jit."""

import importlib
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from xcompat.adapters.base import Adapter, Unavailable
from xcompat.adapters.compilers import (
    Blame,
    Compiler,
    Function,
    Graph,
    Ran,
    Unsupported,
    blame_traceback,
)
from xcompat.adapters.devices import gpu, require_kernel
from xcompat.adapters.spelling import Spelling

if TYPE_CHECKING:
    from xcompat.inputs.arrays import Array
    from xcompat.targets import TargetName


class JaxCompiler:
    graph_size = 80
    screens_eagerly = False
    generates_code = True
    reports_unsupported = True
    takes_other_arrays = True
    takes_numbers = False

    def __init__(self, jax: Any) -> None:
        self._jax = jax
        self._needs_values = (
            jax.errors.ConcretizationTypeError,
            jax.errors.NonConcreteBooleanIndexError,
            jax.errors.TracerIntegerConversionError,
        )

    def blame(self, error: BaseException) -> Blame:
        return blame_traceback(error)

    def build(
        self, functions: Sequence[Function], on_compiled: Callable[[], None], dynamic: bool = False
    ) -> Graph:
        def calls(arguments: list[list[Any]]) -> list[Any]:
            return [f(*given) for f, given in zip(functions, arguments, strict=True)]

        jitted, executable = self._jax.jit(calls), list[Function]()

        def run(arguments: list[list[Any]]) -> list[Ran]:
            if dynamic or not executable:
                # An executable compiled ahead of time cannot fall back to running eagerly.
                try:
                    executable[:] = [jitted.lower(arguments).compile()]
                except self._needs_values as error:
                    reason = f"needs values while tracing ({type(error).__name__})"
                    raise Unsupported(reason) from error
            on_compiled()
            return [Ran(v, True) for v in self._jax.block_until_ready(executable[0](arguments))]

        return run


def _device_source(target: "TargetName") -> str:
    return f'jax.devices("{"cuda" if target.on_gpu else "cpu"}")[{target.device_number}]'


def _setup_source(target: "TargetName") -> list[str]:
    lines = [] if target.on_gpu else ['jax.config.update("jax_platforms", "cpu")']
    return lines if target.native else [*lines, 'jax.config.update("jax_enable_x64", True)']


class JaxAdapter(Adapter):
    module = "jax"
    modes: ClassVar[Mapping[str, str]] = {"jit": "jax.jit"}
    aliases = ("jnp", "xla")
    devices = ("cpu", "cuda")
    install = "pip install jax"
    position = 3
    has_native = True
    spelling = Spelling(
        imports=("import jax",),
        native="jax.numpy",
        device=_device_source,
        setup=_setup_source,
        compiled={"jit": "jax.jit(call)"},
    )
    compile_allowance = 20.0

    @classmethod
    def environment(cls, target: "TargetName", cache: Path) -> Mapping[str, str | None]:
        return {
            "JAX_PLATFORMS": "cuda,cpu" if target.on_gpu else "cpu",
            # By default, each process would take three quarters of the GPU's memory.
            "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
            "JAX_COMPILATION_CACHE_DIR": str(cache / "jax"),
            "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
            "JAX_PERSISTENT_CACHE_MIN_ENTRY_SIZE_BYTES": "-1",
            # That cache would bring XLA's autotuning cache, through which workers sway each other.
            "JAX_PERSISTENT_CACHE_ENABLE_XLA_CACHES": "none",
        }

    def __init__(self, target: "TargetName", api_version: str) -> None:
        super().__init__(target, api_version)
        self._jax = jax = importlib.import_module("jax")
        if not target.native:
            jax.config.update("jax_enable_x64", True)
        self.xp = jax.numpy
        self.device = self._find_device()
        self.on_default_device = self.device == jax.devices()[0]
        require_kernel("JAX", lambda: (jax.device_put(1, self.device) + 1).tolist())

    def _find_device(self) -> Any:
        name = self.target.device
        if not (found := re.fullmatch(r"(cpu|cuda)\d*", name)):
            raise Unavailable(f"JAX has no device {name!r} that xcompat can use")
        try:
            return self._jax.devices(found[1])[self.target.device_number]
        except (RuntimeError, AssertionError, IndexError) as error:
            hint = ": no GPU, no driver, or no CUDA plugin" if self.target.on_gpu else ""
            raise Unavailable(f"JAX finds no device {name!r}{hint}") from error

    def make_compiler(self) -> Compiler:
        return JaxCompiler(self._jax)

    def upload(self, array: "Array") -> Any:
        return self._jax.device_put(array.to_numpy(), self.device)

    def download(self, x: Any) -> Any:
        return x.__array__()

    def is_array(self, x: Any) -> bool:
        return isinstance(x, self._jax.Array)

    def stray_device(self, x: Any) -> str:
        return "" if x.devices() == {self.device} else ", ".join(map(str, x.devices()))

    def release(self) -> None:
        self._jax.clear_caches()

    def versions(self) -> dict[str, str]:
        return {**super().versions(), "jaxlib": self._jax.lib.__version__}

    def settings(self) -> dict[str, str]:
        config = self._jax.config
        default = "default (TF32 on recent GPUs)" if self.target.on_gpu else "default"
        return {
            "64-bit types": "on" if config.jax_enable_x64 else "off",
            "float32 matmul precision": str(config.jax_default_matmul_precision or default),
        }

    def hardware(self) -> dict[str, str]:
        if not self.target.on_gpu:
            return {}
        runtime = " ".join(self.device.client.platform_version.split())
        return gpu(self.device.device_kind, str(self.device.compute_capability), runtime)

    def state(self) -> dict[str, Any]:
        return {"64-bit types": self._jax.config.jax_enable_x64}


ADAPTER = JaxAdapter

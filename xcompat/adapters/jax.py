"""JAX, eager and under jax.jit."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp

from xcompat.adapters import routines
from xcompat.adapters.base import (
    Adapter,
    Function,
    Graph,
    Lawful,
    Ran,
    Unavailable,
    from_numpy,
    to_numpy,
)
from xcompat.adapters.devices import gpu
from xcompat.inputs.arrays import Array
from xcompat.targets import TargetName

_VALUE_DEPENDENT = (
    jax.errors.ConcretizationTypeError,
    jax.errors.NonConcreteBooleanIndexError,
    jax.errors.TracerIntegerConversionError,
)


def _device(name: str) -> Any:
    found = re.fullmatch(r"(cpu|cuda)(\d*)", name)
    if not found:
        raise Unavailable(f"JAX has no device {name!r} that xcompat can use")
    try:
        return jax.devices(found[1])[int(found[2] or 0)]
    except (RuntimeError, AssertionError, IndexError) as error:
        hint = ": no GPU, no driver, or no CUDA plugin" if found[1] == "cuda" else ""
        raise Unavailable(f"JAX finds no device {name!r}{hint}") from error


class JaxCompiler:
    screens_eagerly = False
    generates_code = True

    def trace(self, function: Function, arguments: list[Any]) -> None:
        jax.jit(function).lower(*arguments)

    def build(self, functions: Sequence[Function], on_compiled: Callable[[], None]) -> Graph:
        def calls(arguments: list[list[Any]]) -> list[Any]:
            return [f(*given) for f, given in zip(functions, arguments, strict=True)]

        executable: list[Function] = []

        def run(arguments: list[list[Any]]) -> list[Ran]:
            if not executable:
                # An executable compiled ahead of time cannot fall back to running eagerly.
                try:
                    executable.append(jax.jit(calls).lower(arguments).compile())
                except _VALUE_DEPENDENT as error:
                    raise Lawful(f"needs values while tracing ({type(error).__name__})") from error
            on_compiled()
            return [Ran(v, True) for v in jax.block_until_ready(executable[0](arguments))]

        return run


class JaxAdapter(Adapter):
    compile_allowance = 20.0

    def __init__(self, target: TargetName, api_version: str) -> None:
        super().__init__(target, api_version)
        if not target.native:
            jax.config.update("jax_enable_x64", True)
        self.xp = jnp
        self.device = _device(target.device)
        self.on_default_device = self.device == jax.devices()[0]
        if target.mode == "jit":
            self.compiler = JaxCompiler()

    def upload(self, array: Array) -> Any:
        return jax.device_put(to_numpy(array.values, array.dtype), self.device)

    def download(self, x: Any) -> Array:
        return from_numpy(x)

    def is_array(self, x: Any) -> bool:
        return isinstance(x, jax.Array)

    def stray_device(self, x: Any) -> str:
        return "" if x.devices() == {self.device} else ", ".join(map(str, x.devices()))

    def triangular_solve(self) -> Function:
        return routines.jax_solve

    def release(self) -> None:
        jax.clear_caches()

    def versions(self) -> dict[str, str]:
        return {**super().versions(), "jaxlib": jax.lib.__version__}

    def settings(self) -> dict[str, str]:
        default = "default (TF32 on recent GPUs)" if self.target.on_gpu else "default"
        return {
            "64-bit types": "on" if jax.config.jax_enable_x64 else "off",
            "float32 matmul precision": str(jax.config.jax_default_matmul_precision or default),
        }

    def hardware(self) -> dict[str, str]:
        if not self.target.on_gpu:
            return {}
        runtime = " ".join(self.device.client.platform_version.split())
        return gpu(self.device.device_kind, str(self.device.compute_capability), runtime)

    def state(self) -> dict[str, Any]:
        return {"64-bit types": jax.config.jax_enable_x64}


ADAPTER = JaxAdapter

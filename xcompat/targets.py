"""Target names: ``LIBRARY[:DEVICE[:MODE]]``."""

import re
from typing import NamedTuple

from xcompat.errors import XcompatError, unknown

#: The built-in libraries, and what to install to get each.
BUILT_IN = {
    "numpy": "pip install numpy",
    "torch": "pip install torch",
    "jax": "pip install jax",
    "cupy": "pip install 'cupy-cuda13x[ctk]>=14' (cupy-cuda12x for CUDA 12)",
    "strict": "pip install array-api-strict",
}
NATIVE = ("numpy-native", "torch-native", "jax-native", "cupy-native")
#: The torch.compile backend of each of PyTorch's compiled modes.
TORCH_BACKENDS = {"dynamo": "eager", "aot_eager": "aot_eager", "inductor": "inductor"}
COMPILED_MODES = {"torch": tuple(TORCH_BACKENDS), "jax": ("jit",)}
MODES = ("eager", *COMPILED_MODES["torch"], *COMPILED_MODES["jax"])

_LIBRARY_FORMS = {
    "np": "numpy",
    "pytorch": "torch",
    "jnp": "jax",
    "xla": "jax",
    "cp": "cupy",
    "array-api-strict": "strict",
}
_DEVICE_FORMS = {"gpu": "cuda", "cuda0": "cuda", "cpu0": "cpu"}
_MODE_FORMS = {"compile": "inductor", "aot": "aot_eager"}


class TargetName(NamedTuple):
    library: str
    device: str
    mode: str

    def __str__(self) -> str:
        return ":".join(self)

    @property
    def family(self) -> str:
        """The library without ``-native``."""
        return self.library.removesuffix("-native")

    @property
    def native(self) -> bool:
        return self.library in NATIVE

    @property
    def on_gpu(self) -> bool:
        return self.device.startswith("cuda")


def parse_device(text: str) -> str:
    device = text.strip().lower()
    return _DEVICE_FORMS.get(device, device)


def parse_target(text: str) -> TargetName:
    """Read a target as a user types it: in any letter case, with short forms and defaults."""
    library, *rest = (part.strip() for part in text.split(":"))
    if len(rest) > 2:
        raise XcompatError(f"target {text!r} has too many parts; write LIBRARY[:DEVICE[:MODE]]")
    folded = library.lower().replace("_", "-")
    family = folded.removesuffix("-native")
    folded = _LIBRARY_FORMS.get(family, family) + folded[len(family) :]
    if folded in BUILT_IN or folded in NATIVE:
        library = folded
    elif not re.fullmatch(r"[A-Za-z_][\w.-]*", library, re.ASCII):
        raise unknown("library", library, (*BUILT_IN, *NATIVE))
    device, mode = (*(part.lower() for part in rest), "", "")[:2]
    family = library.removesuffix("-native")
    if device in MODES:
        raise XcompatError(f"{device!r} is a mode, not a device; write {library}:cpu:{device}")
    device = parse_device(device) or ("cuda" if family == "cupy" else "cpu")
    if not re.fullmatch(r"\w+", device, re.ASCII):
        raise unknown("device", device, ("cpu", "cuda"))
    mode = mode.replace("-", "_") or "eager"
    mode = _MODE_FORMS.get(mode, mode)
    modes = ("eager", *COMPILED_MODES.get(family, ()))
    if mode not in modes:
        raise unknown(f"mode of {library}", mode, modes)
    return TargetName(library, device, mode)

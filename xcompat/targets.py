"""Target names: ``LIBRARY[:DEVICE[:MODE]]``."""

import importlib
import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from xcompat.errors import XcompatError, unknown

if TYPE_CHECKING:
    from xcompat.adapters.base import Adapter


def _built_in() -> "dict[str, type[Adapter]]":
    files = (Path(__file__).parent / "adapters" / "libraries").glob("[a-z]*.py")
    names = [file.stem for file in files]
    found = {n: importlib.import_module(f"xcompat.adapters.libraries.{n}").ADAPTER for n in names}
    return dict(sorted(found.items(), key=lambda item: (item[1].position, item[0])))


#: The adapter of each built-in library.
BUILT_IN = _built_in()
NATIVE = tuple(f"{name}-native" for name, adapter in BUILT_IN.items() if adapter.has_native)
#: The modes of the built-in libraries. Any other library may have modes of its own.
MODES = ("eager", *(mode for adapter in BUILT_IN.values() for mode in adapter.modes))

_LIBRARY_FORMS = {alias: name for name, adapter in BUILT_IN.items() for alias in adapter.aliases}
_DEVICE_FORMS = {"gpu0": "gpu", "cuda0": "cuda", "cpu0": "cpu"}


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
        return self.device.startswith(("cuda", "gpu"))

    @property
    def device_number(self) -> int:
        """0 for ``cuda``, 1 for ``cuda1``."""
        return int(self.device[len(self.device.rstrip("0123456789")) :] or 0)


def parse_device(text: str, *, built_in: bool = True) -> str:
    """The built-in libraries' GPU is ``cuda``. Another library may have one called ``gpu``."""
    device = text.strip().lower()
    device = _DEVICE_FORMS.get(device, device)
    return re.sub(r"^gpu(?=\d*$)", "cuda", device) if built_in else device


def _parse_library(text: str) -> str:
    folded = text.lower().replace("_", "-")
    family = folded.removesuffix("-native")
    folded = _LIBRARY_FORMS.get(family, family) + folded[len(family) :]
    if folded in BUILT_IN or folded in NATIVE:
        return folded
    if call := re.fullmatch(r"(\w+\.[\w.]+)\(\s*([\w.]*)\s*\)", text, re.ASCII):
        # A result's id has to be safe to paste in a shell.
        text = f"{call[1]}-{call[2]}".removesuffix("-")
    elif "(" in text:
        raise XcompatError(
            f"bad namespace {text!r}; write MODULE.FUNCTION(MODULE), or else use an adapter"
        )
    if not re.fullmatch(r"[A-Za-z_][\w.-]*", text, re.ASCII):
        raise unknown("library", text, (*BUILT_IN, *NATIVE))
    return text


def _parse_mode(text: str, library: str, adapter: "type[Adapter] | None") -> str:
    """Only its adapter, in a worker, knows the modes of a library that is not built in."""
    mode = text.replace("-", "_") or "eager"
    if adapter is None and re.fullmatch(r"\w+", mode, re.ASCII):
        return mode
    modes = ("eager", *(adapter.modes if adapter else ()))
    mode = adapter.mode_aliases.get(mode, mode) if adapter else mode
    if mode not in modes:
        raise unknown(f"mode of {library}", mode, modes)
    return mode


def parse_target(text: str) -> TargetName:
    """Read a target as a user types it: in any letter case, with short forms and defaults."""
    library, *rest = (part.strip() for part in text.split(":"))
    if len(rest) > 2:
        raise XcompatError(f"target {text!r} has too many parts; write LIBRARY[:DEVICE[:MODE]]")
    library = _parse_library(library)
    adapter = BUILT_IN.get(library.removesuffix("-native"))
    device, mode = (*(part.lower() for part in rest), "", "")[:2]
    if device in MODES:
        raise XcompatError(f"{device!r} is a mode, not a device; write {library}:cpu:{device}")
    default = adapter.devices[0] if adapter else "cpu"
    device = parse_device(device, built_in=adapter is not None) or default
    if not re.fullmatch(r"\w+", device, re.ASCII):
        raise unknown("device", device, ("cpu", "cuda"))
    return TargetName(library, device, _parse_mode(mode, library, adapter))

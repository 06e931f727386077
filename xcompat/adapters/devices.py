"""Finds a device by name, and describes an NVIDIA one."""

import contextlib
import re
from collections.abc import Callable
from typing import Any

from xcompat.adapters.base import Unavailable
from xcompat.adapters.probes import attempt

_INFO = "__array_namespace_info__"


def label(device: Any) -> str:
    """A short name for a device object: ``Device('device1')`` is ``device1``."""
    text = re.sub(r"^[\w.]*\((.*)\)$", r"\1", str(device))
    name = re.sub(r"\W", "", text.lower(), flags=re.ASCII)
    return "cpu" if "cpu" in name and not re.search(r"[1-9]\d*$", name) else name


def listed_devices(xp: Any) -> list[Any]:
    return attempt(_INFO, lambda: list(xp.__array_namespace_info__().devices())) or []


def choose_device(xp: Any, name: str) -> tuple[Any, bool]:
    """The device of this name that the inspection API lists, and whether it is the default.

    A library that lists none has only ``cpu``, which is None. If it lists no ``gpu``, that means
    ``cuda``.
    """
    devices = listed_devices(xp)
    default = devices and attempt("default", lambda: xp.__array_namespace_info__().default_device())
    for wanted in (name, name.replace("gpu", "cuda")):
        for device in devices:
            if wanted in (label(device), label(device).removesuffix("0")):
                return device, default not in devices or device == default
    if name == "cpu" and not any(re.search("cuda|gpu", label(device)) for device in devices):
        return None, True
    listed = ", ".join(dict.fromkeys(map(label, devices))) or "cpu"
    raise Unavailable(f"the library has no device {name!r}; it lists: {listed}")


def cuda_index(device: str, library: str) -> int:
    """0 for ``cuda``, 1 for ``cuda1``."""
    if not (found := re.fullmatch(r"cuda(\d*)", device)):
        raise Unavailable(f"{library} has no device {device!r} that xcompat can use")
    return int(found[1] or 0)


def require_kernel(library: str, kernel: Callable[[], object]) -> None:
    """Refuse a device that is there but cannot compute, such as a card too old for the build."""
    try:
        kernel()
    except Exception as error:
        raise Unavailable(f"{library} cannot run a kernel on this device: {error}") from error


def gpu(model: str, capability: str, runtime: str) -> dict[str, str]:
    """What a scorecard records of a GPU. Only nvidia-smi tells the driver's release."""
    import subprocess

    driver = "unknown"
    query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
    with contextlib.suppress(OSError, subprocess.SubprocessError, IndexError):
        driver = subprocess.check_output(query, text=True, timeout=20).split()[0]
    return {"gpu": model, "compute capability": capability, "cuda": runtime, "driver": driver}

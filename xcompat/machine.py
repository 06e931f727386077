"""Facts about this machine, and keeping its private ones out of a scorecard."""

import contextlib
import ctypes
import functools
import getpass
import os
import platform
import re
from pathlib import Path

#: The longest message from a library that a scorecard keeps.
MESSAGE_LIMIT = 300


def cores() -> int:
    """The cores that this process may use."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def hardware() -> dict[str, str]:
    model = platform.machine()
    with contextlib.suppress(OSError, TypeError):
        model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[1]  # type: ignore[index]
    return {"cpu": model, "system": f"{platform.system()} {platform.machine()}"}


def cuda_driver() -> int:
    """The newest major version of CUDA that the driver runs; 0 with no driver or no GPU."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return 0
    count, version = ctypes.c_int(), ctypes.c_int()
    if driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count)) or not count.value:
        return 0
    driver.cuDriverGetVersion(ctypes.byref(version))
    return version.value // 1000


@functools.cache
def _private() -> list[tuple[re.Pattern[str], str]]:
    names = {platform.node(): "<host>", platform.node().partition(".")[0]: "<host>"}
    with contextlib.suppress(OSError, KeyError):
        names[getpass.getuser()] = "<user>"
    for variable in ("USER", "LOGNAME", "USERNAME"):
        names[os.environ.get(variable, "")] = "<user>"
    home = re.escape(os.path.expanduser("~").rstrip("/\\") or "~")  # noqa: PTH111
    return [
        (re.compile(rf"{home}(?![\w-])"), "~"),
        (re.compile(r"(?<![\w:/.)\]])(?:~|[A-Za-z]:)?(?:[/\\][^\s/\\'\"]+)+[/\\](?=\S)"), "…/"),
        *((re.compile(rf"\b{re.escape(name)}\b"), mask) for name, mask in names.items() if name),
        (re.compile(r"\b0x[0-9a-f]{8,}"), "0x…"),
    ]


def publishable(text: str) -> str:
    """Outside text as one short, printable line with no user name, host name or folder in it."""
    text = " ".join(text[: 20 * MESSAGE_LIMIT].split())
    for pattern, mask in _private():
        text = pattern.sub(mask, text)
    if not text.isprintable():
        text = "".join(c if c.isprintable() else "\ufffd" for c in text)
    return text if len(text) <= MESSAGE_LIMIT else text[: MESSAGE_LIMIT - 1] + "…"

"""The processor and the system."""

import contextlib
import os
import platform
import re
from pathlib import Path


def cores() -> int:
    """The cores that this process may use."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def hardware() -> dict[str, str]:
    model = platform.machine()
    with contextlib.suppress(OSError):
        if found := re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()):
            model = found[1]
    return {"cpu": model, "system": f"{platform.system()} {platform.machine()}"}

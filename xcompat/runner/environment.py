"""The environment in which a library is imported. None of it changes what a library computes."""

import os
from collections.abc import Mapping, MutableMapping
from pathlib import Path

from xcompat.targets import BUILT_IN, TargetName

_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def apply(changes: Mapping[str, str | None], variables: MutableMapping[str, str]) -> None:
    """Set each variable, or remove it if its value is None."""
    for name, value in changes.items():
        if value is None:
            variables.pop(name, None)
        else:
            variables[name] = value


def environment(target: TargetName, cache: Path) -> dict[str, str]:
    variables = {
        **dict.fromkeys(_THREADS, "1"),
        **os.environ,
        "XCOMPAT_CACHE_DIR": str(cache),
        "CUDA_CACHE_PATH": str(cache / "cuda"),
        "NUMBA_CACHE_DIR": str(cache / "numba"),
        # Some compilers keep precompiled headers in the temporary folder, whatever they are told.
        "TMPDIR": str(cache / "tmp"),
    }
    # Any library may be built on one of the built-in ones.
    for adapter in BUILT_IN.values():
        apply(adapter.environment(target, cache), variables)
    return variables

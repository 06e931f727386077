"""The ways to move an array to a library that has no adapter of its own, and back.

A run calls these functions and a reproducer quotes them. So they use nothing but NumPy, their
arguments and ``xp``, and a way in is one expression.
"""

from typing import Any

import numpy as np


def as_is(xp: Any, x: Any, dtype: Any, kind: type, placed: dict[str, Any]) -> Any:
    return x


def as_subclass(xp: Any, x: Any, dtype: Any, kind: type, placed: dict[str, Any]) -> Any:
    return x.view(kind)


def by_asarray(xp: Any, x: Any, dtype: Any, kind: type, placed: dict[str, Any]) -> Any:
    return xp.asarray(x, **placed)


def by_typed_asarray(xp: Any, x: Any, dtype: Any, kind: type, placed: dict[str, Any]) -> Any:
    return xp.asarray(x, dtype=dtype, **placed)


def by_dlpack(xp: Any, x: Any, dtype: Any, kind: type, placed: dict[str, Any]) -> Any:
    return xp.from_dlpack(x, **placed)


def by_list(xp: Any, x: Any, dtype: Any, kind: type, placed: dict[str, Any]) -> Any:
    return xp.asarray(x.tolist(), dtype=dtype, **placed)


def strided(buffer: Any, shape: Any, strides: Any, offset: int) -> Any:
    memory = np.asarray(buffer)
    steps = [step * memory.itemsize for step in strides]
    view = np.ndarray(shape, memory.dtype, memory, offset * memory.itemsize, steps)
    return view.view(type(buffer))


def through_method(xp: Any, x: Any) -> Any:
    for method in ("unwrap_numpy", "todense", "compute"):
        if hasattr(x, method):
            return np.asarray(getattr(x, method)())
    return np.asarray(x)


def through_array(xp: Any, x: Any) -> Any:
    return np.asarray(x)


def through_buffer(xp: Any, x: Any) -> Any:
    if hasattr(x, "__array__") and not str(x.dtype).endswith("bfloat16"):
        return np.asarray(x)
    memory = memoryview(x)
    if memory.format != "bfloat16":
        return np.asarray(memory)
    import ml_dtypes

    return np.frombuffer(memory.tobytes(), ml_dtypes.bfloat16).reshape(memory.shape)


def through_dlpack(xp: Any, x: Any) -> Any:
    return np.from_dlpack(x, device="cpu")


def through_old_dlpack(xp: Any, x: Any) -> Any:
    """Before version 1.0, DLPack had no keywords and could not export read-only memory."""
    try:
        return np.from_dlpack(x)
    except BufferError:
        return np.from_dlpack(xp.asarray(x, copy=True))


def is_array(x: Any, kind: type) -> bool:
    """A library may have several classes of array, and NumPy's scalars count as 0-d ones."""
    if isinstance(x, np.ndarray | np.generic):
        return issubclass(kind, np.ndarray)
    same_package = type(x).__module__.split(".")[0] == kind.__module__.split(".")[0]
    return isinstance(x, kind) or (same_package and hasattr(x, "dtype") and hasattr(x, "shape"))


def stray_device(x: Any, device: Any) -> str:
    return "" if getattr(x, "device", device) == device else str(x.device)


def assign(x: Any, value: Any, dtype: Any) -> None:
    """Write an array, or a number of the kind that NumPy's ``dtype`` holds, into ``x``."""
    if isinstance(x, np.ndarray):
        x = np.asarray(x)
    x[...] = value if hasattr(value, "dtype") else dtype.type(value).item()

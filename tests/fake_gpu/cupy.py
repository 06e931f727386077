"""The little of CuPy that its adapter uses, on NumPy. `sin` of a 0-d array ruins the context."""

from types import SimpleNamespace

import numpy as np
from numpy import bool, float32, float64  # noqa: F401

__version__ = "0"
_poisoned = []


class Device:
    compute_capability = "90"

    def __init__(self, index):
        self.id = index

    def use(self):
        pass

    def synchronize(self):
        if _poisoned:
            raise RuntimeError("an illegal memory access was encountered")


class Pointer:
    def __init__(self, buffer, offset=0):
        self.buffer, self.offset = buffer, offset

    def __add__(self, offset):
        return Pointer(self.buffer, offset)


class ndarray(np.ndarray):
    device = Device(0)
    data = property(Pointer)

    def __new__(cls, shape, dtype, memptr, strides):
        return super().__new__(cls, shape, dtype, memptr.buffer, memptr.offset, strides)


def asarray(x):
    return np.array(x).view(ndarray)


def asnumpy(x):
    return np.array(x)


def arange(n):
    return asarray(range(n))


def negative(x):
    return asarray(-x)


def tan(x):
    return asarray(np.tan(x))


def sin(x):
    if x.ndim == 0:
        _poisoned.append(True)
    return asarray(np.sin(x))


cuda = SimpleNamespace(
    Device=Device,
    is_available=lambda: True,
    runtime=SimpleNamespace(
        getDeviceCount=lambda: 1,
        getDeviceProperties=lambda index: {"name": b"Mock"},
        runtimeGetVersion=lambda: 13020,
    ),
)

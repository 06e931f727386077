"""The namespace under test: NumPy, with the changes of one round.

Arrays are unwrapped on the way in, so NumPy never calls a changed operator.
"""

import functools
import os
import sys
from types import SimpleNamespace

import array_api_compat.numpy as base
import numpy as np

from . import ROUNDS, VARIABLE
from .registry import FORMS

_CHANGES = {s: c.body for c in ROUNDS[os.environ.get(VARIABLE, "baseline")] for s in c.slots}
_ATTRIBUTES = ("T", "mT", "device", "dtype", "ndim", "shape", "size")
_METHODS = (
    *FORMS,
    *(f"__{name}__" for name in ("abs", "neg", "pos", "invert", "getitem", "setitem")),
    *(f"__{name}__" for name in ("eq", "ne", "lt", "le", "gt", "ge")),
    *(f"__{name}__" for name in ("bool", "int", "float", "complex", "index")),
    *("__dlpack__", "__dlpack_device__", "to_device"),
)
_INSPECTION = ("capabilities", "default_device", "default_dtypes", "devices", "dtypes")


class Array(np.ndarray):
    def __repr__(self):
        return repr(np.asarray(self))


def _unwrap(value, originals):
    if isinstance(value, Array):
        plain = np.asarray(value)
        originals[id(plain)] = value
        return plain
    if type(value) in (tuple, list):
        return type(value)(_unwrap(item, originals) for item in value)
    return value


def _wrap(value, originals):
    if isinstance(value, np.ndarray | np.generic):
        return originals[id(value)] if id(value) in originals else np.asarray(value).view(Array)
    if isinstance(value, tuple | list):
        items = [_wrap(item, originals) for item in value]
        return value._make(items) if hasattr(value, "_make") else type(value)(items)
    return value


def _planted(slot, real):
    body = functools.partial(_CHANGES[slot], real) if slot in _CHANGES else real

    @functools.wraps(real)
    def call(*args, **keywords):
        originals = {}
        args = _unwrap(args, originals)
        keywords = {key: _unwrap(value, originals) for key, value in keywords.items()}
        with np.errstate(all="ignore"):
            return _wrap(body(*args, **keywords), originals)

    return call


def _members(source, names, prefix=""):
    found = {}
    for name in names:
        value, slot = getattr(source, name), prefix + name
        if callable(value) and not isinstance(value, type):
            value = _planted(slot, value)
        elif slot in _CHANGES:
            value = _CHANGES[slot](value)
        found[name] = value
    return found


def _public(module):
    return [name for name in module.__all__ if not name.startswith("_") and hasattr(module, name)]


def _namespace(x, /, *, api_version=None):
    x.__array_namespace__(api_version=api_version)
    return sys.modules[__name__]


def __array_namespace_info__():
    return SimpleNamespace(**_members(base.__array_namespace_info__(), _INSPECTION, "info."))


for _name in _METHODS:
    setattr(Array, _name, _planted(_name, getattr(np.ndarray, _name)))
for _name in _ATTRIBUTES:
    if _name in _CHANGES:
        setattr(Array, _name, property(_planted(_name, getattr(np.ndarray, _name).__get__)))
Array.__array_namespace__ = _planted("__array_namespace__", _namespace)

globals().update(_members(base, _public(base)))
globals().update({n: _planted(n, getattr(base, n)) for n in ("finfo", "iinfo")})
linalg = SimpleNamespace(**_members(base.linalg, _public(base.linalg), "linalg."))
fft = SimpleNamespace(**_members(base.fft, _public(base.fft), "fft."))
__array_api_version__ = base.__array_api_version__

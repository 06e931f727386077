"""An example's arguments: on the host, in a chosen dtype, and then on a target."""

import contextlib
import copy
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from xcompat.adapters.arguments import find_nested, map_nested
from xcompat.adapters.base import Adapter
from xcompat.adapters.transfers import fetch, send
from xcompat.inputs.arrays import Array, array
from xcompat.program.model import DType
from xcompat.runner.checking.examples import Mark
from xcompat.standard.dtypes import ALL, COMPLEX, FLOATING, FORMATS, INTEGER, complex_of

#: What stands in for a 64-bit dtype in a library that has none.
NARROWER = {"int64": "int32", "uint64": "uint32", "float64": "float32", "complex128": "complex64"}


class Inapplicable(Exception):
    """The example means nothing in this dtype."""


class NoDtype(Exception):
    """The target has no arrays of the dtype that is this exception's argument."""


def least_precise(dtypes: list[str]) -> str:
    """Of the floating-point ones."""
    floats = [dtype for dtype in dtypes if dtype in FLOATING]
    return min(floats, key=lambda dtype: FORMATS[dtype].precision, default="float64")


class Arguments(NamedTuple):
    """On the host they hold `Array` and `DType`, and on a target the library's own."""

    args: tuple[Any, ...]
    keywords: dict[str, Any]

    def map(self, change: Callable[[Any], Any]) -> "Arguments":
        """An object that is given twice is changed once, so that it stays one object."""
        changed: dict[int, Any] = {}

        def once(item: Any) -> Any:
            if id(item) not in changed:
                changed[id(item)] = change(item)
            return changed[id(item)]

        return Arguments(map_nested(once, self.args), map_nested(once, self.keywords))

    @property
    def arrays(self) -> list[Array]:
        return find_nested(lambda item: isinstance(item, Array), self)

    @property
    def dtypes(self) -> list[str]:
        named = find_nested(lambda item: isinstance(item, DType), self)
        return [*(x.dtype for x in self.arrays), *(dtype.name for dtype in named)]

    @property
    def leading_dtype(self) -> str:
        """The first floating-point dtype, or else the first of any kind; "" if there is none."""
        return min(self.dtypes, key=lambda dtype: dtype not in FLOATING, default="")

    @property
    def precision(self) -> str:
        return least_precise(self.dtypes)

    def retyped(
        self, dtypes: dict[str, str], cast: Callable[[Any, str], Array] = array
    ) -> "Arguments":
        def change(item: Any) -> Any:
            if isinstance(item, DType):
                return DType(dtypes.get(item.name, item.name))
            if isinstance(item, Array) and item.dtype in dtypes:
                return cast(item.values, dtypes[item.dtype]).laid_out(item.layout)
            return item

        return self.map(change)


def _on_host(item: Any) -> Any:
    if type(item) in (np.ndarray, np.memmap) and item.dtype.name in ALL:
        transposed = item.flags.f_contiguous and not item.flags.c_contiguous
        return array(item, item.dtype.name).laid_out("transposed" if transposed else "contiguous")
    if isinstance(item, np.number | np.bool_):
        return item.item()
    if isinstance(item, np.dtype) and item.name in ALL:
        return DType(item.name)
    named = (name for name in ALL if item is getattr(np, name, NoDtype))
    return next(map(DType, named), item)


def given(mark: Mark) -> Arguments:
    return Arguments(mark.example.args, mark.example.keywords).map(_on_host)


def _cast(values: Any, dtype: str) -> Array:
    """Rounding is what another dtype means. Overflow would make it another example."""
    if dtype in FLOATING:
        made = array(values, dtype)
        fits = np.array_equal(np.isfinite(made.values), np.isfinite(values))
    else:
        whole = np.rint(values) if values.dtype.kind == "f" else values
        made = array(whole, dtype)
        fits = dtype == "bool" or np.array_equal(made.values, whole)
    if not fits:
        raise Inapplicable(f"the example's values do not fit {dtype}")
    return made


def converted(arguments: Arguments, dtype: str) -> Arguments:
    """The data in another dtype. Beside floating-point arrays, others are indices or masks."""
    leading = arguments.leading_dtype
    kind = next((kind for kind in (FLOATING, INTEGER) if leading in kind), (leading,))
    dtypes = dict.fromkeys(kind, dtype)
    if set(COMPLEX) & set(arguments.dtypes):
        if dtype not in FLOATING:
            raise Inapplicable(f"the example's complex values do not fit {dtype}")
        dtypes |= dict.fromkeys(COMPLEX, complex_of(dtype))
    return arguments.retyped(dtypes, _cast)


def has_dtype(adapter: Adapter, dtype: str) -> bool:
    """Asked anew each time, since the user's file may switch JAX's 64-bit types on."""
    try:
        return fetch(adapter, adapter.upload(array([1], dtype))).dtype == dtype
    except Exception:
        return False


def require_dtypes(adapter: Adapter, arguments: Arguments) -> Arguments:
    """Beside the data, indices may be narrowed to what the target has, as its users' would be."""
    absent = [dtype for dtype in dict.fromkeys(arguments.dtypes) if not has_dtype(adapter, dtype)]
    for dtype in absent:
        if dtype == arguments.leading_dtype or dtype not in ("int64", "uint64"):
            raise NoDtype(dtype)
    return arguments.retyped({dtype: NARROWER[dtype] for dtype in absent}, _cast)


def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return []


def by_name(function: Callable[..., Any], arguments: Arguments) -> dict[str, Any]:
    names = [p.name for p in _parameters(function) if p.kind < p.VAR_POSITIONAL]
    names += [f"argument {at + 1}" for at in range(len(names), len(arguments.args))]
    return dict(zip(names, arguments.args, strict=False)) | arguments.keywords


def on_target(adapter: Adapter, function: Callable[..., Any], arguments: Arguments) -> Arguments:
    def move(item: Any) -> Any:
        if isinstance(item, Array):
            return send(adapter, item)
        if isinstance(item, DType):
            return getattr(adapter.xp, item.name)
        # A random generator or an estimator has to be in the same state for each call. A bare
        # object is a sentinel, which its copy would not be.
        if type(item) is not object:
            with contextlib.suppress(Exception):
                return copy.deepcopy(item)
        return item

    moved = arguments.map(move)
    left_out = {p.name for p in _parameters(function)} - set(by_name(function, arguments))
    offered = {"xp": adapter.xp, "xp_device": adapter.device}
    moved.keywords.update({name: offered[name] for name in offered if name in left_out})
    return moved

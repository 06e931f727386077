"""Calls a user's function on a target, and brings all that it returns to the host."""

import contextlib
import dataclasses
import numbers
from collections.abc import Callable, Container, Iterator, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from xcompat.adapters.base import Adapter
from xcompat.adapters.transfers import fetch
from xcompat.inputs.arrays import Array, from_numpy
from xcompat.runner.checking.arguments import Arguments, by_name, on_target
from xcompat.runner.checking.examples import Mark
from xcompat.runner.executor import unchanged

#: How far to look into containers and objects, which may refer to each other.
_DEPTH = 8


class Output(NamedTuple):
    """A part of a result. A ``scalar`` has no dtype, and ``other`` things have only ``text``."""

    kind: Literal["array", "scalar", "numpy array", "other"]
    array: Array | None = None
    text: str = ""
    stray_device: str = ""


class Observed(NamedTuple):
    """``outputs`` are by path, such as ``result[0].mean``. ``changed`` names an argument."""

    outputs: dict[str, Output]
    changed: str = ""


def _parts(value: Any) -> dict[str, Any]:
    if isinstance(value, Mapping):
        return {f"[{key!r}]": item for key, item in value.items()}
    if isinstance(value, tuple | list):
        return {f"[{at}]": item for at, item in enumerate(value)}
    if callable(value) or hasattr(value, "__array_namespace_info__"):
        return {}
    if dataclasses.is_dataclass(value):
        return {f".{f.name}": getattr(value, f.name, None) for f in dataclasses.fields(value)}
    fields = getattr(value, "__dict__", {})
    return {f".{name}": item for name, item in fields.items() if not name.startswith("_")}


def flattened(
    value: Any,
    path: str,
    is_array: Callable[[Any], bool],
    whole: Container[str] = (),
    depth: int = 0,
) -> Iterator[tuple[str, Any]]:
    """Each item of nested containers and objects, with its path. Some paths stay ``whole``."""
    ends = path in whole or depth > _DEPTH or is_array(value) or isinstance(value, np.ndarray)
    if isinstance(value, Iterator) and not ends:
        value = list(value)
    if parts := {} if ends else _parts(value):
        for step, item in parts.items():
            yield from flattened(item, path + step, is_array, whole, depth + 1)
    else:
        yield path, value


def _output(adapter: Adapter, value: Any) -> Output:
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "OSUMm":
        return Output("other", text=repr(value.tolist()))
    if adapter.is_array(value):
        x = fetch(adapter, value)
        return Output("array", Array(x.values.copy(), x.dtype), "", adapter.stray_device(value))
    if isinstance(value, np.ndarray):
        return Output("numpy array", from_numpy(value))
    if isinstance(value, numbers.Number | np.generic) and np.asarray(value).dtype.kind != "O":
        return Output("scalar", from_numpy(value))
    comparable = isinstance(value, str | bytes | numbers.Number | None)
    return Output("other", text=repr(value) if comparable else "")


def named_arrays(
    mark: Mark, arguments: Arguments, is_array: Callable[[Any], bool]
) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in by_name(mark.function, arguments).items():
        if isinstance(value, tuple | list | dict) or is_array(value):
            found |= {path: x for path, x in flattened(value, name, is_array) if is_array(x)}
    return found


class Caller:
    """Makes one call, with arguments that it has moved to the target."""

    def __init__(self, adapter: Adapter, mark: Mark, arguments: Arguments) -> None:
        self._adapter, self._mark = adapter, mark
        self._moved = on_target(adapter, mark.function, arguments)
        self._sent = named_arrays(mark, arguments, lambda x: isinstance(x, Array))
        arrays = named_arrays(mark, self._moved, adapter.is_array)
        self._arrays = {name: arrays[name] for name in self._sent}

    def changed(self) -> str:
        """The name of an array argument that no longer holds what it was given."""
        for name, x in self._arrays.items():
            if not unchanged(fetch(self._adapter, x), self._sent[name]):
                return name
        return ""

    def call(
        self,
        *,
        compiled: bool = False,
        within: contextlib.AbstractContextManager[Any] | None = None,
    ) -> Observed:
        """Raises what the function raises. Only the function itself runs ``within``."""
        adapter, function = self._adapter, self._mark.function
        if compiled:
            function = adapter.compile(function)
        with within or contextlib.nullcontext():
            value = function(*self._moved.args, **self._moved.keywords)
        adapter.synchronize()
        found = dict(flattened(value, "result", adapter.is_array))
        # A function that returns nothing can only be meant to change its arguments.
        in_place = self._mark.example.may_change_arguments or value is None
        if in_place:
            found |= {f"{name} after the call": x for name, x in self._arrays.items()}
        outputs = {path: _output(adapter, item) for path, item in found.items()}
        return Observed(outputs, "" if in_place else self.changed())

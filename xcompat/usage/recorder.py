"""Records what running code calls on array-api-strict.

It wraps array-api-strict itself, so it sees calls that come through a vendored array-api-compat.
"""

import functools
import math
import sys
import threading
from collections.abc import Callable, Hashable
from typing import Any

import array_api_strict
import numpy as np

from xcompat.inputs.arrays import Array
from xcompat.inputs.classes import classes_of
from xcompat.standard.dtypes import STANDARD
from xcompat.standard.names import EXTENSIONS, SECTION, SYMBOL_OF
from xcompat.usage.arguments import NOT_KNOWN, OF_NUMPY, Argument, Call, constant
from xcompat.usage.model import TO_NUMPY, Usage
from xcompat.usage.stack import Location, Stacks, complete_from_source, use_at

#: So many items of a list, and elements of an array, are looked at.
_MAX_ITEMS = 16
_MAX_ELEMENTS = 2**16
#: After this many different calls from one place, a call has to have other dtypes, or an array
#: that is twice as large, to be kept. A loop would otherwise fill the file with its indices.
_MAX_CALLS = 32
_NUMPY_SCALARS = [np.dtype(name).type for name in STANDARD]
_WITHOUT_VALUES = frozenset("T device mT ndim shape size finfo iinfo isdtype result_type".split())


def _forms(name: str) -> dict[str, str]:
    """An attribute of an array and, for an operator, its reflected and in-place forms."""
    if name not in SYMBOL_OF:
        return {name: ""}
    return {name: "", f"__r{name[2:]}": "reflected", f"__i{name[2:]}": "in-place"}


def _layout(values: np.ndarray[Any, Any]) -> str:
    strides = [step for step, n in zip(values.strides, values.shape, strict=True) if n > 1]
    if values.flags.c_contiguous:
        return "contiguous"
    if 0 in strides:
        return "broadcast"
    if min(strides) < 0:
        return "reversed"
    return "strided" if strides == sorted(strides, reverse=True) else "transposed"


def _sharing(arrays: list[Any]) -> str:
    pairs = [(a, b) for at, a in enumerate(arrays) for b in arrays[:at]]
    if any(a is b for a, b in pairs):
        return "same"
    return "overlap" if any(np.may_share_memory(a._array, b._array) for a, b in pairs) else ""


def _assigns_to_itself(array: Any, key: Any, value: Any) -> bool:
    """Whether it is the second half of ``x[key] += y``, which copies nothing."""
    if not isinstance(value, type(array)) or not np.may_share_memory(array._array, value._array):
        return False
    try:
        return bool(array[key]._array.__array_interface__ == value._array.__array_interface__)
    except IndexError:
        return False


def _outline(call: Call) -> Hashable:
    parts = call.flattened()
    sizes = [(part.dtype, math.prod(part.shape or ()).bit_length()) for part in parts]
    return *sizes, call.values


class Recorder:
    def __init__(self) -> None:
        self._inside = threading.local()
        self._originals: list[tuple[Any, str, Any]] = []
        self._array = type(array_api_strict.asarray(0))
        self._names = {getattr(array_api_strict, name): name for name in STANDARD}
        self._stacks = Stacks()
        self._calls: dict[tuple[str, Location], dict[Hashable, tuple[Call, set[str]]]] = {}

    def start(self) -> None:
        for name, section in SECTION.items():
            if section in EXTENSIONS:
                self._wrap(getattr(array_api_strict, section), name.rpartition(".")[2], name)
            elif section != "array_object":
                self._wrap(array_api_strict, name, name)
            elif name not in ("dtype", "__array_namespace__"):
                for attribute, form in _forms(name).items():
                    self._wrap(self._array, attribute, name, form)
        for attribute in ("__array__", "__buffer__"):
            self._wrap(self._array, attribute, TO_NUMPY)

    def stop(self) -> None:
        for owner, attribute, original in self._originals:
            setattr(owner, attribute, original)

    def usage(self) -> Usage:
        uses = [
            use_at(location, function, call, callers)
            for (function, location), calls in self._calls.items()
            for call, callers in calls.values()
        ]
        usage = Usage(2, True, uses, routines=list(self._stacks.routines.values()))
        complete_from_source(usage, self._stacks.files)
        return usage

    def _wrap(self, owner: Any, attribute: str, name: str, form: str = "") -> None:
        original = vars(owner).get(attribute)
        if isinstance(original, property) and original.fget:
            setattr(owner, attribute, property(self._noting(original.fget, name, form)))
        elif callable(original) and not isinstance(original, type):
            setattr(owner, attribute, self._noting(original, name, form))
        else:
            return
        self._originals.append((owner, attribute, original))

    def _noting(self, function: Callable[..., Any], name: str, form: str) -> Callable[..., Any]:
        @functools.wraps(function)
        def noted(*args: Any, **keywords: Any) -> Any:
            if getattr(self._inside, "call", False):
                return function(*args, **keywords)
            self._inside.call = True
            try:
                if origin := self._stacks.locate(name, sys._getframe(1)):
                    self._note(name, self._describe(name, args, keywords, form), *origin)
                return function(*args, **keywords)
            finally:
                self._inside.call = False

        return noted

    def _note(self, name: str, call: Call, location: Location, callers: list[str]) -> None:
        calls = self._calls.setdefault((name, location), {})
        key = call if len(calls) < _MAX_CALLS or call in calls else _outline(call)
        calls.setdefault(key, (call, set()))[1].update(callers)

    def _describe(
        self, name: str, args: tuple[Any, ...], keywords: dict[str, Any], form: str
    ) -> Call:
        if name == TO_NUMPY:
            args, keywords = args[:1], {}
        arrays: list[Any] = []
        written = args[::-1] if form == "reflected" else args
        given = tuple(self._argument(value, arrays) for value in written)
        named = tuple((key, self._argument(value, arrays)) for key, value in keywords.items())
        values = None if name in _WITHOUT_VALUES else self._classes(arrays)
        sharing = "" if name == "__setitem__" and _assigns_to_itself(*args) else _sharing(arrays)
        return Call(given, named, form, sharing, values)

    def _classes(self, arrays: list[Any]) -> frozenset[str] | None:
        if not arrays or any(x._array.size > _MAX_ELEMENTS for x in arrays):
            return None
        with np.errstate(all="ignore"):
            own = [classes_of(Array(x._array, self._names[x.dtype])) for x in arrays]
        return frozenset().union(*own)

    def _argument(self, value: Any, arrays: list[Any]) -> Argument:
        """Describes a value, and adds the arrays in it to ``arrays``."""
        if isinstance(value, self._array):
            arrays.append(value)
            dtype, values = self._names[value.dtype], value._array
            return Argument("array", dtype=dtype, shape=values.shape, layout=_layout(values))
        if type(value) is type(array_api_strict.bool):
            return Argument("dtype", dtype=self._names[value])
        if isinstance(value, np.dtype) or any(value is scalar for scalar in _NUMPY_SCALARS):
            name = np.dtype(value).name
            return Argument("dtype", OF_NUMPY, name if name in STANDARD else None)
        if isinstance(value, slice):
            parts = (value.start, value.stop, value.step)
            return Argument("slice", items=tuple(self._argument(part, []) for part in parts))
        if isinstance(value, list | tuple):
            items = [self._argument(item, arrays) for item in value[:_MAX_ITEMS]]
            if len(value) > _MAX_ITEMS:
                items.append(NOT_KNOWN)
            return Argument("list" if isinstance(value, list) else "tuple", items=tuple(items))
        return constant(value)

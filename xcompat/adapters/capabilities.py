"""What a library has, found out when a worker starts: dtypes, defaults and optional features."""

import operator
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from xcompat.adapters.base import Adapter, TransferError, Unavailable
from xcompat.adapters.probes import attempt, left_out
from xcompat.adapters.transfers import fetch, same_bits
from xcompat.inputs.arrays import Array, array
from xcompat.inputs.operands import specials
from xcompat.standard.dtypes import (
    ALL,
    COMPLEX,
    FORMATS,
    HALF,
    INTEGER,
    STANDARD,
    Defaults,
    complex_of,
)

#: What an immutable array raises on assignment. The standard names ValueError for a lazy one.
IMMUTABLE_ERRORS = (TypeError, NotImplementedError, ValueError)
#: NaNs with a payload, of both signs, as bit patterns. Every format can hold their leading bits.
_PAYLOADS = np.array([0x7FFA << 48, 0xFFFC << 48], np.uint64).view(np.float64)


def _test_values(dtype: str) -> list[Array]:
    values = specials(dtype)
    if dtype in FORMATS:
        extra = np.concatenate([_PAYLOADS, [FORMATS[dtype].tiny / 4]])
        values = Array(np.concatenate([values.values, array(extra, dtype).values]), dtype)
    return [values, values.pick(0), values.pick(1)]


def arrives_intact(adapter: Adapter, dtype: str, upload: Callable[[Array], Any]) -> bool:
    """Whether -0, NaN payloads, subnormals and extremes come back bit for bit, 0-d and 1-d."""

    def check() -> bool:
        return all(same_bits(fetch(adapter, upload(sent)), sent) for sent in _test_values(dtype))

    return bool(attempt(f"transfer {dtype}", check))


def _raises(kinds: tuple[type[Exception], ...], action: Callable[..., Any], *args: Any) -> bool:
    try:
        action(*args)
    except kinds:
        return True
    return False


class Capabilities:
    """No answer here rests on one function, since that function may be the broken one.

    Attributes
    ----------
    dtypes : list of str
        Those that it has arrays of. `named` are those that the namespace has a name for. One that
        the user has left out is judged by its name alone, and is not among the `usable`.
    declared : dict
        What its inspection API says of it.
    immutable, lazy : bool
        Whether it refuses every assignment, or every conversion to a Python number, and with an
        exception that fits. One that refuses only some is merely broken.
    """

    def __init__(self, adapter: Adapter) -> None:
        self.adapter = adapter
        self.named = [d for d in ALL if attempt(f"xp.{d}", hasattr, adapter.xp, d)]
        self.usable = [dtype for dtype in ALL if attempt(dtype, self._holds, dtype)]
        if not self.usable:
            raise Unavailable("no array could be moved to the library and back")
        self.dtypes = [d for d in ALL if d in self.usable or (left_out(d) and d in self.named)]
        self.inexact = [d for d in self.usable if not arrives_intact(adapter, d, adapter.upload)]
        self._plain = "float32" if "float32" in self.usable else self.usable[0]
        # A dtype that only xcompat's own transfer fails for is not one that the library lacks.
        self.stranded = [d for d in STANDARD if d not in self.dtypes and self._is_stranded(d)]
        self._placed = {} if adapter.on_default_device else {"device": adapter.device}
        self.defaults = self._defaults()
        self.declared = attempt("capabilities", lambda: dict(self._info().capabilities())) or {}
        self.lazy = bool(attempt("conversion", all, self._refused_conversions()))
        self.immutable = bool(attempt("__setitem__", all, self._refused_assignments()))
        self.flushed = [d for d in ("float32", "float64") if self._flushes(d)]
        listed = attempt("dtypes", lambda: list(self._info().dtypes(**self._placed)))
        self.supported = [d for d in self.dtypes if not listed or d in listed or d in HALF]

    def specimen(self, dtype: str = "") -> Any:
        return self.adapter.upload(array([[1, 0], [0, 1]], dtype or self._plain))

    def healthy(self) -> bool:
        """Whether the device still works. After some CUDA errors it never will again."""

        def check() -> Array:
            self.adapter.synchronize()
            return fetch(self.adapter, self.specimen())

        return attempt("health", check) is not None

    @cached_property
    def omits_array_repeats(self) -> bool:
        """Whether ``repeat`` takes a number, and refuses even the plainest array of them."""

        def works(repeats: Any) -> bool:
            fetch(self.adapter, self.adapter.xp.repeat(self.specimen(), repeats, axis=0))
            return True

        if left_out(self.defaults.integer):
            return False
        counts = self.adapter.upload(array([2, 1], self.defaults.integer))
        return bool(attempt("repeat", works, 2)) and not attempt("repeat", works, counts)

    def _info(self) -> Any:
        if left_out("__array_namespace_info__"):
            raise LookupError("the inspection API is left out")
        return self.adapter.xp.__array_namespace_info__()

    def _holds(self, dtype: str) -> bool:
        adapter = self.adapter
        named = dtype in self.named or (dtype == "bool" and hasattr(adapter.xp, "bool_"))
        if not named and dtype not in adapter.unnamed_dtypes:
            return False
        return fetch(adapter, adapter.upload(array([1, 0], dtype))).dtype == dtype

    def _is_stranded(self, dtype: str) -> bool:
        """Whether the library makes arrays of a dtype, and xcompat cannot bring them back."""
        x = attempt(dtype, self.adapter.upload, array([1, 0], dtype))
        has_it = attempt(dtype, lambda: bool(x.dtype == getattr(self.adapter.xp, dtype)))
        return bool(has_it) and attempt(dtype, self._refuses_transfer, x) is True

    def _refuses_transfer(self, x: Any) -> bool:
        return _raises((TransferError,), fetch, self.adapter, x)

    def _refused_assignments(self) -> Iterator[bool]:
        for dtype in self.usable:
            value = True if dtype == "bool" else 1
            for key in ((0, 0), ..., (slice(None), slice(None))):
                yield _raises(IMMUTABLE_ERRORS, operator.setitem, self.specimen(dtype), key, value)

    def _refused_conversions(self) -> Iterator[bool]:
        for dtype in self.usable:
            conversions: list[Callable[[Any], Any]] = [bool, complex]
            if dtype not in COMPLEX:
                conversions += [float, int]
            if dtype in INTEGER:
                conversions.append(operator.index)
            for convert in conversions:
                if not left_out(f"__{convert.__name__}__"):
                    yield _raises((ValueError,), convert, self.adapter.upload(array(1, dtype)))

    def _flushes(self, dtype: str) -> bool:
        def check() -> bool:
            x = self.adapter.upload(array([FORMATS[dtype].tiny / 4], dtype))
            return not fetch(self.adapter, x + x).values[0]

        return dtype in self.usable and not left_out("add") and bool(attempt("__add__", check))

    def _vote(self, kind: str, choices: tuple[str, str], witnesses: dict[str, Any]) -> str:
        """The dtype on which the first two witnesses agree; the inspection API is the first."""
        xp = self.adapter.xp

        def claimed() -> str:
            dtype = self._info().default_dtypes(**self._placed)[kind]
            return next(name for name in choices if getattr(xp, name, None) == dtype)

        def made(function: str) -> str:
            placed = {} if kind == "indexing" else self._placed
            return fetch(self.adapter, getattr(xp, function)(*witnesses[function], **placed)).dtype

        votes = Counter([attempt("default_dtypes", claimed)])
        # A witness makes an array of the default dtype, which may be the one that is left out.
        is_safe = not any(left_out(name) and (votes[name] or votes[None]) for name in choices)
        for function in witnesses if is_safe else ():
            if max(votes[name] for name in choices) < 2:
                votes[attempt(function, made, function)] += 1
        return max(choices, key=lambda name: (votes[name], name in self.dtypes))

    def _defaults(self) -> Defaults:
        floats, integers = ("float64", "float32"), ("int64", "int32")
        real = self._vote("real floating", floats, {"asarray": [1.0], "zeros": [1], "ones": [1]})
        integer = self._vote("integral", integers, {"asarray": [1], "full": [1, 1], "arange": [1]})
        searches = dict.fromkeys(("argmax", "argmin", "argsort"), (self.specimen(),))
        return Defaults(real, complex_of(real), integer, self._vote("indexing", integers, searches))

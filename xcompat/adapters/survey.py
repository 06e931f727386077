"""What a library has, found out when a worker starts: dtypes, defaults and capabilities."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from xcompat.adapters.base import Adapter, Unavailable
from xcompat.adapters.probes import attempt
from xcompat.inputs.arrays import Array, array
from xcompat.inputs.operands import specials
from xcompat.standard.dtypes import ALL, FORMATS, Defaults, complex_of

#: NaNs with a payload, of both signs, as bit patterns. Every format can hold their leading bits.
_PAYLOADS = np.array([0x7FFA << 48, 0xFFFC << 48], np.uint64).view(np.float64)


def _test_values(dtype: str) -> list[Array]:
    values = specials(dtype)
    if dtype in FORMATS:
        extra = np.concatenate([_PAYLOADS, [FORMATS[dtype].tiny / 4]])
        values = Array(np.concatenate([values.values, array(extra, dtype).values]), dtype)
    return [values, values.pick(0), values.pick(1)]


def same_bits(a: Array, b: Array) -> bool:
    return (a.dtype, a.shape) == (b.dtype, b.shape) and a.values.tobytes() == b.values.tobytes()


def arrives_intact(
    upload: Callable[[Array], Any], download: Callable[[Any], Array], dtype: str
) -> bool:
    """Whether -0, NaN payloads, subnormals and extremes come back bit for bit, 0-d and 1-d."""

    def check() -> bool:
        return all(same_bits(download(upload(sent)), sent) for sent in _test_values(dtype))

    return bool(attempt(f"transfer {dtype}", check))


class Survey:
    """No answer here rests on one function, since that function may be the broken one."""

    def __init__(self, adapter: Adapter) -> None:
        self.adapter = adapter
        self.dtypes = [dtype for dtype in ALL if attempt(dtype, self._holds, dtype)]
        if not self.dtypes:
            raise Unavailable("no array could be moved to the library and back")
        self.named = [dtype for dtype in self.dtypes if hasattr(adapter.xp, dtype)]
        self.inexact = [
            d for d in self.dtypes if not arrives_intact(adapter.upload, adapter.download, d)
        ]
        self._plain = "float32" if "float32" in self.dtypes else self.dtypes[0]
        self._placed = {} if adapter.on_default_device else {"device": adapter.device}
        self.defaults = self._defaults()
        self.capabilities = attempt("capabilities", lambda: dict(self._info().capabilities())) or {}
        self.lazy = not any(attempt("conversion", self._converts, to) for to in (bool, float))
        keys = ((0, 0), ..., (slice(None), slice(None)))
        self.mutable = any(attempt("assignment", self._assigns, key) for key in keys)
        self.flushed = [d for d in ("float32", "float64") if attempt("add", self._flushes, d)]

    def specimen(self) -> Any:
        return self.adapter.upload(array([[1, 0], [0, 1]], self._plain))

    def healthy(self) -> bool:
        """Whether the device still works. After some CUDA errors it never will again."""

        def check() -> Array:
            self.adapter.synchronize()
            return self.adapter.download(self.specimen())

        return attempt("health", check) is not None

    def _info(self) -> Any:
        return self.adapter.xp.__array_namespace_info__()

    def _holds(self, dtype: str) -> bool:
        adapter = self.adapter
        named = hasattr(adapter.xp, dtype) or (dtype == "bool" and hasattr(adapter.xp, "bool_"))
        usable = named or (dtype == "bfloat16" and adapter.target.family == "cupy")
        return usable and adapter.download(adapter.upload(array([1, 0], dtype))).dtype == dtype

    def _assigns(self, key: Any) -> bool:
        self.specimen()[key] = True if self._plain == "bool" else 1
        return True

    def _converts(self, to: type) -> bool:
        return bool(to(self.adapter.upload(array(1, self._plain))))

    def _flushes(self, dtype: str) -> bool:
        x = self.adapter.upload(array([FORMATS[dtype].tiny / 4], dtype))
        return dtype in self.dtypes and not self.adapter.download(x + x).values[0]

    def _vote(self, kind: str, choices: tuple[str, str], witnesses: dict[str, Any]) -> str:
        """The dtype on which the first two witnesses agree; the inspection API is the first."""
        xp = self.adapter.xp

        def claimed() -> str:
            dtype = self._info().default_dtypes(**self._placed)[kind]
            return next(name for name in choices if getattr(xp, name, None) == dtype)

        def made(function: str) -> str:
            placed = {} if kind == "indexing" else self._placed
            return self.adapter.download(
                getattr(xp, function)(*witnesses[function], **placed)
            ).dtype

        votes = Counter([attempt("default_dtypes", claimed)])
        for function in witnesses:
            if max(votes[name] for name in choices) < 2:
                votes[attempt(function, made, function)] += 1
        return max(choices, key=lambda name: (votes[name], name in self.dtypes))

    def _defaults(self) -> Defaults:
        floats, integers = ("float64", "float32"), ("int64", "int32")
        real = self._vote("real floating", floats, {"asarray": [1.0], "zeros": [1], "ones": [1]})
        integer = self._vote("integral", integers, {"asarray": [1], "full": [1, 1], "arange": [1]})
        searches = dict.fromkeys(("argmax", "argmin", "argsort"), (self.specimen(),))
        return Defaults(real, complex_of(real), integer, self._vote("indexing", integers, searches))

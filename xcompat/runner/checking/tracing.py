"""Runs a user's function with each array call held against NumPy's and against the reference.

A call is a suspect if it gives another answer than NumPy does for the same arguments. That it is
the cause of a failure is shown by another run, in which NumPy's answer takes the place of its own.
"""

import contextlib
import operator
import sys
from collections import Counter
from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from xcompat.adapters.arguments import find_nested, map_nested
from xcompat.adapters.base import Adapter
from xcompat.adapters.compilers import Function
from xcompat.adapters.transfers import fetch
from xcompat.inputs.arrays import Array, array, from_numpy
from xcompat.program.model import DEVICE, DType, Form
from xcompat.runner.checking import lines
from xcompat.runner.checking.arguments import Arguments
from xcompat.runner.checking.messages import Line
from xcompat.runner.namespace import resolve
from xcompat.standard import names
from xcompat.standard.dtypes import ALL, FORMATS

#: How many calls from one line are kept. A loop may make millions.
_PER_SITE = 25
OTHER_VALUES = "other values than NumPy's"


class Site(NamedTuple):
    """The calls of one function from one line."""

    function: str
    line: Line


@dataclass
class Traced:
    """One call, with its arguments on the host.

    It has ``raised``, or it has a ``result`` that may ``differ`` from NumPy's in this way.
    """

    site: Site
    form: Form
    arguments: Arguments
    raised: BaseException | None = None
    result: Any = None
    differs: str = ""

    @property
    def writes(self) -> bool:
        return self.form == "in-place" or self.site.function == "__setitem__"

    @property
    def mixes_in_numpy(self) -> bool:
        """Whether an argument is a NumPy array or scalar, and not one of the library's."""
        return bool(find_nested(lambda x: isinstance(x, np.ndarray | np.generic), self.arguments))

    @property
    def on_default_device(self) -> bool:
        """Whether it creates an array, with nothing to say on which device."""
        placed = self.arguments.arrays or self.arguments.keywords.get("device") is not None
        return isinstance(self.result, Array) and not placed


def _standard_form(name: str, args: tuple[Any, ...]) -> tuple[str, Form, tuple[Any, ...]]:
    """``__radd__`` and ``__iadd__`` are forms of ``__add__``, with the operands as written."""
    plain = f"__{name[3:]}"
    if name in names.SECTION or plain not in names.SYMBOL_OF:
        return name, "", args
    return (plain, "in-place", args) if name[2] == "i" else (plain, "", args[::-1])


def _difference(got: Any, want: Any) -> str:
    """How a result on the host differs from NumPy's; "" if by a rounding error at most."""
    mine, theirs = (find_nested(lambda x: isinstance(x, Array), side) for side in (got, want))
    if len(mine) != len(theirs):
        return "another kind of result than NumPy's"
    for x, y in zip(mine, theirs, strict=True):
        if x.dtype != y.dtype:
            return f"{x.dtype}, where NumPy gives {y.dtype}"
        if x.shape != y.shape:
            return f"shape {x.shape}, where NumPy gives {y.shape}"
        if x.dtype in FORMATS:
            close = np.allclose(x.wide, y.wide, 4 * FORMATS[x.dtype].eps, 0, equal_nan=True)
            signs = np.array_equal(*(np.signbit(z.wide.real[x.wide == 0]) for z in (x, y)))
        else:
            close = signs = np.array_equal(x.values, y.values)
        if not (close and signs):
            return OTHER_VALUES
    return ""


class Tracer:
    """A hook for `Interception`.

    Parameters
    ----------
    repaired
        The sites at which NumPy's answer is to take the place of the library's.
    announce
        Is called before each call with its number and itself, and after it with None.
    """

    def __init__(
        self,
        adapter: Adapter,
        numpy: Adapter,
        repaired: Container[Site] = (),
        announce: Callable[[int, Traced | None], None] = lambda number, call: None,
    ) -> None:
        self._adapter, self._numpy = adapter, numpy
        self._repaired, self._announce = repaired, announce
        self._dtypes = {
            name: getattr(adapter.xp, name) for name in ALL if hasattr(adapter.xp, name)
        }
        self._kept = Counter[tuple[Site, bool]]()
        self._count = 0
        self.calls: list[Traced] = []

    def _on_host(self, item: Any) -> Any:
        if self._adapter.is_array(item):
            x = fetch(self._adapter, item)
            return Array(x.values.copy(), x.dtype)
        if isinstance(item, tuple):  # Such as torch.Size, or one of torch's named results.
            return tuple(map(self._on_host, item))
        if isinstance(item, bool | int | float | complex | str | slice | np.ndarray | None):
            return item
        for name, dtype in self._dtypes.items():
            if item is dtype or (not isinstance(item, type) and item == dtype):
                return DType(name)
        return DEVICE if item == self._adapter.device else item

    def _numpys_answer(self, call: Traced) -> Any:
        """On the host. NumPy has no bfloat16, so it works in the float32 that holds such values."""

        def for_numpy(item: Any) -> Any:
            if isinstance(item, DType):
                return np.dtype("float32" if item.name == "bfloat16" else item.name)
            return (
                item.values.copy() if isinstance(item, Array) else None if item is DEVICE else item
            )

        def on_host(item: Any) -> Any:
            if not isinstance(item, np.ndarray | np.generic):
                return item
            halved = item.dtype == np.float32 and "bfloat16" in call.arguments.dtypes
            return array(item, "bfloat16") if halved else from_numpy(item)

        name, (args, keywords) = call.site.function, call.arguments.map(for_numpy)
        if name.startswith("__"):
            function = getattr(operator, f"__i{name[2:]}" if call.form else name)
        else:
            function = resolve(np.ndarray if name[0] == "." else self._numpy.xp, name.lstrip("."))
        answer = function(*args, **keywords)
        return map_nested(on_host, args[0] if call.writes else answer)

    def _repair(self, call: Traced, answer: Any, args: tuple[Any, ...], result: Any) -> Any:
        upload = self._adapter.upload
        moved = map_nested(lambda x: upload(x) if isinstance(x, Array) else x, answer)
        if not call.writes:
            return moved
        self._adapter.overwrite(args[0], moved)
        return result

    def _keep(self, call: Traced) -> None:
        key = call.site, bool(call.differs or call.raised)
        self._kept[key] += 1
        if self._kept[key] <= _PER_SITE:
            self.calls.append(call)

    def _describe(
        self, name: str, args: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Traced | None:
        line = lines.innermost(lines.stack_of(sys._getframe()), self._adapter.xp.__name__)
        function, form, operands = _standard_form(name, args)
        with contextlib.suppress(Exception):  # The user's own jit makes arrays that have no values.
            arguments = Arguments(operands, keywords).map(self._on_host)
            return Traced(Site(function, line), form, arguments) if line else None
        return None

    def __call__(
        self, name: str, function: Function, args: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        if (call := self._describe(name, args, keywords)) is None:
            return function(*args, **keywords)
        self._count += 1
        self._announce(self._count, call)
        try:
            result = function(*args, **keywords)
            self._adapter.synchronize()
        except Exception as error:
            call.raised = error
            self._keep(call)
            raise
        finally:
            self._announce(self._count, None)
        if result is NotImplemented:
            return result
        with contextlib.suppress(Exception):  # NumPy need not accept the call.
            call.result = map_nested(self._on_host, args[0] if call.writes else result)
            answer = self._numpys_answer(call)
            call.differs = _difference(call.result, answer)
            if call.differs and call.site in self._repaired:
                result = self._repair(call, answer, args, result)
        self._keep(call)
        return result

"""Makes one call in a worker: inputs in, the function, results out."""

import array
import inspect
import math
import operator
import re
import sys
import types
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from xcompat.adapters.base import Adapter, Function, Lawful
from xcompat.adapters.survey import Survey, same_bits
from xcompat.authoring import Call
from xcompat.inputs.arrays import Array
from xcompat.inputs.floats import arithmetic_mode
from xcompat.judge.claims import Returns
from xcompat.judge.outcome import Excused, Outcome, Raised, Returned
from xcompat.machine import publishable
from xcompat.runner.protocol import Death

_ABSENT = object()


class Unfit(BaseException):
    """The call just made has left this process unfit for others."""

    def __init__(self, death: Death) -> None:
        self.death = death


def resolve(root: Any, path: str) -> Any:
    """The attribute at a dotted path, or None. An attribute that is None gives True."""
    for name in path.split("."):
        try:
            root = getattr(root, name, _ABSENT)
        except Exception:
            return True  # It exists; its own cases will show what it raises.
        if root is _ABSENT:
            return None
    return True if root is None else root


def raised(error: BaseException) -> Raised:
    try:
        message = str(error)
    except Exception:
        message = "(its message cannot be read)"
    return Raised(tuple(kind.__name__ for kind in type(error).__mro__), publishable(message))


def unchanged(got: Array, sent: Array) -> bool:
    """The same bits, except that a NaN may have another payload."""
    if same_bits(got, sent):
        return True
    if (got.dtype, got.shape) != (sent.dtype, sent.shape) or got.values.dtype.kind not in "fc":
        return False
    a, b = (np.stack([x.wide.real, x.wide.imag]) for x in (got, sent))
    return np.array_equal(a, b, equal_nan=True) and np.array_equal(np.signbit(a), np.signbit(b))


class Executor:
    def __init__(self, adapter: Adapter, survey: Survey) -> None:
        self.adapter, self.survey = adapter, survey
        # Dynamo looks a function's globals up by their module's name.
        module = sys.modules["xcompat_calls"] = types.ModuleType("xcompat_calls")
        self.scope: dict[str, Any] = vars(module)
        self.scope |= {
            "xp": adapter.xp,
            "native": adapter.native,
            "np": np,
            "device": adapter.device,
            "inf": math.inf,
            "nan": math.nan,
            "operator": operator,
            "signature": inspect.signature,
            "array": array.array,
            "overwrite": adapter.overwrite,
        }
        self._functions: dict[tuple[str, ...], Function] = {}
        np.seterr(all="ignore")
        warnings.simplefilter("ignore")
        self._quiet = warnings.filters[0]
        self._state = self._global_state()

    def _global_state(self) -> dict[str, Any]:
        ours = {"NumPy's error mode": np.geterr(), "the floating-point mode": arithmetic_mode()}
        return ours | self.adapter.state()

    def check_fitness(self, outcome: Outcome) -> None:
        if warnings.filters[:1] != [self._quiet]:
            warnings.simplefilter("ignore")
        if isinstance(outcome, Raised) and not self.survey.healthy():
            reason = f"{outcome.types[0]}: {outcome.message} (the device failed from then on)"
            raise Unfit(Death("error", "leaves the device unusable", reason))
        if (state := self._global_state()) != self._state:
            what = " and ".join(key for key in state if state[key] != self._state[key])
            raise Unfit(Death("wrong", "changes global state", f"changes {what}", "state"))

    def function(self, call: Call) -> Function:
        key = (call.source, *call.inputs)
        if key not in self._functions:
            *steps, result = call.source.split("\n")
            lines = "\n    ".join(
                [f"def call({', '.join(call.inputs)}):", *steps, f"return {result}"]
            )
            made: dict[str, Any] = {}
            exec(lines, self.scope, made)
            self._functions[key] = made["call"]
        return self._functions[key]

    def needs_wrapper(self, source: str) -> bool:
        """Whether the call touches anything that array-api-compat adds or replaces."""
        xp, native = self.adapter.xp, self.adapter.native
        paths = re.findall(r"\bxp\.((?:linalg\.|fft\.)?\w+)|\bxp\b", source)
        return native is not None and any(resolve(xp, p) is not resolve(native, p) for p in paths)

    def upload(self, call: Call) -> list[Any]:
        try:
            arguments = [self.adapter.upload(x) for x in call.inputs.values()]
            self.adapter.synchronize()
        except Exception as error:
            raise Lawful(f"the input could not be made: {raised(error).message}") from error
        return arguments

    def transfers(self, call: Call) -> bool:
        """Whether the inputs reach the library intact. If not, the call proves nothing."""
        try:
            pairs = zip(self.upload(call), call.inputs.values(), strict=True)
            return all(unchanged(self.adapter.download(x), sent) for x, sent in pairs)
        except Exception:
            return False

    def outcome(self, action: Callable[[], Outcome]) -> Outcome:
        """Whatever comes of code that enters the library."""
        try:
            return action()
        except Lawful as excuse:
            return Excused(publishable(str(excuse)))
        except Exception as error:
            return raised(error)
        except BaseException as error:
            reason = f"{type(error).__name__}: {raised(error).message}"
            raise Unfit(Death("crash", "exits the process", reason)) from error

    def eagerly(self, call: Call) -> Outcome:
        function = self.function(call)

        def action() -> Outcome:
            arguments = self.upload(call)
            return self.collect(call, arguments, function(*arguments))

        return self.outcome(action)

    def collect(self, call: Call, arguments: list[Any], value: Any) -> Returned:
        adapter = self.adapter
        adapter.synchronize()
        out = Returned(type(value).__name__)
        items = [value]
        if isinstance(value, tuple | list):
            out.container = "tuple" if isinstance(value, tuple) else "list"
            fields = getattr(value, "_fields", None) or getattr(value, "__match_args__", ())
            items, out.fields = list(value), tuple(map(str, fields))
        if all(map(adapter.is_array, items)):
            out.arrays = [adapter.download(item) for item in items]
        if not isinstance(call.expected, Returns):
            out.value = value
        elif out.arrays and (arguments or "device=device" in call.source):
            out.stray_device = next(filter(None, map(adapter.stray_device, items)), "")
            for (name, sent), x in zip(call.inputs.items(), arguments, strict=True):
                if name != call.mutates and not unchanged(adapter.download(x), sent):
                    out.changed = name
        return out

"""Makes one call in a worker: inputs in, the function, results out."""

import array
import bdb
import dis
import inspect
import math
import operator
import sys
import textwrap
import types
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import psutil

from xcompat.adapters.base import Adapter, TransferError
from xcompat.adapters.capabilities import Capabilities
from xcompat.adapters.compilers import Function, Unsupported
from xcompat.adapters.transfers import fetch, send_all
from xcompat.authoring import Call
from xcompat.inputs.arrays import Array
from xcompat.inputs.floats import arithmetic_mode
from xcompat.judge import comparisons
from xcompat.judge.claims import Returns
from xcompat.judge.outcome import Outcome, Raised, Returned, Skipped
from xcompat.machine import publishable
from xcompat.program.model import Program
from xcompat.runner.protocol import WorkerFailure

_SEQUENCES = (tuple, list)
#: A library's compiled kernels add up to gigabytes. It drops them whenever the process has grown so
#: much. The process does not shrink then, but has that memory to use again.
_GROWTH_BYTES = 200 * 2**20
READ_ONLY = Skipped("inapplicable", "an array cannot be changed in place")


class WorkerUnusable(BaseException):
    """The call just made has left this process unusable for others."""

    def __init__(self, failure: WorkerFailure) -> None:
        self.failure = failure


class _Skip(BaseException):
    """Ends a call from inside xcompat's own helpers, past any handler in the library."""

    def __init__(self, skipped: Skipped) -> None:
        self.skipped = skipped


def _raised_by(error: BaseException) -> str:
    """Compiled code has no frame, so the last frame is the culprit only if it ends in ``raise``."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if last and dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS":
        return str(last.tb_frame.f_globals.get("__name__", "")).partition(".")[0]
    return ""


def raised(error: BaseException) -> Raised:
    try:
        message = str(error)
    except Exception:
        message = "(its message cannot be read)"
    types = tuple(kind.__name__ for kind in type(error).__mro__)
    return Raised(types, publishable(message), _raised_by(error))


def unchanged(got: Array, sent: Array) -> bool:
    return got.dtype == sent.dtype and comparisons.unchanged(got.values, sent.values)


def _detached(x: Array) -> Array:
    """A copy, since what an adapter fetches may be the library's own memory."""
    return Array(x.values.copy(), x.dtype)


class Executor:
    """With ``interactive``, Ctrl-C and leaving a debugger end the run, and are blamed on nobody."""

    def __init__(
        self, adapter: Adapter, capabilities: Capabilities, *, interactive: bool = False
    ) -> None:
        self.adapter, self.capabilities = adapter, capabilities
        self.interruptions = (KeyboardInterrupt, bdb.BdbQuit) if interactive else ()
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
            "overwrite": self._overwrite,
        }
        self._functions: dict[tuple[str, ...], Function] = {}
        np.seterr(all="ignore")
        warnings.simplefilter("ignore")
        self._quiet = warnings.filters[0]
        self._state = self._global_state()
        self._process = psutil.Process()
        self._memory = self._process.memory_info().rss

    def limit_memory(self) -> None:
        if (memory := self._process.memory_info().rss) > self._memory + _GROWTH_BYTES:
            self.adapter.release()
            self._memory = memory

    def _overwrite(self, result: Any, *value: Any) -> None:
        for x in result if isinstance(result, tuple | list) else [result]:
            try:
                self.adapter.overwrite(x, *value)
            except Exception as error:
                raise _Skip(READ_ONLY) from error

    def _global_state(self) -> dict[str, Any]:
        return {
            "NumPy's error mode": np.geterr(),
            "the floating-point mode": arithmetic_mode(),
            **self.adapter.state(),
        }

    def check_state(self) -> None:
        if warnings.filters[:1] != [self._quiet]:
            warnings.simplefilter("ignore")
        if (state := self._global_state()) != self._state:
            what = " and ".join(key for key in state if state[key] != self._state[key])
            self._state = state
            failure = WorkerFailure("wrong", "changes global state", f"changes {what}", "state")
            raise WorkerUnusable(failure)

    def _check_device(self, error: BaseException) -> None:
        if not self.capabilities.healthy():
            found = raised(error.__cause__ or error) if isinstance(error, _Skip) else raised(error)
            reason = f"{found.types[0]}: {found.message} (the device failed from then on)"
            raise WorkerUnusable(WorkerFailure("error", "leaves the device unusable", reason))

    def function(self, call: Call) -> Function:
        parameters = (*call.inputs, *call.program.scalars)
        key = (call.source, *parameters)
        if key not in self._functions:
            steps, _, result = call.source.rpartition("\n")
            body = textwrap.indent(f"{steps}\nreturn {result}", "    ")
            made: dict[str, Any] = {}
            exec(f"def call({', '.join(parameters)}):\n{body}", self.scope, made)
            self._functions[key] = made["call"]
        return self._functions[key]

    def forget_functions(self) -> None:
        self._functions.clear()

    def upload(self, program: Program) -> list[Any]:
        try:
            arguments = send_all(self.adapter, list(program.inputs.values()))
            self.adapter.synchronize()
        except Exception as error:
            reason = f"the input could not be made: {raised(error).message}"
            raise _Skip(Skipped("unjudged", reason)) from error
        return [*arguments, *program.scalars.values()]

    def outcome(self, action: Callable[[], Outcome]) -> Outcome:
        """Whatever comes of code that enters the library. After an error the device is checked."""
        try:
            return action()
        except self.interruptions:
            raise
        except (Exception, _Skip) as error:
            self._check_device(error)
            if isinstance(error, _Skip):
                return error.skipped
            if isinstance(error, Unsupported):
                return Skipped("unsupported", publishable(str(error)))
            if isinstance(error, TransferError):
                return Skipped("unjudged", publishable(str(error)))
            return raised(error)
        except BaseException as error:
            reason = f"{type(error).__name__}: {raised(error).message}"
            raise WorkerUnusable(WorkerFailure("crash", "exits the process", reason)) from error

    def eagerly(self, call: Call) -> Outcome:
        function = self.function(call)

        def action() -> Outcome:
            arguments = self.upload(call.program)
            return self.collect(call, arguments, function(*arguments))

        return self.outcome(action)

    def collect(self, call: Call, arguments: list[Any], value: Any) -> Returned:
        """Bring a result to the host, and see whether its inputs are as they were."""
        adapter = self.adapter
        adapter.synchronize()
        out = Returned(type(value).__name__)
        items = [value]
        if isinstance(value, _SEQUENCES):
            out.container = "tuple" if isinstance(value, tuple) else "list"
            items, out.fields = list(value), tuple(map(str, comparisons.field_names(value)))
        if all(map(adapter.is_array, items)):
            out.arrays = [fetch(adapter, item) for item in items]
        elif out.container:
            foreign = next(type(item) for item in items if not adapter.is_array(item))
            out.kind += f" that holds {foreign.__module__.partition('.')[0]}.{foreign.__name__}"
        if not isinstance(call.expected, Returns):
            out.value = value
        elif out.arrays and (arguments or "device=device" in call.source):
            out.stray_device = next(filter(None, map(adapter.stray_device, items)), "")
            for (name, sent), x in zip(call.inputs.items(), arguments, strict=False):
                if name not in call.written:
                    if not unchanged(fetch(adapter, x), sent):
                        out.changed = name
                elif any(rule.subject == name for rule in call.expected.rules):
                    out.after[name] = _detached(fetch(adapter, x))
        if call.fresh and out.arrays and len(items) > max(call.fresh):
            out.arrays = list(map(_detached, out.arrays))
            names = [f"result[{i}]" for i in range(len(items))] if out.container else ["result"]
            arrays = dict(zip([*names, *call.inputs], [*items, *arguments], strict=False))
            out.shared = self._shared([names[i] for i in call.fresh], arrays)
        return out

    def _shared(self, fresh: list[str], arrays: dict[str, Any]) -> tuple[str, str] | None:
        """Write to each fresh array in turn, and see whether another one changes."""
        adapter = self.adapter
        for name in fresh:
            before = {key: _detached(fetch(adapter, x)) for key, x in arrays.items()}
            try:
                adapter.overwrite(arrays[name], int(not before[name].values.any()))
            except Exception:
                continue
            for other, x in arrays.items():
                if other != name and not unchanged(fetch(adapter, x), before[other]):
                    return name, other
        return None

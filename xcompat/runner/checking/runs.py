"""The ways to run one example on a target: plainly, watched, or with some calls repaired.

A worker notes the number of each run before making it, and of each line and call of a watched run.
If that ends the worker, the next one comes to the same number and takes the crash as given.
"""

import contextlib
import functools
import re
import time
import zlib
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from xcompat.adapters.base import Adapter
from xcompat.runner.checking import lines
from xcompat.runner.checking.aliasing import SharedUpdates
from xcompat.runner.checking.arguments import Arguments, has_dtype, require_dtypes
from xcompat.runner.checking.calling import Caller, Observed
from xcompat.runner.checking.comparison import Comparer, Mismatch
from xcompat.runner.checking.examples import Mark
from xcompat.runner.checking.expectation import Expectation
from xcompat.runner.checking.interception import Interception
from xcompat.runner.checking.messages import Line
from xcompat.runner.checking.tracing import Site, Traced, Tracer
from xcompat.runner.checking.watch import Stage, Watch
from xcompat.runner.executor import Executor, WorkerUnusable, raised
from xcompat.runner.protocol import WorkerFailure

#: Seconds for which a function that hangs is watched, to see where.
_GLIMPSE = 1.0
_SIZE = re.compile(r"([\w.]+)\.size\b(?!\()")


@dataclass
class Run:
    """What a run showed. A watched one may have been ``stopped``, or met a ``fatal`` call."""

    last_line: Line
    mismatch: Mismatch | None = None
    observed: Observed | None = None
    error: BaseException | None = None
    calls: list[Traced] = field(default_factory=list)
    #: The first line after which an argument was changed, the first to call NumPy by name, and
    #: the first to take an array's ``size`` for a number where that is a method.
    changed_at: Line | None = None
    numpy_line: Line | None = None
    size_line: Line | None = None
    stopped: bool = False
    fatal: tuple[Traced, WorkerFailure] | None = None


class _Stop(BaseException):
    """Ends a run from inside the user's function, past its own handlers."""


def symptom(error: BaseException) -> str:
    found = raised(error)
    return f"{found.types[0]}: {found.message}".removesuffix(": ")


def _takes_method_for_size(frame: FrameType, line: Line) -> bool:
    for found in _SIZE.finditer(line.source):
        name, *attributes = found[1].split(".")
        value = frame.f_locals.get(name)
        for attribute in attributes:  # A property is not run, since that could change something.
            value = getattr(value, "__dict__", {}).get(attribute)
        if hasattr(value, "dtype") and callable(getattr(value, "size", None)):
            return True
    return False


class _LineWatcher:
    """Follows the lines of the user's code, for what no array call shows."""

    def __init__(
        self,
        run: Run,
        caller: Caller,
        interception: Interception,
        library: str,
        watch: Watch,
        seconds: float,
    ) -> None:
        self._watch = watch
        #: The number under which the line that is running is noted.
        self.stage: int = Stage.DIAGNOSIS
        self._run, self._caller, self._interception = run, caller, interception
        self._library, self._deadline = library, time.monotonic() + seconds
        self._outermost: FrameType | None = None
        self._previous: list[lines.Place] = []
        self._seen: set[lines.Place] = set()

    def _line(self, frame: FrameType) -> Line:
        return lines.innermost(lines.stack_of(frame), self._library) or self._run.last_line

    def _look(self, frame: FrameType, event: str) -> None:
        run, place = self._run, (frame.f_code.co_filename, frame.f_lineno)
        running = frame.f_back if event == "return" and frame.f_back else frame
        text = f"{running.f_code.co_filename}:{running.f_lineno}"
        self.stage = Stage.FIRST_LINE + zlib.crc32(text.encode())
        if self._watch.begin(self.stage) or time.monotonic() > self._deadline:
            run.last_line, run.stopped = self._line(running), True
            raise _Stop
        if event == "return" and frame is self._outermost:
            run.last_line = self._line(frame)
        if self._previous and not run.changed_at and self._caller.changed():
            run.changed_at = lines.innermost(self._previous, self._library)
        self._previous = []
        if event == "line" and place not in self._seen:  # A loop is looked at once.
            self._seen.add(place)
            self._previous = lines.stack_of(frame)
            line = self._line(frame)
            if not run.numpy_line and lines.calls_numpy(line):
                run.numpy_line = line
            if not run.size_line and _takes_method_for_size(frame, line):
                run.size_line = line

    def _trace(self, frame: FrameType, event: str, _: Any) -> Any:
        if not lines.is_users(frame.f_code.co_filename, self._library):
            return None
        self._outermost = self._outermost or frame
        with self._interception.paused():
            self._look(frame, event)
        return self._trace

    @contextlib.contextmanager
    def active(self) -> Iterator[None]:
        with self._interception, lines.following(self._trace):
            yield


class Runs:
    """Raises `NoDtype` if the target cannot take the arguments."""

    def __init__(
        self, executor: Executor, numpy: Adapter, mark: Mark, arguments: Arguments, watch: Watch
    ) -> None:
        self._executor, self._numpy, self._watch = executor, numpy, watch
        self.adapter, self.mark = executor.adapter, mark
        self._given, self._arguments = arguments, require_dtypes(self.adapter, arguments)
        self._library = self.adapter.xp.__name__
        self.array_type = type(executor.capabilities.specimen())
        self.first_line = lines.line_at((mark.file, mark.line))

    def expect(self, expectation: Expectation) -> None:
        has = functools.partial(has_dtype, self.adapter)
        default = self._executor.capabilities.defaults.real
        self.comparer = Comparer(expectation, self.mark.example, has, default)

    def line_of(self, error: BaseException) -> Line:
        return lines.raised_at(error, self._library) or self.first_line

    def _finish(self, run: Run, caller: Caller, **how: Any) -> Run:
        try:
            run.observed = caller.call(**how)
        except _Stop:
            pass
        except BaseException as error:
            run.error, run.mismatch = error, Mismatch("error", "runs", symptom(error))
            run.last_line = self.line_of(error)
            if not self._executor.capabilities.healthy():
                reason = f"{symptom(error)} (the device failed from then on)"
                failure = WorkerFailure("error", "leaves the device unusable", reason)
                raise WorkerUnusable(failure) from error
        else:
            self._watch.rest()
            run.mismatch = self.comparer.mismatch(run.observed)
        return run

    def _caller(self) -> Caller:
        return Caller(self.adapter, self.mark, self._arguments)

    def plain(self) -> Run:
        """Just as a user would call it."""
        run = Run(self.first_line)
        if failure := self._watch.begin(Stage.PLAIN):
            run.mismatch = Mismatch(failure.status, "runs", failure.reason)
            return run
        return self._finish(run, self._caller(), compiled=True)

    def traced(self, repaired: Container[Site]) -> Run:
        """Not compiled, and with NumPy's answers at some sites."""
        self._watch.begin(Stage.DIAGNOSIS)
        tracer = Tracer(self.adapter, self._numpy, repaired)
        within = Interception(self.adapter, tracer, self.array_type)
        return self._finish(Run(self.first_line), self._caller(), within=within)

    def watched(self, *, hangs: bool) -> Run:
        """Not compiled, with its calls and lines recorded."""
        run, caller = Run(self.first_line), self._caller()

        def announce(number: int, call: Traced | None) -> None:
            failure = self._watch.begin(Stage.FIRST_CALL + number if call else watcher.stage)
            if call and failure:
                run.fatal = call, failure
                raise _Stop

        self._watch.begin(Stage.DIAGNOSIS)
        tracer = Tracer(self.adapter, self._numpy, announce=announce)
        run.calls = tracer.calls
        interception = Interception(self.adapter, tracer, self.array_type)
        # It may be the compiler that hangs, so then the function gets the time to finish.
        brief = hangs and not self.adapter.compiler
        seconds = min(_GLIMPSE, self._watch.limit / 2) if brief else self._watch.limit
        watcher = _LineWatcher(run, caller, interception, self._library, self._watch, seconds)
        return self._finish(run, caller, within=watcher.active())

    def _on_numpy(self) -> Caller:
        self._watch.begin(Stage.DIAGNOSIS)
        return Caller(self._numpy, self.mark, self._given.retyped({"bfloat16": "float32"}))

    def shared_update(self) -> Line | None:
        """A line that, on NumPy, changes more than the variable that it names."""
        updates = SharedUpdates()
        with contextlib.suppress(Exception):
            self._on_numpy().call(within=lines.following(updates))
        return updates.first

    def fails_on_numpy(self) -> bool:
        """Whether NumPy, in the same dtype, misses the expected values too."""
        with contextlib.suppress(Exception):
            found = self.comparer.mismatch(self._on_numpy().call())
            return found is not None and found.check in ("value", "equals") and not found.doubt
        return False

"""Finds the line and the cause of a failure: a library's fault, or code that is not portable."""

import contextlib
import re
from collections.abc import Collection
from typing import NamedTuple

from xcompat.authoring import Call
from xcompat.judge.verdict import Violation
from xcompat.operations.record import Unspecified
from xcompat.runner import skips
from xcompat.runner.checking import judging, lines, portability
from xcompat.runner.checking.blame import Blame, cause_of
from xcompat.runner.checking.comparison import Mismatch
from xcompat.runner.checking.messages import Cause, Line
from xcompat.runner.checking.portability import Problem
from xcompat.runner.checking.runs import Run, Runs
from xcompat.runner.checking.tracing import OTHER_VALUES, Site, Traced
from xcompat.runner.executor import raised
from xcompat.scorecard.faults.check import UNDETERMINED
from xcompat.scorecard.faults.symptoms import MISROUNDED, WRONG_ZERO
from xcompat.scorecard.model import Status
from xcompat.standard import names

#: Functions with several right answers: signs of vectors, and the order of values or of ties.
_OPEN_CHOICES = frozenset(
    """argsort empty empty_like linalg.eig linalg.eigh linalg.eigvals linalg.qr linalg.svd
    unique_all unique_counts unique_inverse unique_values""".split()
)
#: Each suspect costs a run, and each call that is compiled alone a compilation.
_MOST_SUSPECTS, _MOST_COMPILED = 12, 30
_ITEM_ASSIGNMENT = re.compile(r"[\w.]+\[.*\] *[-+*/]?= ")
_ENDINGS = {"timeout": "it does not return", "crash": "it ends the process"}


class Excused(NamedTuple):
    """The result differs from NumPy's in a way that is no failure."""

    note: str = ""


def unexplained(status: Status, line: Line) -> Cause:
    return Cause(_ENDINGS.get(status, "it fails, and could not be traced"), line, "", UNDETERMINED)


class _Suspect(NamedTuple):
    """With no ``cause``, the call made a choice that the standard leaves open."""

    site: Site
    cause: Cause | None


class Diagnosis:
    def __init__(self, runs: Runs, blame: Blame) -> None:
        self._runs, self._blame = runs, blame
        self._adapter, self._standard = runs.adapter, blame.standard
        self._capabilities = blame.executor.capabilities

    def _valid(self, traced: Traced) -> Call | Cause:
        """The call as the standard defines it, or else why it is not portable."""
        function, line = traced.site
        try:
            return judging.as_call(traced, self._standard)
        except judging.TooLarge as large:
            return Cause(f"{function} differs from NumPy's", line, "", UNDETERMINED, str(large))
        except Unspecified as why:
            if function not in names.SECTION:
                return cause_of(portability.outside_standard(function), line)
            of_dtype = bool(re.search(r"dtype|promot|int\d|float\d|bool|complex", str(why)))
            return cause_of(portability.undefined(function, str(why), of_dtype=of_dtype), line)

    def _suspect(self, traced: Traced) -> _Suspect:
        function, line = traced.site
        call = self._valid(traced)
        detail = f"{function.lstrip('.')} gives {traced.differs}"
        is_choice = function in _OPEN_CHOICES and traced.differs == OTHER_VALUES
        if isinstance(call, Cause):
            call.detail = detail
            return _Suspect(traced.site, None if is_choice else call)
        if found := judging.violation(traced, call):
            return _Suspect(traced.site, self._blame.library(traced, call, found))
        if is_choice:
            return _Suspect(traced.site, None)
        if not traced.arguments.dtypes and traced.differs != OTHER_VALUES:
            return _Suspect(
                traced.site, cause_of(portability.default_dtype(function), line, detail)
            )
        title = f"the result depends on what the standard leaves open in {function}"
        return _Suspect(traced.site, Cause(title, line, detail=detail))

    def _suspects(self, calls: list[Traced]) -> list[_Suspect]:
        """One for each site: a library's fault if any call there shows one. Those come first."""
        found: dict[Site, _Suspect] = {}
        for traced in calls:
            if traced.differs and not _is_librarys(found.get(traced.site)):
                suspect = self._suspect(traced)
                if traced.site not in found or _is_librarys(suspect):
                    found[traced.site] = suspect
        return sorted(found.values(), key=lambda suspect: not _is_librarys(suspect))

    def _with_repaired(self, suspects: Collection[_Suspect]) -> Mismatch | None:
        return self._runs.traced({suspect.site for suspect in suspects}).mismatch

    def _by_repair(self, run: Run) -> Cause | Excused | None:
        """The suspect without whose repair the function still fails."""
        assert run.mismatch is not None
        doubt, suspects = run.mismatch.doubt, self._suspects(run.calls)

        def fails(repaired: list[_Suspect]) -> bool:
            found = self._with_repaired(repaired)
            return found is not None and (doubt or not found.doubt)

        choices = [suspect for suspect in suspects if suspect.cause is None]
        if choices and not fails(choices):
            site = choices[0].site
            return Excused(
                f"it differs from NumPy's by a free choice of {site.function}, {site.line}"
            )
        others = [suspect for suspect in suspects if suspect.cause][:_MOST_SUSPECTS]
        if others and not fails(suspects):
            needed = (s for s in others if fails([other for other in suspects if other is not s]))
            return next(needed, others[0]).cause
        # There may be a second cause, which hides that the first has been repaired.
        kind = run.mismatch.signature
        changing = (s for s in others if getattr(self._with_repaired([s]), "signature", "") != kind)
        return next((suspect.cause for suspect in changing), None)

    def _known_exception(self, error: BaseException, line: Line) -> Cause | None:
        if problem := portability.from_exception(error):
            return cause_of(problem, line)
        name = portability.absent_name(error, self._adapter.xp.__name__, self._runs.array_type)
        on_array = names.section_of(name.lstrip(".")) == "array_object"
        if name.lstrip(".") in names.SECTION and on_array == name.startswith("."):
            return self._blame.missing(name.lstrip("."), line)
        return cause_of(portability.outside_standard(name), line) if name else None

    def _allowed_refusal(self, traced: Traced, call: Call) -> Problem | None:
        assert traced.raised is not None
        executor, function = self._blame.executor, traced.site.function
        if traced.writes and self._capabilities.immutable:
            return portability.ASSIGNMENT
        if function in names.BUILTIN_OF and self._capabilities.lazy:
            return portability.BRANCH if function == "__bool__" else portability.PYTHON_VALUE
        if skipped := skips.after_raising(executor, call, raised(traced.raised)):
            about_shapes = "shapes" in skipped.reason or "indexing" in skipped.reason
            return portability.DATA_DEPENDENT_SHAPE if about_shapes else Problem(skipped.reason)
        return None

    def _of_exception(self, run: Run, error: BaseException) -> Cause | Excused:
        line = self._runs.line_of(error)
        if known := self._known_exception(error, line):
            return known
        if run.size_line and (run.size_line == line or "method" in str(error)):
            return self._blame.size_is_a_method(run.size_line)
        traced = next((call for call in run.calls if call.raised is error), None)
        call = self._valid(traced) if traced else None
        if traced and isinstance(call, Call):
            if problem := self._allowed_refusal(traced, call):
                return cause_of(problem, line)
            found = judging.violation(traced, call)
            assert found is not None
            return self._blame.library(traced, call, found)
        if self._capabilities.immutable and _ITEM_ASSIGNMENT.match(line.source):
            return cause_of(portability.ASSIGNMENT, line)
        if traced and (limit := self._blame.no_half_kernel(traced)):
            return limit
        earlier = self._by_repair(run)
        if isinstance(earlier, Cause):
            return earlier
        if traced and traced.mixes_in_numpy:
            return cause_of(portability.TO_NUMPY, line)
        if isinstance(call, Cause):
            return call
        if lines.calls_numpy(line) and self._adapter.module != "numpy":
            return cause_of(portability.TO_NUMPY, line)
        if run.size_line:
            return self._blame.size_is_a_method(run.size_line)
        if re.match(r"(raise|assert)\b", line.source):
            return Cause("the code itself raises an exception", line)
        return Cause("an exception outside the standard's functions", line, owner=UNDETERMINED)

    def _of_result(self, run: Run, mismatch: Mismatch) -> Cause | Excused:
        if mismatch.check == "unchanged":
            return cause_of(portability.CHANGED_ARGUMENT, run.changed_at or run.last_line)
        if mismatch.check == "type":
            return cause_of(portability.TO_NUMPY, run.numpy_line or run.last_line)
        if mismatch.check == "device":
            creating = (call.site.line for call in run.calls if call.on_default_device)
            return cause_of(portability.DEVICE, next(creating, run.last_line))
        if found := self._by_repair(run):
            return found
        if run.size_line:
            return self._blame.size_is_a_method(run.size_line)
        if self._capabilities.immutable:
            if " after the call" in mismatch.reason:
                return cause_of(portability.UNCHANGED_ARGUMENT, run.last_line)
            if update := self._runs.shared_update():
                return cause_of(portability.LOST_UPDATE, update)
        if self._runs.fails_on_numpy():
            given = self._runs.mark.example.value is not None
            return cause_of(
                portability.OTHER_VALUE if given else portability.OVERFLOW, run.last_line
            )
        title = "another result than NumPy's, though no call of the standard was found wrong"
        return Cause(title, run.last_line, owner=UNDETERMINED)

    def _of_crash(self, run: Run, status: Status) -> Cause:
        if run.fatal is None:
            return unexplained(status, run.last_line)
        traced, failure = run.fatal
        call = self._valid(traced)
        if isinstance(call, Cause):
            return call
        found = Violation(failure.status, failure.check, failure.cause, failure.reason)
        return self._blame.library(traced, call, found)

    def _of_compiler(self, run: Run, plain: Run) -> Cause:
        """The function is right when it is not compiled."""
        assert plain.mismatch is not None
        line = self._runs.line_of(plain.error) if plain.error else run.last_line
        distinct = {(call.site, *call.arguments.dtypes): call for call in run.calls}
        at_line_first = sorted(distinct.values(), key=lambda call: call.site.line != line)
        for traced in at_line_first[:_MOST_COMPILED]:
            with contextlib.suppress(Unspecified):
                call = judging.as_call(traced, self._standard)
                found = self._blame.fails_alone(call)
                if found and _explains(found, plain.mismatch):
                    return self._blame.library(traced, call, found)
        if plain.mismatch.status == "error":
            return Cause("the compiler refuses code that runs uncompiled", line, owner=UNDETERMINED)
        title = "the compiled function fails, though it is right uncompiled"
        return Cause(title, line, owner=self._adapter.target.family)

    def of_failure(self, plain: Run) -> Cause | Excused:
        """Explain the run that the user would have made."""
        assert plain.mismatch is not None
        if plain.error and (
            known := self._known_exception(plain.error, self._runs.line_of(plain.error))
        ):
            return known
        run = self._runs.watched(hangs=plain.mismatch.status == "timeout")
        if run.fatal or run.stopped:
            ended = plain.mismatch.status in _ENDINGS
            status = plain.mismatch.status
            return self._of_crash(run, status) if ended else unexplained(status, plain.last_line)
        if run.mismatch is None or run.mismatch.doubt:
            if self._adapter.compiler:
                return self._of_compiler(run, plain)
            return Cause("it fails only now and then", run.last_line, owner=UNDETERMINED)
        if run.error:
            return self._of_exception(run, run.error)
        found = self._of_result(run, run.mismatch)
        if isinstance(found, Excused) and plain.mismatch.check != run.mismatch.check:
            return self._of_compiler(run, plain)
        return found

    def of_doubt(self) -> Cause | Excused:
        """Rounding may explain the result, unless a call that is plainly wrong does."""
        run = self._runs.watched(hangs=False)
        found = self._by_repair(run) if run.mismatch else None
        wrong = isinstance(found, Cause) and found.call and found.call.status == "wrong"
        return found if found and wrong else Excused()


def _is_librarys(suspect: _Suspect | None) -> bool:
    return bool(suspect and suspect.cause and suspect.cause.call)


def _explains(found: Violation, mismatch: Mismatch) -> bool:
    """Whether a call's failure is of the kind that the whole function has."""
    if mismatch.check in ("runs", "dtype"):
        return (found.status, found.check) == (mismatch.status, mismatch.check)
    small = found.status == "inaccurate" or found.cause in (WRONG_ZERO, MISROUNDED)
    return found.check != "runs" and (not small or mismatch.status == "inaccurate")

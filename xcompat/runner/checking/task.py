"""Carries out one order of a check, in a worker."""

import contextlib
import functools
import pickle
import traceback
import warnings
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from xcompat.adapters import open_adapter
from xcompat.errors import XcompatError
from xcompat.operations.record import Standard
from xcompat.runner.checking import arguments, lines, loading
from xcompat.runner.checking.arguments import Arguments, Inapplicable, NoDtype
from xcompat.runner.checking.blame import Blame
from xcompat.runner.checking.diagnosis import Diagnosis, Excused, unexplained
from xcompat.runner.checking.examples import Mark
from xcompat.runner.checking.expectation import Expectation, Oracle
from xcompat.runner.checking.messages import NUMPY, Answer, Cause, Trial
from xcompat.runner.checking.runs import Run, Runs, symptom
from xcompat.runner.checking.watch import Stage, Watch
from xcompat.runner.executor import Executor
from xcompat.runner.protocol import Progress, Settings, Task
from xcompat.runner.tasks import Mark as Heartbeat
from xcompat.runner.trying import Trier
from xcompat.standard.dtypes import FLOATING, HALF

#: Seconds to add to the time-out in a compiled mode, unless the adapter says how many.
_COMPILING = 90.0

_open = functools.cache(open_adapter)


class CheckRunner:
    def __init__(self, executor: Executor, settings: Settings, task: Task, mark: Heartbeat) -> None:
        assert task.order is not None
        self._executor, self._settings, self._order = executor, settings, task.order
        adapter = executor.adapter
        allowance = adapter.compile_allowance or (_COMPILING if adapter.compiler else 0)
        self._watch = Watch(mark, task.failures, settings.timeout + allowance)
        self._trier = Trier(executor, task, mark, settings.timeout)
        self._numpy = _open(NUMPY, settings.api_version)

    def _explained(self, what: str, error: BaseException, otherwise: str) -> XcompatError:
        """An error in the user's code, which is no target's."""
        if self._settings.verbose:
            traceback.print_exception(error)
        line = lines.raised_at(error, "numpy")
        where = line and (f"{line.caller}: {what}, in {line}" if line.caller else f"{line}: {what}")
        return XcompatError(f"{where or f'{otherwise}: {what}'}: {symptom(error)}")

    def _load(self) -> loading.Examples:
        file = Path(self._order.file)
        what = "the file cannot be imported"
        if failure := self._watch.begin(Stage.IMPORT):
            raise XcompatError(f"{file.name}: {what}: {failure.reason}")
        try:
            return loading.load(file)
        except XcompatError:
            raise
        except BaseException as error:
            raise self._explained(what, error, file.name) from error

    def _oracle(self, mark: Mark, given: Arguments) -> Expectation:
        return Oracle(self._numpy, mark, given, self._watch).expectation()

    def _expect(self, trial: Trial, mark: Mark, given: Arguments) -> Answer:
        line = lines.line_at((mark.file, mark.line))
        what = f"{trial.function} fails on NumPy, so there is nothing to compare with"
        if failure := self._watch.ended_by(Stage.ANSWER):
            raise XcompatError(f"{line}: {what}: {failure.reason}")
        try:
            return Answer(expected=pickle.dumps(self._oracle(mark, given)))
        except XcompatError as error:
            raise XcompatError(f"{line}: {trial.function}: {error}") from error
        except BaseException as error:
            if trial.converted and self._works_as_given(mark):
                raise Inapplicable(f"it fails on NumPy in this dtype: {symptom(error)}") from error
            raise self._explained(what, error, str(line)) from error

    def _works_as_given(self, mark: Mark) -> bool:
        try:
            Oracle(self._numpy, mark, arguments.given(mark), self._watch)
        except BaseException:
            return False
        return True

    def _diagnosed(self, runs: Runs, plain: Run) -> Cause | Excused:
        """The verdict stands even if its cause cannot be found."""
        mismatch = plain.mismatch
        assert mismatch is not None
        standard = Standard(self._settings.api_version, self._executor.capabilities.defaults)
        diagnosis = Diagnosis(runs, Blame(self._executor, self._trier, standard))
        if not self._watch.ended_by(Stage.DIAGNOSIS):
            try:
                return diagnosis.of_doubt() if mismatch.doubt else diagnosis.of_failure(plain)
            except Exception:
                if self._settings.verbose:
                    traceback.print_exc()
        return Excused() if mismatch.doubt else unexplained(mismatch.status, plain.last_line)

    def _judge(self, mark: Mark, given: Arguments) -> Answer:
        runs = Runs(self._executor, self._numpy, mark, given, self._watch)
        runs.expect(pickle.loads(self._order.expected))
        plain = runs.plain()
        note = "no part of it was compiled" if runs.adapter.compiled_nothing() else ""
        if plain.observed and plain.mismatch and not self._watch.ended_by(Stage.ANSWER):
            # Data that the file draws at random is not the same in the worker that ran NumPy.
            with contextlib.suppress(Exception):
                runs.expect(self._oracle(mark, given))
                plain.mismatch = runs.comparer.mismatch(plain.observed)
        found = self._diagnosed(runs, plain) if plain.mismatch else Excused()
        if isinstance(found, Excused):
            return Answer(reason=found.note or runs.comparer.note() or note)
        assert plain.mismatch is not None
        status, _, reason, _ = plain.mismatch
        return Answer(status=status, signature=plain.mismatch.signature, reason=reason, cause=found)

    def _of_trial(self, trial: Trial, mark: Mark) -> Answer:
        try:
            given = arguments.given(mark)
            if trial.converted:
                rounded = given.leading_dtype in FLOATING
                given = arguments.converted(given, trial.dtype)
                if trial.dtype not in FLOATING and mark.example.value is not None and rounded:
                    raise Inapplicable("the expected value is for another kind of dtype")
            if self._order.stage == "expect":
                return self._expect(trial, mark, given)
            return self._judge(mark, given)
        except Inapplicable as why:
            return Answer(status="skipped", skip="inapplicable", reason=str(why))
        except NoDtype as absent:
            reason = f"the library has no {absent} arrays"
            if str(absent) in HALF:
                return Answer(status="skipped", skip="unsupported", reason=reason)
            # With the same source, all the examples of a file share one fault.
            line = replace(lines.line_at((mark.file, mark.line)), source="@example(...)")
            remedy = "Check another dtype with --dtype."
            cause = Cause(f"no {absent}", line, remedy, self._executor.adapter.target.family)
            return Answer(status="missing", signature="missing", reason=reason, cause=cause)

    def _answer(self) -> Answer:
        examples = self._load()
        self._watch.rest()
        if trial := self._order.trial:
            if (trial.function, trial.topic) not in examples:
                raise XcompatError(f"{trial.function} has other examples each time it is imported")
            return self._of_trial(trial, examples[trial.function, trial.topic])
        dtypes = {key: arguments.given(mark).leading_dtype for key, mark in examples.items()}
        return Answer(trials=[Trial(*key, dtype) for key, dtype in dtypes.items()])

    def run(self) -> Progress:
        # One function's settings are not to decide another's verdict.
        with warnings.catch_warnings(), np.errstate():
            try:
                return Progress(answer=self._answer(), last=True)
            except XcompatError as error:
                return Progress(problems=[str(error)], last=True)

"""Runs one batch of a search in a worker: generate, try, shrink, confirm, describe."""

from collections.abc import Iterator
from functools import partial
from random import Random

from xcompat.adapters.probes import left_out
from xcompat.authoring import Call
from xcompat.fuzzing import edits
from xcompat.fuzzing.features import features
from xcompat.fuzzing.generate import generate
from xcompat.fuzzing.shrinking import Candidate, Failing, Shrinker
from xcompat.fuzzing.trials import Scope, Trial, as_call
from xcompat.judge.verdict import Violation
from xcompat.operations.record import Standard
from xcompat.runner import diagnosis, findings, namespace, skips
from xcompat.runner.executor import Executor
from xcompat.runner.findings import symptom
from xcompat.runner.protocol import Batch, Found, Pattern, Progress, Settings, Task
from xcompat.runner.tasks import Mark
from xcompat.runner.triage import owners
from xcompat.runner.trying import Trier, Verdict
from xcompat.standard import names

#: How often to try for a program that can be judged, and that is unlike the known faults.
_ATTEMPTS = 30
#: So many of the programs that are like a known fault are run, since they may have others too.
_SHARE_OF_KNOWN = 0.1
#: Each crash costs a worker. After so many in a batch, shrinking stops, and then the batch.
_CRASHES_TO_SHRINK, _CRASHES_TO_STOP = 16, 32
#: Under a compiler: how many trials shrink at a time, how many edits each offers in a round, and
#: the most rounds.
_AT_A_TIME, _EDITS, _ROUNDS = 4, 14, 14
_EAGER_ROUNDS = 300


def _scope(executor: Executor, settings: Settings, batch: Batch) -> Scope:
    adapter, capabilities = executor.adapter, executor.capabilities
    functions = tuple(
        name
        for name in names.SECTION
        if names.since(name) <= settings.api_version
        and not left_out(name)
        and not skips.absent_function(executor, name)
    )
    dtypes = tuple(d for d in capabilities.usable if d not in capabilities.inexact)
    return Scope(
        standard=Standard(settings.api_version, capabilities.defaults),
        dtypes=dtypes,
        functions=functions,
        wanted_functions=tuple(f for f in functions if f in batch.functions or not batch.functions),
        wanted_dtypes=tuple(d for d in dtypes if d in batch.dtypes or not batch.dtypes),
        layouts=adapter.layouts,
        mutable=not capabilities.immutable,
        compiled=adapter.compiler is not None,
        takes_numbers=bool(adapter.compiler and adapter.compiler.takes_numbers),
        on_default_device=adapter.on_default_device,
    )


def _alike(failing: Failing, verdict: Verdict) -> Violation | None:
    """The violation that is like that of ``failing``. A wrong value has to stay wrong."""
    old = failing.violation
    for new in verdict or ():
        as_bad = new.status == old.status or failing.call.level != "must"
        if as_bad and symptom(new) == symptom(old):
            return new
    return None


def _to_keep(failing: Failing, candidate: Candidate, verdict: Verdict) -> Violation | None:
    """A call that gives the wrong dtype or shape on its own spoils the program in any way."""
    cut_to_one_call = candidate.trial.program.only_step and not failing.trial.program.only_step
    if verdict and cut_to_one_call and verdict[0].check in ("dtype", "shape"):
        return verdict[0]
    return _alike(failing, verdict)


class SearchRunner:
    def __init__(self, executor: Executor, settings: Settings, task: Task, mark: Mark) -> None:
        assert task.batch is not None
        self._executor, self._batch, self._seed = executor, task.batch, settings.seed
        self._scope = _scope(executor, settings, task.batch)
        self._trier = Trier(executor, task, mark, settings.timeout)
        self._known = list(task.batch.known)
        compiler = executor.adapter.compiler
        self._dynamic = task.batch.dynamic and bool(compiler and compiler.takes_other_arrays)

    def run(self) -> Iterator[Progress]:
        numbers, judged = range(*self._batch.numbers), 0
        # An eager library gets one program at a time, so that each fault steers the very next.
        size = len(numbers) if self._scope.compiled else 1
        for start in range(0, len(numbers), size):
            if self._trier.crashes >= _CRASHES_TO_STOP:
                break
            made = dict(
                enumerate(filter(None, map(self._generated, numbers[start : start + size])))
            )
            verdicts = self._trier.together([call for _, call in made.values()])
            judged += sum(verdict is not None for verdict in verdicts)
            failing = [
                Failing(*made[i], violation)
                for i, verdict in enumerate(verdicts)
                for violation in verdict or ()
            ]
            if self._scope.compiled:
                yield Progress(programs=judged)
            for found in self._investigated(failing):
                yield Progress(found=[found], programs=judged)
        self._executor.forget_functions()
        yield Progress(programs=judged, last=True)

    def _generated(self, number: int) -> tuple[Trial, Call] | None:
        random = Random(f"{self._seed} {number}")
        for _ in range(_ATTEMPTS):
            trial = generate(self._scope, random, dynamic=self._dynamic)
            if trial is None or (self._is_like_known(trial) and random.random() > _SHARE_OF_KNOWN):
                continue
            call = as_call(trial, self._scope)
            if call and self._trier.applies(call) and not self._trier.fails_eagerly(call):
                return trial, call
        return None

    def _is_like_known(self, trial: Trial) -> bool:
        own = features(trial)
        return any(known.features <= own for known in self._known)

    def _is_known(self, failing: Failing) -> bool:
        own = features(failing.trial) | findings.dropped_step(failing)
        kind = symptom(failing.violation)
        return any(known.features <= own and known.kind == kind for known in self._known)

    def _investigated(self, waiting: list[Failing]) -> Iterator[Found]:
        """Shrink several at a time, and drop each as soon as it is seen to be a known fault."""
        active: dict[Shrinker, int] = {}
        most_rounds = _ROUNDS if self._scope.compiled else _EAGER_ROUNDS
        while waiting or active:
            while waiting and len(active) < (_AT_A_TIME if self._scope.compiled else 1):
                failing = waiting.pop(0)
                if not self._is_known(failing) and self._trier.transfers_work(failing.call):
                    active[Shrinker(failing, self._scope)] = 0
            finished = self._one_round(list(active))
            for shrinker in list(active):
                active[shrinker] += 1
                if self._is_known(shrinker.specific):
                    del active[shrinker]
                elif shrinker in finished or active[shrinker] >= most_rounds:
                    del active[shrinker]
                    if found := self._confirmed(shrinker):
                        self._known += found.patterns
                        if self._scope.wants(shrinker.specific.trial.program):
                            yield found

    def _one_round(self, shrinkers: list[Shrinker]) -> list[Shrinker]:
        """Try the next edits of each, and give those that have none left."""
        offered = {}
        for shrinker in shrinkers:
            status = shrinker.best.violation.status
            spent = status == "crash" and self._trier.crashes >= _CRASHES_TO_SHRINK
            # A call that crashes or raises would spoil the graph for all the others in it.
            many = self._scope.compiled and status not in ("crash", "error")
            over = spent or status == "timeout"
            offered[shrinker] = [] if over else shrinker.candidates(_EDITS if many else 1)
        calls = [c.call for own in offered.values() for c in own]
        usable = [c for c in calls if self._trier.applies(c) and not self._trier.fails_eagerly(c)]
        verdicts = dict(zip(map(id, usable), self._trier.together(usable), strict=True))
        for shrinker, own in offered.items():
            shrinker.report(
                [(c, _to_keep(shrinker.best, c, verdicts.get(id(c.call)))) for c in own]
            )
        return [shrinker for shrinker, own in offered.items() if not own]

    def _on_its_own(self, failing: Failing) -> Failing | None:
        """The trial as a reader gets it, if it fails in a graph of its own."""
        trial = failing.trial
        tidy = trial._replace(
            program=edits.renamed(trial.program), earlier=tuple(map(edits.renamed, trial.earlier))
        )
        call = as_call(tidy, self._scope)
        violation = call and _alike(failing, self._trier.alone(call))
        return Failing(tidy, call, violation) if call and violation else None

    def _confirmed(self, shrinker: Shrinker) -> Found | None:
        confirmed = self._on_its_own(shrinker.best)
        if confirmed is None and shrinker.original is not shrinker.best:
            confirmed = self._on_its_own(shrinker.original)
        if confirmed is None:
            return None
        specific, kind = shrinker.specific.trial, symptom(confirmed.violation)
        patterns = [Pattern(kind, features(trial)) for trial in (confirmed.trial, specific)]
        if dropped := findings.dropped_step(confirmed):
            patterns.append(Pattern(kind, dropped))
        wrapped = self._needs_wrapper(confirmed)
        adapter, version = self._executor.adapter, self._scope.standard.version
        owner = self._owner(confirmed)
        fault, result = findings.described(adapter, confirmed, specific, wrapped, owner, version)
        return Found(fault, result, list(dict.fromkeys(patterns)))

    def _owner(self, failing: Failing) -> str:
        adapter = self._executor.adapter
        origin = owners.origin(
            adapter,
            failing.violation,
            attempt=lambda mode: self._trier.alone(failing.call, mode=mode),
            is_alike=lambda found: _alike(failing, found) is not None,
        )
        eagerly = partial(self._trier.alone, mode="eager")
        return owners.owner(adapter, origin.culprit, failing.call, failing.violation, eagerly)

    def _needs_wrapper(self, failing: Failing) -> bool:
        """Whether a reproducer needs array-api-compat, or the library alone does just the same."""
        if not namespace.needs_wrapper(self._executor.adapter, failing.call.source):
            return False
        unwrapped = diagnosis.without_wrapper(failing.call)
        if self._trier.fails_eagerly(unwrapped):
            return True
        return all(v.reason != failing.violation.reason for v in self._trier.alone(unwrapped) or ())

"""Runs one batch of a search in a worker: generate, try, shrink, confirm, describe."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import batched
from random import Random

from xcompat.adapters.probes import left_out
from xcompat.authoring import Call
from xcompat.fuzzing import edits
from xcompat.fuzzing.features import features, formulas, kinds_of_dtype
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
#: Under a compiler, those like a known exception are not, as they would only spoil a graph.
_SHARE_OF_KNOWN = 0.1
#: Each crash costs a worker. After so many in a batch, shrinking stops, and then the batch.
_CRASHES_TO_SHRINK, _CRASHES_TO_STOP = 16, 32
#: Under a compiler: how many trials shrink at a time, and how many edits each offers in a round.
_AT_A_TIME, _EDITS = 4, 14
#: The most rounds: of so many edits, of one edit in a graph of its own, and in eager mode.
_SHARED_ROUNDS, _SINGLE_ROUNDS, _EAGER_ROUNDS = 14, 45, 300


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
    """One call with a wrong dtype or shape, or shared memory, spoils a program in any way."""
    cut_to_one_call = candidate.trial.program.only_step and not failing.trial.program.only_step
    if verdict and cut_to_one_call and verdict[0].check in ("dtype", "shape", "fresh"):
        return verdict[0]
    return _alike(failing, verdict)


@dataclass
class _Shrinking:
    shrinker: Shrinker
    #: Whether its edits are tried many at a time, in one graph with those of other trials.
    shares_graph: bool
    rounds_left: int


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
        for batch in batched(numbers, size):
            if self._trier.crashes >= _CRASHES_TO_STOP:
                break
            made = dict(enumerate(filter(None, map(self._generated, batch))))
            verdicts = self._tried(list(made.values()))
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

    def _tried(self, made: list[tuple[Trial, Call]]) -> list[Verdict]:
        # In a shared graph, any call whose new arguments need new code would bring that for all.
        if self._dynamic or not self._scope.compiled:
            return [self._trier.alone(call) for _, call in made]
        # A compiler that cannot take a kind of dtype in one program may not in others either. They
        # get a graph of their own, where that costs less.
        raising = (known.features for known in self._known if known.kind.startswith("raises "))
        doubted = set(filter(None, map(kinds_of_dtype, raising)))
        lots: dict[bool, list[Call]] = {False: [], True: []}
        for trial, call in made:
            own = kinds_of_dtype(features(trial))
            lots[any(kinds <= own for kinds in doubted)].append(call)
        verdicts: dict[int, Verdict] = {}
        for lot in lots.values():
            verdicts.update(zip(map(id, lot), self._trier.together(lot), strict=True))
        return [verdicts[id(call)] for _, call in made]

    def _generated(self, number: int) -> tuple[Trial, Call] | None:
        random = Random(f"{self._seed} {number}")
        for _ in range(_ATTEMPTS):
            trial = generate(self._scope, random, dynamic=self._dynamic)
            if trial is None or self._is_avoided(trial, random):
                continue
            call = as_call(trial, self._scope)
            if call and self._trier.applies(call) and not self._trier.fails_eagerly(call):
                return trial, call
        return None

    def _is_avoided(self, trial: Trial, random: Random) -> bool:
        own = features(trial) | formulas(trial)
        kinds = {known.kind for known in self._known if known.features <= own}
        if self._scope.compiled and any(kind.startswith("raises ") for kind in kinds):
            return True
        return bool(kinds) and random.random() > _SHARE_OF_KNOWN

    def _is_known(self, failing: Failing) -> bool:
        own = features(failing.trial) | formulas(failing.trial) | findings.dropped_step(failing)
        kind = symptom(failing.violation)
        return any(known.features <= own and known.kind == kind for known in self._known)

    def _investigated(self, waiting: list[Failing]) -> Iterator[Found]:
        """Shrink several at a time, and drop each as soon as it is seen to be a known fault."""
        active: list[_Shrinking] = []
        while waiting or active:
            while waiting and len(active) < (_AT_A_TIME if self._scope.compiled else 1):
                failing = waiting.pop(0)
                if not self._is_known(failing) and self._trier.transfers_work(failing.call):
                    # A call that crashes or raises would spoil a graph for all the others in it.
                    spoils = failing.violation.status in ("crash", "error")
                    active.append(self._shrinking(failing, shares_graph=not spoils))
            self._one_round(active)
            unknown = [own for own in active if not self._is_known(own.shrinker.specific)]
            active = [own for own in unknown if own.rounds_left]
            for own in unknown:
                ended = None if own.rounds_left else self._concluded(own)
                if isinstance(ended, _Shrinking):
                    active.append(ended)
                elif ended:
                    yield ended

    def _concluded(self, shrinking: _Shrinking) -> Found | _Shrinking | None:
        """The new fault that shrinking has ended in, if any, or else the shrinking to do anew."""
        shrinker = shrinking.shrinker
        confirmed = self._on_its_own(shrinker.best)
        if not confirmed and shrinker.original is not shrinker.best:
            confirmed = self._on_its_own(shrinker.original)
            if confirmed and shrinking.shares_graph:  # Others in the graph misled the shrinking.
                return self._shrinking(confirmed, shares_graph=False)
        if not confirmed or self._is_known(shrinker.specific):
            return None
        found = self._described(confirmed, shrinker.specific.trial)
        self._known += found.patterns
        return found if self._scope.wants(shrinker.specific.trial.program) else None

    def _shrinking(self, failing: Failing, *, shares_graph: bool) -> _Shrinking:
        shrinker = Shrinker(failing, self._scope)
        if not self._scope.compiled:
            return _Shrinking(shrinker, False, _EAGER_ROUNDS)
        return _Shrinking(
            shrinker, shares_graph, _SHARED_ROUNDS if shares_graph else _SINGLE_ROUNDS
        )

    def _candidates(self, shrinking: _Shrinking) -> list[Candidate]:
        status = shrinking.shrinker.best.violation.status
        spent = status == "crash" and self._trier.crashes >= _CRASHES_TO_SHRINK
        if spent or status == "timeout":
            return []
        return shrinking.shrinker.candidates(_EDITS if shrinking.shares_graph else 1)

    def _one_round(self, active: list[_Shrinking]) -> None:
        """Try the next edits of each."""
        offered = [(own, self._candidates(own)) for own in active]
        verdicts: dict[int, Verdict] = {}
        shared: list[Call] = []
        for own, candidates in offered:
            for call in (candidate.call for candidate in candidates):
                if not self._trier.applies(call) or self._trier.fails_eagerly(call):
                    continue
                if own.shares_graph:
                    shared.append(call)
                else:
                    verdicts[id(call)] = self._trier.alone(call)
        verdicts.update(zip(map(id, shared), self._trier.together(shared), strict=True))
        for own, candidates in offered:
            best = own.shrinker.best
            own.shrinker.report(
                [(c, _to_keep(best, c, verdicts.get(id(c.call)))) for c in candidates]
            )
            own.rounds_left = own.rounds_left - 1 if candidates else 0

    def _on_its_own(self, failing: Failing) -> Failing | None:
        """The trial as a reader gets it, if it fails in a graph of its own."""
        trial = failing.trial
        tidy = trial._replace(
            program=edits.renamed(trial.program), earlier=tuple(map(edits.renamed, trial.earlier))
        )
        call = as_call(tidy, self._scope)
        violation = call and _alike(failing, self._trier.alone(call))
        return Failing(tidy, call, violation) if call and violation else None

    def _described(self, confirmed: Failing, specific: Trial) -> Found:
        kind = symptom(confirmed.violation)
        patterns = [Pattern(kind, features(trial)) for trial in (confirmed.trial, specific)]
        if dropped := findings.dropped_step(confirmed):
            patterns.append(Pattern(kind, dropped))
        # A formula that a compiler cannot take would spoil a graph in any other function too.
        if confirmed.violation.status == "error" and (needed := formulas(confirmed.trial)):
            patterns.append(Pattern(kind, needed))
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

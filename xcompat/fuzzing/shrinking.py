"""Shrinks failing trials in steps, shapes, values and dtypes.

Under a compiler a graph costs far more than one program in it. So shrinking goes in rounds: all
failing trials offer their next edits, those are tried together, and each trial keeps the best. The
other edits that worked are then tried all at once.
"""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from xcompat.authoring import MEDIUM, Call
from xcompat.fuzzing import edits
from xcompat.fuzzing.features import TRANSPOSING, dtypes_of, features, formulas, function_of
from xcompat.fuzzing.trials import INVALID, Scope, Trial, as_call, results_of, steps_of
from xcompat.inputs.arrays import Layout
from xcompat.judge.verdict import Violation
from xcompat.operations import OPERATIONS
from xcompat.operations.elementwise import ARITY, FUNCTION_OF
from xcompat.program.model import Program, Step

Change = Callable[[Trial], Trial]
#: An edit, under a name by which it is not tried twice.
Edit = tuple[Hashable, Change]

#: A fault is told in the first of these in which it shows.
_DTYPES = """float32 int64 float64 int32 int8 uint8 uint16 complex64 bool int16 uint32 uint64
    complex128 float16 bfloat16""".split()
#: The layout of the view that each of these gives.
_VIEWS: dict[str, Layout] = {
    **dict.fromkeys(TRANSPOSING, "transposed"),
    "__getitem__": "strided",
    "broadcast_to": "broadcast",
    "flip": "reversed",
}
_PAIRS = (("float32", "float64"), ("int32", "int64"), ("int64", "uint8"), ("int32", "uint16"))


class Failing(NamedTuple):
    trial: Trial
    call: Call
    violation: Violation


class Candidate(NamedTuple):
    trial: Trial
    call: Call
    name: Hashable
    change: Change


def _on_program(edit: Callable[..., Program], *args: object, **keywords: object) -> Change:
    """An edit of the steps, which any earlier calls of the compiled function have to share."""

    def change(trial: Trial) -> Trial:
        program = edit(trial.program, *args, **keywords)
        earlier = [
            replace(
                program,
                inputs={name: old.inputs[name] for name in program.inputs},
                scalars={name: old.scalars[name] for name in program.scalars},
            )
            for old in trial.earlier
        ]
        return Trial(program, trial.dynamic, tuple(earlier))

    return change


def _alone_on_views(program: Program, step: Step, scope: Scope, layout: Layout) -> Program:
    """The steps before this one may have done no more than make a view."""
    return edits.laid_out(edits.alone(program, step, scope.standard), layout)


def _of_steps(trial: Trial, scope: Scope) -> Iterator[Edit]:
    program, standard = trial.program, scope.standard
    steps = steps_of(program)
    if trial.dynamic:
        yield "static", lambda t: Trial(edits.with_constants(t.program))
        yield "first call", lambda t: Trial(t.program, dynamic=True)
        yield "second call", lambda t: t._replace(earlier=t.earlier[-1:])
        yield "constants", _on_program(edits.with_constants)
        yield "no formulas", _on_program(edits.without_formulas)
    for step in steps if len(steps) > 1 else ():
        name = step.function, step.result
        yield ("alone", name), _on_program(edits.alone, step, standard)
        yield ("ending", name), _on_program(edits.ending_with, step)
    for layout in dict.fromkeys(_VIEWS.get(step.function) for step in steps[:-1]):
        if layout in scope.layouts:
            yield ("view", layout), _on_program(_alone_on_views, steps[-1], scope, layout)
    for result in results_of(program):
        yield ("result", result), _on_program(edits.without_result, result)
    for step in reversed(steps) if len(steps) > 1 else ():
        name = step.function, step.result
        for operand in range(1 if step.writes else min(len(step.variables()), 2)):
            yield ("bypass", name, operand), _on_program(edits.bypassed, step, operand)
        if not step.writes:
            yield ("input", name), _on_program(edits.as_input, step, standard)


def _of_arguments(failing: Failing) -> Iterator[Edit]:
    program, miss = failing.trial.program, failing.violation.miss
    if failing.call.pointwise and program.inputs:
        for count in (1, MEDIUM):
            position = miss.position if miss else 0
            yield ("element", count), _on_program(edits.one_element, position, count)
    yield "contiguous", _on_program(edits.contiguous)
    for old in edits.lengths(program):
        for new in sorted({2, 4, 16, 256, 4096, old // 2}):
            if 2 <= new < old and (old > 8 or new == 2):
                yield ("length", old, new), _on_program(edits.shortened, old, new)
        for from_end in (False, True) if program.only_step else ():
            change = _on_program(edits.shortened, old, old - old // 2, from_end=from_end)
            yield ("half", old, from_end), change
    shapes = [x.shape for x in program.inputs.values()]
    for index in (0, -1) if program.only_step else (0,):
        yield ("rank", index, *shapes), _on_program(edits.without_leading_axis, index)
    for name in program.inputs:
        yield ("plain", name), _on_program(edits.with_plain_values, name)
    for kept in ("", "nan", "inf"):
        yield ("finite", kept), _on_program(edits.with_finite_values, kept)
    if not failing.call.pointwise:
        yield "signs", _on_program(edits.with_signs)
    for step in steps_of(program):
        if step.form == "reflected":
            yield ("form", step.result), _on_program(edits.in_plain_form, step)
        for keyword in step.keywords.keys() - {"device"}:
            change = _on_program(edits.without_keyword, step, keyword)
            yield ("keyword", step.result, keyword), change


def _plainer_function(step: Step) -> Step:
    """The commonest function that takes the same arguments."""
    arity = ARITY.get(function_of(step))
    if arity == 2:
        return step._replace(function="__add__" if step.function in FUNCTION_OF else "add")
    if arity == 1:
        return step._replace(function="negative")
    reduces = OPERATIONS[step.function].domain is OPERATIONS["max"].domain
    return step._replace(function="max") if reduces else step


def _generalising(trial: Trial, scope: Scope) -> Iterator[Edit]:
    """Edits that leave the size alone, so that one fault comes out the same wherever it is met."""
    program = trial.program
    for step in steps_of(program):
        yield ("function", step.result), _on_program(edits.with_step, step, _plainer_function)
    dtypes = dtypes_of(program)
    for pair in _PAIRS if len(dtypes) == 2 else ():
        for new in (pair, pair[::-1]):
            yield ("dtypes", new), _on_program(edits.retyped, dict(zip(dtypes, new, strict=True)))
    most = 2 if scope.compiled and not program.only_step else len(_DTYPES)
    for old in dtypes:
        for dtype in _DTYPES[: min(_DTYPES.index(old), most)]:
            yield ("dtype", old, dtype), _on_program(edits.retyped, {old: dtype})


def _cost(trial: Trial) -> tuple[int, ...]:
    program = trial.program
    steps, inputs = steps_of(program), program.inputs.values()
    return (
        len(steps),
        trial.dynamic + len(trial.earlier) + len(program.scalars),
        len(results_of(program)),
        len(formulas(trial)),
        sum(x.size + x.ndim for x in inputs),
        sum(len(step.keywords) for step in steps),
        sum(not name.startswith(("dtype", "function")) for name in features(trial)),
        sum(x.dtype != "bool" and bool((np.round(x.wide) != x.wide).any()) for x in inputs),
        sum(bool((np.abs(x.wide) > 100).any()) for x in inputs),
        sum(step.form == "reflected" for step in steps),
        sum(function_of(step) not in ("add", "negative", "max") for step in steps),
        sum(_DTYPES.index(dtype) + 1 for dtype in dtypes_of(program)),
    )


class Shrinker:
    """One failing trial on its way down. Ask for `candidates`, try them, and `report`."""

    def __init__(self, failing: Failing, scope: Scope) -> None:
        self.original = self.best = failing
        #: The smallest trial that still has the original's own functions and dtypes.
        self.specific = failing
        self._scope = scope
        self._in_vain: set[Hashable] = set()
        self._worked: list[Change] = []
        self._generalising = False

    def _all_at_once(self) -> Change:
        def apply(trial: Trial, change: Change) -> Trial:
            try:
                changed = change(trial)
            except INVALID:
                return trial
            simpler = _cost(changed) < _cost(trial) and as_call(changed, self._scope)
            return changed if simpler else trial

        return partial(reduce, apply, self._worked)

    def _valid(self, offered: Iterator[Edit], most: int) -> list[Candidate]:
        found: dict[object, Candidate] = {}
        cost = _cost(self.best.trial)
        for name, change in offered:
            if name in self._in_vain:
                continue
            try:
                with np.errstate(all="ignore"):
                    trial = change(self.best.trial)
            except INVALID:
                continue
            if _cost(trial) < cost and (call := as_call(trial, self._scope)):
                found.setdefault((call.source, _cost(trial)), Candidate(trial, call, name, change))
            if len(found) == most:
                break
        return list(found.values())

    def candidates(self, most: int) -> list[Candidate]:
        """Up to ``most`` simpler trials; none once shrinking is over."""
        trial, found = self.best.trial, []
        if self._worked:
            found = self._valid(iter([(object(), self._all_at_once())]), 1)
        if not self._generalising:
            found += self._valid(_of_steps(trial, self._scope), most)
            if len(found) <= most // 2:
                found += self._valid(_of_arguments(self.best), most - len(found))
            self._generalising = not found
        return found or self._valid(_generalising(trial, self._scope), most)

    def report(self, tried: list[tuple[Candidate, Violation | None]]) -> None:
        """Take in what came of each candidate: a violation like the original's, or None."""
        self._in_vain |= {candidate.name for candidate, violation in tried if not violation}
        failing = sorted(((c, v) for c, v in tried if v), key=lambda pair: _cost(pair[0].trial))
        self._worked = [candidate.change for candidate, _ in failing[1:]]
        if failing:
            best, violation = failing[0]
            self.best = Failing(best.trial, best.call, violation)
            if not self._generalising:
                self.specific = self.best

"""A generated program as a call: all that is demanded of its results and of its arguments."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xcompat.authoring.calls import Call, completed
from xcompat.judge.claims import Returns, exactly, several
from xcompat.operations import intervals
from xcompat.operations.evaluate import Evaluator
from xcompat.operations.record import Standard, Unspecified, require
from xcompat.program.model import Program, Step, Variable
from xcompat.standard.dtypes import FORMATS

#: What a reference raises for arguments that make no valid call.
INVALID = (Unspecified, ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
_TOPIC = "search"


class Scope(NamedTuple):
    """What a search may use on one target."""

    standard: Standard
    dtypes: tuple[str, ...]
    functions: tuple[str, ...]
    #: Each program has to call one of these functions, on one of these dtypes.
    wanted_functions: tuple[str, ...]
    wanted_dtypes: tuple[str, ...]
    layouts: tuple[str, ...] = ()
    mutable: bool = True
    compiled: bool = False
    #: Whether a compiled function can compute with Python numbers that it is passed.
    takes_numbers: bool = False
    on_default_device: bool = True

    def wants(self, program: Program) -> bool:
        return any(step.function in self.wanted_functions for step in steps_of(program))


class Trial(NamedTuple):
    """A program, and how its compiled function is made and used before: see `Call`."""

    program: Program
    dynamic: bool = False
    earlier: tuple[Program, ...] = ()


def steps_of(program: Program) -> list[Step]:
    return [step for step in program.steps if isinstance(step, Step)]


def results_of(program: Program) -> list[str]:
    if program.returns is None:
        return [steps_of(program)[-1].result]
    returned = program.returns if isinstance(program.returns, tuple) else (program.returns,)
    return [variable.name for variable in returned]


def returning(program: Program, names: list[str]) -> Program:
    """The program with these results."""
    returns: Variable | tuple[Variable, ...] | None = tuple(map(Variable, names))
    if len(names) == 1:
        returns = None if names[0] == steps_of(program)[-1].result else Variable(names[0])
    return replace(program, returns=returns, text="")


def followed(program: Program, standard: Standard) -> Evaluator:
    evaluator = Evaluator(program, standard, zeros_open=True)
    for step in steps_of(program):
        evaluator.run(step)
    return evaluator


def _expected_of(evaluator: Evaluator, name: str) -> Returns:
    """Fusion may change a rounding or the sign of a zero, so a record's rules are too strict."""
    interval = evaluator.read(name)
    if interval.is_point:
        return exactly(interval.low.values, interval.low.dtype, signed=False)
    return intervals.expectation(interval)


def _fresh(evaluator: Evaluator, program: Program) -> tuple[int, ...]:
    """The results that can be no view of an input or of another result."""
    names = results_of(program)
    values = [evaluator.values[name] for name in names]
    return tuple(
        i
        for i, own in enumerate(values)
        if own.writable
        and own.memory.isdisjoint(program.inputs)
        and sum(not own.memory.isdisjoint(other.memory) for other in values) == 1
    )


def may_be_rebound(steps: Iterable[Step], scope: Scope) -> set[str]:
    """The variables whose in-place operator need not change the caller's array.

    A compiler has no such freedom, since it has to do what the library does.
    """
    return set() if scope.compiled else {s.result for s in steps if s.form == "in-place"}


def _of_several_steps(program: Program, scope: Scope) -> Call:
    evaluator = followed(program, scope.standard)
    require(evaluator.level != "extra", "the standard does not define it")
    # A compiler has to read the value first. An eager library may leave that to its users.
    require(scope.compiled or not evaluator.assigns_overlap, "the order of the copy is open")
    parts = [_expected_of(evaluator, name) for name in results_of(program)]
    expected = several(parts) if isinstance(program.returns, tuple) else parts[0]
    rules = list(expected.rules)
    changed = set(evaluator.written) - may_be_rebound(steps_of(program), scope)
    for name in sorted(changed) if scope.mutable else ():
        if evaluator.values[name].interval:
            parts.append(_expected_of(evaluator, name))
            rules += [claim._replace(subject=name) for claim in parts[-1].rules]
    level = "should" if any(part.level == "should" for part in parts) else evaluator.level
    return Call(
        topic=_TOPIC,
        program=program,
        expected=expected._replace(rules=tuple(rules), level=level),
        level=level,
        needs=evaluator.needs,
        written=evaluator.written,
        isolated=True,
        fresh=_fresh(evaluator, program) if scope.mutable else (),
    )


def _is_in_range(expected: Returns) -> bool:
    """Whether no inexact result is near overflow, or so small that a library may flush it."""
    specs = [FORMATS[d] for output in expected.outputs for d in output.dtypes if d in FORMATS]
    for claim in expected.rules:
        if claim.tolerance is None:
            continue
        sizes = np.abs(np.where(np.isfinite(claim.want), claim.want, 0))
        # A zero would not pass for these.
        significant = sizes[sizes > claim.tolerance]
        for spec in specs:
            if sizes.max(initial=0) > spec.max / 2 or (significant < 2 * spec.tiny).any():
                return False
    return True


def _of_one_step(program: Program, scope: Scope) -> Call:
    call = completed(Call(_TOPIC, program, isolated=True), scope.standard)
    require(call.level != "extra", "the standard does not define it")
    is_assignment = steps_of(program)[-1].function == "__setitem__"
    require(call.level == "must" or not is_assignment, "the order of the copy is open")
    if isinstance(call.expected, Returns):
        rules = tuple(claim for claim in call.expected.rules if claim.grade.level != "extra")
        call.expected = call.expected._replace(rules=rules)
        require(call.pointwise or _is_in_range(call.expected), "the result is out of range")
        if scope.mutable and not call.expected.container:
            evaluator = followed(program, scope.standard)
            call.fresh = _fresh(evaluator, program)
    return call


def _is_about_one_call(program: Program) -> bool:
    """Whether the last step is the result, and any before it only came first."""
    *earlier, last = steps_of(program)
    apart = not any(step.writes or step.result in last.variables() for step in earlier)
    return apart and not program.returns


def as_call(trial: Trial, scope: Scope) -> Call | None:
    """The call that tries a program; None if the program is not valid, or cannot be judged."""
    program = trial.program
    judge = _of_one_step if _is_about_one_call(program) else _of_several_steps
    try:
        with np.errstate(all="ignore"):
            for earlier in trial.earlier:
                require(followed(earlier, scope.standard).level != "extra", "it is not defined")
            call = judge(program, scope)
    except INVALID:
        return None
    held = [x.dtype for x in program.inputs.values()]
    if isinstance(call.expected, Returns):
        held += [output.dtypes[0] for output in call.expected.outputs if len(output.dtypes) == 1]
    call.dynamic, call.earlier = trial.dynamic, trial.earlier
    return call if set(held) <= set(scope.dtypes) else None

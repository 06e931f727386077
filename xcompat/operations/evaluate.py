"""The reference evaluator: what a program has to return, and which inputs it may change.

Each step is judged by its function's record. Its result feeds later steps as the one right value,
or as an acceptance interval. The evaluator also tracks which arrays may share memory, because the
standard leaves open whether a write is seen through a view.
"""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from xcompat.inputs.arrays import Array, array
from xcompat.inputs.floats import join
from xcompat.judge.claims import Expectation, Need, Returns, copied, several
from xcompat.operations import intervals
from xcompat.operations.intervals import Interval
from xcompat.operations.record import OPERATIONS, Standard, Unspecified, require
from xcompat.program.model import Code, Computed, Program, Step, Variable
from xcompat.scorecard.model import LEVELS, Level
from xcompat.standard import names
from xcompat.standard.dtypes import FLOATING


class Evaluation(NamedTuple):
    """``written`` names the inputs that the program may change. The others must not change."""

    expected: Expectation
    written: frozenset[str]


@dataclass(frozen=True, eq=False)
class Value:
    """What is known of a variable."""

    #: The values that a later step may read from it; None if they are open.
    interval: Interval | None
    #: The buffers that it may be a view of: inputs by name, and results by their step's number.
    memory: frozenset[str | int]
    expected: Expectation | None = None
    #: Whether the sign of its zeros is open.
    zeros_open: bool = False
    #: False if its elements may share memory, or if a library may make it read-only.
    writable: bool = True
    #: For a maximum or minimum: the step that made it, and what that step read.
    extreme_of: "tuple[Step, Value] | None" = None


#: Functions in which the sign of a zero can change more than the sign of another zero.
_SEES_ZERO_SIGN = frozenset("__pow__ __truediv__ __floordiv__ atan2 copysign divide".split()) | {
    *("floor_divide", "pow", "reciprocal", "signbit")
}
_READ_ONLY = frozenset("broadcast_to from_dlpack imag linalg.diagonal".split())


def _only_value(expected: Expectation) -> Array | None:
    if not isinstance(expected, Returns) or not expected.exact or expected.container:
        return None
    first = expected.rules[0]
    want = join(first.want[..., 0], first.want[..., 1]) if first.is_complex else first.want
    return array(want, expected.outputs[0].dtypes[0])


def _has_zeros(x: Array) -> bool:
    return x.dtype in FLOATING and (x.values.dtype.kind == "c" or bool((x.values == 0).any()))


def _fixes_zeros(expected: Expectation) -> bool:
    return isinstance(expected, Returns) and any(r.signed is not False for r in expected.rules)


def _unsigned(expected: Expectation) -> Expectation:
    if not isinstance(expected, Returns):
        return expected
    rules = (claim for claim in expected.rules if "signbit" not in claim.subject)
    return expected._replace(rules=tuple(claim._replace(signed=False) for claim in rules))


def reference(step: Step, values: Mapping[str, Any], standard: Standard) -> Expectation:
    """The record's expectation for one step, given the arrays and numbers that it reads."""
    require(step.function in OPERATIONS, f"xcompat has no record of {step.function}")
    require(names.since(step.function) <= standard.version, f"{step.function} is newer")

    def resolve(leaf: Any) -> Any:
        if isinstance(leaf, Variable):
            return values[leaf.name]
        return leaf.value(values) if isinstance(leaf, Computed) else leaf

    given = step.map(resolve)
    expected = OPERATIONS[step.function].reference(standard, *given.args, **given.keywords)
    if step.form == "in-place" and isinstance(expected, Returns):
        target, [output] = given.args[0], expected.outputs
        kept = (output.dtypes, output.shape) == ((target.dtype,), target.shape)
        require(kept, "an in-place operator has to keep the dtype and the shape")
    return expected


def _copies(step: Step) -> bool:
    return step.keywords.get("copy", step.function == "astype") is True


class Evaluator:
    """Follows a program step by step. A step that raises `Unspecified` leaves it as it was.

    With ``zeros_open``, the sign of a zero that a step has made is never relied on.
    """

    def __init__(self, program: Program, standard: Standard, *, zeros_open: bool = False) -> None:
        self._standard, self._zeros_open = standard, zeros_open
        self._arguments: dict[str, Any] = dict(program.scalars)
        self._steps = 0
        self.values: dict[str, Value] = {}
        self.written: set[str] = set()
        self.level: Level = "must"
        self.needs: Need = ""
        #: Whether a step has assigned to an array from what may be a view of it.
        self.assigns_overlap = False
        for name, x in program.inputs.items():
            others = (k for k, y in program.inputs.items() if y is x.base or y.base is x)
            self.add_input(name, x, frozenset(others))

    def add_input(self, name: str, x: Array, sharers: frozenset[str] = frozenset()) -> None:
        self._arguments[name] = x
        writable = x.layout != "broadcast"
        self.values[name] = Value(Interval(x, x), sharers | {name}, writable=writable)

    def read(self, name: str) -> Interval:
        interval = self.values[name].interval
        if interval is None:
            raise Unspecified(f"the standard leaves the values of {name} open")
        return interval

    def _about_inputs(self, expected: Expectation, step: Step, read: list[str]) -> Expectation:
        """A record's rules call the first argument ``x``. The judge knows only the inputs."""
        if not isinstance(expected, Returns) or not read:
            return expected
        if all(claim.subject == "result" for claim in expected.rules):
            return expected
        known = self.read(read[0]).low is self._arguments.get(read[0])
        rules = [
            claim.renamed("x", read[0])
            for claim in expected.rules
            if known or claim.renamed("x", "").subject == claim.subject
        ]
        return expected._replace(rules=tuple(rules))

    def _apply(self, step: Step, operands: dict[str, Array]) -> Expectation:
        return reference(step, self._arguments | operands, self._standard)

    def _of_exact(self, step: Step, read: dict[str, Interval], *, is_result: bool) -> Value:
        operands = {name: interval.low for name, interval in read.items()}
        expected = self._about_inputs(self._apply(step, operands), step, list(read))
        zeros_open = any(self.values[name].zeros_open for name in read)
        if zeros_open:
            require(step.function not in _SEES_ZERO_SIGN, "the sign of a zero is open")
            expected = _unsigned(expected)
        interval = None
        if not is_result and (only := _only_value(expected)):
            interval = Interval(only, only)
            zeros_open = _has_zeros(only) and (self._zeros_open or not _fixes_zeros(expected))
        elif not is_result:
            with contextlib.suppress(Unspecified):  # That matters only if a later step reads it.
                interval = intervals.hull(step, list(operands.values()), [expected])
        return Value(interval, frozenset(), expected, zeros_open)

    def _of_inexact(self, step: Step, read: dict[str, Interval]) -> Value:
        needs: set[Need] = set()

        def apply(operands: dict[str, Array]) -> Expectation:
            expected = self._apply(step, operands)
            require(expected.level != "extra", "the standard does not define it")
            needs.add(expected.needs)
            return expected

        found = intervals.propagate(step, read, apply)
        if step.function in ("subtract", "__sub__"):
            found = self._narrowed(step, found)
        if found.is_point:
            expected = copied(found.low.values, found.low.dtype)
        else:
            expected = intervals.expectation(found)
        return Value(found, frozenset(), expected._replace(level="should", needs=needs.pop()))

    def _narrowed(self, step: Step, found: Interval) -> Interval:
        """A value that is used twice is the same both times, so ``x - max(x)`` has a zero."""
        if not all(isinstance(arg, Variable) for arg in step.args):
            return found
        left, right = (self.values[arg.name] for arg in step.args)
        if right.extreme_of is None or right.extreme_of[1] is not left or left.interval is None:
            return found
        reduction = right.extreme_of[0]
        axis = reduction.keywords.get("axis")
        if axis is not None and not reduction.keywords.get("keepdims"):
            return found
        return intervals.minus_own_extreme(found, left.interval, axis, reduction.function)

    def _write(self, step: Step, read: list[str], value: Value) -> Value:
        """Whether a write is seen through a view is open, so all possible views become unknown."""
        target = self.values[step.result]
        require(target.writable, "the array may be read-only")
        if any(self.values[name].memory & target.memory for name in read if name != step.result):
            # Users are told to avoid this, though the answer is the same for views and copies.
            self.level = max(self.level, "should", key=LEVELS.index)
            self.assigns_overlap |= step.function == "__setitem__"
        self.written |= {buffer for buffer in target.memory if isinstance(buffer, str)}
        for name, other in self.values.items():
            if other.memory & target.memory:
                self.values[name] = Value(None, other.memory)
        return replace(value, memory=target.memory)

    def _placed(self, step: Step, read: list[str], value: Value) -> Value:
        """A new result, with the memory that it may share."""
        memory = frozenset[str | int]([self._steps])
        # NumPy gives a scalar for a 0-d result, which cannot be changed.
        writable = step.function not in _READ_ONLY and bool(
            value.interval and value.interval.low.ndim
        )
        if OPERATIONS[step.function].view and not _copies(step):
            memory = memory.union(*(self.values[name].memory for name in read))
            writable = writable and all(self.values[name].writable for name in read)
        extreme_of = (step, self.values[read[0]]) if step.function in ("max", "min") else None
        return Value(value.interval, memory, value.expected, value.zeros_open, writable, extreme_of)

    def run(self, step: Step, *, is_result: bool = False) -> None:
        """Judge the next step. If it ``is_result``, no later one can read it."""
        read = {name: self.read(name) for name in step.variables()}
        if step.keywords.get("copy") is False:
            require(read.keys() <= self._arguments.keys(), "the layout of a result is open")
        with np.errstate(all="ignore"):
            if all(interval.is_point for interval in read.values()):
                value = self._of_exact(step, read, is_result=is_result)
            else:
                value = self._of_inexact(step, read)
        assert value.expected is not None
        self._steps += 1
        place = self._write if step.writes else self._placed
        self.values[step.result] = place(step, list(read), value)
        self.level = max(self.level, value.expected.level, key=LEVELS.index)
        self.needs = self.needs or value.expected.needs

    def expected_of(self, name: str) -> Expectation:
        if (expected := self.values[name].expected) is not None:
            return expected
        x = self.read(name).low
        return copied(x.values, x.dtype)


def evaluate(program: Program, standard: Standard) -> Evaluation:
    """What the standard demands of a program. Raises `Unspecified` if it leaves that open."""
    evaluator = Evaluator(program, standard)
    last = ""
    for number, step in enumerate(program.steps, 1):
        if isinstance(step, Code):
            raise Unspecified("only its case can judge hand-written source")
        evaluator.run(step, is_result=number == len(program.steps))
        last = step.result
    if isinstance(program.returns, tuple):
        parts = [evaluator.expected_of(variable.name) for variable in program.returns]
        arrays = [part for part in parts if isinstance(part, Returns) and not part.container]
        require(len(arrays) == len(parts), "each of several results has to be one array")
        expected: Expectation = several(arrays)
    else:
        expected = evaluator.expected_of(program.returns.name if program.returns else last)
    if (expected.level, expected.needs) != (evaluator.level, evaluator.needs):
        expected = expected._replace(level=evaluator.level, needs=evaluator.needs)
    return Evaluation(expected, frozenset(evaluator.written))

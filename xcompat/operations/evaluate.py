"""The reference evaluator: what a program has to return, and which inputs it may change.

Each step is judged by its function's record. A step's result can feed a later one only where the
standard leaves a single right value. It also tracks which arrays may share memory, because the
standard leaves open whether a write is seen through a view.
"""

from typing import Any, NamedTuple

import numpy as np

from xcompat.inputs.arrays import Array, array
from xcompat.inputs.floats import join
from xcompat.judge.claims import Expectation, Need, Returns, copied, several
from xcompat.operations.record import OPERATIONS, Standard, Unspecified, require
from xcompat.program.model import Code, Program, Step, Variable
from xcompat.scorecard.model import LEVELS, Level
from xcompat.standard import names
from xcompat.standard.dtypes import FLOATING


class Evaluation(NamedTuple):
    """``written`` names the inputs that the program may change. The others must not change."""

    expected: Expectation
    written: frozenset[str]


class _Value(NamedTuple):
    """What is known of a variable.

    ``array`` is None unless there is one right value. ``memory`` stands for the buffers that it may
    be a view of: those of inputs by their names, those of results by their step's number.
    ``zeros_open`` says that the sign of its zeros is not fixed.
    """

    array: Array | None
    expected: Expectation | None
    memory: frozenset[str | int]
    zeros_open: bool = False


#: Functions in which the sign of a zero can change more than the sign of another zero.
_SEES_ZERO_SIGN = frozenset("__pow__ __truediv__ __floordiv__ atan2 copysign divide".split()) | {
    *("floor_divide", "pow", "reciprocal", "signbit")
}


def _only_value(expected: Expectation) -> Array | None:
    if not isinstance(expected, Returns) or not expected.exact or expected.container:
        return None
    first = expected.rules[0]
    want = join(first.want[..., 0], first.want[..., 1]) if first.is_complex else first.want
    return array(want, expected.outputs[0].dtypes[0])


def _leaves_zeros_open(expected: Expectation, value: Array | None) -> bool:
    if value is None or value.dtype not in FLOATING or not isinstance(expected, Returns):
        return False
    has_zeros = (value.values.real == 0).any() or value.values.dtype.kind == "c"
    return bool(has_zeros) and all(claim.signed is False for claim in expected.rules)


def _unsigned(expected: Expectation) -> Expectation:
    if not isinstance(expected, Returns):
        return expected
    rules = (claim for claim in expected.rules if "signbit" not in claim.subject)
    return expected._replace(rules=tuple(claim._replace(signed=False) for claim in rules))


def reference(step: Step, values: dict[str, Array], standard: Standard) -> Expectation:
    """The record's expectation for one step, given the arrays that it reads."""
    require(step.function in OPERATIONS, f"xcompat has no record of {step.function}")
    require(names.since(step.function) <= standard.version, f"{step.function} is newer")

    def resolve(leaf: Any) -> Any:
        return values[leaf.name] if isinstance(leaf, Variable) else leaf

    given = step.map(resolve)
    with np.errstate(all="ignore"):
        expected = OPERATIONS[step.function].reference(standard, *given.args, **given.keywords)
    if step.form == "in-place" and isinstance(expected, Returns):
        target, [output] = given.args[0], expected.outputs
        kept = (output.dtypes, output.shape) == ((target.dtype,), target.shape)
        require(kept, "an in-place operator has to keep the dtype and the shape")
    return expected


class _Evaluator:
    def __init__(self, program: Program, standard: Standard) -> None:
        self._inputs, self._standard = program.inputs, standard
        self.values = {
            name: _Value(x, None, self._sharers(name)) for name, x in self._inputs.items()
        }
        self.written: set[str] = set()
        self.level: Level = "must"
        self.needs: Need = ""

    def _sharers(self, name: str) -> frozenset[str | int]:
        x, inputs = self._inputs[name], self._inputs.items()
        return frozenset([name, *(other for other, y in inputs if y is x.base or y.base is x)])

    def _read(self, name: str) -> Array:
        value = self.values[name].array
        if value is None:
            raise Unspecified(f"the standard allows more than one value of {name}")
        return value

    def _about_inputs(self, expected: Expectation, step: Step) -> Expectation:
        """A record's rules call the first argument ``x``. The judge knows only the inputs."""
        if not isinstance(expected, Returns) or not step.variables():
            return expected
        name = step.variables()[0]
        if all(claim.subject == "result" for claim in expected.rules):
            return expected
        known = self.values[name].array is self._inputs.get(name)
        rules = [
            claim.renamed("x", name)
            for claim in expected.rules
            if known or claim.renamed("x", "").subject == claim.subject
        ]
        return expected._replace(rules=tuple(rules))

    def _write(self, name: str) -> None:
        """Whether a write is seen through a view is open, so all possible views become unknown."""
        memory = self.values[name].memory
        self.written |= {buffer for buffer in memory if isinstance(buffer, str)}
        for other, value in self.values.items():
            if other != name and value.memory & memory:
                self.values[other] = _Value(None, None, value.memory)

    def run(self, number: int, step: Step, *, is_result: bool) -> None:
        read = {name: self._read(name) for name in step.variables()}
        expected = self._about_inputs(reference(step, read, self._standard), step)
        zeros_open = any(self.values[name].zeros_open for name in read)
        if zeros_open:
            require(step.function not in _SEES_ZERO_SIGN, "the sign of a zero is open")
            expected = _unsigned(expected)
        self.level = max(self.level, expected.level, key=LEVELS.index)
        self.needs = self.needs or expected.needs
        memory = frozenset[str | int]([number])
        if step.writes:
            memory = self.values[step.result].memory
            if any(self.values[name].memory & memory for name in read if name != step.result):
                # Users are told to avoid this, though the answer is the same for views and copies.
                self.level = max(self.level, "should", key=LEVELS.index)
            self._write(step.result)
        elif OPERATIONS[step.function].view and not _copies(step):
            memory = memory.union(*(self.values[name].memory for name in read))
        value = None if is_result else _only_value(expected)
        zeros_open = zeros_open or _leaves_zeros_open(expected, value)
        self.values[step.result] = _Value(value, expected, memory, zeros_open)

    def expected_of(self, name: str) -> Expectation:
        value = self.values[name]
        if value.expected is not None:
            return value.expected
        x = self._read(name)
        return copied(x.values, x.dtype)


def _copies(step: Step) -> bool:
    return step.keywords.get("copy", step.function == "astype") is True


def evaluate(program: Program, standard: Standard) -> Evaluation:
    """What the standard demands of a program. Raises `Unspecified` if it leaves that open."""
    evaluator = _Evaluator(program, standard)
    last = ""
    for number, step in enumerate(program.steps, 1):
        if isinstance(step, Code):
            raise Unspecified("only its case can judge hand-written source")
        evaluator.run(number, step, is_result=number == len(program.steps))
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

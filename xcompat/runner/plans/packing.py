"""Calls as tables of numbers and names.

The tables cannot hold source. A step is a function of the standard with literal arguments, and is
checked as such when it is read. A formula is named by its number. So nothing from a cache is ever
executed.
"""

import re
from collections.abc import Callable, Hashable
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct

from xcompat.authoring import Call
from xcompat.inputs.arrays import Array, Layout, repeated
from xcompat.inputs.operands import CROSSING_PERIOD
from xcompat.inputs.samples import PERIOD
from xcompat.judge import formulas
from xcompat.judge.claims import Equals, Expectation, Grade, Need, Output, Raises, Returns, Rule
from xcompat.program import render
from xcompat.program.model import DEVICE, Code, DType, Form, Program, Step, Variable
from xcompat.scorecard.model import Level
from xcompat.standard.dtypes import ALL
from xcompat.standard.names import SECTION

_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
Name = Annotated[str, Meta(pattern=rf"\A{_NAME}\Z")]
_NumPyDtype = Literal[
    "|b1", "|i1", "<i2", "<i4", "<i8", "|u1", "<u2", "<u4", "<u8",
    "<f2", "<f4", "<f8", "<c8", "<c16",
]  # fmt: skip
_IS_NAME = re.compile(_NAME).fullmatch
_OVERWRITE = re.compile(rf"overwrite\(({_NAME})(?:, ({_NAME}|[01]))?\)").fullmatch
_EXCEPTIONS = {kind.__name__: kind for kind in (Exception, IndexError, TypeError, ValueError)}
_ALIGNMENT = 16
#: Those of long samples and of crossed special values, also with a last axis for complex parts.
_PERIODS = (2 * PERIOD, 2 * CROSSING_PERIOD)
#: More elements take less time to work out again than to write and read.
_LONGEST = 2**17


class NotData(Exception):
    """A call holds source, or something else that the tables have no place for."""


def _packed(value: Any) -> Any:
    """A literal in the types of MessagePack. Any other type is a list that starts with a tag."""
    kind = type(value)
    if value is None or kind in (bool, float, str) or (kind is int and -(2**63) <= value < 2**64):
        return value
    if kind in (tuple, list):
        return [kind.__name__, *map(_packed, value)]
    if kind in (Variable, DType):
        return [kind.__name__, value.name]
    if kind is slice:
        return ["slice", *map(_packed, (value.start, value.stop, value.step))]
    if kind is complex:
        return ["complex", value.real, value.imag]
    if value is ... or value is DEVICE:
        return ["..." if value is ... else "device"]
    raise NotData


def _unpacked(value: Any) -> Any:
    match value:
        case None | bool() | int() | float() | str():
            return value
        case ["Variable", str(name)] if _IS_NAME(name):
            return Variable(name)
        case ["tuple", *items]:
            return tuple(map(_unpacked, items))
        case ["list", *items]:
            return list(map(_unpacked, items))
        case ["DType", name] if name in ALL:
            return DType(name)
        case ["slice", *ends] if all(end is None or type(end) is int for end in ends):
            return slice(*ends)
        case ["complex", float(real), float(imag)]:
            return complex(real, imag)
        case ["..."]:
            return ...
        case ["device"]:
            return DEVICE
    raise NotData


#: A function, its arguments and keywords, the name of its result, and its form.
_Step = tuple[str, Any, dict[Name, Any], Name, Form]
#: Positions in `Tables.values` for ``want``, ``tolerance``, ``where``, ``also``, ``signed`` and
#: ``unit``; then positions of the subject and the grade, and the rule's two flags.
_Rule = tuple[int, int, int, list[int], int | bool, int, int, int, bool, bool]
#: The fields of a call that are plain data, in the order of `_FIELDS`.
_Fields = tuple[str, Level, str, Need, tuple[Name, ...], bool, bool, str, bool, bool, bool]
_FIELDS = "topic level section needs written eager_only pointwise hard isolated costly evaluated"


class _Returns(Struct, array_like=True, tag=0, gc=False):
    outputs: tuple[Output, ...]
    rules: list[_Rule]
    rest: tuple[Literal["", "tuple", "tuple or list"], tuple[Name, ...], Level, Need, bool]


class _Raises(Struct, array_like=True, tag=1, gc=False):
    types: list[str]
    rest: tuple[bool, Level, Need]


class _Equals(Struct, array_like=True, tag=2, gc=False):
    values: Any
    rest: tuple[Level, Need]


class Tables(Struct, array_like=True):
    """Each row is stored once, and named by its position. -1 stands for none."""

    memory: bytearray = msgspec.field(default_factory=bytearray)
    #: A NumPy dtype, a shape, an offset into ``memory``, and after how many elements they repeat.
    values: list[tuple[_NumPyDtype, list[int], int, int]] = []
    #: Values, a dtype, a layout and a base.
    arrays: list[tuple[int, str, Layout, int]] = []
    #: The steps of a program, and the variable that it returns.
    steps: list[tuple[list[_Step], Any]] = []
    subjects: list[formulas.Reference] = []
    grades: list[Grade] = []
    expectations: list[_Returns | _Raises | _Equals] = []
    fields: list[_Fields] = []
    #: Steps, inputs, an expectation, fields, and the same call alone.
    calls: list[tuple[int, dict[Name, int], int, int, int]] = []


class Packer:
    """Adds calls to its tables. An object that several calls share stays one object."""

    def __init__(self) -> None:
        self.tables = Tables()
        self._rows: dict[Hashable, int] = {}
        self._alive: list[object] = []

    def _row(self, table: list[Any], key: Hashable, make: Callable[[Any], Any], of: Any) -> int:
        if (found := self._rows.get(key)) is None:
            table.append(make(of))
            self._alive.append(of)  # Else another object could get its id.
            found = self._rows[key] = len(table) - 1
        return found

    def _values_row(self, values: Any) -> Any:
        if not isinstance(values, np.ndarray) or values.dtype.kind not in "biufc":
            raise NotData
        memory, data = self.tables.memory, values.tobytes()
        memory += bytes(-len(memory) % _ALIGNMENT)
        count = values.size
        for period in _PERIODS:
            step = period * values.itemsize
            if count > 2 * period and data.startswith(memoryview(data)[step:]):
                count, data = period, data[:step]
        if count > _LONGEST:
            raise NotData
        memory += data
        return values.dtype.str, values.shape, len(memory) - len(data), count

    def _values(self, values: Any) -> int:
        if values is None:
            return -1
        return self._row(self.tables.values, id(values), self._values_row, values)

    def _array_row(self, x: Array) -> Any:
        return self._values(x.values), x.dtype, x.layout, self._array(x.base) if x.base else -1

    def _array(self, x: Array) -> int:
        return self._row(self.tables.arrays, id(x), self._array_row, x)

    def _step(self, step: Step | Code) -> Any:
        if isinstance(step, Code):
            if not (found := _OVERWRITE(step.text)):
                raise NotData
            args = [int(a) if a.isdigit() else Variable(a) for a in filter(None, found.groups())]
            step = Step("overwrite", tuple(args), {})
        elif step.function not in SECTION:
            raise NotData
        keywords = {name: _packed(value) for name, value in step.keywords.items()}
        return step.function, _packed(step.args), keywords, step.result, step.form

    def _steps_row(self, program: Program) -> Any:
        if render.source(Program({}, program.steps, program.returns)) != program.text:
            raise NotData  # It was written by hand.
        return list(map(self._step, program.steps)), _packed(program.returns)

    def _rule(self, rule: Rule) -> Any:
        if not (subject := formulas.reference_to(rule.subject)):
            raise NotData
        values = self._values
        return (
            values(rule.want),
            values(rule.tolerance),
            values(rule.where),
            list(map(values, rule.also)),
            rule.signed if isinstance(rule.signed, bool) else values(rule.signed),
            values(rule.unit),
            self._row(self.tables.subjects, subject, tuple, subject),
            self._row(self.tables.grades, rule.grade, tuple, rule.grade),
            rule.is_complex,
            rule.exhaustive,
        )

    def _expectation_row(self, expected: Expectation | None) -> Any:
        if isinstance(expected, Returns):
            rest = (*expected[2:-1], bool(expected.exact))
            return _Returns(expected.outputs, list(map(self._rule, expected.rules)), rest)
        if isinstance(expected, Raises) and set(expected.types) <= set(_EXCEPTIONS.values()):
            return _Raises([kind.__name__ for kind in expected.types], expected[1:])
        if isinstance(expected, Equals) and expected.subject == "result":
            return _Equals(_packed(expected.values), expected[1:3])
        raise NotData

    def _call_row(self, call: Call) -> Any:
        program, tables = call.program, self.tables
        if call.repeats > 1 or call.fresh or call.dynamic or program.scalars:
            raise NotData
        fields = (
            *(call.topic, call.level, call.section, call.needs, tuple(sorted(call.written))),
            *(call.eager_only, call.pointwise, call.hard, call.isolated, call.costly),
            call.evaluated,
        )
        return (
            self._row(tables.steps, render.source(program), self._steps_row, program),
            {name: self._array(x) for name, x in program.inputs.items()},
            self._row(tables.expectations, id(call.expected), self._expectation_row, call.expected),
            self._row(tables.fields, fields, tuple, fields),
            self.add(call.alone) if call.alone else -1,
        )

    def add(self, call: Call) -> int:
        """The call's position in what `unpack` gives. Raises `NotData`."""
        return self._row(self.tables.calls, id(call), self._call_row, call)


def _step(row: _Step) -> Step | Code:
    function, args, keywords, result, form = row
    keywords = {name: _unpacked(value) for name, value in keywords.items()}
    step = Step(function, _unpacked(args), keywords, result, form)
    if function == "overwrite":
        return Code(render.expression(step._replace(form="bare")))
    if function not in SECTION:
        raise NotData
    return step


def _program(rows: list[_Step], returns: Any) -> Program:
    program = Program({}, tuple(map(_step, rows)), _unpacked(returns))
    render.source(program)
    return program


def _expectation(
    row: _Returns | _Raises | _Equals, values: list[Any], subjects: list[str], grades: list[Grade]
) -> Expectation:
    if isinstance(row, _Raises):
        return Raises(tuple(_EXCEPTIONS[name] for name in row.types), *row.rest)
    if isinstance(row, _Equals):
        return Equals(_unpacked(row.values), *row.rest)
    rules = [
        Rule(
            values[want],
            values[tolerance],
            values[where],
            tuple([values[at] for at in also]) if also else (),
            signed if isinstance(signed, bool) else values[signed],
            subjects[part],
            grades[grade],
            values[unit],
            is_complex,
            every,
        )
        for want, tolerance, where, also, signed, unit, part, grade, is_complex, every in row.rules
    ]
    return Returns(row.outputs, tuple(rules), *row.rest)


def unpack(tables: Tables) -> list[Call]:
    memory = memoryview(tables.memory).toreadonly()
    values: list[Any] = [
        repeated(np.ndarray(count, kind, memory, at), tuple(shape))
        if count in _PERIODS
        else np.ndarray(shape, kind, memory, at)
        for kind, shape, at, count in tables.values
    ]
    values.append(None)
    arrays: list[Array] = []
    for at, dtype, layout, base in tables.arrays:
        arrays.append(Array(values[at], dtype, layout))
        if base >= 0:
            arrays[-1].base = arrays[base]
    programs = [_program(*row) for row in tables.steps]
    subjects = list(map(formulas.referred_to, tables.subjects))
    expectations = [
        _expectation(row, values, subjects, tables.grades) for row in tables.expectations
    ]
    fields: list[dict[str, Any]] = [
        dict(zip(_FIELDS.split(), row, strict=True)) for row in tables.fields
    ]
    calls: list[Call] = []
    for steps, inputs, expected, own, alone in tables.calls:
        program = programs[steps].with_inputs({name: arrays[at] for name, at in inputs.items()})
        calls.append(Call(program=program, expected=expectations[expected], **fields[own]))
        if alone >= 0:
            calls[-1].alone = calls[alone]
    return calls

"""Writes a failing call down as an example, and a violation as a sentence."""

import math
import re

import numpy as np

from xcompat.adapters.base import Adapter
from xcompat.adapters.transfers import shares_memory
from xcompat.authoring import Call
from xcompat.inputs.arrays import Array, Memory, c_strides, repeated
from xcompat.inputs.floats import Values
from xcompat.judge.claims import Returns
from xcompat.judge.verdict import Violation, number
from xcompat.program.model import Program
from xcompat.runner.shrink import picked
from xcompat.scorecard.model import Arguments, Example, Input

#: The periods of long sample data and of tiled data, and of their strided forms.
_PERIODS = (1, 2, 61, 63, 67, 122, 134)
#: A repeating pattern may have this many exceptions.
_MOST_PATCHES = 24


def _tokens(values: Values) -> list[str]:
    return [number(value) for value in values.tolist()]


def _compressed(flat: Values) -> tuple[list[str], dict[int, str]]:
    """A pattern that repeats, and the elements that differ from it."""
    raw = np.ascontiguousarray(flat).view(f"V{flat.itemsize}")
    for period in (p for p in _PERIODS if flat.size > 4 * p):
        for start in (period, 2 * period):  # A patch may lie within either repeat.
            odd = np.flatnonzero(raw != repeated(raw[start : start + period], raw.shape))
            if len(odd) <= min(flat.size // 8, _MOST_PATCHES):
                patches = dict(zip(odd.tolist(), _tokens(flat[odd]), strict=True))
                return _tokens(flat[start : start + period]), patches
    return _tokens(flat), {}


def _input(name: str, x: Array, inputs: dict[str, Array], adapter: Adapter) -> Input:
    """The input as the library got it: in its layout only if the library has that."""
    sharers = {key: y for key, y in inputs.items() if shares_memory(adapter, y)}
    base = next((key for key, y in inputs.items() if y is x.base and name in sharers), "")
    is_view = (
        bool(base) or x.layout in adapter.layouts or any(y.base is x for y in sharers.values())
    )
    memory = x.memory() if is_view else Memory(x.values.reshape(-1), c_strides(x.shape), 0)
    pattern, patches = ([], {}) if base else _compressed(memory.buffer)
    return Input(
        name=name,
        dtype=x.dtype,
        shape=list(x.shape),
        size=memory.buffer.size,
        pattern=pattern,
        patches=patches,
        strides=list(memory.strides) if is_view else None,
        offset=memory.offset,
        base=base,
    )


def _arguments(program: Program, adapter: Adapter) -> Arguments:
    inputs = [_input(name, x, program.inputs, adapter) for name, x in program.inputs.items()]
    return Arguments(inputs, {name: number(value) for name, value in program.scalars.items()})


def example(call: Call, violation: Violation, adapter: Adapter) -> Example:
    given = _arguments(call.program, adapter)
    made = Example(
        source=call.source,
        inputs=given.inputs,
        scalars=given.scalars,
        dynamic=call.dynamic,
        earlier=[_arguments(program, adapter) for program in call.earlier],
        check=violation.check,
        expected=list(violation.expected),
        got="" if violation.check == "runs" else violation.got,
        subject=violation.subject,
    )
    if miss := violation.miss:
        made.index, made.part, made.signed = miss.position, miss.part, miss.signed
        made.tolerance = miss.tolerance if math.isfinite(miss.tolerance) else 0.0
    return made


def arguments_at(call: Call, index: int) -> str:
    """The input behind one element of the result, in words."""
    if not call.pointwise or not isinstance(call.expected, Returns):
        shapes = ", ".join(f"{name}: {x.shape}" for name, x in call.inputs.items())
        line = call.source.replace("\n", "; ")
        return f"{line} with {shapes}" if shapes else line
    one = picked(call, call.expected, np.array(index), keep_layout=False)
    return ", ".join(repr(x.values.item()) for x in one.inputs.values())


def reason(call: Call, violation: Violation) -> str:
    """The violation in words that can stand alone. An exception speaks for itself."""
    if violation.check in ("runs", "state") or violation.status == "missing":
        return violation.reason
    lines = call.source.splitlines()
    line = lines[-1] if violation.check == "equals" else "; ".join(lines[:-1] or lines)
    names_alone = re.fullmatch(r"\(?\w+(, \w+)*\)?", lines[-1])
    if len(lines) > 1 and not names_alone and violation.check != "equals":
        line += f"; {lines[-1]}"
    if len(line) >= 120:
        line = f"{line[:116]} …"
    if violation.miss and call.pointwise:
        line += f" for {arguments_at(call, violation.miss.position)}"
    separator = ": " if violation.check not in ("value", "equals", "raises") else " "
    return f"{line}{separator if violation.subject == 'result' else ': '}{violation.reason}"

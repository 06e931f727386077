"""Smaller calls that may fail the same way, and a failure written down as an example."""

import dataclasses
import math
from collections.abc import Iterator

import numpy as np

from xcompat.authoring import Call
from xcompat.inputs.arrays import Array, array
from xcompat.inputs.floats import Values, round_to
from xcompat.inputs.samples import MEDIUM
from xcompat.judge.claims import Returns
from xcompat.judge.outcome import Returned
from xcompat.judge.verdict import Fault, number
from xcompat.reference import positions
from xcompat.scorecard.model import Example, Input
from xcompat.standard.dtypes import HALF

#: The periods of long sample data, and of its strided form.
_PERIODS = (1, 2, 61, 122)


def _picked(call: Call, expected: Returns, at: Values, keep_layout: bool) -> Call:
    shape = tuple(n or 0 for n in expected.outputs[0].shape)
    inputs = {}
    for name, x in call.inputs.items():
        small = x.pick(positions.broadcast(x.shape, shape).reshape(-1)[at]) if x.shape else x
        inputs[name] = small.laid_out(x.layout) if keep_layout and x.shape else small
    claims = expected.map(lambda rule: rule.pick(at), at.shape)
    return dataclasses.replace(call, inputs=inputs, expected=claims)


def candidates(call: Call, fault: Fault, *, thorough: bool) -> Iterator[Call]:
    """A pointwise call cut down to the element that failed, the shortest first.

    One element alone takes a library's scalar path, so a fault of the vector body needs more
    copies of it, and one that depends on neighbours needs those.
    """
    expected = call.expected
    if not call.pointwise or not isinstance(expected, Returns):
        return
    shape = tuple(n or 0 for n in expected.outputs[0].shape)
    size, index = math.prod(shape), fault.miss.position if fault.miss else 0
    if size <= 1:
        return
    if thorough or not fault.miss:
        yield _picked(call, expected, np.array([index]), False)
    viewed = any(x.layout != "contiguous" for x in call.inputs.values())
    if thorough and viewed:
        yield _picked(call, expected, np.full(2, index), True)
    if size > MEDIUM:
        yield _picked(call, expected, np.full(MEDIUM, index), viewed and not thorough)
    yield _picked(call, expected, np.full(shape, index), True)
    if size > 2 * MEDIUM:
        start = index // 64 * 64
        yield _picked(call, expected, np.arange(start, min(start + 64, size)), True)


def in_float32(call: Call) -> Call:
    """The same call with every 16-bit float widened."""
    source = call.source
    for half in HALF:
        source = source.replace(f"xp.{half}", "xp.float32")
    inputs = {
        name: Array(x.values.astype(np.float32), "float32", x.layout) if x.dtype in HALF else x
        for name, x in call.inputs.items()
    }
    return dataclasses.replace(call, source=source, inputs=inputs)


def cast_back(outcome: Returned, expected: Returns) -> Returned:
    arrays = list(outcome.arrays or ())
    for i, (x, output) in enumerate(zip(arrays, expected.outputs, strict=False)):
        half = next((dtype for dtype in output.dtypes if dtype in HALF), None)
        if half and x.dtype == "float32":
            arrays[i] = array(round_to(x.wide, half), half)
    return dataclasses.replace(outcome, arrays=arrays)


def _tokens(values: Values) -> list[str]:
    return [number(value) for value in values.tolist()]


def _input(name: str, x: Array) -> Input:
    memory = None if x.layout == "contiguous" else x.memory()
    flat = memory.buffer if memory else x.values.reshape(-1)
    made = Input(name, x.dtype, list(x.shape), flat.size, [])
    if memory:
        made.strides, made.offset = list(memory.strides), memory.offset
    raw = np.ascontiguousarray(flat).view(f"V{flat.itemsize}")
    for period in (p for p in _PERIODS if flat.size > 4 * p):
        for start in (period, 2 * period):  # A patch may lie within either repeat.
            odd = np.flatnonzero(raw != np.resize(raw[start : start + period], flat.size))
            if len(odd) <= min(flat.size // 8, 24):
                made.pattern = _tokens(flat[start : start + period])
                made.patches = dict(zip(odd.tolist(), _tokens(flat[odd]), strict=True))
                return made
    made.pattern = _tokens(flat)
    return made


def example(call: Call, fault: Fault, needs_wrapper: bool) -> Example:
    inputs = [_input(name, x) for name, x in call.inputs.items()]
    made = Example(call.source, inputs, fault.check, list(fault.expected), subject=fault.subject)
    made.needs_wrapper = needs_wrapper
    if fault.check != "runs":
        made.got = fault.got
    if miss := fault.miss:
        made.index, made.part, made.signed = miss.position, miss.part, miss.signed
        made.tolerance = miss.tolerance if math.isfinite(miss.tolerance) else 0.0
    return made


def arguments_at(call: Call, index: int) -> str:
    """The input behind one element of the result, in words."""
    if not call.pointwise or not isinstance(call.expected, Returns):
        shapes = ", ".join(f"{name}: {x.shape}" for name, x in call.inputs.items())
        return f"{call.source} with {shapes}" if shapes else call.source
    one = _picked(call, call.expected, np.array(index), False)
    return ", ".join(repr(x.values.item()) for x in one.inputs.values())


def reason(call: Call, fault: Fault) -> str:
    """The fault in words that can stand alone. An exception speaks for itself."""
    if fault.check in ("runs", "state") or fault.status == "missing":
        return fault.reason
    line = call.source.splitlines()[-1 if fault.check == "equals" else 0]
    line = line if len(line) < 80 else f"{line[:76]} …"
    if fault.miss and call.pointwise:
        line += f" for {arguments_at(call, fault.miss.position)}"
    is_verb = fault.reason.startswith(("gives", "raises", "returns"))
    return f"{line} {fault.reason}" if is_verb else f"{line}: {fault.reason}"

"""A case file that makes the call of one failure, so that every later run checks it."""

import textwrap

from xcompat.errors import XcompatError
from xcompat.reports import formatting
from xcompat.reports.repro import safety
from xcompat.reports.repro.script import inputs_source
from xcompat.reports.repro.transfers import hooks_of
from xcompat.scorecard.model import Example, Input, Result, Target

_HEAD = '''\
"""A call that xcompat saw fail. Its expectation comes from xcompat's own reference."""

from math import inf, nan

import numpy as np

from xcompat.authoring import case
'''


def _layout(x: Input) -> str:
    steps = [step for step, n in zip(x.strides or (), x.shape, strict=False) if n > 1]
    if not steps:
        return "contiguous"
    if steps[0] <= 0:
        return "reversed" if steps[0] else "broadcast"
    if steps != sorted(steps, reverse=True):
        return "transposed"
    if steps[-1] > 1:
        return "strided"
    return "offset" if x.offset else "contiguous"


def _argument(x: Input) -> str:
    made = f't.array({x.name}, "{safety.dtype(x.dtype)}")'
    return made if _layout(x) == "contiguous" else f'{made}.laid_out("{_layout(x)}")'


def _source(example: Example) -> str:
    """A case judges results alone, so an argument that came out wrong is returned."""
    names = [x.name for x in example.inputs]
    source = safety.code(example.source, tuple(names))
    if example.check != "value" or example.subject not in names:
        return source
    *steps, last = source.split("\n")
    return (
        "\n".join([*steps, f"unused = {last}"] if "(" in last[1:] else steps)
        + f"\n{example.subject}"
    )


def case_file(result: Result) -> str:
    example = result.example
    if example is None or example.check not in ("runs", "value", "dtype", "shape", "unchanged"):
        raise XcompatError(f"{result.id} has no failing call that a case could judge")
    if example.dynamic or any(x.base or x.dtype == "bfloat16" for x in example.inputs):
        raise XcompatError(
            f"{result.id} needs dynamic shapes, shared memory or bfloat16, which no saved case has"
        )
    try:
        made = inputs_source(example.inputs, hooks_of(Target("numpy:cpu:eager", {})))
        arguments = "".join(f", {x.name}={_argument(x)}" for x in example.inputs)
        lines = [made, f"source = {_source(example)!r}"]
        lines.append(f"yield t.code({result.topic!r}, source{arguments})")
    except safety.Unsafe as error:
        raise XcompatError(
            f"no case for {result.id}, as it could run other code: {error}"
        ) from error
    body = textwrap.indent("\n".join(filter(None, lines)), "    ")
    note = f"# {formatting.printable(f'{result.target}: {result.reason}')}"
    declared = f"@case({result.function!r}, [{result.dtypes!r}])"
    return f"{_HEAD}\n\n{note}\n{declared}\ndef found(t):\n{body}\n"

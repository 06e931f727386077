"""`sort` and `argsort`. The standard leaves the order of NaNs and of signed zeros open."""

import math
from typing import Any

import numpy as np

from xcompat.authoring import Array, Calls, Context, case, exactly, returns, rule
from xcompat.authoring.patterns import HIGH_RANK, along, bad_axis, on, varied
from xcompat.inputs.samples import LONG, MEDIUM, Kind
from xcompat.judge.claims import Grade, Returns
from xcompat.standard import dtypes as dt


@case("sort argsort", dt.REAL)
def sorting(t: Context) -> Calls:
    def expect(x: Array, axis: int = -1, descending: bool = False, stable: bool = True) -> Returns:
        if t.function == "sort":
            values = along(lambda row: sorted(row, reverse=descending), x, axis)
            return exactly(values, x.dtype, signed=False)
        if not stable:
            return in_some_order(t, x, descending)

        def order(row: list[Any]) -> list[int]:
            return sorted(range(len(row)), key=row.__getitem__, reverse=descending)

        return exactly(along(order, x, axis), t.defaults.indexing)

    box = (2, 3, 4)
    yield from varied(
        t,
        expect,
        on("values", (3, 20)),
        on("axes", box, axis=0),
        on("axes", box, axis=-2, descending=True),
        on("unstable", (MEDIUM,), stable=False),
        on("unstable", (MEDIUM,), stable=False, descending=True),
        on("empty", (2, 0)),
        on("empty", (0, 3), descending=True),
        on("axes", (3, 1), stable=True),
        on("high-rank", HIGH_RANK, axis=2),
        on("long", (LONG,)),
        on("long", (LONG,), descending=True),
        kinds=("small", "limits"),
    )
    kinds: tuple[Kind, ...] = ("small", "mixed", "close", "limits")
    for descending in (False, True):
        keywords = {"descending": True} if descending else {}
        for x in (t.sample((3, 20), kind) for kind in kinds[not descending :]):
            topic = "descending" if descending else "values"
            yield t.call(topic, x, **keywords).expect(expect(x, **keywords))
        if t.dtype in dt.REAL_FLOAT:
            x = t.sample((MEDIUM,), "special").patched({0: math.nan, 9: -0.0, 50: -math.nan})
            yield t.call("special", x, **keywords).expect(in_some_order(t, x, descending))
    yield from bad_axis(t)


def in_some_order(t: Context, x: Array, descending: bool) -> Returns:
    """Every element of a vector is there, and apart from the NaNs they are in order."""
    numbers = sorted((v for v in x.values.tolist() if v == v), reverse=descending)
    want = np.array(numbers, x.wide.dtype)
    if t.function == "argsort":
        return returns(
            t.defaults.indexing,
            x.shape,
            rule(np.arange(x.values.size), subject="np.sort(result)"),
            rule(want, subject="x[result][x[result] == x[result]]"),
        )
    negative_zeros = sum(v == 0 and math.copysign(1, v) < 0 for v in numbers)
    return returns(
        x.dtype,
        x.shape,
        rule(want, subject="result[result == result]"),
        rule(
            negative_zeros,
            subject="np.signbit(result[result == 0]).sum()",
            grade=Grade("zero-sign", "extra"),
        ),
    )

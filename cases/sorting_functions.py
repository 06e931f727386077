"""`sort` and `argsort`."""

import math

from xcompat.authoring import (
    HIGH_RANK,
    LONG,
    MEDIUM,
    Calls,
    Context,
    Kind,
    bad_axis,
    case,
    on,
    varied,
)
from xcompat.authoring import dtypes as dt

BOX = (2, 3, 4)


@case("sort argsort", dt.REAL)
def sorting(t: Context) -> Calls:
    yield from varied(
        t,
        on("values", (3, 20)),
        on("axes", BOX, axis=0),
        on("axes", BOX, axis=-2, descending=True),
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
    for kind in kinds[1:]:
        yield t.call("values", t.sample((3, 20), kind))
    for kind in kinds:
        yield t.call("descending", t.sample((3, 20), kind), descending=True)
    if t.dtype in dt.REAL_FLOAT:
        x = t.sample((MEDIUM,), "special").patched({0: math.nan, 9: -0.0, 50: -math.nan})
        yield t.call("special", x)
        yield t.call("special", x, descending=True)
    yield from bad_axis(t)

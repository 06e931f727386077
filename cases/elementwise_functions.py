"""The elementwise functions and their operators: sweeps of values, and the bounds of `clip`."""

import math
from typing import Any

import numpy as np

from xcompat.authoring import LONG, MEDIUM, Calls, Context, Shape, case, names, sweep_cases
from xcompat.authoring import dtypes as dt

for name, section in names.SECTION.items():
    if section == "elementwise_functions" and name != "clip":
        sweep_cases(name)
        if name in names.OPERATORS:
            sweep_cases(names.OPERATORS[name][0])


@case("clip", dt.REAL)
def clip(t: Context) -> Calls:
    x = t.array([*t.sample((40,), "special").values, *t.sample((27,)).values])
    ends = [t.sample((MEDIUM,), "limits", other=i).values for i in (1, 2)]
    least, most = map(t.array, np.sort(ends, axis=0))
    yield t.call("arrays", x, least, most)
    for a, b in t.share([(least, None), (None, most)]):
        yield t.call("arrays", x, min=a, max=b)

    low, high = (2, 20) if t.dtype in dt.INTEGER else (-1.5, 2)
    bounds: list[tuple[Any, Any]] = [(low, high)]
    if t.dtype in dt.INTEGER:
        bottom, top = dt.limits(t.dtype)
        bounds += [(bottom + 1, top - 1), (0, 0)]
    else:
        bounds += [(0, 0.5), (-math.inf, math.inf)]
    if t.dtype in dt.REAL_FLOAT and t.version >= "2024.12":
        bounds += [(math.nan, 1.0), (0.0, math.nan)]
        holes = least.patched({3: math.nan, 66: math.nan}), most.patched({5: math.nan})
        for a, b in (holes, *t.share([(holes[0], None), (None, holes[1])])):
            yield t.call("special", x, min=a, max=b)
    bounds += t.share([(low, None), (None, high), (None, None), (0, None), (None, 0)])
    for a, b in bounds:
        yield t.call("scalars", x, min=a, max=b)

    shapes: list[tuple[Shape, Shape]] = [((), ()), ((0, 3), (3,)), ((3, 1), (2, 1, 4))]
    for shape, other in t.share([*shapes, ((LONG,), ()), ((2, 1, 3, 1, 2), (2,))]):
        yield t.call("shapes", t.sample(shape), min=t.sample(other, other=1))
    for view in t.views(t.sample((3, 4))):
        yield t.call("layouts", view, low, high)

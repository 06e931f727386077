"""`clip`, the one elementwise function of three operands."""

import math
from typing import Any

import numpy as np

from xcompat.authoring import Array, Calls, Context, Shape, case, exactly
from xcompat.inputs.samples import LONG, MEDIUM
from xcompat.judge.claims import Returns
from xcompat.reference import positions
from xcompat.standard import dtypes as dt


def clamp(value: Any, low: Any, high: Any) -> Any:
    if value != value or low != low or high != high:
        return math.nan
    value = value if high is None else min(value, high)
    return value if low is None else max(value, low)


def clipped(x: Array, low: Any, high: Any) -> Returns:
    shape = positions.broadcast_shapes(*(a.shape for a in (x, low, high) if isinstance(a, Array)))
    columns = [
        a.pick(positions.broadcast(a.shape, shape)).values.ravel().tolist()
        if isinstance(a, Array)
        else [a] * math.prod(shape)
        for a in (x, low, high)
    ]
    want = np.array(list(map(clamp, *columns)), x.wide.dtype).reshape(shape)
    return exactly(want, x.dtype, signed=False)


@case("clip", dt.REAL)
def clip(t: Context) -> Calls:
    a: Any
    b: Any
    x = t.array([*t.sample((40,), "special").values, *t.sample((27,)).values])
    whole = t.dtype in dt.INTEGER
    low, high = (2, 20) if whole else (-1.5, 2)
    ends = (v.values for v in (t.sample((MEDIUM,), "limits", other=i) for i in (1, 2)))
    least, most = map(t.array, np.sort(list(ends), axis=0))
    yield t.call("arrays", x, least, most).expect(clipped(x, least, most), pointwise=True)
    for a, b in t.share([(least, None), (None, most)]):
        yield t.call("arrays", x, min=a, max=b).expect(clipped(x, a, b), pointwise=True)
    bounds: list[tuple[Any, Any]] = [(low, high)]
    if whole:
        bottom, top = dt.limits(t.dtype)
        bounds += [(bottom + 1, top - 1), (0, 0)]
    else:
        bounds += [(0, 0.5), (-math.inf, math.inf)]
        if t.version >= "2024.12":
            bounds += [(math.nan, 1.0), (0.0, math.nan)]
            holes = least.patched({3: math.nan, 66: math.nan}), most.patched({5: math.nan})
            for a, b in (holes, *t.share([(holes[0], None), (None, holes[1])])):
                yield t.call("special", x, min=a, max=b).expect(clipped(x, a, b), pointwise=True)
    bounds += t.share([(low, None), (None, high), (None, None), (0, None), (None, 0)])
    for a, b in bounds:
        yield t.call("scalars", x, min=a, max=b).expect(clipped(x, a, b), pointwise=True)
    shapes: list[tuple[Shape, Shape]] = [((), ()), ((0, 3), (3,)), ((3, 1), (2, 1, 4))]
    for shape, other in t.share([*shapes, ((LONG,), ()), ((2, 1, 3, 1, 2), (2,))]):
        x, bound = t.sample(shape), t.sample(other, other=1)
        yield t.call("shapes", x, min=bound).expect(clipped(x, bound, None))
    for x in t.views(t.sample((3, 4))):
        yield t.call("layouts", x, low, high).expect(clipped(x, low, high))

"""The array's attributes, its conversions to Python numbers, and its other methods."""

import math
from typing import Any

from xcompat.authoring import (
    DEVICE,
    HIGH_RANK,
    Calls,
    Context,
    Shape,
    barely_true,
    case,
    copies,
    equals,
    raises,
)
from xcompat.authoring import dtypes as dt

SHAPES: list[Shape] = [(2, 3), (), (0,), (1,), (2, 0, 3), HIGH_RANK]


@case("dtype device ndim shape size", dt.ALL)
def attributes(t: Context) -> Calls:
    for shape in SHAPES:
        yield t.call("values", t.sample(shape))
    for view in t.views(t.sample(SHAPES[0])):
        yield t.call("layouts", view)


@case("dtype", dt.pairs(dt.ALL))
def dtypes_differ(t: Context) -> Calls:
    source = f"bool(x.dtype == xp.{t.dtypes[1]})"
    yield t.code("distinct", source, x=t.array([1])).expect(equals(False), section="data_types")


@case("T mT", dt.ALL)
def transposes(t: Context) -> Calls:
    shapes: list[Shape] = [(3, 3), (0, 2), (1, 4)]
    if t.function == "mT":
        shapes += [(2, 3, 4), (0, 2, 3), (2, 3, 2, 4), HIGH_RANK]
    for shape in ((3, 5), *t.share(shapes)):
        yield t.call("values", t.sample(shape, "special"))
    for view in t.views(t.sample((3, 5), "special")):
        yield t.call("layouts", view)
    if t.leads:
        for shape in [(3,), (2, 3, 4)] if t.function == "T" else [(3,)]:
            yield t.call("not-a-matrix", t.sample(shape)).expect(raises(), level="should")


@case("__bool__ __complex__", dt.ALL)
@case("__float__ __int__", dt.BOOL + dt.REAL)
@case("__index__", dt.INTEGER)
def conversions(t: Context) -> Calls:
    numbers = [0, 1, *barely_true(t.dtype), *t.sample((4,), "limits").values.tolist()]
    if t.dtype in dt.FLOATING:
        numbers += [-0.0, 2.5, -2.75, 0.1, math.inf]
    for number in numbers:
        refused = t.function == "__int__" and not math.isfinite(number)
        yield t.call("not-finite" if refused else "values", t.array(number))


@case("__float__ __int__", dt.COMPLEX)
@case("__index__", dt.FLOATING)
def refused_conversions(t: Context) -> Calls:
    yield t.call("type-error", t.array(1))


@case("to_device", dt.ALL)
def to_device(t: Context) -> Calls:
    arrays = [t.sample(shape, "special") for shape in ((3, 5), *t.share(SHAPES[1:3]))]
    for x in (*arrays, *t.views(arrays[0])):
        yield t.call("values", x, DEVICE)
        if t.leads:
            yield t.call("values", x, DEVICE, stream=None)


@case("__array_namespace__", ["float32", "int32"])
def array_namespace(t: Context) -> Calls:
    x = t.array([1])
    yield t.call("namespace", x)
    yield t.call("namespace", x, api_version=None)
    yield t.call("unknown-version", x, api_version="1999.01").expect(raises(), level="should")


@case("__dlpack__", [dtype for dtype in dt.ALL if dtype != "bfloat16"])
def dlpack(t: Context) -> Calls:
    x = t.sample((2, 3), "limits")
    variants: list[dict[str, Any]] = [{}, {"stream": None}]
    if t.has("copy") and t.leads:
        variants += [
            {"max_version": (1, 0)},
            {"max_version": (1, 0), "copy": True},
            {"copy": False},
            {"max_version": (1, 0), "dl_device": (1, 0)},
        ]
    for keywords in variants:
        yield t.call("capsule", x, **keywords)
    # NumPy, the consumer here, passes the keywords that came with version 2023.12.
    if t.target.on_cpu and t.has("copy"):
        if t.leads:
            yield copies(t, "np.from_dlpack(x, copy=True)", True, host=True, needs="export")
        for view in (x, *(v for v in t.views(x) if v.layout != "broadcast")):
            call = t.code("values", "np.from_dlpack(x).tolist()", x=view)
            yield call.expect(equals(x.values.tolist()), needs="export")


@case("__dlpack_device__", ["float32", "int32"])
def dlpack_device(t: Context) -> Calls:
    x = t.array([1])
    kinds = [1] if t.target.on_cpu else [1, 2, 3, 4, 7, 8, 9, 10, 13, 14]
    yield t.code("values", "int(x.__dlpack_device__()[0])", x=x).expect(equals(*kinds))
    yield t.code("values", "isinstance(x.__dlpack_device__(), tuple)", x=x).expect(equals(True))
    yield t.code("values", "int(x.__dlpack_device__()[1]) >= 0", x=x).expect(equals(True))

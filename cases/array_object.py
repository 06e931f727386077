"""The array's attributes, its conversions to Python numbers, and its other methods."""

import math
from typing import Any

from xcompat.authoring import Calls, Context, Shape, case, equals, exactly, raises
from xcompat.authoring.patterns import HIGH_RANK, copies, gathered
from xcompat.inputs.operands import barely_true
from xcompat.reference import positions
from xcompat.standard import dtypes as dt

SHAPES: list[Shape] = [(2, 3), (), (0,), (1,), (2, 0, 3), HIGH_RANK]


@case("dtype device ndim shape size", dt.ALL)
def attributes(t: Context) -> Calls:
    arrays = [t.sample(shape) for shape in SHAPES]
    for x in (*arrays, *t.views(arrays[0])):
        source, value = {
            "dtype": (f"bool(x.dtype == xp.{t.dtype}) and not x.dtype != xp.{t.dtype}", True),
            "device": ("bool(x.device == device) and not x.device != device", True),
            "ndim": ("x.ndim", len(x.shape)),
            "shape": ("tuple(x.shape)", x.shape),
            "size": ("x.size", math.prod(x.shape)),
        }[t.function]
        topic = "values" if x.layout == "contiguous" else "layouts"
        yield t.code(topic, source, x=x).expect(equals(value))


@case("dtype", dt.pairs(dt.ALL))
def dtypes_differ(t: Context) -> Calls:
    source = f"bool(x.dtype == xp.{t.dtypes[1]})"
    yield t.code("distinct", source, x=t.array([1])).expect(equals(False), section="data_types")


@case("T mT", dt.ALL)
def transposes(t: Context) -> Calls:
    shapes: list[Shape] = [(3, 3), (0, 2), (1, 4)]
    shapes += [(2, 3, 4), (0, 2, 3), (2, 3, 2, 4), HIGH_RANK] if t.function == "mT" else []
    arrays = [t.sample(shape, "special") for shape in ((3, 5), *t.share(shapes))]
    for x in (*arrays, *t.views(arrays[0])):
        call = t.code("values" if x.layout == "contiguous" else "layouts", f"x.{t.function}", x=x)
        yield call.expect(gathered(x, positions.transpose(x.shape)))
    if t.leads:
        for shape in [(3,), (2, 3, 4)] if t.function == "T" else [(3,)]:
            call = t.code("not-a-matrix", f"x.{t.function}", x=t.sample(shape))
            yield call.expect(raises(), level="should")


CONVERSIONS: dict[str, tuple[str, Any]] = {
    "__bool__": ("bool", bool),
    "__complex__": ("complex", complex),
    "__float__": ("float", float),
    "__index__": ("operator.index", int),
    "__int__": ("int", int),
}


@case(CONVERSIONS, dt.ALL)
def conversions(t: Context) -> Calls:
    name, convert = CONVERSIONS[t.function]
    source = f"{name}(x)"
    if t.dtype in {"__index__": dt.FLOATING, "__float__": dt.COMPLEX, "__int__": dt.COMPLEX}.get(
        t.function, ()
    ):
        yield t.code("type-error", source, x=t.array(1)).expect(
            raises(TypeError), needs="eager values"
        )
        return
    if t.function == "__index__" and t.dtype == "bool":
        return
    numbers = [0, 1, *barely_true(t.dtype), *t.sample((4,), "limits").values.tolist()]
    numbers += [-0.0, 2.5, -2.75, 0.1, math.inf] if t.dtype in dt.FLOATING else []
    for x in map(t.array, numbers):
        value = x.values.item()
        if convert is int and not math.isfinite(value):
            error = ValueError if math.isnan(value) else OverflowError
            yield t.code("not-finite", source, x=x).expect(raises(error), needs="eager values")
            continue
        allowed = [convert(value)]
        if convert is complex and value != value and t.dtype in dt.REAL_FLOAT:
            # The standard writes NaN + NaN j, which Python's own complex(nan) contradicts.
            allowed.append(complex(math.nan, math.nan))
        yield t.code("values", source, x=x).expect(equals(*allowed), needs="eager values")


@case("to_device", dt.ALL)
def to_device(t: Context) -> Calls:
    arrays = [t.sample(shape, "special") for shape in ((3, 5), *t.share(SHAPES[1:3]))]
    for x in (*arrays, *t.views(arrays[0])):
        for keyword in ("", ", stream=None")[: 1 + t.leads]:
            call = t.code("values", f"x.to_device(device{keyword})", x=x)
            yield call.expect(exactly(x.values, t.dtype), eager_only=True)


@case("__array_namespace__", ["float32", "int32"])
def array_namespace(t: Context) -> Calls:
    x = t.array([1])
    for keyword in ("", "api_version=None"):
        source = f"callable(x.__array_namespace__({keyword}).asarray)"
        yield t.code("namespace", source, x=x).expect(equals(True))
    call = t.code("unknown-version", "x.__array_namespace__(api_version='1999.01')", x=x)
    yield call.expect(raises(), level="should")


@case("__dlpack__", [dtype for dtype in dt.ALL if dtype != "bfloat16"])
def dlpack(t: Context) -> Calls:
    x = t.sample((2, 3), "limits")
    keywords = ["", "stream=None"]
    if t.has("copy") and t.leads:
        keywords += ["max_version=(1, 0)", "max_version=(1, 0), copy=True", "copy=False"]
        keywords += ["max_version=(1, 0), dl_device=(1, 0)"]
    for keyword in keywords:
        call = t.code("capsule", f"type(x.__dlpack__({keyword})).__name__", x=x)
        yield call.expect(equals("PyCapsule"), needs="export")
    # NumPy, the consumer here, passes the keywords that came with version 2023.12.
    if t.target.on_cpu and t.has("copy"):
        if t.leads:
            yield copies(t, "np.from_dlpack(x, copy=True)", True, host=True)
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

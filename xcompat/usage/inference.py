"""What the standard's functions and operators return, as far as advice needs to know."""

import math
from functools import cache, reduce
from itertools import takewhile

from xcompat.standard import dtypes as dt
from xcompat.standard import names
from xcompat.usage.arguments import DEFAULT_INTEGER
from xcompat.usage.guards import Backends
from xcompat.usage.values import (
    HOST,
    NOTHING,
    Array,
    Constant,
    Dtype,
    Imported,
    Items,
    Value,
    arrays_in,
    is_host,
    literal,
    many,
)

CONSTANTS = {
    **{name: literal(getattr(math, name)) for name in ("e", "inf", "nan", "pi")},
    "newaxis": NOTHING,
}
_BOOLEAN = frozenset(
    "all any equal greater greater_equal isfinite isin isinf isnan less less_equal logical_and "
    "logical_not logical_or logical_xor not_equal signbit "
    "__eq__ __ge__ __gt__ __le__ __lt__ __ne__".split()
)
_INDICES = frozenset("argmax argmin argsort count_nonzero searchsorted linalg.matrix_rank".split())
_NO_ARRAY = frozenset("broadcast_shapes can_cast finfo iinfo isdtype".split())
_SEVERAL = frozenset(
    "broadcast_arrays meshgrid unstack linalg.eig linalg.eigh linalg.qr linalg.slogdet "
    "linalg.svd".split()
)
_BITWISE = frozenset("__and__ __or__ __xor__ bitwise_and bitwise_or bitwise_xor".split())
_KEEP_DTYPE = frozenset(
    "__invert__ bitwise_invert asarray astype broadcast_to concat empty_like expand_dims flip "
    "full_like moveaxis ones_like permute_dims repeat reshape roll sort squeeze stack take "
    "take_along_axis tile unique_values zeros_like".split()
)
_REAL_PART = frozenset("__abs__ abs imag real".split())
_FROM_SHAPE = frozenset("empty full ones zeros".split())
#: Parameters that fix the shape of the result, so that an array there has to give up its value.
SIZES = frozenset("shape n_rows n_cols num repetitions axis n".split())


@cache
def parameters(function: str) -> tuple[str, ...]:
    """The names of a function's parameters, in order."""
    listed = names.parameters(function, names.LATEST) or ()
    return tuple(name.lstrip("*") for name in listed if name not in ("/", "*"))


def misuse(function: str, count: int, keywords: list[str]) -> str:
    """The argument that the standard's signature has no place for, as in "out="; "" if none."""
    listed = names.parameters(function, names.LATEST) or []
    for keyword in keywords:
        if keyword not in listed:
            return f"{keyword}="
    by_position = [name for name in takewhile(lambda name: name != "*", listed) if name != "/"]
    if count > len(by_position) and not any(name.startswith("*") for name in by_position):
        return f"{count} positional arguments"
    return ""


def _dtype_of_constants(value: Value) -> str | None:
    kinds = {item.kind if isinstance(item, Constant) else None for item in _leaves(value)}
    if kinds == {bool}:
        return "bool"
    return DEFAULT_INTEGER if kinds == {int} else None


def _leaves(value: Value) -> list[Value]:
    if isinstance(value, Items):
        return [leaf for item in value.items for leaf in _leaves(item)]
    return [value]


def _promoted(first: str | None, second: str | None) -> str | None:
    if first == second:
        return first
    return dt.promote(first, second) if first in dt.ALL and second in dt.ALL else None


def _common_dtype(function: str, operands: list[Value]) -> str | None:
    dtypes = [array.dtype for array in arrays_in(operands)]
    if function in _BITWISE and "bool" in dtypes:
        return "bool"
    dtype = reduce(_promoted, dtypes) if dtypes else None
    if dtype is None or function in _KEEP_DTYPE:
        return dtype
    if function in _REAL_PART:
        return dt.real_of(dtype)
    scalars = {value.kind for value in operands if isinstance(value, Constant)}
    if dtype in dt.FLOATING:
        return None if complex in scalars or function.startswith("fft.") else dtype
    if scalars & {float, complex} or function in ("__truediv__", "divide", "mean"):
        return None
    if function in ("sum", "prod", "cumulative_sum", "cumulative_prod"):
        return DEFAULT_INTEGER
    return dtype


def _dtype(function: str, given: dict[str, Value]) -> str | None:
    named = given.get("dtype", NOTHING)
    if isinstance(named, Imported) and named.name == "builtins.bool":
        return "bool"
    if named != NOTHING:
        return named.name if isinstance(named, Dtype) else None
    if function in _BOOLEAN:
        return "bool"
    if function in _INDICES:
        return DEFAULT_INTEGER
    if function == "arange":
        kinds = [value.kind for value in given.values() if isinstance(value, Constant)]
        return None if float in kinds else DEFAULT_INTEGER
    if function in ("asarray", "full") and not arrays_in(list(given.values())):
        return _dtype_of_constants(given.get("obj") or given.get("fill_value") or HOST)
    data = [given[name] for name in ("x", "x1", "x2", "obj", "arrays") if name in given]
    return _common_dtype(function, data)


def _shape_of_list(value: Value) -> tuple[int, ...] | None:
    if isinstance(value, Array):
        return value.shape
    if isinstance(value, Items) and value.complete:
        inner = _shape_of_list(value.items[0]) if value.items else ()
        return None if inner is None else (len(value.items), *inner)
    return () if isinstance(value, Constant) else None


def _shape(function: str, given: dict[str, Value]) -> tuple[int, ...] | None:
    if function in _FROM_SHAPE or function in ("reshape", "broadcast_to", "arange"):
        if function == "arange" and "stop" in given:
            return None
        sizes = _leaves(given.get("shape") or given.get("start") or HOST)
        known = [size.value for size in sizes if isinstance(size, Constant) and size.kind is int]
        return tuple(known) if len(known) == len(sizes) and min(known, default=0) >= 0 else None
    if function in ("asarray", "astype") or function.endswith("_like"):
        return _shape_of_list(given.get("obj") or given.get("x") or HOST)
    if function in names.SYMBOL_OF or names.SECTION[function] == "elementwise_functions":
        shapes = {_shape_of_list(value) for value in given.values() if not is_host(value)}
        return shapes.pop() if len(shapes) == 1 and function != "__matmul__" else None
    return None


def returned(function: str, given: dict[str, Value], on: Backends, sure: bool = True) -> Value:
    """The result of a function or an operator. ``given`` has its arguments by name."""
    if function in _NO_ARRAY:
        return HOST
    if function == "result_type":
        return Dtype()
    if function == "__array_namespace_info__":
        return Imported(function)
    indices = Array(DEFAULT_INTEGER, on=on)
    if function == "nonzero":
        return many(indices)
    result = Array(_dtype(function, given), _shape(function, given), on, sure)
    if function in ("unique_all", "unique_counts", "unique_inverse"):
        others = 3 if function == "unique_all" else 1
        return Items("tuple", (result, *[indices] * others))
    return many(Array(on=on)) if function in _SEVERAL else result

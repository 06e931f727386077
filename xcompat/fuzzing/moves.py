"""The kinds of step that a program is made of. Each adds one or a few steps after ``x``.

`from_record` reaches every function. The others write what compilers find hard: views, writes,
constants and the idioms of numerical code.
"""

import math
from collections.abc import Callable
from typing import Any

from xcompat.fuzzing.builder import Builder
from xcompat.fuzzing.chance import RandomDraw, long_shape_of_high_rank
from xcompat.inputs.arrays import Array, Shape, array
from xcompat.operations import OPERATIONS
from xcompat.operations.record import require
from xcompat.program.model import DType, Variable, map_leaves
from xcompat.standard import dtypes as dt

Move = Callable[[Builder, Variable], object]

_WHOLE = slice(None)
_ARITHMETIC = ("__add__", "__sub__", "__mul__")
_COMPARISONS = ("__lt__", "__le__", "__gt__", "__ge__", "__eq__", "__ne__")
#: With their weights. A compiler for the CPU leaves scans and sorts to the eager kernels, and each
#: cuts its graph into one more piece to compile, so they are rare.
_REDUCTIONS = {
    "sum": 9, "max": 3, "min": 3, "argmax": 3, "argmin": 3, "mean": 3, "prod": 3, "any": 3,
    "all": 3, "count_nonzero": 3, "var": 3, "diff": 3,
    "cumulative_sum": 2, "cumulative_prod": 1, "sort": 1, "argsort": 1,
}  # fmt: skip


def from_record(b: Builder, x: Variable, function: str = "") -> Variable:
    """Any function, with arguments from its domain, and with ``x`` in the place of the first."""
    given = b.array(x)
    operation = OPERATIONS[function or b.random.choice(b.scope.functions)]
    require(not operation.eager_only, "it means nothing in a graph")
    require(given.dtype in operation.dtypes_in(b.scope.standard.version), "another dtype")
    draw = RandomDraw(operation, b.scope, b.random, given.dtype, given.shape)
    args, keywords, form = operation.domain(draw)
    waiting = [x]

    def as_variable(leaf: Any) -> Any:
        if not isinstance(leaf, Array):
            return leaf
        if (leaf.dtype, leaf.shape) != (given.dtype, given.shape):
            return b.add_input(Array(leaf.values, leaf.dtype))
        return waiting.pop() if waiting else b.beside(x)

    args = map_leaves(as_variable, args)
    keywords = {name: map_leaves(as_variable, value) for name, value in keywords.items()}
    require(function or not waiting or b.random.random() < 0.2, "it would stand apart")
    return b.call(operation.name, *args, form=form, **keywords)


def _slice(b: Builder, n: int) -> Any:
    if n == 1:
        return b.random.choice((_WHOLE, 0))
    cut = b.random.randint(1, min(n - 1, 3))
    options = (slice(cut, None), slice(None, -cut), slice(None, None, 2), slice(1, None, 2))
    return b.random.choice((*options, _WHOLE, b.random.randrange(-n, n)))


def _along(ndim: int, axis: int, item: Any) -> Any:
    """The index that has ``item`` on one axis."""
    if ndim == 1:
        return item
    return (..., item) if axis == ndim - 1 else (*[_WHOLE] * axis, item, ...)


def _index(b: Builder, shape: Shape) -> Any:
    if len(shape) > 1 and b.random.random() < 0.3:
        return tuple(_slice(b, n) for n in shape)
    axis = b.random.randrange(len(shape))
    return _along(len(shape), axis, _slice(b, shape[axis]))


def _axis(b: Builder, x: Variable) -> int:
    return b.random.randrange(b.array(x).ndim)


def view(b: Builder, x: Variable) -> Variable:
    shape, random = b.array(x).shape, b.random
    match random.choice("index index index transpose transpose reshape axis broadcast".split()):
        case "index":
            return b.call("__getitem__", x, _index(b, shape))
        case "transpose" if len(shape) == 2:
            return b.call("T", x)
        case "transpose":
            return b.call("permute_dims", x, tuple(random.sample(range(len(shape)), len(shape))))
        case "reshape":
            return b.call(
                "reshape", x, random.choice([(-1,), shape[::-1], (shape[-1], -1), (2, -1)])
            )
        case "axis":
            return b.call("expand_dims", x, axis=random.randint(0, len(shape)))
    return b.call("broadcast_to", x, (random.randint(2, 3), *shape))


def rearranged(b: Builder, x: Variable) -> Variable:
    """The same elements in the same shape, as a copy or in another order."""
    shape = b.array(x).shape
    match b.random.choice(("copy", "copy", "flip", "roll", "turn")):
        case "flip":
            return b.call("flip", x, axis=_axis(b, x))
        case "roll":
            shift = b.computed() if b.dynamic else b.random.choice((1, -1, 2, 5))
            return b.call("roll", x, shift, axis=_axis(b, x))
        case "turn" if len(shape) > 1 and shape[-1] == shape[-2]:
            return b.call("mT", x)
    return b.call("asarray", x, copy=True)


def _operand(b: Builder, x: Variable) -> Any:
    given, luck = b.array(x), b.random.random()
    if luck < 0.4:
        return b.number(given.dtype)
    if luck < 0.55 and given.ndim > 1:
        return b.beside(x, b.random.choice((given.shape[1:], (*given.shape[:-1], 1))))
    return b.beside(x)


def pointwise(b: Builder, x: Variable) -> Variable:
    dtype, random = b.array(x).dtype, b.random
    if dtype == "bool":
        return b.call(random.choice(("__and__", "__or__", "__xor__")), x, b.beside(x))
    luck, other = random.random(), _operand(b, x)
    if luck < 0.6:
        operands = (x, other) if random.random() < 0.7 else (other, x)
        return b.call(random.choice(_ARITHMETIC), *operands)
    if luck < 0.75:
        return b.call("where", b.call(random.choice(_COMPARISONS), x, other), x, b.beside(x))
    if dtype in dt.INTEGER:
        function = random.choice(("__floordiv__", "__mod__", "__and__", "__rshift__", "__lshift__"))
        return b.call(function, x, random.choice((1, 2, 3, 4)))
    return b.call(random.choice(("__truediv__", "__mul__")), x, random.choice((2, 0.3, 3, 7.1)))


def with_computed_number(b: Builder, x: Variable) -> Variable:
    """Arithmetic with a number that a compiler for dynamic shapes knows only as a formula."""
    number = b.computed(as_float=b.array(x).dtype in dt.FLOATING)
    operands = (x, number) if b.random.random() < 0.7 else (number, x)
    return b.call(b.random.choice(_ARITHMETIC), *operands)


def any_pointwise(b: Builder, x: Variable) -> Variable:
    functions = [name for name in b.scope.functions if OPERATIONS[name].pointwise]
    return from_record(b, x, b.random.choice(functions))


def cast(b: Builder, x: Variable) -> Variable:
    usual = ("bool", "int8", "uint8", "int32", "int64", "float16", "float32", "float64")
    return b.call("astype", x, DType(b.random.choice([d for d in usual if d in b.scope.dtypes])))


def reduction(b: Builder, x: Variable) -> Variable:
    """A reduction, a scan or a sort."""
    random = b.random
    [function] = random.choices(list(_REDUCTIONS), list(_REDUCTIONS.values()))
    if function.startswith(("cumulative", "sort", "argsort", "diff")):
        return b.call(function, x, axis=_axis(b, x))
    keywords: dict[str, Any] = {"axis": _axis(b, x)} if random.random() < 0.8 else {}
    if random.random() < 0.4:
        keywords["keepdims"] = True
    return b.call(function, x, **keywords)


def through_view(b: Builder, x: Variable, function: str = "") -> Variable:
    """A view, a pointwise step and a reduction, which a compiler makes into one loop."""
    random = b.random
    require(sum(n > 1 for n in b.array(x).shape) > 1, "a view of a vector has the same order")
    x = b.call("mT", x) if random.random() < 0.5 else view(b, x)
    x = b.call(random.choice(_ARITHMETIC), x, random.choice((2, 3)))
    function = function or random.choice(("sum", "max", "min", "argmax", "argmin"))
    if function in ("cumulative_sum", "sort") or random.random() < 0.5:
        return b.call(function, x, axis=_axis(b, x))
    return b.call(function, x)


def long_product(b: Builder, x: Variable, function: str = "sum") -> Variable:
    """From 4096 elements, a compiler may give a fused reduction to another kernel."""
    dtype, shape = b.array(x).dtype, long_shape_of_high_rank(b.random)
    left, right = (b.new_input(dtype, shape) for _ in range(2))
    return b.call(function, b.call("__mul__", left, right), axis=_axis(b, left))


def again(b: Builder, x: Variable) -> Variable:
    """An earlier call once more, or one like it, for a library that keeps something between."""
    step = b.random.choice([step for step in b.steps if not step.writes and step.variables()])
    first, luck = Variable(step.variables()[0]), b.random.random()
    if luck < 0.4:
        return from_record(b, first, step.function)
    changed = first if luck < 0.7 else Variable(step.result)
    b.call("__add__", changed, 1, form="in-place")
    return b.call(step.function, *step.args, form=step.form, **step.keywords)


def product(b: Builder, x: Variable) -> Variable:
    shape = b.array(x).shape
    require(math.prod(shape) <= 2000, "the reference would be slow")
    if b.random.random() < 0.65:
        return b.call("sum", b.call("__mul__", x, b.beside(x)), axis=_axis(b, x))
    if len(shape) > 1 and shape[-2] < 20 and b.random.random() < 0.4:
        return b.call("__matmul__", x, b.call("mT", x))
    return b.call("__matmul__", x, b.beside(x, (shape[-1], b.random.choice((1, 2, 5)))))


def joined(b: Builder, x: Variable) -> Variable:
    parts = [x, *(b.beside(x) for _ in range(b.random.randint(1, 2)))]
    return b.call(b.random.choice(("concat", "concat", "stack")), parts, axis=_axis(b, x))


def constant(b: Builder, x: Variable) -> Variable:
    """``x`` with an array that is made inside the program, and so may be folded."""
    given, random = b.array(x), b.random
    dtype, numbers = given.dtype, list[float]((0, 1, 2, 3))
    if dtype in dt.INTEGER:
        top = dt.limits(dtype)[1]
        numbers += [top // 2**k for k in (7, 13, 20, 32) if top >> k > 1] * 2
    elif dtype in dt.FLOATING:
        spec = dt.FORMATS[dtype]
        large, tiny = 2.0 ** (spec.max_exponent * 3 // 4), spec.tiny * 2**8
        numbers += [-1, 0.5, large, tiny, math.inf, -math.inf, math.nan]
    number = b.computed() if b.dynamic and random.random() < 0.4 else random.choice(numbers)
    match random.choice(("arange", "arange", "full", "like", "eye")):
        case "arange":
            made = b.create("arange", given.shape[-1], dtype=dtype)
            made = b.call(random.choice(("__mul__", "__mul__", "__add__")), made, number)
        case "full":
            made = b.create("full", random.choice((given.shape, ())), number, dtype=dtype)
        case "like":
            made = b.call(random.choice(("zeros_like", "ones_like")), x)
        case _:
            made = b.create("eye", *given.shape[-2:], dtype=dtype)
    operands = (x, made) if random.random() < 0.6 else (made, x)
    return b.call(random.choice((*_ARITHMETIC, "__add__", "maximum", "minimum")), *operands)


def _target(b: Builder, x: Variable) -> Variable:
    """An array to write to: ``x``, or more often one that earlier steps have read."""
    writable = [v for v in b.variables() if b.is_writable(v) and b.array(v).ndim]
    inputs = list(filter(b.is_input, writable))
    if inputs and b.random.random() < 0.5:
        return b.random.choice(inputs)
    return x if x in writable and b.random.random() < 0.6 else b.random.choice(writable)


def in_place(b: Builder, x: Variable) -> Variable:
    target = _target(b, x)
    functions = ("__or__", "__xor__") if b.array(target).dtype == "bool" else _ARITHMETIC
    return b.call(b.random.choice(functions), target, _operand(b, target), form="in-place")


def assignment(b: Builder, x: Variable) -> Variable:
    target = _target(b, x)
    given, luck = b.array(target), b.random.random()
    if luck < 0.2:
        mask = b.call(b.random.choice(_COMPARISONS), b.beside(target), b.number(given.dtype))
        return b.call("__setitem__", target, mask, b.number(given.dtype))
    key = ... if luck < 0.35 else _index(b, given.shape)
    if luck > 0.8:
        return b.call("__setitem__", target, key, b.number(given.dtype))
    value = b.beside(target)
    if value == target or (key is not ... and b.random.random() < 0.5):
        value = b.beside(target, given.values[key].shape)
    elif key is not ...:
        value = b.call("__getitem__", value, key)
    return b.call("__setitem__", target, key, value)


def update_from_itself(b: Builder, x: Variable) -> Variable:
    """An array gets its own elements from other places, by way of a new array."""
    target = _target(b, x)
    given, random = b.array(target), b.random
    key, source = ..., target
    if random.random() < 0.5:
        axis = _axis(b, target)
        cut = random.randint(1, min(given.shape[axis] - 1, 2))
        ends = random.sample([slice(cut, None), slice(None, -cut)], 2)
        key, other = (_along(given.ndim, axis, end) for end in ends)
        source = b.call("__getitem__", target, other)
    else:
        source = rearranged(b, target)
    if random.random() < 0.5 or given.dtype == "bool":
        source = b.call("asarray", source, copy=True)
    else:
        source = b.call(random.choice(_ARITHMETIC), source, random.choice((1, 2)))
    if key is ... and random.random() < 0.5:
        return b.call("__add__", target, source, form="in-place")
    return b.call("__setitem__", target, key, source)


def save_then_update(b: Builder, x: Variable) -> Variable:
    """An array is copied into an argument and then changed, as in a step of a time loop."""
    source = _target(b, x)
    given = b.array(source)
    saved = b.new_input(given.dtype, given.shape)
    wholes = (..., (_WHOLE,) * given.ndim, (..., _WHOLE), (slice(0, None), ...))
    key = b.random.choice((*wholes, _index(b, given.shape)))
    b.call("__setitem__", saved, key, b.call("__getitem__", source, key))
    return b.random.choice((in_place, assignment))(b, source)


def _of_any_size(b: Builder, x: Variable) -> Variable:
    """``x``, or an input like it whose numbers are far larger than their differences in a sum."""
    given = b.array(x)
    if b.random.random() < 0.5 or given.dtype in dt.HALF:
        return x
    magnitudes = b.array(b.new_input(given.dtype, given.shape)).wide
    return b.add_input(array(magnitudes * 10.0 ** b.random.randint(3, 11) * 1.1, given.dtype))


def idiom(b: Builder, x: Variable) -> Variable:
    require(b.array(x).dtype in dt.REAL_FLOAT, "these are for real floats")
    along: dict[str, Any] = {"axis": _axis(b, x), "keepdims": True}
    match b.random.choice(("softmax", "log-sum-exp", "normalise", "distance", "sigmoid")):
        case "softmax" | "log-sum-exp" as name:
            x = _of_any_size(b, x)
            x = b.call(b.random.choice(("__truediv__", "__mul__")), x, b.random.choice((0.3, 1.7)))
            top = b.call("max", x, **along)
            powers = b.call("exp", b.call("__sub__", x, top))
            total = b.call("sum", powers, **along)
            if name == "softmax":
                return b.call("__truediv__", powers, total)
            return b.call("__add__", b.call("log", total), top)
        case "normalise":
            centred = b.call("__sub__", x, b.call("mean", x, **along))
            variance = b.call("mean", b.call("__mul__", centred, centred), **along)
            return b.call("__truediv__", centred, b.call("sqrt", b.call("__add__", variance, 0.5)))
        case "distance":
            difference = b.call("__sub__", x, b.beside(x))
            return b.call("sqrt", b.call("sum", b.call("square", difference), **along))
    return b.call("__truediv__", 1, b.call("__add__", b.call("exp", b.call("__neg__", x)), 1))


#: Each move with its weight.
MOVES: dict[Move, int] = {
    view: 14, rearranged: 6, pointwise: 14, any_pointwise: 6, cast: 5, reduction: 12, product: 3,
    joined: 3, constant: 7, in_place: 9, assignment: 9, update_from_itself: 5, idiom: 3,
    from_record: 12, through_view: 5, long_product: 1, again: 3, save_then_update: 3,
}  # fmt: skip

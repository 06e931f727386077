"""Classes of input that many functions share."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from xcompat.authoring.calls import Call
from xcompat.authoring.context import Context
from xcompat.inputs.arrays import Array, Shape
from xcompat.inputs.floats import Values
from xcompat.inputs.samples import LONG, Kind
from xcompat.judge.claims import Expectation, Returns, exactly, raises
from xcompat.reference import positions
from xcompat.standard.dtypes import COMPLEX, FLOATING, INTEGER, bits, limits

#: The standard requires rank 4. A library that declares a lower limit than this is excused.
HIGH_RANK = (2, 1, 3, 1, 2, 2)


class Variant(NamedTuple):
    topic: str
    shape: Shape
    args: tuple[Any, ...]
    keywords: dict[str, Any]


def on(topic: str, shape: Shape, /, *args: Any, **keywords: Any) -> Variant:
    """A call on an array of ``shape``, with these further arguments."""
    return Variant(topic, shape, args, keywords)


def gathered(x: Array, at: Values) -> Returns:
    """Expect the elements of ``x`` at these flat positions, bit for bit."""
    return exactly(x.pick(at).values, x.dtype)


def varied(
    t: Context,
    expect: Callable[..., Expectation],
    first: Variant,
    *others: Variant,
    kinds: tuple[Kind, ...] = ("special",),
    also: str = "",
) -> Iterator[Call]:
    """``first`` in every dtype and memory layout, and this dtype's share of the ``others``.

    Each gets every one of ``kinds`` of data, and in the leading dtype a broadcast input too.
    ``expect`` takes the same arguments as the function under test.
    """
    for topic, shape, args, keywords in (first, *t.share(others, also=also)):
        short = 1 < math.prod(shape) < LONG
        for x in (t.sample(shape, kind) for kind in kinds[: None if short else 1]):
            yield t.call(topic, x, *args, **keywords).expect(expect(x, *args, **keywords))
        if t.leads and short:
            x = t.sample(shape, kinds[0]).laid_out("broadcast")
            yield t.call("layouts", x, *args, **keywords).expect(expect(x, *args, **keywords))
    for x in t.views(t.sample(first.shape, kinds[0])):
        expected = expect(x, *first.args, **first.keywords)
        yield t.call("layouts", x, *first.args, **first.keywords).expect(expected)


def moving(locate: Callable[..., Values]) -> Callable[..., Returns]:
    """The expectation for a function that only moves elements, from where it takes them."""
    return lambda x, *args, **keywords: gathered(x, locate(x.shape, *args, **keywords))


def bad_axis(t: Context, *args: Any, since: str = "2025.12", **keywords: Any) -> Iterator[Call]:
    """An axis just outside a matrix, on either side, has to raise."""
    if t.leads and t.version >= since:
        for axis in (2, -3):
            call = t.call("invalid-axis", t.sample((2, 3)), *args, axis=axis, **keywords)
            yield call.expect(raises())


def summable(t: Context) -> tuple[Kind, ...]:
    """The kinds of data whose sums the standard defines, for this dtype and target."""
    overflows = t.dtype in INTEGER and bits(t.defaults.integer) <= bits(t.dtype) < 64
    return ("mixed",) if overflows or t.dtype in COMPLEX else ("mixed", "hard")


def over_axes(*, tuples: bool = True, empty: bool = True) -> list[Variant]:
    """The axes and shapes of a reduction. ``empty`` says that it is defined for no elements."""
    box = (2, 3, 4)
    variants = [
        on("axes", box, axis=-1),
        on("keepdims", box, axis=0, keepdims=True),
        on("rank-0", ()),
        on("keepdims", box, keepdims=True),
        on("axes", box),
        on("empty", (0, 3), axis=1),
        on("keepdims", box, axis=-2, keepdims=True),
        on("high-rank", HIGH_RANK, axis=2),
        on("axes", (3, 1), axis=1),
        on("axes", (2, 3, 2, 2), axis=-3),
        on("long", (LONG, 2), axis=0),
        on("long", (2, LONG), axis=-1),
    ]
    if tuples:
        variants += [on("axis-tuple", box, axis=(0, 2)), on("axis-tuple", box, axis=())]
        variants += [on("axis-tuple", box, axis=(-1, 0), keepdims=True)]
    if empty:
        variants += [on("empty", (0,)), on("empty", (2, 0, 3), axis=1, keepdims=True)]
    return variants


def reduced(
    row_function: Callable[[list[Any]], Any], x: Array, axis: Any = None, keepdims: bool = False
) -> Values:
    """``row_function`` of each group of elements, as Python numbers in the result's shape."""
    rows, shape = positions.groups(x.shape, axis, keepdims)
    results = list(map(row_function, x.values.reshape(-1)[rows].tolist()))
    return np.array(results, object).reshape(shape)


def along(
    row_function: Callable[[list[Any]], list[Any]], x: Array, axis: int, length: int | None = None
) -> Values:
    """``row_function`` of each line along ``axis``, which gives ``length`` numbers for it."""
    rows, _ = positions.groups(x.shape, axis)
    results = list(map(row_function, x.values.reshape(-1)[rows].tolist()))
    table = np.array(results, object).reshape(
        len(rows), x.shape[axis] if length is None else length
    )
    return positions.ungrouped(table, x.shape, axis)


def scalars_for(dtype: str) -> list[Any]:
    """Python scalars of a dtype's kind that a careless conversion would change."""
    if dtype == "bool":
        return [True, False]
    if dtype in INTEGER:
        low, high = limits(dtype)
        return [low, high, high // 1000 | 1]
    return [0.1, -0.0, math.nan, -math.inf, 3, *[0.1 - 2j] * (dtype in COMPLEX)]


def with_one(x: Array, value: Any) -> Iterator[Array]:
    """``x`` with ``value`` at one place: first, in the vector body, and last, in the tail."""
    if x.dtype in FLOATING or value == value:
        size = x.values.size
        yield from (x.patched({at: value}) for at in (0, size // 2 + 1, size - 1))


def copies(
    t: Context, source: str, copy: bool | None, *, host: bool = False, shape: Shape = (2, 3)
) -> Call:
    """Zeroing the result of ``source`` spares ``x`` if it had to copy, and reaches it if not.

    With ``host``, that result is a NumPy array.
    """
    x, zero = t.array(np.ones(shape)), "y[...] = 0" if host else "overwrite(y)"
    return t.code("copy" if copy else "no-copy", f"y = {source}\n{zero}\nx", x=x).expect(
        exactly(x.values if copy else np.zeros(x.shape), t.dtype),
        needs="views" if host or not copy else "",
        mutates="x",
        eager_only=True,
    )

"""Classes of input that many functions share."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from xcompat.authoring.calls import Call
from xcompat.authoring.context import Context
from xcompat.inputs.arrays import Array, Shape
from xcompat.inputs.samples import HIGH_RANK, LONG, Kind
from xcompat.judge.claims import Need, exactly, raises
from xcompat.standard.dtypes import COMPLEX, FLOATING, INTEGER, bits


class Variant(NamedTuple):
    topic: str
    shape: Shape
    args: tuple[Any, ...]
    keywords: dict[str, Any]


def on(topic: str, shape: Shape, /, *args: Any, **keywords: Any) -> Variant:
    """A call on an array of ``shape``, with these further arguments.

    Examples
    --------
    >>> variant = on("large-shift", (2, 3, 4), 9, axis=2)
    """
    return Variant(topic, shape, args, keywords)


def varied(
    t: Context,
    first: Variant,
    *others: Variant,
    kinds: tuple[Kind, ...] = ("special",),
    also: str = "",
) -> Iterator[Call]:
    """``first`` in every dtype and memory layout, and this dtype's share of the ``others``.

    Each gets every one of ``kinds`` of data, and in the leading dtype a broadcast input too.

    Examples
    --------
    >>> yield from varied(t, on("values", (2, 3), 1), on("axes", (2, 3), 1, axis=-1))
    """
    for topic, shape, args, keywords in (first, *t.share(others, also=also)):
        short = 1 < math.prod(shape) < LONG
        for kind in kinds if short else kinds[:1]:
            yield t.call(topic, t.sample(shape, kind), *args, **keywords)
        if t.leads and short:
            x = t.sample(shape, kinds[0]).laid_out("broadcast")
            yield t.call("layouts", x, *args, **keywords)
    for x in t.views(t.sample(first.shape, kinds[0])):
        yield t.call("layouts", x, *first.args, **first.keywords)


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


def with_one(x: Array, value: Any) -> Iterator[Array]:
    """``x`` with ``value`` at one place: first, in the vector body, and last, in the tail."""
    if x.dtype in FLOATING or value == value:
        yield from (x.patched({at: value}) for at in (0, x.size // 2 + 1, x.size - 1))


def copies(
    t: Context,
    source: str,
    copy: bool | None,
    *,
    host: bool = False,
    shape: Shape = (2, 3),
    needs: Need = "",
) -> Call:
    """Zeroing the result of ``source`` spares ``x`` if it had to copy, and reaches it if not.

    With ``host``, that result is a NumPy array.
    """
    x, zero = t.array(np.ones(shape)), "y[...] = 0" if host else "overwrite(y)"
    call = t.code("copy" if copy else "no-copy", f"y = {source}\n{zero}\nx", x=x)
    expected = exactly(x.values if copy else np.zeros(x.shape), t.dtype)._replace(needs=needs)
    sees_sharing = host or not copy
    return call.expect(
        expected, needs="views" if sees_sharing else "", mutates="x", eager_only=True
    )

"""Products of arrays and the transpose: the main namespace's, those in `linalg`, and ``@``.

Each reference lines its operands up so that their products, broadcast and summed over the last
axis, are the result.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from xcompat.inputs.arrays import Array, Shape, array
from xcompat.inputs.floats import Values
from xcompat.inputs.samples import LONG
from xcompat.judge.claims import Returns
from xcompat.operations.bounds import fitting, is_double, summed
from xcompat.operations.common import (
    broadcast_shape,
    gathered,
    promoted,
    require_axes,
    require_dtype,
    require_normal,
)
from xcompat.operations.conditioning import is_extreme
from xcompat.operations.draw import OMITTED, Draw, Role, arguments
from xcompat.operations.record import Arguments, Standard, operation, require
from xcompat.program.model import Form
from xcompat.reference import linalg, positions
from xcompat.standard import dtypes as dt


def _transpose_arguments(draw: Draw) -> Arguments:
    shapes = {"square": (3, 3), "stack": (2, 3, 4), "empty": (2, 0, 3), "nested": (2, 1, 19, 2)}
    return arguments(draw.array(draw.choose("shape", shapes | {"large": (131, 131)})))


@operation("matrix_transpose linalg.matrix_transpose", dt.ALL, _transpose_arguments, view=True)
def matrix_transpose(standard: Standard, x: Array, /) -> Returns:
    require(x.ndim >= 2, "x has to hold matrices")
    return gathered(x, positions.transpose(x.shape))


def _factors(draw: Draw, left: Shape, right: Shape, count: int) -> tuple[Array, Array]:
    """Two arrays for which no sum of ``count`` products overflows."""
    other = draw.other_dtype()
    kind = draw.data(["limits"] if draw.dtype in dt.INTEGER else ["mixed", "sparse"])
    a, b = draw.sample(left, kind), draw.sample(right, kind, other, other=1)
    if draw.dtype in dt.INTEGER:
        high = min(dt.limits(draw.dtype)[1], dt.limits(other)[1])
        bound = math.isqrt(high // max(count, 1)) + 1
        a, b = (array(np.fmod(x.values, bound), x.dtype) for x in (a, b))
    return a, b


def _operands(draw: Draw, left: Shape, right: Shape, count: int) -> tuple[Array, Array]:
    a, b = _factors(draw, left, right, count)
    a = draw.laid_out(a)
    return a, draw.beside(a, b)


def _lines(x: Array, axes: Sequence[int]) -> Values:
    """The values with ``axes`` flattened into a last axis, in the order given."""
    axes = positions.resolved(list(axes), x.ndim)
    kept = [a for a in range(x.ndim) if a not in axes]
    at = positions.permute(x.shape, [*kept, *axes])
    lines = x.pick(at.reshape(*at.shape[: len(kept)], math.prod(at.shape[len(kept) :]))).wide
    return lines.astype(object) if x.dtype in dt.INTEGER else lines


def _integer_sums(left: Values, right: Values, dtype: str) -> Returns:
    rough_left, rough_right = left.astype(float), right.astype(float)
    top = linalg.rough_inner(np.abs(rough_left), np.abs(rough_right)).max(initial=0)
    require(top <= dt.limits(dtype)[1], "whether a sum overflows depends on its order")
    if top < 2**53:
        return fitting(linalg.rough_inner(rough_left, rough_right), dtype)
    return fitting(np.asarray((left * right).sum(axis=-1), object), dtype)


def _sums_of_products(x1: Array, x2: Array, left: Values, right: Values) -> Returns:
    """Expect ``(left * right).sum(-1)``, where the two hold the elements of ``x1`` and ``x2``."""
    count = left.shape[-1]
    require(count == right.shape[-1], "the contracted axes differ in length")
    broadcast_shape(left.shape, right.shape)
    dtype = promoted(x1.dtype, x2.dtype)
    if dtype in dt.INTEGER:
        return _integer_sums(left, right, dtype)
    require_normal(x1, x2)
    terms = Array(np.concatenate([x1.wide.ravel(), x2.wide.ravel()]), dtype)
    finite = np.isfinite(terms.values)
    require(finite.all() or dtype not in dt.COMPLEX, "complex products of infinities are open")
    hard = "long" if count >= LONG else ""
    if is_extreme(np.abs(terms.values[finite]), dtype, power=2):
        hard = "range"
    want = (linalg.inner if is_double(dtype) else linalg.rough_inner)(left, right)
    sizes = linalg.rough_inner(np.abs(left), np.abs(right))
    require(not finite.all() or np.isfinite(sizes).all(), "the result overflows")
    expected = summed(want, dtype, lambda: sizes, count, terms, hard)
    return expected if finite.all() else expected._replace(level="extra")


def _require_dtypes(x1: Array, x2: Array, dtypes: Sequence[str]) -> None:
    require_dtype(x1, dtypes)
    require_dtype(x2, dtypes)


def _form(draw: Draw, a: Array, b: Array) -> Form:
    forms: dict[str, Form] = {"operator": "", "reflected": "reflected"}
    keeps_shape = b.ndim > 1 and b.shape[-2] == b.shape[-1] and b.shape[:-2] in ((), a.shape[:-2])
    if keeps_shape and a.layout != "broadcast" and dt.promote(a.dtype, b.dtype) == a.dtype:
        forms["in-place"] = "in-place"
    return draw.choose("form", forms, Role.DATA)


def _matmul_arguments(draw: Draw) -> Arguments:
    sizes = {"square": (3, 3, 3), "oblong": (1, 4, 2), "no terms": (2, 0, 3), "larger": (5, 19, 19)}
    m, k, n = draw.choose("shape", sizes, more={"many terms": (2, 300, 3), "one term": (4, 1, 3)})
    ranks = {
        "matrices": ((m, k), (k, n)),
        "stacks": ((2, m, k), (2, k, n)),
        "broadcast": ((2, 1, m, k), (3, k, n)),
        "empty stack": ((0, m, k), (k, n)),
        "vector first": ((k,), (3, k, n)),
        "vector second": ((3, m, k), (k,)),
        "vectors": ((k,), (k,)),
    }
    more = {"stack first": ((3, m, k), (k, n)), "stack second": ((m, k), (3, k, n))}
    more |= {"vector and matrix": ((k,), (k, n)), "matrix and vector": ((m, k), (k,))}
    more |= {"vector and stacks": ((k,), (2, 3, k, n)), "stacks and vector": ((2, 3, m, k), (k,))}
    left, right = draw.choose("rank", ranks, more=more)
    a, b = _operands(draw, left, right, k)
    return arguments(a, b, form=_form(draw, a, b) if draw.function == "__matmul__" else "")


@operation("matmul linalg.matmul __matmul__", dt.NUMERIC, _matmul_arguments, promotes=True)
def matmul(standard: Standard, x1: Array, x2: Array, /) -> Returns:
    _require_dtypes(x1, x2, dt.NUMERIC)
    require(x1.ndim and x2.ndim, "each operand has to have an axis")
    rows, columns = _lines(x1, [-1]), _lines(x2, [-min(x2.ndim, 2)])
    if x1.ndim > 1 and x2.ndim > 1:
        rows, columns = rows[..., :, None, :], columns[..., None, :, :]
    return _sums_of_products(x1, x2, rows, columns)


def _paired_axes(axes: Any) -> tuple[list[int], list[int]]:
    if isinstance(axes, int):
        require(axes >= 0, "the number of axes cannot be negative")
        return list(range(-axes, 0)), list(range(axes))
    return list(axes[0]), list(axes[1])


def _tensordot_arguments(draw: Draw) -> Arguments:
    shapes: dict[str, Shape] = {
        "cube": (3, 3, 3),
        "box": (2, 3, 4),
        "ones": (1, 19, 1),
        "empty": (2, 3, 0),
    }
    left: Shape = draw.choose("shape", shapes, more={"square": (3, 3)})
    last = len(left) - 1
    options = {"omitted": OMITTED, "one": 1, "none": 0, "crossed": ((last, 0), (0, 1))}
    options["lists"] = ([last - 1], [last])
    if draw.version >= "2023.12":
        options["negative"] = ((-1, -len(left)), (-2, -1))
    more = {"all": 3, "unordered": ((0, 1), (2, 1))} if len(left) > 2 else {}
    axes = draw.option("axes", options, more=more)
    if axes == 0:
        left = left[1:]
    right, count = list(left), 1
    for own, other in zip(*_paired_axes(2 if axes is OMITTED else axes), strict=True):
        right[other] = left[own]
        count *= left[own]
    return arguments(*_operands(draw, left, tuple(right), count), axes=axes)


@operation("tensordot linalg.tensordot", dt.NUMERIC, _tensordot_arguments, promotes=True)
def tensordot(standard: Standard, x1: Array, x2: Array, /, *, axes: Any = 2) -> Returns:
    _require_dtypes(x1, x2, dt.NUMERIC)
    first, second = _paired_axes(axes)
    if standard.version < "2023.12" and not isinstance(axes, int):
        require(min(first + second, default=0) >= 0, "negative axes are newer")
    require_axes(first, x1.ndim)
    require_axes(second, x2.ndim)
    same = [x1.shape[a] for a in first] == [x2.shape[a] for a in second]
    require(same, "the contracted axes differ in length")
    left, right = _lines(x1, first), _lines(x2, second)
    left = left.reshape(*left.shape[:-1], *[1] * (right.ndim - 1), left.shape[-1])
    return _sums_of_products(x1, x2, left, right)


def _outer_arguments(draw: Draw) -> Arguments:
    lengths = {"equal": (4, 4), "unequal": (3, 19), "one": (5, 1), "empty": (0, 2)}
    m, n = draw.choose("shape", lengths)
    return arguments(*_operands(draw, (m,), (n,), 1))


@operation("linalg.outer", dt.NUMERIC, _outer_arguments, promotes=True)
def outer(standard: Standard, x1: Array, x2: Array, /) -> Returns:
    require(x1.ndim == x2.ndim == 1, "the operands have to be vectors")
    return tensordot(standard, x1, x2, axes=0)


def _vector_shapes(draw: Draw, length: int) -> tuple[Shape, Shape, Any]:
    """The shapes of two stacks of vectors, and the ``axis`` along which the vectors lie."""
    batches: dict[str, tuple[Shape, Shape]] = {
        "stacks": ((3,), (3,)),
        "vectors": ((), ()),
        "nested": ((2, 3), (2, 3)),
        "broadcast": ((2, 1), (4,)),
        "empty": ((0,), (1,)),
    }
    more: dict[str, tuple[Shape, Shape]] = {
        "fewer first": ((3,), (2, 3)),
        "vector first": ((), (4,)),
    }
    left, right = draw.choose("rank", batches, more=more | {"vector second": ((4,), ())})
    shared = min(len(left), len(right))
    options = {"omitted": OMITTED, "first": -1 - shared}
    if shared > 1:
        options["inner"] = -2
    axis = draw.option("axis", options)

    def with_vectors(batch: Shape) -> Shape:
        at = len(batch) if axis is OMITTED else len(batch) + 1 + axis
        return (*batch[:at], length, *batch[at:])

    return with_vectors(left), with_vectors(right), axis


def _vectors(x1: Array, x2: Array, axis: int) -> tuple[Values, Values]:
    require(-min(x1.ndim, x2.ndim) <= axis < 0, "the axis has to be counted from the end")
    return _lines(x1, [axis]), _lines(x2, [axis])


def _vecdot_arguments(draw: Draw) -> Arguments:
    lengths = {"short": 3, "one": 1, "empty": 0, "larger": 19}
    length = draw.choose("length", lengths, more={"many terms": 300})
    left, right, axis = _vector_shapes(draw, length)
    return arguments(*_operands(draw, left, right, length), axis=axis)


@operation("vecdot linalg.vecdot", dt.FLOATING, _vecdot_arguments, promotes=True)
def vecdot(standard: Standard, x1: Array, x2: Array, /, *, axis: int = -1) -> Returns:
    _require_dtypes(x1, x2, dt.FLOATING)
    left, right = _vectors(x1, x2, axis)
    return _sums_of_products(x1, x2, left.conj(), right)


def _cross_arguments(draw: Draw) -> Arguments:
    left, right, axis = _vector_shapes(draw, 3)
    if draw.dtype not in dt.UNSIGNED:
        return arguments(*_operands(draw, left, right, 2), axis=axis)
    # The product of (p, 0, 0) and (q, r, 0) has no negative component.
    a, b = _factors(draw, left, right, 2)
    at = -1 if axis is OMITTED else axis
    a = array(np.where(np.indices(left)[at] < 1, a.values, 0), a.dtype)
    b = array(np.where(np.indices(right)[at] < 2, b.values, 0), b.dtype)
    return arguments(draw.laid_out(a, broadcast=False), b, axis=axis)


@operation("linalg.cross", dt.NUMERIC, _cross_arguments, promotes=True)
def cross(standard: Standard, x1: Array, x2: Array, /, *, axis: int = -1) -> Returns:
    _require_dtypes(x1, x2, dt.NUMERIC)
    left, right = _vectors(x1, x2, axis)
    require(left.shape[-1] == right.shape[-1] == 3, "the vectors have to have three components")
    # Component i is a[i + 1] * b[i + 2] - a[i + 2] * b[i + 1].
    left = left[..., [[1, 2], [2, 0], [0, 1]]]
    right = right[..., [[2, 1], [0, 2], [1, 0]]]
    right[..., 1] = -right[..., 1]
    left, right = np.moveaxis(left, -2, axis - 1), np.moveaxis(right, -2, axis - 1)
    return _sums_of_products(x1, x2, left, right)

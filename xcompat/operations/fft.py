"""The fft extension."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from xcompat.inputs.arrays import Array, Shape, array
from xcompat.inputs.floats import Values
from xcompat.judge.claims import Returns, close_to
from xcompat.operations.common import gathered, require_axes, require_dtype
from xcompat.operations.conditioning import is_extreme, require_finite, require_in_range
from xcompat.operations.draw import OMITTED, Draw, arguments
from xcompat.operations.record import Arguments, Standard, operation, require
from xcompat.program.model import DType
from xcompat.reference import fourier, positions
from xcompat.standard import dtypes as dt

#: Each transformed axis, with its length as a signal.
Lengths = list[tuple[int, int]]

#: The reference takes the length times the number of elements that are not zero.
_MOST_TERMS = 2**25
_LONGEST_DENSE = 256
#: A prime length and a power of two, each of which has an algorithm of its own.
_LONGER: dict[str, Shape] = {"prime": (131,), "power of two": (2, 64)}


class _Transform(NamedTuple):
    """The sign of a transform's exponent, and which side of it, if any, is real."""

    sign: int
    real: Literal["", "input", "output"] = ""

    @property
    def dtypes(self) -> tuple[str, ...]:
        return ("float32", "float64") if self.real == "input" else dt.COMPLEX


_ONE_AXIS = {
    "fft.fft": _Transform(-1),
    "fft.ifft": _Transform(1),
    "fft.rfft": _Transform(-1, "input"),
    "fft.ihfft": _Transform(1, "input"),
    "fft.irfft": _Transform(1, "output"),
    "fft.hfft": _Transform(-1, "output"),
}
_MANY_AXES = {f"{name}n": _ONE_AXIS[name] for name in _ONE_AXIS if "hfft" not in name}
_TRANSFORMS = _ONE_AXIS | _MANY_AXES


def _lengths(
    transform: _Transform, shape: Shape, s: Sequence[int] | None, axes: Sequence[int] | None
) -> Lengths:
    require(s is None or (axes is not None and len(s) == len(axes)), "s needs as many axes")
    chosen = None if axes is None else list(axes)
    require_axes(chosen, len(shape))
    resolved = positions.resolved(chosen, len(shape))
    natural = [shape[axis] for axis in resolved]
    require(natural and min(natural), "there has to be something to transform")
    if transform.real == "output":
        require(s is None or s[-1] != -1, "the length of the whole real axis is open")
        natural[-1] = 2 * (natural[-1] - 1)
    if s is not None:
        natural = [whole if n == -1 else n for n, whole in zip(s, natural, strict=True)]
    require(min(natural) > 0, "a length has to be positive")
    return list(zip(resolved, natural, strict=True))


def _own_mirrors(shape: Shape, axis: int, n: int) -> list[int]:
    """The places in half of a Hermitian signal of length ``n`` that are their own mirror image."""
    return [0, n // 2] if n % 2 == 0 and n // 2 < shape[axis] else [0]


def as_valid_input(function: str, x: Array, keywords: dict[str, Any]) -> Array:
    """``x``, made half of a Hermitian signal if this call of a transform takes it for one."""
    transform = _TRANSFORMS[function]
    if transform.real != "output":
        return x
    s, axes = keywords.get("s"), keywords.get("axes")
    if function in _ONE_AXIS:
        s = None if keywords.get("n") is None else [keywords["n"]]
        axes = [keywords.get("axis", -1)]
    *others, (axis, n) = _lengths(transform, x.shape, s, axes)
    values = x.wide.copy()
    origin = tuple(slice(1) if a in dict(others) else slice(None) for a in range(x.ndim))
    for at in _own_mirrors(x.shape, axis, n):
        plane = values[(slice(None),) * axis + (slice(at, at + 1),)]
        kept = plane[origin].real.copy()
        plane[...] = 0
        plane[origin] = kept
    return array(values, x.dtype)


def _require_hermitian(values: Values, lengths: Lengths) -> None:
    *others, (axis, n) = lengths
    planes = values.take(_own_mirrors(values.shape, axis, n), axis)
    for other, length in others:
        planes = fourier.resized(planes.swapaxes(other, -1), length).swapaxes(other, -1)
    mirrored = planes.conj()
    for other, length in others:
        mirrored = mirrored.take(-np.arange(length), other)
    require((planes == mirrored).all(), "x has to be half of a Hermitian signal")


def _many_axes(
    transform: _Transform,
    standard: Standard,
    x: Array,
    /,
    *,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: str = "backward",
) -> Returns:
    require_dtype(x, transform.dtypes)
    require_finite(x)
    require(norm in ("backward", "ortho", "forward"), "there is no such normalisation")
    lengths, want = _lengths(transform, x.shape, s, axes), x.wide
    if transform.real == "output":
        _require_hermitian(want, lengths)
    for axis, n in lengths:
        require(n * np.count_nonzero(want) <= _MOST_TERMS, "a long signal has to be sparse")
        real = transform.real if axis == lengths[-1][0] else ""
        want = fourier.transform(want, n, axis, transform.sign, hermitian=real == "output")
        if real == "input":
            want = want[(slice(None),) * axis + (slice(n // 2 + 1),)]
    require_in_range(want, x.dtype)
    count = math.prod(n for _, n in lengths)
    if norm == "ortho":
        want = want / count**0.5
    elif norm == ("forward" if transform.sign < 0 else "backward"):
        want = want / count
    scale = np.abs(want).max(axis=tuple(axis for axis, _ in lengths), keepdims=True)
    dtype = dt.complex_of(x.dtype)
    if transform.real == "output":
        want, dtype = want.real, dt.real_of(x.dtype)
    hard = "range" if is_extreme(scale, dtype) else ""
    return close_to(want, dtype, ulps=8 + 4 * math.log2(count), scale=scale, hard=hard)


def _one_axis(
    transform: _Transform,
    standard: Standard,
    x: Array,
    /,
    *,
    n: int | None = None,
    axis: int = -1,
    norm: str = "backward",
) -> Returns:
    require(n is None or n > 0, "a length has to be positive")
    return _many_axes(transform, standard, x, s=None if n is None else [n], axes=[axis], norm=norm)


def _signal_arguments(draw: Draw, shape: Shape, **keywords: Any) -> Arguments:
    given = arguments(**keywords, norm=draw.keyword("norm", "ortho", "forward", "backward"))
    x = draw.sample(shape, draw.data(("mixed", "sparse")))
    if x.size > _LONGEST_DENSE:  # A transform is linear, and the reference skips zeros.
        from_middle = np.abs(np.arange(x.size) - x.size // 2).reshape(shape)
        kept = (from_middle < 2) | (from_middle % 37 == x.size // 2 % 37)
        x = array(np.where(kept | (from_middle == x.size // 2 - 1), x.values, 0), x.dtype)
    x = as_valid_input(draw.function, x, given.keywords)
    # Broadcasting would copy the first slice over the others, and spoil a Hermitian signal.
    stays_valid = draw.function != "fft.irfftn"
    return given._replace(args=(draw.laid_out(x, broadcast=stays_valid),))


def _one_axis_arguments(draw: Draw) -> Arguments:
    shapes = {"matrix": (3, 4), "vector": (19,), "box": (2, 5, 2), "empty": (3, 0, 4)}
    shape = draw.choose("shape", shapes | {"ones": (1, 6, 1, 1), "large": (1030,)}, more=_LONGER)
    axes = {"omitted": OMITTED, "first": 0}
    if len(shape) > 2 and all(shape):
        axes["inner"] = 1 - len(shape)
    axis = draw.option("axis", axes)
    length = shape[-1 if axis is OMITTED else axis]
    options = {"omitted": OMITTED, "even": 2 * length + 2, "odd": length | 1, "shorter": 2}
    if length == 1 and _ONE_AXIS[draw.function].real == "output":
        del options["omitted"]  # The default length would be zero.
    return _signal_arguments(draw, shape, n=draw.option("n", options), axis=axis)


def _many_axes_arguments(draw: Draw) -> Arguments:
    shapes = {"matrix": (3, 4), "box": (2, 5, 3), "nested": (2, 1, 2, 19), "empty": (3, 0, 4)}
    shape = draw.choose("shape", shapes)
    options = {"omitted": OMITTED, "reversed": (-1, 0), "list": [0, len(shape) - 1], "one": (0,)}
    if not all(shape):
        del options["omitted"]
    more = {"three": (1, 0, -1), "last two": (-2, -1)} if len(shape) > 2 and all(shape) else {}
    axes, s = draw.option("axes", options, more=more), OMITTED
    if axes is not OMITTED:
        sizes = {
            "omitted": OMITTED,
            "longer": (4, 6, 7),
            "shorter": (2, 1, 2),
            "whole axis": (3, -1, 4),
        }
        s = draw.option("s", sizes)
        if s is not OMITTED:
            s = s[-len(axes) :]
    return _signal_arguments(draw, shape, s=s, axes=axes)


for _name, _transform in _ONE_AXIS.items():
    operation(_name, _transform.dtypes, _one_axis_arguments)(partial(_one_axis, _transform))
for _name, _transform in _MANY_AXES.items():
    operation(_name, _transform.dtypes, _many_axes_arguments)(partial(_many_axes, _transform))


def _frequency_arguments(draw: Draw) -> Arguments:
    n = draw.choose("length", {"even": 6, "odd": 19, "one": 1, "two": 2})
    d = draw.keyword("d", 0.3, -2.0)
    dtype = DType(draw.dtype) if draw.dtype else OMITTED
    if draw.dtype == draw.defaults.real:
        dtype = draw.option("dtype keyword", {"given": dtype, "omitted": OMITTED})
    return arguments(n, d=d, dtype=dtype, device=draw.device())


def _frequencies(
    one_sided: bool,
    standard: Standard,
    n: int,
    /,
    *,
    d: float = 1.0,
    dtype: DType | None = None,
    device: Any = None,
) -> Returns:
    require(dtype is None or standard.version >= "2024.12", "the dtype keyword is newer")
    name = dtype.name if dtype else standard.defaults.real
    require(name in dt.REAL_FLOAT, "the dtype has to be real")
    require(n > 0 and d and math.isfinite(d), "the window has to have a length")
    require(not is_extreme(np.abs([d]), name), "the spacing is too near the end of the range")
    counts = np.arange(n // 2 + 1 if one_sided else n)
    if not one_sided:
        counts = np.where(2 * counts < n, counts, counts - n)
    return close_to(counts / (n * d), name)


_TYPED = dict.fromkeys(dt.REAL_FLOAT, "2024.12")
for _name, _one_sided in (("fft.fftfreq", False), ("fft.rfftfreq", True)):
    operation(_name, _TYPED, _frequency_arguments, since=_TYPED)(partial(_frequencies, _one_sided))


def _shift_arguments(draw: Draw) -> Arguments:
    shapes = {"matrix": (3, 3), "box": (2, 5, 4), "vector": (19,), "empty": (3, 0), "one": (1, 6)}
    x = draw.array(draw.choose("shape", shapes))
    sequence = (-1, 0) if x.ndim > 1 else [0]
    more = {"negative sequence": (-2,)} if x.ndim > 1 else {}
    return arguments(x, axes=draw.axis(x.ndim, "axes", more, omitted=OMITTED, sequence=sequence))


def _shift(sign: int, standard: Standard, x: Array, /, *, axes: Any = None) -> Returns:
    require_dtype(x, dt.FLOATING)
    require_axes(axes, x.ndim)
    axes = positions.resolved(axes, x.ndim)
    require(axes, "there has to be an axis to shift")
    return gathered(x, positions.roll(x.shape, tuple(sign * (x.shape[a] // 2) for a in axes), axes))


operation("fft.fftshift", dt.FLOATING, _shift_arguments)(partial(_shift, 1))
operation("fft.ifftshift", dt.FLOATING, _shift_arguments)(partial(_shift, -1))

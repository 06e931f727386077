"""The fft extension."""

import math
from typing import Any

import numpy as np

from xcompat.authoring import DEVICE, Array, Call, Calls, Context, DType, case, close_to
from xcompat.authoring.patterns import HIGH_RANK, Variant, moving, on, varied
from xcompat.inputs.floats import Values
from xcompat.inputs.samples import LONG
from xcompat.judge.claims import Returns
from xcompat.reference import fourier, positions
from xcompat.standard import dtypes as dt

#: For each transform: the sign of its exponent, and which side of it, if any, is real.
TRANSFORMS = {
    "fft": (-1, ""),
    "ifft": (1, ""),
    "rfft": (-1, "input"),
    "ihfft": (1, "input"),
    "irfft": (1, "output"),
    "hfft": (-1, "output"),
}
BOX = (3, 4, 5)
ONE_AXIS = [
    on("values", (2, 8)),
    on("odd-length", (2, 7)),
    on("odd-length", (2, 8), n=15),
    on("padded", (2, 8), n=19),
    on("trimmed", (2, 8), n=5),
    on("ortho", (2, 8), norm="ortho"),
    on("forward", (2, 8), norm="forward"),
    on("axes", BOX, axis=0),
    on("keywords", BOX, n=9, axis=-2, norm="ortho"),
    on("keywords", BOX, n=2, axis=1, norm="forward"),
    on("keywords", (6,), n=1, norm="backward"),
    on("empty-batch", (0, 4)),
    on("high-rank", HIGH_RANK, axis=2),
    on("prime-length", (67,)),
    on("long", (LONG,)),
]
MANY_AXES = [
    on("values", BOX),
    on("axes", BOX, axes=(0, 1)),
    on("axes", BOX, axes=(-1, 0)),
    on("resized", BOX, s=(6, 3), axes=(0, 2)),
    on("resized", BOX, s=(2, 7), axes=(2, 1), norm="ortho"),
    on("odd-length", BOX, s=(4, 9), axes=(1, 2)),
    on("whole-axis", BOX, s=(-1, 6), axes=(0, 1)),
    on("ortho", BOX, norm="ortho"),
    on("forward", BOX, axes=(1, 2), norm="forward"),
    on("vector", (7,), norm="backward"),
    on("empty-batch", (0, 2, 4), axes=(1, 2)),
    on("high-rank", (2, 1, 3, 2, 2), axes=(0, 2, 4)),
]


def plan(name: str, shape: tuple[int, ...], keywords: dict[str, Any]) -> list[tuple[int, int]]:
    """Each transformed axis with its logical length."""
    many = name.endswith("n")
    axes = positions.resolved(
        keywords.get("axes") if many else keywords.get("axis", -1), len(shape)
    )
    natural = [shape[axis] for axis in axes]
    if TRANSFORMS[name.removesuffix("n")][1] == "output":
        natural[-1] = 2 * (natural[-1] - 1)
    given = keywords.get("s", natural) if many else [keywords.get("n", natural[0])]
    return [(a, n if n != -1 else m) for a, n, m in zip(axes, given, natural, strict=True)]


def signal(t: Context, name: str, variant: Variant) -> Array:
    x = t.sample(variant.shape)
    if LONG in variant.shape:
        spikes = zip((0, 1, 977, 4096, LONG - 1), x.values[:5].tolist(), strict=True)
        x = t.array(np.zeros(LONG)).patched(dict(spikes))
    if TRANSFORMS[name.removesuffix("n")][1] != "output":
        return x
    # Half of a Hermitian signal is free, except where it is its own mirror image.
    *others, (axis, n) = plan(name, x.shape, variant.keywords)
    values = x.wide.copy()
    for at in (0, *[n // 2] * (n % 2 == 0 and n // 2 < x.shape[axis])):
        plane = values[(slice(None),) * axis + (slice(at, at + 1),)]
        origin = tuple(slice(1) if a in dict(others) else slice(None) for a in range(plane.ndim))
        kept = plane[origin].real.copy()
        plane[...] = 0
        plane[origin] = kept
    return t.array(values)


def transformed(name: str, x: Array, keywords: dict[str, Any], hard: str = "") -> Returns:
    sign, real = TRANSFORMS[name.removesuffix("n")]
    steps = plan(name, x.shape, keywords)
    want: Values = x.wide
    for axis, n in steps:
        last = axis == steps[-1][0]
        want = fourier.transform(want, n, axis, sign, hermitian=last and real == "output")
        if last and real == "input":
            want = want[(slice(None),) * axis + (slice(n // 2 + 1),)]
    count = math.prod(n for _, n in steps)
    norm = keywords.get("norm", "backward")
    want = want / (
        count**0.5 if norm == "ortho" else count if (norm == "forward") == (sign < 0) else 1
    )
    dtype = dt.real_of(x.dtype) if real == "output" else dt.complex_of(x.dtype)
    scale = np.abs(want).max(axis=tuple(axis for axis, _ in steps), keepdims=True)
    ulps = 8 + 4 * math.log2(count)
    return close_to(
        want.real if real == "output" else want, dtype, ulps=ulps, scale=scale, hard=hard
    )


@case("fft.fft fft.ifft fft.irfft fft.hfft fft.fftn fft.ifftn fft.irfftn", dt.COMPLEX)
@case("fft.rfft fft.ihfft fft.rfftn", ["float32", "float64"])
def transforms(t: Context) -> Calls:
    name = t.function.removeprefix("fft.")
    first, *others = MANY_AXES if name.endswith("n") else ONE_AXIS

    def call(topic: str, x: Array, keywords: dict[str, Any], hard: str = "") -> Call:
        return t.call(topic, x, **keywords).expect(transformed(name, x, keywords, hard))

    for variant in (first, *t.share(others)):
        yield call(variant.topic, signal(t, name, variant), variant.keywords)
    x = signal(t, name, first)
    for view in t.views(x):
        if view.layout != "broadcast":
            yield call("layouts", view, {})
    for power in (0.75, -0.75):
        yield call("scaled", t.array(x.wide * dt.FORMATS[t.dtype].max ** power), {}, "range")


def frequencies(t: Context, topic: str, n: int, dtype: str, /, **keywords: Any) -> Call:
    if t.function == "fft.rfftfreq":
        counts = list(range(n // 2 + 1))
    else:
        counts = [k if 2 * k < n else k - n for k in range(n)]
    want = [k / (n * keywords.get("d", 1)) for k in counts]
    return t.call(topic, n, **{**keywords, **t.placed}).expect(close_to(want, dtype))


@case("fft.fftfreq fft.rfftfreq")
def default_frequencies(t: Context) -> Calls:
    for n in (1, 2, 7, 8, LONG):
        yield frequencies(t, "values", n, t.defaults.real)
    for n, d in ((7, 0.1), (8, 2.5), (8, -0.5)):
        yield frequencies(t, "spacing", n, t.defaults.real, d=d)
    yield frequencies(t, "device", 8, t.defaults.real, device=DEVICE)


@case("fft.fftfreq fft.rfftfreq", dt.REAL_FLOAT, since="2024.12")
def typed_frequencies(t: Context) -> Calls:
    yield frequencies(t, "dtype", 7, t.dtype, d=0.1, dtype=DType(t.dtype))


@case("fft.fftshift fft.ifftshift", dt.FLOATING)
def shifts(t: Context) -> Calls:
    sign = 1 if t.function == "fft.fftshift" else -1

    def locate(shape: tuple[int, ...], axes: Any = None) -> Values:
        axes = positions.resolved(axes, len(shape))
        return positions.roll(shape, tuple(sign * (shape[a] // 2) for a in axes), axes)

    yield from varied(
        t,
        moving(locate),
        on("values", BOX),
        *(on("axes", BOX, axes=axes) for axes in (0, -1, (2, 1), [0])),
        on("empty", (0, 3)),
        on("high-rank", HIGH_RANK),
        on("long", (LONG,)),
    )

"""The fft extension."""

from typing import Any

import numpy as np

from xcompat.authoring import (
    DEVICE,
    HIGH_RANK,
    HUGE,
    LONG,
    Array,
    Calls,
    Context,
    DType,
    Variant,
    case,
    hermitian_half,
    on,
    varied,
)
from xcompat.authoring import dtypes as dt

OF_COMPLEX = "fft.fft fft.ifft fft.irfft fft.hfft fft.fftn fft.ifftn fft.irfftn"
OF_REAL = "fft.rfft fft.ihfft fft.rfftn"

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


def spikes(t: Context, length: int) -> Array:
    """A long signal that is zero but for five elements, whose transform is five pure tones."""
    heights = t.sample((LONG,)).values[:5].tolist()
    places = (0, 1, 977, 4096, length - 1)
    return t.array(np.zeros(length)).patched(dict(zip(places, heights, strict=True)))


def signal(t: Context, variant: Variant) -> Array:
    x = spikes(t, LONG) if LONG in variant.shape else t.sample(variant.shape)
    return hermitian_half(t, x, **variant.keywords)


@case(OF_COMPLEX, dt.COMPLEX)
@case(OF_REAL, ["float32", "float64"])
def transforms(t: Context) -> Calls:
    first, *others = MANY_AXES if t.function.endswith("n") else ONE_AXIS
    for variant in (first, *t.share(others)):
        yield t.call(variant.topic, signal(t, variant), **variant.keywords)
    x = signal(t, first)
    for view in t.views(x):
        if view.layout != "broadcast":
            yield t.call("layouts", view)
    for power in (0.75, -0.75):
        yield t.call("scaled", t.array(x.wide * dt.FORMATS[t.dtype].max ** power))


@case(OF_COMPLEX, dt.COMPLEX, deep=True)
@case(OF_REAL, ["float32", "float64"], deep=True)
def large_transforms(t: Context) -> Calls:
    """A prime length has an algorithm of its own, whose phases lose accuracy as it grows."""
    many = t.function.endswith("n")
    takes_half = t.function in ("fft.irfft", "fft.hfft", "fft.irfftn")
    for topic, n in (("large-prime", 65_537), ("large-prime-2-20", 1_048_583)):
        keywords: dict[str, Any] = {"s": (n,), "axes": (0,)} if many else {"n": n}
        x = hermitian_half(t, spikes(t, n // 2 + 1 if takes_half else n), **keywords)
        yield t.call(topic, x, **keywords).expect(isolated=True)
    keywords = {"axes": (1, 2)} if many else {}
    x = hermitian_half(t, t.sample((7, 3, 3)), **keywords)
    yield t.call("large-batch", x, **keywords).expect(isolated=True).tiled(9_400)


@case("fft.fftfreq fft.rfftfreq")
def default_frequencies(t: Context) -> Calls:
    for n in (1, 2, 7, 8, LONG):
        yield t.call("values", n, **t.placed)
    for n, d in ((7, 0.1), (8, 2.5), (8, -0.5)):
        yield t.call("spacing", n, d=d, **t.placed)
    yield t.call("device", 8, device=DEVICE)
    yield t.call("large-2-16", HUGE, **t.placed).expect(isolated=True)


@case("fft.fftfreq fft.rfftfreq", dt.REAL_FLOAT, since="2024.12")
def typed_frequencies(t: Context) -> Calls:
    yield t.call("dtype", 7, d=0.1, dtype=DType(t.dtype), **t.placed)


@case("fft.fftshift fft.ifftshift", dt.FLOATING)
def shifts(t: Context) -> Calls:
    yield from varied(
        t,
        on("values", BOX),
        *(on("axes", BOX, axes=axes) for axes in (0, -1, (2, 1), [0])),
        on("empty", (0, 3)),
        on("high-rank", HIGH_RANK),
        on("long", (LONG,)),
    )
    if t.leads:
        yield t.call("large-2-16", t.sample((HUGE,))).expect(isolated=True)

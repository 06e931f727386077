"""Faults in the fft extension."""

import numpy as np

from .registry import fault
from .tools import has, single


@fault("fft.fft")
def large_prime_factor_has_single_precision(f, x, *, n=None, axis=-1, **kw):
    r = f(x, n=n, axis=axis, **kw)
    rest = r.shape[axis]
    for p in (2, 3, 5, 7, 11, 13):
        while rest % p == 0:
            rest //= p
    return single(r) if rest > 1 else r


@fault("fft.fft")
def past_4096_only_the_first_block_is_read(f, x, **kw):
    if x.ndim == 1 and x.size > 4096:
        x = np.concat([x[:4096], np.zeros_like(x[4096:])])
    return f(x, **kw)


@fault("fft.ifft")
def ortho_scales_by_the_unpadded_length(f, x, *, n=None, axis=-1, norm="backward"):
    r = f(x, n=n, axis=axis, norm=norm)
    return r * (n / x.shape[axis]) ** 0.5 if norm == "ortho" and n and x.size else r


@fault("fft.fftn")
def sizes_go_with_sorted_axes(f, x, *, s=None, axes=None, **kw):
    f(x, s=s, axes=axes, **kw)
    return f(x, s=s, axes=axes and sorted(a % x.ndim for a in axes), **kw)


@fault("fft.ifftn", raises=True)
def size_of_minus_one_is_refused(f, x, *, s=None, **kw):
    return f(x, s=s and [max(n, 0) for n in s], **kw)


@fault("fft.rfft")
def padded_float32_is_widened(f, x, *, n=None, axis=-1, **kw):
    r = f(x, n=n, axis=axis, **kw)
    return r.astype("complex128") if has(x, "float32") and n and n > x.shape[axis] else r


@fault("fft.irfft")
def odd_length_drops_the_last_imaginary_part(f, x, *, n=None, axis=-1, **kw):
    if n and n // 2 + 1 == x.shape[axis]:
        x = x.copy()
        x.imag.swapaxes(axis, -1)[..., -1] = 0
    return f(x, n=n, axis=axis, **kw)


@fault("fft.rfftn")
def halves_the_highest_axis_not_the_last_listed(f, x, *, s=None, axes=None, **kw):
    r = f(x, s=s, axes=axes, **kw)
    return f(x, axes=sorted(a % x.ndim for a in axes), **kw) if axes and s is None else r


@fault("fft.irfftn")
def uses_its_input_as_scratch(f, x, **kw):
    r = f(x, **kw)
    if x.ndim > 2 and x.size and x.flags.carray:
        x[...] = np.fft.ifft(x, axis=0)
    return r


@fault("fft.hfft")
def forward_and_backward_are_swapped(f, x, *, norm="backward", **kw):
    return f(x, norm="backward" if norm == "forward" else norm, **kw)


@fault("fft.ihfft")
def trims_from_the_front(f, x, *, n=None, axis=-1, **kw):
    if n and n < x.shape[axis]:
        x = np.roll(x, n, axis)
    return f(x, n=n, axis=axis, **kw)


@fault("fft.fftfreq")
def nyquist_frequency_is_positive(f, n, **kw):
    r = f(n, **kw)
    if n % 2 == 0:
        r[n // 2] *= -1
    return r


@fault("fft.rfftfreq")
def spacing_has_single_precision(f, n, *, d=1.0, **kw):
    return f(n, d=float(np.float32(d)), **kw)


@fault("fft.fftshift")
def axis_zero_means_all(f, x, *, axes=None):
    return f(x, axes=None if axes == 0 else axes)


@fault("fft.ifftshift")
def odd_lengths_shift_forward_when_axes_are_listed(f, x, *, axes=None):
    return np.fft.fftshift(x, axes) if isinstance(axes, tuple | list) else f(x, axes=axes)

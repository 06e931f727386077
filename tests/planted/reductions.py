"""Faults in the searching, set, sorting, statistical and utility functions."""

import numpy as np

from .registry import fault
from .tools import as_stored, has, is_complex, is_real, is_scalar, put, single


@fault("argmax")
def tie_between_blocks_goes_to_the_later(f, x, **kw):
    r = f(x, **kw)
    if x.ndim == 1 and x.size > 4096 and x[4096:].max() == x.max():
        return np.full_like(r, 4096 + f(x[4096:]))
    return r


@fault("argmin")
def flat_index_is_in_memory_order(f, x, *, axis=None, **kw):
    return f(as_stored(x) if axis is None else x, axis=axis, **kw)


@fault("argmin")
def int64_is_compared_as_float64(f, x, **kw):
    return f(x.astype("float64") if has(x, "int64") else x, **kw)


@fault("count_nonzero")
def negative_zero_counts(f, x, **kw):
    return f(x.view("int32") if has(x, "float32") else x, **kw)


@fault("count_nonzero")
def bool_counter_along_an_axis_has_eight_bits(f, x, *, axis=None, **kw):
    r = f(x, axis=axis, **kw)
    return r % 256 if has(x, "bool") and axis is not None else r


@fault("nonzero")
def purely_imaginary_is_zero(f, x):
    return f(x.real if is_complex(x) else x)


@fault("searchsorted")
def sorter_drops_the_side(f, a, b, *, side="left", sorter=None):
    return f(a, b, side=side if sorter is None else "left", sorter=sorter)


@fault("searchsorted")
def needles_are_cast_to_the_haystack(f, a, b, **kw):
    return f(a, b.astype(a.dtype) if isinstance(b, np.ndarray) else b, **kw)


@fault("where")
def scalar_negative_zero_loses_its_sign(f, condition, a, b):
    return f(condition, *(v + 0.0 if type(v) is float else v for v in (a, b)))


@fault("where")
def uniform_condition_skips_promotion(f, condition, a, b):
    r = f(condition, a, b)
    return r.astype(a.dtype) if condition.size and condition.all() and not is_scalar(a) else r


@fault("isin")
def invert_is_ignored_for_an_empty_set(f, a, b, *, invert=False):
    return f(a, b, invert=invert and np.size(b) > 0)


@fault("isin")
def set_is_cast_to_the_elements(f, a, b, **kw):
    return f(a, b if is_scalar(a) or is_scalar(b) else b.astype(a.dtype), **kw)


@fault("unique_all")
def long_input_gives_last_occurrences(f, x):
    r = f(x)
    if x.size <= 256:
        return r
    last = np.zeros_like(r.indices)
    np.maximum.at(last, r.inverse_indices.ravel(), np.arange(x.size))
    return r._replace(indices=last)


@fault("unique_counts")
def complex_nans_are_merged(f, x):
    r = f(x)
    return r._make(np.unique(x, return_counts=True, equal_nan=True)) if is_complex(x) else r


@fault("unique_inverse")
def zero_dimensional_inverse_is_flat(f, x):
    r = f(x)
    return r._replace(inverse_indices=np.atleast_1d(r.inverse_indices))


@fault("unique_values")
def signed_zeros_are_distinct(f, x):
    if not is_real(x):
        return f(x)
    return np.concat([f(x[np.signbit(x)]), f(x[~np.signbit(x)])])


@fault("argsort")
def default_is_unstable_past_sixteen(f, x, *, axis=-1, **kw):
    r = f(x, axis=axis, **kw)
    if kw or x.shape[axis] <= 16:
        return r
    return x.shape[axis] - 1 - f(np.flip(x, axis), axis=axis)


@fault("argsort")
def descending_negates_the_lowest_integer(f, x, *, descending=False, **kw):
    if descending and has(x, "int32"):
        return f(-x, **kw)
    return f(x, descending=descending, **kw)


@fault("sort")
def long_runs_are_not_merged(f, x, **kw):
    if x.ndim == 1 and x.size > 4096:
        return np.concat([f(x[:4096], **kw), f(x[4096:], **kw)])
    return f(x, **kw)


@fault("sort")
def nan_becomes_infinity(f, x, **kw):
    return f(put(x, np.isnan(x), np.inf) if has(x, "float32") else x, **kw)


@fault("sort")
def unstable_sort_works_in_place(f, x, *, stable=True, **kw):
    r = f(x, stable=stable, **kw)
    if not stable and x.flags.writeable:
        x[...] = r
    return r


@fault("cumulative_prod")
def initial_is_zero_on_an_empty_axis(f, x, **kw):
    r = f(x, **kw)
    return r if x.size else np.zeros_like(r)


@fault("cumulative_sum")
def include_initial_drops_the_dtype(f, x, *, dtype=None, include_initial=False, **kw):
    return f(x, dtype=None if include_initial else dtype, include_initial=include_initial, **kw)


@fault("cumulative_sum")
def carry_is_lost_between_blocks(f, x, **kw):
    r = f(x, **kw)
    if r.ndim == 1 and r.size > 4097:
        r[4096:] -= r[4095]
    return r


@fault("max")
def starts_from_the_lowest_finite_number(f, x, **kw):
    return np.maximum(f(x, **kw), np.finfo(x.dtype).min) if is_real(x) else f(x, **kw)


@fault("max")
def int8_starts_from_zero(f, x, **kw):
    return np.maximum(f(x, **kw), 0) if has(x, "int8") else f(x, **kw)


@fault("min")
def nan_in_the_scalar_tail_is_dropped(f, x, **kw):
    if is_real(x) and x.ndim == 1 and x.size > 8 and x.size % 8 and np.isnan(x[-1]):
        x = x[:-1]
    return f(x, **kw)


@fault("mean")
def mean_of_nothing_is_zero(f, x, **kw):
    r = f(x, **kw)
    return np.zeros_like(r) if is_complex(x) and not x.size else r


@fault("mean")
def float64_over_several_axes_has_single_precision(f, x, *, axis=None, **kw):
    r = f(x, axis=axis, **kw)
    return single(r) if has(x, "float64") and type(axis) is tuple and len(axis) > 1 else r


@fault("prod")
def stops_at_a_zero(f, x, *, dtype=None, **kw):
    r = f(x, dtype=dtype, **kw)
    return put(r, np.isnan(r) & np.any(x == 0, **kw), 0) if is_real(x) else r


@fault("std")
def fractional_correction_is_truncated(f, x, *, correction=0, **kw):
    return f(x, correction=int(correction), **kw)


@fault("sum")
def casts_after_summing(f, x, *, dtype=None, **kw):
    r = f(x, dtype=dtype, **kw)
    return f(x, **kw).astype(r.dtype) if is_real(x) and is_real(r) else r


@fault("sum")
def uint16_accumulates_in_its_own_width(f, x, **kw):
    r = f(x, **kw)
    return r % 65536 if has(x, "uint16") and has(r, "uint64") else r


@fault("sum")
def broadcast_axis_is_read_once(f, x, **kw):
    r = f(x, **kw)
    if x.size and kw.get("axis") is None:
        return f(x[(*(slice(None if step else 1) for step in x.strides), ...)], **kw)
    return r


@fault("var")
def mean_of_squares_cancels(f, x, *, correction=0, **kw):
    r = f(x, correction=correction, **kw)
    if correction or not has(x, "float64"):
        return r
    return put(r, np.isfinite(r), np.mean(x * x, **kw) - np.mean(x, **kw) ** 2)


@fault("all")
def nan_is_false(f, x, **kw):
    return f(abs(x) > 0 if is_real(x) else x, **kw)


@fault("any")
def int64_is_narrowed_first(f, x, **kw):
    return f(x.astype("int32") if has(x, "int64") else x, **kw)


@fault("any")
def axis_out_of_range_wraps(f, x, *, axis=None, **kw):
    return f(x, axis=axis % x.ndim if type(axis) is int and axis < 0 < x.ndim else axis, **kw)


@fault("diff")
def ends_are_swapped_at_higher_orders(f, x, *, n=1, **kw):
    if n > 1 and kw.get("prepend") is not None and kw.get("append") is not None:
        kw["prepend"], kw["append"] = kw["append"], kw["prepend"]
    return f(x, n=n, **kw)

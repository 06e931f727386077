"""Faults in creation, data type functions, constants and inspection."""

from types import SimpleNamespace

import numpy as np

from .registry import fault
from .tools import has, is_complex, is_real, is_scalar, put, single


@fault("arange")
def large_integers_go_through_float64(f, *args, **kw):
    r = f(*args, **kw)
    return put(r, abs(r) < 2**62, r.astype("float64")) if has(r, "int64") else r


@fault("arange")
def negative_step_drops_the_last_partial_step(f, start, stop=None, step=1, **kw):
    r = f(start, stop, step, **kw)
    return r[:-1] if stop is not None and step < 0 and (stop - start) % step else r


@fault("asarray")
def copy_false_casts_silently(f, obj, *, copy=None, **kw):
    return f(obj, copy=None if copy is False and isinstance(obj, np.ndarray) else copy, **kw)


@fault("asarray")
def copy_true_shares_a_buffer(f, obj, *, copy=None, **kw):
    return f(obj, copy=None if copy and not isinstance(obj, np.ndarray) else copy, **kw)


@fault("asarray")
def leading_bool_decides_the_dtype(f, obj, **kw):
    r = f(obj, **kw)
    first = isinstance(obj, list | tuple) and obj and type(obj[0]) is bool
    return r.astype(bool) if first and kw.get("dtype") is None and has(r, "int64") else r


@fault("empty_like")
def zero_dimensional_becomes_one_dimensional(f, x, **kw):
    return f(np.atleast_1d(x), **kw)


@fault("eye")
def negative_k_on_a_tall_matrix_stops_early(f, rows, cols=None, **kw):
    r = f(rows, cols, **kw)
    r[r.shape[1] :] = 0
    return r


@fault("from_dlpack")
def copy_true_is_ignored(f, x, *, copy=None, **kw):
    return f(x, copy=None if copy else copy, **kw)


@fault("full")
def negative_zero_is_a_memset(f, shape, fill_value, **kw):
    r = f(shape, fill_value, **kw)
    return np.zeros_like(r) if fill_value == 0 else r


@fault("full_like")
def integer_goes_through_a_double(f, x, fill_value, **kw):
    large = type(fill_value) is int and abs(fill_value) > 2**53
    return f(x, fill_value >> 11 << 11 if large else fill_value, **kw)


@fault("linspace")
def one_point_is_the_stop(f, start, stop, num, **kw):
    return f(start, stop, 2, **kw)[1:] if num == 1 else f(start, stop, num, **kw)


@fault("linspace")
def complex_ignores_endpoint(f, start, stop, num, *, endpoint=True, **kw):
    return f(start, stop, num, endpoint=endpoint or isinstance(start + stop, complex), **kw)


@fault("meshgrid")
def three_inputs_are_always_ij(f, *arrays, indexing="xy"):
    return f(*arrays, indexing="ij" if len(arrays) > 2 else indexing)


@fault("tril")
def masks_by_multiplying(f, x, **kw):
    return (
        put(f(x, **kw), ~np.isfinite(x) & (f(x, **kw) == 0), np.nan) if is_real(x) else f(x, **kw)
    )


@fault("triu")
def k_is_clamped_to_the_rows(f, x, *, k=0):
    return f(x, k=min(k, x.shape[-2]))


@fault("astype")
def imaginary_part_does_not_count_as_true(f, x, dtype, **kw):
    return f(x.real if is_complex(x) and dtype == np.bool else x, dtype, **kw)


@fault("astype")
def float_to_uint64_goes_through_int64(f, x, dtype, **kw):
    r = f(x, dtype, **kw)
    return np.minimum(r, 2**63) if is_real(x) and dtype == np.uint64 else r


@fault("astype")
def does_not_copy_by_default(f, x, dtype, **kw):
    return f(x, dtype, **{"copy": False, **kw})


@fault("can_cast")
def uint32_fits_int32(f, source, to):
    return f(source, to) or (np.result_type(source) == np.uint32 and to == np.int32)


@fault("finfo")
def complex64_counts_both_parts(f, kind):
    r = f(kind)
    found = {name: getattr(r, name) for name in ("eps", "max", "min", "smallest_normal", "dtype")}
    return SimpleNamespace(bits=64, **found) if np.result_type(kind) == np.complex64 else r


@fault("iinfo", raises=True)
def arrays_are_refused(f, kind):
    return f(np.dtype(object) if isinstance(kind, np.ndarray) else kind)


@fault("isdtype")
def dtypes_in_a_tuple_are_ignored(f, dtype, kind):
    return f(dtype, tuple(k for k in kind if isinstance(k, str)) if type(kind) is tuple else kind)


@fault("result_type")
def third_dtype_is_ignored(f, *args):
    return f(*args) if any(map(is_scalar, args)) else f(*args[:2])


@fault("result_type")
def complex_scalar_widens_float32(f, *args):
    return f(*args, np.complex128) if any(type(a) is complex for a in args) else f(*args)


@fault("e")
def has_single_precision(value):
    return float(single(np.float64(value)))


@fault("pi")
def has_fifteen_digits(value):
    return round(value, 14)


@fault("info.dtypes")
def tuple_of_kinds_uses_the_first(f, *, kind=None, **kw):
    return f(kind=kind[0] if type(kind) is tuple and kind else kind, **kw)


@fault("info.capabilities", raises=True)
def max_dimensions_is_absent(f):
    return {key: value for key, value in f().items() if key != "max dimensions"}


@fault("info.default_dtypes")
def default_integer_is_not_the_one_in_use(f, **kw):
    return {**f(**kw), "integral": np.dtype("int32")}

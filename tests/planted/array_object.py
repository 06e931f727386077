"""Faults in the operators, indexing, attributes and methods of the array object."""

import numpy as np

from .registry import fault
from .tools import as_stored, both, has, is_complex, is_real, is_scalar, join, put, single


def parts(key):
    return key if type(key) is tuple else (key,)


@fault("__add__")
def scalar_has_single_precision(f, x, y):
    return f(x, float(np.float32(y)) if type(y) is float and abs(y) < 1e30 else y)


@fault("__iadd__")
def update_of_a_strided_target_is_lost(f, x, y):
    f(x if x.flags.forc else x.copy(), y)
    return x


@fault("__isub__")
def target_grows_by_broadcasting(f, x, y):
    return f(x, y) if np.broadcast(x, y).shape == x.shape else x - y


@fault("__rsub__")
def complex_scalar_is_not_reflected(f, x, y):
    return x - y if type(y) is complex and is_real(x) else f(x, y)


@fault("__mul__")
def complex_scalar_widens_float32(f, x, y):
    return f(x.astype("float64") if has(x, "float32") and type(y) is complex else x, y)


@fault("__rtruediv__")
def multiplies_by_the_reciprocal(f, x, y):
    r = f(x, y)
    return put(r, (abs(x) > 1e-30) & (abs(x) < 1e30), y * (1 / x)) if is_real(r) else r


@fault("__ifloordiv__")
def in_place_integers_truncate(f, x, y):
    if not has(x, "int32", "int64"):
        return f(x, y)
    return f(np.subtract(x, np.fmod(x, y), out=x), y)


@fault("__rmod__")
def takes_the_sign_of_the_dividend(f, x, y):
    return np.fmod(y, x) if has(x, "int8", "int16") else f(x, y)


@fault("__mod__")
def zero_keeps_the_sign_of_the_dividend(f, x, y):
    x, y = both(x, y)
    return put(f(x, y), x == 0, np.fmod(x, y)) if is_real(x) else f(x, y)


@fault("__rpow__")
def negative_scalar_base_goes_through_log(f, x, y):
    r = f(x, y)
    return put(r, np.isfinite(x) & (x != 0), np.nan) if is_real(r) and is_scalar(y) and y < 0 else r


@fault("__matmul__")
def transposed_right_operand_is_read_as_stored(f, x, y):
    return f(x, as_stored(y) if y.ndim == 2 and y.flags.f_contiguous else y)


@fault("__imatmul__")
def multiplies_from_the_left(f, x, y):
    if x.ndim == 2 and x.shape == y.shape == y.shape[::-1]:
        x[...] = y @ x
        return x
    return f(x, y)


@fault("__and__")
def negative_scalar_is_not_sign_extended(f, x, y):
    return f(x, y & 0xFFFFFFFF if has(x, "int64") and type(y) is int and y < 0 else y)


@fault("__ror__")
def bool_scalar_gives_an_integer(f, x, y):
    return f(x, y).astype("uint8") if has(x, "bool") and type(y) is bool else f(x, y)


@fault("__irshift__")
def in_place_int8_shift_is_logical(f, x, y):
    if not has(x, "int8"):
        return f(x, y)
    f(x.view("uint8"), np.asarray(y).astype("uint8"))
    return x


@fault("__lshift__")
def shifts_before_promoting(f, x, y):
    r = f(x, y)
    return r.astype(x.dtype).astype(r.dtype)


@fault("__neg__")
def imaginary_zero_keeps_its_sign(f, x):
    return join(x, -x.real, 0 - x.imag) if is_complex(x) else f(x)


@fault("__ne__")
def nan_scalar_equals_nan(f, x, y):
    return ~np.isnan(x) if is_scalar(y) and y != y else f(x, y)


@fault("__lt__")
def mixed_signs_are_compared_as_unsigned(f, x, y):
    return f(x, y.astype("uint16") if has(x, "uint16") and has(y, "int16") else y)


@fault("__ge__")
def int32_is_compared_by_subtracting(f, x, y):
    return f(np.asarray(x - y), 0) if has(x, "int32") and has(y, "int32") else f(x, y)


@fault("__getitem__")
def negative_step_starts_from_the_wrong_end(f, x, key):
    if type(key) is slice and key.start is key.stop is None and (key.step or 1) < -1:
        return x[:: -key.step][::-1]
    return f(x, key)


@fault("__getitem__")
def zero_dimensional_false_mask_selects(f, x, key):
    return f(x, None if has(key, "bool") and key.ndim == 0 else key)


@fault("__getitem__")
def new_axis_after_an_ellipsis_goes_first(f, x, key):
    r = f(x, key)
    last = parts(key)[-2:]
    return r[None, ..., 0] if len(last) == 2 and last[0] is ... and last[1] is None else r


@fault("__setitem__")
def mask_fills_in_memory_order(f, x, key, value):
    if has(key, "bool") and key.shape == x.shape and np.ndim(value) == 1 and x.flags.f_contiguous:
        return f(x.T, key.T, value)
    return f(x, key, value)


@fault("__setitem__")
def large_integer_goes_through_a_double(f, x, key, value):
    return f(x, key, value >> 11 << 11 if type(value) is int and abs(value) > 2**53 else value)


@fault("__setitem__")
def reversed_slice_is_filled_forwards(f, x, key, value):
    f(x, key, value)
    if type(key) is slice and (key.step or 1) < 0:
        f(x, key, x[key][::-1].copy())


@fault("__bool__")
def tiny_float64_is_false(f, x):
    return f(single(x) if has(x, "float64") else x)


@fault("__int__")
def negative_fractions_are_floored(f, x):
    return f(np.asarray(np.floor(x)) if is_real(x) else x)


@fault("__int__")
def uint64_is_signed(f, x):
    return f(x.view("int64") if has(x, "uint64") else x)


@fault("__float__")
def float32_goes_through_its_shortest_text(f, x):
    return float(str(x)) if has(x, "float32") and not x.ndim else f(x)


@fault("__complex__")
def parts_are_combined_by_arithmetic(f, x):
    return f(x).real + 1j * f(x).imag


@fault("__index__")
def whole_floats_are_accepted(f, x):
    return int(x) if is_real(x) and not x.ndim and x % 1 == 0 else f(x)


@fault("__dlpack__")
def strides_are_not_exported(f, x, **kw):
    return f(as_stored(x) if x.flags.f_contiguous else x, **kw)


@fault("__dlpack__")
def copy_true_exports_the_same_memory(f, x, *, copy=None, **kw):
    return f(x, copy=None if copy else copy, **kw)


@fault("__dlpack_device__")
def gives_a_list(f, x):
    return list(f(x))


@fault("__array_namespace__")
def any_version_is_accepted(f, x, *, api_version=None):
    return f(x)


@fault("to_device")
def zero_dimensional_gains_an_axis(f, x, *args, **kw):
    return f(np.atleast_1d(x), *args, **kw)


@fault("mT")
def rank_four_reverses_the_stack_too(f, x):
    return f(x).swapaxes(0, 1) if x.ndim == 4 else f(x)


@fault("T")
def complex_is_conjugated(f, x):
    return f(x).conj() if is_complex(x) else f(x)


@fault("size")
def zero_dimensional_is_empty(f, x):
    return f(x) if x.ndim else 0

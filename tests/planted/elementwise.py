"""Faults in real and complex floating-point, integer and boolean elementwise functions."""

import numpy as np

from .registry import fault
from .tools import (
    both,
    has,
    is_complex,
    is_real,
    is_scalar,
    join,
    position,
    put,
    single,
    tail,
    tf32,
)


@fault("abs")
def complex64_squares_overflow(f, x):
    if not has(x, "complex64"):
        return f(x)
    return put(f(x), np.isfinite(x) & (f(x) > 1), np.sqrt(x.real**2 + x.imag**2))


@fault("abs")
def nan_real_part_hides_infinite_imaginary_part(f, x):
    return put(f(x), np.isnan(x.real), np.nan) if is_complex(x) else f(x)


@fault("acos")
def wrong_side_of_the_left_cut(f, x):
    return f(put(x, (x.real < -1) & (x.imag == 0), x.real)) if is_complex(x) else f(x)


@fault("acosh")
def cancels_just_above_one(f, x):
    return put(f(x), x < 2, np.log(x + np.sqrt(x * x - 1))) if has(x, "float64") else f(x)


@fault("add")
def zero_dimensional_operand_does_not_promote(f, a, b):
    weak = has(a, "float32") and has(b, "float64") and b.ndim == 0 < a.ndim
    return f(a, b.astype(a.dtype) if weak else b)


@fault("add")
def uint32_with_int8_wraps_at_32_bits(f, a, b):
    r = f(a, b)
    return r.astype("int32").astype(r.dtype) if has(a, "uint32") and has(b, "int8") else r


@fault("asinh")
def cancels_for_large_negative_input(f, x):
    if not is_real(x):
        return f(x)
    return put(f(x), (x < -10) & (x > -1e6), np.log(x + np.sqrt(x * x + 1)))


@fault("atan")
def wrong_side_of_the_lower_cut(f, x):
    if not is_complex(x):
        return f(x)
    return f(put(x, (x.real == 0) & (x.imag < -1) & np.isfinite(x), join(x, 0.0, x.imag)))


@fault("atan2")
def two_negative_zeros_give_zero(f, a, b):
    a, b = both(a, b)
    return put(f(a, b), (a == 0) & (b == 0) & np.signbit(a), -0.0)


@fault("bitwise_left_shift")
def int64_count_is_masked_to_five_bits(f, a, b):
    return f(a, b & 31) if has(a, "int64") and is_scalar(b) else f(a, b)


@fault("bitwise_right_shift")
def uint64_shift_is_arithmetic(f, a, b):
    a, b = both(a, b)
    return f(a.view("int64"), b.view("int64")).view("uint64") if has(a, "uint64") else f(a, b)


@fault("ceil")
def int64_goes_through_float64(f, x):
    return put(x, abs(x) < 2**62, x.astype("float64")) if has(x, "int64") else f(x)


@fault("clip")
def nan_in_upper_bound_is_ignored(f, x, min=None, max=None):
    return f(x, min, put(max, np.isnan(max), np.inf) if is_real(max) else max)


@fault("clip")
def lone_upper_bound_of_zero_is_ignored(f, x, min=None, max=None):
    return f(x, min, None if min is None and is_scalar(max) and not max else max)


@fault("copysign")
def sign_of_nan_is_not_copied(f, a, b):
    return f(a, put(b, np.isnan(b), 1) if is_real(b) else b)


@fault("cos")
def float32_range_reduction_is_naive(f, x):
    wide = x.real.astype("float64")
    return put(f(x), abs(x) > 1e15, f(wide % (2 * np.pi))) if has(x, "float32") else f(x)


@fault("cosh")
def overflows_just_before_it_should(f, x):
    return put(f(x), np.isinf(np.exp(abs(x))), np.inf) if is_real(x) else f(x)


@fault("divide")
def scalar_divisor_becomes_a_reciprocal(f, a, b):
    if not (is_real(a) and is_scalar(b) and 1e-30 < abs(b) < 1e30):
        return f(a, b)
    return a * (1 / b)


@fault("divide")
def complex_divisor_of_a_real_array_is_conjugated(f, a, b):
    return f(a, b.conj() if is_real(a) and is_complex(b) else b)


@fault("equal")
def int64_compared_as_float64(f, a, b):
    return f(a.astype(float), b.astype(float)) if has(a, "int64") and has(b, "int64") else f(a, b)


@fault("exp")
def strided_float64_takes_a_single_precision_path(f, x):
    r = f(x)
    slow = has(x, "float64") and not x.flags.forc
    return put(r, abs(x) < 80, single(r)) if slow else r


@fault("expm1")
def scalar_tail_subtracts_one(f, x):
    return put(f(x), tail(x, 8), np.exp(x) - 1) if has(x, "float32") else f(x)


@fault("floor")
def large_float64_goes_through_int64(f, x):
    return put(f(x), np.isfinite(x) & (x != 0), f(x).astype("int64")) if has(x, "float64") else f(x)


@fault("floor_divide")
def int16_truncates_for_negative_divisors(f, a, b):
    a, b = both(a, b)
    return put(f(a, b), (b < 0) & (a > 0), -f(a, -b)) if has(a, "int16") else f(a, b)


@fault("greater")
def scalar_is_not_rounded_to_float32(f, a, b):
    return f(a.astype("float64") if has(a, "float32") and type(b) is float else a, b)


@fault("hypot")
def squares_underflow(f, a, b):
    a, b = both(a, b)
    return put(f(a, b), f(a, b) < 1, np.sqrt(a * a + b * b)) if has(a, "float64") else f(a, b)


@fault("isfinite")
def parts_are_added_first(f, x):
    return f(x.real + x.imag) if is_complex(x) else f(x)


@fault("less_equal")
def last_bit_neighbours_are_equal(f, a, b):
    a, b = both(a, b)
    if not has(a, "float64"):
        return f(a, b)
    return f(a, b) | ((np.nextafter(b, np.inf) == a) & (abs(b) > 1e-300) & np.isfinite(a))


@fault("log")
def modulus_overflows(f, x):
    return put(f(x), np.isinf(abs(x)) & np.isfinite(x), np.inf) if is_complex(x) else f(x)


@fault("log10")
def negative_zero_gives_nan(f, x):
    return put(f(x), np.signbit(x), np.nan) if has(x, "float32") else f(x)


@fault("logaddexp")
def two_positive_infinities_give_nan(f, a, b):
    return put(f(a, b), (a == np.inf) & (b == np.inf), np.nan)


@fault("logical_xor")
def last_partial_block_is_or(f, a, b):
    r = f(a, b)
    return put(r, tail(r, 4096), np.logical_or(a, b))


@fault("maximum")
def vector_body_drops_nan_in_first_operand(f, a, b):
    a, b = both(a, b)
    return put(f(a, b), (position(a) < a.size // 16 * 16) & np.isnan(a), b)


@fault("minimum")
def uint32_compared_as_signed(f, a, b):
    a, b = both(a, b)
    return f(a.view("int32"), b.view("int32")).view("uint32") if has(a, "uint32") else f(a, b)


@fault("multiply")
def scalar_zero_is_folded(f, a, b):
    return np.zeros_like(f(a, b)) if is_real(a) and is_scalar(b) and b == 0 else f(a, b)


@fault("nextafter")
def equal_operands_return_the_first(f, a, b):
    a, b = both(a, b)
    return put(f(a, b), a == b, a)


@fault("pow")
def negative_base_with_huge_exponent_is_nan(f, a, b):
    a, b = both(a, b)
    if not is_real(a):
        return f(a, b)
    return put(f(a, b), (a < 0) & np.isfinite(a) & np.isfinite(b) & (abs(b) >= 2.0**63), np.nan)


@fault("pow")
def int64_goes_through_float64_power(f, a, b):
    a, b = both(a, b)
    r = f(a, b)
    return put(r, abs(r) < 2**62, r.astype("float64")) if has(a, "int64") else r


@fault("reciprocal")
def newton_steps_leave_the_last_bit_wrong(f, x):
    if not has(x, "float32"):
        return f(x)
    r = tf32(f(x))
    for _ in range(3):
        r = r * (2 - x * r)
    return put(f(x), (abs(x) > 1e-30) & (abs(x) < 1e30), r)


@fault("remainder")
def large_quotient_cancels(f, a, b):
    a, b = both(a, b)
    if not has(a, "float64"):
        return f(a, b)
    return put(f(a, b), (abs(a / b) > 1e9) & np.isfinite(a / b), a - np.floor(a / b) * b)


@fault("round")
def largest_number_below_a_half_rounds_up(f, x):
    return put(f(x), (x > 0) & (x < 0.5), np.floor(x + 0.5)) if is_real(x) else f(x)


@fault("round")
def imaginary_ties_go_away_from_zero(f, x):
    if not is_complex(x):
        return f(x)
    return join(x, f(x.real), put(f(x.imag), abs(x.imag) % 1 == 0.5, x.imag + np.sign(x.imag) / 2))


@fault("sign")
def tiny_complex_is_zero(f, x):
    return put(f(x), x.real**2 + x.imag**2 == 0, 0) if is_complex(x) else f(x)


@fault("sqrt")
def complex_real_part_cancels(f, x):
    r = f(x)
    if not is_complex(x):
        return r
    naive = join(x, np.sqrt((abs(x) + x.real) / 2), r.imag)
    return put(r, (x.real < 0) & (abs(x) < 1e15) & (abs(x) > 1e-15), naive)


@fault("subtract")
def scalar_zero_on_the_left_negates(f, a, b):
    return -b if is_real(b) and type(a) in (int, float) and a == 0 else f(a, b)


@fault("tanh")
def complex_with_large_real_part_is_nan(f, x):
    if not is_complex(x):
        return f(x)
    return put(f(x), np.isfinite(x) & np.isinf(np.cosh(2 * x.real)), np.nan)

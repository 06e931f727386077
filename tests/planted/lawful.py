"""Ways to differ from NumPy that the standard allows."""

import numpy as np

from .registry import variation
from .tools import both, has, is_complex, is_real, join, put


def flushed(x):
    if is_complex(x):
        return join(x, flushed(x.real), flushed(x.imag))
    return put(x, abs(x) < np.finfo(x.dtype).tiny, np.copysign(0, x)) if is_real(x) else x


def nudged(r, ulps):
    """Off by some units in the last place, except where the standard gives the exact value."""
    if not is_real(r):
        return r
    moved = r - ulps * np.spacing(r)
    return put(r, np.isfinite(moved) & (abs(r) > 1e-30) & (abs(r) != 1), moved)


def order_with_nans_first(x, axis=-1, descending=False, stable=True):
    rank = np.unique(x, return_inverse=True)[1].reshape(x.shape)
    rank = np.where(np.isnan(x), -1, rank)
    return np.argsort(-rank if descending else rank, axis=axis, stable=True)


@variation("add", "subtract", "multiply", "divide", "sqrt", "square", "reciprocal", "__mul__")
def subnormals_are_flushed(f, *args):
    return flushed(f(*map(flushed, args)))


@variation("add", "subtract")
def a_real_operand_has_no_imaginary_part(f, a, b):
    r = np.asarray(f(a, b))
    if np.iscomplexobj(a) == np.iscomplexobj(b):
        return r
    sign = -1 if f(1, 1) == 0 else 1
    return join(r, r.real, np.imag(a) if np.iscomplexobj(a) else sign * np.imag(b))


@variation("multiply", "divide")
def a_real_factor_scales_each_part(f, a, b):
    r = np.asarray(f(a, b))
    if not np.iscomplexobj(a) or np.iscomplexobj(b):
        return r
    z, factor = both(a, b)
    return join(r, f(z.real, factor.real), f(z.imag, factor.real))


@variation("exp", "expm1", "log1p", "sin", "tanh", "atan2", "hypot", "pow")
def subnormal_results_are_flushed(f, *args):
    return flushed(f(*args))


@variation("cos", "tan", "log", "log2", "asin", "atan", "sinh", "asinh")
def two_ulps_off(f, x):
    return nudged(f(x), 2)


@variation("log10", "acos", "cosh", "acosh", "atanh")
def float32_is_four_ulps_off(f, x):
    return nudged(f(x.astype("float64")).astype(x.dtype), 4) if has(x, "float32") else f(x)


@variation("floor_divide")
def infinities_follow_the_preferred_rule(f, a, b):
    a, b = both(a, b)
    return put(f(a, b), np.isinf(a) | np.isinf(b), np.floor(a / b)) if is_real(a) else f(a, b)


@variation("__floordiv__")
def is_the_floor_of_the_rounded_quotient(f, a, b):
    return np.floor(a / b) if is_real(a) else f(a, b)


@variation("divide")
def complex_quotient_follows_the_textbook(f, a, b):
    a, b = both(a, b)
    if not is_complex(a):
        return f(a, b)
    p, q, r, s = a.real, a.imag, b.real, b.imag
    quotient = join(a, (p * r + q * s) / (r * r + s * s), (q * r - p * s) / (r * r + s * s))
    return put(f(a, b), np.isfinite(a) & np.isfinite(b), quotient)


@variation("__imul__", "__isub__")
def strided_target_is_rebound_not_changed(f, x, y):
    return f(x if x.flags.forc else x.copy(), y)


@variation("remainder")
def integer_division_by_zero_gives_the_dividend(f, a, b):
    a, b = both(a, b)
    return put(f(a, b), b == 0, a) if a.dtype.kind in "iu" else f(a, b)


@variation("__truediv__", "__add__", "__sub__", "logaddexp")
def nan_has_the_other_sign(f, a, b):
    r = f(a, b)
    return put(r, np.isnan(r), -r) if is_real(r) else r


@variation("maximum", "minimum")
def other_zero_of_a_pair(f, a, b):
    a, b = both(a, b)
    r = f(a, b)
    return put(r, (a == b) & (np.signbit(a) != np.signbit(b)), -r) if is_real(r) else r


@variation("max", "min")
def other_zero_of_many(f, x, **kw):
    r = f(x, **kw)
    if not is_real(x):
        return r
    plus, minus = (np.any((x == 0) & (np.signbit(x) == sign), **kw) for sign in (False, True))
    return put(r, (r == 0) & plus & minus, -r)


@variation("sort")
def nans_come_first(f, x, *, axis=-1, **kw):
    r = f(x, axis=axis, **kw)
    return np.take_along_axis(x, order_with_nans_first(x, axis, **kw), axis) if is_real(x) else r


@variation("argsort")
def nans_come_first_and_unstable_ties_are_reversed(f, x, *, axis=-1, stable=True, **kw):
    f(x, axis=axis, **kw)
    if stable:
        return order_with_nans_first(x, axis, **kw)
    return x.shape[axis] - 1 - order_with_nans_first(np.flip(x, axis), axis, **kw)


@variation("unique_values", "unique_counts", "unique_inverse", "unique_all")
def values_are_in_reverse_order(f, x):
    r = f(x)
    if not isinstance(r, tuple):
        return r[::-1]
    fields = r._asdict().items()
    return r._make(len(r.values) - 1 - v if k == "inverse_indices" else v[::-1] for k, v in fields)


@variation("sum", "prod", "mean", "var", "std")
def reduces_from_the_other_end(f, x, **kw):
    return f(np.flip(x, kw.get("axis")).copy() if x.ndim else x, **kw)


@variation("matmul", "vecdot", "tensordot")
def float32_accumulates_in_float64(f, a, b, **kw):
    if has(a, "float32") and has(b, "float32"):
        return f(a.astype("float64"), b.astype("float64"), **kw).astype("float32")
    return f(a, b, **kw)


@variation("flip", "permute_dims", "broadcast_to", "squeeze", "real", "linalg.diagonal", "mT")
def views_are_copies(f, *args, **kw):
    return np.array(f(*args, **kw), order="F")


@variation("empty", "empty_like")
def memory_is_poisoned(f, *args, **kw):
    r = f(*args, **kw)
    r[...] = np.nan if r.dtype.kind in "fc" else 1
    return r


@variation("linalg.eigh", "linalg.eig")
def eigenpairs_are_reversed_and_turned(f, x):
    r = f(x)
    return r._make((r[0][..., ::-1], r[1][..., ::-1] * (1j if is_complex(x) else -1)))


@variation("linalg.eigvalsh", "linalg.eigvals")
def eigenvalues_are_reversed(f, x):
    return f(x)[..., ::-1]


@variation("linalg.qr")
def factors_have_other_signs(f, x, **kw):
    r = f(x, **kw)
    return r._replace(Q=-r.Q, R=-r.R)


@variation("linalg.svd")
def singular_vectors_have_another_phase(f, x, **kw):
    r, phase = f(x, **kw), 1j if is_complex(x) else -1
    return r._replace(U=r.U * phase, Vh=r.Vh * phase.conjugate())


@variation("linalg.inv")
def goes_through_qr(f, x):
    f(x)
    q, r = np.linalg.qr(x)
    return np.linalg.solve(r, q.conj().mT)


@variation("fft.fft", "fft.ifft")
def is_the_conjugate_of_the_mirrored_transform(f, x, *, axis=-1, **kw):
    return np.roll(np.flip(f(x.conj(), axis=axis, **kw), axis), 1, axis).conj()


@variation("info.default_device")
def is_not_predictable(f):
    return None

"""Faults in the linear algebra functions and the linalg extension."""

import numpy as np

from .registry import fault
from .tools import adjoint, as_stored, has, is_complex, is_real, put, single, tf32


@fault("matmul")
def large_float32_uses_tf32(f, a, b):
    fast = has(a, "float32") and has(b, "float32") and a.ndim > 1 and a.shape[-1] >= 32
    return f(tf32(a), tf32(b)) if fast else f(a, b)


@fault("matmul")
def two_complex_vectors_are_conjugated(f, a, b):
    return f(a.conj() if a.ndim == b.ndim == 1 and is_complex(a) else a, b)


@fault("matmul")
def int64_goes_through_float64(f, a, b):
    r = f(a, b)
    return put(r, abs(r) < 2**62, r.astype("float64")) if has(r, "int64") else r


@fault("matrix_transpose")
def complex_stack_is_conjugated(f, x):
    return f(x.conj() if is_complex(x) and x.ndim > 2 else x)


@fault("tensordot")
def pairing_of_axes_is_lost(f, a, b, *, axes=2):
    r = f(a, b, axes=axes)
    if type(axes) is int:
        return r
    left, right = (sorted(i % x.ndim for i in s) for x, s in zip((a, b), axes, strict=True))
    same = [a.shape[i] for i in left] == [b.shape[i] for i in right]
    return f(a, b, axes=(left, right)) if same else r


@fault("vecdot")
def other_axes_skip_the_conjugate(f, a, b, *, axis=-1):
    return f(a.conj() if axis != -1 and is_complex(a) else a, b, axis=axis)


@fault("vecdot")
def contracted_axis_is_broadcast(f, a, b, **kw):
    return f(*np.broadcast_arrays(a, b), **kw)


@fault("linalg.cholesky")
def upper_is_not_conjugated(f, x, *, upper=False):
    return f(x).mT if upper else f(x)


@fault("linalg.cholesky")
def adds_a_fixed_jitter(f, x, **kw):
    return f(x + 1e-18 * np.eye(x.shape[-1], dtype=x.dtype), **kw)


@fault("linalg.cross")
def mixed_dtypes_take_the_first(f, a, b, **kw):
    return f(a, b, **kw).astype(a.dtype) if is_real(b) else f(a, b, **kw)


@fault("linalg.det")
def empty_matrix_gives_zero(f, x):
    return f(x) if x.shape[-1] else np.zeros_like(f(x))


@fault("linalg.det")
def zero_leading_pivot_gives_nan(f, x):
    return put(f(x), x[..., 0, 0] == 0, np.nan) if x.shape[-1] > 1 else f(x)


@fault("linalg.diagonal")
def offset_past_the_edge_is_clamped(f, x, *, offset=0):
    return f(x, offset=min(offset, max(x.shape[-1] - 1, 0)))


@fault("linalg.eig")
def real_input_swaps_conjugate_vectors(f, x):
    r = f(x)
    return r._replace(eigenvectors=r.eigenvectors.conj()) if is_real(x) else r


@fault("linalg.eigh")
def repeated_eigenvalues_share_a_vector(f, x):
    r = f(x)
    w, v = r.eigenvalues, r.eigenvectors.copy()
    close = np.isclose(w[..., 1:], w[..., :-1], rtol=1e-6, atol=0)[..., None, :]
    v[..., 1:] = np.where(close, v[..., :-1], v[..., 1:])
    return r._replace(eigenvectors=v)


@fault("linalg.eigvals")
def real_spectrum_has_a_real_dtype(f, x):
    r = f(x)
    return r.real if is_real(x) and x.shape[-1] > 1 and not r.imag.any() else r


@fault("linalg.eigvalsh")
def negative_eigenvalues_lose_their_sign(f, x):
    return abs(f(x)) if has(x, "complex64") else f(x)


@fault("linalg.inv")
def column_major_input_is_transposed(f, x):
    return f(as_stored(x) if x.flags.f_contiguous else x)


@fault("linalg.inv")
def large_complex128_has_single_precision(f, x):
    return single(f(x)) if has(x, "complex128") and x.shape[-1] > 16 else f(x)


@fault("linalg.matmul")
def vector_times_stack_keeps_the_added_axis(f, a, b):
    return f(a[None] if a.ndim == 1 and b.ndim > 2 else a, b)


@fault("linalg.matrix_norm")
def negative_one_and_infinity_are_swapped(f, x, *, ord="fro", **kw):
    return f(x, ord=-np.inf if ord == -1 else ord, **kw)


@fault("linalg.matrix_norm")
def nuclear_norm_drops_keepdims(f, x, *, ord="fro", keepdims=False):
    return f(x, ord=ord, keepdims=keepdims and ord != "nuc")


@fault("linalg.matrix_power")
def zeroth_power_drops_the_stack(f, x, n):
    r = f(x, n)
    return r if n else np.eye(x.shape[-1], dtype=r.dtype)


@fault("linalg.matrix_rank")
def tolerance_is_relative_to_the_whole_stack(f, x, *, rtol=None):
    r = f(x, rtol=rtol)
    if x.ndim == 2 or not x.size or rtol is not None:
        return r
    s = np.linalg.svdvals(x)
    return np.sum(s > s.max() * max(x.shape[-2:]) * np.finfo(s.dtype).eps, axis=-1)


@fault("linalg.matrix_rank")
def float32_uses_the_float64_epsilon(f, x, *, rtol=None):
    return f(x, rtol=1e-15 if rtol is None and has(x, "float32") else rtol)


@fault("linalg.outer")
def second_vector_is_conjugated(f, a, b):
    return f(a, b.conj() if is_complex(b) else b)


@fault("linalg.pinv")
def array_of_tolerances_uses_the_first(f, x, *, rtol=None):
    return f(x, rtol=rtol.flat[0] if isinstance(rtol, np.ndarray) and rtol.size else rtol)


@fault("linalg.pinv")
def default_cutoff_is_too_coarse(f, x, *, rtol=None):
    return f(x, rtol=1e-6 if rtol is None and has(x, "float64") else rtol)


@fault("linalg.qr")
def orthogonality_is_lost_when_ill_conditioned(f, x, **kw):
    r = f(x, **kw)
    square = r.R.shape[-1] == r.R.shape[-2]
    if not (has(x, "float64") and square and np.linalg.diagonal(r.R).all()):
        return r
    return r._replace(Q=x @ np.linalg.inv(r.R))


@fault("linalg.qr")
def complete_q_is_padded_with_zeros(f, x, **kw):
    r = f(x, **kw)
    r.Q[..., x.shape[-1] :] = 0
    return r


@fault("linalg.slogdet")
def determinant_overflows_first(f, x):
    r = f(x)
    return r._replace(logabsdet=np.log(abs(np.linalg.det(x))))


@fault("linalg.solve")
def matrix_that_looks_like_a_stack_of_vectors(f, a, b):
    if a.ndim == 3 and b.shape == a.shape[:-1]:
        return f(a, b[..., None])[..., 0]
    return f(a, b)


@fault("linalg.solve")
def normal_equations_square_the_condition(f, a, b):
    r = f(a, b)
    if not (has(a, "float64") and b.ndim > 1 and a.size and 1e-50 < abs(a).max() < 1e50):
        return r
    return (np.linalg.pinv(adjoint(a) @ a, rtol=0) @ (adjoint(a) @ b)).astype(r.dtype)


@fault("linalg.svd")
def wide_complex_v_is_not_conjugated(f, x, **kw):
    r = f(x, **kw)
    return r._replace(Vh=r.Vh.conj()) if x.shape[-2] < x.shape[-1] else r


@fault("linalg.svdvals")
def small_values_come_from_the_gram_matrix(f, x):
    r = f(x)
    if not (has(x, "float64") and x.size and 1e-50 < abs(x).max() < 1e50):
        return r
    return np.sqrt(abs(np.linalg.eigvalsh(x.mT @ x)))[..., ::-1][..., : r.shape[-1]]


@fault("linalg.tensordot")
def outer_product_has_its_operands_swapped(f, a, b, *, axes=2):
    return f(b, a, axes=0) if axes == 0 else f(a, b, axes=axes)


@fault("linalg.trace")
def int8_overflows_before_widening(f, x, **kw):
    r = f(x, **kw)
    return r.astype("int8").astype(r.dtype) if has(x, "int8") else r


@fault("linalg.vector_norm")
def fractional_order_is_rounded(f, x, *, ord=2, **kw):
    return f(x, ord=round(ord) if 1 < ord < np.inf else ord, **kw)


@fault("linalg.vector_norm")
def pair_of_axes_is_a_matrix_norm(f, x, *, axis=None, ord=2, **kw):
    r = f(x, axis=axis, ord=ord, **kw)
    matrix = type(axis) is tuple and len(axis) == 2 and ord in (1, np.inf) and x.size
    return np.linalg.norm(x, ord, axis, **kw) if matrix else r

"""Small things that many changes need."""

import numpy as np


def has(x, *dtypes):
    """Whether ``x`` is an array of one of the dtypes."""
    return isinstance(x, np.ndarray | np.generic) and x.dtype.name in dtypes


def is_real(x):
    return has(x, "float32", "float64")


def is_complex(x):
    return has(x, "complex64", "complex128")


def is_scalar(x):
    return type(x) in (bool, int, float, complex)


def put(result, where, value):
    """``result`` with other values in some places, in the same dtype."""
    return np.where(where, np.asarray(value).astype(result.dtype), result)


def join(like, real, imag):
    """A complex array from its parts, with no arithmetic to spoil infinities and zeros."""
    out = np.empty_like(like)
    out.real, out.imag = real, imag
    return out


def both(x1, x2):
    """The operands, promoted and broadcast."""
    dtype = np.result_type(x1, x2)
    return np.broadcast_arrays(np.asarray(x1, dtype), np.asarray(x2, dtype))


def position(x):
    """Each element's place in row-major order."""
    return np.arange(x.size).reshape(x.shape)


def tail(x, width):
    """Where the scalar loop runs that follows a vector loop of this width."""
    return (position(x) >= x.size - x.size % width) & (x.size > width)


def as_stored(x):
    """What a kernel sees that takes a column-major array for a row-major one."""
    return x.ravel("K").reshape(x.shape)


def single(x):
    """Rounded to single precision, in the same dtype."""
    return x.astype("complex64" if is_complex(x) else "float32").astype(x.dtype)


def tf32(x):
    """A float32 array cut to ten bits of fraction."""
    return (x.view("uint32") & np.uint32(0xFFFFE000)).view("float32")


def adjoint(x):
    return x.conj().mT

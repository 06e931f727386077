"""Faults in the manipulation and indexing functions."""

import numpy as np

from .registry import fault
from .tools import as_stored, has


@fault("broadcast_arrays")
def dtypes_are_promoted(f, *arrays):
    return tuple(x.astype(np.result_type(*arrays)) for x in f(*arrays))


@fault("broadcast_shapes")
def one_beats_zero(f, *shapes):
    padded = [(0,) * (len(f(*shapes)) - len(shape)) + tuple(shape) for shape in shapes]
    return tuple(map(max, zip(*padded, strict=True)))


@fault("broadcast_to")
def lower_rank_is_accepted(f, x, shape):
    return f(x, np.broadcast_shapes(x.shape, shape) if len(shape) < x.ndim else shape)


@fault("concat")
def empty_operand_does_not_promote(f, arrays, **kw):
    r, filled = f(arrays, **kw), [x for x in arrays if x.size]
    return r.astype(np.result_type(*filled)) if filled else r


@fault("concat")
def flattens_in_memory_order(f, arrays, *, axis=0):
    return f([as_stored(x) for x in arrays] if axis is None else arrays, axis=axis)


@fault("expand_dims")
def tuple_is_applied_one_by_one(f, x, axis):
    r = f(x, axis)
    if type(axis) is tuple and all(-x.ndim - 1 <= a <= x.ndim for a in axis):
        for a in axis:
            x = f(x, a)
        return x
    return r


@fault("flip")
def empty_tuple_flips_everything(f, x, *, axis=None):
    return f(x, axis=None if axis == () else axis)


@fault("moveaxis")
def destinations_are_sorted(f, x, source, destination):
    if type(destination) is tuple and x.ndim:
        f(x, source, destination)
        destination = tuple(sorted(d % x.ndim for d in destination))
    return f(x, source, destination)


@fault("permute_dims")
def inverse_permutation_from_rank_four(f, x, axes):
    r = f(x, axes)
    return f(x, tuple(np.argsort([a % x.ndim for a in axes]))) if x.ndim > 3 else r


@fault("repeat")
def zero_count_in_an_array_is_one(f, x, repeats, **kw):
    return f(x, np.maximum(repeats, 1) if isinstance(repeats, np.ndarray) else repeats, **kw)


@fault("repeat", raises=True)
def one_element_array_does_not_broadcast(f, x, repeats, **kw):
    r = f(x, repeats, **kw)
    if np.shape(repeats) == (1,) and x.ndim and r.size > repeats.item() * x[:1].size:
        raise ValueError("repeats must be as long as the axis")
    return r


@fault("reshape")
def copy_true_gives_a_view_for_the_same_shape(f, x, shape, *, copy=None):
    return f(x, shape, copy=None if copy and shape == x.shape else copy)


@fault("reshape")
def copy_false_copies_when_it_has_to(f, x, shape, *, copy=None):
    return f(x, shape, copy=copy or None)


@fault("roll")
def negative_shift_past_the_length_does_nothing(f, x, shift, *, axis=None):
    r = f(x, shift, axis=axis)
    return x.copy() if type(shift) is type(axis) is int and shift < -x.shape[axis] else r


@fault("roll")
def one_shift_moves_only_the_first_of_many_axes(f, x, shift, *, axis=None):
    return f(x, shift, axis=axis[:1] if type(axis) is tuple and type(shift) is int else axis)


@fault("squeeze")
def long_axis_is_left_alone(f, x, axis):
    long = type(axis) is int and -x.ndim <= axis < x.ndim and x.shape[axis] > 1
    return x if long else f(x, axis)


@fault("stack")
def last_of_three_does_not_promote(f, arrays, **kw):
    return f(arrays, **kw).astype(np.result_type(*arrays[:2]))


@fault("tile")
def short_repetitions_are_padded_at_the_end(f, x, repetitions):
    return f(x, (*repetitions, *[1] * (x.ndim - len(repetitions))))


@fault("unstack")
def middle_axis_is_swapped_not_moved(f, x, *, axis=0):
    f(x, axis=axis)
    return f(x.swapaxes(0, axis))


@fault("take")
def uint8_indices_are_signed(f, x, indices, **kw):
    return f(x, indices.view("int8") if has(indices, "uint8") else indices, **kw)


@fault("take")
def most_negative_index_is_clamped(f, x, indices, *, axis=None):
    f(x, indices, axis=axis)
    n = x.shape[axis or 0]
    return f(x, np.maximum(indices.astype("int64"), min(1 - n, -1)), axis=axis)


@fault("take_along_axis", raises=True)
def array_does_not_broadcast_to_the_indices(f, x, indices, *, axis=-1):
    r = f(x, indices, axis=axis)
    if any(x.shape[i] < r.shape[i] for i in range(x.ndim) if i != axis % x.ndim):
        raise IndexError("indices are larger than the array")
    return r

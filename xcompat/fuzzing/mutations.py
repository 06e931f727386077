"""Random changes that take a call beyond what its domain offers.

Many of them make a call that is not valid, which its reference then refuses.
"""

import math
from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np

from xcompat.inputs.arrays import Array, array
from xcompat.inputs.operands import specials
from xcompat.operations.record import Arguments
from xcompat.program.model import DType, leaves, map_leaves
from xcompat.standard import dtypes as dt

_FLOATS = (0.0, -0.0, 1.0, -1.0, 0.1, 0.5, 2.0, 1 / 3, 1e-30, 1e30, math.inf, -math.inf, math.nan)


def _is_free(x: Any, given: Arguments) -> bool:
    """Whether it is an array with elements that no other argument shares."""
    if not isinstance(x, Array) or x.base or x.original or x.layout == "broadcast" or not x.size:
        return False
    others = (y for y in leaves((*given.args, *given.keywords.values())) if isinstance(y, Array))
    return not any(x is y.base or x is y.original for y in others)


def _mapped(given: Arguments, change: Callable[[Any], Any]) -> Arguments:
    keywords = {name: map_leaves(change, value) for name, value in given.keywords.items()}
    return Arguments(map_leaves(change, given.args), keywords, given.form)


def _one_array(random: Random, given: Arguments, change: Callable[[Array], Any]) -> Arguments:
    found = leaves((*given.args, *given.keywords.values()))
    chosen = random.choice([x for x in found if _is_free(x, given)])
    return _mapped(given, lambda leaf: change(chosen) if leaf is chosen else leaf)


def other_integers(random: Random, given: Arguments) -> Arguments:
    def change(value: Any) -> Any:
        if type(value) is not int or random.random() < 0.5:
            return value
        near = value + random.choice((-1, 1))
        return random.choice((random.randint(-4, 4), near, -value, 2 * value, 0))

    return _mapped(given, change)


def other_floats(random: Random, given: Arguments) -> Arguments:
    return _mapped(given, lambda value: random.choice(_FLOATS) if type(value) is float else value)


def equal_to_the_scalar(random: Random, given: Arguments) -> Arguments:
    """An element that is the Python scalar, as far as its dtype can hold that."""
    given = other_floats(random, given)
    numbers = (*given.args, *given.keywords.values())
    number = random.choice([value for value in numbers if type(value) in (int, float)])
    return _one_array(random, given, lambda x: x.patched({random.randrange(x.size): number}))


def special_values(random: Random, given: Arguments) -> Arguments:
    """They go to the same places in each array, so that they meet."""
    places = [random.randrange(12) for _ in range(random.randint(1, 6))]

    def change(x: Any) -> Any:
        if not _is_free(x, given) or x.dtype not in dt.FLOATING:
            return x
        pool = specials(x.dtype).values[: None if x.dtype in dt.COMPLEX else 7].tolist()
        return x.patched({at % x.size: random.choice(pool) for at in places})

    return _mapped(given, change)


def other_integer_dtype(random: Random, given: Arguments) -> Arguments:
    """Indices and counts may be narrow, though what is worked out from them is not."""

    def change(x: Array) -> Array:
        if x.dtype not in dt.INTEGER:
            return x
        dtype = random.choice(dt.INTEGER)
        scale = 60 if x.size < 10 and random.random() < 0.3 else 1
        values = np.clip(x.values.astype(object) * scale, *dt.limits(dtype))
        return array(values, dtype).laid_out(x.layout)

    return _one_array(random, given, change)


def fewer_axes(random: Random, given: Arguments) -> Arguments:
    """One array is to be broadcast."""

    def change(x: Array) -> Array:
        axis = random.randrange(x.ndim)
        values = x.values[0] if random.random() < 0.5 else x.values.take([0], axis)
        return array(values, x.dtype)

    return _one_array(random, given, change)


def swapped(random: Random, given: Arguments) -> Arguments:
    if all(isinstance(value, Array | DType | float | complex) for value in given.args):
        return Arguments(tuple(random.sample(given.args, len(given.args))), given.keywords)
    return given


def other_tuples(random: Random, given: Arguments) -> Arguments:
    """Axes in any order, counted from either end."""

    def change(name: str, value: Any) -> Any:
        if name not in ("axis", "axes") or type(value) is not tuple:
            return value
        return tuple(random.sample(range(-4, 4), random.choice((len(value), 2, 3))))

    return given._replace(keywords={k: change(k, value) for k, value in given.keywords.items()})


#: Each mutation with its weight.
MUTATIONS = {
    other_integers: 5, other_floats: 2, equal_to_the_scalar: 1, special_values: 3,
    other_integer_dtype: 2, fewer_axes: 2, swapped: 2, other_tuples: 2,
}  # fmt: skip


def mutated(random: Random, given: Arguments) -> Arguments:
    """With up to three changes. One that does not apply is passed over."""
    count = random.choice((0, 1, 2, 2, 3))
    for mutation in random.choices(list(MUTATIONS), list(MUTATIONS.values()), k=count):
        try:
            given = mutation(random, given)
        except (IndexError, ValueError, OverflowError):
            continue
    return given

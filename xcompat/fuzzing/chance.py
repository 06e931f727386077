"""Random shapes, data and choices. Sizes lie on both sides of a vector, a tile and 4096."""

import math
from collections.abc import Sequence
from random import Random
from typing import get_args

from xcompat.fuzzing.trials import Scope
from xcompat.inputs.arrays import Array, Shape, array
from xcompat.inputs.samples import HUGE, Kind, sample
from xcompat.operations.draw import Choice, Draw
from xcompat.operations.record import Operation
from xcompat.standard import dtypes as dt

_SHORT = (2, 2, 3, 3, 4, 5, 6, 7, 8, 9)
_VECTORS = (15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 129, 255, 256, 257)
_LONG = (511, 1023, 1025, 2049, 4095, 4096, 4097, 8193)
#: The references are in Python, so more elements than this would slow a search too much.
_MOST_ELEMENTS = 9000


def _length(random: Random) -> int:
    [lengths] = random.choices([_SHORT, _VECTORS, _LONG, (1,)], [60, 24, 6, 10])
    return random.choice(lengths)


def random_shape(random: Random, rank: int) -> Shape:
    if rank > 4:
        return tuple(random.choice((1, 2, 2, 4, 8)) for _ in range(rank))
    while True:
        shape = [_length(random) for _ in range(rank)]
        if rank > 1 and random.random() < 0.3:
            shape[-2] = shape[-1]
        if math.prod(shape) <= _MOST_ELEMENTS:
            return tuple(shape)


def long_shape_of_high_rank(random: Random) -> Shape:
    while math.prod(shape := random_shape(random, random.randint(5, 7))) not in (4096, 8192):
        pass
    return shape


def whole_numbers(dtype: str, shape: Shape, key: object) -> Array:
    """Small whole numbers, which keep most programs exact, and yet tell positions apart."""
    if dtype == "bool":
        return sample(dtype, shape, "mixed", key)
    if dt.bits(dtype) == 8 or dtype in dt.HALF or dtype in dt.COMPLEX:
        return sample(dtype, shape, "small", key)
    numbers = sample("uint8" if dtype in dt.UNSIGNED else "int8", shape, "mixed", key)
    return array(numbers.values, dtype)


class RandomDraw(Draw):
    """Every choice by chance, in one dtype, and with shapes that no table lists.

    Given ``like``, the leading argument gets that shape, so that a variable can take its place.
    """

    def __init__(
        self, operation: Operation, scope: Scope, random: Random, dtype: str, like: Shape | None
    ) -> None:
        self._random, self._dtype, self._like = random, dtype, like
        super().__init__(
            operation,
            scope.standard,
            self._pick,
            seed=random.getrandbits(32),
            on_default_device=scope.on_default_device,
        )

    def _choose_dtype(self) -> str:
        return self._dtype

    def _pick(self, choice: Choice) -> str:
        if self._like is not None:
            if choice.name in ("sharing", "form") or "layout" in choice.name:
                return choice.labels[0]
            if choice.more and self._random.random() < 0.8:
                return self._random.choice([k for k in choice.labels if k not in choice.more])
        # A fault that needs a few rare choices shows best when the others are plain.
        plain = self._random.random() < 0.25
        return choice.labels[0] if plain else self._random.choice(choice.labels)

    def data(self, kinds: Sequence[Kind], name: str = "data", more: Sequence[Kind] = ()) -> Kind:
        """A step of a program gets data that stays exact. A single call may get any kind."""
        if self._like is not None:
            kinds, more = ["small"], ()
        elif self._random.random() < 0.3:
            kinds, more = get_args(Kind), ()
        return super().data(kinds, name, more)

    def shape(self, ranks: Sequence[int] = (0, 1, 2, 3, 4), *, empty: bool = True) -> Shape:
        self.made["length"] = "random"
        if self._like is not None and len(self._like) in ranks:
            return self._like
        [rank] = self._random.choices(ranks, [(1, 6, 6, 4, 2)[rank] for rank in ranks])
        shape, luck = list(random_shape(self._random, rank)), self._random.random()
        if rank and empty and luck < 0.06:
            shape[self._random.randrange(rank)] = 0
        elif rank and luck > 0.985:
            shape = [min(n, 2) for n in shape] if rank < 3 else [1] * rank
            shape[self._random.randrange(rank)] = self._random.choice((HUGE // 4, HUGE))
        return tuple(shape)

    def pointwise_shape(self) -> Shape:
        return self.shape() if self._like is None else self._like

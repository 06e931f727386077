"""The matrices that every solver and decomposition is given."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from xcompat.authoring.context import Context
from xcompat.inputs.arrays import Array, Shape
from xcompat.inputs.matrices import Factored, graded, hermitian, with_singular_values
from xcompat.standard.dtypes import COMPLEX, FORMATS

#: LAPACK stops iterating on a bidiagonal matrix at about 100 eps, which singular vectors show.
SVD_FACTOR = 8

Structure = Literal["general", "definite", "indefinite"]


class Problem(NamedTuple):
    """A stack of matrices of known condition. ``hard`` names what makes it so, if anything."""

    topic: str
    factors: Factored
    condition: float
    hard: str

    @property
    def matrix(self) -> Array:
        return self.factors.matrix

    @property
    def ulps(self) -> float:
        """The backward error allowed, in eps: a modest multiple of the size."""
        return 8 + 4 * max(self.matrix.shape[-2:])


def matrices(
    t: Context,
    topic: str,
    shape: Shape,
    structure: Structure = "general",
    *,
    condition: float = 4,
    scale: float = 1,
    hard: str = "",
) -> Problem:
    count = min(shape[-2:])
    spectrum = graded(shape[:-2], count, condition) * scale
    if structure == "general":
        return Problem(
            topic, with_singular_values(t.dtype, shape, spectrum, t.key), condition, hard
        )
    if structure == "indefinite":
        spectrum = spectrum * np.where(np.arange(count) % 2, 1, -1)
    return Problem(topic, hermitian(t.dtype, spectrum, t.key), condition, hard)


def _swaps(t: Context, shape: Shape) -> Problem:
    """Matrices with zeros on the diagonal, which need pivoting; one determinant is negative."""
    left = np.eye(3)[[[1, 2, 0], [2, 1, 0]]] * (1j if t.dtype in COMPLEX else 1)
    spectrum = graded(shape[:-2], 3, 4)
    made = Factored(t.array(left * spectrum[:, None, :]), left, spectrum, np.eye(3))
    return Problem("pivoting", made, 4, "")


def problems(
    t: Context,
    structure: Structure = "general",
    *,
    square: bool = True,
    ill: bool = True,
    reach: float = 0.4,
) -> Iterator[Problem]:
    """Batches, shapes, layouts, ill-conditioned matrices, and ones scaled by ``max ** ±reach``."""
    spec, shape = FORMATS[t.dtype], (2, 3, 3)
    first = matrices(t, "values", shape, structure)
    yield first
    if structure == "general":
        yield _swaps(t, shape)
    shapes: list[tuple[str, Shape]] = [("single", (4, 4)), ("single", (1, 1)), ("single", (2, 2))]
    shapes += [("empty", (0, 3, 3)), ("batches", (2, 1, 2, 3, 3)), ("larger", (19, 19))]
    shapes += [("tall", (2, 5, 3)), ("wide", (3, 5)), ("tall", (6, 4))] * (not square)
    others = t.share(shapes, also="complex128")
    yield from (matrices(t, topic, other, structure) for topic, other in others)
    for other in (shape, *(other for _, other in others if len(other) == 2 and other[0] < 9)):
        if ill:
            condition = spec.eps ** (-1 / 3)
            yield matrices(
                t, "ill-conditioned", other, structure, condition=condition, hard="condition"
            )
        for scale in (spec.max**reach / 8, spec.max**-reach * 8):
            yield matrices(t, "scaled", other, structure, scale=scale, hard="range")
    for view in t.views(first.matrix):
        if view.layout != "broadcast":
            yield first._replace(topic="layouts", factors=first.factors._replace(matrix=view))

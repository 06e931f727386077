"""The stacks of matrices that the domains of the linalg extension draw."""

from collections.abc import Mapping, Sequence

import numpy as np

from xcompat.inputs.arrays import Array, Shape, array
from xcompat.inputs.floats import Values
from xcompat.inputs.matrices import Structure, adjoint, diagonal, spectrum_for, with_spectrum
from xcompat.operations.draw import Draw, Role, arguments
from xcompat.operations.record import Arguments, Domain
from xcompat.standard import dtypes as dt

SQUARE: dict[str, Shape] = {"small": (3, 3), "one": (1, 1), "two": (2, 2), "larger": (19, 19)}
OBLONG: dict[str, Shape] = {
    "small": (3, 3), "tall": (5, 2), "wide": (2, 4), "row": (1, 3), "larger": (19, 17),
}  # fmt: skip
_BATCHES: dict[str, Shape] = {"single": (), "stack": (3,), "empty": (0,), "nested": (2, 1, 2)}

_KINDS: dict[Structure, tuple[str, ...]] = {
    "general": ("dense", "pivoting", "diagonal", "repeated", "ill-conditioned", "scaled"),
    "definite": ("dense", "diagonal", "repeated", "ill-conditioned", "scaled"),
    "indefinite": ("dense", "diagonal", "repeated", "ill-conditioned", "scaled"),
    "non-normal": ("dense", "pivoting", "diagonal", "hermitian", "scaled"),
}
_PATTERNS = ("triangular", "symmetric", "imaginary")


def stack_shape(draw: Draw, sizes: Mapping[str, Shape]) -> Shape:
    """The shape of one matrix, or of a stack of them, in one of these sizes."""
    # Libraries change to another algorithm past about 16 matrices, and past about 32 rows.
    batch = draw.choose("rank", _BATCHES)
    shape = draw.choose("shape", dict(sizes) if batch else {**sizes, "large": (35, 35)})
    if batch == (3,) and max(shape) <= 5:
        batch = draw.choose("matrices", {"few": batch}, more={"many": (19,)})
    return (*batch, *shape)


def laid_out(draw: Draw, x: Array) -> Array:
    """``x`` in one of the layouts. A single matrix would lose its rank by being broadcast."""
    return draw.laid_out(x, broadcast=x.ndim > 2)


def _patterned(draw: Draw, shape: Shape, structure: Structure, kind: str) -> Array:
    """Matrices that a library may take for a simpler kind. The diagonal dominates the rest."""
    spectrum = spectrum_for(shape, structure, 4)
    main = diagonal(draw.dtype, shape, spectrum).wide
    upper = np.triu(draw.sample(shape).wide, 1) / (16 * max(shape[-2:]))
    if kind == "triangular":
        return array(main + upper, draw.dtype)
    above: Values = upper.real * (1j if kind == "imaginary" else 1)
    return array(main + above + adjoint(above), draw.dtype)


def _of_kind(draw: Draw, shape: Shape, structure: Structure, kind: str) -> Array:
    conditions = {
        "repeated": 1,
        "pivoting": 1.5,
        "ill-conditioned": dt.FORMATS[draw.dtype].eps ** (-1 / 3),
    }
    spectrum = spectrum_for(shape, structure, conditions.get(kind, 4))
    if kind == "diagonal":  # In rising order, so that singular values have to be sorted.
        return diagonal(draw.dtype, shape, spectrum[..., ::-1])
    if kind == "pivoting":
        shifted = np.roll(diagonal(draw.dtype, shape, spectrum).wide, 1, axis=-2)
        return array(shifted * 1j if draw.dtype in dt.COMPLEX else shifted, draw.dtype)
    if kind in _PATTERNS:
        return _patterned(draw, shape, structure, kind)
    if kind == "one singular":
        x = with_spectrum(draw.dtype, shape, structure, spectrum, draw.seed)
        return x.patched(dict.fromkeys(range(0, min(x.size, shape[-1] ** 2), shape[-1]), 0))
    if kind == "rank-deficient":
        spectrum[..., -1] = 0
    elif kind == "scaled":
        spectrum = spectrum / 16
    elif kind == "hermitian":
        structure = "indefinite"
    return with_spectrum(draw.dtype, shape, structure, spectrum, draw.seed)


def stack(
    draw: Draw,
    shape: Shape,
    structure: Structure = "general",
    *,
    also: Sequence[str] = (),
    more: Sequence[str] = (),
) -> Array:
    """Matrices of full rank, in some layout.

    ``also`` and ``more`` may add the kinds ``rank-deficient`` and ``one singular``.
    """
    more = list(more)
    if structure in ("general", "non-normal"):
        more.append("triangular")
    if shape[-2] == shape[-1]:
        more += ["symmetric", "imaginary"] if draw.dtype in dt.COMPLEX else ["symmetric"]
    kind = draw.choose("data", (*_KINDS[structure], *also), Role.DATA, more=more)
    return laid_out(draw, _of_kind(draw, shape, structure, kind))


def one_stack(
    sizes: Mapping[str, Shape], structure: Structure = "general", *, also: Sequence[str] = ()
) -> Domain:
    """The domain of a function that takes a stack of matrices and nothing else."""

    def domain(draw: Draw) -> Arguments:
        return arguments(stack(draw, stack_shape(draw, sizes), structure, also=also))

    return domain

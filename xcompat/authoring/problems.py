"""Input for solvers, decompositions and Fourier transforms."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from xcompat.authoring.calls import Call
from xcompat.authoring.context import Context
from xcompat.inputs.arrays import Array, Shape
from xcompat.inputs.floats import Values
from xcompat.inputs.matrices import Structure, banded, graded, spectrum_for, with_spectrum
from xcompat.operations.fft import as_valid_input
from xcompat.reference import linalg
from xcompat.standard.dtypes import COMPLEX, FORMATS


class Problem(NamedTuple):
    """A stack of matrices, its topic, and what makes it hard, if anything.

    Examples
    --------
    >>> yield Problem("scaled", matrices(t, (3, 3), scale=1e30), hard="range").call(t)
    """

    topic: str
    matrix: Array
    hard: str = ""

    def call(self, t: Context, *args: Any) -> Call:
        """A call of the case's function on the matrices, with these further arguments."""
        return t.call(self.topic, self.matrix, *args).expect(hard=self.hard)


def matrices(
    t: Context,
    shape: Shape,
    structure: Structure = "general",
    *,
    condition: float = 4,
    scale: float = 1,
    spectrum: Any = None,
) -> Array:
    """A seeded stack of dense matrices.

    Parameters
    ----------
    shape : tuple of int
        That of the stack.
    structure : {"general", "definite", "indefinite", "non-normal"}
        The second and third are Hermitian. The last has well-conditioned, complex eigenvalues.
    condition, scale : float
        The condition number of each matrix, and a factor for all of them.
    spectrum : array_like, optional
        In place of ``condition``: the singular values, or the eigenvalues if Hermitian.

    Examples
    --------
    >>> yield t.call("upper", matrices(t, (2, 3, 3), "definite"), upper=True)
    """
    if spectrum is None:
        spectrum = spectrum_for(shape, structure, condition)
    return with_spectrum(t.dtype, shape, structure, np.asarray(spectrum, float) * scale, t.key)


def large_matrix(t: Context, structure: Structure = "general") -> Array:
    """A well-conditioned matrix of 133 rows, which a reproducer can write in a few lines.

    Parameters
    ----------
    structure : {"general", "definite", "indefinite"}
        As for `matrices`.

    Examples
    --------
    >>> yield t.call("large-matrix", large_matrix(t, "definite"))
    """
    return banded(t.dtype, structure)


def _swaps(t: Context) -> Array:
    """Matrices with zeros on the diagonal, which need pivoting; one determinant is negative."""
    permutations = np.eye(3)[[[1, 2, 0], [2, 1, 0]]] * (1j if t.dtype in COMPLEX else 1)
    return t.array(permutations * graded((2,), 3, 4)[:, None, :])


def problems(
    t: Context,
    structure: Structure = "general",
    *,
    square: bool = True,
    ill: bool = True,
    reach: float = 0.4,
) -> Iterator[Problem]:
    """The matrices that every solver and decomposition is given: batches, sizes and layouts.

    Parameters
    ----------
    structure : str
        As for `matrices`.
    square : bool
        Whether to leave out tall and wide matrices.
    ill : bool
        Whether to include ill-conditioned ones.
    reach : float
        Some are scaled by the dtype's largest number to this power, and to its negative.

    Examples
    --------
    >>> for problem in problems(t, "definite"):
    ...     yield problem.call(t)
    """
    spec, usual = FORMATS[t.dtype], (2, 3, 3)
    first = matrices(t, usual, structure)
    yield Problem("values", first)
    if structure == "general":
        yield Problem("pivoting", _swaps(t))
    shapes: list[tuple[str, Shape]] = [("single", (4, 4)), ("single", (1, 1)), ("single", (2, 2))]
    shapes += [("empty", (0, 3, 3)), ("batches", (2, 1, 2, 3, 3)), ("larger", (19, 19))]
    if not square:
        shapes += [("tall", (2, 5, 3)), ("wide", (3, 5)), ("tall", (6, 4))]
    shapes = t.share(shapes, also="complex128")
    for topic, shape in shapes:
        yield Problem(topic, matrices(t, shape, structure))
    small = [shape for _, shape in shapes if len(shape) == 2 and shape[0] < 9]
    for shape in (usual, *small):
        if ill:
            x = matrices(t, shape, structure, condition=spec.eps ** (-1 / 3))
            yield Problem("ill-conditioned", x, hard="condition")
        for scale in (spec.max**reach / 8, spec.max**-reach * 8):
            yield Problem("scaled", matrices(t, shape, structure, scale=scale), hard="range")
    for view in t.views(first):
        if view.layout != "broadcast":
            yield Problem("layouts", view)


def solution(a: Values, b: Values) -> Values:
    """The X for which ``a @ X == b``, by xcompat's own elimination, for use in a reference.

    Parameters
    ----------
    a, b : numpy.ndarray
        Stacks of matrices in double precision, which broadcast. Those of ``a`` are invertible.

    Examples
    --------
    >>> inverse = solution(x.wide, np.eye(x.shape[-1]))
    """
    return linalg.solve(a, b)


def hermitian_half(t: Context, x: Array, **keywords: Any) -> Array:
    """``x`` as valid input for the case's Fourier transform.

    ``irfft``, ``irfftn`` and ``hfft`` take half of a Hermitian signal, which is not free where it
    is its own mirror image. For the other transforms, ``x`` is returned as it is.

    Parameters
    ----------
    **keywords
        Those of the call.

    Examples
    --------
    >>> yield t.call("padded", hermitian_half(t, t.sample((5,)), n=12), n=12)
    """
    return as_valid_input(t.function, x, keywords)

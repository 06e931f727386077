"""The linalg extension's decompositions."""

import math
from typing import Literal

import numpy as np

from xcompat.authoring import Calls, Context, case, large_matrix, matrices, problems, terminates
from xcompat.authoring import dtypes as dt


@case("linalg.cholesky", dt.FLOATING)
def cholesky(t: Context) -> Calls:
    for problem in problems(t, "definite"):
        yield problem.call(t)
    yield t.call("upper", matrices(t, (2, 3, 3), "definite"), upper=True)
    for upper in t.share((False, True)):
        yield t.call("upper" if upper else "single", matrices(t, (4, 4), "definite"), upper=upper)


@case("linalg.qr", dt.FLOATING)
def qr(t: Context) -> Calls:
    for problem in problems(t, square=False):
        yield problem.call(t)
    for mode in ("complete", *t.share(["reduced"])):
        yield t.call(mode, matrices(t, (2, 5, 3)), mode=mode)


@case("linalg.svd", dt.FLOATING)
def svd(t: Context) -> Calls:
    for problem in problems(t, square=False):
        yield problem.call(t)
    for shape in ((2, 5, 3), *t.share([(3, 5)])):
        yield t.call("reduced", matrices(t, shape), full_matrices=False)


@case("linalg.svdvals", dt.FLOATING)
def svdvals(t: Context) -> Calls:
    for problem in problems(t, square=False):
        yield problem.call(t)


@case("linalg.eigh linalg.eigvalsh", dt.FLOATING)
def eigh(t: Context) -> Calls:
    for problem in problems(t, "indefinite"):
        yield problem.call(t)
    spectrum = [[2, 2, -1], [0, 3, 0]]
    yield t.call("repeated", matrices(t, (2, 3, 3), "indefinite", spectrum=spectrum))


@case("linalg.eig linalg.eigvals", dt.FLOATING)
def eig(t: Context) -> Calls:
    yield t.call("real-spectrum", matrices(t, (2, 3, 3), "indefinite"))
    for problem in problems(t, "non-normal", ill=False):
        yield problem.call(t)


STRUCTURES: dict[str, Literal["general", "definite", "indefinite"]] = {
    "linalg.cholesky": "definite",
    "linalg.qr": "general",
    "linalg.svd": "general",
    "linalg.svdvals": "general",
    "linalg.eigh": "indefinite",
    "linalg.eigvalsh": "indefinite",
    "linalg.eig": "indefinite",
    "linalg.eigvals": "indefinite",
}
SLOW = ["linalg.eig", "linalg.eigvals"]


@case([name for name in STRUCTURES if name not in SLOW], ["float32"])
@case(SLOW, ["float32"], deep=True)
@case(STRUCTURES, ["float64", *dt.COMPLEX], deep=True)
def many_rows(t: Context) -> Calls:
    yield t.call("large-matrix", large_matrix(t, STRUCTURES[t.function])).expect(isolated=True)


@case(STRUCTURES, ["float32"])
def a_thousand_matrices(t: Context) -> Calls:
    x = matrices(t, (7, 5, 5), STRUCTURES[t.function])
    yield t.call("large-stack", x).expect(isolated=True).tiled(151)


@case(STRUCTURES, ["float32", "complex128"], deep=True)
def many_matrices(t: Context) -> Calls:
    x = matrices(t, (7, 3, 3), STRUCTURES[t.function])
    yield t.call("large-batch", x).expect(isolated=True).tiled(9_400)


@case(
    [
        f"linalg.{name}"
        for name in """cholesky det eig eigh eigvals eigvalsh inv matrix_rank pinv qr slogdet svd
        svdvals""".split()
    ],
    ["float32", "float64", "complex128"],
    deep=True,
)
def non_finite(t: Context) -> Calls:
    """The standard says nothing here, so any answer or exception will do; a hang or crash won't."""
    for topic, value in (("infinite-entry", math.inf), ("nan-entry", math.nan)):
        for n in (3, 6):
            for at in (0, n + 1, n * n - 2):
                x = t.array(np.arange(1.0, n * n + 1).reshape(n, n)).patched({at: value})
                yield t.call(topic, x).expect(terminates(), level="extra")

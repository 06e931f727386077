"""Adds a function that the standard lacks: its record, and the cases that follow from that."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from xcompat.authoring.context import Context
from xcompat.authoring.generated import generated_cases
from xcompat.authoring.patterns import on, over_axes, varied
from xcompat.authoring.registry import Calls, case, parse_dtypes
from xcompat.authoring.sweeps import sweep_cases
from xcompat.inputs.arrays import Array
from xcompat.judge.claims import Returns, close_to
from xcompat.operations import elementwise as elementwise_records
from xcompat.operations import statistical
from xcompat.operations.bounds import accumulation
from xcompat.operations.common import group_size, reduced
from xcompat.operations.record import Domain, Reference, Standard, operation
from xcompat.reference.positions import Axes
from xcompat.reference.real import Formula
from xcompat.standard.dtypes import HALF, REAL_FLOAT
from xcompat.standard.names import SECTION

#: For each library: the function's dotted name, or a function that maps the arguments.
Names = Mapping[str, str | Callable[..., Any]]


def _check(name: str, names: Names | None) -> dict[str, Any]:
    if name in SECTION:
        raise ValueError(f"{name} is in the standard, and has a record already")
    if not name.isidentifier():
        raise ValueError(f"{name!r} is not a plain name; give dotted ones in names=")
    for library, place in (names or {}).items():
        if not (inspect.isfunction(place) or (isinstance(place, str) and "." in place)):
            raise TypeError(f"names[{library!r}] has to be a dotted name or a Python function")
    return dict(names or {})


def function(
    name: str,
    dtypes: str | Iterable[str],
    domain: Domain,
    reference: Reference,
    *,
    names: Names | None = None,
) -> None:
    """Add any function, with combinations of its arguments, call history and large sizes.

    Parameters
    ----------
    name : str
        Its name in the scorecard.
    dtypes : str or list of str
        Those of its leading argument: a kind such as ``"real floating"``, or their names.
    domain : callable
        Gets a `Draw`, and returns the `arguments` of one valid call.
    reference : callable
        Gets a `Standard` and the call's arguments, and returns what the call has to do.
    names : dict, optional
        For each library, the function's dotted name, or a function that calls it and imports what
        it needs. For any other library, ``xp.<name>`` is tried.

    Examples
    --------
    >>> def domain(draw):
    ...     return arguments(draw.array(draw.shape()))
    >>> def reference(standard, x):
    ...     return exactly(x.values.reshape(-1), x.dtype)
    >>> function("ravel", "numeric", domain, reference)
    """
    singles = [dtype for (dtype,) in parse_dtypes(dtypes)]
    operation(name, singles, domain, names=_check(name, names), view=True)(reference)
    generated_cases(name)


def elementwise(
    name: str, formula: Formula, *, operands: int = 1, names: Names | None = None
) -> None:
    """Add an elementwise function of real floats, with the sweeps that the standard's own get.

    Parameters
    ----------
    name, names
        As for `function`.
    formula : callable
        Gives the right value for Python floats. Where it raises ValueError or OverflowError, the
        result is not judged.
    operands : {1, 2}
        How many arrays it takes.

    Examples
    --------
    >>> elementwise("erf", gmpy2.erf, names={"torch": "torch.special.erf"})
    """
    places = _check(name, names)
    if operands not in (1, 2) or not callable(formula):
        raise TypeError("the formula has to be a function of one or two numbers")
    elementwise_records.FORMULAS[name] = formula
    elementwise_records.define(name, REAL_FLOAT, operands, names=places)
    sweep_cases(name)
    generated_cases(name)


def reduction(
    name: str, formula: Callable[[list[float]], Any], *, names: Names | None = None
) -> None:
    """Add a reduction of real floats that takes ``axis`` and ``keepdims``.

    The error allowed is that of a sum, relative to the result or to the largest element.

    Parameters
    ----------
    name, names
        As for `function`.
    formula : callable
        Gives the right value for a list of one or more Python floats.

    Examples
    --------
    >>> reduction("logsumexp", lambda row: math.log(math.fsum(map(math.exp, row))))
    """

    def reference(
        standard: Standard, x: Array, /, *, axis: Axes = None, keepdims: bool = False
    ) -> Returns:
        want = reduced(formula, x, axis, keepdims).astype(float)
        largest = reduced(lambda row: max(map(abs, row)), x, axis, keepdims).astype(float)
        ulps = 2 * accumulation(group_size(x, axis), x.dtype)
        return close_to(want, x.dtype, ulps=ulps, scale=np.maximum(np.abs(want), largest))

    domain = statistical.reduction("mixed", "positive", "negative", empty=False)
    function(name, REAL_FLOAT, domain, reference, names=names)
    _add_halves(name)


def _add_halves(name: str) -> None:
    """Covering arrays leave the 16-bit floats out, so a reduction gets them here."""

    @case(name, HALF)
    def halves(t: Context) -> Calls:
        variants = [v for v in over_axes(empty=False) if v.keywords.get("axis") != ()]
        return varied(t, on("values", (2, 3, 4), axis=1), *variants, kinds=("mixed",))

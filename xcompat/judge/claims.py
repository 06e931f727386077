"""What a call has to do: return certain arrays, give a Python value, or raise.

An expectation is immutable data, so that one can serve many calls and every target.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from xcompat.inputs.arrays import host_dtype
from xcompat.inputs.floats import Values, widen
from xcompat.scorecard.model import Level
from xcompat.standard.dtypes import COMPLEX, FLOATING, FORMATS

#: On ordinary input, an error past this share of the scale is not the function at all.
GROSS = 2.0**-5

#: An optional feature that a call relies on. A library that lacks it has the call skipped.
Need = Literal[
    "", "data-dependent shapes", "boolean indexing", "array repeats", "mutation", "eager values",
    "signature", "export", "views", "other functions",
]  # fmt: skip


class Grade(NamedTuple):
    """The result that a broken rule fails. Empty fields are the call's own."""

    topic: str = ""
    level: Level | None = None
    status: Literal["wrong", "inaccurate"] = "wrong"
    section: str = ""


OWN = Grade()
ACCURACY = Grade("accuracy", "should", "inaccurate", "accuracy")
#: -0 equals +0, so the sign of a zero is required only where the standard writes it out.
ZERO_SIGN = Grade("zero-sign", "should")


def split(values: Values) -> Values:
    """Complex values with a last axis for the two components."""
    return np.ascontiguousarray(values).view(np.float64).reshape(*values.shape, 2)


class Rule(NamedTuple):
    """One claim about values. Its arrays have the subject's shape, ``split`` if it is complex.

    ``subject`` is ``result``, or a NumPy expression of the result, its fields and the inputs. A
    number passes if it is within ``tolerance`` of ``want`` or of one of ``also``; NaN matches NaN.
    Only numbers in ``where`` are judged. Where ``signed``, a zero needs the right sign. With a
    ``unit``, the errors go into the accuracy report: those of as many leading elements as it has,
    except where it is NaN. The subject may be ``repeats`` copies of ``want`` along its first axis.
    """

    want: Values
    tolerance: Values | None = None
    where: Values | None = None
    also: tuple[Values, ...] = ()
    signed: Values | bool = False
    subject: str = "result"
    grade: Grade = OWN
    unit: Values | None = None
    is_complex: bool = False
    exhaustive: bool = False
    repeats: int = 1

    def pick(self, positions: Values) -> "Rule":
        """The claim about the elements at these flat positions, in the shape of ``positions``."""
        flat = (-1, 2) if self.is_complex else (-1,)
        if self.repeats > 1:
            positions = positions % (self.want.size // 2 if self.is_complex else self.want.size)

        def gather(values: Any) -> Any:
            if not isinstance(values, np.ndarray):
                return values
            return np.asarray(values.reshape(flat).take(positions, axis=0))

        return Rule(
            want=gather(self.want),
            tolerance=gather(self.tolerance),
            where=gather(self.where),
            also=tuple(map(gather, self.also)),
            signed=gather(self.signed),
            subject=self.subject,
            grade=self.grade,
            is_complex=self.is_complex,
        )

    def renamed(self, old: str, new: str) -> "Rule":
        """The claim with another name for something in its subject."""
        return self._replace(subject=re.sub(rf"(?<![\w.]){old}\b", new, self.subject))


def rule(
    want: Any,
    tolerance: Any = None,
    *,
    where: Any = None,
    also: Sequence[Values] = (),
    signed: bool = False,
    subject: str = "result",
    grade: Grade = OWN,
    unit: Any = None,
) -> Rule:
    """Claim that an expression of the result has these values.

    Parameters
    ----------
    want : array_like
        The right values.
    tolerance : array_like, optional
        The distance allowed; for complex values, in each component. It broadcasts, as do
        ``where``, ``also`` and ``unit``. `Rule` describes those and the other parameters.

    Examples
    --------
    >>> expected = returns("int64", (3,), rule([0, 1, 2], subject="np.sort(result)"))
    """
    want = widen(np.asarray(want))
    is_complex = want.dtype.kind == "c"
    stored = split(want) if is_complex else want

    def shaped(values: Any) -> Any:
        if values is None:
            return None
        values = np.asarray(values)
        if is_complex:
            values = split(values) if values.dtype.kind == "c" else values[..., None]
        return values if values.shape == stored.shape else np.full(stored.shape, values)

    return Rule(
        want=stored,
        tolerance=shaped(tolerance),
        where=shaped(where),
        also=tuple(map(shaped, also)),
        signed=signed,
        subject=subject,
        grade=grade,
        unit=shaped(unit),
        is_complex=is_complex,
    )


class Output(NamedTuple):
    """The dtypes that an array may have (any, if none) and its shape (None for any length)."""

    dtypes: tuple[str, ...]
    shape: tuple[int | None, ...]


class Returns(NamedTuple):
    """The call gives one array, or a ``container`` of several, that obey ``rules``.

    ``level`` is ``should`` where the standard only recommends this answer. ``exact`` says that the
    first rule's values are the only right ones even when the call is fused with others, so that a
    later step of a program can be judged from them.
    """

    outputs: tuple[Output, ...]
    rules: tuple[Rule, ...] = ()
    container: Literal["", "tuple", "tuple or list"] = ""
    fields: tuple[str, ...] = ()
    level: Level = "must"
    needs: Need = ""
    exact: bool = False

    def map(self, change: Callable[[Rule], Rule], shape: tuple[int, ...]) -> "Returns":
        """The expectation for one array of another shape, with each rule changed."""
        outputs = (Output(self.outputs[0].dtypes, shape),)
        return self._replace(outputs=outputs, rules=tuple(map(change, self.rules)))


class Raises(NamedTuple):
    """The call raises one of ``types``; with ``or_returns``, it may return anything instead."""

    types: tuple[type[Exception], ...] = (Exception,)
    or_returns: bool = False
    level: Level = "must"
    needs: Need = ""


class Equals(NamedTuple):
    """The call gives one of these Python values, of the same type.

    If a function returns an object of the library's own, such as a dtype, ``subject`` is an
    expression of ``result`` that turns it into a Python value. It is written into the source.
    """

    values: tuple[Any, ...]
    level: Level = "must"
    needs: Need = ""
    subject: str = "result"


type Expectation = Returns | Raises | Equals


def raises(*types: type[Exception]) -> Raises:
    """Expect one of these exceptions, or any if none is named.

    Examples
    --------
    >>> expected = raises(IndexError)
    """
    return Raises(types or (Exception,))


def terminates() -> Raises:
    """Expect any result or exception: only a hang or a crash fails."""
    return Raises(or_returns=True)


def equals(*values: Any) -> Equals:
    """Expect a Python value: the one given, or any of several.

    Examples
    --------
    >>> expected = equals((2, 3))
    """
    return Equals(values)


def _values(values: Any, dtype: str) -> Values:
    wide = "complex128" if dtype in COMPLEX else "float64"
    return np.asarray(values, wide if dtype in FLOATING else host_dtype(dtype))


def returns(dtype: str, shape: tuple[int | None, ...], *rules: Rule) -> Returns:
    """Expect an array of this dtype and shape that obeys the rules.

    Examples
    --------
    >>> expected = returns("float32", (2, 2), rule(1.0, subject="result[0, 0]"))
    """
    return Returns((Output((dtype,), shape),), rules)


def exactly(values: Any, dtype: str, *, signed: bool = True) -> Returns:
    """Expect an array of exactly these values.

    Parameters
    ----------
    values : array_like
        The values, in the shape of the result.
    dtype : str
        The dtype of the result.
    signed : bool
        Whether -0 differs from +0.

    Examples
    --------
    >>> expected = exactly([[1, 3], [3, 7]], "int64")
    """
    want = _values(values, dtype)
    is_complex = dtype in COMPLEX
    claim = Rule(split(want) if is_complex else want, signed=signed, is_complex=is_complex)
    return Returns((Output((dtype,), want.shape),), (claim,), exact=True)


def copied(values: Any, dtype: str) -> Returns:
    """Expect values that were only moved. They must be equal, and a zero should keep its sign.

    Examples
    --------
    >>> expected = copied([1.5, -0.0], "float32")
    """
    expected = exactly(values, dtype, signed=False)
    if dtype not in FLOATING:
        return expected
    [equal] = expected.rules
    return expected._replace(rules=(equal, equal._replace(signed=True, grade=ZERO_SIGN)))


def within(
    want: Any,
    dtype: str,
    ulps: Any,
    scale: Any,
    *,
    subject: str = "result",
    hard: str = "",
) -> tuple[Rule, ...]:
    """Rules that allow an error of ``ulps * eps * scale``.

    A larger error is inaccurate, and a gross one wrong as well. On input that is ``hard`` no
    error is wrong, and the inaccuracy is a result of its own, named for what makes it hard.

    Examples
    --------
    >>> rules = within(np.eye(2), "float32", 16, 1, subject="result.mT @ result")
    """
    want = np.asarray(want)
    spec = FORMATS[dtype]
    scale = np.where(np.isfinite(scale), scale, 0)
    unit = np.maximum(spec.eps * scale, spec.eps * spec.tiny)
    grade = ACCURACY._replace(topic=f"accuracy-{hard}") if hard else ACCURACY
    finite = np.isfinite(want)
    where = None if hard or finite.all() else finite
    close = rule(want, ulps * unit, where=where, subject=subject, grade=grade, unit=unit)
    if hard:
        return (close,)
    return close, rule(want, np.maximum(4 * ulps * unit, GROSS * scale), subject=subject)


def close_to(
    values: Any, dtype: str, *, ulps: Any = 8, scale: Any = None, hard: str = ""
) -> Returns:
    """Expect an array near these values; for an integer dtype, equal to them.

    Parameters
    ----------
    values : array_like
        The right values, in the shape of the result.
    dtype : str
        The dtype of the result.
    ulps, scale : array_like
        The error allowed is ``ulps * eps * scale``. ``scale`` defaults to each value's size.
    hard : str
        See `within`.

    Examples
    --------
    >>> expected = close_to([2.718281828459045], "float32", ulps=4)
    """
    if dtype not in FLOATING:
        return exactly(values, dtype)
    want = _values(values, dtype)
    size = np.abs(want) if scale is None else scale
    return returns(dtype, want.shape, *within(want, dtype, ulps, size, hard=hard))


def several(
    parts: Sequence[Returns],
    *rules: Rule,
    fields: tuple[str, ...] = (),
    or_list: bool = False,
) -> Returns:
    """Expect a tuple of arrays, with these ``fields`` if it is a named one.

    Examples
    --------
    >>> expected = several([exactly([1, 2], "int8"), exactly([3, 1], "int64")])
    """
    own = [
        claim.renamed("result", f"result[{i}]")
        for i, part in enumerate(parts)
        for claim in part.rules
    ]
    outputs = tuple(part.outputs[0] for part in parts)
    return Returns(outputs, (*own, *rules), "tuple or list" if or_list else "tuple", fields)

"""What a call has to do: return certain arrays, give a Python value, or raise."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from xcompat.inputs.arrays import host_dtype
from xcompat.inputs.floats import Values, widen
from xcompat.scorecard.model import Level
from xcompat.standard.dtypes import COMPLEX, FLOATING, FORMATS

#: On ordinary input, an error past this share of the scale is not the function at all.
GROSS = 2.0**-5


class Grade(NamedTuple):
    """The result that a broken rule fails. Empty fields are the call's own."""

    topic: str = ""
    level: Level | None = None
    status: Literal["wrong", "inaccurate"] = "wrong"
    section: str = ""


OWN = Grade()
ACCURACY = Grade("accuracy", "should", "inaccurate", "accuracy")


def split(values: Values) -> Values:
    """Complex values with a last axis for the two components."""
    return np.ascontiguousarray(values).view(np.float64).reshape(*values.shape, 2)


@dataclass(slots=True)
class Rule:
    """One claim about values. Its arrays have the subject's shape, ``split`` if it is complex.

    ``subject`` is ``result``, or a NumPy expression of the result, its fields and the inputs. A
    number passes if it is within ``tolerance`` of ``want`` or of one of ``also``; NaN matches NaN.
    Only numbers in ``where`` are judged. Where ``signed``, a zero needs the right sign. With a
    ``unit``, the errors go into the accuracy report: those of as many leading elements as it has.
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

    def pick(self, positions: Values) -> "Rule":
        """The claim about the elements at these flat positions, in the shape of ``positions``."""
        flat = (-1, 2) if self.is_complex else (-1,)

        def gather(values: Any) -> Any:
            if not isinstance(values, np.ndarray):
                return values
            return np.asarray(values.reshape(flat).take(positions, axis=0))

        return Rule(
            gather(self.want),
            gather(self.tolerance),
            gather(self.where),
            tuple(map(gather, self.also)),
            gather(self.signed),
            self.subject,
            self.grade,
            None,
            self.is_complex,
        )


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
    """A `Rule` from plain arrays, which broadcast. A complex tolerance is one per component."""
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

    others = tuple(map(shaped, also))
    return Rule(
        stored,
        shaped(tolerance),
        shaped(where),
        others,
        signed,
        subject,
        grade,
        shaped(unit),
        is_complex,
    )


class Output(NamedTuple):
    """The dtypes that an array may have (any, if none) and its shape (None for any length)."""

    dtypes: tuple[str, ...]
    shape: tuple[int | None, ...]


@dataclass(slots=True)
class Returns:
    """The call gives one array, or a ``container`` of several, that obey ``rules``."""

    outputs: tuple[Output, ...]
    rules: tuple[Rule, ...] = ()
    container: Literal["", "tuple", "tuple or list"] = ""
    fields: tuple[str, ...] = ()
    #: The bytes of an array that obeyed every rule, and its verdict, which the same bytes share.
    passed: tuple[bytes, Any] | None = field(default=None, compare=False)

    def map(self, change: Callable[[Rule], Rule], shape: tuple[int, ...]) -> "Returns":
        return Returns((Output(self.outputs[0].dtypes, shape),), tuple(map(change, self.rules)))


class Raises(NamedTuple):
    """The call raises one of ``types``; with ``or_returns``, it may return anything instead."""

    types: tuple[type[Exception], ...] = (Exception,)
    or_returns: bool = False


class Equals(NamedTuple):
    """The call gives one of these Python values, of the same type."""

    values: tuple[Any, ...]


Expectation: TypeAlias = Returns | Raises | Equals


def raises(*types: type[Exception]) -> Raises:
    """Expect one of these exceptions, or any if none is named."""
    return Raises(types or (Exception,))


def terminates() -> Raises:
    """Expect any result or exception: only a hang or a crash fails."""
    return Raises(or_returns=True)


def equals(*values: Any) -> Equals:
    """Expect a Python value: the one given, or any of several."""
    return Equals(values)


def _values(values: Any, dtype: str) -> Values:
    wide = "complex128" if dtype in COMPLEX else "float64"
    return np.asarray(values, wide if dtype in FLOATING else host_dtype(dtype))


def returns(dtype: str, shape: tuple[int | None, ...], *rules: Rule) -> Returns:
    """Expect an array of this dtype and shape that obeys the rules."""
    return Returns((Output((dtype,), shape),), rules)


def exactly(values: Any, dtype: str, *, signed: bool = True) -> Returns:
    """Expect an array of exactly these values; ``signed`` tells -0 from +0."""
    want = _values(values, dtype)
    return returns(
        dtype,
        want.shape,
        Rule(split(want), signed=signed, is_complex=True)
        if dtype in COMPLEX
        else Rule(want, signed=signed),
    )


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
    """Expect an array near these values: see `within`. ``scale`` defaults to their size."""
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
    """Expect a tuple of arrays, with these ``fields`` if it is a named one."""
    own = []
    for i, part in enumerate(parts):
        for claim in part.rules:
            claim.subject = claim.subject.replace("result", f"result[{i}]")
            own.append(claim)
    outputs = tuple(part.outputs[0] for part in parts)
    return Returns(outputs, (*own, *rules), "tuple or list" if or_list else "tuple", fields)

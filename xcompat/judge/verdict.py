"""Holds an outcome against an expectation."""

import math
import re
from typing import Any, NamedTuple

from xcompat.inputs.arrays import Array
from xcompat.judge.claims import OWN, Equals, Expectation, Grade, Raises, Returns, Rule
from xcompat.judge.comparisons import fits, is_like, prints_as
from xcompat.judge.numbers import Errors, Miss, errors, misses, observed
from xcompat.judge.outcome import Raised, Returned
from xcompat.scorecard.faults import symptoms
from xcompat.scorecard.model import NO_KERNEL, Check, Status
from xcompat.standard.dtypes import FORMATS

_SAYS_NO_KERNEL = re.compile(
    r"not implemented for|unsupported dtype|not supported (for|in|on)|does not support|"
    r"does not accept dtype|unsupported in linalg|unimplemented|no kernel|"
    r"expected a tensor with .* dtype",
    re.IGNORECASE,
)
#: What differs between messages of one cause: quoted text, numbers, and a leading function name.
_PARTICULARS = re.compile(
    r"""'[^']*'|"[^"]*"|`[^`]*`|\b\w*\d\w*|\([^()]*\d[^()]*\)|^[\w.]+(\(\))?:(?= )"""
)
#: Longer calls are seldom repeated.
_WORTH_KEEPING = 4096
_PARTS = {"": "", "real": "real part ", "imag": "imaginary part "}


class Violation(NamedTuple):
    """One way in which an outcome differs from what was expected.

    With no ``rule`` there were no values to judge, as after an exception or with a wrong shape.
    """

    status: Status
    check: Check
    cause: str
    reason: str
    expected: tuple[str, ...] = ()
    got: str = ""
    subject: str = "result"
    rule: Rule | None = None
    miss: Miss | None = None
    raised_by: str = ""
    #: The dtype for want of which the call could not be made.
    lacks: str = ""

    @property
    def grade(self) -> Grade:
        return self.rule.grade if self.rule else OWN

    @property
    def kind(self) -> str:
        """The part of a failure's signature that says what went wrong."""
        if self.status != "wrong":
            return self.status
        return f"wrong-{self.miss.kind if self.miss else self.check}"


class Verdict(NamedTuple):
    violations: list[Violation]
    measured: list[tuple[Rule, Errors]]


def number(value: Any) -> str:
    """A number as the scorecard writes it. The sign of a NaN is kept."""
    if isinstance(value, complex):
        return f"{number(value.real)} {number(value.imag)}"
    if isinstance(value, float) and math.isnan(value) and math.copysign(1, value) < 0:
        return "-nan"
    return repr(value)


def _exception(outcome: Raised) -> Violation:
    name, message = outcome.types[0], outcome.message
    reason = f"{name}: {message}" if message else name
    if "NotImplementedError" in outcome.types or _SAYS_NO_KERNEL.search(message):
        cause = NO_KERNEL
    else:
        general = re.sub("…(, …)+", "…", _PARTICULARS.sub("…", message))
        first_clause = re.split(r"[,;:.] | \(", general)[0]
        cause = f"raises {name}: {first_clause[:70]}".rstrip(": ")
    return Violation("error", "runs", cause, reason, got=reason, raised_by=outcome.by)


def _wrong(check: Check, cause: str, subject: str, expected: list[str], got: str) -> Violation:
    what = f"{check} of {subject}" if subject != "result" else check
    reason = f"{what} is {got}, expected {' or '.join(expected)}"
    return Violation("wrong", check, cause, reason, tuple(expected), got, subject)


def _same(got: Any, want: Any) -> bool:
    if isinstance(want, bool | float | complex):
        return prints_as(got, repr(want))
    return bool(is_like(got, want))


def _python_value(expected: Equals, outcome: Returned) -> Violation | None:
    if any(_same(outcome.value, want) for want in expected.values):
        return None
    got, allowed = repr(outcome.value)[:120], [repr(want) for want in expected.values]
    reason = f"gives {got}, expected {' or '.join(allowed)}"
    return Violation("wrong", "equals", "wrong answer", reason, tuple(allowed), got)


def _must_raise(expected: Raises, outcome: Returned | Raised) -> Violation | None:
    names = tuple(kind.__name__ for kind in expected.types)
    if isinstance(outcome, Raised):
        if set(names) & set(outcome.types):
            return None
        got, cause = f"raises {outcome.types[0]}", "wrong type of exception"
    elif expected.or_returns:
        return None
    else:
        got, cause = "returns", "does not raise"
    return Violation("wrong", "raises", cause, f"{got}, expected {' or '.join(names)}", names, got)


def _container(expected: Returns, outcome: Returned) -> Violation | None:
    count, arrays = len(expected.outputs), outcome.arrays
    containers = expected.container.split(" or ")
    if arrays is None or len(arrays) != count or outcome.container not in containers:
        want = f"{expected.container} of {count}" if expected.container else "array"
        got = f"{outcome.kind} of {len(arrays)}" if arrays and outcome.container else outcome.kind
        return _wrong("type", "wrong type of result", "result", [want], got)
    if expected.fields and outcome.fields != expected.fields:
        want, got = (
            " ".join(["fields", *(f or ["none"])]) for f in (expected.fields, outcome.fields)
        )
        return _wrong("type", "wrong field names", "result", [want], got)
    return None


def _structure(expected: Returns, outcome: Returned) -> Violation | None:
    if found := _container(expected, outcome):
        return found
    for i, (output, array) in enumerate(zip(expected.outputs, outcome.arrays or (), strict=True)):
        subject = f"result[{i}]" if expected.container else "result"
        if output.dtypes and array.dtype not in output.dtypes:
            return _wrong("dtype", symptoms.WRONG_DTYPE, subject, list(output.dtypes), array.dtype)
        if array.shape != output.shape and not fits(array.shape, output.shape):
            return _wrong(
                "shape", symptoms.WRONG_SHAPE, subject, [str(output.shape)], str(array.shape)
            )
    if outcome.stray_device:
        asked = ["the device asked for"]
        return _wrong("device", "wrong device", "result", asked, outcome.stray_device)
    if outcome.changed:
        reason = f"the input {outcome.changed} was changed"
        return Violation(
            "wrong", "unchanged", symptoms.CHANGES_INPUT, reason, subject=outcome.changed
        )
    if outcome.shared:
        result, other = outcome.shared
        reason = f"{result} shares memory with {other}"
        return Violation("wrong", "fresh", symptoms.SHARES_MEMORY, reason, (other,), subject=result)
    return None


def _cause(rule: Rule, miss: Miss) -> str:
    got, want = miss.got, miss.allowed[0]
    if rule.grade.status == "inaccurate":
        return "inaccurate" if math.isfinite(got) else "overflow or NaN where the answer is finite"
    if got == want:
        return symptoms.WRONG_ZERO
    if isinstance(want, float):
        if not (math.isfinite(got) and math.isfinite(want)):
            return symptoms.WRONG_SPECIAL
        if rule.tolerance is None and abs(got - want) <= abs(want) * 2.0**-20:
            return symptoms.MISROUNDED
    return symptoms.WRONG_VALUE


def _no_subject(rule: Rule) -> Violation:
    shape = rule.want.shape[:-1] if rule.is_complex else rule.want.shape
    reason = f"{rule.subject} does not have the shape {shape}"
    return Violation(
        "wrong",
        "shape",
        symptoms.WRONG_VALUE,
        reason,
        (str(shape),),
        subject=rule.subject,
        rule=rule,
    )


def _missed(rule: Rule, miss: Miss) -> Violation:
    allowed, got = tuple(dict.fromkeys(map(number, miss.allowed))), number(miss.got)
    opening = "gives" if rule.subject == "result" else f"{rule.subject} has"
    reason = f"{opening} {_PARTS[miss.part]}{got}, expected {' or '.join(allowed)}"
    if miss.tolerance and math.isfinite(miss.allowed[0]):
        reason += f" ± {miss.tolerance:.2g}"
    return Violation(
        status=rule.grade.status,
        check="value",
        cause=_cause(rule, miss),
        reason=reason.replace("-nan", "nan"),
        expected=allowed,
        got=got,
        subject=rule.subject,
        rule=rule,
        miss=miss,
    )


def _values(
    expected: Returns, arrays: list[Array], inputs: dict[str, Array], by_kind: bool
) -> Verdict:
    verdict = Verdict([], [])
    results = [array.wide for array in arrays]
    names: dict[str, Any] = {"result": results if expected.container else results[0]}
    if any(rule.subject != "result" for rule in expected.rules):
        names = {name: array.wide for name, array in inputs.items()} | names
        names |= zip(expected.fields, results, strict=False)
    for rule in expected.rules:
        got = observed(rule, names)
        if got is None:
            verdict.violations.append(_no_subject(rule))
            continue
        for miss in misses(rule, got, by_kind=by_kind and rule.grade.status == "wrong"):
            verdict.violations.append(_missed(rule, miss))
        if rule.unit is not None:
            floats = next(array for array in arrays if array.dtype in FORMATS)
            if measured := errors(rule, got, 2.0 ** FORMATS[floats.dtype].precision):
                verdict.measured.append((rule, measured))
    return verdict


def judge(
    expected: Expectation,
    outcome: Returned | Raised,
    inputs: dict[str, Array],
    *,
    by_kind: bool = False,
) -> Verdict:
    """All that is wrong with an outcome. ``by_kind`` tells wrong values apart, as `misses` does."""
    if isinstance(expected, Raises):
        violation = _must_raise(expected, outcome)
    elif isinstance(outcome, Raised):
        violation = _exception(outcome)
    elif isinstance(expected, Equals):
        violation = _python_value(expected, outcome)
    elif not (violation := _structure(expected, outcome)):
        return _values(expected, outcome.arrays or [], inputs | outcome.after, by_kind)
    return Verdict([violation] if violation else [], [])


class Judge:
    """`judge` for a series of calls, in which one is often repeated in other layouts.

    Values that were found right for the call before are right for this one, if it expects the same.
    """

    def __init__(self) -> None:
        self._expected: Expectation | None = None
        self._right: list[tuple[str, tuple[int, ...], bytes]] = []

    def __call__(
        self,
        expected: Expectation,
        outcome: Returned | Raised,
        inputs: dict[str, Array],
        *,
        by_kind: bool = False,
    ) -> Verdict:
        if not isinstance(expected, Returns) or isinstance(outcome, Raised) or outcome.after:
            return judge(expected, outcome, inputs, by_kind=by_kind)
        arrays = outcome.arrays or []
        if not arrays or arrays[0].values.size > _WORTH_KEEPING:
            return judge(expected, outcome, inputs, by_kind=by_kind)
        values = [(x.dtype, x.values.shape, x.values.tobytes()) for x in arrays]
        if expected is self._expected and values == self._right:
            violation = _structure(expected, outcome)
            return Verdict([violation] if violation else [], [])
        verdict = judge(expected, outcome, inputs, by_kind=by_kind)
        if not verdict.violations:
            self._expected, self._right = expected, values
        return verdict

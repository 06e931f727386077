"""Holds an outcome against an expectation."""

import math
import re
from typing import Any, NamedTuple

from xcompat.inputs.arrays import Array
from xcompat.judge.claims import Equals, Expectation, Raises, Returns, Rule
from xcompat.judge.numbers import Errors, Miss, errors, first_miss, observed
from xcompat.judge.outcome import Raised, Returned
from xcompat.scorecard.model import Check, Status
from xcompat.standard.dtypes import FORMATS

_NO_KERNEL = re.compile(
    r"not implemented for|unsupported dtype|not supported (for|in|on)|does not support|"
    r"unsupported in linalg|unimplemented|no kernel|expected a tensor with .* dtype",
    re.IGNORECASE,
)
#: What differs between messages of one cause: quoted text, numbers, and a leading function name.
_PARTICULARS = re.compile(
    r"""'[^']*'|"[^"]*"|`[^`]*`|\b\w*\d\w*|\([^()]*\d[^()]*\)|^[\w.]+(\(\))?:(?= )"""
)


class Fault(NamedTuple):
    """A failure. With no ``rule`` it spoils every result that the call has a part in."""

    status: Status
    check: Check
    cause: str
    reason: str
    expected: tuple[str, ...] = ()
    got: str = ""
    subject: str = "result"
    rule: Rule | None = None
    miss: Miss | None = None


class Verdict(NamedTuple):
    faults: list[Fault]
    measured: list[tuple[Rule, Errors]]


def number(value: Any) -> str:
    """A number as the scorecard writes it. The sign of a NaN is kept."""
    if isinstance(value, complex):
        return f"{number(value.real)} {number(value.imag)}"
    if isinstance(value, float) and math.isnan(value) and math.copysign(1, value) < 0:
        return "-nan"
    return repr(value)


def _exception(outcome: Raised) -> Fault:
    name, message = outcome.types[0], outcome.message
    reason = f"{name}: {message}" if message else name
    if "NotImplementedError" in outcome.types or _NO_KERNEL.search(message):
        cause = "no kernel"
    else:
        general = re.split(r"[,;:.] | \(", re.sub("…(, …)+", "…", _PARTICULARS.sub("…", message)))[
            0
        ]
        cause = f"raises {name}: {general[:70]}".rstrip(": ")
    return Fault("error", "runs", cause, reason, got=reason)


def _mismatch(check: Check, cause: str, subject: str, expected: list[str], got: str) -> Fault:
    what = f"{check} of {subject}" if subject != "result" else check
    reason = f"{what} is {got}, expected {' or '.join(expected)}"
    return Fault("wrong", check, cause, reason, tuple(expected), got, subject)


def _same(got: Any, want: Any) -> bool:
    if isinstance(want, bool | float | complex) or isinstance(got, bool):
        return type(got) is type(want) and repr(got) == repr(want)
    return isinstance(got, type(want)) and bool(got == want)


def _python_value(expected: Equals, outcome: Returned) -> Fault | None:
    if any(_same(outcome.value, want) for want in expected.values):
        return None
    got, allowed = repr(outcome.value)[:120], [repr(want) for want in expected.values]
    reason = f"gives {got}, expected {' or '.join(allowed)}"
    return Fault("wrong", "equals", "wrong answer", reason, tuple(allowed), got)


def _structure(expected: Returns, outcome: Returned) -> Fault | None:
    count = len(expected.outputs)
    arrays = outcome.arrays
    containers = expected.container.split(" or ")
    if arrays is None or len(arrays) != count or outcome.container not in containers:
        want = f"{expected.container} of {count}" if expected.container else "array"
        got = f"{outcome.kind} of {len(arrays)}" if arrays and outcome.container else outcome.kind
        return _mismatch("type", "wrong type of result", "result", [want], got)
    if expected.fields and outcome.fields != expected.fields:
        names = ["fields " + " ".join(f or ("none",)) for f in (expected.fields, outcome.fields)]
        return _mismatch("type", "wrong field names", "result", names[:1], names[1])
    for i, (output, array) in enumerate(zip(expected.outputs, arrays, strict=True)):
        subject = f"result[{i}]" if expected.container else "result"
        if output.dtypes and array.dtype not in output.dtypes:
            return _mismatch("dtype", "wrong dtype", subject, list(output.dtypes), array.dtype)
        if array.shape != output.shape and not (
            len(array.shape) == len(output.shape)
            and all(n in (m, None) for m, n in zip(array.shape, output.shape, strict=True))
        ):
            return _mismatch("shape", "wrong shape", subject, [str(output.shape)], str(array.shape))
    if outcome.stray_device:
        expected_device = ["the device asked for"]
        return _mismatch("device", "wrong device", "result", expected_device, outcome.stray_device)
    if outcome.changed:
        reason = f"the input {outcome.changed} was changed"
        return Fault("wrong", "unchanged", "changes its input", reason, subject=outcome.changed)
    return None


def _cause(rule: Rule, miss: Miss) -> str:
    got, want = miss.got, miss.allowed[0]
    if rule.grade.status == "inaccurate":
        return "inaccurate" if math.isfinite(got) else "overflow or NaN where the answer is finite"
    if got == want:
        return "wrong sign of zero"
    if isinstance(want, float):
        if not (math.isfinite(got) and math.isfinite(want)):
            return "wrong infinity or NaN"
        if rule.tolerance is None and abs(got - want) <= abs(want) * 2.0**-20:
            return "not correctly rounded"
    return "wrong value"


def _broken(rule: Rule, miss: Miss | None) -> Fault:
    if miss is None:
        shape = rule.want.shape[:-1] if rule.is_complex else rule.want.shape
        reason = f"{rule.subject} does not have the shape {shape}"
        return Fault("wrong", "shape", "wrong value", reason, (str(shape),), "", rule.subject, rule)
    allowed = tuple(dict.fromkeys(map(number, miss.allowed)))
    what = {"": "", "real": "real part ", "imag": "imaginary part "}[miss.part]
    what = f"gives {what}" if rule.subject == "result" else f"{rule.subject} has {what}"
    margin = f" ± {miss.tolerance:.2g}" if miss.tolerance and math.isfinite(miss.allowed[0]) else ""
    got = number(miss.got)
    reason = f"{what}{got}, expected {' or '.join(allowed)}{margin}".replace("-nan", "nan")
    cause = _cause(rule, miss)
    return Fault(rule.grade.status, "value", cause, reason, allowed, got, rule.subject, rule, miss)


def _values(expected: Returns, arrays: list[Array], inputs: dict[str, Array]) -> Verdict:
    verdict = Verdict([], [])
    single = None if expected.container else arrays[0].values.tobytes()
    if expected.passed and single == expected.passed[0]:
        return Verdict(*expected.passed[1])
    results = [array.wide for array in arrays]
    names: dict[str, Any] = {"result": results if expected.container else results[0]}
    if any(rule.subject != "result" for rule in expected.rules):
        names |= {name: array.wide for name, array in inputs.items()}
        names |= zip(expected.fields, results, strict=False)
    for rule in expected.rules:
        got = observed(rule, names)
        miss = None if got is None else first_miss(rule, got)
        if got is None or miss:
            verdict.faults.append(_broken(rule, miss))
        if got is not None and rule.unit is not None:
            found = errors(rule, got, 2.0 ** FORMATS[arrays[0].dtype].precision)
            verdict.measured.extend([(rule, found)] if found else [])
    if single is not None and not verdict.faults:
        expected.passed = single, verdict
    return verdict


def judge(expected: Expectation, outcome: Returned | Raised, inputs: dict[str, Array]) -> Verdict:
    fault: Fault | None
    if isinstance(expected, Raises):
        names = tuple(kind.__name__ for kind in expected.types)
        if set(names) & set(outcome.types) if isinstance(outcome, Raised) else expected.or_returns:
            return Verdict([], [])
        got = f"raises {outcome.types[0]}" if isinstance(outcome, Raised) else "returns"
        cause = "wrong type of exception" if isinstance(outcome, Raised) else "does not raise"
        fault = Fault("wrong", "raises", cause, f"{got}, expected {' or '.join(names)}", names, got)
    elif isinstance(outcome, Raised):
        fault = _exception(outcome)
    elif isinstance(expected, Equals):
        fault = _python_value(expected, outcome)
    elif not (fault := _structure(expected, outcome)):
        return _values(expected, outcome.arrays or [], inputs)
    return Verdict([fault] if fault else [], [])

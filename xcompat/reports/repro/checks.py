"""The lines of a script that test the one claim that failed."""

import ast
import builtins
import re
from collections.abc import Iterable

from xcompat import quoting
from xcompat.paths import PACKAGE
from xcompat.reports.repro import safety
from xcompat.reports.repro.transfers import Hooks
from xcompat.scorecard.model import Example

_COMPARISONS = PACKAGE / "judge" / "comparisons.py"
HELPERS = {"unchanged": quoting.quote(_COMPARISONS, "unchanged", "unchanged")}


def _subject(example: Example, hooks: Hooks) -> tuple[list[str], str, str]:
    """Lines that prepare the subject, the subject, and the list of its numbers."""
    subject = example.subject
    if re.fullmatch(r"result(\[\d+\])?", subject, re.ASCII):
        return [], subject, hooks.flat(subject)
    inputs = [x.name for x in example.inputs]
    if subject in inputs:
        return [], subject, hooks.flat(safety.identifier(subject))
    used = dict.fromkeys(re.findall(r"(?<![\w.])[A-Za-z]\w*", subject))
    names = [name for name in used if name not in ("np", "abs", "None")]
    safety.code(subject, tuple(names))
    lines = []
    for name in names:
        array = name if name in ("result", *inputs) else f"result.{name}"
        wide = f"np.reshape({hooks.flat(array)}, tuple({hooks.judged.format(x=array)}.shape))"
        lines.append(f"{name}_ = {wide}")
    subject = re.sub(rf"(?<![\w.])({'|'.join(names)})\b", r"\1_", subject)
    return lines, subject, f"np.ravel({subject}).tolist()"


def _compared(comparison: str, **given: str) -> str:
    return quoting.template(_COMPARISONS, comparison).format(got="got", **given)


def _is(token: str, example: Example) -> str:
    want = safety.number(token)
    if "nan" in token:
        return _compared("is_nan")
    test = _compared("equal", want=want)
    if example.tolerance and "inf" not in token:
        test = _compared("close", want=want, tolerance=repr(example.tolerance)).replace("- -", "+ ")
    if example.signed and token in ("0.0", "-0.0"):
        test += f" and {_compared('same_sign', want=want)}"
    return test


def _value(example: Example, hooks: Hooks) -> list[str]:
    lines, _, flat = _subject(example, hooks)
    test = " or ".join(dict.fromkeys(_is(token, example) for token in example.expected))
    wanted = " or ".join(map(safety.number, example.expected))
    part = f".{example.part}" if example.part else ""
    return [
        *lines,
        f"got = {flat}[{example.index}]{part}",
        f'assert {test}, f"got {{got}}, expected {wanted}"',
    ]


def _unchanged(x: str, hooks: Hooks, message: str) -> str:
    return f"assert unchanged({hooks.download.format(x=x)}, before), {message}"


def _fresh(example: Example, hooks: Hooks) -> list[str]:
    written, other = (_array(name) for name in (example.subject, "".join(example.expected)))
    return [
        f"before = {hooks.download.format(x=other)}.copy()",
        f"overwrite({written}, int(not {hooks.download.format(x=written)}.any()))",
        _unchanged(other, hooks, f'"got a change in {other} from a write to {written}"'),
    ]


def _literal(text: str) -> object:
    """The value that has this repr, or `NotImplemented` if it is no literal."""
    try:
        return ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return NotImplemented


def _python_value(text: str) -> str:
    if (want := _literal(text)) is NotImplemented:
        return f"repr(got) == {text!a}"
    if isinstance(want, bool | float | complex):
        return _compared("prints_as", text=ascii(text))
    return _compared("is_like", want=ascii(want))


def _shape(text: str) -> str:
    want = _literal(text)
    if not isinstance(want, tuple) or not all(isinstance(n, int | None) for n in want):
        raise safety.Unsafe(f"{text[:40]!r} is not a shape")
    return _compared("fits" if None in want else "equal", want=repr(want))


def _asserted(got: str, tests: Iterable[str], expected: list[str]) -> list[str]:
    return [
        f"got, expected = {got}, {' or '.join(expected)!a}",
        f'assert {" or ".join(tests) or False}, f"got {{got!r}}, expected {{expected}}"',
    ]


def _array(name: str) -> str:
    return name if re.fullmatch(r"result\[\d+\]", name, re.ASCII) else safety.identifier(name)


def _type(expected: str, hooks: Hooks) -> str:
    if expected.startswith("fields "):
        names = tuple(map(safety.identifier, expected.split()[1:]))
        return f"{quoting.template(_COMPARISONS, 'field_names').format(got='result')} == {names}"
    if found := re.fullmatch(r"(tuple|tuple or list) of (\d+)", expected, re.ASCII):
        kinds = found[1].replace(" or ", " | ")
        arrays = f"all({hooks.is_array.format(x='part')} for part in result)"
        return f"isinstance(result, {kinds}) and len(result) == {found[2]} and {arrays}"
    return hooks.is_array.format(x="result")


def exceptions(example: Example) -> str:
    """The exception classes that the call has to raise, as source."""
    for name in example.expected:
        kind = getattr(builtins, name, None)
        if not (isinstance(kind, type) and issubclass(kind, Exception)):
            raise safety.Unsafe(f"{name[:40]!r} is not a built-in exception")
    names = ", ".join(example.expected) or "Exception"
    return f"({names})" if "," in names else names


def before(example: Example, hooks: Hooks) -> str:
    """An expression whose value the call must leave as it is; "" if there is none."""
    if example.check == "unchanged":
        return f"{hooks.download.format(x=safety.identifier(example.subject))}.copy()"
    if example.check == "state":
        return "np.geterr(), xp.asarray(1.0).dtype, xp.zeros(1).dtype, float('5e-324') > 0"
    return ""


def after(example: Example, hooks: Hooks) -> list[str]:
    """The lines that follow the call."""
    expected = example.expected
    match example.check:
        case "value":
            return _value(example, hooks)
        case "dtype":
            judged = hooks.judged.format(x=_subject(example, hooks)[1])
            got = f'str({judged}.dtype).rpartition(".")[2]'
            return [f"got = {got}", _among(expected)]
        case "shape":
            lines, subject, _ = _subject(example, hooks)
            judged = f"({subject})" if lines else hooks.judged.format(x=subject)
            return [*lines, *_asserted(f"tuple({judged}.shape)", map(_shape, expected), expected)]
        case "equals":
            return _asserted("result", map(_python_value, expected), expected)
        case "type":
            test = _type(expected[0] if expected else "", hooks)
            return [f'assert {test}, f"got a {{type(result).__name__}}"']
        case "device":
            return [
                "for part in result if isinstance(result, (tuple, list)) else [result]:",
                f"    got = {hooks.stray_device.format(x='part')}",
                '    assert not got, f"got {got}, expected {device}"',
            ]
        case "unchanged":
            x = safety.identifier(example.subject)
            return [_unchanged(x, hooks, f'f"got {{{x}}}, was {{before}}"')]
        case "state":
            return [
                f"got = {before(example, hooks)}",
                'assert got == before, f"got {got}, was {before}"',
            ]
        case "fresh":
            return _fresh(example, hooks)
        case _:
            return []


def _among(texts: list[str]) -> str:
    test, expected = ("==", texts[0]) if len(texts) == 1 else ("in", texts)
    message = 'f"got {got}, expected {expected}"'
    return f"expected = {expected!r}\nassert got {test} expected, {message}"

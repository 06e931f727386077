"""The lines of a script that test the one claim that failed."""

import builtins
import re

from xcompat import quoting
from xcompat.adapters.spelling import Spelling
from xcompat.paths import PACKAGE
from xcompat.reports.repro import safety
from xcompat.scorecard.model import Example

_COMPARISONS = PACKAGE / "judge" / "comparisons.py"


def _subject(example: Example, spelling: Spelling) -> tuple[list[str], str, str]:
    """Lines that prepare the subject, the subject, and the list of its numbers."""
    subject = example.subject
    if re.fullmatch(r"result(\[\d+\])?", subject, re.ASCII):
        return [], subject, spelling.flat.format(subject)
    inputs = [x.name for x in example.inputs]
    if subject in inputs:
        return [], subject, spelling.flat.format(safety.identifier(subject))
    used = dict.fromkeys(re.findall(r"(?<![\w.])[A-Za-z]\w*", subject))
    names = [name for name in used if name not in ("np", "abs", "None")]
    safety.code(subject, tuple(names))
    lines = []
    for name in names:
        array = name if name in ("result", *inputs) else f"result.{name}"
        shape = f"tuple({spelling.judged.format(array)}.shape)"
        lines.append(f"{name}_ = np.reshape({spelling.flat.format(array)}, {shape})")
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


def _value(example: Example, spelling: Spelling) -> list[str]:
    lines, _, flat = _subject(example, spelling)
    test = " or ".join(dict.fromkeys(_is(token, example) for token in example.expected))
    wanted = " or ".join(map(safety.number, example.expected))
    part = f".{example.part}" if example.part else ""
    return [
        *lines,
        f"got = {flat}[{example.index}]{part}",
        f'assert {test}, f"got {{got}}, expected {wanted}"',
    ]


def _fresh(example: Example, spelling: Spelling) -> list[str]:
    written, other = (_array(name) for name in (example.subject, "".join(example.expected)))
    flat = f"str({spelling.flat.format(other)})"
    return [
        f"before = {flat}",
        f"overwrite({written}, not any({spelling.flat.format(written)}))",
        f'assert {flat} == before, "a write to {written} has changed {other}"',
    ]


def _array(name: str) -> str:
    return name if re.fullmatch(r"result\[\d+\]", name, re.ASCII) else safety.identifier(name)


def _type(expected: str, spelling: Spelling) -> str:
    if expected.startswith("fields "):
        names = tuple(map(safety.identifier, expected.split()[1:]))
        return f'getattr(result, "_fields", getattr(result, "__match_args__", ())) == {names}'
    if found := re.fullmatch(r"(tuple|tuple or list) of (\d+)", expected, re.ASCII):
        kinds = found[1].replace(" or ", " | ")
        arrays = f"all({spelling.is_array.format('part')} for part in result)"
        return f"isinstance(result, {kinds}) and len(result) == {found[2]} and {arrays}"
    return spelling.is_array.format("result")


def exceptions(example: Example) -> str:
    """The exception classes that the call has to raise, as source."""
    for name in example.expected:
        kind = getattr(builtins, name, None)
        if not (isinstance(kind, type) and issubclass(kind, Exception)):
            raise safety.Unsafe(f"{name[:40]!r} is not a built-in exception")
    names = ", ".join(example.expected) or "Exception"
    return f"({names})" if "," in names else names


def before(example: Example, spelling: Spelling) -> str:
    """An expression whose value the call must leave as it is; "" if there is none."""
    if example.check == "unchanged":
        return f"str({spelling.flat.format(safety.identifier(example.subject))})"
    if example.check == "state":
        return "np.geterr(), xp.asarray(1.0).dtype, xp.zeros(1).dtype, float('5e-324') > 0"
    return ""


def after(example: Example, spelling: Spelling) -> list[str]:
    """The lines that follow the call."""
    expected = example.expected
    match example.check:
        case "value":
            return _value(example, spelling)
        case "dtype":
            judged = spelling.judged.format(_subject(example, spelling)[1])
            got = f'str({judged}.dtype).rpartition(".")[2]'
        case "shape":
            lines, subject, _ = _subject(example, spelling)
            judged = f"({subject})" if lines else spelling.judged.format(subject)
            return [*lines, f"got = str(tuple({judged}.shape))", _among(expected)]
        case "equals":
            got = "repr(result)"
        case "type":
            test = _type(expected[0] if expected else "", spelling)
            return [f'assert {test}, f"got a {{type(result).__name__}}"']
        case "device":
            first = "(result[0] if isinstance(result, (tuple, list)) else result)"
            return [
                f"got = {first}.device",
                'assert got == device, f"got {got}, expected {device}"',
            ]
        case "unchanged" | "state":
            return [
                f"got = {before(example, spelling)}",
                'assert got == before, f"got {got}, was {before}"',
            ]
        case "fresh":
            return _fresh(example, spelling)
        case _:
            return []
    return [f"got = {got}", _among(expected)]


def _among(texts: list[str]) -> str:
    test, expected = ("==", texts[0]) if len(texts) == 1 else ("in", texts)
    message = 'f"got {got}, expected {expected}"'
    return f"expected = {expected!r}\nassert got {test} expected, {message}"

"""Writes a program as Python source: statements, then a line that is the result."""

import math
from typing import Any

from xcompat.program.model import Code, Computed, DType, Program, Source, Step, Variable
from xcompat.standard.names import BUILTIN_OF, MIRRORED, SYMBOL_OF, is_attribute, section_of


def literal(value: Any) -> str:
    """An argument as source."""
    match value:
        case Variable(name):
            return name
        case DType(name):
            return f"xp.{name}"
        case Source(text):
            return text
        case Computed():
            return value.text
        case list():
            return f"[{', '.join(map(literal, value))}]"
        case (only,):
            return f"({literal(only)},)"
        case tuple():
            return f"({', '.join(map(literal, value))})"
        case complex():
            return f"complex({value.real!r}, {value.imag!r})"
        case float() if math.isnan(value):
            return "nan"
    return repr(value)


def subscript(key: Any) -> str:
    """An index as it is written between square brackets."""
    match key:
        case ():
            return "()"
        case (only,):
            return f"{subscript(only)},"
        case tuple():
            return ", ".join(map(subscript, key))
        case slice():
            ends = ("" if end is None else str(end) for end in (key.start, key.stop, key.step))
            return ":".join(ends).removesuffix(":") if key.step is None else ":".join(ends)
    return "..." if key is ... else literal(key)


def _argument_list(args: tuple[Any, ...], keywords: dict[str, Any]) -> str:
    named = (f"{name}={literal(value)}" for name, value in keywords.items())
    return ", ".join([*map(literal, args), *named])


def _operator(step: Step) -> str:
    symbol = SYMBOL_OF[step.function]
    if len(step.args) == 1:
        return symbol + literal(step.args[0])
    left, right = map(literal, step.args)
    if step.form == "reflected" and step.function in MIRRORED:
        return f"{right} {MIRRORED[step.function]} {left}"
    if step.form == "reflected":
        return f"{right}.__r{step.function[2:]}({left})"
    if step.form == "in-place":
        return f"{left} {symbol}= {right}"
    if left.startswith("-"):
        left = f"({left})"
    return f"{left} {symbol} {right}"


def expression(step: Step) -> str:
    """The step without the name that it binds. For a step that writes, this is a statement."""
    function, args = step.function, step.args
    if step.form == "bare":
        return f"{function}({_argument_list(args, step.keywords)})"
    if section_of(function) != "array_object":
        if is_attribute(function):
            return f"xp.{function}"
        return f"xp.{function}({_argument_list(args, step.keywords)})"
    if function in SYMBOL_OF:
        return _operator(step)
    owner = literal(args[0])
    if function in BUILTIN_OF:
        return f"{BUILTIN_OF[function]}({owner})"
    if function == "__getitem__":
        return f"{owner}[{subscript(args[1])}]"
    if function == "__setitem__":
        return f"{owner}[{subscript(args[1])}] = {literal(args[2])}"
    if is_attribute(function):
        return f"{owner}.{function}"
    return f"{owner}.{function}({_argument_list(args[1:], step.keywords)})"


def _statement(step: Step | Code) -> str:
    if isinstance(step, Code):
        return step.text
    return expression(step) if step.writes else f"{step.result} = {expression(step)}"


def source(program: Program) -> str:
    """The program's source, over ``xp`` and its inputs. The last line is the result."""
    if not program.text:
        *earlier, last = program.steps
        lines = [_statement(step) for step in earlier]
        if program.returns is not None:
            lines += [_statement(last), literal(program.returns)]
        elif isinstance(last, Code):
            lines.append(last.text)
        elif last.writes:
            lines += [expression(last), last.result]
        else:
            lines.append(expression(last))
        program.text = "\n".join(lines)
    return program.text

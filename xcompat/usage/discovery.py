"""Finds the functions of a package that work on arrays, from their text alone."""

import ast
import re
from collections.abc import Iterator

from xcompat.usage.modules import GETTER, Class, Defined, Function, Instance, Module, Package
from xcompat.usage.values import Imported, Namespace, Value

MENTION = re.compile(r"xp\b(?<![^\W_]xp)|_namespace|array_api|get_array_module")
ARRAY_ANNOTATION = re.compile(r"(\w+\.)*Array( \| None)?")


def annotation(parameter: ast.arg) -> str:
    return ast.unparse(parameter.annotation).strip("'") if parameter.annotation else ""


def _is_for_arrays(value: Value | None) -> bool:
    if isinstance(value, Imported):
        return "array_api_extra" in value.name or bool(GETTER.search(value.name))
    return isinstance(value, Namespace)


def _mentioning(package: Package, module: Module) -> Iterator[Function]:
    names = [name for name in module.names if _is_for_arrays(package.global_name(module, name))]
    names += module.namespace_attributes
    for function in module.functions:
        text = function.text
        if (
            MENTION.search(text)
            or any(name in text and re.search(rf"\b{name}\b", text) for name in names)
            or any(ARRAY_ANNOTATION.fullmatch(annotation(p)) for p in function.parameters)
        ):
            yield function


def _name_in_calls(function: Function) -> str:
    if function.owner and function.node.name == "__init__":
        return function.owner.node.name
    return function.node.name


def _callees(package: Package, function: Function, names: set[str]) -> Iterator[object]:
    """The package's functions of these names that its text calls."""
    for first, _, second in function.called:
        if (second or first) not in names:
            continue
        if first == "self" and function.owner:
            value = package.member(Instance(function.owner), second)
        else:
            value = package.global_name(function.module, first)
            if second and value:
                value = package.attribute(value, second)
        if isinstance(value, Defined) and isinstance(value.what, Class):
            value = package.member(Instance(value.what), "__init__")
        if isinstance(value, Defined):
            yield value.what


def array_code(package: Package, modules: list[Module]) -> list[Function]:
    """The functions of these modules that mention a namespace, and those that call one of them.

    A call counts if it is direct, or through private functions.
    """
    found = [function for module in modules for function in _mentioning(package, module)]
    known, callees = set(found), set(found)
    others = [f for module in package.modules for f in module.functions]
    while callees:
        names, others = set(map(_name_in_calls, callees)), [f for f in others if f not in known]
        callers = [f for f in others if not callees.isdisjoint(_callees(package, f, names))]
        found += callers
        known.update(callers)
        callees = {function for function in callers if function.is_private}
    return found

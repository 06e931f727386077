"""Finds the functions of a package that work on arrays, from their text alone."""

import ast
import re
from collections.abc import Iterator

from xcompat.usage.modules import Class, Defined, Function, Instance, Module, Package
from xcompat.usage.values import Imported, Namespace, Value

MENTION = re.compile(r"xp\b(?<![^\W_]xp)|_namespace|array_api|get_array_module")
ARRAY_ANNOTATION = re.compile(r"(\w+\.)*Array( \| None)?")
#: ``f(`` or ``module.f(`` in reversed text, where the search can skip from bracket to bracket.
_CALLED_BACKWARDS = re.compile(r"\((\w+(?:\.\w+)?)")


def annotation(parameter: ast.arg) -> str:
    return ast.unparse(parameter.annotation).strip("'") if parameter.annotation else ""


def _is_for_arrays(value: Value | None) -> bool:
    is_helper = isinstance(value, Imported) and "array_api_extra" in value.name
    return is_helper or isinstance(value, Namespace)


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
    for backwards in set(_CALLED_BACKWARDS.findall(function.text[::-1])):
        first, _, second = backwards[::-1].partition(".")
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
    """The functions of these modules that mention a namespace, and any that call one directly."""
    found = [function for module in modules for function in _mentioning(package, module)]
    known, names = set(found), set(map(_name_in_calls, found))
    others = (f for module in package.modules for f in module.functions if f not in known)
    return found + [f for f in others if not known.isdisjoint(_callees(package, f, names))]

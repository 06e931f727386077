"""What a scan makes of ``x[key]`` and ``x[key] = value``."""

import ast
import re

from msgspec.structs import replace

from xcompat.usage import guards
from xcompat.usage.calls import learn_array
from xcompat.usage.frame import Frame
from xcompat.usage.modules import Defined
from xcompat.usage.values import (
    Array,
    Constant,
    Dictionary,
    Imported,
    Items,
    Namespace,
    OneOf,
    Test,
    Unknown,
    Value,
    dictionary,
    element,
    many,
)

#: What a parameter is called, by convention, if it is an array, and if it is a mask.
_ARRAY_NAME = re.compile(r"[abxyzABXY]\d?|arr|array")
_MASK_NAME = re.compile(r"(\w+_)?mask(_\w+)?|cond|condition")


def _shows_an_array(frame: Frame, owner: Value, parts: tuple[Value, ...]) -> bool:
    """Whether only an array would be indexed like this."""
    if any(isinstance(part, Array) and part.sure and part.dtype == "bool" for part in parts):
        return True
    if not (isinstance(owner, Unknown) and owner.parameter and "xp" in frame.variables):
        return False
    has_several_axes = len(parts) > 1 and any(isinstance(part, Items) for part in parts)
    return has_several_axes or parts == (owner,) or bool(_ARRAY_NAME.fullmatch(owner.parameter))


def operands(frame: Frame, node: ast.Subscript, owner: Value, key: Value) -> tuple[Value, Value]:
    """What is indexed, and the key, with what each tells about the other."""
    parts = key.items if isinstance(key, Items) and key.kind == "tuple" else (key,)
    if isinstance(owner, Namespace) and not isinstance(node.value, ast.Call):
        frame.not_namespaces.add(owner.parameter)
    if _shows_an_array(frame, owner, parts):
        owner = learn_array(frame, node.value, owner)
    frame.used(owner)
    if isinstance(owner, Array) and isinstance(key, Unknown):
        if isinstance(node.slice, ast.Compare):
            key = Array("bool")
        elif _MASK_NAME.fullmatch(key.parameter):
            key = Array()
    for part in parts:
        if isinstance(part, Items) and part.kind == "slice":
            for bound in part.items:
                frame.needs_value("__index__", node.lineno, bound)
        elif isinstance(owner, Items):
            frame.needs_value("__index__", node.lineno, part)
    return owner, key


def item(frame: Frame, node: ast.Subscript, owner: Value, key: Value) -> Value:
    match owner, key:
        case Array(), _:
            if owner.sure or isinstance(key, Items):
                frame.note_method("__getitem__", node.lineno, owner, key)
            return replace(owner, shape=None)
        case Items(_, items, True), Constant(int() as at) if -len(items) <= at < len(items):
            return items[at]
        case Items(), Items(kind="slice"):
            return many(element(owner))
        case Dictionary(entries), _ if entries and all(type(v) is Defined for _, v in entries):
            known = dict(entries).get(key.value) if isinstance(key, Constant) else None
            return known or OneOf(tuple(function for _, function in entries))
        case Dictionary(), _:
            return owner.get(key)
        case Namespace(), Constant(0):
            return owner
        case Imported("array_api_extra.at"), _:
            return owner
        case _, Constant(str() as name) if name in guards.CAPABILITIES:
            return Test(true=guards.CAPABILITIES[name], false=guards.EVERY - guards.NUMPY)
    return element(owner)


def store(frame: Frame, node: ast.Subscript, owner: Value, key: Value, value: Value) -> None:
    is_label = isinstance(key, Constant) and key.kind is str
    if isinstance(owner, Array) and not is_label:
        frame.note_method("__setitem__", node.lineno, owner, key, value)
    if isinstance(owner, Dictionary) and isinstance(node.value, ast.Name):
        frame.variables[node.value.id] = dictionary([(key, value)], owner)
    forget_items(frame, node.value, value)


def forget_items(frame: Frame, node: ast.expr, added: Value) -> None:
    """A list has been changed, so its items are no longer known one by one."""
    if isinstance(node, ast.Name) and isinstance(known := frame.look_up(node.id), Items):
        frame.variables[node.id] = many(element(Items("list", (*known.items, added))))

"""Finds the namespace that a library's name stands for."""

import importlib
import inspect
from functools import cache
from typing import Any

from xcompat.adapters.base import Unavailable


def _resolve(path: str) -> tuple[Any, str]:
    try:
        return importlib.import_module(path), path
    except ModuleNotFoundError as error:
        module, _, attribute = path.rpartition(".")
        if error.name != path or not module:
            raise
        found = getattr(importlib.import_module(module), attribute, None)
        if found is None:
            raise
        return found, f"{module}:{attribute}"


@cache
def load_namespace(library: str) -> tuple[Any, str]:
    """The namespace, and where it is: ``MODULE``, ``MODULE:NAME`` or ``MODULE:NAME(MODULE)``.

    A library is a module, an attribute of one, or a function that makes the namespace. The module
    to call that function with follows a hyphen, as in ``marray.masked_namespace-numpy``.
    """
    path, _, argument = library.partition("-") if "." in library else (library, "", "")
    found, place = _resolve(path)
    if inspect.isroutine(found) or inspect.isclass(found):
        arguments = [importlib.import_module(argument)] if argument else []
        return found(*arguments), f"{place}({argument})"
    if argument:
        raise Unavailable(f"{path} is not a function, so it cannot be called with {argument}")
    return found, place

"""The arguments of a user's function, among which arrays may be nested in plain containers."""

import functools
from collections.abc import Callable
from typing import Any

from xcompat.adapters.compilers import Function


def map_nested(change: Callable[[Any], Any], value: Any) -> Any:
    """``value`` with ``change`` applied to each item of its tuples, lists and dictionaries."""
    if type(value) is dict:
        return {key: map_nested(change, item) for key, item in value.items()}
    if type(value) in (tuple, list):
        return type(value)([map_nested(change, item) for item in value])
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make([map_nested(change, item) for item in value])
    return change(value)


def find_nested(wanted: Callable[[Any], bool], value: Any) -> list[Any]:
    """The wanted items, in the order in which `map_nested` comes to them."""
    found: list[Any] = []
    map_nested(lambda item: found.append(item) if wanted(item) else None, value)
    return found


def compile_for_arrays(
    decorator: Callable[[Function], Function], is_array: Callable[[Any], bool], function: Function
) -> Function:
    """The compiled function, to which every argument but an array is a constant."""

    def compiled(*args: Any, **keywords: Any) -> Any:
        @functools.wraps(function)  # For the compiler's messages.
        def of_arrays(*arrays: Any) -> Any:
            traced = iter(arrays)
            given = map_nested(lambda x: next(traced) if is_array(x) else x, (args, keywords))
            return function(*given[0], **given[1])

        return decorator(of_arrays)(*find_nested(is_array, (args, keywords)))

    return compiled

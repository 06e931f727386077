"""Looks functions up in a library, those outside the standard included."""

import importlib
import importlib.metadata
import inspect
import pkgutil
import re
import sys
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from xcompat import quoting
from xcompat.adapters.base import Adapter
from xcompat.operations import OPERATIONS

_ABSENT = object()


class Binding(NamedTuple):
    """A library's own form of a function outside the standard, and source that defines it."""

    function: Callable[..., Any]
    setup: str


def resolve(root: Any, path: str) -> Any:
    """The attribute at a dotted path, or None. An attribute that is None gives True."""
    for name in path.split("."):
        try:
            root = getattr(root, name, _ABSENT)
        except Exception:
            return True  # It exists; its own cases will show what it raises.
        if root is _ABSENT:
            return None
    return True if root is None else root


@lru_cache(maxsize=2**15)
def names_used(source: str) -> list[str]:
    """What some source takes from ``xp``, as in ``linalg.qr``; "" for ``xp`` itself."""
    return re.findall(r"\bxp\.((?:linalg\.|fft\.)?\w+)|\bxp\b", source)


def needs_wrapper(adapter: Adapter, source: str) -> bool:
    """Whether the source touches anything that array-api-compat adds or replaces."""
    xp, native = adapter.xp, adapter.native
    names = names_used(source)
    return native is not None and any(resolve(xp, n) is not resolve(native, n) for n in names)


def _place(adapter: Adapter, name: str) -> str | Callable[..., Any] | None:
    places, target = OPERATIONS[name].names, adapter.target
    return places.get(target.library) or places.get(target.family)


def _setup(place: str | Callable[..., Any], name: str) -> str:
    if isinstance(place, str):
        module, _, attribute = place.rpartition(".")
        return f"from {module} import {attribute} as {name}".removesuffix(f" as {attribute}")
    return quoting.quote(Path(inspect.getfile(place)), place.__name__, name)


def bind(adapter: Adapter, name: str) -> Binding | str:
    """The library's form of a function that has `Operation.names`, or why there is none."""
    place = _place(adapter, name)
    if place is None:
        if resolve(adapter.xp, name) is None:
            return f"no {name} is known for this library; it is outside the standard"
        return Binding(getattr(adapter.xp, name), f"{name} = xp.{name}")
    setup = _setup(place, name)
    try:
        if isinstance(place, str):
            return Binding(pkgutil.resolve_name(place), setup)
        for module in quoting.imports(setup):
            importlib.import_module(module)
    except (ImportError, AttributeError) as error:
        return f"{name} cannot be imported: {error}"
    return Binding(place, setup)


def mapped_packages(adapter: Adapter) -> dict[str, str]:
    """The version of each other package that a function outside the standard comes from."""
    places = {name: place for name in OPERATIONS if (place := _place(adapter, name))}
    modules = [m for name, place in places.items() for m in quoting.imports(_setup(place, name))]
    found = {}
    for package in {module.partition(".")[0] for module in modules} - sys.stdlib_module_names:
        try:
            found[package] = importlib.metadata.version(package)
        except importlib.metadata.PackageNotFoundError:
            continue
    return dict(sorted(found.items()))

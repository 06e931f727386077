"""Records what running code calls on array-api-strict.

It wraps array-api-strict itself, so it sees calls that come through a vendored array-api-compat.
"""

import functools
import re
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import array_api_strict

from xcompat.standard.dtypes import STANDARD
from xcompat.standard.names import EXTENSIONS, SECTION
from xcompat.usage.model import Use

_PLUMBING = re.compile(r"[/\\](array_api_strict|array_api_compat)[/\\][^/\\]*([/\\][^/\\]*)?$")


@functools.cache
def _label(file: str) -> str:
    """A file's name from the working folder or from its package, with no private path in it."""
    path = Path(file)
    if "site-packages" in path.parts:
        return Path(*path.parts[path.parts.index("site-packages") + 1 :]).as_posix()
    return path.relative_to(Path.cwd()).as_posix() if path.is_relative_to(Path.cwd()) else path.name


def _forms(name: str) -> list[str]:
    """An attribute of an array and, for an operator, its reflected and in-place forms."""
    return [name, f"__r{name[2:]}", f"__i{name[2:]}"] if name.startswith("__") else [name]


class Recorder:
    def __init__(self) -> None:
        self.uses: set[Use] = set()
        self._inside = threading.local()
        self._originals: list[tuple[Any, str, Any]] = []
        self._array = type(array_api_strict.asarray(0))
        self._names = {str(getattr(array_api_strict, name)): name for name in STANDARD}

    def start(self) -> None:
        for name, section in SECTION.items():
            if section in EXTENSIONS:
                self._wrap(getattr(array_api_strict, section), name.rpartition(".")[2], name)
            elif section != "array_object":
                self._wrap(array_api_strict, name, name)
            elif name not in ("dtype", "__array_namespace__"):
                for form in _forms(name):
                    self._wrap(self._array, form, name)

    def stop(self) -> None:
        for owner, attribute, original in self._originals:
            setattr(owner, attribute, original)

    def _wrap(self, owner: Any, attribute: str, name: str) -> None:
        original = vars(owner).get(attribute)
        if isinstance(original, property) and original.fget:
            setattr(owner, attribute, property(self._noting(original.fget, name)))
        elif callable(original) and not isinstance(original, type):
            setattr(owner, attribute, self._noting(original, name))
        else:
            return
        self._originals.append((owner, attribute, original))

    def _noting(self, function: Callable[..., Any], name: str) -> Callable[..., Any]:
        @functools.wraps(function)
        def noted(*args: Any, **keywords: Any) -> Any:
            if getattr(self._inside, "call", False):
                return function(*args, **keywords)
            self._inside.call = True
            result = None
            try:
                result = function(*args, **keywords)
            finally:
                dtypes = self._dtypes_in([*args, *keywords.values()]) or self._dtypes_in([result])
                self._inside.call = False
                self._note(name, dtypes)
            return result

        return noted

    def _dtypes_in(self, values: Any) -> set[str]:
        found = set()
        for value in values:
            for item in value[:64] if isinstance(value, list | tuple) else (value,):
                dtype = item.dtype if isinstance(item, self._array) else item
                if type(dtype) is type(array_api_strict.bool):
                    found.add(self._names[str(dtype)])
        return found

    def _note(self, name: str, dtypes: set[str]) -> None:
        frame = sys._getframe(2)
        if frame.f_globals.get("__name__", "").partition(".")[0] in ("array_api_strict", "xcompat"):
            return  # Their own business, such as printing an array or setting up a fixture.
        while frame.f_back and _PLUMBING.search(frame.f_code.co_filename):
            frame = frame.f_back
        self.uses.add(
            Use(name, _label(frame.f_code.co_filename), frame.f_lineno, tuple(sorted(dtypes)))
        )

"""Routes the array calls of a user's function through a hook, and leaves its arrays as they are.

Functions are replaced in the namespace's own modules. So the hook sees code that finds its
namespace by `array_namespace`, even through a package's own copy of array-api-compat.
"""

import contextlib
import inspect
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from xcompat.adapters.base import Adapter
from xcompat.adapters.compilers import Function
from xcompat.runner.checking.lines import in_library
from xcompat.standard import names

#: Gets a name such as ``sum``, ``linalg.svd``, ``__radd__`` or ``.std`` (a method outside the
#: standard), the library's function, and its arguments. It makes the call.
Hook = Callable[[str, Function, tuple[Any, ...], dict[str, Any]], Any]

_INDEXING = ("__getitem__", "__setitem__")
#: These make or describe no array, and NumPy's and xcompat's own code is full of them.
_PLAIN = frozenset(
    "can_cast finfo iinfo isdtype isscalar issubdtype ndim result_type shape".split()
)


def _operators() -> list[str]:
    forms = [f"__{form}{name[2:]}" for name in names.SYMBOL_OF for form in ("", "r", "i")]
    return [*forms, *names.BUILTIN_OF, *_INDEXING]


def _functions(module: Any) -> list[str]:
    found = ((name, f) for name, f in vars(module).items() if name not in _PLAIN)
    return [n for n, f in found if n[0] != "_" and callable(f) and not isinstance(f, type)]


def _namespaces(adapter: Adapter) -> Iterator[tuple[str, Any]]:
    """Each module that code may have for ``xp``, and each extension's, with its prefix."""
    suffix = f"array_api_compat.{adapter.module}"
    copies = [module for name, module in list(sys.modules.items()) if name.endswith(suffix)]
    for xp in (adapter.xp, *copies, *([np] if adapter.native is np else [])):
        yield "", xp
        for extension in names.EXTENSIONS:
            if hasattr(xp, extension):
                yield f"{extension}.", getattr(xp, extension)


class _Function:
    """Stands in for a function, which may have attributes, as in ``xp.add.reduce``."""

    def __init__(self, wrapped: Function, original: Function) -> None:
        self._wrapped, self._original = wrapped, original

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self._wrapped(*args, **keywords)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._original, name)


class Interception(contextlib.ExitStack):
    """A context in which calls reach the hook, unless the library or the hook makes them."""

    def __init__(self, adapter: Adapter, hook: Hook, array_type: type | None = None) -> None:
        super().__init__()
        self._adapter, self._hook, self._array_type = adapter, hook, array_type
        self._active = False

    def _wrap(self, name: str, function: Function) -> Function:
        def intercepted(*args: Any, **keywords: Any) -> Any:
            caller = sys._getframe(1)
            if caller.f_code is _Function.__call__.__code__:
                caller = sys._getframe(2)
            if not self._active or in_library(caller.f_code.co_filename, self._adapter.xp.__name__):
                return function(*args, **keywords)
            with self.paused():
                return self._hook(name, function, args, keywords)

        return intercepted

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        before, self._active = self._active, False
        try:
            yield
        finally:
            self._active = before

    def _replace(self, owner: Any, attribute: str, replacement: Any) -> None:
        own = vars(owner).get(attribute)
        setattr(owner, attribute, replacement)
        if own is None:
            self.callback(delattr, owner, attribute)
        else:
            self.callback(setattr, owner, attribute, own)

    def _replace_functions(self) -> None:
        for prefix, module in _namespaces(self._adapter):
            # Outside the standard, only a name that NumPy has too can mean something else.
            for name in _functions(getattr(np, prefix[:-1]) if prefix else np):
                function = vars(module).get(name)
                if callable(function) and not isinstance(function, type | _Function):
                    wrapped = self._wrap(prefix + name, function)
                    self._replace(module, name, _Function(wrapped, function))

    def _replace_methods(self, array_type: type) -> None:
        methods = {name: f".{name}" for name in _functions(np.ndarray)}
        for attribute, name in (methods | {name: name for name in _operators()}).items():
            method = getattr(array_type, attribute, None)
            if inspect.isfunction(method) or (inspect.isroutine(method) and name not in _INDEXING):
                self._replace(array_type, attribute, self._wrap(name, method))

    def __enter__(self) -> "Interception":
        self._replace_functions()
        if self._array_type:
            with contextlib.suppress(TypeError):  # NumPy's and CuPy's types cannot be changed.
                self._replace_methods(self._array_type)
            self.enter_context(self._adapter.intercept_indexing(self._wrap))
        self._active = True
        self.callback(setattr, self, "_active", False)
        return self

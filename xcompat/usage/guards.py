"""The kinds of backend that code can tell apart, and the tests with which it does so.

What a backend can do is read from its scorecard. The names here say only which way a test such as
``is_lazy_array(x)`` goes, which array-api-compat itself decides by the library's name.
"""

import re

Backends = frozenset[str]

NUMPY = frozenset({"numpy"})
_OF_LIBRARY = {
    "numpy": NUMPY,
    "torch": frozenset({"torch", "torch compiled"}),
    "jax": frozenset({"jax", "jax compiled"}),
    **{name: frozenset({name}) for name in ("cupy", "dask", "ndonnx", "sparse", "strict")},
}
_OTHERS = frozenset({"other", "other lazy", "other immutable", "other lazy immutable"})
EVERY: Backends = _OTHERS.union(*_OF_LIBRARY.values())
NONE: Backends = frozenset()

JAX = _OF_LIBRARY["jax"]
_LAZY = JAX | {"dask", "ndonnx", "other lazy", "other lazy immutable"}
_IMMUTABLE = JAX | {"sparse", "other immutable", "other lazy immutable"}
_PREDICATES = {
    **_OF_LIBRARY,
    "array_api_strict": _OF_LIBRARY["strict"],
    "pydata_sparse": _OF_LIBRARY["sparse"],
    "tensor": _OF_LIBRARY["torch"],
    "lazy": _LAZY,
    "writeable": EVERY - _IMMUTABLE,
    "writable": EVERY - _IMMUTABLE,
    "compiling": frozenset({"torch compiled"}),
    "marray": NONE,
}
_PREDICATE = re.compile(r"_*is_(\w+?)(?:_namespace|_array)?")
#: The backends that answer yes for each key of the inspection API's ``capabilities()``.
CAPABILITIES = dict.fromkeys(("boolean indexing", "data-dependent shapes"), EVERY - _LAZY)


def of_predicate(name: str) -> Backends | None:
    """Where a function such as ``is_jax_namespace`` is true; None if it is no such function."""
    found = _PREDICATE.fullmatch(name)
    return _PREDICATES.get(found[1]) if found else None


def library_in(module: str) -> str:
    """The library that a dotted name belongs to: "jax" for ``jax.numpy``; "" if none is known."""
    words = module.replace("array_api_strict", "strict").removeprefix("scipy.sparse").split(".")
    return next((word for word in words if word in _OF_LIBRARY), "")


def of_module(module: str) -> Backends:
    """The backends whose namespace or array type has this dotted name."""
    if module.endswith("Tracer"):
        return frozenset({"jax compiled"})
    return _OF_LIBRARY.get(library_in(module), NONE)


def kind_of(library: str, *, compiled: bool, lazy: bool, immutable: bool) -> str:
    """The member of `EVERY` that stands for a target."""
    if known := library_in(library):
        return f"{known} compiled" if compiled and f"{known} compiled" in EVERY else known
    kind = "other lazy" if lazy or compiled else "other"
    return f"{kind} immutable" if immutable else kind

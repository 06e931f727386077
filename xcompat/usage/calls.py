"""What a scan makes of a call, once it knows the callee and the arguments."""

import ast

from msgspec import Struct
from msgspec.structs import replace

from xcompat.standard.dtypes import ALL
from xcompat.standard.names import SECTION
from xcompat.usage import guards, inference
from xcompat.usage.arguments import ANY_CALL, DEFAULT_INTEGER, Call
from xcompat.usage.frame import Frame, State, Summary, Variables
from xcompat.usage.model import EXTRA_SETS, TO_NUMPY
from xcompat.usage.modules import Class, Defined, Function, Instance
from xcompat.usage.values import (
    ARRAY,
    EITHER,
    HOST,
    LIBRARY_NAME,
    NOTHING,
    PERHAPS_ARRAY,
    UNKNOWN,
    Array,
    Constant,
    Dictionary,
    Dtype,
    Imported,
    Items,
    Method,
    Namespace,
    OneOf,
    Test,
    Unknown,
    Value,
    arrays_in,
    as_argument,
    common,
    dictionary,
    element,
    is_host,
    literal,
    many,
    only_on,
)

_CONVERSIONS = {name: f"__{name}__" for name in ("bool", "complex", "float", "int")}
_CONVERSIONS |= {"range": "__index__", "round": "__float__"}
#: The built-in functions that compare or test the elements of what they are given.
_COMPARING = ("max", "min", "sorted", "any", "all")
#: NumPy's functions that look at no element, or that hand the work to the array's own method.
_NUMPY_WITHOUT_VALUES = frozenset(
    "all amax amin any argmax argmin argsort can_cast clip cumsum errstate finfo iinfo imag "
    "iscomplexobj isrealobj isscalar issubdtype iterable max mean min moveaxis ndim prod real "
    "reshape result_type round shape size squeeze std sum swapaxes transpose var".split()
)
#: The classes that all of a backend's arrays belong to.
_ARRAY_TYPES = (".ndarray", ".Tensor", ".Array", ".Tracer", ".SparseArray")
_METHODS_WITH_VALUES = {"item": "__float__", "tolist": "__float__", "numpy": TO_NUMPY}
#: Methods that most libraries have, and that give an array of the same dtype.
_METHODS_LIKE_COPY = frozenset("clone copy flatten ravel reshape squeeze transpose".split())
_METHODS_LIKE_SUM = frozenset("all any argmax argmin astype max mean min std sum var".split())


class Site(Struct, frozen=True):
    """A call and its arguments. With ``more``, it also unpacks some that cannot be told apart."""

    node: ast.Call
    args: list[Value]
    keywords: dict[str, Value]
    more: bool

    @property
    def values(self) -> list[Value]:
        return [*self.args, *self.keywords.values()]

    @property
    def asks_for_numpy(self) -> bool:
        return self.keywords.get("xp") == Imported("numpy")

    @property
    def first(self) -> Value:
        return self.args[0] if self.args else UNKNOWN

    def described(self, args: list[Value]) -> Call:
        """The call, with what is by now known of its positional arguments."""
        keywords = tuple((name, as_argument(value)) for name, value in self.keywords.items())
        return Call(tuple(map(as_argument, args)), keywords, more=self.more)


def learn_array(frame: Frame, node: ast.expr, value: Value) -> Value:
    """Take an expression for an array from here on, since the code treats it as one."""
    if isinstance(node, ast.Starred):
        if isinstance(node.value, ast.Name) and isinstance(value, Unknown):
            frame.variables[node.value.id] = many(ARRAY)
        return value
    if isinstance(value, Array) and not value.sure:
        array = replace(value, sure=True)
    elif isinstance(value, Unknown) and (value.default or NOTHING) == NOTHING:
        array = ARRAY
        if value.parameter:
            frame.summary.arrays.add(value.parameter)
    else:
        return value
    if isinstance(node, ast.Name):
        frame.variables[node.id] = array
    return array


def namespace_getter(frame: Frame, site: Site) -> Namespace:
    """``array_namespace(x, y)`` and its like."""
    given = site.keywords.get("xp")
    for node, value in zip(site.node.args, site.args, strict=True):
        learn_array(frame, node, value)
    if isinstance(given, Namespace):
        return given
    if HOST in site.args and all(map(is_host, site.args)):
        return Namespace(on=guards.NUMPY)
    return Namespace()


def standard_function(frame: Frame, callee: Namespace, site: Site) -> Value:
    function, line = callee.path, site.node.lineno
    if function == "where" and len(site.values) == 1 and not site.more:
        frame.note("where(condition)", line, None, callee.on, category="outside")
        function = "nonzero"
    if not site.values and function in ("sum", "max", "min", "mean"):
        frame.not_namespaces.add(callee.parameter)
    if SECTION.get(function, "array_object") == "array_object":
        if function not in ALL and not function.startswith("__"):
            frame.note(function, line, site.described(site.args), callee.on, category="outside")
        return Array(on=callee.on, sure=False)
    names, args = inference.parameters(function), list(site.args)
    if misuse := inference.misuse(function, 0 if site.more else len(args), list(site.keywords)):
        frame.note(f"{function}({misuse})", line, None, callee.on, category="outside")
    # Either of two operands may be a Python number, but not both.
    needs_array = function != "where" and any(isinstance(value, Constant) for value in args[:2])
    for at, name in enumerate(names[: len(args)]):
        if name in ("x", "condition", "indices") or (needs_array and name in ("x1", "x2")):
            args[at] = learn_array(frame, site.node.args[at], args[at])
    given = dict(zip(names, args, strict=False)) | site.keywords
    frame.note(function, line, site.described(args), callee.on)
    sizes = ("start", "stop", "step") if function == "arange" else inference.SIZES
    for array in arrays_in([value for name, value in given.items() if name in sizes]):
        frame.needs_value("__index__", line, array)
    return inference.returned(function, given, callee.on)


def _of_dictionary(owner: Dictionary, name: str, site: Site) -> Value:
    match name:
        case "get" | "pop":
            return owner.get(site.first)
        case "values":
            return many(owner.get(UNKNOWN))
        case "items":
            return many(Items("tuple", (HOST, owner.get(UNKNOWN))))
    return owner if name == "copy" else UNKNOWN


def method(frame: Frame, callee: Method, site: Site) -> Value:
    array, name = callee.owner, callee.name
    if isinstance(array, Dictionary):
        return _of_dictionary(array, name, site)
    if name in _METHODS_WITH_VALUES:
        frame.needs_value(_METHODS_WITH_VALUES[name], site.node.lineno, array)
        return HOST
    if name == "to_device":
        frame.note_method(name, site.node.lineno, array, *site.args)
    if name in _METHODS_LIKE_COPY or name == "to_device":
        return replace(array, shape=None)
    if name in _METHODS_LIKE_SUM:
        given: Variables = {"x": array, "dtype": site.first if name == "astype" else NOTHING}
        return inference.returned(name, given, array.on, array.sure)
    return Array(on=array.on, sure=False)


def _is_instance(site: Site) -> Test:
    value, types = site.first, site.args[-1]
    kinds = types.items if isinstance(types, Items) else (types,)
    names = [kind.name for kind in kinds if isinstance(kind, Imported)]
    backends = guards.NONE.union(*(guards.of_module(name) for name in names))
    if len(names) < len(kinds) or is_host(value):
        return EITHER
    if backends and all(map(guards.of_module, names)):
        if not any(name.endswith(_ARRAY_TYPES) for name in names):
            return Test(true=backends)
        # A NumPy array may also stand beside those of another library.
        is_its_own = isinstance(value, Array) or backends != guards.NUMPY
        return only_on(backends) if is_its_own else _no_array_if_true(site)
    return _no_array_if_true(site) if backends <= guards.NUMPY else EITHER


def _no_array_if_true(site: Site) -> Test:
    node = site.node.args[0] if site.args else None
    if isinstance(node, ast.Name) and isinstance(site.first, Array | Unknown):
        return Test(host_if_true=(node.id,))
    return EITHER


def _has_attribute(frame: Frame, site: Site) -> Test:
    name = site.args[-1]
    if not isinstance(name, Constant) or not isinstance(name.value, str):
        return EITHER
    if name.value == "at":
        return only_on(guards.JAX)
    frame.probed.add(name.value)
    return EITHER


def guard(name: str, site: Site) -> Test | None:
    """The outcome of a call that asks which backend this is; None for any other call."""
    if name == "issparse":  # SciPy's sparse matrices go with NumPy's namespace.
        return Test(true=guards.NUMPY)
    if name == "isscalar":
        return _no_array_if_true(site)
    if name.endswith("is_xp_namespace") and site.args and isinstance(site.args[-1], Constant):
        return only_on(guards.of_module(str(site.args[-1].value)))
    backends = guards.of_predicate(name)
    return None if backends is None else only_on(backends)


def _builtin(frame: Frame, name: str, site: Site) -> Value:
    line, first = site.node.lineno, site.first
    if name in ("len", "float", "int") and isinstance(first, Namespace):
        frame.not_namespaces.add(first.parameter)
    if name in _CONVERSIONS:
        for value in site.args:
            frame.needs_value(_CONVERSIONS[name], line, value)
        return first if name == "bool" and isinstance(first, Test) else HOST
    if name in _COMPARING:
        compared = element(first if len(site.args) == 1 else Items("tuple", tuple(site.args)))
        if "key" not in site.keywords:
            frame.needs_value("__bool__", line, compared)
        if name in ("any", "all"):
            return compared if isinstance(compared, Test) else HOST
        return many(compared) if name == "sorted" else compared
    match name:
        case "isinstance" if len(site.args) == 2:
            return _is_instance(site)
        case "hasattr" if len(site.args) == 2:
            return _has_attribute(frame, site)
        case "abs" if isinstance(first, Array):
            frame.note_method("__abs__", line, first)
            return inference.returned("abs", {"x": first}, first.on, first.sure)
        case "tuple" | "list" if isinstance(first, Items):
            return replace(first, kind=name)
        case "tuple" | "list" | "reversed":
            return many(element(first))
        case "sum" | "next" | "abs":
            return element(first)
        case "dict" if not site.args and not site.more:
            return dictionary((literal(key), value) for key, value in site.keywords.items())
        case "zip":
            return many(Items("tuple", tuple(map(element, site.args)), not site.more))
        case "enumerate":
            return many(Items("tuple", (HOST, element(first))))
        case "slice" if 1 <= len(site.args) <= 3:
            parts = [NOTHING, first] if len(site.args) == 1 else site.args
            return Items("slice", (*parts, NOTHING)[:3])
        case "super" if frame.function and frame.function.owner:
            return Instance(frame.function.owner, inherited=True)
        case "type" if isinstance(first, Array):
            return Imported("type(x)")
        case "map" if isinstance(first, Namespace) and first.path in SECTION:
            return many(inference.returned(first.path, {}, first.on))
        case "getattr" | "map" | "filter" | "iter":
            return UNKNOWN
    return HOST


def _array_api_extra(frame: Frame, name: str, site: Site) -> Value:
    """Its functions cope with immutable and lazy arrays, unless their shape depends on values."""
    if name in EXTRA_SETS:
        frame.note("unique_values", site.node.lineno, ANY_CALL, guards.EVERY)
    if name == "at":
        if site.args:
            learn_array(frame, site.node.args[0], site.first)
        return Imported("array_api_extra.at")
    if name in ("broadcast_shapes", "default_dtype"):
        return HOST
    return Array({"isclose": "bool", "isin": "bool", "nunique": DEFAULT_INTEGER}.get(name))


def external(frame: Frame, callee: Imported, site: Site) -> Value:
    """A function from outside the package."""
    library, name = callee.name.partition(".")[0], callee.name.rpartition(".")[2]
    if library == "builtins":
        return _builtin(frame, name, site)
    if "array_api_extra" in callee.name:
        return _array_api_extra(frame, name, site)
    if callee.name == "__array_namespace_info__.capabilities":
        return callee
    if callee.name.startswith(f"{LIBRARY_NAME.name}.") and isinstance(site.first, Constant):
        return only_on(guards.of_module(str(site.first.value)))
    if library in ("math", "cmath") or callee.name == "operator.index":
        for value in site.args if name != "prod" else ():
            frame.needs_value("__float__", site.node.lineno, value)
        return HOST
    if library == "numpy":
        if name in _NUMPY_WITHOUT_VALUES:
            return HOST if all(map(is_host, site.args)) else UNKNOWN
        for array in arrays_in(site.args):
            frame.needs_value(TO_NUMPY, site.node.lineno, array)
        return HOST
    if callee.name == "functools.reduce" and len(site.args) > 1:
        return element(site.args[1]) if arrays_in(site.args[1:2]) else UNKNOWN
    if library == "copy" or callee.name == "typing.cast":
        return site.args[-1] if site.args else UNKNOWN
    if library == "__array_namespace_info__" or name in ("size", "device"):
        return HOST
    return unknown(site)


def unknown(site: Site) -> Value:
    if site.asks_for_numpy:
        return HOST
    if isinstance(site.first, Dtype):
        return UNKNOWN
    return PERHAPS_ARRAY if any(isinstance(value, Array) for value in site.values) else UNKNOWN


def _positional(function: Function, bound: Class | None) -> list[str]:
    """The parameters that a call's positional arguments go to."""
    names = [arg.arg for arg in (*function.node.args.posonlyargs, *function.node.args.args)]
    return names[1:] if bound and "staticmethod" not in function.decorators else names


def followed(frame: Frame, function: Function, given: Variables) -> Summary:
    summary = frame.follow(function, given, frame)
    frame.summary.calls.append((summary, frame.path))
    if summary.returns_on:
        frame.restrict(summary.returns_on)
    return summary


def _instance(frame: Frame, cls: Class, site: Site) -> Instance:
    initializer = frame.package.member(Instance(cls), "__init__")
    if isinstance(initializer, Defined):
        own_function(frame, initializer, site)
    elif not site.more:
        fields = [name for own in frame.package.ancestors(cls)[::-1] for name in own.fields]
        for name, value in (*zip(fields, site.args, strict=False), *site.keywords.items()):
            cls.store(name, value)
            variable = Instance(cls).variable(name)
            own = value if isinstance(value, Array) else UNKNOWN
            frame.variables[variable] = common([frame.variables.get(variable, own), own])
    return Instance(cls)


def one_of(frame: Frame, callee: OneOf, site: Site) -> Value:
    ends: list[State] = []
    results = []
    for option in callee.options:
        assert isinstance(option, Defined)
        with frame.assuming(Test(usual=len(callee.options) == 1), ends):
            results.append(own_function(frame, option, site))
    frame.merge(ends)
    return element(Items("list", tuple(results)))


def own_function(frame: Frame, callee: Defined, site: Site) -> Value:
    """A function or a class of the package, which the scan follows."""
    function = callee.what
    if isinstance(function, Class):
        return _instance(frame, function, site)
    names, spec = _positional(function, callee.bound), function.node.args
    starred = [at for at, node in enumerate(site.node.args) if isinstance(node, ast.Starred)]
    plain = site.args[: min(starred, default=None)]
    given: Variables = dict(zip(names, plain, strict=False)) | site.keywords
    if spec.vararg:
        rest = Items("tuple", tuple(site.args[min(len(names), len(plain)) :]))
        given[spec.vararg.arg] = many(element(rest)) if starred else rest
    if site.more:
        given = dict.fromkeys([*names, *(arg.arg for arg in spec.kwonlyargs)], UNKNOWN) | given
    for value in site.values:
        frame.used(value)
    summary = followed(frame, function, given)
    for name, node, value in zip(names, site.node.args, plain, strict=False):
        if name in summary.arrays:
            learn_array(frame, node, value)
    return HOST if site.asks_for_numpy else summary.result or unknown(site)

"""Summarises a package's functions, following calls from one to another.

A function is walked once for each kind of arguments that it is called with. So a helper knows
which of its parameters are arrays, and a flag that is passed as a constant rules out a branch.
"""

import ast
from collections import Counter
from collections.abc import Container, Iterator
from functools import lru_cache

from xcompat.usage.discovery import ARRAY_ANNOTATION, MENTION, annotation, array_code
from xcompat.usage.frame import Frame, Path, Summary, Variables
from xcompat.usage.guards import NUMPY
from xcompat.usage.modules import (
    CONVENTIONAL,
    Defined,
    Function,
    Instance,
    Module,
    Package,
    leads_to_arrays,
)
from xcompat.usage.statements import finish, walk
from xcompat.usage.values import (
    ARRAY,
    HOST,
    NOTHING,
    UNKNOWN,
    Array,
    Constant,
    Dictionary,
    Dtype,
    Imported,
    Items,
    Namespace,
    Test,
    Unknown,
    Value,
    arrays_in,
    element,
    is_host,
    is_number,
    literal,
    many,
)

#: After this many sets of arguments for one function, constants no longer tell sets apart.
_MAX_VARIANTS = 3
_MAX_DEPTH = 12


@lru_cache(maxsize=4096)
def _defaults(function: Function) -> dict[str, Value | None]:
    """Each parameter with its default, which is None if it has none."""
    spec = function.node.args
    positional = [*spec.posonlyargs, *spec.args]
    nodes = [*[None] * (len(positional) - len(spec.defaults)), *spec.defaults, *spec.kw_defaults]
    pairs = zip(positional + spec.kwonlyargs, nodes, strict=True)
    return {arg.arg: _default(node) if node else None for arg, node in pairs}


def _default(node: ast.expr) -> Value:
    match node:
        case ast.Constant(value):
            return literal(value)
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
            return literal(-value)
    return UNKNOWN


@lru_cache(maxsize=4096)
def _annotated(function: Function) -> Variables:
    found: Variables = {}
    for arg in function.parameters:
        text = annotation(arg)
        if text in ("int", "float", "complex"):
            found[arg.arg] = HOST
        elif ARRAY_ANNOTATION.fullmatch(text):
            found[arg.arg] = ARRAY
    return found


def _plain(value: Value, *, keeps_constants: bool) -> Value:
    """A value without the details that would make each call of a function a different one."""
    match value:
        case Array():
            return Array(value.dtype, on=value.on, sure=value.sure)
        case Namespace():
            return Namespace(value.path, value.on)
        case Constant() | Dtype() if keeps_constants:
            return value
        case Test() if keeps_constants:
            return Test(value.true, value.false)
        case Items("tuple", items, True) if arrays_in(items):
            return Items("tuple", tuple(_plain(item, keeps_constants=False) for item in items))
        case Items() if arrays_in(value.items):
            return many(_plain(element(value), keeps_constants=False))
        case Dictionary(entries) if arrays_in([value]):
            return Dictionary(tuple((k, _plain(v, keeps_constants=False)) for k, v in entries))
        case Instance(cls) if cls.attributes:
            return value
        case Items() if keeps_constants and is_host(value):
            return value
    return HOST if value is HOST or (isinstance(value, Constant) and is_number(value)) else UNKNOWN


def _returned(value: Value | None) -> Value | None:
    """A result without what refers to the variables of the function that gave it."""
    if isinstance(value, Items):
        return Items(
            value.kind, tuple(_returned(v) or UNKNOWN for v in value.items), value.complete
        )
    if isinstance(value, Dictionary):
        return Dictionary(tuple((key, _returned(v) or UNKNOWN) for key, v in value.entries))
    if isinstance(value, Unknown | Defined):
        return None
    return _plain(value, keeps_constants=True) if isinstance(value, Test | Namespace) else value


class Analysis:
    """``unparsed`` names the functions that were nested too deeply to be walked."""

    def __init__(self, package: Package) -> None:
        self.package = package
        self.unparsed: list[str] = []
        self._summaries: dict[tuple[Function, tuple[Value, ...]], Summary] = {}
        self._variants = Counter[Function]()
        self._active: list[ast.AST] = []
        self._walked: set[ast.AST] = set()
        self._array_code: set[Function] = set()

    def entries(self) -> Iterator[tuple[Function | None, Summary]]:
        """Each module's own code, and each function that a user may call with arrays.

        A private function counts only if nothing calls it. Otherwise its callers say what its
        arguments are, and on which backends it runs.
        """
        modules = [module for module in self.package.modules if MENTION.search(module.source)]
        for module in modules:
            yield None, self._module(module)
        functions = array_code(self.package, modules)
        self._array_code.update(functions)
        for function in sorted(functions, key=lambda function: function.is_private):
            if not (function.is_private and self._variants[function]):
                yield function, self.entry(function)
        for function in (f for module in modules for f in module.functions):
            if function in self._array_code or function.is_private:
                continue
            if _reads_stored_array(function):
                yield function, self.entry(function)

    def regions(self, module: Module) -> Iterator[tuple[int, int, Path]]:
        """The guarded ranges of lines in each function of a module, whatever its arguments."""
        self._module(module)
        pending = [self.entry(function) for function in module.functions]
        for summary in pending:
            yield from summary.regions
            nested = (callee for callee, _ in summary.calls)
            pending += [callee for callee in nested if callee.name.startswith(f"{summary.name}.")]

    def also_for_numbers(self, scopes: Container[str]) -> Iterator[tuple[Module, str, int]]:
        """Where these functions use an argument for which some caller passes a Python number.

        Gives the name that would be used if the argument were an array, and the line.
        """
        for (function, _), summary in list(self._summaries.items()):
            numbers = [name for name, value in summary.given.items() if is_number(value)]
            if numbers and function.name in scopes:
                given = summary.given | dict.fromkeys(numbers, ARRAY)
                for name, line in self._summarise(function, given, None).beyond(summary):
                    yield function.module, name, line

    def entry(self, function: Function, outer: Frame | None = None) -> Summary:
        given: Variables = {
            name: Unknown(default=default) if isinstance(default, Constant) else UNKNOWN
            for name, default in _defaults(function).items()
        }
        return self._summarise(function, given, outer)

    def _module(self, module: Module) -> Summary:
        frame = Frame(self.package, Summary(module.name, module), self._follow, {})
        self._walk(frame, module.tree.body)
        for name, value in frame.variables.items():
            if isinstance(value, Namespace | Array | Items | Test) and name not in module.names:
                module.names[name] = _plain(value, keeps_constants=not isinstance(value, Items))
            elif isinstance(value, Dictionary):
                module.names.setdefault(name, value)
            elif isinstance(value, Constant) and value.kind in (int, float):
                module.names.setdefault(name, value if name.isupper() else HOST)
        return frame.summary

    def _follow(self, function: Function, given: Variables, caller: Frame) -> Summary:
        outer: Frame | None = caller
        while outer and function not in outer.nested:
            outer = outer.outer
        has_arrays = any(map(leads_to_arrays, given.values()))
        is_wanted = (
            outer
            or has_arrays
            or function in self._array_code
            or _is_predicate(function)
            or _reads_stored_array(function)
        )
        too_deep = function.node in self._active or len(self._active) >= _MAX_DEPTH
        if too_deep or not is_wanted or not caller.path.backends:
            return Summary(function.name, function.module)
        defaults = dict(_defaults(function))
        if function.node.args.vararg:
            defaults[function.node.args.vararg.arg] = None
        keeps_constants = self._variants[function] < _MAX_VARIANTS
        values = {name: given.get(name) or default or UNKNOWN for name, default in defaults.items()}
        for name in filter(CONVENTIONAL.fullmatch, given):
            if given[name] == Imported("numpy"):
                values[name] = Namespace(on=NUMPY)
        exact = {name: _plain(value, keeps_constants=True) for name, value in values.items()}
        if outer:
            outer.nested[function] = True
            return self._summarise(function, exact, outer)
        key = function, tuple(exact.values())
        if key not in self._summaries and not keeps_constants:
            exact = {name: _plain(value, keeps_constants=False) for name, value in values.items()}
            key = function, tuple(exact.values())
        if key not in self._summaries:
            self._variants[function] += 1
            self._summaries[key] = self._summarise(function, exact, None)
        return self._summaries[key]

    def _summarise(self, function: Function, given: Variables, outer: Frame | None) -> Summary:
        """Walks a function, and again if it used a parameter before showing what that is."""
        self._active.append(function.node)
        frame = self._attempt(function, given, outer, set())
        arrays, not_namespaces = frame.summary.arrays, frame.not_namespaces - {""}
        if arrays & frame.used_blindly or not_namespaces:
            given = given | dict.fromkeys(arrays, ARRAY)
            frame = self._attempt(function, given, outer, not_namespaces)
            frame.summary.arrays |= arrays
        self._walked.add(self._active.pop())
        frame.summary.result = _returned(frame.summary.result)
        return frame.summary

    def _attempt(
        self, function: Function, given: Variables, outer: Frame | None, not_namespaces: set[str]
    ) -> Frame:
        summary = Summary(function.name, function.module, given)
        variables = _parameters(function, given, not_namespaces)
        frame = Frame(self.package, summary, self._follow, variables, function, outer)
        frame.not_namespaces |= not_namespaces
        frame.is_first_walk = function.node not in self._walked
        self._walk(frame, function.node.body)
        if frame.yielded:
            summary.result = many(element(Items("list", tuple(frame.yielded))))
        for nested, is_called in list(frame.nested.items()):
            if not is_called:
                summary.calls.append((self.entry(nested, frame), Path(in_branch=True)))
        return frame

    def _walk(self, frame: Frame, body: list[ast.stmt]) -> None:
        depth = len(self._active)
        try:
            walk(frame, body)
        except RecursionError:
            del self._active[depth:]
            self.unparsed.append(f"{frame.summary.module.label}: nested too deeply")
        finish(frame, NOTHING)


def _reads_stored_array(function: Function) -> bool:
    """Whether a method may use an array in ``self``, by its name or through a property."""
    owner = function.owner
    if owner is None or not owner.attributes:
        return False
    properties = (name for name, method in owner.methods.items() if method.is_property)
    return any(f"self.{name}" in function.text for name in (*owner.attributes, *properties))


def _is_predicate(function: Function) -> bool:
    """Whether it is short enough to be a guard of the package's own, such as ``can_assign(x)``."""
    return len(function.node.body) <= 2 and "is_" in function.text


def _parameters(function: Function, given: Variables, not_namespaces: set[str]) -> Variables:
    variables: Variables = {}
    annotated, spec = _annotated(function), function.node.args
    for name, value in given.items():
        if isinstance(value, Unknown):
            could_be_namespace = (value.default or NOTHING) == NOTHING and name not in annotated
            if could_be_namespace and CONVENTIONAL.fullmatch(name) and name not in not_namespaces:
                value = Namespace(parameter=name)
            else:
                value = annotated.get(name) or Unknown(name, value.default)
        variables[name] = value
    for rest in filter(None, (spec.vararg, spec.kwarg)):
        variables.setdefault(rest.arg, UNKNOWN)
    if function.owner and variables and "staticmethod" not in function.decorators:
        variables[next(iter(variables))] = Instance(function.owner)
    return variables

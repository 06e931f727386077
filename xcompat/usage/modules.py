"""A package's modules: what each defines and imports, and what a dotted name stands for."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from xcompat.standard.names import EXTENSIONS, SECTION
from xcompat.usage.sources import import_root
from xcompat.usage.values import (
    NAMESPACE,
    Array,
    Dictionary,
    Imported,
    Items,
    Namespace,
    Test,
    Value,
    arrays_in,
)

GETTER = re.compile(r"_*(array|get|get_array)_namespace(_and_device)?_*|get_array_module")
#: Names that stand for a namespace by convention, unless the code treats them as a number.
CONVENTIONAL = re.compile("_*xp")
_NAMESPACE_MODULE = re.compile(
    r"(?:.*\.)?(?:array_api_strict|array_api_compat\.(?:numpy|torch|cupy|dask\.array))"
    r"(?:\.(.+))?"
)
_NAMESPACE_ATTRIBUTE = re.compile(
    rf"self\.(\w+)(?:(?:, *[\w.]+)+ = | *= *)(?:_*xp$|[\w.]*(?:{GETTER.pattern})\([^)]*\)(?!\.))",
    re.MULTILINE,
)
#: ``f(`` or ``module.f(`` in reversed text, where the search can skip from bracket to bracket.
_CALLED_BACKWARDS = re.compile(r"\((\w+(?:\.\w+)?)")
#: How many re-exports and base classes are followed. Imports may go in a circle.
_MAX_HOPS = 12

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(eq=False)
class Function:
    """``name`` is dotted, from the top of the package."""

    name: str
    node: FunctionNode
    module: "Module"
    owner: "Class | None" = None

    @cached_property
    def text(self) -> str:
        """Its parameters and its body, without the docstring."""
        first, lines = self.node.body[0], self.module.lines
        has_docstring = isinstance(first, ast.Expr) and isinstance(first.value, ast.Constant)
        start = (first.end_lineno or 0) if has_docstring else first.lineno - 1
        head = lines[self.node.lineno - 1 : first.lineno - 1]
        return "\n".join(head + lines[start : self.node.end_lineno])

    @cached_property
    def called(self) -> list[tuple[str, str, str]]:
        """The names that its text calls, each split at its dot."""
        names = set(_CALLED_BACKWARDS.findall(self.text[::-1]))
        return [name[::-1].partition(".") for name in names]

    @property
    def parameters(self) -> list[ast.arg]:
        spec = self.node.args
        return [*spec.posonlyargs, *spec.args, *spec.kwonlyargs]

    @cached_property
    def decorators(self) -> list[str]:
        named = (n for n in self.node.decorator_list if isinstance(n, ast.Name | ast.Attribute))
        return [node.id if isinstance(node, ast.Name) else node.attr for node in named]

    @property
    def is_property(self) -> bool:
        return "property" in self.decorators or "cached_property" in self.decorators

    @property
    def is_private(self) -> bool:
        return self.node.name.startswith("_") and not self.node.name.endswith("__")


@dataclass(eq=False)
class Class:
    """``attributes`` are the arrays and guards that were seen to be stored in its instances."""

    node: ast.ClassDef
    module: "Module"
    methods: dict[str, Function] = field(default_factory=dict)
    attributes: dict[str, Value] = field(default_factory=dict)

    @cached_property
    def fields(self) -> list[str]:
        """Those of a dataclass or a named tuple."""
        annotated = (node.target for node in self.node.body if isinstance(node, ast.AnnAssign))
        return [target.id for target in annotated if isinstance(target, ast.Name)]

    def store(self, name: str, value: Value) -> None:
        if isinstance(value, Array):
            self.attributes[name] = replace(value, shape=None)
        elif isinstance(value, Test) and value.tells_backends_apart:
            self.attributes[name] = Test(value.true, value.false)


class Defined(Value, frozen=True):
    """A function or a class of the package. A method may be ``bound`` to an instance."""

    what: Function | Class
    bound: Class | None = None


class Instance(Value, frozen=True):
    """With ``inherited``, it is seen through ``super()``."""

    of: Class
    inherited: bool = False

    def variable(self, attribute: str) -> str:
        """The name under which a frame keeps what it has assigned to an attribute."""
        return f"{self.of.node.name}.{attribute}"


def leads_to_arrays(value: Value) -> bool:
    """Whether a function that is given this value gets at the backend's arrays."""
    if isinstance(value, Array):
        return value.sure
    if isinstance(value, Instance):
        return bool(value.of.attributes)
    if isinstance(value, (Items, Dictionary)):
        return any(array.sure for array in arrays_in([value]))
    return isinstance(value, Namespace)


def module_name(file: Path) -> str:
    """The dotted name, from the outermost folder above it that is a package."""
    file = file.absolute()
    parts = file.parent.relative_to(import_root(file)).parts
    if file.stem != "__init__":
        parts += (file.stem,)
    return re.sub(r"\s", "_", ".".join(parts))


def imported(name: str) -> Value:
    """What importing a dotted name gives."""
    if "array_api_" in name and (found := _NAMESPACE_MODULE.fullmatch(name)):
        path = found[1] or ""
        if not path or path in SECTION or path in EXTENSIONS:
            return Namespace(path)
    return Imported(name)


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Those of a module or a class, also under ``if``, ``try`` and the like."""
    for node in body:
        yield node
        if not isinstance(node, FunctionNode | ast.ClassDef):
            for part in ("body", "orelse", "finalbody", "handlers"):
                yield from _statements(getattr(node, part, []))


class Module:
    """``origins`` has, for each line of a notebook, its cell and its line in that."""

    def __init__(
        self,
        file: Path,
        label: str,
        source: str,
        tree: ast.Module,
        origins: list[tuple[int, int]] | None = None,
    ) -> None:
        self.name, self.label, self.source, self.tree = module_name(file), label, source, tree
        self.origins = origins
        self._package = self.name if file.stem == "__init__" else self.name.rpartition(".")[0]
        self.names: dict[str, Value] = {}
        self.starred: list[str] = []
        self.functions: list[Function] = []
        for node in _statements(tree.body):
            if isinstance(node, ast.Import | ast.ImportFrom):
                self.names.update(self.imports(node))
            elif isinstance(node, FunctionNode):
                self.functions.append(Function(f"{self.name}.{node.name}", node, self))
                self.names[node.name] = Defined(self.functions[-1])
            elif isinstance(node, ast.ClassDef):
                self.names[node.name] = Defined(self._class(node, self.name))

    def _class(self, node: ast.ClassDef, prefix: str) -> Class:
        found, name = Class(node, self), f"{prefix}.{node.name}"
        for inner in _statements(node.body):
            if isinstance(inner, FunctionNode):
                self.functions.append(Function(f"{name}.{inner.name}", inner, self, found))
                if "setter" not in self.functions[-1].decorators:
                    found.methods[inner.name] = self.functions[-1]
            elif isinstance(inner, ast.ClassDef):
                self._class(inner, name)
        return found

    @cached_property
    def lines(self) -> list[str]:
        return self.source.split("\n")

    @cached_property
    def namespace_attributes(self) -> set[str]:
        """The attributes of ``self`` that hold a namespace."""
        return {"xp", "_xp", *(found[1] for found in _NAMESPACE_ATTRIBUTE.finditer(self.source))}

    def origin(self, line: int) -> tuple[int, int]:
        return self.origins[line - 1] if self.origins else (0, line)

    def imports(self, node: ast.Import | ast.ImportFrom) -> dict[str, Value]:
        """The names that a statement binds."""
        bound, prefix = {}, []
        if isinstance(node, ast.ImportFrom):
            package = self._package.split(".")
            parents = package[: len(package) + 1 - node.level] if node.level else []
            prefix = [part for part in (*parents, node.module) if part]
        for alias in node.names:
            if alias.name == "*":
                self.starred.append(".".join(prefix))
                continue
            path = alias.name if alias.asname else alias.name.partition(".")[0]
            name = alias.asname or path
            bound[name] = NAMESPACE if name == "xp" else imported(".".join([*prefix, path]))
        return bound


class Unread(NamedTuple):
    """A file that is parsed only once it is needed."""

    source: str
    read: Callable[[], Module | None]

    def may_define(self, name: str) -> bool:
        return name in self.source or "import *" in self.source


class Package:
    """``unread`` are further modules, by name, which count only if they are passed an array."""

    def __init__(self, modules: list[Module], unread: dict[str, Unread] | None = None) -> None:
        self.modules, self._unread = modules, unread or {}
        self._by_name = {module.name: module for module in modules}
        self._resolved: dict[Value, Value] = {}

    def resolve(self, value: Value) -> Value:
        """The definition that an imported name leads to, if that is in the package."""
        if not isinstance(value, Imported):
            return value
        if value not in self._resolved:
            self._resolved[value] = self._find(value.name, set()) or value
        return self._resolved[value]

    def read(self, value: Imported) -> Value:
        """The same, for which an unread module may have to be parsed."""
        return self._find(value.name, set(), may_read=True) or value

    def _find(self, name: str, seen: set[str], *, may_read: bool = False) -> Value | None:
        owner, _, last = name.rpartition(".")
        is_needed = may_read and owner in self._unread and self._unread[owner].may_define(last)
        if is_needed and (parsed := self._unread.pop(owner).read()):
            self._by_name[owner] = parsed
        module = self._by_name.get(owner)
        if module is None or name in seen:
            return None
        seen.add(name)
        value = module.names.get(last)
        if isinstance(value, Imported):
            return self._find(value.name, seen, may_read=may_read) or value
        starred = (self._find(f"{m}.{last}", seen, may_read=may_read) for m in module.starred)
        return value or next(filter(None, starred), None)

    def global_name(self, module: Module, name: str) -> Value | None:
        if name in module.names:
            return self.resolve(module.names[name])
        return self._find(f"{module.name}.{name}", set()) if module.starred else None

    def attribute(self, owner: Value, name: str) -> Value | None:
        """A member of an imported module."""
        return (
            self.resolve(imported(f"{owner.name}.{name}")) if isinstance(owner, Imported) else None
        )

    def ancestors(self, cls: Class) -> list[Class]:
        """A class, and then its bases in the package."""
        found = [cls]
        for known in found:
            for base in known.node.bases if len(found) < _MAX_HOPS else ():
                value = self.global_name(known.module, getattr(base, "id", ""))
                if isinstance(value, Defined) and isinstance(value.what, Class):
                    found.append(value.what)
        return found

    def member(self, instance: Instance, name: str) -> Value | None:
        for cls in self.ancestors(instance.of)[1 if instance.inherited else 0 :]:
            if name in cls.methods:
                return Defined(cls.methods[name], bound=instance.of)
            if name in cls.attributes:
                return cls.attributes[name]
        return None

"""A package's modules: what each defines and imports, and what a dotted name stands for."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from xcompat.standard.names import EXTENSIONS, SECTION
from xcompat.usage.values import NAMESPACE, Imported, Namespace, Value

GETTER = re.compile(r"_*(array|get|get_array)_namespace(_and_device)?_*|get_array_module")
#: Names that stand for a namespace by convention, unless the code treats them as a number.
CONVENTIONAL = re.compile("_*xp")
_NAMESPACE_MODULE = re.compile(
    r"(?:.*\.)?(?:array_api_strict|array_api_compat\.(?:numpy|torch|cupy|dask\.array))"
    r"(?:\.(.+))?"
)
_NAMESPACE_ATTRIBUTE = re.compile(
    rf"self\.(\w+)(?:, *[\w.]+)* *= *(?:_*xp$|[\w.]*(?:{GETTER.pattern})\([^)]*\)(?!\.))",
    re.MULTILINE,
)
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
    def decorators(self) -> list[str]:
        return [node.id for node in self.node.decorator_list if isinstance(node, ast.Name)]

    @property
    def is_private(self) -> bool:
        return self.node.name.startswith("_") and not self.node.name.endswith("__")


@dataclass(eq=False)
class Class:
    """``attributes`` are the arrays that its methods were seen to store in ``self``."""

    node: ast.ClassDef
    module: "Module"
    methods: dict[str, Function] = field(default_factory=dict)
    attributes: dict[str, Value] = field(default_factory=dict)


class Defined(Value, frozen=True):
    """A function or a class of the package. A method may be ``bound`` to an instance."""

    what: Function | Class
    bound: Class | None = None


class Instance(Value, frozen=True):
    """With ``inherited``, it is seen through ``super()``."""

    of: Class
    inherited: bool = False


def module_name(file: Path) -> str:
    """The dotted name, from the outermost folder above it that is a package."""
    file = file.absolute()
    parts = [] if file.stem == "__init__" else [file.stem]
    for folder in file.parents:
        if not (folder / "__init__.py").exists():
            break
        parts.insert(0, folder.name)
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
                found.methods[inner.name] = Function(f"{name}.{inner.name}", inner, self, found)
                self.functions.append(found.methods[inner.name])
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


class Package:
    def __init__(self, modules: list[Module]) -> None:
        self.modules = modules
        self._by_name = {module.name: module for module in modules}
        self._resolved: dict[Value, Value] = {}

    def resolve(self, value: Value) -> Value:
        """The definition that an imported name leads to, if that is in the package."""
        if not isinstance(value, Imported):
            return value
        if value not in self._resolved:
            self._resolved[value] = self._find(value.name, set()) or value
        return self._resolved[value]

    def _find(self, name: str, seen: set[str]) -> Value | None:
        owner, _, last = name.rpartition(".")
        module = self._by_name.get(owner)
        if module is None or name in seen:
            return None
        seen.add(name)
        value = module.names.get(last)
        if isinstance(value, Imported):
            return self._find(value.name, seen) or value
        starred = (self._find(f"{other}.{last}", seen) for other in module.starred)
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

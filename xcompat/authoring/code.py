"""Checks hand-written source, since a slip in it would otherwise be blamed on a library."""

import ast
import builtins
import re
from functools import lru_cache

from xcompat.operations import OPERATIONS
from xcompat.standard.dtypes import ALL
from xcompat.standard.names import EXTENSIONS, SECTION

#: The names that source can use, besides its inputs, its imports and Python's builtins.
SCOPE = ("xp", "np", "device", "inf", "nan", "operator", "signature", "array", "overwrite")
_KNOWN = frozenset((*SECTION, *ALL, *EXTENSIONS, "__array_api_version__"))


def _bound_by(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name):
            return name
        case ast.ClassDef(name) | ast.ExceptHandler(name=name):
            return name
        case ast.alias(name, asname):
            return asname or name.partition(".")[0]
    return None


@lru_cache(maxsize=8192)
def checked(source: str, inputs: tuple[str, ...], function: str) -> str:
    """The source with its result on the last line, and on that line alone."""
    compile(source, "<t.code>", "exec")
    tree = ast.parse(source)
    if not tree.body or not isinstance(tree.body[-1], ast.Expr):
        raise ValueError(f"{source!r} has to end in a line that is the result")
    nodes = list(ast.walk(tree))
    bare = (name for name, operation in OPERATIONS.items() if operation.names)
    bound = {*inputs, *SCOPE, *bare, *map(_bound_by, nodes)}
    for node in nodes:
        if isinstance(node, ast.Name) and node.id not in bound and not hasattr(builtins, node.id):
            raise NameError(f"{source!r} uses {node.id!r}, which is not one of its inputs")
    for path in re.findall(r"\bxp\.((?:linalg\.|fft\.)?\w+)", source):
        if path not in _KNOWN and path not in OPERATIONS and not function.startswith(path):
            raise NameError(f"xp.{path} is neither in the standard nor the case's function")
    lines = source.split("\n")
    one_a_line = [node.lineno for node in tree.body] == list(range(1, len(lines) + 1))
    return source if one_a_line and "#" not in source else ast.unparse(tree)

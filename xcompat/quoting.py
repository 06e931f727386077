"""Quotes a function from its file, so that a reproducer can define it.

A function outside the standard has a small mapping for each library. A script may quote those of
the built-in cases, which are named ``LIBRARY_FUNCTION``, without trusting the scorecard.
"""

import ast
import copy
import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from xcompat.paths import case_files, shipped


class Mapping(NamedTuple):
    """The source that defines a function, and the strings in its file, which a call may pass."""

    source: str
    words: frozenset[str]


@cache
def _tree(file: Path) -> ast.Module:
    return ast.parse(file.read_bytes())


def definitions(file: Path) -> dict[str, ast.FunctionDef]:
    return {node.name: node for node in _tree(file).body if isinstance(node, ast.FunctionDef)}


def _bare(definition: ast.FunctionDef, name: str) -> str:
    """The definition without its annotations, whose names a script does not have."""
    definition = copy.deepcopy(definition)
    definition.name, definition.returns = name, None
    for node in ast.walk(definition):
        if isinstance(node, ast.arg):
            node.annotation = None
    return ast.unparse(definition)


def quote(file: Path, function: str, name: str) -> str:
    """A top-level function under a new name, after the functions of its file that it calls."""
    defined = definitions(file)
    needed = [function] if function in defined else []
    for caller in needed:
        used = {node.id for node in ast.walk(defined[caller]) if isinstance(node, ast.Name)}
        needed += sorted((used & defined.keys()) - set(needed))
    quoted = (_bare(defined[n], name if n == function else n) for n in reversed(needed))
    return "\n\n".join(quoted)


@cache
def template(file: Path, function: str) -> str:
    """The last statement of a function or of ``Class.method``, with its parameters in braces.

    Of a ``return``, that is the expression.
    """
    definition: Any = _tree(file)
    for name in function.split("."):
        definition = next(node for node in definition.body if getattr(node, "name", "") == name)
    source = ast.unparse(definition.body[-1]).removeprefix("return ")
    source = source.replace("{", "{{").replace("}", "}}")
    parameters = "|".join(parameter.arg for parameter in definition.args.args)
    return re.sub(rf"(?<![\w.'])({parameters})\b(?!=)", r"{\1}", source)


def imports(source: str) -> list[str]:
    """The modules that some source imports."""
    found = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            found.append(node.module)
    return found


@cache
def _shipped_definitions() -> dict[str, Path]:
    return {
        name: file
        for file in case_files(shipped("cases"))
        for name in re.findall(r"(?m)^def (\w+)", file.read_text("utf-8"))
    }


@cache
def shipped_mapping(library: str, function: str) -> Mapping | None:
    """How the built-in cases call ``function`` on this library."""
    file = _shipped_definitions().get(f"{library}_{function}")
    if file is None:
        return None
    constants = (node.value for node in ast.walk(_tree(file)) if isinstance(node, ast.Constant))
    words = frozenset(text for text in constants if isinstance(text, str) and text.isidentifier())
    return Mapping(quote(file, f"{library}_{function}", function), words)

"""Admits only harmless code from a scorecard into a script.

A scorecard may come from anyone. Its calls are source text, so a call is parsed and has to consist
of the standard's names, numbers and a few known words, with no way to reach anything else.
"""

import ast
import builtins
import keyword
import re
import sys
from functools import lru_cache

from xcompat.standard.dtypes import ALL, KINDS
from xcompat.standard.names import EXTENSIONS, OPERATORS, SECTION


class Unsafe(Exception):
    """Text that will not be put into a script as code."""


_NODES = (
    *(ast.Module, ast.Expr, ast.Assign, ast.AugAssign, ast.Call, ast.keyword, ast.Starred),
    *(ast.Name, ast.Attribute, ast.Constant, ast.Tuple, ast.List, ast.Subscript, ast.Slice),
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.expr_context),
    *(ast.operator, ast.unaryop, ast.boolop, ast.cmpop),
)
_NAMES = frozenset(
    """xp np device inf nan operator signature array overwrite result abs
    bool callable complex float int isinstance len list set tuple type""".split()
)
_ATTRIBUTES = frozenset(
    [
        *(name.rpartition(".")[2] for name in SECTION),
        *(f"__r{method[2:]}" for method, _ in OPERATORS.values()),
        *ALL,
        *EXTENSIONS,
        *"""__array_api_version__ __name__ __rmatmul__ array bind_partial bits capabilities
        default_device default_dtypes devices dtypes eps get index smallest_normal
        tolist""".split(),
    ]
)
_WORDS = frozenset(
    [
        *ALL,
        *KINDS,
        *("boolean indexing", "data-dependent shapes", "max dimensions", "indexing"),
        *"""backward ortho forward left right reduced complete fro nuc xy ij
        f h 1999.01 2021.12""".split(),
    ]
)
_REAL = r"-?(?:nan|inf|\d{1,40}(?:\.\d{1,40})?(?:e[+-]?\d{1,3})?)"
_NUMBER = re.compile(rf"True|False|({_REAL})(?: ({_REAL}))?", re.ASCII)


def identifier(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", text) or keyword.iskeyword(text):
        raise Unsafe(f"{text[:40]!r} is not a plain name")
    return text


def module(text: str) -> str:
    if text.partition(".")[0] in sys.stdlib_module_names:
        raise Unsafe(f"{text[:40]!r} is not an array library")
    return ".".join(identifier(part.lstrip("_")) and part for part in text.split("."))


def compiler(text: str) -> str:
    """The dotted name of a function that a script may hand its call to."""
    if "." not in text:
        raise Unsafe(f"{text[:40]!r} is not the name of a compiler")
    return module(text)


def dtype(text: str) -> str:
    if text not in ALL:
        raise Unsafe(f"{text[:40]!r} is not a dtype")
    return text


@lru_cache(maxsize=2**14)
def number(token: str) -> str:
    """A number of the scorecard as Python source."""
    if not (found := _NUMBER.fullmatch(token)):
        raise Unsafe(f"{token[:40]!r} is not a number")
    return f"complex({found[1]}, {found[2]})" if found[2] else token


@lru_cache(maxsize=2**14)
def code(source: str, inputs: tuple[str, ...], words: frozenset[str] = frozenset()) -> str:
    """``source``, if it uses nothing but its inputs, the known names, and these further words."""
    if not re.fullmatch(r"[ -\"$-:<-\[\]-~\n]{1,20000}", source):
        raise Unsafe("the call has characters that no case uses")
    try:
        nodes = list(ast.walk(tree := ast.parse(source)))
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise Unsafe("the call is not Python") from error
    if len(tree.body) != source.count("\n") + 1 or not isinstance(tree.body[-1], ast.Expr):
        raise Unsafe("the call does not end in its result")
    made = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    for name in (*inputs, *made):
        if identifier(name) not in _NAMES and hasattr(builtins, name) and name not in SECTION:
            raise Unsafe(f"{name!r} is not a name for an input")
    for node in nodes:
        match node:
            case ast.Name(name) if name not in _NAMES and name not in (*inputs, *made):
                raise Unsafe(f"the call uses the name {name[:40]!r}")
            case ast.Attribute(attr=name) if name not in _ATTRIBUTES:
                raise Unsafe(f"the call uses the attribute {name[:40]!r}")
            case ast.Constant(str() | bytes() as text) if text not in _WORDS and text not in words:
                raise Unsafe(f"the call uses the text {text[:40]!r}")
            case _ if not isinstance(node, _NODES):
                raise Unsafe(f"the call uses {type(node).__name__}")
    return source

"""The comment that silences a line: ``# xcompat: ignore`` or ``# xcompat: ignore[jax, torch]``."""

import io
import re
import tokenize
from functools import lru_cache

from xcompat.errors import XcompatError
from xcompat.targets import TargetName, parse_target
from xcompat.usage.modules import Module

_COMMENT = re.compile(r"#\s*xcompat:\s*ignore\b(?:\s*\[([^\]]*)\])?")
_EVERY_TARGET = ""


def _targets(comment: re.Match[str], place: str) -> tuple[str, ...]:
    if comment[1] is None:
        return (_EVERY_TARGET,)
    found = []
    for name in filter(None, re.split(r"[,\s]+", comment[1])):
        try:
            target = parse_target(name)
        except XcompatError as error:
            raise XcompatError(f"{place}: {error}") from error
        found.append(":".join(target[: name.count(":") + 1]))
    return tuple(found)


@lru_cache(maxsize=64)
def ignored_lines(module: Module) -> dict[int, tuple[str, ...]]:
    """The targets that each line is silenced for.

    A comment covers all lines of its statement, and on the line of a ``def`` the whole function.
    """
    if "xcompat:" not in module.source:
        return {}
    ends = {function.node.lineno: function.node.end_lineno for function in module.functions}
    found: dict[int, tuple[str, ...]] = {}
    first = 0
    targets: tuple[str, ...] = ()
    for token in tokenize.generate_tokens(io.StringIO(module.source).readline):
        line = token.start[0]
        if token.type == tokenize.COMMENT:
            if first and (comment := _COMMENT.search(token.string)):
                targets += _targets(comment, f"{module.label}:{line}")
        elif token.type == tokenize.NEWLINE:
            for covered in range(first, (ends.get(first) or line) + 1) if targets else ():
                found[covered] = found.get(covered, ()) + targets
            first, targets = 0, ()
        elif token.string.strip():
            first = first or line
    return found


def silences(ignored: tuple[str, ...], target: TargetName) -> bool:
    """A name covers the targets that begin with it: ``jax`` covers ``jax:cpu:jit``."""
    names = (f"{target}:", f"{target._replace(library=target.family)}:")
    return any(
        name == _EVERY_TARGET or full.startswith(f"{name}:") for name in ignored for full in names
    )

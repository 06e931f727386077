"""What a run is told to leave out: dtypes, functions, extensions and single results."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from xcompat.errors import XcompatError
from xcompat.standard.dtypes import ALL, parse_dtype
from xcompat.standard.names import DATA_DEPENDENT, EXTENSIONS

#: Stands for the functions, and the calls of others, whose shape of result depends on values.
DATA_DEPENDENT_SHAPES = "data-dependent-shapes"
#: Stands in the place of the dtypes of a result that has none.
NO_DTYPE = "any"


def is_glob(text: str) -> bool:
    return any(sign in text for sign in "*?[")


def _dtype(text: str) -> str:
    if not is_glob(text):
        return parse_dtype(text)
    if not any(fnmatchcase(dtype, text) for dtype in ALL):
        raise XcompatError(f"no dtype matches {text!r}")
    return text


def parse_dtypes(text: str) -> str:
    """The dtypes of a result's id, each of which may be a glob or a short form."""
    return text if text == NO_DTYPE else "+".join(map(_dtype, text.split("+")))


def _result_pattern(text: str) -> str:
    from xcompat.targets import parse_target  # It imports the adapters, which import this file.

    parts = text.split("/")
    target = "*"
    if len(parts) == 4 or ":" in parts[0]:
        first = parts.pop(0)
        target = first if first == "*" else str(parse_target(first))
    if not 2 <= len(parts) <= 3 or not all(parts) or parts[0] in ("fault", "search"):
        raise XcompatError(f"cannot leave out {text!r}; write [TARGET/]FUNCTION/DTYPES[/TOPIC]")
    function, dtypes, topic = (*parts, "*")[:3]
    return "/".join([target, function, parse_dtypes(dtypes.lower()), topic.lower()])


def parse_exclusion(text: str) -> str:
    """What a user has typed, as a dtype's name, a glob of functions or a pattern of ids."""
    if not re.fullmatch(r"[!-~]+", text):
        raise XcompatError(f"cannot leave out {text!r}; name one dtype, function or result")
    if "/" in text:
        return _result_pattern(text)
    name = text.removeprefix("xp.")
    if name.lower() in EXTENSIONS:
        return f"{name.lower()}.*"
    try:
        return parse_dtype(name)
    except XcompatError:
        return name


class Exclusions(NamedTuple):
    """Each method gives the pattern that leaves something out, or "" if none does."""

    dtypes: frozenset[str] = frozenset()
    functions: tuple[str, ...] = ()
    results: tuple[str, ...] = ()

    def of_dtypes(self, dtypes: Iterable[str]) -> str:
        return next((dtype for dtype in dtypes if dtype in self.dtypes), "")

    def of_function(self, name: str) -> str:
        if name in DATA_DEPENDENT and DATA_DEPENDENT_SHAPES in self.functions:
            return DATA_DEPENDENT_SHAPES
        return next((g for g in self.functions if fnmatchcase(name.lower(), g.lower())), "")

    def of_result(self, target: str, function: str, dtypes: Iterable[str], topic: str = "") -> str:
        """With no topic, any counts. With a glob for the topic, a dtype stands for its pairs."""
        own = list(dtypes) or [NO_DTYPE]
        for pattern in self.results:
            targets, functions, wanted, topics = pattern.split("/")
            names = ["+".join(own), *(own if is_glob(topics) or not topic else ())]
            if (
                targets in ("*", target)
                and fnmatchcase(function.lower(), functions.lower())
                and any(fnmatchcase(name, wanted) for name in names)
                and (not topic or fnmatchcase(topic, topics))
            ):
                return pattern
        return ""


def _dtypes_named(pattern: str) -> list[str]:
    """A glob that starts like a dtype, as ``uint*`` does, is one of dtypes and not of functions."""
    if not pattern.startswith(("bool", "int", "uint", "float", "bfloat", "complex")):
        return []
    return [dtype for dtype in ALL if fnmatchcase(dtype, pattern)]


@cache
def exclusions(*patterns: str) -> Exclusions:
    """Sort what `parse_exclusion` gives by kind."""
    names = [text for text in patterns if "/" not in text]
    return Exclusions(
        dtypes=frozenset(dtype for text in names for dtype in _dtypes_named(text)),
        functions=tuple(text for text in names if not _dtypes_named(text)),
        results=tuple(text for text in patterns if text.count("/") == 3),
    )

"""Imports a file of examples, in a worker."""

import functools
import importlib
import re
import sys
import types
from collections import Counter
from pathlib import Path
from typing import Any

from xcompat.errors import XcompatError
from xcompat.runner.checking.examples import MARKS, Mark, example
from xcompat.runner.checking.lines import line_at
from xcompat.usage.sources import import_root

#: A file's examples, by function and topic.
Examples = dict[tuple[str, str], Mark]


def _import(file: Path) -> types.ModuleType:
    """As a module of its package, if it is in one. What is beside it can be imported too."""
    top = import_root(file)
    package = ".".join(file.parent.relative_to(top).parts)
    sys.path.insert(0, str(top))
    sys.path.append(str(file.parent))
    name = package if file.stem == "__init__" else f"{package}.{file.stem}".lstrip(".")
    if package and file.suffix == ".py":
        return importlib.import_module(name)
    # A file may have the name of a module that it imports, as numpy.py or statistics.py has.
    if name in sys.modules or name in sys.stdlib_module_names:
        name = f"xcompat_examples_{len(sys.modules)}"
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = str(file)
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module


def _name(mark: Mark, variables: dict[str, Any]) -> str:
    own = getattr(mark.function, "__name__", "")
    bound = (name for name, value in variables.items() if value is mark.function)
    if name := own if re.fullmatch(r"\w+", own) else next(bound, ""):
        return name
    raise XcompatError(f"{line_at((mark.file, mark.line))}: give the example's function a name")


@functools.cache
def load(file: Path) -> Examples:
    """The examples written in a file, and those of the functions that it imports by name."""
    variables = vars(_import(file))
    for name, value in variables.items():
        # A bare @example takes the function for its argument, and the function's name for itself.
        given = value.args if isinstance(value, example) else ()
        if len(given) == 1 and getattr(given[0], "__name__", "") == name:
            raise XcompatError(f"{file.name}: write @example(ARGUMENTS) above {name}")
    imported = {id(value) for value in variables.values()}
    marks = [mark for mark in MARKS if Path(mark.file) == file or id(mark.function) in imported]
    examples: Examples = {}
    counts = Counter[str]()
    # Decorators are applied from the bottom up.
    for mark in sorted(marks, key=lambda mark: (mark.file, mark.line)):
        name = _name(mark, variables)
        counts[name] += 1
        topic = mark.example.name or f"example-{counts[name]}"
        if examples.setdefault((name, topic), mark) is not mark:
            line = line_at((mark.file, mark.line))
            raise XcompatError(f"{line}: {name} has two examples named {topic}")
    return examples

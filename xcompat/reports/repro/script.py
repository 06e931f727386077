"""A script that exits 1 while a fault is there and 0 once it is fixed."""

import re
import textwrap
from functools import lru_cache
from typing import NamedTuple

import msgspec

from xcompat.adapters.spelling import ADAPTER
from xcompat.errors import XcompatError
from xcompat.quoting import shipped_mapping
from xcompat.reports import formatting
from xcompat.reports.repro import checks, safety
from xcompat.reports.repro.transfers import Hooks, hooks_of, namespace_source, spelling_of
from xcompat.scorecard.model import Example, Input, Result, Target
from xcompat.targets import TargetName

# Nothing from a scorecard may stand in the first two lines, where it could declare an encoding.
PREAMBLE = (
    "# A reproducer from xcompat.\n# It exits 1 while the fault is there, and 0 once it is fixed."
)
_NUMPY = "import numpy as np"
_IMPORTS = {
    r"\binf\b|\bnan\b": "from math import inf, nan",
    r"\boperator\.": "import operator",
    r"\bsignature\(": "from inspect import signature",
    r"(?<!\.)\barray\(": "from array import array",
    r"\bml_dtypes\.": "import ml_dtypes",
    r"\bnp\.": _NUMPY,
}
_NAMES = re.compile(r"[A-Za-z_][\w.]*[(=]?|\.[A-Za-z_][\w.]*")
_GUARD = """\
import subprocess
import sys

if len(sys.argv) == 1:  # The call runs in a child process, since it may crash or hang.
    try:
        status = subprocess.run([sys.executable, __file__, "child"], timeout={}).returncode
    except subprocess.TimeoutExpired:
        sys.exit("the call did not return")
    sys.exit(0 if status == 42 else f"the process ended with status {{status}}")"""
_OVERWRITE = """\
def overwrite(result, value=False):
    for x in result if isinstance(result, (tuple, list)) else [result]:
        {}"""
#: Wraps as textwrap does, which takes a fifth of the time of a large page.
_LINES = re.compile(r"\S.{0,91}(?= |$)")
#: A lazy library raises only when the values are asked for.
_FORCED = """\
for part in result if isinstance(result, (tuple, list)) else [result]:
    has_values = hasattr(part, "dtype") and hasattr(part, "shape")
    print({} if has_values else part)"""


class Pieces(NamedTuple):
    """A script after its opening comment. Many scripts share each piece, and any may be empty."""

    guard: str
    prelude: str
    inputs: str
    action: str


def _values(x: Input) -> str:
    listed = f"[{', '.join(map(safety.number, x.pattern))}]"
    if len(x.pattern) in (0, x.size):
        return listed
    repeats, rest = divmod(x.size, len(x.pattern))
    return f"({listed} * {repeats + 1})[:{x.size}]" if rest else f"{listed} * {repeats}"


def _vector(x: Input, hooks: Hooks) -> tuple[list[str], str]:
    """Lines that prepare an input's memory, and the expression for it on the host."""
    lines, values = [], _values(x)
    if x.patches or len(values) > 60:
        first, *rest = _LINES.findall(f"values = {values}")
        lines = [first, *(f"    {line}" for line in rest)]
        lines += [f"values[{at}] = {safety.number(value)}" for at, value in x.patches.items()]
        values = "values"
    dtype = hooks.bfloat16 if x.dtype == "bfloat16" else f"np.{safety.dtype(x.dtype)}"
    return lines, f"np.array({values}, {dtype})"


def _input(x: Input, shared: set[str], hooks: Hooks) -> list[str]:
    variable, shape = safety.identifier(x.name), tuple(x.shape)
    upload = hooks.uploads.get(x.dtype, hooks.upload)
    lines, made = _vector(x, hooks)
    if x.strides is None:
        if shape != (x.size,):
            made += f".reshape({shape})"
        return [*lines, f"{variable} = {upload.format(x=made, shape=shape, dtype=x.dtype)}"]
    memory = safety.identifier(x.base or x.name)
    if x.base or x.name in shared:
        memory += "_memory"
    view = hooks.view.format(x=memory, shape=shape, strides=tuple(x.strides), offset=x.offset)
    lines.append(f"{memory} = {upload.format(x=made, shape=(x.size,), dtype=x.dtype)}")
    return [*([] if x.base else lines), f"{variable} = {view}"]


def inputs_source(inputs: list[Input], hooks: Hooks) -> str:
    """Lines that make the inputs."""
    shared = {x.base for x in inputs}
    owners_first = sorted(inputs, key=lambda x: bool(x.base))
    return "\n".join(line for x in owners_first for line in _input(x, shared, hooks))


def _compiled(target: Target, dynamic: bool) -> str:
    name, spelling = target.parts, spelling_of(target)
    if name.mode in spelling.compiled:
        return spelling.compiled[name.mode].format(spelling.dynamic if dynamic else "")
    return f"{safety.compiler(target.compiler)}(call)"


def _parameters(example: Example) -> tuple[str, ...]:
    return (*(x.name for x in example.inputs), *map(safety.identifier, example.scalars))


def _given(inputs: list[Input], scalars: dict[str, str]) -> str:
    return ", ".join([*(x.name for x in inputs), *map(safety.number, scalars.values())])


def _call(example: Example, source: str, target: Target, hooks: Hooks) -> list[str]:
    *steps, last = source.split("\n")
    if target.parts.mode == "eager":
        return [*steps, f"result = {last}"]
    names = ", ".join(_parameters(example))
    lines = [f"def call({names}):", *(f"    {line}" for line in (*steps, f"return {last}")), ""]
    compiled = _compiled(target, example.dynamic)
    if example.earlier:
        lines.append(f"compiled = {compiled}")
        compiled = "compiled"
    for turn, earlier in enumerate(example.earlier, 1):
        inputs = [msgspec.structs.replace(x, name=f"{x.name}_{turn}") for x in earlier.inputs]
        lines.append(inputs_source(inputs, hooks))
        lines.append(f"compiled({_given(inputs, earlier.scalars)})")
    return [*lines, f"result = {compiled}({_given(example.inputs, example.scalars)})"]


def _action(example: Example, lines: list[str], hooks: Hooks, *, fatal: bool) -> str:
    shown = _FORCED.format(hooks.flat("part")) if hooks.lazy else "print(result)"
    if fatal or example.check == "raises":
        forced = [shown] if fatal or hooks.lazy else []
        tried = textwrap.indent("\n".join([*lines, *forced]), "    ")
        if fatal:
            return f"try:\n{tried}\nexcept Exception as error:\n    print(error)\nsys.exit(42)"
        caught = checks.exceptions(example)
        otherwise = f'    raise AssertionError("got a result, expected {caught}")'
        return f"try:\n{tried}\nexcept {caught}:\n    pass\nelse:\n{otherwise}"
    if kept := checks.before(example, hooks):
        lines = [f"before = {kept}", *lines]
    return "\n".join([*lines, *(checks.after(example, hooks) or [shown])])


@lru_cache(maxsize=2**14)
def _needs(code: str) -> frozenset[str]:
    """The imports and helpers that some code calls for."""
    return frozenset().union(*map(_needs_of_line, code.split("\n")))


@lru_cache(maxsize=2**16)
def _needs_of_line(line: str) -> frozenset[str]:
    # Inputs are mostly numbers, so only the names are searched.
    return frozenset().union(*map(_needs_of_name, _NAMES.findall(line)))


@lru_cache(maxsize=2**14)
def _needs_of_name(code: str) -> frozenset[str]:
    called = r"(?:to_numpy|to_tensor|strided|is_array|assign|overwrite|unchanged)(?=\()"
    helpers = re.findall(rf"(?<![.\w])(?:{called}|(?:xp|device)\b(?!=))", code)
    return frozenset([*helpers, *(line for use, line in _IMPORTS.items() if re.search(use, code))])


def _prelude(target: Target, hooks: Hooks, needs_wrapper: bool, needs: frozenset[str]) -> str:
    name, spelling = target.parts, spelling_of(target)
    namespace = target.module if needs_wrapper else spelling.native or target.module
    safety.identifier(name.device)
    helpers: list[str] = []
    for helper, source in (
        ("overwrite", _OVERWRITE.format(hooks.overwrite)),
        *checks.HELPERS.items(),
        *hooks.helpers.items(),
    ):
        if helper in needs:
            helpers.insert(0, source)
            needs |= _needs(source) - {"import ml_dtypes"}  # A route imports that when it must.
    imports = [*sorted(set(_IMPORTS.values()) & needs), *spelling.imports]
    lines: list[str] = []
    from_adapter = target.transfers is not None and target.transfers.download == ADAPTER
    if ("xp" in needs or not spelling.native) and not from_adapter:
        more, lines = namespace_source(namespace, name)
        imports += more
    if target.compiler:
        imports.append(f"import {safety.compiler(target.compiler).rpartition('.')[0]}")
    blocks = ["\n".join(dict.fromkeys(imports)), "\n".join([*lines, *spelling.setup(name)])]
    if "device" in needs:
        blocks.append(f"device = {spelling.device(name)}")
    return "\n\n".join(filter(None, [*blocks, *helpers]))


class Scripts:
    """Writes the scripts of one scorecard.

    Only if ``trusted`` may a call go beyond the standard's names, as a user's own case can.
    """

    def __init__(self, *, trusted: bool = False) -> None:
        self._trusted = trusted
        self._hooks: dict[tuple[object, ...], Hooks] = {}
        self._preludes: dict[tuple[object, ...], str] = {}
        self._inputs: dict[tuple[object, ...], str] = {}
        self._actions: dict[tuple[object, ...], tuple[str, str]] = {}

    def _admitted(self, result: Result, example: Example, name: TargetName) -> tuple[str, str]:
        """The call's source, and what defines its function if that is outside the standard."""
        mapping = shipped_mapping(name.family, result.function)
        if self._trusted:
            return example.source, example.setup or (mapping.source if mapping else "")
        names = _parameters(example)
        if mapping is None:
            return safety.code(example.source, names), ""
        return safety.code(example.source, (*names, result.function), mapping.words), mapping.source

    def pieces(self, result: Result, target: Target) -> Pieces:
        """Raises `Unsafe`."""
        example, name = result.example, target.parts
        assert example is not None
        fatal = result.status in ("crash", "timeout")
        has_bfloat16 = "bfloat16" in example.source or any(
            x.dtype == "bfloat16" for x in example.inputs
        )
        library = name.family, name.device, has_bfloat16, msgspec.msgpack.encode(target.transfers)
        if library not in self._hooks:
            self._hooks[library] = hooks_of(target, has_bfloat16=has_bfloat16)
        hooks = self._hooks[library]
        inputs_key = library, msgspec.msgpack.encode(example.inputs)
        if inputs_key not in self._inputs:
            self._inputs[inputs_key] = inputs_source(example.inputs, hooks)
        bare = msgspec.structs.replace(example, inputs=[], got="")
        key = library, name, fatal, msgspec.msgpack.encode(bare), *(x.name for x in example.inputs)
        if key not in self._actions:
            source, setup = self._admitted(result, example, name)
            lines = _call(example, source, target, hooks)
            self._actions[key] = _action(example, lines, hooks, fatal=fatal), setup
        inputs, (action, setup) = self._inputs[inputs_key], self._actions[key]
        needs = _needs(inputs) | _needs(action) | _needs(setup)
        opening = library, name, target.compiler, target.module, example.needs_wrapper, needs
        if opening not in self._preludes:
            self._preludes[opening] = _prelude(target, hooks, example.needs_wrapper, needs)
        prelude = "\n\n".join(filter(None, [self._preludes[opening], setup]))
        guard = _GUARD.format(30 if name.mode == "eager" else 300) if fatal else ""
        return Pieces(guard, prelude, inputs, action)


def script(result: Result, target: Target, *, trusted: bool = False) -> str:
    if not result.failed or result.example is None:
        state = f"is {result.status}" if not result.failed else "has no recorded example"
        raise XcompatError(f"{result.id} {state}, so there is no failure to reproduce")
    try:
        pieces = Scripts(trusted=trusted).pieces(result, target)
    except safety.Unsafe as error:
        raise XcompatError(
            f"no script for {result.id}, as it could run other code: {error}"
            " (--trust admits any call, for a scorecard of your own cases)"
        ) from error
    notes = (result.id, f"{formatting.library(target)}: {result.reason}")
    comment = "\n".join([PREAMBLE, *(f"# {formatting.printable(note)}" for note in notes)])
    return "\n\n".join([comment, *filter(None, pieces)]) + "\n"

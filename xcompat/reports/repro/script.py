"""A script that exits 1 while a fault is there and 0 once it is fixed."""

import re
import textwrap
from functools import lru_cache

import msgspec

from xcompat.errors import XcompatError
from xcompat.reports import formatting
from xcompat.reports.repro import checks, safety
from xcompat.reports.repro.dialects import DIALECTS, TO_NUMPY, Dialect, solver
from xcompat.scorecard.model import Example, Input, Result, Target
from xcompat.targets import TORCH_BACKENDS, TargetName

# Nothing from a scorecard may stand in the first two lines, where it could declare an encoding.
PREAMBLE = (
    "# A reproducer from xcompat.\n# It exits 1 while the fault is there, and 0 once it is fixed."
)
_IMPORTS = {
    r"\binf\b|\bnan\b": "from math import inf, nan",
    r"\boperator\.": "import operator",
    r"\bsignature\(": "from inspect import signature",
    r"(?<!\.)\barray\(": "from array import array",
    r"\bml_dtypes\.": "import ml_dtypes",
    r"\bnp\.": "import numpy as np",
}
_GUARD = """\
import subprocess
import sys

if len(sys.argv) == 1:  # The call runs in a child process, since it may crash or hang.
    try:
        status = subprocess.run([sys.executable, __file__, "child"], timeout={}).returncode
    except subprocess.TimeoutExpired:
        sys.exit("the call did not return")
    sys.exit(0 if status == 42 else f"the process ended with status {{status}}")"""


def _dialect(name: TargetName) -> Dialect:
    return DIALECTS.get(name.family, DIALECTS[""])


def _values(x: Input) -> str:
    listed = f"[{', '.join(map(safety.number, x.pattern))}]"
    if len(x.pattern) in (0, x.size):
        return listed
    repeats, rest = divmod(x.size, len(x.pattern))
    return f"({listed} * {repeats + 1})[:{x.size}]" if rest else f"{listed} * {repeats}"


def _input(x: Input, name: TargetName) -> str:
    dialect, variable = _dialect(name), safety.identifier(x.name)
    lines, values, shape = [], _values(x), tuple(x.shape)
    if x.patches or len(values) > 60:
        wrapped = textwrap.wrap(
            f"values = {values}",
            96,
            subsequent_indent="    ",
            break_long_words=False,
            break_on_hyphens=False,
        )
        lines = [*wrapped, *(f"values[{at}] = {safety.number(v)}" for at, v in x.patches.items())]
        values = "values"
    placed = ", device=device" * (name.device != "cpu")
    made = dialect.array.format(values=values, dtype=safety.dtype(x.dtype), placed=placed)
    made = made.replace("np.bfloat16", "ml_dtypes.bfloat16")
    if x.strides is not None and dialect.strided:
        view = dialect.strided.format(
            x=variable, shape=shape, strides=tuple(x.strides), offset=x.offset
        )
        lines += [f"{variable} = {made}"]
        made = view
    elif shape != (x.size,):
        made += f".reshape({shape})"
    return "\n".join(
        [*lines, f"{variable} = " + (made if dialect.native else f"xp.asarray({made}{placed})")]
    )


def _call(example: Example, trusted: bool, name: TargetName) -> list[str]:
    inputs = tuple(x.name for x in example.inputs)
    *steps, last = (example.source if trusted else safety.code(example.source, inputs)).split("\n")
    if name.mode == "eager":
        return [*steps, f"result = {last}"]
    given = ", ".join(inputs)
    compiled = "jax.jit(call)"
    if name.mode in TORCH_BACKENDS:
        compiled = f'torch.compile(call, backend="{TORCH_BACKENDS[name.mode]}", fullgraph=True)'
    body = [f"    {line}" for line in (*steps, f"return {last}")]
    return [f"def call({given}):", *body, "", f"result = {compiled}({given})"]


def _action(example: Example, trusted: bool, name: TargetName, deadly: bool) -> str:
    dialect, lines = _dialect(name), _call(example, trusted, name)
    if example.check == "raises" or deadly:
        caught = "Exception" if deadly else checks.exceptions(example)
        tried = textwrap.indent("\n".join(lines), "    ")
        if deadly:
            waited = "    str(result)\n"
            return (
                f"try:\n{tried}\n{waited}except {caught} as error:\n    print(error)\nsys.exit(42)"
            )
        otherwise = f'    raise AssertionError("got a result, expected {caught}")'
        return f"try:\n{tried}\nexcept {caught}:\n    pass\nelse:\n{otherwise}"
    if kept := checks.before(example, dialect):
        lines.insert(0, f"before = {kept}")
    # A lazy library, or a GPU, raises only when the values are asked for.
    lazy = not dialect.native and name.family != "strict"
    shown = "[to_numpy(part) for part in (result if isinstance(result, tuple) else [result])]"
    return "\n".join(
        [*lines, *(checks.after(example, dialect) or [f"print({shown if lazy else 'result'})"])]
    )


@lru_cache(maxsize=2**14)
def _needs(code: str) -> frozenset[str]:
    """The imports and helpers that some code calls for."""
    code = re.sub(r"\d[-+\d.,e ]{8,}", "0 ", code)  # Inputs are mostly numbers.
    helpers = re.findall(
        r"\b(?:to_numpy|overwrite|triangular_solve)(?=\()|(?<![.\w])(?:xp|device)\b(?!=)", code
    )
    return frozenset([*helpers, *(line for use, line in _IMPORTS.items() if re.search(use, code))])


@lru_cache(maxsize=2**10)
def _prelude(name: TargetName, module: str, wrapper: bool, needs: frozenset[str]) -> str:
    dialect = _dialect(name)
    if "to_numpy" in needs:
        needs |= {"import numpy as np"}
    namespace = safety.module(module if wrapper or not dialect.native else dialect.native)
    lines = [*sorted(set(_IMPORTS.values()) & needs), *dialect.imports]
    lines += [f"import {namespace} as xp"] * ("xp" in needs or not dialect.native)
    if name.library == "jax":
        lines += ["", 'jax.config.update("jax_enable_x64", True)']
    if "device" in needs:
        kind, index = re.fullmatch(r"(.*?)(\d*)", safety.identifier(name.device)).groups()  # type: ignore[union-attr]
        comma_index = f", {int(index or 0)}" * name.on_gpu
        device = dialect.device.format(
            name=name.device, kind=kind, index=int(index or 0), comma_index=comma_index
        )
        plain = not dialect.native and name.device == "cpu"
        lines += ["", f"device = {'xp.asarray(0).device' if plain else device}"]
    helpers = {
        "to_numpy": TO_NUMPY,
        "overwrite": f"def overwrite(x):\n    {dialect.overwrite}",
        "triangular_solve": solver(dialect.solver),
    }
    return "\n\n".join(["\n".join(lines), *(text for key, text in helpers.items() if key in needs)])


class Scripts:
    """Writes the scripts of one scorecard, as pieces that many of them share.

    Only if ``trusted`` may a call go beyond the standard's names, as a user's own case can.
    """

    def __init__(self, *, trusted: bool = False) -> None:
        self._trusted = trusted
        self._made: dict[tuple[object, ...], str] = {}

    def pieces(self, result: Result, name: TargetName, module: str) -> list[str]:
        """The script after its opening comment, ending in inputs and call. Raises `Unsafe`."""
        example, made = result.example, self._made
        assert example is not None
        deadly = result.status in ("crash", "timeout")
        key: tuple[object, ...] = (name.family, name.device, msgspec.msgpack.encode(example.inputs))
        if (inputs := made.get(key)) is None:
            inputs = made[key] = "\n".join(_input(x, name) for x in example.inputs)
        key = (name.family, name.mode, deadly, example.source, example.check, example.subject)
        key += (example.index, example.part, example.tolerance, example.signed, *example.expected)
        key += (None, *(x.name for x in example.inputs))
        if (action := made.get(key)) is None:
            action = made[key] = _action(example, self._trusted, name, deadly)
        prelude = _prelude(name, module, example.needs_wrapper, _needs(inputs) | _needs(action))
        guard = _GUARD.format(30 if name.mode == "eager" else 300) if deadly else ""
        return [piece for piece in (guard, prelude, inputs, action) if piece]


def script(result: Result, target: Target, *, trusted: bool = False) -> str:
    if not result.failed or result.example is None:
        state = f"is {result.status}" if not result.failed else "has no recorded example"
        raise XcompatError(f"{result.id} {state}, so there is no failure to reproduce")
    try:
        pieces = Scripts(trusted=trusted).pieces(result, target.parts, target.module)
    except safety.Unsafe as error:
        raise XcompatError(
            f"no script for {result.id}, as it could run other code: {error}"
            " (--trust admits any call, for a scorecard of your own cases)"
        ) from error
    notes = (result.id, f"{formatting.library(target)}: {result.reason}")
    comment = "\n".join([PREAMBLE, *(f"# {formatting.printable(note)}" for note in notes)])
    return "\n\n".join([comment, *pieces]) + "\n"

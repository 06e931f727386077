"""A call of the function under test, as Python source with named inputs.

Source text serves three ends at once: it is run, batched into compiled graphs, and printed in
reproducers.
"""

import ast
import builtins
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from xcompat.inputs.arrays import Array, Layout
from xcompat.judge.claims import Expectation, Returns
from xcompat.scorecard.model import Level
from xcompat.standard.dtypes import ALL
from xcompat.standard.names import EXTENSIONS, SECTION

#: What a library may lawfully lack. A call that needs it is then skipped.
Need = Literal[
    "", "data-dependent shapes", "boolean indexing", "mutation", "eager values",
    "signature", "export", "views", "other functions",
]  # fmt: skip

#: The names that a call's source can use, besides its inputs and Python's builtins.
SCOPE = (
    "xp",
    "np",
    "device",
    "inf",
    "nan",
    "operator",
    "signature",
    "array",
    "overwrite",
    "triangular_solve",
)
#: The topic of the calls that `on_views` makes.
VIEWS = "views"
_KNOWN = frozenset((*SECTION, *ALL, *EXTENSIONS, "__array_api_version__"))


class Source(NamedTuple):
    """An argument that is written into the call as it stands."""

    text: str


def DType(name: str) -> Source:
    """The library's dtype object of this name, as an argument."""
    return Source(f"xp.{name}")


#: The target's device, as an argument.
DEVICE = Source("device")


@dataclass(slots=True)
class Call:
    """One call. Calls of a case with the same dtypes and ``topic`` make one result."""

    topic: str
    source: str
    inputs: dict[str, Array]
    expected: Expectation | None = None
    level: Level = "must"
    section: str = ""
    needs: Need = ""
    mutates: str = ""
    eager_only: bool = False
    pointwise: bool = False

    def expect(
        self,
        expected: Expectation,
        *,
        level: Level = "must",
        section: str = "",
        needs: Need = "",
        mutates: str = "",
        eager_only: bool = False,
        pointwise: bool = False,
    ) -> "Call":
        """Say what the call has to do.

        ``section`` cites a page of the standard other than the function's own. ``mutates`` names
        the one input that may change. ``eager_only`` is for a call that means nothing in a graph.
        ``pointwise`` says that each element of the result depends on the same element of the
        inputs alone, so that a failure can be shrunk.
        """
        self.expected, self.level, self.section, self.needs = expected, level, section, needs
        self.mutates, self.eager_only, self.pointwise = mutates, eager_only, pointwise
        return self


def on_views(call: Call, turn: int) -> Iterator[Call]:
    """The call again with its inputs as views, which must not change what it returns.

    The layouts take turns.
    """
    plain = call.level == "must" and isinstance(call.expected, Returns) and not call.eager_only
    arrays = call.inputs.values()
    if not plain or any(x.layout != "contiguous" for x in arrays):
        return
    size, rank = max(((x.values.size, len(x.shape)) for x in arrays), default=(0, 0))
    if size > 1:
        layout: Layout = ("reversed", "strided", "reversed", "offset")[turn % 4]
        layout = "transposed" if rank > 1 and turn % 3 else layout
        inputs = {name: x.laid_out(layout) if x.shape else x for name, x in call.inputs.items()}
        yield replace(call, topic=VIEWS, inputs=inputs, section="", eager_only=True)


def literal(value: Any, inputs: dict[str, Array], name: str = "") -> str:
    """``value`` as source. An array in it is added to ``inputs``, and stands as its name."""
    if isinstance(value, Array):
        name = name or f"x{sum(key[0] == 'x' for key in inputs) + 1}"
        inputs[name] = value
        return name
    if isinstance(value, Source):
        return value.text
    if isinstance(value, tuple | list):
        items = ", ".join(literal(item, inputs) for item in value)
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    if isinstance(value, complex):
        return f"complex({value.real!r}, {value.imag!r})"
    if isinstance(value, float) and math.isnan(value):
        return "nan"
    if value is None or type(value) in (bool, int, float, str):
        return repr(value)
    raise TypeError(f"cannot pass a {type(value).__name__}; wrap an array's values in t.array()")


def subscript(key: Any, inputs: dict[str, Array]) -> str:
    """``key`` as it is written between square brackets."""
    if isinstance(key, tuple):
        return ", ".join(subscript(item, inputs) for item in key) + "," * (len(key) == 1) or "()"
    if isinstance(key, slice):
        ends = (key.start, key.stop, key.step)
        return ":".join("" if end is None else str(end) for end in ends).removesuffix(":")
    return "..." if key is ... else literal(key, inputs, f"i{len(inputs)}")


@lru_cache(maxsize=8192)
def check_source(source: str, inputs: tuple[str, ...], function: str) -> None:
    """Raise for a slip in hand-written source, which would otherwise be blamed on a library."""
    tree = ast.parse(source)
    if not tree.body or not isinstance(tree.body[-1], ast.Expr) or ";" in source:
        raise ValueError(f"{source!r} has to end in a line that is the result")
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    bound = {*inputs, *SCOPE, *(node.id for node in names if isinstance(node.ctx, ast.Store))}
    for node in names:
        if node.id not in bound and not hasattr(builtins, node.id):
            raise NameError(f"{source!r} uses {node.id!r}, which is not one of its inputs")
    for path in re.findall(r"\bxp\.((?:linalg\.|fft\.)?\w+)", source):
        if path not in _KNOWN and not function.startswith(path):
            raise NameError(f"xp.{path} is neither in the standard nor the case's function")

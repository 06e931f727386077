"""The properties of a call, which are the terms in which a trigger is written.

A property is ``CLASS:VALUE``. docs/format.md lists them. A call may be known only in part, as when
it is read from source, and then some classes of property are undecided.
"""

import math
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from xcompat.standard import names
from xcompat.standard.dtypes import ALL, promote

#: These classes have a number for a value, and hold for any call that reaches it.
THRESHOLDS = ("rank", "size", "length", "operands")
#: Arrays for these parameters select or count elements. They are not operands.
SELECTORS = frozenset("condition indices key repeats rtol sorter".split())
SIDES = ("scalar:x1", "scalar:x2")
NEGATIVE_INDEX = "values:negative index"
#: Parameters for which an array or a Python scalar may be given.
_OPERANDS = frozenset("x x1 x2 other value min max arrays_and_dtypes".split())
#: Parameters for which it is of note that an array is given.
_DESCRIBED = ("min", "max", "append", "prepend", "type", "from_", *SELECTORS)
#: Parameters that take any number of operands.
VARIADIC = ("arrays", "arrays_and_dtypes", "shapes")
#: Parameters that name axes, and those that give a length or a count for each axis.
AXES = ("axis", "axes", "source", "destination")
_LENGTHS = ("shape", "shapes", "repetitions", "repeats")
#: The functions of a matrix that need not be square.
_OF_OBLONG = """tril triu linalg.diagonal linalg.matrix_norm linalg.matrix_rank linalg.pinv
    linalg.qr linalg.svd linalg.svdvals linalg.trace""".split()
_OF_SHAPES = ("broadcast", "shape", "rank", "size", "length")
_OF_ARRAYS = ("dtype", "promotion", "layout", "scalar", *_OF_SHAPES)


class _Unknown:
    def __repr__(self) -> str:
        return "UNKNOWN"


#: An argument of which nothing is known.
UNKNOWN: Any = _Unknown()


class ArrayFacts(NamedTuple):
    """An array among the arguments. None stands for what is not known."""

    dtype: str | None = None
    shape: tuple[int, ...] | None = None
    layout: str | None = None


class NamedDtype(NamedTuple):
    """A dtype among the arguments."""

    name: str


class CallFacts(NamedTuple):
    """A call, by its name in the standard. For a method or an operator, the array comes first.

    Arguments are Python values, `ArrayFacts`, `NamedDtype` or `UNKNOWN`, and tuples, lists and
    slices of them. The operands of an operator are in the order in which they are written.
    ``sharing`` is "same" or "overlap" if two arrays are, ``values`` has the classes of number among
    their elements, and ``history`` says whether the function was called before. Each is None if
    that is not known.
    """

    function: str
    args: tuple[Any, ...]
    keywords: dict[str, Any]
    form: str = ""
    sharing: str | None = None
    values: frozenset[str] | None = None
    history: bool | None = None


class Properties(NamedTuple):
    """Those that a call is known to have, and the classes in which it may have others."""

    known: frozenset[str]
    undecided: frozenset[str] = frozenset()
    rank: int = 0
    size: int = 0
    length: int = 0
    operands: int = 0

    def has(self, name: str) -> bool:
        if name in self.known:
            return True
        kind, _, value = name.partition(":")
        return kind in THRESHOLDS and value.isdecimal() and getattr(self, kind) >= int(value)


@cache
def positional(function: str) -> tuple[str, ...]:
    """The names of the parameters that may be given by position."""
    listed = names.parameters(function, names.LATEST) if function in names.SECTION else None
    found = ["x"] if listed is None or names.SECTION[function] == "array_object" else []
    for name in listed or ():
        if name.startswith("*"):
            return (*found, name[1:]) if name != "*" else tuple(found)
        if name != "/":
            found.append(name)
    return tuple(found)


def arguments(call: CallFacts) -> Iterator[tuple[str, Any]]:
    """Each argument with the name of its parameter."""
    parameters = positional(call.function) or ("x",)
    for at, value in enumerate(call.args):
        yield parameters[min(at, len(parameters) - 1)], value
    yield from call.keywords.items()


def _items(value: Any) -> Iterator[Any]:
    if type(value) in (tuple, list):
        for item in value:
            yield from _items(item)
    else:
        yield value


def of_number(number: Any) -> Iterator[str]:
    if isinstance(number, complex):
        yield "complex"
    elif number != number or number in (math.inf, -math.inf):
        yield "not finite"
    else:
        if number < 0:
            yield "negative"
        elif number == 0 and math.copysign(1, number) < 0:
            yield "negative zero"
        if number != int(number):
            yield "fractional"
        if abs(number) >= 2**31:
            yield "very large"
        if isinstance(number, int) and number >= 2**63:
            yield "past int64"


def constant(number: float) -> str:
    """The property of a call in which a Python scalar, or a broadcast operand, is this number."""
    return f"constant:{number:g}"


def _of_item(item: Any) -> Iterator[str]:
    if isinstance(item, ArrayFacts):
        yield "array"
        if item.dtype == "bool":
            yield "mask"
        if item.dtype in ("int8", "int16", "uint8", "uint16"):
            yield "narrow array"
        if item.shape is not None and 0 in item.shape:
            yield "empty array"
        if item.shape == ():
            yield "0-d array"
    elif isinstance(item, slice):
        yield "slice"
        if isinstance(item.step, int) and item.step != 1:
            yield "negative step" if item.step < 0 else "step"
    elif item is ...:
        yield "ellipsis"
    elif item is None:
        yield "None"
    elif type(item) in (int, float, complex):
        yield from of_number(item)


def _of_argument(value: Any) -> Iterator[str]:
    yield "given"
    if type(value) in (tuple, list):
        yield "sequence" if value else "empty sequence"
    elif isinstance(value, NamedDtype):
        yield f"={value.name}"
    elif isinstance(value, bool | str | int | float) and "|" not in str(value):
        yield f"={value!r}"
    for item in _items(value):
        yield from _of_item(item)


def _of_integers(function: str, name: str, items: list[Any]) -> Iterator[str]:
    """What only some parameters are told by."""
    integers = [item for item in items if type(item) is int]
    if name in AXES and any(a > b >= 0 or 0 > a > b for a, b in pairwise(integers)):
        yield "unordered"
    if name in _LENGTHS and 0 in integers:
        yield "zero"
    if name == "n" and function.startswith("fft.") and any(n % 2 for n in integers):
        yield "odd"


def _is_unknown(item: Any) -> bool:
    if isinstance(item, slice):
        return item.step is UNKNOWN or item.stop is UNKNOWN
    return item is UNKNOWN or (isinstance(item, ArrayFacts) and None in (item.dtype, item.shape))


def _of_shapes(shapes: list[tuple[int, ...]], has_scalar: bool) -> Iterator[str]:
    if has_scalar or len(set(shapes)) > 1:
        yield "broadcast:any"
    if () in shapes:
        yield "broadcast:0-d" if any(shapes) else "shape:0-d"
    if any(0 in shape for shape in shapes):
        yield "shape:empty"
    if any(1 in shape for shape in shapes):
        yield "shape:length 1"


def _of_dtypes(operands: list[ArrayFacts], others: list[str]) -> Iterator[str]:
    own = {x.dtype for x in operands if x.dtype}
    if len(own) > 1:
        yield "promotion:any"
        larger = [x.dtype for x in operands if x.shape and x.dtype]
        for x in operands:
            if x.shape == () and x.dtype and larger and promote(x.dtype, larger[0]) != larger[0]:
                yield "promotion:0-d"
    present = [name for name in ALL if name in own or name in others]
    yield from (f"dtype:{name}" for name in present)
    if len(present) > 1:
        yield f"dtype:{'+'.join(present)}"


class _Collector:
    """Sorts the arguments of a call into operands and the rest."""

    def __init__(self, function: str) -> None:
        self._function = function
        self.known: set[str] = set()
        self.undecided: set[str] = set()
        self.operands: list[ArrayFacts] = []
        self.arrays: list[ArrayFacts] = []
        self.other_dtypes: list[str] = []
        self.variadic = 0

    def _add_stops(self, stops: list[Any]) -> None:
        shape = self.operands[0].shape if self.operands else None
        for stop in stops:
            if isinstance(stop, int) and stop < 0 and shape is None:
                self.undecided.add("key=")
            elif isinstance(stop, int) and shape and -stop - 1 in shape:
                self.known.add("key=:stop before the first")

    def add(self, name: str, value: Any) -> None:
        items = list(_items(value))
        arrays = [item for item in items if isinstance(item, ArrayFacts)]
        self.arrays += arrays
        if name in VARIADIC:
            self.variadic += len(arrays) if name == "arrays" else 1
        named = [item.name for item in items if isinstance(item, NamedDtype)]
        if named and name != "dtype":  # As in result_type, a dtype stands for an array.
            self.operands += [ArrayFacts(dtype) for dtype in named]
            if type(value) is tuple:
                self.known.update((f"{name}=:given", f"{name}=:sequence"))
            return
        self.other_dtypes += named
        if name in SELECTORS:
            self.other_dtypes += [x.dtype for x in arrays if x.dtype not in (None, "bool", "int64")]
        else:
            self.operands += arrays
        if name in _OPERANDS and type(value) in (bool, int, float, complex):
            self.known.update(f"scalar:{tag}" for tag in _of_argument(value))
            if name in ("x1", "x2"):
                self.known.add(f"scalar:{name}")
            if isinstance(value, int | float) and abs(value) < 2**31:
                self.known.add(constant(value))
        if name == "key":
            self._add_stops([item.stop for item in items if isinstance(item, slice)])
        is_described = name in _DESCRIBED or (name == "value" and arrays)
        if is_described or not (arrays or name in _OPERANDS):
            tags = (*_of_argument(value), *_of_integers(self._function, name, items))
            self.known.update(f"{name}=:{tag}" for tag in tags)
        if any(map(_is_unknown, items)):
            self.undecided.add(f"{name}=")
        if any(item is UNKNOWN for item in items):
            if name in _OPERANDS or name in ("obj", "arrays"):
                self.undecided.update(_OF_ARRAYS)
            if name in VARIADIC:
                self.undecided.add("operands")
            if name in ("dtype", "indices"):
                self.undecided.add("dtype")


def _undecided(call: CallFacts, arrays: list[ArrayFacts]) -> Iterator[str]:
    yield from (name for name in ("sharing", "values", "history") if getattr(call, name) is None)
    for x in arrays:
        if x.dtype is None:
            yield from ("dtype", "promotion")
        if x.shape is None:
            yield from _OF_SHAPES
        if x.layout is None:
            yield "layout"


def properties(call: CallFacts) -> Properties:
    """What can be said of a call.

    Examples
    --------
    >>> call = CallFacts("sum", (ArrayFacts("int8", (2, 3), "contiguous"),), {"axis": -1})
    >>> properties(call).has("axis=:negative")
    True
    """
    found = _Collector(call.function)
    for name, value in arguments(call):
        found.add(name, value)
    known = found.known
    shapes = [x.shape for x in found.operands if x.shape is not None]
    known.update(_of_shapes(shapes, "scalar:given" in known))
    if call.function in _OF_OBLONG and shapes and len(set(shapes[0][-2:])) > 1:
        known.add("shape:not square")
    known.update(_of_dtypes(found.operands, found.other_dtypes))
    for x in found.arrays:
        if x.layout not in (None, "contiguous"):
            known.update((f"layout:{x.layout}", "layout:any"))
    known.update(f"values:{name}" for name in call.values or ())
    scalar_first = call.function in names.SYMBOL_OF and type(call.args[0]) in (int, float, complex)
    if call.form in ("in-place", "reflected") or scalar_first:
        known.add(f"form:{call.form or 'reflected'}")
    if call.sharing:
        known.update((f"sharing:{call.sharing}", "sharing:any"))
    if call.history:
        known.add("history:any")
    undecided = found.undecided.union(_undecided(call, found.arrays))
    if len(found.operands) < 2 and "scalar" not in undecided:
        undecided -= {"promotion", "broadcast"}
    if "broadcast" in undecided or len(set(shapes)) > 1:
        undecided.add("constant")
    if len(found.arrays) < 2 and "scalar" not in undecided:
        undecided.discard("sharing")
    return Properties(
        known=frozenset(known),
        undecided=frozenset(undecided),
        rank=max(map(len, shapes), default=0),
        size=max(map(math.prod, shapes), default=0),
        length=max((n for shape in shapes for n in shape), default=0),
        operands=found.variadic,
    )

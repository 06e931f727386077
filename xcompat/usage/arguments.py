"""The arguments of a call, in a form that can be hashed and saved."""

from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct

from xcompat.scorecard.faults.properties import UNKNOWN, ArrayFacts, CallFacts, NamedDtype

#: Stands for a library's default integer dtype, which a scan cannot name.
DEFAULT_INTEGER = "int"
OF_NUMPY = "numpy"

_SINGLETONS = {repr(value): value for value in (None, True, False, ...)}
_PARSERS: dict[str, Callable[[str], Any]] = {
    "int": int,
    "float": float,
    "complex": complex,
    "str": str,
    "singleton": _SINGLETONS.__getitem__,
}
Kind = Literal[
    "array", "dtype", "int", "float", "complex", "str", "singleton", "tuple", "list", "slice",
    "unknown",
]  # fmt: skip


class Argument(Struct, frozen=True, omit_defaults=True, cache_hash=True):
    """A constant has ``text``, a container ``items``. None stands for what is not known.

    A dtype has the text `OF_NUMPY` if it is NumPy's and not the namespace's.
    """

    kind: Kind
    text: str = ""
    dtype: str | None = None
    shape: tuple[int, ...] | None = None
    layout: str | None = None
    items: tuple["Argument", ...] = ()

    def flattened(self) -> list["Argument"]:
        """Itself, or what a tuple or a list holds."""
        if self.kind in ("tuple", "list"):
            return [leaf for item in self.items for leaf in item.flattened()]
        return [self]


class Call(Struct, frozen=True, omit_defaults=True, cache_hash=True):
    """Most fields are those of `CallFacts`.

    With ``more``, there may be further arguments. ``result`` says what the code does with that:
    it is "discarded" if the variable of an in-place operator is not read again, and "tested" if a
    size is only compared.
    """

    args: tuple[Argument, ...] = ()
    keywords: tuple[tuple[str, Argument], ...] = ()
    form: str = ""
    sharing: str | None = None
    values: frozenset[str] | None = None
    more: bool = False
    result: Literal["", "discarded", "tested"] = ""

    def flattened(self) -> list[Argument]:
        given = (*self.args, *(value for _, value in self.keywords))
        return [leaf for argument in given for leaf in argument.flattened()]


NOT_KNOWN = Argument("unknown")
#: A call of which nothing is known, as when a function is passed to ``map``.
ANY_CALL = Call((NOT_KNOWN,), more=True)


def constant(value: object) -> Argument:
    if value is None or value is ... or isinstance(value, bool):
        return Argument("singleton", repr(value))
    if isinstance(value, str):
        return Argument("str", value[:40])
    if isinstance(value, int):
        return Argument("int", str(int(value))) if value.bit_length() < 1000 else NOT_KNOWN
    if isinstance(value, float):
        return Argument("float", str(float(value)))
    return Argument("complex", str(complex(value))) if isinstance(value, complex) else NOT_KNOWN


def _value(argument: Argument, dtypes: dict[str | None, str]) -> Any:
    dtype = dtypes.get(argument.dtype, argument.dtype)
    items = [_value(item, dtypes) for item in argument.items]
    match argument.kind:
        case "array":
            return ArrayFacts(dtype, argument.shape, argument.layout)
        case "dtype":
            return NamedDtype(dtype) if dtype else UNKNOWN
        case "tuple":
            return tuple(items)
        case "list":
            return items
        case "slice":
            return slice(*items)
        case "unknown":
            return UNKNOWN
    return _PARSERS[argument.kind](argument.text)


def facts(function: str, call: Call, dtypes: dict[str | None, str]) -> CallFacts:
    """A call as triggers are matched against it. ``dtypes`` says what to put for which dtype."""
    return CallFacts(
        function,
        tuple(_value(argument, dtypes) for argument in call.args) or (UNKNOWN,),
        {name: _value(argument, dtypes) for name, argument in call.keywords},
        form=call.form,
        sharing=call.sharing,
        values=call.values,
    )

"""The choices from which a domain makes one valid call.

A domain is a plain function that asks for one named choice after another, and may offer different
options depending on what was chosen before. So a call is valid by construction, and the same
domain serves every way of choosing: covering arrays, a replay with one choice changed, or chance.
"""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from functools import cache, partial
from typing import Any, NamedTuple

from xcompat.inputs.arrays import LAYOUTS, Array, Layout, Shape
from xcompat.inputs.samples import HUGE, LONG, MEDIUM, Kind, sample
from xcompat.operations.record import Arguments, Operation, Standard
from xcompat.program.model import DEVICE, Form
from xcompat.standard import dtypes as dt

#: A dict labels its options. In a sequence, each is labelled by its own text.
type Options[T] = dict[str, T] | Sequence[T]


class Role(Enum):
    """What a choice changes, which decides the other choices that it is crossed with."""

    #: A shape or a kind of dtype. Each new one costs JAX and CuPy a compilation.
    STRUCTURE = "structure"
    #: An argument that is not an array. It costs a compilation too.
    KEYWORD = "keyword"
    #: One dtype of a kind. It only has to meet each keyword on its own.
    DTYPE = "dtype"
    #: Values or memory layout, which cost no compilation.
    DATA = "data"


class Choice(NamedTuple):
    """``more`` are those of the labels that are not worth a compilation in a default run."""

    name: str
    labels: tuple[str, ...]
    role: Role
    more: tuple[str, ...] = ()


#: Picks one of a choice's labels.
Chooser = Callable[[Choice], str]


class _Omitted:
    def __repr__(self) -> str:
        return "omitted"


#: The value of a keyword that is left out of the call.
OMITTED: Any = _Omitted()

#: The kinds of dtype that are crossed with every other choice. The 16-bit floats are outside the
#: standard, and are left to the hand-written cases.
DTYPE_KINDS = {
    "real": ("float32", "float64"),
    "signed": ("int32", "int8", "int64", "int16"),
    "complex": dt.COMPLEX,
    "bool": dt.BOOL,
    "unsigned": dt.UNSIGNED,
}
#: For each dtype, two others with which it promotes.
PARTNERS = {
    "int8": ("int32", "uint8"), "int16": ("int64", "uint8"), "int32": ("int64", "int8"),
    "int64": ("int16", "uint32"), "uint8": ("int16", "int8"), "uint16": ("int32", "uint8"),
    "uint32": ("uint64", "uint16"), "uint64": ("uint8", "uint32"),
    "float32": ("float64", "complex64"), "float64": ("complex64", "float32"),
    "complex64": ("float64", "float32"), "complex128": ("float32", "complex64"),
}  # fmt: skip

#: The lengths that an axis can be stretched to.
LENGTHS = {"medium": MEDIUM, "long": LONG, "2**16": HUGE, "2**20": 2**20 + 63}
#: The labels that a covering array leaves out, and that are taken only when they are asked for.
ON_REQUEST = frozenset(
    ("2**16", "2**20", "large", "tenth", "float one", "float zero", "negative zero")
)
#: A multiple of any vector width; and more than an 8-bit counter or index can hold, with a tail.
_MORE_LENGTHS = {"whole blocks": 64, "hundreds": 515}
#: Past 128 rows, and past 16,384 elements.
_LARGE = 131
POSITIVE_RANKS = (1, 2, 3, 4)
_SHAPES: dict[int, Shape] = {2: (3, 4), 3: (2, 3, 4), 1: (7,), 0: (), 4: (2, 3, 2, 2)}
#: To a pointwise function no axis is special, so rank and length are one choice.
_POINTWISE_SHAPES: dict[str, Shape] = {
    "matrix": (9, 9), "medium": (MEDIUM,), "0-d": (), "long": (LONG,), "empty": (2, 0, 3),
    "length-1 axes": (2, 1, 9, 1),
}  # fmt: skip


def arguments(*args: Any, form: Form = "", **keywords: Any) -> Arguments:
    """What a domain returns. Arguments that are `OMITTED` are left out."""
    given = {name: value for name, value in keywords.items() if value is not OMITTED}
    return Arguments(tuple(arg for arg in args if arg is not OMITTED), given, form)


def is_trivial(name: str, label: str) -> bool:
    """Whether a choice leaves so little to compute that a call says little about its others."""
    return label in ("empty", "none", "0", "no axes") or (name, label) in (
        ("length", "one"),
        ("shape", "0-d"),
    )


def partners(dtype: str, among: Sequence[str]) -> list[str]:
    return [other for other in PARTNERS.get(dtype, ()) if other in among]


def _labelled[T](options: Options[T]) -> dict[str, T]:
    return options if isinstance(options, dict) else {str(option): option for option in options}


@cache
def _by_kind(dtypes: tuple[str, ...]) -> dict[str, dict[str, str]]:
    kinds = {kind: {d: d for d in own if d in dtypes} for kind, own in DTYPE_KINDS.items()}
    return {kind: own for kind, own in kinds.items() if own}


class Draw:
    """One series of choices. The first option of each is the plainest.

    Attributes
    ----------
    function : str
        The function being called.
    dtype : str
        The dtype of the leading argument; "" for a function that has none.
    dtypes : tuple of str
        That dtype, and the other operand's if it differs: those of the result to file it under.
    made : dict
        The label that was picked for each choice so far.
    """

    def __init__(
        self,
        operation: Operation,
        standard: Standard,
        chooser: Chooser,
        *,
        seed: object = 0,
        on_default_device: bool = True,
    ) -> None:
        self.function = operation.name
        self.version, self.defaults = standard
        self.seed = seed
        self.made: dict[str, str] = {}
        self._operation, self._chooser = operation, chooser
        self._on_default_device = on_default_device
        self.dtype = self._choose_dtype()
        self.dtypes: tuple[str, ...] = (self.dtype,) if self.dtype else ()

    def _choose_dtype(self) -> str:
        valid = self._operation.dtypes_in(self.version)
        if not (kinds := _by_kind(valid)):
            return valid[0] if valid else ""
        return self.choose("dtype", self.choose("kind", kinds), Role.DTYPE)

    def choose[T](
        self, name: str, options: Options[T], role: Role = Role.STRUCTURE, *, more: Options[T] = ()
    ) -> T:
        """One of the options, or of those that are left out where each call is a compilation.

        Label a value that depends on earlier choices by what it stands for, such as ``"last"``.
        """
        further = _labelled(more)
        offered = _labelled(options) | further
        label = self.made[name] = self._chooser(Choice(name, tuple(offered), role, tuple(further)))
        return offered[label]

    def option[T](self, name: str, options: Options[T], *, more: Options[T] = ()) -> T:
        """One of the values of an argument that is not an array."""
        return self.choose(name, options, Role.KEYWORD, more=more)

    def keyword(self, name: str, *values: Any, more: Sequence[Any] = ()) -> Any:
        """`OMITTED`, or one of the values."""
        return self.option(name, (OMITTED, *values), more=more)

    def device(self) -> Any:
        """The ``device`` of a creation function, which needs it unless that is the default one."""
        return OMITTED if self._on_default_device else DEVICE

    def other_dtype(self, *, narrower: bool = False) -> str:
        """The dtype of a second operand: the same, or one that promotes with it, or to it."""
        options = {"same": self.dtype}
        more: dict[str, str] = {}
        for other in partners(self.dtype, self._operation.dtypes):
            label = "narrower" if dt.promote(self.dtype, other) == self.dtype else "wider"
            if (other in dt.UNSIGNED) != (self.dtype in dt.UNSIGNED):
                label = f"{label}, other sign"
            if "narrower" in label or not narrower:
                (more if "sign" in label else options).setdefault(label, other)
        other = self.choose("other dtype", options, more=more)
        if other != self.dtype:
            self.dtypes = (self.dtype, other)
        return other

    def in_order(self, side: str, x: Any, other: Any) -> tuple[Any, Any]:
        """Two operands, with the second on this side of the first."""
        if side == "right":
            return x, other
        self.dtypes = self.dtypes[::-1]
        return other, x

    def shape(self, ranks: Sequence[int] = tuple(_SHAPES), *, empty: bool = True) -> Shape:
        """A shape of one of these ranks: plain, square, or with one axis of length 0, 1 or more."""
        base = _SHAPES[self.choose("rank", [rank for rank in _SHAPES if rank in ranks])]
        if not base:
            return base
        lengths: dict[str, int | None] = {"short": None, "one": 1, **LENGTHS}
        if empty:
            lengths["empty"] = 0
        if len(base) < 3:
            lengths["large"] = None
        more = {"square": None} if len(base) > 1 else {}
        length = self.choose("length", lengths, more=more | _MORE_LENGTHS)
        if length is None:
            large = (_LARGE,) * 2 if len(base) == 2 else (_LARGE**2,)
            squares = {"square": (3,) * len(base), "large": large}
            return squares.get(self.made["length"], base)
        if length > MEDIUM:  # The other axes are kept short, since the reference is in Python.
            base = (2, *[1] * (len(base) - 2), 2)[: len(base)]
        inner = {"inner": 1} if len(base) > 2 else {}
        at = self.choose("which axis", {"last": len(base) - 1, "first": 0}, more=inner)
        return (*base[:at], length, *base[at + 1 :])

    def pointwise_shape(self) -> Shape:
        return self.choose("shape", _POINTWISE_SHAPES)

    def axis(
        self, ndim: int, name: str = "axis", more: dict[str, Any] | None = None, **others: Any
    ) -> Any:
        """A valid axis, counted from either end, or one of the labelled ``others``."""
        options = {"omitted": OMITTED} if "omitted" in others else {}
        further = {}
        if ndim:
            options |= {"first": 0, "last negative": -1}
        if ndim > 1:
            options["inner"] = 1 if ndim == 2 else -2
            further = {"first negative": -ndim} | ({"last": ndim - 1} if ndim > 2 else {})
        return self.option(name, options | others, more=further | (more or {}))

    def axes(self, ndim: int, name: str = "axis", *, empty: bool = True) -> Any:
        """The ``axis`` of a reduction: left out, one axis, or a tuple of them in any order."""
        if ndim < 2:
            return self.axis(ndim, name, {"no axes": ()} if empty else {}, omitted=OMITTED)
        more = {"tuple of one": (-2,), "two in order": (0, 1)}
        if ndim > 2:
            more["three"] = (1, -1, 0)
        return self.axis(ndim, name, more, omitted=OMITTED, tuple=(-1, 0))

    def data(self, kinds: Sequence[Kind], name: str = "data", more: Sequence[Kind] = ()) -> Kind:
        return self.choose(name, kinds, Role.DATA, more=more)

    def sample(self, shape: Shape, kind: Kind = "mixed", dtype: str = "", other: int = 0) -> Array:
        """Seeded data, with no choice made. Another ``other`` gives other data."""
        return sample(dtype or self.dtype, shape, kind, (self.seed, other))

    def laid_out(self, x: Array, name: str = "layout", *, broadcast: bool = True) -> Array:
        """``x`` in one of the memory layouts. A ``broadcast`` one repeats its first slice."""
        layouts: list[Layout] = ["contiguous"]
        if x.size > 1:
            layouts += LAYOUTS
            if x.ndim == 1:
                layouts.remove("transposed")
            if not broadcast:
                layouts.remove("broadcast")
        return x.laid_out(self.choose(name, layouts, Role.DATA))

    def array(
        self, shape: Shape, kinds: Sequence[Kind] = ("special",), more: Sequence[Kind] = ()
    ) -> Array:
        """The leading argument: one of these kinds of data, in one of the layouts."""
        return self.laid_out(self.sample(shape, self.data(kinds, more=more)))

    def beside(self, x: Array, other: Array, *, overlap: bool = True) -> Array:
        """A second array argument: ``other`` in some layout, ``x`` itself, or a view of ``x``.

        The last two are offered only where they have the shape and dtype of ``other``.
        """
        options: dict[str, Callable[[], Array]] = {
            "separate": lambda: self.laid_out(other, "other layout")
        }
        if (x.shape, x.dtype) == (other.shape, other.dtype):
            options["same"] = x.again
            for label, layout in _overlaps(x).items() if overlap and x.size > 1 else ():
                options[label] = partial(x.overlapping, layout)
        is_row = (x.shape[1:], x.dtype) == (other.shape, other.dtype)
        if is_row and overlap and x.size > 1 and x.layout == "contiguous":
            options["own row"] = x.first_row
        return self.choose("sharing", options, Role.DATA)()


def _overlaps(x: Array) -> dict[str, Layout]:
    """The other views of the memory of ``x`` that have its shape."""
    if x.layout == "offset":
        return {"shifted": "contiguous"}
    if x.layout != "contiguous":
        return {}
    views: dict[str, Layout] = {"reversed": "reversed", "first slice": "broadcast"}
    if x.ndim > 1 and x.shape == x.shape[::-1]:
        views["transposed"] = "transposed"
    return views


def replay(labels: Mapping[str, str]) -> Chooser:
    """Picks these labels where they are offered, and the plainest option elsewhere."""

    def pick(choice: Choice) -> str:
        label = labels.get(choice.name)
        return label if label is not None and label in choice.labels else choice.labels[0]

    return pick

"""What a scan knows about the value of an expression, and how two such pieces of knowledge join."""

from collections.abc import Iterable
from functools import reduce
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from xcompat.standard.dtypes import ALL
from xcompat.usage.arguments import NOT_KNOWN, OF_NUMPY, Argument, constant
from xcompat.usage.guards import EVERY, NONE, Backends


class Value(Struct, frozen=True, cache_hash=True):
    pass


class Unknown(Value, frozen=True):
    """Anything. It may be, or be computed from, a ``parameter``, which may have a ``default``."""

    parameter: str = ""
    default: "Constant | None" = None


class Host(Value, frozen=True):
    """Anything but an array of the backend: a Python number, a shape, a NumPy array."""


class Constant(Value, frozen=True):
    """``kind`` keeps 1, 1.0 and True apart."""

    value: Any
    kind: type


class Array(Value, frozen=True):
    """An array, on the backends ``on``. A dtype of None is that of the caller's data.

    If not ``sure``, it may be something else, as the result of an unknown function of arrays may.
    """

    dtype: str | None = None
    shape: tuple[int, ...] | None = None
    on: Backends = EVERY
    sure: bool = True


class Dtype(Value, frozen=True):
    name: str | None = None


class Namespace(Value, frozen=True):
    """The namespace or, with a ``path`` such as "linalg.solve", a part of it."""

    path: str = ""
    on: Backends = EVERY
    #: The parameter that it is, if only its name says that it is a namespace.
    parameter: str = ""


class Items(Value, frozen=True):
    """A container. If not ``complete``, its one item stands for any number of them."""

    kind: Literal["tuple", "list", "slice"]
    items: tuple[Value, ...]
    complete: bool = True


class Dictionary(Value, frozen=True):
    """The key None stands for any that is not a constant."""

    entries: tuple[tuple[Any, Value], ...]

    def get(self, key: Value) -> Value:
        known = dict(self.entries)
        found = common(list(known.values()))
        if isinstance(key, Constant):
            found = known.get(key.value) or known.get(None, UNKNOWN)
        # Other code may have changed an entry, so a constant in it decides no branch.
        return found if arrays_in([found]) else UNKNOWN


class OneOf(Value, frozen=True):
    """One of the functions in a table."""

    options: tuple[Value, ...]


class Imported(Value, frozen=True):
    """Something from outside the function, known by its dotted name."""

    name: str


class Method(Value, frozen=True):
    """An attribute of a dictionary, or one of an array that the standard does not define."""

    owner: Array | Dictionary
    name: str


class Test(Value, frozen=True):
    """A condition: the backends on which it can be true, and those on which it can be false.

    ``usual`` is its value with the default arguments. ``host_if_true`` and ``host_if_false`` are
    the variables that it shows to be no arrays.
    """

    true: Backends = EVERY
    false: Backends = EVERY
    usual: bool | None = None
    host_if_true: tuple[str, ...] = ()
    host_if_false: tuple[str, ...] = ()

    @property
    def tells_backends_apart(self) -> bool:
        return bool(self.true and self.false) and self.true != self.false

    def negated(self) -> "Test":
        usual = None if self.usual is None else not self.usual
        return Test(self.false, self.true, usual, self.host_if_false, self.host_if_true)


UNKNOWN, HOST, ARRAY, NAMESPACE, EITHER = Unknown(), Host(), Array(), Namespace(), Test()
PERHAPS_ARRAY = Array(sure=False)
#: The text that names the library, as ``xp.__name__`` and ``type(x).__module__`` do.
LIBRARY_NAME = Imported("xp.__name__")
NOTHING = Constant(None, type(None))
_NUMPY_DTYPES = {f"numpy.{name}": name for name in ALL} | {"numpy.bool_": "bool"}


def literal(value: Any) -> Constant:
    return Constant(value, type(value))


def only_on(backends: Backends) -> Test:
    return Test(backends, EVERY - backends)


def decided(answer: object) -> Test:
    return only_on(EVERY if answer else NONE)


def many(item: Value) -> Items:
    return Items("list", (item,), complete=False)


def dictionary(pairs: Iterable[tuple[Value, Value]], earlier: Value = UNKNOWN) -> Dictionary:
    """Keys and their values, which are added to those of an ``earlier`` dictionary."""
    entries = dict(earlier.entries) if isinstance(earlier, Dictionary) else {}
    for key, value in pairs:
        if isinstance(key, Constant):
            entries[key.value] = value
        else:
            entries[None] = join(entries.get(None, value), value)
    return Dictionary(tuple(entries.items()))


def element(value: Value) -> Value:
    """What iterating over a value gives."""
    if isinstance(value, Items):
        return reduce(join, value.items) if value.items else UNKNOWN
    if isinstance(value, Array):
        return replace(value, shape=None)
    return HOST if value is HOST else UNKNOWN


def common(values: list[Value]) -> Value:
    """What holds for each of them. It is sure to be an array only if all are."""
    found = reduce(join, values) if values else UNKNOWN
    if isinstance(found, Array) and not all(isinstance(value, Array) for value in values):
        return replace(found, sure=False)
    return found


def arrays_in(values: "list[Value] | tuple[Value, ...]") -> list[Array]:
    found = []
    for value in values:
        if isinstance(value, Array):
            found.append(value)
        elif isinstance(value, Items):
            found += arrays_in(value.items)
        elif isinstance(value, Dictionary):
            found += arrays_in([own for _, own in value.entries])
    return found


def is_number(value: Value | None) -> bool:
    """Whether it is Python's or NumPy's own, at least by default."""
    if isinstance(value, Unknown):
        value = value.default
    return value is HOST or (isinstance(value, Constant) and value.kind in (int, float))


def is_host(value: Value) -> bool:
    if isinstance(value, Items):
        return all(map(is_host, value.items))
    return isinstance(value, Host | Constant | Test | Dtype)


def _join_array(array: Array, other: Value, own: Backends, others: Backends) -> Array:
    if isinstance(other, Array):
        return Array(
            array.dtype if array.dtype == other.dtype else None,
            array.shape if array.shape == other.shape else None,
            (array.on & own) | (other.on & others) | (EVERY - own - others),
            array.sure or other.sure,
        )
    if other == NOTHING:
        return array
    on = array.on - (others - own) if is_host(other) else array.on
    is_ambiguous = isinstance(other, Host | Test) and not own.isdisjoint(others)
    return Array(array.dtype, None, on, array.sure and not is_ambiguous)


def _join_items(first: Items, second: Items, own: Backends, others: Backends) -> Items:
    if first.complete and second.complete and len(first.items) == len(second.items):
        pairs = zip(first.items, second.items, strict=True)
        return Items(first.kind, tuple(join(a, b, own, others) for a, b in pairs))
    return many(reduce(join, first.items + second.items))


def join(first: Value, second: Value, own: Backends = EVERY, others: Backends = EVERY) -> Value:
    """A value that is ``first`` on the backends ``own`` and ``second`` on the ``others``."""
    if first is second or first == second:
        return first
    if isinstance(first, Array):
        return _join_array(first, second, own, others)
    if isinstance(second, Array):
        return _join_array(second, first, others, own)
    if isinstance(first, Items) and isinstance(second, Items):
        return _join_items(first, second, own, others)
    if isinstance(first, Namespace) and isinstance(second, Namespace):
        return Namespace(first.path) if first.path == second.path else UNKNOWN
    if isinstance(first, Dictionary) and isinstance(second, Dictionary):
        entries = dict(first.entries)
        for key, value in second.entries:
            entries[key] = join(entries.get(key, value), value, own, others)
        return Dictionary(tuple(entries.items()))
    for value in (first, second):
        if isinstance(value, Namespace) or (isinstance(value, Dictionary) and arrays_in([value])):
            return value
        if isinstance(value, Items) and arrays_in(value.items):
            return many(element(value))
    tests = [as_test(value) for value in (first, second)]
    if tests[0] and tests[1]:
        true = (tests[0].true & own) | (tests[1].true & others)
        return Test(true, (tests[0].false & own) | (tests[1].false & others))
    for guard, other in ((first, second), (second, first)):
        # As after `if check is None: check = not is_lazy_array(x)`. The default is what counts.
        if isinstance(guard, Test) and isinstance(other, Unknown) and other.default == NOTHING:
            return guard
    if isinstance(first, Dtype) or isinstance(second, Dtype):
        return Dtype()
    return HOST if is_host(first) and is_host(second) else UNKNOWN


def as_test(value: Value) -> Test | None:
    if isinstance(value, Constant) and value.kind is bool:
        return decided(value.value)
    return value if isinstance(value, Test) else None


def as_argument(value: Value) -> Argument:
    if isinstance(value, Array):
        return Argument("array", dtype=value.dtype, shape=value.shape)
    if isinstance(value, Constant):
        return constant(value.value)
    if isinstance(value, Dtype):
        return Argument("dtype", dtype=value.name)
    if isinstance(value, Imported) and value.name in _NUMPY_DTYPES:
        return Argument("dtype", OF_NUMPY, _NUMPY_DTYPES[value.name])
    if isinstance(value, Items):
        items = tuple(map(as_argument, value.items))
        return Argument(value.kind, items=items if value.complete else (*items, NOT_KNOWN))
    return NOT_KNOWN

"""What a case is given: its dtypes, data, and ways to write a call."""

import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from xcompat.authoring import released
from xcompat.authoring.calls import Call
from xcompat.authoring.code import checked
from xcompat.inputs.arrays import LAYOUTS, Array, Shape, array
from xcompat.inputs.samples import Kind, sample
from xcompat.operations import OPERATIONS
from xcompat.operations.record import Standard
from xcompat.program.model import DEVICE, Code, Form, Program, single_call
from xcompat.standard.dtypes import ALL, HALF, INTEGER, Defaults
from xcompat.standard.names import LATEST, SECTION, parameters

#: How often it is a dtype's turn to take a variant. For the other floats, it is every third time.
_PERIODS = dict.fromkeys(INTEGER, len(INTEGER)) | dict.fromkeys(HALF, 12)


@lru_cache(maxsize=1024)
def _checked_topic(topic: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_.-]*", topic):
        raise ValueError(f"the topic {topic!r} has to be lower-case letters, digits and hyphens")
    return topic


@lru_cache(maxsize=1024)
def _check_keywords(function: str, *keywords: str) -> None:
    for keyword in keywords:
        if keyword not in (parameters(function, LATEST) or ()):
            raise TypeError(f"the standard's {function} has no keyword {keyword!r}")


def program_of(
    function: str, args: tuple[Any, ...], keywords: dict[str, Any], form: Form = ""
) -> Program:
    """One call of a function. If each library has its own name for it, it goes by its bare name."""
    if function in OPERATIONS and OPERATIONS[function].names:
        form = "bare"
    return single_call(function, args, keywords, form)


class Traits(NamedTuple):
    """The little that a case may know of its target."""

    defaults: Defaults = Defaults()
    #: The dtypes that it has arrays of.
    dtypes: tuple[str, ...] = ALL
    on_default_device: bool = True
    on_cpu: bool = True
    compiled: bool = False
    mutable: bool = True


@dataclass(frozen=True, slots=True)
class Context:
    """One turn of a case: a function with one choice of dtypes.

    Attributes
    ----------
    leads : bool
        True for the one dtype of a case that gets every variant: see `share`.
    version : str
        The version of the standard being checked.
    key : tuple
        Seeds the data.
    """

    function: str
    dtypes: tuple[str, ...]
    leads: bool
    version: str
    deep: bool
    key: tuple[int, int]
    target: Traits

    @property
    def dtype(self) -> str:
        return self.dtypes[0]

    @property
    def defaults(self) -> Defaults:
        return self.target.defaults

    @property
    def standard(self) -> Standard:
        return Standard(self.version, self.target.defaults)

    @property
    def placed(self) -> dict[str, Any]:
        """The keyword that a creation function needs in order to run on the target's device."""
        return {} if self.target.on_default_device else {"device": DEVICE}

    def has(self, parameter: str) -> bool:
        """Whether the function takes this parameter in the version being checked."""
        return parameter in (parameters(self.function, self.version) or ())

    def array(self, values: Any, dtype: str = "") -> Array:
        """An input with these values, by default in this turn's dtype."""
        return array(values, dtype or self.dtype)

    def sample(self, shape: Shape, kind: Kind = "mixed", dtype: str = "", other: int = 0) -> Array:
        """An input of seeded data. Another ``other`` gives other data."""
        return sample(dtype or self.dtype, shape, kind, (self.key, other))

    def share[T](self, variants: Iterable[T], *, also: str = "") -> list[T]:
        """This dtype's share of variants whose point is shape or keywords, not dtype.

        Each new shape and dtype costs JAX and CuPy a compilation, so the leading dtype takes them
        all and the others take turns: together the integers cover every variant, and so do the
        other floats. So does ``also``, for a dtype with code of its own, and any under ``--deep``.
        """
        variants = list(variants)
        if self.leads or self.deep or self.dtype == also:
            return variants
        period = _PERIODS.get(self.dtype, 3)
        own = (ALL.index(self.dtype) + zlib.crc32(self.function.encode())) % period
        turns = released.turns(self.function, variants)
        return [v for v, turn in zip(variants, turns, strict=True) if turn % period == own]

    def views(self, x: Array) -> Iterator[Array]:
        """``x`` in this dtype's share of the memory layouts."""
        return (x.laid_out(layout) for layout in self.share(LAYOUTS))

    def call(self, topic: str, /, *args: Any, **keywords: Any) -> Call:
        """A call of the case's function. For a method or an operator, the array comes first.

        Examples
        --------
        >>> yield t.call("rows", t.sample((2, 3)), axis=1)
        """
        if keywords and self.function in SECTION:
            _check_keywords(self.function, *keywords)
        return Call(_checked_topic(topic), program_of(self.function, args, keywords))

    def code(self, topic: str, source: str, /, **inputs: Array) -> Call:
        """Any source over ``xp`` and the named inputs. Its last line is the result.

        With no ``.expect``, it has to consist of calls, operators and indexing that the reference
        evaluator can follow.

        Examples
        --------
        >>> yield t.code("transposed", "xp.sum(x.T * 2, axis=0)", x=t.sample((2, 3), "small"))
        """
        text = checked(source, tuple(inputs), self.function)
        for name, value in inputs.items():
            if not isinstance(value, Array):
                raise TypeError(f"the input {name!r} has to come from t.array() or t.sample()")
        return Call(_checked_topic(topic), Program(inputs, (Code(text),)))

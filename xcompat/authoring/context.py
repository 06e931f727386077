"""What a case is given: its dtypes, data, and ways to write a call."""

import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from xcompat.authoring.calls import DEVICE, Call, check_source, literal
from xcompat.inputs.arrays import LAYOUTS, Array, Shape, array
from xcompat.inputs.samples import Kind, sample
from xcompat.standard.dtypes import ALL, HALF, INTEGER, Defaults
from xcompat.standard.names import LATEST, SECTION, parameters

T = TypeVar("T")


@lru_cache(maxsize=1024)
def _checked(topic: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_.-]*", topic):
        raise ValueError(f"the topic {topic!r} has to be lower-case letters, digits and hyphens")
    return topic


@lru_cache(maxsize=1024)
def _check_keywords(function: str, *keywords: str) -> None:
    for keyword in keywords:
        if keyword not in (parameters(function, LATEST) or ()):
            raise TypeError(f"the standard's {function} has no keyword {keyword!r}")


class Traits(NamedTuple):
    """The little that a case may know of its target."""

    defaults: Defaults = Defaults()
    on_default_device: bool = True
    on_cpu: bool = True
    #: Whether the library has a compiled mode, be this target one or not.
    compilable: bool = False


@dataclass(frozen=True, slots=True)
class Context:
    """One turn of a case: a function with one choice of dtypes.

    ``leads`` is true for the one dtype of a case that gets every variant (see `share`).
    ``key`` seeds the data.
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
    def placed(self) -> dict[str, Any]:
        """The keyword that a creation function needs in order to run on the target's device."""
        return {} if self.target.on_default_device else {"device": DEVICE}

    def has(self, parameter: str) -> bool:
        """Whether the function takes this parameter in the version being checked."""
        return parameter in (parameters(self.function, self.version) or ())

    def array(self, values: Any, dtype: str = "") -> Array:
        return array(values, dtype or self.dtype)

    def sample(self, shape: Shape, kind: Kind = "mixed", dtype: str = "", other: int = 0) -> Array:
        """Seeded data; another ``other`` gives other data."""
        return sample(dtype or self.dtype, shape, kind, (self.key, other))

    def share(self, variants: Iterable[T], *, also: str = "") -> list[T]:
        """This dtype's share of variants whose point is shape or keywords, not dtype.

        Each new shape and dtype costs JAX and CuPy a compilation, so the leading dtype takes them
        all and the others take turns: together the integers cover every variant, and so do the
        other floats. So does ``also``, for a dtype with code of its own, and any under ``--deep``.
        """
        if self.leads or self.deep or self.dtype == also:
            return list(variants)
        turn = 12 if self.dtype in HALF else 8 if self.dtype in INTEGER else 3
        start = (ALL.index(self.dtype) + zlib.crc32(self.function.encode())) % turn
        return list(variants)[start::turn]

    def views(self, x: Array) -> Iterator[Array]:
        """``x`` in this dtype's share of the memory layouts."""
        return (x.laid_out(layout) for layout in self.share(LAYOUTS))

    def call(self, topic: str, /, *args: Any, **keywords: Any) -> Call:
        """``xp.<function>(*args, **keywords)``."""
        if keywords and self.function in SECTION:
            _check_keywords(self.function, *keywords)
        inputs: dict[str, Array] = {}
        alone = (
            sum(isinstance(arg, Array | tuple | list) and _holds_array(arg) for arg in args) == 1
        )
        parts = [literal(arg, inputs, "x" if alone else "") for arg in args]
        parts += [f"{key}={literal(value, inputs, key)}" for key, value in keywords.items()]
        return Call(_checked(topic), f"xp.{self.function}({', '.join(parts)})", inputs)

    def code(self, topic: str, source: str, /, **inputs: Array) -> Call:
        """Any source over ``xp`` and the named inputs. Its last line is the result."""
        check_source(source, tuple(inputs), self.function)
        for name, value in inputs.items():
            if not isinstance(value, Array):
                raise TypeError(f"the input {name!r} has to come from t.array() or t.sample()")
        return Call(_checked(topic), source, inputs)


def _holds_array(argument: Any) -> bool:
    return isinstance(argument, Array) or any(isinstance(item, Array) for item in argument)

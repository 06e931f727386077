"""A program is named inputs and steps. A single call is a program of one step.

Everything that works on calls works on this form: the reference evaluator, the shrinker, and the
one renderer that makes the source for a run, a compiled graph and a reproducer.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from xcompat.inputs.arrays import Array

#: How a step is written, besides the usual way for its function: ``x += y``, ``y.__radd__(x)``,
#: or by its bare name, which stands for a function that each library keeps somewhere else.
Form = Literal["", "in-place", "reflected", "bare"]

_SEQUENCES = (tuple, list)


@dataclass(frozen=True, slots=True)
class Variable:
    """An input, or the result of an earlier step."""

    name: str


@dataclass(frozen=True, slots=True)
class DType:
    """The library's dtype object of this name, as an argument."""

    name: str


@dataclass(frozen=True, slots=True)
class Source:
    """An argument that is written into the call as it stands."""

    text: str


@dataclass(frozen=True, slots=True)
class Computed:
    """A Python number that comes from one of the program's arguments.

    ``template`` is source in which ``{}`` stands for that argument, as in ``float({} % 4)`` or
    ``{}.shape[0]``. Only xcompat's own generator writes it.
    """

    template: str
    name: str

    @property
    def text(self) -> str:
        return self.template.format(self.name)

    def bare(self) -> "Computed":
        """The argument or its last length, with nothing computed from it."""
        return Computed("{}.shape[-1]" if ".shape" in self.template else "{}", self.name)

    def value(self, arguments: Mapping[str, Any]) -> Any:
        return eval(self.text, {}, arguments)


#: The target's device, as an argument.
DEVICE = Source("device")


class Step(NamedTuple):
    """One call of a function, operator or attribute, by its name in the standard.

    ``result`` is the name that it binds. An in-place operator and ``__setitem__`` have the name of
    the array that they change.
    """

    function: str
    args: tuple[Any, ...]
    keywords: dict[str, Any]
    result: str = "result"
    form: Form = ""

    @property
    def writes(self) -> bool:
        return self.form == "in-place" or self.function == "__setitem__"

    def variables(self) -> list[str]:
        """The names that the step reads, in order."""
        found = leaves((*self.args, *self.keywords.values()))
        return [leaf.name for leaf in found if isinstance(leaf, Variable)]

    def map(self, change: Callable[[Any], Any]) -> "Step":
        """The step with ``change`` applied to each argument, and to each item inside one."""
        keywords = {name: map_leaves(change, value) for name, value in self.keywords.items()}
        return self._replace(args=map_leaves(change, self.args), keywords=keywords)


class Code(NamedTuple):
    """Source that only a case can judge. As the last step, its last line is the result."""

    text: str


@dataclass(slots=True)
class Program:
    """``returns`` is a variable or a tuple of them; None stands for the last step's result.

    ``scalars`` are Python numbers that are passed after the inputs.
    """

    inputs: dict[str, Array]
    steps: tuple[Step | Code, ...]
    returns: Variable | tuple[Variable, ...] | None = None
    #: The rendered source, once it has been asked for.
    text: str = field(default="", compare=False, repr=False)
    scalars: dict[str, int | float] = field(default_factory=dict)

    @property
    def only_step(self) -> Step | None:
        """The step, if the program is a single call."""
        step = self.steps[0]
        return step if len(self.steps) == 1 and isinstance(step, Step) else None

    def with_inputs(self, inputs: dict[str, Array]) -> "Program":
        return Program(inputs, self.steps, self.returns, self.text, self.scalars)


def leaves(values: Iterable[Any]) -> Iterator[Any]:
    """The items of nested tuples and lists."""
    for item in values:
        if isinstance(item, _SEQUENCES):
            yield from leaves(item)
        else:
            yield item


def map_leaves(change: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, _SEQUENCES):
        return type(value)([map_leaves(change, item) for item in value])
    return change(value)


_PLAIN = (bool, int, float, complex, str, slice, type(None), type(...), DType, Source)


def single_call(
    function: str, args: tuple[Any, ...], keywords: dict[str, Any], form: Form = ""
) -> Program:
    """The program of one call. Each `Array` among the arguments becomes an input.

    An array that was made by `Array.again` is the very same input as its original.
    """
    inputs: dict[str, Array] = {}
    count = sum(isinstance(leaf, Array) and not leaf.original for leaf in leaves(args))

    def as_input(value: Any, name: str = "") -> Any:
        if not isinstance(value, Array):
            if type(value) not in _PLAIN:
                kind = type(value).__name__
                raise TypeError(f"cannot pass a {kind}; wrap an array's values in t.array()")
            return math.nan if type(value) is float and math.isnan(value) else value
        if value.original:
            for known, array in inputs.items():
                if array is value.original:
                    return Variable(known)
        name = name or ("x" if count == 1 else f"x{len(inputs) + 1}")
        inputs[name] = value
        return Variable(name)

    step_args = map_leaves(as_input, args)
    step_keywords = {
        name: as_input(value, name) if isinstance(value, Array) else map_leaves(as_input, value)
        for name, value in keywords.items()
    }
    step = Step(function, step_args, step_keywords, form=form)
    if step.writes:
        step = step._replace(result=step_args[0].name)
    return Program(inputs, (step,))

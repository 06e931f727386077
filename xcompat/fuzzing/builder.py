"""Grows a program one step at a time, and keeps only the steps that can be judged."""

import math
from random import Random
from typing import Any

from xcompat.fuzzing.chance import whole_numbers
from xcompat.fuzzing.trials import Scope, may_be_rebound, returning
from xcompat.inputs.arrays import Array, Layout, Shape
from xcompat.inputs.samples import sample
from xcompat.operations.evaluate import Evaluator
from xcompat.operations.record import require
from xcompat.program.model import DEVICE, Computed, DType, Form, Program, Step, Variable
from xcompat.standard import dtypes as dt
from xcompat.standard.names import DATA_DEPENDENT

_MOST_ELEMENTS = 20_000
_MOST_RESULTS = 3


class Builder:
    """`call` raises one of `trials.INVALID` for a step that cannot be judged, and drops it.

    A ``dynamic`` program takes a Python number, and computes others from it and from sizes.
    """

    def __init__(self, scope: Scope, random: Random, *, dynamic: bool) -> None:
        self.scope, self.random, self.dynamic = scope, random, dynamic
        self.steps: list[Step] = []
        self._inputs: dict[str, Array] = {}
        self._scalars: dict[str, int | float] = {"n": random.randint(2, 9)} if dynamic else {}
        self._evaluator = self._replayed()

    def _replayed(self) -> Evaluator:
        start = Program(self._inputs, (), scalars=self._scalars)
        evaluator = Evaluator(start, self.scope.standard, zeros_open=True)
        for step in self.steps:
            evaluator.run(step)
        return evaluator

    def array(self, variable: Variable) -> Array:
        """A variable's values, or the least of them if they are inexact."""
        return self._evaluator.read(variable.name).low

    def is_input(self, variable: Variable) -> bool:
        return variable.name in self._inputs

    def is_writable(self, variable: Variable) -> bool:
        return self._evaluator.values[variable.name].writable

    def variables(self) -> list[Variable]:
        """Those that can be read, the oldest first."""
        return [Variable(name) for name, value in self._evaluator.values.items() if value.interval]

    def pick(self) -> Variable:
        """A variable, most often a recent one, so that steps form chains."""
        variables = self.variables()
        return variables[-1] if self.random.random() < 0.55 else self.random.choice(variables)

    def add_input(self, x: Array) -> Variable:
        name = f"x{len(self._inputs) + 1}"
        self._inputs[name] = x
        self._evaluator.add_input(name, x)
        return Variable(name)

    def new_input(self, dtype: str, shape: Shape) -> Variable:
        random, key = self.random, self.random.getrandbits(32)
        x = whole_numbers(dtype, shape, key)
        if dtype in dt.REAL_FLOAT and x.size > 1 and random.random() < 0.2:
            x = sample(dtype, shape, random.choice(("mixed", "positive")), key)
        if dtype in dt.REAL_FLOAT and x.size > 1 and random.random() < 0.08:
            x = x.patched(
                {random.randrange(x.size): random.choice((math.nan, math.inf, -math.inf))}
            )
        layouts: list[Layout] = ["transposed", "strided", "offset"]
        layout = random.choice(layouts)
        if layout in self.scope.layouts and x.size > 1 and random.random() < 0.2:
            x = x.laid_out(layout)
        return self.add_input(x)

    def beside(self, variable: Variable, shape: Shape | None = None) -> Variable:
        """A second operand: a variable that is there already, or else a new input."""
        x = self.array(variable)
        shape = x.shape if shape is None else shape
        like = [
            v
            for v in self.variables()
            if (y := self.array(v)).dtype == x.dtype and y.shape == shape
        ]
        if like and self.random.random() < (0.7 if len(like) > 1 or variable not in like else 0.2):
            return self.random.choice(like)
        return self.new_input(x.dtype, shape)

    def number(self, dtype: str) -> Any:
        """A Python scalar for this dtype. It is exact in every float, so it is never rounded."""
        random = self.random
        if dtype == "bool":
            return random.random() < 0.5
        if self.dynamic and random.random() < 0.6:
            return self.computed(as_float=dtype in dt.FLOATING)
        if dtype in dt.FLOATING:
            return random.choice((0, 1, -1, 2, 3, 0.5, 0.0, 1.0, -2.0, 10))
        return random.choice((0, 1, 2, 3, 10, *((-1, -3) if dtype in dt.SIGNED else ())))

    def computed(self, *, as_float: bool = False) -> Computed:
        """A positive number that follows from the Python argument, or from a size."""
        sized = [name for name, x in self._inputs.items() if x.ndim]
        name, start = "n", "{}"
        if sized and self.random.random() < 0.35:
            name, start = self.random.choice(sized), "{}.shape[-1]"
        forms = (
            "{}",
            "{} % 4 + 1",
            "{} % 3 + 2",
            "{} // 2 + 1",
            "{} * 2",
            "{} + 1",
            "abs({} - 5) + 1",
        )
        template = self.random.choice(forms).format(start)
        if as_float:
            form = self.random.choice(("float({})", "float({})", "({}) / 2", "{}"))
            template = form.format(template)
        return Computed(
            template if template == start or template[:6] == "float(" else f"({template})", name
        )

    def call(self, function: str, *args: Any, form: Form = "", **keywords: Any) -> Variable:
        """Add a step, and give its result."""
        require(function in self.scope.functions, "the library lacks it")
        require(not (self.scope.compiled and function in DATA_DEPENDENT), "it cannot be compiled")
        step = Step(function, args, keywords, f"v{len(self.steps) + 1}", form)
        if step.writes:
            require(self.scope.mutable or form == "in-place", "arrays are immutable")
            step = step._replace(result=args[0].name)
        evaluator = self._evaluator
        before = dict(evaluator.values), set(evaluator.written), evaluator.level, evaluator.needs
        evaluator.run(step)
        value = evaluator.values[step.result]
        x = value.interval.low if value.interval else None
        usable = x and x.dtype in self.scope.dtypes and 0 < x.size <= _MOST_ELEMENTS
        needs = value.expected.needs if value.expected else ""
        if not usable or evaluator.level == "extra" or needs not in ("", "mutation"):
            evaluator.values, evaluator.written, evaluator.level, evaluator.needs = before
            require(False, "no later step could use it")
        self.steps.append(step)
        return Variable(step.result)

    def create(self, function: str, *args: Any, dtype: str) -> Variable:
        """Add a step that makes an array inside the program."""
        placed: dict[str, Any] = {} if self.scope.on_default_device else {"device": DEVICE}
        return self.call(function, *args, dtype=DType(dtype), **placed)

    def program(self) -> Program:
        """The steps so far. It returns what nothing reads, and at times a value that is read."""
        read = {name for step in self.steps for name in step.variables() if name != step.result}
        made = [v.name for v in self.variables() if any(s.result == v.name for s in self.steps)]
        # An argument that is sure to have changed is judged in any case, so it is seldom returned.
        unread = set(made) - read - (self._inputs.keys() - may_be_rebound(self.steps, self.scope))
        names = [name for name in made if name in unread or self.random.random() < 0.15]
        names = names[-_MOST_RESULTS:] or [self.steps[-1].result]
        return returning(Program(self._inputs, tuple(self.steps), scalars=self._scalars), names)

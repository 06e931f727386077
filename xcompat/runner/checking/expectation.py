"""What a function should give, and how far a correct library may be from that.

The answer is NumPy's in double precision. The function is then run again with errors such as a
correct library makes: its inputs are rounded another way, and so is the result of each inexact
call. How far those runs stray is the function's own sensitivity.
"""

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from xcompat.adapters.base import Adapter
from xcompat.adapters.compilers import Function
from xcompat.errors import XcompatError
from xcompat.inputs.arrays import Array, array
from xcompat.inputs.floats import Values
from xcompat.runner.checking.arguments import Arguments, least_precise
from xcompat.runner.checking.calling import Caller, Observed, Output, flattened
from xcompat.runner.checking.examples import Mark
from xcompat.runner.checking.interception import Interception
from xcompat.runner.checking.watch import Stage, Watch
from xcompat.standard.dtypes import COMPLEX, FLOATING, FORMATS, HALF, REAL_FLOAT

_WIDE_RUNS, _OWN_RUNS, _REPEATS = 12, 6, 3
#: After this many calls a run is left in peace, so that an iteration can converge.
_MOST_JITTERED = 2000
#: The functions that a correct library may round in another way than NumPy.
_INEXACT = frozenset(
    """acos acosh asin asinh atan atan2 atanh cos cosh exp expm1 hypot log log10 log1p log2
    logaddexp pow sin sinh tan tanh linspace cumulative_prod cumulative_sum matmul mean prod std sum
    tensordot var vecdot""".split()
)
_DOUBLE = dict.fromkeys(REAL_FLOAT, "float64") | dict.fromkeys(COMPLEX, "complex128")
_EXTENDED = dict.fromkeys(REAL_FLOAT, "longdouble") | dict.fromkeys(COMPLEX, "clongdouble")


class Expected(NamedTuple):
    """One part of the result.

    ``spread`` is how far each element was seen to stray, and ``unstable`` marks those that were
    seen both finite and not. Values that are ``random`` mean nothing, and with ``any_shape``, the
    shape depends on rounding. ``precision`` is the dtype whose rounding errors it has.
    """

    output: Output
    dtypes: tuple[str, ...] = ()
    spread: Values | None = None
    unstable: Values | None = None
    precision: str = "float64"
    random: bool = False
    any_shape: bool = False


class Expectation(NamedTuple):
    """With ``any_parts``, the number of parts depends on rounding. The rest is about the inputs:
    whether any is floating-point, and the largest value and size.
    """

    parts: dict[str, Expected]
    any_parts: bool
    has_floats: bool
    scale: float
    size: int


def largest(values: Values) -> float:
    sizes = np.abs(values.astype(np.complex128))
    return float(sizes.max(initial=0, where=np.isfinite(sizes)))


def _noise_by_value(values: Values, seed: int) -> Values:
    """Numbers from -1 to 1. Equal values get equal noise, which keeps ties and symmetry."""
    bits = np.ascontiguousarray(values.real + np.abs(values.imag), np.float64).view(np.uint64)
    factor = np.random.default_rng(seed).integers(2**63, dtype=np.uint64) * np.uint64(2) + 1
    mixed = (bits ^ (bits >> np.uint64(32))) * factor
    return np.reshape(mixed / 2.0**63 - 1, values.shape)


def _perturbed(arguments: Arguments, eps: float, seed: int) -> Arguments:
    def change(x: Any) -> Any:
        if not isinstance(x, Array) or x.dtype not in FLOATING:
            return x
        moved = x.wide * (1 + 1.5 * eps * _noise_by_value(x.wide, seed))
        return array(np.where(np.isfinite(moved), moved, x.wide), x.dtype).laid_out(x.layout)

    return arguments.map(change)


class _Jitter:
    """A hook that adds a rounding error to the result of each inexact call."""

    def __init__(self, eps: float, seed: int) -> None:
        self._eps, self._calls, self._random = eps, 0, np.random.default_rng(seed)

    def _moved(self, x: Any, *, normwise: bool) -> Any:
        if type(x) is not np.ndarray and not isinstance(x, np.inexact):
            return x
        if x.dtype.kind not in "fc":
            return x
        own_eps = FORMATS[x.dtype.name].eps if x.dtype.name in FORMATS else 0.0
        noise = self._random.uniform(-1.5, 1.5, x.shape) * max(self._eps, own_eps)
        with np.errstate(all="ignore"):
            moved = (x + noise * (largest(np.asarray(x)) if normwise else x)).astype(x.dtype)
        return np.where(np.isfinite(moved), moved, x) if type(x) is np.ndarray else moved

    def __call__(
        self, name: str, function: Function, args: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        result = function(*args, **keywords)
        # The error of a decomposition or a transform is relative to its largest element.
        normwise = name.startswith(("linalg.", "fft."))
        if not (normwise or name in _INEXACT) or "out" in keywords or self._calls > _MOST_JITTERED:
            return result
        self._calls += 1
        if isinstance(result, tuple) and hasattr(result, "_make"):
            return result._make(self._moved(x, normwise=normwise) for x in result)
        return self._moved(result, normwise=normwise)


class _Sample(NamedTuple):
    """A run with rounding errors, which count ``weight`` times. A ``wide`` one cannot overflow."""

    outputs: dict[str, Output]
    wide: bool
    weight: float = 1


def _same_shape(a: Output | None, b: Output) -> bool:
    return bool(a and a.array and b.array and a.array.shape == b.array.shape)


def _numbers(output: Output) -> Values:
    assert output.array is not None
    return output.array.values.astype(np.complex128)


def _differ(a: Output | None, b: Output) -> bool:
    if b.array is None or a is None:
        return a is None or a.text != b.text
    if not _same_shape(a, b):
        return True
    inexact = b.array.values.dtype.kind in "fc"
    return not np.allclose(_numbers(a), _numbers(b), 1e-4 if inexact else 0, 0, equal_nan=True)


class Oracle:
    """Runs one example on NumPy. Making it raises what the function raises in double precision."""

    def __init__(self, numpy: Adapter, mark: Mark, arguments: Arguments, watch: Watch) -> None:
        self._numpy, self._mark, self._arguments = numpy, mark, arguments
        self._watch, self._stage = watch, Stage.ANSWER
        self._precision = arguments.precision
        self._double = arguments.retyped(_DOUBLE)
        # NumPy has no bfloat16, and not every function has float16.
        self._own = self._try(arguments) if "bfloat16" not in arguments.dtypes else None
        self._single = None
        if self._precision in HALF:
            self._single = self._try(arguments.retyped(dict.fromkeys(HALF, "float32")))
        try:
            self._answer = self._run(self._double).outputs
        except Exception:
            if self._own is None:
                raise
            self._answer, self._double = self._own, arguments  # It insists on its own dtype.

    def _run(self, arguments: Arguments, within: Any = None) -> Observed:
        self._watch.begin(self._stage)
        return Caller(self._numpy, self._mark, arguments).call(within=within)

    def _try(self, arguments: Arguments, within: Any = None) -> dict[str, Output] | None:
        with contextlib.suppress(Exception):
            return self._run(arguments, within).outputs
        return None

    def _disturbed(self, arguments: Arguments, eps: float, seed: int) -> dict[str, Output] | None:
        """A function may refuse perturbed input, such as labels that are not whole numbers."""
        for inputs in (_perturbed(arguments, eps, seed), arguments):
            if outputs := self._try(inputs, Interception(self._numpy, _Jitter(eps, seed))):
                return outputs
        return None

    def _samples(self) -> Iterator[_Sample]:
        eps = FORMATS[self._precision].eps
        for seed in range(_WIDE_RUNS):
            yield _Sample(self._disturbed(self._double, eps, seed) or {}, wide=True)
        extended = self._arguments.retyped(_EXTENDED)
        yield _Sample(self._try(extended) or {}, wide=False)
        # float16 shows what cancels in bfloat16, which has three bits less.
        own = self._arguments.retyped({"bfloat16": "float16"})
        weight = eps / FORMATS[own.precision].eps
        # A run that overflows is wrong, and is no measure of what is right.
        with np.errstate(over="raise"):
            yield _Sample(self._try(own) or {}, False, weight)
            for seed in range(_OWN_RUNS):
                yield _Sample(self._disturbed(own, eps / weight, seed) or {}, False, weight)

    def _dtypes(self, path: str) -> tuple[str, ...]:
        """What NumPy gives in the example's own dtype; for a 16-bit float, in float32 as well."""

        def dtype_in(outputs: dict[str, Output] | None) -> list[str]:
            found = (outputs or {}).get(path)
            return [found.array.dtype] if found and found.array and found.kind == "array" else []

        single = dtype_in(self._single)
        halved = [self._precision] if single == ["float32"] else []
        return tuple(dict.fromkeys([*dtype_in(self._own), *halved, *single]))

    def _part(
        self, path: str, samples: list[_Sample], repeats: list[dict[str, Output]]
    ) -> Expected:
        output = self._answer[path]
        random = any(_differ(repeat.get(path), output) for repeat in repeats)
        if output.array is None:
            return Expected(
                output, random=any(_differ(s.outputs.get(path), output) for s in samples)
            )
        want = _numbers(output)
        spread, unstable = np.zeros(want.shape), np.zeros(want.shape, bool)
        alike = [sample for sample in samples if _same_shape(sample.outputs.get(path), output)]
        for sample in alike:
            got = _numbers(sample.outputs[path])
            distance = np.abs(got - want) * sample.weight
            spread = np.fmax(spread, np.where(np.isfinite(distance), distance, 0))
            if sample.wide:
                unstable = unstable | (np.isfinite(got) != np.isfinite(want))
        dtypes = self._dtypes(path)
        return Expected(
            output=output,
            dtypes=dtypes,
            spread=spread,
            unstable=unstable,
            precision=least_precise([self._precision, *dtypes]),
            random=random,
            any_shape=len(alike) < len(samples),
        )

    def _with_authors_value(self, parts: dict[str, Expected]) -> dict[str, Expected]:
        values = dict(flattened(self._mark.example.value, "result", self._numpy.is_array, parts))
        for path, value in values.items():
            if path not in parts:
                raise XcompatError(f"the expected value has a {path}, and NumPy's result has none")
            part = parts[path]
            if part.output.array is None:
                output = part.output._replace(text=repr(value))
            else:
                value, shape = np.asarray(value), part.output.array.shape
                if value.dtype.kind not in "biufc" or value.shape not in (shape, ()):
                    raise XcompatError(f"the expected {path} has to be numbers of shape {shape}")
                filled = Array(np.array(np.broadcast_to(value, shape)), value.dtype.name)
                output = part.output._replace(array=filled)
            parts[path] = part._replace(output=output, random=False)
        return parts

    def expectation(self) -> Expectation:
        repeats = [self._run(self._double).outputs for _ in range(_REPEATS)]
        samples = [_Sample(outputs, wide=True) for outputs in repeats]
        self._stage = Stage.SENSITIVITY
        if not self._watch.ended_by(self._stage):
            samples += [sample for sample in self._samples() if sample.outputs]
        parts = {path: self._part(path, samples, repeats) for path in self._answer}
        if not any(part.output.array or part.output.text for part in parts.values()):
            raise XcompatError("its result holds no array, number or text to compare")
        inputs = self._arguments.arrays
        return Expectation(
            parts=parts if self._mark.example.value is None else self._with_authors_value(parts),
            any_parts=any(sample.outputs.keys() != parts.keys() for sample in samples),
            has_floats=self._arguments.leading_dtype in FLOATING,
            scale=max((largest(x.values) for x in inputs), default=1.0),
            size=max((x.size for x in inputs), default=1),
        )

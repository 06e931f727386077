"""The elementwise functions of one or two operands, and the operators that stand for them.

A function's inputs and claims are built once, as trials, and then written in each of its forms:
function, operator, reflected and in place.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from xcompat.authoring import Array, Call, Calls, Context, Shape, case, exactly, raises, returns
from xcompat.authoring.calls import literal
from xcompat.inputs import operands as pools
from xcompat.inputs.floats import Values
from xcompat.inputs.samples import LONG, MEDIUM
from xcompat.judge.claims import ACCURACY, OWN, Returns, Rule
from xcompat.judge.elementwise import SPECIAL, expected_of, expected_of_all, promoted
from xcompat.reference import integers, positions, real
from xcompat.standard import dtypes as dt
from xcompat.standard.names import OPERATORS

UNARY = {
    "acos acosh asin asinh atan atanh cos cosh exp expm1 log log10 log1p log2": dt.FLOATING,
    "reciprocal sin sinh sqrt tan tanh": dt.FLOATING,
    "abs isfinite isinf isnan negative positive round sign square conj real": dt.NUMERIC,
    "ceil floor trunc": dt.REAL,
    "bitwise_invert": dt.BOOL + dt.INTEGER,
    "imag": dt.COMPLEX,
    "logical_not": dt.BOOL,
    "signbit": dt.REAL_FLOAT,
}
BINARY = {
    "add multiply pow subtract": dt.NUMERIC,
    "divide": dt.FLOATING,
    "equal not_equal": dt.ALL,
    "floor_divide greater greater_equal less less_equal maximum minimum remainder": dt.REAL,
    "atan2 copysign hypot logaddexp nextafter": dt.REAL_FLOAT,
    "bitwise_and bitwise_or bitwise_xor": dt.BOOL + dt.INTEGER,
    "bitwise_left_shift bitwise_right_shift": dt.INTEGER,
    "logical_and logical_or logical_xor": dt.BOOL,
}
ARITY = {name: n for n, table in ((1, UNARY), (2, BINARY)) for k in table for name in k.split()}
DTYPES = {name: dtypes for names, dtypes in (UNARY | BINARY).items() for name in names.split()}
FUNCTION_OF = {method: name for name, (method, _) in OPERATORS.items()}

#: Pairs that are also tried with the wider operand 0-d: a library may take that for a scalar.
WIDER_AT_RANK_0 = {
    ("int8", "int16"), ("int32", "int64"), ("uint8", "uint32"), ("uint8", "int8"),
    ("float32", "float64"), ("complex64", "complex128"), ("float32", "complex128"),
}  # fmt: skip
#: Besides the leading dtype, one of each other kind or width meets 0-d input.
AT_RANK_0 = ("bool", "int64", "uint8", "float64", "complex128")


class Trial(NamedTuple):
    """Operands, which are arrays or Python scalars, and the claims about the result."""

    topic: str
    operands: tuple[Any, ...]
    expected: Returns


class Pool(NamedTuple):
    """Flat operands and their claims, from which trials of any shape are picked."""

    operands: tuple[Array, ...]
    expected: Returns
    #: Where each element stood before any was left out.
    origins: Values

    @property
    def size(self) -> int:
        return self.operands[0].values.size

    def whole(self, topic: str) -> Trial:
        """Every element, in a vector long enough for any vector body, and with a tail."""
        at = np.arange(LONG if self.size <= LONG else self.size | 63) % self.size
        claims = self.expected.map(lambda rule: replace(rule.pick(at), unit=rule.unit), at.shape)
        return Trial(topic, tuple(x.pick(at) for x in self.operands), claims)

    def claims(self, at: Values) -> Returns:
        """The claims about some elements. Their special cases count for the call's own topic."""
        kept = (r for r in self.expected.rules if r.grade in (OWN, SPECIAL) or is_accuracy(r))
        dtype = self.expected.outputs[0].dtypes[0]
        return returns(dtype, at.shape, *(own(rule.pick(at)) for rule in kept))

    def pick(self, topic: str, at: Any) -> Trial:
        at = np.asarray(np.asarray(at) % self.size)
        return Trial(topic, tuple(x.pick(at) for x in self.operands), self.claims(at))

    def spread(self, topic: str, shape: Shape) -> Trial:
        """Special values at every other place, and ordinary ones from all over between them."""
        at = np.arange(math.prod(shape))
        return self.pick(topic, np.where(at % 2, at * 379 + 1, at // 2).reshape(shape))


def is_accuracy(rule: Rule) -> bool:
    return rule.grade.section == ACCURACY.section


def own(rule: Rule) -> Rule:
    rule.grade = OWN if rule.grade == SPECIAL else rule.grade
    return rule


def pool(name: str, operands: tuple[Array, ...], *, overflowing: bool = False) -> Pool:
    """Of integers, keep those whose result the standard defines, or else those that overflow."""
    dtype = promoted(operands)
    if dtype not in dt.INTEGER:
        return Pool(operands, expected_of(name, operands), np.arange(operands[0].values.size))
    at = np.flatnonzero(integers.defined(name, dtype, *(x.values for x in operands)))
    exact = integers.evaluate(name, dtype, *(x.values[at] for x in operands))
    keep = exact.fits != overflowing
    expected = exactly(exact.values[keep], "bool" if name in real.PREDICATES else dtype)
    return Pool(tuple(x.pick(at[keep]) for x in operands), expected, at[keep])


def laid_out(trial: Trial, *layouts: Any) -> Trial:
    operands = zip(trial.operands, layouts, strict=False)
    return trial._replace(operands=tuple(x.laid_out(layout) for x, layout in operands))


def layouts(t: Context, values: Pool) -> Iterator[Trial]:
    yield laid_out(values.pick("layouts", np.arange(values.size)), "strided", "strided")
    if t.leads:
        yield laid_out(values.spread("layouts", (MEDIUM,)), "reversed", "reversed")
    grid = np.arange(3 * MEDIUM).reshape(3, MEDIUM) * 7
    for layout in t.share(("transposed", "offset", "reversed", "broadcast")):
        at = grid[[0, 0, 0]] if layout == "broadcast" else grid
        yield laid_out(values.pick("layouts", at), layout, "contiguous")


def broadcast(t: Context, name: str, shapes: tuple[Shape, Shape]) -> Trial:
    sides = [t.sample(shape, "positive", other=i) for i, shape in enumerate(shapes)]
    if t.dtype in dt.INTEGER:  # Small enough for any operation, and unsigned differences too.
        left, right = (side.values % 3 for side in sides)
        sides = [t.array(left + 3), t.array(right + 1)]
    shape = positions.broadcast_shapes(*shapes)
    flat = tuple(x.pick(positions.broadcast(x.shape, shape).ravel()) for x in sides)
    at = np.arange(math.prod(shape)).reshape(shape)
    return pool(name, flat).pick("broadcasting", at)._replace(operands=(*sides,))


@lru_cache(maxsize=32)
def value_trials(t: Context) -> list[Trial]:
    name, density = t.function, 4 if t.deep else 1
    source = pools.unary_pool if ARITY[name] == 1 else pools.binary_pool
    operands = source(t.dtype, t.key, density)
    values = pool(name, operands)
    if t.dtype in dt.HALF and ARITY[name] == 1:
        x = pools.every_value(t.dtype)
        trials = [Trial("values", (x,), expected_of_all(name, x))]
    else:
        # Backwards, the special values fall into the tail of the vector.
        trials = [values.whole("values"), values.pick("tail", np.arange(LONG)[::-1])]
    if t.dtype in dt.INTEGER and (wrapping := pool(name, operands, overflowing=True)).size:
        trials.append(wrapping.whole("wraparound"))
    if t.dtype in ("int32", "float32", "float64"):
        # A library may take another path when nothing in an array is special.
        plain = np.all([(x.values >= 0.25) & (x.values <= 16) for x in values.operands], axis=0)
        trials += (
            [values.pick("ordinary", np.resize(np.flatnonzero(plain), LONG))] if plain.any() else []
        )
    trials += layouts(t, values)
    shapes: list[Shape] = [(), (0,), (2, 0, 3), (2, 1, 3, 1, 2, 2)]
    for shape in shapes if t.leads or t.deep else shapes[: t.dtype in AT_RANK_0]:
        if shape:
            trials.append(values.spread("high-rank" if len(shape) > 4 else "empty", shape))
        else:
            trials += [values.pick("rank-0", at) for at in (0, 1, 2, values.size // 2)]
    if ARITY[name] == 2:
        pairs: list[tuple[Shape, Shape]] = [((3, 1), (2, 1, 4)), ((3, 4), (4,)), ((), (5,))]
        trials += [broadcast(t, name, pair) for pair in pairs if t.leads or t.deep]
    return trials


def scalars(t: Context) -> tuple[list[Any], list[Any]]:
    """The Python scalars for the right side, and for the left."""
    if t.dtype == "bool":
        return [True, False], [True, False]
    if t.dtype in dt.INTEGER:
        low, high = dt.limits(t.dtype)
        common = (
            [0, 1, 2, *[-1, low] * bool(low), high]
            if t.dtype in ("int32", "int64") or t.deep
            else []
        )
        last_bit = [dt.bits(t.dtype) - 2] if "shift" in t.function else []
        return (common or [2, high]) + last_bit, common or [low or high]
    if t.dtype in dt.HALF:
        return [0.5, 0], [2]
    if t.dtype in dt.COMPLEX:
        return [2, 0.5, 1.5 - 2j], [1.5 - 2j, -1]
    spec = dt.FORMATS[t.dtype]
    both = [0, 1, -1, 0.5, 2, 0.1, -0.0, math.inf, math.nan, spec.max]
    return [*both, 3, -0.5, spec.tiny, -spec.max], [*both, 3.0]


def scalar_topic(side: int, number: Any) -> str:
    """Libraries have shortcuts for particular scalars; a fault in one must not hide the others."""
    kind = ""
    if isinstance(number, float):
        kind = "-fraction" if 0.01 < abs(number) < 1 else "" if number == 3 else "-special"
    return f"scalar{kind}" if side else f"scalar{kind}-left"


def beside_scalars(t: Context, dtype: str, given: list[tuple[int, Any]]) -> list[Trial]:
    """A vector with each scalar of ``dtype`` on its side. Complex arithmetic gets finite values."""
    x = t.sample((MEDIUM,))
    if dtype not in dt.COMPLEX:
        x = t.array(np.concatenate([pools.specials(dtype).values, x.values])[:MEDIUM])
    vectors = x.pick(np.arange(MEDIUM * len(given)) % MEDIUM).values
    numbers = t.array([number for _, number in given], dtype).values.repeat(MEDIUM)
    on_right = np.repeat([side == 1 for side, _ in given], MEDIUM)
    sides = np.where(on_right, vectors, numbers), np.where(on_right, numbers, vectors)
    found = pool(t.function, (Array(sides[0], dtype), Array(sides[1], dtype)))
    trials = []
    for i, (side, number) in enumerate(given):
        if (kept := np.flatnonzero(found.origins // MEDIUM == i)).size:
            at = kept[np.arange(MEDIUM) % kept.size]
            vector = x.pick(found.origins[at] % MEDIUM)
            operands = (vector, number) if side else (number, vector)
            trials.append(Trial(scalar_topic(side, number), operands, found.claims(at)))
    return trials


@lru_cache(maxsize=32)
def scalar_trials(t: Context) -> list[Trial]:
    given = [(side, n) for side, numbers in zip((1, 0), scalars(t), strict=True) for n in numbers]
    trials = beside_scalars(t, t.dtype, given)
    takes_complex = dt.COMPLEX[0] in DTYPES[t.function]
    if t.dtype in ("float32", "float64") and takes_complex and t.version >= "2024.12":
        trials += beside_scalars(t, dt.complex_of(t.dtype), [(1, 1.5 - 2j), (0, 1.5 - 2j)])
    return trials


@lru_cache(maxsize=128)
def promotion_trials(t: Context) -> list[Trial]:
    operands = pools.promotion_pool(*t.dtypes)
    found = pool(t.function, operands)
    trials = [found.pick("promotion", np.arange(MEDIUM + 14))]
    for side in (1, 0):
        if t.dtypes[:: 2 * side - 1] in WIDER_AT_RANK_0:
            wide = found.operands[side].values
            at = np.flatnonzero(wide == (wide.max() if t.dtype in dt.INTEGER else wide[0]))
            trial = found.pick("promotion-rank-0", at[np.arange(5) % at.size])
            shrunk = [x.pick(0) if i == side else x for i, x in enumerate(trial.operands)]
            trials.append(trial._replace(operands=tuple(shrunk)))
    return trials


def written(t: Context, trial: Trial, form: str = "") -> Call:
    """The trial as a call of the function, or of its operator in the given form."""
    topic, operands, expected = trial
    if t.function not in FUNCTION_OF:
        call = t.call(topic, *operands)
    else:
        symbol = OPERATORS[FUNCTION_OF[t.function]][1]
        inputs: dict[str, Array] = {}
        a, b = (*(literal(x, inputs) for x in operands), "")[:2]
        a = f"({a})" if a[0] == "-" else a
        source = {
            "": f"{a} {symbol} {b}" if b else f"abs({a})" if symbol == "abs" else symbol + a,
            "in-place": f"{a} {symbol}= {b}\n{a}",
            "reflected": f"{b}.__r{t.function[2:]}({a})",
        }[form]
        topic = topic if not form else form if topic == "values" else f"{form}-{topic}"
        call = Call(topic, source, inputs)
    promotes = "promotion" in topic or "scalar" in topic
    return call.expect(
        expected,
        level="extra" if "wraparound" in topic else "must",
        section="type_promotion" if promotes else "broadcasting" * ("broadcasting" in topic),
        mutates="x1" if form == "in-place" else "",
        pointwise=True,
    )


def has_assignment_form(t: Context) -> bool:
    name = FUNCTION_OF.get(t.function)
    return name is not None and ARITY[name] == 2 and name not in real.COMPARISONS


def forms(t: Context, trials: list[Trial]) -> Calls:
    """Each trial in every form that the standard defines for it."""
    arithmetic, seen = has_assignment_form(t), set[str]()
    for trial in trials:
        yield written(t, trial)
        left, output = trial.operands[0], trial.expected.outputs[0]
        keeps = isinstance(left, Array) and (output.dtypes, output.shape) == (
            (left.dtype,),
            left.shape,
        )
        if (
            arithmetic
            and keeps
            and trial.topic not in (*seen, "tail", "ordinary", "wraparound", "high-rank")
        ):
            seen.add(trial.topic)
            if trial.topic == "values":
                rules = tuple(own(replace(rule, unit=None)) for rule in trial.expected.rules)
                trial = trial._replace(expected=Returns(trial.expected.outputs, rules))
                yield written(t, trial, "reflected")
            yield written(t, trial, "in-place")


def of_function(t: Context) -> Context:
    """An operator shares its function's trials."""
    return replace(t, function=FUNCTION_OF.get(t.function, t.function))


def values(t: Context) -> Calls:
    name = of_function(t).function
    if name in ("conj", "real") and t.dtype not in dt.COMPLEX and t.version < "2024.12":
        return
    yield from forms(t, value_trials(of_function(t)))
    if ARITY[name] == 2 and t.leads:
        trial = Trial("broadcast-error", (t.sample((2, 3)), t.sample((2,))), exactly(0, t.dtype))
        yield written(t, trial).expect(raises(), section="broadcasting")
        if has_assignment_form(t):
            # A library that cannot mutate may fall back on the plain operator, which broadcasts.
            grown = trial._replace(operands=(t.array([1]), t.array([[1], [1]])))
            yield written(t, grown, "in-place").expect(raises(), level="should", needs="mutation")


def with_scalars(t: Context) -> Calls:
    return forms(t, scalar_trials(of_function(t)))


def promotion(t: Context) -> Calls:
    return forms(t, promotion_trials(of_function(t)))


for name, dtypes in DTYPES.items():
    for function in (name, *OPERATORS.get(name, ())[:1]):
        case(function, dtypes)(values)
        if ARITY[name] == 2:
            case(function, dtypes, since="2024.12" if function == name else "2022.12")(with_scalars)
            case(function, dt.pairs(dtypes) if name != "nextafter" else ())(promotion)

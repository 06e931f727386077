"""Dense sweeps of an elementwise function's values, in every form in which it can be written.

The reference is computed once for a pool of operands. Calls of any shape are then picked from the
pool, as trials, and written as the function, its operator, and the reflected and in-place forms.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from xcompat.authoring.calls import Call
from xcompat.authoring.context import Context, program_of
from xcompat.authoring.registry import Calls, case
from xcompat.inputs import operands as pools
from xcompat.inputs.arrays import Array, Layout, Shape
from xcompat.inputs.floats import Values
from xcompat.inputs.samples import HIGH_RANK, LONG, MEDIUM
from xcompat.judge.claims import ACCURACY, OWN, Returns, Rule, exactly, raises, returns
from xcompat.operations import OPERATIONS
from xcompat.operations.common import promoted, stretched
from xcompat.operations.elementwise import ARITY, FORMULAS, FUNCTION_OF, has_assignment_form
from xcompat.operations.elementwise_rules import SPECIAL, expected_of, expected_of_all
from xcompat.program.model import Form
from xcompat.reference import integers, positions, real
from xcompat.standard import dtypes as dt
from xcompat.standard.names import MIRRORED, SECTION

#: Pairs that are also tried with the wider operand 0-d: a library may take that for a scalar.
_WIDER_AT_RANK_0 = {
    ("int8", "int16"), ("int32", "int64"), ("uint8", "uint32"), ("uint8", "int8"),
    ("float32", "float64"), ("complex64", "complex128"), ("float32", "complex128"),
}  # fmt: skip
#: Besides the leading dtype, one of each other kind or width meets 0-d input.
_AT_RANK_0 = ("bool", "int64", "uint8", "float64", "complex128")
#: The topics that add nothing when they are written in place.
_PLAIN_FORM_ONLY = ("tail", "ordinary", "wraparound", "high-rank")
#: The topics that are not worth a compilation for each call.
_COSTLY = ("more-scalars", "one-element")
#: Powers of two invite a shift or a mask, and 0.7 rounds down in float32, where 0.1 rounds up.
_MORE_SCALARS: dict[str, list[Any]] = {
    "int16": [8, -4], "int64": [8, -4], "uint32": [8], "float32": [0.7],
}  # fmt: skip
_LEFT, _RIGHT = 0, 1


class Trial(NamedTuple):
    """Operands, which are arrays or Python scalars, and the claims about the result."""

    topic: str
    operands: tuple[Any, ...]
    expected: Returns
    section: str = ""
    form: Form = ""


def _as_own(claim: Rule) -> Rule:
    return claim._replace(grade=OWN) if claim.grade == SPECIAL else claim


class Pool(NamedTuple):
    """Flat operands and their claims, from which trials of any shape are picked."""

    operands: tuple[Array, ...]
    expected: Returns
    #: Where each element stood before any was left out.
    origins: Values

    @property
    def size(self) -> int:
        return self.operands[0].size

    def whole(self, topic: str) -> Trial:
        """Every element, in a vector long enough for any vector body, and with a tail."""
        at = np.arange(LONG if self.size <= LONG else self.size | 63) % self.size
        claims = self.expected.map(lambda rule: rule.pick(at)._replace(unit=rule.unit), at.shape)
        return Trial(topic, tuple(x.pick(at) for x in self.operands), claims)

    def claims(self, at: Values) -> Returns:
        """The claims about some elements. Their special cases count for the call's own topic."""
        kept = (
            _as_own(rule.pick(at))
            for rule in self.expected.rules
            if rule.grade in (OWN, SPECIAL) or rule.grade.section == ACCURACY.section
        )
        return returns(self.expected.outputs[0].dtypes[0], at.shape, *kept)

    def pick(self, topic: str, at: Any) -> Trial:
        at = np.asarray(np.asarray(at) % self.size)
        return Trial(topic, tuple(x.pick(at) for x in self.operands), self.claims(at))

    def spread(self, topic: str, shape: Shape) -> Trial:
        """Special values at every other place, and ordinary ones from all over between them."""
        at = np.arange(math.prod(shape))
        return self.pick(topic, np.where(at % 2, at * 379 + 1, at // 2).reshape(shape))


def _pool(name: str, operands: tuple[Array, ...], *, overflowing: bool = False) -> Pool:
    """Of integers, keep those whose result the standard defines, or else those that overflow."""
    dtype = promoted(*(x.dtype for x in operands))
    if dtype not in dt.INTEGER:
        expected = expected_of(name, operands, FORMULAS.get(name))
        return Pool(operands, expected, np.arange(operands[0].size))
    at = np.flatnonzero(integers.defined(name, dtype, *(x.values for x in operands)))
    exact = integers.evaluate(name, dtype, *(x.values[at] for x in operands))
    keep = exact.fits != overflowing
    expected = exactly(exact.values[keep], "bool" if name in real.PREDICATES else dtype)
    return Pool(tuple(x.pick(at[keep]) for x in operands), expected, at[keep])


def _laid_out(trial: Trial, *layouts: Layout) -> Trial:
    operands = zip(trial.operands, layouts, strict=False)
    return trial._replace(operands=tuple(x.laid_out(layout) for x, layout in operands))


def _layouts(t: Context, pool: Pool) -> Iterator[Trial]:
    yield _laid_out(pool.pick("layouts", np.arange(pool.size)), "strided", "strided")
    if t.leads:
        yield _laid_out(pool.spread("layouts", (MEDIUM,)), "reversed", "reversed")
    grid = np.arange(3 * MEDIUM).reshape(3, MEDIUM) * 7
    layouts: tuple[Layout, ...] = ("transposed", "offset", "reversed", "broadcast")
    for layout in t.share(layouts):
        at = grid[[0, 0, 0]] if layout == "broadcast" else grid
        yield _laid_out(pool.pick("layouts", at), layout, "contiguous")


def _shapes(t: Context, pool: Pool) -> Iterator[Trial]:
    if t.leads or t.deep or t.dtype in _AT_RANK_0:
        yield from (pool.pick("rank-0", at) for at in (0, 1, 2, pool.size // 2))
    if t.leads or t.deep:
        yield from (pool.spread("empty", shape) for shape in ((0,), (2, 0, 3)))
        yield pool.spread("high-rank", HIGH_RANK)


def _broadcast(t: Context, shapes: tuple[Shape, Shape]) -> Trial:
    left, right = (t.sample(shape, "positive", other=i) for i, shape in enumerate(shapes))
    if t.dtype in dt.INTEGER:  # Small enough for any operation, and unsigned differences too.
        left, right = t.array(left.values % 3 + 3), t.array(right.values % 3 + 1)
    shape = positions.broadcast_shapes(*shapes)
    at = np.arange(math.prod(shape))
    flat = tuple(stretched(x, shape).pick(at) for x in (left, right))
    claims = _pool(t.function, flat).claims(at.reshape(shape))
    return Trial("broadcasting", (left, right), claims, "broadcasting")


@lru_cache(maxsize=32)
def _value_trials(t: Context) -> list[Trial]:
    name, is_unary = t.function, ARITY[t.function] == 1
    source = pools.unary_pool if is_unary else pools.binary_pool
    operands = source(t.dtype, t.key, 4 if t.deep else 1)
    pool = _pool(name, operands)
    if t.dtype in dt.HALF and is_unary:
        x = pools.every_value(t.dtype)
        trials = [Trial("values", (x,), expected_of_all(name, x, FORMULAS.get(name)))]
    else:
        # Backwards, the special values fall into the tail of the vector.
        trials = [pool.whole("values"), pool.pick("tail", np.arange(LONG)[::-1])]
    if t.dtype in dt.INTEGER and (wrapping := _pool(name, operands, overflowing=True)).size:
        trials.append(wrapping.whole("wraparound"))
    if t.dtype in ("int32", "float32", "float64"):
        # A library may take another path when nothing in an array is special.
        plain = np.all([(x.values >= 0.25) & (x.values <= 16) for x in pool.operands], axis=0)
        if plain.any():
            trials.append(pool.pick("ordinary", np.resize(np.flatnonzero(plain), LONG)))
    trials += [*_layouts(t, pool), *_shapes(t, pool)]
    if not is_unary and (t.leads or t.deep):
        pairs: list[tuple[Shape, Shape]] = [((3, 1), (2, 1, 4)), ((3, 4), (4,)), ((), (5,))]
        trials += [_broadcast(t, pair) for pair in pairs]
    return trials


@lru_cache(maxsize=32)
def _same_array_trial(t: Context) -> Trial | None:
    """One array as both operands, where ``x - x`` or ``x == x`` invites a wrong shortcut."""
    x = t.array(np.concatenate([pools.specials(t.dtype).values, t.sample((9,), "small").values]))
    pool = _pool(t.function, (x, x))
    if not pool.size:
        return None
    trial = pool.pick("same-array", np.arange(LONG))
    return trial._replace(operands=(trial.operands[0], trial.operands[0].again()))


def _integer_scalars(t: Context) -> tuple[list[Any], list[Any]]:
    low, high = dt.limits(t.dtype)
    left, right = [low or high], [2, high]
    if t.dtype in ("int32", "int64") or t.deep:
        left = right = [0, 1, 2, -1, low, high] if low else [0, 1, 2, high]
    if "shift" in t.function:
        right = [*right, dt.bits(t.dtype) - 2]
    return left, right


def _scalars(t: Context) -> tuple[list[Any], list[Any]]:
    """The Python scalars for the left side, and for the right."""
    if t.dtype == "bool":
        return [True, False], [True, False]
    if t.dtype in dt.INTEGER:
        return _integer_scalars(t)
    if t.dtype in dt.HALF:
        return [2], [0.5, 0]
    if t.dtype in dt.COMPLEX:
        return [1.5 - 2j, -1], [2, 0.5, 1.5 - 2j]
    spec = dt.FORMATS[t.dtype]
    both = [0, 1, -1, 0.5, 2, 0.1, -0.0, math.inf, math.nan, spec.max]
    return [*both, 3.0], [*both, 3, -0.5, spec.tiny, -spec.max]


def _scalar_topic(side: int, number: Any) -> str:
    """Libraries have shortcuts for particular scalars; a fault in one must not hide the others."""
    topic = "scalar"
    if isinstance(number, float) and 0.01 < abs(number) < 1:
        topic = "scalar-fraction"
    elif isinstance(number, float) and number != 3:
        topic = "scalar-special"
    return f"{topic}-left" if side == _LEFT else topic


def _beside_scalars(
    t: Context, x: Array, dtype: str, given: list[tuple[int, Any]], *, mirrored: bool
) -> Iterator[Trial]:
    """The vector with each scalar of ``dtype`` on its side.

    Python hands ``2 <= x`` to ``x.__ge__``, so in a ``mirrored`` trial the vector stays first.
    """
    vectors = x.pick(np.arange(MEDIUM * len(given)) % MEDIUM).values
    numbers = t.array([number for _, number in given], dtype).values.repeat(MEDIUM)
    on_right = np.repeat([mirrored or side == _RIGHT for side, _ in given], MEDIUM)
    left, right = np.where(on_right, vectors, numbers), np.where(on_right, numbers, vectors)
    pool = _pool(t.function, (Array(left, dtype), Array(right, dtype)))
    for i, (side, number) in enumerate(given):
        if (kept := np.flatnonzero(pool.origins // MEDIUM == i)).size:
            at = kept[np.arange(MEDIUM) % kept.size]
            vector = x.pick(pool.origins[at] % MEDIUM)
            operands = (vector, number) if mirrored or side == _RIGHT else (number, vector)
            form: Form = "reflected" if mirrored and side == _LEFT else ""
            topic = _scalar_topic(side, number)
            yield Trial(topic, operands, pool.claims(at), "type_promotion", form)


def _with_array_for_scalar(t: Context, trial: Trial) -> Trial:
    """The scalar as an array of one element, which a library may unwrap again."""
    shape = (1,) if dt.bits(t.dtype) == 64 else ()
    operands = (
        x if isinstance(x, Array) else t.array(np.full(shape, x, object)) for x in trial.operands
    )
    return Trial("one-element", tuple(operands), trial.expected)


@lru_cache(maxsize=32)
def _scalar_trials(t: Context, *, mirrored: bool) -> list[Trial]:
    def beside(dtype: str, left: list[Any], right: list[Any], *held: Any) -> list[Trial]:
        x = t.sample((MEDIUM,))
        if dtype not in dt.COMPLEX:  # Complex arithmetic gets finite values.
            first = t.array([*held, *pools.specials(dtype).values.tolist()])
            x = t.array(np.concatenate([first.values, x.values])[:MEDIUM])
        given = [(_RIGHT, number) for number in right] + [(_LEFT, number) for number in left]
        return list(_beside_scalars(t, x, dtype, given, mirrored=mirrored))

    trials = beside(t.dtype, *_scalars(t))
    if numbers := _MORE_SCALARS.get(t.dtype):
        more = beside(t.dtype, numbers, numbers, *numbers)
        trials += [trial._replace(topic="more-scalars") for trial in more]
    if t.dtype in ("int32", "float32", "float64"):
        trials += [_with_array_for_scalar(t, trial) for trial in trials if not trial.form]
    takes_complex = "complex64" in OPERATIONS[t.function].dtypes
    if t.dtype in ("float32", "float64") and takes_complex and t.version >= "2024.12":
        trials += beside(dt.complex_of(t.dtype), [1.5 - 2j], [1.5 - 2j])
    return trials


@lru_cache(maxsize=128)
def _promotion_trials(t: Context) -> list[Trial]:
    pool = _pool(t.function, pools.promotion_pool(*t.dtypes))
    trials = [pool.pick("promotion", np.arange(MEDIUM + 14))]
    for side, pair in ((_RIGHT, t.dtypes), (_LEFT, t.dtypes[::-1])):
        if pair in _WIDER_AT_RANK_0:
            wide = pool.operands[side].values
            at = np.flatnonzero(wide == (wide.max() if t.dtype in dt.INTEGER else wide[0]))
            trial = pool.pick("promotion-rank-0", at[np.arange(5) % at.size])
            operands = list(trial.operands)
            operands[side] = operands[side].pick(0)
            trials.append(trial._replace(operands=tuple(operands)))
    return [trial._replace(section="type_promotion") for trial in trials]


def _written(t: Context, trial: Trial, form: Form = "") -> Call:
    """The trial as a call of the function, or of its operator in the given form."""
    topic = trial.topic
    if form:
        topic = form if topic == "values" else f"{form}-{topic}"
    program = program_of(t.function, trial.operands, {}, form or trial.form)
    call = Call(topic, program, costly=trial.topic in _COSTLY)
    wraps = trial.topic == "wraparound"
    return call.expect(trial.expected, level="extra" if wraps else "must", section=trial.section)


def _fits_in_place(trial: Trial) -> bool:
    left, [output] = trial.operands[0], trial.expected.outputs
    return isinstance(left, Array) and (output.dtypes, output.shape) == ((left.dtype,), left.shape)


def _in_every_form(t: Context, trials: list[Trial]) -> Calls:
    """Each trial as it is, and in place too the first of each topic, and any complex scalar."""
    done = set(_PLAIN_FORM_ONLY)
    for trial in trials:
        yield _written(t, trial)
        if has_assignment_form(t.function) and trial.topic not in done and _fits_in_place(trial):
            done.add(trial.topic)
            if trial.topic == "values":
                rules = (_as_own(rule._replace(unit=None)) for rule in trial.expected.rules)
                trial = trial._replace(expected=trial.expected._replace(rules=tuple(rules)))
                yield _written(t, trial, "reflected")
            yield _written(t, trial, "in-place")
        is_complex = type(trial.operands[-1]) is complex
        if has_assignment_form(t.function) and is_complex and _fits_in_place(trial):
            yield _written(t, trial._replace(topic="complex-scalar"), "in-place")


def _of_function(t: Context) -> Context:
    """An operator shares its function's trials."""
    return replace(t, function=FUNCTION_OF.get(t.function, t.function))


def _values(t: Context) -> Calls:
    name = _of_function(t).function
    if t.dtype not in OPERATIONS[name].dtypes_in(t.version):
        return
    yield from _in_every_form(t, _value_trials(_of_function(t)))
    if ARITY[name] == 2 and (same := _same_array_trial(_of_function(t))):
        for call in _in_every_form(t, [same]):
            yield call.but(topic=same.topic, isolated=True)
    if ARITY[name] == 2 and t.leads:
        call = t.call("broadcast-error", t.sample((2, 3)), t.sample((2,)))
        yield call.expect(raises(), section="broadcasting")
        if has_assignment_form(t.function):
            # A library that cannot mutate may fall back on the plain operator, which broadcasts.
            grown = program_of(t.function, (t.array([1]), t.array([[1], [1]])), {}, "in-place")
            call = Call("in-place-broadcast-error", grown)
            yield call.expect(raises(), level="should", needs="mutation")


def _with_scalars(t: Context) -> Calls:
    return _in_every_form(t, _scalar_trials(_of_function(t), mirrored=t.function in MIRRORED))


def _promotion(t: Context) -> Calls:
    return _in_every_form(t, _promotion_trials(_of_function(t)))


def sweep_cases(function: str) -> None:
    """Declare the sweeps of an elementwise function or operator that has a record.

    Examples
    --------
    >>> sweep_cases("__add__")
    """
    operation, name = OPERATIONS[function], FUNCTION_OF.get(function, function)
    # Their references are cached, and picking from those is quicker than reading the calls.
    case(function, operation.dtypes, cached=False)(_values)
    if ARITY[name] == 2 and function in SECTION:
        since = "2024.12" if function == name else "2022.12"
        case(function, operation.dtypes, since=since)(_with_scalars)
    if operation.promotes:
        case(function, dt.pairs(operation.dtypes))(_promotion)

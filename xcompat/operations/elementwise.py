"""The elementwise functions, and the operators that stand for them."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from xcompat.inputs.arrays import Array, Shape, array
from xcompat.inputs.floats import Values, subnormal
from xcompat.inputs.operands import any_integers, crossing
from xcompat.inputs.samples import LONG, Kind
from xcompat.judge.claims import Returns, exactly
from xcompat.operations.bounds import is_whole
from xcompat.operations.common import (
    as_operand,
    as_operands,
    broadcast_shape,
    promoted,
    require_dtype,
    require_normal,
    stretched,
)
from xcompat.operations.draw import OMITTED, Draw, Role, arguments
from xcompat.operations.elementwise_rules import expected_of
from xcompat.operations.record import OPERATIONS, Arguments, Domain, Standard, operation, require
from xcompat.program.model import Form
from xcompat.reference import integers, real
from xcompat.reference.real import Formula
from xcompat.standard import dtypes as dt
from xcompat.standard.names import MIRRORED, OPERATORS, VERSIONS

_UNARY = {
    "acos acosh asin asinh atan atanh cos cosh exp expm1 log log10 log1p log2": dt.FLOATING,
    "reciprocal sin sinh sqrt tan tanh": dt.FLOATING,
    "abs isfinite isinf isnan negative positive round sign square conj real": dt.NUMERIC,
    "ceil floor trunc": dt.REAL,
    "bitwise_invert": dt.BOOL + dt.INTEGER,
    "imag": dt.COMPLEX,
    "logical_not": dt.BOOL,
    "signbit": dt.REAL_FLOAT,
}
_BINARY = {
    "add multiply pow subtract": dt.NUMERIC,
    "divide": dt.FLOATING,
    "equal not_equal": dt.ALL,
    "floor_divide greater greater_equal less less_equal maximum minimum remainder": dt.REAL,
    "atan2 copysign hypot logaddexp nextafter": dt.REAL_FLOAT,
    "bitwise_and bitwise_or bitwise_xor": dt.BOOL + dt.INTEGER,
    "bitwise_left_shift bitwise_right_shift": dt.INTEGER,
    "logical_and logical_or logical_xor": dt.BOOL,
}
#: The number of operands of each elementwise function but ``clip``.
ARITY: dict[str, int] = {}
#: The formula of each one that is outside the standard.
FORMULAS: dict[str, Formula] = {}
#: The function that each operator stands for.
FUNCTION_OF = {method: name for name, (method, _) in OPERATORS.items()}

#: The sizes of the two integer operands for which no dtype overflows, nor divides by zero.
_SAFE_RANGES = {
    **dict.fromkeys("add floor_divide multiply remainder square subtract".split(), (4, 11, 1, 4)),
    **dict.fromkeys("bitwise_left_shift pow".split(), (1, 3, 1, 3)),
    "bitwise_right_shift": (1, 7, 1, 2),
}
_ORDERED = {"bitwise_right_shift": dt.INTEGER, "subtract": dt.UNSIGNED}
_NO_NEGATIVES = ("bitwise_left_shift", "bitwise_right_shift", "pow")
#: These never round, whatever their operands. The second kind does not for whole numbers.
_NEVER_ROUND = frozenset(
    """abs ceil conj copysign floor imag maximum minimum negative positive real round sign
    trunc""".split()
)
_KEEP_WHOLE = frozenset("add divide floor_divide multiply remainder square subtract".split())
_MAY_RETURN_INPUT = frozenset("abs ceil conj floor imag positive real round trunc".split())
#: Past this many elements, the reference is computed once for each distinct one.
_DEDUPLICATE_ABOVE = 256


def has_assignment_form(function: str) -> bool:
    """Whether this is an operator that has an in-place and a reflected form."""
    name = FUNCTION_OF.get(function)
    return name is not None and ARITY[name] == 2 and name not in real.COMPARISONS


def _kind_of_data(draw: Draw, shape: Shape) -> Kind:
    """Special values hide nothing in other elements, so only a vectorised loop needs more kinds."""
    if draw.dtype in dt.COMPLEX:
        return draw.data(("mixed", "special"), more=("whole",))
    return draw.data(("special", "mixed") if len(shape) < 2 else ("special",))


def _operand(draw: Draw, name: str, shape: Shape, dtype: str, kind: Kind, side: int) -> Array:
    """One operand. The standard defines the result for every element of it."""
    if dtype in dt.INTEGER and name in _SAFE_RANGES:
        low, high = _SAFE_RANGES[name][2 * side : 2 * side + 2]
        drawn = draw.sample(shape, "mixed", "int32", side).values
        signed = dtype in dt.SIGNED and name not in _NO_NEGATIVES
        return array(
            np.where(signed & (drawn < 0), -1, 1) * (low + drawn % (high - low + 1)), dtype
        )
    if name == "negative" and dtype in dt.UNSIGNED:
        return array(np.zeros(shape), dtype)
    if dtype in dt.INTEGER and name in ("abs", "negative"):
        kind = "mixed"
    if kind == "special" and dtype != "bool" and math.prod(shape) > 1:
        return crossing(dtype, shape, leading=not side, key=draw.seed)
    return draw.sample(shape, kind, dtype, side)


def _enlarged(draw: Draw, name: str, x: Array, other: Any, side: str) -> Array:
    """``x`` with integers of any size and sign, wherever the result is then still defined."""
    apart = not isinstance(other, Array) or not (other.base or other.original)
    if not apart or x.layout == "broadcast" or not 0 < x.size < LONG:
        return x
    beside = as_operand(other, x.dtype, Standard())
    dtype, large = promoted(x.dtype, beside.dtype), any_integers(x.dtype, x.size, draw.seed)
    operands = [large, np.broadcast_to(beside.values, x.shape).ravel()]
    if side == "left":
        operands.reverse()
    at = np.flatnonzero(integers.defined(name, dtype, *operands))
    at = at[integers.evaluate(name, dtype, *(values[at] for values in operands)).fits]
    values = x.values.flatten()
    values[at] = large[at]
    return Array(values.reshape(x.shape), x.dtype, x.layout)


def unary(draw: Draw) -> Arguments:
    name, shape = FUNCTION_OF.get(draw.function, draw.function), draw.pointwise_shape()
    kind = _kind_of_data(draw, shape)
    return arguments(draw.laid_out(_operand(draw, name, shape, draw.dtype, kind, 0)))


def python_scalar(draw: Draw, dtype: str, *, special: bool = False) -> Any:
    """A scalar that mixes with ``dtype``. Some are equal in Python, and yet are not the same.

    ``special`` adds those that a careless conversion changes, for a function that has no sweeps.
    """
    options: dict[str, Any] = {"plain": 2.5, "one": 1, "float one": 1.0}
    options |= {"float zero": 0.0, "negative zero": -0.0, "tenth": 0.1}
    more: dict[str, Any] = {"inexact": 0.1, "minus zero": -0.0, "not a number": math.nan}
    if dtype == "bool":
        options, more = {"plain": False, "one": True}, {}
    elif dtype in dt.INTEGER:
        options, more = {"plain": 3, "one": 1}, {"largest": dt.limits(dtype)[1]}
    return draw.choose("scalar", options, Role.DATA, more=more if special else {})


def _second_shape(operands: str, shape: Shape) -> Shape:
    if operands in ("broadcast", "outer"):
        return shape[1:] if len(shape) > 1 else (1,)
    return () if operands == "0-d" else shape


def _form(draw: Draw, left: Any, right: Any) -> Form:
    """How an operator is written. It calls the same kernel either way."""
    forms: dict[str, Form] = {"operator": ""}
    if isinstance(right, Array):
        forms["reflected"] = "reflected"
    if isinstance(left, Array) and left.layout != "broadcast":
        other = right if isinstance(right, Array) else left
        keeps_shape = broadcast_shape(left.shape, other.shape) == left.shape
        if keeps_shape and dt.promote(left.dtype, other.dtype) == left.dtype:
            forms["in-place"] = "in-place"
    return draw.choose("form", forms, Role.DATA)


@dataclass(frozen=True)
class Binary:
    """The domain of a function of two operands."""

    #: The first version of the standard in which it takes Python scalars, if any.
    scalars_since: str | None
    #: The dtypes in which the first operand has to be the larger, as it is made to be.
    ordered: tuple[str, ...]
    assignable: bool
    #: Whether it is a comparison operator, which Python mirrors if a scalar comes first.
    mirrored: bool = False

    def __call__(self, draw: Draw) -> Arguments:
        name = FUNCTION_OF.get(draw.function, draw.function)
        shape = draw.pointwise_shape()
        kinds = ["arrays", "0-d", "broadcast"] if shape else ["arrays"]
        if self.scalars_since and draw.version >= self.scalars_since:
            kinds.append("scalar")
        ordered = draw.dtype in self.ordered
        operands = draw.choose("operands", kinds, more=["outer"] if len(shape) == 2 else [])
        fixed = operands == "arrays" or ordered
        side = "right" if fixed else draw.choose("side", ("right", "left"))
        kind = _kind_of_data(draw, shape)
        own = (shape[0], 1) if operands == "outer" else shape
        x = draw.laid_out(_operand(draw, name, own, draw.dtype, kind, 0))
        if operands == "scalar":
            other = python_scalar(draw, draw.dtype)
        else:
            dtype = draw.other_dtype() if OPERATIONS[draw.function].promotes else draw.dtype
            other = _operand(draw, name, _second_shape(operands, shape), dtype, kind, 1)
            other = draw.beside(x, other, overlap=not ordered)
        if draw.dtype in dt.INTEGER and name in _SAFE_RANGES and kind == "special" and own == shape:
            x = _enlarged(draw, name, x, other, side)
        if operands == "scalar" and side == "left" and self.mirrored:
            return arguments(x, other, form="reflected")
        left, right = draw.in_order(side, x, other)
        return arguments(left, right, form=_form(draw, left, right) if self.assignable else "")


def _distinct(operands: list[Array]) -> tuple[Values, Values]:
    """One position of each distinct tuple of operands, and which of them each element is."""
    columns = [x.values.reshape(-1, 1).view(np.uint8) for x in operands]
    rows = np.ascontiguousarray(np.concatenate(columns, axis=1))
    _, first, inverse = np.unique(
        rows.view(f"V{rows.shape[1]}").ravel(), return_index=True, return_inverse=True
    )
    return first, inverse


def _is_exact(name: str, operands: tuple[Array, ...], expected: Returns) -> bool:
    """Whether no rounding is involved, so that fusing the call cannot change its values."""
    dtype = expected.outputs[0].dtypes[0]
    if any(x.dtype in dt.FLOATING and subnormal(x.wide, x.dtype).any() for x in operands):
        return False
    if name in ("abs", "sign") and operands[0].dtype in dt.COMPLEX:
        return False
    if dtype not in dt.FLOATING or name in _NEVER_ROUND:
        return True
    if name == "divide" and not np.isin(operands[1].wide, (1, -1, 2, -2, 4, -4)).all():
        return False
    if name == "floor_divide" and not np.isfinite(operands[1].wide).all():
        return False  # Python's answer is allowed too.
    largest = np.abs(expected.rules[0].want).max(initial=0)
    small = bool(largest <= 2 ** (dt.FORMATS[dtype].precision - 3))
    return name in _KEEP_WHOLE and small and all(map(is_whole, operands))


def reference(name: str, standard: Standard, *given: Any) -> Returns:
    operands = as_operands(standard, *given)
    dtype = promoted(*(x.dtype for x in operands))
    if name in ("add", "subtract") and dtype in dt.COMPLEX:  # These may leave a real number real.
        operands = [
            array(value, dt.real_of(dtype)) if type(value) in (int, float) else x
            for value, x in zip(given, operands, strict=True)
        ]
    require(len(given) == ARITY[name], f"{name} takes {ARITY[name]} operands")
    require(
        dtype in OPERATIONS[name].dtypes_in(standard.version), f"{name} is not defined for {dtype}"
    )
    if name == "nextafter":
        require(operands[0].dtype == operands[1].dtype, "nextafter takes one dtype")
    shape = broadcast_shape(*(x.shape for x in operands))
    full = [stretched(x, shape) for x in operands]
    first = inverse = np.arange(math.prod(shape))
    if first.size > _DEDUPLICATE_ABOVE:
        first, inverse = _distinct(full)
    flat = tuple(x.pick(first) for x in full)
    if dtype in dt.INTEGER:
        values = [x.values for x in flat]
        # A library may look at the second operand even if the first is empty.
        checked = values if first.size else [np.zeros(1, dtype), operands[-1].values.ravel()]
        require(integers.defined(name, dtype, *checked).all(), "the result is not defined")
        exact = integers.evaluate(name, dtype, *values)
        result = "bool" if name in real.PREDICATES else dtype
        expected = exactly(exact.values[inverse].reshape(shape), result)
        return expected if exact.fits.all() else expected._replace(level="extra")
    expected = expected_of(name, flat, FORMULAS.get(name))
    expected = expected._replace(exact=_is_exact(name, flat, expected))
    return expected.map(lambda claim: claim.pick(inverse.reshape(shape)), shape)


def _of_function(name: str, standard: Standard, *given: Any) -> Returns:
    """Operators always took Python scalars, but functions only since 2024.12."""
    arrays_only = all(isinstance(value, Array) for value in given)
    require(arrays_only or standard.version >= "2024.12", "scalar operands are newer")
    return reference(name, standard, *given)


def define(name: str, dtypes: tuple[str, ...], arity: int, **facts: Any) -> None:
    """Record an elementwise function, and its operator if it has one."""
    ARITY[name] = arity
    facts = {"promotes": arity == 2 and name != "nextafter", **facts}
    facts |= {"pointwise": True, "view": name in _MAY_RETURN_INPUT}
    if name in ("conj", "real"):
        facts["since"] = dict.fromkeys(dt.REAL, "2024.12")
    ordered = _ORDERED.get(name, ())
    domain: Domain = unary
    if arity == 2:
        domain = Binary(None if name in FORMULAS else "2024.12", ordered, assignable=False)
    operation(name, dtypes, domain, **facts)(partial(_of_function, name))
    if name in OPERATORS:
        method = OPERATORS[name][0]
        if arity == 2:
            domain = Binary(VERSIONS[0], ordered, has_assignment_form(method), method in MIRRORED)
        operation(method, dtypes, domain, **facts)(partial(reference, name))


for _arity, _table in ((1, _UNARY), (2, _BINARY)):
    for _names, _dtypes in _table.items():
        for _name in _names.split():
            define(_name, _dtypes, _arity)


def _clip_arguments(draw: Draw) -> Arguments:
    x = draw.array(draw.pointwise_shape(), ("special", "mixed"), more=("close",))
    low, high = (2, 20) if draw.dtype in dt.INTEGER else (-1.5, 2)
    if draw.dtype in dt.INTEGER and draw.made["data"] == "close":  # No float holds these bounds.
        low, high = dt.limits(draw.dtype)[1] - 5, dt.limits(draw.dtype)[1] - 3
    bounds: dict[str, Any] = {}
    for name, number, sign in (("min", low, -1), ("max", high, 1)):
        # Zero is false in Python, which a test for an omitted bound may mistake.
        zero = ["zero"] if name == "min" or draw.dtype not in dt.INTEGER else []
        form = draw.option(name, ("omitted", "scalar", "array", "broadcast"), more=[*zero, "0-d"])
        shape = _second_shape(form, x.shape) if x.shape else ()
        spread = np.abs(draw.sample(shape, "small", "int8", sign).values).astype(object) % 3
        if form in ("omitted", "scalar", "zero"):
            bounds[name] = {"omitted": OMITTED, "scalar": number, "zero": 0}[form]
            continue
        bound = bounds[name] = array(number + sign * spread, draw.dtype)
        if draw.dtype in dt.FLOATING and bound.size > 2 and draw.version >= "2024.12":
            bounds[name] = bound.patched({bound.size // 2 + sign: math.nan})
    given = [name for name, bound in bounds.items() if bound is not OMITTED]
    # A lone bound may be any array, though only since 2024.12 one that holds a NaN.
    if len(given) == 1 and isinstance(bounds[given[0]], Array) and draw.version >= "2024.12":
        bounds[given[0]] = draw.beside(x, bounds[given[0]])
    elif draw.made["min"] == draw.made["max"] == "array":
        bounds["max"] = draw.beside(bounds["min"], bounds["max"], overlap=False)
    return arguments(x, **bounds)


def _clamp(value: Any, low: Any, high: Any) -> Any:
    if value != value or low != low or high != high:
        return math.nan
    value = value if high is None else min(value, high)
    return value if low is None else max(value, low)


@operation("clip", dt.REAL, _clip_arguments, pointwise=True, view=True)
def clip(standard: Standard, x: Array, /, min: Any = None, max: Any = None) -> Returns:
    require_dtype(x, dt.REAL)
    bounds = [None if b is None else as_operand(b, x.dtype, standard) for b in (min, max)]
    arrays = [x, *(bound for bound in bounds if bound)]
    require(all(a.dtype == x.dtype for a in arrays), "the bounds have to be of the dtype of x")
    require_normal(*arrays)
    if standard.version < "2024.12":
        require(all((a.values == a.values).all() for a in arrays[1:]), "a NaN bound is newer")
    shape = broadcast_shape(*(a.shape for a in arrays))
    if bounds[0] and bounds[1]:
        require(not (bounds[0].values > bounds[1].values).any(), "min is greater than max")
    columns = [
        stretched(a, shape).values.ravel().tolist() if a else [None] * math.prod(shape)
        for a in (x, *bounds)
    ]
    want = np.array(list(map(_clamp, *columns)), x.wide.dtype).reshape(shape)
    return exactly(want, x.dtype, signed=False)

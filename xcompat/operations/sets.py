"""`isin` and the `unique_*` functions, whose results may come in any order."""

from collections import Counter
from functools import partial
from typing import Any

import numpy as np

from xcompat.inputs.arrays import Array
from xcompat.judge.claims import Returns, exactly, returns, rule, several
from xcompat.judge.formulas import formula
from xcompat.operations.common import (
    as_operands,
    partly_from,
    promoted,
    require_dtype,
    require_normal,
)
from xcompat.operations.draw import Draw, arguments
from xcompat.operations.record import Arguments, Standard, operation
from xcompat.standard import dtypes as dt

_FIELDS = {
    "unique_all": ("values", "indices", "inverse_indices", "counts"),
    "unique_counts": ("values", "counts"),
    "unique_inverse": ("values", "inverse_indices"),
    "unique_values": (),
}
#: Puts one of the other fields into the order of the sorted values, without the NaNs.
_IN_ORDER = "[values == values][np.argsort(values[values == values])]"
_SORTED = {name: formula(f"np.sort({name}[{name} == {name}])") for name in ("result", "values")}
_INDICES, _COUNTS = formula(f"indices{_IN_ORDER}"), formula(f"counts{_IN_ORDER}")
_NAN_INDICES = formula("np.sort(indices[values != values])")
_NAN_COUNTS = formula("counts[values != values]")
_REBUILT = formula("values[inverse_indices]")


def _unique_arguments(draw: Draw) -> Arguments:
    shape = draw.shape()
    if draw.made.get("length") == "hundreds" and draw.dtype != "bool":
        return arguments(draw.array(shape, ("distinct",)))
    return arguments(
        draw.array(shape, ("small", "close"), more=("limits", "ascending", "constant"))
    )


def _by_field(fields: tuple[str, ...], x: Array, indexing: str) -> Returns:
    flat = x.values.ravel().tolist()
    counts = Counter(flat)
    values = sorted((v for v in counts if v == v), key=lambda v: (v.real, v.imag))
    nans = np.flatnonzero(x.values != x.values).tolist()
    size, want = len(values) + len(nans), np.array(values, x.wide.dtype)
    if not fields:
        return returns(x.dtype, (size,), rule(want, subject=_SORTED["result"]))
    first = dict(zip(flat[::-1], range(len(flat))[::-1], strict=True))
    rules = {
        "values": [rule(want, subject=_SORTED["values"])],
        "indices": [
            rule(np.array([first[v] for v in values], int), subject=_INDICES),
            rule(np.array(nans, int), subject=_NAN_INDICES),
        ],
        "inverse_indices": [rule(x.wide, subject=_REBUILT)],
        "counts": [
            rule(np.array([counts[v] for v in values], int), subject=_COUNTS),
            rule(np.ones(len(nans), int), subject=_NAN_COUNTS),
        ],
    }
    parts = [
        returns(
            x.dtype if field == "values" else indexing,
            x.shape if field == "inverse_indices" else (size,),
        )
        for field in fields
    ]
    return several(parts, *(claim for field in fields for claim in rules[field]), fields=fields)


def _unique(fields: tuple[str, ...], standard: Standard, x: Array, /) -> Returns:
    require_normal(x)
    expected = _by_field(fields, x, standard.defaults.indexing)
    # That NaNs are distinct, and the two zeros are not, is only recommended.
    parts = np.concatenate([x.wide.real.ravel(), x.wide.imag.ravel()]).astype(float)
    recommended = np.isnan(parts).any() or np.signbit(parts[parts == 0]).any()
    expected = expected._replace(needs="data-dependent shapes")
    return expected._replace(level="should") if recommended else expected


for _name, _fields in _FIELDS.items():
    operation(_name, dt.ALL, _unique_arguments)(partial(_unique, _fields))


def _isin_arguments(draw: Draw) -> Arguments:
    kind = draw.data(("mixed", "small", "limits"), more=("distinct",))
    x = draw.laid_out(draw.sample(draw.shape(), kind))
    shapes = {"vector": (5,), "same": x.shape, "0-d": (), "empty": (0,), "matrix": (5, 4)}
    form = draw.choose("operands", [*shapes, "scalar"], more=["many"])
    shapes["many"] = (300,)
    other: Any = 2
    if form != "scalar":
        other = partly_from(x, draw.sample(shapes[form], kind, draw.other_dtype(), other=1))
        other = draw.beside(x, other)
    invert = draw.keyword("invert", True)
    side = "right" if form == "same" else draw.choose("side", ("right", "left"))
    return arguments(*draw.in_order(side, x, other), invert=invert)


@operation("isin", dt.INTEGER, _isin_arguments, promotes=True)
def isin(standard: Standard, x1: Any, x2: Any, /, *, invert: bool = False) -> Returns:
    sought, among = as_operands(standard, x1, x2)
    require_dtype(sought, dt.INTEGER)
    promoted(sought.dtype, among.dtype)
    members = set(among.values.ravel().tolist())
    found = [(value in members) != invert for value in sought.values.ravel().tolist()]
    return exactly(np.reshape(found, sought.shape), "bool")

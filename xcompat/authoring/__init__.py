"""Everything that a case file needs. docs/cases.md describes each name."""

from xcompat.authoring.calls import Call
from xcompat.authoring.context import Context
from xcompat.authoring.functions import elementwise, function, reduction
from xcompat.authoring.generated import generated_cases
from xcompat.authoring.patterns import (
    Variant,
    bad_axis,
    copies,
    on,
    over_axes,
    summable,
    varied,
    with_one,
)
from xcompat.authoring.problems import (
    Problem,
    hermitian_half,
    large_matrix,
    matrices,
    problems,
    solution,
)
from xcompat.authoring.registry import Calls, case
from xcompat.authoring.sweeps import sweep_cases
from xcompat.inputs.arrays import Array, Shape, array
from xcompat.inputs.operands import promotion_pool, scalars_for, specials
from xcompat.inputs.samples import (
    HIGH_RANK,
    HUGE,
    LONG,
    MEDIUM,
    Kind,
    barely_true,
    convex,
    near_one,
    shuffled,
)
from xcompat.judge.claims import (
    Returns,
    close_to,
    copied,
    equals,
    exactly,
    raises,
    returns,
    rule,
    several,
    terminates,
    within,
)
from xcompat.operations.draw import OMITTED, Draw, arguments
from xcompat.operations.record import Arguments, Standard, require
from xcompat.program.model import DEVICE, DType, Source
from xcompat.standard import dtypes, names

__all__ = [
    "DEVICE",
    "HIGH_RANK",
    "HUGE",
    "LONG",
    "MEDIUM",
    "OMITTED",
    "Arguments",
    "Array",
    "Call",
    "Calls",
    "Context",
    "DType",
    "Draw",
    "Kind",
    "Problem",
    "Returns",
    "Shape",
    "Source",
    "Standard",
    "Variant",
    "arguments",
    "array",
    "bad_axis",
    "barely_true",
    "case",
    "close_to",
    "convex",
    "copied",
    "copies",
    "dtypes",
    "elementwise",
    "equals",
    "exactly",
    "function",
    "generated_cases",
    "hermitian_half",
    "large_matrix",
    "matrices",
    "names",
    "near_one",
    "on",
    "over_axes",
    "problems",
    "promotion_pool",
    "raises",
    "reduction",
    "require",
    "returns",
    "rule",
    "scalars_for",
    "several",
    "shuffled",
    "solution",
    "specials",
    "summable",
    "sweep_cases",
    "terminates",
    "varied",
    "with_one",
    "within",
]

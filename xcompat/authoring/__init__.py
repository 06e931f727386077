"""Everything that a case file needs. See docs/cases.md."""

from xcompat.authoring.calls import DEVICE, Call, DType, Source
from xcompat.authoring.context import Context
from xcompat.authoring.registry import Calls, case
from xcompat.inputs.arrays import Array, Shape, array
from xcompat.judge.claims import close_to, equals, exactly, raises, returns, rule, several, within

__all__ = [
    "DEVICE",
    "Array",
    "Call",
    "Calls",
    "Context",
    "DType",
    "Shape",
    "Source",
    "array",
    "case",
    "close_to",
    "equals",
    "exactly",
    "raises",
    "returns",
    "rule",
    "several",
    "within",
]

"""The constants, and the way into the inspection API."""

import math

from xcompat.judge.claims import Equals, equals
from xcompat.operations.draw import Draw, arguments
from xcompat.operations.record import Arguments, Reference, Standard, operation

_INSPECTION_FUNCTIONS = ("capabilities", "default_device", "default_dtypes", "devices", "dtypes")


def _no_arguments(draw: Draw) -> Arguments:
    return arguments()


def _constant(value: float) -> Reference:
    return lambda standard: Equals((value,), subject="float(result)")


for _name in ("e", "inf", "nan", "pi"):
    operation(_name, (), _no_arguments)(_constant(getattr(math, _name)))


@operation("newaxis", (), _no_arguments)
def newaxis(standard: Standard) -> Equals:
    return equals(None)


@operation("__array_namespace_info__", (), _no_arguments)
def array_namespace_info(standard: Standard) -> Equals:
    claims = (f"callable(result.{name})" for name in _INSPECTION_FUNCTIONS)
    return Equals((True,), subject=" and ".join(claims))

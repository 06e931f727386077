"""The ways in which code is not portable, and what to write instead."""

import re
from typing import NamedTuple

from xcompat.standard import names
from xcompat.usage.replacements import replacement


class Problem(NamedTuple):
    title: str
    remedy: str = ""


ASSIGNMENT = Problem(
    "assignment to an immutable array",
    "Write x = xpx.at(x)[index].set(value) with array-api-extra, or use xp.where.",
)
BRANCH = Problem(
    "a branch on an array's value, which is not known while compiling",
    "Select with xp.where or array-api-extra's apply_where, "
    "or skip the test if array_api_compat.is_lazy_array(x).",
)
PYTHON_VALUE = Problem(
    "a Python value of an array, which is not known while compiling",
    "Keep it as a 0-d array, or pass it in as a Python number.",
)
DATA_DEPENDENT_SHAPE = Problem(
    "a shape that depends on an array's values",
    "Keep the shape fixed: mask with xp.where(mask, x, 0), and count with xp.count_nonzero.",
)
TO_NUMPY = Problem(
    "conversion to NumPy",
    "Call xp's functions, not NumPy's, or wrap the call in array-api-extra's lazy_apply.",
)
DEVICE = Problem(
    "an array on the default device",
    "Pass device=array_api_compat.device(x) wherever an array is created.",
)
CHANGED_ARGUMENT = Problem(
    "the function changes its argument, which an immutable array would not show",
    "Copy it first with xp.asarray(x, copy=True); if that is meant, mark the example .in_place().",
)
UNCHANGED_ARGUMENT = Problem(
    "the function relies on changing its argument, and arrays are immutable",
    "Return the new array.",
)
LOST_UPDATE = Problem(
    "an in-place operator that is to change another variable too, and arrays are immutable",
    "Return the new array, or write it back with array-api-extra's at.",
)
NOT_ARRAYS = Problem(
    "a result that the compiler cannot return",
    "Return arrays and numbers, in tuples, lists or dictionaries.",
)
OVERFLOW = Problem(
    "the function loses its answer in this dtype, on NumPy too",
    "Rescale the values that overflow or cancel, or compute in a wider dtype.",
)
OTHER_VALUE = Problem("the function does not give the expected value, on NumPy either")

#: By what an exception's types and message say. The first match counts.
_EXCEPTIONS = {
    r"TracerBoolConversionError|`bool` function": BRANCH,
    r"TracerArrayConversionError|Implicit conversion to a NumPy array|can't convert \S+ device "
    r"type tensor to numpy|Can not convert array on the|unsupported ScalarType BFloat16": TO_NUMPY,
    r"NonConcreteBooleanIndexError|arose (in|for) (the \w+ argument of )?(jnp|jax\.numpy)\."
    r"(nonzero|unique|repeat|where|argwhere|flatnonzero|bincount)|size argument of jnp\.|"
    r"total_repeat_length|static start/stop/step|Shapes must be 1D sequences of concrete|"
    r"Slice entries must be static|arose in (setdiff1d|union1d)": DATA_DEPENDENT_SHAPE,
    r"ConcretizationTypeError|TracerIntegerConversionError|Tracer\.__format__": PYTHON_VALUE,
    r"arrays are immutable|object does not support item assignment": ASSIGNMENT,
    r"on the same device|two different devices|incompatible devices|[Ss]ame device": DEVICE,
    r"which is not a valid J(AX|ax) type": NOT_ARRAYS,
}


def from_exception(error: BaseException) -> Problem | None:
    text = f"{' '.join(kind.__name__ for kind in type(error).__mro__)}: {error}"
    return next((problem for said, problem in _EXCEPTIONS.items() if re.search(said, text)), None)


def outside_standard(name: str) -> Problem:
    """``name`` is a function's, or a method's with a dot before it."""
    remedy = f"Use {other}." if (other := replacement(name)) else ""
    spelled = f"x{name}" if name.startswith(".") else f"xp.{name}"
    return Problem(f"{spelled} is outside the standard", remedy)


def absent_name(error: BaseException, namespace: str, array_type: type) -> str:
    """The name that an AttributeError missed in the namespace or on an array; "" for any other."""
    if not isinstance(error, AttributeError):
        return ""
    said = re.search(r"module '([\w.]+)' has no attribute '(\w+)'", str(error))
    if said:
        module, name = said.groups()
        parent, _, last = module.rpartition(".")
        prefix, module = (f"{last}.", parent) if last in names.EXTENSIONS else ("", module)
        same = module.endswith(namespace) or namespace.endswith(module)
        return f"{prefix}{name}" if same else ""
    return f".{error.name}" if isinstance(error.obj, array_type) else ""


def default_dtype(function: str) -> Problem:
    return Problem(
        f"{function} is left to the library's default dtype",
        "Pass dtype=, such as dtype=x.dtype.",
    )


def undefined(function: str, why: str, *, of_dtype: bool) -> Problem:
    remedy = "Convert the arguments with xp.astype first." if of_dtype else ""
    return Problem(f"{function} is used in a way that the standard leaves open ({why})", remedy)

"""What goes wrong in a failure, in a form that stays the same when its call is varied."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

from xcompat.scorecard.model import NO_KERNEL, Example, Status
from xcompat.standard import dtypes as dt

WRONG_VALUE = "wrong value"
WRONG_SPECIAL = "wrong infinity or NaN"
WRONG_ZERO = "wrong sign of zero"
MISROUNDED = "not correctly rounded"
INACCURATE = "inaccurate"
WRONG_SHAPE = "wrong shape"
WRONG_DTYPE = "wrong dtype"
CHANGES_INPUT = "changes its input"
SHARES_MEMORY = "shares memory"
ABOUT_VALUES = (WRONG_VALUE, WRONG_SPECIAL, WRONG_ZERO)
#: Libraries add kernels for these sets of dtypes together.
_KERNEL_SETS = {
    "unsigned integers": dt.UNSIGNED,
    "16-bit floats": dt.HALF,
    "complex dtypes": dt.COMPLEX,
    "signed integers": dt.SIGNED,
    "real floats": dt.REAL_FLOAT,
    "bool": dt.BOOL,
}
#: So many functions do not fail alike by chance.
MANY_FUNCTIONS = 4
#: Libraries write the two of each pair as one.
_TWINS = {
    "any": "all",
    "argmin": "argmax",
    "fft.ifft": "fft.fft",
    "fft.ifftn": "fft.fftn",
    "min": "max",
    "var": "std",
    "linalg.vector_norm": "linalg.matrix_norm",
}


def twin(function: str) -> str:
    """One name for two functions that share their code."""
    return _TWINS.get(function, function)


def without_dtypes(cause: str) -> str:
    """Within a message, a word with a capital is most often the name of a dtype."""
    return re.sub(r"(?<=[a-z] )(?<!raises )(?!NaN)[A-Z]\w+", "…", cause)


def symptom(status: Status, cause: str) -> str:
    if status == "inaccurate":
        return INACCURATE
    return WRONG_VALUE if cause == MISROUNDED else without_dtypes(cause or status)


def is_misrounded(example: Example) -> bool:
    """Whether a number that had to be exact is off in its last bits alone."""
    try:
        got, want = float(example.got), float(example.expected[0])
    except ValueError:
        return False
    is_float = "." in example.got and not example.tolerance
    return is_float and 0 < abs(got - want) <= abs(want) * 2.0**-20


def family(text: str) -> str:
    """One fault may give a wrong number for one input, and a wrong NaN for another."""
    return WRONG_VALUE if text in ABOUT_VALUES else text


def _no_kernel_for(dtypes: str) -> str:
    """The symptom of a missing kernel for a dtype, or for several with "+" between them."""
    own = set(dtypes.split("+"))
    name = next((name for name, members in _KERNEL_SETS.items() if own & set(members)), dtypes)
    return f"{NO_KERNEL} for {name}"


def by_kernel[T](
    symptom: str, failures: Iterable[T], culprit: Callable[[T], str | None]
) -> dict[str, list[T]]:
    """The failures by symptom, where that of a missing kernel names the dtypes that lack it."""
    parts: dict[str, list[T]] = defaultdict(list)
    for failure in failures:
        dtypes = culprit(failure) if symptom == NO_KERNEL else None
        parts[_no_kernel_for(dtypes) if dtypes else symptom].append(failure)
    return dict(parts)


def culprits(failing: Collection[str], passing: Collection[str]) -> dict[str, str]:
    """For the dtypes of each failing call, those of them that the failure depends on.

    Both sides are written as in "int8+uint16". If nothing passes, no dtype is to blame.
    """
    if not passing:
        return {}
    innocent = {dtype for dtypes in passing for dtype in dtypes.split("+")}
    alone = {dtypes for dtypes in failing if "+" not in dtypes}
    found = {}
    for dtypes in filter(None, failing):
        suspects = [d for d in dtypes.split("+") if d in alone or d not in innocent]
        found[dtypes] = max(suspects, key=lambda dtype: dtype in alone, default=dtypes)
    return found


def dtype_condition(dtypes: Collection[str]) -> list[str]:
    """The condition that a call has one of these dtypes; none if there are none."""
    ordered = [name for name in dt.ALL if name in dtypes] + sorted(set(dtypes) - set(dt.ALL))
    return [f"dtype:{'|'.join(ordered)}"] if ordered else []

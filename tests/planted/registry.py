"""How a change is declared, and how changes are dealt into rounds.

A change is a function. It takes NumPy's own routine, ``f``, and then the arguments of the call,
in which every array is a plain NumPy one.
"""

from collections.abc import Callable
from typing import NamedTuple

OPERATORS = (
    *("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul"),
    *("and", "or", "xor", "lshift", "rshift"),
)
#: The in-place and reflected forms are scored under the name of their operator.
FORMS = {f"__{form}{op}__": f"__{op}__" for op in OPERATORS for form in ("", "i", "r")}

FAULTS = []
VARIATIONS = []


class Change(NamedTuple):
    body: Callable
    #: What it replaces: ``sum``, ``linalg.qr``, ``__iadd__``, ``info.dtypes``.
    slots: tuple[str, ...]
    #: Whether it shows as an exception. For any other, an exception is a slip in the fault itself.
    raises: bool = False

    @property
    def name(self):
        return f"{self.slots[0]}-{self.body.__name__}"

    @property
    def functions(self):
        """The names under which a scorecard lists its results."""
        return {
            "__array_namespace_info__" if slot.startswith("info.") else FORMS.get(slot, slot)
            for slot in self.slots
        }


def fault(slot, *, raises=False):
    return lambda body: FAULTS.append(Change(body, (slot,), raises))


def variation(*slots):
    return lambda body: VARIATIONS.append(Change(body, slots))


def deal(prefix, changes):
    """Named rounds, in each of which a function is changed at most once."""
    rounds = []
    for change in changes:
        free = (r for r in rounds if not any(change.functions & c.functions for c in r))
        if (found := next(free, None)) is None:
            rounds.append([change])
        else:
            found.append(change)
    return {f"{prefix}-{number}": changes for number, changes in enumerate(rounds, 1)}

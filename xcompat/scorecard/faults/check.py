"""The faults of `xcompat check`: each is one cause, at one line of a user's code, on one target."""

from collections.abc import Iterable

from msgspec.structs import replace

from xcompat.scorecard.model import FAILURES, Fault

#: The owner of a fault that is no library's.
OWN_CODE = "your code"
#: The owner of a fault that could not be traced to either.
UNDETERMINED = "undetermined"


def joined(faults: Iterable[Fault]) -> list[Fault]:
    """Each fault once, with all of its results; silent ones first."""
    kept: dict[str, Fault] = {}
    for fault in sorted(faults, key=lambda f: (FAILURES.index(f.status), f.results)):
        known = kept.setdefault(fault.id, replace(fault))
        known.results = list(dict.fromkeys([*known.results, *fault.results]))
        known.callers = list(dict.fromkeys([*known.callers, *fault.callers]))
        known.functions = sorted({*known.functions, *fault.functions})
    return list(kept.values())


def blame(fault: Fault) -> str:
    """Whose it is and what it is, in one phrase."""
    if fault.owner == UNDETERMINED:
        return fault.title
    if fault.owner == OWN_CODE:
        return f"not portable: {fault.title}"
    return f"{'limit' if fault.level == 'extra' else 'fault'} of {fault.owner}: {fault.title}"

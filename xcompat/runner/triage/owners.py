"""Whose fault a failure is: the library's, its wrapper's, or that of a stage of its compiler."""

import copy
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from xcompat.adapters.base import Adapter, Unavailable
from xcompat.adapters.compilers import Compiler
from xcompat.authoring import Call
from xcompat.judge.verdict import Violation
from xcompat.runner import diagnosis, namespace
from xcompat.scorecard.model import WRAPPER
from xcompat.targets import BUILT_IN


@cache
def stages(adapter: Adapter) -> dict[str, Compiler | None]:
    """The modes up to the target's own, each of which adds a stage to the one before it."""
    found: dict[str, Compiler | None] = {"eager": None}
    for mode in adapter.modes if adapter.compiler else ():
        if mode == adapter.target.mode:
            return found | {mode: adapter.compiler}
        earlier = copy.copy(adapter)
        earlier.target = adapter.target._replace(mode=mode)
        try:
            found[mode] = earlier.make_compiler()
        except Unavailable:
            continue
    return found


class Origin(NamedTuple):
    """The first mode that shows a failure as it is, and the first that has its cause."""

    showing: str
    culprit: str


def both_raise(violation: Violation, earlier: list[Violation]) -> bool:
    """A compiler wraps an exception of the library in one of its own, so any two count as one."""
    return violation.status == "error" and any(other.status == "error" for other in earlier)


def origin(
    adapter: Adapter,
    violation: Violation,
    attempt: Callable[[str], list[Violation] | None],
    is_alike: Callable[[list[Violation]], bool],
) -> Origin:
    """``attempt`` makes the failing call in a mode, and ``is_alike`` judges what comes of that."""
    *earlier, own = stages(adapter)
    raising = ""
    for mode in earlier:
        found = attempt(mode) or []
        if is_alike(found):
            return Origin(mode, raising or mode)
        if both_raise(violation, found):
            raising = raising or mode
    return Origin(own, raising or own)


def library(adapter: Adapter) -> str:
    """The package that does the computing."""
    family = adapter.target.family
    if family in BUILT_IN and family.isidentifier() and BUILT_IN[family].module == family:
        return family
    return next(iter(adapter.versions()), family)


def owner(
    adapter: Adapter,
    mode: str,
    call: Call,
    violation: Violation,
    attempt: Callable[[Call], list[Violation] | None],
) -> str:
    """``mode`` is the culprit of the call's `origin`, and ``attempt`` makes a call eagerly."""
    if mode != "eager":
        return f"{library(adapter)} {mode}"
    if violation.raised_by == "array_api_compat":
        return WRAPPER
    if violation.status == "missing" or not namespace.needs_wrapper(adapter, call.source):
        return library(adapter)
    alone = attempt(diagnosis.without_wrapper(call))
    if alone is None:
        return library(adapter)
    # If the library has no such call, a wrong answer is the work of the wrapper's own code.
    made_up = violation.status != "error" and any(other.status == "error" for other in alone)
    return WRAPPER if made_up or not alone else library(adapter)

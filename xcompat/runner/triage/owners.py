"""Whose fault a failure is: the library's, its wrapper's, or that of a stage of its compiler."""

import copy
from collections.abc import Callable
from functools import cache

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
    """``mode`` is the first in which the call fails, and ``attempt`` makes a call in that mode."""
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

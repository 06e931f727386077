"""Tells the calls that the user has left out, which are never made."""

import itertools
import re

from xcompat.adapters import probes
from xcompat.authoring import Call
from xcompat.judge.claims import Returns
from xcompat.judge.outcome import Skipped
from xcompat.program.model import Step
from xcompat.runner.namespace import names_used
from xcompat.runner.plans.planner import Planned
from xcompat.scorecard.exclusions import DATA_DEPENDENT_SHAPES
from xcompat.standard.dtypes import promote

_NEEDS_VALUES = {"data-dependent shapes", "boolean indexing", "array repeats"}


def _skipped(pattern: str) -> Skipped | None:
    return Skipped("excluded", f"left out by --skip {pattern}") if pattern else None


def _functions(call: Call) -> list[str]:
    names = [step.function for step in call.program.steps if isinstance(step, Step)]
    if "overwrite(" in call.source:
        names.append("__setitem__")
    return [*names, *filter(None, names_used(call.source))]


def _dtypes(call: Call) -> list[str]:
    """Those that a call takes, names or gives."""
    found = [x.dtype for program in (call.program, *call.earlier) for x in program.inputs.values()]
    if len(call.program.steps) > 1:  # An earlier step may give the dtype that two promote to.
        found += filter(
            None, itertools.starmap(promote, itertools.combinations(sorted({*found}), 2))
        )
    found += re.findall(r"\b[xn]p\.(\w+)", call.source)
    if isinstance(call.expected, Returns):
        found += [output.dtypes[0] for output in call.expected.outputs if output.dtypes]
    return found


def call_excluded(call: Call) -> Skipped | None:
    """Whether a call involves a dtype or a function that is left out."""
    excluded = probes.excluded
    if not excluded.dtypes and not excluded.functions:
        return None
    needs = {call.needs, call.expected.needs if call.expected else ""}
    if DATA_DEPENDENT_SHAPES in excluded.functions and needs & _NEEDS_VALUES:
        return _skipped(DATA_DEPENDENT_SHAPES)
    by_function = next(filter(None, map(excluded.of_function, _functions(call))), "")
    return _skipped(excluded.of_dtypes(_dtypes(call)) or by_function)


def planned_excluded(planned: Planned) -> Skipped | None:
    """The same, or whether any result that the call has a part in is left out."""
    for builder in planned.builders.values() if probes.excluded.results else ():
        r = builder.result
        if pattern := probes.excluded.of_result(r.target, r.function, r.dtypes, r.topic):
            return _skipped(pattern)
    return call_excluded(planned.call)


def generated_excluded(call: Call, target: str) -> bool:
    """A search has no topics, so a result stands for all calls of its function in its dtypes."""
    if call_excluded(call):
        return True
    if not probes.excluded.results:
        return False
    dtypes = _dtypes(call)
    choices = [(), *((d,) for d in dtypes), *((a, b) for a in dtypes for b in dtypes if a != b)]
    functions = _functions(call)
    return any(probes.excluded.of_result(target, f, own) for f in functions for own in choices)
